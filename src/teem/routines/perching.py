"""A city bird's day: rest, take off, fly, glide and land, with walks between, and a flock when flushed."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
import pydantic

from teem.behaviors.avoid_threats import FRIGHT
from teem.behaviors.base import Context
from teem.behaviors.directed import ERRAND, ERRAND_DUE
from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.runtime.rules import Pass, Task
from teem.engine.runtime.table import Column
from teem.engine.vectors import (
    f32,
    vec64,
    widen,
)
from teem.generators.biomes import BIOMES
from teem.habitat.biome_map import biome_map
from teem.habitat.perches import Ledger
from teem.locomotion import alighting
from teem.locomotion.alighting import REST, STAGES, TAKE_OFF
from teem.locomotion.flight import flight_numbers
from teem.locomotion.piloting import limits_of
from teem.routines import errands
from teem.routines import perching_rules as rules
from teem.routines.base import CEILING, GROUND, PERCHING_COLUMNS, Courier, Decide, Report, Routine
from teem.routines.choosing import Tastes
from teem.routines.perching_rules import Mood
from teem.routines.reserving import Desk, report_in_order, reserving
from teem.routines.surroundings import surroundings_of
from teem.routines.trips import Flier
from teem.settings import setting

_TOUCHDOWN_M = 0.002
_NOTICEABLE_WIND = 2.0  # m/s

Liking = Annotated[float, pydantic.Field(ge=0, le=1e6)]
_Angle = Annotated[float, pydantic.Field(ge=5, le=55)]
_ON_A_TRIP = dict.fromkeys(
    (
        *(
            "alignment",
            "cohesion",
            "wander",
            "circle",
            "flock_attraction",
            "flock_shape",
            "height_band",
            "soar",
            "formation",
            "escape_predators",
        ),
        *(
            "stay_home",
            "keep_to_biomes",
            "avoid_ground",
            "avoid_solids",
            "avoid_bounds",
            "keep_in_water",
            "keep_to_level",
            "go_to_target",
            "directed",
        ),
    ),
    0.0,
)


class Perching(Routine):
    """Fly from perch to perch, walk on open ground, and wheel as a flock when flushed."""

    name: ClassVar[str] = "perching"
    state_names: ClassVar[tuple[str, ...]] = STAGES
    leaving_state: ClassVar[int] = TAKE_OFF
    takes_orders: ClassVar[bool] = True
    keeps_hours: ClassVar[bool] = True
    standing_states: ClassVar[tuple[str, ...]] = ("rest", "walk")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = dict.fromkeys(STAGES[TAKE_OFF:], _ON_A_TRIP)
    uncarried_states: ClassVar[tuple[str, ...]] = STAGES[REST:]
    columns: ClassVar[tuple[Column, ...]] = (
        *PERCHING_COLUMNS,
        *alighting.COLUMNS,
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
    wheeling: float = setting(0.0, "The chance that it leaves a perch to do that unflushed.", ge=0, le=1)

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

    def motion(self, context: Context) -> list[Task]:
        flight = flight_numbers(
            context.flight, dt=context.dt, scale=context.scale, is_flat=context.space.is_flat
        )
        bird, limits = alighting.bird_of(context.table), self._flier(context).limits
        return alighting.alighting_tasks(
            context.animals, context.wishes, bird, flight, limits, _gait(context)
        )

    def bind(self, context: Context, report: Report) -> Decide:
        birds = self._birds(context)
        # A bird with nowhere else to sit takes any dry ground.
        around = surroundings_of(context)._replace(biomes=biome_map(None, BIOMES))

        def tasks(desk: Desk, ledger: Ledger) -> tuple[Task, Task]:
            tastes = self._tastes(context)
            return (
                rules.decide.bind(context.animals, birds, desk, around, ledger, tastes),
                rules.commit.bind(context.animals, birds, desk, ledger, tastes),
            )

        live = reserving(context, None, tasks, report, rules.EVENTS, birds.mind.events)

        def decide() -> Callable[[], object]:
            birds.habits.mood[:] = (Mood.CLUSTER, 1.0) if context.is_clustering() else self.mood(context)
            return live()

        return decide

    def courier(self, context: Context, report: Report) -> Courier:
        table, birds, around = context.table, self._birds(context), surroundings_of(context)

        @functools.lru_cache(maxsize=1)
        def sending(_revision: int) -> Pass:
            # A group that isn't directed lacks two of these, and binds this only to have it compiled.
            names = (name if name in table else "perch" for name in (ERRAND, ERRAND_DUE, "perch"))
            columns = errands.Errands(*map(table.flat, names))
            known = context.perches.ledger(None), self._tastes(context)
            return Pass([errands.run_errands.bind(context.animals, birds, columns, around, *known)])

        def run() -> None:
            sending(context.perches.revision).run_blocks(context.blocks(), context.threads)
            report_in_order(table, report, rules.EVENTS, birds.mind.events)

        def seconds_needed(row: int, feet: np.ndarray) -> float:
            ticks = errands.ticks_needed(row, context.animals, birds, around, vec64(feet))
            return (
                ticks * context.dt * (1 + errands.SPARE_SHARE / 2) + errands.SPARE_S
                if ticks >= 0
                else math.nan
            )

        return Courier(
            run, seconds_needed, is_punctual=True, prepare=lambda: sending(context.perches.revision)
        )

    def mood(self, context: Context) -> tuple[Mood, float]:
        """And the share of the group that feels it so far."""
        return (Mood.TRIPS if context.is_active() else Mood.SETTLE), 1.0

    @property
    def rests(self) -> tuple[float, float]:
        """The shortest and the longest, in seconds."""
        return 0.2 * self.rest, 1.8 * self.rest

    def _birds(self, context: Context) -> rules.Birds:
        table, rate, considering = context.table, 1 / context.dt, context.ticks_in(rules.CONSIDERING_S)
        mind = rules.Mind(
            **{
                name: table.flat(name)
                for name in (
                    "state_since",
                    "leaves_at",
                    "edge",
                    "is_on_open_ground",
                    "was_seated",
                    "stature",
                    "order",
                )
            },
            fright=table.flat(FRIGHT),
            home=table.flat(HOME),
            alarm=np.zeros(3 * table.capacity, np.float32),
            intent=np.zeros(table.capacity, np.uint8),
            events=np.zeros(table.capacity, np.uint8),
            neighbors=context.neighbors,
        )
        habits = rules.Habits(
            key=context.stream(self.name),
            mood=np.zeros(2),
            wheeling=self.wheeling,
            upwind=context.flow.downwind * f32(-min(context.flow.speed / _NOTICEABLE_WIND, 1)),
            considering=considering,
            looking=context.ticks_in(self.look_every),
            considering_s=considering * context.dt,
            rest=self.rest * rate,
            shortest_rest=self.rests[0] * rate,
            longest_rest=self.rests[1] * rate,
            circle=self.circle * rate,
            is_still=self.still,
            alarm=self.alarm,
            flaring_s=float(_gait(context).flaring_s),
            touchdown=_TOUCHDOWN_M * context.scale,
            touchdown_speed=min(self.level_acceleration, self.vertical_acceleration) * context.dt,
        )
        return rules.Birds(alighting.bird_of(table), mind, habits, self._flier(context))

    def _flier(self, context: Context) -> Flier:
        accelerations = self.level_acceleration, self.vertical_acceleration
        return Flier(  # type: ignore[call-arg]
            limits_of(context.flight, accelerations, context.radius),
            widen(context.flow.downwind) * float(context.flow.speed >= _NOTICEABLE_WIND),
            *map(
                float, (context.dt, context.radius, context.length, context.foot_depth, context.hanging_depth)
            ),
            float(self.traffic),
            *sorted(math.tan(math.radians(angle)) for angle in self.glide),
        )

    def _tastes(self, context: Context) -> Tastes:
        kinds = context.perches.kind_names
        codes = np.array([context.perches.kind_code(kind) for kind in kinds], np.int64)
        is_liked, is_open_ground = np.zeros((2, codes.max(initial=0) + 2), bool)
        likings = {kind: self.liking(kind) for kind in (*kinds, CEILING, GROUND)}
        likings[CEILING] *= context.hanging_depth > 0
        is_liked[[*codes, -1]] = [likings[kind] > 0 for kind in (*kinds, GROUND)]
        is_open_ground[[*codes, -1]] = [kind in self.walks_on for kind in (*kinds, GROUND)]
        return Tastes(
            key=context.stream("choosing"),
            limits=np.cumsum([0.0, *(likings[kind] for kind in kinds)]),
            kinds=codes,
            is_liked=is_liked,
            is_open_ground=is_open_ground,
            likes_ceilings=likings[CEILING] > 0,
            ceiling=context.perches.kind_code(CEILING) if CEILING in kinds and context.hanging_depth else -1,
            has_edges=not context.space.is_side_view,
            reach=self.reach,
            home_range=self.home_range,
            steepest_sine=math.sin(math.radians(self.max_slope)),
            sociable=self.sociable,
        )


def _gait(context: Context) -> alighting.Gait:
    return alighting.gait_of(context.flight.beat, context.length, context.dt, context.space.up)
