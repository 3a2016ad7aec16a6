"""A 16-way tree of boxes over consecutive rows, and the exact search in it.

The tree is quick when rows are in spatial order and right in any order. It has no cells, so a dense
ball, a thin sheet and flocks far apart cost about the same. Equal distances go by id, so the result
doesn't depend on the order of storage.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import array_at, lowest_bit, stack_array
from teem.engine.native.kinds import F32s, F64s, I32s, I64s, U8s
from teem.engine.native.lanes import LANES, NODE_FLOATS, boxes_in_reach
from teem.engine.native.marks import inline, native, shared
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.rules import Rule, is_turn
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Vec,
    dot,
    f32,
    get,
    highest,
    lowest,
    narrow,
    offset,
    put,
)

MOST_NEIGHBORS = 1024
UNSEARCHED = -1
"""The count of neighbors that marks a row to be searched at the next tick."""

NOT_STEPPING = -1

BRANCH_ROWS = LANES * LANES
"""A branch is a node just above the leaves, which all share its anchor."""
STACK_DEPTH = 8 * LANES
# Boxes and reaches grow by more than float32's rounding, so that the tree never hides a neighbor.
_BOX_SLACK = f32(1e-6)
REACH_SLACK, _SLACK_PER_M2 = f32(1.002), f32(1e-9)


class Lists(NamedTuple):
    """Each row's neighbors, nearest first."""

    rows: I32s
    """The neighbors' rows, as flattened (n, width) int32 padded with `NO_ROW`."""
    counts: I32s
    width: int


class Points(NamedTuple):
    positions: F64s
    """Positions in m, as flattened (n, 3) float64."""
    ids: I64s
    period: Vec


class Renewals(NamedTuple):
    """A row's list is renewed at one in so many of its steps, staggered by id."""

    activities: U8s
    steps: I64s
    """For each activity, the steps that its rows have taken, or `NOT_STEPPING` if they take none now."""
    intervals: I64s


class Tree(NamedTuple):
    """Nodes by level, leaves first. A leaf's children are points, held as boxes of no size."""

    anchors: F64s
    boxes: F32s
    """Each node's children, relative to its anchor, as `boxes_in_reach` reads them."""
    centers: F64s
    halves: F32s
    first_child: I64s
    """Each node's first child, which is a row for a leaf and a node otherwise."""
    child_count: I64s
    leaves: int


@inline
def _above(count: int) -> int:
    return (count + LANES - 1) // LANES


@inline
def node_count(rows: int) -> int:
    nodes, level = _above(rows), _above(rows)
    while level > 1:
        level = _above(level)
        nodes += level
    return nodes


@inline
def _nodes_for(rows: int) -> int:
    """Even a single leaf has a branch above it."""
    return node_count(rows) + (0 < rows <= LANES)


@inline
def tree_bytes(rows: int) -> int:
    return _nodes_for(rows) * (4 * NODE_FLOATS + 80)


@native
def empty_tree(address: int, rows: int) -> Tree:
    """An unfitted tree for so many rows, in the `tree_bytes` at an address."""
    nodes = _nodes_for(rows)
    wholes, floats = (
        array_at(address, np.int64, 2 * nodes),
        array_at(address + 16 * nodes, np.float64, 6 * nodes),
    )
    singles = array_at(address + 64 * nodes, np.float32, (NODE_FLOATS + 3) * nodes)
    tree = Tree(
        anchors=part(floats, 0, 3 * nodes),
        boxes=part(singles, 0, NODE_FLOATS * nodes),
        centers=part(floats, 3 * nodes, 6 * nodes),
        halves=part(singles, NODE_FLOATS * nodes, len(singles)),
        first_child=part(wholes, 0, nodes),
        child_count=part(wholes, nodes, 2 * nodes),
        leaves=_above(rows),
    )
    for node in range(nodes):
        fill(part(tree.boxes, node * NODE_FLOATS, (node + 1) * NODE_FLOATS), f32(np.nan))
        fill(part(tree.boxes, node * NODE_FLOATS + 3 * LANES, (node + 1) * NODE_FLOATS), ZERO)
    start, stop, node = 0, rows, 0
    while node < nodes:
        level = node
        for first in range(start, stop, LANES):
            tree.first_child[node], tree.child_count[node] = first, min(stop - first, LANES)
            node += 1
        start, stop = level, node
    return tree


@Rule
def fit_leaf(leaf: int, points: Points, tree: Tree) -> None:
    first, low = leaf * LANES, Vec(INFINITY, INFINITY, INFINITY)
    anchor, high = get(points.positions, first & -BRANCH_ROWS), low * -ONE
    for lane in range(tree.child_count[leaf]):
        place = offset(anchor, get(points.positions, first + lane), points.period)
        for axis in range(3):
            tree.boxes[np.uint64(leaf * NODE_FLOATS + axis * LANES + lane)] = place[axis]
        low, high = lowest(place, low), highest(place, high)
    _enclose(leaf, tree, anchor, low, high)


@Rule
def fit_node(node: int, points: Points, tree: Tree) -> None:
    first, low = tree.first_child[node], Vec(INFINITY, INFINITY, INFINITY)
    anchor, high = get(tree.anchors, first), low * -ONE
    for lane in range(tree.child_count[node]):
        center = offset(anchor, get(tree.centers, first + lane), points.period)
        half = get(tree.halves, first + lane)
        slack = (abs(center.x) + abs(center.y) + abs(center.z) + half.x + half.y + half.z) * _BOX_SLACK
        half = half + Vec(slack, slack, slack)
        for axis in range(3):
            tree.boxes[np.uint64(node * NODE_FLOATS + axis * LANES + lane)] = center[axis]
            tree.boxes[np.uint64(node * NODE_FLOATS + (3 + axis) * LANES + lane)] = half[axis]
        low, high = lowest(center - half, low), highest(center + half, high)
    _enclose(node, tree, anchor, low, high)


