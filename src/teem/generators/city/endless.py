"""Where a landscape's cities have their blocks, as a pure function of its settings and the place."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from teem.city_plan import CityPlan, Rectangle
from teem.engine.runtime.incremental import Incremental, finished
from teem.generators import noise
from teem.generators.biomes import CITY
from teem.generators.city import build_block
from teem.generators.city.block import Block
from teem.generators.landscape import Landscape

BLOCK_M = (128.0, 64.0)
"""A block's size from west to east and from south to north. Two fill a tile of the usual size."""

_SAMPLE_M = 16.0
_SAMPLES = (4, 8)  # rows and columns of cells in a block
_FREEBOARD_M = 0.5
_MOST_FALL_M = 9.0
_DOWNTOWN_WIDTH_M = 700.0
_DOWNTOWN_LAYER = 200
# Offices stand where the noise is above the first, and are tallest at the second.
_DOWNTOWN_EDGE, _DOWNTOWN_HEART = 0.0, 0.4
_USES = {
    "downtown": {"lots": 70, "landing": 14, "park": 7, "plaza": 9},
    "suburb": {"lots": 86, "heliport": 5, "park": 7, "plaza": 2},
}


class Plot(NamedTuple):
    """A block before anything is built on it."""

    column: int
    row: int
    seed: int
    centrality: float | None
    """How near the block is to the heart of a downtown, from 0 to 1, or None in a suburb."""

    @property
    def rectangle(self) -> Rectangle:
        width, depth = BLOCK_M
        return self.column * width, self.row * depth, (self.column + 1) * width, (self.row + 1) * depth

    def plan(self) -> CityPlan:
        return finished(self.planning())

    def planning(self) -> Incremental[CityPlan]:
        style = "suburb" if self.centrality is None else "downtown"
        block = Block(self.rectangle, f"{self.seed} {self.column} {self.row}", style, has_ponds=False)
        (use,) = block.rng.choices(list(_USES[style]), list(_USES[style].values()))
        yield from build_block(block, use, self.centrality or 0.0)
        return block.plan


class CityMask(NamedTuple):
    """Which blocks may be city, by three samples in each. That rules out most of the country."""

    columns: np.ndarray
    rows: np.ndarray
    is_city: np.ndarray


def city_mask(landscape: Landscape, rectangle: np.ndarray) -> CityMask:
    """Sample the blocks that overlap the rectangle `[[x0, y0], [x1, y1]]`."""
    columns, rows = (
        np.arange(math.floor(low / pitch), math.ceil(high / pitch))
        for (low, high), pitch in zip(rectangle.T, BLOCK_M, strict=True)
    )
    x, y = (columns[:, None] + (0.2, 0.5, 0.8)).ravel() * BLOCK_M[0], (rows + 0.5) * BLOCK_M[1]
    is_city = (landscape.sample(x, y).biomes == CITY).reshape(len(rows), len(columns), -1)
    return CityMask(columns, rows, is_city.any(axis=-1))


def plots_of(
    landscape: Landscape, mask: CityMask, water_at: Callable[[np.ndarray], np.ndarray]
) -> list[Plot]:
    """The blocks that are dry and level enough. `water_at` gives levels besides the landscape's own."""
    columns, rows, is_city = mask
    if not is_city.any():
        return []
    fine_x, fine_y = (
        np.arange(keys[0] * cells, (keys[-1] + 1) * cells + 1) * _SAMPLE_M
        for keys, cells in ((columns, _SAMPLES[1]), (rows, _SAMPLES[0]))
    )
    heights, water, biomes = landscape.sample(fine_x, fine_y)
    water = np.maximum(water, water_at(np.dstack(np.meshgrid(fine_x, fine_y))))
    is_dry = _by_block(heights > water + _FREEBOARD_M).all(axis=-1)
    is_built = is_city & is_dry & (np.ptp(_by_block(heights), axis=-1) < _MOST_FALL_M)
    x, y = (
        (keys + 0.5) * pitch / _DOWNTOWN_WIDTH_M for keys, pitch in zip((columns, rows), BLOCK_M, strict=True)
    )
    swell = noise.swells(x, y, landscape.seed, _DOWNTOWN_LAYER)
    is_downtown = (swell > _DOWNTOWN_EDGE) & _by_block(biomes == CITY).all(axis=-1)
    centrality = np.interp(swell, (_DOWNTOWN_EDGE, _DOWNTOWN_HEART), (0, 1)).round(2)
    return [
        Plot(
            int(columns[i]),
            int(rows[j]),
            landscape.seed,
            float(centrality[j, i]) if is_downtown[j, i] else None,
        )
        for j, i in np.argwhere(is_built).tolist()
    ]


def _by_block(grid: np.ndarray) -> np.ndarray:
    """A grid's samples by block, as (rows, columns, samples). A shared edge is in both neighbors."""
    windows = sliding_window_view(grid, (_SAMPLES[0] + 1, _SAMPLES[1] + 1))[:: _SAMPLES[0], :: _SAMPLES[1]]
    return windows.reshape(*windows.shape[:2], -1)
