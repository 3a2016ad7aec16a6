"""Endless country, as a pure function of a seed and a place."""

import math
import reprlib
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.compiler import compiled, shared
from teem.engine.random import stream
from teem.errors import TeemError
from teem.generators.biomes import CITY, DESERT, MEADOW, WATER, Zones, classify, threshold_for
from teem.generators.lakes import RIM_M, Lake, lake_in, plot_of, with_basin
from teem.generators.landforms import FIRST_FREE_LAYER, RULED_OUT, Plan, ground, shown
from teem.generators.point_noise import mix, norm, ramp, swell
from teem.settings import MAX_COORDINATE_M, Settings, setting

SEA_LEVEL_M = 0.0
SAMPLE_SPACING_M = 4.0
"""A grid this fine shows all the detail that there is."""
MAX_SAMPLES = 4097**2
USUAL_FEATURE_SIZE_M = 1000.0

# These are for the usual feature size, and grow with it.
_TREE_LINE_M, _SNOW_LINE_M = 470.0, 720.0
_BEACH_HEIGHT_M = 2.4
_SEA_CLAIM_HEIGHT_M = 5.0
_HOME_MEADOW_M, _HOME_MEADOW_FADE_M = 60.0, 190.0
_HOME_WOOD_AT_M, _HOME_WOOD_M = 190.0, 150.0

_ROCK_SLOPE = 0.95
_CLAIM_CELLS = 4.0
_STEEPEST_COAST = 0.5
_WOODS, _COPSES, _GLADES, _PARKS = range(FIRST_FREE_LAYER + 32, FIRST_FREE_LAYER + 36)
_WILD = 255
_FIELDS = _HEIGHT, _WATER, _SLOPE, _MOISTURE, _COVER = range(5)


class Country(NamedTuple):
    """Arrays of (rows, columns), with row 0 south."""

    heights: np.ndarray
    """float32."""
    water: np.ndarray
    """The float32 level of the sea or lake that claims each place, or −inf. It is wet where the ground is lower."""
    biomes: np.ndarray
    """uint8 indices into `BIOMES`."""


class Landscape(Settings):
    """Hills, mountains, lakes and sea without end. The origin is on a dry meadow for every seed."""

    seed: int = setting(0, "Each seed gives different country.")
    mountains: float = setting(0.3, "Roughly the share of the land that is mountains.", ge=0, le=1)
    sea: float = setting(0.2, "Roughly the share of the map that is sea.", ge=0, le=0.9)
    lakes: float = setting(0.6, "The share of the suitable hollows that hold a lake.", ge=0, le=1)
    forest: float = setting(0.45, "Roughly the share of the green land that is wooded.", ge=0, le=1)
    desert: float = setting(0.12, "Roughly the share of the lowland that is desert.", ge=0, le=0.95)
    city: float = setting(0.03, "Roughly the share of the lowland that is city.", ge=0, le=0.5)
    feature_size: float = setting(
        USUAL_FEATURE_SIZE_M,
        "The width of a hill. All widths and heights grow with it.",
        unit="m",
        ge=250,
        le=5000,
    )

    def sample(self, x: ArrayLike, y: ArrayLike, finest: float = 0.0) -> Country:
        """The country at a grid's columns `x` and rows `y`, in meters.

        `finest` is the spacing of a coarse grid: detail that it couldn't show is left out. For one `finest`, a
        point has the same bits in every grid, and all values up to `SAMPLE_SPACING_M` are alike.
        """
        columns, rows = _axis(x, "x"), _axis(y, "y")
        if len(columns) * len(rows) > MAX_SAMPLES:
            raise TeemError(
                f"{len(columns):,} × {len(rows):,} samples are past the limit of {MAX_SAMPLES:,}; ask for parts"
            )
        if not isinstance(finest, Real) or not 0 <= float(finest) <= MAX_COORDINATE_M:
            raise TeemError(f"finest: should be the grid's spacing in meters, not {reprlib.repr(finest)}")
        plan = self._plan()
        fields = np.empty((len(_FIELDS), len(rows), len(columns)), np.float32)
        spacing = max(float(finest), SAMPLE_SPACING_M)
        _survey(plan, columns * plan.meter, rows * plan.meter, spacing * plan.meter, fields)
        heights, water, slopes, moisture, cover = fields
        zones = Zones(_TREE_LINE_M / plan.meter, _SNOW_LINE_M / plan.meter, _ROCK_SLOPE, self.forest)
        biomes = classify(heights, slopes, water, moisture, zones)
        np.copyto(biomes, cover, casting="unsafe", where=(cover != _WILD) & (biomes != WATER))
        return Country(heights.copy(), water.copy(), biomes)

    def _plan(self) -> Plan:
        key = stream(self.seed, "landscape")
        east, north = int(key) % 1024 - 511.5, int(key) // 1024 % 1024 - 511.5
        length = math.sqrt(east * east + north * north)
        return Plan(
            key=key,
            sea=threshold_for(self.sea),
            mountains=threshold_for(min(self.mountains, 0.999)),
            desert=threshold_for(self.desert),
            city=threshold_for(self.city),
            lakes=self.lakes,
            forest=threshold_for(self.forest),
            toward_x=east / length,
            toward_y=north / length,
            meter=USUAL_FEATURE_SIZE_M / self.feature_size,
        )


