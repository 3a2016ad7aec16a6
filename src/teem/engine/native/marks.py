"""The decorators that say what is compiled. docs/compiled-code.md describes the language that they allow."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from teem.engine.native.calling import Native

Function = TypeVar("Function", bound=Callable[..., Any])


def native(function: Function) -> Function:
    """Compile `function` once, for the types in its annotations. Python and compiled code both call that.

    Its own indices are checked, so a loop that must be quick belongs in a helper or a rule.
    """
    compiled = Native(function)

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return compiled.caller(*arguments, **named)

    return _marked(call, compiled)  # type: ignore[return-value]


def inline(function: Function) -> Function:
    """Let compiled code call `function`, with whatever types. It stays a plain Python function too."""
    return _marked(function, "inline")


def shared(function: Function) -> Function:
    """Like `inline`, but without inlining it. This suits a long one with several callers."""
    return _marked(function, "shared")


def takes_constants(function: Function) -> Function:
    """Like `inline`, and compiled anew for each constant that it is given, such as a column's name."""
    function.takes_constants = True  # type: ignore[attr-defined]
    return inline(function)


def intrinsic(function: Function) -> Function:
    """Declare what Python can't say. `engine/compile` has its meaning, in LLVM's terms."""
    return _marked(function, "intrinsic")


def built_in(function: Callable[[], bytes]) -> Callable[[], Any]:
    """Have compiled code call `function` while it is being compiled, and keep the document that it gives."""
    return _marked(functools.wraps(function)(lambda: function()), "built_in")


def _marked(function: Function, mark: Any) -> Function:
    function.compiled_as = mark  # type: ignore[attr-defined]
    return function


class Constant:
    """The base of objects that compiled code knows while it is being compiled, such as rules."""


def name_after(closure: Callable[..., Any], function: Callable[..., Any], role: str) -> None:
    """Name a closure after `function`, for symbols and for messages."""
    closure.__module__ = function.__module__
    closure.__qualname__ = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}.{role}"
