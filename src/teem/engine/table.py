"""Rows with ids, and a column for each quantity. Adding, removing, ordering and saving follow from it."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

NO_ROW = -1


@dataclass(frozen=True)
class Column:
    name: str
    dtype: Any
    shape: tuple[int, ...] = ()
    fill: Any = 0
    holds_rows: bool = False
    """Its values are `NO_ROW` or the numbers of active rows, and follow those rows when they move."""

    def filled(self, count: int) -> np.ndarray:
        return np.full((count, *self.shape), self.fill, self.dtype)


class Table:
    """The active rows are stored first, in any order. Whatever leaves the table leaves in id order."""

    def __init__(self, columns: Iterable[Column] = ()) -> None:
        self.columns = {"id": Column("id", np.int64)}
        self._arrays: dict[str, np.ndarray] = {"id": np.empty(0, np.int64)}
        self.rows_by_id: np.ndarray = np.empty(0, np.intp)
        self.active = 0
        self.revision = 0
        """Grows whenever arrays are replaced or rows move, which outdates tasks bound to them."""
        self.declare(columns)

    def __len__(self) -> int:
        return len(self.rows_by_id)

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def flat(self, name: str) -> np.ndarray:
        return self._arrays[name].reshape(-1)

    def active_rows(self) -> "Table":
        """A view of the active rows, good for this revision. Its values can be written."""
        view = copy.copy(self)
        view._arrays = {name: array[: self.active] for name, array in self._arrays.items()}
        if self.active < len(self):
            view.rows_by_id = self.rows_by_id[self.rows_by_id < self.active]
        return view

    def declare(self, columns: Iterable[Column]) -> None:
        """Have exactly these columns beside the id. Those of the same name and kind keep their values."""
        self.columns = {"id": self.columns["id"]} | {column.name: column for column in columns}
        arrays = {}
        for name, column in self.columns.items():
            old = self._arrays.get(name)
            fits = old is not None and old.dtype == column.dtype and old.shape[1:] == column.shape
            arrays[name] = self._arrays[name] if fits else column.filled(len(self))
        self._arrays = arrays
        self.revision += 1

    def reset(self, name: str) -> None:
        self._arrays[name][...] = self.columns[name].fill

    def append(self, values: Mapping[str, Any]) -> None:
        """Add active rows whose ids ascend, above all earlier ones. Columns left out take their fill."""
        front, added = self.active, len(values["id"])
        grown = {}
        for name, column in self.columns.items():
            array = grown[name] = np.empty((len(self) + added, *column.shape), column.dtype)
            array[:front], array[front + added :] = self._arrays[name][:front], self._arrays[name][front:]
            array[front : front + added] = values.get(name, column.fill)
        self._arrays = grown
        shifted = self.rows_by_id + added * (self.rows_by_id >= front)
        self.rows_by_id = np.concatenate([shifted, np.arange(front, front + added)])
        self.active += added
        self.revision += 1

    def remove(self, rows: np.ndarray) -> None:
        stays = np.ones(len(self), bool)
        stays[rows] = False
        kept = np.flatnonzero(stays)
        # The spare last entry is what NO_ROW indexes.
        moved_to = np.full(len(self) + 1, NO_ROW, np.int32)
        moved_to[kept] = np.arange(len(kept), dtype=np.int32)
        self._arrays = {name: array.take(kept, axis=0) for name, array in self._arrays.items()}
        self.active = int(stays[: self.active].sum())
        self._follow(moved_to)

    def reorder(self, order: np.ndarray) -> None:
        """Store the active rows in this order."""
        for name, array in self._arrays.items():
            if self.active == len(self):
                self._arrays[name] = array.take(order, axis=0)
            else:
                array[: self.active] = array.take(order, axis=0)
        moved_to = self._unmoved()
        moved_to[order] = np.arange(self.active, dtype=np.int32)
        self._follow(moved_to)

    def activate(self, chosen: np.ndarray) -> None:
        """Make exactly the rows of a mask active. Only those on the wrong side of the divide are moved."""
        active = int(chosen.sum())
        leaving, coming = np.flatnonzero(~chosen[:active]), active + np.flatnonzero(chosen[active:])
        if active == self.active and not len(leaving):
            return
        retired = np.flatnonzero(~chosen[: self.active])
        targets, sources = np.concatenate([leaving, coming]), np.concatenate([coming, leaving])
        for name, array in self._arrays.items():
            if self.columns[name].holds_rows:
                array[retired] = NO_ROW
            array[targets] = array[sources]
        moved_to = self._unmoved()
        moved_to[sources] = targets
        self.active = active
        self._follow(moved_to)

    def _unmoved(self) -> np.ndarray:
        moved_to = np.arange(len(self) + 1, dtype=np.int32)
        moved_to[-1] = NO_ROW
        return moved_to

    def _follow(self, moved_to: np.ndarray) -> None:
        by_id = moved_to[self.rows_by_id]
        self.rows_by_id = by_id[by_id != NO_ROW].astype(np.intp)
        moved_to[moved_to >= self.active] = NO_ROW
        for name, column in self.columns.items():
            if column.holds_rows:
                held = self._arrays[name][: self.active]
                held[:] = moved_to[held]
        self.revision += 1

    def by_id(self, name: str) -> np.ndarray:
        """A copy of a column in id order. Row numbers in it count in id order too."""
        array = self._arrays[name].take(self.rows_by_id, axis=0)
        return self.ranks(array) if self.columns[name].holds_rows else array

    def ranks(self, rows: np.ndarray) -> np.ndarray:
        """Where stored rows come in id order."""
        rank = np.full(len(self) + 1, NO_ROW, np.int32)
        rank[self.rows_by_id] = np.arange(len(self), dtype=np.int32)
        return rank[rows]

    def find(self, ids: np.ndarray) -> np.ndarray:
        """The row of each id, or `NO_ROW`."""
        if not len(self):
            return np.full(len(ids), NO_ROW, np.intp)
        stored = self._arrays["id"]
        places = np.searchsorted(stored, ids, sorter=self.rows_by_id)
        rows = self.rows_by_id[np.minimum(places, len(self) - 1)]
        return np.where(stored[rows] == ids, rows, NO_ROW)


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
