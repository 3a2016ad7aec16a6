"""What an animal on foot decides. All is float64."""

import math
from typing import NamedTuple

from teem.behaviors.avoid_others import PASSING_ROOM
from teem.behaviors.seek_destination import LURED, has_destination
from teem.behaviors.steering import COMPASS
from teem.behaviors.unease import ALERT, stage_of
from teem.engine.native.kinds import U8s
from teem.engine.native.marks import inline, shared
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh_queries import flagged, sweep
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import NOWHERE, Vec, cross, dot, get, i64, is_zero, length, put, unit, widen
from teem.habitat.solid_flags import MOVING, THREAT_BODY
from teem.locomotion import intent
from teem.locomotion.animals import Animals, is_due
from teem.locomotion.walking.floors import DRY, WET, flattened, up_of, water_at
from teem.routines.afoot import (
    Feet,
    course_of,
    head_for,
    on_the_level,
    stop,
    veered,
    way_to_water,
)
from teem.routines.senses import (
    EMERGED,
    HID,
    SPLASHED,
    Places,
    Senses,
    chance_of,
    enter,
    is_over,
    is_thinking,
    nearest_place,
    way_from_danger,
    way_from_others,
)

STATES = ("pause", "move", "feed", "flee", "return", "hide")
_PAUSE, _MOVE, _FEED, _FLEE, _RETURN, _HIDE = range(len(STATES))

# From danger that is less pressing than this, it only walks away.
_BOLTING = 0.55
# A wall within this many lengths is beside it, and it stands this many widths from another.
_BESIDE, _ELBOW_ROOM = 0.8, 1.1
_TURNING_BACK = 0.15  # the chance that it reverses along a wall
_LONGEST_RETURN_S, _EAGER = 20.0, 1.5
# On its way to a wall, it looks for one at one in so many thoughts.
_LOOKS_FOR_A_HOLE = 5
# It runs for a hole unless that lies toward the danger by more than this cosine.
_DARING = -0.5


class Habits(NamedTuple):
    speed: float
    max_speed: float
    pause: float
    move: float
    feed: float
    feeding: float
    turn: float
    home_range: float
    walls: float
    flee: float
    zigzag: float
    hide: float
    hiding: float
    water: float
    holes: Places
    was_wet: U8s


@shared
def _wall_along(senses: Senses, position: Vec, way: Vec) -> tuple[float, Vec]:
    """The distance to a wall that way and its normal, or infinity."""
    hit, up = (
        sweep(senses.around.bvh, position, way, 0.0, flagged(MOVING | THREAT_BODY)),
        up_of(senses.around.space),
    )
    is_wall = hit.share <= 1 and abs(dot(hit.normal, up)) < 0.5
    return (hit.share * length(way), unit(flattened(hit.normal, up))) if is_wall else (math.inf, ORIGIN)


@inline
def _wall_beside(senses: Senses, position: Vec, course: Vec) -> Vec:
    """The normal of a wall to either side, or zero."""
    aside = cross(up_of(senses.around.space), course) * (_BESIDE * senses.length)
    out = _wall_along(senses, position, aside)[1]
    return _wall_along(senses, position, aside * -1.0)[1] if is_zero(out) else out


