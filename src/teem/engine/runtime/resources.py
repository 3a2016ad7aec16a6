"""Giving a function what its signature asks for.

A behavior, a routine or a way of moving names what it reads and writes by the types of its parameters, as a
system does in an entity-component engine. It is given those and nothing else.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Result = TypeVar("Result")


class Resources:
    """Values by their type. A dataclass or a named tuple of such types is filled in when it is asked for."""

    def __init__(self, values: Mapping[Any, Any], makers: Mapping[Any, Callable[[], Any]]) -> None:
        """`makers` are for the values that are costly, and seldom needed."""
        self._values, self._makers = dict(values), makers

    def __getitem__(self, kind: Any) -> Any:
        if kind in self._makers and kind not in self._values:
            self._values[kind] = self._makers[kind]()
        if kind in self._values:
            return self._values[kind]
        if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
            return self.call(kind)
        raise TypeError(f"nothing of the type {kind} is on offer; docs/architecture.md lists what is")

    def call(self, function: Callable[..., Result]) -> Result:
        """Call a class, or a method of some object, with a value for each of its parameters."""
        return function(*map(self.__getitem__, asked_for(function)))

    def replacing(self, values: Mapping[Any, Any]) -> "Resources":
        return Resources(self._values | dict(values), self._makers)


def asked_for(function: Callable[..., Any]) -> tuple[Any, ...]:
    return _parameter_types(getattr(function, "__func__", function))


@functools.lru_cache(maxsize=1024)
def _parameter_types(function: Callable[..., Any]) -> tuple[Any, ...]:
    parameters = inspect.signature(function, eval_str=True).parameters
    return tuple(each.annotation for name, each in parameters.items() if name != "self")
