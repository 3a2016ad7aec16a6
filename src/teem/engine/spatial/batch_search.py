"""A quick way to renew short neighbor lists: eight rows at a time, side by side, with few branches.

Candidates are ranked by distances that are a little rough. Wherever that could change the list, the row is
left to the exact search, so the lists are the same either way.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import address_of, array_at, bit_count, lowest_bit, stack_array
from teem.engine.native.lanes import LANES, NODE_FLOATS, lanes_at, put_lanes, reinterpreted
from teem.engine.native.marks import inline
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.point_tree import (
    BRANCH_ROWS,
    NOT_STEPPING,
    REACH_SLACK,
    UNSEARCHED,
    Lists,
    Points,
    Renewals,
    Tree,
    is_due,
    is_stale,
    pace_of,
    search,
)
from teem.engine.vectors import (
    HALF,
    INFINITY,
    NOTHING,
    ONE,
    ZERO,
    Vec,
    dot,
    f32,
    get,
    highest,
    i64,
    lowest,
    narrow,
    offset,
    put,
)

WIDEST = 8
"""The most neighbors in a list that this search can renew."""

_BATCH = 8
# The row itself comes first, and the one after its list shows whether the last is in doubt.
_RANKS = WIDEST + 2
_MOST_NODES, _MOST_BOXED, _MOST_LEAVES, _MOST_CANDIDATES = 128, 256, 64, 256
# Lists have room for a few too many.
_NODE_ROOM, _BOXED_ROOM, _CANDIDATE_ROOM = _MOST_NODES + 32, _MOST_BOXED + 32, _MOST_CANDIDATES + 72
_LEAF_ROOM, _PAIR_ROOM = _MOST_LEAVES + 8, (_MOST_LEAVES + 16) * _BATCH
_POINT_ROOM, _SHIFT_ROOM = _MOST_LEAVES * LANES, 4 * _MOST_NODES
_POINT_FLOATS, _PLACE_FLOATS, _KEY_ROOM = 3 * _POINT_ROOM, 3 * _BATCH, _RANKS * _BATCH
_DUE_ROOM = BRANCH_ROWS + _BATCH
# The new list is looked for within this many times the squared distance of the old one's last two.
_LEEWAY, _PAST_THE_RADIUS = f32(1.15), f32(1.02)
# Bounds on the error of a squared distance: by itself, and for each meter from an anchor.
_ROUNDING, _ROUNDING_PER_M = f32(5e-5), f32(3e-6)
# A squared reach grows or shrinks by this factor from one try to the next.
_STEP, _TRIES = f32(2.2), 5
# Without an old list, it starts at this share of its leaf's squared half diagonal, and with one at
# no more than this.
_FIRST_GUESS, _MOST_GUESS = f32(0.6), f32(1.5)
_NO_KEY, _TOP_BIT, _NO_REACH = np.int32(0x7F000000), -(2**63), f32(-1)


class _Batch(NamedTuple):
    """Its arrays are on the stack."""

    rows: np.ndarray
    reaches: np.ndarray
    """Each row's squared reach, which is negative for a lane that is idle."""
    places: np.ndarray
    """The rows' x, then their y and z, from the first row."""
    leaves: np.ndarray
    """Those within any row's reach."""
    points: np.ndarray
    """Those leaves' x, then their y and z, from the first row."""
    spans: np.ndarray
    """How far each leaf's anchor is, squared. Rounding errors grow with that.

    Once the candidates are known, the first two are the greatest distances of all, and of their leaves.
    """
    candidates: np.ndarray
    """Places in `points`."""
    keys: np.ndarray
    """For each rank, each row's squared distance as bits. The last eight are a place in `candidates`."""


@inline
def _listed(mask: int, first: int, numbers: np.ndarray, count: int, at_once: int) -> int:
    """Append the numbers of a mask's bits, from `first`. Writing a few too many saves branches."""
    end = count + bit_count(mask)
    while True:
        for slot in range(at_once):
            numbers[np.uint64(count + slot)] = first + lowest_bit(mask | _TOP_BIT)
            mask &= mask - 1
        count += at_once
        if mask == 0:
            return end


@inline
def _sixteen(numbers: np.ndarray, first: int, stride: int) -> Vec:
    x, y = lanes_at(numbers, first, LANES), lanes_at(numbers, first + stride, LANES)
    return Vec(x, y, lanes_at(numbers, first + 2 * stride, LANES))


@inline
def _places(batch: _Batch) -> Vec:
    x, y = lanes_at(batch.places, 0, _BATCH), lanes_at(batch.places, _BATCH, _BATCH)
    return Vec(x, y, lanes_at(batch.places, 2 * _BATCH, _BATCH))


