"""A city bird's day: rest, take off, fly, glide and land, with walks between, and a flock when flushed."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
import pydantic

from teem.behaviors.avoid_threats import FRIGHT, is_threatened
from teem.behaviors.base import Context
from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.compiler import inline
from teem.engine.neighbors import Lists
from teem.engine.random import random_vec
from teem.engine.rules import Rule, Task
from teem.engine.table import NO_ROW, Column
from teem.engine.vectors import NOTHING, ZERO, Vec, dot, f32, get, i64, length, level, narrow, put, unit
from teem.habitat.perches import Ledger
from teem.locomotion import alighting, clips
from teem.locomotion.alighting import CIRCLE, FLY, GLIDE, LAND, REST, STAGES, TAKE_OFF, WALK, Bird, motion_of
from teem.locomotion.animals import Animals, get_posture, has_target, heading, is_due, left_of, way_to_go
from teem.locomotion.flight import flight_numbers, turned
from teem.locomotion.piloting import get_trip, is_descending, limits_of, put_trip, time_left
from teem.routines import choosing
from teem.routines.base import PERCHING_COLUMNS, Decide, Report, Routine
from teem.routines.choosing import GROUND, Choice, Tastes
from teem.routines.reserving import GIVE_BACK, NOTHING_ASKED, Desk, is_granted, reserving
from teem.routines.surroundings import Surroundings, surroundings_of
from teem.routines.trips import Flier, errand_to, is_way_clear, planned
from teem.settings import setting

_EVENTS = ("landed", "took_off", "gave_up")
_NO_EVENT, _LANDED, _TOOK_OFF, _GAVE_UP = range(len(_EVENTS) + 1)

_CONSIDERING_S = 0.1
_TOUCHDOWN_M = 0.002
# A glide shorter than this isn't begun.
_LEAST_GLIDE_S = 0.35
# After so many fruitless tries from a perch, it goes to look from the air.
_TRIES_TO_LEAVE = 150
_WAYS_AROUND = 8
_STALLED = 30  # times `_CONSIDERING_S`
# A fright, in seconds, that is passed on is this much weaker, and one weaker than the least alarms nobody.
_ALARM_LOSS, _LEAST_ALARM = f32(0.08), f32(0.5)
# Chances a second.
_TURNING, _SHUFFLING, _STROLLING, _PECKING = 0.15, 0.03, 0.3, 0.7

_Weight = Annotated[float, pydantic.Field(ge=0, le=1e6)]
_Angle = Annotated[float, pydantic.Field(ge=5, le=55)]
_ON_A_TRIP = dict.fromkeys(
    (
        *("alignment", "cohesion", "wander", "circle", "flock_attraction", "flock_shape", "height_band"),
        *("stay_home", "keep_to_biomes", "avoid_ground", "avoid_solids", "avoid_bounds", "go_to_target"),
    ),
    0.0,
)


class Perching(Routine):
    """Fly from perch to perch, walk on open ground, and wheel as a flock when flushed."""

    name: ClassVar[str] = "perching"
    state_names: ClassVar[tuple[str, ...]] = STAGES
    leaving_state: ClassVar[int] = TAKE_OFF
    standing_states: ClassVar[tuple[str, ...]] = ("rest", "walk")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = dict.fromkeys(STAGES[TAKE_OFF:], _ON_A_TRIP)
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        *alighting.COLUMNS,
        *StayHome.columns,
        Column("leaves_at", np.int64),
        Column("edge", np.float32, (3,)),
        Column("is_on_open_ground", np.uint8),
    )

    rest: float = setting(20.0, "It rests for a fifth of this up to nearly twice.", unit="s", ge=0, le=1e9)
    still: bool = setting(False, "Those that sit stay for good, as scenery, whatever comes near.")
    kinds: Mapping[str, _Weight] = setting({}, "How well it likes each kind of perch. 0 is never.")
    other_kinds: float = setting(1.0, "How well it likes the kinds that aren't named.", ge=0, le=1e6)
    walks_on: tuple[str, ...] = setting(("plaza", GROUND), "The kinds on which it strolls and pecks.")
    reach: float = setting(90.0, "It picks perches up to about this far off.", unit="m", gt=0, le=1e4)
    home_range: float = setting(200.0, "And this far from where it started.", unit="m", gt=0, le=1e9)
    max_slope: float = setting(30.0, "The steepest line of sight to one.", unit="°", ge=0, le=90)
    sociable: float = setting(0.3, "The chance that it looks beside a neighbor's perch.", ge=0, le=1)
    traffic: float = setting(4.0, "It keeps this high, but at the two ends.", unit="m", ge=0, le=1e4)
    glide: tuple[_Angle, _Angle] = setting((22.0, 34.0), "Each descent is between these.", unit="°")
    level_acceleration: float = setting(14.0, "The limit on a trip.", unit="m/s²", ge=0.01, le=1e5)
    vertical_acceleration: float = setting(10.0, "Likewise.", unit="m/s²", ge=0.01, le=1e5)
    look_every: float = setting(0.3, "How often it checks the way ahead.", unit="s", ge=0, le=1)
    alarm: float = setting(4.0, "One that is flushed alarms others this near.", unit="m", ge=0, le=1e5)
    circle: float = setting(8.0, "Once flushed, it wheels for about this long.", unit="s", ge=0, le=1e9)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _list_means_only_these(cls, values: Any) -> Any:
        kinds = values.get("kinds") if isinstance(values, dict) else None
        if isinstance(kinds, str | list | tuple):
            listed = [kinds] if isinstance(kinds, str) else kinds
            return values | {"kinds": dict.fromkeys(map(str, listed), 1.0), "other_kinds": 0.0}
        return values

    @property
    def is_still(self) -> bool:
        return self.still

    def liking(self, kind: str) -> float:
        return self.kinds.get(kind, 0.0 if kind == "helipad" else self.other_kinds)

    def motion(self, context: Context) -> list[Task]:
        flight = flight_numbers(
            context.flight, dt=context.dt, scale=context.scale, is_flat=context.space.is_flat
        )
        bird, limits = alighting.bird_of(context.table), self._flier(context).limits
        return alighting.alighting_tasks(
            context.animals, context.wishes, bird, flight, limits, _gait(context)
        )

    def bind(self, context: Context, report: Report) -> Decide:
        table, rate, considering = context.table, 1 / context.dt, context.ticks_in(_CONSIDERING_S)
        mind = _Mind(
            **{
                name: table.flat(name)
                for name in ("state_since", "leaves_at", "edge", "is_on_open_ground", "size")
            },
            fright=table.flat(FRIGHT),
            home=table.flat(HOME),
            chosen=np.zeros(3 * table.capacity),
            alarm=np.zeros(3 * table.capacity, np.float32),
            intent=np.zeros(table.capacity, np.uint8),
            events=np.zeros(table.capacity, np.uint8),
            neighbors=context.neighbors,
        )
        habits = _Habits(
            key=context.stream(self.name),
            considering=considering,
            looking=context.ticks_in(self.look_every),
            considering_s=considering * context.dt,
            rest=self.rest * rate,
            circle=self.circle * rate,
            is_still=self.still,
            alarm=self.alarm,
            flaring_s=float(_gait(context).flaring_s),
            touchdown=_TOUCHDOWN_M * context.scale,
            touchdown_speed=min(self.level_acceleration, self.vertical_acceleration) * context.dt,
        )
        birds = _Birds(alighting.bird_of(table), mind, habits, self._flier(context))
        around = surroundings_of(context)

        def tasks(desk: Desk, ledger: Ledger) -> tuple[Task, Task]:
            tastes = self._tastes(context)
            return (
                _decide.bind(context.animals, birds, desk, around, ledger, tastes),
                _commit.bind(context.animals, birds, desk, ledger, tastes),
            )

        return reserving(context, None, tasks, report, _EVENTS, mind.events)

    def _flier(self, context: Context) -> Flier:
        accelerations = self.level_acceleration, self.vertical_acceleration
        return Flier(
            limits_of(context.flight, accelerations, context.radius),
            *map(float, (context.dt, context.radius, context.length, context.foot_depth, self.traffic)),
            *sorted(math.tan(math.radians(angle)) for angle in self.glide),
        )

    def _tastes(self, context: Context) -> Tastes:
        kinds = context.perches.kind_names
        codes = np.array([context.perches.kind_code(kind) for kind in kinds], np.int64)
        is_liked, is_open_ground = np.zeros((2, codes.max(initial=0) + 2), bool)
        is_liked[[*codes, -1]] = [self.liking(kind) > 0 for kind in (*kinds, GROUND)]
        is_open_ground[[*codes, -1]] = [kind in self.walks_on for kind in (*kinds, GROUND)]
        return Tastes(
            key=context.stream("choosing"),
            limits=np.cumsum([0.0, *(self.liking(kind) for kind in kinds)]),
            kinds=codes,
            is_liked=is_liked,
            is_open_ground=is_open_ground,
            reach=self.reach,
            home_range=self.home_range,
            steepest_sine=math.sin(math.radians(self.max_slope)),
            sociable=self.sociable,
        )


def _gait(context: Context) -> alighting.Gait:
    return alighting.gait_of(context.flight.beat, context.length, context.dt, is_flat=context.space.is_flat)


class _Mind(NamedTuple):
    state_since: np.ndarray
    leaves_at: np.ndarray
    """The tick from which it looks for another perch."""
    edge: np.ndarray
    """The direction of the wire or rim that it sits on, or zero."""
    is_on_open_ground: np.ndarray
    size: np.ndarray
    fright: np.ndarray
    home: np.ndarray
    # The rest is scratch, for what other rows must not see until all have decided.
    chosen: np.ndarray
    alarm: np.ndarray
    intent: np.ndarray
    events: np.ndarray
    neighbors: Lists


_NO_INTENT, _TO_FLY, _TO_WALK, _TO_FLEE, _TO_GIVE_UP = range(5)


class _Habits(NamedTuple):
    """Times without a unit are in ticks."""

    key: np.uint64
    considering: int
    looking: int
    considering_s: float
    rest: float
    circle: float
    is_still: bool
    alarm: float
    flaring_s: float
    touchdown: float
    touchdown_speed: float


class _Birds(NamedTuple):
    bird: Bird
    mind: _Mind
    habits: _Habits
    flier: Flier


@inline
def _enter(row: int, animals: Animals, mind: _Mind, state: int, event: int) -> None:
    animals.state[row], mind.state_since[row], mind.events[row] = state, animals.tick[0], event


@inline
def _chance(row: int, animals: Animals, habits: _Habits) -> Vec:
    return random_vec(habits.key, animals.ids[row], animals.tick[0])


@inline
def _choice(row: int, animals: Animals, birds: _Birds) -> Choice:
    mind = birds.mind
    tries = max(animals.tick[0] - mind.leaves_at[row], 0) // birds.habits.considering
    return Choice(
        row,
        tries,
        animals.state[row] == CIRCLE,
        np.float64(mind.size[row]),
        get(mind.home, row),
        mind.neighbors,
    )


@inline
def _look_for_perch(
    row: int,
    animals: Animals,
    birds: _Birds,
    desk: Desk,
    around: Surroundings,
    ledger: Ledger,
    tastes: Tastes,
) -> None:
    perch, goal, trip = choosing.next_trip(
        animals, _choice(row, animals, birds), birds.flier, around, ledger, tastes
    )
    if trip.top >= ZERO:
        desk.asked[row], birds.mind.intent[row] = GIVE_BACK if perch == NO_ROW else perch, _TO_FLY
        put(birds.mind.chosen, row, goal)
        put_trip(birds.bird.trip, row, trip)


@inline
def _alarm(row: int, animals: Animals, mind: _Mind, habits: _Habits) -> Vec:
    """The fright that it catches from a neighbor, or zero."""
    lists, caught = mind.neighbors, NOTHING
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = lists.rows[slot]
        fright = get(mind.fright, other)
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
    birds: _Birds,
    desk: Desk,
    around: Surroundings,
    ledger: Ledger,
    tastes: Tastes,
) -> None:
    bird, mind, habits, flier = birds
    chance, edge = _chance(row, animals, habits), get(mind.edge, row)
    per_s, is_open_ground = (chance.x + 1) / 2 / habits.considering_s, mind.is_on_open_ground[row] != 0
    stepping = _STROLLING if is_open_ground else _SHUFFLING
    if per_s < stepping and not habits.is_still:
        choice = _choice(row, animals, birds)
        perch, goal, is_found = choosing.next_steps(
            animals, choice, flier, around, ledger, desk.perch[row], chance
        )
        if is_found:
            desk.asked[row], mind.intent[row] = NOTHING_ASKED if perch == NO_ROW else perch, _TO_WALK
            put(mind.chosen, row, goal)
    elif per_s < stepping + _TURNING:
        forward = heading(animals, row)
        is_on_edge = dot(edge, edge) > ZERO
        facing = _across(edge, forward * (chance.z + f32(0.6))) if is_on_edge else forward
        put(bird.facing, row, turned(facing, chance.y * f32(0.3 if is_on_edge else 1.2)))
    elif per_s < stepping + _TURNING + _PECKING and is_open_ground:
        bird.wants_to_peck[row] = 1


@inline
def _on_foot(
    row: int,
    animals: Animals,
    birds: _Birds,
    desk: Desk,
    around: Surroundings,
    ledger: Ledger,
    tastes: Tastes,
) -> None:
    bird, mind, habits, _ = birds
    if animals.state[row] == WALK and _has_arrived(row, animals, habits):
        _enter(row, animals, mind, REST, _NO_EVENT)
    if not is_due(animals, row, habits.considering) or bird.act[row] == clips.LANDING:
        return
    alarm, overdue = _alarm(row, animals, mind, habits), animals.tick[0] - mind.leaves_at[row]
    is_lost = overdue > _TRIES_TO_LEAVE * habits.considering or (
        animals.state[row] == WALK
        and animals.tick[0] - mind.state_since[row] > _TRIES_TO_LEAVE * habits.considering
    )
    if (dot(alarm, alarm) > ZERO or is_lost) and not habits.is_still:
        desk.asked[row], mind.intent[row] = GIVE_BACK, _TO_FLEE
        put(mind.alarm, row, alarm)
    elif animals.state[row] == REST and bird.act[row] == clips.IDLE:
        if overdue >= 0 and not habits.is_still:
            _look_for_perch(row, animals, birds, desk, around, ledger, tastes)
        else:
            _pass_time(row, animals, birds, desk, around, ledger, tastes)


@inline
def _has_arrived(row: int, animals: Animals, habits: _Habits) -> bool:
    return (
        length(way_to_go(animals, row)) < habits.touchdown
        and length(get(animals.velocity, row)) <= habits.touchdown_speed
    )


@inline
def _check_the_way(row: int, animals: Animals, birds: _Birds, desk: Desk, around: Surroundings) -> None:
    """Go around what is in the way, or else give the perch up for another."""
    bird, mind, habits, flier = birds
    goal, trip = get(animals.target, row), get_trip(bird.trip, row)
    errand = errand_to(
        motion_of(animals, row, NOTHING),
        get(animals.position, row),
        goal,
        get(animals.seat, row),
        mind.size[row],
        0.0,
    )
    is_safe = not is_threatened(around.threats, goal, around.space.box.period)
    is_late = animals.tick[0] - mind.state_since[row] > 4 * _TRIES_TO_LEAVE * habits.considering
    if is_safe and not is_late:
        if is_way_clear(around, flier, errand, trip):
            return
        trip = planned(around, flier, errand, _chance(row, animals, habits), _WAYS_AROUND)
        if trip.top >= ZERO:
            put_trip(bird.trip, row, trip)
            if animals.state[row] == GLIDE and trip.top > -errand.motion.way.z:
                _enter(row, animals, mind, FLY, _NO_EVENT)
            return
    desk.asked[row], mind.intent[row] = GIVE_BACK, _TO_GIVE_UP


@inline
def _on_a_trip(row: int, animals: Animals, birds: _Birds, desk: Desk, around: Surroundings) -> None:
    bird, mind, habits, flier = birds
    state, motion, trip = (
        animals.state[row],
        motion_of(animals, row, way_to_go(animals, row)),
        get_trip(bird.trip, row),
    )
    left = time_left(motion, trip, flier.limits)
    if state == TAKE_OFF:
        if bird.act[row] == clips.FLAP:
            _enter(row, animals, mind, FLY, _NO_EVENT)
    elif state == LAND:
        is_footed = (
            bird.act[row] == clips.LANDING
            and get_posture(animals.posture, row).phase > clips.TOUCHDOWN_PHASE - 0.05
        )
        if is_footed and _has_arrived(row, animals, habits):
            _enter(row, animals, mind, REST, _LANDED)
            _settle(row, animals, birds, 0.2)
            return
    elif left < habits.flaring_s:
        _enter(row, animals, mind, LAND, _NO_EVENT)
    elif state == FLY and left > habits.flaring_s + _LEAST_GLIDE_S and is_descending(motion, trip):
        _enter(row, animals, mind, GLIDE, _NO_EVENT)
    # It is too late to go around, unless the landing has stalled.
    is_committed = state == LAND and animals.tick[0] - mind.state_since[row] < _STALLED * habits.considering
    if is_due(animals, row, habits.looking) and state != TAKE_OFF and not is_committed:
        _check_the_way(row, animals, birds, desk, around)


@inline
def _settle(row: int, animals: Animals, birds: _Birds, least_share: float) -> None:
    bird, mind, habits, _ = birds
    share = least_share + (1.8 - least_share) * (_chance(row, animals, habits).y + 1) / 2
    mind.leaves_at[row] = animals.tick[0] + int(habits.rest * share)
    put(bird.facing, row, _across(get(mind.edge, row), heading(animals, row)))


@Rule
def _decide(
    row: int,
    animals: Animals,
    birds: _Birds,
    desk: Desk,
    around: Surroundings,
    ledger: Ledger,
    tastes: Tastes,
) -> None:
    bird, mind, habits, _ = birds
    desk.asked[row], mind.intent[row], mind.events[row] = NOTHING_ASKED, _NO_INTENT, _NO_EVENT
    state = animals.state[row]
    if mind.state_since[row] < 0:
        mind.state_since[row] = mind.leaves_at[row] = animals.tick[0]
        if state == REST:
            _note_perch(row, mind, ledger, tastes, choosing.row_held(ledger, desk.perch[row]))
            _settle(row, animals, birds, 0.0)
    if state in (REST, WALK):
        _on_foot(row, animals, birds, desk, around, ledger, tastes)
    elif has_target(animals, row):
        _on_a_trip(row, animals, birds, desk, around)
    elif state != CIRCLE:
        if bird.act[row] == clips.FLAP:
            is_flushed = length(get(mind.fright, row)) > ZERO or mind.leaves_at[row] > animals.tick[0]
            wait = habits.circle * (1 + 0.3 * _chance(row, animals, habits).x) * is_flushed
            mind.leaves_at[row] = animals.tick[0] + int(wait)
            _enter(row, animals, mind, CIRCLE, _NO_EVENT)
    elif mind.state_since[row] >= animals.tick[0] and length(get(mind.fright, row)) == ZERO:
        # Its perch was taken away on the way there.
        mind.leaves_at[row] = animals.tick[0]
    elif animals.tick[0] >= mind.leaves_at[row] and is_due(animals, row, habits.considering):
        _look_for_perch(row, animals, birds, desk, around, ledger, tastes)


@inline
def _note_perch(row: int, mind: _Mind, ledger: Ledger, tastes: Tastes, perch: int) -> None:
    is_open_ground = tastes.is_open_ground[-1 if perch == NO_ROW else i64(ledger.kinds[perch])]
    mind.is_on_open_ground[row] = is_open_ground
    put(mind.edge, row, NOTHING if is_open_ground else choosing.edge_at(ledger, perch))


@Rule
def _commit(row: int, animals: Animals, birds: _Birds, desk: Desk, ledger: Ledger, tastes: Tastes) -> None:
    bird, mind, _, _ = birds
    intent, perch, position = mind.intent[row], max(desk.asked[row], NO_ROW), get(animals.position, row)
    if intent == _NO_INTENT or (perch != NO_ROW and not is_granted(desk, ledger, row)):
        return
    is_seated = animals.state[row] in (REST, WALK)
    if intent == _TO_FLEE:
        animals.has_target[row] = 0
        put(mind.fright, row, get(mind.alarm, row))
        _enter(row, animals, mind, TAKE_OFF, _TOOK_OFF)
    elif intent == _TO_GIVE_UP:
        animals.has_target[row], mind.leaves_at[row] = 0, animals.tick[0]
        _enter(row, animals, mind, CIRCLE, _GAVE_UP)
    else:
        if animals.is_tucked[row] and length(way_to_go(animals, row)) < length(
            get(animals.seat, row) - position
        ):
            put(animals.seat, row, get(animals.target, row))
        put(animals.target, row, get(mind.chosen, row))
        animals.has_target[row] = 1
        _note_perch(row, mind, ledger, tastes, perch)
        if intent == _TO_WALK:
            edge = get(mind.edge, row)
            ahead = unit(level(narrow(get(mind.chosen, row) - position)))
            put(bird.facing, row, _across(edge, heading(animals, row)) if dot(edge, edge) > ZERO else ahead)
            _enter(row, animals, mind, WALK, _NO_EVENT)
        else:
            put(bird.facing, row, NOTHING)
            _enter(row, animals, mind, TAKE_OFF if is_seated else FLY, _TOOK_OFF if is_seated else _NO_EVENT)
