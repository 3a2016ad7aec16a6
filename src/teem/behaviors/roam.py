import functools
import math
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.resources import GroupNames, Scratch
from teem.behaviors.steering import turn_toward
from teem.engine.random import uniform
from teem.engine.runtime.schedule import Call, Stage
from teem.engine.vectors import get
from teem.locomotion.animals import Animals
from teem.locomotion.resources import Seed, Timing
from teem.locomotion.wish import Wish, push
from teem.settings import setting


class Roam(Behavior):
    """Lean toward a bearing that the whole group shares, and that slowly changes. It breaks up a mill."""

    name: ClassVar[str] = "roam"
    weight: float = weight(1.0)
    period: float = setting(20.0, "How long the bearing takes to change.", unit="s", ge=0.1, le=1e9)

    def bind(self, timing: Timing, names: GroupNames, seed: Seed, scratch: Scratch) -> Steering:
        way, key = scratch.setdefault(self.name, np.zeros(3, np.float32)), seed.stream(f"{names.group} roams")
        return Steering(_roam.given(way), [Call(self._turn, way, key, timing, stage=Stage.SENSE)])

    def _turn(self, way: np.ndarray, key: np.uint64, timing: Timing) -> None:
        knot, along = divmod(int(timing.tick[0]) * timing.tick_s / self.period, 1)
        start, end = _bearings(key, int(knot))
        angle = start + math.remainder(end - start, math.tau) * along
        way[:2] = math.cos(angle), math.sin(angle)


@functools.lru_cache(maxsize=2048)
def _bearings(key: np.uint64, knot: int) -> list[float]:
    """Where one period starts and ends, in radians."""
    return (uniform(key, knot + np.arange(2))[:, 0] * math.tau).tolist()


@SteeringRule
def _roam(row: int, animals: Animals, way: np.ndarray) -> Wish:
    return push(turn_toward(animals, row, get(way, 0)))
