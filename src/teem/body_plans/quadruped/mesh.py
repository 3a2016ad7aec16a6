"""A small mammal, modeled in body lengths with its nose at x = 0.5 and its rump at x = -0.5."""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.quadruped import QuadrupedBuild
from teem.body_plans.quadruped.motion import Posture, clips
from teem.meshes.clips import ease
from teem.meshes.hiding import with_hide
from teem.meshes.limbs import LARGE, SMALL, Grain, ball, chain, knee, mix, moved, ovoid, paired, tube
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import Part, assemble, pitched, rolled, vectors, yawed
from teem.meshes.postures import stacked
from teem.meshes.table import Coat, PoseTable

_LAYOUT = Layout("body", "head", "tail", "ear", "limb", "foot", "eye", "whisker")
_SHOULDERS, _HIPS = 0.15, -0.27
_RUMP = -0.5
_LONGEST_TUFT = 0.25
_HEAD_DROOP = -14.0  # degrees


def pose_table(body: BodySpec[QuadrupedBuild]) -> PoseTable:
    build, coat, postures = body.build, _coat(body), clips(body.build)
    held, levels = stacked(postures.values()), []
    for level in range(4):
        parts = [_trunk(build, held, level), *_head(build, held, level), _tail(build, held, level)]
        if level < 3:
            left, right = (
                [part for leg in legs for part in _leg(build, held, leg, level)] for legs in ((0, 2), (1, 3))
            )
            parts += paired(left, right)
        parts = moved(parts, lambda points: points - vectors(0, 0, held.sunk))
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return with_hide(PoseTable(tuple(postures), tuple(levels), body.foot_depth, coat, body.gloss))


def _carried(points: np.ndarray, held: Posture) -> np.ndarray:
    """Points of the trunk, which follow the shoulders and the hips."""
    share = (points[..., 0] - _HIPS) / (_SHOULDERS - _HIPS)
    hump = held.arch * np.cos(np.pi * (share - 0.5).clip(-1.2, 1.2) / 1.8)
    ahead = mix(held.hind_ahead, held.fore_ahead, ease(-0.4, 1.4, share))
    return points + vectors(ahead, 0, mix(held.hind_rise, held.fore_rise, share) + hump)


def _head_length(build: QuadrupedBuild) -> float:
    return build.head * (2.5 + 1.3 * build.snout)


def _head_fall(build: QuadrupedBuild) -> float:
    """How far the head sinks to bring the mouth to the ground."""
    return build.head_height + build.girth + build.legs - 0.5 * build.head - 0.45 * _head_length(build)


def _trunk(build: QuadrupedBuild, held: Posture, level: int) -> Part:
    """A pear, whose narrow end rises into the head."""
    front = 0.5 - 0.42 * _head_length(build)
    radii = ((front - _RUMP) / 2, 0.9 * build.girth, build.girth)
    part = ovoid(radii, LARGE[level], _LAYOUT.tile("body"), taper=0.24, boxy=0.25)
    x = part.positions[:, 0] + (front + _RUMP) / 2
    # The back is humped, the neck rises, and the rump sits low.
    z = 0.14 * build.girth * np.exp(-(((x + 0.18) / 0.2) ** 2)) * (part.positions[:, 2] > 0)
    z += 0.8 * build.head_height * ease(-0.05, front, x) - 0.3 * build.girth * ease(-0.25, -0.6, x)
    neck = held.head_drop * _head_fall(build) * ease(0, front + 0.05, x)
    return part.moved_to(_carried(part.positions + vectors((front + _RUMP) / 2, 0, z - neck), held))


