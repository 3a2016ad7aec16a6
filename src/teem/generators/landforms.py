"""The lie of the land at one point: coasts, hills, mountains, gullies, dunes and level sites for cities.

Lengths are meters in a landscape of the usual feature size. Noise has a standard deviation of 1, and each use
of it has a layer number of its own.
"""

from typing import Any, NamedTuple

from teem.engine.compiler import shared
from teem.engine.vectors import Vec
from teem.generators.point_noise import mix, norm, ramp, sloping_swell, stripes, swell, wave


class Plan(NamedTuple):
    """A landscape's settings, as compiled code wants them."""

    key: Any
    sea: float
    """This and the next three are the values that their noise must exceed."""
    mountains: float
    desert: float
    city: float
    lakes: float
    """The chance that a suitable hollow holds a lake."""
    forest: float
    """The moisture above which woods grow."""
    toward_x: float
    """A unit vector from the origin toward the nearest mountains, and away from the nearest sea."""
    toward_y: float
    meter: float
    """The length of a true meter."""


class Relief(NamedTuple):
    """The ground before water and wind have worked on it. All but the height run from 0 to 1."""

    height: float
    cutting: float
    """The slope of the gullies' sides."""
    rugged: float
    """0 in the lowlands, and 1 in the heart of a range."""
    crest: float
    """0 on a valley's floor, and 1 on a summit."""
    land: float
    """0 at the coast, and 1 inland."""
    city: float


class _Trends(NamedTuple):
    """The broad noise around a point, each as a plane: z is its value, and x and y its rise."""

    coast: Vec
    bays: Vec
    ranges: Vec
    glens: Vec
    valleys: Vec
    swells: Vec
    cities: Vec


class Ground(NamedTuple):
    height: float
    slope: float
    hollow: float
    """From -1 on a spur to 1 in a gully."""
    desert: float
    """Over a half in a desert."""
    city: float
    """Over a half in a city."""


_COAST, _BAYS, _COVES, _RANGES, _MASSIFS, _GLENS, _CRAGS, _VALLEYS, _HILLS, _KNOLLS, _CITIES = range(11)
_DESERTS, _FRINGES, _DUNE_BENDS, _DUNE_HEIGHTS, _DUNE_KINKS, _BUMPS, _FIRST_GULLIES = range(11, 18)
FIRST_FREE_LAYER = 32

# Around the origin, the broad noise gives way to values that make gentle green country.
_HOME_M, _HOME_FADE_M = 400.0, 1900.0
_HOME_RANGE_AT_M, _HOME_RANGE_M = 4000.0, 5200.0
_HOME_BAY_AT_M, _HOME_BAY_M = 4600.0, 5000.0
# A threshold above this is one that noise never reaches: the setting is 0.
RULED_OUT = 5.0

_SEA_DEPTH_M = 70.0
_PLAIN_HEIGHT_M = 42.0
_HILL_HEIGHT_M = 105.0
_MOUNTAIN_HEIGHT_M = 950.0
_CITY_HEIGHT_M = 10.0
_HILL_CUTTING, _MOUNTAIN_CUTTING = 0.17, 0.5
# Each set of gullies: the meters between them, and their strength among hills and among mountains.
_GULLIES = (
    (1150.0, 0.0, 0.85),
    (520.0, 0.5, 1.0),
    (240.0, 1.0, 1.0),
    (112.0, 0.8, 0.9),
    (52.0, 0.45, 0.75),
    (24.0, 0.0, 0.6),
)
_SLOPE_STEP_M = 2.0
_DUNE_PERIOD_M, _DUNE_HEIGHT_M = 105.0, 9.0
_WINDWARD_SHARE = 0.7
_BUMP_WIDTH_M, _BUMP_HEIGHT_M = 61.0, 0.22


@shared
def shown(period: float, finest: float) -> float:
    """How much of a wave is kept on a grid whose samples are `finest` apart."""
    return ramp(period, 1.8 * finest, 3.2 * finest)


@shared
def home_share(x: float, y: float) -> float:
    return ramp(norm(x, y), _HOME_FADE_M, _HOME_M)


