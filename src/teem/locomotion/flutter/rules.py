"""The rules that move a butterfly.

Every quantity that reaches the velocity passes through two integrations or filters, so that the
acceleration is continuous whatever the behaviors and the routine ask.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule, WideRule
from teem.engine.vectors import (
    HALF,
    ONE,
    TINY,
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    level,
    put,
    unit,
)
from teem.locomotion.animals import (
    Animals,
    Posture,
    get_posture,
    has_target,
    heading,
    is_resting,
    left_of,
    put_posture,
    turned,
    way_to_go,
)
from teem.locomotion.flutter.leading import Leading
from teem.locomotion.wish import Wishes

# Accelerations follow what is wanted of them in this time, and limits are approached four times as slowly.
RESPONSE_S = 0.07
_LIMIT_RATE = f32(1 / (4 * RESPONSE_S))
_SECOND_PHASE = 1.7
_BOB_PHASE = 2.3
# It turns toward its point at this many radians a second, when that lies at right angles.
_HEADING_GAIN = f32(3.5)
_HEIGHT_GAIN = f32(2.5)
# A turn may take this many times the agility that the behaviors share.
_TURNING_AGILITY = f32(1.5)
# It has reached its point this long before it would be there, and gives up after this many times the way.
_ARRIVAL_S = f32(0.3)
_PATIENCE = f32(2.0)


class Columns(NamedTuple):
    whim: np.ndarray
    """Three random walks with a spread of 1, for turning, surging and rising."""
    course: np.ndarray
    """The level speed and the climb, before the weave and the pull. x is 0 until they are set."""
    course_change: np.ndarray
    waypoint: np.ndarray
    """The way to a weave's point on the map, and its height above the ground."""
    leg_left: np.ndarray
    has_arrived: np.ndarray


class Style(NamedTuple):
    dt: float
    ease: float
    roll_ease: float
    whim_keeps: float
    whim_gains: float
    turn: float
    surge: float
    rise: float
    weave: float
    hop: float
    lowest: float
    highest: float
    speed: float
    min_speed: float
    max_speed: float
    speed_rate: float
    level_rate: float
    max_turn: float
    max_climb: float
    max_dive: float
    max_slope: float
    bank_sink: float
    agility: float
    upright: float
    """1 in 3D, and 0 in 2D, where nothing rises."""


class Sway(NamedTuple):
    key: np.uint64
    speeds: Vec
    per_tick: Vec
    """How far each of the three swings turns in a tick, in float64 radians."""


@Rule
def pick_waypoint(row: int, animals: Animals, columns: Columns, style: Style, key: np.uint64) -> None:
    way = get(columns.waypoint, row)
    is_there = dot(level(way), level(way)) < (style.speed * _ARRIVAL_S) ** 2
    if not ((is_there | (columns.leg_left[row] <= ZERO)) & ~is_resting(animals, row)):
        return
    columns.has_arrived[row] = is_there and way.z != ZERO
    chance, forward = random_vec(key, animals.ids[row], ~animals.tick[0]), heading(animals, row)
    distance = style.hop * (f32(0.7) + f32(0.3) * chance.y)
    # Mostly onward, so that what the behaviors have turned it from stays behind it, or toward its target.
    if has_target(animals, row):
        to_go = level(way_to_go(animals, row))
        aside = HALF * abs(chance.x) + (HALF if length(to_go) < style.hop else ZERO)
        forward, chance = unit(to_go), Vec(math.copysign(aside, chance.x), chance.y, chance.z)
    way = unit(forward * (f32(0.9) - f32(1.2) * abs(chance.x)) + left_of(forward) * chance.x) * distance
    height = style.lowest + (style.highest - style.lowest) * (chance.z + ONE) * HALF
    put(columns.waypoint, row, way + UP * height)
    columns.leg_left[row] = _PATIENCE * distance / style.speed


@inline
def _eased_within(value: float, change: float, wanted: float, low: float, high: float, style: Style) -> float:
    """The next rate of change of a value that is to stay within limits."""
    rate = min(_LIMIT_RATE, HALF / style.dt)
    return change + (clamp(wanted, (low - value) * rate, (high - value) * rate) - change) * style.ease


@inline
def _sine(angle: float) -> float:
    """A sine that is within 0.0002, and several times as quick as the library's."""
    turns = angle * (1 / math.tau)
    half_turns = f32(2 * (turns - np.rint(turns)))
    x = math.copysign(HALF - abs(abs(half_turns) - HALF), half_turns) * f32(math.pi)
    return x * (f32(0.9996949) + x * x * (f32(-0.16567) + x * x * f32(0.0075134)))


