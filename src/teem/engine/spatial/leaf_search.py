"""A quick way to renew short neighbor lists, a leaf of the tree at a time, with few branches.

Candidates are ranked by distances that are a little rough. Wherever that could change the list, the row is
left to the exact search, so the lists are the same either way.
"""

import math

import numpy as np

from teem.engine.native.intrinsics import bit_count, lowest_bit, stack_array
from teem.engine.native.lanes import LANES, NODE_FLOATS, boxes_in_reach, points_in_reach, sort_lanes
from teem.engine.native.marks import inline
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.point_tree import (
    REACH_SLACK,
    STACK_DEPTH,
    UNSEARCHED,
    Lists,
    Points,
    Renewals,
    Tree,
    distance_squared,
    is_due,
    search,
)
from teem.engine.vectors import HALF, INFINITY, ZERO, Vec, dot, f32, get, i64, length, narrow

WIDEST = LANES // 2
"""The most neighbors in a list that this search can renew."""

_MOST_BRANCHES, _MOST_LEAVES = 32, 64
_ROOM_FOR_LEAVES = _MOST_LEAVES + LANES
_DISTANCE_ROOM = _MOST_LEAVES * LANES
_LEAVES_A_WORD = 64 // LANES
_FOUND_ROOM = LANES + 64
# The new list is looked for within this many times the squared distance of the old one's last two.
_LEEWAY = f32(1.12)
# Bounds on the error of a squared distance: by itself, and for each meter from a leaf's anchor.
_ROUNDING, _ROUNDING_PER_M = f32(1e-5), f32(3e-6)
_TOO_FEW, _TOO_MANY, _IN_DOUBT = f32(-1), f32(-2), f32(-3)
# In a crush, old neighbors are soon far off. Past this many times the squared distance that served the
# previous row, the search starts from that distance instead, and widens or narrows it by steps.
_STALE, _STEP, _TRIES = f32(2.5), f32(1.3), 6
_BITS_AT_ONCE, _TOP_BIT = 4, -(2**63)
_NO_KEY = np.int32(0x7F000000)


@inline
def _branches_near(tree: Tree, place: Vec, reach: float, branches: np.ndarray) -> int:
    """List the nodes just above the leaves. Returns their number, which may be more than fits."""
    waiting, count = stack_array(STACK_DEPTH, np.int64), 0
    waiting[0], depth = len(tree.first_child) - 1, 1
    while depth > 0:
        depth -= 1
        node = waiting[np.uint64(depth)]
        first = tree.first_child[np.uint64(node)]
        if first < tree.leaves:
            branches[np.uint64(min(count, _MOST_BRANCHES - 1))] = node
            count += 1
            continue
        from_anchor = narrow(place - get(tree.anchors, node))
        near = boxes_in_reach(tree.boxes, node * NODE_FLOATS, from_anchor, None, reach * reach * REACH_SLACK)
        while near:
            waiting[np.uint64(depth)] = first + lowest_bit(near)
            near &= near - 1
            depth += 1
    return count


@inline
def _listed(mask: int, first: int, numbers: np.ndarray, count: int) -> int:
    """Append the numbers of a mask's bits, from `first`. Writing a few too many saves branches."""
    end = count + bit_count(mask)
    while True:
        for slot in range(_BITS_AT_ONCE):
            numbers[np.uint64(count + slot)] = first + lowest_bit(mask | _TOP_BIT)
            mask &= mask - 1
        count += _BITS_AT_ONCE
        if mask == 0:
            return end


@inline
def _squared(keys: np.ndarray, slot: int) -> float:
    return np.int32(keys[np.uint64(slot)]).view(np.float32)  # type: ignore[return-value]


