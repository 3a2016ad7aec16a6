"""A group's rules, bound to its columns and ready to run."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping

from teem.behaviors.base import Context, Steering
from teem.behaviors.census import Census
from teem.engine.neighbors import Lists, Points, Search
from teem.engine.rules import Pass, Task
from teem.engine.vectors import f32
from teem.habitat.space import Space
from teem.locomotion.animals import animals_of
from teem.locomotion.containment import containment_task
from teem.locomotion.flight import flight_tasks
from teem.locomotion.wish import clear_wishes, empty_wishes, grant
from teem.simulation.clock import TICK_TOLERANCE, Clock
from teem.simulation.herd import Herd


class Plan:
    def __init__(
        self, herd: Herd, herds: Mapping[str, Herd], space: Space, clock: Clock, seed: int, threads: int
    ) -> None:
        table, species = herd.table, herd.scaled
        watched = (
            herds[name].table for behavior in herd.behaviors.values() for name in behavior.groups_watched()
        )
        self._revisions = [(each, each.revision) for each in (table, *watched)]
        self._count, self._threads = len(table), threads
        points = Points(table.flat("position"), table["id"], space.box.period)
        lists = Lists(table.flat("neighbors"), table["neighbor_count"], species.neighbors.width)
        dt = 1 / clock.tick_rate
        self.context = context = Context(
            group=herd.name,
            table=table,
            animals=animals_of(table, clock.counter),
            neighbors=lists,
            census=Census(points, lists, species.neighbors.link, clock.counter, dt),
            wishes=empty_wishes(len(table)),
            flight=species.flight,
            scale=species.scale,
            space=space,
            seed=seed,
            dt=dt,
            tables={name: each.table for name, each in herds.items()},
            threads=threads,
        )
        interval = max(1, math.floor(species.neighbors.renew * clock.tick_rate + TICK_TOLERANCE))
        self._search = Search(points, lists, species.neighbors.radius, interval, clock.counter)
        levels = list(_by_priority(herd, context))
        self._refreshers = [steering.refresh for level in levels for steering in level if steering.refresh]
        self._steer = Pass(_steering_tasks(levels, context))
        fly, animate = flight_tasks(
            species.flight,
            table,
            context.animals,
            context.wishes,
            dt=context.dt,
            scale=species.scale,
            is_flat=space.is_flat,
        )
        self._move = Pass([fly, containment_task(table, context.animals, space, species.radius), animate])

    @property
    def is_current(self) -> bool:
        return all(table.revision == revision for table, revision in self._revisions)

    def sense(self) -> None:
        self._search.run(self._threads)

    def decide(self) -> list[Callable[[], object]]:
        """Run what is written in Python, and return the calls that store its results."""
        return [store for refresh in self._refreshers if (store := refresh())]

    def steer(self) -> None:
        self._steer.run(self._count, self._threads)

    def move(self) -> None:
        """Fly, contain and animate."""
        self._move.run(self._count, self._threads)


def _by_priority(herd: Herd, context: Context) -> Iterator[list[Steering]]:
    active = sorted(
        (each for each in herd.behaviors.values() if each.weight > 0), key=lambda each: -each.priority
    )
    for _, behaviors in itertools.groupby(active, key=lambda each: each.priority):
        if level := [steering for each in behaviors if (steering := each.bind(context))]:
            yield level


def _steering_tasks(levels: list[list[Steering]], context: Context) -> Iterator[Task]:
    yield clear_wishes.bind(context.wishes, f32(context.flight.agility))
    for level in levels:
        yield from (steering.task for steering in level)
        yield grant.bind(context.wishes, f32(context.flight.speed))
