"""Where a perching bird goes next, on the wing or on foot."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.random import random_vec
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.bvh_queries import flagged, nearest_surface, rough_sweep, sweep
from teem.engine.spatial.geometry import earlier
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import (
    NOTHING,
    Vec,
    dot,
    get,
    i64,
    length,
    level,
    limited,
    narrow,
    unit,
    widen,
)
from teem.habitat.perch_search import ANY_KIND, NO_PERCH, PerchArrays, nearest_free, row_of
from teem.habitat.solid_flags import FOLIAGE
from teem.habitat.space import sweep_walls
from teem.locomotion.alighting.piloting import Trip
from teem.locomotion.alighting.rules import motion_of
from teem.locomotion.animals import Animals, has_sat
from teem.routines.perching.trips import (
    NO_TRIP,
    Flier,
    has_room,
    is_in_sight,
    journey_to,
    planned,
    seat_offset,
)
from teem.routines.surroundings import (
    Surroundings,
    ceiling_above,
    ground_below,
    has_footing,
    is_in_bounds,
    is_indoors,
    sees_a_threat,
    water_below,
)

# It looks for a perch within this share of its reach about a random point.
_SEARCH_SHARE = 0.15
# The longer it finds nothing, the less it asks. From these many tries on, it searches ever more widely,
# flies lower than the traffic, takes any slope from the air, and takes the ground.
_TRIES_TO_WIDEN, _TRIES_TO_FLY_LOW, _TRIES_TO_STEEPEN, _TRIES_TO_GROUND = 20, 60, 50, 100
_WIDEST_SEARCH = 3.0
_FIRST_TRIES_SHARE = 0.3
# In body lengths: the shortest flight, and a walk.
_LEAST_HOP, STROLL = 4.0, 4.0
_SUPPORTS = 4
# Perches this many meters apart at the most, and in this straight a row, lie along one edge.
_EDGE_GAP_M, _EDGE_COSINE = 3.0, 0.95


class Preferences(NamedTuple):
    key: np.uint64
    limits: np.ndarray
    """The running sum, from 0, of its liking for each of `kinds`."""
    kinds: np.ndarray
    """The codes of the kinds of perch that there are."""
    is_liked: np.ndarray
    is_open_ground: np.ndarray
    """These two are indexed by a kind's code, and have a last entry for bare ground."""
    likes_ceilings: bool
    ceiling: int
    """The code of the perches that it hangs from, or -1."""
    has_edges: bool
    """Whether it sits across a wire or rim, which it can't in a side view."""
    reach: float
    home_range: float
    steepest_sine: float
    sociable: float
    takes_water: bool


class Choice(NamedTuple):
    """The bird that is choosing, and how long it has tried."""

    row: int
    tries: int
    is_airborne: bool
    is_told_to_land: bool
    size: float
    home: Vec
    neighbors: Lists


class _Look(NamedTuple):
    spot: Vec
    search: float
    """How far from the spot a perch may be."""
    kind: int
    is_indoors: bool


@inline
def row_held(perches: PerchArrays, perch: int) -> int:
    return NO_ROW if perch == NO_PERCH else row_of(perches.ids, perch)


@inline
def edge_at(perches: PerchArrays, perch: int) -> Vec:
    """The level direction of the wire, ridge or rim there, or zero. Its perches are listed in order."""
    for middle in (perch, perch + 1, perch - 1):
        if perch != NO_ROW and 0 < middle < len(perches.ids) - 1:
            here = get(perches.places, middle)
            before = level(here - get(perches.places, middle - 1))
            after = level(get(perches.places, middle + 1) - here)
            is_close = max(length(before), length(after)) < _EDGE_GAP_M
            if is_close and dot(unit(before), unit(after)) > _EDGE_COSINE:
                return narrow(unit(before + after))
    return NOTHING


