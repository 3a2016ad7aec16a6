"""Validated, immutable settings whose numbers have units and ranges."""

import functools
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Self, TypeVar, Union, get_args, get_origin

import numpy as np
import pydantic
from annotated_types import Gt
from pydantic.fields import FieldInfo

from teem.errors import TeemError, unknown

# float64 still resolves a micrometer this far out.
MAX_COORDINATE_M = 1e9

USERS_OWN = "function"
"""The name that compiled code has for the class of every behavior and routine that users write."""
KIND_KEY, FACTS_KEY = "_kind", "_facts"
"""In a document, these keys of a table name its class, and describe one that the engine lacks."""

Coordinate = Annotated[float, pydantic.Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Hours = tuple[Annotated[float, pydantic.Field(ge=0, le=24)], Annotated[float, pydantic.Field(ge=0, le=24)]]
Point = Annotated[tuple[Coordinate, ...], pydantic.Field(min_length=2, max_length=3)]

Name = Annotated[str, pydantic.BeforeValidator(lambda thing: getattr(thing, "name", thing))]
"""The name of a group or a handle. The thing itself does as well."""
Names = Annotated[
    tuple[Name, ...] | None,
    pydantic.BeforeValidator(lambda given: given if isinstance(given, list | tuple | None) else [given]),
]
"""A `Name`, a list of them, or None."""

# Rules divide by settings in float32, which anything smaller could overflow.
LEAST_POSITIVE = 1e-6
_NEED_NO_CHECK = {NoneType, int, str, tuple}
_UNITS_THAT_SCALE = ("m", "m/s", "m/s²")


def setting(
    default: Any = ..., about: str = "", *, unit: str = "", scales: bool = True, **limits: Any
) -> Any:
    """Declare a setting. `limits` are `ge`, `gt`, `le` and `lt`. Leave out the default to require it.

    Lengths, speeds and accelerations grow with a species' `scale`, unless `scales` is false.
    """
    extra: dict[str, Any] = {"unit": unit, "scales": scales and unit in _UNITS_THAT_SCALE}
    return pydantic.Field(default, description=about, json_schema_extra=extra, **limits)


def unit_of(field: FieldInfo) -> str:
    return str(_extra(field).get("unit", ""))


def grows_with_scale(field: FieldInfo) -> bool:
    return bool(_extra(field).get("scales"))


class SettingError(TeemError):
    """A bad setting, which knows its place among nested tables."""

    def __init__(self, fault: str, place: tuple[str, ...] = ()) -> None:
        super().__init__(f"{'.'.join(place)}: {fault}" if place else fault)
        self.fault = fault
        self.place = place

    def within(self, *outer: str) -> "SettingError":
        return SettingError(self.fault, outer + self.place)


class Settings(pydantic.BaseModel):
    """A table of settings. Unknown keys, NaN and values out of range raise a `TeemError` that names them."""

    __slots__ = ("__weakref__", "_payload")
    """`_payload` is what the engine's document has of it, once that was needed. A copy starts without."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )

    def __init__(self, /, **values: Any) -> None:
        kind = type(self)
        check_keys(values, kind.model_fields)
        checked = {
            key: value if type(value) in _NEED_NO_CHECK else _checked(kind, key, value)
            for key, value in values.items()
        }
        try:
            super().__init__(**checked)
        except pydantic.ValidationError as error:
            raise _explained(error) from None

    @classmethod
    def _compiled_name(cls) -> str:
        """The name by which compiled code tells this class from the others of its base."""
        return getattr(cls, "name", cls.__name__.lower())

    def _for_engine(self) -> dict[str, Any]:
        """What compiled code reads of it."""
        return {KIND_KEY: self._compiled_name(), "name": getattr(self, "name", ""), **vars(self)}

    def changed(self, /, **changes: Any) -> Self:
        """A copy with some settings changed. A dict changes only the keys that it has of a nested table."""
        values = vars(self).copy()
        for key, change in changes.items():
            old = values.get(key)
            try:
                nested = isinstance(old, Settings) and isinstance(change, Mapping)
                values[key] = old.changed(**text_keys(change)) if nested else change  # type: ignore[union-attr]
            except SettingError as error:
                raise error.within(key) from None
        return type(self)(**values)


_AnySettings = TypeVar("_AnySettings", bound=Settings)
_Extended = TypeVar("_Extended", bound=type[Settings])


def with_settings(more: Mapping[str, tuple[Any, Any]]) -> Callable[[_Extended], _Extended]:
    """A class decorator that adds settings, each given as its type and its `setting(…)`.

    It is for tables that other modules own, so that the class needn't name them.
    """

    def extended(kind: _Extended) -> _Extended:
        fields: dict[str, Any] = dict(more)
        return pydantic.create_model(  # type: ignore[return-value]
            kind.__name__, __base__=kind, __module__=kind.__module__, __doc__=kind.__doc__, **fields
        )

    return extended


def scaled(settings: _AnySettings, factor: float) -> _AnySettings:
    """A copy whose lengths, speeds and accelerations are multiplied by `factor`."""
    if factor == 1:
        return settings
    fields = type(settings).model_fields
    return settings.model_copy(
        update={key: _scaled(value, factor, grows_with_scale(fields[key])) for key, value in settings}
    )


def subclasses(kind: type[Settings]) -> Iterator[Any]:
    for each in kind.__subclasses__():
        yield each
        yield from subclasses(each)


def check_keys(keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise SettingError(unknown("key", key, known))


def text_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value for key, value in table.items()}


def _extra(field: FieldInfo) -> dict[str, Any]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


def _scaled(value: Any, factor: float, is_length: bool) -> Any:
    if isinstance(value, Settings):
        return scaled(value, factor)
    if isinstance(value, dict):
        return {key: _scaled(item, factor, is_length) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_scaled(item, factor, is_length) for item in value)
    return value * factor if is_length and isinstance(value, int | float) else value


def _checked(kind: type[Settings], key: str, value: Any) -> Any:
    """Check what pydantic would explain badly or let pass, and build nested tables."""
    options, table = _options(kind, key)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is False and table and type(None) in options:
        return None
    if isinstance(value, bool) and bool not in options and Any not in options:
        raise SettingError(f"can't be {str(value).lower()}; this setting is not a switch", (key,))
    if isinstance(value, float) and 0 < value < LEAST_POSITIVE and Gt(0) in kind.model_fields[key].metadata:
        raise SettingError(f"should be at least {LEAST_POSITIVE:g}, not {value:g}", (key,))
    if table and isinstance(value, Mapping):
        try:
            return table(**text_keys(value))
        except SettingError as error:
            raise error.within(key) from None
    return value


@functools.lru_cache(maxsize=4096)
def _options(kind: type[Settings], key: str) -> tuple[tuple[Any, ...], type[Settings] | None]:
    """The types that a setting may have, and the first of them that is a table of settings."""
    annotation = kind.model_fields[key].annotation
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return options, next(
        (each for each in options if isinstance(each, type) and issubclass(each, Settings)), None
    )


def _explained(error: pydantic.ValidationError) -> SettingError:
    first = error.errors(include_url=False)[0]
    place = tuple(str(part) for part in first["loc"][:1])
    if first["type"] == "missing":
        fault = "is required" if len(first["loc"]) == 1 else "has too few numbers"
    elif first["type"] == "value_error":
        fault = str(first["ctx"]["error"])
    else:
        wanted = first["msg"].removeprefix("Input ").removeprefix("Tuple ").replace(" after validation", "")
        wanted = (
            wanted.replace("a valid tuple", "a list").replace("a valid ", "a ").replace("a int", "an int")
        )
        if first["type"] in ("model_type", "dict_type"):
            wanted = "should be a table of settings"
        given = "" if first["type"] in ("too_short", "too_long") else f", not {reprlib.repr(first['input'])}"
        fault = wanted + given
    return SettingError(fault, place)
