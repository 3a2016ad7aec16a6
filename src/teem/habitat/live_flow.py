"""A wind or a current that may change while rules stay bound to it."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import F64s
from teem.engine.native.marks import inline
from teem.engine.vectors import ZERO, Vec, f32
from teem.habitat.space import Space
from teem.habitat.wind import Flow, Wind

FLOW_NUMBERS = 9


class LiveFlow(NamedTuple):
    key: np.uint64
    numbers: F64s
    """The rest of a `Flow`, in float64."""


@inline
def set_flow(live: LiveFlow, wind: Wind, space: Space) -> None:
    """A `wind` that has no node is a calm."""
    numbers, angle, speed = (
        live.numbers,
        math.radians(wind.direction),
        0.0 if node_of(wind) is None else wind.speed,
    )
    numbers[0], numbers[1], numbers[2], numbers[3] = -math.sin(angle), -math.cos(angle), speed, wind.gusts
    numbers[4], numbers[5] = 1 / wind.gust_time, 1 / (wind.gust_time * speed) if speed else 0.0
    numbers[6] = wind.shelter if space.has_floor and not space.is_flat else 0.0
    numbers[7], numbers[8] = 0.0 if space.is_flat else wind.thermals, wind.thermal_spacing


@inline
def flow_now(live: LiveFlow) -> Flow:
    numbers = live.numbers
    downwind, speed, gusts = Vec(f32(numbers[0]), f32(numbers[1]), ZERO), f32(numbers[2]), f32(numbers[3])
    shelter, thermals = f32(numbers[6]), f32(numbers[7])
    return Flow(live.key, downwind, speed, gusts, numbers[4], numbers[5], shelter, thermals, numbers[8])
