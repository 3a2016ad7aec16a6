"""The terrain and the water as rules see them. The ground is one grid, or tiles that come and go."""

import math
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import F32, F32s, I64s
from teem.engine.native.lanes import prefetch
from teem.engine.native.marks import inline, native, shared
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.heap import Heap
from teem.engine.spatial.geometry import NO_HIT, Hit, earlier, sweep_triangle
from teem.engine.vectors import Vec, f32, i64
from teem.habitat.layer import Layer
from teem.habitat.terrain import Terrain
from teem.habitat.tile_directory import BIOME, HEIGHTS, IS_SURROUNDED, find_tile
from teem.habitat.tile_directory import WATER as TILE_WATER
from teem.habitat.water_map import WaterMap

NO_GROUND = f32(-1e30)
"""The height where no tile is loaded."""

OPEN_WATER = f32(1e30)
"""The surface where all is water."""

AIR, WATER, TOP_WATER, SIDE_WATER, SIDE_AIR = range(5)
"""What an animal moves in. The last three are 2D: seen from above, or from the side with Y for height.

A flier among the lakes of a side view keeps to the air by the rules that keep a fish to the water.
"""

# A sweep starts from this far inside a cell's reach, to be safe from rounding.
_MARGIN_M = 1e-3
_DRY = Layer(np.full((1, 1), -np.inf, np.float32), (0, 0), (1, 1))


class Grid(NamedTuple):
    values: F32s
    """The grid's values in flattened rows, from south to north."""
    columns: int
    rows: int
    west: float
    south: float
    columns_per_m: float
    rows_per_m: float


class Ground(NamedTuple):
    exists: bool
    has_water: bool
    grid: Grid
    """The grid of heights. With tiles, it has the shape of one tile and no values of use."""
    directory: I64s
    """The `tile_directory` of the loaded tiles, which is empty on bounded ground."""
    steepest: F32s
    """An array of one number, the greatest rise over run."""
    sea: F32
    lakes: Grid
    medium: int = AIR


def grid_of(values: np.ndarray, origin: tuple[float, float], spacing: tuple[float, float]) -> Grid:
    rows, columns = values.shape
    flat = values.reshape(-1)
    return Grid(flat, columns, rows, float(origin[0]), float(origin[1]), 1 / spacing[0], 1 / spacing[1])


def ground_of(terrain: Terrain | None, water: WaterMap) -> Ground:
    """For Python: the ground as compiled code takes it."""
    if terrain is None:
        grid, steepest = grid_of(np.zeros((2, 2), np.float32), (0, 0), (1, 1)), 0.0
    else:
        grid, steepest = grid_of(terrain.grid, terrain.origin, terrain.spacing), terrain.max_slope
    lakes = water.lakes or _DRY
    return Ground(
        exists=terrain is not None,
        has_water=water != WaterMap(),
        grid=grid,
        directory=np.zeros(0, np.int64),
        steepest=np.array([steepest], np.float32),
        sea=f32(water.sea),
        lakes=grid_of(lakes.values, lakes.origin, lakes.cell),
    )


@native
def level_grid(heap: Heap, side: int, value: float) -> Grid:
    values = heap.zeros(side * side, np.float32)
    fill(values, f32(value))
    return Grid(values, side, side, 0.0, 0.0, 1.0, 1.0)


@native
def bare_ground(heap: Heap) -> Ground:
    """No terrain and no water."""
    directory, steepest = heap.zeros(0, np.int64), heap.zeros(1, np.float32)
    flat, dry = level_grid(heap, 2, 0.0), level_grid(heap, 1, -np.inf)
    return Ground(False, False, flat, directory, steepest, f32(-np.inf), dry, AIR)


@inline
def has_lakes(ground: Ground) -> bool:
    return len(ground.lakes.values) > 1 or ground.lakes.values[0] > -np.inf


@inline
def is_wet(ground: Ground) -> bool:
    """Whether it has a sea or lakes, even in 2D."""
    return ground.sea > -np.inf or has_lakes(ground)


