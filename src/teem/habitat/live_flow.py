"""A wind or a current that may change while rules stay bound to it."""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.vectors import ZERO, Vec, f32
from teem.habitat.wind import Flow


class LiveFlow(NamedTuple):
    key: np.uint64
    numbers: np.ndarray
    """The rest of a `Flow`, in float64."""


def live_flow(flow: Flow) -> LiveFlow:
    return LiveFlow(flow.key, np.array([*flow.downwind[:2], *flow[2:]], np.float64))


def set_flow(live: LiveFlow, flow: Flow) -> None:
    live.numbers[:] = live_flow(flow).numbers


@inline
def flow_now(live: LiveFlow) -> Flow:
    numbers = live.numbers
    downwind, speed, gusts = Vec(f32(numbers[0]), f32(numbers[1]), ZERO), f32(numbers[2]), f32(numbers[3])
    shelter, thermals = f32(numbers[6]), f32(numbers[7])
    return Flow(live.key, downwind, speed, gusts, numbers[4], numbers[5], shelter, thermals, numbers[8])
