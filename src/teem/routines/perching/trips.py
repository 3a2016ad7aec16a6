"""Planning a bird's trip. It is simulated first, and a body-wide sweep tests every stretch."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import NO_PART, flagged, nearest_surface, rough_sweep, sweep
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import NOTHING, ONE, ZERO, Vec, clamp, dot, f32, length, level, narrow, unit, widen
from teem.habitat.ground import AIR, has_surface, is_in_element, is_loaded, is_tiled, surface_height
from teem.habitat.level import is_underneath
from teem.habitat.live_flow import LiveFlow, flow_now
from teem.habitat.solid_flags import FOLIAGE
from teem.locomotion.alighting.piloting import Limits, Motion, Trip, piloted, upright
from teem.locomotion.animals import left_of
from teem.locomotion.collision.hull import folded_radius
from teem.routines.surroundings import Surroundings, is_in_bounds, is_open

NO_TRIP = Trip(f32(-1), ZERO, ZERO, ZERO, ZERO, ONE)

_STEP_S = f32(1 / 15)
_STEPS_A_SWEEP = 3
# The start is tight and sharply curved, so it is simulated tick by tick.
_FINE_FOR_S, _FINE_SWEEP_S = 1.0, 0.11
LONGEST_TRIP_S = 90.0
_LOOK_AHEAD_S = 1.6
# A plan keeps this many body radii to spare, reached at this rate from its ends. A check wants less,
# so that the small differences between a flight and its simulation change no plan.
_MARGIN, _MARGIN_PER_M, _CHECKING_SHARE = 0.8, 0.12, 0.35
# It may be lower than the traffic within this many times that height of its seat, and on its descent.
_END_HEIGHTS = 3.0
# Above the higher end it cruises by this many spans, but by no more than this share of the distance.
_CRUISING_SPANS, _STEEPEST_HOP = 3.0, 0.2
# And by this share of the way up to the roofs to either side, which it looks for this many spans off.
_SKYLINE_SHARE, _SKYLINE_SPANS = 0.3, 18.0
# The cosine of an approach that counts as into the wind, and the length of one that is made so.
_INTO_THE_WIND, _FINAL_S = 0.6, 1.3
_NOTICEABLE_WIND = 2.0  # m/s
_SKY_M = 300.0
# Indoors it cruises this many spans below the ceiling.
_CEILING_SPANS = 2.0
_STEEPEST_DESCENT = 1.6
# Shares of the cruising speed in a spiral in the open, in a wide one and in a tight one.
_OPEN_TURN, _WIDE_TURN, _TIGHT_TURN = 0.55, 0.3, 0.04


class Flier(NamedTuple):
    """A bird of the usual size. Its numbers are float64."""

    limits: Limits
    wind: LiveFlow
    dt: float
    radius: float
    length: float
    foot_depth: float
    hanging_depth: float
    """It is 0 for a body that doesn't hang."""
    traffic: float
    """The height that it keeps above the ground."""
    shallowest: float
    steepest: float
    """The slopes of its shallowest and steepest glides, as drop over run."""


class Journey(NamedTuple):
    """Where one bird is going, and how it is moving as it plans a `Trip` there."""

    motion: Motion
    size: float
    seat: Vec
    """Where it last sat."""
    goal: Vec
    """Where its center will be."""
    traffic: float


@inline
def into_the_wind(flier: Flier) -> Vec:
    """A unit vector, or a shorter one in a light wind."""
    wind = flow_now(flier.wind)
    return wind.downwind * f32(-min(wind.speed / _NOTICEABLE_WIND, 1.0))


@inline
def up_from_feet(around: Surroundings, hangs: int) -> Vec:
    return around.space.up * (-1.0 if hangs else 1.0)


@inline
def seat_offset(around: Surroundings, flier: Flier, size: float, hangs: int) -> Vec:
    """From the feet to the body's center."""
    return around.space.up * (size * (-flier.hanging_depth if hangs else flier.foot_depth))


@inline
def has_room(around: Surroundings, flier: Flier, feet: Vec, size: float, hangs: int) -> bool:
    """Whether a bird could stand or hang there."""
    body, reach = feet + up_from_feet(around, hangs) * (flier.length * size / 2), 0.4 * flier.length * size
    return nearest_surface(around.bvh, body, reach).measure >= reach and is_in_bounds(around, body, reach)


