import math
from typing import ClassVar, NamedTuple

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.seek_destination import Destinations, destinations_of, has_destination
from teem.engine.native.marks import inline, native
from teem.engine.runtime.table import Table
from teem.engine.vectors import (
    HALF,
    INFINITY,
    NOTHING,
    ONE,
    TINY,
    UP,
    ZERO,
    Vec,
    f32,
    get,
    length,
    level,
    ramp,
)
from teem.habitat.ground import Ground, has_surface, surface_height
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, distance_to_go, floor_and_ceiling, heading, left_of
from teem.locomotion.collision.sweep import add_prefetching
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# The ground is sampled at these shares of the look-ahead, more closely nearby.
_SAMPLES = (f32(0.12), f32(0.3), f32(0.6), f32(1.0))
# To choose a side, it looks this far to the left and right: the tangent of 40°.
_ASIDE = f32(0.84)
# A side must be this much easier, in shares of the quickest climb, to reverse a turn of 1 rad/s.
_COMMITMENT = f32(0.5)
# It looks to its sides this many times as far as it keeps above the ground.
_CLIFF_REACH = f32(1.5)
_SHARE_OF_ROOM = f32(0.25)
_LEAST_LOOK_S = f32(0.05)


class AvoidGround(Behavior):
    """Look ahead and climb over rising ground. Turn from ground that rises faster than it can climb."""

    name: ClassVar[str] = "avoid_ground"
    weight: float = weight(25.0)
    priority: int = priority(2)
    clearance: float = setting(4.0, "It means to stay this far above the ground.", unit="m", ge=0, le=1e6)
    look_ahead: float = setting(3.0, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, space: Space) -> bool:
        return has_surface(space.ground)

    @native
    def bind(self, steering: Steering, space: Space, flight: Flight, table: Table) -> None:
        climb = max(
            min(flight.max_climb, flight.speed * math.sin(math.radians(flight.max_pitch))), flight.speed / 100
        )
        margins = _Margins(f32(self.clearance), f32(self.look_ahead), f32(climb))
        if flight.speed * self.look_ahead * space.ground.grid.columns_per_m < 1:
            add_prefetching(steering.pulls, steering.mover)
        steering.pull(_avoid, space.ground, margins, destinations_of(table))


class _Margins(NamedTuple):
    clearance: float
    look_ahead: float
    max_climb: float


@inline
def _climb_needed(ground: Ground, margins: _Margins, position: Vec, course: Vec) -> float:
    """The least rate of climb that clears every sample along a level velocity."""
    needed = -INFINITY
    for share in _SAMPLES:
        time = share * margins.look_ahead
        height = surface_height(ground, position.x + course.x * time, position.y + course.y * time)
        needed = max(needed, (height + margins.clearance - f32(position.z)) / time)
    return needed


@inline
def _fitted(
    margins: _Margins, animals: Animals, destinations: Destinations, row: int, speed: float
) -> _Margins:
    """It keeps less clear under a low ceiling or near its target, and doesn't look past the target."""
    to_go, room = distance_to_go(animals, row), floor_and_ceiling(animals, row)[1] - animals.ground[row]
    # One whose turn it is comes down to its destination.
    if has_destination(destinations, row) and destinations.has_turn[row]:
        to_go = min(to_go, f32(length(get(destinations.destination, row) - get(animals.position, row))))
    look_ahead = min(margins.look_ahead, to_go * _SHARE_OF_ROOM / (speed + TINY) + _LEAST_LOOK_S)
    return _Margins(min(margins.clearance, min(room, to_go) * _SHARE_OF_ROOM), look_ahead, margins.max_climb)


@inline
def _from_cliffs(ground: Ground, margins: _Margins, position: Vec, forward: Vec, spare: float) -> Vec:
    """A push from ground that stands higher to one side, into which the flock might crowd it."""
    reach, total = margins.clearance * _CLIFF_REACH, NOTHING
    if spare + margins.clearance < reach * ground.steepest[0]:
        for side in (ONE, -ONE):
            aside = left_of(forward) * side
            place = position + (aside * reach + forward * (reach * HALF))
            total = total - aside * ramp(
                surface_height(ground, place.x, place.y) - f32(position.z), ZERO, reach
            )
    return total


def _may_be_low(
    row: int, animals: Animals, ground: Ground, margins: _Margins, destinations: Destinations
) -> bool:
    velocity = get(animals.velocity, row)
    spare = f32(get(animals.position, row).z) - animals.ground[row] - margins.clearance
    return (
        spare <= (length(level(velocity)) * ground.steepest[0] + max(-velocity.z, ZERO)) * margins.look_ahead
    )


@SteeringRule.only_if(_may_be_low)
def _avoid(row: int, animals: Animals, ground: Ground, margins: _Margins, destinations: Destinations) -> Wish:
    position, velocity = get(animals.position, row), get(animals.velocity, row)
    speed = length(level(velocity))
    margins = _fitted(margins, animals, destinations, row, speed)
    spare = f32(position.z) - animals.ground[row] - margins.clearance
    if spare > (speed * ground.steepest[0] + max(-velocity.z, ZERO)) * margins.look_ahead:
        return NO_WISH
    forward = heading(animals, row)
    reach = speed * margins.look_ahead
    if reach * max(ground.grid.columns_per_m, ground.grid.rows_per_m) < ONE:
        # Within one cell the ground is about a plane, so the far end tells all.
        end = position + forward * reach
        rise = surface_height(ground, end.x, end.y) - animals.ground[row]
        if spare > max(margins.clearance, rise - min(velocity.z, ZERO) * margins.look_ahead):
            return NO_WISH
        needed = (rise - min(spare, spare / _SAMPLES[0])) / margins.look_ahead
    else:
        needed = _climb_needed(ground, margins, position, forward * speed)
    force = UP * ramp(min(needed, margins.max_climb) - velocity.z, ZERO, margins.max_climb)
    # Being low is cured by climbing alone, so it is no reason to turn.
    rise = needed + min(spare, ZERO) / (_SAMPLES[0] * margins.look_ahead)
    urgency = ramp(rise, margins.max_climb * f32(0.5), margins.max_climb * f32(1.5))
    if urgency > ZERO:
        left = left_of(forward)
        stride = speed / math.sqrt(ONE + _ASIDE * _ASIDE)
        to_left = _climb_needed(ground, margins, position, (forward + left * _ASIDE) * stride)
        to_right = _climb_needed(ground, margins, position, (forward - left * _ASIDE) * stride)
        easier_left = (to_right - to_left) / margins.max_climb + animals.turn_rate[row] * _COMMITMENT
        force = force + left * math.copysign(urgency, easier_left)
    return push(force + _from_cliffs(ground, margins, position, forward, spare))