@shared
def _trends(key: Any, x: float, y: float) -> _Trends:
    return _Trends(
        sloping_swell(key, _COAST, x, y, 13000.0),
        sloping_swell(key, _BAYS, x, y, 2300.0) + sloping_swell(key, _COVES, x, y, 560.0) * 0.24,
        sloping_swell(key, _RANGES, x, y, 10000.0) + sloping_swell(key, _MASSIFS, x, y, 4300.0) * 0.3,
        sloping_swell(key, _GLENS, x, y, 4700.0) + sloping_swell(key, _CRAGS, x, y, 2100.0) * 0.2,
        sloping_swell(key, _VALLEYS, x, y, 2100.0),
        sloping_swell(key, _HILLS, x, y, 1150.0) + sloping_swell(key, _KNOLLS, x, y, 480.0) * 0.2,
        sloping_swell(key, _CITIES, x, y, 3000.0),
    )


@shared
def _beside(trend: Vec, east: float, north: float) -> float:
    return trend.z + trend.x * east + trend.y * north


@shared
def _relief(plan: Plan, trends: _Trends, x: float, y: float, east: float, north: float) -> Relief:
    """The relief a step east and north of the point that the trends are for."""
    x, y = x + east, y + north
    home = home_share(x, y)
    near_range = ramp(_from_home(plan, x, y, _HOME_RANGE_AT_M), _HOME_RANGE_M, 0.25 * _HOME_RANGE_M)

    # 0 at the coast, about 1 a kilometer or two inland, and below 0 at sea.
    inland = min(plan.sea - _beside(trends.coast, east, north), 3.0)
    if plan.sea < RULED_OUT:
        near_bay = ramp(_from_home(plan, x, y, -_HOME_BAY_AT_M), _HOME_BAY_M, 0.0)
        inland = mix(mix(inland, -0.45, near_bay), 1.6, near_range)
    inland = mix(inland, 1.0, home) + 0.24 * _beside(trends.bays, east, north) * (1 - 0.8 * home)
    if inland < 0:
        return Relief(_SEA_DEPTH_M * inland / (0.9 - inland), 0.0, 0.0, 0.0, 0.0, 0.0)
    land = ramp(inland, 0.0, 0.7)

    # Valleys wind along the zero line of one layer, so they join up instead of ending in bowls.
    swells = _beside(trends.swells, east, north)
    from_valley = _beside(trends.valleys, east, north) + 0.2 * swells
    crest = from_valley * from_valley / (0.42 + from_valley * from_valley)
    hill = land * (0.08 + 0.92 * crest) * (1 - 0.45 * home)
    height, cutting = _HILL_HEIGHT_M * hill * (1.1 + 0.3 * swells), _HILL_CUTTING * hill

    rugged = 0.0
    if plan.mountains < RULED_OUT:
        from_glen = _beside(trends.glens, east, north)
        peak = norm(from_glen, 0.16) - 0.16
        peak = peak / (0.95 + 0.36 * peak)
        rise = mix(_beside(trends.ranges, east, north) - plan.mountains, 0.6, near_range)
        rugged = ramp(rise, -0.95, 0.75) * (1 - home) * ramp(inland, 0.0, 1.2)
        height *= 1 - rugged
        height += _MOUNTAIN_HEIGHT_M * rugged * (0.26 * rugged + (0.2 + 0.6 * rugged) * peak)
        cutting = mix(
            cutting, _MOUNTAIN_CUTTING * (0.2 + 0.8 * ramp(peak, 0.0, 0.7)), rugged * (0.4 + 0.6 * rugged)
        )
        crest = mix(crest, min(1.25 * peak, 1.0), ramp(rugged, 0.0, 0.3))

    site = _beside(trends.cities, east, north) + 0.07 * swells - plan.city
    city = ramp(site, -0.8, 0.1) * ramp(rugged, 0.2, 0.0) * ramp(home, 0.5, 0.0) * ramp(inland, 0.0, 0.1)
    level = ramp(city, 0.0, 0.8)
    height = mix(height, land * _CITY_HEIGHT_M + 0.04 * height, level)
    plain = _PLAIN_HEIGHT_M * inland / (0.5 + inland)
    return Relief(plain + height, cutting * (1 - level), rugged, crest, land, city)


@shared
def _from_home(plan: Plan, x: float, y: float, toward: float) -> float:
    """The distance from the point that lies so far from the origin toward the mountains."""
    return norm(x - toward * plan.toward_x, y - toward * plan.toward_y)


