"""The map as cells, among which a species' homes are chosen."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import F64s, Of
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, part, sort
from teem.engine.runtime.heap import Heap
from teem.engine.vectors import Vec, clamp, dot, get, highest, i64, lowest, put
from teem.habitat.biome_map import BiomeGrid
from teem.habitat.ground import Ground, is_tiled
from teem.habitat.space import Box
from teem.habitat.tile_directory import BIOME, COLUMN, ENTRY_INTS, HEIGHTS, MOST_TILES, ROW
from teem.simulation.spawning.place_finder import Rectangle

_CELLS_ACROSS_OPEN_SPACE = 64

Layers = Annotated[np.ndarray, Of(BiomeGrid)]
"""Grids of biomes, all of one shape."""


class Cells(NamedTuple):
    centers: F64s
    """Flattened (n, 3), with z = 0."""
    size: Vec

    @property
    def number(self) -> int:
        return len(self.centers) // 3

    @property
    def area(self) -> float:
        """That of them all, in m²."""
        return self.number * self.size.x * self.size.y

    def place_by(self, chance: Vec) -> Vec:
        """A place in one of them, from three numbers from 0 up to 1."""
        within = Vec((chance.x - 0.5) * self.size.x, (chance.y - 0.5) * self.size.y, 0.0)
        return get(self.centers, int(chance.z * self.number)) + within


@native
def rectangle_of(box: Box) -> Rectangle:
    """The bounds on the map, be they walls or seams."""
    west, east = (
        (box.seam.x, box.seam.x + box.period.x) if box.period.x < math.inf else (box.low.x, box.high.x)
    )
    south, north = (
        (box.seam.y, box.seam.y + box.period.y) if box.period.y < math.inf else (box.low.y, box.high.y)
    )
    return Rectangle(Vec(west, south, 0.0), Vec(east, north, 0.0))


@native
def layers_of(heap: Heap, ground: Ground, biomes: BiomeGrid) -> Layers:
    """The terrain's one, or those of the loaded tiles by column and row."""
    if not is_tiled(ground):
        layers = heap.scratch(1, BiomeGrid)
        layers[0] = biomes
        return part(layers, 0, int(len(biomes.values) > 0))
    directory, tiles, count = ground.directory, heap.scratch(MOST_TILES, Ranked), 0
    for entry in range(0, len(directory), ENTRY_INTS):
        if directory[entry + HEIGHTS]:
            tiles[count] = Ranked(float(directory[entry + COLUMN]), float(directory[entry + ROW]), entry)
            count += 1
    sort(part(tiles, 0, count))
    layers = heap.scratch(count, BiomeGrid)
    for index in range(count):
        layers[index] = tile_layer(ground, tiles[index].item)
    return layers


@native
def tile_rectangle(ground: Ground, entry: int) -> Rectangle:
    width = (ground.grid.columns - 1) / ground.grid.columns_per_m
    low = Vec(ground.directory[entry + COLUMN] * width, ground.directory[entry + ROW] * width, 0.0)
    return Rectangle(low, low + Vec(width, width, 0.0))


@native
def tile_layer(ground: Ground, entry: int) -> BiomeGrid:
    """Its cells lie about the tile's samples, so they overhang it."""
    samples, per_m, low = ground.grid.columns, ground.grid.columns_per_m, tile_rectangle(ground, entry).low
    values = array_at(ground.directory[entry + BIOME], np.uint8, samples * samples)
    return BiomeGrid(values, samples, samples, low.x - 0.5 / per_m, low.y - 0.5 / per_m, per_m, per_m)


@native
def rectangle_around(layers: Layers) -> Rectangle:
    """It isn't finite if there are none."""
    low, high = Vec(math.inf, math.inf, 0.0), Vec(-math.inf, -math.inf, 0.0)
    for layer in layers:
        corner = Vec(layer.west, layer.south, 0.0)
        size = Vec(layer.columns / layer.columns_per_m, layer.rows / layer.rows_per_m, 0.0)
        low, high = lowest(low, corner), highest(high, corner + size)
    return Rectangle(low, high)


