"""A duck's day: paddle, rest and dabble, and fly to other water when it is frightened or restless."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.seek_destination import LURED, has_destination
from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import inline, native, shared
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.vectors import Vec, get, i64, is_zero, length, put, unit, widen
from teem.locomotion import intent
from teem.locomotion.animals import Animals
from teem.locomotion.base import Locomotion
from teem.locomotion.paddling import Paddle
from teem.locomotion.walking.floors import DRY, WET, Land, first_hit, floor_below, water_at
from teem.locomotion.walking.rules import FLYING
from teem.routines.afoot import DEN, Feet, course_of, head_for, on_the_level, stop, veered, way_to_water
from teem.routines.senses import (
    LANDED,
    SPLASHED,
    TOOK_OFF,
    UNTIL,
    Aiming,
    Kit,
    Senses,
    chance_of,
    enter,
    is_over,
    is_thinking,
    way_from_danger,
    way_from_others,
)
from teem.routines.surroundings import is_in_bounds, sees_a_threat
from teem.settings import setting

_STATES = ("float", "paddle", "dabble", "fly", "land")
_FLOAT, _PADDLE, _DABBLE, _FLY, _LAND = range(len(_STATES))
_OF_FLIGHT = dict.fromkeys(
    (
        *(
            "separation",
            "alignment",
            "cohesion",
            "wander",
            "stay_home",
            "height_band",
            "go_to_target",
            "seek_destination",
        ),
        *("avoid_ground", "avoid_solids", "avoid_bounds", "keep_in_water", "keep_to_level", "avoid_others"),
    ),
    0.0,
)

# It takes off from danger that is this pressing, and paddles away from less.
_FLUSHING = 0.95
# In body lengths: it turns from a shore this far ahead, and keeps this far from others.
_SHORE, _ELBOW_ROOM = 2.0, 1.2
_LONGEST_APPROACH_S, _SKID_S, _TRIES, _EAGER = 20.0, 0.6, 4, 1.6
# After this long with no water to land on, it takes dry ground too.
_TIRING_S = 60.0


class Dabbling(Aiming):
    """Paddle, rest and dabble, and fly from danger. It is for species with a `paddle` table."""

    name: ClassVar[str] = "dabbling"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    needs_locomotion: ClassVar[type[Locomotion]] = Paddle
    uncarried_states: ClassVar[tuple[str, ...]] = _STATES[:_FLY]
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        **dict.fromkeys(_STATES[:_FLY], _OF_FLIGHT),
        "fly": {"seek_destination": 0},
        "land": dict.fromkeys(
            (
                "alignment",
                "cohesion",
                "wander",
                "stay_home",
                "seek_destination",
                "avoid_bounds",
                "keep_in_water",
            ),
            0.0,
        ),
    }
    columns: ClassVar[tuple[Column, ...]] = (UNTIL, DEN, Column("has_landed", np.uint8))

    rest: float = setting(4.0, "How long it usually floats still.", unit="s", ge=0, le=1e9)
    move: float = setting(7.0, "How long it usually paddles.", unit="s", ge=0.05, le=1e9)
    dabbling: float = setting(0.5, "The chance that it dabbles at a rest.", ge=0, le=1)
    home_range: float = setting(
        25.0,
        "It paddles this near to where it started, and lands within three times that.",
        unit="m",
        gt=0,
        le=1e6,
    )
    flying: float = setting(0.02, "The chance that it takes off at a rest, with no cause.", ge=0, le=1)
    fly: float = setting(
        8.0,
        "How long it usually flies before it looks for water. With 0 it never flies.",
        unit="s",
        ge=0,
        le=1e9,
    )

    @native
    def bind(self, kit: Kit) -> None:
        mover, senses = kit.mover, kit.senses(self.name)
        own = self.rest, self.move, self.dabbling, self.home_range, self.flying, self.fly
        habits = _Habits(*own, mover.size.foot_depth, mover.size.radius, mover.table.flat("has_landed"))
        kit.decide(_dabble.bind(mover.animals, senses, columns_as(Feet, mover.table), habits), senses)


class _Habits(NamedTuple):
    rest: float
    move: float
    dabbling: float
    home_range: float
    flying: float
    fly: float
    foot_depth: float
    radius: float
    has_landed: np.ndarray


@shared
def _look_for_water(row: int, animals: Animals, senses: Senses, feet: Feet, habits: _Habits) -> None:
    around, position = senses.around, get(animals.position, row)
    land, up, waited = (
        Land(around.space, around.bvh),
        around.space.up,
        (animals.tick[0] - senses.until[row]) / senses.rate,
    )
    for draw in range(_TRIES):
        chance = chance_of(row, animals, senses, draw)
        # The water that it left is the likeliest, and it looks ever farther the longer it finds none.
        spot = get(feet.den, row) + on_the_level(senses, chance) * (
            3 * habits.home_range * chance.z**2 * (1 + waited / _TIRING_S)
        )
        floor = floor_below(land, spot + up * (3 * habits.home_range), 6 * habits.home_range)
        seat = floor.point + up * habits.foot_depth
        is_fit = floor.kind == WET or (
            floor.kind == DRY and (waited > _TIRING_S or (is_zero(up) and _has_no_water(senses, feet, row)))
        )
        over = seat + up * habits.radius
        if (
            is_fit
            and is_in_bounds(around, over, habits.radius)
            and not sees_a_threat(around, seat)
            and first_hit(land, position, over - position, 0.8 * habits.radius).share > 1
        ):
            put(animals.target, row, seat)
            animals.has_target[row] = 1
            enter(row, animals, senses, _LAND, _LONGEST_APPROACH_S)
            return


@inline
def _has_no_water(senses: Senses, feet: Feet, row: int) -> bool:
    return water_at(senses.around.space, get(feet.den, row)) == -math.inf


@inline
def _on_the_wing(row: int, animals: Animals, senses: Senses, feet: Feet, habits: _Habits) -> None:
    if feet.footing[row] in (DRY, WET) and animals.state[row] == _LAND:
        animals.has_target[row], senses.events[row], habits.has_landed[row] = 0, LANDED, 1
        enter(row, animals, senses, _PADDLE, _SKID_S)
        head_for(row, animals, senses, feet, course_of(row, animals, senses, feet), 1.0)
    elif not is_thinking(row, animals, senses):
        return
    elif animals.state[row] == _LAND:
        if is_over(row, animals, senses) or sees_a_threat(senses.around, get(animals.target, row)):
            animals.has_target[row] = 0
            enter(row, animals, senses, _FLY, habits.fly / 3)
    elif is_over(row, animals, senses) and feet.footing[row] == FLYING:
        _look_for_water(row, animals, senses, feet, habits)


@inline
def _take_off(row: int, animals: Animals, senses: Senses, habits: _Habits) -> None:
    enter(row, animals, senses, _FLY, habits.fly)
    stop(row, senses, intent.FLY)
    senses.events[row] = TOOK_OFF


@shared
def _paddle(row: int, animals: Animals, senses: Senses, feet: Feet, habits: _Habits, crowd: Vec) -> None:
    position, course = get(animals.position, row), course_of(row, animals, senses, feet)
    space, aim = senses.around.space, widen(get(senses.intent.aim, row))
    way, home = course if is_zero(aim) else unit(aim), on_the_level(senses, get(feet.den, row) - position)
    way = veered(senses, way, 0.15 * chance_of(row, animals, senses, 5).x) + crowd
    ahead = position + course * (_SHORE * senses.length) - space.up * senses.length
    if feet.footing[row] == DRY:
        back = way_to_water(senses, position, 3 * habits.home_range, True)
        way = back if not is_zero(back) else home if length(home) > habits.home_range else way
    elif water_at(space, ahead) == -math.inf:
        way = unit(way) - unit(way_to_water(senses, position, 2 * _SHORE * senses.length, False)) * 1.2
    elif length(home) > habits.home_range:
        way = way + unit(home) * (2.0 if space.is_side_view else 0.2)
    head_for(row, animals, senses, feet, way, 1.0)


@inline
def _visit(row: int, animals: Animals, senses: Senses, feet: Feet, habits: _Habits) -> None:
    destinations = senses.destinations
    if destinations.is_there[row]:
        enter(row, animals, senses, _DABBLE if destinations.purpose[row] == LURED else _FLOAT, 1.0)
        stop(row, senses, intent.FEED if destinations.purpose[row] == LURED else intent.GO)
    else:
        enter(row, animals, senses, _PADDLE, 1.0)
        head_for(
            row,
            animals,
            senses,
            feet,
            get(destinations.destination, row) - get(animals.position, row),
            _EAGER,
        )


@Rule
def _dabble(row: int, animals: Animals, senses: Senses, feet: Feet, habits: _Habits) -> None:
    state = i64(animals.state[row])
    if state >= _FLY:
        _on_the_wing(row, animals, senses, feet, habits)
        return
    if habits.has_landed[row]:
        senses.events[row], habits.has_landed[row] = SPLASHED * (feet.footing[row] == WET), 0
        return
    if not is_thinking(row, animals, senses):
        return
    if senses.until[row] < 0:
        put(feet.den, row, get(animals.position, row))
        enter(row, animals, senses, _FLOAT, habits.rest * abs(chance_of(row, animals, senses, 6).y))
        stop(row, senses, intent.GO)
    danger, luck = way_from_danger(row, animals, senses), abs(chance_of(row, animals, senses, 6).x)
    crowd = on_the_level(senses, way_from_others(row, animals, senses, _ELBOW_ROOM * senses.length))
    if length(danger) > _FLUSHING and habits.fly > 0:
        _take_off(row, animals, senses, habits)
    elif length(danger) > 0:
        enter(row, animals, senses, _PADDLE, habits.move / 2)
        head_for(row, animals, senses, feet, danger, 1 + 2 * length(danger))
    elif has_destination(senses.destinations, row):
        _visit(row, animals, senses, feet, habits)
    elif state == _PADDLE and not (
        is_over(row, animals, senses) and feet.footing[row] == WET and is_zero(crowd)
    ):
        _paddle(row, animals, senses, feet, habits, crowd)
    elif not is_over(row, animals, senses):
        return
    elif state == _PADDLE or not senses.is_awake[0]:
        enter(row, animals, senses, _FLOAT, habits.rest)
        stop(row, senses, intent.GO)
    elif luck < habits.flying and habits.fly > 0:
        _take_off(row, animals, senses, habits)
    elif state == _FLOAT and 1 - luck < habits.dabbling:
        enter(row, animals, senses, _DABBLE, habits.rest)
        stop(row, senses, intent.FEED)
    else:
        enter(row, animals, senses, _PADDLE, habits.move)
        way = veered(senses, course_of(row, animals, senses, feet), 2 * chance_of(row, animals, senses, 7).x)
        head_for(row, animals, senses, feet, way, 1.0)
