"""What a routine is: a table of settings that decides, at each tick, what a group's animals are doing."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol

import numpy as np

from teem.behaviors.base import Behavior
from teem.engine.runtime.schedule import Step
from teem.engine.runtime.table import Column, Table
from teem.habitat.perches import NO_PERCH
from teem.locomotion.animals import TARGET_COLUMNS
from teem.locomotion.base import Locomotion
from teem.locomotion.collision.riding import RIDE
from teem.routines.orders import ORDER
from teem.settings import Settings

ROUTINES: dict[str, type["Routine"]] = {}
"""Every routine that a species can name."""

REST = "rest"
"""The state of sitting still, in every routine."""
GROUND, CEILING = "ground", "ceiling"
"""Among the kinds of perch, these names stand for any bare floor and ceiling, which need no reservation."""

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


class Dispatcher(Protocol):
    """Sends animals to the perches that a timeline or a cue has assigned them."""

    is_punctual: ClassVar[bool]
    """Whether an animal lands at its due tick. Otherwise it comes early."""

    def send(self) -> None:
        """Start the trips that are due. It is called between ticks."""

    def seconds_needed(self, row: int, feet: np.ndarray) -> float:
        """For a row to land with its feet at a place, if it left now. NaN where it sees no way."""


class Routine(Settings):
    """A state machine's settings. A subclass with a `name` can be named by any species."""

    name: ClassVar[str]
    state_names: ClassVar[tuple[str, ...]]
    """Animals start in the first, and return to it when their perch is taken away."""
    leaving_state: ClassVar[int] = 0
    """The state of an animal that is frightened off its perch."""
    standing_states: ClassVar[tuple[str, ...]] = (REST,)
    """The states in which an animal is on its feet, so that it takes off when frightened."""
    uncarried_states: ClassVar[tuple[str, ...]] = (REST,)
    """The states in which an animal holds its own against the wind."""
    behaviors: ClassVar[tuple[type[Behavior], ...]] = ()
    """The behaviors that it needs, which a species then has without saying so."""
    needs_locomotion: ClassVar[type[Locomotion] | None] = None
    """The way of moving that a species must have for it, if any."""
    runs_on_gpu: ClassVar[bool] = False
    acts_on_whole_group: ClassVar[bool] = False
    """Whether it is bound once for a mixed group, whose species then can't differ in it."""
    is_predatory: ClassVar[bool] = False
    """Whether it ever `hunts`."""
    keeps_hours: ClassVar[bool] = False
    """Whether it heeds its species' `active` hours."""
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {}
    """The weights that differ in some states, by state and behavior."""
    columns: ClassVar[tuple[Column, ...]] = ()

    bind: ClassVar[Callable[..., list[Step]] | None] = None
    """List the steps that it takes at each tick. It is given whatever resources its parameters ask for.

    It is bound anew when perches come or go.
    """
    bind_dispatcher: ClassVar[Callable[..., Dispatcher] | None] = None
    """Make its `Dispatcher`, if its animals can be told to perch. It asks for resources as `bind` does."""

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "name" in vars(cls):
            ROUTINES[cls.name] = cls

    @property
    def own_locomotion(self) -> Locomotion | None:
        """A way of moving that goes with it, whose rules run in place of the species' own."""
        return None

    @property
    def takes_orders(self) -> bool:
        return self.bind_dispatcher is not None

    @property
    def is_still(self) -> bool:
        """Whether nothing frightens its animals."""
        return False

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