@shared
def _gullied(
    plan: Plan, x: float, y: float, finest: float, relief: Relief, rise_x: float, rise_y: float
) -> tuple[float, float, float]:
    """The height, the slope and the hollowness once gullies are cut into a relief that rises so.

    Stripes run straight downhill, and each finer set runs down the sides of the last, so that they branch.
    On crests and in beds, where downhill has no direction, a set only sharpens what is there.
    """
    height, steepness = relief.height, norm(rise_x, rise_y) + 1e-9
    clarity = ramp(steepness, 0.0, 0.13 + 0.12 * relief.rugged)
    flow_x, flow_y = rise_x / steepness, rise_y / steepness
    profile, hollow = relief.crest - 0.5, 0.0
    alpine = ramp(relief.rugged, 0.03, 0.5)
    for layer in range(len(_GULLIES)):
        period, among_hills, among_mountains = _GULLIES[layer]
        strength = mix(among_hills, among_mountains, alpine) * shown(period, finest)
        cutting = relief.cutting * strength
        if cutting == 0:
            continue
        per_flow = 1 / (norm(flow_x, flow_y) + 1e-9)
        across_x, across_y = -flow_y * per_flow, flow_x * per_flow
        cosine, sine = stripes(plan.key, _FIRST_GULLIES + layer, x, y, period, across_x, across_y)
        presence = min(1.5 * strength, 1.0)
        profile = mix(profile, cosine, clarity * presence)
        height += cutting * period * profile * 0.14
        hollow -= 0.3 * profile * strength * min(relief.cutting * (2 / _HILL_CUTTING), 1.0)
        side = 0.88 * cutting * clarity * sine
        rise_x, rise_y = rise_x - side * across_x, rise_y - side * across_y
        # Turning by nearly the whole angle at once, and not with the sine, keeps the side gullies straight.
        turn = 0.85 * presence * sine / norm(sine, 0.25)
        flow_x, flow_y = flow_x - turn * across_x, flow_y - turn * across_y
        flank = min(1.5 * abs(sine), 1.0)
        clarity *= mix(1.0, (1.4 - 0.4 * clarity) * flank * (2 - flank), presence)
    return height, norm(rise_x, rise_y), hollow


@shared
def _dunes(plan: Plan, x: float, y: float) -> float:
    """Winding crests across the wind, with a long windward side and a short slip face."""
    key = plan.key
    bends = 0.5 * swell(key, _DUNE_BENDS, x, y, 330.0) + 0.11 * swell(key, _DUNE_KINKS, x, y, 105.0)
    phase = ((x * plan.toward_x + y * plan.toward_y) / _DUNE_PERIOD_M + bends) % 1.0
    climb = min(phase / _WINDWARD_SHARE, (1 - phase) / (1 - _WINDWARD_SHARE))
    profile = 0.6 * (0.5 - 0.5 * wave(climb / 2)) + 0.4 * climb * climb
    return _DUNE_HEIGHT_M * profile * ramp(swell(key, _DUNE_HEIGHTS, x, y, 210.0), -2.0, 1.3)


@shared
def ground(plan: Plan, x: float, y: float, finest: float) -> Ground:
    """The ground without its lakes."""
    key, trends = plan.key, _trends(plan.key, x, y)
    relief = _relief(plan, trends, x, y, 0.0, 0.0)
    rise_x = (_relief(plan, trends, x, y, _SLOPE_STEP_M, 0.0).height - relief.height) / _SLOPE_STEP_M
    rise_y = (_relief(plan, trends, x, y, 0.0, _SLOPE_STEP_M).height - relief.height) / _SLOPE_STEP_M
    height, slope, hollow = _gullied(plan, x, y, finest, relief, rise_x, rise_y)
    desert = 0.0
    if plan.desert < RULED_OUT:
        drought = swell(key, _DESERTS, x, y, 8200.0) - plan.desert
        drought = mix(drought, min(drought, -0.8), home_share(x, y)) - 2 * ramp(height, 110.0, 420.0)
        desert = ramp(drought + 0.05 * swell(key, _FRINGES, x, y, 420.0) - 0.07 * hollow, -0.3, 0.3)
    sand = ramp(desert, 0.55, 1.0) * relief.land * ramp(relief.city, 0.5, 0.0) * ramp(height, 190.0, 110.0)
    if sand > 0:
        height += sand * shown(_DUNE_PERIOD_M, finest) * _dunes(plan, x, y)
    bumps = _BUMP_HEIGHT_M * shown(_BUMP_WIDTH_M, finest) * swell(key, _BUMPS, x, y, _BUMP_WIDTH_M)
    height += bumps * (0.2 + 0.8 * ramp(abs(height), 2.0, 12.0)) * (1 - 0.8 * relief.city)
    return Ground(height, slope, hollow, desert, relief.city)