def _axis(coordinates: ArrayLike, name: str) -> np.ndarray:
    try:
        axis = np.asarray(coordinates, np.float64)
        if axis.ndim == 1 and (np.abs(axis) <= 2 * MAX_COORDINATE_M).all():
            return axis
    except (ValueError, TypeError):
        pass
    raise TeemError(f"{name}: should be a list of coordinates within ±{MAX_COORDINATE_M:,.0f} m")


@shared
def _moisture(plan: Plan, x: float, y: float, finest: float, slope: float, hollow: float) -> float:
    """Woods like gullies and hillsides, and leave the level ground to meadows."""
    key = plan.key
    moisture = 0.8 * swell(key, _WOODS, x, y, 560.0) + 0.42 * swell(key, _COPSES, x, y, 190.0)
    moisture += 0.17 * shown(55.0, finest) * swell(key, _GLADES, x, y, 55.0)
    moisture += 0.5 * hollow + 1.1 * ramp(slope, 0.0, 0.35) - 0.45
    if plan.forest > RULED_OUT:
        return moisture
    wood = norm(x + _HOME_WOOD_AT_M * plan.toward_y, y - _HOME_WOOD_AT_M * plan.toward_x)
    moisture += max(plan.forest + 1.5, 0.0) * ramp(wood, _HOME_WOOD_M, 0.0)
    meadow = ramp(norm(x, y), _HOME_MEADOW_FADE_M, 0.3 * _HOME_MEADOW_M)
    return mix(moisture, min(moisture, plan.forest - 0.6), meadow)


@shared
def _survey_point(plan: Plan, lake: Lake, x: float, y: float, finest: float) -> tuple[float, ...]:
    """The fields at one point, with the height and the level in true meters."""
    land = ground(plan, x, y, finest)
    height, inland, basin = with_basin(plan, lake, x, y, land.height, finest)
    slope = land.slope * (1 - basin)
    level = -math.inf
    if inland < min(_CLAIM_CELLS * finest, RIM_M):
        level = lake.level
    elif plan.sea < RULED_OUT and height < _SEA_CLAIM_HEIGHT_M + 2 * _STEEPEST_COAST * finest:
        level = SEA_LEVEL_M
    moisture = _moisture(plan, x, y, finest, slope, land.hollow)
    cover = _WILD
    if level == SEA_LEVEL_M and height < _BEACH_HEIGHT_M * (1 - 0.2 * moisture):
        cover = DESERT
    elif land.city > 0.8:
        cover = MEADOW if swell(plan.key, _PARKS, x, y, 230.0) > 1.05 else CITY
    elif land.desert - 0.06 * moisture > 0.5 and land.desert > 0.2 and slope < _ROCK_SLOPE:
        cover = DESERT
    # Woods stand back from deserts, cities and the sea.
    moisture -= 5 * max(land.desert, 0.5 * land.city, 0.5 * ramp(height, 9.0, _BEACH_HEIGHT_M))
    return height / plan.meter, level / plan.meter, slope, moisture, float(cover)


@shared
def _end_of_plot(axis: np.ndarray, start: int) -> int:
    end = start + 1
    while end < len(axis) and plot_of(axis[end]) == plot_of(axis[start]):
        end += 1
    return end


@compiled
def _survey(plan: Plan, x: np.ndarray, y: np.ndarray, finest: float, fields: np.ndarray) -> None:
    """Fill in the fields a plot at a time, since finding a plot's lake costs as much as twenty samples."""
    south = np.int64(0)
    while south < len(y):
        north = _end_of_plot(y, south)
        west = np.int64(0)
        while west < len(x):
            east = _end_of_plot(x, west)
            lake = lake_in(plan, plot_of(x[west]), plot_of(y[south]))
            for row in range(south, north):
                for column in range(west, east):
                    values = _survey_point(plan, lake, x[column], y[row], finest)
                    for field in range(len(values)):
                        fields[field, row, column] = values[field]
            west = east
        south = north