@inline
def is_in_sight(around: Surroundings, flier: Flier, position: Vec, goal: Vec, hangs: int) -> bool:
    """It cranes its neck, and looks at the air just over the perch."""
    return is_open(around, position + up_from_feet(around, hangs) * flier.length, goal - position, 0.0)


@shared
def _is_flyable(
    around: Surroundings, flier: Flier, journey: Journey, trip: Trip, seconds: float, caution: float
) -> bool:
    """With all the time that a trip may take, it must also end on the perch."""
    motion, spread, ground = journey.motion, flier.radius * journey.size, around.space.ground
    start = journey.goal - widen(motion.way)
    time = 0.0
    while time < seconds:
        step = _STEP_S if time > _FINE_FOR_S * caution else f32(flier.dt)
        steps = _STEPS_A_SWEEP if step == _STEP_S else max(int(_FINE_SWEEP_S / step), 1)
        for _ in range(steps):
            motion, trip = piloted(motion, trip, flier.limits, NOTHING, step)
        time += steps * step
        end, to_go = journey.goal - widen(motion.way), np.float64(length(motion.way))
        from_seat = length(end - journey.seat)
        apart = min(to_go, from_seat, length(start - journey.seat), length(start - journey.goal))
        radius = min(spread, folded_radius(flier.foot_depth * journey.size, apart))
        is_spreading = radius < spread
        radius += min(_MARGIN * spread, _MARGIN_PER_M * apart) * caution
        if ground.medium != AIR:
            if not is_in_element(ground, end.x, end.y, end.z, radius):
                return False
        elif has_surface(ground):
            is_at_an_end = min(to_go * trip.slope / 1.5, from_seat / _END_HEIGHTS) < journey.traffic
            lowest = radius if is_at_an_end else max(radius, journey.traffic * caution)
            if end.z < surface_height(ground, end.x, end.y) + lowest:
                return False
            if is_tiled(ground) and not is_loaded(ground, end.x, end.y):
                return False
        if not is_in_bounds(around, end, radius):
            return False
        if end.z < around.space.underside and is_underneath(around.bvh, end) > is_underneath(
            around.bvh, start
        ):
            return False
        if rough_sweep(around.bvh, start, end - start, radius, 1.0).share <= 1:
            return False
        # Wings that spread beside a wall would reach into it, which no sweep sees.
        needed = min(spread, folded_radius(flier.foot_depth * journey.size, min(to_go, from_seat)))
        needed += _MARGIN_PER_M / 2 * apart * caution
        if is_spreading and nearest_surface(around.bvh, end, needed).measure < needed:
            return False
        if to_go < flier.foot_depth * 0.1:
            return True
        start = end
    return seconds < LONGEST_TRIP_S


@inline
def is_way_clear(around: Surroundings, flier: Flier, journey: Journey, trip: Trip) -> bool:
    return _is_flyable(around, flier, journey, trip, _LOOK_AHEAD_S, _CHECKING_SHARE)


@inline
def _cruising_height(around: Surroundings, flier: Flier, journey: Journey) -> float:
    """The height to cruise at, counted from the goal toward the side that the bird comes from."""
    side, span = widen(journey.motion.side), 2 * flier.radius * journey.size
    way, middle = upright(widen(journey.motion.way), side), journey.goal - widen(journey.motion.way) * 0.5
    distance, higher_end = length(level(way)), max(-way.z, 0.0)
    plain = higher_end + min(_CRUISING_SPANS * span, _STEEPEST_HOP * distance)
    overhead = sweep(around.bvh, middle, side * _SKY_M, 0.0, flagged(FOLIAGE)).share
    if overhead <= 1:
        headroom = _SKY_M * overhead - way.z / 2 - _CEILING_SPANS * span
        return max(min(max(plain, journey.traffic), headroom), higher_end)
    if side.z <= 0:
        return plain
    height = journey.goal.z + higher_end
    lift = _CRUISING_SPANS * span
    for sense in (-1.0, 1.0):
        above = middle + left_of(unit(level(way))) * (sense * _SKYLINE_SPANS * span) + Vec(0.0, 0.0, _SKY_M)
        roof = above.z - _SKY_M * sweep(around.bvh, above, Vec(0.0, 0.0, -_SKY_M), 0.0, NO_PART).share
        lift += max(roof - height, 0.0) * _SKYLINE_SHARE / 2
    height += min(lift, _STEEPEST_HOP * distance)
    if has_surface(around.space.ground) and distance > 2 * journey.traffic:
        for share in (0.0, 0.25, 0.5, 0.75):
            place = journey.goal - way * share
            height = max(
                height, surface_height(around.space.ground, place.x, place.y) + journey.traffic + span
            )
    return height - journey.goal.z


