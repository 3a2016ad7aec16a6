"""Motion for a model that has none of its own. It faces +X, with its wings or its spine held straight."""

import warnings

import numpy as np

from teem.body_plans import BODY_PLANS
from teem.errors import TeemWarning
from teem.meshes import wave
from teem.meshes.clips import ease, phases
from teem.meshes.control_points import bend
from teem.meshes.parts import vectors
from teem.species.body import Body, build_of
from teem.species.body_model import Model

_EFFORTS = {"flap": 1.0, "glide": 0.03, "climb": 1.25}
_RAISED = np.radians(8)
_HINGE_SOFTNESS = 0.12  # of the half span
_TIP_LAG = 0.1  # of a beat
_CONTROL_PLACES = np.array([0.0, 0.4, 1.0])  # shoulder, wrist and tip, from the hinge outward
_CONTROL_SHARES = np.array([(0, -0.85, 0), (0.5, 0.3, 0.5), (1, 1, 1)])


def warn_of_unused_settings(body: Body, model: Model, has_own_beat: bool) -> None:
    given = [name for name in ("hinge", "stroke") if getattr(model, name) != Model.model_fields[name].default]
    if given and (has_own_beat or (model.animate or BODY_PLANS[body.shape].deformer) in ("wave", "still")):
        warnings.warn(
            f'{model.file}: {" and ".join(given)} can\'t apply without animate = "hinge" or '
            '"control_points"; set that, or leave it out',
            TeemWarning,
            stacklevel=2,
        )


def deformed(still: np.ndarray, body: Body, model: Model, poses: int) -> dict[str, np.ndarray]:
    """Clips of (poses, vertices, 3)."""
    plan = BODY_PLANS[body.shape]
    way = model.animate or plan.deformer
    length, span, _ = np.ptp(still, axis=0)
    if way == "wave" and length > 0:
        swimming = wave.swimming(still, still[:, 0].max(), length, plan.tail_sweep(build_of(body)), poses)
        return dict(zip(wave.CLIPS, swimming, strict=True))
    if way in ("wave", "still") or span == 0:
        return {"glide": np.tile(still, (poses, 1, 1))}
    beat = _hinged if way == "hinge" else _bent
    swing, phase = np.radians(model.stroke), phases("flap", poses)[:, None]
    return {clip: beat(still, model.hinge, effort * swing, phase) for clip, effort in _EFFORTS.items()}


def _hinged(still: np.ndarray, hinge: float, swing: float, phase: np.ndarray) -> np.ndarray:
    half_span = np.abs(still[:, 1]).max()
    x, y, z = still.T
    out = np.abs(y) / half_span
    beat = 2 * np.pi * (phase - _TIP_LAG * out)
    angle = (_RAISED + swing * np.cos(beat)) * ease(hinge, hinge + _HINGE_SOFTNESS, out)
    # Seen from ahead, each wing turns about its hinge in the plane |y| + iz.
    pivot = hinge * half_span + 1j * np.average(z, weights=out > hinge)
    front_view = pivot + (np.abs(y) + 1j * z - pivot) * np.exp(1j * angle)
    return vectors(x, np.sign(y) * front_view.real, front_view.imag)


def _bent(still: np.ndarray, hinge: float, swing: float, phase: np.ndarray) -> np.ndarray:
    half_span = np.abs(still[:, 1]).max()
    tip = still[np.abs(still[:, 1]).argmax()]
    points = vectors(tip[0] * _CONTROL_PLACES, half_span * (hinge + (1 - hinge) * _CONTROL_PLACES), tip[2])
    angle = swing * np.cos(2 * np.pi * (phase - _TIP_LAG * _CONTROL_PLACES))
    movements = vectors(0, np.cos(angle) - 1, np.sin(angle)) * _CONTROL_SHARES * (1 - hinge) * half_span
    mirror = (1, -1, 1)
    return bend(still, np.vstack([points, points * mirror]), np.hstack([movements, movements * mirror]))
