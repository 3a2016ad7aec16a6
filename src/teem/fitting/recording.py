"""A recording, cut into blocks of time. Half of the blocks are fitted, and the rest are held out."""

from typing import NamedTuple

import numpy as np

from teem.errors import TeemError, unknown
from teem.measure.moments import Film, Sampling
from teem.measure.samples import Distribution, pooled, samples_of
from teem.readers.tracking.sightings import Tracks

Distributions = dict[str, Distribution]

# A block outlasts an animal's whims, so that what is held out is news.
_BLOCK_S, _FEWEST_BLOCKS, _MOST_BLOCKS = 1.5, 4, 24
_MOST_MOMENTS, _MOST_SIGHTINGS = 3000, 200_000
_FEWEST_SAMPLES, _FEWEST_FRAMES = 150, 50


class Recording(NamedTuple):
    name: str
    fps: float
    seconds: float
    blocks: list[Distributions]
    """By turns, one that is fitted and one that is held out."""
    tracks: Tracks
    """In order of id, and then of time."""
    is_fitted: np.ndarray
    """Which of the tracks' rows are in the fitted blocks."""

    @property
    def fitted(self) -> Distributions:
        return joined(self.blocks[::2])

    @property
    def held_out(self) -> Distributions:
        return joined(self.blocks[1::2])

    @property
    def is_flat(self) -> bool:
        return not np.ptp(self.tracks.positions[:, 2])

    @property
    def in_view(self) -> int:
        """How many animals are in view at the median."""
        return round(float(np.median(np.unique(self.tracks.times, return_counts=True)[1])))


def joined(blocks: list[Distributions]) -> Distributions:
    return pooled({name: each.values for name, each in block.items()} for block in blocks)


def recording_of(
    tracks: Tracks, name: str, sampling: Sampling, group: str | None, start: float, seconds: float
) -> Recording:
    present = [tracks.group_names[each] for each in np.unique(tracks.groups)]
    if group is None and len(present) > 1:
        raise TeemError(f"{name}: has the groups {', '.join(present):.200}; choose one with group (--group)")
    if group is not None and group not in present:
        raise TeemError(f"{name}: {unknown('group', group, present, lists=True)}")
    number, elapsed = tracks.group_names.index(group or present[0]), tracks.times - tracks.times.min()
    tracks = tracks.rows((tracks.groups == number) & (start <= elapsed) & (elapsed <= start + seconds))
    if (frames := len(np.unique(tracks.times))) < _FEWEST_FRAMES:
        raise TeemError(
            f"{name}: too little data: it has {frames} frames, and a fit needs {_FEWEST_FRAMES}; "
            "give it a longer recording"
        )
    film = Film(tracks, sampling)
    lasts = float(np.ptp(film.times)) + 1 / film.fps
    count = 2 * round(np.clip(lasts / _BLOCK_S, _FEWEST_BLOCKS, _MOST_BLOCKS) / 2)

    def block_at(times: np.ndarray) -> np.ndarray:
        return ((times - film.times[0]) / lasts * count).astype(int)

    stride = max(
        len(film.times) // _MOST_MOMENTS, min(len(tracks.times) // _MOST_SIGHTINGS, len(film.times) // 100), 1
    )
    taken = np.arange(0, len(film.times), stride)
    blocks = [
        pooled(
            samples_of(film.history(frame, number))
            for frame in taken[block_at(film.times[taken]) == block].tolist()
        )
        for block in range(count)
    ]
    tracks = tracks.rows(np.lexsort((tracks.times, tracks.ids)))
    # Spacing follows from how many are about, so each half gets its share of busy blocks and of quiet ones.
    order = np.argsort([len(each["speed"].values) for each in blocks], kind="stable")
    order[2::4], order[3::4] = order[3::4], order[2::4].copy()
    is_fitted = np.isin(block_at(tracks.times), order[::2])
    recording = Recording(name, film.fps, lasts, [blocks[each] for each in order], tracks, is_fitted)
    fewest = min(len(half["turning"].values) for half in (recording.fitted, recording.held_out))
    if fewest < _FEWEST_SAMPLES:
        raise TeemError(
            f"{name}: too little data: one half has {fewest} samples of turning, and a fit needs "
            f"{_FEWEST_SAMPLES}. Each takes {4 * sampling.span + 1} frames of one moving animal, so give it "
            "more or longer tracks"
        )
    return recording