@native
def biomes_in(layers: Layers) -> int:
    """A bit for each."""
    bits = 0
    for layer in layers:
        for biome in layer.values:
            bits |= 1 << i64(biome)
    return bits


@native
def open_cells(heap: Heap, rectangle: Rectangle) -> Cells:
    across = _CELLS_ACROSS_OPEN_SPACE
    size, centers = (rectangle.high - rectangle.low) * (1 / across), heap.scratch(3 * across**2, np.float64)
    for index in range(across**2):
        within = Vec((index // across + 0.5) * size.x, (index % across + 0.5) * size.y, 0.0)
        put(centers, index, rectangle.low + within)
    return Cells(centers, size)


@inline
def _splits(layer: BiomeGrid) -> tuple[int, int]:
    """A layer of a few large cells is cut finer, so that the bounds and the middle can pick among them."""
    least = _CELLS_ACROSS_OPEN_SPACE // 2
    return max(least // layer.columns, 1), max(least // layer.rows, 1)


@native
def cell_size(layer: BiomeGrid) -> Vec:
    across, along = _splits(layer)
    return Vec(1 / layer.columns_per_m / across, 1 / layer.rows_per_m / along, 0.0)


@native
def suitable_cells(
    heap: Heap, layers: Layers, suits: int, bounds: Rectangle, middle: Vec, reach: float
) -> Cells:
    """Those that overlap the bounds, and whose centers are within `reach` of the middle."""
    count = 0
    for layer in layers:
        count = _gather(layer, suits, bounds, middle, reach, array_at(0, np.float64, 0), count)
    # There may be millions, which the scratch would keep room for ever after.
    centers, count = heap.zeros(3 * count, np.float64), 0
    for layer in layers:
        count = _gather(layer, suits, bounds, middle, reach, centers, count)
    return Cells(centers, cell_size(layers[0]))


@native
def _gather(
    layer: BiomeGrid, suits: int, bounds: Rectangle, middle: Vec, reach: float, centers: F64s, count: int
) -> int:
    """Count on from `count`, and fill in the `centers` unless they are empty."""
    (across, along), size = _splits(layer), cell_size(layer)
    low, high = bounds.low - size * 0.5, bounds.high + size * 0.5
    first_row, last_row = _span(middle.y - layer.south, reach, size.y, layer.rows * along)
    first_column, last_column = _span(middle.x - layer.west, reach, size.x, layer.columns * across)
    for row in range(first_row, last_row):
        biomes = part(layer.values, row // along * layer.columns, len(layer.values))
        for column in range(first_column, last_column):
            if suits >> i64(biomes[column if across == 1 else column // across]) & 1:
                center = Vec(layer.west + (column + 0.5) * size.x, layer.south + (row + 0.5) * size.y, 0.0)
                is_near = dot(center - middle, center - middle) <= reach * reach
                if is_near and low.x < center.x < high.x and low.y < center.y < high.y:
                    if len(centers):
                        put(centers, count, center)
                    count += 1
    return count


@inline
def _span(middle: float, reach: float, size: float, count: int) -> tuple[int, int]:
    first, stop = (middle - reach) / size, (middle + reach) / size + 1
    return int(clamp(first, 0.0, float(count))), int(clamp(stop, 0.0, float(count)))


@native
def nearest_cell(centers: F64s, point: Vec) -> Vec:
    best, least = point, math.inf
    for index in range(len(centers) // 3):
        way = get(centers, index) - point
        if dot(way, way) < least:
            best, least = get(centers, index), dot(way, way)
    return best


@native
def nearest_cells(heap: Heap, cells: Cells, point: Vec, count: int) -> Cells:
    ranking, centers = heap.zeros(cells.number, Ranked), heap.zeros(3 * count, np.float64)
    for index in range(cells.number):
        way = get(cells.centers, index) - point
        ranking[index] = Ranked(dot(way, way), 0.0, index)
    sort(ranking)
    for index in range(count):
        put(centers, index, get(cells.centers, ranking[index].item))
    return Cells(centers, cells.size)
