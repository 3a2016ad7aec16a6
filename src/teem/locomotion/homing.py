"""The last meters to a target. Velocities are blended, not forces, so there is no orbit and no overshoot."""

import math
from typing import NamedTuple

from teem.engine.native.marks import inline
from teem.engine.vectors import ZERO, Vec, dot, f32, get, length, limited, ramp, unit
from teem.locomotion.animals import Animals, way_to_go

# It begins this long before the target, at the cruising speed.
_APPROACH_S = 0.8
# Near the end the distance shrinks at this rate, and the velocity follows four times as fast: no bounce.
_CLOSING_PER_S = 2.0
_BRAKING_SHARE = 0.25
# Turning and braking at once take more than either alone.
_MOST_AGILITY = f32(1.2)


class Homing(NamedTuple):
    reach: float
    braking: float
    ease: float
    agility_step: float


@inline
def homing_for(speed: float, agility: float, dt: float) -> Homing:
    ease = -math.expm1(-4 * _CLOSING_PER_S * dt)
    return Homing(f32(speed * _APPROACH_S), f32(agility * _BRAKING_SHARE), f32(ease), f32(agility * dt))


@inline
def homing_speed(distance: float, homing: Homing) -> float:
    return min(math.sqrt(homing.braking * distance), distance * f32(_CLOSING_PER_S))


@inline
def homed(animals: Animals, row: int, flown: Vec, homing: Homing) -> Vec:
    """The velocity that takes over from `flown` as the target nears, once nothing is in the way."""
    way, before = way_to_go(animals, row), get(animals.velocity, row)
    if len(animals.bypass) > 0 and dot(get(animals.bypass, row), get(animals.bypass, row)) > ZERO:
        return before + limited(flown - before, _MOST_AGILITY * homing.agility_step)
    wanted = unit(way) * homing_speed(length(way), homing)
    direct = before + limited((wanted - before) * homing.ease, homing.agility_step)
    blended = flown + (direct - flown) * ramp(homing.reach - length(way), ZERO, homing.reach * f32(0.5))
    return before + limited(blended - before, _MOST_AGILITY * homing.agility_step)
