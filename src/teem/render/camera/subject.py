"""Which animals the automatic camera should film: the main crowd, without its stragglers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teem.render.drawables import Drawable

_SAMPLE_SIZE = 600
_SEED_CANDIDATES = 48
_SEED_SHARE = 1 / 8  # of the sample
_CORE_QUANTILE = 0.8
_REACH_IN_CORE_RADII = 3.5
_LEAST_REACH_IN_SPANS = 30.0
_MOST_GROWTH_STEPS = 8
# The camera stays with its crowd until another is this many times as large.
_LOYALTY = 2.0


class Sample(NamedTuple):
    ids: np.ndarray
    positions: np.ndarray
    spans: np.ndarray

    def where(self, rows: np.ndarray) -> "Sample":
        return Sample(*(column[rows] for column in self))


def sample_of(drawable: Drawable, rows: slice = slice(None)) -> Sample:
    body, poses = drawable.body, drawable.poses
    return Sample(poses.ids[rows], poses.position[rows], poses.size[rows] * max(body.span, body.length))


def sample_animals(drawables: Sequence[Drawable]) -> Sample | None:
    """A few hundred animals, mostly the same ones from frame to frame. None if there are no animals."""
    total = sum(len(drawable.poses) for drawable in drawables)
    if total == 0:
        return None
    every = slice(None, None, max(1, total // _SAMPLE_SIZE))
    columns = [sample_of(drawable, every) for drawable in drawables]
    return Sample(*(np.concatenate(column) for column in zip(*columns, strict=True)))


def main_crowd(sample: Sample, last_focus: np.ndarray | None) -> Sample:
    """The largest crowd, with any others that are near enough to share the picture."""
    positions = sample.positions
    seed_size = max(1, int(_SEED_SHARE * len(positions)))
    candidates = positions[:: max(1, len(positions) // _SEED_CANDIDATES)]
    distances = np.linalg.norm(candidates[:, None] - positions, axis=-1)
    tightness = np.partition(distances, seed_size - 1, axis=1)[:, seed_size - 1]
    crowd = _grown(sample, candidates[tightness.argmin()], seed_size)
    if not crowd.all():
        outside = ~crowd[:: max(1, len(positions) // _SEED_CANDIDATES)]
        if outside.any():
            rival = _grown(sample, candidates[outside][tightness[outside].argmin()], seed_size)
            # Scattered animals grow into a "crowd" that swallows the real one.
            if rival.sum() > crowd.sum() and not (rival & crowd).any():
                crowd = rival
        if last_focus is not None:
            filmed = _grown(sample, last_focus, seed_size)
            if _LOYALTY * filmed.sum() >= crowd.sum() and not (filmed & crowd).any():
                crowd = filmed
    return sample.where(crowd)


def _grown(sample: Sample, seed: np.ndarray, seed_size: int) -> np.ndarray:
    """A mask of the animals around a seed, widened until a gap stops it."""
    positions = sample.positions
    nearest = positions[np.linalg.norm(positions - seed, axis=1).argmin()]
    distances = np.linalg.norm(positions - nearest, axis=1)
    members = distances <= np.partition(distances, seed_size - 1)[seed_size - 1]
    least_reach = _LEAST_REACH_IN_SPANS * float(sample.spans.mean())
    for _ in range(_MOST_GROWTH_STEPS):
        distances = np.linalg.norm(positions - np.median(positions[members], axis=0), axis=1)
        reach = _REACH_IN_CORE_RADII * np.quantile(distances[members], _CORE_QUANTILE)
        grown = distances <= max(reach, least_reach)
        if (grown == members).all():
            break
        members = grown
    return members
