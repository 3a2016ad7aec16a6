"""A city bird's day: rest, take off, fly, glide and land, with walks between, and a flock when flushed."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic

from teem.behaviors.directed import ASSIGNED_PERCH, ASSIGNED_TICK
from teem.behaviors.resources import ActiveMode
from teem.behaviors.seek_destination import destinations_of
from teem.behaviors.stay_home import HOME, StayHome
from teem.behaviors.unease import unease_of
from teem.engine.native.encoding import encoded
from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import built_in, native
from teem.engine.processor import Processor
from teem.engine.random import Seed
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.schedule import SENSE, Steps
from teem.engine.runtime.table import Column
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import i64
from teem.habitat.biome_map import ALL_BIOMES
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.alighting import Alighting
from teem.locomotion.alighting.piloting import TRIP_WIDTH, limits_of
from teem.locomotion.alighting.rules import REST, STAGES, TAKE_OFF, Bird, gait_of
from teem.locomotion.resources import Mover, Timing
from teem.routines.base import CEILING, GROUND, PERCHING_COLUMNS, Errand, Routine
from teem.routines.perching import rules
from teem.routines.perching.bird import (
    CLUSTERING,
    CONSIDERING_S,
    EVENTS,
    ON_TRIPS,
    SETTLING,
    Birds,
    Habits,
    Memory,
)
from teem.routines.perching.choosing import Preferences
from teem.routines.perching.dispatch import Assignments, seconds_to_land, send_to_perch
from teem.routines.perching.trips import Flier
from teem.routines.reserving import EventColumn, Reservations, report_in_order
from teem.routines.resources import Waking
from teem.routines.surroundings import Surroundings
from teem.settings import setting

_TOUCHDOWN_M = 0.002

Liking = Annotated[float, pydantic.Field(ge=0, le=1e6)]
_Angle = Annotated[float, pydantic.Field(ge=5, le=55)]
# These behaviors have no say while a bird is on a trip, which was planned clear of all that they avoid.
_ON_A_TRIP = dict.fromkeys(
    (
        *("alignment", "cohesion", "wander", "circle", "flock_attraction", "flock_shape", "height_band"),
        *("soar", "formation", "escape_predators", "stay_home", "keep_to_biomes", "go_to_target", "directed"),
        *("avoid_ground", "avoid_solids", "avoid_bounds", "keep_in_water", "keep_to_level"),
    ),
    0.0,
)


@built_in
def _event_names() -> bytes:
    return encoded(EVENTS)


class Flock(Struct):
    """The resources that a bird's rules are bound to, both at each tick and when it is sent to a perch."""

    mover: Mover
    neighbors: Lists
    flow: LiveFlow
    seed: Seed
    reservations: Reservations