@inline
def _swaying(animals: Animals, row: int, sway: Sway, forward: Vec) -> Vec:
    phase, angles = (
        math.pi * (1.0 + random_vec(sway.key, animals.ids[row], 0).x),
        sway.per_tick * animals.tick[0],
    )
    aside = sway.speeds.x * _sine(angles.x + phase) + sway.speeds.y * _sine(angles.y + _SECOND_PHASE * phase)
    return left_of(forward) * aside + UP * (
        sway.speeds.z * _sine(angles.z * animals.pace[row] + _BOB_PHASE * phase)
    )


@inline
def _weaving(row: int, animals: Animals, columns: Columns, style: Style, forward: Vec) -> tuple[float, float]:
    """The turn and the lift that lead to its waypoint."""
    way = get(columns.waypoint, row) - level(get(animals.move, row))
    put(columns.waypoint, row, way)
    columns.leg_left[row] -= style.dt * f32(~is_resting(animals, row))
    to_band = way.z - (f32(get(animals.position, row).z) - max(animals.ground[row], animals.floor[row]))
    to_target = way_to_go(animals, row).z + style.lowest
    rise = to_band + (to_target - to_band) * f32(animals.has_target[row])
    return (
        style.weave * _HEADING_GAIN * _side_of(forward, unit(level(way))),
        style.weave * _HEIGHT_GAIN * clamp(rise, -ONE, ONE),
    )


@WideRule
def flutter(
    row: int,
    animals: Animals,
    wishes: Wishes,
    columns: Columns,
    style: Style,
    sway: Sway,
    leading: Leading,
) -> None:
    posture, flying = get_posture(animals.posture, row), f32(~is_resting(animals, row))
    forward, force = Vec(posture.heading_x, posture.heading_y, ZERO), get(wishes.force, row)
    (is_set, speed, climb), velocity = get(columns.course, row), get(animals.velocity, row)
    speed += (ONE - is_set) * length(level(velocity))
    climb += (ONE - is_set) * velocity.z

    # Its own fancies get the agility that the behaviors leave.
    freedom = wishes.spare[row] / style.agility
    whim = (
        get(columns.whim, row) * style.whim_keeps
        + random_vec(sway.key, animals.ids[row], animals.tick[0] + 1) * style.whim_gains
    )
    put(columns.whim, row, whim)
    turn, lift = _weaving(row, animals, columns, style, forward)
    turn, lift = turn + whim.x * style.turn * speed, lift + whim.z * style.rise
    turn = turn * freedom + wishes.turn[row] + dot(force, left_of(forward)) / max(speed, style.speed * HALF)
    cruise = min(style.speed * animals.pace[row], wishes.top_speed[row])
    surge = whim.y * style.surge * freedom + dot(force, forward) + (cruise - speed) * style.speed_rate
    lift = lift * freedom + force.z - climb * style.level_rate
    lift -= style.bank_sink * (ONE - ONE / math.sqrt(ONE + posture.bank * posture.bank))

    change = get(columns.course_change, row)
    surge = _eased_within(speed, change.y, surge, style.min_speed, style.max_speed, style) * flying
    steepest = max(speed, TINY) * style.max_slope
    lowest, highest = -min(style.max_dive, steepest), min(style.max_climb, steepest)
    lift = _eased_within(climb, change.z, lift, lowest, highest, style) * flying
    speed = (speed + surge * style.dt) * flying + style.min_speed * (ONE - flying)
    climb = (climb + lift * style.dt) * flying
    put(columns.course_change, row, Vec(ZERO, surge, lift))
    put(columns.course, row, Vec(ONE, speed, climb))

    free, pull = (
        forward * speed + UP * climb + _swaying(animals, row, sway, forward),
        leading.smooth_pull[row],
    )
    velocity = (free * (ONE - pull) + get(leading.smooth_lead, row)) * flying
    velocity = Vec(velocity.x, velocity.y, velocity.z * style.upright)
    # The more it is led, the more it faces the way that it really goes.
    going = level(velocity) * (ONE / (length(level(velocity)) + style.speed * f32(0.05) + TINY))
    turn += (f32(2) * _HEADING_GAIN * _side_of(forward, going) - turn) * pull * pull
    max_turn = min(style.max_turn, _TURNING_AGILITY * style.agility / (speed + TINY))
    turn_rate = animals.turn_rate[row]
    turn_rate = (turn_rate + (clamp(turn, -max_turn, max_turn) - turn_rate) * style.roll_ease) * flying
    forward = forward + (turned(forward, turn_rate * style.dt) - forward) * flying
    animals.turn_rate[row] = turn_rate
    put_posture(
        animals.posture,
        row,
        Posture(forward.x, forward.y, posture.pitch, posture.bank, posture.phase, posture.effort),
    )
    put(animals.velocity, row, velocity)
    put(animals.move, row, velocity * style.dt)


@inline
def _side_of(forward: Vec, way: Vec) -> float:
    """How far to the left a level way points: its sine if it is ahead, and its whole length behind."""
    aside = dot(way, left_of(forward))
    return aside if dot(way, forward) >= ZERO else math.copysign(length(way), aside)
