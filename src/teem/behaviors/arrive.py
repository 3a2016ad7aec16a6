import math
from typing import ClassVar, Self

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.steering import Target, steer_to_goal, target, way_to_target
from teem.engine.vectors import ZERO, f32, length, ramp
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish
from teem.settings import Point, setting

# It goes slowly enough to need only this share of its quickest turn to circle in on the point.
_SHARE_OF_TURN = 0.35


class Arrive(Behavior):
    """Head for a point and slow down. An animal whose `min_speed` is 0 stops there; others circle it."""

    name: ClassVar[str] = "arrive"
    weight: float = weight(15.0)
    target: Point = setting(about="x and y for a place on the map, or x, y and z.", unit="m", scales=False)
    radius: float = setting(15.0, "It starts to slow down this near.", unit="m", gt=0, le=1e9)

    def bind(self, context: Context) -> Steering:
        flight = context.flight
        braking = f32(flight.speed**2 / self.radius)
        turn = f32(_SHARE_OF_TURN * math.radians(flight.max_turn))
        return Steering(_arrive.bind(self, context, target(context, self.target), braking, turn))

    @classmethod
    def example(cls) -> Self:
        return cls(target=(0, 0))


@SteeringRule
def _arrive(row: int, animals: Animals, goal: Target, braking: float, turn: float) -> Wish:
    way = way_to_target(animals, row, goal)
    distance = length(way)
    # On the very spot there is no direction to turn to.
    force = steer_to_goal(animals, row, way, goal.has_height) * ramp(distance, ZERO, f32(0.01))
    return Wish(force, ZERO, min(math.sqrt(braking * distance), turn * distance))
