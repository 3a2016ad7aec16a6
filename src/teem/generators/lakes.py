"""The lakes of a generated landscape, in the units of `landforms`.

The map is cut into square plots. Each holds at most one lake, whose basin fades out within the plot, so a
point has only one lake to ask about.
"""

import math
from typing import NamedTuple

from teem.engine.compiler import shared
from teem.generators.landforms import FIRST_FREE_LAYER, Plan, ground, shown
from teem.generators.point_noise import mix, norm, ramp, random_pair, swell, wave

PLOT_M = 1500.0

_CHANCE, _AXIS, _INLETS, _COVES, _NOTCHES, _FIRST_SITE = range(FIRST_FREE_LAYER, FIRST_FREE_LAYER + 6)
_SITES_TRIED = 8
_SHORE_POINTS = 10
_LEAST_RADIUS_M, _MOST_RADIUS_M = 70.0, 215.0
_HOME_RADIUS_M, _HOME_DISTANCE_M = 130.0, 370.0
_STRETCH = 1.25
_MOST_WANDER = 0.5
# The ground is above the level out to the rim, and is its own self again beyond the apron.
RIM_M, _APRON_M = 150.0, 260.0
_RIM_HEIGHT_M = 1.6
_LOWEST_LEVEL_M = 14.0
_MOST_TILT = 0.22
_DEPTH_PER_RADIUS = 0.065
_LEAST_DEPTH_TRUE_M = 3.0


class Lake(NamedTuple):
    x: float
    y: float
    radius: float
    """0 where the plot has no lake."""
    level: float
    axis_x: float
    axis_y: float


@shared
def plot_of(coordinate: float) -> int:
    """The origin is in the middle of plot 0."""
    return math.floor(coordinate / PLOT_M + 0.5)


@shared
def _reach(radius: float) -> float:
    return (radius * (1 + _MOST_WANDER) + _APRON_M) * _STRETCH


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
    x, y, lowest = 0.0, 0.0, math.inf
    for site in range(_SITES_TRIED):
        east, north = random_pair(key, _FIRST_SITE + site, column, row)
        site_x, site_y = column * PLOT_M + room * east, row * PLOT_M + room * north
        if is_home:
            turns = (site + east / 2) / _SITES_TRIED
            site_x, site_y = _HOME_DISTANCE_M * wave(turns), _HOME_DISTANCE_M * wave(turns - 0.25)
        there = ground(plan, site_x, site_y, plan.meter)
        if there.height < lowest and there.desert < 0.3:
            x, y, lowest = site_x, site_y, there.height
    if lowest == math.inf:
        return none
    highest, city = lowest, 0.0
    for point in range(_SHORE_POINTS):
        turns, out = point / _SHORE_POINTS, radius * (1.0 if point & 1 else 1.7)
        there = ground(plan, x + out * wave(turns), y + out * wave(turns - 0.25), plan.meter)
        lowest, highest, city = min(lowest, there.height), max(highest, there.height), max(city, there.city)
    if not is_home and (lowest < _LOWEST_LEVEL_M or highest - lowest > 2 * radius * _MOST_TILT or city > 0):
        return none
    turns = random_pair(key, _AXIS, column, row)[0]
    return Lake(x, y, radius, lowest - _RIM_HEIGHT_M, wave(turns), wave(turns - 0.25))


@shared
def with_basin(
    plan: Plan, lake: Lake, x: float, y: float, height: float, finest: float
) -> tuple[float, float, float]:
    """The height once the basin is dug, roughly how far inland the point is, and how much of it is basin."""
    east, north = x - lake.x, y - lake.y
    along, across = east * lake.axis_x + north * lake.axis_y, north * lake.axis_x - east * lake.axis_y
    out = norm(along / _STRETCH, across * _STRETCH) - lake.radius
    to_plot_edge = PLOT_M / 2 - max(abs(x - plot_of(x) * PLOT_M), abs(y - plot_of(y) * PLOT_M))
    if lake.radius == 0 or out > _MOST_WANDER * lake.radius + _APRON_M:
        return height, math.inf, 0.0
    key, radius = plan.key, lake.radius
    wander = 0.34 * swell(key, _INLETS, x, y, 1.3 * radius)
    wander += 0.13 * shown(0.55 * radius, finest) * swell(key, _COVES, x, y, 0.55 * radius)
    wander += 0.035 * shown(0.22 * radius, finest) * swell(key, _NOTCHES, x, y, 0.22 * radius)
    # High ground pushes the shore back, so that spurs become headlands.
    above = height - lake.level
    wander += 0.6 * ramp(above, 0.0, 45.0) - 0.15
    inland = out + radius * _MOST_WANDER * wander / norm(wander, _MOST_WANDER)
    if inland < 0:
        depth = max(_DEPTH_PER_RADIUS * radius, _LEAST_DEPTH_TRUE_M * plan.meter)
        offshore = min(-inland / (0.6 * radius), 1.0)
        return lake.level - depth * offshore * (2 - offshore), inland, 1.0
    bank = _RIM_HEIGHT_M * inland / (inland + 14.0)
    climb = ramp(inland, 0.0, min(40.0 + 4.0 * abs(above), _APRON_M))
    shaped = lake.level + bank + max(above - bank, 0.0) * climb
    share = ramp(inland, _APRON_M, RIM_M) * ramp(to_plot_edge, 0.0, 30.0)
    return mix(height, shaped, share), inland, share * (1 - climb)
