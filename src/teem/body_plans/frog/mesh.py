"""A frog, modeled in body lengths from its snout at x = 0.5 to its rump."""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.frog import FOOT_DEPTH
from teem.body_plans.frog.motion import Posture, clips
from teem.meshes.clips import ease
from teem.meshes.hiding import with_hide
from teem.meshes.limbs import SMALL, Grain, ball, chain, knee, mix, moved, paired, tube
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import Part, around, assemble, pitched, spindle, unit, vectors, yawed
from teem.meshes.postures import stacked
from teem.meshes.table import Coat, PoseTable

_LAYOUT = Layout("body", "legs", "eye", "throat")
# x, z, half width and half height.
_TRUNK = np.array(
    [
        *((0.52, -0.01, 0, 0), (0.5, -0.01, 0.06, 0.035), (0.44, -0.005, 0.125, 0.068)),
        *((0.35, 0, 0.178, 0.1), (0.25, 0, 0.2, 0.122), (0.14, -0.005, 0.2, 0.14)),
        *((0.02, -0.01, 0.225, 0.162), (-0.11, 0, 0.235, 0.175), (-0.24, 0.01, 0.205, 0.162)),
        *((-0.36, 0.02, 0.145, 0.118), (-0.45, 0.025, 0.075, 0.062), (-0.48, 0.025, 0, 0)),
    ]
)
_TRUNK_ROWS = (list(range(12)), [0, 2, 4, 7, 9, 11], [0, 3, 8, 11], [0, 6, 11])
_TOE = 0.014  # radius
_LEG = _LAYOUT.tile("legs")


def pose_table(body: BodySpec[None]) -> PoseTable:
    coat, postures = _coat(body), clips()
    held, levels = stacked(postures.values()), []
    for level in range(4):
        left, right = (
            _hind_leg(held, 2 + side, level) + (_arm(held, side, level) if level < 2 else [])
            for side in (0, 1)
        )
        parts = moved(_trunk(held, level), lambda points: _carried(points, held)) + paired(left, right)
        parts = moved(parts, lambda points: points - vectors(0, 0, held.sunk))
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return with_hide(PoseTable(tuple(postures), tuple(levels), body.foot_depth, coat, body.gloss))


def _carried(points: np.ndarray, held: Posture) -> np.ndarray:
    return pitched(points, np.radians(held.pitch)) + vectors(held.ahead, 0, 0)


def _trunk(held: Posture, level: int) -> list[Part]:
    sections, sides = _TRUNK[_TRUNK_ROWS[level]], (16, 6, 4, 4)[level]
    parts = [spindle(sections, sides, uvs=_LAYOUT.uvs("body", 0.52 - sections[:, :1], around(sides)))]
    if level < 2:
        eye = ball(0, 0.072, SMALL[1] if level else Grain(8, 10), _LAYOUT.tile("eye"))
        parts += paired(
            [eye.moved_to(pitched(yawed(eye.positions, 1.0), -0.1) + np.array([0.32, 0.108, 0.1]))]
        )
    if level == 0:
        sac = ball(0, (0.13, 0.125, 0.07), SMALL[0], _LAYOUT.tile("throat"))
        swollen = sac.positions * vectors(1, 1 + 0.15 * held.throat, 1 + 0.6 * held.throat)
        parts.append(sac.moved_to(swollen + vectors(0.28, 0, -0.05 - 0.03 * held.throat)))
    return parts


def _place(held: Posture, leg: int, x: float, y: float) -> np.ndarray:
    lift = held.feet_lift[..., leg : leg + 1]
    return vectors(x + held.feet_ahead[..., leg : leg + 1], y, _TOE + lift - FOOT_DEPTH)


def _toes(root: np.ndarray, heading: np.ndarray, length: float, fan: np.ndarray, level: int) -> list[Part]:
    """Toes that fan out level from `root`, and a web between them."""
    tips = [root + length * vectors(np.cos(heading + each), np.sin(heading + each), 0) for each in fan]
    reach = 1 if level else 0.62
    corners = chain(root, *(mix(root, tip, reach) for tip in tips))
    web = Part(corners, np.array([(0, n, n + 1) for n in range(1, len(fan))]), uvs=_LEG(0.98, 0.3))
    if level:
        return [web]
    radii = _TOE * np.array([0, 1, 0.7, 1.1, 0])
    toes = (chain(*(mix(root, tip, share) for share in (-0.1, 0.1, 0.75, 0.92, 1))) for tip in tips)
    return [web, *(tube(toe, radii, 4, _LAYOUT.patch("legs", 0.98, 0.3), across=(0, 0, 1)) for toe in toes)]


