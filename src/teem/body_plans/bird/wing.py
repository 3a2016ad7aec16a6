"""A bird's left wing: a fan of feathers, which beats about shoulder and wrist, and folds onto the flank.

A place on it is a `feather`, from 0 beside the body to 1 at the tip, and a `chord` along that feather,
from 0 at the front edge to 1 at the feather's end.
"""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.bird import BirdBuild, torso_of
from teem.body_plans.bird.motion import Posture
from teem.body_plans.bird.trunk import FEATHERS, LAYOUT, carried, section
from teem.meshes.clips import ease
from teem.meshes.parts import Part, grid_triangles, vectors

FEATHER_COUNT = 17

# For a few feathers, the root and the end on a round and on a pointed wing. Each is how far out it is
# (1 at the wrist, 2 at the tip) and how far ahead, in wing breadths.
_FEATHERS = (0.0, 0.2, 0.42, 0.58, 0.72, 0.84, 0.93, 1.0)
_ROOTS = ((0, 0.45, 0.85, 1.0, 1.1, 1.18, 1.26, 1.34), (0, 0.05, 0.15, 0.17, 0.175, 0.175, 0.17, 0.16))
_ROUND = (
    (0, 0.52, 1.08, 1.40, 1.70, 1.92, 2.0, 1.92),
    (-0.9, -0.98, -0.96, -0.89, -0.73, -0.45, -0.14, 0.16),
)
_POINTED = ((0, 0.5, 1.0, 1.28, 1.53, 1.77, 1.92, 2.0), (-0.9, -0.94, -0.82, -0.68, -0.5, -0.28, -0.08, 0.1))
_SICKLE = 0.62  # how far a pointed wing's tip curves back, in wing breadths

_CHORDS = np.array([0, 0.08, 0.2, 0.34, 0.49, 0.64, 1])
_NOTCH = 0.05  # of the chord, between two feathers
_FINGER_NOTCH = 0.3
_CAMBER = 0.08  # of the breadth
_WRIST_SOFTNESS = 0.16  # the share of the wing over which a bend is spread
_SHOULDER = (0.33, 0.5, 0.55)  # x in torsos, y and z in girths


