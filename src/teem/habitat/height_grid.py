"""The surface of a grid of heights, in float64. Row 0 is south, and cells are split from south-west."""

import math

import numpy as np
from numpy.typing import ArrayLike

from teem.readers.raster import bands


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


def steepest_slope(grid: np.ndarray, spacing: tuple[float, float]) -> float:
    """The rise over run of the steepest triangle."""
    rows, columns = grid.shape
    steepest = 0.0
    for band in bands(rows - 1, columns):
        heights = grid[band.start : band.stop + 1].astype(np.float64)
        east = np.square(np.diff(heights, axis=1) / spacing[0])
        north = np.square(np.diff(heights, axis=0) / spacing[1])
        south_east, north_west = east[:-1] + north[:, 1:], east[1:] + north[:, :-1]
        steepest = max(steepest, south_east.max(), north_west.max())
    return math.sqrt(steepest)
