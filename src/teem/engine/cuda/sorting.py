"""Putting rows in spatial order on a card: along a Hilbert curve, on which any run of rows is compact."""

import math

import numpy as np

from teem.engine.cuda.device_array import DeviceArray, flat
from teem.engine.cuda.device_functions import atomic_min
from teem.engine.cuda.launching import Launcher
from teem.engine.vectors import get, i64

ROWS_A_RUN = 32
"""A thread that sums rows takes this many, since a card serves atomic operations on one number in turn."""

_BITS_AN_AXIS = 21


def hilbert_order(launcher: Launcher, places: DeviceArray) -> DeviceArray:
    """The row numbers of (n, 3) float64 places in Hilbert order, as int32. Equal places keep their order."""
    memory, count = launcher.memory, len(places)
    limits = memory.copy_of(np.full(6, np.iinfo(np.int64).max))
    launcher.run(_bound, -(-count // ROWS_A_RUN), flat(places), limits)
    now, after = ((memory.empty(count, np.int64), memory.empty(count, np.int32)) for _ in range(2))
    launcher.run(_find_key, count, flat(places), limits, *now)
    for level in range((count - 1).bit_length()):
        launcher.run(_merge, count, 1 << level, *now, *after)
        now, after = after, now
    return now[1]


def gather(launcher: Launcher, source: DeviceArray, rows: DeviceArray, target: DeviceArray) -> DeviceArray:
    """Set `target[:len(rows)] = source[rows]`, and return `target`."""
    row_bytes = math.prod(source.shape[1:]) * source.dtype.itemsize
    word = np.dtype(np.uint8 if row_bytes % 4 else np.uint32)
    width = row_bytes // word.itemsize
    launcher.run(_gather, len(rows) * width, flat(source, word), rows, width, flat(target, word))
    return target


def _gather(index: int, source: np.ndarray, rows: np.ndarray, width: int, target: np.ndarray) -> None:
    row = i64(np.uint64(index) // np.uint64(width))
    target[index] = source[np.uint64(index + (rows[row] - row) * width)]


def _bound(run: int, places: np.ndarray, limits: np.ndarray) -> None:
    """Grow `limits` around a run of places: the low corner in whole meters, then the high one, negated."""
    for axis in range(3):
        low, high = math.inf, -math.inf
        for index in range(3 * ROWS_A_RUN * run + axis, min(3 * ROWS_A_RUN * (run + 1), len(places)), 3):
            low, high = min(low, places[index]), max(high, places[index])
        if math.floor(low) < limits[axis]:
            atomic_min(limits, axis, math.floor(low))
        if math.floor(-high) < limits[3 + axis]:
            atomic_min(limits, 3 + axis, math.floor(-high))


def _turned(first: int, other: int, bit: int) -> tuple[int, int]:
    if other & bit:
        return first ^ (bit - 1), other
    differing = (first ^ other) & (bit - 1)
    return first ^ differing, other ^ differing


def _along_curve(x: int, y: int, z: int) -> int:
    """How far along the curve a cell is, by Skilling's method of reflecting and exchanging axes."""
    for level in range(_BITS_AN_AXIS - 1, 0, -1):
        bit = 1 << level
        x ^= bit - 1 if x & bit else 0
        x, y = _turned(x, y, bit)
        x, z = _turned(x, z, bit)
    code = 0
    for level in range(_BITS_AN_AXIS - 1, -1, -1):
        code = code << 3 | (x >> level & 1) << 2 | (y >> level & 1) << 1 | z >> level & 1
    # Decode the Gray code.
    for level in range(6):
        code ^= code >> (1 << level)
    return code


def _find_key(row: int, places: np.ndarray, limits: np.ndarray, keys: np.ndarray, order: np.ndarray) -> None:
    side = 1 - min(limits[0] + limits[3], limits[1] + limits[4], limits[2] + limits[5])
    place, cells_a_meter = get(places, row), (1 << _BITS_AN_AXIS) / side
    keys[row] = _along_curve(
        i64((place.x - limits[0]) * cells_a_meter),
        i64((place.y - limits[1]) * cells_a_meter),
        i64((place.z - limits[2]) * cells_a_meter),
    )
    order[row] = row


def _merge(
    row: int, width: int, keys: np.ndarray, order: np.ndarray, next_keys: np.ndarray, next_order: np.ndarray
) -> None:
    """Merge sorted runs in pairs. Each row finds its place by itself, from its rank in the other run."""
    key, is_second = keys[row], row & width != 0
    other_start = min((row ^ width) & -width, len(keys))
    low, high = other_start, min(other_start + width, len(keys))
    while low < high:
        middle = (low + high) >> 1
        other = keys[np.uint64(middle)]
        if other < key or (other == key and is_second):
            low = middle + 1
        else:
            high = middle
    place = np.uint64((row & ~width) + low - other_start)
    next_keys[place], next_order[place] = key, order[row]
