"""Sending a bird to one perch, so that it lands there at a given tick."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.directed import AT_ONCE
from teem.engine.native.marks import inline, shared
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import HALF, NOTHING, ONE, ZERO, Vec, f32, get, i64, length
from teem.habitat.perch_search import NO_PERCH, NOBODY, PerchArrays, row_of
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import Motion, Trip, get_trip, piloted, put_trip
from teem.locomotion.alighting.rules import CIRCLE, LAND, REST, ROAM, motion_of
from teem.locomotion.animals import Animals, has_target, is_due
from teem.routines.perching.bird import Birds, own_motion
from teem.routines.perching.choosing import Preferences
from teem.routines.perching.rules import set_out
from teem.routines.perching.trips import LONGEST_TRIP_S, journey_to, planned, seat_offset
from teem.routines.surroundings import Surroundings

# It leaves with this much time in hand, and then flies more slowly to use that up.
_SPARE_SHARE, _SPARE_S = 0.25, 0.3
_WAYS = 8
_SLOWEST_PACE, _HALVINGS = f32(0.02), 10


class Assignments(NamedTuple):
    perch: np.ndarray
    """The id of the perch that each is sent to, which is reserved for it."""
    due: np.ndarray
    held: np.ndarray
    """The id of the perch that each holds now."""


@shared
def _ticks_to_land(motion: Motion, trip: Trip, birds: Birds) -> int:
    habits, dt, ticks = birds.habits, f32(birds.flier.dt), 0
    while ticks * dt < LONGEST_TRIP_S and (
        length(motion.way) >= habits.touchdown or length(motion.velocity) > habits.touchdown_speed
    ):
        motion, trip = piloted(motion, trip, birds.flier.limits, NOTHING, dt)
        ticks += 1
    return ticks


@inline
def _paced(trip: Trip, pace: float) -> Trip:
    return Trip(trip.top, trip.slope, trip.turning_speed, trip.via_x, trip.via_y, pace)


@inline
def _keep_time(row: int, animals: Animals, birds: Birds, around: Surroundings, ticks_left: int) -> None:
    motion, trip = own_motion(row, animals, birds, around), get_trip(birds.bird.trip, row)
    slow, quick = _SLOWEST_PACE, ONE
    for _ in range(_HALVINGS):
        pace = (slow + quick) * HALF
        if _ticks_to_land(motion, _paced(trip, pace), birds) > ticks_left:
            slow = pace
        else:
            quick = pace
    put_trip(birds.bird.trip, row, _paced(trip, quick))


@shared
def _trip_to(
    row: int, animals: Animals, birds: Birds, around: Surroundings, feet: Vec, hangs: bool
) -> tuple[Trip, Vec, int]:
    """The trip, where the bird's center will be, and the ticks that it takes, or -1 where there is no way."""
    goal = feet + seat_offset(around, birds.flier, np.float64(birds.memory.stature[row]), hangs)
    journey = journey_to(
        motion_of(animals, row, NOTHING, around.space.up, hangs),
        get(animals.position, row),
        goal,
        get(animals.seat, row),
        birds.memory.stature[row],
        0.0,
    )
    chance = random_vec(birds.habits.key, animals.ids[row], animals.tick[0])
    trip = planned(around, birds.flier, journey, chance, _WAYS)
    return trip, goal, _ticks_to_land(journey.motion, trip, birds) if trip.top >= ZERO else -1


@inline
def seconds_to_land(row: int, animals: Animals, birds: Birds, around: Surroundings, feet: Vec) -> float:
    ticks = _trip_to(row, animals, birds, around, feet, False)[2]
    return ticks * birds.flier.dt * (1 + _SPARE_SHARE / 2) + _SPARE_S if ticks >= 0 else math.nan


@Rule
def send_to_perch(
    row: int,
    animals: Animals,
    birds: Birds,
    assigned: Assignments,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
) -> None:
    birds.memory.events[row] = 0
    if assigned.perch[row] == NO_PERCH or not is_due(animals, row, birds.habits.considering):
        return
    state, ticks_left = animals.state[row], assigned.due[row] - animals.tick[0]
    if assigned.held[row] == assigned.perch[row] and has_target(animals, row):
        if assigned.due[row] != AT_ONCE and REST < state < LAND:
            _keep_time(row, animals, birds, around, ticks_left)
        return
    is_ready = state == REST and clips.is_at_ease(birds.bird.act[row]) and not birds.bird.hangs[row]
    if not (state in (CIRCLE, ROAM) or is_ready):
        return
    perch = row_of(perches.ids, assigned.perch[row])
    hangs = i64(perches.kinds[perch]) == preferences.ceiling
    trip, goal, ticks = _trip_to(row, animals, birds, around, get(perches.places, perch), hangs)
    if ticks >= 0 and ticks_left <= ticks * (1 + _SPARE_SHARE) + _SPARE_S / birds.flier.dt:
        if assigned.held[row] != NO_PERCH:
            perches.holders[row_of(perches.ids, assigned.held[row])] = NOBODY
        assigned.held[row] = assigned.perch[row]
        put_trip(birds.bird.trip, row, trip)
        set_out(row, animals, birds, goal, hangs, perches, preferences, perch)
