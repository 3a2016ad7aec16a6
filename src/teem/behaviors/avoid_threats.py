from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, Threats, priority, weight
from teem.behaviors.steering import escape
from teem.engine.compiler import inline
from teem.engine.table import Column
from teem.engine.vectors import HALF, NOTHING, ONE, ZERO, Vec, dot, f32, get, length, offset, put, ramp, unit
from teem.locomotion.animals import Animals
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

FRIGHT = "fright"
"""The column that holds the direction away from a fright, times the seconds for which it still lasts."""


class AvoidThreats(Behavior):
    """Run from the world's threats, and from where it was startled."""

    name: ClassVar[str] = "avoid_threats"
    is_innate: ClassVar[bool] = True
    columns: ClassVar[tuple[Column, ...]] = (Column(FRIGHT, np.float32, (3,)),)
    weight: float = weight(30.0)
    priority: int = priority(1)
    shy: bool = setting(True, "Whether it minds threats such as the player. A startle frightens it anyway.")

    def bind(self, context: Context) -> Steering:
        fright, period = context.table.flat(FRIGHT), context.space.box.period
        return Steering(_avoid.bind(self, context, context.threats, fright, period, f32(context.dt)))


@inline
def _away_from(threats: Threats, threat: int, place: Vec, period: Vec) -> Vec:
    away = offset(get(threats.places, threat), place, period)
    return Vec(away.x, away.y, ZERO) if np.isnan(away.z) else away


@inline
def is_threatened(threats: Threats, place: Vec, period: Vec) -> bool:
    is_near = False
    for threat in range(threats.in_use[0]):
        is_near = is_near or length(_away_from(threats, threat, place, period)) < threats.radii[threat]
    return is_near


@SteeringRule
def _avoid(row: int, animals: Animals, threats: Threats, frights: np.ndarray, period: Vec, dt: float) -> Wish:
    fright, fear = get(frights, row), NOTHING
    if dot(fright, fright) > ZERO:
        left = length(fright)
        put(frights, row, fright * (max(left - dt, ZERO) / left))
        fear = fright * (min(left, ONE) / left)
    for threat in range(threats.in_use[0]):
        away, radius = _away_from(threats, threat, get(animals.position, row), period), threats.radii[threat]
        if dot(away, away) < radius * radius:
            fear = fear + unit(away) * ramp(radius - length(away), ZERO, radius * HALF)
    if dot(fear, fear) == ZERO:
        return NO_WISH
    return push(escape(animals, row, fear, ONE) * min(length(fear), ONE))
