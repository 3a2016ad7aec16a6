"""Each group at each moment, and those of a recording."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from teem.engine.vectors import NO_PERIOD, Vec
from teem.measure.clocks import Resampler
from teem.measure.history import Frame, History, lag_in_frames
from teem.readers.tracking.sightings import Tracks
from teem.settings import Settings, setting
from teem.simulation.world import World

_MOST_FRAMES_KEPT = 64


class Sampling(NamedTuple):
    """How positions become rates. The docstring of `measure` explains them."""

    span: int = 2
    lag: float = 0.25
    fps: float | None = None


class _Ago(Settings):
    seconds: float = setting(ge=0, le=1e9)


class Moment(NamedTuple):
    """One group at one time. The arrays have a row an animal."""

    time: float
    group: str
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    """NaN where tracks don't tell."""
    states: np.ndarray | None
    """Indices into `state_names`, or None for tracks that have no states."""
    state_names: tuple[str, ...]
    world: World | None = None
    """The running world, or None for tracks."""
    history: Any = None
    """teem's own record of earlier frames, which `positions_ago` and `velocities_ago` read."""

    def positions_ago(self, seconds: float) -> np.ndarray:
        """Where the same animals were so long ago, with NaN for those that weren't seen then."""
        return self.history.sighting(self._frame_ago(seconds), self.ids)[1]

    def velocities_ago(self, seconds: float) -> np.ndarray:
        """Their velocities over the `2 × span` frames up to that time, with NaN as in `positions_ago`."""
        history, last = self.history, self._frame_ago(seconds)
        first = None if last is None else last - 2 * history.span
        return history.velocity(history.sighting(first, self.ids), history.sighting(last, self.ids))

    def _frame_ago(self, seconds: float) -> int | None:
        return self.history.frames_back(_Ago(seconds=seconds).seconds)

    @property
    def memory(self) -> dict[str, np.ndarray]:
        """What `Group.memory` holds. Tracks have no memory."""
        return {} if self.world is None else self.world.groups[self.group].memory


def period_of(moment: Moment) -> Vec:
    return NO_PERIOD if moment.world is None else moment.world._state.environment.space.box.period


def tally_of(moment: Moment) -> dict[str, int]:
    """How many are in each state."""
    if moment.states is None:
        return {}
    counts = np.bincount(moment.states, minlength=len(moment.state_names)).tolist()
    return {name: count for name, count in zip(moment.state_names, counts, strict=True) if count}


def of_tracks(
    tracks: Tracks, sampling: Sampling, first: float, last: float, every: float
) -> Iterator[Moment]:
    """The moments of a recording between two times, in seconds from its start."""
    film, due = Film(tracks, sampling), first
    leeway = max(1e-9, 4 * np.spacing(np.abs(film.times).max()))  # A date is a large number of seconds.
    for number, time in enumerate(film.times.tolist()):
        if due - leeway <= (elapsed := time - film.start) <= last + leeway:
            due = elapsed + every
            yield from (film.moment(number, group) for group in range(len(tracks.group_names)))


class Film:
    """A recording as numbered frames. Animals that have clocks of their own are brought to common ones."""

    def __init__(self, tracks: Tracks, sampling: Sampling) -> None:
        self._tracks, self._span = tracks, sampling.span
        times, frames = np.unique(tracks.times, return_inverse=True)
        animals = np.unique(tracks.ids * len(tracks.group_names) + tracks.groups, return_inverse=True)[1]
        self._resampler = (
            None if tracks.has_one_clock else Resampler.if_needed(tracks, times, frames, animals, self._span)
        )
        self._numbers = self._resampler.frames if self._resampler else range(len(times))
        self.start, self.times = float(times[0]), times[self._numbers]
        steps = np.diff(self.times)
        # Times that are rounded make uneven steps, whose mean is still right.
        self.fps = 1 / steps[steps < 1.5 * np.median(steps)].mean() if len(steps) else 1.0
        self._lag = lag_in_frames(sampling.lag, self.fps, self._span)
        self._period = Vec(*(each or np.inf for each in tracks.wrap))
        self._velocities = (
            _differences(tracks, animals * (len(times) + 2 * self._span) + frames, self._span)
            if tracks.velocities is None
            else tracks.velocities
        )
        self._order = np.lexsort((*tracks.positions.T, tracks.groups, frames))
        self._starts = np.searchsorted(frames[self._order], np.arange(len(times) + 1))
        self._frame = functools.lru_cache(_MOST_FRAMES_KEPT)(self._read_frame)
        self._all_rows = functools.lru_cache(_MOST_FRAMES_KEPT)(self._read_rows)

    def history(self, number: int, group: int) -> History:
        back = functools.partial(self._frames_back, number)
        return History(
            lambda step: self._frame(number + step, group),
            back,
            self._period,
            self._span,
            self._lag,
            self.fps,
        )

    def moment(self, number: int, group: int) -> Moment:
        tracks, history = self._tracks, self.history(number, group)
        rows, places, speeds = self._rows(number, group)
        states, name = None if tracks.states is None else tracks.states[rows], tracks.group_names[group]
        return Moment(
            float(self.times[number]),
            name,
            tracks.ids[rows],
            places,
            speeds,
            states,
            tracks.state_names,
            None,
            history,
        )

    def _rows(self, number: int, group: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, places, speeds = self._all_rows(number)
        is_in = self._tracks.groups[rows] == group
        return rows[is_in], places[is_in], speeds[is_in]

    def _read_rows(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        frame = self._numbers[number]
        if self._resampler:
            return self._resampler.at(frame)
        rows = self._order[self._starts[frame] : self._starts[frame + 1]]
        return rows, self._tracks.positions[rows], self._velocities[rows]

    def _read_frame(self, number: int, group: int) -> Frame | None:
        if not 0 <= number < len(self.times):
            return None
        rows, places, _ = self._rows(number, group)
        order = np.argsort(self._tracks.ids[rows])
        return Frame(float(self.times[number]), self._tracks.ids[rows][order], places[order])

    def _frames_back(self, number: int, seconds: float) -> int | None:
        wanted = self.times[number] - seconds
        found = int(np.searchsorted(self.times, wanted - 0.5 / self.fps))
        return found - number if self.times[found] - wanted <= 0.5 / self.fps else None


def _differences(tracks: Tracks, keys: np.ndarray, span: int) -> np.ndarray:
    """Velocities over `span` frames each way, and NaN where the animal wasn't seen at both ends.

    `keys` count each animal's frames, and lie far apart for different animals.
    """
    order = np.argsort(keys)
    before, after = (
        order[np.minimum(np.searchsorted(keys[order], keys + step), len(keys) - 1)] for step in (-span, span)
    )
    is_known = (keys[before] == keys - span) & (keys[after] == keys + span)
    lasts = np.where(is_known, tracks.times[after] - tracks.times[before], np.nan)
    return (tracks.positions[after] - tracks.positions[before]) / lasts[:, None]
