"""A digest of users' functions and all that they use, which is the same from one process to the next.

A pickle won't do: it holds line numbers, random names for classes, and sets in any order.
"""

import dis
import functools
import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...), range)


@functools.cache
def is_users_file(file: str | None) -> bool:
    """Whether it is Python source that a worker can't be expected to have installed."""
    if not file or not file.endswith(".py"):
        return False
    path = Path(file).resolve()
    homes = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
    is_installed = bool({"site-packages", "dist-packages"} & set(path.parts))
    return not is_installed and not any(path.is_relative_to(home.resolve()) for home in homes)


def is_users_module(module: Any) -> bool:
    return isinstance(module, ModuleType) and is_users_file(vars(module).get("__file__"))


def names_in(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant, *operations)


class CodeDigest:
    def __init__(self) -> None:
        # Each thing is kept, so that no other gets its id.
        self._known: dict[int, tuple[Any, str]] = {}
        self.imports: set[str] = set()
        """What the functions import as they run."""

    def of(self, thing: Any) -> str:
        if type(thing) in _PLAIN:
            return repr(thing)
        if id(thing) not in self._known:
            self._known[id(thing)] = thing, "itself"
            text = "\0".join([type(thing).__name__, *map(self.of, self._parts(thing))])
            self._known[id(thing)] = thing, hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return self._known[id(thing)][1]

    def _parts(self, thing: Any) -> list[Any]:
        if isinstance(thing, list | tuple):
            return list(thing)
        if isinstance(thing, set | frozenset):
            return sorted(map(self.of, thing))
        if isinstance(thing, Mapping):
            return list(thing.items())
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return [str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()]
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_names, thing.co_varnames, thing.co_consts]
        if isinstance(thing, ModuleType):
            return [thing.__name__, *(_members(thing) if is_users_module(thing) else ())]
        if isinstance(thing, FunctionType | type):
            return self._definition(thing)
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        # A cached or compiled function, or a static or class method.
        may_wrap = callable(thing) or isinstance(thing, classmethod)
        if may_wrap and isinstance(inner := getattr(thing, "__wrapped__", None), FunctionType):
            return [inner]
        try:
            state = thing.__reduce_ex__(4)
        except Exception:  # Whether it can travel is for the pickler to say.
            return []
        return [list(part) if isinstance(part, Iterator) else part for part in state]

    def _definition(self, thing: FunctionType | type) -> list[Any]:
        home = sys.modules.get(thing.__module__)
        is_elsewhere = thing.__module__ != "__main__" and home is not None and not is_users_module(home)
        if isinstance(thing, type):
            return [thing.__qualname__, *(() if is_elsewhere else (thing.__bases__, *_members(thing)))]
        # A plugin may have the name of an installed module, and a library's function may wrap a user's.
        if is_elsewhere and thing.__globals__ is vars(home) and "<locals>" not in thing.__qualname__:
            return [thing.__module__, thing.__qualname__]
        code = thing.__code__
        if imports := set(names_in(code, "IMPORT_NAME")):
            self.imports |= imports | {thing.__globals__.get("__package__") or ""}
        used = {name: thing.__globals__.get(name) for name in names_in(code, "LOAD_GLOBAL", "LOAD_NAME")}
        used.pop("__file__", None)  # so that the folder may move
        return [code, thing.__defaults__, thing.__kwdefaults__, used, *map(_held, thing.__closure__ or ())]


def _members(owner: Any) -> list[tuple[str, Any]]:
    """An object's attributes, without those that Python and libraries keep there for themselves."""
    return [
        (name, member)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    ]


def _held(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None
