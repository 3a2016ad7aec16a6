"""Looking into the future for an animal that takes off. A world repeats itself, so a copy can run ahead."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from teem.export.playback import Playback, events_between
from teem.simulation.events import Events
from teem.simulation.world import World

LEAD_S = 1.5
"""How long an animal is watched before it leaves."""
HORIZON_S = 60.0
_STRIDE_S = 1.0
_LEAST_NOTICE_S = 0.75


class Takeoff(NamedTuple):
    animal: int
    time: float


def next_takeoff(copy: World, near: np.ndarray, is_cancelled: Callable[[], bool]) -> Takeoff | None:
    """The nearest of the animals that leave within a second of the first. It runs `copy` on."""
    end = copy.time + HORIZON_S
    copy.run(_LEAST_NOTICE_S)
    while copy.time < end and not is_cancelled():
        copy.run(_STRIDE_S)
        if takeoff := _nearest(copy.events, near):
            return takeoff
    return None


def next_baked_takeoff(playback: Playback, near: np.ndarray) -> Takeoff | None:
    """As `next_takeoff`, from a bake's events."""
    starts = playback.elapsed + np.arange(_LEAST_NOTICE_S, HORIZON_S, _STRIDE_S)
    found = (_nearest(events_between(playback, start, start + _STRIDE_S), near) for start in starts)
    return next(filter(None, found), None)


def _nearest(events: Events, near: np.ndarray) -> Takeoff | None:
    rows = np.flatnonzero(events.kind == "took_off")
    if not len(rows):
        return None
    row = rows[np.linalg.norm(events.position[rows] - near, axis=1).argmin()]
    return Takeoff(int(events.id[row]), float(events.time[row]))
