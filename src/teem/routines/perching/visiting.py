"""What a perching bird does about its destination, and about somebody who comes too near."""

import math

import numpy as np

from teem.behaviors.seek_destination import LURED, SENT, has_line_to, means_to_land
from teem.behaviors.unease import ALERT, RETREATING, stage_of
from teem.engine.native.marks import inline, shared
from teem.engine.random import random_vec
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import NOTHING, ZERO, Vec, dot, f32, get, length, level, narrow, put, unit, widen
from teem.habitat.perch_search import ANY_KIND, PerchArrays, nearest_free
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import put_trip
from teem.locomotion.alighting.rules import REST, WALK, motion_of
from teem.locomotion.animals import Animals, heading, left_of, turned, way_to_go
from teem.routines.perching import choosing
from teem.routines.perching.bird import MEANS_TO_FLY, MEANS_TO_WALK, Birds, chance_of, choice_of, is_safe_at
from teem.routines.perching.trips import has_room, journey_to, planned, seat_offset
from teem.routines.reserving import GIVE_BACK, TO_LAND, TO_WALK, Requests, claim_seat
from teem.routines.surroundings import Surroundings, ground_below

# In body lengths, beyond the crowd: it walks from this near, and lands within this.
_WALKING_FROM, _LANDING_WITHIN = 14.0, 6.0
# In body lengths: a place is on its level within the first, and it settles for ground the second below.
_SAME_LEVEL, LOWEST_BELOW = 2.0, 10.0
# After this many tries without getting nearer it flies rather than walks, and then looks from the air.
_TRIES_TO_FLY, _TRIES_TO_LEAVE = 15, 35
# One that feeds at the rim edges in as after this many tries.
_SIDLING = 6
# The chances at each try that one who feeds pecks or shifts, and that one in the crowd pushes on.
_PECKING, _SHIFTING, _PUSHING = 0.4, 0.35, 0.6


@inline
def _along_the_ground(around: Surroundings, way: Vec) -> Vec:
    return way - around.space.up * dot(way, around.space.up)


@inline
def _tries(row: int, animals: Animals, birds: Birds) -> int:
    return (animals.tick[0] - birds.memory.destinations.progressed_at[row]) // birds.habits.considering


@inline
def _beyond_the_crowd(row: int, birds: Birds, around: Surroundings, place: Vec) -> float:
    """How far a place is outside the crowd at its destination, in body lengths."""
    destinations = birds.memory.destinations
    way = _along_the_ground(around, get(destinations.destination, row) - place)
    return (length(way) - destinations.waiting_radius[row]) / birds.flier.length


@inline
def _is_cut_off(row: int, birds: Birds, around: Surroundings, place: Vec) -> bool:
    return not has_line_to(
        around.space, around.bvh, place, get(birds.memory.destinations.destination, row), birds.flier.length
    )


@inline
def is_off_course(row: int, animals: Animals, birds: Birds, around: Surroundings) -> bool:
    """Whether it makes for a seat that is far from its destination."""
    return (
        means_to_land(birds.memory.destinations, row)
        and _beyond_the_crowd(row, birds, around, get(animals.target, row)) > _WALKING_FROM
    )


