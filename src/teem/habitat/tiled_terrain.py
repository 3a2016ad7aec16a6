"""The tiles of an endless world that are loaded now."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.table import read_only
from teem.generators.landscape import Country
from teem.habitat.ground import NO_GROUND, Ground, grid_of, ground_of, tile_levels
from teem.habitat.height_grid import heights_at, steepest_slope
from teem.habitat.layer import Layer, map_points
from teem.habitat.solids import box_around
from teem.habitat.tile_directory import empty_directory, fill_directory
from teem.habitat.tile_set import TileData, TileSet, flood, mark_over
from teem.habitat.tiles import Key, TileSource
from teem.habitat.water_map import WaterMap


@dataclass(eq=False)
class Tile:
    """One tile's ground. Its arrays have row 0 south, and share their edges with the neighbors'."""

    key: Key
    spacing: float
    heights: np.ndarray
    water: np.ndarray
    """The water's level at each sample in m, or −inf."""
    biomes: np.ndarray
    solids: list[int] = field(default_factory=list)
    """The serials of the solids that stand on the tile."""
    perches: list[int] = field(default_factory=list)
    """The first ids of its batches of perches."""

    @property
    def corner(self) -> np.ndarray:
        return np.array(self.key) * (self.spacing * (len(self.heights) - 1))

    @property
    def rectangle(self) -> np.ndarray:
        return self.corner + np.array([[0], [self.spacing * (len(self.heights) - 1)]])

    @cached_property
    def steepest(self) -> float:
        return steepest_slope(self.heights, len(self.heights), (self.spacing, self.spacing))

    @property
    def ground(self) -> Ground:
        """It alone, with no water."""
        grid = grid_of(self.heights, tuple(self.corner), (self.spacing, self.spacing))
        return ground_of(None, WaterMap())._replace(exists=True, grid=grid)

    def entry_at(self, address_of: Callable[[np.ndarray], int]) -> tuple[int, ...]:
        return *self.key, address_of(self.heights), address_of(self.water), address_of(self.biomes)

    def height(self, xy: np.ndarray) -> np.ndarray:
        return heights_at(self.heights, self.corner, self.spacing, xy)

    @cached_property
    def water_layer(self) -> Layer:
        return self._about_samples(self.water)

    @cached_property
    def biome_layer(self) -> Layer:
        return self._about_samples(self.biomes)

    def _about_samples(self, values: np.ndarray) -> Layer:
        return Layer(values, (self.corner - self.spacing / 2).tolist(), (self.spacing, self.spacing))


