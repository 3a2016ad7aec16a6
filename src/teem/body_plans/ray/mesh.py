"""A ray, modeled in body lengths: a disc of two skins that meet at its rim, and a whip of a tail."""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.meshes.limbs import SMALL, ball, moved, paired, tube
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import Part, assemble, grid_triangles, vectors
from teem.meshes.postures import LOOP
from teem.meshes.table import Coat, PoseTable
from teem.meshes.wave import CLIPS

_LAYOUT = Layout("body", "belly", "tail", "eye")
# From the spine to a wing's tip: the share of the way, x of the front and rear edges, and half the thickness.
_OUT, _FRONT, _REAR, _THICKNESS = np.array(
    [
        *((0, 0.47, -0.33, 0.07), (0.05, 0.455, -0.35, 0.067), (0.1, 0.41, -0.35, 0.058)),
        *((0.14, 0.33, -0.29, 0.047), (0.22, 0.285, -0.25, 0.034), (0.35, 0.245, -0.19, 0.024)),
        *((0.5, 0.19, -0.145, 0.017), (0.65, 0.12, -0.12, 0.012), (0.8, 0.04, -0.11, 0.008)),
        *((0.92, -0.045, -0.12, 0.004), (1, -0.135, -0.14, 0)),
    ]
).T
_ROWS = (list(range(11)), [0, 2, 3, 6, 8, 10], [0, 3, 7, 10], [0, 10])
_CHORDS = (13, 5, 3, 3)
_TAIL_TIP = -1.0
# For each clip, the left and the right wing's share of the full beat, and how far the body curves left.
_EFFORTS = np.array([(1, 1), (0.15, 0.15), (0.35, 1), (1, 0.35)])[:, None, None, :]
_CURVES = np.array([0, 0, 0.45, -0.45])[:, None, None]
_SWING = np.radians(62)  # at a wing's tip


def pose_table(body: BodySpec[None]) -> PoseTable:
    coat, half_span = _coat(body), body.span / body.length / 2
    levels = []
    for level in range(4):
        parts = [_skin(half_span, level, 1), _skin(half_span, level, -1), _tail(level)]
        if level == 0:
            parts += paired([ball((0.35, 0.085 * half_span, 0.036), 0.015, SMALL[1], _LAYOUT.tile("eye"))])
        parts = moved(parts, lambda points: _swimming(points, half_span))
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return PoseTable(CLIPS, tuple(levels), body.foot_depth, coat, body.gloss)


def _skin(half_span: float, level: int, side: int) -> Part:
    rows = np.array([*_ROWS[level][:0:-1], *_ROWS[level]])[:, None]
    y = half_span * _OUT[rows] * np.sign(np.arange(len(rows)) - len(rows) // 2)[:, None]
    angle = np.linspace(0, np.pi, _CHORDS[level])
    x = _FRONT[rows] + (_REAR - _FRONT)[rows] * (1 - np.cos(angle)) / 2
    z = side * _THICKNESS[rows] * np.sin(angle) * (1 + 0.3 * np.cos(angle)) * (0.85 + 0.15 * side)
    uvs = _LAYOUT.uvs("body" if side > 0 else "belly", (0.47 - x) / 0.82, _OUT[rows])
    triangles = grid_triangles(len(rows), len(angle))[:, ::side]
    return Part(vectors(x, y, z).reshape(-1, 3), triangles, uvs=uvs.reshape(-1, 2))


def _tail(level: int) -> Part:
    along = np.linspace(0, 1, (12, 5, 3, 3)[level])
    joints = vectors(-0.2 + (_TAIL_TIP + 0.2) * along, 0, 0.012)
    return tube(
        joints, 0.004 + 0.03 * (1 - along) ** 3.5, 3 if level else 5, _LAYOUT.tile("tail"), across=(0, 1, 0)
    )


def _swimming(points: np.ndarray, half_span: float) -> np.ndarray:
    """A wave runs back along each wing and out to its tip. The wing curls, and doesn't stretch."""
    x, y, z = points.T
    out, effort = np.abs(y) / half_span, np.where(y > 0, _EFFORTS[..., 0], _EFFORTS[..., 1])
    wave = np.cos(2 * np.pi * (LOOP + 0.62 * x - 0.12 * out))
    angle = (0.12 + _SWING * effort * wave) * out
    # Seen from ahead, a wing is an arc whose tip has turned by `angle`.
    chord = np.abs(y) * np.sinc(angle / (2 * np.pi)) * np.exp(0.5j * angle)
    whip = _EFFORTS.mean(axis=-1) * (0.012 + 0.09 * np.minimum(x + 0.25, 0) ** 2) * -wave
    return vectors(x, np.sign(y) * chord.real + _CURVES * (x - 0.1) ** 2 / 2, z + chord.imag + whip)


def _coat(body: BodySpec[None]) -> Coat:
    colors = body.colors
    back, belly = Canvas(colors.back), Canvas(colors.belly)
    back.mark(body.marks, "body")
    belly.paint(back.across**4, colors.back)
    gills = sum(belly.oval((0.27 + 0.035 * slit, 0.11), (0.005, 0.03)) for slit in range(5))
    belly.shade(1 - 0.6 * (gills + belly.oval((0.15, 0), (0.008, 0.06))))
    return _LAYOUT.coat(
        {"body": back, "belly": belly, "tail": Canvas(colors.tail), "eye": Canvas(colors.eye)}
    )
