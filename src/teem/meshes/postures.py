"""Postures: named tuples of the numbers that say how a body holds itself, and their curves over a clip."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from teem.meshes.clips import POSES_PER_CLIP, ease, phases

Posture = TypeVar("Posture", bound=tuple[Any, ...])

LOOP, ONCE = phases("idle")[:, None], phases("leap")[:, None]
"""The phases of a loop and of a clip that plays once, as columns, which broadcast over legs."""


def stacked(clips: Iterable[Posture]) -> Posture:
    """One posture for all clips. Each field is (clips, poses, 1), or (clips, poses, legs) if legs differ."""
    postures, column = list(clips), np.zeros((POSES_PER_CLIP, 1))
    fields = (np.array(np.broadcast_arrays(column, *each)[1:], float) for each in zip(*postures, strict=True))
    return type(postures[0])(*fields)


def pulse(start: float, end: float, phase: np.ndarray, ramp: float = 0.5) -> np.ndarray:
    """From 0 up to 1 and back, between two phases. Each way takes a share `ramp` of the time."""
    slope = ramp * (end - start)
    return ease(start, start + slope, phase) * ease(end, end - slope, phase)


def sway(cycles: float, phase: np.ndarray, lag: Any = 0.0) -> np.ndarray:
    """A sine with so many cycles in a loop, which is late by a share `lag` of one."""
    return np.sin(2 * np.pi * (cycles * phase - lag))
