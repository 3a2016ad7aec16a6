from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, WideSteeringRule, weight
from teem.behaviors.census import Census, Flocks
from teem.behaviors.resources import GroupNames
from teem.engine.compile.compiler import inline
from teem.engine.processor import Processor
from teem.engine.random import smooth_noise
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import Call
from teem.engine.runtime.table import Column
from teem.engine.spatial.clusters import Clusters
from teem.engine.vectors import (
    NOTHING,
    ONE,
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    level,
    offset,
    put,
    ramp,
    shortest_ways,
    unit,
)
from teem.locomotion.animals import Animals
from teem.locomotion.resources import Mover, Seed
from teem.locomotion.wish import Wish, push
from teem.settings import setting

# The waves' directions, a third of a turn apart. Their lengths differ, so that the pattern never repeats.
_WAVES = (Vec(ONE, ZERO, ZERO), Vec(f32(-0.615), f32(1.065), ZERO), Vec(f32(-0.756), f32(-1.31), ZERO))
# Waves as short as a small flock would tear it, so it gets a part of those of a flock of this size.
_FEWEST_FOR_WAVES = 5000
_JOINING_REACHES = 1.5
_WAVES_PER_M = 0.004


class FlockShape(Behavior):
    """Hold a large sub-flock together as a thin sheet, with waves running through it.

    Seven neighbors can't keep thousands together through a turn, so an animal heeds its whole sub-flock too.
    """

    name: ClassVar[str] = "flock_shape"
    columns: ClassVar[tuple[Column, ...]] = (Column("flock_shape.pull", np.float32, (3,)),)
    weight: float = weight(6.0)
    room: float = setting(2.2, "A sub-flock of n reaches about this times ∛n.", unit="m", gt=0, le=1e6)
    gather: float = setting(1.2, "The pull inward at twice its reach, times the weight.", ge=0, le=100)
    keep_course: float = setting(1.4, "The pull toward its mean velocity, times the weight.", ge=0, le=100)
    flatten: float = setting(4.5, "The pull toward the sheet from a reach above or below.", ge=0, le=100)
    ripple: float = setting(0.38, "The waves' height, as a share of the reach.", ge=0, le=10)
    swirl: float = setting(0.4, "The waves' push sideways, times the weight.", ge=0, le=100)
    period: float = setting(5.5, "How long a wave takes to pass.", unit="s", ge=1, le=1e4)

    def bind(
        self, mover: Mover, census: Census, processor: Processor, names: GroupNames, seed: Seed
    ) -> Steering:
        pulls = mover.table.flat("flock_shape.pull")
        shares = self.gather, self.keep_course / mover.flight.speed, self.flatten, self.ripple, self.swirl
        style = _Style(
            seed.stream(f"{self.name} {names.group}"),
            mover.timing.dt / self.period,
            _WAVES_PER_M / mover.size.scale,
            mover.space.box.period,
            *map(f32, shares),
        )
        reshape = Call(self._reshape, mover, census, processor, style, pulls, when=census.when)
        return Steering(_keep_shape.given(pulls), [reshape])

    def _reshape(
        self, mover: Mover, census: Census, processor: Processor, style: "_Style", pulls: np.ndarray
    ) -> None:
        counted, power = census.flocks(), 1 / 2 if mover.space.is_flat else 1 / 3
        found = _joined(counted, self.room * counted.clusters.sizes**power, style.period, processor)
        reaches, wavelengths = (
            (self.room * sizes**power).astype(np.float32)
            for sizes in (found.sizes, np.maximum(found.sizes, _FEWEST_FOR_WAVES))
        )
        velocities = processor.cluster_means(found, mover.animals.velocity).astype(np.float32)
        flocks = _Flocks(found.labels, found.centers.ravel(), velocities.ravel(), reaches, wavelengths)
        processor.run(_find_pull, len(found.labels), mover.animals, flocks, style, pulls)
        # Pulls that sum to nothing bend a flock, and leave its course to the other behaviors.
        means = processor.cluster_means(found, pulls).astype(np.float32)
        processor.subtract_by_label(means, found.labels, pulls)


def _joined(flocks: Flocks, reaches: np.ndarray, period: Vec, processor: Processor) -> Clusters:
    """Each sub-flock counts as part of a larger one within reach, so that a tear closes before it widens."""
    (labels, sizes, centers), each = flocks.clusters, np.arange(len(reaches))
    touches = flocks.distances <= _JOINING_REACHES * (reaches[:, None] + reaches[flocks.others])
    hosts = np.minimum(np.where(touches, flocks.others, each[:, None]).min(axis=1), each)
    if (hosts == each).all():
        return flocks.clusters
    while (hosts[hosts] != hosts).any():
        hosts = hosts[hosts]
    heads, joined = np.unique(hosts, return_inverse=True)
    totals, moments = np.bincount(joined, sizes), np.zeros((len(heads), 3))
    np.add.at(moments, joined, shortest_ways(centers - centers[hosts], period) * sizes[:, None])
    labels = processor.relabeled(labels, joined.astype(np.int32))
    return Clusters(labels, totals, centers[heads] + moments / totals[:, None])


class _Flocks(NamedTuple):
    labels: np.ndarray
    centers: np.ndarray
    velocities: np.ndarray
    reaches: np.ndarray
    wavelengths: np.ndarray


class _Style(NamedTuple):
    key: np.uint64
    waves_per_tick: float
    waves_per_m: float
    period: Vec
    gather: float
    keep_course: float
    flatten: float
    ripple: float
    swirl: float


@inline
def _waves(style: _Style, place: Vec, moment: float) -> Vec:
    """Noise that travels across a flock, at a place measured in wavelengths from its center."""
    total = NOTHING
    for wave in range(len(_WAVES)):
        total = total + smooth_noise(style.key, wave, moment - dot(place, _WAVES[wave]))
    return total


@Rule
def _find_pull(row: int, animals: Animals, flocks: _Flocks, style: _Style, pulls: np.ndarray) -> None:
    flock = flocks.labels[row]
    outward = offset(get(flocks.centers, flock), get(animals.position, row), style.period)
    place = outward * (ONE / flocks.wavelengths[flock])
    # Flocks in different places are at different moments of the waves, and a small one bends less.
    center = get(flocks.centers, flock)
    moment = animals.tick[0] * style.waves_per_tick + (center.x + center.y) * style.waves_per_m
    wave = (_waves(style, place, moment) - _waves(style, NOTHING, moment)) * (
        flocks.reaches[flock] / flocks.wavelengths[flock]
    )
    pull = (get(flocks.velocities, flock) - get(animals.velocity, row)) * style.keep_course
    pull = pull - unit(place) * (style.gather * ramp(length(outward) / flocks.reaches[flock], ONE, f32(2)))
    pull = pull + UP * (style.flatten * clamp(wave.z * style.ripple - place.z, -ONE, ONE))
    put(pulls, row, pull + level(wave) * style.swirl)


@WideSteeringRule
def _keep_shape(row: int, animals: Animals, pulls: np.ndarray) -> Wish:
    return push(get(pulls, row))
