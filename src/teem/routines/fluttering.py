"""A butterfly's day: explore, search, approach, rest and take off, and now and then a courtship."""

from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Context
from teem.behaviors.directed import ERRAND
from teem.engine.compile.compiler import inline, shared
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Pass, Rule, Task
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import HALF, ONE, ZERO, Vec, f32, get, length, put, widen
from teem.habitat.perches import ANY_KIND, NO_PERCH, Ledger, nearest_free
from teem.locomotion.animals import Animals, distance_to_go, get_posture, is_due
from teem.locomotion.clips import IDLE, TAKE_OFF
from teem.locomotion.wing_play import FANNING_S
from teem.routines.base import PERCHING_COLUMNS, REST, Courier, Decide, Report, Routine
from teem.routines.courting import Courtship, is_male, met, pursuit, spiral
from teem.routines.orders import NO_ORDER, WAIT
from teem.routines.reserving import (
    GIVE_BACK,
    NOTHING_ASKED,
    TO_LAND,
    Desk,
    claim_seat,
    has_won_seat,
    report_in_order,
    reserving,
)
from teem.routines.surroundings import (
    Surroundings,
    ground_below,
    has_footing,
    is_in_bounds,
    is_open,
    sees_a_threat,
    surroundings_of,
)
from teem.settings import setting

_STATES = ("explore", "search", "approach", REST, "take_off", "court", "chase")
_EXPLORE, _SEARCH, _APPROACH, _REST, _TAKE_OFF, _COURT, _CHASE = range(len(_STATES))
_EVENTS = ("landed", "took_off", "gave_up", "courted")
_NO_EVENT, _LANDED, _TOOK_OFF, _GAVE_UP, _COURTED = range(len(_EVENTS) + 1)

_CONSIDERING_S = 0.3
_TOUCHDOWN_M = 0.0005
_TOUCHDOWN_SPEED = 0.1  # of the cruising speed
_FANNED = 0.95
# A destination is judged by the sight of a point this share of the search radius above it, or at least this
# many times the body's radius.
_SIGHT_LIFT, _SIGHT_BODIES = 0.04, 2.0
# It looks for a perch within this share of the search radius about a random point, and no nearer than this.
_PERCH_REACH, _LEAST_TRIP = 0.5, 0.2
_TRIES_TO_TIRE = 8
# A new lead waits until the last has faded to this.
_UNCOMMITTED = 0.05
_COURTING_SHARE, _CHASING_SHARE = f32(0.85), f32(0.7)
# A spiral needs this many of its radii free around it.
_SPIRAL_ROOM = 3.0
# An approach takes at most about this many times as long as a straight flight, and this much more.
_DETOUR, _SETTLING_S = 3.0, 5.0


