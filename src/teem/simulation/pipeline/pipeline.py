"""A group's schedule, and what is bound anew when something changes.

| what changes | what is bound anew |
|---|---|
| its settings other than looks, or the arrays of its table | all of its rules |
| the perches | its routine's rules |
| the wind or the other groups | only a behavior that has just become applicable |
| its rows, their order or their activity | nothing but the neighbor search |
"""

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.schedule import STAGES, Steps
from teem.locomotion.wish import empty_wishes
from teem.routines.resources import GroupScratch
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.rates import FAR, FULL, SLOW
from teem.simulation.pipeline.cohort import CohortPipeline
from teem.simulation.pipeline.motion import MotionPasses
from teem.simulation.pipeline.partition import Partition
from teem.simulation.pipeline.search import NeighborSearch
from teem.simulation.pipeline.supply import Supply, resources_for


class GroupPipeline(Struct):
    group: GroupData
    supply: Supply
    search: NeighborSearch
    partition: Partition
    cohorts: List[CohortPipeline]
    steps: Steps
    """In the order of their stages."""
    starts: I64s
    """Where each stage's steps start."""
    is_listed: bool
    has_perches: bool
    seen_rules: int = -1
    seen_generation: int
    seen_groups: int
    seen_flows: int
    seen_perches: int

    @native
    def __init__(self, heap: Heap, group: GroupData, supply: Supply) -> None:
        self.group, self.supply, self.starts = group, supply, heap.zeros(STAGES + 1, np.int64)
        self.search = NeighborSearch(
            heap, group, supply.clock, supply.environment.regions[group.tuning.medium].space.box.period
        )

    @native
    def update(self, with_far: bool) -> None:
        """Bring it up to date. Far animals' rules are bound once there are some, or `with_far`."""
        supply, group, perches = self.supply, self.group, self.supply.environment.habitat_data.perches
        if self.seen_rules != group.rules_revision or self.seen_generation != group.table.generation:
            self._start_over()
        self.partition.update()
        if self.seen_groups != supply.roster.revision or self.seen_flows != supply.environment.flow_revision:
            for cohort in self.cohorts:
                self.is_listed &= not cohort.choose_behaviors()
            self.seen_groups, self.seen_flows = supply.roster.revision, supply.environment.flow_revision
        if self.has_perches and self.seen_perches != perches.revision:
            # Finding the perches that were put off counts as a change.
            perches.complete()
            for cohort in self.cohorts:
                cohort.is_routine_bound = False
            self.is_listed, self.seen_perches = False, perches.revision
        slowest = max(self.partition.slowest, (SLOW if supply.environment.budget else FAR) * with_far)
        while len(self.cohorts[len(self.cohorts) - 1].slower) < slowest:
            self._add_slower_passes()
        if not self.is_listed:
            self._list_steps()

    @native
    def _start_over(self) -> None:
        group, heap, cohorts = self.group, self.heap, List[CohortPipeline](self.heap)
        partition, wishes, scratch = (
            Partition(heap, group, self.supply.clock.tick_rate),
            empty_wishes(group.processor, group.table.capacity),
            GroupScratch(heap),
        )
        for number, rows in enumerate(partition.by_cohort):
            resources = resources_for(self.supply, group, number, self.search, wishes, scratch, rows, FULL)
            cohorts.append(CohortPipeline(heap, group, number, resources))
        self.partition, self.cohorts, self.is_listed, self.has_perches = (
            partition,
            cohorts,
            False,
            "perch" in group.table,
        )
        self.seen_rules, self.seen_generation, self.seen_groups, self.seen_perches = (
            group.rules_revision,
            group.table.generation,
            -1,
            -1,
        )

    @native
    def _add_slower_passes(self) -> None:
        self.is_listed, rate = False, len(self.cohorts[len(self.cohorts) - 1].slower) + 1
        for cohort in self.cohorts:
            near, own = cohort.near, cohort.near.resources
            slower = resources_for(
                self.supply,
                self.group,
                cohort.number,
                self.search,
                own.mover.wishes,
                own.scratch,
                own.rows,
                rate,
            )
            # It may have them from an attempt that ran out of memory.
            if len(cohort.slower) < rate:
                cohort.slower.append(MotionPasses(self.heap, self.group, near.cohort, slower, near))

    @native
    def _list_steps(self) -> None:
        steps, ordered = Steps(self.heap), Steps(self.heap)
        for cohort in self.cohorts:
            cohort.add_steps(steps, self.partition)
        for stage in range(STAGES):
            for step in steps:
                if step.stage == stage:
                    ordered.append(step)
            self.starts[stage + 1] = len(ordered)
        self.steps, self.is_listed = ordered, True

    def find_neighbors(self) -> None:
        self.search.run()
        while not self.search.is_capped and self.group.widen_full_lists():
            self.update(False)
            self.search.run()

    def run(self, stage: int, tick: int) -> None:
        used = self.heap.scratch_used
        for index in range(self.starts[stage], self.starts[stage + 1]):
            step = self.steps.room[index]
            if step.when.ticks == 1 or tick % step.when.ticks == step.when.turn:
                self.supply.processor.take(step)
        self.heap.scratch_used = used


class Pipelines(Struct):
    """One for each group, in the same order."""

    supply: Supply
    all: List[GroupPipeline]
    seen_revision: int = -1

    @native
    def follow_groups(self) -> None:
        roster = self.supply.roster
        if self.seen_revision == roster.revision:
            return
        for index, group in enumerate(roster.groups):
            while index < len(self.all) and self.all[index].group is not group:
                self.all.cut(index, index + 1)
            if index == len(self.all):
                self.all.append(GroupPipeline(self.heap, group, self.supply))
        self.all.cut(len(roster.groups), len(self.all))
        self.seen_revision = roster.revision

    @native
    def of(self, group: GroupData) -> GroupPipeline:
        """A group's pipeline, up to date."""
        self.follow_groups()
        place = 0
        while self.all[place].group is not group:
            place += 1
        self.all[place].update(False)
        return self.all[place]
