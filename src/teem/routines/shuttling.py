"""A helicopter's day: rest, spin up, climb, cruise, descend and spin down, from pad to pad."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pydantic

from teem.behaviors.base import Context
from teem.engine.compile.compiler import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Pass, Rule, Task
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import Vec, dot, get, length, limited, put, widen
from teem.habitat.perches import NO_PERCH, Ledger
from teem.locomotion import rotors
from teem.locomotion.animals import Animals, get_posture, has_target, heading, is_due
from teem.locomotion.flight import GRAVITY
from teem.locomotion.rotors import (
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
from teem.routines.base import PERCHING_COLUMNS, Decide, Report, Routine
from teem.routines.reserving import GIVE_BACK, NOTHING_ASKED, Desk, is_granted, reserving
from teem.routines.tower import CALLING_S, OVER_A_PAD, Limits, Tower, is_obstructed
from teem.settings import setting

_EVENTS = ("landed", "took_off", "gave_up")
_NO_EVENT, _LANDED, _TOOK_OFF, _GAVE_UP = range(len(_EVENTS) + 1)
# The tower's answers, other than the row of a pad.
_NO_ANSWER, _GET_READY, _WAIT_IN_A_CIRCLE = -1, -2, -3

_LOOKING_S = 0.25
# With its rotors turning, it waits this long to be cleared.
_PATIENCE_S = 20.0
# As shares of its radius: how near a leg's end the next begins, a touchdown, and a pad that has moved.
_NEARLY, _TOUCHDOWN, _ASTRAY = 0.02, 0.0002, 0.1
_NEARLY_STOPPED_S = 0.1
_ON_COURSE_COSINE = 0.97


class Shuttling(Routine):
    """Fly a helicopter from pad to pad."""

    name: ClassVar[str] = "shuttling"
    state_names: ClassVar[tuple[str, ...]] = rotors.STAGES
    leaving_state: ClassVar[int] = SPIN_UP
    acts_on_whole_group: ClassVar[bool] = True
    standing_states: ClassVar[tuple[str, ...]] = ("rest", "spin_up", "spin_down")
    uncarried_states: ClassVar[tuple[str, ...]] = rotors.STAGES
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        *rotors.COLUMNS,
        Column("leaves_at", np.int64),
        # The tick since which it has seen a free pad, or 0.
        Column("offered_at", np.int64),
        Column("berth", np.float64, (3,)),
        Column("rotor_radius", np.float64),
        Column("contacts_seen", np.uint32),
    )

    rest: float = setting(25.0, "It rests for a fifth of this up to nearly twice.", unit="s", ge=0, le=1e9)
    kinds: tuple[str, ...] = setting(("helipad",), "The kinds of perch that it lands on.")
    reach: float = setting(5000.0, "It picks pads up to this far off.", unit="m", gt=0, le=1e6)
    clearance: float = setting(25.0, "It cruises this far above all on its way.", unit="m", ge=0, le=1e4)
    gap: float = setting(8.0, "It keeps a span and this from others that fly.", unit="m", ge=0, le=1e4)
    circle: float = setting(70.0, "The radius of the circle in which it waits.", unit="m", gt=0, le=1e4)
    acceleration: float = setting(2.5, "The limit, in any direction.", unit="m/s²", ge=0.01, le=1e5)
    spin_up: float = setting(8.0, "How long the rotors take to reach their speed.", unit="s", ge=0.1, le=1e3)
    spin_down: float = setting(12.0, "And to stop.", unit="s", ge=0.1, le=1e3)

    @pydantic.field_validator("kinds", mode="before")
    @classmethod
    def _one_or_more(cls, kinds: Any) -> Any:
        return [kinds] if isinstance(kinds, str) else kinds

    @property
    def is_still(self) -> bool:
        return True

    def kinds_named(self) -> tuple[str, ...]:
        return self.kinds

    def liking(self, kind: str) -> float:
        return float(kind in self.kinds)

    def carry_plans(self, table: Table, shifts: np.ndarray, ridden: np.ndarray) -> None:
        """A route's end goes with its pad, and its start with the helicopter. A pad that jumps leaves it."""
        stage = table["state"][:, None]
        shifts = shifts * (np.linalg.norm(shifts, axis=1) < _ASTRAY * table["rotor_radius"])[:, None]
        level_shifts = shifts * (1, 1, 0)
        table["berth"][:] += shifts
        table["corner"][:] += level_shifts
        table["aim"][:] += np.select([stage == CRUISE, stage == DESCEND], [level_shifts, shifts], ridden)

    def motion(self, context: Context) -> list[Task]:
        return rotors.rotor_tasks(context.animals, rotors.craft_of(context.table), self._handling(context))

    def bind(self, context: Context, report: Report) -> Decide:
        table, craft = context.table, rotors.craft_of(context.table)
        log = _Log(
            **{name: table.flat(name) for name in _Log._fields[:-3]},
            calls=np.zeros(table.capacity, bool),
            answers=np.full(table.capacity, _NO_ANSWER),
            events=np.zeros(table.capacity, np.uint8),
        )
        habits = _Habits(
            key=context.stream(self.name),
            calling=context.ticks_in(CALLING_S),
            looking=context.ticks_in(_LOOKING_S),
            patience=context.ticks_in(self.spin_up + _PATIENCE_S),
            rest=self.rest / context.dt,
            foot_depth=float(context.foot_depth),
        )
        pilots = _Pilots(craft, log, habits, self._handling(context))
        tower = Tower(context, Limits(self.kinds, self.reach, self.clearance, self.gap, self.circle))

        def tasks(desk: Desk, ledger: Ledger) -> tuple[Task, Task]:
            return (
                _decide.bind(context.animals, pilots, desk, context.solids),
                _commit.bind(context.animals, pilots, desk, ledger),
            )

        serve = reserving(context, self.kinds, tasks, report, _EVENTS, log.events)()
        call = Pass([_call.bind(context.animals, pilots)])

        def live() -> None:
            call.run(table.active, 1)
            rows = np.flatnonzero(log.calls[: table.active])
            for row in rows[np.argsort(table["id"][rows])]:
                log.answers[row] = _answer(context, tower, row)
            serve()

        return lambda: live

    def _handling(self, context: Context) -> Handling:
        flight, turn = context.flight, math.radians(context.flight.max_turn)
        speeds = flight.speed, flight.max_climb, flight.max_dive
        spinning = flight.beat, self.spin_up, self.spin_down
        numbers = *speeds, self.acceleration, turn, GRAVITY * context.scale, *spinning, context.radius
        return Handling(context.dt, *map(float, numbers))


