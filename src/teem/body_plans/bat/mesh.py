"""A bat: a scalloped membrane stretched between fingers, modeled flat and bent by control points."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from teem.body_plans.base import BodySpec
from teem.meshes.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, ease, landing_beats, phases, take_off_beats
from teem.meshes.control_points import bend
from teem.meshes.parts import OWN_COLOR, Paint, Part, assemble, bead, fan_triangles, grid_triangles, spindle
from teem.meshes.table import PosedMesh, PoseTable

CLIPS = ("flap", "glide", "climb", "idle", "take_off", "landing")

_Place = tuple[float, float]
_Placer = Callable[[Sequence[_Place]], np.ndarray]

_FUR = Paint(0.50, 0.38, 0.27, tint=0.75)
_MUZZLE = Paint(0.16, 0.11, 0.10, tint=0.4)
_EYE = Paint(0.02, 0.02, 0.02)
_MEMBRANE = Paint(0.30, 0.20, 0.17, tint=0.6, translucency=0.6)
_BONE = Paint(0.10, 0.07, 0.06, tint=0.55)

# x, z, half width and half height in body lengths, from the nose to the rump.
_TRUNK = (
    ((0.50, 0.010, 0.000, 0.000), _MUZZLE),
    ((0.48, 0.010, 0.040, 0.032), _MUZZLE),
    ((0.42, 0.020, 0.065, 0.055), OWN_COLOR),
    ((0.35, 0.030, 0.100, 0.092), _FUR),
    ((0.27, 0.025, 0.105, 0.095), _FUR),
    ((0.21, 0.010, 0.105, 0.095), _FUR),
    ((0.10, -0.010, 0.155, 0.130), _FUR),
    ((-0.05, -0.010, 0.145, 0.122), _FUR),
    ((-0.20, -0.005, 0.105, 0.085), _FUR),
    ((-0.30, 0.000, 0.055, 0.045), OWN_COLOR),
    ((-0.34, 0.000, 0.000, 0.000), OWN_COLOR),
)
_EYE_CENTER = (0.405, 0.058, 0.055)
_EYE_RADIUS = 0.014
# The hollow of the left ear, and then its rim, in body lengths.
_EAR = (
    (0.28, 0.06, 0.095),
    (0.36, 0.02, 0.085),
    (0.38, 0.060, 0.21),
    (0.35, 0.110, 0.29),
    (0.29, 0.155, 0.26),
    (0.26, 0.160, 0.16),
    (0.28, 0.085, 0.04),
)

# Places on the left wing: x in body lengths, y in half spans.
_NECK = (0.20, 0.04)
_SHOULDER = (0.12, 0.07)
_ELBOW = (0.06, 0.22)
_WRIST = (0.36, 0.44)
_THUMB = (0.46, 0.45)
_KNUCKLE = (0.33, 0.70)
_WING_TIP = (0.00, 1.00)
_FOURTH_FINGER = (-0.27, 0.76)
_FIFTH_FINGER = (-0.36, 0.48)
_HIP = (-0.20, 0.04)
_ANKLE = (-0.39, 0.14)
_RUMP = (-0.20, 0.00)
_TAIL_TIP = (-0.50, 0.00)
_NOSE = (0.50, 0.00)

# Where those places are at rest, in body lengths. It lies with its head up, and the wings hang from the
# wrists over its flanks, like a cloak.
_CROUCH = {
    _NECK: (0.13, 0.10, 0.06),
    _SHOULDER: (0.11, 0.11, 0.04),
    _ELBOW: (0.0, 0.15, -0.10),
    _WRIST: (0.22, 0.175, 0.07),
    _THUMB: (0.28, 0.175, 0.09),
    _KNUCKLE: (0.15, 0.225, -0.18),
    _WING_TIP: (-0.12, 0.25, -0.182),
    _FOURTH_FINGER: (-0.31, 0.21, -0.175),
    _FIFTH_FINGER: (-0.35, 0.135, -0.05),
    _HIP: (-0.20, 0.07, -0.03),
    _ANKLE: (-0.39, 0.08, -0.17),
    _RUMP: (-0.20, 0.0, -0.08),
    _TAIL_TIP: (-0.44, 0.0, -0.17),
    _NOSE: (0.5, 0.0, 0.0),
}
_SETTLING, _HEAD_RAISING = 0.085, 0.22  # how far the rump sinks and the nose then rises, in body lengths

# Each panel of membrane fans out from a hub, and its free edge sags toward the hub by a share.
_PANELS = (
    (_WRIST, _KNUCKLE, _WING_TIP, -0.07),
    (_WRIST, _WING_TIP, _FOURTH_FINGER, 0.14),
    (_WRIST, _FOURTH_FINGER, _FIFTH_FINGER, 0.17),
    (_WRIST, _FIFTH_FINGER, _ANKLE, 0.18),
    (_WRIST, _ANKLE, _HIP, 0.0),
    (_WRIST, _HIP, _NECK, 0.0),
)
_TAIL_PANELS = ((_RUMP, _HIP, _ANKLE, 0.0), (_RUMP, _ANKLE, _TAIL_TIP, 0.15))
# From, to, and the radius at the start in body lengths.
_BONES = (
    (_SHOULDER, _ELBOW, 0.030),
    (_ELBOW, _WRIST, 0.022),
    (_WRIST, _THUMB, 0.012),
    (_WRIST, _KNUCKLE, 0.013),
    (_WRIST, _WING_TIP, 0.011),
    (_WRIST, _FOURTH_FINGER, 0.011),
    (_WRIST, _FIFTH_FINGER, 0.011),
    (_HIP, _ANKLE, 0.022),
)
_BONE_TAPER = 0.55

_CONTROL_POINTS = ((0.05, 0.08), (0.05, _WRIST[1]), _WING_TIP)  # shoulder, wrist and tip
# Each point's share of the tip's movement on x, y and z. The shoulders push out as the tips come in, or
# the body between them would be squeezed.
_CONTROL_SHARES = np.array([(0, -0.85, 0), (0.5, 0.3, 0.5), (1, 1, 1)])
_WRIST_LEAD = 0.12  # of a beat
_BOB = 0.07  # the body rises by this share of the way that the tips go down


class _Stroke(NamedTuple):
    """A clip, as movements of the wing tip in half spans."""

    lift: float
    swing: float
    upstroke_tuck: float


_STROKES = {
    "flap": _Stroke(0.05, 0.56, 0.22),
    "glide": _Stroke(0.07, 0.02, 0.0),
    "climb": _Stroke(0.05, 0.70, 0.30),
    "idle": _Stroke(0.05, 0.0, 0.0),
    "take_off": _Stroke(0.05, 0.70, 0.30),
    "landing": _Stroke(0.05, 0.56, 0.22),
}


class _Detail(NamedTuple):
    trunk_rows: tuple[int, ...]
    trunk_sides: int
    panel_rings: int
    panel_slices: int


_FINE = _Detail(tuple(range(len(_TRUNK))), 10, 6, 6)
_MEDIUM = _Detail((0, 3, 5, 6, 8, 10), 5, 1, 2)


def pose_table(body: BodySpec[None]) -> PoseTable:
    trunks = (_FINE, _MEDIUM, _Detail((0, 6, 10), 4, 0, 0), _Detail((0, 6, 10), 3, 0, 0))
    spread = _left_sides(body, lambda places: _flat(body, places))
    crouched = _left_sides(body, lambda places: np.array([_CROUCH[place] for place in places]) * body.length)
    levels = (
        _level(body, _trunk(body, detail), *sides)
        for detail, *sides in zip(trunks, spread, crouched, strict=True)
    )
    return PoseTable(CLIPS, tuple(levels), body.foot_depth, gloss=body.gloss)


def _left_sides(body: BodySpec[None], place: _Placer) -> list[list[Part]]:
    """The parts of the left side, at each level of detail."""
    eye = bead(np.multiply(_EYE_CENTER, body.length), _EYE_RADIUS * body.length, _EYE)
    bones = [_bone(place((start, end)), radius * body.length) for start, end, radius in _BONES]
    outline = place((_NECK, _WRIST, _WING_TIP, _FIFTH_FINGER, _TAIL_TIP))
    return [
        [*_membrane(place, _FINE), *bones, _ear(body), eye],
        [*_membrane(place, _MEDIUM), _ear(body)],
        [Part(outline, np.array([(0, 1, 3), (1, 2, 3), (0, 3, 4)]), _MEMBRANE)],
        [Part(place((_NOSE, _WING_TIP, _TAIL_TIP)), np.array([(0, 1, 2)]), _MEMBRANE)],
    ]


def _level(body: BodySpec[None], trunk: Part, spread: list[Part], crouched: list[Part]) -> PosedMesh:
    points, movements = _controls(body)
    loop, once = phases("idle"), phases("landing")
    shares = {"idle": 1, "take_off": ease(LIFT_OFF_PHASE, 0, once), "landing": ease(TOUCHDOWN_PHASE, 1, once)}
    resting = np.array([shares.get(clip, 0) + 0 * loop for clip in CLIPS])[..., None, None]
    # At rest it sniffs the air.
    sniff = np.array([(clip == "idle") * np.sin(2 * np.pi * loop) for clip in CLIPS])[..., None, None]

    def posed(flat: Part, folded: Part) -> Part:
        flying = bend(flat.positions, points, movements) - movements[..., 2:3, :] * (0, 0, _BOB)
        still = folded.positions
        if np.array_equal(flat.positions, still):  # so it is trunk, ear or eye
            x = still[:, 0] / body.length
            rise = np.outer(_HEAD_RAISING * ease(-0.15, 0.42, x) - _SETTLING, (0, 0, 1))
            still = still + (rise + sniff * np.outer(ease(0.15, 0.5, x), (0, 0.05, 0.02))) * body.length
        return flat.moved_to(flying + resting * (still - flying))

    left, folded = (
        itertools.chain([trunk], *(part.with_mirror_image() for part in parts))
        for parts in (spread, crouched)
    )
    return assemble(list(map(posed, left, folded)))


def _controls(body: BodySpec[None]) -> tuple[np.ndarray, np.ndarray]:
    """The control points of both wings, and their (clips, poses, points, 3) movements."""
    lift, swing, upstroke_tuck = np.array([_STROKES[clip] for clip in CLIPS]).T[:, :, None, None]
    beats = {"take_off": take_off_beats(phases("take_off")), "landing": landing_beats(phases("landing"))}
    phase = np.array([beats.get(clip, phases(clip)) for clip in CLIPS])
    beat = 2 * np.pi * (phase[..., None] + np.array([0, _WRIST_LEAD, 0]) - _WRIST_LEAD / 2)
    up = lift + swing * np.cos(beat)
    tuck = upstroke_tuck * (0.5 - 0.5 * np.sin(beat)) ** 2
    # A raised or lowered tip comes inward along an arc, or the wing would stretch.
    inward = 1 - np.sqrt(1 - up**2) + tuck
    forward = -0.2 * swing * np.cos(beat) - 0.5 * tuck
    movements = np.stack([forward, -inward, up], axis=-1) * _CONTROL_SHARES * body.span / 2
    points = _flat(body, _CONTROL_POINTS)
    mirror = (1, -1, 1)
    return np.vstack([points, points * mirror]), np.concatenate([movements, movements * mirror], axis=-2)


def _flat(body: BodySpec[None], places: Sequence[_Place]) -> np.ndarray:
    """Places on the outspread wing, in meters."""
    return np.pad(np.multiply(places, (body.length, body.span / 2)), ((0, 0), (0, 1)))


def _trunk(body: BodySpec[None], detail: _Detail) -> Part:
    sections, paints = zip(*(_TRUNK[row] for row in detail.trunk_rows), strict=True)
    return spindle(np.multiply(sections, body.length), detail.trunk_sides, np.array(paints)[:, None])


def _ear(body: BodySpec[None]) -> Part:
    fan = np.array([(0, rim, rim + 1) for rim in range(1, len(_EAR) - 1)])
    return Part(np.multiply(_EAR, body.length), fan, _MEMBRANE)


def _membrane(place: _Placer, detail: _Detail) -> list[Part]:
    return [_fan(place, panels, detail) for panels in (_PANELS, _TAIL_PANELS)]


def _fan(place: _Placer, panels: tuple, detail: _Detail) -> Part:
    """One sheet from neighboring panels that share a hub."""
    hub, last = place((panels[0][0], panels[-1][2]))
    across = np.arange(detail.panel_slices)[:, None] / detail.panel_slices
    edges = []
    for _, start, end, sag in panels:
        first, second = place((start, end)) - hub
        edges.append((first + across * (second - first)) * (1 - sag * 4 * across * (1 - across)))
    rim = np.vstack([*edges, last - hub])
    rings = np.linspace(0, 1, detail.panel_rings + 1)[1:, None, None] * rim
    triangles = fan_triangles(detail.panel_rings, len(rim))
    return Part(np.vstack([hub, hub + rings.reshape(-1, 3)]), triangles, _MEMBRANE)


def _bone(ends: np.ndarray, radius: float) -> Part:
    first, last = ends
    along = np.linspace(0, 1, _FINE.panel_rings + 1)[:, None, None]
    up = np.array([0.0, 0.0, 1.0])
    side = np.cross(last - first, up) / np.linalg.norm(last - first)
    ring = np.array([up, -side, -up, side]) * radius
    positions = first + along * (last - first) + ring * (1 - _BONE_TAPER * along)
    return Part(positions.reshape(-1, 3), grid_triangles(len(along), len(ring), closed=True), _BONE)
