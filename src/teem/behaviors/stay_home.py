from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.steering import steer_to_goal
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import ZERO, Vec, f32, get, length, level, offset, put, ramp
from teem.habitat.space import Space
from teem.locomotion.animals import Animals
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

HOME, HAS_HOME = "stay_home.place", "stay_home.is_known"


class StayHome(Behavior):
    """Keep near home: the middle of the cluster that it started in, or where it was when told to."""

    name: ClassVar[str] = "stay_home"
    columns: ClassVar[tuple[Column, ...]] = Column(HOME, np.float64, (3,)), Column(HAS_HOME, np.uint8)
    weight: float = weight(6.0)
    radius: float = setting(
        40.0, "There is no pull this near, and a full one at twice that.", unit="m", gt=0, le=1e9
    )

    @native
    def bind(self, steering: Steering, table: Table, space: Space) -> None:
        steering.pull(_stay, table.flat(HOME), table.flat(HAS_HOME), space.box.period, f32(self.radius))


@SteeringRule
def _stay(
    row: int, animals: Animals, homes: np.ndarray, is_known: np.ndarray, period: Vec, radius: float
) -> Wish:
    if not is_known[row]:
        put(homes, row, get(animals.position, row))
        is_known[row] = 1
    way = level(offset(get(animals.position, row), get(homes, row), period))
    pull = ramp(length(way), radius, radius + radius)
    return push(steer_to_goal(animals, row, way, ZERO) * pull) if pull > ZERO else NO_WISH