@inline
def _one(numbers: np.ndarray, first: int, stride: int) -> Vec:
    x, y = numbers[np.uint64(first)], numbers[np.uint64(first + stride)]
    return Vec(x, y, numbers[np.uint64(first + 2 * stride)])


@inline
def _gaps_squared(way: Vec, half: Vec) -> Any:
    """From a box, given the way from its center. The NaN of an unused lane is passed on."""
    gap = Vec(_beyond(abs(way.x), half.x), _beyond(abs(way.y), half.y), _beyond(abs(way.z), half.z))
    return dot(gap, gap)


@inline
def _beyond(distance: Any, half: Any) -> Any:
    return distance - min(distance, half)


@inline
def _find_leaves(tree: Tree, batch: _Batch, origin: Vec, reached: np.ndarray) -> int:
    """List the leaves, with a bit in `reached` for each row. Returns their number, or -1 for too many."""
    low, high, widest = NOTHING, NOTHING, ZERO
    for lane in range(_BATCH):
        place = _one(batch.places, lane, _BATCH)
        low, high, widest = lowest(low, place), highest(high, place), max(widest, batch.reaches[lane])
    half, widest = (high - low) * HALF, widest * REACH_SLACK
    nodes, shifts = stack_array(_NODE_ROOM, np.int32), stack_array(_SHIFT_ROOM, np.float32)
    boxed = stack_array(_BOXED_ROOM, np.int32)
    nodes[0], node_count, boxed_count, index = len(tree.first_child) - 1, 1, 0, 0
    while index < node_count:
        node = i64(nodes[np.uint64(index)])
        shift, first = narrow(get(tree.anchors, node) - origin), tree.first_child[np.uint64(node)]
        ways = _sixteen(tree.boxes, node * NODE_FLOATS, LANES) + (shift - (low + half))
        near = (
            _gaps_squared(ways, _sixteen(tree.boxes, node * NODE_FLOATS + 3 * LANES, LANES) + half) <= widest
        )
        if first < tree.leaves:
            put(shifts, index, shift)
            boxed_count = _listed(near, index * LANES, boxed, boxed_count, 8)
        else:
            node_count = _listed(near, first, nodes, node_count, 4)
        if node_count > _MOST_NODES or boxed_count > _MOST_BOXED:
            return -1
        index += 1
    places, reaches, count = _places(batch), lanes_at(batch.reaches, 0, _BATCH) * REACH_SLACK, 0
    for index in range(boxed_count):
        code = boxed[np.uint64(index)]
        first = i64(nodes[np.uint64(code >> 4)]) * NODE_FLOATS + (code & 15)
        ways = places - (_one(tree.boxes, first, LANES) + get(shifts, code >> 4))
        near = _gaps_squared(ways, _one(tree.boxes, first + 3 * LANES, LANES)) <= reaches
        boxed[np.uint64(count)], reached[np.uint64(count)] = code, near
        count += near != 0
    if count > _MOST_LEAVES:
        return -1
    for slot in range(count):
        code = boxed[np.uint64(slot)]
        leaf, shift = (
            (i64(nodes[np.uint64(code >> 4)]) - tree.leaves) * LANES + (code & 15),
            get(shifts, code >> 4),
        )
        points, batch.leaves[np.uint64(slot)] = _sixteen(tree.boxes, leaf * NODE_FLOATS, LANES) + shift, leaf
        for axis in range(3):
            put_lanes(batch.points, axis * _POINT_ROOM + slot * LANES, points[axis])
        batch.spans[np.uint64(slot)] = dot(shift, shift) + dot(high - low, high - low)
    return count


@inline
def _find_candidates(batch: _Batch, leaves: int, reached: np.ndarray) -> int:
    """List the points that are within any row's reach. Returns their number, or -1 for too many."""
    pairs, hits, count = stack_array(_PAIR_ROOM, np.int32), stack_array(_LEAF_ROOM, np.uint16), 0
    for slot in range(_LEAF_ROOM):
        hits[slot] = 0
    for slot in range(8):
        reached[np.uint64(leaves + slot)] = 0
    words = array_at(address_of(reached), np.int64)
    for word in range((leaves + 7) >> 3):
        count = _listed(words[np.uint64(word)], word * 64, pairs, count, 8)
    for index in range(count):
        pair = i64(np.uint32(pairs[np.uint64(index)]))
        way = _sixteen(batch.points, (pair >> 3) * LANES, _POINT_ROOM) - _one(batch.places, pair & 7, _BATCH)
        hits[np.uint64(pair >> 3)] |= np.uint16(dot(way, way) <= batch.reaches[np.uint64(pair & 7)])
    of_all, of_hits = ZERO, ZERO
    for index in range(leaves):
        span = batch.spans[np.uint64(index)]
        of_all, of_hits = max(of_all, span), max(of_hits, span * f32(hits[np.uint64(index)] != 0))
    batch.spans[0], batch.spans[1] = math.sqrt(of_all), math.sqrt(of_hits)
    count, words = 0, array_at(address_of(hits), np.int64)
    for word in range((leaves + 3) >> 2):
        count = _listed(words[np.uint64(word)], word * 64, batch.candidates, count, 8)
        if count > _MOST_CANDIDATES:
            return -1
    return count