@shared
def fly_to_destination(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings, perches: PerchArrays
) -> None:
    """One try, at a perch right there or at the ground around it."""
    memory, flier, up = birds.memory, birds.flier, around.space.up
    place, position = get(memory.destinations.destination, row), get(animals.position, row)
    radius, size = np.float64(memory.destinations.destination_radius[row]), np.float64(memory.stature[row])
    chance = widen(random_vec(birds.habits.key, animals.ids[row], ~animals.tick[0]))
    tries = _tries(row, animals, birds)
    is_near = _beyond_the_crowd(row, birds, around, position) < _WALKING_FROM and not _is_cut_off(
        row, birds, around, position
    )
    is_level = abs(dot(place - position, up)) < radius + _SAME_LEVEL * flier.length
    is_standing = animals.state[row] in (REST, WALK)
    perch = nearest_free(perches, place, radius, ANY_KIND) if tries % 4 != 3 else NO_ROW
    feet, is_found = get(perches.places, max(perch, 0)) if perch != NO_ROW else place, perch != NO_ROW
    is_below = is_standing and is_near and dot(place - position, up) > 0
    if perch == NO_ROW and not (is_standing and is_near and is_level):
        is_sent = memory.destinations.purpose[row] == SENT
        out = memory.destinations.waiting_radius[row] + _LANDING_WITHIN * flier.length * (chance.z + 1) / 2
        side = unit(Vec(chance.x, chance.y * (1 - up.y), 0.0))
        # On a narrow ledge there is only the ground close by.
        out = radius * (chance.z + 1) / 2 if is_sent else out * (1.0 if tries % 2 == 0 else abs(chance.y))
        spot = place + side * out + up * flier.length
        deepest = radius + flier.length * (
            1 + (_SAME_LEVEL if tries < _TRIES_TO_FLY or is_below else LOWEST_BELOW)
        )
        feet, is_found = ground_below(around, spot, deepest, flier.length)
        is_found = is_found and bool(abs(dot(spot - feet, up)) <= deepest)
        is_found = is_found and not _is_cut_off(row, birds, around, feet + up * (flier.length / 2))
    goal = feet + seat_offset(around, flier, size, False)
    if is_found and has_room(around, flier, feet, size, False) and is_safe_at(row, birds, around, goal):
        motion = motion_of(animals, row, NOTHING, up, False)
        journey = journey_to(motion, position, goal, get(animals.seat, row), size, 0.0)
        trip = planned(around, flier, journey, narrow(chance), 8 if tries % 3 == 2 else 4)
        if trip.top >= ZERO:
            claim_seat(requests, row, TO_LAND, goal, GIVE_BACK if perch == NO_ROW else perch)
            memory.intent[row] = MEANS_TO_FLY
            put_trip(memory.planned, row, trip)


@shared
def _step_by(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings, way: Vec, is_shy: bool
) -> None:
    """Walk on bare ground, if there is footing. One that `is_shy` keeps away from wary threats."""
    way = Vec(way.x, way.y * (1 - around.space.up.y), 0.0)
    spot, choice = get(animals.position, row) + way, choice_of(row, animals, birds)
    feet, is_found = ground_below(around, spot, choosing.STROLL * birds.flier.length, birds.flier.length)
    goal = feet + seat_offset(around, birds.flier, choice.size, False)
    if (
        is_found
        and choosing.can_walk_to(animals, choice, birds.flier, around, feet)
        and (not is_shy or is_safe_at(row, birds, around, goal))
    ):
        claim_seat(requests, row, TO_WALK, goal, GIVE_BACK)
        birds.memory.intent[row] = MEANS_TO_WALK


@inline
def _walk_to_destination(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    chance: Vec,
    tries: int,
) -> None:
    """The longer the crowd is in its way, the shorter and the more sidelong its steps."""
    destinations, size = birds.memory.destinations, birds.flier.length
    way = _along_the_ground(around, get(destinations.destination, row) - get(animals.position, row))
    short = max(length(way) - (destinations.destination_radius[row] - size) * (chance.z + 1) / 2, size / 2)
    step = min(short, choosing.STROLL * size) * (1.0 if tries < 2 else 0.15 + 0.85 * chance.x**2)
    swing = chance.y * f32(min(0.15 + 0.15 * tries, 1.7) * (1 - around.space.up.y))
    _step_by(row, animals, birds, requests, around, widen(turned(narrow(unit(way)), swing)) * step, True)


@inline
def keeps_its_distance(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings
) -> bool:
    """It watches or steps away if it is uneasy. Food is worth more than watching."""
    bird, memory, habits, flier = birds
    stage, chance = stage_of(memory.unease, row), chance_of(row, animals, habits)
    if stage < (RETREATING if means_to_land(memory.destinations, row) else ALERT) or bird.hangs[row]:
        return False
    away = narrow(unit(_along_the_ground(around, widen(get(memory.unease.unease_way, row)))))
    is_walking = animals.state[row] == WALK
    if stage >= RETREATING and not (is_walking and dot(way_to_go(animals, row), away) > flier.length):
        swung = turned(away, chance.y * f32(0.9 * (1 - around.space.up.y)))
        step = choosing.STROLL * flier.length * (0.7 + 0.3 * chance.z)
        _step_by(row, animals, birds, requests, around, widen(swung) * step, False)
    if not is_walking and dot(get(memory.edge, row), get(memory.edge, row)) == ZERO:
        # A bird's eyes are at its sides, so it watches with its flank turned.
        side = math.copysign(1.0, dot(heading(animals, row), left_of(away)))
        put(bird.facing, row, unit(left_of(away) * f32(side * (1 - around.space.up.y)) + away * f32(0.4)))
    return True


