"""Hovering, darting and perching, as a dragonfly does, or a bee between its flowers and its hive."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.native.intrinsics import columns_as, node_of
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.routines.aloft import UNSTEERED, Hovering
from teem.routines.base import PERCHING_COLUMNS, REST
from teem.routines.darting import rules
from teem.routines.reserving import Reservations
from teem.routines.senses import Kit
from teem.settings import setting

_ON_A_CHECKED_WAY = {
    **UNSTEERED,
    "avoid_solids": 0.0,
    "avoid_ground": 0.0,
    "avoid_bounds": 0.0,
    "keep_in_water": 0.0,
    "keep_to_level": 0.0,
}


class Darting(Hovering):
    """Hover, dart, perch, and perhaps carry food home. It is for species with a `hover` table."""

    name: ClassVar[str] = "darting"
    state_names: ClassVar[tuple[str, ...]] = rules.STATES
    uncarried_states: ClassVar[tuple[str, ...]] = (REST, "hide", "approach")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        **dict.fromkeys(("hover", "dart", "approach", "hide"), _ON_A_CHECKED_WAY),
        "return": UNSTEERED,
    }
    columns: ClassVar[tuple[Column, ...]] = (
        *Hovering.columns,
        *PERCHING_COLUMNS,
        *StayHome.columns,
        Column("spot", np.float64, (3,)),
        Column("visits", np.int32),
    )

    hover: float = setting(0.8, "How long it usually hovers.", unit="s", ge=0.05, le=1e9)
    dart: float = setting(4.0, "A dart is at most this long.", unit="m", gt=0, le=1e4)
    heights: tuple[float, float] = setting(
        (0.4, 1.6), "It darts between these heights over the ground.", unit="m"
    )
    home_range: float = setting(8.0, "It keeps this near to home.", unit="m", gt=0, le=1e6)
    perching: float = setting(0.15, "The chance that it looks for a perch after hovering.", ge=0, le=1)
    kinds: tuple[str, ...] | None = setting(
        None, 'The perches that it takes, such as ["flower"]. By default, all.'
    )
    rest: float = setting(6.0, "How long it usually sits.", unit="s", ge=0, le=1e9)
    is_faithful: bool = setting(
        False, "Whether it goes back to the perch that it had, and not on to the next."
    )
    shore: float = setting(0.0, "It moves its home to any water that is this near.", unit="m", ge=0, le=1e4)
    load: int = setting(
        0, "It goes to its hive after so many perches. With 0 it has no hive.", ge=0, le=1_000_000
    )
    hive: str = setting(
        "hive", "Its hive is the nearest marker whose name begins with this, or else its home."
    )
    hide: float = setting(8.0, "How long it usually stays in the hive.", unit="s", ge=0, le=1e9)

    def liking(self, kind: str) -> float:
        return float(self.kinds is None or kind in self.kinds)

    @native
    def bind(self, kit: Kit, reservations: Reservations) -> None:
        mover, table, senses = kit.mover, kit.mover.table, kit.senses(self.name)
        habits = rules.Habits(
            speed=mover.flight.speed,
            braking=mover.flight.agility / 2,
            radius=mover.size.radius,
            foot_depth=mover.size.foot_depth,
            hover=self.hover,
            dart=self.dart,
            lowest=min(self.heights),
            highest=max(self.heights),
            home_range=self.home_range,
            perching=self.perching,
            rest=self.rest,
            is_faithful=self.is_faithful,
            shore=self.shore,
            load=self.load,
            hide=self.hide,
        )
        arrays, requests = reservations.perches.arrays(node_of(self.kinds), False), reservations.requests()
        memory = columns_as(rules.Memory, table, home=table.flat(HOME), hives=kit.places(self.hive))
        decide = rules.decide.bind(mover.animals, senses, memory, habits, requests, arrays)
        commit = rules.commit.bind(mover.animals, senses, requests, arrays)
        reservations.add_steps(kit.steps, decide, commit, requests, arrays, kit.events(senses))