@inline
def _rank(batch: _Batch, candidates: int) -> None:
    """Sort each candidate into every row's ranks. One beyond a row's own reach does no harm."""
    keys, places = stack_array(_KEY_ROOM, np.int32), _places(batch)
    for index in range(_KEY_ROOM):
        keys[index] = _NO_KEY
    for index in range(candidates):
        way = places - _one(batch.points, i64(np.uint32(batch.candidates[np.uint64(index)])), _POINT_ROOM)
        key = reinterpreted(dot(way, way)) & -_MOST_CANDIDATES | index
        for rank in range(_RANKS):
            held = lanes_at(keys, rank * _BATCH, _BATCH)
            put_lanes(keys, rank * _BATCH, min(held, key))
            key = max(held, key)
    for rank in range(_RANKS):
        put_lanes(batch.keys, rank * _BATCH, lanes_at(keys, rank * _BATCH, _BATCH))


@inline
def _search_batch(points: Points, tree: Tree, batch: _Batch) -> bool:
    """Fill in the keys, unless too much is within reach."""
    origin, reached = get(points.positions, batch.rows[0]), stack_array(_BOXED_ROOM, np.uint8)
    for lane in range(_BATCH):
        place = narrow(get(points.positions, batch.rows[lane]) - origin)
        batch.places[lane], batch.places[_BATCH + lane], batch.places[2 * _BATCH + lane] = place
    leaves = _find_leaves(tree, batch, origin, reached)
    candidates = -1 if leaves < 0 else _find_candidates(batch, leaves, reached)
    if candidates >= 0:
        _rank(batch, candidates)
    return candidates >= 0


@inline
def _squared(batch: _Batch, rank: int) -> Any:
    return reinterpreted(lanes_at(batch.keys, rank * _BATCH, _BATCH))


@inline
def _byte_for_each(bits: int) -> int:
    """Eight bits as eight bytes of 0 or 1."""
    return (bits & 127) * 0x0002040810204081 & 0x0001010101010101 | (bits >> 7) << 56


@inline
def _take_lists(lists: Lists, batch: _Batch, radius_squared: float) -> tuple[int, int]:
    """Write the lists that are certain. Returns a bit for each of those, and for each that is in doubt."""
    roots, reaches = stack_array(_BATCH, np.float32), lanes_at(batch.reaches, 0, _BATCH)
    for lane in range(_BATCH):
        roots[lane] = math.sqrt(abs(batch.reaches[lane]))
    least, per_m = abs(reaches) * _ROUNDING, lanes_at(roots, 0, _BATCH) * _ROUNDING_PER_M
    # Any leaf's errors may have hidden a point at the rim, but only those with candidates upset their order.
    doubt = least + per_m * batch.spans[1]
    limits = min(reaches - least - per_m * batch.spans[0], radius_squared)
    unclear, counts, is_in = 0, 0, 255
    for rank in range(1, lists.width + 2):
        squared = _squared(batch, rank)
        unclear |= is_in & (squared - _squared(batch, rank - 1) <= doubt)
        if rank <= lists.width:
            is_in, unclear = squared <= limits, unclear | (abs(squared - radius_squared) <= doubt)
            counts += _byte_for_each(is_in)
    done = waiting = (is_in | (radius_squared <= limits)) & ~unclear
    while waiting:
        lane = lowest_bit(waiting)
        row, count, waiting = i64(batch.rows[lane]), counts >> 8 * lane & 255, waiting & waiting - 1
        for slot in range(lists.width):
            point = batch.candidates[np.uint64(batch.keys[np.uint64((slot + 1) * _BATCH + lane)] & 255)]
            other = batch.leaves[np.uint64(point >> 4 & _MOST_LEAVES - 1)] * LANES + (point & 15)
            lists.rows[np.uint64(row * lists.width + slot)] = other if slot < count else NO_ROW
        lists.counts[row] = count
    return done, unclear


