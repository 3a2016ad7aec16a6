"""Where the animals have just been."""

import collections
import math
from typing import NamedTuple

import numpy as np

from teem.render.camera.animal_finder import Drawables

TRAIL_S = 6.0
_LEAST_INTERVAL_S = 1 / 32
_MOST_REMEMBERED = 6000  # animals, those nearest the eye
_LONGEST_GAP_S = 1.5
_WRAP_IN_TOP_SPEEDS = 3.0


class _Sample(NamedTuple):
    time: float
    ids: np.ndarray
    positions: np.ndarray


class Trails:
    """Recent positions of more animals than are shown, so a newly chosen one has its whole path at once."""

    def __init__(self) -> None:
        self._samples: collections.deque[_Sample] = collections.deque()

    def note(self, drawables: Drawables, time: float, eye: np.ndarray) -> None:
        samples = self._samples
        wait = time - samples[-1].time if samples else math.inf
        if not 0 <= wait <= _LONGEST_GAP_S:
            samples.clear()
        elif wait < _LEAST_INTERVAL_S:
            return
        if not drawables:
            return
        ids = np.concatenate([drawable.poses.ids for drawable in drawables.values()])
        positions = np.concatenate([drawable.poses.position for drawable in drawables.values()])
        rows = np.arange(len(ids))
        if len(ids) > _MOST_REMEMBERED:
            rows = np.argpartition(np.linalg.norm(positions - eye, axis=1), _MOST_REMEMBERED)
        rows = rows[:_MOST_REMEMBERED]
        rows = rows[np.argsort(ids[rows])]
        samples.append(_Sample(time, ids[rows], positions[rows]))
        while samples[0].time < time - TRAIL_S:
            samples.popleft()

    def beads(self, animal: int, interval: float, top_speed: float) -> tuple[np.ndarray, np.ndarray]:
        """Times at whole multiples of `interval`, so that beads stay put, and its (n, 3) places then."""
        times, places = self._track(animal)
        if len(times) < 2:
            return np.empty(0), np.empty((0, 3))
        when = np.arange(math.ceil(times[0] / interval), math.floor(times[-1] / interval) + 1) * interval
        speeds = np.linalg.norm(np.diff(places, axis=0), axis=1) / np.diff(times)
        # Nothing lies between the two sides of a wrapped box.
        legs = np.searchsorted(times, when).clip(1, len(speeds)) - 1
        when = when[speeds[legs] < _WRAP_IN_TOP_SPEEDS * top_speed]
        return when, np.column_stack([np.interp(when, times, axis) for axis in places.T])

    def _track(self, animal: int) -> tuple[np.ndarray, np.ndarray]:
        times, places = [], []
        for time, ids, positions in reversed(self._samples):
            row = ids.searchsorted(animal)
            if row == len(ids) or ids[row] != animal:
                break
            times.append(time)
            places.append(positions[row])
        return np.array(times[::-1]), np.array(places[::-1])
