"""A table that lives on a card. Python can use it as any other, and then pays for the columns it touches."""

from collections.abc import Iterator, Mapping, MutableMapping

import numpy as np

from teem.engine.cuda.device_array import DeviceArray, first_rows, flat
from teem.engine.cuda.launching import Launcher
from teem.engine.cuda.memory import Memory, SharedMirror
from teem.engine.cuda.sorting import gather, hilbert_order
from teem.engine.runtime.table import NO_ROW, Table


class _Storage(MutableMapping[str, np.ndarray]):
    """A table's arrays. One that is taken out is brought up to date, and is assumed to be written to."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.shared: dict[str, SharedMirror] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        return self.shared[name].on_host(to_write=True)

    def __setitem__(self, name: str, array: np.ndarray) -> None:
        if name not in self.shared or self.shared[name].host is not array:
            self._memory.release_free_blocks()
            self.shared[name] = self._memory.share(array, is_written_by_rules=name != "id")

    def __delitem__(self, name: str) -> None:
        del self.shared[name]

    def __contains__(self, name: object) -> bool:
        return name in self.shared

    def __iter__(self) -> Iterator[str]:
        return iter(self.shared)

    def __len__(self) -> int:
        return len(self.shared)


class DeviceTable(Table):
    def __init__(self, launcher: Launcher) -> None:
        self._launcher, self._memory = launcher, launcher.memory
        self._arrays = _Storage(launcher.memory)
        super().__init__()

    @property  # type: ignore[override]
    def _storage(self) -> _Storage:
        return self._arrays

    @_storage.setter
    def _storage(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays.update(arrays)
        self._arrays.shared = {name: self._arrays.shared[name] for name in arrays}

    @property
    def rows_by_id(self) -> np.ndarray:
        return self._rows_by_id.on_host(to_write=False)

    @rows_by_id.setter
    def rows_by_id(self, rows: np.ndarray) -> None:
        self._rows_by_id = SharedMirror(self._memory, rows, is_written_by_rules=False)

    def __len__(self) -> int:
        return len(self._rows_by_id.host)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name][: len(self)]

    @property
    def capacity(self) -> int:
        return len(self._arrays.shared["id"].host)

    def flat(self, name: str) -> np.ndarray:
        """The host's array that stands for a column in a rule's arguments. Its own values may be stale."""
        return self._arrays.shared[name].host.reshape(-1)

    def peek(self, name: str) -> np.ndarray:
        return self._arrays.shared[name].on_host(to_write=False)[: len(self)]

    def on_card(self, name: str) -> DeviceArray:
        """A column on the card, in the order of storage, for reading only."""
        return first_rows(self._arrays.shared[name].on_card(to_write=False), len(self))

    def by_id(self, name: str) -> np.ndarray:
        shared = self._arrays.shared[name]
        if not shared.is_host_behind or self.columns[name].holds_rows:
            array = self.peek(name).take(self.rows_by_id, axis=0)
            return self.ranks(array) if self.columns[name].holds_rows else array
        column, rows = self.on_card(name), self._rows_by_id.on_card(to_write=False)
        ordered = self._memory.empty(column.shape, column.dtype)
        return self._memory.download(gather(self._launcher, column, rows, ordered))

    def sort(self, places: str) -> None:
        """Put the active rows in spatial order. The columns stay where they are, so rules stay bound."""
        launcher, memory, count = self._launcher, self._memory, self.active
        order = hilbert_order(launcher, first_rows(self.on_card(places), count))
        moved_to = memory.empty(count, np.int32)
        launcher.run(_invert, count, order, moved_to)
        for name, shared in self._arrays.shared.items():
            column = first_rows(shared.on_card(to_write=True), count)
            ordered = gather(launcher, column, order, memory.empty(column.shape, column.dtype))
            memory.card.copy(column.address, ordered.address, column.nbytes)
            if self.columns[name].holds_rows:
                launcher.run(_follow, len(flat(column)), flat(column), moved_to)
        launcher.run(_follow, len(self), self._rows_by_id.on_card(to_write=True), moved_to)
        self.revision += 1


def _invert(row: int, order: np.ndarray, moved_to: np.ndarray) -> None:
    moved_to[order[row]] = row


def _follow(index: int, rows: np.ndarray, moved_to: np.ndarray) -> None:
    if NO_ROW < rows[index] < len(moved_to):
        rows[index] = moved_to[rows[index]]