@inline
def _renewed(
    row: int, points: Points, tree: Tree, lists: Lists, reach: float, branches: np.ndarray, count: int
) -> float:
    """Renew a row's list. Returns its last neighbor's squared distance, or a negative code for failure."""
    leaves, distances = stack_array(_ROOM_FOR_LEAVES, np.int64), stack_array(_DISTANCE_ROOM, np.int32)
    keys, spots = stack_array(LANES, np.int32), stack_array(_FOUND_ROOM, np.int32)
    # A tree of one leaf has no branches.
    here, leaves[0], leaf_count = get(points.positions, row), 0, i64(tree.leaves == 1)
    for index in range(count):
        node = branches[np.uint64(index)]
        from_anchor = narrow(here - get(tree.anchors, node))
        near = boxes_in_reach(tree.boxes, node * NODE_FLOATS, from_anchor, None, reach * REACH_SLACK)
        leaf_count = _listed(near, tree.first_child[np.uint64(node)], leaves, leaf_count)
        if leaf_count > _MOST_LEAVES:
            return _TOO_MANY

    found, farthest = 0, ZERO
    for start in range(0, leaf_count, _LEAVES_A_WORD):
        near = 0
        for index in range(start, min(start + _LEAVES_A_WORD, leaf_count)):
            leaf = leaves[np.uint64(index)]
            place = narrow(here - get(tree.anchors, leaf))
            farthest = max(farthest, abs(place.x) + abs(place.y) + abs(place.z))
            hits = points_in_reach(tree.boxes, leaf * NODE_FLOATS, place, reach, distances, index * LANES)
            near |= hits << ((index - start) * LANES)
        found = _listed(near, start * LANES, spots, found)
        if found > LANES:
            return _TOO_MANY

    if found <= lists.width:
        return _TOO_FEW
    for slot in range(LANES):
        # A key is a distance's bits, with its own place in the last four.
        bits = distances[np.uint64(spots[slot] & _DISTANCE_ROOM - 1)] & -LANES | slot
        keys[slot] = bits if slot < found else _NO_KEY
    sort_lanes(keys)
    doubt = reach * _ROUNDING + math.sqrt(reach) * farthest * _ROUNDING_PER_M
    # The first key is that of the row itself.
    is_clear = _squared(keys, lists.width) + doubt < reach
    for slot in range(lists.width + 1):
        is_clear &= _squared(keys, slot + 1) - _squared(keys, slot) > doubt
    for slot in range(lists.width if is_clear else 0):
        spot = np.uint32(spots[np.uint64(keys[np.uint64(slot + 1)] & LANES - 1)])
        other = leaves[spot >> 4] * LANES + (spot & LANES - 1)
        lists.rows[np.uint64(row * lists.width + slot)] = other
    return _squared(keys, lists.width) if is_clear else _IN_DOUBT


@inline
def _old_reach(row: int, points: Points, lists: Lists) -> float:
    """The squared distance to search within, from a row's old list.

    It is infinite without a list, and 0 for a short list, which the exact search serves better.
    """
    if lists.counts[row] != lists.width:
        return INFINITY if lists.counts[row] == UNSEARCHED else ZERO
    here, last = get(points.positions, row), (row + 1) * lists.width - 1
    return _LEEWAY * max(
        distance_squared(points, here, lists.rows[np.uint64(last)]),
        distance_squared(points, here, lists.rows[np.uint64(last - (lists.width > 1))]),
    )


@Rule
def renew_leaf(
    leaf: int,
    points: Points,
    tree: Tree,
    lists: Lists,
    radius_squared: float,
    renewals: Renewals,
) -> None:
    """Renew the lists of a leaf's rows that are due. The tree must not wrap."""
    first, due, widest = leaf * LANES, 0, ZERO
    for lane in range(tree.child_count[leaf]):
        due |= i64(is_due(first + lane, points, lists, renewals)) << lane
    half = get(tree.halves, leaf)
    across = f32(4) * dot(half, half) if tree.child_count[leaf] > lists.width else radius_squared
    reaches, waiting = stack_array(LANES, np.float32), due
    while waiting:
        lane = lowest_bit(waiting)
        waiting &= waiting - 1
        reaches[lane] = min(_old_reach(first + lane, points, lists), across * _LEEWAY, radius_squared)
        widest = max(widest, reaches[lane])
    branches, count = stack_array(_MOST_BRANCHES, np.int64), 0
    if widest > ZERO and tree.leaves > 1:
        count = _branches_near(tree, get(tree.centers, leaf), math.sqrt(widest) + length(half), branches)
    usual = across * f32(0.1) if tree.leaves > 1 else across
    while due:
        lane = lowest_bit(due)
        due &= due - 1
        row, most, outcome = first + lane, reaches[lane], _IN_DOUBT
        reach = most if most < usual * _STALE else usual * _STEP
        for _ in range(_TRIES if most > ZERO and count <= _MOST_BRANCHES else 0):
            outcome = _renewed(row, points, tree, lists, reach, branches, count)
            if not (outcome == _TOO_MANY or (outcome == _TOO_FEW and reach < most)):
                break
            reach = reach / (_STEP * _STEP) if outcome == _TOO_MANY else min(reach * _STEP, most)
        if outcome < ZERO:
            search(row, points, tree, lists, radius_squared)
        else:
            usual, lists.counts[row] = (usual + outcome) * HALF, lists.width