class Fluttering(Routine):
    """Flutter from plant to plant, rest on each, and court. It is for species with a `flutter` table."""

    name: ClassVar[str] = "fluttering"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    leaving_state: ClassVar[int] = _TAKE_OFF
    uncarried_states: ClassVar[tuple[str, ...]] = (REST, "take_off")
    needs_flutter: ClassVar[bool] = True
    takes_orders: ClassVar[bool] = True
    keeps_hours: ClassVar[bool] = True
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {"approach": {"stay_home": 0, "directed": 0}}
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        Column("partner", np.int32, fill=NO_ROW, holds_rows=True),
        Column("last_courted", np.int64, fill=-1),
    )

    explore: float = setting(
        6.0, "It explores for half to one and a half times this.", unit="s", ge=0, le=1e9
    )
    rest: float = setting(6.0, "It rests for about this long, likewise.", unit="s", ge=0, le=1e9)
    radius: float = setting(8.0, "It takes no destination farther off.", unit="m", gt=0, le=1e5)
    kinds: tuple[str, ...] | None = setting(
        None, 'The perches that it takes, such as ["flower"]. By default, all.'
    )
    ground: float = setting(
        0.008, "The chance that a destination it considers is the ground, at first.", ge=0, le=1
    )
    settle: float = setting(0.015, "The chance that it lands on reaching a weave's point.", ge=0, le=1)
    patience: float = setting(90.0, "It gives up an approach after this.", unit="s", gt=0, le=1e9)
    meeting: float = setting(
        1.5, "A male and a female this near may court. 0 is never.", unit="m", ge=0, le=1e5
    )
    court_every: float = setting(
        40.0, "It courts about once in this time at the most.", unit="s", ge=0, le=1e9
    )
    spiral: float = setting(3.0, "How long a pair spirals upward.", unit="s", ge=0, le=1e3)
    spiral_radius: float = setting(0.16, "The spiral's.", unit="m", gt=0, le=1e4)
    chase: float = setting(3.0, "How long he then chases her.", unit="s", ge=0, le=1e3)

    def bind(self, context: Context, report: Report) -> Decide:
        table, rate = context.table, 1 / context.dt
        suitors = context.group_scratch.setdefault(self.name, np.full(table.capacity, NO_ROW, np.int32))
        scratch = suitors, np.zeros(table.capacity, np.uint8)
        mind = _Mind(*(table.flat(name) for name in _Mind._fields[:-2]), *scratch)  # type: ignore[call-arg]
        habits = _Habits(
            key=context.stream(self.name),
            is_awake=np.ones(1, bool),
            considering=context.ticks_in(_CONSIDERING_S),
            explore=self.explore * rate,
            rest=max(self.rest - FANNING_S / 2, 0) * rate,
            patience=self.patience * rate,
            court_every=self.court_every * rate,
            spiral=self.spiral * rate,
            chase=self.chase * rate,
            radius=self.radius,
            ground=self.ground,
            settle=self.settle,
            body=context.radius,
            foot_depth=context.foot_depth,
            touchdown=_TOUCHDOWN_M * context.scale,
        )
        speeds = map(f32, (self.meeting, self.spiral_radius, context.flight.speed))
        courtship = Courtship(context.stream("sex"), context.neighbors, context.space.box.period, *speeds)
        land = surroundings_of(context)

        def tasks(desk: Desk, ledger: Ledger) -> tuple[Task, Task]:
            return (
                _decide.bind(context.animals, mind, desk, habits, land, ledger, courtship),
                _commit.bind(context.animals, mind, desk, ledger),
            )

        serve = reserving(context, self.kinds, tasks, report, _EVENTS, mind.events)()
        pairing = Pass([_pair_up.bind(context.animals, mind)])

        def pair_up() -> Callable[[], None]:
            """The species of a mix court each other, so this waits until all have decided."""
            pairing.run_blocks(context.blocks(), context.threads)
            report_in_order(table, report, _EVENTS, mind.events)
            return lambda: suitors.fill(NO_ROW)

        def live() -> Callable[[], object] | None:
            serve()
            return pair_up if context.tick[0] % habits.considering == 0 else None

        def decide() -> Callable[[], object]:
            habits.is_awake[0] = context.is_active()
            return live

        return decide

    def courier(self, context: Context, report: Report) -> Courier:
        table = context.table

        def run() -> None:
            is_free = (table["state"] <= _SEARCH) & (table["commitment"] < _UNCOMMITTED)
            rows = np.flatnonzero(((table[ERRAND] != NO_PERCH) & is_free)[: table.active] & context.members())
            perches = table[ERRAND][rows]
            places = context.perches.places(perches) + context.seat_offsets(rows, perches)
            table["perch"][rows], table["target"][rows] = table[ERRAND][rows], places
            table["state"][rows], table["state_since"][rows] = _APPROACH, context.tick[0]
            table["has_target"][rows] = 1

        def seconds_needed(row: int, feet: np.ndarray) -> float:
            distance = float(np.linalg.norm(feet - table["position"][row]))
            return _DETOUR * distance / context.flight.speed + _SETTLING_S

        return Courier(run, seconds_needed, is_punctual=False)

    def kinds_named(self) -> tuple[str, ...]:
        return self.kinds or ()

    def liking(self, kind: str) -> float:
        return float(self.kinds is None or kind in self.kinds)


class _Mind(NamedTuple):
    state_since: np.ndarray
    partner: np.ndarray
    last_courted: np.ndarray
    stature: np.ndarray
    act: np.ndarray
    has_arrived: np.ndarray
    lead: np.ndarray
    lead_share: np.ndarray
    commitment: np.ndarray
    order: np.ndarray
    suitor: np.ndarray
    events: np.ndarray
    """These last two are scratch."""


class _Habits(NamedTuple):
    """Times are in ticks."""

    key: np.uint64
    is_awake: np.ndarray
    """One switch. Outside its active hours, it finds a perch and stays there."""
    considering: int
    explore: float
    rest: float
    patience: float
    court_every: float
    spiral: float
    chase: float
    radius: float
    ground: float
    settle: float
    body: float
    foot_depth: float
    touchdown: float


