"""What a city does to the land under it: its own flat ground, its water and its biomes."""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np
import shapely

from teem.city_plan import Area, CityPlan
from teem.generators.biomes import CITY, MEADOW, WATER
from teem.habitat.layer import MAX_LAYER_SIDE, Layer, grid_points
from teem.habitat.terrain import Terrain
from teem.habitat.terrain_scale import Layout
from teem.habitat.water_map import WaterMap

_CELL_M = 2.0
_BANK_SLOPE, _BED_DEPTH_M = 0.5, 2.5
_LEVEL_BELOW_BANK_M = 0.15
# A terrain shows the surface of its lakes, not their beds.
_LEVEL_ABOVE_TERRAIN_M = 0.15
_LARGEST_POND_M2, _MOST_POND_FALL_M = 2500.0, 0.3
_BIOMES = {"built": CITY, "lawn": CITY, "park": MEADOW, "parking": CITY, "plaza": CITY}


def own_ground(plan: CityPlan) -> Terrain:
    """A terrain for a city that has none. It is level at z = 0, but for the beds of the water."""
    size = 2 * np.abs(np.reshape(plan.extent, (2, 2))).max(axis=0)
    if not plan.outlines("water"):
        return Terrain.flat(size=size.tolist())
    cell = _cell_for(size)
    columns, rows = np.ceil(size / cell).astype(int) + 1
    spacing = size / (columns - 1, rows - 1)
    samples = Layer(np.zeros((rows, columns), np.float32), (-(size + spacing) / 2).tolist(), spacing.tolist())
    heights = samples.values.copy()
    for outline in shapely.get_parts(shapely.union_all(plan.outlines("water"))):
        for cells, places in _cells_within(samples, outline):
            # The bank begins inside the outline, so that the ground around stays level.
            offshore = shapely.distance(outline.boundary, shapely.points(places)) - 0.7 * cell
            heights[cells] = -np.clip(_BANK_SLOPE * offshore, 0, _BED_DEPTH_M)
    return Terrain._of(heights, Layout(size=size.tolist(), source="flat but for the water's beds"), None)


def without_sloping_ponds(plan: CityPlan, terrain: Terrain) -> CityPlan:
    """The plan without its ponds on hillsides, which would stand half in the air."""

    def is_sloping(area: Area) -> bool:
        is_pond = area.kind == "water" and area.outline.area < _LARGEST_POND_M2
        return is_pond and np.ptp(terrain.height(shapely.get_coordinates(area.outline))) > _MOST_POND_FALL_M

    return dataclasses.replace(plan, areas=[area for area in plan.areas if not is_sloping(area)])


def with_city_water(water: WaterMap, plan: CityPlan, terrain: Terrain, is_own_ground: bool) -> WaterMap:
    outlines = plan.outlines("water")
    if not outlines:
        return water
    corners = np.reshape(shapely.total_bounds(outlines), (2, 2))
    if (lakes := water.lakes) is not None:
        far = lakes.origin + np.multiply(lakes.values.shape[::-1], lakes.cell)
        corners = np.array([np.minimum(corners[0], lakes.origin), np.maximum(corners[1], far)])
    # Add a dry border, since the edge cells go on without end.
    corners += np.array([[-2], [2]]) * _cell_for(corners[1] - corners[0])
    layer = _resampled(lakes or Layer(np.full((1, 1), -np.inf, np.float32), (0, 0), (1, 1)), corners)
    levels = layer.values.copy()
    for outline in outlines:
        for cells, places in _cells_within(layer, outline):
            level = float(np.median(terrain.height(places))) + _LEVEL_ABOVE_TERRAIN_M
            levels[cells] = np.maximum(levels[cells], -_LEVEL_BELOW_BANK_M if is_own_ground else level)
    return WaterMap(water.sea, Layer(levels, layer.origin, layer.cell))


def with_city_biomes(wild: Layer, plan: CityPlan, terrain: Terrain, water: WaterMap) -> Layer:
    layer = _resampled(wild, terrain.bounds[:, :2])
    biomes = layer.values.copy()
    shapes = [(outline, biome) for kind, biome in _BIOMES.items() for outline in plan.outlines(kind)]
    roads = [each for each in plan.streets if each.kind in ("road", "avenue")]
    shapes += [(each.line.buffer(each.width / 2, quad_segs=1), CITY) for each in roads]
    shapes += [(each.outline, CITY) for each in plan.buildings if each.base == 0]
    for outline, biome in shapes:
        for cells, _ in _cells_within(layer, outline):
            biomes[cells] = biome
    for cells, places in _cells_within(layer, shapely.box(*plan.extent)):
        biomes[cells] = np.where(terrain.height(places) < water.level(places), WATER, biomes[cells])
    return Layer(biomes, layer.origin, layer.cell)


def _cell_for(size: np.ndarray) -> float:
    return max(_CELL_M, float(size.max()) / MAX_LAYER_SIDE)


def _resampled(layer: Layer, corners: np.ndarray) -> Layer:
    size = corners[1] - corners[0]
    counts = np.ceil(size / _cell_for(size))
    x, y = (corners[0, axis] + (np.arange(counts[axis]) + 0.5) * (size / counts)[axis] for axis in (0, 1))
    return Layer(layer.at(grid_points(x, y)), corners[0].tolist(), (size / counts).tolist())


def _cells_within(
    layer: Layer, outline: shapely.Geometry
) -> Iterator[tuple[tuple[np.ndarray, np.ndarray], np.ndarray]]:
    """The rows and columns of the cells whose middles are inside, and those middles, if there are any."""
    low, high = (np.reshape(outline.bounds, (2, 2)) - layer.origin) / layer.cell
    columns, rows = (
        np.arange(max(math.floor(low[axis]), 0), min(math.ceil(high[axis]), layer.values.shape[1 - axis]))
        for axis in (0, 1)
    )
    places = (grid_points(columns, rows) + 0.5) * layer.cell + layer.origin
    shapely.prepare(outline)
    row, column = np.nonzero(shapely.contains_xy(outline, places[..., 0], places[..., 1]))
    if len(row):
        yield (rows[row], columns[column]), places[row, column]
