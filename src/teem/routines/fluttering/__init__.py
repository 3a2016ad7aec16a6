"""A butterfly's day: explore, search, approach, rest and take off, and now and then a courtship."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.behaviors.seek_destination import destinations_of
from teem.engine.native.encoding import encoded
from teem.engine.native.intrinsics import columns_as, narrowed, node_of
from teem.engine.native.marks import built_in, native
from teem.engine.random import Seed
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.schedule import PAIR, SENSE, Every, Rows, Steps
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import get, length, put
from teem.habitat.perch_search import NO_PERCH
from teem.locomotion.base import Locomotion
from teem.locomotion.flutter import Flutter
from teem.locomotion.flutter.wings import FANNING_S
from teem.locomotion.resources import Mover
from teem.routines.base import PERCHING_COLUMNS, REST, Errand, Routine
from teem.routines.fluttering import rules
from teem.routines.fluttering.courting import Courtship
from teem.routines.reserving import EventColumn, Reservations, report_in_order
from teem.routines.resources import GroupScratch, SeatOffsets, Waking, note_hours
from teem.routines.surroundings import Surroundings
from teem.settings import setting

_CONSIDERING_S = 0.3
_TOUCHDOWN_M = 0.0005
# An approach takes at most about this many times as long as a straight flight, and this much more.
_DETOUR, _SETTLING_S = 3.0, 5.0


@built_in
def _event_names() -> bytes:
    return encoded(rules.EVENTS)


class Fluttering(Routine):
    """Flutter from plant to plant, rest on each, and court. It is for species with a `flutter` table."""

    name: ClassVar[str] = "fluttering"
    state_names: ClassVar[tuple[str, ...]] = rules.STATES
    leaving_state: ClassVar[int] = rules.LEAVING
    uncarried_states: ClassVar[tuple[str, ...]] = (REST, "take_off")
    needs_locomotion: ClassVar[type[Locomotion]] = Flutter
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
    rest: float = setting(6.0, "It rests for half to one and a half times this.", unit="s", ge=0, le=1e9)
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
    spiral_radius: float = setting(0.16, "The radius of that spiral.", unit="m", gt=0, le=1e4)
    chase: float = setting(3.0, "How long the male then chases the female.", unit="s", ge=0, le=1e3)

    @native
    def bind(
        self,
        steps: Steps,
        mover: Mover,
        neighbors: Lists,
        land: Surroundings,
        reservations: Reservations,
        waking: Waking,
        seed: Seed,
        shared: GroupScratch,
    ) -> None:
        table, animals, habits = mover.table, mover.animals, self._habits(mover, seed)
        # The species of a mix court each other, so they share these, and pair up once all have decided.
        suitors = shared.of_length(table.capacity)
        events = EventColumn(_event_names(), mover.heap.zeros(table.capacity, np.uint8))
        memory = columns_as(
            rules.Memory, table, suitor=suitors, events=events.codes, destinations=destinations_of(table)
        )
        speeds = narrowed((self.meeting, self.spiral_radius, mover.flight.speed))
        courtship = Courtship(seed.stream("sex"), neighbors, mover.space.box.period, *speeds)
        arrays, requests = reservations.perches.arrays(node_of(self.kinds), False), reservations.requests()
        decide = rules.decide.bind(animals, memory, requests, habits, land, arrays, courtship)
        commit = rules.commit.bind(animals, memory, requests, arrays)
        courting = Every(habits.considering, 0)
        steps.call(note_hours, habits.is_awake, waking, stage=SENSE)
        steps.call(fill, suitors, NO_ROW, stage=SENSE, when=courting)
        reservations.add_steps(steps, decide, commit, requests, arrays, events)
        steps.run(rules.pair_up.bind(animals, memory), reservations.rows, stage=PAIR, when=courting)
        steps.call(report_in_order, reservations.report, events, stage=PAIR, when=courting)

    @native
    def send(self, mover: Mover, rows: Rows, seats: SeatOffsets) -> None:
        table, animals = mover.table, mover.animals
        assigned, commitments = table.read(ASSIGNED_PERCH), table.read("commitment")
        for row in rows:
            if (
                assigned[row] != NO_PERCH
                and animals.state[row] <= rules.SEARCH
                and commitments[row] < rules.UNCOMMITTED
            ):
                put(animals.target, row, seats.seat(row, assigned[row]))
                table.edit("perch")[row], table.edit("state_since")[row] = assigned[row], mover.timing.tick[0]
                animals.state[row], animals.has_target[row] = rules.APPROACH, 1

    @native
    def seconds_needed(self, errand: Errand, mover: Mover) -> float:
        return (
            _DETOUR * length(errand.feet - get(mover.animals.position, errand.row)) / mover.flight.speed
            + _SETTLING_S
        )

    def kinds_named(self) -> tuple[str, ...]:
        return self.kinds or ()

    def liking(self, kind: str) -> float:
        return float(self.kinds is None or kind in self.kinds)

    def _habits(self, mover: Mover, seed: Seed) -> rules.Habits:
        rate = 1 / mover.timing.dt
        return rules.Habits(
            key=seed.stream(self.name),
            is_awake=mover.heap.zeros(1, np.bool_),
            considering=mover.timing.ticks_in(_CONSIDERING_S),
            explore=self.explore * rate,
            rest=max(self.rest - FANNING_S / 2, 0) * rate,
            patience=self.patience * rate,
            court_every=self.court_every * rate,
            spiral=self.spiral * rate,
            chase=self.chase * rate,
            radius=self.radius,
            ground=self.ground,
            settle=self.settle,
            body=mover.size.radius,
            foot_depth=mover.size.foot_depth,
            touchdown=_TOUCHDOWN_M * mover.size.scale,
        )
