"""An order of points in which every aligned run of 16, 32, 64, … is compact: the leaves of a k-d tree."""

import numpy as np

from teem.engine.native.kinds import F64s, I32s
from teem.engine.native.lanes import LANES
from teem.engine.native.marks import inline, native, shared
from teem.engine.processor import run_on_cpu
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.rules import BLOCK_ROWS, Rule
from teem.engine.runtime.workers import Workers
from teem.engine.vectors import INFINITY, NOTHING, ZERO, Vec, f32, get, narrow, put


@native
def spatial_order(heap: Heap, workers: Workers | None, threads: int, points: F64s) -> I32s:
    """Row numbers of the flattened (n, 3) points, in k-d order. They are scratch."""
    count, span = len(points) // 3, 2
    order, used = heap.scratch(count, np.int32), heap.scratch_used
    near_first = heap.scratch(3 * count, np.float32)
    _from_the_first(points, near_first, order)
    while span < count:
        span *= 2
    while span > LANES:
        runs = (count + span - 1) // span
        if workers is None:
            for run in range(runs):
                _halve(run, near_first, order, span)
        else:
            run_on_cpu(
                workers, threads, _halve_run.bind(near_first, order, span), runs, max(1, BLOCK_ROWS // span)
            )
        span //= 2
    heap.scratch_used = used
    return order


@inline
def _from_the_first(points: np.ndarray, near_first: np.ndarray, order: np.ndarray) -> None:
    for row in range(len(order)):
        order[row], way = row, narrow(get(points, row) - get(points, 0))
        # No pivot would ever split off points that aren't finite.
        put(near_first, row, way if abs(way.x) + abs(way.y) + abs(way.z) < INFINITY else NOTHING)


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


@inline
def _just_above(value: float) -> float:
    bits = f32(value + ZERO).view(np.int32)
    return np.int32(bits + (1 if bits >= 0 else -1)).view(np.float32)  # type: ignore[return-value]


@shared
def _halve(run: int, points: np.ndarray, order: np.ndarray, span: int) -> None:
    """Quickselect: split one run at its middle, along its longest axis."""
    start = run * span
    middle, stop = start + span // 2, min(start + span, len(order))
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
            start = _gather_below(points, order, start, stop, axis, _just_above(pivot))
        elif split <= middle:
            start = split
        else:
            stop = split


@Rule
def _halve_run(run: int, points: np.ndarray, order: np.ndarray, span: int) -> None:
    _halve(run, points, order, span)
