"""A world's memory. What nothing points to any more is freed between calls, so no code frees anything.

That lets an edit build all that it needs before it changes the world, and simply stop if memory runs out.
The collector takes any word that could be an address for one, so it needs to know no types.
"""

import ctypes
import weakref
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from teem.engine.native import bridge
from teem.engine.native.intrinsics import (
    address_of,
    array_at,
    call_c,
    clear_bytes,
    fail,
    holds_addresses,
    move_bytes,
    record_at,
    size_of,
    text_at,
    word_at,
)
from teem.engine.native.kinds import Bools, I64s, Reference
from teem.engine.native.marks import inline, native
from teem.engine.native.records import Record
from teem.engine.runtime.arrays import Ranked, Ranking, copy_into, part, sort

# A collection is due after allocating a quarter of what the last one kept, and at least this many bytes.
_LEAST_ALLOWANCE = 2**21
_HEAP_BYTES = 256
_SCRATCH_ALIGNMENT = 16
# A block is a `Ranked` of its address, its size and its state. While it waits to be looked through, its
# state is the number of the next one that does.
_LAST, _PLAIN, _LINKED, _KEPT_PLAIN, _KEPT_LINKED = range(-1, -6, -1)


class Allocator(NamedTuple):
    allocate: int
    """A C function of a size and the context, which gives zeroed memory or null."""
    free: int
    """A C function of an address and the context."""
    context: int


