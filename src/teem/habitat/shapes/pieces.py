"""The one collision primitive, a rounded triangle, and plain triangles that stand for it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np


class Pieces(NamedTuple):
    """Rounded triangles: all points within a radius of a triangle.

    A sphere has three equal corners, a capsule has corners (a, b, b), and a plain triangle has radius 0.
    """

    corners: np.ndarray
    """The triangles' corners in m, as (n, 3, 3) float64."""
    radii: np.ndarray
    """The radii in m, as (n,) float64."""
    encloses: np.ndarray
    """Whether each is part of a closed shell: counterclockwise seen from the air, with solid behind it."""


class Detail(NamedTuple):
    sides: int
    """The number of corners around the axis."""
    rings: int
    """The number of rings of corners from the equator up to, but without, the pole."""


# Twigs come in 100,000s and boulders don't, so the larger radii get the finer outlines.
_RADIUS_STEPS_M = (0.25, 5.0)
_DETAILS = (Detail(sides=6, rings=1), Detail(sides=8, rings=2), Detail(sides=16, rings=4))


def tessellate(pieces: Pieces) -> np.ndarray:
    """(m, 3, 3) triangles inscribed in the pieces and wound outward. Plain triangles come first, unchanged.

    A sphere has a corner at its top, and a capsule one at each tip.
    """
    corners, radii = np.asarray(pieces.corners, np.float64), np.asarray(pieces.radii, np.float64)
    rounded = radii > 0
    plain, corners, radii = corners[~rounded], corners[rounded], radii[rounded]
    following = np.roll(corners, -1, axis=1)
    has_length = (corners != following).any(axis=2)
    is_sphere, is_slab = ~has_length.any(axis=1), has_length.all(axis=1)

    # A sphere or capsule is one rod. Any other piece is a rod along each edge, between two faces.
    is_rod = np.where(is_slab[:, None], True, np.arange(3) == has_length.argmax(axis=1)[:, None])
    owner = is_rod.nonzero()[0]
    starts, ends = corners[is_rod], following[is_rod]
    level = np.searchsorted(_RADIUS_STEPS_M, radii[owner], side="right")
    parts = [plain, _slab_faces(corners[is_slab], radii[is_slab])]
    for index, detail in enumerate(_DETAILS):
        for has_shaft in (False, True):
            rows = (level == index) & (is_sphere[owner] != has_shaft)
            directions, at_end, faces = unit_capsule(detail, has_shaft)
            frames = frames_along(ends[rows] - starts[rows]) * radii[owner[rows], None, None]
            vertices = directions @ frames + np.where(at_end[:, None], ends[rows, None], starts[rows, None])
            parts.append(vertices.take(faces, axis=1).reshape(-1, 3, 3))
    return np.concatenate(parts)


@cache
def unit_capsule(detail: Detail, has_shaft: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A capsule along Z: each vertex's unit offset, whether that is from the upper end, and the faces."""
    upper = np.arange(detail.rings) * (math.pi / 2 / detail.rings)
    lower = -upper[::-1] if has_shaft else -upper[:0:-1]
    latitude, longitude = np.meshgrid(
        np.concatenate([lower, upper]), np.arange(detail.sides) * (math.tau / detail.sides), indexing="ij"
    )
    around = np.cos(latitude)
    rings = np.stack([around * np.cos(longitude), around * np.sin(longitude), np.sin(latitude)], axis=-1)
    directions = np.concatenate([rings.reshape(-1, 3), [[0, 0, 1], [0, 0, -1]]])
    top, bottom = latitude.size, latitude.size + 1
    at_end = np.arange(len(directions)) >= len(lower) * detail.sides
    at_end[bottom] = False

    here = np.arange(latitude.size).reshape(latitude.shape)
    beside = np.roll(here, -1, axis=1)
    strips = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (here[-1], beside[-1], np.full(detail.sides, top)),
        (beside[0], here[0], np.full(detail.sides, bottom)),
    ]
    return directions, at_end, np.concatenate([np.stack(strip, axis=-1).reshape(-1, 3) for strip in strips])


def frames_along(axes: np.ndarray) -> np.ndarray:
    """A right-handed frame for each axis, as (n, 3, 3). Its last row is along the axis, or up for zero."""
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    along = np.where(lengths > 0, axes / np.where(lengths > 0, lengths, 1), (0.0, 0.0, 1.0))
    # The second row points sideways from Z, so that a level capsule has an edge along its very top.
    is_upright = np.abs(along[:, 2:]) > 0.999
    reference = np.where(is_upright, (1.0, 0.0, 0.0), (0.0, 0.0, 1.0))
    second = np.cross(along, reference)
    second /= np.linalg.norm(second, axis=1, keepdims=True)
    return np.stack([np.cross(second, along), second, along], axis=1)


def _slab_faces(corners: np.ndarray, radii: np.ndarray) -> np.ndarray:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.linalg.norm(normals, axis=1)
    has_area = lengths > 0
    lift = (normals[has_area] * (radii[has_area] / lengths[has_area])[:, None])[:, None]
    return np.concatenate([corners[has_area] + lift, (corners[has_area] - lift)[:, ::-1]])
