"""Rolling country, cut by branching gullies.

Broad swells give the hills. Furrows then run straight down their slopes, and each finer set runs down the
sides of the last, so that they branch as eroded ground does. No sample depends on another, so any part of
the country can be made alone.
"""

import math

import numpy as np

from teem.generators import noise

_USUAL_RELIEF_M = 120.0
_USUAL_HILL_WIDTH_M = 900.0
_USUAL_SPACING_M = 4.0
_MOST_RELIEF_PER_WIDTH = 0.06
_FEWEST_HILLS_ACROSS = 2.2
_FEWEST_CELLS, _MOST_CELLS = 128, 1024
_FEWEST_CELLS_A_HILL = 48
_FEWEST_CELLS_A_FURROW = 3.5
_ROWS_AT_ONCE = 64

# Each layer's features per hill width, and its height. Uneven ratios keep the lattices from lining up.
_SWELLS = ((0.47, 0.25), (1.0, 0.36), (2.13, 0.14), (4.41, 0.025))
# Each layer's furrows per hill width, and the slope of their sides as a share of the slope they cut.
_FURROWS = ((2.9, 0.8), (6.1, 0.55), (13.3, 0.26), (29.1, 0.1))
# These slopes are in heights per hill width. Furrows fade out on gentle ground, where downhill has no clear
# direction, and stop deepening on steep ground, where they would end in pits.
_LEVEL_SLOPE, _GENTLE_SLOPE, _STEEP_SLOPE = 1e-6, 0.75, 2.4
_BED_ROUNDING = 0.06
_VALLEY_LAYER = len(_SWELLS) + len(_FURROWS)
_VALLEY_FREQUENCY = 0.83
_VALLEY_DEPTH = 0.75
_VALLEY_WINDING = 0.4
_SWELLS_IN_VALLEYS = 0.25
_FOOT_OF_SLOPES = 0.36
# How far the valley layer is from zero where the flat floor ends, and where the sides begin to level off.
_VALLEY_FLOOR, _VALLEY_SIDE = 0.13, 0.6
_SLOPE_STEP = 1e-2


def usual_relief(extent: tuple[float, float]) -> float:
    """The height from the lowest ground to the highest that suits a map of this size, in m."""
    return min(_USUAL_RELIEF_M, _MOST_RELIEF_PER_WIDTH * max(extent))


def landscape(extent: tuple[float, float], *, relief: float, seed: int) -> np.ndarray:
    """A grid with row 0 south, whose hills are as wide as suits being stretched to `relief` meters."""
    longer = max(extent)
    spacing = longer / min(max(longer / _USUAL_SPACING_M, _FEWEST_CELLS), _MOST_CELLS)
    hill_width = _USUAL_HILL_WIDTH_M * max(1, relief / _USUAL_RELIEF_M)
    hill_width = min(max(hill_width, _FEWEST_CELLS_A_HILL * spacing), longer / _FEWEST_HILLS_ACROSS)
    x, y = (np.linspace(-side / 2, side / 2, max(1, round(side / spacing)) + 1) for side in extent)
    finest = _FEWEST_CELLS_A_FURROW * spacing
    # A few rows at a time stay in the processor's cache.
    parts = np.array_split(y, math.ceil(len(y) / _ROWS_AT_ONCE))
    return np.vstack([heights(x, rows, seed=seed, hill_width=hill_width, finest=finest) for rows in parts])


def heights(x: np.ndarray, y: np.ndarray, *, seed: int, hill_width: float, finest: float = 0) -> np.ndarray:
    """float32 heights of about −0.7 to 0.5 at a grid's columns `x` and rows `y`, which are in meters.

    Furrows narrower than `finest` meters are left out, as a coarse grid would turn them into speckle.
    """
    x, y = x / hill_width, y / hill_width
    height, upland = _uncut_hills(x, y, seed)
    east, _ = _uncut_hills(x + _SLOPE_STEP, y, seed)
    north, _ = _uncut_hills(x, y + _SLOPE_STEP, seed)
    slope = ((east - height) + 1j * (north - height)) / _SLOPE_STEP
    # Furrows end where they meet a valley, or they would dig below its floor.
    reach = np.tanh(np.square(upland / _FOOT_OF_SLOPES))
    for layer, (frequency, depth) in enumerate(_FURROWS, start=len(_SWELLS)):
        if hill_width / frequency < finest:
            break
        steepness = np.abs(slope)
        across = 1j * slope / np.maximum(steepness, _LEVEL_SLOPE)
        cosine, sine = noise.furrows(x * frequency, y * frequency, across, seed, layer)
        cut = _STEEP_SLOPE * np.tanh(steepness / _STEEP_SLOPE) * np.tanh(steepness / _GENTLE_SLOPE)
        side_slope = depth * reach * cut
        # The root rounds the spurs between furrows, and creases the beds.
        profile = np.sqrt(_BED_ROUNDING + 1 + cosine)
        height += side_slope * (profile - 1) / (math.pi * frequency)
        slope -= side_slope * sine / profile * across
    return height


def _uncut_hills(x: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Heights, and how far up from a valley's floor (near 0) to the uplands (1) each sample is."""
    swells = np.zeros((len(y), len(x)), np.float32)
    for layer, (frequency, height) in enumerate(_SWELLS):
        swells += height * noise.swells(x * frequency, y * frequency, seed, layer)
    # Valleys wind along the zero line of one more layer, so they join up instead of ending in bowls.
    from_valley = noise.swells(x * _VALLEY_FREQUENCY, y * _VALLEY_FREQUENCY, seed, _VALLEY_LAYER)
    upland = np.tanh(np.hypot(from_valley + _VALLEY_WINDING * swells, _VALLEY_FLOOR) / _VALLEY_SIDE)
    return (upland - 1) * _VALLEY_DEPTH + (upland + _SWELLS_IN_VALLEYS) * swells, upland
