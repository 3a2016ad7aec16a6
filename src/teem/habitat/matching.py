"""Which corners and edges of a mesh are the same one, and which things hang together."""

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.heap import Heap
from teem.engine.vectors import i64

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@inline
def mixed(digest: int, number: int) -> int:
    """Take one more number into a hash."""
    product = (np.uint64(digest) ^ np.uint64(number)) * _MIXER
    return i64(product ^ (product >> np.uint64(32)))


@native
def hash_table(heap: Heap, count: int) -> I64s:
    """Slots that hold -1. Their number is a power of two, and more than twice `count`."""
    size = 4
    while size <= 2 * count:
        size *= 2
    slots = heap.zeros(size, np.int64)
    fill(slots, -1)
    return slots


@native
def firsts_alike(heap: Heap, keys: I64s, width: int) -> I64s:
    """For each row of `width` numbers, the first row that is equal to it."""
    firsts = heap.zeros(len(keys) // width, np.int64)
    slots = hash_table(heap, len(firsts))
    for row in range(len(firsts)):
        slot = 0
        for column in range(width):
            slot = mixed(slot, keys[row * width + column])
        slot &= len(slots) - 1
        while slots[slot] >= 0 and not _are_alike(keys, row * width, slots[slot] * width, width):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = row
        firsts[row] = slots[slot]
    return firsts


@inline
def _are_alike(keys: np.ndarray, one: int, other: int, width: int) -> bool:
    are_alike = True
    for column in range(width):
        are_alike &= keys[one + column] == keys[other + column]
    return are_alike


@native
def welded(heap: Heap, points: F64s, step: float) -> I64s:
    """For each point, the first that rounds to the same multiple of `step`."""
    cells = heap.zeros(len(points), np.int64)
    for index in range(len(points)):
        cells[index] = int(np.rint((points[index] - points[index % 3]) / step))
    return firsts_alike(heap, cells, 3)


@inline
def following(corner: int) -> int:
    """The next corner of the same triangle. A side has the number of the corner at which it starts."""
    return corner - 2 if corner % 3 == 2 else corner + 1


@native
def edges_of(heap: Heap, faces: I64s) -> I64s:
    """For each side of some triangles, the first side that runs between the same two points."""
    ends = heap.zeros(2 * len(faces), np.int64)
    for side in range(len(faces)):
        start, end = faces[side], faces[following(side)]
        ends[2 * side], ends[2 * side + 1] = min(start, end), max(start, end)
    return firsts_alike(heap, ends, 2)


@native
def separate_sets(heap: Heap, count: int) -> I64s:
    """A forest for `join` and `label_of`, in which each item is alone."""
    parents = heap.zeros(count, np.int64)
    for index in range(count):
        parents[index] = index
    return parents


@inline
def label_of(parents: np.ndarray, item: int) -> int:
    """The lowest item that it has been joined to."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inline
def join(parents: np.ndarray, one: int, other: int) -> None:
    first, second = label_of(parents, one), label_of(parents, other)
    parents[max(first, second)] = min(first, second)
