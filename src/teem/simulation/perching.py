"""Keeping animals and their perches in step, when either goes or moves."""

from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.directed import ERRAND
from teem.habitat.perches import NO_PERCH, NOBODY
from teem.simulation.herd import Herd

if TYPE_CHECKING:
    from teem.simulation.core import Core

# One that is carried needs room for a ball of this share of its center's height above its feet.
_CARRIED_SHARE = 0.5


def is_in_bounds(core: "Core", herd: Herd, points: np.ndarray) -> np.ndarray:
    box = core.space_for(herd).box
    is_wrapping = np.isfinite(box.period)
    low, high = np.where(is_wrapping, np.cumsum([box.seam, box.period], axis=0), (box.low, box.high))
    return ((low <= points) & (points <= high)).all(axis=1)


def release(core: "Core", herd: Herd, rows: np.ndarray) -> None:
    """Free the perches that they hold, and those that cues keep for them."""
    if ERRAND in herd.table:
        core.habitat.perches.assign(herd.table[ERRAND][rows], NOBODY)
        herd.table[ERRAND][rows] = NO_PERCH
    if "perch" in herd.table:
        core.habitat.perches.assign(herd.table["perch"][rows], NOBODY)
        herd.table["perch"][rows], herd.table["has_target"][rows] = NO_PERCH, 0


def take_off(core: "Core", herd: Herd, rows: np.ndarray) -> None:
    """Free their perches, and set them flying as their routine has it."""
    if len(rows):
        table = herd.table
        release(core, herd, rows)
        leaving = herd.species.routine.leaving_state
        core.report("took_off", herd, rows[herd.is_standing(rows)])
        table["state"][rows] = np.where(
            herd.is_standing(rows) | (table["state"][rows] == leaving), leaving, 0
        )
        table["state_since"][rows] = core.clock.tick
        herd.edits += 1


def follow_perches(core: "Core") -> None:
    """Those whose perch has gone take off, and those whose perch has moved go along."""
    perches = core.habitat.perches
    changed, perches.changed = perches.changed, []
    for herd in core.herds.values():
        table = herd.table
        for first, count in changed if "perch" in table else ():
            held = table.by_id("perch")
            rows = table.rows_by_id[(held >= first) & (held < first + count)]
            places = perches.places(table["perch"][rows])
            is_gone = np.isnan(places[:, 0])
            take_off(core, herd, rows[is_gone])
            rows, places = rows[~is_gone], places[~is_gone]
            if not len(rows):
                continue
            places[:, 2] += herd.scaled.body.foot_depth * table["size"][rows] * (not core.space.is_flat)
            # One that is walking to its perch keeps its distance from it.
            is_walking = table["state"][rows, None] != herd.rest
            ends = places + is_walking * (table["position"][rows] - table["target"][rows])
            table["target"][rows] = places
            _carry(core, herd, rows[herd.is_standing(rows)], ends[herd.is_standing(rows)])


def _carry(core: "Core", herd: Herd, rows: np.ndarray, ends: np.ndarray) -> None:
    """One that would be carried through a solid or under the ground takes off instead."""
    table, habitat = herd.table, core.habitat
    starts = table["position"][rows]
    is_blocked = ~(ends[:, 2] >= habitat.surface(ends)) | ~is_in_bounds(core, herd, ends)
    if herd.is_among_solids and len(rows):
        is_blocked |= np.isfinite(habitat.sweep(starts, ends).distance)
        # A platform that has risen may touch the body where it starts, which is no obstacle.
        body = _CARRIED_SHARE * herd.scaled.body.foot_depth * float(table["size"][rows].max())
        free_for = habitat.sweep(starts, ends, body).distance
        is_blocked |= np.isfinite(free_for) & (free_for > 0)
        table["clearance"][rows] = 0
    table["position"][rows[~is_blocked]] = ends[~is_blocked]
    take_off(core, herd, rows[is_blocked])
    herd.edits += 1


def free_the_buried(core: "Core", herd: Herd) -> None:
    """Those that sit where a solid now is take off."""
    table = herd.table
    rows = np.flatnonzero((table["is_trapped"] != 0) & herd.is_standing())
    take_off(core, herd, rows[np.argsort(table["id"][rows])])
