"""What rules can ask of a `Bvh`: the nearest surface, a swept sphere, and whether a point is inside."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import array_at, lowest_bit, stack_array
from teem.engine.native.lanes import LANES, NODE_FLOATS, boxes_in_reach, boxes_on_ray
from teem.engine.native.marks import inline, name_after, shared
from teem.engine.spatial.bvh import (
    BOXES,
    CHILDREN,
    FLAGS,
    FRAME,
    FRAME_FLOATS,
    HAS_TAGS,
    LINK_INTS,
    NO_ROOT,
    PIECE_FLOATS,
    PIECES,
    ROOT,
    SERIAL,
    SLACK,
    TAGS,
)
from teem.engine.spatial.geometry import ORIGIN, Hit, nearest_on_triangle, sweep_triangle
from teem.engine.vectors import INFINITY, Vec, cross, dot, f32, get, i64, length, narrow, unit

NO_PART = -1
ENCLOSING_PARTS = -2
"""A value for a sweep's `ignored` that stands for every part that the start lies inside."""

_STACK_DEPTH = 8 * LANES
_NO_WRAP = Vec(INFINITY, INFINITY, INFINITY)
_LEAST_MOVE_M = 1e-20
# The ray that tests for insides runs where no modeled edge is likely to, and far enough to leave any part.
_RAY = Vec(0.3127, 0.1931, 0.9301)
_FAR_M = 1e7
_GLANCE_LEEWAY = 0.06


class Probe(NamedTuple):
    """A query: a sphere of `radius` that moves from `start` by `move`."""

    start: Vec
    move: Vec
    radius: float
    leeway: float
    """A sweep needn't find a hit that is earlier by less than this share."""
    enough: float
    """A sweep may stop at any hit before this share."""
    extra: Any
    """Whatever else the query's own test needs, such as the part to ignore."""


@inline
def exact(start: Vec, move: Vec, radius: float, extra: Any) -> Probe:
    """A probe that finds the very first hit."""
    return Probe(start, move, np.float64(radius), 0.0, 0.0, extra)


@inline
def _share_to_beat(probe: Probe, best: float) -> float:
    return -1.0 if best < probe.enough else min(best - probe.leeway, 1.0)


class Found(NamedTuple):
    """The best answer to a query so far. `which` is usually a part's serial."""

    measure: float
    """A distance in m, or a share of the move. Boxes that can't better it are passed over."""
    normal: Vec
    which: int


class Frame(NamedTuple):
    origin: Vec
    x: Vec
    y: Vec
    z: Vec