@inline
def _enclose(node: int, tree: Tree, anchor: Vec, low: Vec, high: Vec) -> None:
    put(tree.anchors, node, anchor)
    put(tree.centers, node, anchor + (low + high) * HALF)
    put(tree.halves, node, (high - low) * HALF)


@inline
def _children_in_reach(tree: Tree, node: int, here: Vec, period: Vec, reach: float) -> int:
    """A leaf's points have no slack of their own, so the reach grows with their distance from the anchor."""
    from_anchor = offset(get(tree.anchors, node), here, period)
    reach = reach * REACH_SLACK + dot(from_anchor, from_anchor) * _SLACK_PER_M2
    return boxes_in_reach(tree.boxes, node * NODE_FLOATS, from_anchor, narrow(period), reach)


@inline
def distance_squared(points: Points, here: Vec, other: int) -> float:
    way = offset(here, get(points.positions, other), points.period)
    return dot(way, way)


@inline
def _first_reach_squared(row: int, points: Points, lists: Lists) -> float:
    """A squared distance that bounds the search: that of the old list if full, else of adjacent rows."""
    here = get(points.positions, row)
    farthest = f32(0)
    if lists.counts[row] == lists.width:
        for slot in range(row * lists.width, (row + 1) * lists.width):
            farthest = max(farthest, distance_squared(points, here, lists.rows[np.uint64(slot)]))
    elif lists.width < len(points.ids):
        first = max(0, min(row - lists.width // 2, len(points.ids) - lists.width - 1))
        for other in range(first, first + lists.width + 1):
            farthest = max(farthest, distance_squared(points, here, other))
    else:
        farthest = f32(math.inf)
    return farthest


@inline
def _insert(
    other: int, distance: float, best: np.ndarray, distances: np.ndarray, found: int, ids: np.ndarray
) -> None:
    """Sort `other` in among the first `found` entries, which become one more."""
    slot = found
    while slot > 0:
        ahead = np.uint64(slot - 1)
        if distances[ahead] < distance or (distances[ahead] == distance and ids[best[ahead]] < ids[other]):
            break
        best[np.uint64(slot)], distances[np.uint64(slot)] = best[ahead], distances[ahead]
        slot -= 1
    best[np.uint64(slot)], distances[np.uint64(slot)] = other, distance


_LIST_ROOM = MOST_NEIGHBORS + 1


@shared
def search(row: int, points: Points, tree: Tree, lists: Lists, radius_squared: float) -> None:
    best = stack_array(_LIST_ROOM, np.int32)
    distances = stack_array(_LIST_ROOM, np.float32)
    stack = stack_array(STACK_DEPTH, np.int64)
    here = get(points.positions, row)
    reach = min(radius_squared, _first_reach_squared(row, points, lists))
    found = 0
    stack[0], depth = len(tree.first_child) - 1, 1
    while depth > 0:
        depth -= 1
        node = stack[np.uint64(depth)]
        near = _children_in_reach(tree, node, here, points.period, reach)
        first = tree.first_child[np.uint64(node)]
        while near:
            child = first + lowest_bit(near)
            near &= near - 1
            if node >= tree.leaves:
                stack[np.uint64(depth)] = child
                depth += 1
                continue
            distance = distance_squared(points, here, child)
            if distance <= reach and child != row:
                _insert(child, distance, best, distances, found, points.ids)
                found = min(found + 1, lists.width)
                if found == lists.width:
                    reach = distances[np.uint64(found - 1)]
    for slot in range(lists.width):
        lists.rows[np.uint64(row * lists.width + slot)] = best[slot] if slot < found else NO_ROW
    lists.counts[row] = found


@Rule
def find_nearest(
    row: int, points: Points, tree: Tree, places: np.ndarray, reach: float, found: np.ndarray
) -> None:
    stack, here, best = stack_array(STACK_DEPTH, np.int64), get(places, row), NO_ROW
    stack[0], depth = len(tree.first_child) - 1, 1
    while depth > 0:
        depth -= 1
        node = stack[np.uint64(depth)]
        near = _children_in_reach(tree, node, here, points.period, reach)
        while near:
            child = tree.first_child[np.uint64(node)] + lowest_bit(near)
            near &= near - 1
            if node >= tree.leaves:
                stack[np.uint64(depth)] = child
                depth += 1
                continue
            distance = distance_squared(points, here, child)
            if distance < reach or (
                distance == reach and (best == NO_ROW or points.ids[child] < points.ids[best])
            ):
                best, reach = child, distance
    found[row] = best


@inline
def pace_of(renewals: Renewals, row: int) -> tuple[int, int]:
    """A row's steps and interval. A damaged file may give it an activity that there is none of."""
    activity = min(renewals.activities[row], len(renewals.steps) - 1)
    return renewals.steps[activity], renewals.intervals[activity]


@inline
def is_due(row: int, points: Points, lists: Lists, renewals: Renewals) -> bool:
    steps, interval = pace_of(renewals, row)
    return is_stale(row, points, lists, steps, interval) & (steps != NOT_STEPPING)


@inline
def is_stale(row: int, points: Points, lists: Lists, steps: int, interval: int) -> bool:
    return (lists.counts[row] == UNSEARCHED) | is_turn(points.ids[row] + steps, interval)


@Rule
def renew(
    row: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, renewals: Renewals
) -> None:
    if is_due(row, points, lists, renewals):
        search(row, points, tree, lists, radius_squared)