@inline
def is_in_the_way(row: int, animals: Animals, birds: Birds, around: Surroundings) -> bool:
    """Whether it has just had its fill, and still stands where others would feed."""
    destinations = birds.memory.destinations
    return (
        len(destinations.bites) > 0
        and destinations.bites[row] > 0
        and destinations.progressed_at[row] >= 0
        and _tries(row, animals, birds) < 4 * _TRIES_TO_FLY
        and _beyond_the_crowd(row, birds, around, get(animals.position, row)) < 0
    )


@inline
def make_room(row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings) -> bool:
    """Walk out of the crowd. Says whether it is so hemmed in that it has to take off."""
    if animals.state[row] != REST or not clips.is_at_ease(birds.bird.act[row]):
        return False
    chance, place = chance_of(row, animals, birds.habits), get(birds.memory.destinations.destination, row)
    away = narrow(unit(_along_the_ground(around, get(animals.position, row) - place)))
    swung = turned(away, chance.y * f32(1.2 * (1 - around.space.up.y)))
    step = choosing.STROLL * birds.flier.length * (0.6 + 0.4 * chance.z)
    _step_by(row, animals, birds, requests, around, widen(swung) * step, True)
    return _tries(row, animals, birds) > _TRIES_TO_FLY


@inline
def visit(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings, perches: PerchArrays
) -> bool:
    """Come nearer, or feed. Says whether it has to take off and look for a way from the air."""
    bird, memory, habits, flier = birds
    destinations, chance = memory.destinations, chance_of(row, animals, habits)
    if not destinations.lands[row] or bird.hangs[row]:
        return True
    luck = (random_vec(habits.key, ~animals.ids[row], animals.tick[0]).x + 1) / 2
    tries, way = _tries(row, animals, birds), get(destinations.destination, row) - get(animals.position, row)
    beyond, rise = (
        _beyond_the_crowd(row, birds, around, get(animals.position, row)),
        dot(way, around.space.up),
    )
    is_level = abs(rise) < destinations.destination_radius[row] + _SAME_LEVEL * flier.length
    if animals.state[row] != REST or not clips.is_at_ease(bird.act[row]):
        return False
    if destinations.is_there[row]:
        is_short = (
            length(_along_the_ground(around, way)) > destinations.destination_radius[row] - flier.length
        )
        if destinations.purpose[row] == LURED and luck < _PECKING * (0.25 if is_short else 1.0):
            bird.wants_to_peck[row] = 1
        elif destinations.purpose[row] == LURED and is_short:
            # Were they content with the rim, they would stand in a ring and keep all others out.
            _walk_to_destination(row, animals, birds, requests, around, chance, _SIDLING)
        elif luck > 1 - _SHIFTING * (1.0 if destinations.purpose[row] == LURED else 0.1):
            # Short steps are those that fit in a crowd.
            step = unit(level(widen(chance))) * (flier.length * (0.1 + chance.z**2))
            _step_by(row, animals, birds, requests, around, step, True)
            put(bird.facing, row, turned(narrow(unit(_along_the_ground(around, way))), chance.z * f32(1.2)))
        return False
    is_far = beyond > _WALKING_FROM or (beyond > _LANDING_WITHIN and tries > _TRIES_TO_FLY)
    is_far = is_far or _is_cut_off(row, birds, around, get(animals.position, row))
    if is_far or (not is_level and tries % 3 == 0):
        fly_to_destination(row, animals, birds, requests, around, perches)
    if not memory.intent[row] and (beyond > 0 or (is_level and luck < _PUSHING)):
        _walk_to_destination(row, animals, birds, requests, around, chance, tries)
    # At the back of the crowd it looks for strays.
    bird.wants_to_peck[row] = beyond < 1 and destinations.purpose[row] == LURED and luck > 1 - _PECKING / 4
    return tries > _TRIES_TO_LEAVE and (is_far or (rise < 0 and not is_level))
