"""The squares of an endless world's cities, loaded or not."""

import functools
import itertools
import math

import numpy as np

from teem.city_plan import CityPlan
from teem.generators.city.endless import BLOCK_M, Plot
from teem.habitat.city.endless import EndlessCities
from teem.habitat.city.geometry import HeightsAt
from teem.habitat.tiled_terrain import TiledTerrain
from teem.habitat.tiles import Key
from teem.render.city.chunks import WIDTH_M, square_of
from teem.render.city.faces import NO_FACES

_REGION_SQUARES = 8
_REGION_M = _REGION_SQUARES * WIDTH_M
_MOST_REGIONS_KEPT, _MOST_PLANS_KEPT, _MOST_TILES_KEPT = 400, 1024, 256
_ROWS_A_SQUARE = round(WIDTH_M / BLOCK_M[1])
# How far a square's box reaches below and above the ground at its middle.
_DEPTH_M, _SUBURB_HEIGHT_M, _DOWNTOWN_HEIGHT_M = 25.0, 40.0, 185.0


class EndlessCityChunks:
    has_own_ground = False
    foundation = NO_FACES

    def __init__(self, cities: EndlessCities, terrain: TiledTerrain) -> None:
        self._cities, self._terrain = cities, terrain
        self.ground: HeightsAt = self._heights
        self._region = functools.lru_cache(_MOST_REGIONS_KEPT)(self._surveyed)
        self._plan_of = functools.lru_cache(_MOST_PLANS_KEPT)(Plot.plan)
        self._tile = functools.lru_cache(_MOST_TILES_KEPT)(terrain.generated)

    def near(self, eye: np.ndarray, reach: float) -> tuple[list[Key], np.ndarray]:
        spans = (
            range(math.floor((at - reach) / _REGION_M), math.ceil((at + reach) / _REGION_M)) for at in eye[:2]
        )
        regions = list(itertools.starmap(self._region, itertools.product(*spans)))
        return [key for plots, _ in regions for key in plots], np.concatenate([boxes for _, boxes in regions])

    def plan(self, key: Key) -> CityPlan:
        plots = self._region(key[0] // _REGION_SQUARES, key[1] // _REGION_SQUARES)[0][key]
        plan = CityPlan.joined(
            square_of(key), (self._plan_of(plot) for plot in plots if _square_of(plot) == key)
        )
        around = CityPlan.joined(square_of(key), map(self._plan_of, plots))
        plan.areas, plan.streets = around.areas, around.streets
        return plan

    def _heights(self, places: np.ndarray) -> np.ndarray:
        heights = np.empty(len(places))
        if len(places):
            for key, rows in self._terrain.rows_by_tile(places):
                heights[rows] = self._tile(key).height(places[rows])
        return heights

    def _surveyed(self, column: int, row: int) -> tuple[dict[Key, list[Plot]], np.ndarray]:
        """For each square of a region, the blocks that are on it or touch it, and a box."""
        corners = (np.array([column, row]) + np.array([[0], [1]])) * _REGION_M
        plots: dict[Key, list[Plot]] = {}
        for plot in self._cities.plots_in(corners + np.array([[-1], [1]])):
            rows = {(plot.row + step) // _ROWS_A_SQUARE for step in (-1, 0, 1)}
            for key in itertools.product(range(plot.column - 1, plot.column + 2), sorted(rows)):
                if (key[0] // _REGION_SQUARES, key[1] // _REGION_SQUARES) == (column, row):
                    plots.setdefault(key, []).append(plot)
        if not plots:
            return plots, np.empty((0, 2, 3))
        x, y = corners[0, :, None] + (np.arange(_REGION_SQUARES) + 0.5) * WIDTH_M
        levels, boxes = self._terrain.source.sample(x, y, self._terrain.seed).heights, []
        for key, touching in plots.items():
            west, south, east, north = square_of(key)
            level = levels[key[1] % _REGION_SQUARES, key[0] % _REGION_SQUARES]
            is_tall = any(plot.centrality is not None and _square_of(plot) == key for plot in touching)
            top = level + (_DOWNTOWN_HEIGHT_M if is_tall else _SUBURB_HEIGHT_M)
            boxes.append(((west, south, level - _DEPTH_M), (east, north, top)))
        return plots, np.array(boxes)


def _square_of(plot: Plot) -> Key:
    return plot.column, plot.row // _ROWS_A_SQUARE
