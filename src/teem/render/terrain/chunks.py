"""A quadtree of square chunks of ground, and how far each strays from the true surface."""

from typing import NamedTuple

import numpy as np

CHUNK_CELLS = 32


class Chunk(NamedTuple):
    """A square of ground. Its cells are `2 ** level` of the terrain's wide, so up to level 0 it is exact."""

    level: int
    column: int
    row: int

    def children(self) -> list["Chunk"]:
        level, column, row = self
        return [Chunk(level - 1, 2 * column + east, 2 * row + north) for north in (0, 1) for east in (0, 1)]

    def cell_size(self, spacing: np.ndarray) -> np.ndarray:
        return spacing * 2.0**self.level

    def corner(self, spacing: np.ndarray) -> np.ndarray:
        """The chunk's south-west corner, in the landscape's coordinates."""
        return self.cell_size(spacing) * CHUNK_CELLS * (self.column, self.row)

    def lattice(self, spacing: np.ndarray, *, per_cell: int = 1, margin: int = 0) -> list[np.ndarray]:
        """A row of x and a column of y."""
        steps = np.arange(-margin, CHUNK_CELLS * per_cell + margin + 1) / per_cell
        x, y = self.corner(spacing)[:, None] + self.cell_size(spacing)[:, None] * steps
        return [x, y[:, None]]


class ChunkBounds(NamedTuple):
    center: np.ndarray
    """The center of a box around both the chunk and the true surface, in the world's coordinates."""
    half_size: np.ndarray
    error: float
    """The most that the chunk lies above or below the true surface, in meters. Over scenery, an estimate."""

    @classmethod
    def of(
        cls, chunk: Chunk, origin: np.ndarray, spacing: np.ndarray, heights: np.ndarray, error: float
    ) -> "ChunkBounds":
        size = chunk.cell_size(spacing) * CHUNK_CELLS
        middle = origin + chunk.corner(spacing) + size / 2
        low, high = float(heights.min()) - error, float(heights.max()) + error
        return cls(np.array([*middle, (low + high) / 2]), np.array([*size, high - low]) / 2, error)


def errors_by_level(grid: np.ndarray) -> list[np.ndarray]:
    """The errors of all chunks that lie wholly on the grid. It is read in strips, and never copied."""
    rows, columns = ((samples - 1) // CHUNK_CELLS for samples in grid.shape)
    levels = [np.zeros((rows, columns), np.float32)]
    while (rows := rows // 2) and (columns := columns // 2):
        stride = 1 << (len(levels) - 1)
        finer = grid[::stride, ::stride][:, : 2 * CHUNK_CELLS * columns + 1]
        errors = levels[-1][: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2).max(axis=(1, 3))
        for row in range(rows):
            lost = lost_by_halving(finer[2 * CHUNK_CELLS * row : 2 * CHUNK_CELLS * (row + 1) + 1])
            errors[row] += lost.max(axis=0).reshape(columns, CHUNK_CELLS).max(axis=1)
        levels.append(errors)
    return levels


def lost_by_halving(heights: np.ndarray) -> np.ndarray:
    """For each cell of every second sample, how far its two triangles miss the samples between."""
    kept = heights[::2, ::2]
    along_x = np.abs(heights[::2, 1::2] - (kept[:, :-1] + kept[:, 1:]) / 2)
    along_y = np.abs(heights[1::2, ::2] - (kept[:-1] + kept[1:]) / 2)
    diagonal = np.abs(heights[1::2, 1::2] - (kept[:-1, :-1] + kept[1:, 1:]) / 2)
    return np.maximum.reduce([along_x[:-1], along_x[1:], along_y[:, :-1], along_y[:, 1:], diagonal])
