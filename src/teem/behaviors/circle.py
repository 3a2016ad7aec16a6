from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.stay_home import HOME, StayHome
from teem.behaviors.steering import turn_toward
from teem.engine.table import Column
from teem.engine.vectors import ONE, Vec, clamp, f32, get, length, level, offset, unit
from teem.locomotion.animals import Animals, has_sat, left_of
from teem.locomotion.wish import Wish, push
from teem.settings import setting

# A heading this many radians off the circle's is a full pull.
_FULL_PULL_ANGLE = f32(0.5)


class Circle(Behavior):
    """Wheel about the place where it last sat, or else about its home."""

    name: ClassVar[str] = "circle"
    columns: ClassVar[tuple[Column, ...]] = StayHome.columns
    weight: float = weight(10.0)
    radius: float = setting(15.0, "The circle's.", unit="m", gt=0, le=1e9)
    clockwise: bool = setting(False, "As seen from above.")

    def bind(self, context: Context) -> Steering:
        ring = _Ring(f32(self.radius), f32(1 if self.clockwise else -1), context.space.box.period)
        return Steering(_circle.bind(self, context, context.table.flat(HOME), ring))


class _Ring(NamedTuple):
    radius: float
    sense: float
    period: Vec


@SteeringRule
def _circle(row: int, animals: Animals, homes: np.ndarray, ring: _Ring) -> Wish:
    center = get(animals.seat, row) if has_sat(animals, row) else get(homes, row)
    way = level(offset(get(animals.position, row), center, ring.period))
    inward = clamp(f32(2) * (length(way) / ring.radius - f32(0.75)), -ONE, f32(8))
    turn = turn_toward(animals, row, left_of(unit(way)) * ring.sense + unit(way) * inward)
    return push(turn * min(ONE / _FULL_PULL_ANGLE, ONE / (length(turn) + f32(1e-6))))