@inline
def is_tiled(ground: Ground) -> bool:
    return len(ground.directory) > 0


@inline
def _tile_at(ground: Ground, x: float, y: float) -> tuple[int, float, float]:
    """The tile's entry, and the place within the tile, in cells."""
    cells = ground.grid.columns - 1
    east, north = x * ground.grid.columns_per_m, y * ground.grid.rows_per_m
    column, row = math.floor(east / cells), math.floor(north / cells)
    return (
        find_tile(ground.directory, column, row),
        max(east - column * cells, 0.0),
        max(north - row * cells, 0.0),
    )


@inline
def is_loaded(ground: Ground, x: float, y: float) -> bool:
    return ground.directory[np.uint64(_tile_at(ground, x, y)[0] + HEIGHTS)] != 0


@inline
def is_surrounded(ground: Ground, x: float, y: float) -> bool:
    """Whether all is loaded for at least a tile's width around a loaded place."""
    return ground.directory[np.uint64(_tile_at(ground, x, y)[0] + IS_SURROUNDED)] != 0


@inline
def _on_triangles(grid: Grid, heights: np.ndarray, east: float, north: float) -> float:
    """The height at a place in cells. A cell's two triangles share its south-west to north-east diagonal."""
    west, south = min(np.floor(east), grid.columns - 2.0), min(np.floor(north), grid.rows - 2.0)
    u, v = f32(east - west), f32(north - south)
    first = i64(np.int32(south * grid.columns + west))
    south_west = heights[np.uint64(first)]
    north_east = heights[np.uint64(first + grid.columns + 1)]
    third = heights[np.uint64(first + (1 if u > v else grid.columns))]
    return south_west + (max(u, v) * (third - south_west) + min(u, v) * (north_east - third))


@inline
def _within_grid(grid: Grid, x: float, y: float) -> tuple[float, float]:
    east = min(max((x - grid.west) * grid.columns_per_m, 0.0), grid.columns - 1.0)
    return east, min(max((y - grid.south) * grid.rows_per_m, 0.0), grid.rows - 1.0)


@inline
def cell_value(grid: Grid, x: float, y: float) -> Any:
    east, north = _within_grid(grid, x, y)
    return grid.values[np.uint64(np.int32(np.floor(north) * grid.columns + np.floor(east)))]


@inline
def tile_biome(ground: Ground, x: float, y: float, unloaded: int) -> int:
    entry, east, north = _tile_at(ground, x, y)
    if ground.directory[entry + HEIGHTS] == 0:
        return unloaded
    return i64(
        array_at(ground.directory[entry + BIOME], np.uint8)[
            i64(north + 0.5) * ground.grid.columns + i64(east + 0.5)
        ]
    )


@shared
def tile_levels(ground: Ground, x: float, y: float) -> tuple[float, float]:
    """The heights of the ground and of a tile's own water."""
    entry, east, north = _tile_at(ground, x, y)
    heights, water = (
        ground.directory[np.uint64(entry + HEIGHTS)],
        ground.directory[np.uint64(entry + TILE_WATER)],
    )
    if heights == 0:
        return NO_GROUND, NO_GROUND
    level = array_at(water, np.float32)[np.uint64(i64(north + 0.5) * ground.grid.columns + i64(east + 0.5))]
    return _on_triangles(ground.grid, array_at(heights, np.float32), east, north), level


@inline
def grid_height(grid: Grid, x: float, y: float) -> float:
    east, north = _within_grid(grid, x, y)
    return _on_triangles(grid, grid.values, east, north)


@inline
def open_water(ground: Ground, x: float, y: float) -> float:
    """The height of the sea or a lake, but not of a tile's own water."""
    return max(NO_GROUND, ground.sea, cell_value(ground.lakes, x, y)) if ground.has_water else NO_GROUND


@inline
def levels(ground: Ground, x: float, y: float) -> tuple[float, float]:
    """The float32 heights of the ground and the water. Dry land's water is lower than its ground."""
    height, water = (
        tile_levels(ground, x, y) if is_tiled(ground) else (grid_height(ground.grid, x, y), NO_GROUND)
    )
    return height, max(water, open_water(ground, x, y))


