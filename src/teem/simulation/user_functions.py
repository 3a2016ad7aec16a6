"""Running users' own behaviors and routines, when the tick calls back for them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teem.behaviors.view import ViewSource
from teem.routines.view import RoutineSource
from teem.simulation.clock import Clock
from teem.simulation.environment import Environment
from teem.simulation.events import EventBatch, add_batch
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.threat_tracker import ThreatTracker


class UserFunctions:
    def __init__(
        self, environment: Environment, clock: Clock, groups: Groups, threats: ThreatTracker
    ) -> None:
        self._environment, self._clock, self._groups, self._threats = environment, clock, groups, threats
        self._results: list[Callable[[], None]] = []
        self._undo: Callable[[], None] | None = None

    def ask(self, name: str, number: int, behavior: str, forces: np.ndarray, turns: np.ndarray) -> None:
        """If the function fails, all that this tick's functions have done is undone."""
        try:
            self._ask(self._groups[name], number, behavior, forces, turns)
        except BaseException:
            if self._undo:
                self._undo()
            self._results, self._undo = [], None
            raise

    def _ask(
        self, group: GroupState, number: int, behavior: str, forces: np.ndarray, turns: np.ndarray
    ) -> None:
        environment, cohort, table = self._environment, group.cohorts[number], group.table
        space, seed = environment.region(group.medium).space, environment.settings.seed
        source = ViewSource(
            table, 1 / self._clock.tick_rate, self._clock.tick, space, seed, group.name, group.state_names
        )
        own: np.ndarray | slice = slice(None)
        if behavior:
            view = cohort.behaviors[behavior]._call_user(source, cohort.species.scale, forces, turns)  # type: ignore[attr-defined]
            own = view._column("cohort") == number if len(group.cohorts) > 1 else own
        else:
            habitat, threats = environment.habitat, self._threats.arrays
            self._undo = self._undo or habitat.perches.undoing()
            if not next(iter(group.tuning.cohorts)).is_shy:
                threats = threats._replace(in_use=np.zeros(1, np.int64))
            around = RoutineSource(
                habitat.perches,
                group.seat_offsets,
                self._groups.tables,
                threats,
                habitat.solids.bvh.current(),
                partial(self._report, group),
            )
            view = cohort.scaled.routine._call_user(source, around)  # type: ignore[attr-defined]
        self._results.append(partial(view._store, own))

    def _report(self, group: GroupState, kind: str, rows: np.ndarray) -> None:
        if len(rows):
            batch = EventBatch(
                kind, group.name, self._clock.time, group.table["id"][rows], group.table["position"][rows]
            )
            add_batch(self._groups.roster.log, batch)

    def store(self) -> None:
        results, self._results, self._undo = self._results, [], None
        for each in results:
            each()
