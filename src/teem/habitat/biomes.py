"""How a terrain gets its biomes. The settings are also the keys of a scene's `[biomes]` table."""

import math
import os
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pydantic
from PIL import Image, ImageColor

from teem.errors import TeemError, unknown
from teem.generators.biomes import BIOMES, WATER, Zones, classify, moisture
from teem.habitat.biome_mask import MASK_COLORS, Color, mask_pixels, nearest_biomes
from teem.habitat.layer import MAX_LAYER_SIDE, Layer, grid_points
from teem.habitat.terrain import Terrain
from teem.habitat.water_map import WaterMap
from teem.readers.raster import MAX_HEIGHT_M, bands
from teem.settings import SettingError, Settings, setting

_USUAL_TREE_LINE_M = 2100.0
_LEAST_WOODED_HEIGHT_M = 1000.0
_TREE_LINE_TO_SNOW_LINE_M = 800.0
_USUAL_CELL_M = 4.0
_FEWEST_CELLS = 128
_USUAL_PATCH_M = 350.0
_FEWEST_CELLS_A_PATCH = 20
_FEWEST_PATCHES_ACROSS = 3
_HEIGHT_LIMITS: dict[str, Any] = {"gt": -MAX_HEIGHT_M, "lt": MAX_HEIGHT_M}


class Biomes(Settings):
    """Biomes from height, slope and water, or from a `mask`, or one biome `everywhere`."""

    tree_line: float | None = setting(
        None,
        "Woods end at this height. If absent, 2,100, or 1,000 above the lowest ground if that is higher.",
        unit="m",
        **_HEIGHT_LIMITS,
    )
    snow_line: float | None = setting(
        None, "Snow begins at this height. If absent, 800 above the tree line.", unit="m", **_HEIGHT_LIMITS
    )
    rock_slope: float = setting(40.0, "Steeper ground is bare rock.", unit="°", gt=0, le=90)
    forest: float = setting(0.45, "The share of the land below the tree line that is wooded.", ge=0, le=1)
    patch_size: float | None = setting(
        None, "The width of a wood or a meadow. If absent, about 350.", unit="m", ge=0.01, le=1e7
    )
    mask: Any = setting(
        None, "A picture of the biomes, stretched over the terrain with its top to the north."
    )
    colors: dict[str, Color] | None = setting(
        None, 'The mask\'s own legend, such as { forest = "#006400", meadow = [255, 255, 0] }.'
    )
    everywhere: str | None = setting(None, f"One biome for all dry ground: {', '.join(BIOMES)}.")

    def __init__(self, /, **values: Any) -> None:
        mask = values.get("mask")
        if mask is not None and not isinstance(mask, str | os.PathLike):
            values["mask"] = Image.fromarray(_pixels(mask))
        super().__init__(**values)
        if self.mask is not None and self.everywhere is not None:
            raise SettingError("give either mask or everywhere, not both")
        if self.colors is not None and self.mask is None:
            raise SettingError("is the legend of a mask; give a mask, or leave it out", ("colors",))
        if self.tree_line is not None and self.snow_line is not None and self.snow_line < self.tree_line:
            raise SettingError(f"should be at least the tree line, {self.tree_line:g} m", ("snow_line",))
        source = "mask" if self.mask is not None else self.everywhere and "everywhere"
        if source:
            for key in ("tree_line", "snow_line", "rock_slope", "forest", "patch_size"):
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise SettingError(f"means nothing with {source}; leave it out", (key,))

    @pydantic.field_validator("everywhere")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        return None if name is None else _biome_name(name)

    @pydantic.field_validator("colors", mode="before")
    @classmethod
    def _as_legend(cls, colors: Any) -> dict[str, Color] | None:
        if colors is None:
            return None
        if not isinstance(colors, Mapping) or not colors:
            raise ValueError('should be a table of biomes and their colors, such as { forest = "#006400" }')
        legend = {_biome_name(name): _color(name, color) for name, color in colors.items()}
        if len(set(legend.values())) < len(legend):
            raise ValueError("gives two biomes the same color; give each its own")
        return legend


def biome_layer_of(
    settings: Biomes, terrain: Terrain | None, water_map: WaterMap | None = None, seed: int = 0
) -> Layer:
    """A layer of uint8 indices into `BIOMES`. Ground under water is "water", whatever the settings say."""
    water = water_map or WaterMap()
    if terrain is None:
        return _without_ground(settings, water)
    painted = _painted(settings, terrain)
    if painted is not None and water == WaterMap():
        return painted
    columns, rows = _cells_over(terrain, painted)
    biomes = np.empty((rows, columns), np.uint8)
    layer = _stretched(biomes, terrain)
    x = layer.origin[0] + (np.arange(columns) + 0.5) * layer.cell[0]
    y = layer.origin[1] + (np.arange(rows) + 0.5) * layer.cell[1]
    zones, patch_size = _zones(settings, terrain), _patch_size(settings, layer)
    for band, heights, slopes in _ground(terrain, x, y, layer.cell):
        points = grid_points(x, y[band])
        levels = water.level(points)
        if painted is None:
            damp = moisture(x, y[band], seed=seed, patch_size=patch_size)
            biomes[band] = classify(heights, slopes, levels, damp, zones)
        else:
            biomes[band] = np.where(heights < levels, WATER, painted.at(points))
    return _stretched(biomes, terrain)


