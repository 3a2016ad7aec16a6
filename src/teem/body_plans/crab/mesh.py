"""A crab, modeled in body lengths: a shell, eight legs, two claws, and eyes on stalks."""

from typing import Any, NamedTuple

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.crab import FOOT_DEPTH
from teem.locomotion.clips import STRIDE
from teem.meshes.clips import ease
from teem.meshes.gaits import step
from teem.meshes.hiding import with_hide
from teem.meshes.limbs import LARGE, SMALL, arched_leg, ball, chain, mix, moved, ovoid, paired, tube
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import Part, assemble, pitched, vectors, yawed
from teem.meshes.postures import LOOP, pulse, stacked, sway
from teem.meshes.table import Coat, PoseTable

_LAYOUT = Layout("body", "legs", "claw", "pincer", "eye")
_HIPS = np.array([(0.1, 0.38, -0.07), (-0.03, 0.38, -0.07), (-0.15, 0.34, -0.07), (-0.26, 0.26, -0.07)])
_FEET = np.array([(0.36, 0.94), (0.02, 1.0), (-0.32, 0.95), (-0.6, 0.72)])  # y in half spans
_LANDINGS = np.array([0, 0.5, 0, 0.5, 0.5, 0, 0.5, 0])
_CLAW_SIZES = (0.88, 1.12)


class _Posture(NamedTuple):
    """Lengths are in body lengths. Claws go left and right, and feet from front to rear on each side."""

    rise: Any = 0.0
    eyes_out: Any = 0.0
    claws_up: Any = 0.0  # 1 is raised, and below 0 it reaches for the ground
    claws_in: Any = 0.0  # 1 is at the mouth
    gape: Any = 0.6
    feet_left: Any = 0.0
    feet_lift: Any = 0.0


def pose_table(body: BodySpec[None]) -> PoseTable:
    coat, postures = _coat(body), _clips()
    held, levels = stacked(postures.values()), []
    half_span = float(np.clip(body.span / body.length / 2, 0.8, 2))
    for level in range(4):
        shell = ovoid((0.38, 0.49, 0.19), LARGE[level], _LAYOUT.tile("body"), taper=-0.2, boxy=0.8)
        upper = [shell]
        if level < 3:
            upper += paired(*(_claw(held, side, level) + _eye(held, side, level) for side in (0, 1)))
        parts = moved(upper, lambda points: points + vectors(0, 0, held.rise))
        parts += paired(*(_legs(held, side, half_span, level) for side in (0, 1)))
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return with_hide(PoseTable(tuple(postures), tuple(levels), body.foot_depth, coat, body.gloss))


def _clips() -> dict[str, _Posture]:
    def on_each(start: float, end: float, later: float) -> np.ndarray:
        return np.hstack([pulse(start, end, LOOP), pulse(start + later, end + later, LOOP)])

    ahead, lift = step(LOOP, STRIDE, 0.5, _LANDINGS)
    walk = _Posture(rise=0.04 + 0.01 * sway(2, LOOP), claws_up=0.25, feet_left=ahead, feet_lift=0.12 * lift)
    picking = on_each(0, 0.34, 0.42)
    return {
        "idle": _Posture(
            rise=0.012 * sway(2, LOOP),
            eyes_out=on_each(0.1, 0.26, 0.62),
            claws_up=on_each(0.28, 0.66, 0.04) * (0.4, 1),
            gape=0.6 + 0.4 * sway(3, LOOP),
        ),
        "peck": _Posture(
            claws_up=-0.58 * picking,
            claws_in=on_each(0.2, 0.58, 0.42),
            gape=0.6 - 0.6 * on_each(0.1, 0.56, 0.42),
        ),
        "walk": walk,
        "reverse": walk._replace(feet_left=-ahead),
    }


def _legs(held: _Posture, side: int, half_span: float, level: int) -> list[Part]:
    parts = []
    for leg in (0, 3) if level == 3 else range(4):
        column = slice(4 * side + leg, 4 * side + leg + 1)
        x, y = _FEET[leg] * (1, half_span)
        length = 1.32 * float(np.linalg.norm(_HIPS[leg] - (x, y, -FOOT_DEPTH)))
        foot = vectors(
            x, y + (1 - 2 * side) * held.feet_left[..., column], held.feet_lift[..., column] - FOOT_DEPTH
        )
        hip = _HIPS[leg] + vectors(0, 0, held.rise)
        parts.append(arched_leg(hip, foot, length, 0.052, level, _LAYOUT.tile("legs")))
    return parts


