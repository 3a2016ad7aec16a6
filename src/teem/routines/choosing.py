"""Where a perching bird goes next, on the wing or on foot."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.avoid_threats import is_threatened
from teem.engine.bvh_queries import glance, nearest_surface
from teem.engine.compiler import inline, shared
from teem.engine.neighbors import Lists
from teem.engine.random import random_vec
from teem.engine.table import NO_ROW
from teem.engine.vectors import (
    NOTHING,
    Vec,
    clamp,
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
from teem.habitat.ground import levels
from teem.habitat.perches import ANY_KIND, NO_PERCH, Ledger, nearest_free, row_of
from teem.locomotion.alighting import motion_of
from teem.locomotion.animals import Animals, has_sat
from teem.locomotion.piloting import Trip
from teem.routines.surroundings import Surroundings, ground_below
from teem.routines.trips import NO_TRIP, Flier, errand_to, has_room, is_in_sight, planned

GROUND = "ground"
"""Stands among the kinds of perch for bare ground, which needs no reservation."""

# It looks for a perch within this share of its reach about a random point.
_SEARCH_SHARE = 0.15
# The longer it finds nothing, the less it asks. From these many tries on, it searches ever more widely,
# flies lower than the traffic, takes any slope from the air, and takes the ground.
_TRIES_TO_WIDEN, _TRIES_TO_FLY_LOW, _TRIES_TO_STEEPEN, _TRIES_TO_GROUND = 20, 60, 50, 100
_WIDEST_SEARCH = 3.0
_FIRST_TRIES_SHARE = 0.3
# In body lengths: the shortest flight, and a walk.
_LEAST_HOP, _STROLL = 4.0, 4.0
_SUPPORTS = 4
# Perches this many meters apart at the most, and in this straight a row, lie along one edge.
_EDGE_GAP_M, _EDGE_COSINE = 3.0, 0.95


class Tastes(NamedTuple):
    key: np.uint64
    limits: np.ndarray
    kinds: np.ndarray
    """The running sum of its likings from 0, and the codes of those kinds."""
    is_liked: np.ndarray
    is_open_ground: np.ndarray
    """By code, and last for `GROUND`."""
    reach: float
    home_range: float
    steepest_sine: float
    sociable: float


class Choice(NamedTuple):
    """Who is choosing."""

    row: int
    tries: int
    is_airborne: bool
    size: float
    home: Vec
    neighbors: Lists


@inline
def row_held(ledger: Ledger, perch: int) -> int:
    return NO_ROW if perch == NO_PERCH else row_of(ledger.ids, perch)


@inline
def edge_at(ledger: Ledger, perch: int) -> Vec:
    """The level direction of the wire, ridge or rim there, or zero. Its perches are listed in order."""
    for middle in (perch, perch + 1, perch - 1):
        if perch != NO_ROW and 0 < middle < len(ledger.ids) - 1:
            here = get(ledger.places, middle)
            before = level(here - get(ledger.places, middle - 1))
            after = level(get(ledger.places, middle + 1) - here)
            is_close = max(length(before), length(after)) < _EDGE_GAP_M
            if is_close and dot(unit(before), unit(after)) > _EDGE_COSINE:
                return narrow(unit(before + after))
    return NOTHING


@inline
def _spot(animals: Animals, choice: Choice, tastes: Tastes, where: Vec, whim: float) -> tuple[Vec, bool]:
    """A point to look about, and whether others sit there."""
    row, lists = choice.row, choice.neighbors
    position, luck = get(animals.position, row), (whim + 1) / 2
    if luck < tastes.sociable and choice.is_airborne and has_sat(animals, row):
        return get(animals.seat, row) + level(where) * (tastes.reach * _SEARCH_SHARE / 2), True
    if luck < tastes.sociable and lists.counts[row] > 0:
        other = lists.rows[row * lists.width + int(luck / tastes.sociable * lists.counts[row])]
        if (
            animals.has_target[other]
            and length(get(animals.target, other) - position) > tastes.reach * _FIRST_TRIES_SHARE
        ):
            return get(animals.target, other), True
    # Far perches are seldom in sight, so it considers more of them, until it tires.
    far = max(_FIRST_TRIES_SHARE * (1 - choice.tries / _TRIES_TO_FLY_LOW), 0.0)
    way = (unit(level(where)) * far + limited(level(where), 1.0) * (1 - far)) * tastes.reach
    spot = position + way + Vec(0.0, 0.0, where.z * abs(where.z) * length(way) * tastes.steepest_sine)
    from_home = level(spot - choice.home)
    return spot - limited(from_home - limited(from_home, tastes.home_range), tastes.reach), False


@inline
def _kind(tastes: Tastes, luck: float) -> int:
    index = 0
    while tastes.limits[index + 1] <= luck * tastes.limits[-1] and index + 1 < len(tastes.kinds):
        index += 1
    return tastes.kinds[index]


@shared
def next_trip(
    animals: Animals, choice: Choice, flier: Flier, around: Surroundings, ledger: Ledger, tastes: Tastes
) -> tuple[int, Vec, Trip]:
    """One try: the perch's row or `NO_ROW` for the ground, where it would sit, and the trip or `NO_TRIP`."""
    row, tries, tick = choice.row, choice.tries, animals.tick[0]
    position, identity = get(animals.position, row), animals.ids[row]
    where, whims = (
        widen(random_vec(tastes.key, identity, tick)),
        widen(random_vec(tastes.key, identity, ~tick)),
    )
    spot, is_company = _spot(animals, choice, tastes, where, whims.x)
    search = tastes.reach * min(_SEARCH_SHARE * max(tries / _TRIES_TO_WIDEN, 1.0) ** 2, _WIDEST_SEARCH)
    perch = NO_ROW
    if tastes.limits[-1] > 0:
        kind = _kind(tastes, (whims.y + 1) / 2)
        perch = nearest_free(
            ledger, spot, search / 3 if is_company else search, ANY_KIND if is_company else kind
        )
    if perch != NO_ROW:
        feet, is_found = get(ledger.places, perch), tastes.is_liked[ledger.kinds[perch]]
    else:
        is_found = tastes.is_liked[-1] and tries >= _TRIES_TO_GROUND
        feet, is_found = ground_below(around, spot, tastes.reach, flier.length) if is_found else (spot, False)
    goal = feet + Vec(0.0, 0.0, flier.foot_depth * choice.size)
    distance = length(goal - position)
    is_any_slope = choice.is_airborne and tries >= _TRIES_TO_STEEPEN
    if not (
        is_found
        and distance > _LEAST_HOP * flier.length
        and (abs(goal.z - position.z) <= distance * tastes.steepest_sine or is_any_slope)
        and not is_threatened(around.threats, goal, around.space.box.period)
        and is_in_sight(around, flier, position, goal)
        and has_room(around, flier, feet, choice.size)
    ):
        return NO_ROW, goal, NO_TRIP
    traffic = flier.traffic * (tries < _TRIES_TO_FLY_LOW)
    errand = errand_to(
        motion_of(animals, row, NOTHING), position, goal, get(animals.seat, row), choice.size, traffic
    )
    ways = 2 if tries < _TRIES_TO_WIDEN else 4
    return perch, goal, planned(around, flier, errand, narrow(Vec(where.z, whims.z, whims.y)), ways)


