"""Clusters of points that are linked through their neighbor lists, found in linear time."""

from typing import Any, NamedTuple

import numpy as np

from teem.engine.compile.compiler import compiled, inline
from teem.engine.spatial.neighbors import Lists, Points
from teem.engine.vectors import dot, f32, get, i64, offset

# Means are summed as whole numbers of this unit, since those sums don't depend on their order.
SUM_UNIT = 2.0**-12


class Clusters(NamedTuple):
    labels: Any
    """Each row's cluster, on the card for a GPU. 0 is the largest, and ties go by their lowest id."""
    sizes: np.ndarray
    centers: np.ndarray


def find_clusters(points: Points, lists: Lists, link: float) -> Clusters:
    """Find the clusters. Two rows are linked if either lists the other and they are at most `link` apart."""
    roots, sizes, sums = _link(points, lists, f32(link) ** 2)
    heads = np.flatnonzero(sizes)
    heads = heads[np.lexsort((points.ids[heads], -sizes[heads]))]
    label_of_head = np.empty(len(roots), np.int32)
    label_of_head[heads] = np.arange(len(heads))
    centers = points.positions.reshape(-1, 3)[heads] + sums[heads] * SUM_UNIT / sizes[heads, None]
    return Clusters(label_of_head[roots], sizes[heads], centers)


def cluster_means(clusters: Clusters, vectors: np.ndarray) -> np.ndarray:
    """Each cluster's mean of a flattened (n, 3) float32 column."""
    return _sums(clusters.labels, len(clusters.sizes), vectors) * SUM_UNIT / clusters.sizes[:, None]


@compiled
def _sums(labels: np.ndarray, count: int, vectors: np.ndarray) -> np.ndarray:
    sums = np.zeros((count, 3), np.int64)
    for row, label in enumerate(labels):
        for axis in range(3):
            sums[label, axis] += np.int64(vectors[3 * row + axis] / SUM_UNIT)
    return sums


@inline
def _root(parents: np.ndarray, row: int) -> int:
    while parents[np.uint64(row)] != row:
        parents[np.uint64(row)] = parents[np.uint64(parents[np.uint64(row)])]
        row = parents[np.uint64(row)]
    return row


@compiled
def _link(points: Points, lists: Lists, link_squared: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's root by union-find, and each root's size and sum of offsets. A root has the lowest id."""
    count = len(points.ids)
    parents = np.empty(count, np.int32)
    for row in range(count):
        parents[row] = row
    for row in range(count):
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
                parents[theirs] = own
    sizes = np.zeros(count, np.int64)
    sums = np.zeros((count, 3), np.int64)
    for row in range(count):
        root = parents[row] = _root(parents, row)
        way = offset(get(points.positions, root), get(points.positions, row), points.period)
        sizes[root] += 1
        for axis in range(3):
            sums[root, axis] += np.int64(way[axis] / SUM_UNIT)
    return parents, sizes, sums
