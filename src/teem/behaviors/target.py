"""Behaviors that head for one point, or away from it."""

from typing import Self

import numpy as np

from teem.behaviors.anchor import Anchor, Place
from teem.behaviors.base import Behavior
from teem.engine.native.marks import inline
from teem.engine.vectors import ZERO, Vec, f32, get, offset
from teem.locomotion.animals import Animals
from teem.settings import setting


class Targeted(Behavior):
    target: Place = setting(
        about="x and y for a place on the map; x, y and z; or the name of a marker, threat or solid.",
        unit="m",
        scales=False,
    )

    def things_named(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else ()

    @classmethod
    def example(cls) -> Self:
        return cls(target=(0, 0))


@inline
def is_gone(target: Anchor) -> bool:
    return np.isnan(target.place[0])


@inline
def has_height(target: Anchor) -> float:
    """Give 0 for a place on the map, which is reached at any height, and 1 otherwise."""
    return f32(not np.isnan(target.place[2]))


@inline
def way_to_target(animals: Animals, row: int, target: Anchor) -> Vec:
    way = offset(get(animals.position, row), get(target.place, 0), target.period)
    return Vec(way.x, way.y, ZERO if np.isnan(way.z) else way.z)