@inline
def _enter(row: int, animals: Animals, mind: _Mind, state: int, event: int) -> None:
    animals.state[row], mind.state_since[row], mind.events[row] = state, animals.tick[0], event


@inline
def _spell(row: int, animals: Animals, mind: _Mind, habits: _Habits) -> float:
    """How long this stay in a state lasts, as a share of the usual."""
    return ONE + HALF * random_vec(habits.key, animals.ids[row], ~mind.state_since[row]).x


@inline
def _seat_offset(row: int, mind: _Mind, habits: _Habits, land: Surroundings) -> Vec:
    return land.space.up * (habits.foot_depth * mind.stature[row])


@inline
def _has_lost_footing(
    row: int, animals: Animals, mind: _Mind, desk: Desk, habits: _Habits, land: Surroundings
) -> bool:
    """Whether the bare floor that it has chosen has gone, or begun to move."""
    if desk.perch[row] != NO_PERCH or not is_due(animals, row, habits.considering):
        return False
    feet = get(animals.target, row) - _seat_offset(row, mind, habits, land)
    return not has_footing(land, feet, land.space.up, habits.foot_depth)


@shared
def _is_in_sight(land: Surroundings, habits: _Habits, position: Vec, feet: Vec) -> bool:
    """Whether a body could fly to just above it, and from there down onto it."""
    lift = land.space.up * max(habits.radius * _SIGHT_LIFT, _SIGHT_BODIES * habits.body)
    seat = feet + land.space.up * habits.foot_depth
    return (
        habits.radius * _LEAST_TRIP <= length(feet - position) <= habits.radius
        and not sees_a_threat(land, seat)
        and is_in_bounds(land, seat + lift, habits.body)
        and is_open(land, position, seat + lift - position, habits.body)
        and is_open(land, seat + lift, lift * -min(0.8, 1 - habits.body / (length(lift) + 1e-9)), habits.body)
    )


@shared
def _consider(
    row: int, animals: Animals, mind: _Mind, desk: Desk, habits: _Habits, land: Surroundings, ledger: Ledger
) -> None:
    position, chance = (
        get(animals.position, row),
        widen(random_vec(habits.key, animals.ids[row], animals.tick[0])),
    )
    spot, luck = position + Vec(chance.x, chance.y, 0.0) * (0.8 * habits.radius), (chance.z + 1) / 2
    is_searching, has_arrived, mind.has_arrived[row] = animals.state[row] == _SEARCH, mind.has_arrived[row], 0
    # The longer it finds nothing better, the more the ground will do.
    tries = (animals.tick[0] - mind.state_since[row]) / habits.considering
    if (
        luck
        < min(habits.ground * (1 + tries / _TRIES_TO_TIRE), max(habits.ground, 0.5)) * is_searching
        + habits.settle * has_arrived
    ):
        feet, is_ground = ground_below(land, spot, habits.radius, habits.body)
        # Seen from above, what lies below may well be a pond.
        if is_ground and length(land.space.up) > 0 and _is_in_sight(land, habits, position, feet):
            claim_seat(desk, row, TO_LAND, feet + _seat_offset(row, mind, habits, land), NOTHING_ASKED)
    elif is_searching:
        # Now and then it looks high up.
        perch = nearest_free(
            ledger, spot + land.space.up * (luck**4 * habits.radius), habits.radius * _PERCH_REACH, ANY_KIND
        )
        if perch != NO_ROW and _is_in_sight(land, habits, position, get(ledger.places, perch)):
            seat = get(ledger.places, perch) + _seat_offset(row, mind, habits, land)
            claim_seat(desk, row, TO_LAND, seat, perch)


@inline
def _suitor(
    row: int, animals: Animals, mind: _Mind, habits: _Habits, land: Surroundings, courtship: Courtship
) -> int:
    # The first wait is a random share of the usual one, so that a new group doesn't all court at once.
    if mind.last_courted[row] < 0:
        mind.last_courted[row] = animals.tick[0]
    wait = habits.court_every * (1 + random_vec(habits.key, animals.ids[row], ~mind.last_courted[row]).y) / 2
    other = met(courtship, animals, row) if animals.tick[0] - mind.last_courted[row] >= wait else NO_ROW
    if other == NO_ROW:
        return NO_ROW
    position, radius = get(animals.position, row), np.float64(courtship.radius * _SPIRAL_ROOM)
    middle = (position + get(animals.position, other)) * 0.5
    rise = ORIGIN if land.space.is_flat else Vec(0.0, 0.0, 2.0 * courtship.speed)
    return (
        other
        if is_open(land, position, middle - position, radius) and is_open(land, middle, rise, radius)
        else NO_ROW
    )


