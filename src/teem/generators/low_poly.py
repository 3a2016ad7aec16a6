"""Small meshes with a color at each vertex, to build plants from. Triangles wind counterclockwise outside."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Part(NamedTuple):
    positions: np.ndarray
    triangles: np.ndarray
    colors: np.ndarray


def part(positions: ArrayLike, triangles: ArrayLike, color: ArrayLike) -> Part:
    points = np.array(positions, np.float64)
    return Part(points, np.array(triangles), np.broadcast_to(np.asarray(color, np.float64), points.shape))


def joined(parts: Sequence[Part]) -> Part:
    """One mesh, without the vertices that no triangle uses."""
    starts = np.cumsum([0, *(len(each.positions) for each in parts[:-1])])
    corners = np.concatenate([each.triangles + start for each, start in zip(parts, starts, strict=True)])
    used, triangles = np.unique(corners, return_inverse=True)
    positions, colors = (
        np.concatenate(column) for column in zip(*(each[::2] for each in parts), strict=True)
    )
    return Part(positions[used], triangles.reshape(-1, 3), colors[used])


def lathe(profile: Sequence[tuple[float, float]], sides: int, color: ArrayLike, twist: float = 0.0) -> Part:
    """Turn (radius, z) pairs, from the bottom up, about the z axis.

    A radius of 0 is one vertex. Each ring is turned by `twist` sides from the last. `color` is one color, or
    one for each pair.
    """
    positions: list[tuple[float, float, float]] = []
    rings = []
    for index, (radius, z) in enumerate(profile):
        angles = [2 * math.pi * (side + twist * index) / sides for side in range(sides if radius else 1)]
        rings.append([len(positions) + side % len(angles) for side in range(sides + 1)])
        positions += [(radius * math.cos(angle), radius * math.sin(angle), z) for angle in angles]
    triangles = [
        corners
        for low, high in itertools.pairwise(rings)
        for side in range(sides)
        for corners in ((low[side], low[side + 1], high[side]), (low[side + 1], high[side + 1], high[side]))
        if len(set(corners)) == 3
    ]
    colors = np.broadcast_to(np.asarray(color, np.float64), (len(profile), 3))
    return part(positions, triangles, np.repeat(colors, [len(set(ring)) for ring in rings], axis=0))


def globe(rings: int, sides: int, color: ArrayLike) -> Part:
    """A ball of radius 1 with a vertex at each pole, and 2 × rings × sides triangles."""
    latitudes = (np.arange(rings) + 0.5 - rings / 2) * math.pi / (rings + 1)
    profile = [(0.0, -1.0), *zip(np.cos(latitudes), np.sin(latitudes), strict=True), (0.0, 1.0)]
    return lathe(profile, sides, color, twist=0.5)


def vertex_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    first, second, third = np.moveaxis(positions[triangles], 1, 0)
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(second - first, third - first)[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
