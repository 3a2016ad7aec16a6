"""Which ground suits a species, as rules see it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.generators.biomes import BIOMES
from teem.habitat.ground import Grid, Ground, cell_value, grid_of, is_tiled, tile_biome
from teem.habitat.layer import Layer


class BiomeMap(NamedTuple):
    cells: Grid
    suits: np.ndarray
    """Whether each biome suits. The spare last entry is for ground that isn't loaded."""


def biome_map(layer: Layer | None, biomes: Collection[str]) -> BiomeMap:
    """The map of where these biomes are. Without a layer or tiles, everywhere suits."""
    suits = np.array([name in biomes for name in (*BIOMES, "")])
    layer = layer or Layer(np.full((1, 1), suits.argmax(), np.uint8), (0, 0), (1, 1))
    return BiomeMap(grid_of(layer.values, layer.origin, layer.cell), suits)


@inline
def is_suitable(biomes: BiomeMap, ground: Ground, x: float, y: float) -> bool:
    if is_tiled(ground):
        return biomes.suits[tile_biome(ground, x, y, len(biomes.suits) - 1)]
    return biomes.suits[cell_value(biomes.cells, x, y)]
