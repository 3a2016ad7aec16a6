"""Behaviors that users write, as NumPy functions of a group."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from teem.behaviors.base import BEHAVIORS, Behavior, Context, Steering, SteeringRule
from teem.behaviors.functions import register, settings_of
from teem.behaviors.view import AnimalsView
from teem.engine.vectors import INFINITY, get
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish
from teem.settings import setting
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


def prepare_custom(context: Context) -> None:
    _read_wish.bind(BEHAVIORS["wander"](), context, np.zeros(0, np.float32), np.zeros(0, np.float32))


class _Custom(Behavior):
    role: ClassVar[str] = "behavior"
    runs_on_gpu: ClassVar[bool] = False
    function: ClassVar[Any]
    register_again: ClassVar[Any]
    """For another process to call."""
    weight: float = setting(1.0, "Multiplies what the function returns. 0 is off.", ge=0, le=1e6)

    def bind(self, context: Context) -> Steering:
        room = context.table.capacity
        fresh = np.zeros((room, 3), np.float32), np.zeros(room, np.float32)
        forces, turns = context.scratch.setdefault(self.name, fresh)
        settings = settings_of(self, _Custom)
        who = f"behavior {self.name!r} of group {context.group!r}"

        def refresh() -> Callable[[], None]:
            view = AnimalsView(context, self.name, self.columns)
            answer = type(self).function(view, **settings)
            steer = answer if isinstance(answer, Steer) else Steer(force=answer)
            force = view.checked(_in_three_columns(steer.force), (3,), f"{who} returned a force that")
            turn = view.checked(steer.turn, (), f"{who} returned a turn that")
            # The rule scales forces with the species; a user's are in true m/s².
            rows = view._table.rows_by_id
            forces[rows] = np.clip(force / context.scale, -_STRONGEST, _STRONGEST)
            turns[rows] = np.clip(np.radians(turn), -_STRONGEST, _STRONGEST)
            return view.remember(who)

        return Steering(_read_wish.bind(self, context, forces.reshape(-1), turns), refresh)


def _in_three_columns(force: Any) -> Any:
    if isinstance(force, np.ndarray) and force.shape[-1:] == (2,):
        return np.concatenate([force, np.zeros_like(force[..., :1])], axis=-1)
    return force


@SteeringRule
def _read_wish(row: int, animals: Animals, forces: np.ndarray, turns: np.ndarray) -> Wish:
    return Wish(get(forces, row), turns[row], INFINITY)
