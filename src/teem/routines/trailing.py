"""An ant trail. It lies where an upright plane through nest and food cuts the world, walls and all."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.seek_destination import LURED, has_destination
from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.random import random_vec, smooth_noise
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.vectors import Vec, clamp, cross, dot, get, i64, length, put, unit, widen
from teem.locomotion import intent
from teem.locomotion.animals import Animals
from teem.locomotion.base import Locomotion
from teem.locomotion.walking import Walk
from teem.locomotion.walking.floors import is_seen_from_above, up_of
from teem.routines.afoot import Feet, course_of, head_for, on_the_level, stop, veered
from teem.routines.senses import (
    EMERGED,
    HID,
    UNTIL,
    Aiming,
    Kit,
    Places,
    Senses,
    chance_of,
    enter,
    is_over,
    is_thinking,
    nearest_place,
    trait_of,
    way_from_danger,
)
from teem.settings import setting

_STATES = ("go_out", "feed", "return", "hide", "flee")
_OUT, _FEED, _RETURN, _HIDE, _FLEE = range(len(_STATES))

# In body lengths: from one bend of the trail to the next, how far it looks to rejoin it, and its half width.
_BEND, _REJOINING, _LANE = 35.0, 6.0, 0.9
_REMEMBERING_S, _FEEDING_S, _PANIC_S = 120.0, 1.5, 0.5


class Trailing(Aiming):
    """Go to and fro on one trail between the nest and food. It is for species with a `walk` table."""

    name: ClassVar[str] = "trailing"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    needs_locomotion: ClassVar[type[Locomotion]] = Walk
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        state: {"seek_destination": 0} for state in _STATES
    }
    columns: ClassVar[tuple[Column, ...]] = (
        UNTIL,
        *StayHome.columns,
        Column("food", np.float64, (3,)),
        Column("food_until", np.int64),
    )

    food: str = setting(
        "food", "With no lure, the trail leads to the nearest marker whose name begins with this."
    )
    reach: float = setting(2.0, "With no marker either, it is this long.", unit="m", gt=0, le=1e4)
    meander: float = setting(0.05, "How far the trail strays from a straight line.", unit="m", ge=0, le=1e3)
    hide: float = setting(3.0, "How long an ant usually stays in the nest.", unit="s", ge=0, le=1e9)

    @native
    def bind(self, kit: Kit) -> None:
        mover, table, senses = kit.mover, kit.mover.table, kit.senses(self.name)
        speeds, columns = (
            (mover.flight.speed, mover.flight.max_speed),
            (table.flat(HOME), table.flat("food"), table.flat("food_until")),
        )
        trail = _Trail(*columns, kit.places(self.food), self.reach, self.meander, self.hide, *speeds)
        kit.decide(_follow.bind(mover.animals, senses, columns_as(Feet, table), trail), senses)


class _Trail(NamedTuple):
    homes: F64s
    food: F64s
    food_until: I64s
    """The tick at which it forgets a lure that it no longer means to go to."""
    markers: Places
    reach: float
    meander: float
    hide: float
    speed: float
    max_speed: float


@inline
def _span(row: int, animals: Animals, senses: Senses, trail: _Trail, nest: Vec) -> Vec:
    """The level way from the nest to the trail's end."""
    if has_destination(senses.destinations, row):
        put(trail.food, row, get(senses.destinations.destination, row))
        trail.food_until[row] = animals.tick[0] + i64(_REMEMBERING_S * senses.rate)
    end = (
        get(trail.food, row)
        if animals.tick[0] < trail.food_until[row]
        else nearest_place(trail.markers, senses, nest, math.inf)
    )
    whim = widen(random_vec(senses.key, i64(nest.x * 64), i64(nest.y * 64)))
    return (
        unit(on_the_level(senses, whim)) * trail.reach
        if math.isnan(end.x)
        else on_the_level(senses, end - nest)
    )


