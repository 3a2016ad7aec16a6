"""A bird's trip to a perch: a climbing turn, a cruise, a glide down a slope, and a stop.

One step is a pure function, so the same code flies the trip and checks it beforehand. It asks for
a velocity and gets as near to it as the accelerations allow, so nothing is ever pulled into place.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline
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
    length,
    level,
    limited,
    ramp,
    unit,
)
from teem.locomotion.animals import left_of, turned
from teem.locomotion.flight import Flight

# Rates, in 1/s, at which errors of heading and of height are closed.
_HEADING_GAIN, _HEIGHT_GAIN = f32(5.0), f32(3.0)
# Shares of the limits that are planned with. The rest is left for corrections.
_BRAKING, _TURNING, _SINKING = f32(0.5), f32(0.7), f32(0.8)
# The time that a wrong height needs is reckoned this generously.
_HEIGHT_LEEWAY = f32(1.2)
# The share of its speed that it gives up to climb, which takes it out of the traffic soon.
_CLIMBING_COST = f32(0.65)
# From a standstill, it turns as if it went at this share of its turning speed.
_SETTING_OFF = f32(0.25)
# Its legs give it this many times the acceleration of its wings, up to this share of its cruising speed.
_LEG_POWER, _LEAP = f32(3.5), f32(0.14)
# It doesn't leap for a perch that is nearer than this, at its cruising speed.
_HOP_S = f32(1.3)
# It flies straight at the perch within this many spans, whichever way it faces.
_HOMING_SPANS = 2.0
# It turns for the next leg this long before a way point.
_CORNER_S = f32(0.5)
# Seen from the side: the sine of its steepest tilt, the rate in 1/s at which it tilts, and the share of its
# cruising speed from which it faces the way that it goes.
_STEEPEST_TILT, _TILTING_GAIN, _TURNING_ABOUT = f32(0.6), f32(10.0), f32(0.05)


class Trip(NamedTuple):
    top: float
    """The cruising height above the perch."""
    slope: float
    """The slope of the way down, as drop over run."""
    turning_speed: float
    """Its speed while the goal is behind it. With the turn rate, this is how wide the spiral is."""
    via_x: float
    via_y: float
    """A point to pass on the way, from the perch. (0, 0) is none."""
    pace: float
    """The share of its cruising speed that it keeps below, to be on time."""


TRIP_WIDTH = len(Trip._fields)


class Motion(NamedTuple):
    way: Vec
    """The way from the bird to where it will sit."""
    velocity: Vec
    forward: Vec
    turn_rate: float
    side: Vec
    """The side of its perch that it comes from: up, which is Y in a side view, or down under a ceiling."""
    is_springing: bool
    """Whether its feet are on the perch that it leaves, or have only just left it."""


class Limits(NamedTuple):
    speed: float
    level_acceleration: float
    vertical_acceleration: float
    max_turn: float
    roll_rate: float
    max_climb: float
    max_dive: float
    homing: float


@inline
def limits_of(flight: Flight, accelerations: tuple[float, float], radius: float) -> Limits:
    limits = Limits(
        flight.speed,
        accelerations[0],
        accelerations[1],
        max_turn=math.radians(flight.max_turn),
        roll_rate=1 / max(flight.roll_time, 1e-3),
        max_climb=max(flight.max_climb, 1e-3),
        max_dive=max(flight.max_dive, 1e-3),
        homing=2 * radius * _HOMING_SPANS,
    )
    return narrowed(limits)


@inline
def get_trip(column: np.ndarray, row: int) -> Trip:
    first = TRIP_WIDTH * row
    return Trip(
        column[first],
        column[first + 1],
        column[first + 2],
        column[first + 3],
        column[first + 4],
        column[first + 5],
    )


@inline
def put_trip(column: np.ndarray, row: int, trip: Trip) -> None:
    for index in range(TRIP_WIDTH):
        column[TRIP_WIDTH * row + index] = trip[index]


@inline
def stopping_speed(distance: float, braking: float, dt: float) -> float:
    """The speed from which braking in whole ticks ends exactly at the distance."""
    step = braking * dt * HALF
    return min(math.sqrt(f32(2) * braking * distance + step * step) - step, distance / dt)


@inline
def _braking(trip: Trip, limits: Limits) -> float:
    """The level braking at which the vertical braking on the slope is within its own limit."""
    return _BRAKING * min(limits.level_acceleration, limits.vertical_acceleration / (trip.slope + TINY))


@inline
def _height_at(distance: float, trip: Trip) -> tuple[float, float]:
    """The wanted height above the perch, and its slope. A parabola rounds the cruise into the descent."""
    on_slope = distance * trip.slope
    past_half = clamp(on_slope - trip.top * HALF, ZERO, trip.top)
    height = min(on_slope, trip.top * f32(1.5)) - past_half * past_half * HALF / (trip.top + TINY)
    return height, trip.slope * (ONE - past_half / (trip.top + TINY))


@inline
def time_left(motion: Motion, trip: Trip, limits: Limits) -> float:
    """The seconds until the touchdown. It is exact once the bird is braking, and short before that."""
    return math.sqrt(f32(2) * length(motion.way) / (_braking(trip, limits) * math.hypot(ONE, trip.slope)))


@inline
def upright(way: Vec, side: Vec) -> Vec:
    """A way in the pilot's axes, in which it always comes down along Z."""
    return Vec(way.x, way.y * abs(side.z), way.z * side.z + way.y * side.y)


