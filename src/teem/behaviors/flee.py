from typing import ClassVar

import numpy as np

from teem.behaviors.anchor import Anchor, Anchors
from teem.behaviors.base import Steering, SteeringRule, priority, weight
from teem.behaviors.steering import escape
from teem.behaviors.target import Targeted, has_height, is_gone, way_to_target
from teem.engine.native.marks import native
from teem.engine.random import Seed, random_vec
from teem.engine.vectors import HALF, ONE, TINY, ZERO, dot, f32, length, ramp
from teem.locomotion.animals import Animals
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting


class Flee(Targeted):
    """Turn away from a point, and hurry off."""

    name: ClassVar[str] = "flee"
    weight: float = weight(25.0)
    priority: int = priority(1)
    radius: float = setting(20.0, "Fear begins this near, and is full at half that.", unit="m", gt=0, le=1e9)

    @native
    def bind(self, steering: Steering, anchors: Anchors, seed: Seed) -> None:
        danger = anchors.at(self.target, None)
        steering.pull(_flee, danger, f32(self.radius), seed.stream(self.name))


@SteeringRule
def _flee(row: int, animals: Animals, danger: Anchor, radius: float, key: np.uint64) -> Wish:
    away = way_to_target(animals, row, danger) * -ONE
    fear = ramp(radius - length(away), ZERO, radius * HALF)
    if fear == ZERO or is_gone(danger):
        return NO_WISH
    if dot(away, away) < TINY:
        away = random_vec(key, animals.ids[row], 0)
    return push(escape(animals, row, away, has_height(danger)) * fear)
