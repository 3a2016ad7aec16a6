"""Rows with ids, and a column for each quantity. Adding, removing, ordering and saving follow from it."""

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
    """Its values are row numbers or `NO_ROW`, and follow those rows when they move."""

    def filled(self, count: int) -> np.ndarray:
        return np.full((count, *self.shape), self.fill, self.dtype)


class Table:
    """The order of storage is free. Whatever leaves the table leaves in id order."""

    def __init__(self) -> None:
        self.columns = {"id": Column("id", np.int64)}
        self._arrays = {"id": np.empty(0, np.int64)}
        self.rows_by_id = np.empty(0, np.intp)
        self.revision = 0
        """Grows whenever arrays are replaced or rows move, which outdates tasks bound to them."""

    def __len__(self) -> int:
        return len(self.rows_by_id)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def flat(self, name: str) -> np.ndarray:
        return self._arrays[name].reshape(-1)

    def declare(self, columns: Iterable[Column]) -> None:
        """Have exactly these columns beside the id. Those of unchanged name, type and shape keep their values."""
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
        """Add rows whose ids ascend, above all earlier ones. Columns left out take their fill."""
        old, added = len(self), len(values["id"])
        grown = {}
        for name, column in self.columns.items():
            grown[name] = np.empty((old + added, *column.shape), column.dtype)
            grown[name][:old] = self._arrays[name]
            grown[name][old:] = values.get(name, column.fill)
        self._arrays = grown
        self.rows_by_id = np.concatenate([self.rows_by_id, np.arange(old, old + added)])
        self.revision += 1

    def keep(self, rows: np.ndarray) -> None:
        """Store these rows in this order, and drop the others."""
        # The spare last entry is what NO_ROW indexes.
        moved_to = np.full(len(self) + 1, NO_ROW, np.int32)
        moved_to[rows] = np.arange(len(rows), dtype=np.int32)
        for name, column in self.columns.items():
            array = self._arrays[name].take(rows, axis=0)
            self._arrays[name] = moved_to[array] if column.holds_rows else array
        by_id = moved_to[self.rows_by_id]
        self.rows_by_id = by_id[by_id != NO_ROW].astype(np.intp)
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
