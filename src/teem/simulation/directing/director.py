"""What the timeline, the cues and a loop can ask of a world, and do to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from teem.behaviors.anchor import Place
from teem.behaviors.directed import ASSIGNED_PERCH, ASSIGNED_TICK, HEED, UNDIRECTED
from teem.engine.vectors import shortest_ways, vec64
from teem.errors import unknown
from teem.habitat.perch_search import NO_PERCH, NOBODY
from teem.habitat.perches import PerchTable
from teem.routines.base import Errand
from teem.routines.orders import NO_ORDER, ORDER, WAIT
from teem.settings import SettingError
from teem.simulation.clock import Clock
from teem.simulation.environment import Environment
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.frights import Frights
from teem.simulation.pipeline.cohort import CohortPipeline
from teem.simulation.pipeline.pipeline import Pipelines
from teem.simulation.registry import Registry


@dataclass(frozen=True)
class Director:
    environment: Environment
    clock: Clock
    groups: Groups
    registry: Registry
    frights: Frights
    pipelines: Pipelines

    @property
    def perches(self) -> PerchTable:
        return self.environment.habitat.perches

    def group_named(self, name: str) -> GroupState:
        if name not in self.groups:
            raise SettingError(f"{unknown('group', name, self.groups)} (add it first)", ("group",))
        return self.groups[name]

    def directed_groups(self) -> list[GroupState]:
        return [group for group in self.groups.values() if group.tuning.is_directed]

    def check_to_come(self, time: float) -> None:
        if self.clock.tick_at(time) < self.clock.tick:
            raise SettingError(f"{time:g} s has passed; it is now {self.clock.shot_time:g} s", ("time",))

    def point_of(self, place: Place) -> np.ndarray | None:
        """Where a place is now, with a z of NaN for any height, or None for a name that has gone."""
        point = self.registry.locate(place) if isinstance(place, str) else place
        return (
            None if point is None else np.array((*point[: self.environment.settings.dimensions], np.nan)[:3])
        )

    def ways_to(self, point: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return shortest_ways(np.nan_to_num(point - positions), self.environment.space.box.period)

    def stand_down(self, group: GroupState) -> None:
        """Withdraw the last tick's orders."""
        table = group.table
        table[HEED][:] = UNDIRECTED
        if ORDER.name in table:
            table[ORDER.name][:] = NO_ORDER
            assigned = table[ASSIGNED_PERCH]
            self.perches.assign(assigned[(assigned != NO_PERCH) & (assigned != table["perch"])], NOBODY)
            assigned[:] = NO_PERCH

    def keep_aloft(self, group: GroupState, rows: np.ndarray) -> None:
        """`rows` are in id order."""
        if group.species.routine.takes_orders:
            self.groups.roster.sitters.take_off(group, rows[group.table["has_target"][rows] != 0])
            group.table[ORDER.name][rows] = WAIT

    def assign(self, group: GroupState, rows: np.ndarray, perches: Any, due: int) -> None:
        """Tell them to land at the `due` tick on perches that nobody else holds."""
        table = group.table
        table[ASSIGNED_PERCH][rows], table[ASSIGNED_TICK][rows], table[ORDER.name][rows] = perches, due, WAIT
        self.perches.assign(table[ASSIGNED_PERCH][rows], table["id"][rows])

    def dispatch(self, group: GroupState) -> None:
        """Start the trips to assigned perches that are due."""
        if (group.table[ASSIGNED_PERCH] != NO_PERCH).any():
            for cohort in self._cohorts(group):
                cohort.send()

    def seconds_to_land(self, group: GroupState, row: int, feet: np.ndarray) -> float:
        """How long an animal would need if it left now, or NaN where it sees no way."""
        return self._cohorts(group)[group.table["cohort"][row]].seconds_needed(Errand(row, vec64(feet)))

    def is_punctual(self, group: GroupState) -> bool:
        routines = (cohort.species.routine for cohort in group.cohorts)
        return all(each.is_punctual for each in routines if each.takes_orders)

    def _cohorts(self, group: GroupState) -> list[CohortPipeline]:
        """Directing comes before a tick takes up its inputs, so the solids and tiles may be out of date."""
        self.environment.habitat.refresh()
        return list(self.pipelines.of(group).cohorts)
