"""What a perching bird decides at each tick."""

import enum
from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import NOTHING, ZERO, Vec, dot, f32, get, i64, length, level, narrow, put, unit
from teem.habitat.perches import NO_PERCH, Ledger
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import Motion, get_trip, is_descending, put_trip, time_left
from teem.locomotion.alighting.rules import (
    CIRCLE,
    FLY,
    GLIDE,
    LAND,
    REST,
    ROAM,
    TAKE_OFF,
    WALK,
    Bird,
    motion_of,
)
from teem.locomotion.animals import (
    Animals,
    get_posture,
    has_target,
    heading,
    is_due,
    left_of,
    turned,
    way_to_go,
)
from teem.routines.orders import FREEZE, NO_ORDER, SETTLE, WAIT
from teem.routines.perching import choosing
from teem.routines.perching.choosing import Choice, Preferences
from teem.routines.perching.trips import (
    Flier,
    into_the_wind,
    is_way_clear,
    journey_to,
    planned,
    seat_offset,
    up_from_feet,
)
from teem.routines.reserving import (
    GIVE_BACK,
    NOTHING_ASKED,
    TO_LAND,
    TO_WALK,
    Requests,
    claim_seat,
    has_won_seat,
)
from teem.routines.surroundings import Surroundings, has_footing, sees_a_threat

EVENTS = ("landed", "took_off", "gave_up")
_NO_EVENT, _LANDED, _TOOK_OFF, _GAVE_UP = range(len(EVENTS) + 1)

CONSIDERING_S = 0.1
# A glide shorter than this isn't begun.
_LEAST_GLIDE_S = 0.35
# After so many fruitless tries from a perch, it goes to look from the air.
_TRIES_TO_LEAVE = 150
_WAYS_AROUND = 8
# In times `CONSIDERING_S`: a landing has stalled, and any stage of a trip has.
_STALLED, _LATE = 30, 900
# A fright, in seconds, that is passed on is this much weaker, and one weaker than the least alarms nobody.
_ALARM_LOSS, _LEAST_ALARM = f32(0.08), f32(0.5)
# Chances a second.
_TURNING, _SHUFFLING, _STROLLING, _PECKING = 0.15, 0.03, 0.3, 0.7


class Mood(enum.IntEnum):
    """What a whole group wants: trips, to sit and stay, to fly near home or anywhere, or to gather."""

    TRIPS = 0
    SETTLE = 1
    WHEEL = 2
    ROAM = 3
    CLUSTER = 4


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
    neighbors: Lists


_NO_INTENT, _TO_FLY, _TO_HANG, _TO_WALK, _TO_FLEE, _TO_GIVE_UP = range(6)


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
def _enter(row: int, animals: Animals, memory: Memory, state: int, event: int) -> None:
    animals.state[row], memory.state_since[row], memory.events[row] = state, animals.tick[0], event


@inline
def _chance(row: int, animals: Animals, habits: Habits) -> Vec:
    return random_vec(habits.key, animals.ids[row], animals.tick[0])


@inline
def _is_held(row: int, birds: Birds) -> bool:
    return birds.habits.is_still or birds.memory.order[row] >= WAIT


@inline
def _wants_to_fly(row: int, animals: Animals, habits: Habits) -> bool:
    """Whether it wants to fly with the flock.

    Each bird has its own place in the order of coming down and of leaving.
    """
    is_felt = (random_vec(habits.key, animals.ids[row], -1).x + 1) / 2 < habits.mood[1]
    return habits.mood[0] != Mood.TRIPS.value and is_felt == (habits.mood[0] != Mood.SETTLE.value)


@inline
def _choice(row: int, animals: Animals, birds: Birds) -> Choice:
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
def _look_for_perch(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    ledger: Ledger,
    preferences: Preferences,
) -> None:
    perch, goal, hangs, trip = choosing.next_trip(
        animals, _choice(row, animals, birds), birds.flier, around, ledger, preferences
    )
    if trip.top >= ZERO:
        claim_seat(requests, row, TO_LAND, goal, GIVE_BACK if perch == NO_ROW else perch)
        birds.memory.intent[row] = _TO_HANG if hangs else _TO_FLY
        put_trip(birds.bird.trip, row, trip)


@inline
def _alarm(row: int, animals: Animals, memory: Memory, habits: Habits) -> Vec:
    """The fright that it catches from a neighbor, or zero."""
    lists, caught = memory.neighbors, NOTHING
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = lists.rows[slot]
        fright = get(memory.fright, other)
        if dot(fright, fright) > max(_LEAST_ALARM**2, dot(caught, caught)) and (
            length(get(animals.position, other) - get(animals.position, row)) < habits.alarm
        ):
            caught = fright
    return caught - unit(caught) * _ALARM_LOSS


