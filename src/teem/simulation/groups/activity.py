"""How often each animal steps: always near the observer, seldom farther out, and never beyond that."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.lists import List
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import Vec, dot, get, i64, length, level, narrow, offset, unit
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import ASLEEP, NEAR, GroupData, is_set_aside
from teem.simulation.groups.rates import (
    FAR,
    FULL,
    SLOW,
    STOPPED,
    WHOLE_STEP,
    ZONES,
    first_turn,
    keep_to_budget,
    stride_of,
    usual_rates,
    zone_of,
)

REVIEW_INTERVAL_S = 0.25
# Activity is also reviewed once the observer has moved by this share of the view distance.
OBSERVER_LEEWAY = 0.1
# Groups take turns to be reviewed, in at most one of this many ticks.
_TICKS_A_TURN = 4
# Far animals in one square of this width tick together, so they flock as before and stay in few blocks.
_TURN_SQUARE_M = 64.0
# A sleeper wakes at this share of the distance at which it fell asleep.
_WAKING_SHARE = 0.95
# The camera may turn by this many degrees before the next review.
_SPARE_ANGLE = 30.0
# A routine decides at every tick, however seldom its animals step. That is about this much of their work.
_DECIDING = WHOLE_STEP // 4


class _Ranges(NamedTuple):
    observer: Vec
    period: Vec
    near: float
    awake: float
    toward: Vec
    least_cosine: float
    """That of the angle from `toward` within which an animal may be seen."""
    seen: float
    tick_rate: float


@native
def _ranges_for(group: GroupData, now: Vec, environment: EnvironmentData, tick_rate: float) -> _Ranges:
    """Whoever could come into view before the next review counts as near."""
    space, sight, view = environment.space, environment.sight, environment.view_distance
    longest_step = stride_of(SLOW if environment.budget else FAR, tick_rate) / tick_rate
    flown = np.float64(group.hull(0.0, None).max_speed) * (REVIEW_INTERVAL_S + 2 * longest_step)
    near, half = view * (1 + OBSERVER_LEEWAY) + flown, sight.angle / 2 + _SPARE_ANGLE
    sees_all_around = math.isnan(sight.toward.x) or half >= 180
    return _Ranges(
        level(now) if space.is_flat else now,
        space.box.period,
        near,
        max(environment.waking_distance, near / _WAKING_SHARE),
        Vec(0.0, 0.0, 0.0) if sees_all_around else unit(sight.toward),
        -1.0 if sees_all_around else math.cos(math.radians(half)),
        math.inf if math.isnan(sight.distance) else sight.distance + near - view,
        tick_rate,
    )


@inline
def _turns(clock: Clock, groups: int, environment: EnvironmentData) -> tuple[int, int]:
    """The turn that this tick is, and how many of the turns belong to groups. A budget is for all at once."""
    interval = max(1, int(REVIEW_INTERVAL_S * clock.tick_rate))
    return clock.tick % interval, min(1 if environment.budget else groups, interval // _TICKS_A_TURN)


@inline
def is_reviewing(clock: Clock, groups: int, environment: EnvironmentData) -> bool:
    turn, taken = _turns(clock, groups, environment)
    return turn < taken


@native
def review(groups: List[GroupData], now: Vec, environment: EnvironmentData, clock: Clock) -> None:
    """Give a rate to the animals whose turn it is. `now` is where the observer is."""
    (turn, taken), heap, is_any_due = _turns(clock, len(groups), environment), groups.heap, False
    used = heap.scratch_used
    are_due = heap.scratch(len(groups), np.bool_)
    for index, group in enumerate(groups):
        is_near = length(now - group.reviewed_from) <= OBSERVER_LEEWAY * environment.view_distance
        is_watched = not (math.isnan(now.x) and math.isnan(group.reviewed_from.x))
        are_due[index] = is_watched and (not is_near or turn == index % max(taken, 1))
        is_any_due |= are_due[index]
    if is_any_due:
        rates, is_short = heap.scratch(ZONES, np.uint8), environment.budget > 0 and not math.isnan(now.x)
        usual_rates(clock.tick_rate, rates)
        if is_short:
            stepping, deciding = heap.scratch(ZONES + 1, np.int64), heap.scratch(ZONES + 1, np.int64)
            for group in groups:
                _add_work(group, _ranges_for(group, now, environment, clock.tick_rate), stepping, deciding)
            keep_to_budget(environment.budget, stepping, deciding, clock.tick_rate, rates)
        for index, group in enumerate(groups):
            if is_short or are_due[index]:
                _review(group, _ranges_for(group, now, environment, clock.tick_rate), rates)
                group.reviewed_from = now
    heap.scratch_used = used


@native
def _add_work(group: GroupData, ranges: _Ranges, stepping: I64s, deciding: I64s) -> None:
    table, used = group.table, group.heap.scratch_used
    zones, counts = group.heap.scratch(len(table), np.uint8), group.heap.scratch(ZONES + 1, np.int64)
    group.processor.run(
        _find_zone.bind(table.flat("position"), table.flat("activity"), zones, ranges), len(table)
    )
    group.processor.fetch(zones)
    for zone in zones:
        counts[zone] += 1
    decides = _DECIDING * (len(group.tuning.stands) > 1)
    for zone, count in enumerate(counts):
        stepping[zone] += count * (WHOLE_STEP - decides)
        deciding[zone] += count * decides
    group.heap.scratch_used = used


@native
def _review(group: GroupData, ranges: _Ranges, rates: U8s) -> None:
    table, used = group.table, group.heap.scratch_used
    levels, before = group.heap.scratch(len(table), np.uint8), table.read("activity")
    classifying = _classify.bind(table.flat("position"), table.flat("activity"), levels, ranges, rates)
    group.processor.run(classifying, len(table))
    group.processor.fetch(levels)
    if _differ(levels, before):
        group.set_activity(levels)
    group.heap.scratch_used = used


@inline
def _differ(first: np.ndarray, second: np.ndarray) -> bool:
    differ = False
    for row in range(len(first)):
        differ |= first[row] != second[row]
    return differ


@inline
def _zone(position: Vec, activity: int, ranges: _Ranges) -> int:
    """It is `ZONES` for an animal that takes no steps, whatever the budget."""
    way = offset(ranges.observer, position, ranges.period)
    distance = length(way)
    is_seen = (distance <= ranges.seen) & (dot(way, narrow(ranges.toward)) >= ranges.least_cosine * distance)
    is_out = distance > ranges.awake * (_WAKING_SHARE if activity == ASLEEP else 1.0)
    return ZONES if is_out | is_set_aside(activity) else zone_of(distance / ranges.near, is_seen)


@Rule
def _find_zone(
    row: int, positions: np.ndarray, activities: np.ndarray, zones: np.ndarray, ranges: _Ranges
) -> None:
    zones[row] = _zone(get(positions, row), activities[row], ranges)


@Rule
def _classify(
    row: int, positions: np.ndarray, before: np.ndarray, after: np.ndarray, ranges: _Ranges, rates: np.ndarray
) -> None:
    position, rate = get(positions, row), i64(FULL)
    if not math.isnan(ranges.observer.x):
        zone = _zone(position, before[row], ranges)
        rate = i64(STOPPED) if zone == ZONES else i64(rates[zone])
    first, stride = first_turn(rate, ranges.tick_rate), stride_of(rate, ranges.tick_rate)
    if is_set_aside(before[row]) or (rate != STOPPED and first <= before[row] < first + stride):
        after[row] = before[row]
    elif rate == STOPPED or stride == 1:
        after[row] = ASLEEP if rate == STOPPED else NEAR
    else:
        column, line = (
            i64(math.floor(position.x / _TURN_SQUARE_M)),
            i64(math.floor(position.y / _TURN_SQUARE_M)),
        )
        after[row] = first + (column + (2 if rate == FAR else 4) * line) % stride