@inline
def _keep_courting(
    row: int, animals: Animals, mind: _Mind, habits: _Habits, courtship: Courtship, elapsed: int
) -> None:
    partner, is_spiraling = mind.partner[row], animals.state[row] == _COURT
    share = ZERO
    if partner == NO_ROW or (not is_spiraling and elapsed >= habits.chase):
        mind.partner[row], mind.last_courted[row] = NO_ROW, animals.tick[0]
        _enter(row, animals, mind, _EXPLORE, _NO_EVENT)
    elif is_spiraling:
        share = _COURTING_SHARE
        put(mind.lead, row, spiral(courtship, animals, row, partner))
        if elapsed >= habits.spiral:
            _enter(row, animals, mind, _CHASE, _NO_EVENT)
    elif is_male(courtship, animals.ids[row]):
        share = _CHASING_SHARE
        lead = get(mind.lead, row)
        put(
            mind.lead,
            row,
            lead + (pursuit(courtship, animals, row, partner) - lead) * min(ONE, f32(3 / habits.considering)),
        )
    mind.lead_share[row] = share


@Rule
def _decide(
    row: int,
    animals: Animals,
    mind: _Mind,
    desk: Desk,
    habits: _Habits,
    land: Surroundings,
    ledger: Ledger,
    courtship: Courtship,
) -> None:
    desk.asked[row] = NOTHING_ASKED
    if mind.state_since[row] < 0:
        mind.state_since[row] = animals.tick[0]
    state, elapsed = animals.state[row], animals.tick[0] - mind.state_since[row]
    is_about = habits.is_awake[0] and mind.order[row] == NO_ORDER
    if state <= _SEARCH:
        if state == _EXPLORE and elapsed >= is_about * habits.explore * _spell(row, animals, mind, habits):
            _enter(row, animals, mind, _SEARCH, _NO_EVENT)
        if mind.commitment[row] < _UNCOMMITTED and mind.order[row] < WAIT:
            if is_due(animals, row, habits.considering):
                _consider(row, animals, mind, desk, habits, land, ledger)
            elif animals.tick[0] % habits.considering == 0 and is_about:
                mind.suitor[row] = _suitor(row, animals, mind, habits, land, courtship)
    elif state == _APPROACH:
        is_slow = length(get(animals.velocity, row)) < courtship.speed * _TOUCHDOWN_SPEED
        if is_slow and distance_to_go(animals, row) < max(habits.touchdown, length(get(animals.move, row))):
            _enter(row, animals, mind, _REST, _LANDED)
        elif (
            elapsed >= habits.patience
            or sees_a_threat(land, get(animals.target, row))
            or _has_lost_footing(row, animals, mind, desk, habits, land)
        ):
            desk.asked[row], animals.has_target[row] = GIVE_BACK, 0
            _enter(row, animals, mind, _EXPLORE, _GAVE_UP)
    elif state == _REST:
        # It leaves as a fanning of its wings ends, where the next clip begins.
        if _has_lost_footing(row, animals, mind, desk, habits, land) or (
            elapsed >= habits.rest * _spell(row, animals, mind, habits)
            and is_about
            and mind.act[row] == IDLE
            and get_posture(animals.posture, row).phase > _FANNED
        ):
            desk.asked[row], animals.has_target[row] = GIVE_BACK, 0
            _enter(row, animals, mind, _TAKE_OFF, _TOOK_OFF)
    elif state == _TAKE_OFF:
        if elapsed > habits.considering and mind.act[row] != TAKE_OFF:
            _enter(row, animals, mind, _EXPLORE, _NO_EVENT)
    else:
        _keep_courting(row, animals, mind, habits, courtship, elapsed)


@Rule
def _commit(row: int, animals: Animals, mind: _Mind, desk: Desk, ledger: Ledger) -> None:
    if has_won_seat(desk, ledger, row):
        put(animals.target, row, get(desk.seat, row))
        animals.has_target[row] = 1
        _enter(row, animals, mind, _APPROACH, _NO_EVENT)


@Rule
def _pair_up(row: int, animals: Animals, mind: _Mind) -> None:
    suitor = mind.suitor[row]
    if suitor != NO_ROW and mind.suitor[suitor] == row:
        mind.partner[row] = suitor
        _enter(row, animals, mind, _COURT, _COURTED)
