"""Telling a group's animals where to fly for one tick."""

from typing import Any

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH, GOAL, HEED, WANTED, Directed
from teem.habitat.perch_search import NO_PERCH
from teem.locomotion.flight import Flight
from teem.settings import SettingError
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState


def check_takes_orders(group: GroupState, key: str) -> None:
    species = group.species
    if not species.routine.takes_orders:
        cure = 'give its group routine = "roosting" or "perching"'
        cure = cure if group.medium.has_perchers else f"a {group.locomotion.noun} never does"
        raise SettingError(f"group {group.name!r} can't be told to perch; {cure}", (key,))


def enlist(groups: Groups, group: GroupState) -> None:
    """Give it the behavior `directed`, which only groups that are directed pay for."""
    if Directed.name not in group.behaviors:
        groups.retune(group, group.species.changed(behaviors={Directed.name: {}}))


def is_free(group: GroupState, rows: np.ndarray) -> np.ndarray:
    return group.table[ASSIGNED_PERCH][rows] == NO_PERCH


def steer(group: GroupState, rows: np.ndarray, wanted: np.ndarray, goal: np.ndarray, heed: Any) -> None:
    group.table[WANTED][rows], group.table[GOAL][rows], group.table[HEED][rows] = wanted, goal, heed


def head_for(group: GroupState, rows: np.ndarray, ways: np.ndarray, heed: int) -> None:
    distances = np.linalg.norm(ways, axis=1, keepdims=True)
    steer(group, rows, ways * (flight_of(group, rows).speed / np.maximum(distances, 1e-9)), ways, heed)


def takes_orders(group: GroupState, rows: np.ndarray) -> np.ndarray:
    return group.by_cohort(lambda cohort: cohort.species.routine.takes_orders, rows)


def flight_of(group: GroupState, rows: np.ndarray) -> Flight:
    """The limits of the slowest species among them, which sets what they can do together."""
    numbers = np.unique(group.table["cohort"][rows]) if len(group.cohorts) > 1 and len(rows) else [0]
    return min((group.cohorts[number].scaled.flight for number in numbers), key=lambda flight: flight.speed)