class TiledTerrain:
    """The loaded tiles, and the directory by which rules find them."""

    def __init__(self, heap: Heap, source: TileSource, water: WaterMap, seed: int) -> None:
        self.source, self.seed, self.data = source, seed, TileSet(heap)
        self.records: dict[Key, TileData] = {}
        self.tiles: dict[Key, Tile] = {}
        """The loaded tiles, by column and row."""
        shape = grid_of(np.zeros((source.samples,) * 2, np.float32), (0, 0), (source.spacing,) * 2)
        self._ground = ground_of(None, water)._replace(exists=True, grid=shape, directory=empty_directory())
        if source.generator:
            # Generated country is taken to have water somewhere, so fish are let in.
            self._ground = self._ground._replace(has_water=True)
        self.revision = 0
        self._is_stale = False
        self._kept_alive: list[Tile] = []

    def height(self, xy: ArrayLike) -> np.ndarray:
        """The surface's z at (n, 2) points, loaded or not. Where the host has pushed no chunk, it is NaN."""
        points = map_points(xy)
        heights = np.full(points.shape[:-1], np.nan)
        flat_points, flat_heights = points.reshape(-1, 2), heights.reshape(-1)
        for key, rows in self.rows_by_tile(flat_points):
            if key in self.tiles or not self.source.is_pushed:
                flat_heights[rows] = (self.tiles.get(key) or self.generated(key)).height(flat_points[rows])
        return heights

    def loaded_surface(self, xy: np.ndarray) -> np.ndarray:
        """The height of the ground or a tile's water, and NaN where no tile is loaded."""
        points = np.array(xy[..., :2], np.float64, order="C")
        heights = np.empty(points.shape[:-1])
        _surface(self.ground(), points, heights)
        return heights

    def keys_at(self, xy: np.ndarray) -> np.ndarray:
        """The column and row of the tile under each point, rounded just as rules round them."""
        return np.floor(xy[:, :2] * (1 / self.source.spacing) / (self.source.samples - 1)).astype(np.int64)

    def rows_over(self, key: Key, points: np.ndarray) -> np.ndarray:
        is_over = np.empty(len(points), bool)
        mark_over(self._ground, *key, points, is_over)
        return np.flatnonzero(is_over)

    def rows_by_tile(self, xy: np.ndarray) -> list[tuple[Key, np.ndarray]]:
        keys = self.keys_at(xy)
        if len(keys) and (keys == keys[0]).all():
            return [((int(keys[0, 0]), int(keys[0, 1])), np.arange(len(keys)))]
        keys, where = np.unique(keys, axis=0, return_inverse=True)
        rows = np.split(np.argsort(where.ravel(), kind="stable"), np.cumsum(np.bincount(where.ravel()))[:-1])
        return [((column, row), each) for (column, row), each in zip(keys.tolist(), rows, strict=False)]

    def generated(self, key: Key) -> Tile:
        return self.tile_of(key, self.source.country(key, self.seed))

    def tile_of(self, key: Key, country: Country) -> Tile:
        kinds = np.float32, np.float32, np.uint8
        heights, water, biomes = (
            np.array(each, kind, order="C") for each, kind in zip(country, kinds, strict=True)
        )
        flood(self._ground, *key, heights, water, biomes)
        return Tile(key, self.source.spacing, read_only(heights), read_only(water), read_only(biomes))

    def add(self, tile: Tile) -> None:
        self.data.reserve()
        record = TileData(self.data.heap, *tile.key, tile.heights, tile.water, tile.biomes, tile.steepest)
        self.data.add(record)
        self.tiles[tile.key], self.records[tile.key], self._is_stale = tile, record, True
        self.revision += 1

    def remove(self, key: Key) -> Tile:
        self._is_stale = True
        self.revision += 1
        record = self.records.pop(key)
        self.data.remove(record)
        # Its arrays are Python's, and the heap might not be collected for long.
        for name in ("heights", "water", "biomes"):
            record.keep_alive(name, None)
        return self.tiles.pop(key)

    def ground(self) -> Ground:
        """The ground as rules see it. Its arrays stay the same, so this call also updates bound rules."""
        if self._is_stale:
            self._kept_alive = list(self.tiles.values())
            self.data.publish(self._ground)
            self._is_stale = False
        return self._ground

    def relocated(self, address_of: Callable[[np.ndarray], int]) -> np.ndarray:
        """The ground's directory, for a processor with memory of its own."""
        directory, entries = empty_directory(), [tile.entry_at(address_of) for tile in self.tiles.values()]
        fill_directory(directory, np.array(entries, np.int64).reshape(-1, 5))
        return directory


class EndlessTerrain:
    """What `world.habitat.terrain` is in an endless world."""

    def __init__(self, tiled: TiledTerrain) -> None:
        self._tiled = tiled

    def __repr__(self) -> str:
        return f"<EndlessTerrain: {self.describe()}>"

    def describe(self) -> str:
        return f"{self._tiled.source.describe()}, {len(self._tiled.tiles)} loaded"

    @property
    def bounds(self) -> np.ndarray:
        """`[[x0, y0, z0], [x1, y1, z1]]` around the loaded tiles."""
        boxes = [
            np.column_stack([tile.rectangle, [tile.heights.min(), tile.heights.max()]])
            for tile in self._tiled.tiles.values()
        ]
        box = box_around(boxes)
        return np.zeros((2, 3)) if box is None else box

    def height(self, xy: ArrayLike) -> np.ndarray:
        """The surface's z at (n, 2) points, loaded or not. Where the host has pushed no chunk, it is NaN."""
        return self._tiled.height(xy)


@native
def _surface(ground: Ground, points: F64s, heights: F64s) -> None:
    for row in range(len(heights)):
        height, water = tile_levels(ground, points[2 * row], points[2 * row + 1])
        heights[row] = np.nan if height == NO_GROUND else max(height, water)
