"""The compiled pass over a landscape's grid, in the units of `landforms`."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from teem.engine.native.kinds import F64s, Of
from teem.engine.native.marks import native, shared
from teem.engine.random import stream
from teem.generators.biomes import CITY, DESERT, MEADOW, threshold_for
from teem.generators.lakes import APRON_M, RIM_M, Lake, lake_in, plot_of, with_basin
from teem.generators.landforms import RULED_OUT, Plan
from teem.generators.point_noise import mix, norm, octave, ramp, shown, swell
from teem.generators.weathering import ground

ROCK_SLOPE = 0.95
# The cover of ground that is left to be classified by its height, slope and moisture.
WILD = 255

_FIELDS = 5
_BEACH_HEIGHT_M = 2.4
_SEA_CLAIM_HEIGHT_M = 5.0
_HOME_MEADOW_M, _HOME_MEADOW_FADE_M = 25.0, 170.0
_HOME_WOOD_AT_M, _HOME_WOOD_M = 190.0, 150.0
_CLAIM_CELLS = 4.0
_STEEPEST_COAST = 0.5
_PARK_EDGE = 1.05
_CITY_EDGE = 0.8
_SALT_AIR_HEIGHT_M = 9.0
_WOODS, _COPSES, _GLADES = octave("woods", 760), octave("copses", 230), octave("glades", 55)
_PARKS = octave("parks", 230)


def survey(
    settings: Mapping[str, Any], meter: float, x: np.ndarray, y: np.ndarray, finest: float
) -> np.ndarray:
    """float32 grids of height, water level, slope, moisture and cover. The arguments are in true meters.

    `settings` are a `Landscape`'s, and `meter` is a true meter in the units of `landforms`.
    """
    key = stream(settings["seed"], "landscape")
    east, north = int(key) % 1024 - 511.5, int(key) // 1024 % 1024 - 511.5
    length = norm(east, north)
    plan = Plan(
        key=key,
        lakes=settings["lakes"],
        toward_x=east / length,
        toward_y=north / length,
        meter=meter,
        **{name: threshold_for(settings[name]) for name in ("sea", "mountains", "desert", "city", "forest")},
    )
    fields = np.empty((_FIELDS, len(y), len(x)), np.float32)
    _fill(plan, x * meter, y * meter, finest * meter, fields)
    return fields


@shared
def _moisture(plan: Plan, x: float, y: float, finest: float, slope: float, hollow: float) -> float:
    """The moisture at a point. Woods like gullies and hillsides, and leave level ground to meadows."""
    key = plan.key
    moisture = 0.8 * swell(key, _WOODS, x, y) + 0.36 * swell(key, _COPSES, x, y)
    moisture += 0.17 * shown(_GLADES.width, finest) * swell(key, _GLADES, x, y)
    moisture += 0.5 * hollow + 1.3 * ramp(slope, 0.03, 0.35) - 0.4
    if plan.forest > RULED_OUT:
        return moisture
    wood = norm(x + _HOME_WOOD_AT_M * plan.toward_y, y - _HOME_WOOD_AT_M * plan.toward_x)
    moisture += max(plan.forest + 1.5, 0.0) * ramp(wood, _HOME_WOOD_M, 0.0)
    meadow = ramp(norm(x, y), _HOME_MEADOW_FADE_M, _HOME_MEADOW_M)
    return mix(moisture, min(moisture, plan.forest - 0.6), meadow)


@shared
def _survey_point(plan: Plan, lake: Lake, x: float, y: float, finest: float) -> tuple[float, ...]:
    """The fields at one point, with the height and the level in true meters."""
    land = ground(plan, x, y, finest)
    height, inland, basin = with_basin(plan, lake, x, y, land.height, finest)
    slope = land.slope * (1 - basin)
    level = -math.inf
    # A coarse grid needs a claim that reaches past the rim, where only some of the ground is high enough.
    if inland < min(_CLAIM_CELLS * finest, APRON_M if height > lake.level else RIM_M):
        level = lake.level
    elif plan.sea < RULED_OUT and height < _SEA_CLAIM_HEIGHT_M + 2 * _STEEPEST_COAST * finest:
        level = 0.0
    moisture = _moisture(plan, x, y, finest, slope, land.hollow)
    cover = float(WILD)
    if level == 0 and height < _BEACH_HEIGHT_M * (1 - 0.2 * moisture):
        cover = float(DESERT)
    elif land.city > _CITY_EDGE:
        cover = float(MEADOW if swell(plan.key, _PARKS, x, y) > _PARK_EDGE else CITY)
    elif land.desert - 0.06 * moisture > 0.5 and land.desert > 0.2 and slope < ROCK_SLOPE:
        cover = float(DESERT)
    # Woods stand back from deserts, cities and the sea.
    moisture -= 5 * max(land.desert, 0.5 * land.city, 0.5 * ramp(height, _SALT_AIR_HEIGHT_M, _BEACH_HEIGHT_M))
    return height / plan.meter, level / plan.meter, slope, moisture, cover


@shared
def _end_of_plot(axis: np.ndarray, start: Any) -> int:
    end = start + 1
    while end < len(axis) and plot_of(axis[end]) == plot_of(axis[start]):
        end += 1
    return end


@native
def _fill(
    plan: Plan, x: F64s, y: F64s, finest: float, fields: Annotated[np.ndarray, Of(np.float32, 3)]
) -> None:
    """Fill in the fields a plot at a time, since finding a plot's lake costs as much as twenty samples."""
    # A bare 0 would have its callees compiled twice: once for the literal, and once for any integer.
    south: Any = np.int64(0)
    while south < len(y):
        north = _end_of_plot(y, south)
        west: Any = np.int64(0)
        while west < len(x):
            east = _end_of_plot(x, west)
            lake = lake_in(plan, plot_of(x[west]), plot_of(y[south]))
            for row in range(south, north):
                for column in range(west, east):
                    values = _survey_point(plan, lake, x[column], y[row], finest)
                    for field in range(_FIELDS):
                        fields[field, row, column] = values[field]
            west = east
        south = north
