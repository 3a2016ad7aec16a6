"""The water and biomes that a generated landscape's terrain carries with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.generators.biomes import BIOMES
from teem.generators.landscape import SAMPLE_SPACING_M, SEA_LEVEL_M
from teem.habitat.layer import Layer
from teem.habitat.terrain_settings import LandscapeSettings
from teem.habitat.water_map import WaterMap
from teem.settings import SettingError

_FEWEST_CELLS, _MOST_CELLS = 32, 1024
# On a wider map, the samples would be too far apart to hold a lake's rim.
_MOST_FEATURES_ACROSS = 40


def landscape_piece(settings: LandscapeSettings) -> tuple[np.ndarray, WaterMap, Layer]:
    """The heights, water and biomes of a map. The layers have a cell around each sample."""
    longer, widest = max(settings.extent), _MOST_FEATURES_ACROSS * settings.feature_size
    if longer > widest:
        raise SettingError(
            f"should be at most {widest:,.0f} m, {_MOST_FEATURES_ACROSS} times the feature_size; "
            "make the map smaller or its features larger",
            ("size",),
        )
    spacing = longer / min(max(longer / SAMPLE_SPACING_M, _FEWEST_CELLS), _MOST_CELLS)
    x, y = (np.linspace(-side / 2, side / 2, max(1, round(side / spacing)) + 1) for side in settings.extent)
    heights, levels, biomes = settings.sample(x + settings.center[0], y + settings.center[1], spacing)
    cell = settings.extent[0] / (len(x) - 1), settings.extent[1] / (len(y) - 1)
    origin = x[0] - cell[0] / 2, y[0] - cell[1] / 2
    is_lake = levels > SEA_LEVEL_M
    lakes = Layer(np.where(is_lake, levels, np.float32(-np.inf)), origin, cell) if is_lake.any() else None
    has_sea = (heights < levels)[~is_lake].any()
    return heights, WaterMap(SEA_LEVEL_M if has_sea else -np.inf, lakes), Layer(biomes, origin, cell)


def stored_cover(water: WaterMap, biomes: Layer) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    water_facts, water_arrays = water.to_stored()
    biome_facts, biome_arrays = biomes.to_stored()
    arrays = {f"water_{name}": array for name, array in water_arrays.items()}
    arrays |= {f"biomes_{name}": array for name, array in biome_arrays.items()}
    return {"water": water_facts, "biomes": biome_facts}, arrays


def cover_from_stored(facts: Any, arrays: Mapping[str, np.ndarray]) -> tuple[WaterMap, Layer]:
    try:
        water = WaterMap.from_stored(facts["water"], _named(arrays, "water_"))
        biomes = Layer.from_stored(facts["biomes"], _named(arrays, "biomes_"))
    except (TeemError, KeyError, TypeError):
        raise TeemError("its water or biomes can't be read") from None
    if biomes.values.dtype != np.uint8 or biomes.values.max() >= len(BIOMES):
        raise TeemError("it has biomes that don't exist")
    return water, biomes


def _named(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
