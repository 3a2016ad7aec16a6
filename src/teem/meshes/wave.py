"""Swimming: a wave that travels down any mesh that faces +X, and bends it without stretching."""

import numpy as np

from teem.meshes.clips import POSES_PER_CLIP, phases
from teem.meshes.parts import vectors

CLIPS = ("swim", "coast", "turn_left", "turn_right")

# For each clip, its share of the full beat, and the angle between nose and tail in degrees.
_EFFORTS = (1.0, 0.15, 0.55, 0.55)
_TURNS = (0.0, 0.0, 65.0, -65.0)
_WAVELENGTH = 1.0  # body lengths
_PIVOT = 24  # the joint that keeps its place
_SPINE = np.linspace(0, 1, 65)


def swimming(
    positions: np.ndarray, nose: float, length: float, sweep: float, poses: int = POSES_PER_CLIP
) -> np.ndarray:
    """(clips, poses, vertices, 3). The tail's tip swings through `sweep` body lengths."""
    effort = np.array(_EFFORTS)[:, None, None]
    # The swing is least just behind the head, and grows toward the tail.
    envelope = sweep / 2 * (0.16 - 0.7 * _SPINE + 1.54 * _SPINE**2)
    aside = effort * envelope * np.sin(2 * np.pi * (phases("swim", poses)[:, None] - _SPINE / _WAVELENGTH))
    return _along_spine(positions, nose, length, aside, np.array(_TURNS)[:, None, None])


def turning(poses: np.ndarray, nose: float, length: float, clip: str) -> np.ndarray:
    """(poses, vertices, 3) that already swim, bent as in one of the turning clips."""
    turn = np.array(_TURNS[CLIPS.index(clip)])
    return _along_spine(poses, nose, length, np.zeros_like(_SPINE), turn)


def _along_spine(
    positions: np.ndarray, nose: float, length: float, aside: np.ndarray, turn: np.ndarray
) -> np.ndarray:
    # Seen from above, the spine lies in the complex plane x + iy.
    slope = np.arcsin(np.clip(np.gradient(aside, _SPINE, axis=-1), -0.95, 0.95))
    ahead = np.exp(-1j * (slope + np.radians(turn) * (_SPINE - _SPINE[_PIVOT])))
    joints = -(np.cumsum(ahead, axis=-1) - ahead / 2) * _SPINE[1]
    joints += 1j * aside[..., _PIVOT, None] - _SPINE[_PIVOT] - joints[..., _PIVOT, None]
    place = (nose - positions[..., 0]) / length / _SPINE[1]
    joint = np.clip(place.astype(int), 0, len(_SPINE) - 2)

    def between(values: np.ndarray) -> np.ndarray:
        return values[..., joint] + (place - joint) * (values[..., joint + 1] - values[..., joint])

    top_view = nose + length * between(joints) + 1j * positions[..., 1] * between(ahead)
    return vectors(top_view.real, top_view.imag, positions[..., 2])
