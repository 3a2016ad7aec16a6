import math
from typing import ClassVar

from teem.behaviors.anchor import Anchor, Anchors
from teem.behaviors.base import Steering, SteeringRule, weight
from teem.behaviors.steering import steer_to_goal
from teem.behaviors.target import Targeted, has_height, is_gone, way_to_target
from teem.engine.native.marks import native
from teem.engine.vectors import ZERO, f32, length, ramp
from teem.locomotion.animals import Animals
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish
from teem.settings import setting

# It goes slowly enough to need only this share of its quickest turn to circle in on the point.
_SHARE_OF_TURN = 0.35


class Arrive(Targeted):
    """Head for a point and slow down. An animal whose `min_speed` is 0 stops there; others circle it."""

    name: ClassVar[str] = "arrive"
    weight: float = weight(15.0)
    radius: float = setting(15.0, "It starts to slow down this near.", unit="m", gt=0, le=1e9)

    @native
    def bind(self, steering: Steering, flight: Flight, anchors: Anchors) -> None:
        braking = f32(flight.speed**2 / self.radius)
        turn = f32(_SHARE_OF_TURN * math.radians(flight.max_turn))
        goal = anchors.at(self.target, None)
        steering.pull(_arrive, goal, braking, turn)


@SteeringRule
def _arrive(row: int, animals: Animals, goal: Anchor, braking: float, turn: float) -> Wish:
    if is_gone(goal):
        return NO_WISH
    way = way_to_target(animals, row, goal)
    distance = length(way)
    # On the very spot there is no direction to turn to.
    force = steer_to_goal(animals, row, way, has_height(goal)) * ramp(distance, ZERO, f32(0.01))
    return Wish(force, ZERO, min(math.sqrt(braking * distance), turn * distance))