class Heap(Record):
    allocator: Allocator
    blocks: Ranking
    count: int
    allowance: int
    """The bytes that may be allocated before the next collection."""
    scratch_start: int
    scratch_size: int
    scratch_used: int
    """Whoever takes scratch for long sets this back afterward. Steps and calls from outside do so anyway."""

    @native
    def allocate(self, size: int, is_linked: bool) -> int:
        """The address of zeroed memory, which holds addresses if it `is_linked`."""
        if self.count == len(self.blocks):
            room = 2 * self.count + 16
            blocks = array_at(self._raw(room * size_of(Ranked)), Ranked, room)
            copy_into(blocks, self.blocks)
            self._free(address_of(self.blocks))
            self.blocks = blocks
        address = self._raw(max(size, 1))
        self.blocks[self.count] = Ranked(
            float(address), float(max(size, 1)), _LINKED if is_linked else _PLAIN
        )
        self.count, self.allowance = self.count + 1, self.allowance - size
        return address

    def _raw(self, size: int) -> int:
        fits = 0 < size < 1 << min(8 * size_of(Heap) - 1, 48)
        address = call_c(self.allocator.allocate, size, self.allocator.context) if fits else 0
        if address == 0:
            fail(bridge.NO_MEMORY)
        return address

    def _free(self, address: int) -> None:
        if address != 0:
            call_c(self.allocator.free, address, self.allocator.context)

    def zeros(self, count: int, kind: Any) -> np.ndarray:
        return array_at(self.allocate(count * size_of(kind), holds_addresses(kind)), kind, count)

    @native
    def enlarged(self, address: int, count: int, more: int, size: int, is_linked: bool) -> tuple[int, int]:
        """The address of a copy of some items that has room for `more`, and how many it can hold."""
        room = max(count + more, 2 * count, 4)
        copy = self.allocate(room * size, is_linked)
        move_bytes(copy, address, count * size)
        return copy, room

    def copy_of(self, array: np.ndarray) -> np.ndarray:
        copy = self.zeros(len(array), array.dtype)
        copy_into(copy, array)
        return copy

    @native
    def keep(self, text: str) -> str:
        """A copy of a caller's text, which ends in a zero byte for C."""
        address = self.allocate(len(text) + 1, False)
        move_bytes(address, address_of(text), len(text))
        return text_at(address, len(text))

    def scratch(self, count: int, kind: Any) -> np.ndarray:
        """Zeros that last until the end of the step or the call. Their memory is used again and again."""
        return array_at(self.take_scratch(count * size_of(kind)), kind, count)

    @native
    def take_scratch(self, size: int) -> int:
        size = (size + _SCRATCH_ALIGNMENT - 1) & -_SCRATCH_ALIGNMENT
        self.reserve_scratch(size)
        address = self.scratch_start + self.scratch_used
        self.scratch_used += size
        clear_bytes(address, size)
        return address

    @native
    def reserve_scratch(self, size: int) -> None:
        """Have room for so many more bytes. What was taken before stays where it is until a collection."""
        needed = self.scratch_used + size
        if needed > self.scratch_size:
            # It begins with its size, and with where the last one starts.
            header = array_at(self.allocate(_SCRATCH_ALIGNMENT + needed + needed // 4, False), np.int64, 2)
            header[0], header[1] = needed + needed // 4, self.scratch_start
            self.scratch_start, self.scratch_size = address_of(header) + _SCRATCH_ALIGNMENT, header[0]

    @native
    def is_scratch(self, address: int) -> bool:
        """Whether an address is in the scratch, or in what was that before it had to grow."""
        start = self.scratch_start
        while start:
            header = array_at(start - _SCRATCH_ALIGNMENT, np.int64, 2)
            if start <= address < start + header[0]:
                return True
            start = header[1]
        return False

    @native
    def drop_scratch(self) -> None:
        """Have the next collection, which is then due, free the scratch. None of it may be in use."""
        self.scratch_start, self.scratch_size, self.allowance = 0, 0, -1

    @native
    def collect(self, roots: I64s) -> None:
        """Free all that can't be reached from these addresses. No other compiled code may be under way."""
        blocks, kept, size = part(self.blocks, 0, self.count), 0, 0
        sort(blocks)
        if self.scratch_start:
            array_at(self.scratch_start - _SCRATCH_ALIGNMENT, np.int64, 2)[1] = 0
        waiting = _reach(blocks, self.scratch_start, _LAST)
        for root in roots:
            waiting = _reach(blocks, root, waiting)
        while waiting != _LAST:
            start, length, after = blocks[waiting]
            blocks[waiting], waiting = Ranked(start, length, _KEPT_LINKED), after
            for offset in range(0, int(length) - size_of(Heap) + 1, size_of(Heap)):
                waiting = _reach(blocks, word_at(int(start) + offset), waiting)
        for start, length, state in blocks:
            if state in (_PLAIN, _LINKED):
                self._free(int(start))
            else:
                blocks[kept] = Ranked(start, length, _PLAIN if state == _KEPT_PLAIN else _LINKED)
                kept, size = kept + 1, size + int(length)
        self.count, self.allowance = kept, max(size // 4, _LEAST_ALLOWANCE)

    @native
    def holds(self, address: int) -> bool:
        """Whether an address is in use. Ask right after a collection, while the blocks are in order."""
        return _block_at(part(self.blocks, 0, self.count), address) >= 0

    @native
    def close(self) -> None:
        for index in range(self.count):
            self._free(int(self.blocks[index].first))
        self._free(address_of(self.blocks))
        self._free(address_of(self))


@inline
def _block_at(blocks: np.ndarray, address: int) -> int:
    if len(blocks) == 0 or address < blocks[0].first:
        return -1
    low, high = 0, len(blocks)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if blocks[np.uint64(middle)].first <= address else (low, middle)
    return low if address < blocks[low].first + blocks[low].second else -1


@inline
def _reach(blocks: np.ndarray, address: int, waiting: int) -> int:
    """Keep the block at an address, and return the first of those that wait to be looked through."""
    index = _block_at(blocks, address)
    if index < 0 or blocks[index].item not in (_PLAIN, _LINKED):
        return waiting
    start, size, state = blocks[index]
    blocks[index] = Ranked(start, size, _KEPT_PLAIN if state == _PLAIN else waiting)
    return waiting if state == _PLAIN else index


@native
def open_heap(allocator: Allocator) -> int:
    address = call_c(allocator.allocate, _HEAP_BYTES, allocator.context)
    if address == 0:
        fail(bridge.NO_MEMORY)
    heap = record_at(address, Heap)
    heap.allocator, heap.allowance = allocator, _LEAST_ALLOWANCE
    return address


def python_function(name: str) -> int:
    """The address of a function of Python's own C API."""
    return ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0


def new_heap() -> Heap:
    """A heap that lasts while Python can see anything in it."""
    # With a context of 1, `calloc` is an allocator as it stands.
    address = open_heap(Allocator(python_function("PyMem_RawCalloc"), python_function("PyMem_RawFree"), 1))
    owner = bridge.Owner()
    heap = Heap._at(address, owner)
    owner.heap, owner.collect = heap._fields, _collect
    weakref.finalize(owner, Heap.close, Heap._at(address, None)).atexit = False
    return heap


@native
def _mark_held(heap: Heap, addresses: I64s, are_held: Bools) -> None:
    for index, address in enumerate(addresses):
        are_held[index] = heap.holds(address)


def _collect(owner: bridge.Owner) -> None:
    heap = Heap._at(ctypes.addressof(owner.heap), None)
    heap.collect(owner.roots())
    keys, are_held = list(owner.kept), np.empty(len(owner.kept), bool)
    _mark_held(heap, np.array([address for address, _ in keys], np.int64), are_held)
    for index in np.flatnonzero(~are_held).tolist():
        del owner.kept[keys[index]]
    for listener in list(owner.listeners):
        listener.after_collection(heap)


class Struct(Record):
    """A record in a heap, which is its first field. Without an `__init__`, it takes its fields in order."""

    starts_empty: ClassVar[bool] = False
    """Whether a field of this class gets a new one, and not None."""

    heap: Heap

    def __new__(cls, heap: Heap, *_: Any, **__: Any) -> Self:
        # Until there is an object for it, a collection would take the new memory for unused.
        assert heap._owner is not None
        heap._owner.depth += 1
        try:
            self = cls._at(heap.allocate(ctypes.sizeof(cls._ctype()), True), heap._owner)
        finally:
            heap._owner.depth -= 1
        self.heap = heap
        for name, kind in cls._layout().items():
            if (default := getattr(cls, name).default) is not None:
                setattr(self, name, default)
            elif isinstance(kind, Reference) and getattr(kind.record, "starts_empty", False):
                setattr(self, name, kind.record(heap))
        return self

    def __init__(self, heap: Heap, *fields: Any, **named: Any) -> None:
        for name, value in (dict(zip(list(self._layout())[1:], fields, strict=False)) | named).items():
            setattr(self, name, value)

    __init__.sets_fields = True  # type: ignore[attr-defined]
