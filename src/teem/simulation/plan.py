"""A group's rules, bound to its columns and ready to run."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from teem.behaviors.base import Context, Steering
from teem.behaviors.census import Census
from teem.behaviors.flocking import tasks_of
from teem.engine.random import stream
from teem.engine.runtime.rules import Pass, Task, blocks_where, even_blocks
from teem.engine.spatial.neighbors import Lists, Points
from teem.engine.vectors import f32
from teem.habitat.biome_map import biome_map
from teem.habitat.wind import flow_of
from teem.locomotion.animals import animals_of
from teem.locomotion.containment import containment_tasks
from teem.locomotion.nearby import nearby_of
from teem.locomotion.wish import Wishes, clear_wishes, empty_wishes, grant
from teem.routines.base import Courier, Report
from teem.simulation import company, perching
from teem.simulation.activity import FIRST_FAR, NEAR, far_stride
from teem.simulation.clock import TICK_TOLERANCE
from teem.simulation.cohorts import Cohort
from teem.simulation.herd import Herd
from teem.simulation.inputs.markers import locate
from teem.simulation.motion import drifting_task, motion_tasks
from teem.species.species import CLUSTER_MODE

if TYPE_CHECKING:
    from teem.simulation.core import Core

# A smaller group is searched quickly in any order.
_FEWEST_TO_WATCH = 2000

Store = Callable[[], object]


class _Passes(NamedTuple):
    """The stages of a tick of one length."""

    steer: Pass
    move: Pass
    steerings: dict[str, Steering]


class _Shared(NamedTuple):
    """What the species of a mix have in common."""

    lists: Lists
    census: Census
    wishes: Wishes
    far_tick: np.ndarray
    scratch: dict[str, Any]


class Plan:
    def __init__(self, herd: Herd, core: "Core") -> None:
        self._herd, self._threads, self._clock = herd, core.threads, core.clock
        self._processor, self._period = core.processor, core.space_for(herd).box.period
        watched = (
            core.herds[name].table
            for cohort in herd.cohorts
            for each in cohort.behaviors.values()
            for name in each.groups_watched()
        )
        self._generations = [(each, each.generation) for each in (herd.table, *watched)]
        table, dt = herd.table, 1 / core.clock.tick_rate
        self._shared = _Shared(
            Lists(table.flat("neighbors"), table.flat("neighbor_count"), herd.list_width),
            Census(
                core.processor, herd.scaled.neighbors.link, core.clock.counter, dt, int(stream(0, herd.name))
            ),
            empty_wishes(table.capacity),
            np.zeros(1, np.int64),
            {},
        )
        self.cohorts = [CohortPlan(core, herd, number, self._shared) for number in range(len(herd.cohorts))]
        self._stride = far_stride(core.clock.tick_rate)
        self._rows_seen, self._searched_rows = (-1, -1), -1
        self._renewals: list[Pass] = []
        self._due: list[tuple[_Passes, np.ndarray]] = []

    @property
    def is_current(self) -> bool:
        return all(table.generation == generation for table, generation in self._generations)

    def prepare(self) -> None:
        """Bind now what would otherwise be bound at the next tick, or when an animal is first far away."""
        self._follow_rows()
        self._bind_renewals()
        for cohort in self.cohorts:
            cohort.far  # noqa: B018
            if cohort.courier:
                cohort.courier.prepare()

    def sense(self) -> None:
        if self._rows_seen != (self._herd.table.revision, self._herd.edits):
            self._follow_rows()
        self._shared.far_tick[0], turn = divmod(self._clock.tick, self._stride)
        due = [activity for activity in (NEAR, FIRST_FAR + turn) if len(self._blocks.get(activity, ()))]
        self._due = [
            (cohort.near if activity == NEAR else cohort.far, blocks[activity])
            for cohort, blocks in zip(self.cohorts, self._cohort_blocks, strict=True)
            for activity in due
        ]
        self.search.fit(self._threads)
        if self._herd.table.active >= _FEWEST_TO_WATCH:
            self._herd.notice_leaf_size(self.search.leaf_size())
        if len(self._blocks) == 1:
            self._renew_all(self._threads)
            return
        for activity in due:
            self._renewals[activity != NEAR].run_blocks(self._blocks[activity], self._threads)

    def decide(self) -> list[Store]:
        """Run what is written in Python, and return the calls that store its results."""
        return [store for cohort in self.cohorts for decide in cohort.deciders if (store := decide())]

    def steer(self) -> None:
        for passes, blocks in self._due:
            passes.steer.run_blocks(blocks, self._threads)

    def move(self) -> None:
        """Fly, contain, animate and look about."""
        for passes, blocks in self._due:
            passes.move.run_blocks(blocks, self._threads)

    def _follow_rows(self) -> None:
        """Set up what depends on how many are awake, and on which of them are far."""
        table, neighbors, lists = self._herd.table, self._herd.scaled.neighbors, self._shared.lists
        points = Points(table.flat("position"), table.flat("id")[: table.active], self._period)
        if self._rows_seen[0] != table.revision:
            self._shared.census.follow(points, lists)
        if self._searched_rows != table.active:
            self.search = self._processor.search(points, lists, neighbors.radius)
            interval = max(1, int(neighbors.renew * self._clock.tick_rate + TICK_TOLERANCE))
            self._renew_all = self.search.whole_renewal(interval, self._clock.counter)
            self._interval = interval
            self._renewals = []
            self._searched_rows = table.active
        self._blocks = {NEAR: even_blocks(0, table.active, self._processor.block_rows(table.active))}
        activities = table.peek("activity")[: table.active] if self._herd.reviewed_from else np.array(NEAR)
        if activities.any():
            self._blocks = {
                each: blocks_where(activities == each) for each in range(FIRST_FAR + self._stride)
            }
            self._bind_renewals()
        self._cohort_blocks = [self._blocks]
        if len(self.cohorts) > 1:
            self._cohort_blocks = [
                {each: blocks_where(cohort.members() & (activities == each)) for each in self._blocks}
                for cohort in self.cohorts
            ]
        self._rows_seen = table.revision, self._herd.edits

    def _bind_renewals(self) -> None:
        """For the near and the far apart, which only a world with an observer needs."""
        ticks = self._clock.counter, self._shared.far_tick
        self._renewals = self._renewals or [self.search.renewal(self._interval, tick) for tick in ticks]


class CohortPlan:
    """The rules of one species in a group, which run on its own rows."""

    def __init__(self, core: "Core", herd: Herd, number: int, shared: _Shared) -> None:
        self._herd, self._number, self._cohort = herd, number, herd.cohorts[number]
        self._far_tick, self._stride = shared.far_tick, far_stride(core.clock.tick_rate)
        self._blocks_seen = -1, even_blocks(0, 0)
        table, cohort, dt = herd.table, self._cohort, 1 / core.clock.tick_rate
        species, land, space = cohort.scaled, core.habitat.land, core.space_for(herd)
        self.context = Context(
            group=herd.name,
            table=table,
            blocks=self.blocks,
            members=self.members,
            animals=animals_of(table, core.clock.counter, herd.rest),
            neighbors=shared.lists,
            census=shared.census,
            wishes=shared.wishes,
            flight=species.flight,
            scale=species.scale,
            radius=species.radius,
            length=species.body.length,
            foot_depth=species.body.foot_depth,
            hanging_depth=species.body.hanging_depth,
            seat_offsets=partial(perching.seat_offsets, core, herd),
            state_names=herd.state_names,
            weights=cohort.modes.weights,
            space=space,
            nearby=nearby_of(table, core.habitat.solids.bvh.current()),
            solids=core.habitat.solids.bvh.current(),
            biomes=lambda: biome_map(land.biomes, species.spawn.biomes),
            level=core.level if species.swim is None else None,
            perches=core.habitat.perches,
            threats=core.threats if cohort.is_shy else core.threats._replace(in_use=np.zeros(1, np.int64)),
            locate=partial(locate, core),
            is_clustering=lambda: herd.mode == CLUSTER_MODE,
            around=lambda: herd.switch.around,
            seed=core.settings.seed,
            dt=dt,
            tick=core.clock.counter,
            tick_s=dt,
            waking=partial(company.waking, core, species),
            flow=flow_of(core.flow_around(herd), core.settings.seed, space),
            others=company.others_of(core, herd, species),
            catch=partial(company.catch, core),
            tables={name: each.table for name, each in core.herds.items()},
            threads=core.threads,
            processor=core.processor,
            scratch={},
            group_scratch=shared.scratch,
        )
        self.near = self._bind(self.context)
        self._report: Report = lambda kind, rows: core.report(kind, herd, rows)
        is_bound_here = number == 0 or not species.routine.acts_on_whole_group
        decide = species.routine.bind(self.context, self._report) if is_bound_here else None
        refreshes = [
            self._own_rows_only(name, each.refresh)
            for name, each in self.near.steerings.items()
            if each.refresh
        ]
        self.deciders = [decide, *refreshes] if decide else refreshes

    @cached_property
    def far(self) -> _Passes:
        animals = self.context.animals._replace(tick=self._far_tick)
        return self._bind(
            dataclasses.replace(self.context, animals=animals, dt=self.context.dt * self._stride)
        )

    @cached_property
    def courier(self) -> Courier | None:
        routine = self._cohort.scaled.routine
        return routine.courier(self.context, self._report) if routine.takes_orders else None

    def members(self) -> np.ndarray:
        table = self._herd.table
        return table.peek("cohort")[: table.active] == self._number

    def blocks(self) -> np.ndarray:
        table = self._herd.table
        if len(self._herd.cohorts) == 1:
            return even_blocks(0, table.active)
        if self._blocks_seen[0] != table.revision:
            self._blocks_seen = table.revision, blocks_where(self.members())
        return self._blocks_seen[1]

    def _own_rows_only(self, name: str, refresh: Callable[[], Store | None]) -> Callable[[], Store | None]:
        """A behavior's NumPy works on the whole table, so in a mix the other species' rows are put back."""
        table, columns = self._herd.table, [column.name for column in self._cohort.behaviors[name].columns]

        def kept(store: Store) -> None:
            others = np.flatnonzero(~self.members())
            before = [table[column][others] for column in columns]
            store()
            for column, values in zip(columns, before, strict=True):
                table[column][others] = values

        def refresh_own() -> Store | None:
            store = refresh()
            return store and partial(kept, store)

        return refresh_own if len(self._herd.cohorts) > 1 and columns else refresh

    def _bind(self, context: Context) -> _Passes:
        species, processor = self._cohort.scaled, context.processor
        with processor.binding():
            levels = list(_by_priority(self._cohort, context))
            steerings = {name: steering for level in levels for name, steering in level.items()}
            *fly, animate = motion_tasks(species, context)
            if self._herd.is_in_a_flow:
                fly.append(drifting_task(species, context))
            hull = self._herd.hull(context.dt, self._cohort)
            contain = containment_tasks(context.animals, context.space, context.nearby, hull)
            looks = [steering.look for steering in steerings.values() if steering.look]
            return _Passes(
                steer=processor.pass_of(_steering_tasks(levels, context)),
                move=processor.pass_of([*fly, *contain, animate, *looks]),
                steerings=steerings,
            )


def _by_priority(cohort: Cohort, context: Context) -> Iterator[dict[str, Steering]]:
    weights = {name: cohort.modes.greatest(name) for name in cohort.behaviors}
    active = [
        each if each.weight == weights[name] else each.model_copy(update={"weight": weights[name]})
        for name, each in cohort.behaviors.items()
        if weights[name] > 0
    ]
    for _, behaviors in itertools.groupby(
        sorted(active, key=lambda each: -each.priority), key=lambda each: each.priority
    ):
        if level := {each.name: steering for each in behaviors if (steering := each.bind(context))}:
            yield level


def _steering_tasks(levels: list[dict[str, Steering]], context: Context) -> Iterator[Task]:
    yield clear_wishes.bind(context.wishes, f32(context.flight.agility))
    for level in levels:
        yield from tasks_of(level, context)
        yield grant.bind(context.wishes, f32(context.flight.speed))
