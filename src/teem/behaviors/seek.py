from typing import ClassVar

from teem.behaviors.anchor import Anchor, Anchors
from teem.behaviors.base import Steering, SteeringRule, weight
from teem.behaviors.steering import steer_to_goal
from teem.behaviors.target import Targeted, has_height, is_gone, way_to_target
from teem.engine.native.marks import native
from teem.engine.vectors import ZERO, f32, length, ramp
from teem.locomotion.animals import Animals
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting


class Seek(Targeted):
    """Head for a point. With a radius, a flock wheels about it as over a roost."""

    name: ClassVar[str] = "seek"
    weight: float = weight(8.0)
    radius: float = setting(
        0.0, "There is no pull this near, and a full one at twice that.", unit="m", scales=False, ge=0, le=1e9
    )

    @native
    def bind(self, steering: Steering, anchors: Anchors) -> None:
        goal = anchors.at(self.target, None)
        steering.pull(_seek, goal, f32(self.radius))


@SteeringRule
def _seek(row: int, animals: Animals, goal: Anchor, radius: float) -> Wish:
    if is_gone(goal):
        return NO_WISH
    way = way_to_target(animals, row, goal)
    pull = ramp(length(way), radius, radius + radius)
    return push(steer_to_goal(animals, row, way, has_height(goal)) * pull) if pull > ZERO else NO_WISH
