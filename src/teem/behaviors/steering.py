"""Pieces that several behaviors share."""

import math
from typing import Any, NamedTuple

import numpy as np

from teem.behaviors.base import Term
from teem.engine import elementary
from teem.engine.native.kinds import F32
from teem.engine.native.marks import inline
from teem.engine.spatial.neighbors import Lists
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
    limited,
    offset,
    put,
    unit,
)
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, heading, left_of
from teem.settings import setting

COMPASS = np.array(
    [[elementary.cos(turn), elementary.sin(turn), 0] for turn in np.arange(8) * math.tau / 8], np.float32
).ravel()
"""Eight level unit vectors, evenly around, flattened."""


def field_of_view(default: float) -> Any:
    return setting(default, "It ignores neighbors in the blind wedge behind.", unit="°", gt=0, le=360)


def neighbor_radius(default: float | None = None) -> Any:
    return setting(default, "It ignores neighbors farther than this.", unit="m", gt=0, le=1e6)


class Sight(NamedTuple):
    """Which of its neighbors an animal heeds."""

    neighbors: Lists
    period: Vec
    radius_squared: F32
    signed_cosine_squared: F32


@inline
def sight(neighbors: Lists, space: Space, radius: float | None, degrees: float) -> Sight:
    # Past -1, so that rounding can't hide a neighbor dead astern from all-round sight.
    cosine = math.cos(math.radians(degrees / 2)) if degrees < 360 else -2.0
    reach = np.inf if radius is None else radius * radius
    return Sight(neighbors, space.box.period, f32(reach), f32(cosine * abs(cosine)))


@inline
def neighbor(sight: Sight, row: int, slot: int) -> int:
    return np.uint32(sight.neighbors.rows[np.uint64(row * sight.neighbors.width + slot)])  # type: ignore[return-value]


@inline
def way_to(animals: Animals, sight: Sight, row: int, other: int) -> Vec:
    return offset(get(animals.position, row), get(animals.position, other), sight.period)


@inline
def seen(sight: Sight, forward: Vec, way: Vec) -> float:
    """Give 1 for a neighbor in sight, and 0 otherwise."""
    if sight.signed_cosine_squared < -ONE:
        return f32(dot(way, way) <= sight.radius_squared)
    ahead = dot(forward, way)
    return f32(is_in_sight(sight, ahead * abs(ahead), dot(way, way)))


@inline
def is_in_sight(sight: Sight | Term, signed_ahead_squared: float, distance_squared: float) -> bool:
    """Whether a neighbor is in the field of view and the radius. Signed squares save the root."""
    in_view = signed_ahead_squared >= sight.signed_cosine_squared * distance_squared
    return in_view & (distance_squared <= sight.radius_squared)


@inline
def turn_toward(animals: Animals, row: int, way: Vec) -> Vec:
    """A sideways push, of length up to 1, that brings the heading round to `way` and costs no speed.

    A plain pull would only brake an animal whose goal is behind it. This one turns it about, and
    when the goal is dead astern it keeps to the side that it is already turning to.
    """
    forward, direction = heading(animals, row), unit(way)
    left = left_of(forward)
    aside = dot(direction, left)
    about = math.copysign(length(level(direction)), aside + animals.turn_rate[row] * f32(0.2))
    return left * (about if dot(direction, forward) < ZERO else aside)


@inline
def route(animals: Animals, row: int, way: Vec) -> Vec:
    """The way to a goal, or as long a way around the solids that hide it."""
    if len(animals.goal) == 0:
        return way
    put(animals.goal, row, way)
    bypass = get(animals.bypass, row)
    return bypass * length(way) if dot(bypass, bypass) > ZERO else way


@inline
def steer_to_goal(animals: Animals, row: int, way: Vec, has_height: float) -> Vec:
    way = route(animals, row, way)
    return steer_toward(animals, row, way, ONE if way.z != ZERO else has_height)


@inline
def steer_toward(animals: Animals, row: int, way: Vec, has_height: float) -> Vec:
    """Like `turn_toward`, and it matches the slope too when `has_height` is 1."""
    velocity, distance = get(animals.velocity, row), length(way)
    slope_error = way.z / (distance + TINY) - velocity.z / (length(velocity) + TINY)
    return turn_toward(animals, row, way) + UP * (min(max(slope_error, -ONE), ONE) * has_height)


@inline
def match_velocity(animals: Animals, row: int, wanted: Vec, full_at: float) -> Vec:
    """Turn toward the `wanted` velocity, and push ahead or back, fully at a difference of `full_at`."""
    forward, speed = heading(animals, row), length(get(animals.velocity, row))
    shortfall = length(wanted) * max(dot(unit(level(wanted)), forward), HALF) - speed
    turn = limited(steer_toward(animals, row, wanted, ONE) * f32(3), ONE)
    return turn + forward * (clamp(shortfall / full_at, -ONE, ONE) * HALF)


@inline
def around(way: Vec, radius: float, sense: float) -> Vec:
    """The level direction onto a circle and round it. `way` is to its center, and 1 is clockwise."""
    toward, inward = unit(level(way)), clamp(f32(2) * (length(level(way)) / radius - f32(0.75)), -ONE, f32(8))
    return unit(left_of(toward) * sense + toward * inward)


@inline
def escape(animals: Animals, row: int, away: Vec, has_height: float) -> Vec:
    """Turn to face `away`, and hurry once facing it."""
    forward = heading(animals, row)
    return steer_toward(animals, row, away, has_height) + forward * (
        max(dot(forward, unit(away)), ZERO) * HALF
    )
