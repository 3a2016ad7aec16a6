import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import steer_toward
from teem.behaviors.wayfinding import Eye, Outlook, best_way
from teem.engine.native.marks import inline, native, shared
from teem.engine.random import Seed, random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh_queries import NO_PART, rough_sweep, sweep
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import (
    NOTHING,
    ONE,
    TINY,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    limited,
    put,
    ramp,
    unit,
    widen,
)
from teem.habitat.space import Space
from teem.locomotion.animals import (
    OUT_OF_SIGHT_M,
    Animals,
    distance_to_go,
    heading,
    is_due,
    left_of,
)
from teem.locomotion.collision.nearby import Nearby, is_among_solids, measure_clearance
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wish
from teem.settings import setting

# It looks for a way to its goal at every third look, and up and down at every sixth.
_LOOKS_A_ROUTE, _LOOKS_A_SOUNDING = 3, 6
# It shies from a surface that it would come too near within this time.
_SHYING_S = f32(0.35)
# Its course is judged as it will be this much further into its present turn.
_TURN_FORESIGHT_S = 0.15
# A heading this many radians off the open way is a full pull.
_FULL_PULL_ANGLE = f32(0.3)
# Clearance is measured up to this many times the look-ahead. Beyond that, solids cost nothing for long.
_FARTHEST_MEASURE = 8.0
# A hidden goal makes it look farther, by one look-ahead in this time, so that it sees out of a dead end.
_PATIENCE_S = 0.5
_MOST_LOOK_AHEADS = 20
# A search that has lasted this long is given up for a while, since there may be no way.
_LONGEST_SEARCH_S, _GIVING_UP_S = 40.0, 15.0
_FAIR_DETOUR_COSINE = 0.7
_DODGE_COMMITMENT, _ROUTE_COMMITMENT = 0.3, 0.75
# Once lost, it slows down and turns sharply, so as not to fly past the gap that it is searching for.
_LOST_AFTER_S, _RELIEF_S = 1.0, 4.0
_SEARCHING_SPEED, _SEARCHING_URGENCY = 0.6, 0.5
_CEILING_LOOK_AHEADS = 3.0
_DEEPEST_FLOOR_M = 200.0
_SHARE_OF_AGILITY, _SHARE_OF_TURN = 0.5, 0.4


class AvoidSolids(Behavior):
    """Look ahead for solids, take the most open way past them, and find a way around to a goal."""

    name: ClassVar[str] = "avoid_solids"
    is_innate: ClassVar[bool] = True
    weight: float = weight(40.0)
    priority: int = priority(3)
    look_ahead: float = setting(1.2, "How far ahead it looks.", unit="s", ge=0.05, le=60)
    look_every: float = setting(0.12, "How often it looks.", unit="s", ge=0, le=10)
    margin: float = setting(0.5, "It means to keep its body this far from surfaces.", unit="m", gt=0, le=1e4)

    @native
    def is_applicable(self, nearby: Nearby) -> bool:
        return is_among_solids(nearby)

    @native
    def bind(self, steering: Steering, mover: Mover, nearby: Nearby, seed: Seed) -> None:
        flight, size, dt, interval = (
            mover.flight,
            mover.size,
            mover.timing.dt,
            mover.timing.ticks_in(self.look_every),
        )
        steepest = min(flight.max_climb / flight.speed, math.sin(math.radians(flight.max_pitch)))
        sight = _Sight(
            key=seed.stream(self.name),
            interval=interval,
            interval_s=interval * dt,
            look_ahead=self.look_ahead,
            cruise=flight.speed,
            radius=size.radius,
            margin=self.margin,
            steepest=0.0 if mover.space.is_flat else steepest,
            agility=flight.agility * _SHARE_OF_AGILITY,
            turn=math.radians(flight.max_turn) * _SHARE_OF_TURN,
        )
        jolt = f32(steering.strongest * size.scale * dt)
        steering.pull(_avoid, nearby, f32(size.radius), f32(self.margin), jolt)
        steering.looks.add(_look.bind(mover.animals, mover.space, nearby, sight, steering.weights))


