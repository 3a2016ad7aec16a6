"""A jellyfish, modeled in body lengths along X and then leaned up: a bell, frilled arms and tentacles."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from teem.body_plans.base import BodySpec
from teem.meshes.clips import ease
from teem.meshes.limbs import moved, tube
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import Paint, Part, around, assemble, grid_triangles, hull, pitched, rolled, vectors
from teem.meshes.postures import LOOP
from teem.meshes.table import Coat, PoseTable
from teem.meshes.wave import CLIPS

_LAYOUT = Layout("body", "arms", "tentacles")
_JELLY = Paint(translucency=0.75)
_LEAN = np.radians(50)
_CONTRACTED = 0.4  # the phase at which the bell is narrowest
_TOP, _DEPTH = 0.42, 0.27
# For each clip, its share of the full pulse, and how far the tentacles trail to the left.
_EFFORTS = np.array([1, 0.25, 0.9, 0.9])[:, None, None]
_CURVES = np.array([0, 0, 0.3, -0.3])[:, None, None]


class _Detail(NamedTuple):
    rows: int
    sides: int
    arms: int
    tentacles: int
    joints: int


_DETAILS = (
    _Detail(9, 32, 4, 16, 10),
    _Detail(4, 10, 4, 8, 4),
    _Detail(3, 6, 3, 0, 2),
    _Detail(2, 5, 2, 0, 1),
)


def pose_table(body: BodySpec[None]) -> PoseTable:
    coat, radius = _coat(body), float(np.clip(body.span / body.length / 2, 0.1, 0.6))
    levels = []
    for detail in _DETAILS:
        parts = [_bell(radius, detail), *(_arm(radius, n, detail) for n in range(detail.arms))]
        parts += [_tentacle(radius, n, detail) for n in range(detail.tentacles)]
        parts = [replace(part, paint=_JELLY) for part in moved(parts, _leaning)]
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return PoseTable(CLIPS, tuple(levels), body.foot_depth, coat, body.gloss)


def _squeeze(lag: np.ndarray | float) -> np.ndarray:
    """(clips, poses, ...) from 0, relaxed, to 1. What trails behind the bell follows it late."""
    phase = (LOOP - lag) % 1
    return _EFFORTS * ease(0, _CONTRACTED, phase) * ease(1, _CONTRACTED, phase)


def _leaning(points: np.ndarray) -> np.ndarray:
    return pitched(points + vectors(0, _CURVES * (_TOP - points[..., 0]) ** 2, 0), _LEAN)


def _profile(radius: float, down: np.ndarray, squeeze: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bell's x and its radius, from its crown at 0 to its rim at 1."""
    angle = 1.68 * down
    x = _TOP - _DEPTH * (1 - np.cos(angle)) * (0.85 + 0.3 * squeeze)
    return x, radius * np.sin(angle) * (1 - squeeze * (0.12 + 0.28 * down**2))


def _bell(radius: float, detail: _Detail) -> Part:
    # The last row is the hollow under the bell.
    down = np.append(np.linspace(0, 1, detail.rows), 0.45)
    x, out = _profile(radius, down, _squeeze(0.0))
    turn = 2 * np.pi * np.arange(detail.sides) / detail.sides
    lobes = 0.022 * (down == 1)[:, None] * (np.arange(detail.sides) % 2) * (detail is _DETAILS[0])
    rings = vectors(x[..., None] - lobes, out[..., None] * np.sin(turn), out[..., None] * np.cos(turn))
    return hull(rings, uvs=_LAYOUT.uvs("body", down[:, None], around(detail.sides)))


def _tentacle(radius: float, number: int, detail: _Detail) -> Part:
    along = np.linspace(0, 1, detail.joints)
    x, _ = _profile(radius, np.array(0.96), _squeeze(0.0))
    _, out = _profile(radius, np.array(0.96), _squeeze(0.6 * along))
    drift = 0.03 * along * np.sin(2 * np.pi * (LOOP - 1.2 * along + 0.38 * number))
    joints = vectors(x - along * (0.62 + 0.12 * np.sin(2.4 * number)), drift, out * (0.97 - 0.25 * along))
    radii = (0.0055 - 0.003 * along) * (1 if detail is _DETAILS[0] else 1.8)
    part = tube(joints, radii, 3, _LAYOUT.tile("tentacles"), across=(0, 1, 0))
    return part.moved_to(rolled(part.positions, 2 * np.pi * number / detail.tentacles))


def _arm(radius: float, number: int, detail: _Detail) -> Part:
    """A twisted ribbon with ruffled edges."""
    rows = 2 * detail.joints + 1
    along, edge = np.linspace(0, 1, rows).repeat(2), np.tile([-1, 1], rows)
    ruffle = 1 + 0.3 * np.cos(np.pi * (rows - 1) * along) * edge * (detail is _DETAILS[0])
    width = radius * 0.24 * (1.08 - along**2) * ruffle * edge
    twist = 7 * along + number
    wave = 2 * np.pi * (LOOP - 0.9 * along + number / 4)
    y = 0.035 * along * np.sin(wave) + width * np.cos(twist)
    z = radius * (0.16 + 0.2 * along) * (1 - 0.4 * _squeeze(0.5 * along)) + width * np.sin(twist)
    positions = rolled(vectors(0.28 - 0.86 * along, y, z), 2 * np.pi * number / detail.arms)
    return Part(positions, grid_triangles(rows, 2), uvs=_LAYOUT.uvs("arms", along, (edge + 1) / 2))


def _coat(body: BodySpec[None]) -> Coat:
    bell, arms = Canvas(body.colors.back), Canvas(body.colors.fins)
    bell.mark(body.marks, "body")
    arms.shade(1 - 0.18 * np.sin(np.pi * arms.across))
    return _LAYOUT.coat({"body": bell, "arms": arms, "tentacles": Canvas(body.colors.tail)})
