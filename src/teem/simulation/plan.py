"""A group's rules, bound to its columns and ready to run."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from teem.behaviors.base import Context, Steering
from teem.behaviors.census import Census
from teem.behaviors.directed import Directed
from teem.behaviors.flocking import tasks_of
from teem.engine.neighbors import Lists, Points
from teem.engine.random import stream
from teem.engine.rules import Pass, Task, blocks_where, even_blocks
from teem.engine.vectors import f32
from teem.habitat.biome_map import biome_map
from teem.habitat.wind import flow_of
from teem.locomotion.animals import animals_of
from teem.locomotion.containment import containment_tasks
from teem.locomotion.nearby import nearby_of
from teem.locomotion.wish import clear_wishes, empty_wishes, grant
from teem.routines.base import Courier, Report
from teem.simulation import company
from teem.simulation.activity import FIRST_FAR, NEAR, far_stride
from teem.simulation.clock import TICK_TOLERANCE
from teem.simulation.herd import Herd
from teem.simulation.markers import locate
from teem.simulation.motion import drifting_task, motion_tasks
from teem.simulation.species import CLUSTER_MODE

if TYPE_CHECKING:
    from teem.simulation.core import Core

# A smaller group is searched quickly in any order.
_FEWEST_TO_WATCH = 2000


class _Passes(NamedTuple):
    """The stages of a tick of one length."""

    steer: Pass
    move: Pass
    steerings: dict[str, Steering]


class Plan:
    def __init__(self, herd: Herd, core: "Core") -> None:
        self._herd, self._threads, self._clock = herd, core.threads, core.clock
        self._processor = processor = core.processor
        watched = (
            core.herds[name].table for each in herd.behaviors.values() for name in each.groups_watched()
        )
        self._generations = [(each, each.generation) for each in (herd.table, *watched)]
        table, species, dt = herd.table, herd.scaled, 1 / core.clock.tick_rate
        land = core.habitat.land
        lists = Lists(table.flat("neighbors"), table.flat("neighbor_count"), herd.list_width)
        self.context = Context(
            group=herd.name,
            table=table,
            animals=animals_of(table, core.clock.counter, herd.rest),
            neighbors=lists,
            census=Census(
                processor, species.neighbors.link, core.clock.counter, dt, turn=int(stream(0, herd.name))
            ),
            wishes=empty_wishes(table.capacity),
            flight=species.flight,
            scale=species.scale,
            radius=species.radius,
            length=species.body.length,
            foot_depth=0.0 if core.space.is_flat else species.body.foot_depth,
            state_names=herd.state_names,
            weights=herd.modes.weights,
            space=core.space_for(herd),
            nearby=nearby_of(table, core.habitat.solids.bvh.current()),
            solids=core.habitat.solids.bvh.current(),
            biomes=lambda: biome_map(land.biomes, species.spawn.biomes),
            perches=core.habitat.perches,
            threats=core.threats if herd.is_shy else core.threats._replace(in_use=np.zeros(1, np.int64)),
            locate=partial(locate, core),
            is_clustering=lambda: herd.modes.switch.mode == CLUSTER_MODE,
            around=lambda: herd.modes.switch.around,
            seed=core.settings.seed,
            dt=dt,
            tick=core.clock.counter,
            tick_s=dt,
            waking=partial(company.waking, core, herd),
            flow=flow_of(core.flow_around(herd), core.settings.seed, core.space_for(herd)),
            others=company.others_of(core, herd),
            catch=partial(company.catch, core),
            tables={name: each.table for name, each in core.herds.items()},
            threads=core.threads,
            processor=processor,
            scratch={},
        )
        with processor.binding():
            self._near = self._bind(self.context)
        self._report: Report = lambda kind, rows: core.report(kind, herd, rows)
        decide = species.routine.bind(self.context, self._report)
        self._deciders = [
            each
            for each in (decide, *(steering.refresh for steering in self._near.steerings.values()))
            if each
        ]
        self._stride, self._far_tick = far_stride(core.clock.tick_rate), np.zeros(1, np.int64)
        self._rows_seen, self._searched_rows = (-1, -1), -1
        self._renewals: list[Pass] = []
        self._due: list[tuple[_Passes, np.ndarray]] = []

    @property
    def is_current(self) -> bool:
        return all(table.generation == generation for table, generation in self._generations)

    @property
    def steerings(self) -> dict[str, Steering]:
        return self._near.steerings

    @cached_property
    def courier(self) -> Courier:
        return self._herd.species.routine.courier(self.context, self._report)

    def prepare(self) -> None:
        """Bind now what would otherwise be bound at the next tick, or when an animal is first far away."""
        self._follow_rows()
        self._bind_renewals()
        self._far  # noqa: B018
        if Directed.name in self._herd.behaviors and self._herd.species.routine.takes_orders:
            self.courier.prepare()

    def sense(self) -> None:
        if self._rows_seen != (self._herd.table.revision, self._herd.edits):
            self._follow_rows()
        self._far_tick[0], turn = divmod(self._clock.tick, self._stride)
        kinds = [kind for kind in (NEAR, FIRST_FAR + turn) if len(self._blocks.get(kind, ()))]
        self._due = [(self._near if kind == NEAR else self._far, self._blocks[kind]) for kind in kinds]
        self.search.fit(self._threads)
        if self._herd.table.active >= _FEWEST_TO_WATCH:
            self._herd.notice_leaf_size(self.search.leaf_size())
        if len(self._blocks) == 1:
            self._renew_all(self._threads)
            return
        for kind in kinds:
            self._renewals[kind != NEAR].run_blocks(self._blocks[kind], self._threads)

    def decide(self) -> list[Callable[[], object]]:
        """Run what is written in Python, and return the calls that store its results."""
        return [store for decide in self._deciders if (store := decide())]

    def steer(self) -> None:
        for passes, blocks in self._due:
            passes.steer.run_blocks(blocks, self._threads)

    def move(self) -> None:
        """Fly, contain, animate and look about."""
        for passes, blocks in self._due:
            passes.move.run_blocks(blocks, self._threads)

    def _follow_rows(self) -> None:
        """Set up what depends on how many are awake, and on which of them are far."""
        context, table, neighbors = self.context, self._herd.table, self._herd.scaled.neighbors
        points = Points(table.flat("position"), table.flat("id")[: table.active], context.space.box.period)
        if self._rows_seen[0] != table.revision:
            context.census.follow(points, context.neighbors)
        if self._searched_rows != table.active:
            self.search = self._processor.search(points, context.neighbors, neighbors.radius)
            interval = max(1, int(neighbors.renew / context.dt + TICK_TOLERANCE))
            self._renew_all = self.search.whole_renewal(interval, self._clock.counter)
            self._interval = interval
            self._renewals = []
            self._searched_rows = table.active
        self._blocks = {NEAR: even_blocks(0, table.active, self._processor.block_rows(table.active))}
        if (
            self._herd.reviewed_from is not None
            and (activity := table.peek("activity")[: table.active]).any()
        ):
            self._blocks = {kind: blocks_where(activity == kind) for kind in range(FIRST_FAR + self._stride)}
            self._bind_renewals()
        self._rows_seen = table.revision, self._herd.edits

    def _bind_renewals(self) -> None:
        """For the near and the far apart, which only a world with an observer needs."""
        ticks = self._clock.counter, self._far_tick
        self._renewals = self._renewals or [self.search.renewal(self._interval, tick) for tick in ticks]

    @cached_property
    def _far(self) -> _Passes:
        animals = self.context.animals._replace(tick=self._far_tick)
        context = dataclasses.replace(self.context, animals=animals, dt=self.context.dt * self._stride)
        with self._processor.binding():
            return self._bind(context)

    def _bind(self, context: Context) -> _Passes:
        species = self._herd.scaled
        levels = list(_by_priority(self._herd, context))
        steerings = {name: steering for level in levels for name, steering in level.items()}
        *fly, animate = motion_tasks(species, context)
        if self._herd.is_in_a_flow:
            fly.append(drifting_task(species, context))
        contain = containment_tasks(
            context.animals, context.space, context.nearby, self._herd.hull(context.dt)
        )
        return _Passes(
            steer=self._processor.pass_of(_steering_tasks(levels, context)),
            move=self._processor.pass_of(
                [
                    *fly,
                    *contain,
                    animate,
                    *(steering.look for steering in steerings.values() if steering.look),
                ]
            ),
            steerings=steerings,
        )


def _by_priority(herd: Herd, context: Context) -> Iterator[dict[str, Steering]]:
    weights = {name: herd.modes.greatest(name) for name in herd.behaviors}
    active = [
        each if each.weight == weights[name] else each.model_copy(update={"weight": weights[name]})
        for name, each in herd.behaviors.items()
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