def _answer(context: Context, tower: Tower, row: int) -> int:
    stage = context.table["state"][row]
    if context.space.is_flat:
        return _NO_ANSWER
    route = tower.trip(row)
    if route is None and (stage == HOVER or (stage != CIRCLE and tower.should_make_way(row))):
        route = tower.hold(row)
    if route is None:
        return _NO_ANSWER
    if stage in (REST, CIRCLE):
        return _GET_READY
    tower.grant(row, route)
    return _WAIT_IN_A_CIRCLE if route.pad < 0 else route.pad


class _Log(NamedTuple):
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


class _Habits(NamedTuple):
    """Times are in ticks."""

    key: np.uint64
    calling: int
    looking: int
    patience: int
    rest: float
    foot_depth: float


class _Pilots(NamedTuple):
    craft: Craft
    log: _Log
    habits: _Habits
    handling: Handling


@inline
def _enter(row: int, animals: Animals, log: _Log, stage: int) -> None:
    animals.state[row], log.state_since[row] = stage, animals.tick[0]


@inline
def _start_resting(row: int, animals: Animals, pilots: _Pilots) -> None:
    craft, log, habits, _ = pilots
    share = 1 + 0.8 * random_vec(habits.key, animals.ids[row], animals.tick[0]).x
    craft.spin[row], log.leaves_at[row] = 0, animals.tick[0] + int(habits.rest * share)
    _enter(row, animals, log, REST)


@inline
def _start_spinning_down(row: int, animals: Animals, pilots: _Pilots) -> None:
    craft, log, _, handling = pilots
    phase = get_posture(animals.posture, row).phase
    turns = handling.beat * handling.spin_down_s / 2
    craft.last_turns[row] = max(np.rint(turns + phase), 1) - phase
    _enter(row, animals, log, SPIN_DOWN)


@Rule
def _call(row: int, animals: Animals, pilots: _Pilots) -> None:
    """Note where it is for the tower, and whether it has a request."""
    craft, log, habits, handling = pilots
    stage, radius = animals.state[row], handling.radius * log.size[row]
    log.rotor_radius[row], log.answers[row], log.events[row] = radius, _NO_ANSWER, _NO_EVENT
    if log.state_since[row] < 0:
        log.state_since[row] = animals.tick[0]
        if stage == REST:
            _start_resting(row, animals, pilots)
    if rotors.is_on_pad(stage):
        put(animals.seat, row, get(animals.position, row))
    if stage == HOVER:
        put(craft.aim, row, lead_of(animals, row) + rotors.stopping_way(get(craft.push, row), handling))
        craft.ring[row] = 0
    is_ready = (
        (stage == REST and animals.tick[0] >= log.leaves_at[row])
        or (stage == SPIN_UP and craft.spin[row] >= 1)
        or (stage == HOVER and length(get(craft.aim, row) - get(animals.position, row)) < _NEARLY * radius)
        or stage == CIRCLE
    )
    log.calls[row] = is_ready and is_due(animals, row, habits.calling)


