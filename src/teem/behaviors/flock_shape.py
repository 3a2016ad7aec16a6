import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, WideSteeringRule, weight
from teem.behaviors.census import VIEW, Census, Flocks
from teem.behaviors.resources import GroupName
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.kinds import F32s, I32s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.random import Seed, smooth_noise
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.rules import Rule, WideRule
from teem.engine.runtime.schedule import Rows
from teem.engine.runtime.table import Column
from teem.engine.spatial.clusters import Clusters, mean_of, sums_by_label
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
    unit,
)
from teem.locomotion.animals import Animals
from teem.locomotion.resources import Mover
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

    @native
    def bind(
        self, steering: Steering, mover: Mover, rows: Rows, census: Census, group: GroupName, seed: Seed
    ) -> None:
        pulls = mover.table.flat("flock_shape.pull")
        shares = self.gather, self.keep_course / mover.flight.speed, self.flatten, self.ripple, self.swirl
        style = _Style(
            seed.stream(f"{self.name} {group.text}"),
            mover.timing.dt / self.period,
            _WAVES_PER_M / mover.size.scale,
            mover.space.box.period,
            *narrowed(shares),
        )
        census.reserve(mover.table.capacity)
        # The other species of a mix count in a sub-flock's mean, but keep pulls of their own.
        fresh = pulls if rows.is_whole else steering.shared(len(pulls), np.float32)
        steering.steps.call(_reshape, mover, rows, census, self.room, style, fresh, pulls, when=census.when)
        steering.pull(_keep_shape, pulls)


@inline
def _reshape(
    mover: Mover,
    rows: Rows,
    census: Census,
    room: float,
    style: "_Style",
    fresh: np.ndarray,
    pulls: np.ndarray,
) -> None:
    counted, heap, processor = census.flocks(), census.heap, census.processor
    clusters, count, power = (
        counted.clusters,
        len(counted.clusters.sizes),
        1 / 2 if mover.space.is_flat else 1 / 3,
    )
    hosts, sizes, centers = (
        _hosts(heap, counted, room, power),
        heap.scratch(count, np.int64),
        heap.scratch(3 * count, np.float64),
    )
    for flock, host in enumerate(hosts):
        sizes[host] += clusters.sizes[flock]
        put(centers, host, get(centers, host) + counted.way(host, flock) * clusters.sizes[flock])
    reaches, wavelengths = heap.scratch(count, np.float32), heap.scratch(count, np.float32)
    moments, middle_waves = heap.scratch(count, np.float64), heap.scratch(3 * count, np.float32)
    for flock in range(count):
        if hosts[flock] == flock:
            put(centers, flock, get(clusters.centers, flock) + get(centers, flock) * (1 / sizes[flock]))
            reaches[flock] = room * math.pow(sizes[flock], power)
            wavelengths[flock] = room * math.pow(max(sizes[flock], _FEWEST_FOR_WAVES), power)
            # Flocks in different places are at different moments of the waves.
            center = get(centers, flock)
            moments[flock] = (
                mover.animals.tick[0] * style.waves_per_tick + (center.x + center.y) * style.waves_per_m
            )
            put(middle_waves, flock, _waves(style, NOTHING, moments[flock]))
    velocities = _means(processor, clusters, hosts, sizes, mover.animals.velocity)
    flocks = _Flocks(clusters.labels, hosts, centers, velocities, reaches, wavelengths, moments, middle_waves)
    processor.run(_find_pull.bind(mover.animals, flocks, style, fresh), len(clusters.labels))
    # Pulls that sum to nothing bend a flock, and leave its course to the other behaviors.
    means = _means(processor, clusters, hosts, sizes, fresh)
    processor.run_on(_take_less_mean.bind(clusters.labels, hosts, means, fresh, pulls), rows)


@native
def _hosts(heap: Heap, flocks: Flocks, room: float, power: float) -> I32s:
    """Each sub-flock counts as part of a larger one within reach, so that a tear closes before it widens."""
    sizes = flocks.clusters.sizes
    hosts, reaches = heap.scratch(len(sizes), np.int32), heap.scratch(len(sizes), np.float64)
    for flock in range(len(sizes)):
        host, reaches[flock] = flock, room * math.pow(sizes[flock], power)
        for slot in range(VIEW):
            other = flocks.other(flock, slot)
            if 0 <= other < host and flocks.distance(flock, other) <= _JOINING_REACHES * (
                reaches[flock] + reaches[other]
            ):
                host = other
        hosts[flock] = flock if host == flock else hosts[host]
    return hosts


@native
def _means(processor: Processor, clusters: Clusters, hosts: I32s, sizes: I64s, vectors: F32s) -> F32s:
    """The mean of a column for each host, with those that are part of it."""
    sums, means = (
        sums_by_label(processor, clusters, vectors),
        processor.heap.scratch(3 * len(hosts), np.float32),
    )
    for flock in range(len(hosts) - 1, -1, -1):
        if hosts[flock] == flock:
            put(means, flock, mean_of(sums, flock, sizes[flock]))
        else:
            put(sums, hosts[flock], get(sums, hosts[flock]) + get(sums, flock))
    return means


@Rule
def _take_less_mean(
    row: int, labels: np.ndarray, hosts: np.ndarray, means: np.ndarray, fresh: np.ndarray, pulls: np.ndarray
) -> None:
    put(pulls, row, get(fresh, row) - get(means, hosts[labels[row]]))


class _Flocks(NamedTuple):
    labels: np.ndarray
    hosts: np.ndarray
    centers: np.ndarray
    velocities: np.ndarray
    reaches: np.ndarray
    wavelengths: np.ndarray
    moments: np.ndarray
    middle_waves: np.ndarray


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


@WideRule
def _find_pull(row: int, animals: Animals, flocks: _Flocks, style: _Style, pulls: np.ndarray) -> None:
    flock = flocks.hosts[flocks.labels[row]]
    outward = offset(get(flocks.centers, flock), get(animals.position, row), style.period)
    place = outward * (ONE / flocks.wavelengths[flock])
    # A small flock bends less.
    wave = (_waves(style, place, flocks.moments[flock]) - get(flocks.middle_waves, flock)) * (
        flocks.reaches[flock] / flocks.wavelengths[flock]
    )
    pull = (get(flocks.velocities, flock) - get(animals.velocity, row)) * style.keep_course
    pull = pull - unit(place) * (style.gather * ramp(length(outward) / flocks.reaches[flock], ONE, f32(2)))
    pull = pull + UP * (style.flatten * clamp(wave.z * style.ripple - place.z, -ONE, ONE))
    put(pulls, row, pull + level(wave) * style.swirl)


@WideSteeringRule
def _keep_shape(row: int, animals: Animals, pulls: np.ndarray) -> Wish:
    return push(get(pulls, row))