def _head(build: QuadrupedBuild, held: Posture, level: int) -> list[Part]:
    radius, half = build.head, _head_length(build) / 2
    taper = 0.24 + 0.3 * build.snout
    grain = SMALL[level] if level else Grain(11, 12)
    parts = [ovoid((half, 0.86 * radius, 0.95 * radius), grain, _LAYOUT.tile("head"), taper=taper)]
    if level < 2:
        place = (0.16 * half, (0.78 - 0.75 * 0.16 * taper - 0.08) * radius, 0.32 * radius)
        eye = ball(place, 0.2 * radius, Grain(5, 6) if level == 0 else SMALL[3], _LAYOUT.tile("eye"))
        parts += paired([eye])
    if level == 0:
        parts += paired([_whisker(half, radius, fan) for fan in (-1, 0, 1)])
    if level < 3 or build.ears > 2 * build.head:
        back = held.ears_back
        parts += paired([_ear(build, back[..., :1], level)], [_ear(build, back[..., -1:], level)])

    neck = np.array([0.5 - 1.5 * half, 0, build.head_height])
    center = _carried(neck[None], held) + vectors(
        0.03 * held.head_drop, 0, -_head_fall(build) * held.head_drop
    )
    pitch, turn = np.radians(_HEAD_DROOP + held.head_pitch), np.radians(held.head_turn)
    return moved(parts, lambda points: center + yawed(pitched(points + vectors(half / 2, 0, 0), pitch), turn))


def _whisker(half: float, radius: float, fan: int) -> Part:
    root = np.array([0.8 * half, 0.22 * radius, -0.05 * radius])
    out = np.array([-0.025 + 0.025 * fan, 0.12, 0.028 * fan])
    joints = chain(root, root + 0.4 * out + (0.012, 0, 0), root + out)
    return tube(joints, (0, 0.0018, 0), 3, _LAYOUT.tile("whisker"), across=(0.3, 0, 1))


def _ear(build: QuadrupedBuild, back: np.ndarray, level: int) -> Part:
    """A thin leaf, whose lower side is the inside. It is stood on end, and faces out and ahead."""
    radii = (build.ears / 2, build.ear_width / 2, 0.14 * build.ear_width)
    part = ovoid(radii, SMALL[level] if level else Grain(8, 8), _LAYOUT.tile("ear"))
    x, y, z = part.positions.T
    leaf = pitched(vectors(x + 0.42 * build.ears, y, z - y**2 / build.ear_width), np.pi / 2)
    is_long = ease(0.12, 0.25, np.array(build.ears))
    leaf = rolled(yawed(leaf, np.radians(42 + 18 * is_long)), np.radians(-30 + 17 * is_long))
    root = np.array([-0.27 * _head_length(build), (0.52 - 0.2 * is_long) * build.head, 0.72 * build.head])
    return part.moved_to(root + pitched(leaf, np.radians(18 + 12 * is_long + back)))


def _tail(build: QuadrupedBuild, held: Posture, level: int) -> Part:
    tile, radius = _LAYOUT.tile("tail"), build.tail_width / 2
    if build.tail < _LONGEST_TUFT:
        center = (_RUMP - 0.1 * build.tail, 0, -0.1 * build.girth)
        tuft = ball(center, (build.tail / 2, radius, 1.1 * radius), SMALL[level], tile)
        return tuft.moved_to(_carried(tuft.positions, held))
    along = np.linspace(0, 1, (14, 6, 4, 3)[level])
    # It sinks to just above the ground, and trails there.
    drop = (0.72 * build.girth + build.legs - 0.03 - radius / 2) * ease(-0.05, 0.5, along)
    aside = 0.09 * build.tail * along * np.sin(2 * np.pi * (held.tail_wave - 0.8 * along))
    rise = build.tail * along * np.sin(np.radians(held.tail_lift))
    root = _carried(np.array([(_RUMP + 0.07, 0, -0.28 * build.girth)]), held)
    sag = (root[..., 2] + 0.28 * build.girth).clip(max=0) * ease(0, 0.4, along)
    joints = root + vectors(-(build.tail + 0.05) * along, aside, rise - drop - sag)
    return tube(joints, radius * (1.1 - 0.85 * along), 3 if level else 6, tile, across=(0, 1, 0))


