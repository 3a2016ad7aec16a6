"""The broad lie of the land at one point: coasts, hills, mountains and level sites for cities.

Lengths are meters in a landscape of the usual feature size. Noise has a standard deviation of 1, so the bare
numbers beside it are weights and thresholds in standard deviations, chosen by eye.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import shared
from teem.engine.vectors import Vec
from teem.generators.point_noise import mix, norm, octave, ramp, sloping_swell

# A threshold above this is one that noise never reaches: the setting is 0.
RULED_OUT = 5.0

_COAST, _BAYS, _COVES = octave("coast", 13000), octave("bays", 2300), octave("coves", 560)
_RANGES, _MASSIFS = octave("ranges", 10000), octave("massifs", 4300)
_GLENS, _RIDGES = octave("glens", 4700), octave("ridges", 2500)
_VALLEYS, _HILLS, _KNOLLS = octave("valleys", 2100), octave("hills", 1150), octave("knolls", 480)
_CITIES = octave("cities", 3000)

# Around the origin, the noise gives way to gentle country with a range on one side and a bay on the other.
_HOME_M, _HOME_FADE_M, _HOME_SHORE_M = 400.0, 1900.0, 3300.0
_HOME_RANGE_AT_M, _HOME_RANGE_REACH_M, _HOME_RANGE_FLANK_M, _HOME_SUMMIT_M = 4000.0, 4800.0, 1700.0, 700.0
_HOME_BAY_AT_M, _HOME_BAY_REACH_M = -4600.0, 5000.0
_HOME_BREADTH = 1.7

_SEA_DEPTH_M = 70.0
_PLAIN_HEIGHT_M = 42.0
_HILL_HEIGHT_M = 105.0
_MOUNTAIN_HEIGHT_M = 980.0
_CITY_HEIGHT_M = 10.0
_HILL_CUTTING, _MOUNTAIN_CUTTING = 0.17, 0.56
_SLOPE_STEP_M = 2.0


class Plan(NamedTuple):
    """A landscape's settings, as compiled code wants them."""

    key: np.uint64
    sea: float
    """The threshold that the sea's noise must exceed. `mountains` to `forest` are such thresholds too."""
    mountains: float
    desert: float
    city: float
    forest: float
    lakes: float
    """The chance that a suitable hollow holds a lake."""
    toward_x: float
    """With `toward_y`, the unit vector from the origin toward its mountains, and of the dunes' wind."""
    toward_y: float
    meter: float
    """The length of a true meter."""


class Relief(NamedTuple):
    """The ground before water and wind have worked on it. All but the height run from 0 to 1."""

    height: float
    cutting: float
    """The slope that gullies' sides will have."""
    rugged: float
    """How mountainous the place is: 0 in the lowlands, and 1 in the heart of a range."""
    crest: float
    """How high the place is among its hills: 0 on a valley's floor, and 1 on a summit."""
    land: float
    """How far the place is from the sea: 0 at the coast, and 1 inland."""
    city: float


class _Trends(NamedTuple):
    """The broad noise around a point, each as a plane: z is its value, and x and y its rise."""

    coast: Vec
    bays: Vec
    ranges: Vec
    glens: Vec
    ridges: Vec
    valleys: Vec
    swells: Vec
    cities: Vec


@shared
def home_share(x: float, y: float) -> float:
    return ramp(norm(x, y), _HOME_FADE_M, _HOME_M)


@shared
def relief_at(plan: Plan, x: float, y: float) -> tuple[Relief, float, float]:
    """The relief, and its rise to the east and the north."""
    key = plan.key
    trends = _Trends(
        sloping_swell(key, _COAST, x, y),
        sloping_swell(key, _BAYS, x, y) + sloping_swell(key, _COVES, x, y) * 0.24,
        sloping_swell(key, _RANGES, x, y) + sloping_swell(key, _MASSIFS, x, y) * 0.3,
        sloping_swell(key, _GLENS, x, y),
        sloping_swell(key, _RIDGES, x, y),
        sloping_swell(key, _VALLEYS, x, y),
        sloping_swell(key, _HILLS, x, y) + sloping_swell(key, _KNOLLS, x, y) * 0.2,
        sloping_swell(key, _CITIES, x, y),
    )
    here = _relief(plan, trends, x, y, (0.0, 0.0))
    east = _relief(plan, trends, x, y, (_SLOPE_STEP_M, 0.0))
    north = _relief(plan, trends, x, y, (0.0, _SLOPE_STEP_M))
    return here, (east.height - here.height) / _SLOPE_STEP_M, (north.height - here.height) / _SLOPE_STEP_M


