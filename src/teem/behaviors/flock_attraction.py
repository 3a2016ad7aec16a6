from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, WideSteeringRule, weight
from teem.behaviors.census import Census
from teem.behaviors.steering import route, steer_toward
from teem.engine.compile.compiler import inline
from teem.engine.processor import Processor
from teem.engine.runtime.schedule import Call
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import HALF, ONE, ZERO, Vec, dot, f32, unit
from teem.locomotion.animals import Animals, heading
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# The share of the pull that goes into speed, so that a sub-flock can catch up with one ahead of it.
_HURRY = f32(0.3)


class FlockAttraction(Behavior):
    """Draw sub-flocks back together. The smaller one does more of the turning."""

    name: ClassVar[str] = "flock_attraction"
    columns: ClassVar[tuple[Column, ...]] = (Column("flock_attraction.pull", np.float32, (4,)),)
    weight: float = weight(10.0)
    radius: float = setting(1000.0, "Sub-flocks farther apart ignore each other.", unit="m", gt=0, le=1e9)

    def bind(self, table: Table, census: Census, nearby: Nearby | None, processor: Processor) -> Steering:
        pulls = table.flat("flock_attraction.pull")
        rule = _attract_in_the_open if nearby is None else _attract
        return Steering(
            rule.given(pulls), [Call(self._find_pulls, census, processor, pulls, when=census.when)]
        )

    def _find_pulls(self, census: Census, processor: Processor, pulls: np.ndarray) -> None:
        """Give each animal the way to the sub-flock that draws its own most, and that one's share of both."""
        (labels, sizes, _), others, ways, distances = census.flocks()
        shares = (distances <= self.radius) * sizes[others] / (sizes[others] + sizes[:, None])
        best = np.arange(len(sizes)), np.argmax(shares * sizes[others] / distances, axis=1)
        processor.set_by_label(np.column_stack([ways[best], shares[best]]).astype(np.float32), labels, pulls)


@SteeringRule
def _attract(row: int, animals: Animals, pulls: np.ndarray) -> Wish:
    way, share = _pull_on(row, pulls)
    if share == ZERO:
        return NO_WISH
    if share >= HALF:
        # It is for the smaller one to find the way around a solid.
        way = route(animals, row, way)
    return _drawn(row, animals, way, share)


@WideSteeringRule
def _attract_in_the_open(row: int, animals: Animals, pulls: np.ndarray) -> Wish:
    way, share = _pull_on(row, pulls)
    return _drawn(row, animals, way, share)


@inline
def _pull_on(row: int, pulls: np.ndarray) -> tuple[Vec, float]:
    return Vec(pulls[4 * row], pulls[4 * row + 1], pulls[4 * row + 2]), pulls[4 * row + 3]


@inline
def _drawn(row: int, animals: Animals, way: Vec, share: float) -> Wish:
    forward = heading(animals, row)
    hurry = forward * (dot(unit(way), forward) * _HURRY)
    return push((steer_toward(animals, row, way, ONE) + hurry) * share)
