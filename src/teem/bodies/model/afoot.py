"""A walker's model as clips: sized as it stands, with its feet on the ground."""

import numpy as np

from teem.body_plans import BODY_PLANS
from teem.meshes.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, ease, phases
from teem.species.body import Body, build_of, foot_depth_of

_GAITS = ("walk", "run", "reverse")
_ON_THE_GROUND = ("idle", "peck", "hide", *_GAITS)
_AFLOAT = ("coast", "swim", "dabble")
_SUBMERGED = 0.4  # the share of a floating body's height


def standing_pose(clips: dict[str, np.ndarray], rest: np.ndarray) -> np.ndarray:
    """The best that the file has. Its pose at rest comes last, since that may have the limbs spread."""
    for clip in ("idle", "peck", "leap"):
        if clip in clips:
            return clips[clip][0]
    for clip in _GAITS:
        if clip in clips:
            poses = clips[clip]
            return poses[np.abs(poses - poses.mean(axis=0)).sum(axis=(1, 2)).argmin()]
    return rest


def afoot(
    clips: dict[str, np.ndarray], standing: np.ndarray, body: Body, poses: int
) -> dict[str, np.ndarray]:
    """The file's clips and those that follow from them, in meters from the body's center, `idle` first."""
    clips = {"idle": np.tile(standing, (poses, 1, 1))} | clips
    if "run" in clips:
        clips.setdefault("walk", clips["run"])
    if "walk" in clips:
        clips.setdefault("reverse", np.roll(clips["walk"][::-1], 1, axis=0))
    if floats := BODY_PLANS[body.shape].floats(build_of(body)):
        clips.setdefault("coast", clips["idle"])
        clips.setdefault("swim", clips.get("walk", clips["idle"]))

    length, width, height = np.ptp(standing, axis=0)
    # One that is wider than it is long has its legs or its wings spread.
    scale = max(body.length, body.span) / width if width > length else body.length / (length or height or 1)
    soles = np.append((standing.min(axis=0) + standing.max(axis=0))[:2] / 2, standing[:, 2].min())
    middle = standing.mean(axis=0) - soles
    placed = {}
    for clip, own in clips.items():
        held = _on_the_ground(own, clip, middle) if clip in _ON_THE_GROUND else _held(own, clip, middle)
        sunk = _SUBMERGED * height * (floats and clip in _AFLOAT)
        placed[clip] = held * scale - (0, 0, sunk * scale + foot_depth_of(body))
    return placed


def _on_the_ground(poses: np.ndarray, clip: str, middle: np.ndarray) -> np.ndarray:
    # A runner is in the air for most of its stride.
    ground = np.quantile(poses[..., 2].min(axis=1), 0.1 if clip == "run" else 0.5)
    center = poses.mean(axis=(0, 1)) if clip in _GAITS else poses[0].mean(axis=0)
    return poses - np.append((center - middle)[:2], ground)


def _held(poses: np.ndarray, clip: str, middle: np.ndarray) -> np.ndarray:
    """Without the file's own flight path, since the simulation moves the body."""
    held = poses - poses.mean(axis=1, keepdims=True) + middle
    phase = phases(clip, len(poses))[:, None]
    if clip in ("take_off", "leap"):
        held[..., 2] -= held[0, :, 2].min() * ease(1, LIFT_OFF_PHASE, phase)
    if clip in ("landing", "leap"):
        held[..., 2] -= held[-1, :, 2].min() * ease(0, TOUCHDOWN_PHASE, phase)
    return held
