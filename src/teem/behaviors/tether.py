from typing import ClassVar

from teem.behaviors.anchor import Anchor, Anchors, Place, place_setting, way_to_anchor
from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.stay_home import StayHome
from teem.behaviors.steering import turn_toward
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.engine.vectors import ONE, ZERO, dot, f32, length, unit
from teem.locomotion.animals import Animals, heading, left_of
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

_SLACK = f32(0.9)
_GREATEST_PULL = f32(1e4)


class Tether(Behavior):
    """Keep within a radius of a point. Past 90% of it, a pull grows with the square of the excess."""

    name: ClassVar[str] = "tether"
    columns: ClassVar[tuple[Column, ...]] = StayHome.columns
    weight: float = weight(20.0)
    priority: int = priority(2)
    at: Place | None = place_setting("each one's home")
    radius: float = setting(10.0, "The pull is full here.", unit="m", scales=False, gt=0, le=1e9)

    @native
    def bind(self, steering: Steering, anchors: Anchors) -> None:
        anchor = anchors.at(self.at, None)
        steering.pull(_hold, anchor, f32(self.radius))

    def things_named(self) -> tuple[str, ...]:
        return (self.at,) if isinstance(self.at, str) else ()


@SteeringRule
def _hold(row: int, animals: Animals, anchor: Anchor, radius: float) -> Wish:
    way = way_to_anchor(animals, row, anchor)
    excess = (length(way) / radius - _SLACK) / (ONE - _SLACK)
    if excess <= ZERO:
        return NO_WISH
    # One that heads straight out is turned about as well as slowed.
    left, toward = left_of(heading(animals, row)), unit(way)
    inward = toward - left * dot(toward, left) + turn_toward(animals, row, way)
    return push(inward * min(excess * excess, _GREATEST_PULL))