class Perching(Routine):
    """Fly from perch to perch, walk on open ground, and wheel as a flock when flushed."""

    name: ClassVar[str] = "perching"
    state_names: ClassVar[tuple[str, ...]] = STAGES
    leaving_state: ClassVar[int] = TAKE_OFF
    keeps_hours: ClassVar[bool] = True
    is_punctual: ClassVar[bool] = True
    eats_on_foot: ClassVar[bool] = True
    standing_states: ClassVar[tuple[str, ...]] = ("rest", "walk")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = dict.fromkeys(STAGES[TAKE_OFF:], _ON_A_TRIP)
    uncarried_states: ClassVar[tuple[str, ...]] = STAGES[REST:]
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        *Alighting.columns,
        *StayHome.columns,
        Column("leaves_at", np.int64),
        Column("edge", np.float32, (3,)),
        Column("is_on_open_ground", np.uint8),
        Column("was_seated", np.uint8),
    )

    rest: float = setting(20.0, "It rests for a fifth of this up to nearly twice.", unit="s", ge=0, le=1e9)
    still: bool = setting(False, "Those that sit stay for good, as scenery, whatever comes near.")
    kinds: Mapping[str, Liking] = setting({}, "How well it likes each kind of perch. 0 is never.")
    other_kinds: float = setting(1.0, "How well it likes the kinds that aren't named.", ge=0, le=1e6)
    walks_on: tuple[str, ...] = setting(("plaza", GROUND), "The kinds on which it strolls and pecks.")
    floats: bool = setting(False, "Whether it also sits on water, in 3D, as a gull does.")
    reach: float = setting(90.0, "It picks perches up to about this far off.", unit="m", gt=0, le=1e4)
    home_range: float = setting(
        200.0, "It picks perches up to this far from where it started.", unit="m", gt=0, le=1e9
    )
    max_slope: float = setting(30.0, "The steepest line of sight to a perch.", unit="°", ge=0, le=90)
    sociable: float = setting(0.3, "The chance that it looks beside a neighbor's perch.", ge=0, le=1)
    traffic: float = setting(
        4.0, "It keeps this high on a trip, but at its two ends.", unit="m", ge=0, le=1e4
    )
    glide: tuple[_Angle, _Angle] = setting(
        (22.0, 34.0), "Each descent's slope is between these angles.", unit="°"
    )
    level_acceleration: float = setting(14.0, "The level limit on a trip.", unit="m/s²", ge=0.01, le=1e5)
    vertical_acceleration: float = setting(
        10.0, "The upward and downward limit.", unit="m/s²", ge=0.01, le=1e5
    )
    look_every: float = setting(0.3, "How often it checks the way ahead.", unit="s", ge=0, le=1)
    alarm: float = setting(4.0, "One that is flushed alarms others this near.", unit="m", ge=0, le=1e5)
    circle: float = setting(8.0, "Once flushed, it wheels for about this long.", unit="s", ge=0, le=1e9)
    wheeling: float = setting(0.0, "The chance that it leaves a perch to wheel unflushed.", ge=0, le=1)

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

    def kinds_named(self) -> tuple[str, ...]:
        return (*self.kinds, *self.walks_on)

    def liking(self, kind: str) -> float:
        return self.kinds.get(kind, 0.0 if kind == "helipad" else self.other_kinds)

    @property
    def own_locomotion(self) -> Alighting:
        return Alighting.model_construct(
            level_acceleration=self.level_acceleration, vertical_acceleration=self.vertical_acceleration
        )

    @native
    def bind(
        self, steps: Steps, flock: Flock, around: Surroundings, mode: ActiveMode, waking: Waking
    ) -> None:
        animals, birds, reservations = flock.mover.animals, self._birds(flock), flock.reservations
        # A bird with nowhere else to sit takes any dry ground.
        anywhere = around._replace(biomes=around.biomes._replace(suits=ALL_BIOMES))
        arrays, requests = reservations.perches.arrays(None, True), reservations.requests()
        preferences, events = self._preferences(flock), EventColumn(_event_names(), birds.memory.events)
        decide = rules.decide.bind(animals, birds, requests, anywhere, arrays, preferences)
        commit = rules.commit.bind(animals, birds, requests, arrays, preferences)
        steps.call(self._set_mood, birds.habits.mood, mode, waking, flock.mover.timing, stage=SENSE)
        reservations.add_steps(steps, decide, commit, requests, arrays, events)

    @native
    def send(self, flock: Flock, around: Surroundings, processor: Processor) -> None:
        table, birds, reservations = flock.mover.table, self._birds(flock), flock.reservations
        assigned = Assignments(table.flat(ASSIGNED_PERCH), table.flat(ASSIGNED_TICK), table.flat("perch"))
        known = reservations.perches.arrays(None, True), self._preferences(flock)
        processor.run_on(
            send_to_perch.bind(flock.mover.animals, birds, assigned, around, *known), reservations.rows
        )
        report_in_order(reservations.report, EventColumn(_event_names(), birds.memory.events))

    @native
    def seconds_needed(self, errand: Errand, flock: Flock, around: Surroundings) -> float:
        return seconds_to_land(errand.row, flock.mover.animals, self._birds(flock), around, errand.feet)

    def mood(self, waking: Waking, timing: Timing) -> tuple[int, float]:
        """What the group wants now, and the share of it that feels so already."""
        return ON_TRIPS if waking.is_active else SETTLING, 1.0

    def _set_mood(self, mood: np.ndarray, mode: ActiveMode, waking: Waking, timing: Timing) -> None:
        mood[0], mood[1] = (i64(CLUSTERING), 1.0) if mode.is_clustering else self.mood(waking, timing)

    @property
    def rests(self) -> tuple[float, float]:
        """The shortest rest and the longest, in seconds."""
        return 0.2 * self.rest, 1.8 * self.rest

    def _birds(self, flock: Flock) -> Birds:
        mover, table, timing = flock.mover, flock.mover.table, flock.mover.timing
        rate, considering = 1 / timing.dt, timing.ticks_in(CONSIDERING_S)
        heap = flock.heap
        memory = columns_as(
            Memory,
            table,
            home=table.flat(HOME),
            alarm=heap.zeros(3 * table.capacity, np.float32),
            intent=heap.zeros(table.capacity, np.uint8),
            events=heap.zeros(table.capacity, np.uint8),
            planned=heap.zeros(TRIP_WIDTH * table.capacity, np.float32),
            neighbors=flock.neighbors,
            destinations=destinations_of(table),
            unease=unease_of(table),
        )
        habits = Habits(
            key=flock.seed.stream(self.name),
            mood=heap.zeros(2, np.float64),
            wheeling=self.wheeling,
            considering=considering,
            looking=timing.ticks_in(self.look_every),
            considering_s=considering * timing.dt,
            rest=self.rest * rate,
            shortest_rest=self.rests[0] * rate,
            longest_rest=self.rests[1] * rate,
            circle=self.circle * rate,
            is_still=self.still,
            alarm=self.alarm,
            flaring_s=np.float64(gait_of(mover).flaring_s),
            touchdown=_TOUCHDOWN_M * mover.size.scale,
            touchdown_speed=min(self.level_acceleration, self.vertical_acceleration) * timing.dt,
        )
        return Birds(columns_as(Bird, table), memory, habits, self._flier(mover, flock.flow))

    def _flier(self, mover: Mover, flow: LiveFlow) -> Flier:
        size, slopes = (
            mover.size,
            (math.tan(math.radians(self.glide[0])), math.tan(math.radians(self.glide[1]))),
        )
        limits = limits_of(mover.flight, (self.level_acceleration, self.vertical_acceleration), size.radius)
        sizes = size.radius, size.length, size.foot_depth, size.hanging_depth
        return Flier(limits, flow, mover.timing.dt, *sizes, self.traffic, min(slopes), max(slopes))

    def _preferences(self, flock: Flock) -> Preferences:
        perches, can_hang, heap = flock.reservations.perches, flock.mover.size.hanging_depth > 0, flock.heap
        codes, ceiling = perches.codes_in_use(), -1
        # The last entry of these two is for bare ground.
        is_liked, is_open_ground = (
            heap.zeros(len(perches.kind_names) + 1, np.bool_),
            heap.zeros(len(perches.kind_names) + 1, np.bool_),
        )
        is_liked[-1], is_open_ground[-1] = self.liking(GROUND) > 0, GROUND in self.walks_on
        limits = heap.zeros(len(codes) + 1, np.float64)
        for index, code in enumerate(codes):
            kind = perches.kind_names[code]
            liking = self.liking(kind) * (can_hang or kind != CEILING)
            limits[index + 1], is_liked[code], is_open_ground[code] = (
                limits[index] + liking,
                liking > 0,
                kind in self.walks_on,
            )
            ceiling = code if can_hang and kind == CEILING else ceiling
        return Preferences(
            key=flock.seed.stream("choosing"),
            limits=limits,
            kinds=codes,
            is_liked=is_liked,
            is_open_ground=is_open_ground,
            likes_ceilings=can_hang and self.liking(CEILING) > 0,
            ceiling=ceiling,
            has_edges=not flock.mover.space.is_side_view,
            reach=self.reach,
            home_range=self.home_range,
            steepest_sine=math.sin(math.radians(self.max_slope)),
            sociable=self.sociable,
            takes_water=self.floats,
        )
