"""Keeping sitters apart. Nobody may claim a seat, or a walk to one, that another's body would be in."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import compiled, inline
from teem.engine.runtime.table import Table
from teem.engine.spatial.geometry import nearest_on_segment
from teem.engine.vectors import Vec, dot, get, i64, length

# One that is within this many of its radii of its seat holds the rest of its way there too.
_LAST_STEPS = 24.0
# Claims are hashed in squares that are this many times as wide as the largest sitter's radius.
_CELL_RADII = 32.0
_NO_CLAIM = -1


class Claims(NamedTuple):
    """Seats and the walks to them. Earlier claims win, and one that is flying in starts at its end."""

    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    radii: np.ndarray


def crowded(claims: Claims, tables: Iterable[Table]) -> np.ndarray:
    """Which claims would overlap the seats that animals in these tables have, or an earlier claim."""
    is_refused = np.zeros(len(claims.ids), bool)
    if not len(is_refused):
        return is_refused
    ours = claims.ids, claims.starts.flatten(), claims.ends.flatten(), claims.radii.astype(np.float32)
    for table in tables:
        if "sitting_radius" in table and len(table):
            places = table.flat("position"), table.flat("target")
            _refuse(
                *ours, table["id"], *places, table["sitting_radius"], table["has_target"], is_refused, False
            )
    if len(is_refused) > 1:
        _refuse(*ours, *ours, np.ones(len(is_refused), np.uint8), is_refused, True)
    return is_refused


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


@compiled
def _refuse(
    ids: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    radii: np.ndarray,
    other_ids: np.ndarray,
    positions: np.ndarray,
    targets: np.ndarray,
    other_radii: np.ndarray,
    has_target: np.ndarray,
    is_refused: np.ndarray,
    are_claims: bool,
) -> None:
    """With `are_claims`, the others are the claims themselves, and each that stands refuses later ones."""
    widest, longest = np.float64(0), np.float64(0)
    for row in range(len(other_ids)):
        widest = max(widest, other_radii[row])
    for claim in range(len(ids)):
        longest = max(longest, length(get(ends, claim) - get(starts, claim)) + 2 * radii[claim])
    # No claim is wider than a square, so each lies in four at the most.
    per_m, buckets = 1 / max(_CELL_RADII * widest, longest + 2 * widest), 64
    while buckets < 16 * len(ids):
        buckets *= 2
    latest, earlier = np.full(buckets, _NO_CLAIM), np.empty(9 * len(ids), np.int64)
    for claim in range(len(ids)):
        start, end, entry = get(starts, claim), get(ends, claim), 9 * claim
        for x in range(*_cells(start.x, end.x, radii[claim] + widest, per_m)):
            for y in range(*_cells(start.y, end.y, radii[claim] + widest, per_m)):
                bucket = (x + 7919 * y) & (buckets - 1)
                earlier[entry], latest[bucket] = latest[bucket], entry
                entry += 1
    for row in range(len(other_ids)):
        if not has_target[row] or (are_claims and is_refused[row]):
            continue
        start, end = get(positions, row), get(targets, row)
        if dot(end - start, end - start) > (_LAST_STEPS * other_radii[row]) ** 2:
            start = end
        for x in range(*_cells(start.x, end.x, 0.0, per_m)):
            for y in range(*_cells(start.y, end.y, 0.0, per_m)):
                entry = latest[(x + 7919 * y) & (buckets - 1)]
                while entry != _NO_CLAIM:
                    claim, entry = entry // 9, earlier[entry]
                    if ids[claim] != other_ids[row] and (claim > row or not are_claims):
                        gap = _gap(get(starts, claim), get(ends, claim), start, end)
                        is_refused[claim] |= gap < radii[claim] + other_radii[row]