@inline
def in_world(way: Vec, side: Vec) -> Vec:
    return Vec(way.x, way.y * abs(side.z) + way.z * side.y, way.z * side.z)


@inline
def is_descending(motion: Motion, trip: Trip) -> bool:
    is_last_leg, velocity = trip.via_x == ZERO and trip.via_y == ZERO, upright(motion.velocity, motion.side)
    is_going_down = motion.side.y + motion.side.z > ZERO
    return is_last_leg and is_going_down and velocity.z < -HALF * HALF * trip.slope * length(level(velocity))


@inline
def heading_from_the_side(forward: Vec, velocity: Vec, cruise: float, dt: float) -> Vec:
    """In a side view it faces left or right, and tilts toward its course, but less as it slows."""
    tilt = clamp(velocity.y / max(length(velocity), cruise * HALF), -_STEEPEST_TILT, _STEEPEST_TILT)
    tilt = forward.y + (tilt - forward.y) * min(_TILTING_GAIN * dt, ONE)
    is_going = abs(velocity.x) > cruise * _TURNING_ABOUT
    return Vec(
        math.copysign(math.sqrt(max(ONE - tilt * tilt, ZERO)), velocity.x if is_going else forward.x),
        tilt,
        ZERO,
    )


@inline
def _level_speed(distance: float, to_aim: float, sine: float, trip: Trip, limits: Limits, dt: float) -> float:
    """The greatest speed at which it can still stop, and can still make the turn to its aim."""
    widest_turn = to_aim / (f32(2) * sine + TINY)
    return min(
        stopping_speed(distance, _braking(trip, limits), dt),
        _TURNING * limits.max_turn * widest_turn,
        math.sqrt(_TURNING * _TURNING * limits.level_acceleration * widest_turn),
    )


@inline
def leg_power(velocity: Vec, limits: Limits) -> float:
    """What a springing bird's accelerations are multiplied by."""
    return _LEG_POWER if length(velocity) < _LEAP * limits.speed else ONE


@inline
def push_to_rise(up: Vec, speed: float) -> Vec:
    """The push with which a pilot climbs so much faster."""
    return up * (speed * _HEIGHT_GAIN)


@inline
def homing_share(way: Vec, trip: Trip, limits: Limits) -> float:
    """How much it flies straight at the perch, whichever way it faces. `way` is in the pilot's axes."""
    # Below the perch it first has to climb, however near it is.
    above = ramp(-way.z, ZERO, length(way) * trip.slope * f32(0.4)) if trip.top > ZERO else ONE
    return ramp(limits.homing - length(way), ZERO, limits.homing * HALF) * above


