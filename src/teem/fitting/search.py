"""The search: CMA-ES finds the valley, and then slopes find its floor and tell how narrow it is.

Points are in the unit cube, with a side for each `Range`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from cmaes import CMA

from teem.fitting.ranges import Range
from teem.fitting.scoring import SHARES, Target

Misses = Callable[[np.ndarray, Sequence[int]], np.ndarray]
"""Takes points and a seed for each, and gives each one's `Target.misses`."""

POPULATION = 16
_FIRST_STEP = 0.2
# This share of the runs goes to each of two rounds of slopes.
_SLOPES_SHARE = 0.15
# Slopes are felt by changing each setting by this share of itself, but by no more than this of its range.
_PROBE, _WIDEST_PROBE = 0.15, 0.12
# A setting that the data says nothing of stays at its start, give or take this share of its range.
_PRIOR = 0.25
# Neighboring percentiles of a measure tell much the same.
_REDUNDANCY = 2.5


class Plan(NamedTuple):
    generations: int
    pairs: int
    """Each round of slopes runs this many pairs of opposite probes."""

    @property
    def runs(self) -> int:
        return self.generations * POPULATION + 4 * self.pairs


class Found(NamedTuple):
    point: np.ndarray
    errors: np.ndarray
    """Each setting's standard error, as a share of its value."""


class _Slopes(NamedTuple):
    there: np.ndarray
    """The misses at a point."""
    slopes: np.ndarray
    """How each changes with each setting."""
    scatter: np.ndarray
    leverage: np.ndarray
    """A miss's `scatter` times this is the covariance of its slopes."""


def plan_for(runs: int, settings: int) -> Plan:
    pairs = max(round(_SLOPES_SHARE * runs / 2), settings + 3)
    return Plan(max((runs - 4 * pairs) // POPULATION, 2), pairs)


def search(ranges: Sequence[Range], target: Target, misses: Misses, plan: Plan, seed: int) -> Found:
    start, random = np.array([each.share_of(each.start) for each in ranges]), np.random.default_rng(seed)
    point = _evolved(start, target, misses, plan.generations, random)
    rounds = []
    for _ in range(2):
        changes = np.array([each.change_at(share) for each, share in zip(ranges, point, strict=True)])
        probe = np.minimum(_PROBE / changes, _WIDEST_PROBE)
        rounds.append(_slopes(point, probe, misses, plan.pairs, random))
        there, slopes = rounds[-1].there, np.mean([each.slopes for each in rounds], axis=0)
        weights = target.weights_near(there.reshape(target.errors.shape)).ravel() / _REDUNDANCY
        prior = np.eye(len(point)) / _PRIOR**2
        step = np.linalg.solve(
            slopes.T * weights @ slopes + prior, prior @ (start - point) - slopes.T * weights @ there
        )
        point = (point + step / max(np.abs(step / (2 * probe)).max(), 1)).clip(0, 1)
    # A percentile is no better known than the recording tells, nor than the model can meet it.
    weights = target.importance.repeat(len(SHARES)) / (target.errors.ravel() ** 2 + there**2) / _REDUNDANCY
    # Noise in the slopes would pass for knowledge, so it is taken off, twice over to be safe.
    noise = sum((weights @ each.scatter) * each.leverage for each in rounds) / len(rounds) ** 2
    sizes, axes = np.linalg.eigh(slopes.T * weights @ slopes - 2 * noise)
    covariance = np.linalg.inv(axes * sizes.clip(0) @ axes.T + prior)
    return Found(point, np.sqrt(np.diag(covariance)) * changes)


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(1000, 2**31))


def _evolved(
    start: np.ndarray, target: Target, misses: Misses, generations: int, random: np.random.Generator
) -> np.ndarray:
    # The optimizer needs two dimensions at least.
    mean = np.append(start, [0.5] * (len(start) < 2)).clip(0.05, 0.95)
    optimizer = CMA(
        mean, _FIRST_STEP, np.tile([0.0, 1.0], (len(mean), 1)), seed=_seed(random), population_size=POPULATION
    )
    means = []
    for _ in range(generations):
        points = np.array([optimizer.ask() for _ in range(POPULATION)])
        # One seed for a generation, so that its points differ less by luck.
        found = misses(points[:, : len(start)], [_seed(random)] * POPULATION)
        strays = np.square((points[:, : len(start)] - start) / _PRIOR).sum(axis=1) / 2
        losses = np.array([*map(target.loss, found)]) / _REDUNDANCY + strays
        optimizer.tell([*zip(points, losses.tolist(), strict=True)])
        means.append(optimizer.mean[: len(start)])
    return np.mean(means[-(generations // 6 + 1) :], axis=0).clip(0, 1)


def _slopes(
    point: np.ndarray, probe: np.ndarray, misses: Misses, pairs: int, random: np.random.Generator
) -> _Slopes:
    ways = np.linalg.qr(random.normal(size=(pairs, len(point))))[0] * pairs**0.5 * probe
    points = (point + np.vstack([ways, -ways])).clip(0, 1)
    found = misses(points, [_seed(random) for _ in range(pairs)] * 2).reshape(2 * pairs, -1)
    steps, changes = points[:pairs] - points[pairs:], found[:pairs] - found[pairs:]
    slopes = np.linalg.lstsq(steps, changes)[0].T
    scatter = np.square(changes - steps @ slopes.T).sum(axis=0) / (pairs - len(point))
    there = found.mean(axis=0) - slopes @ (points.mean(axis=0) - point)
    return _Slopes(there, slopes, scatter, np.linalg.pinv(steps.T @ steps))
