"""A day on the ground: short moves, pauses and feeding, and a dash for cover from danger."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.locomotion.base import Locomotion
from teem.locomotion.walking import Walk
from teem.routines.afoot import DEN, Feet
from teem.routines.foraging import rules
from teem.routines.senses import UNTIL, Aiming, Kit
from teem.settings import setting


class Foraging(Aiming):
    """Move, pause and feed by turns, and run for cover. It is for species with a `walk` table."""

    name: ClassVar[str] = "foraging"
    state_names: ClassVar[tuple[str, ...]] = rules.STATES
    needs_locomotion: ClassVar[type[Locomotion]] = Walk
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        state: {"seek_destination": 0} for state in rules.STATES
    }
    columns: ClassVar[tuple[Column, ...]] = (UNTIL, DEN, Column("was_wet", np.uint8))

    pause: float = setting(1.5, "How long a pause usually lasts.", unit="s", ge=0, le=1e9)
    move: float = setting(1.2, "How long a move usually lasts.", unit="s", ge=0.05, le=1e9)
    feed: float = setting(2.0, "How long it usually feeds.", unit="s", ge=0, le=1e9)
    feeding: float = setting(0.3, "The chance that it feeds at a pause.", ge=0, le=1)
    turn: float = setting(70.0, "The widest turn from one move to the next.", unit="°", ge=0, le=180)
    home_range: float = setting(10.0, "It keeps this near to where it started.", unit="m", gt=0, le=1e9)
    walls: float = setting(
        0.0, "It goes to any wall that is this near, and runs along it.", unit="m", ge=0, le=1e4
    )
    flee: float = setting(1.5, "How long it runs on once the danger is behind it.", unit="s", ge=0.05, le=1e6)
    zigzag: float = setting(20.0, "How far it swerves as it flees.", unit="°", ge=0, le=90)
    holes: str = setting("hole", "It hides at the markers whose names begin with this.")
    hide: float = setting(
        0.0, "How long it usually stays hidden. With 0 it never hides.", unit="s", ge=0, le=1e9
    )
    hiding: float = setting(0.0, "The chance that it goes to hide at a pause, with no cause.", ge=0, le=1)
    water: float = setting(
        0.0, "It flees into any water that is this near, if it swims.", unit="m", ge=0, le=1e4
    )

    @native
    def bind(self, kit: Kit) -> None:
        mover, senses = kit.mover, kit.senses(self.name)
        habits = rules.Habits(
            speed=mover.flight.speed,
            max_speed=mover.flight.max_speed,
            pause=self.pause,
            move=self.move,
            feed=self.feed,
            feeding=self.feeding,
            turn=math.radians(self.turn),
            home_range=self.home_range,
            walls=self.walls * (not mover.space.is_side_view),
            flee=self.flee,
            zigzag=math.radians(self.zigzag),
            hide=self.hide,
            hiding=self.hiding,
            water=self.water,
            holes=kit.places(self.holes),
            was_wet=mover.table.flat("was_wet"),
        )
        kit.decide(rules.forage.bind(mover.animals, senses, columns_as(Feet, mover.table), habits), senses)
