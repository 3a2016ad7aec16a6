"""Keeping a group's neighbor lists up to date."""

import numpy as np

from teem.behaviors.census import Census
from teem.engine.native.intrinsics import address_of
from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import native
from teem.engine.random import Seed
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.spatial.neighbors import Search
from teem.engine.spatial.point_tree import NOT_STEPPING, Lists, Points, Renewals, empty_tree, tree_bytes
from teem.engine.vectors import Vec, f32
from teem.locomotion.animals import animals_of
from teem.simulation.clock import TICK_TOLERANCE, Clock
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.rates import FAR, FULL, SLOW, STOPPED, first_turn, stride_of
from teem.species.neighbors import is_capped

# A smaller group is searched quickly in any order.
_FEWEST_TO_WATCH = 2000
# Animals at the slow rate keep their neighbors for this many times as many steps.
_SLOW_RENEWALS = 3


class NeighborSearch(Struct):
    """It lasts as long as its group, and follows the group's rows and settings."""

    group: GroupData
    clock: Clock
    period: Vec
    census: Census
    far_steps: I64s
    slow_steps: I64s
    """The numbers of steps that the animals at those rates have taken, which are their clocks."""
    steps_by_activity: I64s
    intervals: I64s
    room: U8s
    is_capped: bool
    seen_revision: int = -1
    seen_rules: int = -1
    seen_generation: int
    seen_active: int

    @native
    def __init__(self, heap: Heap, group: GroupData, clock: Clock, period: Vec) -> None:
        self.group, self.clock, self.period = group, clock, period
        self.census = Census(
            heap, group.processor, clock.counter, 1 / clock.tick_rate, Seed("0").stream(group.name)
        )
        self.far_steps, self.slow_steps = heap.zeros(1, np.int64), heap.zeros(1, np.int64)
        turns = first_turn(STOPPED, clock.tick_rate)
        self.steps_by_activity, self.intervals = heap.zeros(turns, np.int64), heap.zeros(turns, np.int64)

    def steps_taken(self, rate: int) -> np.ndarray:
        return self.clock.counter if rate == FULL else self.far_steps if rate == FAR else self.slow_steps

    def lists(self) -> Lists:
        table = self.group.table
        return Lists(table.flat("neighbors"), table.flat("neighbor_count"), self.group.list_width)

    @native
    def run(self) -> None:
        group, tick = self.group, self.clock.tick
        self.follow_rows()
        search, steps = group.presence.search, self.steps_by_activity
        for rate in range(STOPPED):
            first, stride = first_turn(rate, self.clock.tick_rate), stride_of(rate, self.clock.tick_rate)
            fill(part(steps, first, first + stride), NOT_STEPPING)
            steps[first + tick % stride] = self.steps_taken(rate)[0] = tick // stride
        search.fit()
        if group.table.active >= _FEWEST_TO_WATCH:
            group.order.notice_leaf_size(search.leaf_size())
        search.renew(Renewals(group.table.flat("activity"), steps, self.intervals))

    def follow_rows(self) -> None:
        group, table = self.group, self.group.table
        if (
            self.seen_revision != table.revision
            or self.seen_rules != group.rules_revision
            or self.seen_generation != table.generation
        ):
            self._follow_rows()

    @native
    def _follow_rows(self) -> None:
        group, table, settings = self.group, self.group.table, self.group.tuning.lead.neighbors
        points, tree = (
            Points(table.flat("position"), part(table.flat("id"), 0, table.active), self.period),
            group.presence.search.tree,
        )
        if self.seen_revision < 0 or self.seen_active != table.active:
            # A GPU knows an array by its address, and would keep the last tree's.
            if len(self.room) < tree_bytes(table.active) or group.processor.is_gpu:
                self.room = self.heap.zeros(tree_bytes(table.capacity), np.uint8)
            tree = empty_tree(address_of(self.room), table.active)
        self.census.follow(points, self.lists(), settings.link)
        group.presence.search = Search(
            group.processor, points, tree, self.lists(), f32(settings.radius) * f32(settings.radius)
        )
        group.presence.animals, group.presence.sizes = (
            animals_of(table, self.clock.counter, group.rest),
            table.flat("size"),
        )
        interval, self.is_capped = (
            max(1, int(settings.renew * self.clock.tick_rate + TICK_TOLERANCE)),
            is_capped(settings),
        )
        fill(self.intervals, interval * _SLOW_RENEWALS)
        fill(part(self.intervals, 0, first_turn(SLOW, self.clock.tick_rate)), interval)
        self.seen_revision, self.seen_rules, self.seen_generation, self.seen_active = (
            table.revision,
            group.rules_revision,
            table.generation,
            table.active,
        )
