"""A helicopter's day: rest, spin up, climb, cruise, descend and spin down, from pad to pad."""

from typing import Any, ClassVar

import numpy as np
import pydantic

from teem.engine.runtime.rules import Pass
from teem.engine.runtime.schedule import Call, Run, Step
from teem.engine.runtime.table import Column, Table
from teem.locomotion.resources import Mover
from teem.locomotion.rotors import Rotors
from teem.locomotion.rotors.rules import CIRCLE, CRUISE, DESCEND, HOVER, REST, SPIN_UP, STAGES, craft_of
from teem.routines.base import PERCHING_COLUMNS, Routine
from teem.routines.reserving import EventColumn, Reservations
from teem.routines.shuttling import rules
from teem.routines.shuttling.queue import CALLING_S
from teem.routines.shuttling.tower import Limits, Tower, Traffic
from teem.settings import setting

_LOOKING_S = 0.25
# With its rotors turning, it waits this long to be cleared.
_PATIENCE_S = 20.0


class Shuttling(Routine):
    """Fly a helicopter from pad to pad."""

    name: ClassVar[str] = "shuttling"
    state_names: ClassVar[tuple[str, ...]] = STAGES
    leaving_state: ClassVar[int] = SPIN_UP
    acts_on_whole_group: ClassVar[bool] = True
    standing_states: ClassVar[tuple[str, ...]] = ("rest", "spin_up", "spin_down")
    uncarried_states: ClassVar[tuple[str, ...]] = STAGES
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        *Rotors.columns,
        Column("leaves_at", np.int64),
        # The tick since which it has seen a free pad, or 0.
        Column("offered_at", np.int64),
        Column("contacts_seen", np.uint32),
    )

    rest: float = setting(25.0, "It rests for a fifth of this up to nearly twice.", unit="s", ge=0, le=1e9)
    kinds: tuple[str, ...] = setting(("helipad",), "The kinds of perch that it lands on.")
    reach: float = setting(5000.0, "It picks pads up to this far off.", unit="m", gt=0, le=1e6)
    clearance: float = setting(25.0, "It cruises this far above all on its way.", unit="m", ge=0, le=1e4)
    gap: float = setting(8.0, "It keeps a span and this from others that fly.", unit="m", ge=0, le=1e4)
    circle: float = setting(70.0, "The radius of the circle in which it waits.", unit="m", gt=0, le=1e4)
    acceleration: float = setting(
        2.5, "Its greatest acceleration, in any direction.", unit="m/s²", ge=0.01, le=1e5
    )
    spin_up: float = setting(8.0, "How long the rotors take to reach their speed.", unit="s", ge=0.1, le=1e3)
    spin_down: float = setting(12.0, "How long the rotors take to stop.", unit="s", ge=0.1, le=1e3)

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
        shifts = shifts * (np.linalg.norm(shifts, axis=1) < rules.ASTRAY * table["rotor_radius"])[:, None]
        level_shifts = shifts * (1, 1, 0)
        table["berth"][:] += shifts
        table["corner"][:] += level_shifts
        table["aim"][:] += np.select([stage == CRUISE, stage == DESCEND], [level_shifts, shifts], ridden)

    @property
    def own_locomotion(self) -> Rotors:
        return Rotors.model_construct(**{key: getattr(self, key) for key in Rotors.model_fields})

    def bind(self, mover: Mover, traffic: Traffic, reservations: Reservations) -> list[Step]:
        table, animals, timing = mover.table, mover.animals, mover.timing
        memory = rules.Memory(
            **{name: table.flat(name) for name in rules.Memory._fields[:-3]},
            calls=np.zeros(table.capacity, bool),
            answers=np.full(table.capacity, rules.NO_ANSWER),
            events=np.zeros(table.capacity, np.uint8),
        )
        habits = rules.Habits(
            key=traffic.seed.stream(self.name),
            calling=timing.ticks_in(CALLING_S),
            looking=timing.ticks_in(_LOOKING_S),
            patience=timing.ticks_in(self.spin_up + _PATIENCE_S),
            rest=self.rest / timing.dt,
            foot_depth=float(mover.size.foot_depth),
        )
        pilots = rules.Pilots(craft_of(table), memory, habits, self.own_locomotion.handling(mover))
        arrays, requests = reservations.perches.arrays(self.kinds), reservations.requests()
        tower = Tower(traffic, arrays, Limits(self.reach, self.clearance, self.gap, self.circle))
        decide = rules.decide.bind(animals, pilots, requests, traffic.solids)
        commit = rules.commit.bind(animals, pilots, requests, arrays)
        return [
            Run(Pass([rules.call_tower.bind(animals, pilots)]), reservations.rows, is_serial=True),
            *([] if mover.space.is_flat else [Call(_answer_calls, table, tower, memory)]),
            *reservations.steps(decide, commit, requests, arrays, EventColumn(rules.EVENTS, memory.events)),
        ]


def _answer_calls(table: Table, tower: Tower, memory: rules.Memory) -> None:
    rows = np.flatnonzero(memory.calls[: table.active])
    for row in rows[np.argsort(table["id"][rows])]:
        memory.answers[row] = _answer(tower, row, table["state"][row])


def _answer(tower: Tower, row: int, stage: int) -> int:
    route = tower.trip(row)
    if route is None and (stage == HOVER or (stage != CIRCLE and tower.queue.should_make_way(row))):
        route = tower.hold(row)
    if route is None:
        return rules.NO_ANSWER
    if stage in (REST, CIRCLE):
        return rules.GET_READY
    tower.grant(row, route)
    return rules.WAIT_IN_A_CIRCLE if route.pad < 0 else route.pad
