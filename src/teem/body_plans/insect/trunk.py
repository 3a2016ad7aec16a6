"""An insect's head, thorax, abdomen and legs, in body lengths, with its face at x = 0.5."""

import numpy as np

from teem.body_plans.insect import InsectBuild
from teem.body_plans.insect.motion import Posture
from teem.meshes.limbs import LARGE, SMALL, Grain, arched_leg, ball, mix, moved, ovoid, paired, tube
from teem.meshes.painting import Layout
from teem.meshes.parts import Paint, Part, pitched, vectors, yawed

LAYOUT = Layout("head", "thorax", "body", "wing", "legs", "eye", "case", "lantern")

_GLOWING = Paint(translucency=2.0)
_LANTERN_GRAINS = (Grain(11, 16), Grain(7, 10), Grain(5, 6), Grain(4, 5))
_LEG_HEADINGS = np.radians([42, 95, 142])
_LEG_REACHES = (0.9, 0.9, 1.15)
_ANTENNA = np.array(
    [
        (0, 0, 0),
        (0.03, 0.03, 0.05),
        (0.2, 0.26, 0.32),
        (0.55, 0.42, 0.28),
        (0.85, 0.52, 0.12),
        (0.9, 0.53, 0.08),
    ]
)


def thorax_x(build: InsectBuild) -> float:
    return 0.5 - 1.9 * build.head - build.thorax / 2


def abdomen_length(build: InsectBuild) -> float:
    return thorax_x(build) - 0.4 * build.thorax - build.waist + 0.5


def trunk(build: InsectBuild, held: Posture, level: int) -> list[Part]:
    x, half = thorax_x(build), abdomen_length(build) / 2
    radii = (0.58 * build.thorax, 0.92 * build.chest, build.chest)
    parts = [
        ball((x, 0, 0), radii, SMALL[level] if level else Grain(8, 10), LAYOUT.tile("thorax"), taper=-0.12)
    ]
    if build.waist and level < 2:
        node = (x - 0.5 * build.thorax - 0.4 * build.waist, 0, 0)
        parts.append(
            ball(
                node,
                (0.7 * build.waist, 0.45 * build.chest, 0.7 * build.chest),
                SMALL[level + 1],
                LAYOUT.tile("thorax"),
            )
        )
    # A thin abdomen is a rod, and a thick one an egg.
    boxy = float(np.interp(build.girth / half, (0.1, 0.5), (1.5, 0.1)))
    abdomen = ovoid(
        (half, build.girth, 0.95 * build.girth), LARGE[level], LAYOUT.tile("body"), taper=-0.18, boxy=boxy
    )
    rear = [abdomen.moved_to(abdomen.positions - (half, 0, 0))]
    if build.lantern:
        light = ovoid(1, _LANTERN_GRAINS[level], LAYOUT.tile("lantern"))
        radius = mix(0.1 * build.girth, build.lantern / 2, held.lit)[..., None]
        rear.append(
            Part(
                radius * light.positions - vectors(1.6 * half + 0.35 * held.lit, 0, 0),
                light.triangles,
                _GLOWING,
                light.uvs,
            )
        )
    root = np.array([2 * half - 0.5, 0, 0])
    parts += moved(rear, lambda points: root + pitched(points, np.radians(held.abdomen_drop)))
    return parts + (_head(build, held, level) if level < 3 else [])


def _head(build: InsectBuild, held: Posture, level: int) -> list[Part]:
    radius = build.head
    parts = [ball(0, radius * np.array([1.05, 1, 0.88]), SMALL[level], LAYOUT.tile("head"), taper=0.12)]
    if level < 2:
        place = radius * np.array([0.25, 0.98 - 0.6 * build.eyes, 0.25])
        parts += paired(
            [ball(place, build.eyes * radius, SMALL[2] if level else Grain(6, 7), LAYOUT.tile("eye"))]
        )
    if build.antennae and level < 2:
        parts += paired(*([_antenna(build, held.feelers[..., [side]], level)] for side in (0, -1)))
    if build.jaws and level == 0:
        curve = build.jaws * np.array([(-0.3, 0, 0), (0, 0.05, 0), (0.6, 0.05, -0.1), (1, -0.4, -0.2)])
        joints = curve + radius * np.array([0.8, 0.4, -0.2])
        parts += paired(
            [tube(joints, build.jaws * np.array([0, 0.25, 0.2, 0]), 4, LAYOUT.tile("legs"), across=(0, 0, 1))]
        )
    neck, pitch, turn = (
        np.array([0.5 - 2 * radius, 0, 0]),
        np.radians(held.head_pitch),
        np.radians(held.head_turn),
    )
    return moved(parts, lambda points: neck + yawed(pitched(points + vectors(radius, 0, 0), pitch), turn))


def _antenna(build: InsectBuild, raised: np.ndarray, level: int) -> Part:
    rows = [0, 2, 5] if level else list(range(len(_ANTENNA)))
    thin = 0.36 * build.leg_width * (1 + level / 2)
    radii = thin + build.plumes / 2 * np.array([0, 0, 0.9, 1, 0.35, 0])
    joints = pitched(build.antennae * _ANTENNA[rows], np.radians(raised)) + build.head * np.array(
        [0.65, 0.25, 0.4]
    )
    flat = thin / (thin + build.plumes / 4)
    return tube(joints, radii[rows], 3 if level else 4, LAYOUT.tile("legs"), across=(-0.6, 0.8, 0), flat=flat)


def legs(build: InsectBuild, held: Posture, level: int) -> list[Part]:
    return paired(*([_leg(build, held, side, leg, level) for leg in range(3)] for side in (0, 1)))


def _leg(build: InsectBuild, held: Posture, side: int, leg: int, level: int) -> Part:
    hip = np.array(
        [thorax_x(build) + 0.22 * build.thorax * (1 - leg), 0.45 * build.chest, -0.55 * build.chest]
    )
    out = _LEG_REACHES[leg] * build.legs * vectors(np.cos(_LEG_HEADINGS[leg]), np.sin(_LEG_HEADINGS[leg]), 0)
    standing = (hip + out) * (1, 1, 0) - (0, 0, build.height)
    length = 1.24 * float(np.linalg.norm(standing - hip))
    ahead, lift = (
        each[..., [(3 * side + leg) % each.shape[-1]]] for each in (held.feet_ahead, held.feet_lift)
    )
    # In flight the legs dangle and trail.
    dangling = hip + out * (0.45, 0.3, 0) + length * np.array([-0.15, 0, -0.62])
    foot = mix(standing + vectors(ahead, 0, lift), dangling, held.flying[..., None])
    part = arched_leg(hip, foot, length, build.leg_width / 2, level, LAYOUT.tile("legs"))
    return part.moved_to(mix(part.positions, hip, 0.25 * held.flying[..., None]))