@inline
def prefetch_levels(ground: Ground, x: float, y: float) -> None:
    """Start to load what `levels` will read on bounded ground."""
    first = _rough_cell(ground.grid, x, y)
    prefetch(ground.grid.values, first)
    prefetch(ground.grid.values, first + ground.grid.columns)
    prefetch(ground.lakes.values, _rough_cell(ground.lakes, x, y))


@inline
def _rough_cell(grid: Grid, x: float, y: float) -> int:
    return i64((y - grid.south) * grid.rows_per_m) * grid.columns + i64((x - grid.west) * grid.columns_per_m)


@inline
def surface_height(ground: Ground, x: float, y: float) -> float:
    """What animals keep above: the ground, and for fliers the water over it."""
    height, water = levels(ground, x, y)
    return max(height, water) if ground.medium == AIR else height


@inline
def height_over(ground: Ground, point: Vec) -> float:
    """How far a point is above the terrain and the water, or infinity where there is neither."""
    if not has_surface(ground):
        return np.inf
    height, water = levels(ground, point.x, point.y)
    surface = max(height if ground.exists else NO_GROUND, water)
    return point.z - surface if surface > NO_GROUND else np.inf


@inline
def water_above(ground: Ground, x: float, y: float) -> float:
    """The height of the water's surface, which in a side view is its y."""
    return levels(ground, x, y)[1] if has_surface(ground) else OPEN_WATER


@inline
def water_column(ground: Ground, x: float, y: float) -> tuple[float, float]:
    """The z of a swimmer's bed and surface. In 2D it is endlessly deep wherever there is water."""
    bed, water = levels(ground, x, y)
    if not has_surface(ground):
        return bed, OPEN_WATER
    if ground.medium > WATER:
        is_in_water = water > (NO_GROUND if ground.medium == TOP_WATER else y)
        return NO_GROUND, OPEN_WATER if is_in_water != (ground.medium == SIDE_AIR) else NO_GROUND
    return bed, max(water, NO_GROUND)