@inline
def _across(edge: Vec, forward: Vec) -> Vec:
    """The way that a bird on an edge faces, which is the nearer of two."""
    return left_of(edge) * (f32(1) if dot(left_of(edge), forward) >= ZERO else f32(-1))


@inline
def _pass_time(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    ledger: Ledger,
    preferences: Preferences,
) -> None:
    bird, memory, habits, flier = birds
    chance, edge = _chance(row, animals, habits), get(memory.edge, row)
    per_s, is_open_ground = (chance.x + 1) / 2 / habits.considering_s, memory.is_on_open_ground[row] != 0
    is_open_ground = is_open_ground and habits.mood[0] == Mood.TRIPS.value
    stepping = _STROLLING if is_open_ground else _SHUFFLING
    if per_s < stepping and not (_is_held(row, birds) or bird.hangs[row]):
        choice = _choice(row, animals, birds)
        perch, goal, is_found = choosing.next_steps(
            animals, choice, flier, around, ledger, requests.perch[row], chance
        )
        if is_found:
            claim_seat(requests, row, TO_WALK, goal, NOTHING_ASKED if perch == NO_ROW else perch)
            memory.intent[row] = _TO_WALK
    elif per_s < stepping + _TURNING:
        forward, upwind = heading(animals, row), into_the_wind(flier)
        is_on_edge = dot(edge, edge) > ZERO
        facing = (
            _across(edge, forward * (chance.z + f32(0.6)) + upwind)
            if is_on_edge
            else unit(forward + upwind * f32(3))
        )
        swing = 0.3 if is_on_edge else 1.2 if around.space.up.y == 0 else 2.4
        put(bird.facing, row, turned(facing, chance.y * f32(swing)))
    elif per_s < stepping + _TURNING + _PECKING and is_open_ground:
        bird.wants_to_peck[row] = 1


@inline
def _on_foot(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    ledger: Ledger,
    preferences: Preferences,
) -> None:
    bird, memory, habits, _ = birds
    if animals.state[row] == WALK and _has_arrived(row, animals, habits):
        _enter(row, animals, memory, REST, _NO_EVENT)
    if not is_due(animals, row, habits.considering) or bird.act[row] == clips.LANDING:
        return
    alarm, overdue = _alarm(row, animals, memory, habits), animals.tick[0] - memory.leaves_at[row]
    is_free = memory.order[row] == NO_ORDER
    is_rested = overdue >= 0 and habits.mood[0] == Mood.TRIPS.value and is_free
    if overdue >= 0 or habits.mood[0] == Mood.CLUSTER.value:
        memory.was_seated[row] = 0
    if overdue >= 0 and not is_rested:
        # So that they don't all leave at once in the morning.
        memory.leaves_at[row] += i64(habits.rest * (_chance(row, animals, habits).y + 1)) + overdue
    is_restless = _wants_to_fly(row, animals, habits) and habits.mood[0] != Mood.SETTLE.value and is_free
    # One that hangs has to drop before it can look for a way.
    is_restless = (is_restless and not memory.was_seated[row]) or (is_rested and bird.hangs[row] != 0)
    if (
        is_rested
        and overdue < habits.considering
        and (_chance(row, animals, habits).z + 1) / 2 < habits.wheeling
    ):
        is_restless, memory.leaves_at[row] = True, animals.tick[0] + i64(habits.circle)
    is_lost = (is_rested and overdue > _TRIES_TO_LEAVE * habits.considering) or (
        animals.state[row] == WALK
        and animals.tick[0] - memory.state_since[row] > _TRIES_TO_LEAVE * habits.considering
    )
    has_cause = (dot(alarm, alarm) > ZERO or is_lost or is_restless) and not _is_held(row, birds)
    if has_cause or _has_lost_footing(row, animals, birds, requests, around):
        requests.asked[row], memory.intent[row] = GIVE_BACK, _TO_FLEE
        put(memory.alarm, row, alarm)
    elif animals.state[row] == REST and bird.act[row] == clips.IDLE:
        if is_rested and not habits.is_still:
            _look_for_perch(row, animals, birds, requests, around, ledger, preferences)
        elif memory.order[row] != FREEZE:
            _pass_time(row, animals, birds, requests, around, ledger, preferences)


@inline
def _has_lost_footing(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings
) -> bool:
    """Whether the bare floor or ceiling that it has chosen has gone, or begun to move."""
    if requests.perch[row] != NO_PERCH or not has_target(animals, row):
        return False
    hangs, size = birds.bird.hangs[row], np.float64(birds.memory.stature[row])
    feet = get(animals.target, row) - seat_offset(around, birds.flier, size, hangs)
    return not has_footing(around, feet, up_from_feet(around, hangs), 0.1 * birds.flier.foot_depth)


