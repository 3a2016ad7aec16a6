"""The flight of a bird that lives on perches: free flight, planned trips, landings and walks."""

from typing import ClassVar

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.locomotion.alighting import playing, rules
from teem.locomotion.alighting.piloting import TRIP_WIDTH, Limits, limits_of
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import ACT, CLIP_NAMES, PERCHED_CLIP_NAMES
from teem.locomotion.flapping import flight_numbers
from teem.locomotion.flight import GRAVITY
from teem.locomotion.resources import Mover
from teem.settings import setting


class Alighting(Locomotion):
    """The routines `perching` and `roosting` fly by this, and give it its settings."""

    noun: ClassVar[str] = "bird"
    family: ClassVar[str] = "flight"
    clip_names: ClassVar[tuple[str, ...]] = (*CLIP_NAMES, *PERCHED_CLIP_NAMES)
    columns: ClassVar[tuple[Column, ...]] = (
        ACT,
        Column("trip", np.float32, (TRIP_WIDTH,)),
        Column("facing", np.float32, (3,)),
        Column("wants_to_peck", np.uint8),
        Column("hangs", np.uint8),
        Column("is_afloat", np.uint8),
    )

    level_acceleration: float = setting(unit="m/s²")
    vertical_acceleration: float = setting(unit="m/s²")

    @native
    def bind(self, motion: MotionRules, mover: Mover) -> None:
        envelope, homing, style = flight_numbers(mover, gravity=GRAVITY * mover.size.scale)
        bird, limits, gait = (
            columns_as(rules.Bird, mover.table),
            self.trip_limits(mover),
            rules.gait_of(mover),
        )
        motion.move.add(rules.move.bind(mover.animals, mover.wishes, bird, envelope, homing, limits, gait))
        motion.animate.add(playing.play.bind(mover.animals, bird, style, limits, gait))

    def trip_limits(self, mover: Mover) -> Limits:
        return limits_of(
            mover.flight, (self.level_acceleration, self.vertical_acceleration), mover.size.radius
        )
