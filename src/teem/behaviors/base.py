"""What a behavior is: a table of settings that binds a rule to a group."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from teem.behaviors.others import Others
from teem.engine.native.intrinsics import address_of, array_at, size_of
from teem.engine.native.kinds import F32, F32s, U8s
from teem.engine.native.marks import Constant, inline, name_after, native
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.rules import Pass, Rule, WideRule
from teem.engine.runtime.schedule import Steps
from teem.engine.runtime.table import Column
from teem.engine.vectors import f32
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wish, Wishes, ask, ask_for, ask_to_turn
from teem.settings import Settings, setting

BEHAVIORS: dict[str, type["Behavior"]] = {}
"""Every behavior that a species can name."""


class Term(NamedTuple):
    """Separation, alignment or cohesion, as a part of the one rule that `flocking.py` makes of the three."""

    weights: F32s
    radius_squared: F32
    signed_cosine_squared: F32
    gain: F32


class Shared(NamedTuple):
    data: U8s


class Steering(Struct):
    """What a behavior's `bind` adds its part of the schedule to."""

    mover: Mover
    weights: F32s
    """The behavior's weight in each state. They follow the group's mode as it blends."""
    strongest: float
    """The greatest weight that any mode or state gives it."""
    near: "Steering | None"
    """For the animals that are far from the observer, the steering of the others."""
    pulls: Pass
    term: Term
    """In place of a pull, for the three behaviors that are one rule."""
    afterward: Pass
    """Rules that run once its priority has been served."""
    looks: Pass
    """Rules that run after the move, to prepare for the next tick."""
    steps: Steps
    """What it does before the animals steer. Only those of the near animals' steering are taken."""
    arrays: List[Shared]

    def pull(self, rule: "SteeringRule", *arguments: Any) -> None:
        """Steer by a rule, given the arguments that follow its `row` and `animals`."""
        mover = self.mover
        self.pulls.add(
            rule.rule.bind(mover.wishes, self.weights, f32(mover.size.scale), (mover.animals, *arguments))
        )

    def shared(self, count: int, kind: type) -> np.ndarray:
        """Zeros that the near and the far animals share, though their rules are bound apart."""
        return array_at(address_of(self.shared_bytes(count * size_of(kind))), kind, count)

    @native
    def shared_bytes(self, size: int) -> U8s:
        own = (
            Shared(self.heap.zeros(size, np.uint8))
            if self.near is None
            else self.near.arrays[len(self.arrays)]
        )
        self.arrays.append(own)
        return own.data


@native
def _binds_nothing(self: "Behavior") -> None:
    pass


@native
def _always_applies(self: "Behavior") -> bool:
    return True


def weight(default: float) -> Any:
    return setting(default, "Its strength: the acceleration at a full pull, in m/s². 0 is off.", ge=0, le=1e6)


def priority(default: int) -> Any:
    return setting(default, "Higher ones are served first from the animal's agility.", ge=-100, le=100)


class Behavior(Settings):
    """A steering rule's settings. A subclass with a `name` can be named by any species."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]] = ()
    """The columns in which it remembers something of each animal."""
    is_innate: ClassVar[bool] = False
    """Whether a species has it without saying so."""
    runs_on_gpu: ClassVar[bool] = True
    """False for one whose calls work on per-animal arrays other than its table's."""

    bind: ClassVar[Callable[..., None]] = _binds_nothing
    """Add its rule to the `Steering`. It is native, and is given whatever resources its parameters ask for.

    Its lengths are scaled already.
    """
    is_applicable: ClassVar[Callable[..., bool]] = _always_applies
    """Say whether it has anything to do, if that isn't always so. It asks for resources as `bind` does.

    If it asks for `Others` or `LiveFlow`, it is asked again whenever the groups or the wind change.
    """

    weight: float = weight(1.0)
    priority: int = priority(0)

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "name" in vars(cls):
            BEHAVIORS[cls.name] = cls

    def groups_watched(self) -> tuple[str, ...]:
        """The names of other groups whose columns it reads."""
        return ()

    def things_named(self) -> tuple[str, ...]:
        """The names of the markers, threats and solids that it follows."""
        return ()

    def forgets(self, before: "Behavior") -> bool:
        """Whether its columns start afresh when it replaces `before`. It is compiled."""
        return False

    @classmethod
    def _facts(cls) -> dict[str, Any]:
        """What compiled code knows of the class."""
        asked = cls.is_applicable.compiled_as.annotations.values()  # type: ignore[attr-defined]
        columns = {column.name: column.facts() for column in cls.columns}
        return {
            "columns": columns,
            "is_innate": cls.is_innate,
            "follows_world": Others in asked or LiveFlow in asked,
        }

    @classmethod
    def example(cls) -> Self:
        """An instance with any required settings filled in, for templates and for the manual."""
        return cls()


class SteeringRule(Constant):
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
            ask_to_turn(wishes, row, wish.turn * strength)

        name_after(is_needed, function, "guard")
        name_after(add := always_add_wish if self.is_wide else add_wish, function, "add")
        self.rule = WideRule(add) if self.is_wide else Rule(add, guard and is_needed)

    @classmethod
    def only_if(cls, guard: Callable[..., bool]) -> Callable[[Callable[..., Wish]], Self]:
        """Give the rule a guard, which `Rule` explains."""
        return partial(cls, guard=guard)


class WideSteeringRule(SteeringRule):
    """A steering rule that runs on eight rows at once, at any weight.

    It writes nothing, and sets no top speed.
    """

    is_wide = True