@inline
def own_motion(row: int, animals: Animals, birds: Birds, around: Surroundings) -> Motion:
    return motion_of(animals, row, way_to_go(animals, row), around.space.up, birds.bird.hangs[row])


@inline
def _has_arrived(row: int, animals: Animals, habits: Habits) -> bool:
    return (
        length(way_to_go(animals, row)) < habits.touchdown
        and length(get(animals.velocity, row)) <= habits.touchdown_speed
    )


@inline
def _check_the_way(
    row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings
) -> None:
    """Go around what is in the way, or else give the perch up for another."""
    bird, memory, habits, flier = birds
    goal, trip = get(animals.target, row), get_trip(bird.trip, row)
    journey = journey_to(
        own_motion(row, animals, birds, around),
        get(animals.position, row),
        goal,
        get(animals.seat, row),
        memory.stature[row],
        0.0,
    )
    is_safe = not (sees_a_threat(around, goal) or _has_lost_footing(row, animals, birds, requests, around))
    is_late = animals.tick[0] - memory.state_since[row] > _LATE * habits.considering
    if is_safe and not is_late:
        if is_way_clear(around, flier, journey, trip):
            return
        trip = planned(around, flier, journey, _chance(row, animals, habits), _WAYS_AROUND)
        if trip.top >= ZERO:
            put_trip(bird.trip, row, trip)
            if animals.state[row] == GLIDE and trip.top > -dot(journey.motion.way, journey.motion.side):
                _enter(row, animals, memory, FLY, _NO_EVENT)
            return
    requests.asked[row], memory.intent[row] = GIVE_BACK, _TO_GIVE_UP


@inline
def _on_a_trip(row: int, animals: Animals, birds: Birds, requests: Requests, around: Surroundings) -> None:
    bird, memory, habits, flier = birds
    state, motion, trip = (
        animals.state[row],
        own_motion(row, animals, birds, around),
        get_trip(bird.trip, row),
    )
    left = time_left(motion, trip, flier.limits)
    if state == TAKE_OFF:
        if bird.act[row] == clips.FLAP:
            _enter(row, animals, memory, FLY, _NO_EVENT)
    elif state == LAND:
        is_footed = (
            bird.act[row] == clips.LANDING
            and get_posture(animals.posture, row).phase > clips.TOUCHDOWN_PHASE - 0.05
        )
        if is_footed and _has_arrived(row, animals, habits):
            _enter(row, animals, memory, REST, _LANDED)
            _settle(row, animals, birds)
            return
    elif left < habits.flaring_s:
        _enter(row, animals, memory, LAND, _NO_EVENT)
    elif state == FLY and left > habits.flaring_s + _LEAST_GLIDE_S and is_descending(motion, trip):
        _enter(row, animals, memory, GLIDE, _NO_EVENT)
    # It is too late to go around, unless the landing has stalled.
    is_committed = state == LAND and animals.tick[0] - memory.state_since[row] < _STALLED * habits.considering
    if is_due(animals, row, habits.looking) and state != TAKE_OFF and not is_committed:
        _check_the_way(row, animals, birds, requests, around)


@inline
def _settle(row: int, animals: Animals, birds: Birds) -> None:
    bird, memory, habits, _ = birds
    more = (habits.longest_rest - habits.shortest_rest) * (_chance(row, animals, habits).y + 1) / 2
    memory.leaves_at[row] = animals.tick[0] + int(habits.shortest_rest + more)
    put(bird.facing, row, _across(get(memory.edge, row), heading(animals, row)))


@inline
def _aloft(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    ledger: Ledger,
    preferences: Preferences,
) -> None:
    memory, habits, tick = birds.memory, birds.habits, animals.tick[0]
    birds.bird.hangs[row] = memory.was_seated[row] = 0
    state = ROAM if habits.mood[0] == Mood.ROAM.value else CIRCLE
    if animals.state[row] != state:
        _enter(row, animals, memory, state, _NO_EVENT)
    has_lost_perch = memory.state_since[row] >= tick and length(get(memory.fright, row)) == ZERO
    stays_up = memory.order[row] >= WAIT or (
        memory.order[row] != SETTLE
        and habits.mood[0] != Mood.TRIPS.value
        and (habits.mood[0] != Mood.SETTLE.value or _wants_to_fly(row, animals, habits))
    )
    if has_lost_perch or stays_up:
        memory.leaves_at[row] = tick
    elif tick >= memory.leaves_at[row] and is_due(animals, row, habits.considering):
        _look_for_perch(row, animals, birds, requests, around, ledger, preferences)