class _Sight(NamedTuple):
    key: np.uint64
    interval: int
    interval_s: float
    look_ahead: float
    cruise: float
    radius: float
    margin: float
    steepest: float
    agility: float
    turn: float


@SteeringRule
def _avoid(row: int, animals: Animals, nearby: Nearby, radius: float, margin: float, jolt: float) -> Wish:
    """`jolt` is the speed that a full pull adds in a tick. Gains are held below what would overshoot."""
    force, dodge, away = NOTHING, get(nearby.dodge, row), get(nearby.away, row)
    velocity = get(animals.velocity, row)
    if dot(dodge, dodge) > ZERO:
        gain = min(ONE / _FULL_PULL_ANGLE, length(velocity) / jolt + TINY)
        force = limited(steer_toward(animals, row, dodge, ONE) * gain, ONE) * length(dodge)
    gap_soon = nearby.gap[row] - radius + dot(velocity, away) * _SHYING_S
    if gap_soon < margin:
        shyness = ramp(margin - gap_soon, ZERO, max(margin, jolt * _SHYING_S))
        shyness *= ramp(distance_to_go(animals, row), margin * f32(4), margin * f32(12))
        # Sideways only: braking would use up the agility that the turn needs.
        forward = heading(animals, row)
        force = force + (away - forward * dot(away, forward)) * shyness
    return Wish(force, ZERO, animals.safe_speed[row])


@inline
def _eye(row: int, animals: Animals, nearby: Nearby, sight: _Sight) -> Eye:
    # Beside a surface it looks with less margin, or every direction would seem blocked.
    radius = clamp(0.7 * nearby.gap[row], sight.radius, sight.radius + sight.margin)
    chance = np.float64(random_vec(sight.key, animals.ids[row], animals.tick[0]).x)
    return Eye(get(animals.position, row), radius, sight.steepest, chance)


@inline
def _is_blocked(nearby: Nearby, row: int, eye: Eye, direction: Vec, distance: float) -> bool:
    if distance <= max(nearby.clearance[row] - eye.radius, 0):
        return False
    return rough_sweep(nearby.bvh, eye.position, direction * distance, eye.radius, 1.0).share <= 1


@shared
def _look_ahead(
    row: int, animals: Animals, space: Space, nearby: Nearby, sight: _Sight, reach: float
) -> None:
    velocity, forward = widen(get(animals.velocity, row)), widen(heading(animals, row))
    course = unit(velocity + forward * (0.1 * sight.cruise))
    course = unit(course + left_of(forward) * clamp(animals.turn_rate[row] * _TURN_FORESIGHT_S, -0.4, 0.4))
    eye = _eye(row, animals, nearby, sight)
    hit = rough_sweep(nearby.bvh, eye.position, course * reach, eye.radius, 0.0)
    dodge, safe_speed = ORIGIN, OUT_OF_SIGHT_M
    if hit.share <= 1:
        previous = unit(widen(get(nearby.dodge, row))) * _DODGE_COMMITMENT
        way = best_way(
            space, nearby.bvh, Outlook(eye, course, previous, dot(hit.normal, left_of(forward)), reach, reach)
        )
        dodge = way.direction * min(0.25 + 1.5 * (1 - hit.share), 1.0)
        # The radius of the turn that clears it, and the speed at which the body can make that turn.
        turn_radius = hit.share * reach / max(length(way.direction - course), 1e-3)
        safe_speed = max(
            min(math.sqrt(sight.agility * turn_radius), sight.turn * turn_radius), 0.1 * sight.cruise
        )
    put(nearby.dodge, row, dodge)
    animals.safe_speed[row] = safe_speed


