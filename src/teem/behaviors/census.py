"""The sub-flocks of a group, counted now and then and shared among its behaviors."""

from typing import NamedTuple

import numpy as np

from teem.engine.processor import Processor
from teem.engine.runtime.schedule import Every
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.clusters import Clusters
from teem.engine.spatial.neighbors import Lists, Points, nearest
from teem.engine.vectors import shortest_ways

_INTERVAL_S = 0.5
# A sub-flock weighs up this many others, the nearest ones, which keeps the cost linear.
_OTHERS_IN_VIEW = 8
_LEAST_DISTANCE_M = 1e-3


class Flocks(NamedTuple):
    clusters: Clusters
    others: np.ndarray
    """For each sub-flock, the numbers of the others that it has in view."""
    ways: np.ndarray
    distances: np.ndarray
    """The distances between their centers, and infinity in the unused places."""


class Census:
    def __init__(self, processor: Processor, tick: np.ndarray, dt: float, stagger: int) -> None:
        """Groups with a different `stagger` are counted at different ticks."""
        self._processor, self._tick = processor, tick
        interval = max(1, round(_INTERVAL_S / dt))
        self.when = Every(interval, -stagger % interval)
        """The ticks at which behaviors should ask for the `flocks`, so that one count serves them all."""
        self._last: tuple[int, Flocks] | None = None

    def follow(self, points: Points, lists: Lists, link: float) -> None:
        """Call this whenever the rows have changed. Neighbors within `link` are in one sub-flock."""
        self._points, self._lists, self._link, self._last = points, lists, link, None

    def flocks(self) -> Flocks:
        tick = int(self._tick[0])
        if self._last is None or self._last[0] != tick:
            self._last = tick, self._count()
        return self._last[1]

    def _count(self) -> Flocks:
        clusters = self._processor.find_clusters(self._points, self._lists, self._link)
        centers, period, each = clusters.centers, self._points.period, np.arange(len(clusters.sizes))
        # The largest is always in view, so that a scatter of strays can't hide the main flock.
        others = np.where(each > 0, 0, NO_ROW)[:, None]
        if len(each) > 1:
            others = np.hstack([others, nearest(centers, each, period, _OTHERS_IN_VIEW, np.inf, threads=1)])
        ways = shortest_ways(centers[others] - centers[:, None], period)
        distances = np.where(others == NO_ROW, np.inf, np.linalg.norm(ways, axis=2) + _LEAST_DISTANCE_M)
        return Flocks(clusters, others, ways, distances)
