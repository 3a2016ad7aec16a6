"""Porting a rule to a card: the same code, in which the names of intrinsics mean device functions."""

from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

from teem.engine.cuda.device_functions import REPLACEMENTS


def with_globals(function: Any, **changes: Any) -> Any:
    """A copy of a function, for which some names mean something else."""
    return _copy(function, function.__globals__ | changes, function.__closure__)


def module_with(module: ModuleType, **changes: Any) -> ModuleType:
    stand_in = ModuleType(module.__name__)
    vars(stand_in).update(vars(module) | changes)
    return stand_in


class Porter:
    """Copies functions, and all that they call. The originals, which the CPU compiles, are never touched."""

    def __init__(self, natives: Mapping[Any, Any], finish: Callable[[Any], Any]) -> None:
        """`natives` replace what has no portable body, and `finish` makes a copy callable on the card."""
        self._finish = finish
        self._ported = {id(original): (original, native) for original, native in natives.items()}
        self._replacements = {id(original): replacement for original, replacement in REPLACEMENTS.items()}

    def ported(self, thing: Any) -> Any:
        thing = self._replacements.get(id(thing), thing)
        if id(thing) not in self._ported:
            if not (isinstance(thing, FunctionType) and thing.__module__.startswith("teem.")):
                return thing
            self._ported[id(thing)] = thing, self._finish(self._copied(thing))
        return self._ported[id(thing)][1]

    def _copied(self, function: FunctionType) -> FunctionType:
        known, names = function.__globals__, ("__name__", "__builtins__", *function.__code__.co_names)
        # Names of attributes are among these too, so a function may seem to name itself.
        used = {name: self.ported(known[name]) for name in names if known.get(name, function) is not function}
        cells = tuple(CellType(self.ported(cell.cell_contents)) for cell in function.__closure__ or ())
        return _copy(function, used, cells)


def _copy(function: Any, names: dict[str, Any], cells: tuple[CellType, ...] | None) -> FunctionType:
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    copy.__module__, copy.__qualname__ = function.__module__, function.__qualname__
    return copy
