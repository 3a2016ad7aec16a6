import math
from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.steering import turn_toward
from teem.engine.native.marks import inline, native
from teem.engine.vectors import HALF, ONE, UP, ZERO, Vec, f32, get, length, ramp
from teem.habitat.ground import cell_value
from teem.habitat.level import Level
from teem.locomotion.animals import Animals, has_target, heading, left_of
from teem.locomotion.collision.nearby import Nearby, is_among_solids
from teem.locomotion.flight import Flight, turn_radius
from teem.locomotion.resources import BodySize
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# The pull is full where the floor ends this share of the look-ahead short of it.
_FULL_PULL = f32(0.25)


class KeepToLevel(Behavior):
    """Turn back before the edge of a level of meshes that has no terrain around it."""

    name: ClassVar[str] = "keep_to_level"
    is_innate: ClassVar[bool] = True
    weight: float = setting(
        0.9, "The share of its agility that it spends at the most. 0 is off.", ge=0, le=1e6
    )
    priority: int = priority(2)
    look_ahead: float = setting(1.0, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, level: Level, nearby: Nearby) -> bool:
        return level.exists and is_among_solids(nearby)

    @native
    def bind(self, steering: Steering, level: Level, flight: Flight, size: BodySize) -> None:
        reach = max(flight.speed * self.look_ahead, 2 * turn_radius(flight))
        steering.pull(_keep, level, f32(reach), f32(flight.agility / size.scale))


@inline
def _way_to_floor(level: Level, place: Vec) -> Vec:
    return Vec(cell_value(level.east, place.x, place.y), cell_value(level.north, place.x, place.y), ZERO)


@SteeringRule
def _keep(row: int, animals: Animals, level: Level, reach: float, agility: float) -> Wish:
    position, forward = get(animals.position, row), heading(animals, row)
    here, ahead = _way_to_floor(level, position), _way_to_floor(level, position + forward * reach)
    ahead = ahead + _way_to_floor(level, position + forward * (reach * HALF)) * f32(2)
    if has_target(animals, row) or length(here) + length(ahead) == ZERO:
        return NO_WISH
    if length(here) > ZERO:
        # Over the void, heights count from the nearest floor.
        floor = cell_value(level.heights, position.x, position.y)
        animals.floor[row] = max(animals.floor[row], floor)
        lift = ramp(floor - f32(position.z), -reach * f32(0.1), ZERO)
        return push((turn_toward(animals, row, here) + UP * lift) * agility)
    # It keeps to the side that it is already turning to, unless the other has much more floor.
    left = left_of(forward)
    to_left = length(_way_to_floor(level, position + (forward + left) * (reach * HALF)))
    to_right = length(_way_to_floor(level, position + (forward - left) * (reach * HALF)))
    side = math.copysign(ONE, (to_right - to_left) / reach + animals.turn_rate[row] * f32(0.1))
    return push(left * (side * agility * ramp(length(ahead), ZERO, reach * _FULL_PULL)))
