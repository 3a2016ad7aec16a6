"""Rows with ids, and a column for each quantity. Adding, removing, ordering and saving follow from it."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

NO_ROW = -1

_GROWTH = 1.5
_SHRINKING_RATIO = 8
_SMALL = 4096


@dataclass(frozen=True)
class Column:
    name: str
    dtype: Any
    shape: tuple[int, ...] = ()
    fill: Any = 0
    holds_rows: bool = False
    """Whether the values are `NO_ROW` or numbers of active rows, which follow those rows as they move."""

    def filled(self, count: int) -> np.ndarray:
        return np.full((count, *self.shape), self.fill, self.dtype)


class Table:
    """Columns of equal length. Active rows are stored first, in any order, and are read out in id order.

    The arrays have room to spare and change in place, so rules stay bound while rows come, go and move.
    """

    def __init__(self, columns: Iterable[Column] = ()) -> None:
        self.columns = {"id": Column("id", np.int64)}
        self._storage: dict[str, np.ndarray] = {"id": np.empty(0, np.int64)}
        self.rows_by_id: np.ndarray = np.empty(0, np.intp)
        self.active = 0
        self.revision = 0
        """A counter that grows whenever rows come, go or move."""
        self.generation = 0
        """A counter that grows whenever arrays are replaced, which outdates the tasks bound to them."""
        self.declare(columns)

    def __len__(self) -> int:
        return len(self.rows_by_id)

    def __contains__(self, name: str) -> bool:
        return name in self._storage

    def __getitem__(self, name: str) -> np.ndarray:
        return self._storage[name][: len(self.rows_by_id)]

    @property
    def capacity(self) -> int:
        return len(self._storage["id"])

    def flat(self, name: str) -> np.ndarray:
        """A column for rules, flattened and with its spare room."""
        return self._storage[name].reshape(-1)

    def peek(self, name: str) -> np.ndarray:
        """A column that will only be read, which spares a GPU from being sent it again."""
        return self[name]

    def active_rows(self) -> "Table":
        """A view of the active rows, good for this revision. Its values can be written."""
        view = copy.copy(self)
        if self.active < len(self):
            view.rows_by_id = self.rows_by_id[self.rows_by_id < self.active]
        return view

    def declare(self, columns: Iterable[Column]) -> None:
        """Have exactly these columns beside the id. Those of the same name and kind keep their values."""
        self.columns = {"id": self.columns["id"]} | {column.name: column for column in columns}
        storage, is_replaced = {}, self._storage.keys() != self.columns.keys()
        for name, column in self.columns.items():
            old = self._storage.get(name)
            fits = old is not None and old.dtype == column.dtype and old.shape[1:] == column.shape
            storage[name] = self._storage[name] if fits else column.filled(self.capacity)
            is_replaced |= not fits
        self._storage = storage
        self.revision += 1
        self.generation += is_replaced

    def reset(self, name: str) -> None:
        self[name][...] = self.columns[name].fill

    def append(self, values: Mapping[str, Any]) -> None:
        """Add active rows whose ids ascend, above all earlier ones. Columns left out take their fill."""
        count, front, added = len(self), self.active, len(values["id"])
        self.reserve(count + added)
        displaced = np.arange(front, min(front + added, count))
        if len(displaced):
            self._relocate(displaced, displaced + max(added, count - front))
        for name, column in self.columns.items():
            self._storage[name][front : front + added] = values.get(name, column.fill)
        self.rows_by_id = np.concatenate([self.rows_by_id, np.arange(front, front + added)])
        self.active += added
        self.revision += 1

    def remove(self, rows: np.ndarray) -> None:
        """Remove rows. The last active and the last inactive rows fill the holes."""
        stays, was_active = np.ones(len(self), bool), np.arange(len(self)) < self.active
        stays[rows] = False
        self._arrange(stays & was_active, stays & ~was_active)
        if max(len(self), _SMALL) < self.capacity // _SHRINKING_RATIO:
            self._resize(len(self))

    def cut(self, start: int, stop: int) -> None:
        """Remove a run from a table whose rows are all active and in id order, and keep them so."""
        count = len(self) - (stop - start)
        for array in self._storage.values():
            array[start:count] = array[stop : len(self)]
        self.rows_by_id, self.active = self.rows_by_id[:count], count
        self.revision += 1

    def activate(self, chosen: np.ndarray) -> None:
        """Make exactly the rows of a mask active."""
        for name, column in self.columns.items():
            if column.holds_rows:
                self._storage[name][np.flatnonzero(~chosen[: self.active])] = NO_ROW
        self._arrange(chosen, ~chosen)

    def reorder(self, order: np.ndarray) -> None:
        """Store the active rows in this order."""
        for array in self._storage.values():
            array[: self.active] = array.take(order, axis=0)
        moved_to = self._unmoved()
        moved_to[order] = np.arange(self.active, dtype=np.int32)
        self._follow(moved_to)

    def _arrange(self, active: np.ndarray, inactive: np.ndarray) -> None:
        """Keep the rows of two masks. Only those that are out of place are moved."""
        divide = np.count_nonzero(active)
        end = divide + np.count_nonzero(inactive)
        strays = inactive.copy()
        strays[divide:end] = False
        sources = np.concatenate([divide + np.flatnonzero(active[divide:]), np.flatnonzero(strays)])
        targets = np.concatenate(
            [np.flatnonzero(~active[:divide]), divide + np.flatnonzero(~inactive[divide:end])]
        )
        self.active = int(divide)
        self._relocate(sources, targets, np.flatnonzero(~(active | inactive)))

    def _relocate(self, sources: np.ndarray, targets: np.ndarray, gone: np.ndarray | None = None) -> None:
        for array in self._storage.values():
            array[targets] = array.take(sources, axis=0)
        moved_to = self._unmoved()
        moved_to[sources] = targets
        if gone is not None:
            moved_to[gone] = NO_ROW
        self._follow(moved_to)

    def _unmoved(self) -> np.ndarray:
        """A map of each row to itself. The spare last entry is what `NO_ROW` indexes."""
        moved_to = np.arange(len(self) + 1, dtype=np.int32)
        moved_to[-1] = NO_ROW
        return moved_to

    def _follow(self, moved_to: np.ndarray) -> None:
        """Update all that holds row numbers, after each row has gone to its entry in `moved_to`."""
        by_id = moved_to.take(self.rows_by_id)
        self.rows_by_id = by_id[by_id != NO_ROW].astype(np.intp)
        moved_to[moved_to >= self.active] = NO_ROW
        for name, column in self.columns.items():
            if column.holds_rows:
                held = self._storage[name][: self.active]
                held[:] = moved_to.take(held)
        self.revision += 1

    def reserve(self, rows: int) -> None:
        if rows > self.capacity:
            self._resize(rows)

    def _resize(self, needed: int) -> None:
        # A group that is added whole may never grow, so it gets no spare room.
        capacity = int(needed * _GROWTH) if len(self) else needed
        for name, column in self.columns.items():
            old, self._storage[name] = self[name], np.empty((capacity, *column.shape), column.dtype)
            self._storage[name][: len(old)] = old
        self.generation += 1

    def by_id(self, name: str) -> np.ndarray:
        """A copy of a column in id order. Row numbers in it count in id order too."""
        array = self._storage[name].take(self.rows_by_id, axis=0)
        return self.ranks(array) if self.columns[name].holds_rows else array

    def ranks(self, rows: np.ndarray) -> np.ndarray:
        """The place of each of these stored rows in id order."""
        rank = np.full(len(self) + 1, NO_ROW, np.int32)
        rank[self.rows_by_id] = np.arange(len(self), dtype=np.int32)
        return rank[rows]

    def find(self, ids: np.ndarray) -> np.ndarray:
        """The row of each id, or `NO_ROW`."""
        if not len(self):
            return np.full(len(ids), NO_ROW, np.intp)
        stored = self.peek("id")
        places = np.searchsorted(stored, ids, sorter=self.rows_by_id)
        rows = self.rows_by_id[np.minimum(places, len(self) - 1)]
        return np.where(stored[rows] == ids, rows, NO_ROW)


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
