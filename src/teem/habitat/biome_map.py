"""Which ground suits a species, as rules see it."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import U8s
from teem.engine.native.marks import built_in, inline, native
from teem.engine.runtime.documents import Node, has
from teem.engine.vectors import i64
from teem.generators.biomes import BIOMES
from teem.habitat.ground import Ground, cell_value, grid_of, is_tiled, tile_biome
from teem.habitat.layer import Layer


class BiomeGrid(NamedTuple):
    """A `Grid` of biomes' numbers. It is empty where the ground has none, or has tiles."""

    values: U8s
    columns: int
    rows: int
    west: float
    south: float
    columns_per_m: float
    rows_per_m: float


def biome_grid(layer: Layer | None) -> BiomeGrid:
    if layer is None:
        return BiomeGrid(np.empty(0, np.uint8), 0, 0, 0.0, 0.0, 0.0, 0.0)
    return BiomeGrid(*grid_of(layer.values, layer.origin, layer.cell))


class BiomeMap(NamedTuple):
    cells: BiomeGrid
    suits: int
    """A bit for each biome that suits. The one after the last is for ground that isn't loaded."""


_UNLOADED = len(BIOMES)
ALL_BIOMES = (1 << _UNLOADED) - 1


@built_in
def biome_names() -> bytes:
    return encoded(BIOMES)


@native
def biome_bits(names: Node | None) -> int:
    bits = 0
    for number, name in enumerate(biome_names()):
        bits |= has(names, name.text()) << number
    return bits


@inline
def is_suitable(biomes: BiomeMap, ground: Ground, x: float, y: float) -> bool:
    """Without a grid or tiles, everywhere suits."""
    if is_tiled(ground):
        return biomes.suits >> i64(tile_biome(ground, x, y, _UNLOADED)) & 1 != 0
    return len(biomes.cells.values) == 0 or biomes.suits >> i64(cell_value(biomes.cells, x, y)) & 1 != 0  # type: ignore[arg-type]
