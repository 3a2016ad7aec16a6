"""The sub-flocks of a group, counted now and then and shared among its behaviors."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import I32s, I64s, Key
from teem.engine.native.marks import native
from teem.engine.processor import Processor
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.schedule import Every
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.clusters import Clusters, find_clusters
from teem.engine.spatial.neighbors import find_neighbors
from teem.engine.spatial.point_tree import Lists, Points
from teem.engine.vectors import Vec, get, i64, length, shortest

_INTERVAL_S = 0.5
# A sub-flock weighs up this many others, the nearest ones, which keeps the cost linear.
_OTHERS_IN_VIEW = 8
VIEW = _OTHERS_IN_VIEW + 1
_LEAST_DISTANCE_M = 1e-3


class Flocks(NamedTuple):
    """Its arrays are scratch, and last while the group's steps of one stage are taken."""

    clusters: Clusters
    nearest: I32s
    period: Vec

    def other(self, flock: int, slot: int) -> int:
        """One of the `VIEW` others that a sub-flock has in view, or `NO_ROW`."""
        # The largest is always in view, so that a scatter of strays can't hide the main flock.
        return self.nearest[flock * _OTHERS_IN_VIEW + slot - 1] if slot else 0 if flock else NO_ROW

    def way(self, flock: int, other: int) -> Vec:
        return shortest(get(self.clusters.centers, other) - get(self.clusters.centers, flock), self.period)

    def distance(self, flock: int, other: int) -> float:
        return length(self.way(flock, other)) + _LEAST_DISTANCE_M


class Census(Struct):
    processor: Processor
    cpu: Processor
    tick: I64s
    when: Every
    """The ticks at which behaviors should ask for the `flocks`, so that one count serves them all."""
    points: Points
    lists: Lists
    link: float
    labels: I32s
    counted_at: int = -1
    last: Flocks

    @native
    def __init__(self, heap: Heap, processor: Processor, tick: I64s, dt: float, stagger: Key) -> None:
        """Groups with a different `stagger` are counted at different ticks."""
        self.processor, self.cpu, self.tick = processor, processor.cpu(), tick
        interval = max(1, round(_INTERVAL_S / dt))
        self.when = Every(interval, (interval - i64(stagger % np.uint64(interval))) % interval)

    def follow(self, points: Points, lists: Lists, link: float) -> None:
        """Call this whenever the rows have changed. Neighbors within `link` are in one sub-flock."""
        self.points, self.lists, self.link, self.counted_at = points, lists, link, -1

    @native
    def reserve(self, rows: int) -> None:
        """A behavior that will ask for the `flocks` calls this as it is bound."""
        if len(self.labels) < rows:
            self.labels = self.processor.shared_zeros(rows, np.int32)

    @native
    def flocks(self) -> Flocks:
        if self.counted_at != self.tick[0]:
            period, labels = self.points.period, part(self.labels, 0, len(self.points.ids))
            clusters = find_clusters(self.processor, self.points, self.lists, self.link, labels)
            count = len(clusters.sizes)
            nearest, numbers = (
                self.heap.scratch(count * _OTHERS_IN_VIEW, np.int32),
                self.heap.scratch(count, np.int64),
            )
            fill(nearest, NO_ROW)
            for number in range(count):
                numbers[number] = number
            if count > 1:
                find_neighbors(self.cpu, clusters.centers, numbers, period, _OTHERS_IN_VIEW, np.inf, nearest)
            self.last, self.counted_at = Flocks(clusters, nearest, period), self.tick[0]
        return self.last
