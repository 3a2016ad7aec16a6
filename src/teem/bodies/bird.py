"""A bird with a starling's build: a tapered body, a short tail and pointed wings that bend at the wrist."""

from typing import NamedTuple

import numpy as np

from teem.bodies.parts import OWN_COLOR, Paint, Part, assemble, bead, grid_triangles, spindle
from teem.bodies.table import FLIGHT_CLIPS, PHASES, PosedMesh, PoseTable
from teem.simulation.body import Body

_BEAK = Paint(0.85, 0.68, 0.22)
_EYE = Paint(0.02, 0.02, 0.02)
_NECK = Paint(0.24, 0.16, 0.34, tint=0.75)
_BACK = Paint(0.10, 0.26, 0.20, tint=0.75)
_FEATHER = Paint(0.42, 0.34, 0.26, tint=0.80, translucency=0.35)
_FEATHER_EDGE = Paint(0.55, 0.46, 0.35, tint=0.62, translucency=0.7)

# x, z, half width and half height in body lengths, from the beak to under the tail.
_TRUNK = (
    ((0.500, 0.018, 0.000, 0.000), _BEAK),
    ((0.395, 0.028, 0.017, 0.018), _BEAK),
    ((0.385, 0.029, 0.025, 0.027), OWN_COLOR),
    ((0.345, 0.033, 0.050, 0.052), OWN_COLOR),
    ((0.295, 0.030, 0.063, 0.067), OWN_COLOR),
    ((0.230, 0.016, 0.071, 0.074), _NECK),
    ((0.150, 0.000, 0.096, 0.094), _NECK),
    ((0.060, -0.010, 0.110, 0.106), _BACK),
    ((-0.050, -0.010, 0.104, 0.098), _BACK),
    ((-0.160, -0.002, 0.080, 0.072), OWN_COLOR),
    ((-0.270, 0.008, 0.050, 0.038), OWN_COLOR),
    ((-0.400, 0.012, 0.000, 0.000), OWN_COLOR),
)
_EYE_CENTER = (0.340, 0.043, 0.052)
_EYE_RADIUS = 0.011
_TAIL_ROOT = (-0.22, 0.0, 0.02)
_TAIL_LENGTH = 0.28
_TAIL_ROOT_HALF_WIDTH = 0.05

# The share of the way from shoulder to tip, and x of the leading and trailing edges in body lengths.
_WING_OUTLINE = np.array(
    [
        (0.00, 0.165, -0.185),
        (0.18, 0.185, -0.195),
        (0.38, 0.215, -0.175),
        (0.55, 0.190, -0.160),
        (0.72, 0.135, -0.140),
        (0.87, 0.055, -0.115),
        (0.96, -0.020, -0.095),
        (1.00, -0.075, -0.085),
    ]
)
_WRIST = 0.38
_WRIST_X = 0.12
_WRIST_SOFTNESS = 0.16  # the share of the wing over which a bend is spread
_SHOULDER_Y = 0.06  # of the half span
_SHOULDER_Z = 0.045
_CAMBER = 0.09  # of the chord
_FEATHER_NOTCH = 0.06  # of the chord
_HAND_LAG = 0.11  # of a beat


class _Stroke(NamedTuple):
    """A clip. Angles are in degrees, and are positive upward and backward."""

    arm_mean: float
    arm_swing: float
    hand_mean: float
    hand_swing: float
    sweep: float
    upstroke_sweep: float
    upstroke_tuck: float  # the share by which the arm shortens
    twist: float
    tail_fan: float


_STROKES = {
    "flap": _Stroke(10, 42, 0, 54, 0, 42, 0.30, 14, 13),
    "glide": _Stroke(9, 1.0, -5, 1.5, 24, 0, 0.0, 0, 17),
    "climb": _Stroke(12, 56, 0, 68, -4, 56, 0.40, 20, 26),
}


class _Detail(NamedTuple):
    trunk_rows: tuple[int, ...]
    trunk_sides: int
    wing_stations: tuple[float, ...]
    chord_points: int
    tail_feathers: int
    has_fine_features: bool = False


_DETAILS = (
    _Detail(tuple(range(len(_TRUNK))), 12, tuple(np.linspace(0, 1, 29)), 4, 8, has_fine_features=True),
    _Detail((0, 2, 4, 7, 9, 11), 5, (0, _WRIST, 0.72, 0.9, 1), 2, 2),
    _Detail((0, 7, 11), 4, (0, _WRIST, 0.8, 1), 2, 1),
)


def bird(body: Body) -> PoseTable:
    # Each field becomes a (clips, 1, 1) array, which broadcasts over poses and vertices.
    stroke = _Stroke(*np.array([_STROKES[clip] for clip in FLIGHT_CLIPS]).T[:, :, None, None])
    levels = [_level(body, stroke, detail) for detail in _DETAILS]
    return PoseTable(FLIGHT_CLIPS, (*levels, _dart(body, stroke)))


