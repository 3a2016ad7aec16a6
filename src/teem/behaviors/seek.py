from typing import ClassVar, Self

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.steering import Target, steer_to_goal, target, way_to_target
from teem.engine.vectors import ZERO, f32, length, ramp
from teem.locomotion.animals import Animals
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import Point, setting


class Seek(Behavior):
    """Head for a point. With a radius, a flock wheels about it as over a roost."""

    name: ClassVar[str] = "seek"
    weight: float = weight(8.0)
    target: Point = setting(about="x and y for a place on the map, or x, y and z.", unit="m", scales=False)
    radius: float = setting(
        0.0, "There is no pull this near, and a full one at twice that.", unit="m", scales=False, ge=0, le=1e9
    )

    def bind(self, context: Context) -> Steering:
        return Steering(_seek.bind(self, context, target(context, self.target), f32(self.radius)))

    @classmethod
    def example(cls) -> Self:
        return cls(target=(0, 0))


@SteeringRule
def _seek(row: int, animals: Animals, goal: Target, radius: float) -> Wish:
    way = way_to_target(animals, row, goal)
    pull = ramp(length(way), radius, radius + radius)
    return push(steer_to_goal(animals, row, way, goal.has_height) * pull) if pull > ZERO else NO_WISH
