"""The compiled rules that steer and move one species, at one length of step."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from teem.behaviors.base import Behavior, Pull, Steering, Term
from teem.behaviors.flocking import flocking_task
from teem.engine.processor import Processor
from teem.engine.runtime.resources import Resources
from teem.engine.runtime.rules import Pass, Task
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import f32
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.animals import remember_posture
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.resources import Mover
from teem.locomotion.wish import clear_wishes, grant
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.state import GroupState
from teem.species.moving import locomotion_of


class MotionPasses:
    """Each behavior is bound when it is first needed, and stays bound while others come and go."""

    def __init__(self, group: GroupState, cohort: Cohort, resources: Resources) -> None:
        self._group, self._cohort, self.resources = group, cohort, resources
        self._mover: Mover = resources[Mover]
        self._bound: dict[str, tuple[Steering, Task | None]] = {}
        self._passes: dict[tuple[str, ...], tuple[Pass, Pass]] = {}

    def steering(self, behavior: Behavior) -> Steering:
        if behavior.name not in self._bound:
            with self.resources[Processor].binding():
                steering, weights = (
                    self.resources.call(behavior.bind),
                    self._cohort.modes.weights[behavior.name],
                )
                task = steering.pull.task(self._mover, weights) if isinstance(steering.pull, Pull) else None
            self._bound[behavior.name] = steering, task
        return self._bound[behavior.name][0]

    def tasks_of(self, behaviors: Iterable[Behavior]) -> list[Task]:
        """The tasks that add up the wishes of some behaviors."""
        pulls = {each.name: self.steering(each).pull for each in behaviors}
        terms = {name: pull for name, pull in pulls.items() if isinstance(pull, Term)}
        flocking = [flocking_task(terms, self._mover, self.resources[Lists])] if terms else []
        return [*flocking, *filter(None, (self._bound[name][1] for name in pulls))]

    def passes(self, behaviors: Sequence[Behavior]) -> tuple[Pass, Pass]:
        """The pass that steers and the one that moves, for behaviors in descending priority."""
        key, processor = tuple(each.name for each in behaviors), self.resources[Processor]
        if key not in self._passes:
            with processor.binding():
                looks = filter(None, (self.steering(each).look for each in behaviors))
                steer, move = self._steering_tasks(behaviors), [*self._moving_tasks, *looks]
                self._passes = {key: (processor.pass_of(steer), processor.pass_of(move))}
        return self._passes[key]

    def _steering_tasks(self, behaviors: Sequence[Behavior]) -> list[Task]:
        wishes, flight = self._mover.wishes, self._mover.flight
        tasks = [clear_wishes.bind(wishes, f32(flight.agility))]
        for _, level in itertools.groupby(behaviors, key=lambda each: each.priority):
            tasks += [*self.tasks_of(level), grant.bind(wishes, f32(flight.speed))]
        return tasks

    @cached_property
    def _moving_tasks(self) -> list[Task]:
        group, mover, nearby, routine = (
            self._group,
            self._mover,
            self.resources[Nearby | None],
            self._cohort.scaled.routine,
        )
        way = routine.own_locomotion or locomotion_of(self._cohort.scaled)
        move, animate = self.resources.call(way.bind)
        if group.is_in_a_flow:
            is_carried = ~np.isin(group.state_names, routine.uncarried_states)
            move = [*move, *way.carry(mover, nearby, self.resources[LiveFlow], is_carried)]
        hull = group.hull(mover.timing.dt, self._cohort)
        remember = remember_posture.bind(mover.animals.posture, mover.table.flat("last_posture"))
        return [remember, *move, *way.contain(mover.animals, mover.space, nearby, hull), animate]
