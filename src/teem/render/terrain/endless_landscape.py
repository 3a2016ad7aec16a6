"""Endless ground. It is sampled from the tiles' own source, so loaded tiles and far country are one."""

import functools
from collections.abc import Iterator

import numpy as np

from teem.generators.landscape import Country
from teem.habitat.layer import grid_points
from teem.habitat.tiled_terrain import Tile, TiledTerrain
from teem.habitat.tiles import Key
from teem.habitat.water_map import WaterMap
from teem.render.terrain.chunk_mesh import Patch, cover_texels, relief_texels, water_rectangles
from teem.render.terrain.chunks import CHUNK_CELLS, Chunk, ChunkBounds, lost_by_halving
from teem.render.terrain.landscape import HeightsAt, Landscape

_WIDTH_M = 5000.0
_MARGIN = 3  # texels, which is also the radius of a hollow
# A coarse lattice can miss a bump, so no coarse chunk counts as exact.
_LEAST_ERROR_CELLS = 0.02
_SHADE_WIDTH_M, _PUSHED_SHADE_WIDTH_M = 10_240.0, 2048.0
_SHADE_TEXELS = 512
_OVERVIEW_CELLS = 384  # across one and a half widths of the shade
_OVERVIEW_STRIDE_CELLS = 32
_NO_GROUND_M = -1e5
_MOST_BOUNDS_KEPT = 4000  # of 0.6 kB each