@inline
def piloted(motion: Motion, trip: Trip, limits: Limits, push: Vec, dt: float) -> tuple[Motion, Trip]:
    """Fly one step of a trip. `push` is an acceleration that the behaviors add."""
    side, forward = motion.side, motion.forward
    way, velocity, push = upright(motion.way, side), upright(motion.velocity, side), upright(push, side)
    if side.y + side.z < ZERO:
        speed, across, upward, max_turn, roll_rate, max_climb, max_dive, near = limits
        limits = Limits(speed, across, upward, max_turn, roll_rate, max_dive, max_climb, near)
    via, speed = Vec(trip.via_x, trip.via_y, ZERO), length(level(velocity))
    if length(level(way) + via) < speed * _CORNER_S + limits.homing:
        via, trip = via * ZERO, Trip(trip.top, trip.slope, trip.turning_speed, ZERO, ZERO, trip.pace)
    to_aim = length(level(way) + via)
    aim, distance = unit(level(way) + via), to_aim + length(via)
    if side.y != ZERO:
        # With no room to turn in, it brakes and flies back.
        forward = Vec(math.copysign(ONE, aim.x), ZERO, ZERO)
    ahead, aside = dot(aim, forward), dot(aim, left_of(forward))
    sine = abs(aside) if ahead > ZERO else ONE

    max_turn = min(limits.max_turn, _TURNING * limits.level_acceleration / (speed + TINY))
    # Far from its aim it keeps to the circle of its turning speed, and doesn't spin round as it sets off.
    circle = trip.turning_speed * trip.turning_speed / (_TURNING * limits.level_acceleration)
    circle *= ramp(to_aim, f32(2) * circle, f32(4) * circle + TINY)
    max_turn = min(max_turn, (speed + trip.turning_speed * _SETTING_OFF) / (circle + TINY))
    turn = math.copysign(sine, aside) * min(_HEADING_GAIN, HALF / dt) * ramp(to_aim, ZERO, limits.homing)
    turn += dot(push, left_of(forward)) / max(speed, trip.turning_speed)
    turn_rate = motion.turn_rate
    turn_rate += (clamp(turn, -max_turn, max_turn) - turn_rate) * min(limits.roll_rate * dt, ONE)
    forward = turned(forward, turn_rate * dt)

    height, slope = _height_at(distance, trip)
    rise = height + way.z
    needed_s = _HEIGHT_LEEWAY * (
        abs(rise) / (limits.max_climb if rise > ZERO else limits.max_dive)
        + math.sqrt(abs(rise) / limits.vertical_acceleration)
    )
    wanted_speed = min(
        limits.speed * trip.pace,
        limits.speed * (ONE - _CLIMBING_COST * ramp(rise, ZERO, limits.homing)),
        trip.turning_speed + (limits.speed - trip.turning_speed) * ramp(ahead, HALF, ONE),
        _level_speed(distance, to_aim, sine, trip, limits, dt),
        _SINKING * limits.max_dive / (min(slope * f32(2), trip.slope) + TINY),
        distance / (needed_s + TINY),
    )
    mending = min(
        min(_HEIGHT_GAIN, HALF / dt) * abs(rise),
        math.sqrt(_BRAKING * limits.vertical_acceleration * abs(rise)),
    )
    climb = math.copysign(mending, rise) - slope * max(dot(velocity, aim), ZERO) + push.z / _HEIGHT_GAIN
    wanted = forward * wanted_speed + UP * clamp(climb, -limits.max_dive, limits.max_climb)

    homing = homing_share(way, trip, limits)
    braking = min(
        _braking(trip, limits) * math.hypot(ONE, trip.slope), _SINKING * limits.vertical_acceleration
    )
    wanted = wanted + (unit(way) * stopping_speed(length(way), braking, dt) - wanted) * homing

    power = leg_power(velocity, limits) if motion.is_springing and distance > _HOP_S * limits.speed else ONE
    change, most = wanted - velocity, power * limits.vertical_acceleration * dt
    gain = limited(level(change), power * limits.level_acceleration * dt)
    velocity = velocity + gain + UP * clamp(change.z, -most, most)
    velocity = in_world(velocity, side)
    if side.y != ZERO:
        forward, turn_rate = heading_from_the_side(motion.forward, velocity, limits.speed, dt), ZERO
    return Motion(motion.way - velocity * dt, velocity, forward, turn_rate, side, power > ONE), trip
