"""A digest of all that a module's native functions are compiled from, so that an edit recompiles little.

It follows the names that their code uses: to helpers, constants, and the fields and methods of classes.
Of another native function, only the signature counts.
"""

import functools
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from teem.engine.native import kinds
from teem.engine.native.calling import Native
from teem.engine.native.marks import Constant
from teem.engine.native.records import Record
from teem.engine.runtime import documents
from teem.engine.runtime.table import COLUMN_TYPES
from teem.engine.runtime.text import Joined, Real, TextMethods, Whole
from teem.settings import Settings, grows_with_scale

# The compiler uses these without the code naming them.
_IMPLIED_NAMES = {"allocate", "extent", "_first", "_has", "_item", "_after", "bundles", "starts_empty"}
_IMPLIED = (
    TextMethods,
    Joined,
    Real,
    Whole,
    documents.Node,
    documents.child,
    documents.real_of,
    documents.whole_of,
    documents.text_of,
    documents.item,
    documents.unless_none,
    documents.is_among,
)


class _Closure:
    def __init__(self) -> None:
        self.facts: set[str] = set()
        self._names, self._seen = set(_IMPLIED_NAMES), set[int]()
        self._classes: list[Any] = []

    def add_body(self, function: FunctionType) -> None:
        names, fact = _code_facts(function.__code__)
        self._names |= names
        self.facts.add(f"{function.__qualname__} {fact} {getattr(function, 'takes_constants', '')}")
        self.facts.update(
            f"{name}: {COLUMN_TYPES[name]}" for name in _texts(function.__code__) if name in COLUMN_TYPES
        )
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        known = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        known |= {name: cell.cell_contents for name, cell in cells}
        for name, value in known.items():
            self._note(f"{function.__qualname__} {name}", value)
            if isinstance(value, ModuleType) and value.__name__.startswith("teem."):
                for member in names & vars(value).keys():
                    self._note(f"{value.__name__} {member}", vars(value)[member])
        self._note(
            f"{function.__qualname__} defaults",
            (function.__defaults__, *(function.__kwdefaults__ or {}).values()),
        )

    def _note(self, place: str, value: Any) -> None:
        self.facts.add(f"{place} = {self._text_of(value)}")

    def _text_of(self, value: Any) -> str:
        if isinstance(value, tuple):
            self.add(type(value))
            return f"{type(value).__name__}({', '.join(map(self._text_of, value))})"
        if isinstance(value, np.ndarray):
            return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, str):
            return f"{value!r} {COLUMN_TYPES.get(value, '')}"
        if isinstance(value, int | float | np.generic | None):
            return repr(value)
        self.add(value)
        if isinstance(value, Constant):
            return str({name: self._text_of(each) for name, each in vars(value).items()})
        return getattr(value, "__qualname__", None) or getattr(value, "__name__", "")

    def add(self, thing: Any) -> None:
        if id(thing) in self._seen:
            return
        self._seen.add(id(thing))
        mark = getattr(thing, "compiled_as", None) if isinstance(thing, FunctionType) else None
        if isinstance(mark, Native):
            self.add_signature(mark)
        elif mark == "built_in":
            self.facts.add(hashlib.sha256(thing()).hexdigest())
        elif mark in ("inline", "shared"):
            self.facts.add(f"{thing.__qualname__} is {mark}")
            self.add_body(thing)
        elif isinstance(thing, Constant):
            self.add(type(thing))
        elif isinstance(thing, type) and thing.__module__ in sys.modules and thing.__module__ != "builtins":
            if issubclass(thing, Record | Settings | Constant | tuple) or thing is TextMethods:
                self._classes.append(thing)
            if issubclass(thing, Settings):
                for each in thing.__subclasses__():
                    self.add(each)

    def add_signature(self, native: Native) -> None:
        own = (*native.parameters, native.result)
        self._note(f"{native.symbol} {native.annotations} {own}", native.function.__defaults__)
        self._note(native.symbol, tuple((native.function.__kwdefaults__ or {}).values()))
        self._add_kinds(own)

    def _add_kinds(self, some: Iterable[kinds.Kind]) -> None:
        for kind in some:
            match kind:
                case kinds.Reference(holder) | kinds.View(holder):
                    self.add(holder)
                case kinds.Tuple(members, named):
                    self.add(named)
                    self._add_kinds(members)
                case kinds.Array(item):
                    self._add_kinds([item])

    def complete(self) -> None:
        """Add the members of the known classes that have a known name, until there are no more."""
        done: set[tuple[Any, str]] = set()
        while waiting := [
            (kind, name)
            for kind in self._classes
            for name in _members(kind)
            if (name in self._names or name.endswith("__")) and (kind, name) not in done
        ]:
            done.update(waiting)
            for kind, name in waiting:
                self._add_member(kind, name)
        for kind in self._classes:
            self.facts.add(_layout(kind))

    def _add_member(self, kind: Any, name: str) -> None:
        place = f"{kind.__qualname__}.{name}"
        if issubclass(kind, Record) and name in kind._layout():
            self._add_kinds([kind._layout()[name]])
        elif issubclass(kind, Settings) and name in kind.model_fields:
            field = kind.model_fields[name]
            default = "" if isinstance(field.default, Settings) else repr(field.default)
            self.facts.add(
                f"{place} {str(field.annotation).split(' at 0x')[0]} {default} {grows_with_scale(field)}"
            )
            for each in (field.annotation, *getattr(field.annotation, "__args__", ())):
                self.add(each)
        else:
            member = inspect.getattr_static(kind, name)
            member = member.fget if isinstance(member, property) else member
            if isinstance(member, FunctionType) and not hasattr(member, "compiled_as"):
                self.add_body(member)
            self._note(place, member)


