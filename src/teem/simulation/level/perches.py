"""Perches that a host gives by their places."""

import numpy as np

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.lists import Texts
from teem.engine.runtime.text import refuse
from teem.engine.spatial.poses import UPRIGHT
from teem.habitat.perch_store import MOST_PERCHES, PerchBatch
from teem.habitat.solid_perches import found_beside
from teem.simulation.level.checks import check_name, check_points
from teem.simulation.world_data import WorldData


@native
def add_perches(world: WorldData, places: F64s, kind: str) -> PerchBatch:
    """Add (n, 3) places for animals' feet. The found perches beside them are removed."""
    heap, habitat, names = world.heap, world.environment.habitat_data, Texts(world.heap)
    check_points("places", places, 3, 1, MOST_PERCHES)
    check_name("kind", kind)
    if len(kind) == 0:
        refuse('kind: should be a name, such as "perch"')
    names.append(kind)
    own = heap.zeros(len(places), np.float64)
    habitat.place_perches(places, UPRIGHT, own)
    crowded = found_beside(habitat.perches, own)
    new = habitat.perches.prepare(own, heap.zeros(1, np.uint16), names)
    habitat.perches.reserve_removals(len(crowded))
    new.batch.is_own = True
    habitat.perches.commit(new)
    habitat.perches.remove_each(crowded)
    return new.batch


@native
def remove_perches(world: WorldData, batch: PerchBatch) -> None:
    perches = world.environment.habitat_data.perches
    if batch is None or perches.batch_at(batch.first) is not batch:
        refuse("these perches have been removed from their world; add new ones")
    perches.reserve_removals(1)
    perches.remove_batch(batch)
