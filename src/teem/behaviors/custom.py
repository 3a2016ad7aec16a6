"""Behaviors that users write, as NumPy functions of a group."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from teem.behaviors.base import BEHAVIORS, Behavior, Steering, SteeringRule
from teem.behaviors.functions import register, settings_of
from teem.behaviors.resources import UserCalls
from teem.behaviors.view import AnimalsView, ViewSource
from teem.engine.native.marks import native
from teem.engine.runtime.table import Table
from teem.engine.vectors import INFINITY, get
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish
from teem.settings import FACTS_KEY, KIND_KEY, USERS_OWN, setting
from teem.typos import checks_keywords

# Beyond this, float32 sums could overflow. Agility limits any force long before.
_STRONGEST = 1e9


class Steer:
    """What a behavior returns to ask for a turn: `force` in m/s², `turn` in degrees a second to the left."""

    @checks_keywords
    def __init__(self, *, force: Any = (0.0, 0.0, 0.0), turn: Any = 0.0) -> None:
        self.force = force
        self.turn = turn


@checks_keywords
def behavior(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    memory: Mapping[str, Any] | None = None,
) -> Any:
    """Register a function as a behavior that species and scenes can name.

    The function takes an `AnimalsView`, and returns accelerations as an (n, 3) array, or a `Steer`.
    Its other parameters are its settings. `memory` names per-animal columns and gives their first values.
    """
    if function is None:
        return functools.partial(behavior, name=name, memory=memory)
    kind = register(function, name, memory, BEHAVIORS, _Custom)
    kind.register_again = functools.partial(behavior, function, name=name, memory=memory)
    return function


def is_custom(kind: type[Behavior]) -> bool:
    return issubclass(kind, _Custom)


class _Custom(Behavior):
    role: ClassVar[str] = "behavior"
    runs_on_gpu: ClassVar[bool] = False
    function: ClassVar[Any]
    register_again: ClassVar[Any]
    """Registers the same function in another process."""
    weight: float = setting(1.0, "Multiplies what the function returns. 0 is off.", ge=0, le=1e6)

    @classmethod
    def _compiled_name(cls) -> str:
        return USERS_OWN

    def _for_engine(self) -> dict[str, Any]:
        own = {"name": self.name, "weight": self.weight, "priority": self.priority}
        return {KIND_KEY: self._compiled_name(), FACTS_KEY: self._facts(), **own}

    @native
    def bind(self, steering: Steering, table: Table, calls: UserCalls) -> None:
        forces, turns = (
            steering.shared(3 * table.capacity, np.float32),
            steering.shared(table.capacity, np.float32),
        )
        calls.add_to(steering.steps, self.name, forces, turns)
        steering.pull(_read_wish, forces, turns)

    def _call_user(
        self, source: ViewSource, scale: float, forces: np.ndarray, turns: np.ndarray
    ) -> AnimalsView:
        view, who = (
            AnimalsView(source, self.name, self.columns),
            f"behavior {self.name!r} of group {source.group!r}",
        )
        answer = type(self).function(view, **settings_of(self, _Custom))
        steer = answer if isinstance(answer, Steer) else Steer(force=answer)
        force = view._checked(_in_three_columns(steer.force), (3,), f"{who} returned a force that")
        turn = view._checked(steer.turn, (), f"{who} returned a turn that")
        # The rule scales forces with the species; a user's are in true m/s².
        rows = view._table.rows_by_id
        forces.reshape(-1, 3)[rows] = np.clip(force / scale, -_STRONGEST, _STRONGEST)
        turns[rows] = np.clip(np.radians(turn), -_STRONGEST, _STRONGEST)
        view._check(who)
        return view


def _in_three_columns(force: Any) -> Any:
    if isinstance(force, np.ndarray) and force.shape[-1:] == (2,):
        return np.concatenate([force, np.zeros_like(force[..., :1])], axis=-1)
    return force


@SteeringRule
def _read_wish(row: int, animals: Animals, forces: np.ndarray, turns: np.ndarray) -> Wish:
    return Wish(get(forces, row), turns[row], INFINITY)
