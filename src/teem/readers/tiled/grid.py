"""Where Tiled puts a map's cells and objects in its picture, for each orientation."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError, unknown
from teem.readers.tiled.document import Table, numbers

_ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal")


class Grid(NamedTuple):
    """The layout of a map's cells, in pixels with Y down."""

    orientation: str
    cell: np.ndarray
    """The width and height of the box around a cell."""
    outline: np.ndarray
    """A cell's corners, from the top left of that box."""
    steps: np.ndarray
    """The offsets to the next column and to the next row."""
    origin: np.ndarray
    """The top left of the box of cell (0, 0)."""
    stagger: tuple[int, int, np.ndarray] | None = None
    """The axis along which every other line is shifted, the first such line, and the shift."""

    @classmethod
    def of_map(cls, table: Table) -> Self:
        if (orientation := table.get("orientation", "orthogonal")) not in _ORIENTATIONS:
            raise TeemError(unknown("orientation", orientation, _ORIENTATIONS, lists=True))
        width, height, rows, side = numbers(table, "tilewidth", "tileheight", "height", "hexsidelength")
        if not (0 < width < 1e6 and 0 < height < 1e6 and 0 <= rows < 1e9 and 0 <= side < 1e6):
            raise TeemError(
                "its size or its tiles' size is 0 or far too large; check its properties in Tiled"
            )
        cell, square = np.array([width, height]), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        if orientation == "orthogonal":
            return cls(orientation, cell, square * cell, np.diag(cell), np.zeros(2))
        if orientation == "isometric":
            steps = np.array([(width, height), (-width, height)]) / 2
            origin = np.array([(rows - 1) * width / 2, 0])
            return cls(orientation, cell, square @ steps + (width / 2, 0), steps, origin)
        # A staggered map is one of hexagons with two sides of no length. Tiled halves in whole pixels.
        axis, side = int(table.get("staggeraxis", "y") == "y"), side * (orientation == "hexagonal")
        tip, half = (cell[axis] - side) // 2, cell[1 - axis] // 2
        if tip < 0 or not half or not tip + side:
            raise TeemError("its hexagons' sides don't fit its tiles; check its properties in Tiled")
        order = slice(None, None, -1 if axis else 1)
        along, across = (0, tip, tip + side, 2 * tip + side, tip + side, tip), (1, 0, 0, 1, 2, 2)
        outline = np.column_stack([along, np.multiply(across, half)])[:, order]
        stagger = axis, int(table.get("staggerindex") != "even"), np.array([0, half])[order]
        steps = np.diag(np.array([tip + side, 2 * half])[order])
        return cls(orientation, outline.max(axis=0), outline, steps, np.zeros(2), stagger)

    def corners(self, cells: ArrayLike) -> np.ndarray:
        """The top left of each cell's box, from (n, 2) columns and rows."""
        cells = np.asarray(cells)
        corners = cells @ self.steps + self.origin
        if self.stagger:
            axis, parity, shift = self.stagger
            corners += (cells[:, axis, None] % 2 == parity) * shift
        return corners

    def box(self, first: ArrayLike, last: ArrayLike) -> np.ndarray:
        """The box [[left, top], [right, bottom]] around the cells from one column and row to another."""
        # Next to the outermost lines are some of the other stagger.
        columns, rows = ((low, min(low + 1, high), high) for low, high in np.transpose([first, last]))
        corners = self.corners([(column, row) for column in columns for row in rows])
        return np.array([corners.min(axis=0), corners.max(axis=0) + self.cell])

    @property
    def projection(self) -> np.ndarray:
        """The (3, 2) matrix from an object's x, y and 1 to the picture."""
        if self.orientation != "isometric":
            return np.eye(3, 2)
        return np.vstack([self.steps / self.cell[1], self.origin + self.outline[0]])
