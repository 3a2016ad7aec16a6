"""How often each animal ticks: always near the observer, seldom farther out, and never beyond that."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.rules import Rule
from teem.engine.vectors import Vec, get, i64, length, offset

NEAR, FIRST_FAR, ASLEEP = 0, 1, 255
"""A far animal's activity is `FIRST_FAR` plus the turn at which it ticks."""

REVIEW_INTERVAL_S = 0.25
OBSERVER_LEEWAY = 0.1
"""Activity is also reviewed once the observer has moved by this share of the view distance."""

_FAR_TICK_RATE = 15.0
_LONGEST_STRIDE = 16
# Far animals in one square of this width tick together, so they flock as before and stay in few blocks.
_TURN_SQUARE_M = 64.0
# A sleeper wakes at this share of the distance at which it fell asleep.
_WAKING_SHARE = 0.95


def far_stride(tick_rate: float) -> int:
    return min(max(math.floor(tick_rate / _FAR_TICK_RATE), 1), _LONGEST_STRIDE)


class Ranges(NamedTuple):
    observer: Vec
    period: Vec
    near: float
    awake: float
    stride: int


def ranges_for(
    observer: Vec, period: Vec, view: float, sleep: float, max_speed: float, tick_rate: float
) -> Ranges:
    """Whoever could come into view before the next review counts as near."""
    stride = far_stride(tick_rate)
    near = view * (1 + OBSERVER_LEEWAY) + max_speed * (REVIEW_INTERVAL_S + 2 * stride / tick_rate)
    return Ranges(observer, period, near, max(sleep, near / _WAKING_SHARE), stride)


@Rule
def classify(row: int, positions: np.ndarray, before: np.ndarray, after: np.ndarray, ranges: Ranges) -> None:
    position = get(positions, row)
    distance = length(offset(ranges.observer, position, ranges.period))
    if distance > ranges.awake * (_WAKING_SHARE if before[row] == ASLEEP else 1.0):
        after[row] = ASLEEP
    elif distance <= ranges.near or ranges.stride == 1:
        after[row] = NEAR
    elif before[row] == NEAR or before[row] == ASLEEP:
        square = i64(math.floor(position.x / _TURN_SQUARE_M)) + 2 * i64(
            math.floor(position.y / _TURN_SQUARE_M)
        )
        after[row] = FIRST_FAR + square % ranges.stride
    else:
        after[row] = before[row]
