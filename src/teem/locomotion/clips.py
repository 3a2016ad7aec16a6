"""Which animation shows."""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.runtime.table import Column
from teem.locomotion.animals import PHASE, POSTURE_WIDTH

CLIP_NAMES = ("flap", "glide", "climb", "idle", "take_off", "landing", "walk", "peck")
FLAP, GLIDE, CLIMB, IDLE, TAKE_OFF, LANDING, WALK, PECK = range(len(CLIP_NAMES))

LIFT_OFF_PHASE, TOUCHDOWN_PHASE = 0.25, 0.7
"""The phases of `take_off` and `landing` at which the feet leave and touch, in every body."""

IDLE_LOOP_S = 4.0


class ClipBlend(NamedTuple):
    """Arrays with a row an animal."""

    clip: np.ndarray
    """The uint8 number of the clip that mostly shows."""
    other: np.ndarray
    """The number of the clip that is mixed in."""
    share: np.ndarray
    """The other clip's share, in float32 from 0 to 0.5."""


ACT = Column("act", np.uint8)
"""A clip that plays alone, or `FLAP` to leave the choice to the animal's effort."""


@inline
def start_act(row: int, acts: np.ndarray, last_posture: np.ndarray, act: int, phase: float) -> None:
    if act != acts[row]:
        # Poses must not be drawn between the phases of two clips.
        acts[row], last_posture[POSTURE_WIDTH * row + PHASE] = act, phase


def clips_of(effort: np.ndarray, is_resting: np.ndarray, acts: np.ndarray | None) -> ClipBlend:
    other = np.where(is_resting, IDLE, np.where(effort < 1, GLIDE, CLIMB)).astype(np.uint8)
    share = np.minimum(np.abs(effort - 1), 1)
    if acts is not None:
        other, share = np.where(acts == FLAP, other, acts), np.where(acts == FLAP, share, np.float32(1))
    return mixed(np.uint8(FLAP), other, share)


def mixed(usual: np.uint8, other: np.ndarray, share: np.ndarray) -> ClipBlend:
    """Blend the `usual` clip with a `share`, from 0 to 1, of each animal's `other`."""
    return ClipBlend(
        np.where(share > 0.5, other, usual),
        np.where(share > 0.5, usual, other),
        np.minimum(share, 1 - share),
    )
