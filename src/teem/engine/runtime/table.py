"""Rows with ids, and a column for each quantity. Adding, removing, ordering and saving follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from teem.engine.native import bridge
from teem.engine.native.encoding import ARRAY_TYPES, FIRST_ARRAY
from teem.engine.native.intrinsics import address_of, array_at, typed_column
from teem.engine.native.kinds import I32s, I64s, U8s
from teem.engine.native.marks import Constant, inline, native, takes_constants
from teem.engine.runtime.arrays import bytes_of, copy_into, fill, part
from teem.engine.runtime.device import Device
from teem.engine.runtime.documents import I32S, I64S, ITEM_BYTES, Node
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List

NO_ROW = -1
GONE, ACTIVE, INACTIVE = range(3)

COLUMN_TYPES: dict[str, np.dtype] = {}
"""The type of each column of teem's own, by which compiled code knows it from its name."""

_GROWTH = 1.5
_SHRINKING_RATIO = 8
_SMALL = 4096


@dataclass(frozen=True)
class Column(Constant):
    name: str
    dtype: Any
    shape: tuple[int, ...] = ()
    fill: Any = 0
    holds_rows: bool = False
    """Whether the values are `NO_ROW` or numbers of active rows, which follow those rows as they move."""

    def __post_init__(self) -> None:
        COLUMN_TYPES.setdefault(self.name, np.dtype(self.dtype))

    def facts(self) -> dict[str, Any]:
        """What `Storage` is made from."""
        row = np.full(self.shape, self.fill, self.dtype)
        return {"row": row, "shape": np.array(self.shape, np.int64), "holds_rows": self.holds_rows}


ID = Column("id", np.int64)


class Storage(Struct):
    """One column's values."""

    name: str
    form: int
    """The type of its items, as the form of an array in a document."""
    shape: I64s
    first_row: U8s
    """The bytes that a new row has."""
    holds_rows: bool
    data: U8s

    @property
    def row_bytes(self) -> int:
        return len(self.first_row)

    @native
    def clear(self, start: int, stop: int) -> None:
        rows, size = part(self.data, start * self.row_bytes, stop * self.row_bytes), self.row_bytes
        copy_into(rows, self.first_row)
        while 0 < size < len(rows):
            copy_into(part(rows, size, len(rows)), part(rows, 0, size))
            size *= 2

    def fits(self, other: "Storage") -> bool:
        return (
            self.form == other.form
            and self.row_bytes == other.row_bytes
            and len(self.shape) == len(other.shape)
        )

    def dtype(self) -> np.dtype:
        return ARRAY_TYPES[self.form - FIRST_ARRAY]


class Columns(List[Storage]):
    @native
    def named(self, name: str) -> Storage | None:
        for column in self:
            if column.name == name:
                return column
        return None

    @native
    def add(self, facts: Node | None) -> None:
        """Add the columns of a table of `Column.facts`, but for those that it has."""
        for each in facts:  # type: ignore[union-attr]
            row, shape = each["row"], each["shape"].array(I64S, np.int64)
            if self.named(each.key) is None:
                first_row = array_at(row.start, np.uint8, row.size)
                self.append(
                    Storage(self.heap, each.key, row.form, shape, first_row, each["holds_rows"].whole() != 0)
                )

    @native
    def add_lists_of_rows(self, name: str, width: int) -> None:
        shape, first_row = self.heap.zeros(1, np.int64), self.heap.zeros(width, np.int32)
        shape[0] = width
        fill(first_row, NO_ROW)
        self.append(Storage(self.heap, name, I32S, shape, bytes_of(first_row), True))


