"""A butterfly's flight: a course that drifts or heads for a nearby point, a weave about it, and a pull."""

import math
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from teem.engine.native.intrinsics import columns_as, narrowed
from teem.engine.native.marks import native
from teem.engine.random import Seed
from teem.engine.runtime.table import Column
from teem.engine.vectors import TINY, Vec, narrow
from teem.locomotion.animals import ROUTE_COLUMNS, TARGET_COLUMNS
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import ACT
from teem.locomotion.flight import GRAVITY, ease
from teem.locomotion.flutter import rules
from teem.locomotion.flutter.leading import LEAD_COLUMNS, lead_on, leading_of
from teem.locomotion.flutter.wings import play_task
from teem.locomotion.resources import Mover
from teem.settings import setting

_Modest = Annotated[float, pydantic.Field(ge=0, le=1000)]


class Flutter(Locomotion):
    """A butterfly's two styles of flight, which mix. `flight` gives the limits."""

    name: ClassVar[str] = "flutter"
    noun: ClassVar[str] = "butterfly"
    holds_a_course: ClassVar[bool] = False
    is_usual_prey: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = (
        Column("whim", np.float32, (3,)),
        Column("course", np.float32, (3,)),
        Column("course_change", np.float32, (3,)),
        Column("waypoint", np.float32, (3,)),
        Column("leg_left", np.float32),
        Column("has_arrived", np.uint8),
        ACT,
        *LEAD_COLUMNS,
        # Always having these lets its rules read them without a branch.
        *TARGET_COLUMNS,
        *ROUTE_COLUMNS,
    )

    drift: float = setting(1.0, "How much it drifts at random. 0 is not at all.", ge=0, le=4)
    weave: float = setting(1.0, "How much it weaves from point to point.", ge=0, le=4)
    turn: float = setting(160.0, "A drift's usual turn, at the cruising speed.", unit="°/s", ge=0, le=3600)
    surge: float = setting(1.2, "A drift's usual push ahead or back.", unit="m/s²", ge=0, le=1e4)
    rise: float = setting(2.0, "A drift's usual push up or down.", unit="m/s²", ge=0, le=1e4)
    whim: float = setting(0.25, "How long each turn or push of a drift lasts.", unit="s", ge=0.01, le=100)
    sway: tuple[_Modest, _Modest] = setting((0.6, 0.3), "The weave's two sideways speeds.", unit="m/s")
    sway_rate: tuple[_Modest, _Modest] = setting((6.0, 11.0), "How fast each sway swings.", unit="rad/s")
    bob: float = setting(0.3, "The weave's speed up and down.", unit="m/s", ge=0, le=1e3)
    bob_rate: float = setting(8.5, "How fast the bob swings.", unit="rad/s", ge=0, le=100)
    hop: float = setting(4.0, "A weave's next point is at most this far.", unit="m", gt=0, le=1e5)
    hop_height: tuple[_Modest, _Modest] = setting(
        (0.5, 1.6), "A weave's points lie between these heights above the ground.", unit="m"
    )
    pull: float = setting(0.15, "A far target's share of the flight. It grows to 1 there.", gt=0, le=1)
    pull_distance: float = setting(
        2.0, "Half of the pull's growth comes within this.", unit="m", gt=0, le=1e5
    )
    glide: float = setting(0.3, "How readily it holds its wings still as it sinks.", ge=0, le=1)

    def pull_at(self, distances: np.ndarray) -> np.ndarray:
        return self.pull + (1 - self.pull) / (1 + (distances / self.pull_distance) ** 2)

    @native
    def bind(self, motion: MotionRules, mover: Mover, seed: Seed) -> None:
        table, animals, flight, dt = mover.table, mover.animals, mover.flight, mover.timing.dt
        scale, is_flat, up = mover.size.scale, mover.space.is_flat, mover.space.up
        keeps, upright = math.exp(-dt / self.whim), float(not is_flat)
        speeds = Vec(*self.sway, self.bob * upright) * self.weave
        speeds = speeds * min(1, flight.max_speed / max(speeds.x + speeds.y + speeds.z, TINY))
        # The course leaves room for the weave and the climb under the top speed.
        room = (
            flight.max_speed**2
            - (speeds.x + speeds.y) ** 2
            - (max(flight.max_climb, flight.max_dive) * upright + speeds.z) ** 2
        )
        style = rules.Style(
            dt=dt,
            ease=ease(dt, rules.RESPONSE_S),
            roll_ease=ease(dt, flight.roll_time),
            whim_keeps=keeps,
            whim_gains=math.sqrt(3 * (1 - keeps * keeps)),
            turn=self.drift * math.radians(self.turn) / flight.speed,
            surge=self.drift * self.surge,
            rise=self.drift * self.rise,
            weave=min(self.weave, 1),
            hop=self.hop,
            lowest=min(self.hop_height),
            highest=max(self.hop_height),
            speed=flight.speed,
            min_speed=flight.min_speed,
            max_speed=max(math.sqrt(max(room, 0)), flight.speed),
            speed_rate=ease(dt, flight.speed_time) / dt,
            level_rate=ease(dt, flight.level_time) / dt,
            max_turn=math.radians(flight.max_turn),
            max_climb=flight.max_climb * upright,
            max_dive=flight.max_dive * upright,
            max_slope=math.tan(math.radians(flight.max_pitch)),
            bank_sink=flight.bank_sink * GRAVITY * scale,
            agility=flight.agility,
            upright=upright,
        )
        sway = rules.Sway(seed.stream(self.name), narrow(speeds), Vec(*self.sway_rate, self.bob_rate) * dt)
        columns, numbers = columns_as(rules.Columns, table), narrowed(style)
        leading = leading_of(table, flight, self.pull, self.pull_distance, dt=dt, scale=scale, up=up)
        if self.weave:
            motion.move.add(rules.pick_waypoint.bind(animals, columns, numbers, sway.key))
        motion.move.add(lead_on.bind(animals, leading))
        motion.move.add(rules.flutter.bind(animals, mover.wishes, columns, numbers, sway, leading))
        motion.animate.add(
            play_task(table, animals, flight, self.glide, dt=dt, scale=scale, is_flat=is_flat, up=up)
        )
