"""The steps of one species in a group, which run on its own rows."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from teem.behaviors.base import Behavior
from teem.behaviors.others import Others
from teem.engine.runtime.resources import Resources, asked_for
from teem.engine.runtime.schedule import EVERY_TICK, Call, Every, Rows, Run, Stage, Step
from teem.engine.runtime.table import Column, Table
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.animals import Animals
from teem.locomotion.resources import Timing
from teem.routines.base import Dispatcher
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.state import FIRST_FAR, NEAR, GroupState
from teem.simulation.pipeline.motion import MotionPasses
from teem.simulation.pipeline.search import NeighborSearch


class CohortPipeline:
    def __init__(self, group: GroupState, number: int, resources: Resources, search: NeighborSearch) -> None:
        self._group, self._cohort, self._resources = group, group.cohorts[number], resources
        self._search = search
        self.rows: Rows = resources[Rows]
        self.near = MotionPasses(group, self._cohort, resources)
        asked = ((each, _may_change(each)) for each in _by_priority(self._cohort))
        self._candidates = [
            (each, may_change) for each, may_change in asked if may_change or self._applies(each)
        ]
        self.behaviors: list[Behavior] = []
        """The behaviors that have something to do, in descending priority."""
        routine = self._cohort.scaled.routine
        self._bind_routine = None if number and routine.acts_on_whole_group else routine.bind
        self._routine_steps: list[Step] | None = None
        self._dispatcher: Dispatcher | None = None

    def choose_behaviors(self) -> bool:
        """Ask again those whose answer may have changed whether they apply, and say whether the list has."""
        before = [each.name for each in self.behaviors]
        self.behaviors = [
            each for each, may_change in self._candidates if not may_change or self._applies(each)
        ]
        return [each.name for each in self.behaviors] != before

    def _applies(self, behavior: Behavior) -> bool:
        return behavior.is_applicable is None or self._resources.call(behavior.is_applicable)

    def unbind_routine(self) -> None:
        self._routine_steps = self._dispatcher = None

    def dispatcher(self) -> Dispatcher | None:
        bind = self._cohort.scaled.routine.bind_dispatcher
        self._dispatcher = self._dispatcher or (self._resources.call(bind) if bind else None)
        return self._dispatcher

    def steps(self, by_activity: list[Rows], *, with_far: bool) -> Iterator[Step]:
        if self._routine_steps is None:
            self._routine_steps = self._resources.call(self._bind_routine) if self._bind_routine else []
        yield from self._routine_steps
        for behavior in self.behaviors:
            yield from (self._for_own_rows(behavior, call) for call in self.near.steering(behavior).calls)
        yield from self._motion(self.near, by_activity[NEAR], EVERY_TICK)
        if with_far:
            for turn, rows in enumerate(by_activity[FIRST_FAR:]):
                yield from self._motion(self.far, rows, Every(self._search.stride, turn))

    @cached_property
    def far(self) -> MotionPasses:
        animals, timing = self._resources[Animals], self._resources[Timing]
        slower = {
            Animals: animals._replace(tick=self._search.far_tick),
            Timing: dataclasses.replace(timing, dt=timing.dt * self._search.stride),
        }
        return MotionPasses(self._group, self._cohort, self._resources.replacing(slower))

    def _motion(self, rules: MotionPasses, rows: Rows, when: Every) -> list[Run]:
        steer, move = rules.passes(self.behaviors)
        return [Run(steer, rows, stage=Stage.STEER, when=when), Run(move, rows, stage=Stage.MOVE, when=when)]

    def _for_own_rows(self, behavior: Behavior, call: Call) -> Call:
        """A behavior's NumPy works on the whole table, so in a mix the other species' rows are put back."""
        if len(self._group.cohorts) == 1 or not behavior.columns or call.stage != Stage.DECIDE:
            return call
        return Call(_keeping_other_rows, call, self._group.table, behavior.columns, self.rows, when=call.when)


def _keeping_other_rows(call: Call, table: Table, columns: Sequence[Column], own: Rows) -> None:
    others = np.flatnonzero(~own.mask)
    before = [table[column.name][others] for column in columns]
    call.function(*call.arguments)
    for column, values in zip(columns, before, strict=True):
        table[column.name][others] = values


def _may_change(behavior: Behavior) -> bool:
    """Whether it can become applicable, or cease to be, while the group's own settings stay."""
    return bool(behavior.is_applicable and {Others, LiveFlow} & set(asked_for(behavior.is_applicable)))


def _by_priority(cohort: Cohort) -> list[Behavior]:
    """The behaviors that some mode or state gives a weight, each with its greatest."""
    weights = {name: cohort.modes.greatest(name) for name in cohort.behaviors}
    weighted = [
        each if each.weight == weights[name] else each.model_copy(update={"weight": weights[name]})
        for name, each in cohort.behaviors.items()
        if weights[name] > 0
    ]
    return sorted(weighted, key=lambda each: -each.priority)
