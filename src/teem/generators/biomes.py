"""The kinds of country, and which one a place is."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from teem.generators import noise

BIOMES = ("meadow", "forest", "desert", "rock", "snow", "water", "city")
MEADOW, FOREST, DESERT, ROCK, SNOW, WATER, CITY = range(len(BIOMES))

# Each layer's patches per patch size, and its weight. The sum has a standard deviation of about 1.
_MOISTURE_LAYERS = ((1.0, 2.05), (2.3, 1.1), (5.9, 0.5))
_FIRST_MOISTURE_LAYER = 100
_BEYOND_ALL_NOISE = 9.0
# The next three are shares of the height from the tree line to the snow line.
_RAGGEDNESS = 0.1
_THINNING_WOODS = 0.5
_ALPINE_MEADOW = 0.45
# On steeper ground, rock reaches lower and snow begins higher.
_SCREE, _SNOW_SLIDE = 0.9, 0.3
# Snow clings to slopes that are this much steeper than soil does.
_SNOW_GRIP = 1.3
# How far the moisture must rise to keep woods growing at the tree line.
_TREE_LINE_THIRST = 1.5


class Zones(NamedTuple):
    """Where one biome gives way to the next."""

    tree_line: float
    snow_line: float
    rock_slope: float
    """The rise over run above which the ground is bare."""
    forest: float
    """The share of the land below the tree line that is wooded."""


def threshold_for(share: float) -> float:
    """The value that noise with a standard deviation of 1 exceeds over this share of the map."""
    if 0 < share < 1:
        return NormalDist().inv_cdf(1 - share)
    return _BEYOND_ALL_NOISE if share <= 0 else -_BEYOND_ALL_NOISE


def moisture(x: np.ndarray, y: np.ndarray, *, seed: int, patch_size: float) -> np.ndarray:
    """Seeded noise at a grid's columns and rows, with a mean of 0 and a standard deviation of about 1."""
    total = np.zeros((len(y), len(x)), np.float32)
    for layer, (frequency, weight) in enumerate(_MOISTURE_LAYERS, start=_FIRST_MOISTURE_LAYER):
        total += weight * noise.swells(
            x * (frequency / patch_size), y * (frequency / patch_size), seed, layer
        )
    return total


def classify(
    heights: np.ndarray, slopes: np.ndarray, water: np.ndarray, moisture: np.ndarray, zones: Zones
) -> np.ndarray:
    """The uint8 biomes for arrays of one shape. `water` holds levels, and `slopes` rise over run."""
    belt = max(zones.snow_line - zones.tree_line, 1.0)
    # Altitude is 0 at the tree line and 1 at the snow line. Where it is moist, woods climb and snow lies
    # lower.
    altitude = (heights - zones.tree_line) / belt
    steepness = slopes / zones.rock_slope
    shift = _RAGGEDNESS * moisture
    thirst = _TREE_LINE_THIRST * np.maximum(1 + altitude / _THINNING_WOODS, 0)
    biomes = np.full(heights.shape, MEADOW, np.uint8)
    biomes[(moisture - thirst > threshold_for(zones.forest)) & (altitude < shift)] = FOREST
    biomes[(steepness > 1) | (altitude - shift + _SCREE * (steepness - 0.5) > _ALPINE_MEADOW)] = ROCK
    biomes[(altitude + shift - _SNOW_SLIDE * (steepness - 0.5) > 1) & (steepness < _SNOW_GRIP)] = SNOW
    biomes[heights < water] = WATER
    return biomes
