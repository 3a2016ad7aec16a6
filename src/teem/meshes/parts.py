"""Pieces of surface, and how they are joined into a posed mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.meshes.table import Coat, PosedMesh

_COAT_BLUR_TEXELS = (-6, 0, 6)


class Paint(NamedTuple):
    """How a vertex looks. `tint` is the share of the animal's own color. A coat replaces both."""

    red: float = 0.0
    green: float = 0.0
    blue: float = 0.0
    tint: float = 0.0
    translucency: float = 0.0
    """Above 1, the vertex gives light of its own, as strongly as it is above 1."""


OWN_COLOR = Paint(tint=1.0)


@dataclass(frozen=True)
class Part:
    positions: np.ndarray
    """(vertices, 3) if the part is still, or else (clips, poses, vertices, 3)."""
    triangles: np.ndarray
    paint: ArrayLike = OWN_COLOR
    """One `Paint`, or one for each vertex."""
    uvs: ArrayLike = (0.0, 0.0)
    """One place on the coat, or one for each vertex."""
    back_uvs: ArrayLike | None = None

    def moved_to(self, positions: np.ndarray) -> "Part":
        return replace(self, positions=positions)

    def mirrored(self) -> "Part":
        return replace(self, positions=self.positions * (1, -1, 1), triangles=self.triangles[:, ::-1])

    def with_mirror_image(self) -> tuple["Part", "Part"]:
        """A part of the left side, and its twin on the right."""
        return self, self.mirrored()


def vectors(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> np.ndarray:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def pitched(points: np.ndarray, angle: ArrayLike) -> np.ndarray:
    """The points turned about Y by radians, with the nose up for an angle above 0."""
    side_view = (points[..., 0] + 1j * points[..., 2]) * np.exp(1j * np.asarray(angle))
    return vectors(side_view.real, points[..., 1], side_view.imag)


def yawed(points: np.ndarray, angle: ArrayLike) -> np.ndarray:
    """The points turned about Z by radians, to the left for an angle above 0."""
    top_view = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * np.asarray(angle))
    return vectors(top_view.real, top_view.imag, points[..., 2])


def rolled(points: np.ndarray, angle: ArrayLike) -> np.ndarray:
    """The points turned about X by radians, with the left side up for an angle above 0."""
    front_view = (points[..., 1] + 1j * points[..., 2]) * np.exp(1j * np.asarray(angle))
    return vectors(points[..., 0], front_view.real, front_view.imag)


def grid_triangles(rows: int, columns: int, *, closed: bool = False) -> np.ndarray:
    """Join vertices stored row by row. Normals are (along a column) × (along a row)."""
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    here, beside, below, across = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    return np.stack([here, below, across, here, across, beside], axis=-1).reshape(-1, 3)


def fan_triangles(rings: int, spokes: int) -> np.ndarray:
    """Join a hub, which is vertex 0, and the open rings around it."""
    first = np.arange(1, spokes)
    return np.vstack([np.stack([0 * first, first, first + 1], axis=1), 1 + grid_triangles(rings, spokes)])


def ovals(half_width: ArrayLike, half_height: ArrayLike, sides: int) -> np.ndarray:
    """(..., sides, 3) rings about the X axis, which start at the top."""
    angle = np.arange(sides) * 2 * np.pi / sides
    return vectors(
        0, np.multiply.outer(half_width, np.sin(angle)), np.multiply.outer(half_height, np.cos(angle))
    )


def around(sides: int) -> np.ndarray:
    """For each vertex of a ring, how far it is from the top, at 0, to the bottom, at 1."""
    return 1 - np.abs(1 - 2 * np.arange(sides) / sides)


def hull(rings: np.ndarray, paint: ArrayLike = OWN_COLOR, uvs: ArrayLike = (0.0, 0.0)) -> Part:
    """A closed skin over (..., rows, sides, 3) rings, from front to back. The end rings shrink to points.

    `paint` and `uvs` are for all of it, or for each vertex of each ring.
    """
    rows, sides = rings.shape[-3:-1]

    def per_vertex(values: np.ndarray) -> np.ndarray:
        middle = values[..., 1:-1, :, :].reshape(*values.shape[:-3], -1, values.shape[-1])
        return np.concatenate([values[..., :1, :, :].mean(-2), middle, values[..., -1:, :, :].mean(-2)], -2)

    triangles = grid_triangles(rows, sides, closed=True).clip(sides - 1, (rows - 1) * sides) - (sides - 1)
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1), ::-1]
    paint, uvs = (np.broadcast_to(each, (rows, sides, np.shape(each)[-1])) for each in (paint, uvs))
    return Part(per_vertex(rings), triangles, per_vertex(paint), per_vertex(uvs))