@shared
def _look_for_goal(
    row: int, animals: Animals, space: Space, nearby: Nearby, sight: _Sight, elapsed: float
) -> None:
    goal, bypass = widen(get(animals.goal, row)), widen(get(animals.bypass, row))
    direction, safe, frustration = unit(goal), sight.cruise * sight.look_ahead, nearby.frustration[row]
    far = min(length(goal) - _unwatched(sight), safe * min(2 + frustration / _PATIENCE_S, _MOST_LOOK_AHEADS))
    side = dot(bypass if length(bypass) > 0 else widen(heading(animals, row)), left_of(direction))
    eye = _eye(row, animals, nearby, sight)
    if frustration < 0:
        bypass, frustration = ORIGIN, min(frustration + elapsed, 0.0)
    elif _is_blocked(nearby, row, eye, direction, far):
        outlook = Outlook(eye, direction, bypass * _ROUTE_COMMITMENT, side, min(safe, far), far)
        bypass = best_way(space, nearby.bvh, outlook).direction
        frustration = max(
            frustration + (elapsed if dot(bypass, direction) < _FAIR_DETOUR_COSINE else -elapsed), 0.0
        )
    else:
        bypass = direction if frustration > _LOST_AFTER_S else ORIGIN
        frustration = clamp(frustration - elapsed, 0.0, _LOST_AFTER_S + _RELIEF_S)
    nearby.frustration[row] = frustration if frustration < _LONGEST_SEARCH_S else -_GIVING_UP_S
    put(animals.bypass, row, bypass)
    put(animals.goal, row, NOTHING)


@inline
def _unwatched(sight: _Sight) -> float:
    """The last of the way to a goal, which may lie on a surface and isn't hidden by it."""
    return 4 * (sight.radius + sight.margin)


@inline
def _sound(row: int, animals: Animals, space: Space, nearby: Nearby, reach: float) -> None:
    """Over a terrain, a solid counts as a floor only indoors: a flock shouldn't leap at every roof."""
    position, above, below = get(animals.position, row), np.inf, np.inf
    if nearby.clearance[row] < reach:
        above = reach * sweep(nearby.bvh, position, Vec(0.0, 0.0, reach), 0.0, NO_PART).share
    if above <= reach or not space.ground.exists:
        below = (
            _DEEPEST_FLOOR_M
            * sweep(nearby.bvh, position, Vec(0.0, 0.0, -_DEEPEST_FLOOR_M), 0.0, NO_PART).share
        )
    animals.ceiling[row] = min(position.z + above, OUT_OF_SIGHT_M)
    animals.floor[row] = max(position.z - below, -OUT_OF_SIGHT_M)


@Rule
def _look(
    row: int, animals: Animals, space: Space, nearby: Nearby, sight: _Sight, weights: np.ndarray
) -> None:
    if weights[animals.state[row]] == 0 or not is_due(animals, row, sight.interval):
        return
    speed = max(np.float64(length(get(animals.velocity, row))), 0.7 * sight.cruise)
    reach = min(speed * sight.look_ahead, distance_to_go(animals, row) - _unwatched(sight))
    close = sight.radius + sight.margin + speed * (_SHYING_S / 2 + sight.interval_s)
    clearance, gap = nearby.clearance[row], nearby.gap[row]
    if clearance < close or (clearance < reach and gap > 1.5 * reach):
        measure_clearance(
            animals, nearby, row, clamp(2.0 * gap, close, _FARTHEST_MEASURE * speed * sight.look_ahead)
        )
    if nearby.clearance[row] < reach + sight.radius + sight.margin and reach > 0:
        _look_ahead(row, animals, space, nearby, sight, reach)
    else:
        put(nearby.dodge, row, NOTHING)
        animals.safe_speed[row] = OUT_OF_SIGHT_M
    looks = 1 if nearby.frustration[row] > _LOST_AFTER_S else _LOOKS_A_ROUTE
    has_route = (
        length(get(animals.goal, row)) + length(get(animals.bypass, row)) > 0 or nearby.frustration[row] != 0
    )
    if has_route and is_due(animals, row, sight.interval * looks):
        _look_for_goal(row, animals, space, nearby, sight, sight.interval_s * looks)
    if nearby.frustration[row] > _LOST_AFTER_S:
        animals.safe_speed[row] = min(animals.safe_speed[row], sight.cruise * _SEARCHING_SPEED)
        if length(get(nearby.dodge, row)) == 0:
            put(nearby.dodge, row, get(animals.bypass, row) * _SEARCHING_URGENCY)
    if not space.is_flat and is_due(animals, row, sight.interval * _LOOKS_A_SOUNDING):
        _sound(row, animals, space, nearby, _CEILING_LOOK_AHEADS * sight.cruise * sight.look_ahead)
