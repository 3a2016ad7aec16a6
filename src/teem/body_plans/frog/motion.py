"""How a frog holds itself in each pose of each clip."""

from typing import Any, NamedTuple

import numpy as np

from teem.body_plans.frog import FOOT_DEPTH
from teem.locomotion.clips import STRIDE
from teem.meshes.clips import ease
from teem.meshes.gaits import step
from teem.meshes.postures import LOOP, ONCE, pulse, sway

_SITTING = 24.0


class Posture(NamedTuple):
    """Lengths are in body lengths, and angles in degrees. Feet go left and right fore, and then hind."""

    pitch: Any = _SITTING
    ahead: Any = 0.0
    throat: Any = 0.0  # how far it swells, up to 1
    kick: Any = 0.0  # from 0, with the hind legs folded, to 1, with them straight behind
    arms_back: Any = 0.0  # from 0, on the ground, to 1, along the flanks
    feet_ahead: Any = 0.0
    feet_lift: Any = 0.0
    sunk: Any = 0.0  # how far the whole body is lowered into the water


def clips() -> dict[str, Posture]:
    ahead, lift = step(LOOP, STRIDE, 20 / 32, np.array([0, 0.5, 0.5, 0]))
    snap, stroke = pulse(0.25, 0.6, LOOP, 0.35), ease(0, 0.22, LOOP) * ease(1, 0.55, LOOP)
    afloat = Posture(pitch=13, sunk=FOOT_DEPTH + 0.05, feet_lift=0.1)
    return {
        "idle": Posture(throat=0.3 * sway(3, LOOP) ** 2 + 0.7 * pulse(0.55, 0.8, LOOP)),
        "peck": Posture(pitch=_SITTING - 26 * snap, ahead=0.16 * snap, throat=pulse(0.6, 0.95, LOOP)),
        "walk": Posture(pitch=14 + sway(2, LOOP), feet_ahead=ahead, feet_lift=0.07 * lift),
        "leap": Posture(
            pitch=_SITTING + 8 * pulse(0, 0.4, ONCE) - 38 * pulse(0.25, 1, ONCE, 0.45),
            kick=ease(0, 0.16, ONCE) * ease(1, 0.62, ONCE),
            arms_back=pulse(0, 0.72, ONCE, 0.35),
            feet_ahead=0.14 * pulse(0.45, 1, ONCE) * np.array([1, 1, 0, 0]),
        ),
        "coast": afloat._replace(kick=0.5 + 0.04 * sway(1, LOOP), arms_back=0.2),
        "swim": afloat._replace(pitch=8, kick=0.12 + 0.88 * stroke, arms_back=0.5 + 0.5 * stroke),
    }
