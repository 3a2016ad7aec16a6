"""Each group at each moment, from a running world or from tracks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from teem.engine.vectors import NO_PERIOD, Vec
from teem.measure.clocks import Resampler
from teem.readers.tracking.sightings import Tracks
from teem.simulation.world import World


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


def of_world(
    world: World, seconds: float, every: float, progress: Callable[[int, int], object] | None
) -> Iterator[Moment]:
    step = max(1, round(every * world.tick_rate))
    total = round(seconds * world.tick_rate) // step + 1
    for done in range(total):
        world.run(bool(done) * step / world.tick_rate)
        for name, group in world.groups.items():
            arrays = group.ids, np.array(group.positions), group.velocities, group.states
            yield Moment(world.time, name, *arrays, group.state_names, world)
        if progress:
            progress(done + 1, total)


def of_tracks(tracks: Tracks, span: int, first: float, last: float, every: float) -> Iterator[Moment]:
    """The moments of a recording between two times, in seconds from its start."""
    times, frames = np.unique(tracks.times, return_inverse=True)
    animals = np.unique(tracks.ids * len(tracks.group_names) + tracks.groups, return_inverse=True)[1]
    resampler = None if tracks.has_one_clock else Resampler.if_needed(tracks, times, frames, animals, span)
    velocities = tracks.velocities
    if velocities is None:
        velocities = _differences(tracks, animals * (len(times) + 2 * span) + frames, span)
    order = np.lexsort((*tracks.positions.T, tracks.groups, frames))
    starts, due = np.searchsorted(frames[order], np.arange(len(times) + 1)), first
    leeway = max(1e-9, 4 * np.spacing(np.abs(times).max()))  # A date is a large number of seconds.
    for frame in resampler.frames if resampler else range(len(times)):
        if not due - leeway <= (elapsed := times[frame] - times[0]) <= last + leeway:
            continue
        due = elapsed + every
        if resampler:
            everyone, places, speeds = resampler.at(frame)
        else:
            everyone = order[starts[frame] : starts[frame + 1]]
            places, speeds = tracks.positions[everyone], velocities[everyone]
        for group, name in enumerate(tracks.group_names):
            rows = everyone[is_in := tracks.groups[everyone] == group]
            states = None if tracks.states is None else tracks.states[rows]
            arrays = tracks.ids[rows], places[is_in], speeds[is_in], states
            yield Moment(float(times[frame]), name, *arrays, tracks.state_names)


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