def _without_ground(settings: Biomes, water: WaterMap) -> Layer:
    if settings.mask is not None:
        raise SettingError("needs a terrain to lie on; add one, or leave the mask out", ("mask",))
    dry = BIOMES.index(settings.everywhere or "meadow")
    if water.sea > -np.inf or water.lakes is None:
        return Layer(np.full((1, 1), WATER if water.sea > -np.inf else dry, np.uint8), (0, 0), (1, 1))
    biomes = np.where(water.lakes.values > -np.inf, WATER, dry).astype(np.uint8)
    return Layer(biomes, water.lakes.origin, water.lakes.cell)


def _painted(settings: Biomes, terrain: Terrain) -> Layer | None:
    if settings.everywhere is not None:
        return _stretched(np.full((1, 1), BIOMES.index(settings.everywhere), np.uint8), terrain)
    if settings.mask is not None:
        return _stretched(
            nearest_biomes(_pixels(settings.mask)[::-1], settings.colors or MASK_COLORS), terrain
        )
    return None


def _zones(settings: Biomes, terrain: Terrain) -> Zones:
    tree_line, snow_line = settings.tree_line, settings.snow_line
    if tree_line is None:
        lowest = float(terrain.bounds[0, 2])
        tree_line = max(_USUAL_TREE_LINE_M, lowest + _LEAST_WOODED_HEIGHT_M)
        if snow_line is not None:
            # A low snow line still leaves room for woods under it.
            belt = min(_TREE_LINE_TO_SNOW_LINE_M, max(snow_line - lowest, 0) / 3)
            tree_line = min(tree_line, snow_line - belt)
    if snow_line is None:
        snow_line = tree_line + _TREE_LINE_TO_SNOW_LINE_M
    return Zones(tree_line, snow_line, math.tan(math.radians(settings.rock_slope)), settings.forest)


def _patch_size(settings: Biomes, layer: Layer) -> float:
    cell = max(layer.cell)
    widest = cell * max(layer.values.shape) / _FEWEST_PATCHES_ACROSS
    return settings.patch_size or min(max(_USUAL_PATCH_M, _FEWEST_CELLS_A_PATCH * cell), widest)


def _biome_name(name: object) -> str:
    plain = str(name).strip().lower()
    if plain not in BIOMES:
        raise ValueError(unknown("biome", name, BIOMES))
    return plain


def _color(name: object, color: Any) -> Color:
    try:
        red, green, blue = ImageColor.getrgb(color)[:3] if isinstance(color, str) else color
        if all(isinstance(part, int | np.integer) and 0 <= part <= 255 for part in (red, green, blue)):
            return int(red), int(green), int(blue)
    except (ValueError, TypeError):
        pass
    raise ValueError(f'{name} should be "#rrggbb" or three integers from 0 to 255, not {reprlib.repr(color)}')


def _pixels(mask: Any) -> np.ndarray:
    try:
        return mask_pixels(mask)
    except TeemError as error:
        raise SettingError(str(error), ("mask",)) from None


def _stretched(values: np.ndarray, terrain: Terrain) -> Layer:
    low, high = terrain.bounds[:, :2]
    return Layer(values, low.tolist(), ((high - low) / values.shape[::-1]).tolist())


def _cells_over(terrain: Terrain, painted: Layer | None) -> tuple[int, int]:
    """The numbers of columns and rows: fine enough for shores, and for every pixel of a mask."""
    extent = np.ptp(terrain.bounds[:, :2], axis=0)
    cell = max(min(_USUAL_CELL_M, extent.max() / _FEWEST_CELLS), extent.max() / MAX_LAYER_SIDE)
    pixels = np.array(painted.values.shape[::-1] if painted else (1, 1))
    columns, rows = pixels * np.clip(np.ceil(extent / cell / pixels), 1, MAX_LAYER_SIDE // pixels)
    return int(columns), int(rows)


def _ground(
    terrain: Terrain, x: np.ndarray, y: np.ndarray, cell: tuple[float, float]
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Bands of rows, with the heights at the cells' centers and the slopes across them."""
    wider_x = np.concatenate([[x[0] - cell[0]], x, [x[-1] + cell[0]]])
    wider_y = np.concatenate([[y[0] - cell[1]], y, [y[-1] + cell[1]]])
    for band in bands(len(y), len(x)):
        heights = terrain.height(grid_points(wider_x, wider_y[band.start : band.stop + 2]))
        east = (heights[1:-1, 2:] - heights[1:-1, :-2]) / (2 * cell[0])
        north = (heights[2:, 1:-1] - heights[:-2, 1:-1]) / (2 * cell[1])
        yield band, heights[1:-1, 1:-1], np.sqrt(east * east + north * north)
