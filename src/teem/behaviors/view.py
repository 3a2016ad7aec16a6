"""A group as a user's function sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from teem.engine.random import stream, uniform
from teem.engine.runtime.table import NO_ROW, Column, Table, read_only
from teem.engine.vectors import shortest_ways
from teem.errors import TeemError, unknown
from teem.habitat.space import Space


@dataclass(frozen=True)
class ViewSource:
    """What an `AnimalsView` shows."""

    table: Table
    dt: float
    tick: int
    space: Space
    seed: int
    group: str
    state_names: tuple[str, ...]


class _AwakeRows:
    """A table's active rows, in id order."""

    def __init__(self, table: Table) -> None:
        self._table, rows = table, table.rows_by_id
        self._is_awake = rows < table.active if table.active < len(table) else slice(None)
        self.rows_by_id = rows[self._is_awake]

    def __len__(self) -> int:
        return len(self.rows_by_id)

    def by_id(self, name: str) -> np.ndarray:
        """A copy of a column. Row numbers in it count among these rows."""
        if isinstance(self._is_awake, slice):
            return self._table.by_id(name)
        values, ranks = (
            self._table.peek(name)[self.rows_by_id],
            np.full(len(self._table) + 1, NO_ROW, np.int32),
        )
        ranks[self.rows_by_id] = np.arange(len(self))
        return ranks[values] if self._table.storage.named(name).holds_rows else values  # type: ignore[union-attr]


class AnimalsView:
    """A group's awake animals at the start of a tick: a row an animal, in id order."""

    def __init__(self, source: ViewSource, owner: str, columns: tuple[Column, ...]) -> None:
        self._source = source
        self._table = _AwakeRows(source.table)
        self._owner = owner
        self._columns = {column.name.partition(".")[2]: column for column in columns}
        self._draws = 0
        self._results: dict[str, np.ndarray] = {}
        self.dt = source.dt
        """The length of a tick, in seconds."""
        self.tick = source.tick
        self.time = self.tick * self.dt
        self.memory = {key: self._table.by_id(column.name) for key, column in self._columns.items()}
        """The function's own columns. Change them in place, or assign new arrays."""

    def __len__(self) -> int:
        return len(self._table)

    @cached_property
    def ids(self) -> np.ndarray:
        return self._column("id")

    @cached_property
    def positions(self) -> np.ndarray:
        return self._column("position")

    @cached_property
    def velocities(self) -> np.ndarray:
        return self._column("velocity")

    @cached_property
    def states(self) -> np.ndarray:
        return self._column("state")

    @cached_property
    def headings(self) -> np.ndarray:
        """(n, 3) level unit vectors that the bodies face."""
        return read_only(self._column("posture")[:, :3] * np.array([1, 1, 0], np.float32))

    @cached_property
    def heights(self) -> np.ndarray:
        """(n,) meters above the ground."""
        return read_only(self.positions[:, 2] - self._column("ground"))

    @cached_property
    def neighbors(self) -> np.ndarray:
        """(n, k) rows of each animal's neighbors, nearest first, padded with -1."""
        return self._column("neighbors")

    @cached_property
    def neighbor_offsets(self) -> np.ndarray:
        """(n, k, 3) from each animal to its neighbors, the short way across a wrap, padded with 0."""
        ways = shortest_ways(
            self.positions[self.neighbors] - self.positions[:, None], self._source.space.box.period
        )
        return read_only(np.where((self.neighbors != NO_ROW)[..., None], ways, 0))

    def random(self, width: int | None = None) -> np.ndarray:
        """(n,) or (n, width) repeatable numbers from 0 up to 1, new for each animal, tick and call."""
        self._draws += 1
        numbers = uniform(
            stream(self._source.seed, f"{self._owner} {self._draws}"), self.ids, self.tick, width or 1
        )
        return numbers[:, 0] if width is None else numbers

    def _checked(self, values: Any, shape: tuple[int, ...], subject: str) -> np.ndarray:
        """`values` with a row an animal, or an error that starts with `subject`."""
        wanted = (len(self), *shape)
        try:
            array = np.asarray(values)
            if array.dtype.kind not in "biuf":
                raise TeemError(
                    f"{subject} is {type(values).__name__}; it should be numbers of shape {wanted}"
                )
            array = np.broadcast_to(array, wanted)
        except ValueError:
            found = getattr(values, "shape", "that is uneven or wrong")
            raise TeemError(f"{subject} has a shape {found}; it should be {wanted}") from None
        broken = ~np.isfinite(array).all(axis=tuple(range(1, array.ndim)))
        if broken.any():
            raise TeemError(
                f"{subject} is NaN or infinite for {broken.sum()} of {len(self)} animals, first for id "
                f"{self.ids[broken][0]}; the tick was not taken. Look for a division by zero"
            )
        return array

    def _check(self, who: str) -> None:
        """Check what the function has left in the view, and note it for `_store`."""
        for key in self.memory.keys() - self._columns.keys():
            raise TeemError(f"{who}: {unknown('memory', key, self._columns)}; declare it with memory={{…}}")
        for key, column in self._columns.items():
            array = self._checked(self.memory.get(key), column.shape, f"{who} left a memory {key!r} that")
            if array.dtype.kind == "f" and np.dtype(column.dtype).kind != "f" and (array % 1).any():
                raise TeemError(f"{who} put fractions in memory {key!r}; declare it with a float such as 0.0")
            self._results[column.name] = array

    def _store(self, own: np.ndarray | slice) -> None:
        """Store the results for some of its animals."""
        for name, array in self._results.items():
            self._source.table[name][self._table.rows_by_id[own]] = array[own]

    def _column(self, name: str) -> np.ndarray:
        return read_only(self._table.by_id(name))
