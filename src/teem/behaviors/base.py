"""What a behavior is: a table of settings that binds a rule to a group."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from teem.engine.compile.compiler import inline, name_after
from teem.engine.runtime.rules import Rule, Task, WideRule
from teem.engine.runtime.schedule import Call
from teem.engine.runtime.table import Column
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wish, Wishes, ask, ask_for
from teem.settings import Settings, setting

BEHAVIORS: dict[str, type["Behavior"]] = {}
"""Every behavior that a species can name."""


class Term(NamedTuple):
    """Separation, alignment or cohesion, as a part of the one rule that `flocking.py` makes of the three."""

    weights: np.ndarray
    radius_squared: float
    signed_cosine_squared: float
    gain: float


class Pull(NamedTuple):
    """A steering rule with its own arguments."""

    rule: Rule
    arguments: tuple[Any, ...]

    def task(self, mover: Mover, weights: np.ndarray) -> Task:
        """`weights` has the behavior's weight in each state."""
        scale = np.float32(mover.size.scale)
        return self.rule.bind(mover.wishes, weights, scale, (mover.animals, *self.arguments))


class Steering(NamedTuple):
    """A behavior's part of the schedule."""

    pull: Pull | Term
    calls: Sequence[Call] = ()
    """What it does outside compiled rules, before the animals steer."""
    look: Task | None = None
    """A rule that runs after the move, to prepare for the next tick."""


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
    """False for one that works on per-animal arrays in NumPy, other than through its table."""

    bind: ClassVar[Callable[..., Steering]]
    """Give its rule its arguments. It is given whatever resources its parameters ask for.

    Its lengths are scaled already, and its weight is the greatest that any mode or state gives it.
    """
    is_applicable: ClassVar[Callable[..., bool] | None] = None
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
        """Give the rule a guard, which `Rule` explains."""
        return partial(cls, guard=guard)

    def given(self, *arguments: Any) -> Pull:
        """The rule with the arguments that follow its `row` and `animals`."""
        return Pull(self._rule, arguments)


class WideSteeringRule(SteeringRule):
    """A steering rule that runs on eight rows at once, at any weight.

    It writes nothing, and sets no top speed.
    """

    is_wide = True
