"""A butterfly: four stiff wings on hinges beside a slim body, with six legs and two clubbed antennae.

The hinges are just outside the body, and no wing leans past the vertical. So each wing keeps to its own
side of the body in every pose, and in every blend of poses.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.body_plans.base import BodySpec
from teem.body_plans.butterfly import ButterflyBuild
from teem.body_plans.butterfly.wings import LAYOUT, Wing, pattern, wings
from teem.meshes.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, ease, landing_beats, phases, take_off_beats
from teem.meshes.parts import Paint, Part, around, assemble, bead, fan_triangles, rod, spindle, vectors
from teem.meshes.table import PoseTable

CLIPS = ("flap", "glide", "idle", "take_off", "landing")

_WING = Paint(translucency=0.4)
_STATIONS = np.linspace(0, 1.25, 26)  # distances from the hinge, in wing lengths
_GLIDE_DEGREES = 16
_BOB = 0.2  # body lengths

# x and the radius in body lengths: head, thorax and abdomen.
_TRUNK = np.array(
    [
        *((0.36, 0), (0.335, 0.045), (0.29, 0.06), (0.235, 0.04)),
        *((0.18, 0.068), (0.06, 0.074), (-0.07, 0.07), (-0.13, 0.054)),
        *((-0.25, 0.066), (-0.45, 0.06), (-0.59, 0.034), (-0.64, 0)),
    ]
)
_HINGE = 0.075  # from the middle, in body lengths
_LEG_PLACES = ((0.15, 0.2), (0.06, -0.02), (-0.03, -0.22))  # x of the hip, and of the foot from there
_TUCKED_SIZE = 0.15
_ANTENNA = np.array(
    [(0.32, 0.02, 0.04), (0.52, 0.06, 0.11), (0.72, 0.13, 0.16), (0.77, 0.15, 0.165), (0.81, 0.168, 0.165)]
)
_ANTENNA_RADII = (0.008, 0.006, 0.006, 0.017, 0.006)


class _Detail(NamedTuple):
    spokes: tuple[ArrayLike, ArrayLike]  # where the outlines of forewing and hindwing have corners
    rings: int
    trunk_rows: tuple[int, ...]
    trunk_sides: int


_FINE = _Detail((np.linspace(0, 1, 25), np.linspace(0, 1, 49)), 4, tuple(range(len(_TRUNK))), 8)
_MEDIUM = _Detail((np.linspace(0, 1, 7), (0, 0.12, 0.38, 0.61, 0.667, 0.72, 0.88, 1)), 2, (0, 2, 5, 9, 11), 4)
_COARSE = _Detail(((0.05, 0.3, 0.5, 0.75, 1), (0, 0.3, 0.6, 1)), 1, (), 0)
_LEAST = _Detail(((0.1, 0.45, 1), (0, 0.5, 1)), 1, (), 0)


def pose_table(body: BodySpec[ButterflyBuild]) -> PoseTable:
    coat, (angles, legs_out) = pattern(body), _motion(body.build)
    # In the air, the light body sinks as the wings rise.
    lift = np.sin(angles[..., len(_STATIONS) // 2]) - np.sin(np.radians(_GLIDE_DEGREES + 5))
    levels, bob = [], (-_BOB * body.length * lift * (1 - legs_out[..., 0]))[..., None, None] * (0, 0, 1)
    for detail in (_FINE, _MEDIUM, _COARSE, _LEAST):
        # With no body between them, the wings close the gap.
        hinge = _HINGE * body.length * (1 if detail.trunk_rows else 0.1)
        left = [
            _wing(
                wing,
                _corners(wing, np.array(spokes)),
                detail.rings,
                angles,
                hinge,
                max(body.span / 2 - hinge, hinge),
            )
            for wing, spokes in zip(wings(body.build), detail.spokes, strict=True)
        ]
        if detail is _FINE:
            left += [part.moved_to(part.positions * body.length) for part in _limbs(body, legs_out)]
        parts = [side for part in left for side in part.with_mirror_image()]
        if detail.trunk_rows:
            parts.append(_trunk(body, detail))
        levels.append(assemble([part.moved_to(part.positions + bob) for part in parts], coat=coat))
    return PoseTable(CLIPS, tuple(levels), body.foot_depth, coat, body.gloss)


def _motion(build: ButterflyBuild) -> tuple[np.ndarray, np.ndarray]:
    """The wing's (clips, poses, stations) angles in radians, and how far the legs are out in each pose."""

    def swing(limits: tuple[float, float], phase: np.ndarray, flex: float) -> np.ndarray:
        return np.interp(np.cos(2 * np.pi * (phase - flex * _STATIONS)), (-1, 1), limits)

    loop, once = phases("flap")[:, None], phases("take_off")[:, None]
    resting = swing(build.fanning, 0 * loop, 0)
    leaving, arriving = (
        swing(build.stroke, beats(once), build.flex) for beats in (take_off_beats, landing_beats)
    )
    # Beats grow shallow near the perch, which keeps the wings off it and off the legs.
    clips = {
        "flap": (swing(build.stroke, loop, build.flex), 0),
        "glide": (swing((_GLIDE_DEGREES - 2, _GLIDE_DEGREES + 2), loop, build.flex) + 8 * _STATIONS, 0),
        "idle": (swing(build.fanning, loop, 0), 1),
        "take_off": (resting + ease(0.1, 0.75, once) * (leaving - resting), ease(0.6, LIFT_OFF_PHASE, once)),
        "landing": (
            resting + ease(0.85, 0.2, once) * (arriving - resting),
            ease(0.35, TOUCHDOWN_PHASE, once),
        ),
    }
    angles, legs_out = zip(*(clips[clip] for clip in CLIPS), strict=True)
    return np.radians(angles), np.array([each + 0 * loop for each in legs_out])