def spindle(sections: ArrayLike, sides: int, paint: ArrayLike = OWN_COLOR, uvs: ArrayLike = (0, 0)) -> Part:
    """A `hull` along X, from rows of (x, z, half width, half height)."""
    x, z, half_width, half_height = np.asarray(sections, float).T
    return hull(vectors(x, 0, z)[:, None] + ovals(half_width, half_height, sides), paint, uvs)


def bead(center: ArrayLike, radius: float, paint: Paint = OWN_COLOR, uvs: ArrayLike = (0, 0)) -> Part:
    """A small ball, such as an eye."""
    angle = np.linspace(0, np.pi, 4)
    ball = spindle(np.stack([np.cos(angle), 0 * angle, np.sin(angle), np.sin(angle)], axis=1), 6, paint, uvs)
    return ball.moved_to(ball.positions * radius + center)


def rod(joints: np.ndarray, radii: ArrayLike, sides: int, uvs: ArrayLike, *, across: ArrayLike) -> Part:
    """An open tube through (..., joints, 3), which never runs in the direction `across`."""
    along = unit(np.gradient(joints, axis=-2))
    first = unit(np.cross(along, np.asarray(across, float)))[..., None, :]
    angle = np.arange(sides)[:, None] * 2 * np.pi / sides
    ring = first * np.cos(angle) + np.cross(first, along[..., None, :]) * np.sin(angle)
    positions = joints[..., None, :] + ring * np.asarray(radii)[..., None, None]
    triangles = grid_triangles(joints.shape[-2], sides, closed=True)
    return Part(positions.reshape(*positions.shape[:-3], -1, 3), triangles, uvs=uvs)


def assemble(parts: Sequence[Part], *, scale: float = 1.0, coat: Coat | None = None) -> PosedMesh:
    """Join parts, of which at least one moves, and work out the normals of every pose."""
    poses = np.broadcast_shapes(*(part.positions.shape[:-2] for part in parts))
    counts = [part.positions.shape[-2] for part in parts]

    def joined(columns: Sequence[ArrayLike], *leading: int) -> np.ndarray:
        shapes = [(*leading, count, np.shape(columns[0])[-1]) for count in counts]
        return np.concatenate(list(map(np.broadcast_to, columns, shapes)), axis=-2, dtype=np.float32)

    starts = np.cumsum([0, *counts[:-1]])
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)])
    positions = joined([part.positions for part in parts], *poses)
    paint, uvs = joined([part.paint for part in parts]), joined([part.uvs for part in parts])
    back_uvs = joined([part.uvs if part.back_uvs is None else part.back_uvs for part in parts])
    if coat is None:
        colors, dye = paint[:, :3] * (1 - paint[:, 3:4]), paint[:, 3:4].repeat(3, axis=1)
    else:
        colors, dye = (
            (sampled(layer, uvs) + sampled(layer, back_uvs)) / 2 for layer in (coat.colors, coat.dye)
        )
    return PosedMesh(
        positions=positions * np.float32(scale),
        normals=vertex_normals(positions, triangles),
        triangles=triangles.astype(np.uint32),
        colors=colors,
        dye=dye,
        translucency=paint[:, 4].copy(),
        uvs=uvs,
        back_uvs=back_uvs,
    )


def sampled(pixels: np.ndarray, uvs: np.ndarray) -> np.ndarray:
    """(n, 3) float32 from 0 to 1: a picture's mean color around each of `uvs`."""
    size = np.array(pixels.shape[1::-1])
    offsets = np.stack(np.meshgrid(_COAT_BLUR_TEXELS, _COAT_BLUR_TEXELS), axis=-1).reshape(-1, 1, 2)
    texels = np.clip((uvs * size).astype(int) + offsets, 0, size - 1)
    return (pixels[texels[..., 1], texels[..., 0], :3].mean(axis=0) / 255).astype(np.float32)


def vertex_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Unit normals in every pose. A vertex whose triangles have no area, or cancel out, points up."""
    by_vertex = np.ascontiguousarray(np.moveaxis(positions, -2, 0))
    first, second, third = by_vertex[triangles.T]
    area_normals = np.cross(second - first, third - first)
    sums = np.zeros_like(by_vertex)
    for corner in triangles.T:
        # One triangle at a time for each vertex, which is many times as fast as `np.add.at`.
        waiting = np.arange(len(corner))
        while len(waiting):
            vertices, firsts = np.unique(corner[waiting], return_index=True)
            sums[vertices] += area_normals[waiting[firsts]]
            waiting = np.delete(waiting, firsts)
    return np.ascontiguousarray(np.moveaxis(unit(sums), 0, -2))


def unit(directions: np.ndarray) -> np.ndarray:
    """Vectors of length 1. One that has no length points up."""
    length = np.sqrt(np.einsum("...i,...i->...", directions, directions))[..., None]
    units = directions / np.where(length > 0, length, 1)
    units[..., 2:] += length == 0
    return units
