"""The frames around a moment, which are the same thing in a recording and in a world that is watched."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from teem.engine.vectors import Vec, shortest_ways


class Frame(NamedTuple):
    """One group's animals that are in view, in id order."""

    time: float
    ids: np.ndarray
    positions: np.ndarray


class History(NamedTuple):
    """Frames are counted from the moment's own, so earlier ones are below 0."""

    frame: Callable[[int], Frame | None]
    frames_back: Callable[[float], int | None]
    """The number of the frame that lies so many seconds back."""
    period: Vec
    span: int
    """Differences are taken over this many frames each way."""
    lag: int
    """Persistence compares headings that are this many frames apart."""
    fps: float
    center: int = 0
    """The frame that is sampled. A world has no later frames yet, so there it is an earlier one."""

    def sighting(self, number: int | None, ids: np.ndarray) -> tuple[float, np.ndarray]:
        """A frame's time, and some animals' places in it. What isn't known is NaN."""
        frame = None if number is None else self.frame(number)
        if frame is None or not len(frame.ids):
            return np.nan, np.full((len(ids), 3), np.nan)
        rows = np.minimum(np.searchsorted(frame.ids, ids), len(frame.ids) - 1)
        return frame.time, np.where((frame.ids[rows] == ids)[:, None], frame.positions[rows], np.nan)

    def velocity(self, early: tuple[float, np.ndarray], late: tuple[float, np.ndarray]) -> np.ndarray:
        ways = late[1] - early[1]
        return (shortest_ways(ways, self.period) if min(self.period) < np.inf else ways) / (
            late[0] - early[0]
        )


def lag_in_frames(seconds: float, fps: float, span: int) -> int:
    """Headings that share frames would seem alike by that alone."""
    return max(round(seconds * fps), 2 * span)


def frames_sampled(span: int, lag: int) -> tuple[int, ...]:
    """Those that `samples_of` reads, counted from the center."""
    return -2 * span, -span, 0, span, 2 * span, -lag - span, -lag + span
