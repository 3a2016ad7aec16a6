"""A quadtree of square chunks of ground, and how far each strays from the true surface."""

import functools
from typing import NamedTuple

import numpy as np

from teem.render.landscape import Landscape

CHUNK_CELLS = 32
_MOST_SURVEYS_KEPT = 50_000
# Halving the cells of rough ground reveals about half of what is missing.
_SCENERY_ERROR_FACTOR = 2.0


class Chunk(NamedTuple):
    """Its cells are `2 ** level` of the terrain's cells wide, so at level 0 and below it is exact."""

    level: int
    column: int
    row: int

    def children(self) -> list["Chunk"]:
        level, column, row = self
        return [Chunk(level - 1, 2 * column + east, 2 * row + north) for north in (0, 1) for east in (0, 1)]

    def cell_size(self, landscape: Landscape) -> np.ndarray:
        return landscape.spacing * 2.0**self.level

    def corner(self, landscape: Landscape) -> np.ndarray:
        """Its south-west corner, in the landscape's coordinates."""
        return self.cell_size(landscape) * CHUNK_CELLS * (self.column, self.row)

    def lattice(self, landscape: Landscape, *, per_cell: int = 1, margin: int = 0) -> list[np.ndarray]:
        """A row of x and a column of y."""
        steps = np.arange(-margin, CHUNK_CELLS * per_cell + margin + 1) / per_cell
        x, y = self.corner(landscape)[:, None] + self.cell_size(landscape)[:, None] * steps
        return [x, y[:, None]]


class Survey(NamedTuple):
    center: np.ndarray
    """Of a box around both the chunk and the true surface, in the world's coordinates."""
    half_size: np.ndarray
    error: float
    """The most that the chunk lies above or below the true surface, in meters. Over scenery, an estimate."""


class Surveyor:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._grid_errors = _errors_by_level(landscape.terrain.grid)
        self.survey = functools.lru_cache(_MOST_SURVEYS_KEPT)(self._survey)

    def _survey(self, chunk: Chunk) -> Survey:
        landscape = self._landscape
        heights = landscape.height(*chunk.lattice(landscape, per_cell=2))
        error = self._error(chunk, heights)
        size = chunk.cell_size(landscape) * CHUNK_CELLS
        middle = landscape.origin + chunk.corner(landscape) + size / 2
        low, high = heights.min() - error, heights.max() + error
        return Survey(np.array([*middle, (low + high) / 2]), np.array([*size, high - low]) / 2, error)

    def _error(self, chunk: Chunk, heights: np.ndarray) -> float:
        level, column, row = chunk
        if level <= 0:
            return 0.0
        if level < len(self._grid_errors):
            known = self._grid_errors[level]
            if 0 <= row < known.shape[0] and 0 <= column < known.shape[1]:
                return float(known[row, column])
        lost = float(_lost_by_halving(heights).max())
        first = np.array([column, row]) * (CHUNK_CELLS << level)
        last = first + (CHUNK_CELLS << level)
        if (last >= 0).all() and (first < self._landscape.terrain.grid.shape[::-1]).all():
            return lost + max(self.survey(child).error for child in chunk.children())
        return lost * _SCENERY_ERROR_FACTOR


def _errors_by_level(grid: np.ndarray) -> list[np.ndarray]:
    """The errors of all chunks that lie wholly on the grid. It is read in strips, and never copied."""
    rows, columns = ((samples - 1) // CHUNK_CELLS for samples in grid.shape)
    levels = [np.zeros((rows, columns), np.float32)]
    while (rows := rows // 2) and (columns := columns // 2):
        stride = 1 << (len(levels) - 1)
        finer = grid[::stride, ::stride][:, : 2 * CHUNK_CELLS * columns + 1]
        errors = levels[-1][: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2).max(axis=(1, 3))
        for row in range(rows):
            lost = _lost_by_halving(finer[2 * CHUNK_CELLS * row : 2 * CHUNK_CELLS * (row + 1) + 1])
            errors[row] += lost.max(axis=0).reshape(columns, CHUNK_CELLS).max(axis=1)
        levels.append(errors)
    return levels


def _lost_by_halving(heights: np.ndarray) -> np.ndarray:
    """For each cell of every second sample, how far its two triangles miss the samples between."""
    kept = heights[::2, ::2]
    along_x = np.abs(heights[::2, 1::2] - (kept[:, :-1] + kept[:, 1:]) / 2)
    along_y = np.abs(heights[1::2, ::2] - (kept[:-1] + kept[1:]) / 2)
    diagonal = np.abs(heights[1::2, 1::2] - (kept[:-1, :-1] + kept[1:, 1:]) / 2)
    return np.maximum.reduce([along_x[:-1], along_x[1:], along_y[:, :-1], along_y[:, 1:], diagonal])
