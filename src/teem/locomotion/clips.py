"""Which animation shows."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, U8s
from teem.engine.native.marks import inline
from teem.engine.runtime.table import Column
from teem.engine.vectors import HALF, ONE, ZERO, clamp
from teem.locomotion.animals import EFFORT, PHASE, POSTURE_WIDTH

CLIP_NAMES = ("flap", "glide", "climb", "idle", "take_off", "landing", "walk", "peck")
FLAP, GLIDE, CLIMB, IDLE, TAKE_OFF, LANDING, WALK, PECK = range(len(CLIP_NAMES))
PERCHED_CLIP_NAMES = ("step_left", "step_right", "preen", "stretch")
"""The further clips of a bird that lives on perches."""
STEP_LEFT, STEP_RIGHT, PREEN, STRETCH = range(len(CLIP_NAMES), len(CLIP_NAMES) + len(PERCHED_CLIP_NAMES))

LIFT_OFF_PHASE, TOUCHDOWN_PHASE = 0.25, 0.7
"""The phases of `take_off` and `landing` at which the feet leave and touch, in every body."""

TUCKED_PHASE = 0.75
"""The phase of `flap` at which the wings are drawn in. A bird holds it to stoop, or between bounds."""

FASTEST_SHOWN_BEAT = 12.0
"""Wings that beat more often than this in a second are a blur, whose clip plays at this rate."""

IDLE_LOOP_S = 4.0
STRIDE, RUNNING_STRIDE = 0.5, 1.2
"""How far a body goes in one loop of `walk` and of `run`, in its lengths."""
SIDE_STRIDE = 0.16
"""How far it goes in one loop of `step_left` or `step_right`."""
BOUND_CONTACT = 0.5
"""A body that bounds has no foot down after this phase of `run`, so the rest can last for any distance."""


class ClipBlend(NamedTuple):
    """Arrays with a row an animal."""

    clip: U8s
    """The uint8 number of the clip that mostly shows."""
    other: U8s
    """The number of the clip that is mixed in."""
    share: F32s
    """The other clip's share, in float32 from 0 to 0.5."""


ACT = Column("act", np.uint8)
"""A clip that plays alone, or `FLAP` to leave the choice to the animal's effort."""


@inline
def start_act(
    row: int, acts: np.ndarray, last_posture: np.ndarray, act: int, phase: float, effort: float
) -> None:
    if act != acts[row]:
        # Poses must not be drawn between the phases or the efforts of two clips.
        acts[row], last_posture[POSTURE_WIDTH * row + PHASE] = act, phase
        last_posture[POSTURE_WIDTH * row + EFFORT] = effort


@inline
def is_at_ease(act: int) -> bool:
    """Whether a bird that sits is free to start something else."""
    return act in (IDLE, PREEN, STRETCH)


@inline
def put_flying_clips(blends: ClipBlend, rank: int, effort: float, is_resting: bool, act: int) -> None:
    if act == FLAP:
        other = IDLE if is_resting else GLIDE if effort < 1 else CLIMB
        put_mixed(blends, rank, FLAP, other, min(abs(effort - ONE), ONE))
    elif act >= WALK:
        # On its feet, the effort fades from 2, standing, to 1 as it does something.
        put_mixed(blends, rank, act, IDLE, clamp(effort - ONE, ZERO, ONE))
    else:
        put_mixed(blends, rank, FLAP, act, ONE)


@inline
def put_mixed(blends: ClipBlend, rank: int, usual: int, other: int, share: float) -> None:
    """Blend the `usual` clip with a `share`, from 0 to 1, of an `other`."""
    blends.clip[rank], blends.other[rank] = other if share > HALF else usual, usual if share > HALF else other
    blends.share[rank] = min(share, ONE - share)
