"""What compiled code needs and Python can't say. A `kind` is a NumPy type, a class, or an array's `dtype`."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np

from teem.engine.native.marks import intrinsic

Value = TypeVar("Value")


@intrinsic
def stack_array(length: int, kind: Any) -> np.ndarray:
    """An uninitialized array on the stack, valid until the calling function returns."""
    raise NotImplementedError


@intrinsic
def array_at(address: Any, kind: Any, length: int = 0) -> np.ndarray:
    """The flat array at an address. Whoever gave the address keeps the array alive.

    Tables of addresses let solids and tiles come and go with no copying, and no rule bound anew.
    """
    raise NotImplementedError


@intrinsic
def record_at(address: int, kind: type[Value]) -> Value:
    raise NotImplementedError


@intrinsic
def text_at(address: int, size: int) -> str:
    raise NotImplementedError


@intrinsic
def address_of(thing: Any) -> int:
    """The address of a record, or of the first item of an array or a text."""
    raise NotImplementedError


@intrinsic
def size_of(kind: Any) -> int:
    """The bytes that one item of a kind takes in an array. For a record, that is an address."""
    raise NotImplementedError


@intrinsic
def holds_addresses(kind: Any) -> bool:
    raise NotImplementedError


@intrinsic
def word_at(address: int) -> int:
    """The address that is stored at an address."""
    raise NotImplementedError


@intrinsic
def move_bytes(target: int, source: int, size: int) -> None:
    """Copy between two addresses, whose runs may overlap."""
    raise NotImplementedError


@intrinsic
def clear_bytes(target: int, size: int) -> None:
    raise NotImplementedError


@intrinsic
def lowest_bit(mask: int) -> int:
    """The index of the lowest set bit of a mask that isn't zero."""
    raise NotImplementedError


@intrinsic
def bit_count(mask: int) -> int:
    raise NotImplementedError


@intrinsic
def narrowed(values: Value) -> Value:
    """A tuple with each of its own float64 members in float32."""
    raise NotImplementedError


@intrinsic
def fetch_add(numbers: np.ndarray, index: int, amount: int) -> int:
    """Add to an int64 atomically, and return what it was."""
    raise NotImplementedError


@intrinsic
def exchange(numbers: np.ndarray, index: int, value: int) -> int:
    """Store an int64 atomically, and return what it was."""
    raise NotImplementedError


@intrinsic
def atomic_load(numbers: np.ndarray, index: int) -> int:
    raise NotImplementedError


@intrinsic
def call_c(function: int, *arguments: int) -> int:
    """Call the C function at an address. Its arguments and its result have the size of an address."""
    raise NotImplementedError


@intrinsic
def c_function(function: Callable[..., None]) -> int:
    """The address of a C function that calls `function`, with whole numbers of the size of an address."""
    raise NotImplementedError


@intrinsic
def message_buffer() -> int:
    """The address of this thread's room for an error's message."""
    raise NotImplementedError


@intrinsic
def fail(status: int) -> NoReturn:
    """Return from every compiled function under way, with one of the statuses in `bridge.py`."""
    raise NotImplementedError


@intrinsic
def packed_size(call: Any) -> int:
    """The bytes that `publish` needs for a call."""
    raise NotImplementedError


@intrinsic
def stack_room(call: Any) -> int:
    """The address of so many bytes on the stack, valid until the calling function returns."""
    raise NotImplementedError


@intrinsic
def publish(call: Any, address: int) -> tuple[int, int]:
    """Store a call's arguments at an address, and return its entry point and a number that identifies it.

    A call is a rule or a function, and a tuple of its arguments. Every entry point has one signature. So one
    threaded launcher serves all rules, and can run several on a block while it is in the processor's cache.
    """
    raise NotImplementedError


@intrinsic
def call_entry(entry: int, start: int, stop: int, arguments: int) -> None:
    """Run a published rule over the rows from `start` up to `stop`, or a published function once."""
    raise NotImplementedError


@intrinsic
def call_with(method: Callable[..., Value], resources: Any) -> Value:
    """Call a method with those fields of a record that have the types of its parameters.

    A parameter that is a named tuple or a record of such types is filled in.
    """
    raise NotImplementedError


@intrinsic
def viewed(kind: type[Value], node: Any, scale: float) -> Value:
    """A node of a document as a table of settings, whose lengths are multiplied by `scale`."""
    raise NotImplementedError


@intrinsic
def node_of(settings: Any) -> Any:
    """The node of a table of settings, or of a setting that is a list or a mapping."""
    raise NotImplementedError


@intrinsic
def typed_column(table: Any, name: str) -> np.ndarray:
    """A table's column, with the type that the `Column` of this name has. The name is a constant."""
    raise NotImplementedError


@intrinsic
def columns_as(kind: type[Value], table: Any, **others: Any) -> Value:
    """A named tuple of the table's columns that its fields name, but for the fields that are given."""
    raise NotImplementedError