def _level(body: Body, stroke: _Stroke, detail: _Detail) -> PosedMesh:
    sections, paints = zip(*(_TRUNK[row] for row in detail.trunk_rows), strict=True)
    # Spread over a coarse mesh, the beak's color would cover the whole head.
    paint = paints if detail.has_fine_features else OWN_COLOR
    parts = [
        spindle(np.multiply(sections, body.length), detail.trunk_sides, paint),
        _tail(body, stroke, detail.tail_feathers),
        *_wing(body, stroke, detail).with_mirror_image(),
    ]
    if detail.has_fine_features:
        eye = bead(np.multiply(_EYE_CENTER, body.length), _EYE_RADIUS * body.length, _EYE)
        parts += eye.with_mirror_image()
    return assemble(parts)


def _dart(body: Body, stroke: _Stroke) -> PosedMesh:
    """The least that reads as a bird: a body and two wings, in six triangles."""
    corners = _flapped(body, stroke, station=np.array([0, 0, 1.0]), x=np.array([0.25, -0.2, -0.08]))
    wing = Part(corners, np.array([[0, 2, 1]]), _FEATHER)
    trunk = np.array([(0.5, 0, 0.02), (0, 0.12, 0.05), (0, -0.12, 0.05), (-0.5, 0, -0.02)]) * body.length
    faces = np.array([(0, 1, 2), (3, 2, 1), (0, 3, 1), (0, 2, 3)])
    return assemble([Part(trunk, faces, OWN_COLOR), *wing.with_mirror_image()])


def _tail(body: Body, stroke: _Stroke, feathers: int) -> Part:
    across = np.linspace(-1, 1, feathers + 1).repeat(2)
    along = np.tile([0.0, 1.0], feathers + 1)
    angle = np.radians(stroke.tail_fan) * across
    reach = _TAIL_LENGTH * along
    offset = np.broadcast_arrays(
        -reach * np.cos(angle), _TAIL_ROOT_HALF_WIDTH * across + reach * np.sin(angle), -0.05 * reach
    )
    positions = (np.stack(offset, axis=-1) + _TAIL_ROOT) * body.length
    paint = np.where(along[:, None] > 0, _FEATHER, OWN_COLOR)
    return Part(positions, grid_triangles(feathers + 1, 2), paint)


def _wing(body: Body, stroke: _Stroke, detail: _Detail) -> Part:
    stations = np.array(detail.wing_stations)[:, None]
    chord = np.linspace(0, 1, detail.chord_points) * np.ones_like(stations)
    paint = OWN_COLOR + chord[..., None] * np.subtract(_FEATHER, OWN_COLOR)
    if detail.has_fine_features:
        paint[::2, -1] = _FEATHER_EDGE
        chord[1::2, -1] -= _FEATHER_NOTCH
    leading, trailing = (np.interp(stations, _WING_OUTLINE[:, 0], edge) for edge in _WING_OUTLINE.T[1:])
    x = leading + chord * (trailing - leading)
    arch = _CAMBER * (leading - trailing) * np.sin(np.pi * chord**0.7)
    positions = _flapped(body, stroke, np.broadcast_to(stations, x.shape).ravel(), x.ravel(), arch.ravel())
    return Part(positions, grid_triangles(*x.shape), paint.reshape(x.size, -1))


def _flapped(
    body: Body, stroke: _Stroke, station: np.ndarray, x: np.ndarray, arch: np.ndarray | float = 0.0
) -> np.ndarray:
    """(clips, poses, vertices, 3): where places on the left wing go as the arm and the hand swing."""
    beat = 2 * np.pi * PHASES[:, None]
    upstroke = (0.5 - 0.5 * np.sin(beat)) ** 2
    arm_angle = np.radians(stroke.arm_mean + stroke.arm_swing * np.cos(beat))
    hand_angle = np.radians(stroke.hand_mean + stroke.hand_swing * np.cos(beat - 2 * np.pi * _HAND_LAG))
    sweep = np.radians(stroke.sweep + stroke.upstroke_sweep * upstroke)

    wing_length = (1 - _SHOULDER_Y) * body.span / 2
    along_arm = np.minimum(station, _WRIST) * wing_length * (1 - stroke.upstroke_tuck * upstroke)
    along_hand = np.maximum(station - _WRIST, 0) * wing_length
    in_hand = np.clip(0.5 + (station - _WRIST) / (2 * _WRIST_SOFTNESS), 0, 1)
    ahead = (x - _WRIST_X) * body.length
    # The hand shears backward, as feathers slide over each other. Turning it would fold the sheet.
    forward = _WRIST_X * body.length + ahead - along_hand * np.sin(sweep)
    along_hand = along_hand * np.cos(sweep)
    # The leading edge dips into the downstroke, and lifts into the upstroke.
    lift = arch * body.length - ahead * station * np.tan(np.radians(stroke.twist) * np.sin(beat))

    # Seen from ahead, the wing lies in the complex plane y + iz, where turning is multiplying.
    arm, hand = np.exp(1j * arm_angle), np.exp(1j * hand_angle)
    shoulder = _SHOULDER_Y * body.span / 2 + 1j * _SHOULDER_Z * body.length
    front_view = shoulder + along_arm * arm + along_hand * hand + 1j * lift * (arm + in_hand * (hand - arm))
    return np.stack([forward, front_view.real, front_view.imag], axis=-1)
