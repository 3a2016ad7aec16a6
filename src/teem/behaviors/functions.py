"""A user's function, made into a table of settings that species and scenes can name."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pydantic
from pydantic.fields import FieldInfo

from teem.engine.runtime.table import Column
from teem.errors import TeemError
from teem.settings import Settings

# Never add to these. A user's function takes the place of any built-in that comes later under its name.
_RESERVED = re.findall(
    r"\w+",
    """
    alignment arrive avoid_bounds avoid_ground avoid_others avoid_solids avoid_threats circle cohesion
    depth_band directed escape_predators flee flock_attraction flock_shape follow_leader follow_path
    formation go_to_target height_band keep_in_water keep_to_biomes pursue roam seek separation soar
    stay_home tether wander flocking fluttering hunting perching roosting schooling shuttling
    """,
)


def register(
    function: Callable[..., Any],
    name: str | None,
    memory: Mapping[str, Any] | None,
    known: dict[str, Any],
    base: Any,
) -> Any:
    """Add a subclass of `base` to `known`. Its settings are the function's parameters after the first."""
    name = name or getattr(function, "__name__", "")
    if not callable(function) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise TeemError(
            f"a {base.role} is a function named in lower case, digits and _, not {name!r}; pass name=…"
        )
    if name in known and name in _RESERVED and not issubclass(known[name], base):
        raise TeemError(f"{name!r} is a built-in {base.role}; choose another name")
    create: Any = pydantic.create_model
    kind = create(name, __base__=base, __doc__=function.__doc__, **_fields(function, name, base))
    kind.name = name
    kind.function = staticmethod(function)
    kind.columns = tuple(_memory_column(name, key, first) for key, first in (memory or {}).items())
    known[name] = kind
    return kind


def settings_of(settings: Settings, base: type[Settings]) -> dict[str, Any]:
    """The settings that are parameters of the user's function."""
    return {key: value for key, value in settings if key not in base.model_fields}


def _memory_column(owner: str, key: str, first: Any) -> Column:
    value = np.asarray(first)
    if not str(key).isidentifier() or value.dtype.kind not in "bif" or not np.isfinite(value).all():
        raise TeemError(f"{owner}: memory {key!r} needs a plain name, and finite numbers to start from")
    return Column(f"{owner}.{key}", value.dtype, value.shape, value)


def _fields(function: Callable[..., Any], name: str, base: Any) -> dict[str, Any]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise TeemError(f"{base.role} {name!r} should take the animals as its first argument")
    fields = {}
    for parameter in parameters[1:]:
        if hasattr(base, parameter.name) or parameter.name in ("name", "function", *base.model_fields):
            raise TeemError(
                f"{base.role} {name!r}: teem uses the name {parameter.name!r} itself; rename that parameter"
            )
        declared = ... if parameter.default is parameter.empty else parameter.default
        default = declared.default if isinstance(declared, FieldInfo) else declared
        fields[parameter.name] = _kind_of(default), declared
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