@inline
def is_in_element(ground: Ground, x: float, y: float, z: float, radius: float) -> bool:
    """For any medium but `AIR`, whether a body there is wholly within it."""
    for corner in range(4):
        if (
            water_column(ground, x + radius * (corner % 2 * 2 - 1), y + radius * (corner // 2 * 2 - 1))[1]
            <= z
        ):
            return False
    return True


@shared
def sweep_water(ground: Ground, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a swimmer first touches the water's limits: the surface is a ceiling, and the shore a wall."""
    room, end = water_column(ground, start.x, start.y)[1] - radius - start.z, start + move
    if move.z > max(room, 0.0):
        return Hit(max(room, 0.0) / move.z, Vec(0.0, 0.0, -1.0))
    if is_in_element(ground, end.x, end.y, end.z, radius):
        return NO_HIT
    # A body that already overhangs is judged by its center.
    radius = radius if is_in_element(ground, start.x, start.y, start.z, radius) else 0.0
    if radius == 0 and is_in_element(ground, end.x, end.y, end.z, radius):
        return NO_HIT
    if move.x != 0 and not is_in_element(ground, end.x, start.y, end.z, radius):
        return Hit(0.0, Vec(-math.copysign(1.0, move.x), 0.0, 0.0))
    return Hit(0.0, Vec(0.0, -math.copysign(1.0, move.y), 0.0))


@inline
def has_surface(ground: Ground) -> bool:
    return ground.exists | ground.has_water


@inline
def may_touch_surface(ground: Ground, height: float, move: Vec, radius: float) -> bool:
    """False when a body `height` above the surface can't reach it, however the ground runs."""
    reach = abs(move.x) + abs(move.y) + radius
    return has_surface(ground) & (
        height + min(move.z, f32(0)) - radius <= reach * ground.steepest[0] + f32(_MARGIN_M)
    )


@inline
def _cell_heights(ground: Ground, column: int, row: int) -> tuple[float, float, float, float]:
    """A cell's heights: south-west, south-east, north-west, north-east. A grid's edge continues level."""
    grid = ground.grid
    if is_tiled(ground):
        cells = grid.columns - 1
        address = ground.directory[find_tile(ground.directory, column // cells, row // cells) + HEIGHTS]
        if address == 0:
            return NO_GROUND, NO_GROUND, NO_GROUND, NO_GROUND
        tile = array_at(address + 4 * (row % cells * grid.columns + column % cells), np.float32)
        return tile[0], tile[1], tile[grid.columns], tile[grid.columns + 1]
    west, east = min(max(column, 0), grid.columns - 1), min(max(column + 1, 0), grid.columns - 1)
    south, north = (
        min(max(row, 0), grid.rows - 1) * grid.columns,
        min(max(row + 1, 0), grid.rows - 1) * grid.columns,
    )
    return (
        grid.values[south + west],
        grid.values[south + east],
        grid.values[north + west],
        grid.values[north + east],
    )


@inline
def _cells(start: float, move: float, radius: float, cells_per_m: float) -> tuple[int, int]:
    low, high = start + min(move, 0.0) - radius, start + max(move, 0.0) + radius
    return math.floor(low * cells_per_m), math.floor(high * cells_per_m) + 1


@shared
def sweep_surface(ground: Ground, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a moving sphere first touches the terrain's triangles or the water. All float64."""
    hit, grid = NO_HIT, ground.grid
    above_water = start.z - radius - levels(ground, start.x + move.x, start.y + move.y)[1]
    if move.z < 0 and above_water + move.z < 0 and ground.medium == AIR:
        hit = Hit(max(above_water, 0.0) / -move.z, Vec(0.0, 0.0, 1.0))
    if not ground.exists:
        return hit
    reach = radius + _MARGIN_M
    first_row, row_stop = _cells(start.y - grid.south, move.y, reach, grid.rows_per_m)
    first_column, column_stop = _cells(start.x - grid.west, move.x, reach, grid.columns_per_m)
    for row in range(first_row, row_stop):
        for column in range(first_column, column_stop):
            heights = _cell_heights(ground, column, row)
            if max(heights) - start.z < min(move.z, 0.0) - reach:
                continue
            west = grid.west + column / grid.columns_per_m - start.x
            south = grid.south + row / grid.rows_per_m - start.y
            east, north = west + 1 / grid.columns_per_m, south + 1 / grid.rows_per_m
            south_west, south_east = (
                Vec(west, south, heights[0] - start.z),
                Vec(east, south, heights[1] - start.z),
            )
            north_west, north_east = (
                Vec(west, north, heights[2] - start.z),
                Vec(east, north, heights[3] - start.z),
            )
            hit = earlier(hit, sweep_triangle(move, radius, south_west, south_east, north_east, 1.0))
            hit = earlier(hit, sweep_triangle(move, radius, south_west, north_east, north_west, 1.0))
    return hit


@inline
def _admits(ground: Ground, x: float, y: float, z: float, radius: float) -> bool:
    for corner in range(4):
        if not is_loaded(ground, x + radius * (corner % 2 * 2 - 1), y + radius * (corner // 2 * 2 - 1)):
            return False
    return z > tile_levels(ground, x, y)[0]


@shared
def sweep_tile_edges(ground: Ground, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a moving sphere first touches the end of the loaded tiles, or a step up to the next tile."""
    end = start + move
    # A body that already overhangs, since the next tile has gone, is judged by its center.
    radius = radius if _admits(ground, start.x, start.y, np.inf, radius) else 0.0
    if _admits(ground, end.x, end.y, end.z, radius):
        return NO_HIT
    if move.x != 0 and not _admits(ground, end.x, start.y, start.z, radius):
        return Hit(0.0, Vec(-math.copysign(1.0, move.x), 0.0, 0.0))
    return Hit(0.0, Vec(0.0, -math.copysign(1.0, move.y), 0.0))
