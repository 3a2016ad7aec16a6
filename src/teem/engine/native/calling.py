"""Calling a compiled function from Python."""

import ctypes
import functools
import inspect
import itertools
import operator
import sys
from collections.abc import Callable
from typing import Any

from teem.engine.native import bridge, library
from teem.engine.native.kinds import (
    Kind,
    Nothing,
    Reference,
    Tuple,
    annotations_of,
    ctype_of,
    kind_of,
    structure,
)
from teem.errors import TeemError
from teem.settings import SettingError

BY_VALUE = ".by_value"
"""Ends the symbol by which compiled code calls a native function. Python and C call its entry instead."""


class Native:
    """A function that is compiled once, for the types in its annotations."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.symbol = function, f"{function.__module__}.{function.__qualname__}"

    @functools.cached_property
    def annotations(self) -> dict[str, Any]:
        """Those of its parameters in order, and then that of "return"."""
        owner_name = self.function.__qualname__.rpartition(".")[0]
        owners = [vars(sys.modules[self.function.__module__])[owner_name]] if owner_name else []
        given = annotations_of(self.function, *owners) | dict(zip(["self"], owners, strict=False))
        return {name: given[name] for name in (*self.signature.parameters, "return")}

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @functools.cached_property
    def parameters(self) -> tuple[Kind, ...]:
        return tuple(map(kind_of, self.annotations.values()))[:-1]

    @functools.cached_property
    def result(self) -> Kind:
        return kind_of(self.annotations["return"])

    @functools.cached_property
    def caller(self) -> Callable[..., Any]:
        """A function that calls the compiled one. The first record among its arguments tells the heap."""
        entry, count = bridge.Entry(library.loaded().address_of(self.symbol)), len(self.parameters)
        layout, packers = ctype_of(Tuple(self.parameters)), [bridge.packer(each) for each in self.parameters]
        references = [index for index, each in enumerate(self.parameters) if isinstance(each, Reference)]
        answer_layout, unpack = structure(value=ctype_of(self.result)), bridge.unpacker(self.result)
        has_result = self.result != Nothing()

        def call(*arguments: Any, **named: Any) -> Any:
            if named or len(arguments) != count:
                bound = self.signature.bind(*arguments, **named)
                bound.apply_defaults()
                arguments = tuple(bound.arguments.values())
            kept: list[Any] = []
            answer = answer_layout()
            packed = layout(*map(operator.call, packers, arguments, itertools.repeat(kept)))
            owner = getattr(arguments[references[0]], "_owner", None) if references else None
            if owner is None:
                _check(entry(ctypes.byref(packed), ctypes.byref(answer)))
                return unpack(answer.value, None) if has_result else None
            scratch_used = owner.heap.scratch_used
            owner.depth += 1
            try:
                _check(entry(ctypes.byref(packed), ctypes.byref(answer)))
            finally:
                owner.depth -= 1
                owner.heap.scratch_used = scratch_used
            result = unpack(answer.value, owner) if has_result else None
            if owner.heap.allowance < 0 and not owner.depth:
                owner.collect(owner)
            return result

        return call


def _check(status: int) -> None:
    if status == bridge.OK:
        return
    if status == bridge.HOST_FAILED and (error := bridge.raised_in_hook.get()):
        bridge.raised_in_hook.set(None)
        raise error
    if status == bridge.NO_MEMORY:
        raise MemoryError("teem's engine could not allocate memory")
    message = library.loaded().last_error()
    if status == bridge.BAD_SETTINGS:
        raise SettingError(message)
    if status == bridge.BAD_SETTING:
        place, _, fault = message.partition(": ")
        raise SettingError(fault, tuple(place.split(".")))
    raise TeemError(message) if status == bridge.REFUSED else RuntimeError(f"a fault in teem: {message}")
