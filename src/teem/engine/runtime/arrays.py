"""What compiled code does with flat arrays, since NumPy's slices and functions compile slowly."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import address_of, array_at, move_bytes, size_of
from teem.engine.native.kinds import Of
from teem.engine.native.marks import inline, native


@inline
def part(array: np.ndarray, start: int, stop: int) -> np.ndarray:
    return array_at(address_of(array) + start * size_of(array.dtype), array.dtype, stop - start)


@inline
def bytes_of(array: np.ndarray) -> np.ndarray:
    return array_at(address_of(array), np.uint8, len(array) * size_of(array.dtype))


@inline
def fill(array: np.ndarray, value: Any) -> None:
    for index in range(len(array)):
        array[index] = value


@inline
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """Copy as much as fits, between arrays of one type."""
    move_bytes(address_of(target), address_of(source), min(len(target), len(source)) * size_of(source.dtype))


@inline
def chosen(items: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    """Move some items to the front, in their order, and return those."""
    count = 0
    for index in range(len(items)):
        items[count] = items[index]
        count += is_chosen[index] != 0
    return part(items, 0, count)


@inline
def first_at_least(ascending: np.ndarray, value: Any) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low


class Ranked(NamedTuple):
    """Something to sort: by `first`, then by `second`, and then by the number of the `item`."""

    first: float
    second: float
    item: int


Ranking = Annotated[np.ndarray, Of(Ranked)]


@inline
def _is_before(one: Ranked, other: Ranked) -> bool:
    if one.first != other.first:
        return one.first < other.first
    return one.second < other.second if one.second != other.second else one.item < other.item


@inline
def _sift(items: np.ndarray, place: int, count: int) -> None:
    moving = items[np.uint64(place)]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        child += child + 1 < count and _is_before(items[np.uint64(child)], items[np.uint64(child + 1)])
        if not _is_before(moving, items[np.uint64(child)]):
            break
        items[np.uint64(place)], place = items[np.uint64(child)], child
    items[np.uint64(place)] = moving


@native
def sort(items: Ranking) -> None:
    """A heapsort, which needs no memory."""
    for place in range(len(items) // 2 - 1, -1, -1):
        _sift(items, place, len(items))
    for end in range(len(items) - 1, 0, -1):
        items[0], items[end] = items[end], items[0]
        _sift(items, 0, end)
