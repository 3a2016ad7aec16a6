"""Shapes as vertex arrays. Small, plain ones that stand still are joined, so a city takes few draw calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from teem.habitat.shapes import Shape, TileMap, rotation_matrix
from teem.habitat.shapes.surface import Surface

_BLOCK_WIDTH_M = 256.0
_NATURAL_BLOCK_WIDTH_M = 4.0  # corals are many, and most are out of view
_MOST_JOINED_TRIANGLES = 2000
_FEWEST_JOINED_SURFACES = 4
_FACES_JUDGED = 5000
_LEAST_NORMAL_COSINE = 0.9  # on average, between a face and the normals at its corners

Block = tuple[int, ...]


def vertices_of(surface: Surface) -> np.ndarray:
    """float32 rows of position, normal, sRGB color with alpha, and UV."""
    count = len(surface.positions)
    colors = np.tile(np.array(surface.color, np.float32), (count, 1))
    if surface.colors is not None:
        # With a plain gamma, a product of colors is the same whether they are linear or not.
        colors[:, : surface.colors.shape[1]] *= surface.colors
    uvs = np.zeros((count, 2), np.float32) if surface.uvs is None else surface.uvs
    return np.hstack([surface.positions, _trusted_normals(surface), colors, uvs])


def _trusted_normals(surface: Surface) -> np.ndarray:
    """Zeros, which mean flat shading, where a file has smoothed over its corners like a pillow."""
    if surface.is_natural:
        return surface.normals
    faces = surface.faces[:: 1 + len(surface.faces) // _FACES_JUDGED]
    corners = surface.positions[faces].astype(float)
    planes = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    planes *= surface.normals[faces[:, 0]].any(
        axis=1, keepdims=True
    )  # a joined surface has some zeros already
    agreement = np.abs(np.einsum("fci,fi->fc", surface.normals[faces], planes)).mean(axis=1).sum()
    return surface.normals * (agreement >= _LEAST_NORMAL_COSINE * np.linalg.norm(planes, axis=1).sum())


def block_of(shape: Shape) -> Block | None:
    """The block that a shape can be joined to, if any."""
    surfaces = shape._surfaces
    is_plain = all(
        each.texture is None and each.alpha_mode == "opaque" and not each.origin.any() for each in surfaces
    )
    is_small = sum(len(each.faces) for each in surfaces) <= _MOST_JOINED_TRIANGLES
    if not is_plain or not (is_small or isinstance(shape, TileMap)):  # which has a surface for each island
        return None
    block = tuple(round(place / _BLOCK_WIDTH_M) for place in shape.at)
    if any(each.is_natural for each in surfaces):
        return *block, *(round(place / _NATURAL_BLOCK_WIDTH_M) for place in shape.at[:2])
    return block


def crowded_blocks(
    blocks: Mapping[int, Block | None], shapes: Mapping[int, Shape]
) -> dict[Block, tuple[int, ...]]:
    """The serials in each block that is worth joining."""
    members = defaultdict(list)
    for serial, block in blocks.items():
        if block is not None:
            members[block].append(serial)
    return {
        block: tuple(each)
        for block, each in members.items()
        if sum(len(shapes[serial]._surfaces) for serial in each) >= _FEWEST_JOINED_SURFACES
    }


def joined(block: Block, shapes: Iterable[Shape]) -> Surface:
    """The shapes as one surface, in the world's frame."""
    origin, vertices, faces, count = np.multiply(block[:3], _BLOCK_WIDTH_M), [], [], 0
    for shape in shapes:
        turn = rotation_matrix(shape.rotation).T
        for surface in shape._surfaces:
            rows = vertices_of(surface)
            rows[:, :3] = rows[:, :3] @ turn + (shape.at - origin)
            rows[:, 3:6] = rows[:, 3:6] @ turn
            vertices.append(rows)
            faces.append(surface.faces + count)
            count += len(rows)
    rows = np.vstack(vertices)
    return surface._replace(
        positions=rows[:, :3],
        normals=rows[:, 3:6],
        colors=rows[:, 6:10],
        faces=np.vstack(faces),
        color=(1.0, 1.0, 1.0, 1.0),
        origin=origin,
    )
