"""Behaviors that users write, as NumPy functions of a group."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
import pydantic
from pydantic.fields import FieldInfo

from teem.behaviors.base import BEHAVIORS, Behavior, Context, Steering, SteeringRule
from teem.behaviors.view import AnimalsView
from teem.engine.table import Column
from teem.engine.vectors import INFINITY, get
from teem.errors import TeemError
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish
from teem.settings import setting

# Beyond this, float32 sums could overflow. Agility limits any force long before.
_STRONGEST = 1e9


class Steer:
    """What a behavior returns to ask for a turn: `force` in m/s², `turn` in degrees a second to the left."""

    def __init__(self, *, force: Any = (0.0, 0.0, 0.0), turn: Any = 0.0) -> None:
        self.force = force
        self.turn = turn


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
    name = name or getattr(function, "__name__", "")
    if not callable(function) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise TeemError(
            f"a behavior is a function named in lower case, digits and _, not {name!r}; pass name=…"
        )
    if name in BEHAVIORS and not issubclass(BEHAVIORS[name], _Custom):
        raise TeemError(f"{name!r} is a built-in behavior; choose another name")
    kind = pydantic.create_model(name, __base__=_Custom, __doc__=function.__doc__, **_fields(function, name))
    kind.name = name
    kind.function = staticmethod(function)
    kind.columns = tuple(memory_column(name, key, first) for key, first in (memory or {}).items())
    BEHAVIORS[name] = kind
    return function


def is_custom(kind: type[Behavior]) -> bool:
    return issubclass(kind, _Custom)


def function_of(name: str) -> Callable[..., Any] | None:
    return getattr(BEHAVIORS.get(name), "function", None)


def prepare_custom(context: Context) -> None:
    _read_wish.bind(Behavior(), context, np.zeros(0, np.float32), np.zeros(0, np.float32))


def memory_column(owner: str, key: str, first: Any) -> Column:
    value = np.asarray(first)
    if not str(key).isidentifier() or value.dtype.kind not in "bif" or not np.isfinite(value).all():
        raise TeemError(f"{owner}: memory {key!r} needs a plain name, and finite numbers to start from")
    return Column(f"{owner}.{key}", value.dtype, value.shape, value)


def _fields(function: Callable[..., Any], name: str) -> dict[str, Any]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise TeemError(f"behavior {name!r} should take the animals as its first argument")
    fields = {}
    for parameter in parameters[1:]:
        if hasattr(_Custom, parameter.name) or parameter.name in ("name", *_Custom.model_fields):
            raise TeemError(
                f"behavior {name!r}: teem uses the name {parameter.name!r} itself; rename that parameter"
            )
        declared = ... if parameter.default is parameter.empty else parameter.default
        fields[parameter.name] = (
            _kind_of(declared.default if isinstance(declared, FieldInfo) else declared),
            declared,
        )
    return fields


def _kind_of(default: Any) -> Any:
    if isinstance(default, bool | str):
        return type(default)
    if isinstance(default, int):
        return int | float
    if isinstance(default, float):
        return float
    if isinstance(default, tuple | list) and default:
        return tuple[_kind_of(default[0]), ...]  # type: ignore[misc]
    return Any


class _Custom(Behavior):
    function: ClassVar[Any]
    weight: float = setting(1.0, "Multiplies what the function returns. 0 is off.", ge=0, le=1e6)

    def bind(self, context: Context) -> Steering:
        table = context.table
        forces, turns = np.zeros((len(table), 3), np.float32), np.zeros(len(table), np.float32)
        settings = {key: value for key, value in self if key not in _Custom.model_fields}
        who = f"behavior {self.name!r} of group {context.group!r}"

        def refresh() -> Callable[[], None]:
            view = AnimalsView(context, self.name, self.columns)
            answer = type(self).function(view, **settings)
            steer = answer if isinstance(answer, Steer) else Steer(force=answer)
            force = view.checked(_in_three_columns(steer.force), (3,), f"{who} returned a force that")
            turn = view.checked(steer.turn, (), f"{who} returned a turn that")
            # The rule scales forces with the species; a user's are in true m/s².
            forces[table.rows_by_id] = np.clip(force / context.scale, -_STRONGEST, _STRONGEST)
            turns[table.rows_by_id] = np.clip(np.radians(turn), -_STRONGEST, _STRONGEST)
            return view.remember(who)

        return Steering(_read_wish.bind(self, context, forces.reshape(-1), turns), refresh)


def _in_three_columns(force: Any) -> Any:
    if isinstance(force, np.ndarray) and force.shape[-1:] == (2,):
        return np.concatenate([force, np.zeros_like(force[..., :1])], axis=-1)
    return force


@SteeringRule
def _read_wish(row: int, animals: Animals, forces: np.ndarray, turns: np.ndarray) -> Wish:
    return Wish(get(forces, row), turns[row], INFINITY)