@functools.cache
def _members(kind: Any) -> list[str]:
    own = (
        each
        for each in kind.__mro__
        if each.__module__.split(".")[0] != "pydantic" and each not in (object, tuple, Settings, Record)
    )
    operators = {
        f"__{name}__"
        for name in ["init", "len", "getitem", "setitem", "contains", "eq", "ne", "add", "sub", "mul", "gt"]
    }
    names = {name for each in own for name in vars(each) if not name.endswith("__") or name in operators}
    return sorted(names | set(getattr(kind, "model_fields", ())))


@functools.cache
def _layout(kind: Any) -> str:
    if issubclass(kind, Record):
        fields = [(name, each, repr(getattr(kind, name).default)) for name, each in kind._layout().items()]
        return f"{kind.__qualname__} {fields} {kinds.annotations_of(kind, kind)}"
    if issubclass(kind, tuple):
        members = [(name, COLUMN_TYPES.get(name)) for name in getattr(kind, "_fields", ())]
        return f"{kind.__qualname__} {members} {getattr(kind, '__annotations__', '')}"
    return kind._compiled_name() if issubclass(kind, Settings) else ""


@functools.cache
def _code_facts(code: CodeType) -> tuple[frozenset[str], str]:
    constants = [
        sorted(each) if isinstance(each, frozenset) else each
        for each in code.co_consts
        if not isinstance(each, CodeType)
    ]
    return frozenset(code.co_names), f"{code.co_code.hex()} {code.co_names} {code.co_varnames} {constants}"


def _texts(code: CodeType) -> Iterator[str]:
    return (each for each in code.co_consts if isinstance(each, str))


def fingerprint(natives: Iterable[Native]) -> str:
    return hashlib.sha256("\n".join(facts_of(natives)).encode()).hexdigest()


def facts_of(natives: Iterable[Native]) -> list[str]:
    closure = _Closure()
    for each in _IMPLIED:
        closure.add(each)
    for native in natives:
        closure.add_signature(native)
        closure.add_body(native.function)  # type: ignore[arg-type]
    closure.complete()
    return sorted(closure.facts)
