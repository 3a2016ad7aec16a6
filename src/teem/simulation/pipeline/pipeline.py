"""A group's schedule, and what is bound anew when something changes.

| what changes | what is bound anew |
|---|---|
| its settings other than looks, or the arrays of its table or of a leader's | all of its rules |
| the perches | its routine's rules |
| the wind or the other groups | only a behavior that has just become applicable |
| its rows, their order or their activity | nothing but the neighbor search |
"""

from teem.engine.runtime.schedule import Schedule
from teem.engine.runtime.table import Table
from teem.habitat.space import Space
from teem.routines.base import Dispatcher
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.broad_phase import BroadPhase
from teem.simulation.pipeline.cohort import CohortPipeline
from teem.simulation.pipeline.others import OtherGroups
from teem.simulation.pipeline.partition import Partition
from teem.simulation.pipeline.search import NeighborSearch
from teem.simulation.pipeline.supply import Supply


class GroupPipeline:
    def __init__(self, group: GroupState, supply: Supply, broad_phase: BroadPhase) -> None:
        self._group, self._supply, self._broad_phase = group, supply, broad_phase
        period = supply.environment.region(group.medium).space.box.period
        self.search = NeighborSearch(group, supply.clock, supply.processor, period)
        self.cohorts: list[CohortPipeline] = []
        self._partition = Partition(group, supply.processor, self.search.stride)
        self._rules_revision, self._world_seen, self._perches_seen = -1, (-1, -1), -1
        self._generations: list[tuple[Table, int]] = []
        self._with_far = False
        self._schedule: Schedule | None = None

    def schedule(self) -> Schedule:
        """Bring its rules and rows up to date, and return the steps of a tick."""
        supply, perches = self._supply, self._supply.environment.habitat.perches
        if self._rules_revision != self._group.rules_revision or any(
            table.generation != seen for table, seen in self._generations
        ):
            self._start_over()
        self._partition.update()
        if self._world_seen != (world := (supply.groups.revision, supply.environment.flow_revision)):
            self._world_seen = world
            if any([cohort.choose_behaviors() for cohort in self.cohorts]):  # noqa: C419 (all must choose)
                self._schedule = None
        if self._perches_seen != perches.revision and "perch" in self._group.table:
            self._schedule = None
            for cohort in self.cohorts:
                cohort.unbind_routine()
        if self._partition.has_far and not self._with_far:
            self._schedule, self._with_far = None, True
        if self._schedule is None:
            self._schedule = Schedule(
                step
                for cohort, rows in zip(self.cohorts, self._partition.by_cohort_and_activity, strict=True)
                for step in cohort.steps(rows, with_far=self._with_far)
            )
            # Binding may have had perches found, which counts as a change.
            self._perches_seen = perches.revision
        return self._schedule

    def find_neighbors(self) -> bool:
        """Say whether the lists had to be widened, which outdates schedules."""
        self.search.run(self._partition)
        is_widened = False
        while self._group.widen_full_lists():
            self.search.run(self._partition)
            is_widened = True
        return is_widened

    def dispatchers(self) -> list[Dispatcher | None]:
        """One for each cohort, or None for a cohort that takes no orders."""
        self.schedule()
        return [cohort.dispatcher() for cohort in self.cohorts]

    def prepare(self) -> None:
        """Bind now what would otherwise be bound at the next tick, or when an animal is first far away."""
        self.dispatchers()
        self.search.renewals()
        for cohort in self.cohorts:
            cohort.far.passes(cohort.behaviors)

    def _start_over(self) -> None:
        group, supply = self._group, self._supply
        # Let the old arrays go before making more.
        self.cohorts, self._schedule, self._with_far = [], None, False
        self._world_seen, self._perches_seen = (-1, -1), -1
        self._partition = Partition(group, supply.processor, self.search.stride)
        shared = supply.for_group(group, self.search)
        for number, (cohort, rows) in enumerate(zip(group.cohorts, self._partition.by_cohort, strict=True)):
            others = OtherGroups(group, cohort, self._broad_phase, shared[Space].box.period)
            resources = supply.for_cohort(shared, cohort, rows, others)
            self.cohorts.append(CohortPipeline(group, number, resources, self.search))
        leaders = (supply.groups.tables[name] for name in group.leaders)
        self._rules_revision = group.rules_revision
        self._generations = [(table, table.generation) for table in (group.table, *leaders)]


class Pipelines(dict[GroupState, GroupPipeline]):
    """Each group's pipeline, which is made when it is first asked for."""

    def __init__(self, supply: Supply) -> None:
        self._supply = supply
        self._broad_phase = BroadPhase(supply.groups, supply.clock, lambda group: self[group].search)

    def __missing__(self, group: GroupState) -> GroupPipeline:
        self[group] = GroupPipeline(group, self._supply, self._broad_phase)
        return self[group]

    def forget(self, removed: GroupState) -> None:
        """Let go of all that a removed group held, even if no other group ticks again."""
        self.pop(removed, None)
        self._broad_phase.all()
