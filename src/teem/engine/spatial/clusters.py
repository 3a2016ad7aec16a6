"""Clusters of points that are linked through their neighbor lists, found in linear time."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, F64s, I32s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor, new_processor
from teem.engine.runtime.arrays import Ranked, part, sort
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.point_tree import Lists, Points
from teem.engine.vectors import Vec, dot, f32, get, i64, offset, put, widen

# Means are summed as whole numbers of this unit, since those sums don't depend on their order.
SUM_UNIT = 2.0**-12


class Clusters(NamedTuple):
    labels: I32s
    """Each row's cluster, which a GPU keeps on the card. 0 is the largest, and ties go by their lowest id."""
    sizes: I64s
    centers: F64s


@native
def find_clusters(processor: Processor, points: Points, lists: Lists, link: float, labels: I32s) -> Clusters:
    """Two rows are linked if either lists the other and they are within `link`. The result is scratch."""
    heap, device = processor.heap, processor.device
    if device is not None:
        period = heap.scratch(3, np.float64)
        put(period, 0, points.period)
        rows = part(lists.rows, 0, len(labels) * lists.width)
        count = device.label_clusters(points.positions, points.ids, period, rows, lists.counts, link, labels)  # type: ignore[misc]
        found = Clusters(labels, heap.scratch(count, np.int64), heap.scratch(3 * count, np.float64))
        device.read_clusters(found.sizes, found.centers)  # type: ignore[misc]
        return found
    roots = heap.scratch(len(labels), np.int32)
    heads = heap.scratch(_link(points, lists, f32(link * link), roots, labels), Ranked)
    count = 0
    for row, root in enumerate(roots):
        if root == row:
            heads[count], count = Ranked(-np.float64(labels[row]), float(points.ids[row]), row), count + 1
    sort(heads)
    found = Clusters(labels, heap.scratch(count, np.int64), heap.scratch(3 * count, np.float64))
    for label, head in enumerate(heads):
        labels[head.item], found.sizes[label] = label, int(-head.first)
    sums = heap.scratch(3 * count, np.int64)
    _sum_offsets(points, roots, labels, sums)
    for label, head in enumerate(heads):
        put(found.centers, label, get(points.positions, head.item) + mean_of(sums, label, found.sizes[label]))
    return found


@native
def sums_by_label(processor: Processor, clusters: Clusters, vectors: F32s) -> I64s:
    """Each cluster's sum of a flattened (n, 3) column, in `SUM_UNIT`. The result is scratch."""
    sums = processor.heap.scratch(3 * len(clusters.sizes), np.int64)
    if processor.device is None:
        _sum_vectors(clusters.labels, vectors, sums)
    else:
        processor.device.sum_by_label(clusters.labels, vectors, sums)  # type: ignore[misc]
    return sums


@inline
def mean_of(sums: np.ndarray, label: int, size: int) -> Vec:
    return widen(get(sums, label)) * (SUM_UNIT / size)


@inline
def _add(sums: np.ndarray, label: int, vector: Vec) -> None:
    for axis in range(3):
        sums[np.uint64(3 * label + axis)] += np.int64(vector[axis] / SUM_UNIT)


@inline
def _sum_vectors(labels: np.ndarray, vectors: np.ndarray, sums: np.ndarray) -> None:
    for row, label in enumerate(labels):
        _add(sums, label, get(vectors, row))


@inline
def _sum_offsets(points: Points, roots: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    for row, root in enumerate(roots):
        labels[row] = labels[np.uint32(root)]
        _add(
            sums, labels[row], offset(get(points.positions, root), get(points.positions, row), points.period)
        )


@inline
def _root(parents: np.ndarray, row: int) -> int:
    while parents[np.uint64(row)] != row:
        parents[np.uint64(row)] = parents[np.uint64(parents[np.uint64(row)])]
        row = parents[np.uint64(row)]
    return row


@inline
def _link(points: Points, lists: Lists, link_squared: float, parents: np.ndarray, sizes: np.ndarray) -> int:
    """Find each row's root by union-find, and each root's size, and count them. A root has the lowest id."""
    count = len(parents)
    for row in range(count):
        parents[row], sizes[row] = row, 0
    for row in range(len(parents)):
        own = _root(parents, row)
        for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
            other = lists.rows[np.uint64(slot)]
            theirs = _root(parents, i64(other))
            if own == theirs:
                continue
            way = offset(get(points.positions, row), get(points.positions, other), points.period)
            if dot(way, way) <= link_squared:
                if points.ids[theirs] < points.ids[own]:
                    own, theirs = theirs, own
                parents[theirs], count = own, count - 1
    for row in range(len(parents)):
        root = parents[row] = _root(parents, row)
        sizes[root] += 1
    return count


def clusters_of(
    positions: np.ndarray, ids: np.ndarray, period: Vec, neighbors: np.ndarray, link: float
) -> Clusters:
    """For Python: the clusters of (n, 3) points, given their (n, k) neighbors. The centers are (n, 3) too."""
    lists = Lists(neighbors, (neighbors != NO_ROW).sum(axis=1), neighbors.shape[1])
    labels, processor = np.empty(len(ids), np.int32), new_processor(1)
    found = find_clusters(processor, Points(positions, ids, period), lists, link, labels)
    return Clusters(labels, found.sizes.copy(), found.centers.reshape(-1, 3).copy())
