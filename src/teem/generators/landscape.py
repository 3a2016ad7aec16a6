"""Endless country, as a pure function of a seed and a place."""

import reprlib
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.generators.biomes import WATER, Zones, classify
from teem.settings import MAX_COORDINATE_M, Settings, setting

SEA_LEVEL_M = 0.0
SAMPLE_SPACING_M = 4.0
"""A grid this fine shows all the detail that there is."""
MAX_SAMPLES = 4097**2
USUAL_FEATURE_SIZE_M = 1000.0

# These are for the usual feature size, and grow with it.
_TREE_LINE_M, _SNOW_LINE_M = 500.0, 730.0


class Country(NamedTuple):
    """A piece of country, as arrays of (rows, columns) with row 0 south."""

    heights: np.ndarray
    """The ground's float32 heights, in m."""
    water: np.ndarray
    """The float32 level of the sea or lake that claims each place, or −inf. Lower ground is under water."""
    biomes: np.ndarray
    """The biomes, as uint8 indices into `BIOMES`."""


class Landscape(Settings):
    """Hills, mountains, lakes and sea without end. The origin is on a dry meadow for every seed."""

    seed: int = setting(0, "Each seed gives different country.")
    mountains: float = setting(
        0.3, "Roughly the share of the land in ranges and their foothills.", ge=0, le=0.95
    )
    sea: float = setting(0.2, "Roughly the share of the map that is sea.", ge=0, le=0.9)
    lakes: float = setting(0.6, "The share of the suitable hollows that hold a lake.", ge=0, le=1)
    forest: float = setting(0.45, "Roughly the share of the green land that is wooded.", ge=0, le=1)
    desert: float = setting(0.12, "Roughly the share of the lowland that is desert.", ge=0, le=0.95)
    city: float = setting(0.08, "Roughly the share of the level lowland that is city.", ge=0, le=0.5)
    feature_size: float = setting(
        USUAL_FEATURE_SIZE_M,
        "The width of a hill. All widths and heights grow with it.",
        unit="m",
        ge=250,
        le=5000,
    )

    def sample(self, x: ArrayLike, y: ArrayLike, finest: float = 0.0) -> Country:
        """The country at a grid's columns `x` and rows `y`, in meters.

        `finest` is the spacing of a coarse grid: detail that it couldn't show is left out. For one `finest`,
        a point has the same bits in every grid. All values up to `SAMPLE_SPACING_M` are alike.

        Water claims places past its shore, so the shoreline is where the ground crosses the level. On a
        coarse grid it claims more, which covers shores for spacings up to 64 m at the usual feature size.
        """
        columns, rows = _axis(x, "x"), _axis(y, "y")
        if len(columns) * len(rows) > MAX_SAMPLES:
            raise TeemError(
                f"{len(columns):,} × {len(rows):,} samples pass the limit of {MAX_SAMPLES:,}; ask for less"
            )
        if not isinstance(finest, Real) or not 0 <= float(finest) <= MAX_COORDINATE_M:
            raise TeemError(f"finest: should be the grid's spacing in meters, not {reprlib.repr(finest)}")
        # Importing the compiler takes a while, and other kinds of terrain do without it.
        from teem.generators.survey import ROCK_SLOPE, WILD, survey

        meter, spacing = USUAL_FEATURE_SIZE_M / self.feature_size, max(float(finest), SAMPLE_SPACING_M)
        heights, water, slopes, moisture, cover = survey(vars(self), meter, columns, rows, spacing)
        zones = Zones(_TREE_LINE_M / meter, _SNOW_LINE_M / meter, ROCK_SLOPE, self.forest)
        biomes = classify(heights, slopes, water, moisture, zones)
        np.copyto(biomes, cover, casting="unsafe", where=(cover != WILD) & (biomes != WATER))
        return Country(heights.copy(), water.copy(), biomes)


def _axis(coordinates: ArrayLike, name: str) -> np.ndarray:
    try:
        axis = np.asarray(coordinates, np.float64)
        if axis.ndim == 1 and (np.abs(axis) <= 2 * MAX_COORDINATE_M).all():
            return axis
    except (ValueError, TypeError):
        pass
    raise TeemError(f"{name}: should be a list of coordinates within ±{MAX_COORDINATE_M:,.0f} m")
