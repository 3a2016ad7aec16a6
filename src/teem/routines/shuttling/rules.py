"""What a helicopter's pilot decides at each tick."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import Vec, dot, get, length, limited, put, widen
from teem.habitat.perch_search import NO_PERCH, PerchArrays
from teem.locomotion.animals import Animals, get_posture, has_target, heading, is_due
from teem.locomotion.rotors import rules as rotors
from teem.locomotion.rotors.airspace import OVER_A_PAD
from teem.locomotion.rotors.rules import (
    CIRCLE,
    CLIMB,
    CRUISE,
    DESCEND,
    HOVER,
    REST,
    SPIN_DOWN,
    SPIN_UP,
    Craft,
    Handling,
    lead_of,
)
from teem.routines.reserving import GIVE_BACK, NOTHING_ASKED, Requests, is_granted
from teem.routines.shuttling.tower import is_obstructed

EVENTS = ("landed", "took_off", "gave_up")
_NO_EVENT, _LANDED, _TOOK_OFF, _GAVE_UP = range(len(EVENTS) + 1)
# The tower's answers, other than the row of a pad.
NO_ANSWER, GET_READY, WAIT_IN_A_CIRCLE = -1, -2, -3

# As shares of its radius: how near a leg's end the next begins, a touchdown, and a pad that has moved.
_NEARLY, _TOUCHDOWN, ASTRAY = 0.02, 0.0002, 0.1
_NEARLY_STOPPED_S = 0.1
_ON_COURSE_COSINE = 0.97


class Memory(NamedTuple):
    """The columns that a pilot decides by."""

    state_since: np.ndarray
    leaves_at: np.ndarray
    berth: np.ndarray
    """Where its route ends."""
    rotor_radius: np.ndarray
    size: np.ndarray
    contacts: np.ndarray
    contacts_seen: np.ndarray
    # The rest is scratch.
    calls: np.ndarray
    answers: np.ndarray
    events: np.ndarray


class Habits(NamedTuple):
    """The routine's settings, as its rules use them. Times are in ticks."""

    key: np.uint64
    calling: int
    looking: int
    patience: int
    rest: float
    foot_depth: float


class Pilots(NamedTuple):
    craft: Craft
    memory: Memory
    habits: Habits
    handling: Handling


@inline
def _enter(row: int, animals: Animals, memory: Memory, stage: int) -> None:
    animals.state[row], memory.state_since[row] = stage, animals.tick[0]


@inline
def _start_resting(row: int, animals: Animals, pilots: Pilots) -> None:
    craft, memory, habits, _ = pilots
    share = 1 + 0.8 * random_vec(habits.key, animals.ids[row], animals.tick[0]).x
    craft.spin[row], memory.leaves_at[row] = 0, animals.tick[0] + int(habits.rest * share)
    _enter(row, animals, memory, REST)


@inline
def _start_spinning_down(row: int, animals: Animals, pilots: Pilots) -> None:
    craft, memory, _, handling = pilots
    phase = get_posture(animals.posture, row).phase
    turns = handling.beat * handling.spin_down_s / 2
    craft.last_turns[row] = max(np.rint(turns + phase), 1) - phase
    _enter(row, animals, memory, SPIN_DOWN)


@Rule
def call_tower(row: int, animals: Animals, pilots: Pilots) -> None:
    """Note where it is for the tower, and whether it has a request."""
    craft, memory, habits, handling = pilots
    stage, radius = animals.state[row], handling.radius * memory.size[row]
    memory.rotor_radius[row], memory.answers[row], memory.events[row] = radius, NO_ANSWER, _NO_EVENT
    if memory.state_since[row] < 0:
        memory.state_since[row] = animals.tick[0]
        if stage == REST:
            _start_resting(row, animals, pilots)
    if rotors.is_on_pad(stage):
        put(animals.seat, row, get(animals.position, row))
    if stage == HOVER:
        put(craft.aim, row, lead_of(animals, row) + rotors.stopping_way(get(craft.push, row), handling))
        craft.ring[row] = 0
    is_ready = (
        (stage == REST and animals.tick[0] >= memory.leaves_at[row])
        or (stage == SPIN_UP and craft.spin[row] >= 1)
        or (stage == HOVER and length(get(craft.aim, row) - get(animals.position, row)) < _NEARLY * radius)
        or stage == CIRCLE
    )
    memory.calls[row] = is_ready and is_due(animals, row, habits.calling)


