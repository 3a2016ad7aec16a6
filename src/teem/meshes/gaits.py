"""Where a foot is during a gait, so that it doesn't slide while the body moves on evenly."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.meshes.clips import ease


class Step(NamedTuple):
    ahead: np.ndarray
    """How far the foot is ahead of its usual place, in the units of the stride."""
    lift: np.ndarray
    """From 0, on the ground, to 1 at the top of its swing."""


def step(phase: np.ndarray, stride: float, contact: float, lands: ArrayLike, *, easing: float = 1.0) -> Step:
    """A foot that comes down at the phase `lands`, and stays for a share `contact` of the loop.

    Both should be whole numbers of poses, since poses are joined by straight lines. With an `easing` of 1
    the foot gathers speed over the ground from nothing, and with 0 it swings at one speed.
    """
    since = (phase - np.asarray(lands)) % 1
    swung = np.maximum(since - contact, 0) / (1 - contact)
    gained = swung + easing * (ease(0, 1, swung) - swung)
    # The root makes the foot clear the ground by the first pose of its swing.
    return Step(stride * (contact / 2 - since + gained), np.sqrt(np.sin(np.pi * swung)))
