"""Pieces of surface, and how they are joined into a posed mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.bodies.table import PosedMesh


class Paint(NamedTuple):
    """The columns of `PosedMesh` that say how a vertex looks."""

    red: float = 0.0
    green: float = 0.0
    blue: float = 0.0
    tint: float = 0.0
    translucency: float = 0.0


OWN_COLOR = Paint(tint=1.0)


@dataclass(frozen=True)
class Part:
    positions: np.ndarray
    """(vertices, 3) if the part is still, or else (clips, poses, vertices, 3)."""
    triangles: np.ndarray
    paint: ArrayLike
    """One `Paint`, or one for each vertex."""

    def moved_to(self, positions: np.ndarray) -> "Part":
        return replace(self, positions=positions)

    def with_mirror_image(self) -> tuple["Part", "Part"]:
        """A part of the left side, and its twin on the right."""
        return self, Part(self.positions * (1, -1, 1), self.triangles[:, ::-1], self.paint)


def grid_triangles(rows: int, columns: int, *, closed: bool = False) -> np.ndarray:
    """Join vertices stored row by row. Normals are (along a column) × (along a row)."""
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    here, beside, below, across = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    return np.stack([here, below, across, here, across, beside], axis=-1).reshape(-1, 3)


def spindle(sections: ArrayLike, sides: int, paint: Sequence[Paint] | Paint) -> Part:
    """A closed body along X, from rows of (x, z, half width, half height) that run from front to back.

    The first and last rows are its two points. `paint` is for all of it, or for each row.
    """
    rows = np.asarray(sections, float)
    x, z, half_width, half_height = rows.T[:, :, None]
    angle = np.arange(sides) * 2 * np.pi / sides
    rings = np.stack(np.broadcast_arrays(x, half_width * np.sin(angle), z + half_height * np.cos(angle)), -1)
    # The rings at both ends shrink to one vertex, which leaves half of their triangles without area.
    kept = slice(sides - 1, (len(rows) - 1) * sides + 1)
    triangles = grid_triangles(len(rows), sides, closed=True).clip(kept.start, kept.stop - 1) - kept.start
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1), ::-1]
    paints = np.broadcast_to(paint, (len(rows), len(OWN_COLOR))).repeat(sides, axis=0)
    return Part(rings.reshape(-1, 3)[kept], triangles, paints[kept])


def bead(center: ArrayLike, radius: float, paint: Paint) -> Part:
    """A small ball, such as an eye."""
    angle = np.linspace(0, np.pi, 4)
    ball = spindle(np.stack([np.cos(angle), 0 * angle, np.sin(angle), np.sin(angle)], axis=1), 6, paint)
    return ball.moved_to(ball.positions * radius + center)


def assemble(parts: Sequence[Part]) -> PosedMesh:
    """Join parts, of which at least one moves, and work out the normals of every pose."""
    poses = np.broadcast_shapes(*(part.positions.shape[:-2] for part in parts))
    counts = [part.positions.shape[-2] for part in parts]
    starts = np.cumsum([0, *counts[:-1]])
    positions = np.concatenate(
        [np.broadcast_to(part.positions, (*poses, *part.positions.shape[-2:])) for part in parts], axis=-2
    )
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)])
    paint = np.concatenate(
        [np.broadcast_to(part.paint, (n, len(OWN_COLOR))) for part, n in zip(parts, counts, strict=True)]
    ).astype(np.float32)
    return PosedMesh(
        positions=positions.astype(np.float32),
        normals=_vertex_normals(positions, triangles).astype(np.float32),
        triangles=triangles.astype(np.uint32),
        colors=paint[:, :3].copy(),
        tint=paint[:, 3].copy(),
        translucency=paint[:, 4].copy(),
    )


def _vertex_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    by_vertex = np.moveaxis(positions, -2, 0)
    first, second, third = by_vertex[triangles.T]
    area_normals = np.cross(second - first, third - first)
    sums = np.zeros(by_vertex.shape)
    for corner in triangles.T:
        np.add.at(sums, corner, area_normals)
    return np.moveaxis(sums / np.linalg.norm(sums, axis=-1, keepdims=True), 0, -2)
