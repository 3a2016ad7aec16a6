"""What an insect that darts decides at each tick. All is float64."""

import math
from typing import NamedTuple

from teem.behaviors.seek_destination import has_destination
from teem.behaviors.steering import route
from teem.engine.native.kinds import F32s, F64s, I32s
from teem.engine.native.marks import inline, shared
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, dot, get, i64, length, limited, narrow, put, unit, widen
from teem.habitat.perch_search import ANY_KIND, NO_PERCH, PerchArrays, nearest_free
from teem.locomotion import intent
from teem.locomotion.animals import Animals, has_sat
from teem.locomotion.walking.floors import flattened, up_of
from teem.routines.afoot import on_the_level, way_to_water
from teem.routines.aloft import HIDE, over_the_floor
from teem.routines.base import REST
from teem.routines.reserving import GIVE_BACK, NOTHING_ASKED, TO_LAND, Requests, claim_seat, has_won_seat
from teem.routines.senses import (
    EMERGED,
    HID,
    LANDED,
    TOOK_OFF,
    Places,
    Senses,
    chance_of,
    enter,
    is_over,
    is_thinking,
    nearest_place,
    way_from_danger,
)
from teem.routines.surroundings import ground_below, has_footing, is_in_bounds, is_open, sees_a_threat

STATES = ("hover", "hide", "dart", "approach", REST, "return")
_HOVER, _DART, _APPROACH, _REST, _RETURN = 0, 2, 3, 4, 5

# In body lengths: it hovers this far over a perch before it lands, and has reached a place this near.
_LIFT, _NEAR = 4.0, 4.0
_CLOSING_PER_S, _SETTLING_PER_S = 6.0, 4.0
_LONGEST_DART_S, _LONGEST_RETURN_S, _TRIES = 6.0, 60.0, 4
_TOUCHDOWN = 0.05  # of its length


class Memory(NamedTuple):
    spot: F64s
    """Where it hovers, or darts to."""
    visits: I32s
    stature: F32s
    home: F64s
    hives: Places


class Habits(NamedTuple):
    speed: float
    braking: float
    radius: float
    foot_depth: float
    hover: float
    dart: float
    lowest: float
    highest: float
    home_range: float
    perching: float
    rest: float
    is_faithful: bool
    shore: float
    load: int
    hide: float


@inline
def _fly_to(row: int, senses: Senses, habits: Habits, way: Vec, closing: float) -> None:
    speed = min(habits.speed, math.sqrt(habits.braking * length(way)), closing * length(way))
    intent.intend(senses.intent, row, intent.GO, unit(way) * speed)


@inline
def _is_clear(senses: Senses, habits: Habits, start: Vec, end: Vec) -> bool:
    around = senses.around
    return (
        is_in_bounds(around, end, 2 * habits.radius)
        and is_open(around, start, end - start, habits.radius)
        and not sees_a_threat(around, end)
    )


@inline
def _hover(row: int, animals: Animals, senses: Senses, memory: Memory, seconds: float, spot: Vec) -> None:
    enter(row, animals, senses, _HOVER, seconds)
    put(memory.spot, row, spot)


@shared
def _dart(row: int, animals: Animals, senses: Senses, memory: Memory, habits: Habits, bias: Vec) -> None:
    """`bias` leans its choice of direction. The tries grow shorter, so that it finds a way in a thicket."""
    position, up = get(animals.position, row), up_of(senses.around.space)
    home = flattened(get(memory.home, row) - position, up)
    for draw in range(_TRIES):
        chance = chance_of(row, animals, senses, draw)
        way = unit(on_the_level(senses, chance) + bias + home * (length(home) / habits.home_range**2))
        spot = position + way * (
            habits.dart * (0.35 + 0.65 * abs(chance.x * chance.y) ** 0.5) / (1 + draw * draw)
        )
        height = habits.lowest + (habits.highest - habits.lowest) * abs(dot(chance, up))
        spot = position + limited(
            over_the_floor(senses, spot + senses.around.space.up * habits.lowest, height) - position,
            habits.dart,
        )
        if _is_clear(senses, habits, position, spot):
            enter(row, animals, senses, _DART, _LONGEST_DART_S)
            put(memory.spot, row, spot)
            return
    _hover(row, animals, senses, memory, habits.hover / 4, position + senses.around.space.up * habits.radius)


