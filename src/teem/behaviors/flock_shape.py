from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.engine.clusters import cluster_means
from teem.engine.compiler import inline
from teem.engine.random import smooth_noise
from teem.engine.rules import Pass, Rule
from teem.engine.table import Column
from teem.engine.vectors import ONE, UP, Vec, clamp, f32, get, length, offset, put, ramp, unit
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish, push
from teem.settings import setting

_WAVES = 3
# Each wave runs a third of a turn from the one before, and this much longer, so that they never repeat.
_THIRD_TURN = Vec(f32(-0.5), f32(0.866), f32(0))
_WAVE_GROWTH = f32(1.23)


class FlockShape(Behavior):
    """Hold a large sub-flock together as a thin sheet, with waves running through it.

    Seven neighbors can't keep thousands together through a turn, so an animal heeds its whole sub-flock too.
    """

    name: ClassVar[str] = "flock_shape"
    columns: ClassVar[tuple[Column, ...]] = (Column("flock_shape.pull", np.float32, (3,)),)
    weight: float = weight(6.0)
    room: float = setting(
        1.8, "A sub-flock of n reaches this times ∛n from its center.", unit="m", gt=0, le=1e6
    )
    gather: float = setting(
        0.5, "The pull inward at twice its reach, as a share of the weight.", ge=0, le=100
    )
    keep_course: float = setting(0.8, "The pull toward its mean velocity, likewise.", ge=0, le=100)
    flatten: float = setting(1.0, "The pull toward the sheet from a reach above or below.", ge=0, le=100)
    ripple: float = setting(0.4, "The waves' height, as a share of the reach.", ge=0, le=10)
    swirl: float = setting(0.2, "Their push sideways, as a share of the weight.", ge=0, le=100)
    period: float = setting(4.0, "How long a wave takes to pass.", unit="s", ge=1, le=1e4)

    def bind(self, context: Context) -> Steering:
        pulls = context.table.flat("flock_shape.pull")
        shares = self.gather, self.keep_course / context.flight.speed, self.flatten, self.ripple, self.swirl
        key = context.stream(f"{self.name} {context.group}")
        style = _Style(key, context.dt / self.period, context.space.box.period, *map(f32, shares))

        def refresh() -> Callable[[], object] | None:
            found = context.census.if_due()
            if found is None:
                return None
            # In a plane, the same room holds fewer.
            reaches = self.room * found.sizes ** (1 / 2 if context.space.is_flat else 1 / 3)
            velocities = cluster_means(found, context.animals.velocity).astype(np.float32)
            flocks = _Flocks(
                found.labels, found.centers.ravel(), velocities.ravel(), reaches.astype(np.float32)
            )
            task = _take_stock.bind(context.animals, flocks, style, pulls)
            return partial(Pass([task]).run, len(context.table), context.threads)

        return Steering(_keep_shape.bind(self, context, pulls), refresh)


class _Flocks(NamedTuple):
    labels: np.ndarray
    centers: np.ndarray
    velocities: np.ndarray
    reaches: np.ndarray


class _Style(NamedTuple):
    key: np.uint64
    waves_per_tick: float
    period: Vec
    gather: float
    keep_course: float
    flatten: float
    ripple: float
    swirl: float


@inline
def _waves(style: _Style, place: Vec, tick: int) -> Vec:
    """Noise that travels across a flock, at a place measured in reaches from its center."""
    total, way = place * f32(0), Vec(ONE, f32(0), f32(0))
    for wave in range(_WAVES):
        total = total + smooth_noise(
            style.key, wave, tick * style.waves_per_tick - (place.x * way.x + place.y * way.y)
        )
        turned = Vec(
            way.x * _THIRD_TURN.x - way.y * _THIRD_TURN.y,
            way.x * _THIRD_TURN.y + way.y * _THIRD_TURN.x,
            way.z,
        )
        way = turned * _WAVE_GROWTH
    return total


@Rule
def _take_stock(row: int, animals: Animals, flocks: _Flocks, style: _Style, pulls: np.ndarray) -> None:
    flock = flocks.labels[row]
    outward = offset(get(flocks.centers, flock), get(animals.position, row), style.period)
    place = outward * (ONE / flocks.reaches[flock])
    # Less their value at the center, the waves bend the flock and don't move it.
    wave = _waves(style, place, animals.tick[0]) - _waves(style, place * f32(0), animals.tick[0])
    pull = (get(flocks.velocities, flock) - get(animals.velocity, row)) * style.keep_course
    pull = pull - unit(place) * (style.gather * ramp(length(place), ONE, f32(2)))
    pull = pull + UP * (style.flatten * clamp(wave.z * style.ripple - place.z, -ONE, ONE))
    put(pulls, row, pull + Vec(wave.x, wave.y, f32(0)) * style.swirl)


@SteeringRule
def _keep_shape(row: int, animals: Animals, pulls: np.ndarray) -> Wish:
    return push(get(pulls, row))
