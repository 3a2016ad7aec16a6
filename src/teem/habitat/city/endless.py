"""The cities of an endless landscape. A block belongs to the tile that its middle is on."""

import dataclasses
import functools

import numpy as np
import shapely

from teem.city_plan import CityPlan
from teem.engine.runtime.incremental import Incremental
from teem.generators.biomes import CITY, MEADOW, WATER
from teem.generators.city.block import Block
from teem.generators.city.endless import CityMask, Plot, city_mask, plots_of
from teem.generators.landscape import Landscape
from teem.generators.stand import Stand
from teem.habitat.city.district import District, build_district
from teem.habitat.city.geometry import HeightsAt
from teem.habitat.city.greenery import plants_of
from teem.habitat.tiled_terrain import Tile, TiledTerrain
from teem.habitat.tiles import Key
from teem.habitat.water_map import WaterMap

# Wild plants keep off the far side of a street, too.
_VERGE_M = Block.STREET_REACH_M + 1
# Fewer perches than in a bounded city, and few at a time, keep each step short.
_PERCH_GAP_M = 1.5
_PERCHES_A_STEP = 500
_TILES_CACHED = 16


class EndlessCities:
    def __init__(self, landscape: Landscape, terrain: TiledTerrain, water: WaterMap) -> None:
        self._landscape, self._terrain, self._water = landscape, terrain, water
        self._city_mask = functools.lru_cache(_TILES_CACHED)(self._city_mask_around)
        self.plots_around = functools.lru_cache(_TILES_CACHED)(self._plots_around)

    def is_near(self, key: Key) -> bool:
        """Whether any block could touch the tile, by a quick test."""
        return bool(self._city_mask(key).is_city.any())

    def plots_in(self, rectangle: np.ndarray) -> list[Plot]:
        return plots_of(self._landscape, city_mask(self._landscape, rectangle), self._water.level)

    def outside(self, stand: Stand, tile: Tile) -> Stand:
        """The wild plants that are clear of the blocks."""
        plots = self.plots_around(tile.key)
        if not plots or not len(stand):
            return stand
        low, high = np.reshape([plot.rectangle for plot in plots], (-1, 2, 2)).transpose(1, 0, 2)
        places = stand.position[:, None, :2]
        return stand[~((places > low - _VERGE_M) & (places < high + _VERGE_M)).all(axis=2).any(axis=1)]

    def plots_on(self, key: Key) -> list[Plot]:
        size = self._terrain.source.tile_size
        return [plot for plot in self.plots_around(key) if _middle_key(plot, size) == key]

    def plants_on(self, tile: Tile) -> list[Stand]:
        """The plants that `building` would give the tile, without the rest of its work."""
        plans = [plot.plan() for plot in self.plots_on(tile.key)]
        if not plans:
            return []
        return [
            plants_of(CityPlan.joined(plans[0].extent, plans), self._ground_for(tile), self._terrain.seed)
        ]

    def _ground_for(self, tile: Tile) -> HeightsAt:
        """The heights to build on. The tile's own are quicker, and will do where its blocks fit within it."""
        corners = np.reshape([plot.rectangle for plot in self.plots_on(tile.key)], (-1, 2))
        fits = ((corners >= tile.rectangle[0]) & (corners <= tile.rectangle[1])).all()
        return tile.height if fits else self._terrain.height

    def build_tile(self, tile: Tile) -> Incremental[tuple[Tile, District]]:
        """The tile with the biomes of its blocks, and what stands on them."""
        plans = []
        for plot in self.plots_on(tile.key):
            plans.append((yield from plot.planning()))
            yield
        west, south, east, north = tile.rectangle.ravel().tolist()
        plan, ground = CityPlan.joined((west, south, east, north), plans), self._ground_for(tile)
        district = yield from build_district(plan, ground, self._terrain.seed, _PERCH_GAP_M, _PERCHES_A_STEP)
        yield
        x, y = tile.corner[:, None] + np.arange(len(tile.biomes)) * tile.spacing
        biomes = tile.biomes.copy()
        parks = shapely.bounds(plan.outlines("park")).reshape(-1, 4)
        for rectangles, biome in (([each.extent for each in plans], CITY), (parks, MEADOW)):
            for west, south, east, north in rectangles:
                is_inside = np.outer((y >= south) & (y <= north), (x >= west) & (x <= east))
                biomes[is_inside & (biomes != WATER)] = biome
        return dataclasses.replace(tile, biomes=biomes), district

    def _plots_around(self, key: Key) -> list[Plot]:
        return plots_of(self._landscape, self._city_mask(key), self._water.level)

    def _city_mask_around(self, key: Key) -> CityMask:
        corners = (np.array(key) + np.array([[0], [1]])) * self._terrain.source.tile_size
        return city_mask(self._landscape, corners + np.array([[-_VERGE_M], [_VERGE_M]]))


def _middle_key(plot: Plot, tile_size: float) -> Key:
    west, south, east, north = plot.rectangle
    return int((west + east) / 2 // tile_size), int((south + north) / 2 // tile_size)
