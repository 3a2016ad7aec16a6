"""What the ways of moving that keep to a floor share: their settings, and the binding of their rules."""

import math
from typing import ClassVar

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import U8s
from teem.engine.native.marks import native
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.table import Column
from teem.engine.vectors import f32
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import RUNNING_STRIDE, STRIDE
from teem.locomotion.collision.hull import Ball, Hull
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.collision.sweep import add_sweep
from teem.locomotion.flight import GRAVITY
from teem.locomotion.intent import INTENT_COLUMNS, intent_of
from teem.locomotion.resources import Mover
from teem.locomotion.walking import gaits, rules
from teem.locomotion.walking.floors import Land, is_seen_from_above
from teem.locomotion.walking.placing import FloorPlacing
from teem.locomotion.walking.stance import BALL
from teem.settings import setting

_HAS_MOVED = Column("has_moved", np.uint8)


class OnFoot(FloorPlacing, Locomotion):
    family: ClassVar[str] = "on foot"
    keeps_to_a_floor: ClassVar[bool] = True
    holds_a_course: ClassVar[bool] = False
    is_usual_prey: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = (
        *INTENT_COLUMNS,
        *rules.WALKER_COLUMNS,
        *gaits.GAIT_COLUMNS,
        _HAS_MOVED,
    )

    speed: float = setting(0.4, "Its usual speed.", unit="m/s", gt=0, le=1e3)
    max_speed: float = setting(2.0, "The speed at which it flees.", unit="m/s", gt=0, le=1e3)
    agility: float = setting(8.0, "How quickly it starts and stops.", unit="m/s²", gt=0, le=1e5)
    max_turn: float = setting(540.0, "The quickest turn.", unit="°/s", gt=0, le=3600)
    step: float = setting(0.2, "It leaps up and down steps as high as this.", unit="m", ge=0, le=1e3)
    stride: float = setting(
        1.0, "Multiplies its strides, to match the gaits of your own model.", ge=0.1, le=10
    )

    @native
    def ball(self, radius: float, foot_depth: float) -> Ball:
        return Ball(BALL * foot_depth, foot_depth)

    @native
    def contain(self, tasks: Pass, mover: Mover, nearby: Nearby, hull: Hull) -> None:
        add_sweep(tasks, mover, nearby, hull, mover.table.flat(_HAS_MOVED.name))

    @native
    def plain_legs(self, mover: Mover) -> rules.Legs:
        size, dt = mover.size, mover.timing.dt
        return rules.Legs(
            dt=dt,
            length=size.length,
            height=size.foot_depth,
            nose=size.length / 2,
            speed=min(self.speed, self.max_speed),
            aim_unit=1.0,
            max_speed=self.max_speed,
            agility=self.agility,
            turn=math.radians(self.max_turn) * dt,
            steepest=math.cos(math.radians(self.max_slope)),
            climb=self.step * (not is_seen_from_above(mover.space)),
            hop=0.0,
            gravity=GRAVITY * size.scale,
            swims=True,
            clings=False,
            goes_sideways=False,
        )


@native
def walker_of(mover: Mover) -> rules.Walker:
    return columns_as(rules.Walker, mover.table, intent=intent_of(mover.table))


@native
def add_walking(
    motion: MotionRules,
    mover: Mover,
    nearby: Nearby,
    legs: rules.Legs,
    stride: float,
    runs_from: float,
    cadence: float,
) -> None:
    space, walker = mover.space, walker_of(mover)
    has_moved: U8s = mover.table.flat(_HAS_MOVED.name)
    style = columns_as(
        gaits.Gaits,
        mover.table,
        dt=f32(legs.dt),
        stride=f32(stride * STRIDE * legs.length),
        running_stride=f32(stride * RUNNING_STRIDE * legs.length),
        runs_from=f32(runs_from),
        most_bounds=f32(cadence * legs.dt),
        half_stance=f32(legs.nose),
        is_flat=space.is_flat,
        is_side_view=space.is_side_view,
        goes_sideways=legs.goes_sideways,
    )
    motion.move.add(
        rules.walk.bind(mover.animals, mover.wishes, walker, Land(space, nearby.bvh), nearby, legs, has_moved)
    )
    motion.animate.add(gaits.animate.bind(mover.animals, walker, style))
