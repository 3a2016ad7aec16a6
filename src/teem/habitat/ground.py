"""The terrain as rules see it."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.compiler import inline, shared
from teem.engine.geometry import NO_HIT, Hit, earlier, sweep_triangle
from teem.engine.table import read_only
from teem.engine.vectors import Vec, f32
from teem.habitat.terrain import Terrain

# A sweep starts from this far inside a cell's reach, to be safe from rounding.
_MARGIN_M = 1e-3


class Ground(NamedTuple):
    exists: bool
    heights: np.ndarray
    """Flattened float32 rows, from south to north."""
    columns: int
    rows: int
    west: float
    south: float
    columns_per_m: float
    rows_per_m: float
    max_slope: float


def ground_of(terrain: Terrain | None, *, floor: float = 0.0) -> Ground:
    """Without a terrain, heights count from `floor`, which stops nobody."""
    if terrain is None:
        return Ground(False, read_only(np.full(4, floor, np.float32)), 2, 2, 0.0, 0.0, 1.0, 1.0, f32(0))
    rows, columns = terrain.grid.shape
    (west, south), (dx, dy) = map(float, terrain.origin), map(float, terrain.spacing)
    return Ground(
        True, terrain.grid.reshape(-1), columns, rows, west, south, 1 / dx, 1 / dy, f32(terrain.max_slope)
    )


@inline
def ground_height(ground: Ground, x: float, y: float) -> float:
    """The float32 height. Each cell is two triangles that share its south-west to north-east diagonal."""
    east = min(max((x - ground.west) * ground.columns_per_m, 0.0), ground.columns - 1.0)
    north = min(max((y - ground.south) * ground.rows_per_m, 0.0), ground.rows - 1.0)
    column, row = min(np.int64(east), ground.columns - 2), min(np.int64(north), ground.rows - 2)
    u, v = f32(east - column), f32(north - row)
    first = row * ground.columns + column
    south_west = ground.heights[np.uint64(first)]
    north_east = ground.heights[np.uint64(first + ground.columns + 1)]
    third = ground.heights[np.uint64(first + (1 if u > v else ground.columns))]
    return south_west + (max(u, v) * (third - south_west) + min(u, v) * (north_east - third))


@inline
def may_touch_ground(ground: Ground, height: float, move: Vec, radius: float) -> bool:
    """False when a body `height` above the ground can't reach it, however the ground runs."""
    reach = abs(move.x) + abs(move.y) + radius
    return ground.exists and height + min(move.z, 0) - radius <= reach * ground.max_slope + _MARGIN_M


@inline
def _corner(ground: Ground, column: int, row: int, start: Vec) -> Vec:
    """A sample, relative to `start`. Beyond the grid, its edge continues level."""
    index = min(max(row, 0), ground.rows - 1) * ground.columns + min(max(column, 0), ground.columns - 1)
    x, y = ground.west + column / ground.columns_per_m, ground.south + row / ground.rows_per_m
    return Vec(x, y, np.float64(ground.heights[index])) - start


@inline
def _cells(start: float, move: float, radius: float, cells_per_m: float) -> tuple[int, int]:
    low, high = start + min(move, 0.0) - radius, start + max(move, 0.0) + radius
    return math.floor(low * cells_per_m), math.floor(high * cells_per_m) + 1


@shared
def sweep_ground(ground: Ground, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a moving sphere first touches the terrain's triangles. All float64."""
    hit = NO_HIT
    reach = radius + _MARGIN_M
    first_row, row_stop = _cells(start.y - ground.south, move.y, reach, ground.rows_per_m)
    first_column, column_stop = _cells(start.x - ground.west, move.x, reach, ground.columns_per_m)
    for row in range(first_row, row_stop):
        for column in range(first_column, column_stop):
            south_west, south_east = (
                _corner(ground, column, row, start),
                _corner(ground, column + 1, row, start),
            )
            north_west = _corner(ground, column, row + 1, start)
            north_east = _corner(ground, column + 1, row + 1, start)
            if max(south_west.z, south_east.z, north_west.z, north_east.z) >= min(move.z, 0.0) - reach:
                hit = earlier(hit, sweep_triangle(move, radius, south_west, south_east, north_east))
                hit = earlier(hit, sweep_triangle(move, radius, south_west, north_east, north_west))
    return hit
