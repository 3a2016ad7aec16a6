"""Whole ticks, paid for by frames of any length."""

import math
import numbers

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.errors import TeemError

# A frame that falls short of a tick by this share still pays for it, so rounding loses no ticks.
TICK_TOLERANCE = 1e-6
MOST_TICKS = 2**53


class Clock(Struct):
    tick_rate: float
    max_catch_up: float
    first_tick: int
    """The first tick of the shot, which comes after the warm-up."""
    tick: int
    counter: I64s
    """The tick again, in an array that rules can read."""
    is_ticking: bool
    last_begun: int = -1
    """The last tick whose inputs were taken up."""
    carry: float
    """The share of the next tick that is paid for."""
    blend: float = 1.0
    """Where poses stand between the tick before the last (0) and the last (1)."""

    @native
    def __init__(self, heap: Heap, tick_rate: float, max_catch_up: float, warmup: float) -> None:
        self.tick_rate, self.max_catch_up, self.first_tick = (
            tick_rate,
            max_catch_up,
            round(warmup * tick_rate),
        )
        self.counter = heap.zeros(1, np.int64)

    def jump_to(self, tick: int) -> None:
        self.tick = self.counter[0] = tick

    @property
    def time(self) -> float:
        return self.tick / self.tick_rate

    @property
    def shot_time(self) -> float:
        return (self.tick - self.first_tick) / self.tick_rate

    def tick_at(self, shot_time: float) -> int:
        return self.first_tick + round(shot_time * self.tick_rate)

    def check_idle(self) -> None:
        if self.is_ticking:
            raise TeemError("the world is in the middle of a tick; step, edit and save it between steps")

    def due(self, dt: float) -> int:
        """The ticks that a frame's time makes due."""
        return (
            math.floor(self.carry + min(dt, self.max_catch_up) * self.tick_rate + TICK_TOLERANCE) if dt else 0
        )

    def pay(self, dt: float) -> None:
        if dt:
            self.carry += min(dt, self.max_catch_up) * self.tick_rate - self.due(dt)
            self.blend = max(self.carry, 0.0)

    def ticks_in(self, seconds: float) -> int:
        ticks = duration(seconds, "seconds") * self.tick_rate
        if self.tick + ticks > MOST_TICKS:
            raise TeemError(f"seconds: {seconds:g} is more than the clock can count")
        return round(ticks)


def duration(seconds: float, name: str) -> float:
    if not isinstance(seconds, float | numbers.Real) or not 0 <= seconds < math.inf:
        raise TeemError(f"{name} should be a finite number of seconds, 0 or more, not {seconds!r}")
    return float(seconds)
