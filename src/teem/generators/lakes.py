"""The lakes of a generated landscape, in the units of `landforms`.

The map is cut into square plots. Each holds at most one lake, whose basin fades out within the plot, so a
point has only one lake to ask about.
"""

import math
from typing import NamedTuple

from teem.engine.native.marks import shared
from teem.generators.landforms import Plan
from teem.generators.point_noise import layer_of, mix, norm, octave, ramp, random_pair, shown, swell, wave
from teem.generators.weathering import ground

PLOT_M = 1500.0

_CHANCE, _AXIS, _FIRST_SITE = layer_of("lakes"), layer_of("lake axes"), layer_of("lake sites")
# The widths of these are in lake radii.
_INLETS, _COVES, _NOTCHES = octave("inlets", 1.3), octave("lake coves", 0.55), octave("notches", 0.22)
_SITES_TRIED = 8
_SHORE_POINTS = 10
_LEAST_RADIUS_M, _MOST_RADIUS_M = 70.0, 215.0
_HOME_RADIUS_M, _HOME_DISTANCE_M = 130.0, 350.0
_STRETCH = 1.25
_MOST_WANDER = 0.5
# The ground is above the level out to the rim, and is its own self again beyond the apron.
RIM_M, APRON_M = 150.0, 260.0
_RIM_HEIGHT_M, _RIM_HALF_WAY_M = 1.6, 14.0
_HEADLAND_HEIGHT_M = 45.0
_LEAST_BANK_M, _BANK_RUN = 60.0, 6.0
_LOWEST_LEVEL_M = 14.0
_DRIEST = 0.3
_MOST_TILT = 0.22
_DEPTH_PER_RADIUS = 0.065
_LEAST_DEPTH_TRUE_M = 3.0


class Lake(NamedTuple):
    x: float
    y: float
    radius: float
    """The lake's radius, which is 0 where the plot has no lake."""
    level: float
    axis_x: float
    axis_y: float


@shared
def plot_of(coordinate: float) -> int:
    """The column or row of the plot at a coordinate. The origin is in the middle of plot 0."""
    return math.floor(coordinate / PLOT_M + 0.5)


@shared
def _reach(radius: float) -> float:
    return (radius * (1 + _MOST_WANDER) + APRON_M) * _STRETCH


@shared
def lake_in(plan: Plan, column: int, row: int) -> Lake:
    """The lake of a plot. It lies at the lowest of a few sites, a little below all the ground around it."""
    key, none = plan.key, Lake(0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    is_home = column == 0 and row == 0
    chance, size = random_pair(key, _CHANCE, column, row)
    if plan.lakes == 0 or (abs(chance) > plan.lakes and not is_home):
        return none
    radius = _HOME_RADIUS_M if is_home else mix(_LEAST_RADIUS_M, _MOST_RADIUS_M, abs(size))
    room = PLOT_M / 2 - _reach(radius)
    x, y, bearing, lowest = 0.0, 0.0, 0.0, math.inf
    for site in range(_SITES_TRIED):
        east, north = random_pair(key, _FIRST_SITE + site, column, row)
        site_x, site_y = column * PLOT_M + room * east, row * PLOT_M + room * north
        turns = (site + east / 2) / _SITES_TRIED
        if is_home:
            site_x, site_y = _HOME_DISTANCE_M * wave(turns), _HOME_DISTANCE_M * wave(turns - 0.25)
        there = ground(plan, site_x, site_y, plan.meter)
        if there.height < lowest and there.desert < _DRIEST:
            x, y, bearing, lowest = site_x, site_y, turns, there.height
    if lowest == math.inf:
        return none
    highest, city = lowest, 0.0
    for point in range(_SHORE_POINTS):
        turns, out = point / _SHORE_POINTS, radius * (1.0 if point & 1 else 1.7)
        there = ground(plan, x + out * wave(turns), y + out * wave(turns - 0.25), plan.meter)
        lowest, highest, city = min(lowest, there.height), max(highest, there.height), max(city, there.city)
    if not is_home and (lowest < _LOWEST_LEVEL_M or highest - lowest > 2 * radius * _MOST_TILT or city > 0):
        return none
    # The lake by the origin lies broadside to it, or it wouldn't fit in its plot.
    turns = bearing + 0.25 if is_home else random_pair(key, _AXIS, column, row)[0]
    return Lake(x, y, radius, lowest - _RIM_HEIGHT_M, wave(turns), wave(turns - 0.25))


@shared
def _inland(out: float, radius: float, wander: float) -> float:
    """The distance outside the lake's ellipse, once the shore has wandered in or out."""
    return out + radius * _MOST_WANDER * wander / norm(wander, _MOST_WANDER)


@shared
def with_basin(
    plan: Plan, lake: Lake, x: float, y: float, height: float, finest: float
) -> tuple[float, float, float]:
    """The height once the basin is dug, roughly how far inland the point is, and how much of it is basin."""
    east, north = x - lake.x, y - lake.y
    along, across = east * lake.axis_x + north * lake.axis_y, north * lake.axis_x - east * lake.axis_y
    out = norm(along / _STRETCH, across * _STRETCH) - lake.radius
    if lake.radius == 0 or out > _MOST_WANDER * lake.radius + APRON_M:
        return height, math.inf, 0.0
    key, radius = plan.key, lake.radius
    east, north, grain = x / radius, y / radius, finest / radius
    coves = 0.13 * shown(_COVES.width, grain) * swell(key, _COVES, east, north)
    coves += 0.035 * shown(_NOTCHES.width, grain) * swell(key, _NOTCHES, east, north)
    wander = 0.34 * swell(key, _INLETS, east, north)
    # High ground pushes the shore back, so that spurs become headlands.
    above = height - lake.level
    wander += 0.6 * ramp(above, 0.0, _HEADLAND_HEIGHT_M) - 0.15
    # Coves fade away from the shore, or they would show as lumps all the way up the bank.
    wander += coves * ramp(_inland(out, radius, wander), 0.6 * radius, 0.0)
    inland = _inland(out, radius, wander)
    if inland < 0:
        depth = max(_DEPTH_PER_RADIUS * radius, _LEAST_DEPTH_TRUE_M * plan.meter)
        offshore = min(-inland / (0.6 * radius), 1.0)
        return lake.level - depth * offshore * (2 - offshore), inland, 1.0
    bank = _RIM_HEIGHT_M * inland / (inland + _RIM_HALF_WAY_M)
    climb = ramp(inland, 0.0, min(_LEAST_BANK_M + _BANK_RUN * abs(above), APRON_M))
    shaped = lake.level + bank + max(above - bank, 0.0) * climb
    share = ramp(inland, APRON_M, RIM_M)
    return mix(height, shaped, share), inland, share * (1 - climb)