@shared
def _by_the_walls(senses: Senses, habits: Habits, position: Vec, course: Vec, wanted: Vec) -> Vec:
    """The way along the wall beside it that is nearest to the `wanted` one, or else toward a wall."""
    out = _wall_beside(senses, position, course)
    if not is_zero(out):
        along = cross(up_of(senses.around.space), out)
        return along * math.copysign(1.0, dot(along, wanted)) + out * 0.002
    best, nearest = wanted, math.inf
    for point in range(len(COMPASS) // 3):
        distance, out = _wall_along(senses, position, widen(get(COMPASS, point)) * habits.walls)
        if distance < nearest:
            best, nearest = unit(flattened(wanted, out) * 0.7 - out), distance
    return best


@inline
def _hole_for(row: int, senses: Senses, feet: Feet, habits: Habits, position: Vec) -> Vec:
    """With no marker, one that keeps to walls has a hole at the foot of each, and others have their den."""
    hole = nearest_place(habits.holes, senses, position, 2 * habits.home_range)
    if not math.isnan(hole.x):
        # A hole may be in a wall, but one that is behind a wall is of no use.
        way = on_the_level(senses, hole - position)
        way = unit(way) * max(length(way) - senses.length, 1e-6)
        hole = hole if _wall_along(senses, position, way)[0] == math.inf else NOWHERE
    return hole if not math.isnan(hole.x) or habits.walls > 0 or habits.water > 0 else get(feet.den, row)


@inline
def _hide(row: int, animals: Animals, senses: Senses, habits: Habits) -> None:
    enter(row, animals, senses, _HIDE, habits.hide)
    stop(row, senses, intent.HIDE)
    senses.events[row] = HID


@inline
def _pause(row: int, animals: Animals, senses: Senses, habits: Habits) -> None:
    enter(row, animals, senses, _PAUSE, habits.pause)
    stop(row, senses, intent.GO)


@shared
def _take_cover(
    row: int, animals: Animals, senses: Senses, feet: Feet, habits: Habits, away: Vec, speed: float
) -> None:
    """Go for a hole, the water or a wall, and vanish there. With none, it goes on `away`."""
    position, course = get(animals.position, row), course_of(row, animals, senses, feet)
    hole = _hole_for(row, senses, feet, habits, position) if habits.hide > 0 else NOWHERE
    way, is_there = veered(senses, away, habits.zigzag * chance_of(row, animals, senses, 1).x), False
    to_water = way_to_water(senses, position, habits.water, True) if habits.water > 0 else ORIGIN
    if not is_zero(to_water):
        way, is_there = to_water, feet.footing[row] == WET
    elif not math.isnan(hole.x):
        to_hole = on_the_level(senses, hole - position)
        going = length(widen(get(animals.velocity, row)))
        is_there = length(to_hole) < 0.7 * senses.length + going / senses.rate * senses.considering
        is_there = is_there and length(hole - position) < length(to_hole) + 2 * senses.length
        way = to_hole if dot(unit(to_hole), away) > _DARING or animals.state[row] == _RETURN else way
    elif habits.walls > 0:
        is_far_enough = animals.state[row] == _RETURN or chance_of(row, animals, senses, 2).x > 0.6
        is_there = is_far_enough and not is_zero(_wall_beside(senses, position, course))
        way = _by_the_walls(senses, habits, position, course, away)
    if is_there and habits.hide > 0 and feet.footing[row] in (DRY, WET):
        _hide(row, animals, senses, habits)
    else:
        head_for(row, animals, senses, feet, way, speed)


@shared
def _visit(row: int, animals: Animals, senses: Senses, feet: Feet, habits: Habits) -> None:
    destinations = senses.destinations
    crowd = on_the_level(senses, way_from_others(row, animals, senses, _ELBOW_ROOM * senses.width))
    way = get(destinations.destination, row) - get(animals.position, row)
    if destinations.is_there[row] and length(crowd) < 0.3:
        enter(row, animals, senses, _FEED if destinations.purpose[row] == LURED else _PAUSE, habits.pause / 2)
        stop(row, senses, intent.FEED if destinations.purpose[row] == LURED else intent.GO)
    else:
        enter(row, animals, senses, _MOVE, 0.3)
        speed = min(_EAGER * habits.speed, max(3 * length(way), habits.speed / 2))
        head_for(row, animals, senses, feet, crowd if destinations.is_there[row] else way, speed)


@shared
def _set_out(row: int, animals: Animals, senses: Senses, feet: Feet, habits: Habits, crowd: Vec) -> None:
    position, course, chance = (
        get(animals.position, row),
        course_of(row, animals, senses, feet),
        chance_of(row, animals, senses, 3),
    )
    home, is_afloat = on_the_level(senses, get(feet.den, row) - position), feet.footing[row] == WET
    way = veered(senses, course, math.pi if abs(chance.y) < _TURNING_BACK else habits.turn * chance.x)
    if length(home) > habits.home_range or is_afloat:
        way = veered(senses, unit(home), chance.x / 2)
    if is_afloat:
        ashore, reach = ORIGIN, max(habits.water, habits.home_range)
        for wider in (1.0, 6.0, 36.0):
            ashore = way_to_water(senses, position, reach * wider, False) if is_zero(ashore) else ashore
        way = way if is_zero(ashore) else ashore
        if water_at(senses.around.space, get(feet.den, row)) > -math.inf:
            put(feet.den, row, position + ashore)
    elif not is_zero(crowd):
        way = veered(senses, unit(crowd), chance.x / 2)
    elif habits.walls > 0:
        way = _by_the_walls(senses, habits, position, course, way)
    enter(row, animals, senses, _MOVE, habits.move)
    feet.detour[row] = 0
    head_for(row, animals, senses, feet, way, habits.speed * (1 + 0.4 * chance.z))


@inline
def _pass_time(row: int, animals: Animals, senses: Senses, feet: Feet, habits: Habits) -> None:
    state, is_awake, luck = (
        i64(animals.state[row]),
        senses.is_awake[0],
        abs(chance_of(row, animals, senses, 4).x),
    )
    room = PASSING_ROOM if state == _MOVE else _ELBOW_ROOM
    crowd = on_the_level(senses, way_from_others(row, animals, senses, room * senses.width))
    is_near_others = not is_zero(crowd)
    if state == _MOVE:
        aim = widen(get(senses.intent.aim, row))
        if (is_over(row, animals, senses) and feet.detour[row] == 0) or animals.tick[0] > senses.until[
            row
        ] + senses.rate:
            _pause(row, animals, senses, habits)
        elif feet.detour[row] == 0 and is_near_others:
            head_for(row, animals, senses, feet, aim, length(aim))
    elif (length(crowd) > 0.25 and luck < 0.5) or (feet.footing[row] == WET and habits.water == 0):
        _set_out(row, animals, senses, feet, habits, crowd)
    elif not is_over(row, animals, senses):
        return
    elif habits.hide > 0 and (luck < habits.hiding or not is_awake):
        enter(row, animals, senses, _RETURN, _LONGEST_RETURN_S)
    elif not is_awake:
        _pause(row, animals, senses, habits)
    elif state == _PAUSE and 1 - luck < habits.feeding and feet.footing[row] == DRY:
        enter(row, animals, senses, _FEED, habits.feed)
        stop(row, senses, intent.FEED)
    else:
        _set_out(row, animals, senses, feet, habits, ORIGIN)


@Rule
def forage(row: int, animals: Animals, senses: Senses, feet: Feet, habits: Habits) -> None:
    if not is_thinking(row, animals, senses):
        return
    if senses.until[row] < 0:
        put(feet.den, row, get(animals.position, row))
        habits.was_wet[row] = 1
        _pause(row, animals, senses, habits)
        if habits.hide > 0 and not senses.is_awake[0]:
            animals.state[row], senses.intent.urge[row], senses.intent.hidden[row] = _HIDE, intent.HIDE, 1
        return
    if feet.footing[row] in (DRY, WET):
        senses.events[row] = SPLASHED if feet.footing[row] == WET and not habits.was_wet[row] else 0
        habits.was_wet[row] = feet.footing[row] == WET
    state, danger = i64(animals.state[row]), way_from_danger(row, animals, senses)
    course = course_of(row, animals, senses, feet)
    away = unit(on_the_level(senses, danger) + course * 1e-6)
    if state == _HIDE:
        if length(danger) > 0 or not senses.is_awake[0]:
            enter(row, animals, senses, _HIDE, habits.hide)
        elif is_over(row, animals, senses):
            _pause(row, animals, senses, habits)
            senses.events[row] = EMERGED
    elif senses.events[row] == SPLASHED:
        return
    elif length(danger) > _BOLTING or (state == _FLEE and not is_over(row, animals, senses)):
        if length(danger) > 0:
            enter(row, animals, senses, _FLEE, habits.flee)
        _take_cover(row, animals, senses, feet, habits, away, habits.max_speed)
    elif length(danger) > 0:
        enter(row, animals, senses, _MOVE, habits.move)
        head_for(row, animals, senses, feet, away, habits.speed)
    elif stage_of(senses.unease, row) >= ALERT or (state == _FLEE):
        _pause(row, animals, senses, habits)
    elif has_destination(senses.destinations, row):
        _visit(row, animals, senses, feet, habits)
    elif state != _RETURN:
        _pass_time(row, animals, senses, feet, habits)
    elif not is_over(row, animals, senses):
        if (
            is_due(animals, row, _LOOKS_FOR_A_HOLE * senses.considering)
            or not habits.walls
            or habits.holes.in_use[0]
        ):
            _take_cover(row, animals, senses, feet, habits, course, habits.speed)
    elif senses.is_awake[0]:
        _pause(row, animals, senses, habits)
    else:
        _hide(row, animals, senses, habits)
