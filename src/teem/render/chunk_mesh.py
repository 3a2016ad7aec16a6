"""The arrays that draw one chunk of ground."""

import numpy as np

from teem.bodies.parts import grid_triangles
from teem.render.chunks import CHUNK_CELLS, Chunk
from teem.render.landscape import Landscape

_SIDE = CHUNK_CELLS + 3  # vertices, with a skirt all around
_MOST_TEXELS_PER_CELL = 4
_HOLLOW_RADIUS = 0.005  # of the landscape's width
_LEAST_HOLLOW_RADIUS_CELLS = 2.0
_DEEPEST_HOLLOW = 0.3  # of its radius


def chunk_plan() -> tuple[np.ndarray, np.ndarray]:
    """What all chunks share: vertices as (x, y) from 0 to 1 and a skirt flag, and triangles.

    The skirt hangs from the rim, and hides the gap to a neighbor of another level.
    """
    steps = np.arange(_SIDE) - 1
    x, y = np.meshgrid(steps, steps)
    is_skirt = (np.minimum(x, y) < 0) | (np.maximum(x, y) > CHUNK_CELLS)
    vertices = np.stack([(x / CHUNK_CELLS).clip(0, 1), (y / CHUNK_CELLS).clip(0, 1), is_skirt], axis=-1)
    # These share the terrain's diagonal, and are reversed to face up.
    return vertices.astype(np.float32), grid_triangles(_SIDE, _SIDE)[:, ::-1].astype(np.uint16, order="C")


def chunk_heights(landscape: Landscape, chunk: Chunk) -> np.ndarray:
    """A height for each vertex of the plan."""
    return np.pad(landscape.height(*chunk.lattice(landscape)), 1, mode="edge").astype(np.float32)


def chunk_relief(landscape: Landscape, chunk: Chunk) -> np.ndarray:
    """A texture, finer than the mesh, of the normal and of how hollow the ground is, all around a half."""
    per_cell = min(2 ** max(chunk.level, 0), _MOST_TEXELS_PER_CELL)
    heights = landscape.height(*chunk.lattice(landscape, per_cell=per_cell, margin=1))
    # Slopes span at least a cell of the terrain, so that its facets don't show.
    if chunk.level >= 0:
        step = chunk.cell_size(landscape) / per_cell
        west, east, south, north = (
            heights[1:-1, :-2],
            heights[1:-1, 2:],
            heights[:-2, 1:-1],
            heights[2:, 1:-1],
        )
    else:
        step = landscape.spacing
        west, east, south, north = _around(landscape, chunk.lattice(landscape), *step)
    normal = np.stack([(west - east) / step[0], (south - north) / step[1], np.full(west.shape, 2.0)], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)

    # The radius is the same at every level, so that ground cover doesn't change with distance.
    radius = max(_HOLLOW_RADIUS * landscape.width, _LEAST_HOLLOW_RADIUS_CELLS * landscape.spacing.max())
    surroundings = np.mean(_around(landscape, chunk.lattice(landscape, per_cell=per_cell), radius, radius), 0)
    hollow = np.tanh((surroundings - heights[1:-1, 1:-1]) / (_DEEPEST_HOLLOW * radius))
    return np.rint(127.5 + 127.5 * np.dstack([normal, hollow])).astype(np.uint8)


def _around(landscape: Landscape, lattice: list[np.ndarray], dx: float, dy: float) -> list[np.ndarray]:
    x, y = lattice
    return [landscape.height(*place) for place in ((x - dx, y), (x + dx, y), (x, y - dy), (x, y + dy))]
