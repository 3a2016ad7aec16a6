"""Even rows of points along edges that continue each other."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import Ranked, fill, sort
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import List
from teem.engine.vectors import Vec, direction, dot, get, is_zero, length

SPACING_M = 0.7
# On a vast mesh the spacing widens, to keep to about this many.
_MOST_SPOTS = 150_000
_SHORTEST_EDGE_M = 0.25
# A row of edges bends by 40° or less.
_STRAIGHT_COSINE = 0.76
_MOST_EDGES_AT_A_CORNER = 6


class Segment(NamedTuple):
    start: Vec
    end: Vec

    @property
    def way(self) -> Vec:
        return self.end - self.start


class Mark(NamedTuple):
    point: Vec
    along: Vec


Segments = List[Segment]
Marks = List[Mark]


@native
def chained(heap: Heap, points: F64s, ends: I64s) -> Segments:
    """Edges between pairs of points, ordered and turned so that those that continue each other follow."""
    partners, segments = _partners(heap, points, ends), Segments(heap)
    is_taken = heap.zeros(len(ends) // 2, np.bool_)
    # Loose ends first, so that only rings start in the middle.
    for is_ring in (False, True):
        for first in range(len(ends)):
            end = first if is_ring or partners[first] < 0 else -1
            while end >= 0 and not is_taken[end >> 1]:
                is_taken[end >> 1] = True
                segments.append(Segment(get(points, ends[end]), get(points, ends[end ^ 1])))
                end = partners[end ^ 1]
    return segments


@native
def _partners(heap: Heap, points: F64s, ends: I64s) -> I64s:
    """For each end of an edge, the one that goes on from it the straightest if that is mutual, or -1."""
    partners, best = heap.zeros(len(ends), np.int64), heap.zeros(len(ends), np.float64)
    latest, earlier = heap.zeros(len(points) // 3, np.int64), heap.zeros(len(ends), np.int64)
    outward = heap.zeros(len(ends), Vec)
    fill(partners, -1)
    fill(latest, -1)
    fill(best, _STRAIGHT_COSINE)
    for end, corner in enumerate(ends):
        outward[end] = direction(get(points, corner) - get(points, ends[end ^ 1]))
        other, tried = latest[corner], 1
        earlier[end], latest[corner] = other, end
        while other >= 0 and tried < _MOST_EDGES_AT_A_CORNER:
            straightness = -dot(outward[end], outward[other])
            if straightness > best[end]:
                partners[end], best[end] = other, straightness
            if straightness > best[other]:
                partners[other], best[other] = end, straightness
            other, tried = earlier[other], tried + 1
    for end in range(len(ends)):
        if partners[end] >= 0 and partners[partners[end]] != end:
            partners[end] = -1
    return partners


@native
def points_along(heap: Heap, segments: Segments) -> Marks:
    """Even points along runs of segments, the longest run first, and the directions there."""
    runs, marks, first, run = List[Ranked](heap), Marks(heap), 0, 0.0
    for index, segment in enumerate(segments):
        run += length(segment.way)
        if index + 1 == len(segments) or not _goes_on(segment, segments[index + 1]):
            if run > _SHORTEST_EDGE_M:
                runs.append(Ranked(-run, float(first), index))
            first, run = index + 1, 0.0
    sort(runs.items)
    runs.count, total = min(len(runs), _MOST_SPOTS), 0.0
    for each in runs:
        total -= each.first
    spacing = max(SPACING_M, total / _MOST_SPOTS)
    for each in runs:
        run, index, reached = -each.first, int(each.second), 0.0
        count = max(int(run / spacing), 1)
        for place in range(count):
            mark = (place + 0.5) / count * run
            while index < each.item and reached + length(segments[index].way) <= mark:
                reached, index = reached + length(segments[index].way), index + 1
            along = segments[index].way * (1 / max(length(segments[index].way), 1e-300))
            marks.append(Mark(segments[index].start + along * (mark - reached), along))
    return marks


@native
def _goes_on(one: Segment, other: Segment) -> bool:
    return is_zero(other.start - one.end) and dot(direction(one.way), direction(other.way)) > _STRAIGHT_COSINE
