"""Aiming a body that keeps to a floor. All is float64."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.avoid_others import PASSING_ROOM
from teem.engine.native.kinds import F32s, F64s, U8s
from teem.engine.native.marks import inline, shared
from teem.engine.runtime.table import Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, cross, dot, get, is_zero, length, level, unit, widen
from teem.locomotion.animals import Animals, heading
from teem.locomotion.intent import GO, intend
from teem.locomotion.walking.floors import flattened, up_of, water_at
from teem.routines.senses import Senses, way_from_others

DEN = Column("den", np.float64, (3,))
"""Where it started."""

_RINGS, _SPOKES = 6, 12


class Feet(NamedTuple):
    footing: U8s
    travel: F32s
    normal: F32s
    detour: F32s
    den: F64s


@inline
def on_the_level(senses: Senses, way: Vec) -> Vec:
    space = senses.around.space
    return flattened(level(way) if space.is_flat else way, up_of(space))


@inline
def course_of(row: int, animals: Animals, senses: Senses, feet: Feet) -> Vec:
    way = on_the_level(senses, widen(get(feet.travel, row)))
    return unit(on_the_level(senses, widen(heading(animals, row))) if is_zero(way) else way)


@shared
def veered(senses: Senses, way: Vec, angle: float) -> Vec:
    """In a side view, a level way can only stay or turn about."""
    space = senses.around.space
    if space.is_side_view:
        return way * math.copysign(1.0, math.cos(angle))
    return way * math.cos(angle) + cross(up_of(space), way) * math.sin(angle)


@inline
def stop(row: int, senses: Senses, urge: int) -> None:
    intend(senses.intent, row, urge, ORIGIN)


@shared
def head_for(row: int, animals: Animals, senses: Senses, feet: Feet, way: Vec, speed: float) -> None:
    """Aim along a way, around the others. One that is making a detour keeps to that, at the new speed."""
    aim, way = widen(get(senses.intent.aim, row)), unit(on_the_level(senses, way))
    if feet.detour[row] != 0 and not is_zero(aim):
        way = unit(aim)
    elif not senses.around.space.is_side_view:
        push = on_the_level(senses, way_from_others(row, animals, senses, PASSING_ROOM * senses.width))
        if dot(push, way) < 0:
            aside = cross(up_of(senses.around.space), way)
            way = unit(way + push + aside * math.copysign(2 * length(push), dot(push, aside)))
    intend(senses.intent, row, GO, way * speed)


@shared
def way_to_water(senses: Senses, position: Vec, reach: float, is_wet: bool) -> Vec:
    """The level way to the nearest water within reach, or with `is_wet` false to dry land, or else zero."""
    space = senses.around.space
    for ring in range(1, _RINGS + 1):
        total = ORIGIN
        for spoke in range(0, _SPOKES, _SPOKES // 2 if space.is_side_view else 1):
            turn = spoke * math.tau / _SPOKES
            way = Vec(math.cos(turn), math.sin(turn), 0.0)
            place = position + way * (reach * (ring / _RINGS) ** 2) - space.up * senses.length
            if (water_at(space, place) > -math.inf) == is_wet:
                total = total + way * (1 + spoke / 100)
        if length(total) > 0:
            return unit(total) * (reach * (ring / _RINGS) ** 2)
    return ORIGIN