def _leg(build: QuadrupedBuild, held: Posture, leg: int, level: int) -> list[Part]:
    """A leg and its foot, on the left side."""
    is_hind, girth, depth = leg > 1, build.girth, build.girth + build.legs
    ahead, lift, down = (
        each[..., leg : leg + 1] for each in (held.feet_ahead, held.feet_lift, held.toes_down)
    )
    slim = girth * (0.16 if build.furry_legs else 0.105) * (1.15 if is_hind else 1)
    x, apart, thigh = (
        (_HIPS, 0.6 * girth, 0.56 * girth) if is_hind else (_SHOULDERS, 0.4 * girth, 0.3 * girth)
    )
    sole = build.hind_foot if is_hind else 0.04 + 0.2 * girth
    hip = _carried(np.array([(x, apart - 0.06 * girth, -0.15 * girth)]), held)
    # The foot turns about its toes, and so never dips into the ground.
    toes = vectors(x + 0.6 * sole + ahead, apart + 0.12 * girth * is_hind, 0.8 * slim + lift - depth)
    foot = ovoid(
        (sole / 2, 1.25 * slim, 0.8 * slim),
        SMALL[level] if level else Grain(6, 6),
        _LAYOUT.tile("foot"),
        boxy=0.7,
    )
    turn = -np.radians(down)
    toes = toes - vectors(0.4 * sole * (1 - np.cos(turn)), 0, 0)
    ankle = toes + pitched(np.array([(-0.8 * sole, 0, 0.2 * slim)]), turn)
    bone = depth * (0.56 if is_hind else 0.45)
    bend = knee(hip, ankle, bone, bone, (1 if is_hind else -1, 0, 0))
    top, end = mix(hip, bend, -0.9 * thigh / bone), mix(bend, ankle, 1.15)
    if level:
        joints, radii = chain(top, mix(hip, bend, 0.4), ankle, end), [0, thigh, 1.2 * slim, 0]
    else:
        upper = [mix(hip, bend, share) for share in (-0.6 * thigh / bone, 0.05, 0.5)]
        joints = chain(top, *upper, mix(bend, (hip + ankle) / 2, 0.3), mix(bend, ankle, 0.65), ankle, end)
        radii = [0, 0.62 * thigh, thigh, 0.95 * thigh, 0.62 * thigh, 1.3 * slim, slim, 0]
    limb = tube(
        joints, 0.75 * np.array(radii), (8, 4, 3)[level], _LAYOUT.tile("limb"), across=(0, 1, 0), flat=1.35
    )
    return [limb, foot.moved_to(toes + pitched(foot.positions - (sole / 2, 0, 0), turn))][: 1 + (level < 2)]


def _coat(body: BodySpec[QuadrupedBuild]) -> Coat:
    colors, is_tuft = body.colors, body.build.tail < _LONGEST_TUFT
    trunk, head, limb, ear = (Canvas(each) for each in (colors.back, colors.head, colors.back, colors.head))
    tail = Canvas(colors.tail)
    along, across = trunk.along, trunk.across
    trunk.paint(ease(0.62, 0.85, across), colors.belly)
    head.paint(ease(0.62, 0.85, across), colors.belly)
    head.paint(ease(0.045, 0.025, along) * ease(0.8, 0.6, across), colors.beak)
    limb.paint(ease(0.62, 0.8, along), colors.legs)
    ear.paint(ease(0.58, 0.7, across) * ease(0.03, 0.12, along), colors.accent)
    for name, canvas in (("body", trunk), ("head", head), ("tail", tail)):
        canvas.mark(body.marks, name)
    hairs = np.random.default_rng(0).uniform(0.88, 1.06, (33, 81))
    for canvas in (trunk, head, limb):
        canvas.shade(
            hairs[
                (32 * along + 7 * (80 * across).astype(int) / 3).astype(int) % 33, (80 * across).astype(int)
            ]
        )
    if not is_tuft:
        tail.shade(1 - 0.14 * np.sin(40 * np.pi * along) ** 2)
    plain = {"foot": Canvas(colors.legs), "eye": Canvas(colors.eye), "whisker": Canvas(colors.belly)}
    return _LAYOUT.coat({"body": trunk, "head": head, "tail": tail, "ear": ear, "limb": limb} | plain)