@inline
def _is_blocked(row: int, animals: Animals, pilots: Pilots, bvh: np.ndarray) -> bool:
    """Whether its pad has moved, or something has come into the way there."""
    craft, memory, habits, handling = pilots
    stage, position, radius = animals.state[row], get(animals.position, row), memory.rotor_radius[row]
    lift = Vec(0.0, 0.0, OVER_A_PAD * radius - habits.foot_depth * memory.size[row])
    ahead = rotors.stopping_way(get(craft.push, row), handling) * 1.5 + (lead_of(animals, row) - position) * 2
    if memory.contacts[row] != memory.contacts_seen[row]:
        return True
    if has_target(animals, row):
        berth = get(memory.berth, row)
        start = position if stage == DESCEND else get(craft.corner, row)
        if length(get(animals.target, row) - berth) > ASTRAY * radius or is_obstructed(
            bvh, start if start.z > berth.z + lift.z else berth + lift, berth + lift, radius
        ):
            return True
    if stage == CLIMB:
        top = get(craft.aim, row)
        return is_obstructed(bvh, position + limited(top - position, lift.z), top, radius)
    if stage == CRUISE:
        ahead = limited(ahead, length(get(craft.aim, row) - position))
    # On a circle, the room that was cleared reaches only a little way along the tangent.
    ahead = limited(ahead, craft.ring[row] / 2) if stage == CIRCLE else ahead
    return stage != DESCEND and is_obstructed(bvh, position, position + ahead, radius)


@inline
def _fly_on(row: int, animals: Animals, pilots: Pilots) -> None:
    craft, memory, _, handling = pilots
    stage, radius = animals.state[row], memory.rotor_radius[row]
    position, aim = get(animals.position, row), get(craft.aim, row)
    is_slow = length(get(craft.push, row)) < handling.acceleration * _NEARLY_STOPPED_S
    is_there = is_slow and length(aim - lead_of(animals, row)) < _NEARLY * radius
    if stage == CLIMB and is_there:
        is_on_course = (
            dot(rotors.course_of(animals, craft, row), widen(heading(animals, row))) > _ON_COURSE_COSINE
        )
        if is_on_course or length(get(craft.corner, row) - aim) < radius:
            put(craft.aim, row, get(craft.corner, row))
            _enter(row, animals, memory, CIRCLE if craft.ring[row] > 0 else CRUISE)
    elif stage == CRUISE and is_there and not has_target(animals, row):
        _enter(row, animals, memory, HOVER)
    elif stage == CRUISE and is_there:
        put(craft.aim, row, get(memory.berth, row))
        put(animals.seat, row, get(memory.berth, row))
        _enter(row, animals, memory, DESCEND)
    elif stage == DESCEND:
        put(craft.aim, row, get(animals.target, row))
        if length(get(animals.target, row) - position) < _TOUCHDOWN * radius:
            memory.events[row] = _LANDED
            _start_spinning_down(row, animals, pilots)


@Rule
def decide(row: int, animals: Animals, pilots: Pilots, requests: Requests, bvh: np.ndarray) -> None:
    craft, memory, habits, _ = pilots
    stage, answer = animals.state[row], memory.answers[row]
    requests.asked[row] = GIVE_BACK if answer == WAIT_IN_A_CIRCLE else max(answer, NOTHING_ASKED)
    if answer == GET_READY:
        _enter(row, animals, memory, SPIN_UP if stage == REST else HOVER)
    elif answer != NO_ANSWER:
        # One that leaves its pad for a circle has no target any more.
        memory.contacts_seen[row], animals.has_target[row] = memory.contacts[row], 0
        memory.events[row] = _NO_EVENT if requests.perch[row] == NO_PERCH else _TOOK_OFF
        _enter(row, animals, memory, CLIMB)
    elif stage == SPIN_UP and craft.spin[row] >= 1:
        if requests.perch[row] == NO_PERCH:
            put(craft.aim, row, get(animals.position, row))
            _enter(row, animals, memory, HOVER)
        elif animals.tick[0] - memory.state_since[row] > habits.patience:
            _start_spinning_down(row, animals, pilots)
    elif stage == SPIN_DOWN and craft.spin[row] <= 0:
        _start_resting(row, animals, pilots)
    elif stage in (CLIMB, CRUISE, DESCEND, CIRCLE):
        if is_due(animals, row, habits.looking) and _is_blocked(row, animals, pilots, bvh):
            requests.asked[row], memory.events[row] = (
                GIVE_BACK,
                _GAVE_UP if has_target(animals, row) else _NO_EVENT,
            )
            animals.has_target[row] = 0
            _enter(row, animals, memory, HOVER)
        else:
            _fly_on(row, animals, pilots)


@Rule
def commit(row: int, animals: Animals, pilots: Pilots, requests: Requests, perches: PerchArrays) -> None:
    if is_granted(requests, perches, row):
        put(animals.target, row, get(pilots.memory.berth, row))
        animals.has_target[row] = 1
