"""A misspelled keyword or attribute gets an error that offers the nearest name."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from teem.errors import TeemError, unknown

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def checks_keywords(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Refuse unknown keywords with a hint. A function that takes `**settings` checks its own."""
    code = function.__code__
    known = set(code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount])
    known -= {"self", "cls"}
    name = function.__qualname__.removesuffix(".__init__")

    @functools.wraps(function)
    def checked(*given: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        for keyword in keywords:
            if keyword not in known:
                raise TeemError(f"{name}: {unknown('keyword', keyword, known)}")
        return function(*given, **keywords)

    return checked


class Strict:
    """A base for classes whose public methods check their keywords, and that take no new attributes.

    Users' subclasses are free of both checks.
    """

    def __init_subclass__(cls) -> None:
        if _is_teems(cls):
            for name, method in list(vars(cls).items()):
                is_public = inspect.isfunction(method) and not name.startswith("_")
                if is_public and not method.__code__.co_flags & inspect.CO_VARKEYWORDS:
                    setattr(cls, name, checks_keywords(method))

    if not TYPE_CHECKING:  # which would then let any attribute pass

        def __setattr__(self, name: str, value: Any) -> None:
            kind = type(self)
            if not name.startswith("_") and not hasattr(kind, name) and _is_teems(kind):
                raise TeemError(self._not_settable(name))
            super().__setattr__(name, value)

    def _not_settable(self, name: str) -> str:
        known = [key for key, member in inspect.getmembers(type(self)) if getattr(member, "fset", None)]
        return f"{self!r}: {unknown('attribute to set', name, known)}"


def _is_teems(kind: type) -> bool:
    return kind.__module__.startswith("teem.")
