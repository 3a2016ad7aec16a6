"""The heights around a bounded terrain: its mirror image, which gives way to hills."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.native.kinds import F64s, Of
from teem.engine.native.marks import inline, native

HILL_PATTERN_SIZE = 128
SCENERY_BLEND = 0.8  # terrain widths over which its mirror image gives way to hills
_HILL_PATTERN_WIDTHS = 14.0  # terrain widths before the hills repeat

_Heights = Annotated[np.ndarray, Of(np.float32, 2)]


class Surroundings(NamedTuple):
    """What makes the heights. Places are meters east and north of the terrain's first sample."""

    grid: _Heights
    spacing: tuple[float, float]
    true_min: tuple[float, float]
    true_max: tuple[float, float]
    width: float
    hills: _Heights
    """A seamless pattern of heights."""
    is_covered: bool
    """Mirrored lakes need their rims, mirrored snow its peaks, and a mirrored sea its bed: hills only add."""
    sea: float
    coast_height: float
    """The meters above the sea over which hills begin to rise from covered ground."""

    def heights(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        places = np.stack(np.broadcast_arrays(x, y), axis=-1, dtype=float)
        heights = np.empty(places.shape[:-1])
        _fill(self, np.ascontiguousarray(places).reshape(-1, 2), heights.reshape(-1))
        return heights


@inline
def folded(place: Any, low: Any, high: Any) -> Any:
    """The place on the true ground that this is an image of. It takes arrays too."""
    return high - abs((place - low) % (2 * (high - low)) - (high - low))


@native
def _fill(around: Surroundings, places: Annotated[np.ndarray, Of(float, 2)], heights: F64s) -> None:
    for index in range(len(places)):
        heights[index] = _height(around, places[index, 0], places[index, 1])


@inline
def _height(around: Surroundings, x: float, y: float) -> float:
    (west, south), (east, north) = around.true_min, around.true_max
    beyond_x, beyond_y = x - min(max(x, west), east), y - min(max(y, south), north)
    away = min(math.sqrt(beyond_x**2 + beyond_y**2) / (SCENERY_BLEND * around.width), 1.0)
    if away == 0:
        return _height_among(around.grid, x / around.spacing[0], y / around.spacing[1])
    hill = _hill(around, x, y)
    if away == 1 and not around.is_covered:
        return hill
    column, row = folded(x, west, east) / around.spacing[0], folded(y, south, north) / around.spacing[1]
    height = _height_among(around.grid, column, row)
    rise = hill - height
    if around.is_covered:
        rise = max(rise, 0.0) * min(max((height - around.sea) / around.coast_height, 0.0), 1.0)
    return height + away * away * (3 - 2 * away) * rise


@inline
def _height_among(grid: np.ndarray, east: float, north: float) -> float:
    """As `Terrain.height`, at a place that is counted in cells."""
    rows, columns = grid.shape
    east, north = min(max(east, 0.0), columns - 1.0), min(max(north, 0.0), rows - 1.0)
    column, row = min(int(east), columns - 2), min(int(north), rows - 2)
    east, north = east - column, north - row
    south_west, north_east = np.float64(grid[row, column]), np.float64(grid[row + 1, column + 1])
    third = np.float64(grid[row + 1, column] if north > east else grid[row, column + 1])
    return south_west + (third - south_west) * max(east, north) + (north_east - third) * min(east, north)


@inline
def _hill(around: Surroundings, x: float, y: float) -> float:
    per_meter = HILL_PATTERN_SIZE / (_HILL_PATTERN_WIDTHS * around.width)
    (column, across), (row, along) = _spline_taps(x * per_meter), _spline_taps(y * per_meter)
    height = 0.0
    for down in range(3):
        for right in range(3):
            sample = around.hills[(row + down) % HILL_PATTERN_SIZE, (column + right) % HILL_PATTERN_SIZE]
            height += along[down] * across[right] * sample
    return height


@inline
def _spline_taps(place: float) -> tuple[int, tuple[float, float, float]]:
    """The first index and the weights of a quadratic B-spline, whose slopes show no creases."""
    nearest = math.floor(place + 0.5)
    past = place - nearest
    return nearest - 1, (0.5 * (0.5 - past) ** 2, 0.75 - past**2, 0.5 * (0.5 + past) ** 2)
