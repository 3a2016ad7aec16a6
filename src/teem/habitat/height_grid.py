"""The surface of a grid of heights, in float64. Row 0 is south, and cells are split from south-west."""

import math

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.native.kinds import F32s
from teem.engine.native.marks import native


def heights_at(grid: np.ndarray, origin: ArrayLike, spacing: ArrayLike, points: np.ndarray) -> np.ndarray:
    """The heights at (..., 2) points, none of them NaN. Beyond the last samples, the edge continues level."""
    last = np.array(grid.shape[::-1]) - 1
    with np.errstate(over="ignore"):
        place = np.clip((points - origin) / spacing, 0, last)
    cell = np.minimum(place.astype(np.intp), last - 1)
    column, row = np.moveaxis(cell, -1, 0)
    east, north = np.moveaxis(place - cell, -1, 0)
    south_west = grid[row, column].astype(np.float64)
    north_east = grid[row + 1, column + 1].astype(np.float64)
    third_corner = grid[row + (north > east), column + (north <= east)].astype(np.float64)
    along, across = np.maximum(east, north), np.minimum(east, north)
    return south_west + (third_corner - south_west) * along + (north_east - third_corner) * across


@native
def steepest_slope(heights: F32s, columns: int, spacing: tuple[float, float]) -> float:
    """The rise over run of the steepest triangle."""
    steepest = 0.0
    for row in range(0, len(heights) - columns, columns):
        for first in range(row, row + columns - 1):
            south_west, north_east = np.float64(heights[first]), np.float64(heights[first + columns + 1])
            south_east, north_west = np.float64(heights[first + 1]), np.float64(heights[first + columns])
            south, north = (south_east - south_west) / spacing[0], (north_east - north_west) / spacing[0]
            west, east = (north_west - south_west) / spacing[1], (north_east - south_east) / spacing[1]
            steepest = max(steepest, south * south + east * east, north * north + west * west)
    return math.sqrt(steepest)