def _claw(held: _Posture, side: int, level: int) -> list[Part]:
    up, inward, gape = (each[..., [-side]] for each in (held.claws_up, held.claws_in, held.gape))
    size, tile = _CLAW_SIZES[side], _LAYOUT.tile("claw")
    shoulder, wrist = (
        np.array([0.18, 0.32, -0.08]),
        vectors(0.5 - 0.04 * inward, 0.5 - 0.06 * inward, -0.06 + 0.13 * up),
    )
    hand = [ball((0.14, 0, 0), (0.2, 0.095, 0.135), SMALL[level], tile)]
    if level < 2:
        finger = np.array(
            [(-0.06, 0, -0.01), (0.02, 0, 0), (0.14, 0, 0.012), (0.22, 0, -0.015), (0.28, 0, -0.06)]
        )
        rows, radii = ([0, 1, 4] if level else slice(None)), np.array([0, 0.056, 0.046, 0.03, 0])
        for joints in (
            pitched(finger, 0.6 * gape) + vectors(0.25, 0, 0.055),
            finger * (1, 1, -1) + (0.25, 0, -0.065),
        ):
            hand.append(
                tube(
                    joints[..., rows, :],
                    radii[rows],
                    3 if level else 5,
                    _LAYOUT.tile("pincer"),
                    across=(0, 1, 0),
                )
            )
    turn = -0.62 - 0.9 * inward + 0.5 * np.abs(up)
    hand = moved(hand, lambda points: wrist + yawed(pitched(size * points, 0.1 + 0.75 * up), turn))
    if level > 1:
        return hand
    elbow = mix(shoulder, wrist, 0.55) + np.array([-0.07, 0.14, 0])
    joints = chain(shoulder, mix(shoulder, elbow, 0.3), elbow, wrist, mix(elbow, wrist, 1.3))
    return [
        *hand,
        tube(joints, (0, 0.06, 0.078, 0.065, 0), 3 if level else 6, _LAYOUT.tile("legs"), across=(0, 0, 1)),
    ]


def _eye(held: _Posture, side: int, level: int) -> list[Part]:
    if level > 1:
        return []
    root, out = np.array([0.29, 0.15, 0.08]), held.eyes_out[..., [-side]]
    top = root + vectors(0.04, 0.03 + 0.12 * out, 0.23 - 0.12 * out)
    eye = ball(0, (0.05, 0.05, 0.068), SMALL[level + (level > 0)], _LAYOUT.tile("eye"))
    joints = chain(*(mix(root, top, share) for share in (-0.1, 0, 0.9, 1)))
    stalk = tube(joints, (0, 0.03, 0.024, 0), 3 if level else 5, _LAYOUT.tile("pincer"), across=(1, 0, 0))
    return [stalk, eye.moved_to(eye.positions + top)]


def _coat(body: BodySpec[None]) -> Coat:
    colors = body.colors
    shell, legs, claw = Canvas(colors.back), Canvas(colors.legs), Canvas(colors.legs)
    along, across = shell.along, shell.across
    shell.mark(body.marks, "body")
    shell.paint(ease(0.5, 0.58, across), colors.belly)
    shell.shade(
        1
        - 0.2
        * ease(0.02, 0.005, np.abs(across - 0.07 - 0.6 * (along - 0.5) ** 2))
        * (np.abs(along - 0.5) < 0.3)
    )
    legs.mark(body.marks, "legs")
    legs.shade(1 - 0.3 * ease(0.04, 0.01, np.minimum(np.abs(along - 0.5), np.abs(along - 0.83))))
    claw.paint(ease(0.45, 0.05, along), colors.accent)
    plain = {"eye": Canvas(colors.eye), "pincer": Canvas(colors.accent)}
    return _LAYOUT.coat({"body": shell, "legs": legs, "claw": claw} | plain)
