from typing import ClassVar, NamedTuple

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import COMPASS, turn_toward
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline, native
from teem.engine.vectors import (
    HALF,
    INFINITY,
    NOTHING,
    ONE,
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    ramp,
    unit,
)
from teem.habitat.ground import AIR, SIDE_AIR, WATER, Ground, has_surface, water_column
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, heading, left_of
from teem.locomotion.flight import Flight
from teem.locomotion.resources import BodySize
from teem.locomotion.wish import Wish
from teem.settings import setting

_USUAL_WEIGHT = 6.0
_RINGS = (f32(0.3), f32(0.65), f32(1.0))
_FORESIGHT_S = f32(0.6)
# The bed may rise by this share of the way before it is a wall rather than a slope to swim up.
_EASY_SLOPE = f32(0.3)


class KeepInWater(Behavior):
    """A swimmer keeps off the bed and below the surface, and turns from shallows and shores.

    A flier in a side view keeps out of the lakes by it.
    """

    name: ClassVar[str] = "keep_in_water"
    is_innate: ClassVar[bool] = True
    weight: float = weight(_USUAL_WEIGHT)
    priority: int = priority(2)
    clearance: float = setting(
        1.5, "It keeps this far from the bed and the surface.", unit="lengths", gt=0, le=1e4
    )
    least_depth: float = setting(
        3.0, "It turns from water shallower than this.", unit="lengths", gt=0, le=1e4
    )
    look_ahead: float = setting(2.0, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, space: Space) -> bool:
        return space.ground.medium != AIR and has_surface(space.ground)

    @native
    def bind(self, steering: Steering, space: Space, flight: Flight, size: BodySize) -> None:
        # A flier is far too fast for a fish's weight, so for it a full pull takes all its agility.
        gain = flight.agility / (_USUAL_WEIGHT * size.scale) if space.ground.medium == SIDE_AIR else 1
        lengths = self.clearance * size.length, self.least_depth * size.length
        margins = narrowed(_Margins(*lengths, self.look_ahead, flight.speed, 2 * size.radius, gain))
        steering.pull(_keep, space.ground, margins)


class _Margins(NamedTuple):
    clearance: float
    least_depth: float
    look_ahead: float
    cruise: float
    body: float
    gain: float


@inline
def _dislike(ground: Ground, margins: _Margins, position: Vec, way: Vec) -> float:
    """How bad a place is, from 0 for water that is deep enough and easy to reach, to 1 for dry land."""
    bed, surface = water_column(ground, position.x + way.x, position.y + way.y)
    too_steep = ramp(bed - f32(position.z) - length(way) * _EASY_SLOPE, ZERO, margins.clearance)
    return max(ONE - ramp(surface - bed, ZERO, margins.least_depth), too_steep)


@inline
def _toward_deep(ground: Ground, margins: _Margins, position: Vec, forward: Vec, reach: float) -> Vec:
    left, away = left_of(forward), NOTHING
    worst = _dislike(ground, margins, position, forward * (reach * _RINGS[0]))
    for side in (-ONE, ZERO, ONE):
        worst += _dislike(ground, margins, position, unit(forward + left * side) * reach)
    for point in range(len(COMPASS) // 3 if worst > ZERO else 0):
        way = forward * get(COMPASS, point).x + left * get(COMPASS, point).y
        for ring in _RINGS:
            away = away - way * (_dislike(ground, margins, position, way * (reach * ring)) * f32(0.25))
    return away


@SteeringRule
def _keep(row: int, animals: Animals, ground: Ground, margins: _Margins) -> Wish:
    position, velocity, forward = (
        get(animals.position, row),
        get(animals.velocity, row),
        heading(animals, row),
    )
    reach = margins.body + max(
        margins.cruise * margins.look_ahead, length(velocity) * margins.look_ahead * HALF
    )
    away = _toward_deep(ground, margins, position, forward, reach)
    urgency = min(length(away), ONE) * ramp(-dot(forward, unit(away)), f32(-0.4), f32(0.3))
    force = turn_toward(animals, row, away) * (urgency * margins.gain)
    if ground.medium == WATER:
        ahead = position + velocity * _FORESIGHT_S
        bed = max(animals.ground[row], water_column(ground, ahead.x, ahead.y)[0]) + margins.body * HALF
        surface, height = water_column(ground, position.x, position.y)[1] - margins.body * HALF, f32(ahead.z)
        margin = clamp((surface - bed) * HALF, margins.body * f32(0.1), margins.clearance)
        lift = ramp(bed + margin - height, ZERO, margin) - ramp(height - surface + margin, ZERO, margin)
        force = force + UP * lift
    return Wish(force, ZERO, margins.cruise * (f32(3) - f32(2) * urgency) if urgency > ZERO else INFINITY)