class EndlessLandscape(Landscape):
    def __init__(self, tiles: TiledTerrain, water: WaterMap) -> None:
        self.tiles, self._water = tiles, water
        self.origin, self.spacing = np.zeros(2), np.full(2, tiles.source.spacing)
        self.width = _WIDTH_M
        self.shade_width = _PUSHED_SHADE_WIDTH_M if tiles.source.is_pushed else _SHADE_WIDTH_M
        self.shade_texels = _SHADE_TEXELS
        self._overview_cell = 1.5 * self.shade_width / _OVERVIEW_CELLS
        self._cached_bounds = functools.lru_cache(_MOST_BOUNDS_KEPT)(self._bounds)
        self._overview = functools.lru_cache(3)(self._overview_at)
        self._last_overview: tuple[int, int, np.ndarray] | None = None
        self._pushed: dict[Key, Tile] = {}
        steps = np.linspace(-_WIDTH_M, _WIDTH_M, CHUNK_CELLS)
        heights = np.nan_to_num(self._country(steps, steps).heights)
        self.lowest, self.relief = float(heights.min()), float(np.ptp(heights))

    def height_under(self, positions: np.ndarray) -> np.ndarray:
        """Water counts as ground here, and beyond the loaded tiles it is rough."""
        heights = self.tiles.loaded_surface(positions)
        if (is_far := np.isnan(heights)).any():
            far = positions[is_far][:, :2]
            heights[is_far] = self.rough_heights(np.median(far, axis=0))(far)
        return heights

    def surface_under(self, positions: np.ndarray) -> np.ndarray:
        return np.maximum(self.height_under(positions), self._water.level(positions))

    def least_reach(self, eye: np.ndarray) -> tuple[float, float]:
        return 0.0, max(float(eye[2]) - self.lowest - self.relief, 0.0)

    def shade_middle(self, eye: np.ndarray) -> np.ndarray:
        return eye[:2]

    def rough_heights(self, middle: np.ndarray) -> HeightsAt:
        strides = np.rint(middle / (self._overview_cell * _OVERVIEW_STRIDE_CELLS)).astype(int)
        first = strides * _OVERVIEW_STRIDE_CELLS - _OVERVIEW_CELLS // 2
        heights = self._overview(*first.tolist())

        def heights_at(places: np.ndarray) -> np.ndarray:
            place = (places / self._overview_cell - first).clip(0, _OVERVIEW_CELLS - 1e-6)
            share, cell = np.modf(np.moveaxis(place, -1, 0))
            (east, north), (column, row) = share, cell.astype(np.intp)
            south_edge, north_edge = (
                heights[edge, column] * (1 - east) + heights[edge, column + 1] * east
                for edge in (row, row + 1)
            )
            return south_edge * (1 - north) + north_edge * north

        return heights_at

    def bounds(self, chunk: Chunk) -> ChunkBounds | None:
        return self._cached_bounds(chunk)

    def patch(self, chunk: Chunk) -> Patch:
        per_cell = 2 if chunk.level > 0 else 1
        x, y = chunk.lattice(self.spacing, per_cell=per_cell, margin=_MARGIN)
        heights, water, biomes = self._country(x, y[:, 0])
        step = chunk.cell_size(self.spacing) / per_cell
        sunk = np.mean(_beside(heights, _MARGIN), axis=0) - _inner(heights, _MARGIN)
        relief = relief_texels(_beside(heights, 1), step, sunk / (_MARGIN * step[0]))
        corners, levels = (_inner(each, _MARGIN)[::per_cell, ::per_cell] for each in (heights, water))
        cover = cover_texels(_inner(biomes, _MARGIN - 1))
        return Patch(corners, relief, cover, water_rectangles(levels, corners), self._has_ground(chunk))

    def take_changes(self) -> list[np.ndarray]:
        if not self.tiles.source.is_pushed or self._pushed == self.tiles.tiles:
            return []
        changed = set(self._pushed.values()) ^ set(self.tiles.tiles.values())
        self._pushed = dict(self.tiles.tiles)
        self._cached_bounds.cache_clear()
        self._overview.cache_clear()
        self._last_overview = None
        return [tile.rectangle for tile in changed]

    def _bounds(self, chunk: Chunk) -> ChunkBounds | None:
        x, y = chunk.lattice(self.spacing)
        cell = float(chunk.cell_size(self.spacing)[0])
        if self.tiles.source.is_pushed:
            # The host loads few tiles, and they are all drawn as they are.
            inset = min(cell, self.spacing[0]) / 4  # leaves out tiles that only touch the chunk
            tiles = list(self._pushed_within(x[0] + inset, y[0, 0] + inset, x[-1] - inset, y[-1, 0] - inset))
            if not tiles:
                return None
            extremes = np.array([(tile.heights.min(), tile.heights.max()) for tile in tiles])
            return ChunkBounds.of(chunk, self.origin, self.spacing, extremes, cell * (chunk.level > 0))
        heights, water, _ = self._country(x, y[:, 0])
        error = max(float(lost_by_halving(heights).max()), _LEAST_ERROR_CELLS * cell) * (chunk.level > 0)
        extremes = np.array([heights.min(), heights.max(), np.maximum(heights, water).max()])
        return ChunkBounds.of(chunk, self.origin, self.spacing, extremes, error)

    def _has_ground(self, chunk: Chunk) -> np.ndarray | None:
        if not self.tiles.source.is_pushed:
            return None
        x, y = chunk.lattice(self.spacing, per_cell=2)
        known = np.isfinite(self._country(x, y[:, 0]).heights)
        parts = [
            known[1::2, 1::2],
            known[:-1:2, :-1:2],
            known[:-1:2, 2::2],
            known[2::2, :-1:2],
            known[2::2, 2::2],
        ]
        return np.logical_and.reduce(parts)

    def _overview_at(self, column: int, row: int) -> np.ndarray:
        """What it shares with the last one is copied, since sampling it all would hold up a frame."""
        steps = np.arange(_OVERVIEW_CELLS + 1)
        heights = np.empty((len(steps), len(steps)), np.float32)
        has_column = has_row = np.zeros(len(steps), bool)
        if self._last_overview is not None:
            last_column, last_row, last = self._last_overview
            columns, rows = steps + column - last_column, steps + row - last_row
            has_column, has_row = ((each >= 0) & (each <= _OVERVIEW_CELLS) for each in (columns, rows))
            heights[np.ix_(has_row, has_column)] = last[np.ix_(rows[has_row], columns[has_column])]
        for rows, columns in ((steps[~has_row], steps), (steps[has_row], steps[~has_column])):
            if len(rows) and len(columns):
                x, y = (column + columns) * self._overview_cell, (row + rows) * self._overview_cell
                heights[np.ix_(rows, columns)] = self._rough_surface(x, y)
        self._last_overview = column, row, heights
        return heights

    def _rough_surface(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        heights, water, _ = self._country(x, y)
        return np.nan_to_num(np.maximum(heights, water), nan=_NO_GROUND_M)

    def _country(self, x: np.ndarray, y: np.ndarray) -> Country:
        source, step = self.tiles.source, float(x[1] - x[0])
        if source.is_pushed:
            return _pieced(x, y, list(self._pushed_within(x[0], y[0], x[-1], y[-1])))
        if step < 0.75 * source.spacing:
            keys = np.unique(self.tiles.keys_at(grid_points(x, y).reshape(-1, 2)), axis=0).tolist()
            return _pieced(x, y, [self.tiles.generated((column, row)) for column, row in keys])
        # At the tiles' own spacing, ask just as they do, to get the same bits.
        return source.sample(x, y, self.tiles.seed, step if step > 1.5 * source.spacing else 0.0)

    def _pushed_within(self, west: float, south: float, east: float, north: float) -> Iterator[Tile]:
        size = self.tiles.source.tile_size
        for (column, row), tile in self.tiles.tiles.items():
            if west / size - 1 <= column <= east / size and south / size - 1 <= row <= north / size:
                yield tile


def _pieced(x: np.ndarray, y: np.ndarray, tiles: list[Tile]) -> Country:
    """The country at a grid, from tiles. Where there is none, heights are NaN."""
    shape = (len(y), len(x))
    country = Country(np.full(shape, np.nan), np.full(shape, -np.inf), np.zeros(shape, np.uint8))
    for tile in tiles:
        edges = tile.rectangle + np.array([[-1e-3], [1e-3]]) * tile.spacing
        columns, rows = (slice(*np.searchsorted(axis, edges[:, index])) for index, axis in enumerate((x, y)))
        points = grid_points(x[columns], y[rows])
        if points.size:
            country.heights[rows, columns] = tile.height(points.reshape(-1, 2)).reshape(points.shape[:2])
            country.water[rows, columns] = tile.water_layer.at(points)
            country.biomes[rows, columns] = tile.biome_layer.at(points)
    return country


def _inner(grid: np.ndarray, margin: int) -> np.ndarray:
    return grid[margin:-margin, margin:-margin]


def _beside(heights: np.ndarray, texels: int) -> list[np.ndarray]:
    """The heights so far to the west, east, south and north."""
    shifts = ((texels, 1), (-texels, 1), (texels, 0), (-texels, 0))
    return [_inner(np.roll(heights, shift, axis), _MARGIN) for shift, axis in shifts]