@shared
def _ask_for_perch(
    row: int,
    animals: Animals,
    senses: Senses,
    memory: Memory,
    habits: Habits,
    requests: Requests,
    perches: PerchArrays,
) -> bool:
    """With no perch about it takes the ground, though one that has a hive seldom does."""
    position, up, chance = (
        get(animals.position, row),
        senses.around.space.up,
        chance_of(row, animals, senses, 5),
    )
    is_going_back = habits.is_faithful and has_sat(animals, row) and chance.z < 0.7
    about = (
        get(animals.seat, row)
        if is_going_back
        else position + on_the_level(senses, chance) * (habits.dart / 4)
    )
    perch = nearest_free(perches, about, habits.home_range if habits.load > 0 else habits.dart, ANY_KIND)
    if perch != NO_ROW:
        feet, is_found = get(perches.places, perch), True
    else:
        feet, is_found = ground_below(
            senses.around, about + up * senses.length, 2 * habits.highest, senses.length
        )
        is_found = is_found and (habits.load == 0 or chance.x > 0.8)
    seat = feet + up * (habits.foot_depth * memory.stature[row])
    over = seat + up * (_LIFT * senses.length)
    if (
        is_found
        and _is_clear(senses, habits, position, over)
        and is_open(senses.around, over, (seat - over) * 0.6, habits.foot_depth / 2)
    ):
        claim_seat(requests, row, TO_LAND, seat, perch)
        return True
    return False


@inline
def _hive_of(row: int, senses: Senses, memory: Memory, habits: Habits, position: Vec) -> Vec:
    hive, home = nearest_place(memory.hives, senses, position, math.inf), get(memory.home, row)
    if math.isnan(hive.x):
        return over_the_floor(
            senses,
            home + up_of(senses.around.space) * dot(position - home, up_of(senses.around.space)),
            habits.lowest,
        )
    return hive


@inline
def _leave(
    row: int, animals: Animals, senses: Senses, memory: Memory, habits: Habits, requests: Requests
) -> None:
    requests.asked[row], animals.has_target[row] = GIVE_BACK, 0
    _hover(
        row,
        animals,
        senses,
        memory,
        habits.hover / 2,
        get(animals.position, row) + senses.around.space.up * (_LIFT * senses.length),
    )


@inline
def _come_in(row: int, animals: Animals, senses: Senses, habits: Habits) -> None:
    """It flies to a point over the seat, and sinks from there."""
    way, up = get(animals.target, row) - get(animals.position, row), senses.around.space.up
    aside = length(flattened(way, up))
    if length(way) < _TOUCHDOWN * senses.length:
        enter(row, animals, senses, _REST, habits.rest)
        put(animals.seat, row, get(animals.position, row))
        intent.intend(senses.intent, row, intent.GO, ORIGIN)
        senses.events[row] = LANDED
    else:
        _fly_to(row, senses, habits, way + up * min(_LIFT * senses.length, 2 * aside), _SETTLING_PER_S)


@inline
def _choose(
    row: int,
    animals: Animals,
    senses: Senses,
    memory: Memory,
    habits: Habits,
    requests: Requests,
    perches: PerchArrays,
) -> None:
    is_awake, luck = senses.is_awake[0], abs(chance_of(row, animals, senses, 6).x)
    if habits.load > 0 and (memory.visits[row] >= habits.load or not is_awake):
        enter(row, animals, senses, _RETURN, _LONGEST_RETURN_S)
        put(memory.spot, row, _hive_of(row, senses, memory, habits, get(animals.position, row)))
    elif (luck < habits.perching or not is_awake) and _ask_for_perch(
        row, animals, senses, memory, habits, requests, perches
    ):
        return
    else:
        _dart(row, animals, senses, memory, habits, ORIGIN)


