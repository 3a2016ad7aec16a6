"""Keeping animals and their perches in step."""

from collections.abc import Iterable

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.engine.runtime.table import Table
from teem.engine.vectors import Vec
from teem.habitat.perches import NO_PERCH, NOBODY, PerchTable
from teem.routines.base import CEILING
from teem.routines.spacing import Claims, crowded
from teem.simulation.clock import Clock
from teem.simulation.events import EventLog
from teem.simulation.groups.cohorts import cohort_species
from teem.simulation.groups.state import GroupState
from teem.species.body import foot_depth_of, hanging_depth_of
from teem.species.species import Species


class Sitters:
    """Every method that takes `rows` means rows of that `group`."""

    def __init__(self, perches: PerchTable, up: Vec, clock: Clock, log: EventLog) -> None:
        self._perches, self._up, self._clock, self._log = perches, up, clock, log

    def release(self, group: GroupState, rows: np.ndarray) -> None:
        """Free the perches that they hold, and those that cues keep for them."""
        table = group.table
        if ASSIGNED_PERCH in table:
            self._perches.assign(table[ASSIGNED_PERCH][rows], NOBODY)
            table[ASSIGNED_PERCH][rows] = NO_PERCH
        if "perch" in table:
            self._perches.assign(table["perch"][rows], NOBODY)
            table["perch"][rows], table["has_target"][rows] = NO_PERCH, 0

    def take_off(self, group: GroupState, rows: np.ndarray) -> None:
        """Free their perches, and set them flying as their routine has it."""
        if len(rows):
            table, leaving, stands = group.table, group.species.routine.leaving_state, group.is_standing(rows)
            self.release(group, rows)
            self._log.add_rows(group.name, table, "took_off", rows[stands])
            table["state"][rows] = np.where(stands | (table["state"][rows] == leaving), leaving, 0)
            table["state_since"][rows] = self._clock.tick
            group.edits += 1

    def seat_offsets(self, group: GroupState, rows: np.ndarray, perches: np.ndarray) -> np.ndarray:
        """The ways from their feet to their centers, when they have the perches of these ids."""
        depths = group.by_cohort(lambda cohort: foot_depth_of(cohort.scaled.body), rows)
        if "hangs" in group.table and any(hanging_depth_of(cohort.species.body) for cohort in group.cohorts):
            hangs = group.table["hangs"][rows] != 0
            hangs[perches != NO_PERCH] = self._perches.kinds_of(perches[perches != NO_PERCH]) == CEILING
            hanging = group.by_cohort(lambda cohort: hanging_depth_of(cohort.scaled.body), rows)
            depths = np.where(hangs & (hanging > 0), -hanging, depths)
        return np.outer(depths * group.table["stature"][rows], self._up)

    def seats_of(self, group: GroupState, rows: np.ndarray) -> np.ndarray:
        """Where their perches would have their centers now, or NaN for a perch that has gone."""
        perches = group.table["perch"][rows]
        return self._perches.places(perches) + self.seat_offsets(group, rows, perches)

    def retune(self, group: GroupState, species: Species, others: Iterable[Table]) -> None:
        """Give a group a changed species.

        Sitters keep their feet in place, or take off if they no longer fit.
        """
        table, measures = group.table, group.measures
        if [type(each.routine) for each in cohort_species(species)[0]] != list(map(type, group.routines)):
            self.release(group, table.rows_by_id)
        if "perch" not in table or not table["has_target"].any():
            group.retune(species)
            return
        rows = table.rows_by_id[table.by_id("has_target") != 0]
        feet = table["target"][rows] - self.seat_offsets(group, rows, table["perch"][rows])
        group.retune(species)
        if group.measures != measures:
            seats, stands = (
                feet + self.seat_offsets(group, rows, table["perch"][rows]),
                group.is_standing(rows),
            )
            table["position"][rows[stands]] += (seats - table["target"][rows])[stands]
            table["target"][rows] = seats
            claims = Claims(table["id"][rows], seats, seats, table["sitting_radius"][rows])
            self.take_off(group, rows[crowded(claims, others)])
            group.edits += 1


def holding(group: GroupState, batches: Iterable[tuple[int, int]]) -> np.ndarray:
    """The rows, in id order, that hold a perch in these runs of ids."""
    held, is_in = group.table.by_id("perch"), np.zeros(len(group.table), bool)
    for first, count in set(batches):
        is_in |= (held >= first) & (held < first + count)
    return group.table.rows_by_id[is_in]