@inline
def _spot(
    animals: Animals, choice: Choice, preferences: Preferences, where: Vec, whim: float
) -> tuple[Vec, bool]:
    """A point to look about, and whether others sit there."""
    row, lists = choice.row, choice.neighbors
    position, luck = get(animals.position, row), (whim + 1) / 2
    if choice.is_told_to_land and (choice.tries < _TRIES_TO_GROUND or choice.tries % 8 < 4):
        spread = preferences.reach * min(_SEARCH_SHARE / 3 * (1 + choice.tries / _TRIES_TO_FLY_LOW), 1.0)
        return Vec(choice.home.x, choice.home.y, position.z) + level(where) * spread, False
    if luck < preferences.sociable and choice.is_airborne and has_sat(animals, row):
        return get(animals.seat, row) + level(where) * (preferences.reach * _SEARCH_SHARE / 2), True
    if luck < preferences.sociable and lists.counts[row] > 0:
        other = lists.rows[row * lists.width + int(luck / preferences.sociable * lists.counts[row])]
        if (
            animals.has_target[other]
            and length(get(animals.target, other) - position) > preferences.reach * _FIRST_TRIES_SHARE
        ):
            return get(animals.target, other), True
    # Far perches are seldom in sight, so it considers more of them, until it tires.
    far = max(_FIRST_TRIES_SHARE * (1 - choice.tries / _TRIES_TO_FLY_LOW), 0.0)
    way = (unit(level(where)) * far + limited(level(where), 1.0) * (1 - far)) * preferences.reach
    spot = position + way + Vec(0.0, 0.0, where.z * abs(where.z) * length(way) * preferences.steepest_sine)
    from_home = level(spot - choice.home)
    return spot - limited(from_home - limited(from_home, preferences.home_range), preferences.reach), False


@inline
def _kind(preferences: Preferences, luck: float) -> int:
    index = 0
    while preferences.limits[index + 1] <= luck * preferences.limits[-1] and index + 1 < len(
        preferences.kinds
    ):
        index += 1
    return preferences.kinds[index]


@inline
def _within_sight(around: Surroundings, position: Vec, spot: Vec, luck: float) -> Vec:
    """A point on the way to the spot, short of the first wall."""
    way = spot - position
    hit = earlier(
        sweep_walls(around.space.box, position, way, 0.0),
        sweep(around.bvh, position, way, 0.0, flagged(FOLIAGE)),
    )
    return spot if hit.share > 1 else position + way * (hit.share * math.sqrt(luck))


@inline
def _seat_near(
    choice: Choice,
    flier: Flier,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
    look: _Look,
) -> tuple[int, Vec, bool, bool]:
    """The perch's row or `NO_ROW`, where the feet go, whether it hangs there, and whether there is a seat."""
    waited = choice.tries >= (_TRIES_TO_WIDEN if choice.is_told_to_land else _TRIES_TO_GROUND)
    if preferences.likes_ceilings and not (waited and choice.tries % 4 == 3):
        feet, is_found = ceiling_above(around, look.spot, preferences.reach)
        if is_found or (look.is_indoors and not waited):
            return NO_ROW, feet, True, is_found
    afloat, is_water = water_below(around, look.spot, flier.length)
    if preferences.takes_water and is_water:
        return NO_ROW, afloat, False, True
    takes_ground, perch = preferences.is_liked[-1] and waited, NO_ROW
    # The perches that are nearest may all be out of reach, so the ground has its turns too.
    if preferences.limits[-1] > 0 and not (takes_ground and choice.tries % 4 >= 2):
        perch = nearest_free(perches, look.spot, look.search, look.kind)
    if perch != NO_ROW:
        kind = i64(perches.kinds[perch])
        return perch, get(perches.places, perch), kind == preferences.ceiling, preferences.is_liked[kind]
    feet, is_found = (
        ground_below(around, look.spot, preferences.reach, flier.length)
        if takes_ground
        else (look.spot, False)
    )
    return NO_ROW, feet, False, is_found


