"""A helicopter's motion: straight legs from hover to hover, circles, and the rotors' turning."""

import math
from typing import ClassVar

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import ACT
from teem.locomotion.flight import GRAVITY, SPEED_KEYS
from teem.locomotion.resources import Mover
from teem.locomotion.rotors import rules
from teem.locomotion.rotors.placing import PadPlacing
from teem.settings import setting


class Rotors(PadPlacing, Locomotion):
    """The routine `shuttling` flies by this, and gives it its settings."""

    noun: ClassVar[str] = "helicopter"
    family: ClassVar[str] = "flight"
    flight_keys: ClassVar[tuple[str, ...]] = (*SPEED_KEYS, "pace_spread", "max_climb", "max_dive")
    is_steered: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = (
        ACT,
        Column("spin", np.float32, fill=1),
        Column("last_turns", np.float32),
        Column("push", np.float64, (3,)),
        Column("aim", np.float64, (3,)),
        Column("corner", np.float64, (3,)),
        Column("ring", np.float64),
        Column("berth", np.float64, (3,)),
        Column("rotor_radius", np.float64),
    )

    acceleration: float = setting(unit="m/s²")
    spin_up: float
    spin_down: float

    @native
    def bind(self, motion: MotionRules, mover: Mover) -> None:
        arguments = mover.animals, columns_as(rules.Craft, mover.table), self.handling(mover)
        motion.move.add(rules.fly.bind(*arguments))
        motion.animate.add(rules.turn_rotors.bind(*arguments))

    def handling(self, mover: Mover) -> rules.Handling:
        flight, size = mover.flight, mover.size
        speeds, turn = (flight.speed, flight.max_climb, flight.max_dive), math.radians(flight.max_turn)
        spinning = flight.beat, self.spin_up, self.spin_down
        numbers = *speeds, self.acceleration, turn, GRAVITY * size.scale, *spinning, size.radius
        return rules.Handling(mover.timing.dt, *numbers)
