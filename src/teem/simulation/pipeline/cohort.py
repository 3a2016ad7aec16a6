"""The steps of one species in a group, which run on its own rows."""

from typing import NamedTuple

from teem.engine.native.intrinsics import call_with, node_of
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.schedule import EVERY_TICK, Every, Steps
from teem.routines.base import Errand, Routine
from teem.simulation.groups.cohorts import Weighted
from teem.simulation.groups.data import NEAR, GroupData
from teem.simulation.groups.profiles import facts_of
from teem.simulation.groups.rates import first_turn, stride_of
from teem.simulation.pipeline.motion import Behaviors, MotionPasses
from teem.simulation.pipeline.partition import Partition
from teem.simulation.pipeline.supply import Resources


class _Candidate(NamedTuple):
    behavior: Weighted
    follows_world: bool
    """Whether it can become applicable, or cease to be, while the group's own settings stay."""


class CohortPipeline(Struct):
    number: int
    near: MotionPasses
    slower: List[MotionPasses]
    """Those for the rates after the full one, as far as any animal has needed them."""
    candidates: List[_Candidate]
    behaviors: Behaviors
    """The behaviors that have something to do, in descending priority."""
    routine_steps: Steps
    is_routine_bound: bool

    @native
    def __init__(self, heap: Heap, group: GroupData, number: int, resources: Resources) -> None:
        self.number, self.near = number, MotionPasses(heap, group, group.tuning.cohorts[number], resources)
        for each in self.near.cohort.behaviors:
            follows_world, place = (
                facts_of(node_of(each.behavior))["follows_world"].whole() != 0,
                len(self.candidates),
            )
            if each.greatest > 0 and (follows_world or self._applies(each)):
                while (
                    place and self.candidates[place - 1].behavior.behavior.priority < each.behavior.priority
                ):
                    place -= 1
                self.candidates.insert(place, _Candidate(each, follows_world))
        self.behaviors.reserve(len(self.candidates))

    @native
    def _applies(self, each: Weighted) -> bool:
        return call_with(each.behavior.is_applicable, self.near.resources)

    @native
    def choose_behaviors(self) -> bool:
        """Ask again those whose answer may have changed whether they apply, and say whether the list has."""
        listed, count, is_changed = self.behaviors, 0, False
        for each in self.candidates:
            if not each.follows_world or self._applies(each.behavior):
                is_changed |= count >= len(listed) or listed.room[count] is not each.behavior
                listed.room[count], count = each.behavior, count + 1
        is_changed, listed.count = is_changed or count != len(listed), count
        return is_changed

    @property
    def routine(self) -> Routine:
        return self.near.cohort.profile.routine

    @native
    def add_steps(self, steps: Steps, partition: Partition) -> None:
        if not self.is_routine_bound:
            own = self.near.resources.steps = Steps(self.heap)
            if self.number == 0 or not facts_of(node_of(self.routine))["acts_on_whole_group"].whole():
                call_with(self.routine.bind, self.near.resources)
            self.routine_steps, self.is_routine_bound = own, True
        steps.extend(self.routine_steps)
        for each in self.behaviors:
            steps.extend(self.near.steering(each).steps)
        self.near.add_steps(steps, self.behaviors, partition.rows_of(self.number, NEAR), EVERY_TICK)
        for index, passes in enumerate(self.slower):
            first, stride = (
                first_turn(index + 1, partition.tick_rate),
                stride_of(index + 1, partition.tick_rate),
            )
            for turn in range(stride):
                rows = partition.rows_of(self.number, first + turn)
                passes.add_steps(steps, self.behaviors, rows, Every(stride, turn))

    @native
    def send(self) -> None:
        call_with(self.routine.send, self.near.resources)

    @native
    def seconds_needed(self, errand: Errand) -> float:
        self.near.resources.errand = errand
        return call_with(self.routine.seconds_needed, self.near.resources)

    @native
    def steer_alone(self, index: int) -> None:
        """Add up the wishes of one of its behaviors, on the CPU."""
        tasks, resources = Pass(self.heap), self.near.resources
        self.near.add_pulls(tasks, part(self.behaviors.items, index, index + 1))
        resources.processor.cpu().run_pass(tasks, resources.rows, resources.processor.threads)
