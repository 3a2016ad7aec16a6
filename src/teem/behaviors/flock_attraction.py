from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, WideSteeringRule, weight
from teem.behaviors.census import VIEW, Census
from teem.behaviors.steering import route, steer_toward
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import Rows
from teem.engine.runtime.table import NO_ROW, Column, Table
from teem.engine.vectors import HALF, ONE, ZERO, Vec, dot, f32, put, unit
from teem.locomotion.animals import Animals, heading
from teem.locomotion.collision.nearby import Nearby, is_among_solids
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

    @native
    def bind(self, steering: Steering, table: Table, rows: Rows, census: Census, nearby: Nearby) -> None:
        pulls = table.flat("flock_attraction.pull")
        census.reserve(table.capacity)
        steering.steps.call(_find_pulls, census, rows, self.radius, pulls, when=census.when)
        if is_among_solids(nearby):
            steering.pull(_attract, pulls)
        else:
            steering.pull(_attract_in_the_open, pulls)


@inline
def _find_pulls(census: Census, rows: Rows, radius: float, pulls: np.ndarray) -> None:
    """Give each animal the way to the sub-flock that draws its own most, and that one's share of both."""
    flocks = census.flocks()
    sizes = flocks.clusters.sizes
    by_flock = census.heap.scratch(4 * len(sizes), np.float32)
    for flock in range(len(sizes)):
        strongest = 0.0
        for slot in range(VIEW):
            other = flocks.other(flock, slot)
            if other == NO_ROW or flocks.distance(flock, other) > radius:
                continue
            share = sizes[other] / (sizes[other] + sizes[flock])
            if share * sizes[other] / flocks.distance(flock, other) > strongest:
                strongest, by_flock[4 * flock + 3] = (
                    share * sizes[other] / flocks.distance(flock, other),
                    share,
                )
                put(part(by_flock, 4 * flock, 4 * flock + 3), 0, flocks.way(flock, other))
    census.processor.run_on(_take_pull.bind(flocks.clusters.labels, by_flock, pulls), rows)


@Rule
def _take_pull(row: int, labels: np.ndarray, by_flock: np.ndarray, pulls: np.ndarray) -> None:
    for index in range(4):
        pulls[4 * row + index] = by_flock[4 * labels[row] + index]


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
