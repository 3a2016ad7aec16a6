"""The colors of sun and sky, and the thickness of the air."""

import math

import numpy as np

from teem.colors import rgb
from teem.render.gl.program import Uniforms
from teem.render.terrain.landscape import Landscape
from teem.simulation.view import Sky

_SUN_ELEVATIONS = (-10, -3, 2, 7, 16, 40)  # degrees
# Chosen by eye, one color for each of the elevations above.
_COLORS = {
    "zenith": ("#0b1230", "#23356b", "#3a5896", "#426cb0", "#3d76c2", "#3573c8"),
    "low_sky_sunward": ("#2a2c52", "#b07f88", "#e6b49c", "#e3cdb8", "#b9d0e4", "#98bfe8"),
    "low_sky_away": ("#161e42", "#5f6398", "#a598bc", "#a3b2d4", "#96b9e2", "#8ab6e6"),
    "horizon_sunward": ("#5a3c4a", "#f58c50", "#ffab5c", "#ffcf8e", "#f6e8d0", "#dbe7f0"),
    "horizon_away": ("#20264a", "#77709a", "#d9a8ac", "#e2cbc4", "#d3dde8", "#c9dcee"),
    "near_haze": ("#161c3a", "#454a7c", "#6f6f9f", "#8590b8", "#8ca8d0", "#8db0dc"),
    "cloud_color": ("#2a2a48", "#e08a7c", "#ffbfa0", "#ffe4cc", "#fffaf2", "#ffffff"),
    "sun_glow": ("#000000", "#703818", "#b87838", "#b08850", "#908468", "#787468"),
    "sunlight": ("#000000", "#000000", "#f09658", "#ffc488", "#ffe8c4", "#f0e8d8"),
    "skylight": ("#3c4468", "#8080a8", "#9c94b4", "#929abb", "#8090ac", "#7c8ca8"),
}
_SUN_STRENGTH = 1.75

# Haze must show depth in a gully and still let the far side of a mountain range through, so the distance
# at which it hides 63% of the ground grows with the root of the terrain's width: 1.5 km for 130 m.
_HAZE_DISTANCE_AT_ONE_METER = 130.0
_OPEN_AIR_HAZE_DISTANCE_M = 10_000.0
_LEAST_HAZE_THICKNESS_M = 1200.0
_HAZE_THICKNESS_IN_RELIEFS = 0.55
_REACH_IN_HAZE_DISTANCES = 4.0
_REACH_IN_EYE_DISTANCES = 6.0

# Indoors, light has bounced off walls. It is warmer than the sky's, and the eye adapts to it.
_INDOOR_LIGHT = np.array([0.36, 0.32, 0.28])
# Under water, light comes from all around, and the eye adapts to its blue.
_WATER_LIGHT = np.array([0.44, 0.54, 0.62])
_NOON_LIGHT = 0.85
_SIGHT_UNDER_WATER_M = 21.0
_CLEAREST_WATER = 0.1  # of a fair day's haze


def toward_sun(sky: Sky) -> np.ndarray:
    azimuth, elevation = math.radians(sky.sun_azimuth), math.radians(sky.sun_elevation)
    level = math.cos(elevation)
    return np.array([level * math.sin(azimuth), level * math.cos(azimuth), math.sin(elevation)])


def haze_distance(landscape: Landscape | None) -> float:
    """The distance at which haze hides 63% of the ground on a fair day, in meters."""
    if landscape is None:
        return _OPEN_AIR_HAZE_DISTANCE_M
    return max(_HAZE_DISTANCE_AT_ONE_METER * math.sqrt(landscape.width), landscape.width / 2)


def ground_reach(landscape: Landscape, eye: np.ndarray) -> float:
    """The distance in meters at which the ground has melted into the sky."""
    extent, distance = landscape.least_reach(eye)
    reach = max(_REACH_IN_HAZE_DISTANCES * haze_distance(landscape), extent)
    return reach + _REACH_IN_EYE_DISTANCES * distance


def light_uniforms(sky: Sky, landscape: Landscape | None) -> Uniforms:
    colors = {name: _light_at(sky.sun_elevation, keys) for name, keys in _COLORS.items()}
    colors["sunlight"] *= _SUN_STRENGTH
    azimuth = math.radians(sky.sun_azimuth)
    thickness = _HAZE_THICKNESS_IN_RELIEFS * landscape.relief if landscape else math.inf
    return colors | {
        "sun": toward_sun(sky),
        "sun_bearing": (math.sin(azimuth), math.cos(azimuth)),
        "clouds": sky.clouds,
        "haze_density": sky.haze / haze_distance(landscape),
        "haze_floor": landscape.lowest if landscape else 0.0,
        "haze_thinning": 1 / max(thickness, _LEAST_HAZE_THICKNESS_M),
    }


def indoors(light: Uniforms, share: float) -> Uniforms:
    return {**light, "skylight": light["skylight"] + share * (_INDOOR_LIGHT - light["skylight"])}


def sight_under_water(sky: Sky) -> float:
    """The meters at which most of a thing's color is lost."""
    return _SIGHT_UNDER_WATER_M / max(sky.haze, _CLEAREST_WATER)


def under_water(light: Uniforms, sky: Sky, depth: float) -> Uniforms:
    daylight = (
        float(np.mean(light["skylight"] + 0.5 * light["sunlight"] * max(light["sun"][2], 0))) / _NOON_LIGHT
    )
    daylight = math.sqrt(daylight)
    return {
        **light,
        **dict.fromkeys(("skylight", "horizon_sunward"), daylight * _WATER_LIGHT),
        "low_sky_sunward": 2.2 * daylight * _WATER_LIGHT,  # which scales mirror
        "daylight": np.full(3, daylight),
        "surface_rise": depth,
        "murk": 1 / sight_under_water(sky),
    }


def _light_at(elevation: float, keys: tuple[str, ...]) -> np.ndarray:
    channels = np.array([rgb(key) for key in keys]).T
    # Squared, as `to_light` does in the shaders.
    return np.array([np.interp(elevation, _SUN_ELEVATIONS, channel) for channel in channels]) ** 2