@inline
def frame_at(floats: np.ndarray, index: int) -> Frame:
    first = index * (FRAME_FLOATS // 3)
    return Frame(get(floats, first), get(floats, first + 1), get(floats, first + 2), get(floats, first + 3))


@inline
def to_local(frame: Frame, way: Vec) -> Vec:
    return Vec(dot(way, frame.x), dot(way, frame.y), dot(way, frame.z))


@inline
def to_world(frame: Frame, way: Vec) -> Vec:
    return frame.x * way.x + frame.y * way.y + frame.z * way.z


@inline
def piece_at(link: np.ndarray, index: int) -> tuple[Vec, Vec, Vec, float]:
    floats = array_at(link[PIECES] + 8 * PIECE_FLOATS * index, np.float64)
    return get(floats, 0), get(floats, 1), get(floats, 2), floats[9]


@inline
def tag_at(link: np.ndarray, index: int) -> int:
    return array_at(link[TAGS], np.int64)[np.uint64(index)]


@inline
def _reciprocal(move: float) -> float:
    return f32(1 / (move if abs(move) > _LEAST_MOVE_M else _LEAST_MOVE_M))


def traversal(visit: Callable[..., Found], *, along_move: bool) -> Callable[..., Found]:
    """Make a traversal of one tree, which calls `visit(link, item, probe, best)` on each candidate."""

    def walk(link: np.ndarray, center: Vec, probe: Probe, best: Found) -> Found:
        boxes, children = array_at(link[BOXES], np.float32), array_at(link[CHILDREN], np.int32)
        start, move = narrow(probe.start - center), probe.move
        per_move = Vec(_reciprocal(move.x), _reciprocal(move.y), _reciprocal(move.z))
        slack = SLACK * (abs(start.x) + abs(start.y) + abs(start.z))
        stack = stack_array(_STACK_DEPTH, np.int64)
        stack[0], depth = link[ROOT], 1
        while depth > 0:
            depth -= 1
            node = stack[np.uint64(depth)]
            if along_move:
                pad, share = f32(probe.radius + slack), f32(_share_to_beat(probe, best.measure) + SLACK)
                lanes = boxes_on_ray(boxes, node * NODE_FLOATS, start, per_move, pad, share)
            else:
                reach = f32(max(best.measure, 0.0) * (1 + SLACK) + slack)
                lanes = boxes_in_reach(boxes, node * NODE_FLOATS, start, _NO_WRAP, reach * reach)
            first = i64(children[np.uint64(node)])
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                if first < 0:
                    best = visit(link, ~first + lane, probe, best)
                else:
                    stack[np.uint64(depth)] = first + lane
                    depth += 1
        return best

    name_after(walk, visit, "walk")
    return shared(walk)


@inline
def enter_part(bvh: np.ndarray, index: int, probe: Probe) -> tuple[np.ndarray, Frame, Probe]:
    """A part's link and frame, and the probe in that frame."""
    frame = frame_at(array_at(bvh[PIECES], np.float64), index)
    start, move = to_local(frame, probe.start - frame.origin), to_local(frame, probe.move)
    local = Probe(start, move, probe.radius, probe.leeway, probe.enough, probe.extra)
    return array_at(bvh[TAGS] + 8 * LINK_INTS * index, np.int64), frame, local


@inline
def center_of(bvh: np.ndarray) -> Vec:
    return get(array_at(bvh[FRAME], np.float64), 0)


@inline
def _nearer_piece(link: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    a, b, c, radius = piece_at(link, index)
    away = probe.start - nearest_on_triangle(probe.start, a, b, c)
    distance = length(away) - radius
    return Found(distance, away, link[SERIAL]) if distance < best.measure else best


_nearest_piece = traversal(_nearer_piece, along_move=False)


@inline
def _nearer_part(bvh: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    link, frame, local = enter_part(bvh, index, probe)
    found = _nearest_piece(link, ORIGIN, local, best)
    return (
        Found(found.measure, to_world(frame, found.normal), found.which)
        if found.measure < best.measure
        else best
    )


_nearest_part = traversal(_nearer_part, along_move=False)


@inline
def nearest_surface(bvh: np.ndarray, point: Vec, reach: float) -> Found:
    """The nearest surface's distance, at most `reach` and negative in a ball, and the direction from it."""
    best = Found(np.float64(reach), ORIGIN, NO_PART)
    if bvh[ROOT] != NO_ROOT:
        best = _nearest_part(bvh, center_of(bvh), exact(point, ORIGIN, 0.0, i64(NO_PART)), best)
    return Found(best.measure, unit(best.normal), best.which)


@inline
def _count_crossing(link: np.ndarray, index: int, probe: Probe, count: Found) -> Found:
    """Add one to the count where the ray leaves a closed shell, and take one away where it enters."""
    a, b, c, _ = piece_at(link, index)
    a, b, c = a - probe.start, b - probe.start, c - probe.start
    sides = (
        dot(cross(a, b), _RAY),
        dot(cross(b, c), _RAY),
        dot(cross(c, a), _RAY),
    )
    volume = dot(cross(a, b), c)
    crossing = i64(min(sides) > 0 and volume > 0) - i64(max(sides) < 0 and volume < 0)
    return Found(count.measure, count.normal, count.which + crossing * tag_at(link, index))


_count_crossings = traversal(_count_crossing, along_move=True)


@shared
def _is_within(link: np.ndarray, point: Vec) -> bool:
    probe = exact(point, _RAY * _FAR_M, 0.0, i64(NO_PART))
    if _nearest_piece(link, ORIGIN, probe, Found(0.0, ORIGIN, NO_PART)).measure < 0:
        return True
    return link[HAS_TAGS] != 0 and _count_crossings(link, ORIGIN, probe, Found(1.0, ORIGIN, 0)).which > 0


@inline
def _enclosing_part(bvh: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    link, _, local = enter_part(bvh, index, probe)
    return (
        Found(0.0, ORIGIN, link[SERIAL]) if best.which == NO_PART and _is_within(link, local.start) else best
    )


_find_enclosing = traversal(_enclosing_part, along_move=False)


@inline
def enclosing_part(bvh: np.ndarray, point: Vec) -> int:
    """The serial of a part that has the point in a rounded piece or a closed shell, or `NO_PART`."""
    if bvh[ROOT] == NO_ROOT:
        return NO_PART
    probe = exact(point, ORIGIN, 0.0, i64(NO_PART))
    return _find_enclosing(bvh, center_of(bvh), probe, Found(0.0, ORIGIN, NO_PART)).which


@inline
def is_enclosed(bvh: np.ndarray, point: Vec) -> bool:
    return enclosing_part(bvh, point) != NO_PART


@inline
def flagged(flags: int) -> int:
    """A value for a sweep's `ignored` that stands for every part with one of these flags."""
    return -(flags << 2)


@inline
def _earlier_piece(link: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    a, b, c, radius = piece_at(link, index)
    start, limit = probe.start, _share_to_beat(probe, best.measure)
    if limit < 0:
        return best
    hit = sweep_triangle(probe.move, probe.radius + radius, a - start, b - start, c - start, limit)
    return Found(hit.share, hit.normal, link[SERIAL]) if hit.share < best.measure else best


_first_piece = traversal(_earlier_piece, along_move=True)


@inline
def sweep_part(link: np.ndarray, start: Vec, move: Vec, radius: float) -> Hit:
    """Sweep a sphere against one part, in that part's own frame."""
    found = _first_piece(
        link, ORIGIN, exact(start, move, radius, i64(NO_PART)), Found(np.inf, ORIGIN, NO_PART)
    )
    return Hit(found.measure, found.normal)


@inline
def _earlier_part(bvh: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    link, frame, local = enter_part(bvh, index, probe)
    if probe.extra == link[SERIAL] or (probe.extra == ENCLOSING_PARTS and _is_within(link, local.start)):
        return best
    if link[FLAGS] & (max(-probe.extra, 0) >> 2):
        return best
    found = _first_piece(link, ORIGIN, local, best)
    return (
        Found(found.measure, to_world(frame, found.normal), found.which)
        if found.measure < best.measure
        else best
    )


_first_part = traversal(_earlier_part, along_move=True)


@inline
def _sweep(bvh: np.ndarray, probe: Probe) -> Hit:
    best = Found(np.inf, ORIGIN, NO_PART)
    if bvh[ROOT] != NO_ROOT:
        best = _first_part(bvh, center_of(bvh), probe, best)
    return Hit(best.measure, best.normal)


@inline
def sweep(bvh: np.ndarray, start: Vec, move: Vec, radius: float, ignored: int) -> Hit:
    """Where a moving sphere first touches any part but the one `ignored`. A radius of 0 casts a ray."""
    return _sweep(bvh, exact(start, move, radius, i64(ignored)))


@inline
def rough_sweep(bvh: np.ndarray, start: Vec, move: Vec, radius: float, enough: float) -> Hit:
    """A rough sweep for steering. It misses no obstacle, but may give any hit that is before `enough`."""
    return _sweep(
        bvh, Probe(start, move, np.float64(radius), _GLANCE_LEEWAY, np.float64(enough), i64(NO_PART))
    )