@Rule
def _follow(row: int, animals: Animals, senses: Senses, feet: Feet, trail: _Trail) -> None:
    if not is_thinking(row, animals, senses):
        return
    position, up, state = get(animals.position, row), up_of(senses.around.space), i64(animals.state[row])
    nest, danger = get(trail.homes, row), way_from_danger(row, animals, senses)
    span = _span(row, animals, senses, trail, nest)
    onward, whole = unit(span), length(span)
    along, side = dot(position - nest, onward), cross(up, onward)
    if senses.until[row] < 0:
        # They leave the nest one by one, in the time that a round trip takes.
        senses.until[row] = animals.tick[0] + i64(
            abs(trait_of(row, animals, senses).y) * 2 * whole / trail.speed * senses.rate
        )
        animals.state[row], senses.intent.hidden[row] = _HIDE, 1
        stop(row, senses, intent.HIDE)
    elif state == _HIDE:
        if not senses.is_awake[0]:
            enter(row, animals, senses, _HIDE, whole / trail.speed)
        elif is_over(row, animals, senses):
            animals.state[row], senses.events[row] = _OUT, EMERGED
    elif length(danger) > 0:
        if state != _FLEE or is_over(row, animals, senses):
            enter(row, animals, senses, _FLEE, _PANIC_S)
            way = veered(
                senses,
                unit(unit(on_the_level(senses, danger)) + course_of(row, animals, senses, feet) * 0.5),
                2 * chance_of(row, animals, senses, 0).x,
            )
            intent.intend(senses.intent, row, intent.GO, way * trail.max_speed)
    elif state in (_FEED, _FLEE):
        animals.state[row] = _RETURN if is_over(row, animals, senses) else state
    elif state == _RETURN and along < senses.length:
        enter(row, animals, senses, _HIDE, trail.hide)
        stop(row, senses, intent.HIDE)
        senses.events[row] = HID
    elif state == _OUT and (along > whole - senses.length or _is_at_food(row, senses)):
        enter(row, animals, senses, _FEED, _FEEDING_S)
        stop(row, senses, intent.FEED)
    else:
        _keep_to_trail(row, animals, senses, feet, trail, nest, span, side)


@inline
def _is_at_food(row: int, senses: Senses) -> bool:
    destinations = senses.destinations
    return (
        has_destination(destinations, row)
        and destinations.purpose[row] == LURED
        and destinations.is_there[row] != 0
    )


@inline
def _keep_to_trail(
    row: int, animals: Animals, senses: Senses, feet: Feet, trail: _Trail, nest: Vec, span: Vec, side: Vec
) -> None:
    space, position, normal = senses.around.space, get(animals.position, row), widen(get(feet.normal, row))
    if feet.detour[row] != 0 and not is_seen_from_above(space):
        # The trail ends at water or an overhang. One that meets them on its way home gives up.
        feet.detour[row] = 0
        if animals.state[row] == _RETURN:
            put(trail.homes, row, position)
        animals.state[row] = _RETURN
    along, sense = dot(position - nest, unit(span)), 1.0 if animals.state[row] == _OUT else -1.0
    bend = smooth_noise(senses.key, 0, (along + dot(position, space.up)) / (_BEND * senses.length)).x
    ends = clamp(min(along, length(span) - along) / (_BEND * senses.length), 0.0, 1.0)
    lane = trail.meander * bend * ends + _LANE * senses.length * (
        0.6 * sense + 0.5 * trait_of(row, animals, senses).x
    )
    astray = (lane - dot(position - nest, side)) / (_REJOINING * senses.length) * (not space.is_side_view)
    way = unit(cross(side, normal) * sense + side * clamp(astray, -3.0, 3.0))
    if is_seen_from_above(space) and feet.detour[row] != 0:
        head_for(row, animals, senses, feet, way, trail.speed)
    else:
        intent.intend(senses.intent, row, intent.GO, way * trail.speed)
