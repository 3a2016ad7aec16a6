"""A city bird's day: rest, take off, fly, glide and land, with walks between, and a flock when flushed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic

from teem.behaviors.avoid_threats import FRIGHT
from teem.behaviors.directed import ASSIGNED_PERCH, ASSIGNED_TICK
from teem.behaviors.resources import ActiveMode
from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.processor import Processor
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.schedule import Call, Stage, Step
from teem.engine.runtime.table import Column
from teem.engine.spatial.point_tree import Lists
from teem.generators.biomes import BIOMES
from teem.habitat.biome_map import biome_map
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.alighting import Alighting
from teem.locomotion.alighting.rules import REST, STAGES, TAKE_OFF, bird_of, gait_of
from teem.locomotion.resources import Mover, Seed, Timing
from teem.routines.base import CEILING, GROUND, PERCHING_COLUMNS, Routine
from teem.routines.perching import rules
from teem.routines.perching.bird import CONSIDERING_S, EVENTS, Birds, Habits, Memory, Mood
from teem.routines.perching.choosing import Preferences
from teem.routines.perching.dispatch import Assignments, BirdDispatcher, send_to_perch
from teem.routines.perching.trips import Flier
from teem.routines.reserving import EventColumn, Reservations
from teem.routines.resources import Waking, is_active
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


@dataclass(frozen=True)
class Flock:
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

    def bind(self, flock: Flock, around: Surroundings, mode: ActiveMode, waking: Waking) -> list[Step]:
        animals, birds, reservations = flock.mover.animals, self._birds(flock), flock.reservations
        # A bird with nowhere else to sit takes any dry ground.
        around = around._replace(biomes=biome_map(None, BIOMES))
        arrays, requests = reservations.perches.arrays(None), reservations.requests()
        preferences, events = self._preferences(flock), EventColumn(EVENTS, birds.memory.events)
        decide = rules.decide.bind(animals, birds, requests, around, arrays, preferences)
        commit = rules.commit.bind(animals, birds, requests, arrays, preferences)
        return [
            Call(self._set_mood, birds.habits.mood, mode, waking, flock.mover.timing, stage=Stage.SENSE),
            *reservations.steps(decide, commit, requests, arrays, events),
        ]

    def bind_dispatcher(self, flock: Flock, around: Surroundings, processor: Processor) -> BirdDispatcher:
        table, animals, birds = flock.mover.table, flock.mover.animals, self._birds(flock)
        # A group that isn't directed lacks two of these, and binds this only to have it compiled.
        names = (name if name in table else "perch" for name in (ASSIGNED_PERCH, ASSIGNED_TICK, "perch"))
        known = flock.reservations.perches.arrays(None), self._preferences(flock)
        sending = Pass(
            [send_to_perch.bind(animals, birds, Assignments(*map(table.flat, names)), around, *known)]
        )
        return BirdDispatcher(sending, animals, birds, around, flock.reservations, processor.threads)

    def mood(self, waking: Waking, timing: Timing) -> tuple[Mood, float]:
        """What the group wants now, and the share of it that feels so already."""
        return (Mood.TRIPS if is_active(waking) else Mood.SETTLE), 1.0

    def _set_mood(self, mood: np.ndarray, mode: ActiveMode, waking: Waking, timing: Timing) -> None:
        mood[:] = (Mood.CLUSTER, 1.0) if mode.is_clustering else self.mood(waking, timing)

    @property
    def rests(self) -> tuple[float, float]:
        """The shortest rest and the longest, in seconds."""
        return 0.2 * self.rest, 1.8 * self.rest

    def _birds(self, flock: Flock) -> Birds:
        mover, table, timing = flock.mover, flock.mover.table, flock.mover.timing
        rate, considering = 1 / timing.dt, timing.ticks_in(CONSIDERING_S)
        own = "state_since", "leaves_at", "edge", "is_on_open_ground", "was_seated", "stature", "order"
        memory = Memory(
            **{name: table.flat(name) for name in own},
            fright=table.flat(FRIGHT),
            home=table.flat(HOME),
            alarm=np.zeros(3 * table.capacity, np.float32),
            intent=np.zeros(table.capacity, np.uint8),
            events=np.zeros(table.capacity, np.uint8),
            neighbors=flock.neighbors,
        )
        habits = Habits(
            key=flock.seed.stream(self.name),
            mood=np.zeros(2),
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
            flaring_s=float(gait_of(mover).flaring_s),
            touchdown=_TOUCHDOWN_M * mover.size.scale,
            touchdown_speed=min(self.level_acceleration, self.vertical_acceleration) * timing.dt,
        )
        return Birds(bird_of(table), memory, habits, self._flier(mover, flock.flow))

    def _flier(self, mover: Mover, flow: LiveFlow) -> Flier:
        size = mover.size
        return Flier(  # type: ignore[call-arg]
            self.own_locomotion.trip_limits(mover),
            flow,
            *map(float, (mover.timing.dt, size.radius, size.length, size.foot_depth, size.hanging_depth)),
            float(self.traffic),
            *sorted(math.tan(math.radians(angle)) for angle in self.glide),
        )

    def _preferences(self, flock: Flock) -> Preferences:
        perches, can_hang = flock.reservations.perches, flock.mover.size.hanging_depth > 0
        kinds = perches.kind_names
        codes = np.array([perches.kind_code(kind) for kind in kinds], np.int64)
        is_liked, is_open_ground = np.zeros((2, codes.max(initial=0) + 2), bool)
        likings = {kind: self.liking(kind) for kind in (*kinds, CEILING, GROUND)}
        likings[CEILING] *= can_hang
        is_liked[[*codes, -1]] = [likings[kind] > 0 for kind in (*kinds, GROUND)]
        is_open_ground[[*codes, -1]] = [kind in self.walks_on for kind in (*kinds, GROUND)]
        return Preferences(
            key=flock.seed.stream("choosing"),
            limits=np.cumsum([0.0, *(likings[kind] for kind in kinds)]),
            kinds=codes,
            is_liked=is_liked,
            is_open_ground=is_open_ground,
            likes_ceilings=likings[CEILING] > 0,
            ceiling=perches.kind_code(CEILING) if CEILING in kinds and can_hang else -1,
            has_edges=not flock.mover.space.is_side_view,
            reach=self.reach,
            home_range=self.home_range,
            steepest_sine=math.sin(math.radians(self.max_slope)),
            sociable=self.sociable,
        )
