"""What a perching bird knows and wants, and the questions that it asks both on foot and on the wing."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.seek_destination import Destinations
from teem.behaviors.unease import Unease, dares
from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import ZERO, Vec, dot, f32, get, length, put
from teem.habitat.perch_search import NO_PERCH, PerchArrays
from teem.locomotion.alighting.piloting import Motion, put_trip
from teem.locomotion.alighting.rules import (
    CIRCLE,
    ROAM,
    Bird,
    motion_of,
)
from teem.locomotion.animals import (
    Animals,
    has_target,
    heading,
    left_of,
    way_to_go,
)
from teem.routines.orders import SETTLE
from teem.routines.perching import choosing
from teem.routines.perching.choosing import Choice, Preferences
from teem.routines.perching.trips import (
    Flier,
    seat_offset,
    up_from_feet,
)
from teem.routines.reserving import (
    GIVE_BACK,
    TO_LAND,
    Requests,
    claim_seat,
)
from teem.routines.surroundings import Surroundings, has_footing, sees_a_threat, water_below

EVENTS = ("landed", "took_off", "gave_up")
NO_EVENT, LANDED, TOOK_OFF, GAVE_UP = range(len(EVENTS) + 1)

CONSIDERING_S = 0.1
NO_INTENT, MEANS_TO_FLY, MEANS_TO_HANG, MEANS_TO_WALK, MEANS_TO_FLEE, MEANS_TO_GIVE_UP = range(6)


ON_TRIPS, SETTLING, WHEELING, ROAMING, CLUSTERING = range(5)
"""What a whole group wants: trips, to sit and stay, to fly near home or anywhere, or to gather."""


class Memory(NamedTuple):
    """The columns that a bird decides by."""

    state_since: np.ndarray
    leaves_at: np.ndarray
    """The tick from which it looks for another perch."""
    edge: np.ndarray
    """The direction of the wire or rim that it sits on, or zero."""
    is_on_open_ground: np.ndarray
    was_seated: np.ndarray
    """Set during the rest that it started with, which it doesn't cut short for the flock's sake."""
    stature: np.ndarray
    order: np.ndarray
    fright: np.ndarray
    home: np.ndarray
    # The rest is scratch, for what other rows must not see until all have decided.
    alarm: np.ndarray
    intent: np.ndarray
    events: np.ndarray
    planned: np.ndarray
    """A trip that takes the place of its present one if the seat is granted."""
    neighbors: Lists
    destinations: Destinations
    unease: Unease


class Habits(NamedTuple):
    """The routine's settings, as its rules use them. Times without a unit are in ticks."""

    key: np.uint64
    mood: np.ndarray
    """A `Mood`, and the share of the group that feels it so far."""
    wheeling: float
    considering: int
    looking: int
    considering_s: float
    rest: float
    shortest_rest: float
    longest_rest: float
    circle: float
    is_still: bool
    alarm: float
    flaring_s: float
    touchdown: float
    touchdown_speed: float


class Birds(NamedTuple):
    bird: Bird
    memory: Memory
    habits: Habits
    flier: Flier


@inline
def enter(row: int, animals: Animals, memory: Memory, state: int, event: int) -> None:
    animals.state[row], memory.state_since[row], memory.events[row] = state, animals.tick[0], event


@inline
def chance_of(row: int, animals: Animals, habits: Habits) -> Vec:
    return random_vec(habits.key, animals.ids[row], animals.tick[0])


@inline
def wants_to_fly(row: int, animals: Animals, habits: Habits) -> bool:
    """Whether it wants to fly with the flock.

    Each bird has its own place in the order of coming down and of leaving.
    """
    is_felt = (random_vec(habits.key, animals.ids[row], -1).x + 1) / 2 < habits.mood[1]
    return habits.mood[0] != ON_TRIPS and is_felt == (habits.mood[0] != SETTLING)


@inline
def choice_of(row: int, animals: Animals, birds: Birds) -> Choice:
    memory = birds.memory
    tries = max(animals.tick[0] - memory.leaves_at[row], 0) // birds.habits.considering
    return Choice(
        row,
        tries,
        animals.state[row] in (CIRCLE, ROAM),
        memory.order[row] == SETTLE,
        np.float64(memory.stature[row]),
        get(memory.home, row),
        memory.neighbors,
    )


@inline
def is_safe_at(row: int, birds: Birds, around: Surroundings, place: Vec) -> bool:
    period = around.space.box.period
    return not sees_a_threat(around, place) and dares(around.threats, birds.memory.unease, row, place, period)


@inline
def look_for_perch(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    perches: PerchArrays,
    preferences: Preferences,
) -> None:
    perch, goal, hangs, trip = choosing.next_trip(
        animals, choice_of(row, animals, birds), birds.flier, around, perches, preferences
    )
    if trip.top >= ZERO and is_safe_at(row, birds, around, goal):
        claim_seat(requests, row, TO_LAND, goal, GIVE_BACK if perch == NO_ROW else perch)
        birds.memory.intent[row] = MEANS_TO_HANG if hangs else MEANS_TO_FLY
        put_trip(birds.memory.planned, row, trip)


@inline
def across(edge: Vec, forward: Vec) -> Vec:
    """The way that a bird on an edge faces, which is the nearer of two."""
    return left_of(edge) * (f32(1) if dot(left_of(edge), forward) >= ZERO else f32(-1))


@inline
def has_lost_footing(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings
) -> bool:
    """Whether the bare floor, ceiling or water that it has chosen has gone, or begun to move."""
    birds.bird.is_afloat[row] = 0
    if requests.perch[row] != NO_PERCH or not has_target(animals, row):
        return False
    hangs, size = birds.bird.hangs[row], np.float64(birds.memory.stature[row])
    feet = get(animals.target, row) - seat_offset(around, birds.flier, size, hangs)
    within, (surface, is_water) = 0.1 * birds.flier.foot_depth, water_below(around, feet, 0.0)
    birds.bird.is_afloat[row] = is_water and abs(feet.z - surface.z) < within
    return not (birds.bird.is_afloat[row] or has_footing(around, feet, up_from_feet(around, hangs), within))


@inline
def own_motion(row: int, animals: Animals, birds: Birds, around: Surroundings) -> Motion:
    return motion_of(animals, row, way_to_go(animals, row), around.space.up, birds.bird.hangs[row])


@inline
def has_arrived(row: int, animals: Animals, habits: Habits) -> bool:
    return (
        length(way_to_go(animals, row)) < habits.touchdown
        and length(get(animals.velocity, row)) <= habits.touchdown_speed
    )


@inline
def settle(row: int, animals: Animals, birds: Birds) -> None:
    bird, memory, habits, _ = birds
    more = (habits.longest_rest - habits.shortest_rest) * (chance_of(row, animals, habits).y + 1) / 2
    memory.leaves_at[row] = animals.tick[0] + int(habits.shortest_rest + more)
    put(bird.facing, row, across(get(memory.edge, row), heading(animals, row)))