class Table(Struct):
    """Columns of equal length. Active rows are stored first, in any order, and are read out in id order.

    The arrays have room to spare and change in place, so rules stay bound while rows come, go and move.
    Compiled code takes columns flattened and with that room, by `flat`, `read` and `edit`. Python takes them
    in their own shapes, by `table[name]`, `peek` and `by_id`.
    """

    storage: Columns
    order: I64s
    count: int
    active: int
    capacity: int
    revision: int
    """A counter that grows whenever rows come, go or move."""
    generation: int
    """A counter that grows whenever arrays are replaced, which outdates the tasks bound to them."""
    device: Device | None

    def __len__(self) -> int:
        return self.count

    def __contains__(self, name: str) -> bool:
        return self.storage.named(name) is not None

    @takes_constants
    def flat(self, name: str) -> np.ndarray:
        """A column for rules, which is empty if the table lacks it. On a GPU, its own values may be stale."""
        return typed_column(self, name)

    @takes_constants
    def read(self, name: str) -> np.ndarray:
        """A column that will only be read, which spares a GPU from being sent it again."""
        self.fetch(name, False)
        return typed_column(self, name)

    @takes_constants
    def edit(self, name: str) -> np.ndarray:
        self.fetch(name, True)
        return typed_column(self, name)

    @native
    def extent(self, name: str) -> tuple[int, int]:
        """A column's address, and the number of its items."""
        column = self.storage.named(name)
        if column is None:
            return 0, 0
        return address_of(column.data), len(column.data) // ITEM_BYTES[column.form - FIRST_ARRAY]

    @native
    def fetch(self, name: str, will_write: bool) -> None:
        if self.device is not None and name in self:
            self.device.fetch(self.storage.named(name).data, will_write)  # type: ignore[misc, union-attr]

    @native
    def _fetch_all(self) -> None:
        if self.device is not None:
            for column in self.storage:
                self.device.fetch(column.data, True)  # type: ignore[misc]
            self.device.fetch(bytes_of(self.order), True)  # type: ignore[misc]

    @property
    @native
    def rows_by_id(self) -> I64s:
        if self.device is not None:
            self.device.fetch(bytes_of(self.order), False)  # type: ignore[misc]
        return part(self.order, 0, self.count)

    def _new_array(self, size: int, name: str) -> np.ndarray:
        array = self.heap.zeros(size, np.uint8)
        if self.device is not None:
            self.device.share(array, name != ID.name)  # type: ignore[misc]
        return array

    @native
    def declare(self, columns: Columns) -> None:
        """Have exactly these columns, which `furnish` has given their arrays. This can't fail."""
        self.storage, self.revision, self.generation = columns, self.revision + 1, self.generation + 1

    @native
    def furnish(self, columns: Columns) -> None:
        """Give arrays to some columns, of which the id is one. Those that it has keep their values."""
        for column in columns:
            old = self.storage.named(column.name)
            if old is not None and old.fits(column):
                column.data = old.data
            else:
                column.data = self._new_array(self.capacity * column.row_bytes, column.name)
                column.clear(0, self.count)

    @native
    def reset(self, name: str) -> None:
        if name in self:
            self.fetch(name, True)
            self.storage.named(name).clear(0, self.count)  # type: ignore[union-attr]

    @native
    def reserve(self, rows: int) -> None:
        """Have room for so many rows in all, and for moving them, so that `grow` can't fail."""
        if rows > self.capacity:
            self._resize(rows)
        if self.active < self.count:
            self.reserve_moves()

    @native
    def reserve_moves(self) -> None:
        """Have the scratch that removing, activating or reordering rows takes."""
        widest = 0
        for column in self.storage:
            widest = max(widest, column.row_bytes)
        self.heap.reserve_scratch((widest + 14) * (self.capacity + 64))

    @native
    def _resize(self, needed: int) -> None:
        # A group that is added whole may never grow, so it gets no spare room.
        capacity, arrays = int(needed * _GROWTH) if self.count else needed, Columns(self.heap)
        self._fetch_all()
        for column in self.storage:
            arrays.append(Storage(self.heap, data=self._new_array(capacity * column.row_bytes, column.name)))
        order = array_at(address_of(self._new_array(8 * capacity, ID.name)), np.int64, capacity)
        for index, column in enumerate(self.storage):
            copy_into(arrays[index].data, part(column.data, 0, self.count * column.row_bytes))
            column.data = arrays[index].data
        copy_into(order, self.rows_by_id)
        self.order, self.capacity = order, capacity
        self.generation += 1

    @native
    def grow(self, added: int) -> int:
        """Add active rows, and return the first. The caller gives them ids that ascend, above all others."""
        count, front = self.count, self.active
        self.reserve(count + added)
        self._fetch_all()
        displaced = min(added, count - front)
        if displaced:
            sources, targets = self.heap.scratch(displaced, np.int32), self.heap.scratch(displaced, np.int32)
            for index in range(displaced):
                sources[index], targets[index] = front + index, front + index + max(added, count - front)
            self._relocate(sources, targets, self._unmoved())
        for column in self.storage:
            column.clear(front, front + added)
        for index in range(added):
            self.order[count + index] = front + index
        self.count, self.active, self.revision = count + added, front + added, self.revision + 1
        return front

    @native
    def remove(self, rows: I64s) -> None:
        """Remove rows. The last active and the last inactive rows fill the holes."""
        fates = self.heap.scratch(self.count, np.uint8)
        for row in range(self.count):
            fates[row] = ACTIVE if row < self.active else INACTIVE
        for row in rows:
            fates[row] = GONE
        self.arrange(fates)

    @native
    def trim(self) -> None:
        """Give back the room of a table that has become much smaller."""
        if max(self.count, _SMALL) < self.capacity // _SHRINKING_RATIO:
            self._resize(self.count)

    @native
    def arrange(self, fates: U8s) -> None:
        """Make each row `ACTIVE`, `INACTIVE` or `GONE`. Only those that are out of place are moved."""
        self._fetch_all()
        divide, end, moves, moved_to = 0, 0, 0, self._unmoved()
        for row, fate in enumerate(fates):
            divide, end = divide + (fate == ACTIVE), end + (fate != GONE)
            moved_to[row] = NO_ROW if fate == GONE else row
        sources, targets = self.heap.scratch(self.count, np.int32), self.heap.scratch(self.count, np.int32)
        for fate, start, stop in ((np.int64(ACTIVE), np.int64(0), divide), (np.int64(INACTIVE), divide, end)):
            hole = start
            for row in range(self.count):
                if fates[row] == fate and not start <= row < stop:
                    while fates[hole] == fate:
                        hole += 1
                    sources[moves], targets[moves], moves, hole = row, hole, moves + 1, hole + 1
        for column in self.storage:
            for row in range(self.active if column.holds_rows else 0):
                if fates[row] == INACTIVE:
                    column.clear(row, row + 1)
        self.active = divide
        self._relocate(part(sources, 0, moves), part(targets, 0, moves), moved_to)

    @native
    def reorder(self, order: I32s) -> None:
        """Store the active rows in this order."""
        moved_to = self._unmoved()
        for column in self.storage:
            used = self.heap.scratch_used
            rows = self.heap.scratch(len(order) * column.row_bytes, np.uint8)
            gather(rows, column.data, order, column.row_bytes)
            copy_into(column.data, rows)
            self.heap.scratch_used = used
        for row, source in enumerate(order):
            moved_to[source] = row
        self._follow(moved_to)

    @native
    def _relocate(self, sources: I32s, targets: I32s, moved_to: I32s) -> None:
        for column in self.storage:
            used, size = self.heap.scratch_used, column.row_bytes
            rows = self.heap.scratch(len(sources) * size, np.uint8)
            gather(rows, column.data, sources, size)
            for index, target in enumerate(targets):
                copy_into(
                    part(column.data, target * size, (target + 1) * size), part(rows, index * size, len(rows))
                )
            self.heap.scratch_used = used
        for index, source in enumerate(sources):
            moved_to[source] = targets[index]
        self._follow(moved_to)

    @native
    def _unmoved(self) -> I32s:
        moved_to = self.heap.scratch(self.count, np.int32)
        for row in range(self.count):
            moved_to[row] = row
        return moved_to

    @native
    def _follow(self, moved_to: I32s) -> None:
        """Update all that holds row numbers, after each row has gone to its entry in `moved_to`."""
        count = 0
        for row in self.rows_by_id:
            self.order[count] = moved_to[row]
            count += moved_to[row] != NO_ROW
        for column in self.storage:
            if column.holds_rows:
                _renumber(
                    array_at(address_of(column.data), np.int32, self.active * column.row_bytes // 4),
                    moved_to,
                    self.active,
                )
        self.count, self.revision = count, self.revision + 1

    @native
    def row_of(self, identity: int) -> int:
        """The row of an id, or `NO_ROW`."""
        ids, rows, low, high = self.read("id"), self.rows_by_id, 0, self.count
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ids[rows[middle]] < identity else (low, middle)
        return rows[low] if low < self.count and ids[rows[low]] == identity else NO_ROW

    @native
    def copy_by_id(self, column: Storage, target: U8s) -> None:
        """Copy a column in id order. Row numbers in it count in id order too."""
        self.fetch(column.name, False)
        _gather_any(target, column.data, self.rows_by_id, column.row_bytes)
        if column.holds_rows:
            used, ranks = self.heap.scratch_used, self._unmoved()
            for rank, row in enumerate(self.rows_by_id):
                ranks[row] = rank
            _renumber(
                array_at(address_of(target), np.int32, self.count * column.row_bytes // 4), ranks, self.count
            )
            self.heap.scratch_used = used

    # The rest is for Python.

    def _shown(self) -> dict[str, tuple[Storage, np.ndarray]]:
        moment = self.generation
        if vars(self).get("_shown_at") != moment:
            self._shown_at, self._arrays = moment, {}
            for each in self.storage:
                shape = self.capacity, *each.shape.tolist()
                array = bridge.array_at(each._fields.data.data, shape, each.dtype(), self._owner)
                self._arrays[each.name] = each, array
        return self._arrays

    @property
    def columns(self) -> dict[str, Column]:
        return {
            name: Column(
                name,
                array.dtype,
                array.shape[1:],
                each.first_row.view(array.dtype).reshape(array.shape[1:]).copy(),
                each.holds_rows,
            )
            for name, (each, array) in self._shown().items()
        }

    def __getitem__(self, name: str) -> np.ndarray:
        if self._fields.device:
            self.fetch(name, True)
        return self._shown()[name][1][: self.count]

    def peek(self, name: str) -> np.ndarray:
        if self._fields.device:
            self.fetch(name, False)
        return self._shown()[name][1][: self.count]

    def by_id(self, name: str) -> np.ndarray:
        column, array = self._shown()[name]
        copy = np.empty((self.count, *array.shape[1:]), array.dtype)
        self.copy_by_id(column, copy.reshape(-1).view(np.uint8))
        return copy

    def append(self, values: Mapping[str, Any]) -> None:
        """Add active rows whose ids ascend, above all earlier ones. Columns left out take their fill."""
        first, shown = self.grow(len(values["id"])), self._shown()
        for name in values.keys() & shown.keys():
            shown[name][1][first : first + len(values["id"])] = values[name]

    def ranks(self, rows: np.ndarray) -> np.ndarray:
        """The place of each of these stored rows in id order."""
        rank = np.full(len(self) + 1, NO_ROW, np.int32)
        rank[self.rows_by_id] = np.arange(len(self), dtype=np.int32)
        return rank[rows]

    def find(self, ids: np.ndarray) -> np.ndarray:
        rows = np.empty(len(ids), np.int64)
        self._find_each(ids, rows)
        return rows

    @native
    def _find_each(self, ids: I64s, rows: I64s) -> None:
        for index, identity in enumerate(ids):
            rows[index] = self.row_of(identity)


@native
def gather(target: U8s, source: U8s, rows: I32s, row_bytes: int) -> None:
    _gather_any(target, source, rows, row_bytes)


@inline
def _gather_any(target: np.ndarray, source: np.ndarray, rows: np.ndarray, row_bytes: int) -> None:
    words = array_at(address_of(target), np.uint32), array_at(address_of(source), np.uint32)
    # LLVM unrolls the commonest widths.
    if row_bytes == 4:
        _gather(*words, rows, 1)
    elif row_bytes == 12:
        _gather(*words, rows, 3)
    elif row_bytes == 24:
        _gather(*words, rows, 6)
    elif row_bytes % 4 == 0:
        _gather(*words, rows, row_bytes // 4)
    else:
        _gather(target, source, rows, row_bytes)


@inline
def _gather(target: np.ndarray, source: np.ndarray, rows: np.ndarray, width: int) -> None:
    for index in range(len(rows)):
        for place in range(width):
            target[np.uint64(index * width + place)] = source[np.uint64(rows[index] * width + place)]


@inline
def _renumber(held: np.ndarray, moved_to: np.ndarray, end: int) -> None:
    for index in range(len(held)):
        row = moved_to[np.uint32(held[index])] if held[index] >= 0 else NO_ROW
        held[index] = row if row < end else NO_ROW


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
