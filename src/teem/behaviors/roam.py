import math
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.steering import turn_toward
from teem.engine.random import uniform
from teem.engine.vectors import get
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish, push
from teem.settings import setting


class Roam(Behavior):
    """Lean toward a bearing that the whole group shares, and that slowly changes. It breaks up a mill."""

    name: ClassVar[str] = "roam"
    weight: float = weight(1.0)
    period: float = setting(20.0, "How long the bearing takes to change.", unit="s", ge=0.1, le=1e9)

    def bind(self, context: Context) -> Steering:
        way, key, tick = (
            np.zeros(3, np.float32),
            context.stream(f"{context.group} roams"),
            context.animals.tick,
        )
        ends: dict[int, list[float]] = {}

        def refresh() -> None:
            knot, along = divmod(int(tick[0]) * context.dt / self.period, 1)
            if int(knot) not in ends:
                ends.clear()
                ends[int(knot)] = (uniform(key, int(knot) + np.arange(2))[:, 0] * math.tau).tolist()
            start, end = ends[int(knot)]
            angle = start + math.remainder(end - start, math.tau) * along
            way[:2] = math.cos(angle), math.sin(angle)

        # Far animals follow the same array, which only the near context's call refreshes.
        way = context.scratch.setdefault(self.name, way)
        return Steering(_roam.bind(self, context, way), refresh)


@SteeringRule
def _roam(row: int, animals: Animals, way: np.ndarray) -> Wish:
    return push(turn_toward(animals, row, get(way, 0)))
