"""Animals that were logged on their own clocks, brought to common moments."""

from typing import Self

import numpy as np

from teem.readers.tracking.sightings import Tracks

# All of these are in an animal's own usual steps of time.
# One missed fix is bridged. Over a longer gap, nobody knows where it was.
_LONGEST_BRIDGE = 2.5
# It is carried this far past its first and last fix, so that clocks that nearly agree lose no moment.
_OVERHANG = 0.1
# Steps that differ by less than this factor are one rate.
_SAME_RATE = 1.4
_FEWEST_STEPS_OF_A_RATE = 4


class Resampler:
    """Gives each animal's place between its own two nearest fixes.

    `times` are all that occur, in order, and `frames` say which of them each row has.
    """

    _speeds: np.ndarray

    def __init__(self, tracks: Tracks, times: np.ndarray, frames: np.ndarray, animals: np.ndarray) -> None:
        self._times, self._rows = times, np.lexsort((frames, animals))
        self._frames, self._animals = frames[self._rows], animals[self._rows]
        self._keys = self._animals * len(times) + self._frames
        self._when, self._places = tracks.times[self._rows], tracks.positions[self._rows]
        # Each fix's seconds until the same animal's next.
        self._steps = np.where(np.diff(self._animals, append=-1), np.inf, np.diff(self._when, append=0))
        self._usual = self._quantile(0.5)
        self._is_bridged = self._steps <= _LONGEST_BRIDGE * self._usual[self._animals]
        # A run is a stretch of fixes with no gap.
        self._lasts = np.flatnonzero(~self._is_bridged)
        self._firsts = np.append(0, self._lasts[:-1] + 1)
        self._run_steps = self._usual[self._animals[self._firsts]]
        # A lone fix has no step of its own.
        self._overhangs = _OVERHANG * np.where(self._run_steps, self._run_steps, np.median(self._usual))
        self._starts = self._when[self._firsts] - self._overhangs
        self._ends = self._when[self._lasts] + self._overhangs

    @classmethod
    def if_needed(
        cls, tracks: Tracks, times: np.ndarray, frames: np.ndarray, animals: np.ndarray, span: int
    ) -> Self | None:
        """A resampler, or None if all animals share a clock, even one with gaps."""
        resampler = cls(tracks, times, frames, animals)
        if not resampler._has_own_clocks():
            return None
        given = tracks.velocities
        resampler._speeds = resampler._differences(span) if given is None else given[resampler._rows]
        return resampler

    @property
    def frames(self) -> list[int]:
        """The fixes of an animal with a typical rate, and while that one is away, of the next."""
        is_taken, is_covered = np.zeros((2, len(self._times)), bool)
        is_stepped = self._run_steps > 0
        typical = np.quantile(self._usual[self._usual > 0], 0.5, method="lower")
        unlikeness = np.abs(np.log(np.where(is_stepped, self._run_steps / typical, np.inf)))
        for run in np.lexsort((self._firsts - self._lasts, np.floor(unlikeness / np.log(_SAME_RATE)))):
            own = self._frames[self._firsts[run] : self._lasts[run] + 1]
            is_taken[own[~is_covered[own]]] = True
            is_covered[slice(*np.searchsorted(self._times, (self._starts[run], self._ends[run])))] = True
        # Within the first and the last step, some have yet to log or are done, and would be counted as away.
        first = self._starts[self._starts < self._starts.min() + typical].max()
        last = self._ends[self._ends > self._ends.max() - typical].min()
        is_whole = is_taken & (first <= self._times) & (self._times <= last)
        return np.flatnonzero(is_whole if is_whole.any() else is_taken).tolist()

    def at(self, frame: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each animal that is there: the row of the nearest fix, the position and the velocity."""
        time = self._times[frame]
        runs = np.flatnonzero((self._starts <= time) & (time <= self._ends))
        firsts, lasts = self._firsts[runs], self._lasts[runs]
        latest = np.searchsorted(self._keys, self._animals[firsts] * len(self._times) + frame, "right") - 1
        before = latest.clip(firsts, np.maximum(lasts - 1, firsts))
        after = np.minimum(before + 1, lasts)
        shares = ((time - self._when[before]) / self._steps[before] * (after > before))[:, None]
        places, speeds = (
            each[before] + shares * (each[after] - each[before]) for each in (self._places, self._speeds)
        )
        return self._rows[np.where(shares[:, 0] > 0.5, after, before)], places, speeds

    def _quantile(self, share: float) -> np.ndarray:
        """A quantile of each animal's steps of time, or 0 if it has none."""
        counts = np.bincount(self._animals)
        ordered = self._steps[np.lexsort((self._steps, self._animals))]
        steps = ordered[np.cumsum(counts) - counts + (share * np.maximum(counts - 2, 0)).astype(np.intp)]
        return np.where(counts > 1, steps, 0)

    def _has_own_clocks(self) -> bool:
        strides = np.where(np.isfinite(self._steps), np.diff(self._frames, append=0), 0)
        # Either two moments lie within an animal's short step, and no animal has both,
        is_short = self._steps <= _SAME_RATE * self._quantile(0.25)[self._animals]
        is_split = is_short & (strides > 1)
        is_stepped = np.zeros(len(self._times), bool)
        is_stepped[self._frames[strides == 1]] = True
        unowned = np.append(0, np.cumsum(~is_stepped))
        starts = self._frames[is_split]
        if (unowned[starts + strides[is_split]] > unowned[starts]).any():
            return True
        # or an animal keeps to a slower rate than others.
        counts, splits = (np.bincount(self._animals, each) for each in (strides > 0, is_split))
        return bool(((counts >= _FEWEST_STEPS_OF_A_RATE) & (splits > 0.75 * counts)).any())

    def _differences(self, span: int) -> np.ndarray:
        """Velocities over `span` of an animal's own fixes each way, or as many as its run has."""
        fixes, sizes = np.arange(len(self._when)), self._lasts - self._firsts + 1
        before = np.maximum(fixes - span, self._firsts.repeat(sizes))
        after = np.minimum(fixes + span, self._lasts.repeat(sizes))
        lasts = np.where(after > before, self._when[after] - self._when[before], np.nan)
        return (self._places[after] - self._places[before]) / lasts[:, None]
