"""Each row's nearest neighbors, kept up to date as the points move."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teem.engine.compile.lanes import LANES
from teem.engine.runtime.rules import BLOCK_ROWS, Pass, Task
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial import leaf_search
from teem.engine.spatial.ordering import spatial_order
from teem.engine.spatial.point_tree import (
    MOST_NEIGHBORS,
    UNSEARCHED,
    Lists,
    Points,
    Tree,
    empty_tree,
    find_nearest,
    fit_node,
    renew,
)
from teem.engine.vectors import Vec, f32

__all__ = ["MOST_NEIGHBORS", "UNSEARCHED", "Lists", "Points", "Search", "nearest"]

_NODES_PER_BLOCK = 256
_LEAVES_SAMPLED = 256


class Search:
    """Keeps `lists` up to date as the points move: `fit` the tree to them, then run a `renewal`."""

    def __init__(
        self, points: Points, lists: Lists, radius: float, pass_of: Callable[[list[Task]], Pass] = Pass
    ) -> None:
        tree, self._levels = empty_tree(len(points.ids))
        self._fit = pass_of([fit_node.bind(points, tree)])
        self._arguments = points, tree, lists, f32(radius) ** 2

    def fit(self, threads: int) -> None:
        for start, stop in self._levels:
            self._fit.run(stop, threads, start=start, block=_NODES_PER_BLOCK)

    def extent(self) -> np.ndarray:
        """The center and the half sides of a box around all points at the last fit, as six numbers."""
        tree = self._arguments[1]
        return np.concatenate([tree.centers[-3:], tree.halves[-3:]])

    def leaf_size(self) -> float:
        """The median size of a leaf at the last fit, in m. It grows as rows fall out of spatial order."""
        tree = self._arguments[1]
        sizes = self._halves_of_every(max(1, tree.leaves // _LEAVES_SAMPLED), tree).sum(axis=1)
        return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2])

    def _halves_of_every(self, stride: int, tree: Tree) -> np.ndarray:
        return tree.halves.reshape(-1, 3)[: tree.leaves : stride]

    def nearest_to(self, places: np.ndarray, reach: float) -> np.ndarray:
        """For each of (n, 3) places, the nearest row within reach, or `NO_ROW`."""
        found = np.empty(len(places), np.int32)
        find_nearest.run(len(places), 1, *self._arguments[:2], places.reshape(-1), f32(reach) ** 2, found)
        return found

    def renewal(self, interval: int, tick: np.ndarray) -> Pass:
        """A pass that renews each row once in `interval` ticks, staggered by id."""
        return Pass([renew.bind(*self._arguments, interval, tick)])

    def whole_renewal(self, interval: int, tick: np.ndarray) -> Callable[[int], None]:
        """A quicker `renewal` for all rows at once, as a function of the number of threads."""
        points, tree, lists, _ = self._arguments
        if tree.leaves < 2 or lists.width > leaf_search.WIDEST or np.isfinite(points.period.x):
            return partial(self.renewal(interval, tick).run, len(points.ids))
        by_leaves = Pass([leaf_search.renew_leaf.bind(*self._arguments, interval, tick)])
        return partial(by_leaves.run, tree.leaves, block=BLOCK_ROWS // LANES)


def nearest(
    positions: np.ndarray, ids: np.ndarray, period: Vec, count: int, radius: float, threads: int
) -> np.ndarray:
    """The (n, count) nearest rows within `radius`, padded with `NO_ROW`, for points in any order."""
    order = spatial_order(positions, threads)
    points = Points(positions[order].reshape(-1), ids[order], period)
    lists = Lists(np.full(len(ids) * count, NO_ROW, np.int32), np.full(len(ids), UNSEARCHED, np.int32), count)
    search = Search(points, lists, radius)
    search.fit(threads)
    search.renewal(1, np.zeros(1, np.int64)).run(len(ids), threads)
    found = np.empty((len(ids), count), np.int32)
    found[order] = np.append(order, NO_ROW)[lists.rows.reshape(len(ids), count)]
    return found
