"""Keeping animals and their perches in step."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.directed import ERRAND
from teem.habitat.perches import NO_PERCH, NOBODY
from teem.routines.base import CEILING
from teem.routines.spacing import Claims, crowded
from teem.simulation.herd import Herd

if TYPE_CHECKING:
    from teem.simulation.core import Core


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


def seat_offsets(core: "Core", herd: Herd, rows: np.ndarray, perches: np.ndarray) -> np.ndarray:
    """From the feet to the bodies' centers, when they have these perches."""
    depths = herd.by_cohort(lambda cohort: cohort.scaled.body.foot_depth, rows)
    if "hangs" in herd.table and any(cohort.species.body.hanging_depth for cohort in herd.cohorts):
        hangs = herd.table["hangs"][rows] != 0
        hangs[perches != NO_PERCH] = core.habitat.perches.kinds_of(perches[perches != NO_PERCH]) == CEILING
        hanging = herd.by_cohort(lambda cohort: cohort.scaled.body.hanging_depth, rows)
        depths = np.where(hangs & (hanging > 0), -hanging, depths)
    return np.outer(depths * herd.table["stature"][rows], core.space.up)


def holding(herd: Herd, batches: Iterable[tuple[int, int]]) -> np.ndarray:
    """The rows, in id order, that hold a perch in these runs of ids."""
    held, is_in = herd.table.by_id("perch"), np.zeros(len(herd.table), bool)
    for first, count in set(batches):
        is_in |= (held >= first) & (held < first + count)
    return herd.table.rows_by_id[is_in]


def seats_of(core: "Core", herd: Herd, rows: np.ndarray) -> np.ndarray:
    """Where their perches would have their centers now, or NaN for a perch that has gone."""
    perches = herd.table["perch"][rows]
    return core.habitat.perches.places(perches) + seat_offsets(core, herd, rows, perches)


def feet_of(core: "Core", herd: Herd, rows: np.ndarray) -> np.ndarray:
    """Where those with targets stand, or will."""
    table = herd.table
    return (
        table["target"][rows] - seat_offsets(core, herd, rows, table["perch"][rows])
        if len(rows)
        else np.empty((0, 3))
    )


def refit(core: "Core", herd: Herd, rows: np.ndarray, feet: np.ndarray) -> None:
    """Seat those with targets anew, now that their size has changed. Those that no longer fit take off."""
    table, perches = herd.table, herd.table["perch"][rows]
    seats = feet + seat_offsets(core, herd, rows, perches)
    stands = herd.is_standing(rows)
    table["position"][rows[stands]] += (seats - table["target"][rows])[stands]
    table["target"][rows] = seats
    claims = Claims(table["id"][rows], seats, seats, table["sitting_radius"][rows])
    take_off(
        core, herd, rows[crowded(claims, (each.table for each in core.herds.values() if each is not herd))]
    )
    herd.edits += 1