def _arm(held: Posture, leg: int, level: int) -> list[Part]:
    shoulder, back = _carried(np.array([(0.13, 0.15, -0.05)]), held), held.arms_back[..., None]
    wrist = mix(_place(held, leg, 0.23, 0.2), _carried(np.array([(-0.12, 0.29, -0.1)]), held), back)
    elbow = knee(shoulder, wrist, 0.15, 0.16, (-0.6, 1, -0.3))
    joints = chain(
        mix(shoulder, elbow, -0.3),
        shoulder,
        elbow,
        mix(elbow, wrist, 0.5),
        wrist + vectors(0, 0, 0.02),
        wrist,
    )
    arm = tube(joints, (0, 0.052, 0.04, 0.037, 0.024, 0), 3 if level else 6, _LEG, across=(1, 0.4, 0.5))
    return [arm, *_toes(wrist, -0.25 + 3.1 * held.arms_back, 0.13, np.array([-0.7, 0, 0.7]), level)]


def _hind_leg(held: Posture, leg: int, level: int) -> list[Part]:
    """Thigh, shin and foot fold like a Z."""
    hip, kick = _carried(np.array([(-0.37, 0.07, 0.04)]), held), held.kick[..., None]
    folded = _place(held, leg, -0.42, 0.21) + vectors(0, 0, 0.035)
    ankle = mix(folded, _carried(np.array([(-1.08, 0.12, -0.02)]), held), kick)
    bend = knee(hip, ankle, 0.37, 0.37, (0.8, 0.62, 0.2))
    heading = 0.6 + 2.35 * ease(0, 1, held.kick)
    slope = -0.035 - 0.18 * held.kick * np.sin(np.radians(held.pitch))
    ball_of_foot = ankle + vectors(0.2 * np.cos(heading), 0.2 * np.sin(heading), slope)
    up = unit(np.cross(bend - hip, ankle - bend) + vectors(0, 0, 1e-3))
    if level > 1:
        joints = chain(hip, bend, ankle, ball_of_foot) if level == 2 else chain(hip, bend, ankle)
        return [tube(joints, (0, 0.1, 0.05, 0)[: joints.shape[-2]], 3, _LEG, across=up)]
    shares = np.array([-0.1, 0.4, 0.85, 1.1] if level else [-0.1, 0.05, 0.35, 0.7, 1, 1.09])[:, None]
    swell = np.array([0, 1, 0.7, 0] if level else [0, 0.7, 1, 0.88, 0.5, 0])
    bones = ((hip, bend, 0.092), (bend, ankle, 0.066), (ankle, ball_of_foot, 0.03))
    sides = 3 if level else 7
    parts = [
        tube(mix(start, end, shares), size * swell, sides, _LEG, across=(0, 0, 1))
        for start, end, size in bones
    ]
    return parts + _toes(ball_of_foot, heading, 0.22, np.array([-0.5, -0.1, 0.35]), level)


def _coat(body: BodySpec[None]) -> Coat:
    colors = body.colors
    skin, legs, eye = Canvas(colors.back), Canvas(colors.back), Canvas(colors.back)
    along, across = skin.along, skin.across
    skin.mark(body.marks, "body")
    skin.paint(ease(0.53, 0.62, across), colors.belly)
    skin.shade(1 - 0.7 * ease(0.022, 0.008, np.abs(across - 0.52 - 0.1 * along)) * ease(0.29, 0.25, along))
    legs.mark(body.marks, "legs")
    eye.paint(ease(0.36, 0.32, along), colors.eye)
    eye.paint(ease(1.15, 0.9, along / (0.06 + 0.1 * np.sin(np.pi * across) ** 2)), "#080806")
    return _LAYOUT.coat({"body": skin, "legs": legs, "eye": eye, "throat": Canvas(colors.belly)})
