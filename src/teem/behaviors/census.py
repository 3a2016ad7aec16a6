"""The sub-flocks of a group, counted now and then and shared among its behaviors."""

import numpy as np

from teem.engine.clusters import Clusters, find_clusters
from teem.engine.neighbors import Lists, Points

_INTERVAL_S = 0.5


class Census:
    def __init__(self, points: Points, lists: Lists, link: float, tick: np.ndarray, dt: float) -> None:
        self._points, self._lists, self._link, self._tick = points, lists, link, tick
        self._interval = max(1, round(_INTERVAL_S / dt))
        self._last: tuple[int, Clusters] | None = None

    def if_due(self) -> Clusters | None:
        tick = int(self._tick[0])
        if tick % self._interval:
            self._last = None
            return None
        if self._last is None or self._last[0] != tick:
            self._last = tick, find_clusters(self._points, self._lists, self._link)
        return self._last[1]
