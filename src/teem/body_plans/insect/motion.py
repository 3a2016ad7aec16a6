"""How an insect holds itself in each pose of each clip."""

from typing import Any, NamedTuple

import numpy as np

from teem.body_plans.insect import InsectBuild
from teem.locomotion.clips import STRIDE
from teem.meshes.gaits import step
from teem.meshes.postures import LOOP, pulse, sway

_TRIPODS = np.array([0, 0.5, 0, 0.5, 0, 0.5])
_SIDES = np.array([0, 0.3])


class Posture(NamedTuple):
    """Lengths are in body lengths, and angles in degrees. Feet go from front to rear on each side."""

    flying: Any = 0.0
    lit: Any = 0.0
    head_pitch: Any = 0.0
    head_turn: Any = 0.0
    abdomen_drop: Any = 0.0
    feelers: Any = 0.0  # how far the left and the right antenna are raised
    feet_ahead: Any = 0.0
    feet_lift: Any = 0.0


def clips(build: InsectBuild) -> dict[str, Posture]:
    idle = Posture(
        head_turn=12 * sway(1, LOOP), abdomen_drop=1.5 * sway(4, LOOP), feelers=16 * sway(3, LOOP, _SIDES)
    )
    if build.wings:
        flap = Posture(flying=1, abdomen_drop=build.droop)
        return {"flap": flap, "idle": idle} | ({"flash": flap._replace(lit=1)} if build.lantern else {})
    down, (ahead, lift) = pulse(0, 1, LOOP, 0.25), step(LOOP, STRIDE, 0.5, _TRIPODS)
    return {
        "idle": idle,
        "peck": Posture(
            head_pitch=down * (-28 + 7 * sway(4, LOOP)), feelers=down * (30 + 12 * sway(3, LOOP, _SIDES))
        ),
        "walk": Posture(feelers=10 * sway(1, LOOP, _SIDES), feet_ahead=ahead, feet_lift=0.07 * lift),
    }
