"""An order of points in which every aligned run of 16, 32, 64, … is compact: the leaves of a k-d tree."""

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.compile.lanes import LANES
from teem.engine.runtime.rules import BLOCK_ROWS, Pass, Rule
from teem.engine.vectors import Vec, get, put


def spatial_order(points: np.ndarray, threads: int) -> np.ndarray:
    """Row numbers of the (n, 3) points, in k-d order."""
    count = len(points)
    order = np.arange(count, dtype=np.int32)
    near_first = (points - points[:1]).astype(np.float32).reshape(-1)
    if not np.isfinite(near_first).all():
        # No pivot would ever split off points that aren't finite.
        near_first[~np.isfinite(near_first)] = 0
    span = np.array([1 << max(count - 1, 1).bit_length()])
    halve = Pass([_halve.bind(near_first, order, span)])
    while span[0] > LANES:
        runs = -(-count // int(span[0]))
        block = max(1, BLOCK_ROWS // int(span[0]))
        halve.run(runs, threads, block=block)
        span //= 2
    return order


@inline
def _longest_axis(points: np.ndarray, start: int, stop: int) -> int:
    low = high = get(points, start)
    for row in range(start, stop):
        point = get(points, row)
        low = Vec(min(low.x, point.x), min(low.y, point.y), min(low.z, point.z))
        high = Vec(max(high.x, point.x), max(high.y, point.y), max(high.z, point.z))
    size = high - low
    return 0 if size.x >= max(size.y, size.z) else 1 if size.y >= size.z else 2


@inline
def _gather_below(
    points: np.ndarray, order: np.ndarray, start: int, stop: int, axis: int, limit: float
) -> int:
    """Move the points below `limit` to the front and return their end. Always swapping avoids a branch."""
    end = start
    for row in range(start, stop):
        below = points[np.uint64(3 * row + axis)] < limit
        point, identity = get(points, row), order[np.uint64(row)]
        put(points, row, get(points, end))
        put(points, end, point)
        order[np.uint64(row)] = order[np.uint64(end)]
        order[np.uint64(end)] = identity
        end += below
    return end


@Rule
def _halve(run: int, points: np.ndarray, order: np.ndarray, span: np.ndarray) -> None:
    """Quickselect: split one run at its middle, along its longest axis."""
    start = run * span[0]
    middle, stop = start + span[0] // 2, min(start + span[0], len(order))
    axis = _longest_axis(points, start, stop)
    while start < middle < stop:
        quarter = (stop - start) // 4
        first = points[3 * (start + quarter) + axis]
        second = points[3 * middle + axis]
        third = points[3 * (stop - 1 - quarter) + axis]
        pivot = max(min(first, second), min(max(first, second), third))
        split = _gather_below(points, order, start, stop, axis, pivot)
        if split == start:
            # The pivot is the least value. Taking all its equals at once keeps a heap of twins linear.
            start = _gather_below(points, order, start, stop, axis, np.nextafter(pivot, np.float32(np.inf)))
        elif split <= middle:
            start = split
        else:
            stop = split
