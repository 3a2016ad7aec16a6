"""What happened during a step."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.events import Batches, EventLog
from teem.engine.runtime.table import read_only
from teem.engine.vectors import get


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


def batches_in(gathered: Batches) -> list[EventBatch]:
    """A copy of what compiled code has gathered."""
    if not len(gathered.batches):
        return []
    ids, positions = (
        gathered.ids.room[: len(gathered.ids)].copy(),
        gathered.positions.room[: 3 * len(gathered.ids)].reshape(-1, 3).copy(),
    )
    batches = list(gathered.batches)
    runs = map(slice, (0, *(each.stop for each in batches)), (each.stop for each in batches))
    return [
        EventBatch(each.kind, each.name, each.time, ids[run], positions[run], each.count_each)
        for each, run in zip(batches, runs, strict=False)
    ]


def add_batch(log: EventLog, batch: EventBatch) -> None:
    add_each(log, *batch)


@native
def add_each(
    log: EventLog, kind: str, name: str, time: float, ids: I64s, positions: F64s, count: int
) -> None:
    kind, name = log.heap.keep(kind), log.heap.keep(name)
    log.reserve(len(ids), 1)
    for index, identity in enumerate(ids):
        log.add_at(time, kind, name, identity, get(positions, index), count)