@inline
def _begin(row: int, animals: Animals, senses: Senses, memory: Memory, habits: Habits) -> None:
    position = get(animals.position, row)
    if animals.state[row] == _REST:
        enter(row, animals, senses, _REST, habits.rest)
        return
    _hover(row, animals, senses, memory, habits.hover, position)
    memory.visits[row] = i64(habits.load * abs(chance_of(row, animals, senses, 7).x))
    if habits.shore > 0:
        water = way_to_water(senses, get(memory.home, row), habits.shore, True)
        put(memory.home, row, get(memory.home, row) + water)
    if habits.load > 0 and not senses.is_awake[0]:
        animals.state[row], senses.intent.hidden[row] = HIDE, 1


@Rule
def decide(
    row: int,
    animals: Animals,
    senses: Senses,
    memory: Memory,
    habits: Habits,
    requests: Requests,
    perches: PerchArrays,
) -> None:
    requests.asked[row] = NOTHING_ASKED
    if senses.until[row] < 0:
        _begin(row, animals, senses, memory, habits)
    state, position, thinks = (
        i64(animals.state[row]),
        get(animals.position, row),
        is_thinking(row, animals, senses),
    )
    danger = way_from_danger(row, animals, senses) if thinks else ORIGIN
    is_called, way = has_destination(senses.destinations, row), get(memory.spot, row) - position
    if state == HIDE:
        intent.intend(senses.intent, row, intent.HIDE, ORIGIN)
        if not senses.is_awake[0]:
            enter(row, animals, senses, HIDE, habits.hide)
        elif is_over(row, animals, senses):
            memory.visits[row], senses.events[row] = 0, EMERGED
            _hover(row, animals, senses, memory, habits.hover, position)
    elif state == _REST:
        up = senses.around.space.up
        is_dropped = (
            thinks
            and requests.perch[row] == NO_PERCH
            and not has_footing(
                senses.around,
                position - up * (habits.foot_depth * memory.stature[row]),
                up,
                habits.foot_depth + _TOUCHDOWN * senses.length,
            )
        )
        if (
            is_dropped
            or is_called
            or (is_over(row, animals, senses) and (senses.is_awake[0] or habits.load > 0))
        ):
            memory.visits[row], senses.events[row] = memory.visits[row] + 1, TOOK_OFF
            _leave(row, animals, senses, memory, habits, requests)
    elif state == _APPROACH:
        if is_over(row, animals, senses) or is_called or length(danger) > 0 or not animals.has_target[row]:
            _leave(row, animals, senses, memory, habits, requests)
        else:
            _come_in(row, animals, senses, habits)
    elif is_called:
        # The behavior that seeks destinations flies it meanwhile.
        _hover(row, animals, senses, memory, habits.hover, position)
        intent.intend(senses.intent, row, intent.DRIFT, ORIGIN)
    elif state == _RETURN:
        _fly_to(row, senses, habits, widen(route(animals, row, narrow(way))), _CLOSING_PER_S)
        if length(way) < _NEAR * senses.length or is_over(row, animals, senses):
            enter(row, animals, senses, HIDE, habits.hide)
            senses.events[row] = HID
    else:
        # One that a fright or a lost perch has put in this state hovers where it is.
        if state == _HOVER and length(way) > habits.dart / 2 + _LIFT * senses.length:
            put(memory.spot, row, position)
        _fly_to(row, senses, habits, get(memory.spot, row) - position, _CLOSING_PER_S)
        if state == _HOVER and length(danger) > 0:
            _dart(row, animals, senses, memory, habits, unit(danger) * 3.0)
        elif state == _DART and (length(way) < _NEAR * senses.length or is_over(row, animals, senses)):
            _hover(row, animals, senses, memory, habits.hover, get(memory.spot, row))
        elif state == _HOVER and thinks and is_over(row, animals, senses):
            _choose(row, animals, senses, memory, habits, requests, perches)


@Rule
def commit(row: int, animals: Animals, senses: Senses, requests: Requests, perches: PerchArrays) -> None:
    if has_won_seat(requests, perches, row):
        put(animals.target, row, get(requests.seat, row))
        animals.has_target[row] = 1
        enter(row, animals, senses, _APPROACH, 2 * _LONGEST_DART_S)
