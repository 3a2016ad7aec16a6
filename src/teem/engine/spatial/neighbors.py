"""Each row's nearest neighbors, kept up to date as the points move."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32, F64s, I32s, I64s
from teem.engine.native.lanes import LANES
from teem.engine.native.marks import native
from teem.engine.processor import Processor, new_processor
from teem.engine.runtime.arrays import Ranked, sort
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial import batch_search
from teem.engine.spatial.ordering import spatial_order
from teem.engine.spatial.point_tree import (
    MOST_NEIGHBORS,
    UNSEARCHED,
    Lists,
    Points,
    Renewals,
    Tree,
    empty_tree,
    find_nearest,
    fit_leaf,
    fit_node,
    renew,
    tree_bytes,
)
from teem.engine.vectors import NO_PERIOD, Vec, f32, get, put, widen

__all__ = ["MOST_NEIGHBORS", "UNSEARCHED", "Lists", "Points", "Search", "nearest"]

_NODES_PER_BLOCK = 256
_LEAVES_SAMPLED = 256


class Search(NamedTuple):
    """Keeps `lists` up to date as the points move: `fit` the tree to them, and then renew."""

    processor: Processor
    points: Points
    tree: Tree
    lists: Lists
    radius_squared: F32

    @native
    def fit(self) -> None:
        start, size = self.tree.leaves, (self.tree.leaves + LANES - 1) // LANES
        self.processor.run(fit_leaf.bind(self.points, self.tree), start, block_rows=_NODES_PER_BLOCK)
        while start < len(self.tree.first_child):
            self.processor.run(
                fit_node.bind(self.points, self.tree), start + size, start=start, block_rows=_NODES_PER_BLOCK
            )
            start, size = start + size, (size + LANES - 1) // LANES

    @native
    def renew(self, renewals: Renewals) -> None:
        points, tree, processor = self.points, self.tree, self.processor
        arguments = points, tree, self.lists, self.radius_squared, renewals
        is_plain = self.lists.width <= batch_search.WIDEST and points.period.x == np.inf
        if is_plain and not processor.is_gpu:
            processor.run(
                batch_search.renew_branch.bind(*arguments), (tree.leaves + LANES - 1) // LANES, block_rows=1
            )
        else:
            processor.run(renew.bind(*arguments), len(points.ids))

    def extent(self) -> tuple[Vec, Vec]:
        """The center and half sides of a box around all points at the last fit. A GPU's is endless."""
        root = len(self.tree.first_child) - 1
        if self.processor.is_gpu:
            return Vec(0.0, 0.0, 0.0), NO_PERIOD
        return get(self.tree.centers, root), widen(get(self.tree.halves, root))

    @native
    def leaf_size(self) -> float:
        """The median size of a leaf at the last fit, in m. It grows as rows fall out of spatial order."""
        stride, heap = max(1, self.tree.leaves // _LEAVES_SAMPLED), self.processor.heap
        count = (self.tree.leaves + stride - 1) // stride
        sizes, ranking = heap.scratch(count, np.float32), heap.scratch(count, Ranked)
        self.processor.run(_measure_leaf.bind(self.tree.halves, stride, sizes), count)
        self.processor.fetch(sizes)
        for index in range(count):
            ranking[index] = Ranked(np.float64(sizes[index]), 0.0, index)
        sort(ranking)
        return ranking[count // 2].first

    @native
    def nearest_to(self, places: F64s, reach: float, found: I32s) -> None:
        """Find, for each of some flattened places, the nearest row within reach, or `NO_ROW`."""
        self.processor.run(
            find_nearest.bind(self.points, self.tree, places, f32(reach * reach), found), len(found)
        )
        self.processor.fetch(found)


@Rule
def _measure_leaf(index: int, halves: np.ndarray, stride: int, sizes: np.ndarray) -> None:
    half = get(halves, index * stride)
    sizes[index] = half.x + half.y + half.z


@native
def find_neighbors(
    cpu: Processor, positions: F64s, ids: I64s, period: Vec, width: int, radius: float, found: I32s
) -> None:
    """Fill in each point's `width` nearest within `radius`, padded with `NO_ROW`, in any order of points."""
    heap, count, used = cpu.heap, len(ids), cpu.heap.scratch_used
    order = spatial_order(heap, cpu.workers, cpu.threads, positions)
    points = Points(heap.scratch(3 * count, np.float64), heap.scratch(count, np.int64), period)
    lists = Lists(heap.scratch(count * width, np.int32), heap.scratch(count, np.int32), width)
    for row, source in enumerate(order):
        put(points.positions, row, get(positions, source))
        points.ids[row], lists.counts[row] = ids[source], UNSEARCHED
    search = Search(
        cpu, points, empty_tree(heap.take_scratch(tree_bytes(count)), count), lists, f32(radius * radius)
    )
    search.fit()
    renewals = Renewals(heap.scratch(count, np.uint8), heap.scratch(1, np.int64), heap.scratch(1, np.int64))
    renewals.intervals[0] = 1
    search.renew(renewals)
    for row, source in enumerate(order):
        for slot in range(width):
            other = lists.rows[row * width + slot]
            found[source * width + slot] = NO_ROW if other == NO_ROW else order[other]
    heap.scratch_used = used


def nearest(
    positions: np.ndarray, ids: np.ndarray, period: Vec, count: int, radius: float, threads: int
) -> np.ndarray:
    """The (n, count) nearest rows within `radius`, padded with `NO_ROW`, for points in any order."""
    found = np.empty((len(ids), count), np.int32)
    find_neighbors(new_processor(threads), positions, ids, period, count, radius, found)
    return found
