"""Keeping sitters apart. Nobody may claim a seat, or a walk to one, that another's body would be in."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.native.intrinsics import address_of, array_at
from teem.engine.native.kinds import Bools, F32s, F64s, I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.heap import Heap, new_heap
from teem.engine.runtime.table import Table
from teem.engine.spatial.geometry import nearest_on_segment
from teem.engine.vectors import Vec, absolute, dot, get, i64, length

# One that is within this many of its radii of its seat holds the rest of its way there too.
_LAST_STEPS = 24.0
_LEAST_CELL_M = 1e-3
_NO_CLAIM = -1
CLAIM_BYTES = 1024
"""The most scratch that weighing one claim takes."""


class Claims(NamedTuple):
    """Seats and the walks to them. Earlier claims win, and one that is flying in starts at its end."""

    ids: I64s
    starts: F64s
    ends: F64s
    radii: F32s


@native
def refuse_the_crowded(claims: Claims, tables: Tables, but: Table | None, is_refused: Bools) -> None:
    """Mark the claims that would overlap an earlier one, or the seat of an animal in all `tables` but one."""
    for table in tables:
        if table is not but:
            _refuse_beside(table, claims, is_refused)
    _refuse_later(tables.heap, claims, is_refused)


def crowded(claims: Claims, tables: Iterable[Table]) -> np.ndarray:
    """For Python: which claims `refuse_the_crowded` would mark."""
    is_refused = np.zeros(len(claims.ids), bool)
    for table in tables:
        _refuse_beside(table, claims, is_refused)
    _refuse_later(new_heap(), claims, is_refused)
    return is_refused


@native
def _refuse_beside(table: Table, claims: Claims, is_refused: Bools) -> None:
    if "sitting_radius" in table and len(table) and len(claims.ids):
        seats = Claims(
            part(table.read("id"), 0, len(table)),
            table.read("position"),
            table.read("target"),
            table.read("sitting_radius"),
        )
        _refuse(table.heap, claims, seats, table.read("has_target"), is_refused)


@native
def _refuse_later(heap: Heap, claims: Claims, is_refused: Bools) -> None:
    if len(claims.ids) > 1:
        _refuse(heap, claims, claims, array_at(0, np.uint8, 0), is_refused)


@inline
def _gap(start: Vec, end: Vec, other_start: Vec, other_end: Vec) -> float:
    """The gap between two segments, found from where their lines come nearest."""
    way, other_way, between = end - start, other_end - other_start, other_start - start
    squares = dot(way, way), dot(other_way, other_way)
    crossing = squares[0] * squares[1] - dot(way, other_way) ** 2
    share = (dot(between, way) * squares[1] - dot(between, other_way) * dot(way, other_way)) / (
        crossing + 1e-300
    )
    theirs = nearest_on_segment(start + way * min(max(share, 0.0), 1.0), other_start, other_end)
    return length(nearest_on_segment(theirs, start, end) - theirs)


@inline
def _cells(start: float, end: float, margin: float, per_m: float) -> tuple[int, int]:
    return i64(np.floor((min(start, end) - margin) * per_m)), i64(
        np.floor((max(start, end) + margin) * per_m)
    ) + 1


@inline
def _greatest(radii: np.ndarray, count: int) -> float:
    """Positive floats are in the order of their bits, which can be compared eight at a time."""
    bits, greatest = array_at(address_of(radii), np.int32), np.int32(0)
    for row in range(count):
        greatest = max(greatest, bits[np.uint64(row)])
    return np.int32(greatest).view(np.float32)  # type: ignore[return-value]


@native
def _refuse(heap: Heap, claims: Claims, others: Claims, has_target: U8s, is_refused: Bools) -> None:
    """Without `has_target`, the others are the claims themselves, and each that stands refuses later ones."""
    (ids, starts, ends, radii), other_ids, used = claims, others.ids, heap.scratch_used
    widest, longest = np.float64(_greatest(others.radii, len(other_ids))), np.float64(0)
    for claim in range(len(ids)):
        longest = max(longest, length(get(ends, claim) - get(starts, claim)) + 2 * radii[claim])
    # A claim is filed under the squares of all seats that it could meet, which are four at the most.
    margin, buckets = (_LAST_STEPS + 1) * widest, 64
    per_m = 1 / (longest + 2 * margin + _LEAST_CELL_M)
    while buckets < 64 * len(ids):
        buckets *= 2
    latest, earlier = heap.scratch(buckets, np.int32), heap.scratch(9 * len(ids), np.int32)
    fill(latest, _NO_CLAIM)
    for claim in range(len(ids)):
        start, end, entry = get(starts, claim), get(ends, claim), 9 * claim
        for x in range(*_cells(start.x, end.x, radii[claim] + margin, per_m)):
            for y in range(*_cells(start.y, end.y, radii[claim] + margin, per_m)):
                bucket = (x + 7919 * y) & (buckets - 1)
                earlier[entry], latest[bucket] = latest[bucket], entry
                entry += 1
    _weigh(claims, others, has_target, is_refused, latest, earlier, per_m)
    heap.scratch_used = used


@inline
def _weigh(
    claims: Claims,
    others: Claims,
    has_target: np.ndarray,
    is_refused: np.ndarray,
    latest: np.ndarray,
    earlier: np.ndarray,
    per_m: float,
) -> None:
    are_claims = len(has_target) == 0
    for row in range(len(others.ids)):
        end = get(others.ends, row)
        bucket = (i64(np.floor(end.x * per_m)) + 7919 * i64(np.floor(end.y * per_m))) & (len(latest) - 1)
        entry = latest[np.uint64(bucket)]
        if entry == _NO_CLAIM or (is_refused[row] if are_claims else not has_target[row]):
            continue
        start = get(others.starts, row)
        if dot(end - start, end - start) > (_LAST_STEPS * others.radii[row]) ** 2:
            start = end
        while entry != _NO_CLAIM:
            claim, entry = entry // 9, earlier[entry]
            first, last, room = (
                get(claims.starts, claim),
                get(claims.ends, claim),
                claims.radii[claim] + others.radii[row],
            )
            apart = absolute(first + last - start - end) - absolute(last - first) - absolute(end - start)
            is_near = max(apart.x, apart.y, apart.z) <= 2.001 * room
            if is_near and claims.ids[claim] != others.ids[row] and (claim > row or not are_claims):
                is_refused[claim] |= _gap(first, last, start, end) < room
