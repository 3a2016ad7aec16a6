import math
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.resources import GroupName
from teem.behaviors.steering import turn_toward
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.schedule import SENSE
from teem.engine.vectors import get
from teem.locomotion.animals import Animals
from teem.locomotion.resources import Timing
from teem.locomotion.wish import Wish, push
from teem.settings import setting


class Roam(Behavior):
    """Lean toward a bearing that the whole group shares, and that slowly changes. It breaks up a mill."""

    name: ClassVar[str] = "roam"
    weight: float = weight(1.0)
    period: float = setting(20.0, "How long the bearing takes to change.", unit="s", ge=0.1, le=1e9)

    @native
    def bind(self, steering: Steering, timing: Timing, group: GroupName, seed: Seed) -> None:
        way = steering.shared(3, np.float32)
        steering.steps.call(_turn, way, seed.stream(f"{group.text} roams"), timing, self.period, stage=SENSE)
        steering.pull(_roam, way)


@inline
def _turn(way: np.ndarray, key: np.uint64, timing: Timing, period: float) -> None:
    moment = timing.tick[0] * timing.tick_s / period
    knot = math.floor(moment)
    start, end = random_share(key, knot, 0, 0), random_share(key, knot + 1, 0, 0)
    angle = (start + (end - start - np.rint(end - start)) * (moment - knot)) * math.tau
    way[0], way[1] = math.cos(angle), math.sin(angle)


@SteeringRule
def _roam(row: int, animals: Animals, way: np.ndarray) -> Wish:
    return push(turn_toward(animals, row, get(way, 0)))
