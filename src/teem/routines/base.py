"""What a routine is: a table of settings that decides, at each tick, what a group's animals are doing."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Context
from teem.engine.runtime.rules import Task
from teem.engine.runtime.table import Column, Table
from teem.habitat.perches import NO_PERCH
from teem.locomotion.animals import TARGET_COLUMNS
from teem.locomotion.riding import RIDE
from teem.routines.orders import ORDER
from teem.settings import Settings

ROUTINES: dict[str, type["Routine"]] = {}
"""Every routine that a species can name."""

REST = "rest"
"""The state of sitting still, in every routine."""
GROUND, CEILING = "ground", "ceiling"
"""These stand among the kinds of perch for any bare floor and ceiling, which need no reservation."""

PERCHING_COLUMNS = (
    *TARGET_COLUMNS,
    Column("perch", np.int64, fill=NO_PERCH),
    Column("state_since", np.int64, fill=-1),
    ORDER,
    RIDE,
    Column("stature", np.float32, fill=1),
    Column("sitting_radius", np.float32),
)
"""An animal's `stature` is its size against its own species', where `size` is against its group's."""

Report = Callable[[str, np.ndarray], None]
"""Tells the world of an event's kind, and the rows that it befell."""
Decide = Callable[[], Callable[[], object]]
"""Runs at each tick. What it returns is called once the whole tick is sure to succeed.

If that returns a function in turn, it is called after the same step of the group's other species.
"""


class Courier(NamedTuple):
    """Sends the animals of a directed group on their errands."""

    run: Callable[[], None]
    seconds_needed: Callable[[int, np.ndarray], float]
    """For a row to land with its feet at a place, if it left now. NaN where it sees no way."""
    is_punctual: bool
    """Otherwise it comes early."""
    prepare: Callable[[], object] = lambda: None


class Routine(Settings):
    name: ClassVar[str]
    state_names: ClassVar[tuple[str, ...]]
    """Animals start in the first, and return to it when their perch is taken away."""
    leaving_state: ClassVar[int] = 0
    """That of one that is frightened off its perch."""
    standing_states: ClassVar[tuple[str, ...]] = (REST,)
    """Those in which it is on its feet, so that it takes off when frightened."""
    uncarried_states: ClassVar[tuple[str, ...]] = (REST,)
    """Those in which it holds its own against the wind."""
    behaviors: ClassVar[tuple[type[Behavior], ...]] = ()
    """Those that it needs, which a species then has without saying so."""
    needs_flutter: ClassVar[bool] = False
    takes_orders: ClassVar[bool] = False
    runs_on_gpu: ClassVar[bool] = False
    acts_on_whole_group: ClassVar[bool] = False
    """Whether it is bound once for a mixed group, whose species then can't differ in it."""
    keeps_hours: ClassVar[bool] = False
    """Whether it heeds its species' `active` hours."""
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {}
    """The weights that differ in some states, by state and behavior."""
    columns: ClassVar[tuple[Column, ...]] = ()

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "name" in vars(cls):
            ROUTINES[cls.name] = cls

    def bind(self, context: Context, report: Report) -> Decide | None:
        return None

    def courier(self, context: Context, report: Report) -> Courier:
        """For a routine that takes orders."""
        raise NotImplementedError

    def motion(self, context: Context) -> list[Task] | None:
        """Tasks that move the body and, last, animate it, in place of the species' usual ones."""
        return None

    @property
    def is_still(self) -> bool:
        """Whether nothing frightens its animals."""
        return False

    @property
    def has_own_motion(self) -> bool:
        return type(self).motion is not Routine.motion

    def carry_plans(self, table: Table, shifts: np.ndarray, ridden: np.ndarray) -> None:
        """Move what it keeps of places, as each row's perch has shifted and each body has ridden along."""

    def hunts(self, group: str, is_usual_prey: bool) -> bool:
        return False

    def groups_named(self) -> tuple[str, ...]:
        return ()

    def kinds_named(self) -> tuple[str, ...]:
        """The kinds of perch in its settings."""
        return ()

    def liking(self, kind: str) -> float:
        """How readily it sits on a kind of perch."""
        return 1.0


class Flocking(Routine):
    """Stay on the wing, led by the behaviors alone."""

    name: ClassVar[str] = "flocking"
    state_names: ClassVar[tuple[str, ...]] = ("fly",)
    runs_on_gpu: ClassVar[bool] = True


class Schooling(Routine):
    """Keep swimming, led by the behaviors alone."""

    name: ClassVar[str] = "schooling"
    state_names: ClassVar[tuple[str, ...]] = ("swim",)
    runs_on_gpu: ClassVar[bool] = True
