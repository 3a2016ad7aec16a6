import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import turn_toward
from teem.engine.compiler import inline
from teem.engine.vectors import ONE, UP, ZERO, Vec, dot, f32, get, length, narrow, ramp, unit
from teem.habitat.space import Box, is_inside
from teem.locomotion.animals import Animals, heading
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# In small bounds, the margin takes at most this share of their width.
_WIDEST_MARGIN = 0.45
# Climbs and dives are slower than level flight, so the floor and ceiling need less warning.
_VERTICAL_MARGIN = 0.3
_VERTICAL_FORESIGHT_S = f32(0.7)


class AvoidBounds(Behavior):
    """Turn back before the edge of bounds that don't wrap. Every species has it, unless its weight is 0."""

    name: ClassVar[str] = "avoid_bounds"
    weight: float = weight(25.0)
    priority: int = priority(2)
    look_ahead: float = setting(3.0, "It starts to turn this long before an edge.", unit="s", ge=0.05, le=60)

    def bind(self, context: Context) -> Steering | None:
        box, flight = context.space.box, context.flight
        if not np.isfinite([box.low, box.high]).any():
            return None
        turn_radius = max(flight.speed / math.radians(flight.max_turn), flight.speed**2 / flight.agility)
        reach = max(flight.speed * self.look_ahead, 3 * turn_radius)
        margins = np.minimum(
            reach * np.array([1, 1, _VERTICAL_MARGIN]), _WIDEST_MARGIN * np.subtract(box.high, box.low)
        )
        return Steering(_avoid.bind(self, context, box, _Margins(*map(f32, margins), f32(reach))))


class _Margins(NamedTuple):
    x: float
    y: float
    z: float
    widest: float


@inline
def _inward(above_low: float, below_high: float, margin: float) -> float:
    """From 0 at the margin to ±1 well before the wall."""
    full = margin * f32(0.75)
    return ramp(margin - above_low, ZERO, full) - ramp(margin - below_high, ZERO, full)


@SteeringRule
def _avoid(row: int, animals: Animals, box: Box, margins: _Margins) -> Wish:
    position = get(animals.position, row)
    if is_inside(box, position, margins.widest):
        return NO_WISH
    above, below = narrow(position - box.low), narrow(box.high - position)
    inward = Vec(_inward(above.x, below.x, margins.x), _inward(above.y, below.y, margins.y), ZERO)
    # The urge fades as the animal comes round, so that it leaves at a slant and doesn't bounce straight back.
    facing_out = ramp(-dot(heading(animals, row), unit(inward)), f32(-0.4), f32(0.3))
    turn = turn_toward(animals, row, inward) * (min(length(inward), ONE) * facing_out)
    drift = get(animals.velocity, row).z * _VERTICAL_FORESIGHT_S
    lift = _inward(above.z + drift, below.z - drift, margins.z)
    return push(turn + UP * (lift * abs(lift)))
