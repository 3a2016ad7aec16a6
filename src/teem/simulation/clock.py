"""Whole ticks, paid for by frames of any length."""

import math
import numbers

import numpy as np

from teem.errors import TeemError

# A frame that falls short of a tick by this share still pays for it, so rounding loses no ticks.
TICK_TOLERANCE = 1e-6
_MOST_TICKS = 2**53


class Clock:
    def __init__(self, tick_rate: float, max_catch_up: float, warmup: float) -> None:
        self.tick_rate = tick_rate
        self.max_catch_up = max_catch_up
        self.first_tick = round(warmup * tick_rate)
        """The first tick of the shot, which comes after the warm-up."""
        self.is_ticking = False
        self.last_begun = -1
        """The last tick whose inputs were taken up."""
        self.counter = np.zeros(1, np.int64)
        """The tick, in an array that rules can read."""
        self.carry = 0.0
        """The share of the next tick that is paid for."""
        self.blend = 1.0
        """Where poses stand between the tick before the last (0) and the last (1)."""

    @property
    def tick(self) -> int:
        return int(self.counter[0])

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

    def pay(self, dt: float) -> int:
        """Take a frame's time, and return the ticks that are now due."""
        paid = min(_duration(dt, "dt"), self.max_catch_up) * self.tick_rate
        if paid == 0:
            return 0
        due = math.floor(self.carry + paid + TICK_TOLERANCE)
        self.carry += paid - due
        self.blend = max(self.carry, 0.0)
        return due

    def ticks_in(self, seconds: float) -> int:
        ticks = _duration(seconds, "seconds") * self.tick_rate
        if self.tick + ticks > _MOST_TICKS:
            raise TeemError(f"seconds: {seconds:g} is more than the clock can count")
        return round(ticks)


def _duration(seconds: float, name: str) -> float:
    if not isinstance(seconds, numbers.Real) or not 0 <= seconds < math.inf:
        raise TeemError(f"{name} should be a finite number of seconds, 0 or more, not {seconds!r}")
    return float(seconds)