def _corners(wing: Wing, spokes: np.ndarray) -> np.ndarray:
    """The outline. With few corners it is enlarged, to keep the wing's area."""
    return wing.edge(spokes) * (1 + 1.1 / len(spokes) ** 2)


def _wing(wing: Wing, edge: np.ndarray, rings: int, angles: np.ndarray, hinge: float, length: float) -> Part:
    places = np.append(0, np.linspace(0, 1, rings + 1)[1:, None] * edge)
    # Seen from ahead, the wing is a curve in the plane y + iz. It bends as paper does, without stretching.
    directions = np.exp(1j * (angles[..., 1:] + angles[..., :-1]) / 2)
    curve = np.concatenate([0 * directions[..., :1], np.cumsum(directions, axis=-1)], axis=-1)
    steps = places.imag / _STATIONS[1]
    station = np.clip(steps.astype(int), 0, len(_STATIONS) - 2)
    front_view = (curve[..., station] + (steps - station) * directions[..., station]) * _STATIONS[1] * length
    positions = vectors(places.real * length, hinge + front_view.real, front_view.imag)
    uvs = wing.uvs(places, "upper"), wing.uvs(places, "under")
    return Part(positions, fan_triangles(rings, len(edge)), _WING, *uvs)


def _trunk(body: BodySpec[ButterflyBuild], detail: _Detail) -> Part:
    x, radius = _TRUNK[list(detail.trunk_rows)].T
    droop = -0.25 * np.minimum(x, 0) ** 2
    uvs = LAYOUT.uvs("body", _TRUNK[0, 0] - x[:, None], around(detail.trunk_sides))
    return spindle(np.column_stack([x, droop, radius, radius]) * body.length, detail.trunk_sides, uvs=uvs)


def _limbs(body: BodySpec[ButterflyBuild], legs_out: np.ndarray) -> list[Part]:
    """The left eye, antenna and legs, in body lengths."""
    skin, ground = LAYOUT.uvs("body", 0, 0), -body.foot_depth / body.length
    parts = [
        bead((0.305, 0.04, 0.012), 0.036, uvs=skin),
        rod(_ANTENNA, _ANTENNA_RADII, 3, skin, across=(0, 0, 1)),
    ]
    for x, reach in _LEG_PLACES:
        hip = np.array([x, 0.025, -0.05])
        joints = np.array(
            [
                hip,
                (x + 0.5 * reach, 0.13, -0.1),
                (x + 0.8 * reach, 0.17, ground + 0.04),
                (x + reach, 0.22, ground),
            ]
        )
        leg = rod(joints, (0.011, 0.009, 0.007, 0.003), 3, skin, across=(1, 0, 0))
        parts.append(
            leg.moved_to(hip + np.maximum(legs_out, _TUCKED_SIZE)[..., None] * (leg.positions - hip))
        )
    return parts
