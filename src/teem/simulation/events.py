"""What happened during a step."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from teem.engine.runtime.table import Table, read_only
from teem.simulation.clock import Clock


class EventBatch(NamedTuple):
    """One thing that happened to several animals at once."""

    kind: str
    group: str
    time: float
    ids: np.ndarray
    positions: np.ndarray
    count_each: int = 1


class Events:
    """Read-only arrays with a row an event, in order of time."""

    def __init__(self, batches: Sequence[EventBatch] = ()) -> None:
        self._batches = tuple(batches)

    def __len__(self) -> int:
        return sum(len(batch.ids) for batch in self._batches)

    def __repr__(self) -> str:
        return f"<Events: {len(self)}>"

    @cached_property
    def kind(self) -> np.ndarray:
        """What happened, such as `"spawned"` or `"removed"`."""
        return self._repeated([batch.kind for batch in self._batches], str)

    @cached_property
    def group(self) -> np.ndarray:
        """The group's name, or the trigger's."""
        return self._repeated([batch.group for batch in self._batches], str)

    @cached_property
    def time(self) -> np.ndarray:
        return self._repeated([batch.time for batch in self._batches], float)

    @cached_property
    def count(self) -> np.ndarray:
        """How many animals it befell: 1, but for a flush."""
        return self._repeated([batch.count_each for batch in self._batches], np.int64)

    @cached_property
    def id(self) -> np.ndarray:
        """The animal's id, or -1 for an event of no one animal."""
        return read_only(np.concatenate([np.empty(0, np.int64), *(batch.ids for batch in self._batches)]))

    @cached_property
    def position(self) -> np.ndarray:
        return read_only(np.concatenate([np.empty((0, 3)), *(batch.positions for batch in self._batches)]))

    def _repeated(self, values: Sequence[object], dtype: type) -> np.ndarray:
        return read_only(
            np.repeat(
                np.array(values, dtype), np.array([len(batch.ids) for batch in self._batches], np.int64)
            )
        )


class EventLog:
    """Gathers events until the end of a step."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.pending: list[EventBatch] = []
        self.last_step = Events()

    def add(self, kind: str, name: str, ids: np.ndarray, positions: np.ndarray, count_each: int = 1) -> None:
        if len(ids):
            self.pending.append(EventBatch(kind, name, self._clock.time, ids, positions, count_each))

    def add_rows(self, name: str, table: Table, kind: str, rows: np.ndarray) -> None:
        if len(rows):
            self.add(kind, name, table["id"][rows], table["position"][rows])

    def add_crowd(self, kind: str, name: str, center: np.ndarray, count: int) -> None:
        self.add(kind, name, np.array([-1]), center[None].astype(float), count)

    def end_step(self) -> None:
        if self.pending:
            self.last_step, self.pending = Events(self.pending), []
