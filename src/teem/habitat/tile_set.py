"""The loaded tiles, as compiled code has them."""

import math
from typing import ClassVar

import numpy as np

from teem.engine.native.intrinsics import address_of
from teem.engine.native.kinds import Bools, F32s, F64s, I64s, U8s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.text import Count, refuse
from teem.generators.biomes import MEADOW, WATER
from teem.habitat.ground import Ground, cell_value, is_wet
from teem.habitat.tile_directory import IS_SURROUNDED, MOST_TILES, fill_directory


class TileData(Struct):
    """Its arrays are square, with row 0 south."""

    column: int
    row: int
    heights: F32s
    water: F32s
    biomes: U8s
    steepest: float
    solids: I64s
    """The serials of the solids that come and go with it."""
    perches: I64s
    """The first ids of the batches of perches that do."""


class TileSet(Struct):
    starts_empty: ClassVar[bool] = True

    all: List[TileData]

    @native
    def at(self, column: int, row: int) -> TileData | None:
        for tile in self.all:
            if tile.column == column and tile.row == row:
                return tile
        return None

    @native
    def reserve(self) -> None:
        """Have room for one more, so that neither `add` nor the `publish` after it can fail."""
        if len(self.all) >= MOST_TILES:
            refuse(f"at most {Count(MOST_TILES)} tiles can be loaded; remove some, or use larger ones")
        self.all.reserve(1)
        self.reserve_directory()

    @native
    def reserve_directory(self) -> None:
        self.heap.reserve_scratch(8 * IS_SURROUNDED * (len(self.all) + 2))

    @native
    def add(self, tile: TileData) -> None:
        self.all.append(tile)

    @native
    def remove(self, tile: TileData) -> None:
        self.all.remove(tile)

    @native
    def publish(self, ground: Ground) -> None:
        """Bring the ground's directory up to date, and so all rules that are bound to it."""
        used, entries = self.heap.scratch_used, self.heap.scratch(IS_SURROUNDED * len(self.all), np.int64)
        ground.steepest[0] = 0
        for index, tile in enumerate(self.all):
            entry = (
                tile.column,
                tile.row,
                address_of(tile.heights),
                address_of(tile.water),
                address_of(tile.biomes),
            )
            for field in range(IS_SURROUNDED):
                entries[IS_SURROUNDED * index + field] = entry[field]
            ground.steepest[0] = max(ground.steepest[0], tile.steepest)
        fill_directory(ground.directory, entries)
        self.heap.scratch_used = used


@native
def flood(ground: Ground, column: int, row: int, heights: F32s, water: F32s, biomes: U8s) -> None:
    """Give a tile's samples the ground's sea and lakes."""
    for sample in range(len(heights) if is_wet(ground) else 0):
        water[sample] = max(water[sample], _level_at(ground, column, row, sample))
        if heights[sample] < water[sample]:
            biomes[sample] = WATER


@native
def drain(ground: Ground, tile: TileData) -> None:
    """Undo `flood`. What lay under that water becomes meadow."""
    for sample in range(len(tile.heights) if is_wet(ground) else 0):
        if tile.water[sample] == _level_at(ground, tile.column, tile.row, sample):
            if tile.heights[sample] < tile.water[sample]:
                tile.biomes[sample] = MEADOW
            tile.water[sample] = -np.inf


@native
def _level_at(ground: Ground, column: int, row: int, sample: int) -> float:
    grid = ground.grid
    x = (column * (grid.columns - 1) + sample % grid.columns) / grid.columns_per_m
    y = (row * (grid.rows - 1) + sample // grid.columns) / grid.rows_per_m
    return max(ground.sea, cell_value(ground.lakes, x, y))


@native
def mark_over(ground: Ground, column: int, row: int, points: F64s, is_over: Bools) -> None:
    """Say which of (n, 3) points are over a tile, rounded just as rules round them."""
    grid = ground.grid
    for index in range(len(is_over)):
        east, north = points[3 * index] * grid.columns_per_m, points[3 * index + 1] * grid.rows_per_m
        is_over[index] = (
            math.floor(east / (grid.columns - 1)) == column and math.floor(north / (grid.columns - 1)) == row
        )
