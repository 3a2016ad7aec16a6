"""Checking what C hands over. A pointer comes as a whole number, unless it is to a struct."""

import math
from typing import Any

import numpy as np

from teem.engine.native.intrinsics import address_of, array_at, record_at, text_at
from teem.engine.native.kinds import F64s
from teem.engine.native.marks import inline, native
from teem.engine.native.records import Record
from teem.engine.runtime.text import Count, refuse
from teem.engine.vectors import Vec, get
from teem.settings import MAX_COORDINATE_M

MOST_ITEMS = 100_000_000


class Pointer(Record):
    """As a field of a struct, it has the size of an address."""


@inline
def pointer_to(array: np.ndarray) -> Pointer:
    return record_at(address_of(array), Pointer)


@native
def text_from(pointer: Pointer | None) -> str:
    size = 0
    while pointer is not None and array_at(address_of(pointer) + size, np.uint8, 1)[0]:
        size += 1
    return text_at(address_of(pointer), size)


@native
def check_given(address: int, count: int, name: str) -> None:
    if not 0 <= count <= MOST_ITEMS:
        refuse(f"the count of `{name}` should be from 0 to {Count(MOST_ITEMS)}, not {Count(count)}")
    if address == 0 and count:
        refuse(f"`{name}` is NULL")


@inline
def items_from(address: int, kind: Any, count: int, width: int, name: str) -> np.ndarray:
    """The host's array, which has `width` items for each of `count`."""
    check_given(address, count, name)
    return array_at(address, kind, count * width)


@inline
def room_from(address: int, kind: Any, needed: int, width: int, capacity: int) -> np.ndarray:
    if capacity < needed:
        refuse(f"there is room for {Count(capacity)}, and {Count(needed)} are to be written; give more")
    return items_from(address, kind, needed, width, "the buffer")


@native
def checked(value: float, low: float, high: float, name: str) -> float:
    if not low <= value <= high:
        refuse(f"`{name}` should be from {low} to {high}, not {value}")
    return value


@native
def checked_index(index: int, count: int, name: str) -> int:
    if not 0 <= index < count:
        refuse(f"`{name}` should be at least 0 and below {count}, not {index}")
    return index


@native
def coordinates_from(address: int, count: int, width: int, name: str) -> F64s:
    numbers = items_from(address, np.float64, count, width, name)
    for each in numbers:
        checked(each, -MAX_COORDINATE_M, MAX_COORDINATE_M, name)
    return numbers


@native
def point_from_host(address: int, needs_height: bool, name: str) -> Vec:
    check_given(address, 1, name)
    point = get(array_at(address, np.float64, 3), 0)
    coordinates_from(address, 1, 2 if math.isnan(point.z) and not needs_height else 3, name)
    return point
