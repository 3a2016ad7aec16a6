"""How often each animal ticks: always near the observer, seldom farther out, and never beyond that."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from teem.engine.processor import Processor
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import Vec, get, i64, length, offset, vec64
from teem.simulation.clock import Clock
from teem.simulation.environment import Environment
from teem.simulation.groups.state import ASLEEP, FIRST_FAR, NEAR, GroupState

REVIEW_INTERVAL_S = 0.25
# Activity is also reviewed once the observer has moved by this share of the view distance.
OBSERVER_LEEWAY = 0.1
# Groups take turns to be reviewed, in at most one of this many ticks.
_TICKS_A_TURN = 4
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


def _ranges_for(
    observer: Vec, period: Vec, view: float, sleep: float, max_speed: float, tick_rate: float
) -> Ranges:
    """Whoever could come into view before the next review counts as near."""
    stride = far_stride(tick_rate)
    near = view * (1 + OBSERVER_LEEWAY) + max_speed * (REVIEW_INTERVAL_S + 2 * stride / tick_rate)
    return Ranges(observer, period, near, max(sleep, near / _WAKING_SHARE), stride)


def _turns(clock: Clock, groups: int) -> tuple[int, int]:
    """The turn that this tick is, and how many of the turns belong to groups."""
    interval = max(1, int(REVIEW_INTERVAL_S * clock.tick_rate))
    return clock.tick % interval, min(groups, interval // _TICKS_A_TURN)


def is_reviewing(clock: Clock, groups: int) -> bool:
    turn, taken = _turns(clock, groups)
    return turn < taken


def review(
    groups: Collection[GroupState],
    now: tuple[float, ...] | None,
    environment: Environment,
    clock: Clock,
    processor: Processor,
) -> None:
    """Sort the animals whose turn it is into near, far and asleep. `now` is where the observer is."""
    settings, (turn, taken) = environment.settings, _turns(clock, len(groups))
    for index, group in enumerate(groups):
        before, table = group.reviewed_from, group.table
        if now is None and before is None:
            continue
        is_near = now and before and math.dist(now, before) <= OBSERVER_LEEWAY * settings.view_distance
        if is_near and turn != index % max(taken, 1):
            continue
        group.reviewed_from, levels = now, np.full(len(table), NEAR, np.uint8)
        if now is not None:
            ranges = _ranges_for(
                vec64(now[: settings.dimensions]),
                environment.space.box.period,
                settings.view_distance,
                settings.waking_distance,
                max(cohort.scaled.flight.max_speed for cohort in group.cohorts),
                settings.tick_rate,
            )
            columns = table.flat("position"), table.flat("activity")
            processor.run(_classify, len(table), *columns, levels, ranges, results=[levels])
        if not np.array_equal(levels, table.peek("activity")):
            group.set_activity(levels)


@Rule
def _classify(row: int, positions: np.ndarray, before: np.ndarray, after: np.ndarray, ranges: Ranges) -> None:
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