@shared
def next_trip(
    animals: Animals,
    choice: Choice,
    flier: Flier,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
) -> tuple[int, Vec, bool, Trip]:
    """One try: the perch's row or `NO_ROW`, the seat, whether it would hang, and a trip or `NO_TRIP`."""
    row, tries, tick, up = choice.row, choice.tries, animals.tick[0], around.space.up
    position, identity = get(animals.position, row), animals.ids[row]
    where, whims = (
        widen(random_vec(preferences.key, identity, tick)),
        widen(random_vec(preferences.key, identity, ~tick)),
    )
    spot, is_company = _spot(animals, choice, preferences, where, whims.x)
    spot = level(spot) if around.space.is_flat else spot
    search = preferences.reach * min(_SEARCH_SHARE * max(tries / _TRIES_TO_WIDEN, 1.0) ** 2, _WIDEST_SEARCH)
    is_under_a_roof = is_indoors(around, position, preferences.reach)
    if tries % 2 and (is_under_a_roof or around.space.is_flat or not is_in_bounds(around, spot, 0.0)):
        # In a small place, most points within its reach lie beyond the walls.
        spot = _within_sight(around, position, spot, (whims.z + 1) / 2)
    kind = ANY_KIND if is_company or preferences.limits[-1] == 0 else _kind(preferences, (whims.y + 1) / 2)
    look = _Look(spot, search / 3 if is_company else search, kind, is_under_a_roof)
    perch, feet, hangs, is_found = _seat_near(choice, flier, around, perches, preferences, look)
    goal = feet + seat_offset(around, flier, choice.size, hangs)
    distance = length(goal - position)
    is_any_slope = choice.is_airborne and (tries >= _TRIES_TO_STEEPEN or hangs)
    if not (
        is_found
        and distance > _LEAST_HOP * flier.length
        and (abs(dot(goal - position, up)) <= distance * preferences.steepest_sine or is_any_slope)
        and is_in_sight(around, flier, position, goal, hangs)
        and has_room(around, flier, feet, choice.size, hangs)
        and not sees_a_threat(around, goal)
    ):
        return NO_ROW, goal, hangs, NO_TRIP
    traffic = flier.traffic * (tries < _TRIES_TO_FLY_LOW and not is_under_a_roof)
    motion = motion_of(animals, row, NOTHING, up, hangs)
    journey = journey_to(motion, position, goal, get(animals.seat, row), choice.size, traffic)
    ways = 2 if tries < _TRIES_TO_WIDEN else 4
    return perch, goal, hangs, planned(around, flier, journey, narrow(Vec(where.z, whims.z, whims.y)), ways)


@shared
def next_steps(
    animals: Animals,
    choice: Choice,
    flier: Flier,
    around: Surroundings,
    perches: PerchArrays,
    held: int,
    chance: Vec,
) -> tuple[int, Vec, bool]:
    """A place nearby of the same kind that it can walk to, with footing all the way."""
    up, position = around.space.up, get(animals.position, choice.row)
    stroll, perch = STROLL * flier.length, row_held(perches, held)
    spot = position + Vec(np.float64(chance.y), chance.z * (1 - up.y), 0.0) * stroll
    if perch == NO_ROW:
        feet, is_found = ground_below(around, spot, stroll, flier.length)
    else:
        perch = nearest_free(perches, spot, stroll, i64(perches.kinds[perch]))
        feet, is_found = get(perches.places, max(perch, 0)), perch != NO_ROW
    goal = feet + up * (flier.foot_depth * choice.size)
    return perch, goal, is_found and can_walk_to(animals, choice, flier, around, feet)


@shared
def can_walk_to(animals: Animals, choice: Choice, flier: Flier, around: Surroundings, feet: Vec) -> bool:
    up, depth, position = around.space.up, flier.foot_depth * choice.size, get(animals.position, choice.row)
    goal = feet + up * depth
    way, rise = goal - position, dot(goal - position, up)
    is_found = has_room(around, flier, feet, choice.size, False) and not sees_a_threat(around, goal)
    for support in range(1, _SUPPORTS + 1 if is_found else 0):
        underfoot = position + way * (support / (_SUPPORTS + 1)) - up * depth
        is_found = is_found and (
            has_footing(around, underfoot, up, 0.15 * depth)
            or nearest_surface(around.bvh, underfoot, 0.15 * depth).measure < 0.15 * depth
        )
    is_found = is_found and abs(rise) < length(way - up * rise) / 2
    return is_found and rough_sweep(around.bvh, position, way, 0.7 * depth, 1.0).share > 1
