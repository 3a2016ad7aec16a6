"""Landing at a place: each animal is given the nearest free perch, and is sent there."""

from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.directed import BERTH, WITH_THE_OTHERS
from teem.habitat.perches import NO_PERCH, NOBODY
from teem.routines.errands import AT_ONCE
from teem.simulation.directing import cast
from teem.simulation.herd import Herd
from teem.simulation.spawning.seating import SeatFinder, Seating

if TYPE_CHECKING:
    from teem.simulation.core import Core

# A perch that is more than this many seconds of flight from the place is no better than the ground there.
_FARTHEST_S = 6.0
# One that finds no way to its perch leaves its old seat after the first time, and picks for itself after the
# second. The second starts once it has had this many times as long as the flight there takes.
_LEAVING_S, _PATIENCE_S, _DETOUR = 1.0, 20.0, 3.0
# It looks for a way from this many seconds of flight above the perch.
_LOOKING_HEIGHT_S = 0.3


def land_around(
    core: "Core", herd: Herd, rows: np.ndarray, ticks: np.ndarray, point: np.ndarray | None
) -> None:
    """`ticks` count from each one's turn."""
    table, perches, speed = herd.table, core.habitat.perches, cast.flight_of(herd, rows).speed
    due = rows[ticks == 0]
    table[BERTH][due] = NO_PERCH
    if len(due) and point is not None:
        _give_berths(core, herd, due, tuple(point[~np.isnan(point)]), speed * _FARTHEST_S)
    has_berth = table[BERTH][rows] != NO_PERCH
    rows, seconds = rows[has_berth], ticks[has_berth] / core.clock.tick_rate
    if not len(rows):
        return
    berths, is_standing = table[BERTH][rows], herd.is_standing(rows)
    ways = perches.places(berths) - table["position"][rows]
    is_bound, holders = table["perch"][rows] == berths, perches.holders_of(berths)
    is_patient = seconds < _PATIENCE_S + _DETOUR * np.linalg.norm(ways, axis=1) / speed
    is_going = np.where(
        is_bound, ~is_standing, is_patient & ((holders == NOBODY) | (holders == table["id"][rows]))
    )
    table[BERTH][rows[~is_going]] = NO_PERCH
    is_looking = is_going & ~is_bound
    cast.keep_aloft(core, herd, rows[is_looking & (~is_standing | (seconds > _LEAVING_S))])
    lift = np.multiply(core.space.up, speed * _LOOKING_HEIGHT_S)
    cast.head_for(herd, rows[is_looking], ways[is_looking] + lift, WITH_THE_OTHERS)
    cast.send(core, herd, rows[is_going], berths[is_going], AT_ONCE)


def _give_berths(core: "Core", herd: Herd, rows: np.ndarray, at: tuple[float, ...], farthest: float) -> None:
    table, perches = herd.table, core.habitat.perches
    held, had_target, sent = table["perch"][rows], table["has_target"][rows], table[BERTH] != NO_PERCH
    # Their own perches are among the candidates, and those promised to others aren't.
    perches.assign(held, NOBODY)
    table["has_target"][rows] = 0
    finder = SeatFinder(core, herd, Seating(), at, None, farthest_perch=farthest)
    finder.keep_clear_of(perches.places(table[BERTH][sent]), table["sitting_radius"][sent])
    found, seats = finder.seats_for(table["id"][rows])
    table["has_target"][rows] = had_target
    perches.assign(held, table["id"][rows])
    # One that has such a perch already keeps it.
    stays, rows = np.isin(held[found], seats.perches), rows[found]
    table[BERTH][rows[stays]] = held[found][stays]
    table[BERTH][rows[~stays]] = seats.perches[~np.isin(seats.perches, held[found])]
