"""The rates at which animals step, and how a budget of work is shared out among them."""

import math

import numpy as np

from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.vectors import f32, i64
from teem.simulation.groups.data import FIRST_FAR, NEAR

FULL, FAR, SLOW, STOPPED = range(4)
"""An animal steps at every tick, 15 times a second, about four times a second, or not at all."""

_FAR_TICK_RATE, _SLOW_TICK_RATE = 15.0, 3.75
_LONGEST_FAR_STRIDE, _LONGEST_SLOW_STRIDE = 16, 64

# A zone is a ring around the observer, either in sight or out of it. The first ring reaches to a quarter of
# the near distance, and each eight after it reach twice as far.
RINGS, _FIRST_FAR_RING = 127, 17
ZONES = 2 * RINGS
_RING_SHIFT, _QUARTER_BITS = 20, 0x3E800000

WHOLE_STEP = 1024
"""Work is counted in whole numbers, of which one animal's step is so many."""


@inline
def stride_of(rate: int, tick_rate: float) -> int:
    """The ticks from one step to the next."""
    if rate == FAR:
        return min(max(math.floor(tick_rate / _FAR_TICK_RATE), 1), _LONGEST_FAR_STRIDE)
    return min(max(math.floor(tick_rate / _SLOW_TICK_RATE), 1), _LONGEST_SLOW_STRIDE) if rate == SLOW else 1


@inline
def first_turn(rate: int, tick_rate: float) -> int:
    """The `activity` of those that step at a rate's first turn. For `STOPPED`, it is the number of turns."""
    far = stride_of(FAR, tick_rate) * (rate > FAR)
    return NEAR if rate == FULL else FIRST_FAR + far + stride_of(SLOW, tick_rate) * (rate > SLOW)


@inline
def zone_of(share_of_near: float, is_seen: bool) -> int:
    ring = (i64(f32(share_of_near).view(np.int32)) - _QUARTER_BITS >> _RING_SHIFT) + 1
    return min(max(ring, 0), RINGS - 1) + RINGS * (not is_seen)


@native
def usual_rates(tick_rate: float, rates: U8s) -> None:
    """Each zone's rate where work isn't short."""
    for zone in range(ZONES):
        rates[zone] = FAR if zone % RINGS >= _FIRST_FAR_RING and stride_of(FAR, tick_rate) > 1 else FULL


@native
def keep_to_budget(budget: int, stepping: I64s, deciding: I64s, tick_rate: float, rates: U8s) -> None:
    """Lower zones' rates until a tick's work fits, starting with what shows least.

    A zone's work is its `stepping` at each of its steps, and its `deciding` at each tick until it stops.
    """
    excess = -budget * WHOLE_STEP
    for zone in range(ZONES):
        excess += _work(stepping[zone], deciding[zone], rates[zone], tick_rate)
    # Each has the first and last side, where 1 is out of sight, its first ring, and the rate to lower to.
    for first_side, last_side, first_ring, rate in (
        (1, 1, _FIRST_FAR_RING, SLOW),
        (1, 1, 1, FAR),
        (0, 0, _FIRST_FAR_RING, SLOW),
        (0, 1, _FIRST_FAR_RING, STOPPED),
    ):
        for ring in range(RINGS - 1, first_ring - 1, -1):
            for zone in range(ring + RINGS * last_side, ring + RINGS * first_side - 1, -RINGS):
                if excess > 0 and rates[zone] < rate:
                    excess -= _work(stepping[zone], deciding[zone], rates[zone], tick_rate)
                    excess += _work(stepping[zone], deciding[zone], rate, tick_rate)
                    rates[zone] = rate


@inline
def _work(stepping: int, deciding: int, rate: int, tick_rate: float) -> int:
    return 0 if rate == STOPPED else deciding + stepping // stride_of(rate, tick_rate)