@shared
def _beside(trend: Vec, step: tuple[float, float]) -> float:
    return trend.z + trend.x * step[0] + trend.y * step[1]


@shared
def _from_landmark(plan: Plan, x: float, y: float, toward: float) -> float:
    """The distance from the point that lies so far toward the mountains, shortened across that direction."""
    along, across = x * plan.toward_x + y * plan.toward_y, y * plan.toward_x - x * plan.toward_y
    return norm(along - toward, across * (1 / _HOME_BREADTH))


@shared
def _relief(plan: Plan, trends: _Trends, x: float, y: float, step: tuple[float, float]) -> Relief:
    """The relief a step away from the point that the trends are for."""
    x, y = x + step[0], y + step[1]
    home, from_range = home_share(x, y), _from_landmark(plan, x, y, _HOME_RANGE_AT_M)
    near_range = ramp(from_range, _HOME_RANGE_REACH_M, 0.3 * _HOME_RANGE_REACH_M)

    # This is 0 at the coast, about 1 a kilometer or two inland, and below 0 at sea.
    inland = min(max(plan.sea - _beside(trends.coast, step), -0.9), 3.0)
    if plan.sea < RULED_OUT:
        near_bay = ramp(_from_landmark(plan, x, y, _HOME_BAY_AT_M), _HOME_BAY_REACH_M, 0.0)
        inland = mix(mix(inland, -0.55, near_bay), 1.6, near_range)
    inland = mix(inland, 1.0, ramp(norm(x, y), _HOME_SHORE_M, 0.0))
    inland += 0.24 * _beside(trends.bays, step) * (1 - 0.8 * home)
    if inland < 0:
        return Relief(_SEA_DEPTH_M * inland / (0.9 - inland), 0.0, 0.0, 0.0, 0.0, 0.0)
    land = ramp(inland, 0.0, 0.7)

    # Valleys wind along the zero line of one octave, so they join up instead of ending in bowls.
    swells = _beside(trends.swells, step)
    from_valley = _beside(trends.valleys, step) + 0.2 * swells
    crest = from_valley * from_valley / (0.42 + from_valley * from_valley)
    hill = land * (0.08 + 0.92 * crest) * (1 - 0.3 * home)
    height, cutting = _HILL_HEIGHT_M * hill * max(1.1 + 0.3 * swells, 0.0), _HILL_CUTTING * hill

    home_rise = 0.95 - norm(from_range, _HOME_SUMMIT_M) * (1 / _HOME_RANGE_FLANK_M) + 0.12 * swells
    rise = mix(_beside(trends.ranges, step) - plan.mountains, home_rise, near_range)
    rugged = ramp(rise, -1.05, 0.7) * (1 - home) * ramp(inland, 0.0, 1.2) * (plan.mountains < RULED_OUT)
    if rugged > 0:
        peak = _peak(_beside(trends.glens, step), _beside(trends.ridges, step), near_range)
        height = mix(height, _MOUNTAIN_HEIGHT_M * (0.2 * rugged + (0.25 + 0.7 * rugged) * peak), rugged)
        steep_cutting = _MOUNTAIN_CUTTING * (0.2 + 0.8 * ramp(peak, 0.0, 0.7))
        cutting = mix(cutting, steep_cutting, rugged * (0.4 + 0.6 * rugged))
        crest = mix(crest, min(peak, 1.0), ramp(rugged, 0.0, 0.3))

    city = ramp(_beside(trends.cities, step) + 0.07 * swells - plan.city, -0.8, 0.1)
    city *= ramp(rugged, 0.2, 0.0) * ramp(home, 0.5, 0.0) * ramp(inland, 0.0, 0.1)
    level = ramp(city, 0.0, 0.8)
    height = mix(height, land * _CITY_HEIGHT_M + 0.04 * height, level)
    plain = _PLAIN_HEIGHT_M * inland / (0.5 + inland)
    return Relief(plain + height, cutting * (1 - level), rugged, crest, land, city)


@shared
def _peak(from_glen: float, from_ridge: float, near_range: float) -> float:
    """A mountain's height, from 0 in a glen to about 1 on a ridge. The origin's range has shallow glens."""
    massif = norm(from_glen + 0.2 * from_ridge, 0.16) - 0.16
    massif = mix(massif / (0.8 + 0.55 * massif), 1.0, 0.55 * near_range)
    return massif * (0.5 + 0.74 / (0.8 + norm(from_ridge, 0.5)))