@inline
def _trip(flier: Flier, journey: Journey, top: float, glide: float, turn: float, via: Vec) -> Trip:
    """The descent is as steep as it must be to start from the top."""
    distance = length(level(widen(upright(journey.motion.way, journey.motion.side))) + via) + length(via)
    slope = clamp(1.4 * top / (distance + 1e-9), glide, _STEEPEST_DESCENT)
    return Trip(f32(top), f32(slope), f32(turn * flier.limits.speed), f32(via.x), f32(via.y), ONE)


@shared
def planned(around: Surroundings, flier: Flier, journey: Journey, chance: Vec, tries: int) -> Trip:
    """The first of so many ways that is free: the usual one, a tighter, a lower, a higher, and around."""
    way, span = widen(upright(journey.motion.way, journey.motion.side)), 2 * flier.radius * journey.size
    is_side_view, has_height = around.space.up.y != 0, length(around.space.up) > 0
    usual = _cruising_height(around, flier, journey) + span * (1 + chance.x) / 2 if has_height else 0.0
    glide = flier.shallowest + (flier.steepest - flier.shallowest) * (1 + chance.y) / 2
    aside = (unit(level(way)) if is_side_view else left_of(unit(level(way)))) * math.copysign(span, chance.z)
    # In a wind it first tries to come in from downwind, unless it would anyway.
    wind = flow_now(flier.wind)
    downwind = widen(wind.downwind) * np.float64(wind.speed >= _NOTICEABLE_WIND)
    comes_round = length(downwind) > 0 and dot(unit(level(way)), downwind) > -_INTO_THE_WIND
    is_far = not is_side_view and length(level(way)) > _FINAL_S * flier.limits.speed
    turns_in_the_open = is_far and dot(unit(level(way)), widen(journey.motion.forward)) < 0.5
    for attempt in range(-1 if comes_round and not is_side_view else 0, tries):
        top, slope, via = usual, glide, ORIGIN
        if attempt < 0:
            across = left_of(downwind) * -math.copysign(0.4, dot(way, left_of(downwind)))
            via = (downwind + across) * (_FINAL_S * flier.limits.speed)
        elif attempt == 2:
            top = max(-way.z, 0.0) + span
        elif attempt == 3:
            top, slope = usual + 8 * span, 2 * glide
        elif attempt > 3:
            via = level(way) * -0.5 + aside * ((1 - 2 * (attempt % 2)) * 3.0 ** (attempt // 2))
        turn = _TIGHT_TURN if attempt in (1, 2, 3) else _WIDE_TURN * (1 + 0.25 * chance.z)
        if attempt <= 0 and turns_in_the_open:
            open_turn = _OPEN_TURN * (1 + 0.2 * chance.z)
            trip = _trip(flier, journey, top if has_height else 0.0, slope, open_turn, via)
            if _is_flyable(around, flier, journey, trip, LONGEST_TRIP_S, 1.0):
                return trip
        trip = _trip(flier, journey, top if has_height else 0.0, slope, turn, via)
        if _is_flyable(around, flier, journey, trip, LONGEST_TRIP_S, 1.0):
            return trip
    return NO_TRIP


@inline
def journey_to(motion: Motion, position: Vec, goal: Vec, seat: Vec, size: float, traffic: float) -> Journey:
    motion = Motion(
        narrow(goal - position),
        motion.velocity,
        motion.forward,
        motion.turn_rate,
        motion.side,
        motion.is_springing,
    )
    return Journey(motion, np.float64(size), seat, goal, np.float64(traffic))
