"""What a behavior is: a table of settings that binds a rule to a group."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from teem.behaviors.census import Census
from teem.behaviors.others import Other
from teem.engine.compile.compiler import inline
from teem.engine.random import stream
from teem.engine.runtime.processor import Processor
from teem.engine.runtime.rules import Rule, Task, WideRule, name_after
from teem.engine.runtime.table import Column, Table
from teem.engine.spatial.neighbors import Lists
from teem.habitat.biome_map import BiomeMap
from teem.habitat.level import Level
from teem.habitat.perches import Perches
from teem.habitat.space import Space
from teem.habitat.wind import Flow
from teem.locomotion.animals import Animals
from teem.locomotion.flight import Flight
from teem.locomotion.nearby import Nearby
from teem.locomotion.wish import Wish, Wishes, ask, ask_for
from teem.settings import Settings, setting

BEHAVIORS: dict[str, type["Behavior"]] = {}
"""Every behavior that a species can name."""


class Threats(NamedTuple):
    places: np.ndarray
    """Flattened (n, 3) float64, with room to spare. A z of NaN stands for every height."""
    velocities: np.ndarray
    radii: np.ndarray
    is_run_around: np.ndarray
    in_use: np.ndarray
    """One number."""


@dataclass(frozen=True)
class Context:
    """A group and its surroundings, for as long as its table keeps its arrays and no setting changes.

    Each species in a mixed group has its own, over the same table.
    """

    group: str
    table: Table
    blocks: Callable[[], np.ndarray]
    """The runs of active rows that are of this species, as `Pass.run_blocks` takes them."""
    members: Callable[[], np.ndarray]
    """The same, as a mask of the active rows."""
    animals: Animals
    neighbors: Lists
    census: Census
    wishes: Wishes
    flight: Flight
    scale: float
    radius: float
    length: float
    foot_depth: float
    hanging_depth: float
    """These four are of a body of the usual size."""
    seat_offsets: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From the feet to the centers of some rows' bodies, when they have the perches of these ids."""
    state_names: tuple[str, ...]
    weights: Mapping[str, np.ndarray]
    """Each behavior's weight in each state, kept up to date as modes blend."""
    space: Space
    nearby: Nearby | None
    """None where there are no solids."""
    solids: np.ndarray
    """Their hierarchy, which may be empty."""
    biomes: Callable[[], BiomeMap]
    level: Level | None
    """For fliers in a level of meshes that has no terrain."""
    perches: Perches
    threats: Threats
    locate: Callable[[str], tuple[float, ...] | None]
    """Where a named thing is now."""
    is_clustering: Callable[[], bool]
    around: Callable[[], tuple[float, ...] | str | None]
    """What the group's mode was told to gather at."""
    seed: int
    dt: float
    tick: np.ndarray
    tick_s: float
    """The world's own clock, which `animals.tick` and `dt` aren't for far animals."""
    waking: Callable[[], tuple[float, float] | None]
    """As `Day.waking`, or None where the day doesn't matter."""
    flow: Flow
    others: tuple[Other, ...]
    catch: Callable[[str, np.ndarray, bool], None]
    """Tells the world that these rows of a group are caught, and whether to remove them."""
    tables: Mapping[str, Table]
    """Every group's, by name."""
    threads: int
    processor: Processor
    scratch: dict[str, Any]
    """Shared with the context of the group's far animals, which have a longer `dt` and a slower tick."""
    group_scratch: dict[str, Any]
    """Shared with the other species of a mixed group too."""

    def is_active(self) -> bool:
        waking = self.waking()
        return waking is None or waking[1] > 0

    def ticks_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def stream(self, purpose: str) -> np.uint64:
        return stream(self.seed, purpose)


class Term(NamedTuple):
    """One of the three flocking behaviors, which `flocking.tasks_of` makes one task of."""

    weights: np.ndarray
    radius_squared: float
    signed_cosine_squared: float
    gain: float


class Steering(NamedTuple):
    """A behavior, bound to a group."""

    task: Task | Term
    refresh: Callable[[], Callable[[], object] | None] | None = None
    """Runs before the task at each tick. What it returns is called once the whole tick is sure to succeed."""
    look: Task | None = None
    """Runs after the move, to prepare for the next tick."""


def weight(default: float) -> Any:
    return setting(default, "Its strength: the acceleration at a full pull, in m/s². 0 is off.", ge=0, le=1e6)


def priority(default: int) -> Any:
    return setting(default, "Higher ones are served first from the animal's agility.", ge=-100, le=100)


class Behavior(Settings):
    """A steering rule's settings. A subclass with a `name` can be named by any species."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]] = ()
    """What it remembers of each animal."""
    is_innate: ClassVar[bool] = False
    """Whether a species has it without saying so."""
    runs_on_gpu: ClassVar[bool] = True
    """False for one that works on per-animal arrays in NumPy, other than through its table."""

    weight: float = weight(1.0)
    priority: int = priority(0)

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "name" in vars(cls):
            BEHAVIORS[cls.name] = cls

    def bind(self, context: Context) -> Steering | None:
        """Bind the rule, or return None where it has nothing to do.

        Lengths are already scaled, and the weight is the greatest that any mode or state gives it.
        """
        raise NotImplementedError

    def groups_watched(self) -> tuple[str, ...]:
        """The names of other groups whose columns it reads."""
        return ()

    def things_named(self) -> tuple[str, ...]:
        """The names of the markers, threats and solids that it follows."""
        return ()

    def forgets(self, before: Self) -> bool:
        """Whether its columns start afresh when it replaces `before`."""
        return False

    @classmethod
    def example(cls) -> Self:
        """An instance with any required settings filled in, to compile the rule ahead of need."""
        return cls()


class SteeringRule:
    """Marks a function of `(row, animals, …)` that returns a `Wish`, and adds that to the animal's others."""

    is_wide: ClassVar[bool] = False

    def __init__(self, function: Callable[..., Wish], guard: Callable[..., bool] | None = None) -> None:
        wish_of, may_wish = inline(function), inline(guard or function)

        def is_needed(row: int, wishes: Wishes, weights: np.ndarray, scale: float, arguments: Any) -> Any:
            return may_wish(row, *arguments)

        def add_wish(row: int, wishes: Wishes, weights: np.ndarray, scale: float, arguments: Any) -> None:
            strength = weights[arguments[0].state[row]]
            if strength > 0:
                ask(wishes, row, wish_of(row, *arguments), strength * scale, strength)

        def always_add_wish(
            row: int, wishes: Wishes, weights: np.ndarray, scale: float, arguments: Any
        ) -> None:
            strength, wish = weights[arguments[0].state[row]], wish_of(row, *arguments)
            ask_for(wishes, row, wish.force * (strength * scale))
            wishes.asked_turn[row] += wish.turn * strength

        name_after(is_needed, function, "guard")
        name_after(add := always_add_wish if self.is_wide else add_wish, function, "add")
        self._rule = WideRule(add) if self.is_wide else Rule(add, guard and is_needed)

    @classmethod
    def only_if(cls, guard: Callable[..., bool]) -> Callable[[Callable[..., Wish]], Self]:
        """As for a `Rule`."""
        return partial(cls, guard=guard)

    def bind(self, behavior: Behavior, context: Context, *arguments: Any) -> Task:
        weights, scale = context.weights[behavior.name], np.float32(context.scale)
        return self._rule.bind(context.wishes, weights, scale, (context.animals, *arguments))


class WideSteeringRule(SteeringRule):
    """For one that changes nothing and asks for no top speed. It is a `WideRule`, and runs at any weight."""

    is_wide = True
