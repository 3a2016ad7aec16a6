"""Keeping a group's neighbor lists up to date."""

import numpy as np

from teem.behaviors.census import Census
from teem.engine.processor import Processor
from teem.engine.random import stream
from teem.engine.runtime.rules import Pass
from teem.engine.spatial.point_tree import Lists, Points
from teem.engine.vectors import Vec
from teem.simulation.clock import TICK_TOLERANCE, Clock
from teem.simulation.groups.activity import far_stride
from teem.simulation.groups.state import FIRST_FAR, NEAR, GroupState
from teem.simulation.pipeline.partition import Partition

# A smaller group is searched quickly in any order.
_FEWEST_TO_WATCH = 2000


class NeighborSearch:
    """It lasts as long as its group, and binds itself anew when the group's rows or settings change."""

    def __init__(self, group: GroupState, clock: Clock, processor: Processor, period: Vec) -> None:
        self._group, self._clock, self._processor, self._period = group, clock, processor, period
        self.census = Census(processor, clock.counter, 1 / clock.tick_rate, int(stream(0, group.name)))
        self.stride = far_stride(clock.tick_rate)
        self.far_tick = np.zeros(1, np.int64)
        """The number of steps that far animals have taken, which is their clock."""
        self._revision = -1
        self._bound_to: object = None
        self._renewals: list[Pass] = []

    def lists(self) -> Lists:
        table = self._group.table
        return Lists(table.flat("neighbors"), table.flat("neighbor_count"), self._group.list_width)

    def run(self, partition: Partition) -> None:
        self._follow_rows()
        threads = self._processor.threads
        self.far_tick[0], turn = divmod(self._clock.tick, self.stride)
        self.tree.fit(threads)
        if self._group.table.active >= _FEWEST_TO_WATCH:
            self._group.order.notice_leaf_size(self.tree.leaf_size())
        if not partition.has_far:
            self._renew_all(threads)
            return
        for renewal, activity in zip(self.renewals(), (NEAR, FIRST_FAR + turn), strict=True):
            renewal.run_blocks(partition.by_activity[activity].blocks, threads)

    def nearest_to(self, places: np.ndarray, reach: float) -> np.ndarray:
        return self.tree.nearest_to(places, reach)

    def renewals(self) -> list[Pass]:
        """The passes for the near animals and for the far ones, which only a world with an observer needs."""
        self._follow_rows()
        ticks = self._clock.counter, self.far_tick
        self._renewals = self._renewals or [self.tree.renewal(self._interval, tick) for tick in ticks]
        return self._renewals

    def _follow_rows(self) -> None:
        table, settings = self._group.table, self._group.scaled.neighbors
        arrays = table.generation, self._group.rules_revision, table.active
        if self._revision == table.revision and self._bound_to == arrays:
            return
        points = Points(table.flat("position"), table.flat("id")[: table.active], self._period)
        self.census.follow(points, self.lists(), settings.link)
        if self._bound_to != arrays:
            self.tree = self._processor.search(points, self.lists(), settings.radius)
            self._interval = max(1, int(settings.renew * self._clock.tick_rate + TICK_TOLERANCE))
            self._renew_all = self.tree.whole_renewal(self._interval, self._clock.counter)
            self._renewals = []
        self._revision, self._bound_to = table.revision, arrays