@Rule
def decide(
    row: int,
    animals: Animals,
    birds: Birds,
    requests: Requests,
    around: Surroundings,
    ledger: Ledger,
    preferences: Preferences,
) -> None:
    bird, memory, habits, _ = birds
    requests.asked[row], memory.intent[row], memory.events[row] = NOTHING_ASKED, _NO_INTENT, _NO_EVENT
    state = animals.state[row]
    if memory.state_since[row] < 0:
        memory.state_since[row] = memory.leaves_at[row] = animals.tick[0]
        if state == REST:
            _note_perch(row, memory, ledger, preferences, choosing.row_held(ledger, requests.perch[row]))
            _settle(row, animals, birds)
            memory.was_seated[row] = 1
    if state in (REST, WALK):
        _on_foot(row, animals, birds, requests, around, ledger, preferences)
    elif has_target(animals, row):
        _on_a_trip(row, animals, birds, requests, around)
    elif state not in (CIRCLE, ROAM):
        if bird.act[row] == clips.FLAP:
            is_flushed = length(get(memory.fright, row)) > ZERO or memory.leaves_at[row] > animals.tick[0]
            wait = habits.circle * (1 + 0.3 * _chance(row, animals, habits).x) * is_flushed
            memory.leaves_at[row] = animals.tick[0] + int(wait)
            _enter(row, animals, memory, CIRCLE, _NO_EVENT)
    else:
        _aloft(row, animals, birds, requests, around, ledger, preferences)


@inline
def _note_perch(row: int, memory: Memory, ledger: Ledger, preferences: Preferences, perch: int) -> None:
    is_open_ground = preferences.is_open_ground[-1 if perch == NO_ROW else i64(ledger.kinds[perch])]
    memory.is_on_open_ground[row] = is_open_ground
    put(
        memory.edge,
        row,
        NOTHING if is_open_ground or not preferences.has_edges else choosing.edge_at(ledger, perch),
    )


@inline
def _head_for(
    row: int,
    animals: Animals,
    memory: Memory,
    goal: Vec,
    ledger: Ledger,
    preferences: Preferences,
    perch: int,
) -> None:
    from_seat = length(get(animals.seat, row) - get(animals.position, row))
    if animals.is_tucked[row] and length(way_to_go(animals, row)) < from_seat:
        put(animals.seat, row, get(animals.target, row))
    put(animals.target, row, goal)
    animals.has_target[row] = 1
    _note_perch(row, memory, ledger, preferences, perch)


@inline
def set_out(
    row: int,
    animals: Animals,
    birds: Birds,
    goal: Vec,
    hangs: bool,
    ledger: Ledger,
    preferences: Preferences,
    perch: int,
) -> None:
    is_seated, birds.bird.hangs[row], birds.memory.was_seated[row] = (
        animals.state[row] in (REST, WALK),
        hangs,
        0,
    )
    _head_for(row, animals, birds.memory, goal, ledger, preferences, perch)
    put(birds.bird.facing, row, NOTHING)
    _enter(row, animals, birds.memory, TAKE_OFF if is_seated else FLY, _TOOK_OFF if is_seated else _NO_EVENT)


@Rule
def commit(
    row: int, animals: Animals, birds: Birds, requests: Requests, ledger: Ledger, preferences: Preferences
) -> None:
    bird, memory, _, _ = birds
    intent, perch, position = memory.intent[row], max(requests.asked[row], NO_ROW), get(animals.position, row)
    if intent == _NO_INTENT or (intent < _TO_FLEE and not has_won_seat(requests, ledger, row)):
        return
    seat = get(requests.seat, row)
    if intent == _TO_FLEE:
        animals.has_target[row] = 0
        put(memory.fright, row, get(memory.alarm, row))
        _enter(row, animals, memory, TAKE_OFF, _TOOK_OFF)
    elif intent == _TO_GIVE_UP:
        animals.has_target[row], memory.leaves_at[row] = 0, animals.tick[0]
        _enter(row, animals, memory, CIRCLE, _GAVE_UP)
    elif intent == _TO_WALK:
        _head_for(row, animals, memory, seat, ledger, preferences, perch)
        edge, ahead = get(memory.edge, row), unit(level(narrow(seat - position)))
        put(bird.facing, row, _across(edge, heading(animals, row)) if dot(edge, edge) > ZERO else ahead)
        _enter(row, animals, memory, WALK, _NO_EVENT)
    else:
        set_out(row, animals, birds, seat, intent == _TO_HANG, ledger, preferences, perch)
