"""Landing at a place: each animal is given the nearest free perch, and is sent there."""

import numpy as np

from teem.behaviors.directed import ALLOTTED_PERCH, AT_ONCE, WITH_THE_OTHERS
from teem.engine.vectors import Vec
from teem.habitat.perch_search import NO_PERCH, NOBODY
from teem.simulation.directing import orders
from teem.simulation.directing.director import Director
from teem.simulation.groups.state import GroupState
from teem.simulation.spawning.perch_ranking import SeatSearch
from teem.simulation.spawning.seat_finder import SeatFinder

# A perch that is more than this many seconds of flight from the place is no better than the ground there.
_FARTHEST_S = 6.0
# One that finds no way to its perch leaves its old seat after the first time, and picks for itself after the
# second. The second starts once it has had this many times as long as the flight there takes.
_LEAVING_S, _PATIENCE_S, _DETOUR = 1.0, 20.0, 3.0
# It looks for a way from this many seconds of flight above the perch.
_LOOKING_HEIGHT_S = 0.3


def land_around(
    director: Director, group: GroupState, rows: np.ndarray, ticks: np.ndarray, point: np.ndarray | None
) -> None:
    """Lead some animals to perches near a point. `ticks` count from each one's turn."""
    table, perches, speed = group.table, director.perches, orders.flight_of(group, rows).speed
    due = rows[ticks == 0]
    table[ALLOTTED_PERCH][due] = NO_PERCH
    if len(due) and point is not None:
        _allot_perches(director, group, due, Vec(*(*point, np.nan)[:3]), speed * _FARTHEST_S)
    has_allotment = table[ALLOTTED_PERCH][rows] != NO_PERCH
    rows, seconds = rows[has_allotment], ticks[has_allotment] / director.clock.tick_rate
    if not len(rows):
        return
    allotted, is_standing = table[ALLOTTED_PERCH][rows], group.is_standing(rows)
    ways = perches.places_of(allotted) - table["position"][rows]
    is_bound, holders = table["perch"][rows] == allotted, perches.holders_of(allotted)
    is_patient = seconds < _PATIENCE_S + _DETOUR * np.linalg.norm(ways, axis=1) / speed
    is_going = np.where(
        is_bound, ~is_standing, is_patient & ((holders == NOBODY) | (holders == table["id"][rows]))
    )
    table[ALLOTTED_PERCH][rows[~is_going]] = NO_PERCH
    is_looking = is_going & ~is_bound
    director.keep_aloft(group, rows[is_looking & (~is_standing | (seconds > _LEAVING_S))])
    lift = np.multiply(director.environment.space.up, speed * _LOOKING_HEIGHT_S)
    orders.head_for(group, rows[is_looking], ways[is_looking] + lift, WITH_THE_OTHERS)
    director.assign(group, rows[is_going], allotted[is_going], AT_ONCE)


def _allot_perches(director: Director, group: GroupState, rows: np.ndarray, at: Vec, farthest: float) -> None:
    table, perches = group.table, director.perches
    held, had_target, sent = (
        table["perch"][rows],
        table["has_target"][rows],
        table[ALLOTTED_PERCH] != NO_PERCH,
    )
    # Their own perches are among the candidates, and those promised to others aren't.
    perches.assign(held, NOBODY)
    table["has_target"][rows] = 0
    director.environment.habitat.refresh()
    search = SeatSearch(None, np.empty(0, np.int64), False, at, np.nan, farthest)
    finder = SeatFinder(group.heap, director.groups.roster, director.environment, group, search)
    finder.keep_clear_of(perches.places_of(table[ALLOTTED_PERCH][sent]), table["sitting_radius"][sent])
    seats = finder.seats_for(table["id"][rows])
    found, allotted = seats.is_found, seats.perches[seats.is_found]
    table["has_target"][rows] = had_target
    perches.assign(held, table["id"][rows])
    # One that has such a perch already keeps it.
    stays, rows = np.isin(held[found], allotted), rows[found]
    table[ALLOTTED_PERCH][rows[stays]] = held[found][stays]
    table[ALLOTTED_PERCH][rows[~stays]] = allotted[~np.isin(allotted, held[found])]