def planform(build: BirdBuild, feather: np.ndarray, chord: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the way from shoulder to tip, and the distance ahead of the shoulder in breadths."""
    ends = np.add(_ROUND, build.pointed * np.subtract(_POINTED, _ROUND))
    root, end = (np.array([np.interp(feather, _FEATHERS, row) for row in rows]) for rows in (_ROOTS, ends))
    out, ahead = root + chord * (end - root)
    ahead -= _SICKLE * (0.2 + 0.8 * build.pointed) * np.maximum(out - 1, 0) ** 2
    return np.interp(out, (0, 1, ends[0].max()), (0, build.wrist, 1)), ahead


def feathered_wing(body: BodySpec[BirdBuild], held: Posture) -> Part:
    rows = np.append((np.arange(FEATHER_COUNT)[:, None] + (0, 0.28, 0.72)).ravel(), FEATHER_COUNT)
    feather, chord = np.meshgrid(rows / FEATHER_COUNT, _CHORDS, indexing="ij")
    chord[::3, -1] -= _NOTCH + _FINGER_NOTCH * body.build.fingers * ease(0.58, 0.75, feather[::3, -1])
    return _wing(body, held, feather, chord, grid_triangles(*feather.shape))


def plain_wing(body: BodySpec[BirdBuild], held: Posture, *, is_medium: bool) -> Part:
    feathers, chords = (
        ((0, 0.42, 0.62, 0.82, 0.93, 1), (0, 0.2, 0.55, 1)) if is_medium else ((0, 0.52, 0.93), (-0.05, 1.04))
    )
    feather, chord = np.meshgrid(feathers, chords, indexing="ij")
    return _wing(body, held, feather, chord, grid_triangles(*feather.shape))


def least_wing(body: BodySpec[BirdBuild], held: Posture) -> Part:
    # It starts a little ahead of and behind the true wing, to make up for the area of its corners.
    return _wing(body, held, np.array([0, 0.95, 0]), np.array([-0.45, 1, 1.3]), np.array([(0, 1, 2)]))


def _wing(
    body: BodySpec[BirdBuild], held: Posture, feather: np.ndarray, chord: np.ndarray, triangles: np.ndarray
) -> Part:
    feather, chord = feather.ravel(), chord.ravel()
    spread, folded = _spread(body, held, feather, chord), _folded(body, feather, chord)
    positions = carried(spread + held.folded[..., None] * (folded - spread), held)
    upper, under = (LAYOUT.uvs(side, feather, chord.clip(0, 1)) for side in ("wing", "underwing"))
    return Part(positions, triangles, FEATHERS, upper, under)


def _spread(body: BodySpec[BirdBuild], held: Posture, feather: np.ndarray, chord: np.ndarray) -> np.ndarray:
    build = body.build
    out, ahead = planform(build, feather, chord)
    ahead = ahead * build.wing_breadth
    shoulder_x, shoulder_y, shoulder_z = np.multiply(_SHOULDER, (torso_of(build), build.girth, build.girth))
    length = max(body.span / body.length / 2 - shoulder_y, build.girth)
    along_arm = np.minimum(out, build.wrist) * length * (1 - held.tuck)
    along_hand = np.maximum(out - build.wrist, 0) * length
    # The hand shears backward, as feathers slide over each other. Turning it would fold the sheet.
    forward = shoulder_x + ahead - along_hand * np.sin(np.radians(held.sweep))
    along_hand = along_hand * np.cos(np.radians(held.sweep))
    # The front edge dips into the downstroke, and lifts into the upstroke.
    arch = _CAMBER * build.wing_breadth * np.sin(np.pi * chord.clip(0, 1) ** 0.7) * (1 - feather**2)
    lift = arch - (ahead + 0.2 * build.wing_breadth) * out * np.tan(np.radians(held.twist))

    # Seen from ahead, the wing lies in the complex plane y + iz, where turning is multiplying.
    arm, hand = np.exp(1j * np.radians(held.arm)), np.exp(1j * np.radians(held.hand))
    surface = arm + ease(-_WRIST_SOFTNESS, _WRIST_SOFTNESS, out - build.wrist) * (hand - arm)
    front_view = shoulder_y + 1j * shoulder_z + along_arm * arm + along_hand * hand + 1j * lift * surface
    return vectors(forward, front_view.real, front_view.imag)


def _folded(body: BodySpec[BirdBuild], feather: np.ndarray, chord: np.ndarray) -> np.ndarray:
    """The feathers lie along the flank, the inner ones uppermost, and the tips meet over the tail."""
    build, chord = body.build, chord.clip(0, 1)
    down = np.interp(feather, (0, 0.5, 0.75, 1), (0, 0.55, 0.62, 1))
    front = torso_of(build) * (0.29 - 0.4 * (down - 0.6) ** 2)
    tips = -torso_of(build) / 2 - min(
        build.tail * (0.25 + 0.55 * build.pointed), 0.3 * body.span / body.length
    )
    rear = np.interp(
        feather,
        (0, 0.45, 0.7, 0.85, 1),
        (-0.3 * torso_of(build), -0.42 * torso_of(build), -0.5 * torso_of(build), tips, 0.9 * tips),
    )
    x = front + chord * (rear - front)
    radius, z = section(build, x)
    angle = np.radians(16 + down * (98 - 52 * ease(0.3, 1.1, chord) * (0.4 + 0.6 * feather)))
    radius = np.maximum(radius, build.girth * np.interp(x, (tips, -0.3 * torso_of(build)), (0.42, 0.72)))
    # The front edge sinks into the plumage, so that no gap shows under it.
    radius += build.girth * np.where(chord > 0, 0.085, -0.06)
    return vectors(x, 0.95 * radius * np.sin(angle), z + radius * np.cos(angle))