@inline
def _is_blocked(row: int, animals: Animals, pilots: _Pilots, bvh: np.ndarray) -> bool:
    """Whether its pad has moved, or something has come into the way there."""
    craft, log, habits, handling = pilots
    stage, position, radius = animals.state[row], get(animals.position, row), log.rotor_radius[row]
    lift = Vec(0.0, 0.0, OVER_A_PAD * radius - habits.foot_depth * log.size[row])
    ahead = rotors.stopping_way(get(craft.push, row), handling) * 1.5 + (lead_of(animals, row) - position) * 2
    if log.contacts[row] != log.contacts_seen[row]:
        return True
    if has_target(animals, row):
        berth = get(log.berth, row)
        start = position if stage == DESCEND else get(craft.corner, row)
        if length(get(animals.target, row) - berth) > _ASTRAY * radius or is_obstructed(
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
def _fly_on(row: int, animals: Animals, pilots: _Pilots) -> None:
    craft, log, _, handling = pilots
    stage, radius = animals.state[row], log.rotor_radius[row]
    position, aim = get(animals.position, row), get(craft.aim, row)
    is_slow = length(get(craft.push, row)) < handling.acceleration * _NEARLY_STOPPED_S
    is_there = is_slow and length(aim - lead_of(animals, row)) < _NEARLY * radius
    if stage == CLIMB and is_there:
        is_on_course = (
            dot(rotors.course_of(animals, craft, row), widen(heading(animals, row))) > _ON_COURSE_COSINE
        )
        if is_on_course or length(get(craft.corner, row) - aim) < radius:
            put(craft.aim, row, get(craft.corner, row))
            _enter(row, animals, log, CIRCLE if craft.ring[row] > 0 else CRUISE)
    elif stage == CRUISE and is_there and not has_target(animals, row):
        _enter(row, animals, log, HOVER)
    elif stage == CRUISE and is_there:
        put(craft.aim, row, get(log.berth, row))
        put(animals.seat, row, get(log.berth, row))
        _enter(row, animals, log, DESCEND)
    elif stage == DESCEND:
        put(craft.aim, row, get(animals.target, row))
        if length(get(animals.target, row) - position) < _TOUCHDOWN * radius:
            log.events[row] = _LANDED
            _start_spinning_down(row, animals, pilots)


@Rule
def _decide(row: int, animals: Animals, pilots: _Pilots, desk: Desk, bvh: np.ndarray) -> None:
    craft, log, habits, _ = pilots
    stage, answer = animals.state[row], log.answers[row]
    desk.asked[row] = GIVE_BACK if answer == _WAIT_IN_A_CIRCLE else max(answer, NOTHING_ASKED)
    if answer == _GET_READY:
        _enter(row, animals, log, SPIN_UP if stage == REST else HOVER)
    elif answer != _NO_ANSWER:
        # One that leaves its pad for a circle has no target any more.
        log.contacts_seen[row], animals.has_target[row] = log.contacts[row], 0
        log.events[row] = _NO_EVENT if desk.perch[row] == NO_PERCH else _TOOK_OFF
        _enter(row, animals, log, CLIMB)
    elif stage == SPIN_UP and craft.spin[row] >= 1:
        if desk.perch[row] == NO_PERCH:
            put(craft.aim, row, get(animals.position, row))
            _enter(row, animals, log, HOVER)
        elif animals.tick[0] - log.state_since[row] > habits.patience:
            _start_spinning_down(row, animals, pilots)
    elif stage == SPIN_DOWN and craft.spin[row] <= 0:
        _start_resting(row, animals, pilots)
    elif stage in (CLIMB, CRUISE, DESCEND, CIRCLE):
        if is_due(animals, row, habits.looking) and _is_blocked(row, animals, pilots, bvh):
            desk.asked[row], log.events[row] = GIVE_BACK, _GAVE_UP if has_target(animals, row) else _NO_EVENT
            animals.has_target[row] = 0
            _enter(row, animals, log, HOVER)
        else:
            _fly_on(row, animals, pilots)


@Rule
def _commit(row: int, animals: Animals, pilots: _Pilots, desk: Desk, ledger: Ledger) -> None:
    if is_granted(desk, ledger, row):
        put(animals.target, row, get(pilots.log.berth, row))
        animals.has_target[row] = 1
