"""How a small mammal holds itself in each pose of each clip."""

from typing import Any, NamedTuple

import numpy as np

from teem.body_plans.quadruped import QuadrupedBuild
from teem.locomotion.clips import BOUND_CONTACT, RUNNING_STRIDE, STRIDE
from teem.meshes.clips import ease
from teem.meshes.gaits import step
from teem.meshes.postures import LOOP, ONCE, pulse, sway

_IS_HIND = np.array([0, 0, 1, 1])
_TROT = np.array([0, 0.5, 0.5, 0])
_RUN_CONTACT = 7 / 32


class Posture(NamedTuple):
    """Lengths are in body lengths, and angles in degrees. Feet go left and right fore, and then hind."""

    fore_ahead: Any = 0.0  # of the shoulders
    fore_rise: Any = 0.0
    hind_ahead: Any = 0.0  # of the hips
    hind_rise: Any = 0.0
    arch: Any = 0.0  # of the back's middle
    head_drop: Any = 0.0  # from 0 to 1, where the mouth is at the ground
    head_pitch: Any = 0.0
    head_turn: Any = 0.0
    ears_back: Any = 0.0  # left and right
    tail_lift: Any = 0.0
    tail_wave: Any = 0.0  # the phase of the curve that runs down the tail
    feet_ahead: Any = 0.0
    feet_lift: Any = 0.0
    toes_down: Any = 0.0
    sunk: Any = 0.0  # how far the whole body is lowered into the water


def clips(build: QuadrupedBuild) -> dict[str, Posture]:
    return {
        "idle": _idle(),
        "peck": _graze() if build.hops else _nibble(),
        "walk": _hop() if build.hops else _trot(),
        "run": _bound(build),
        "leap": _leap(build),
        "coast": _afloat(build, 0.3),
        "swim": _afloat(build, 1.0),
    }


def _idle() -> Posture:
    """It breathes, lifts its nose to sniff to each side, and flicks one ear and then the other."""
    left, right = pulse(0.08, 0.42, LOOP, 0.25), pulse(0.52, 0.9, LOOP, 0.25)
    return Posture(
        fore_rise=0.025 * right,
        arch=0.004 * sway(4, LOOP),
        head_pitch=8 * left + 18 * right + 2.5 * (left + right) * sway(12, LOOP),
        head_turn=28 * left - 22 * right,
        ears_back=30 * np.hstack([pulse(0.4, 0.54, LOOP), pulse(0.82, 0.98, LOOP)]),
        tail_wave=0.08 * sway(1, LOOP),
    )


def _graze() -> Posture:
    down = pulse(0, 1, LOOP, 0.22)
    return Posture(
        fore_ahead=0.02 * down,
        fore_rise=-0.04 * down,
        head_drop=down * (0.96 + 0.04 * sway(5, LOOP)),
        head_pitch=-22 * down,
        ears_back=20 * down,
    )


def _nibble() -> Posture:
    """It sits back, and holds its food up to its mouth."""
    up, is_fore = pulse(0, 1, LOOP, 0.2), 1 - _IS_HIND
    return Posture(
        fore_ahead=-0.07 * up,
        fore_rise=0.13 * up,
        arch=0.04 * up,
        head_pitch=up * (-20 + 4 * sway(6, LOOP)),
        feet_ahead=0.06 * up * is_fore,
        feet_lift=0.17 * up * is_fore,
        toes_down=-25 * up * is_fore,
    )


def _trot() -> Posture:
    ahead, lift = step(LOOP, STRIDE, 0.5, _TROT)
    return Posture(
        fore_rise=0.012 + 0.004 * sway(2, LOOP),
        hind_rise=0.02 - 0.004 * sway(2, LOOP),
        head_turn=3 * sway(1, LOOP),
        tail_lift=3,
        tail_wave=LOOP,
        feet_ahead=ahead,
        feet_lift=0.05 * lift,
        toes_down=25 * lift**2,
    )


def _hop() -> Posture:
    """The forefeet step out, and the hind feet catch up together."""
    ahead, lift = step(LOOP, STRIDE, 20 / 32, np.array([12, 14, 28, 28]) / 32)
    fore, hind = ahead[:, :2].mean(axis=1, keepdims=True), ahead[:, 2:3]
    return Posture(
        fore_ahead=0.45 * fore,
        fore_rise=0.045 * pulse(0, 0.5, LOOP),
        hind_ahead=0.5 * hind,
        hind_rise=0.1 * pulse(0.36, 1, LOOP),
        arch=0.12 * (hind - fore),
        ears_back=8 + 8 * sway(1, LOOP),
        feet_ahead=ahead,
        feet_lift=0.06 * lift,
        toes_down=35 * lift**2,
    )


def _bound(build: QuadrupedBuild) -> Posture:
    """It lands on its forefeet, gathers itself, pushes off with its hind feet, and flies stretched out."""
    ahead, lift = step(LOOP, RUNNING_STRIDE, _RUN_CONTACT, _IS_HIND * (BOUND_CONTACT - _RUN_CONTACT))
    stretch, bounce = -sway(1, LOOP), 0.2 * build.girth
    fore, hind = bounce * (1 + sway(1, LOOP, 0.38)), bounce * (1.2 + sway(1, LOOP, 0.64))
    return Posture(
        fore_ahead=0.04 * stretch,
        fore_rise=fore,
        hind_ahead=-0.055 * stretch,
        hind_rise=hind,
        arch=0.01 - 0.012 * stretch,
        head_drop=0.15,
        head_pitch=8,
        ears_back=38 + 8 * stretch,
        tail_lift=10 + 5 * sway(1, LOOP, 0.8),
        tail_wave=LOOP,
        feet_ahead=ahead + np.where(_IS_HIND, -0.3, 0.13) * lift**2 * np.maximum(stretch, 0),
        feet_lift=lift * (0.055 + np.where(_IS_HIND, 0.1 * hind, 0.6 * fore)),
        toes_down=lift**2 * np.where(_IS_HIND, 75 + 78 * stretch, 25 - 35 * stretch),
    )


def _leap(build: QuadrupedBuild) -> Posture:
    flying, tilt = pulse(0, 1, ONCE, 0.2), sway(1, ONCE)
    trailing = ease(0, 0.18, ONCE) * ease(0.95, 0.55, ONCE)
    return Posture(
        fore_ahead=0.04 * flying,
        fore_rise=0.07 * tilt,
        hind_ahead=-0.05 * trailing,
        hind_rise=-0.05 * tilt * (tilt < 0),
        arch=0.01 * flying,
        ears_back=40 * flying,
        tail_lift=14 * flying,
        feet_ahead=np.where(_IS_HIND, -0.46 * trailing, 0.24 * pulse(0.1, 1, ONCE, 0.3)),
        feet_lift=0.2 * build.girth * flying + 0.07 * tilt * (1 - _IS_HIND) * flying,
        toes_down=155 * trailing * _IS_HIND,
    )


def _afloat(build: QuadrupedBuild, effort: float) -> Posture:
    """It paddles with its nose held up."""
    return Posture(
        fore_rise=0.04,
        hind_rise=-0.02,
        head_pitch=22,
        ears_back=20,
        tail_lift=12,
        tail_wave=LOOP,
        feet_ahead=0.09 * effort * sway(1, LOOP, _TROT),
        feet_lift=0.03 + 0.03 * effort * sway(1, LOOP, _TROT - 0.25),
        toes_down=50,
        sunk=1.25 * build.girth + build.legs,
    )