@inline
def _has_footing(around: Surroundings, feet: Vec, within: float) -> bool:
    ground = around.space.ground
    if ground.exists and abs(feet.z - levels(ground, feet.x, feet.y)[0]) < within:
        return True
    return nearest_surface(around.bvh, feet, within).measure < within


@shared
def next_steps(
    animals: Animals,
    choice: Choice,
    flier: Flier,
    around: Surroundings,
    ledger: Ledger,
    held: int,
    chance: Vec,
) -> tuple[int, Vec, bool]:
    """A place nearby of the same kind that it can walk to, with footing all the way and nobody in it."""
    row, lists, depth = choice.row, choice.neighbors, flier.foot_depth * choice.size
    position, stroll, perch = get(animals.position, row), _STROLL * flier.length, row_held(ledger, held)
    spot = position + Vec(np.float64(chance.y), np.float64(chance.z), 0.0) * stroll
    if perch == NO_ROW:
        feet, is_found = ground_below(around, spot, stroll, flier.length)
    else:
        perch = nearest_free(ledger, spot, stroll, i64(ledger.kinds[perch]))
        feet, is_found = get(ledger.places, max(perch, 0)), perch != NO_ROW
    goal = feet + Vec(0.0, 0.0, depth)
    way = goal - position
    is_found = is_found and has_room(around, flier, feet, choice.size)
    for support in range(1, _SUPPORTS + 1 if is_found else 0):
        underfoot = position + way * (support / (_SUPPORTS + 1)) - Vec(0.0, 0.0, depth)
        is_found = is_found and _has_footing(around, underfoot, 0.15 * depth)
    for slot in range(row * lists.width, row * lists.width + (lists.counts[row] if is_found else 0)):
        other = get(animals.position, lists.rows[slot]) - position
        along = clamp(dot(other, way) / (dot(way, way) + 1e-12), 0.0, 1.0)
        is_found = is_found and length(other - way * along) > flier.length
    is_found = is_found and abs(way.z) < math.hypot(way.x, way.y) / 2
    return perch, goal, is_found and glance(around.bvh, position, way, 0.7 * depth, 1.0).share > 1
