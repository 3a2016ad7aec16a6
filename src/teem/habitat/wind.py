"""Moving air and water: a steady flow, gusts that travel along with it, and thermals."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_vec, smooth_noise
from teem.engine.vectors import NOTHING, ONE, UP, ZERO, Vec, dot, f32, length, ramp
from teem.settings import Settings, setting

# At the ground the flow is this share of its full speed.
_AT_THE_GROUND = f32(0.25)
# Gusts across the flow and upward are weaker than along it.
_ACROSS, _UPWARD = f32(0.6), f32(0.15)
# A thermal's radius, and how far it lies from the middle of its square, as shares of their spacing.
_THERMAL_RADIUS, _THERMAL_STRAY = 0.18, 0.28


class Wind(Settings):
    """The flow of the air, or of the water."""

    speed: float = setting(3.0, "Its mean speed, well above the ground.", unit="m/s", ge=0, le=1e3)
    direction: float = setting(
        270.0, "Where it comes from, clockwise from north: 270 blows toward +X.", unit="°", ge=-360, le=360
    )
    gusts: float = setting(0.5, "How much it varies, as a share of its speed.", ge=0, le=3)
    gust_time: float = setting(4.0, "How long a gust lasts.", unit="s", ge=0.05, le=1e6)
    shelter: float = setting(8.0, "Below this height it weakens toward the ground.", unit="m", ge=0, le=1e6)
    thermals: float = setting(0.0, "How fast the middle of a thermal rises.", unit="m/s", ge=0, le=100)
    thermal_spacing: float = setting(250.0, "There is one in each square this wide.", unit="m", gt=0, le=1e6)


class Flow(NamedTuple):
    key: np.uint64
    downwind: Vec
    speed: float
    gusts: float
    gusts_per_s: float
    gusts_per_m: float
    shelter: float
    thermals: float
    thermal_spacing: float


@inline
def way_to_thermal(flow: Flow, place: Vec) -> Vec:
    """The level offset from a place to the middle of the thermal in its square, in m."""
    column, row = math.floor(place.x / flow.thermal_spacing), math.floor(place.y / flow.thermal_spacing)
    stray = random_vec(flow.key, column, row)
    return Vec(
        f32((column + 0.5 + _THERMAL_STRAY * stray.x) * flow.thermal_spacing - place.x),
        f32((row + 0.5 + _THERMAL_STRAY * stray.y) * flow.thermal_spacing - place.y),
        ZERO,
    )


@inline
def thermal_radius(flow: Flow) -> float:
    return f32(_THERMAL_RADIUS * flow.thermal_spacing)


@inline
def flow_at(flow: Flow, place: Vec, height: float, time: float) -> Vec:
    """The flow's velocity in m/s. `place` and `time` are float64, and `height` is above the ground."""
    downwind, velocity = flow.downwind, NOTHING
    left = Vec(-downwind.y, downwind.x, ZERO)
    if flow.speed > ZERO:
        # Two trains of gusts cross at an angle, so that no front is endless.
        moment, aside = (
            time * flow.gusts_per_s - dot(place, downwind) * flow.gusts_per_m,
            dot(place, left) * flow.gusts_per_m,
        )
        gust = (
            smooth_noise(flow.key, 0, moment + 0.6 * aside) + smooth_noise(flow.key, 1, 1.7 * moment - aside)
        ) * (flow.gusts * f32(0.7))
        velocity = (
            downwind * (ONE + gust.x) + left * (gust.y * _ACROSS) + UP * (gust.z * _UPWARD)
        ) * flow.speed
    if flow.thermals > ZERO:
        off = min(length(way_to_thermal(flow, place)) / thermal_radius(flow), ONE)
        velocity = velocity + UP * (flow.thermals * (ONE - off * off))
    return velocity * (
        ONE - (ONE - _AT_THE_GROUND) * ramp(flow.shelter - max(height, ZERO), ZERO, flow.shelter)
    )