@inline
def _first_reach(row: int, points: Points, tree: Tree, lists: Lists) -> float:
    """The squared distance to search within, from a row's old list. A short one reached to the radius."""
    half = get(tree.halves, row >> 4)
    if lists.counts[row] == UNSEARCHED:
        return dot(half, half) * _FIRST_GUESS
    if lists.counts[row] != lists.width:
        return INFINITY
    here, last = get(points.positions, row), (row + 1) * lists.width - 1
    farthest = offset(here, get(points.positions, lists.rows[np.uint64(last)]), None)
    next_to_it = offset(here, get(points.positions, lists.rows[np.uint64(last - (lists.width > 1))]), None)
    reach = _LEEWAY * max(dot(farthest, farthest), dot(next_to_it, next_to_it))
    # In a crush, or after long steps, old neighbors are soon far off.
    return (
        min(reach, dot(half, half) * _MOST_GUESS) if tree.child_count[np.uint64(row >> 4)] == LANES else reach
    )


@inline
def _list_the_due(branch: int, points: Points, lists: Lists, renewals: Renewals, rows: np.ndarray) -> int:
    """Most branches have one activity, so that their rows can be asked eight at a time, or not at all."""
    first, are_due, count = branch * BRANCH_ROWS, stack_array(BRANCH_ROWS, np.int32), 0
    size, activity, differences = (
        min(BRANCH_ROWS, len(points.ids) - first),
        renewals.activities[first],
        np.uint8(0),
    )
    for index in range(size):
        differences |= np.uint8(renewals.activities[np.uint64(first + index)] ^ activity)
    steps, interval = pace_of(renewals, first)
    if differences:
        for index in range(size):
            are_due[np.uint64(index)] = is_due(first + index, points, lists, renewals)
    elif steps == NOT_STEPPING:
        return 0
    else:
        for index in range(size):
            are_due[np.uint64(index)] = is_stale(
                i64(np.uint32(first)) + index, points, lists, steps, interval
            )
    for start in range(0, size, LANES):
        due = ~(lanes_at(are_due, start, LANES) <= 0) & (1 << min(size - start, LANES)) - 1
        count = _listed(due, first + start, rows, count, 8)
    return count


@Rule
def renew_branch(
    branch: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, renewals: Renewals
) -> None:
    """Renew the lists of a branch's rows that are due. The tree must not wrap."""
    rows, reaches = stack_array(_DUE_ROOM, np.int32), stack_array(_DUE_ROOM, np.float32)
    count, widest = _list_the_due(branch, points, lists, renewals, rows), radius_squared * _PAST_THE_RADIUS
    for index in range(count):
        reaches[np.uint64(index)] = min(
            _first_reach(i64(rows[np.uint64(index)]), points, tree, lists), widest
        )
    batch = _Batch(
        stack_array(_BATCH, np.int32),
        stack_array(_BATCH, np.float32),
        stack_array(_PLACE_FLOATS, np.float32),
        stack_array(_MOST_LEAVES, np.int32),
        stack_array(_POINT_FLOATS, np.float32),
        stack_array(_MOST_LEAVES, np.float32),
        stack_array(_CANDIDATE_ROOM, np.int32),
        stack_array(_KEY_ROOM, np.int32),
    )
    # Rows that need another try go back into the list, and make new batches together.
    for attempt in range(_TRIES + 1):
        left = 0
        for start in range(0, count, _BATCH):
            size, done, unclear = min(count - start, _BATCH), 0, 255 * (attempt == _TRIES)
            for lane in range(_BATCH):
                batch.rows[lane] = rows[np.uint64(start + min(lane, size - 1))]
                batch.reaches[lane] = reaches[np.uint64(start + lane)] if lane < size else _NO_REACH
            has_room = attempt < _TRIES and _search_batch(points, tree, batch)
            if has_room:
                done, unclear = _take_lists(lists, batch, radius_squared)
            waiting = ~done & (1 << size) - 1
            while waiting:
                lane = lowest_bit(waiting)
                waiting &= waiting - 1
                if unclear >> lane & 1:
                    search(i64(batch.rows[lane]), points, tree, lists, radius_squared)
                else:
                    reach = batch.reaches[lane] * (_STEP if has_room else ONE / (_STEP * _STEP))
                    rows[np.uint64(left)], reaches[np.uint64(left)] = (
                        batch.rows[lane],
                        min(reach, widest),
                    )
                    left += 1
        count = left
