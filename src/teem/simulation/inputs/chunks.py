"""Tiles that the host pushes."""

from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.generators.landscape import Country
from teem.generators.plants import perches_of
from teem.habitat.solids import Solid, checked_shapes
from teem.habitat.tiles import checked_biomes, checked_heights
from teem.settings import MAX_COORDINATE_M, SettingError, Settings
from teem.simulation.core import Core
from teem.simulation.inputs.handles import Chunk
from teem.simulation.spawning.first_state import rows_of


class _Key(Settings):
    key: tuple[int, int]


def push_chunk(core: Core, key: Any, heights: Any, biomes: Any, solids: Any, perches: Any) -> Chunk:
    core.check_idle()
    terrain = core.habitat.tiles
    if terrain is None or core.streamer is None or not terrain.source.is_pushed:
        raise TeemError("chunks need a world whose terrain is Tiles.pushed(…)")
    key, shape = _Key(key=key).key, (terrain.source.samples,) * 2
    if max(map(abs, key)) * terrain.source.tile_size > MAX_COORDINATE_M:
        raise SettingError(f"{key} is more than {MAX_COORDINATE_M:g} m out", ("key",))
    if key in terrain.tiles:
        raise SettingError(f"there is a chunk at {key} already; remove it first", ("key",))
    # Like every array of heights that teem takes, these have row 0 north.
    heights, biomes = (
        checked_heights(heights, shape, "heights")[::-1],
        checked_biomes(biomes, shape, "biomes")[::-1],
    )
    standing: list[Solid] = list(checked_shapes(solids))
    places = rows_of(perches, "perches", None, MAX_COORDINATE_M)
    if places.shape[1] != 3:
        raise SettingError("should have x, y and z", ("perches",))
    tile = terrain.tile_of(key, Country(heights, np.full(shape, -np.inf, np.float32), biomes))
    batches = [(places, np.array("perch"))]
    if len(stand := core.habitat.plants_on(tile)):
        standing.append(stand)
        batches.append(perches_of(stand))
    core.habitat.load_tile(tile, standing, batches)
    core.habitat.found.make_way(places)
    core.streamer.settle(list(core.herds.values()), [key])
    name = f"{key[0]} {key[1]}"
    chunk = core.handles[Chunk.noun][name] = Chunk(core, name, key)
    return chunk
