"""The arrays that draw one chunk of ground."""

import itertools
from typing import NamedTuple

import numpy as np

from teem.generators import biomes
from teem.meshes.parts import grid_triangles
from teem.render.terrain.chunks import CHUNK_CELLS, lost_by_halving

_SIDE = CHUNK_CELLS + 3  # vertices, with a skirt all around
STRIDES = (1, 2, 4, 8)
"""A chunk may be drawn with only every so many of its vertices along each side."""
_DEEPEST_HOLLOW = 0.3  # of its radius

# Channels: forest above a half and city below it, sand, rock and snow. What is left is meadow.
_COVERS = {
    biomes.MEADOW: (128, 0, 0, 0),
    biomes.FOREST: (255, 0, 0, 0),
    biomes.DESERT: (128, 255, 0, 0),
    biomes.ROCK: (128, 0, 255, 0),
    biomes.SNOW: (128, 0, 255, 255),
    biomes.WATER: (128, 255, 0, 0),
    biomes.CITY: (0, 0, 0, 0),
}


class Patch(NamedTuple):
    heights: np.ndarray
    """The heights at the chunk's lattice, or NaN where there is no ground."""
    relief: np.ndarray
    cover: np.ndarray | None
    """Texels like the relief's, unless one texture serves the whole landscape."""
    water: np.ndarray | None
    """Rectangles, in the chunk's cells."""
    has_ground: np.ndarray | None = None
    """Whether each cell has ground, or None if all have."""


def shared_vertices() -> np.ndarray:
    """The vertices that all chunks share, as (x, y) from 0 to 1 and a skirt flag.

    The skirt hangs from the rim, and hides the gap to a neighbor of another level.
    """
    steps = np.arange(_SIDE) - 1
    x, y = np.meshgrid(steps, steps)
    is_skirt = (np.minimum(x, y) < 0) | (np.maximum(x, y) > CHUNK_CELLS)
    vertices = np.stack([(x / CHUNK_CELLS).clip(0, 1), (y / CHUNK_CELLS).clip(0, 1), is_skirt], axis=-1)
    return vertices.astype(np.float32)


def shared_triangles(stride: int) -> np.ndarray:
    """The triangles that all chunks share. They keep the terrain's diagonal, and are reversed to face up."""
    kept = np.array([0, *range(1, _SIDE - 1, stride), _SIDE - 1])
    vertices = (kept[:, None] * _SIDE + kept).ravel()
    return vertices[grid_triangles(len(kept), len(kept))[:, ::-1]].astype(np.uint16, order="C")


def stride_errors(heights: np.ndarray) -> list[float]:
    """For each stride, the most in meters that it adds to a chunk's error."""
    lost = (float(lost_by_halving(heights[::stride, ::stride]).max()) for stride in STRIDES[:-1])
    return list(itertools.accumulate(lost, initial=0.0))


def triangles_over(has_ground: np.ndarray) -> np.ndarray:
    """The shared triangles of some of a chunk's cells."""
    return shared_triangles(1)[np.pad(has_ground, 1, mode="edge").ravel().repeat(2)]


def vertex_heights(heights: np.ndarray) -> np.ndarray:
    """A height for each of the shared vertices."""
    return np.pad(np.nan_to_num(heights), 1, mode="edge").astype(np.float32)


def relief_texels(beside: list[np.ndarray], step: np.ndarray, sunk: np.ndarray) -> np.ndarray:
    """The normal, and how hollow the ground is, all around a half.

    `beside` has the heights a step to the west, east, south and north. `sunk` is the depth below the
    surroundings, as a share of their distance.
    """
    west, east, south, north = beside
    normal = np.stack([(west - east) / step[0], (south - north) / step[1], np.full(west.shape, 2.0)], axis=-1)
    normal = np.nan_to_num(normal)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    hollow = np.tanh(np.nan_to_num(sunk) / _DEEPEST_HOLLOW)
    return np.rint(127.5 + 127.5 * np.dstack([normal, hollow])).astype(np.uint8)


def cover_texels(indices: np.ndarray) -> np.ndarray:
    """The biomes' shares, blurred so that borders don't follow the cells. It loses a margin of one."""
    shares = np.array([_COVERS[index] for index in range(len(_COVERS))], np.uint16)[indices]
    shares = shares[:-2] + 2 * shares[1:-1] + shares[2:]
    return ((shares[:, :-2] + 2 * shares[:, 1:-1] + shares[:, 2:]) // 16).astype(np.uint8)


def water_rectangles(levels: np.ndarray, heights: np.ndarray) -> np.ndarray | None:
    """Rectangles over the cells of a lattice that have a corner under water."""
    wet = np.where(heights < levels, levels, -np.inf)
    runs = level_runs(np.maximum.reduce([wet[:-1, :-1], wet[:-1, 1:], wet[1:, :-1], wet[1:, 1:]]))
    return runs if len(runs) else None


def level_runs(levels: np.ndarray) -> np.ndarray:
    """Rows of west, south, east, north and level, for each run of cells with one finite level."""
    differs = np.ones((len(levels), levels.shape[1] + 1), bool)
    differs[:, 1:-1] = levels[:, 1:] != levels[:, :-1]
    (rows, wests), easts = np.nonzero(differs[:, :-1]), np.nonzero(differs[:, 1:])[1] + 1
    runs = np.column_stack([wests, rows, easts, rows + 1, levels[rows, wests]])
    return runs[np.isfinite(runs[:, 4])]
