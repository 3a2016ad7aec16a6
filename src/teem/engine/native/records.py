"""Classes whose fields lie in the engine's memory, where compiled code and Python both use them."""

import ctypes
import functools
import inspect
from typing import Any, ClassVar, Self, get_origin

from teem.engine.native.bridge import Owner, hook_for, packer, unpacker
from teem.engine.native.kinds import Hook, Kind, annotations_of, ctype_of, kind_of, structure


class Record:
    """Each annotation in a subclass's body is a field, which starts as its default or as zero.

    Compiled code can use its methods and properties. One that is marked `@native` is compiled once, and
    Python calls it there too. An object of the class only shows its memory, and there is one at a time for
    each address, so a subclass with no more fields can keep Python's own attributes on it.
    """

    _address: int
    _owner: Owner | None
    _fields: Any

    def __init_subclass__(cls) -> None:
        own = inspect.get_annotations(cls)
        for name in (name for name, each in own.items() if get_origin(each) is not ClassVar):
            setattr(cls, name, Field(name, vars(cls).get(name)))

    @classmethod
    @functools.cache
    def _layout(cls) -> dict[str, Kind]:
        annotations = annotations_of(cls, cls).items()  # type: ignore[arg-type]
        return {name: kind_of(each) for name, each in annotations if isinstance(getattr(cls, name, 0), Field)}

    @classmethod
    @functools.cache
    def _ctype(cls) -> Any:
        return structure(**{name: ctype_of(kind) for name, kind in cls._layout().items()})

    @classmethod
    def _at(cls, address: int, owner: Owner | None) -> Self:
        record = owner.records.get(address) if owner else None
        if not isinstance(record, cls):
            record = object.__new__(cls)
            record._address, record._owner = address, owner
            record._fields = cls._ctype().from_address(address)
            if owner:
                owner.records[address] = record
        return record

    def keep_alive(self, key: Any, thing: Any) -> None:
        """Hold something of Python's that the record points to, for as long as the record lives."""
        assert self._owner is not None
        self._owner.kept[self._address, key] = thing

    def __reduce__(self) -> Any:
        raise TypeError("a world lives in the engine's memory, and can't be copied or pickled; save it")


class Field:
    _unpack: Any

    def __init__(self, name: str, default: Any) -> None:
        self.name, self.default = name, default

    def __get__(self, record: Record | None, _: type) -> Any:
        if record is None:
            return self
        try:
            unpack = self._unpack
        except AttributeError:
            unpack = self._unpack = unpacker(record._layout()[self.name])
        return unpack(getattr(record._fields, self.name), record._owner)

    def __set__(self, record: Record, value: Any) -> None:
        """The arrays and text in a value stay Python's, and live until the field is next set from here."""
        kind, owner, kept = record._layout()[self.name], record._owner, list[Any]()
        assert owner is not None
        if isinstance(kind, Hook):
            kept = [hook_for(kind, value, owner)] if value else []
            raw = ctypes.cast(kept[0], ctypes.c_void_p).value if kept else None
        else:
            raw = packer(kind)(value, kept)
        setattr(record._fields, self.name, raw)
        if kept:
            owner.kept[record._address, self.name] = kept
