"""The clips that a body may have, and what stands in for those that it lacks."""

from collections.abc import Sequence

import numpy as np

from teem.locomotion.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE

POSES_PER_CLIP = 32
PLAYED_ONCE = ("take_off", "landing", "leap")

_STAND_INS = {
    "flap": ("swim",),
    "glide": ("coast", "flap", "swim"),
    "climb": ("flap", "swim"),
    "idle": ("coast", "glide"),
    "take_off": ("climb", "flap", "swim"),
    "landing": ("flap", "coast", "swim"),
    "walk": ("idle", "coast"),
    "peck": ("idle", "coast"),
    "step_left": ("walk", "idle", "coast"),
    "step_right": ("walk", "idle", "coast"),
    "preen": ("idle", "coast", "glide"),
    "stretch": ("idle", "coast", "glide"),
    "run": ("walk", "flap"),
    "reverse": ("walk", "idle", "coast"),
    "leap": ("flap", "run", "walk"),
    "hide": ("idle", "coast", "glide"),
    "dabble": ("coast", "peck", "idle"),
    "flash": ("flap", "swim"),
    "swim": ("flap", "walk"),
    "coast": ("glide", "swim", "flap"),
    "turn_left": ("swim", "flap"),
    "turn_right": ("swim", "flap"),
}


def clip_index(name: str, clip_names: Sequence[str]) -> int:
    """The clip itself, or else the likest that there is, or else the first."""
    return next(
        (clip_names.index(clip) for clip in (name, *_STAND_INS.get(name, ())) if clip in clip_names), 0
    )


def phases(clip: str, count: int = POSES_PER_CLIP) -> np.ndarray:
    """The phase of each pose. A loop stops short of 1, where it starts over."""
    return np.linspace(0, 1, count, endpoint=clip in PLAYED_ONCE)


def ease(start: float, end: float, values: np.ndarray) -> np.ndarray:
    """A smooth step from 0 at `start` to 1 at `end`, which may come first."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def take_off_beats(phase: np.ndarray) -> np.ndarray:
    """The wing beat's phase: raised until the feet leave, and then two beats."""
    return 2 * np.maximum(phase - LIFT_OFF_PHASE, 0) / (1 - LIFT_OFF_PHASE)


def landing_beats(phase: np.ndarray) -> np.ndarray:
    """The wing beat's phase: two beats, and then raised once the feet are down."""
    return 2 * np.minimum(phase / TOUCHDOWN_PHASE, 1)
