"""Clusters on a card. Threads race to link rows, but the outcome is that of the CPU, to the bit."""

import numpy as np

from teem.engine.cuda.device_array import DeviceArray, flat
from teem.engine.cuda.device_functions import atomic_add, compare_and_swap
from teem.engine.cuda.launching import Launcher
from teem.engine.cuda.sorting import ROWS_A_RUN, gather
from teem.engine.spatial.clusters import SUM_UNIT, Clusters
from teem.engine.spatial.point_tree import Lists, Points, distance_squared
from teem.engine.vectors import f32, get, i64, offset, put


def find_clusters(launcher: Launcher, points: Points, lists: Lists, link: float) -> Clusters:
    """Find clusters. The labels stay on the card, and only their sizes and centers come to the host."""
    memory, rows, run = launcher.memory, len(points.ids), launcher.run
    parents, roots, slots = (memory.empty(rows, np.int32) for _ in range(3))
    offsets, counter = memory.empty(3 * rows, np.float32), memory.copy_of(np.zeros(1, np.int64))
    run(_choose_parent, rows, points, lists, f32(link * link), parents)
    run(_link, rows, points, lists, f32(link * link), parents)
    run(_find_root, rows, points, parents, roots, offsets, slots, counter)
    count = int(memory.download(counter)[0])
    ids, places = memory.empty(count, np.int64), memory.empty((count, 3), np.float64)
    run(_describe_root, rows, points, roots, slots, ids, flat(places))
    # Slots were taken in no particular order. Sorting on the host makes up for that.
    slots = gather(launcher, slots, roots, parents)
    sums, sizes = sums_by_label(launcher, slots, count, offsets)
    order = np.lexsort((memory.download(ids), -sizes))
    labels = gather(launcher, memory.copy_of(np.argsort(order).astype(np.int32)), slots, roots)
    centers = memory.download(places) + sums * (SUM_UNIT / sizes[:, None])
    return Clusters(labels, sizes[order], centers[order])  # type: ignore[arg-type]


def sums_by_label(
    launcher: Launcher, labels: DeviceArray, count: int, vectors: np.ndarray | DeviceArray
) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the sum of a flattened (n, 3) float32 column in whole `SUM_UNIT`s, and its rows."""
    totals = launcher.memory.copy_of(np.zeros((count, 4), np.int64))
    launcher.run(_add_up, -(-len(labels) // ROWS_A_RUN), labels, vectors, flat(totals))
    found = launcher.memory.download(totals)
    return found[:, :3], found[:, 3]


def _choose_parent(row: int, points: Points, lists: Lists, link_squared: float, parents: np.ndarray) -> None:
    """Give a row its near neighbor of lowest id as a parent. This links most rows with no race."""
    parent, here = row, get(points.positions, row)
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = i64(lists.rows[slot])
        if points.ids[other] < points.ids[parent] and distance_squared(points, here, other) <= link_squared:
            parent = other
    parents[row] = parent


def _root(parents: np.ndarray, row: int) -> int:
    """Find a row's root, halving the path. Whatever another thread writes meanwhile is an ancestor too."""
    parent = i64(parents[row])
    while parent != row:
        grandparent = i64(parents[parent])
        if grandparent != parent:
            parents[row] = grandparent
        row, parent = parent, grandparent
    return row


def _link(row: int, points: Points, lists: Lists, link_squared: float, parents: np.ndarray) -> None:
    own, here = _root(parents, row), get(points.positions, row)
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = i64(lists.rows[slot])
        theirs = _root(parents, other) if distance_squared(points, here, other) <= link_squared else own
        while own != theirs:
            if points.ids[theirs] < points.ids[own]:
                own, theirs = theirs, own
            # If another thread got there first, go on from the parent that it gave.
            parent = i64(compare_and_swap(parents, theirs, np.int32(theirs), np.int32(own)))
            theirs = own if parent == theirs else _root(parents, parent)


def _find_root(
    row: int,
    points: Points,
    parents: np.ndarray,
    roots: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    counter: np.ndarray,
) -> None:
    root = roots[row] = _root(parents, row)
    put(offsets, row, offset(get(points.positions, root), get(points.positions, row), points.period))
    if root == row:
        slots[row] = atomic_add(counter, 0, 1)


def _describe_root(
    row: int, points: Points, roots: np.ndarray, slots: np.ndarray, ids: np.ndarray, places: np.ndarray
) -> None:
    if roots[row] == row:
        ids[slots[row]] = points.ids[row]
        put(places, i64(slots[row]), get(points.positions, row))


def _add_up(run: int, labels: np.ndarray, vectors: np.ndarray, totals: np.ndarray) -> None:
    """Add a run of rows to their labels' totals. Adjacent rows mostly share a label, and are added as one."""
    stop = min((run + 1) * ROWS_A_RUN, len(labels))
    x = y = z = count = 0
    for row in range(run * ROWS_A_RUN, stop):
        vector, first = get(vectors, row), 4 * i64(labels[row])
        x, y, z = x + i64(vector.x / SUM_UNIT), y + i64(vector.y / SUM_UNIT), z + i64(vector.z / SUM_UNIT)
        count += 1
        if row + 1 == stop or labels[row + 1] != labels[row]:
            atomic_add(totals, first, x)
            atomic_add(totals, first + 1, y)
            atomic_add(totals, first + 2, z)
            atomic_add(totals, first + 3, count)
            x = y = z = count = 0
