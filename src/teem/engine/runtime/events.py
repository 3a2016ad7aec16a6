"""Gathering what happens during a step."""

from typing import NamedTuple

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List, Reals, Wholes
from teem.engine.runtime.table import Table
from teem.engine.vectors import Vec, get

NO_ANIMAL = -1
# After a great many events, their room is given back.
_MOST_SPARE = 65_536


class Batch(NamedTuple):
    """One thing that happened to several animals at once."""

    kind: str
    name: str
    """That of the group, or of the trigger."""
    time: float
    count_each: int
    stop: int
    """Where its events end among those of all batches."""


class Batches(Struct):
    batches: List[Batch]
    ids: Wholes
    positions: Reals


class EventLog(Struct):
    tick: I64s
    tick_rate: float
    pending: Batches
    last_step: Batches

    @native
    def __init__(self, heap: Heap, tick: I64s, tick_rate: float) -> None:
        self.tick, self.tick_rate = tick, tick_rate
        self.pending, self.last_step = Batches(heap), Batches(heap)

    @native
    def reserve(self, events: int, batches: int) -> None:
        """Have room for so many more, so that adding them can't fail."""
        self.pending.batches.reserve(batches)
        self.pending.ids.reserve(events)
        self.pending.positions.reserve(3 * events)

    @native
    def add(self, kind: str, name: str, identity: int, position: Vec, count: int = 1) -> None:
        """Both texts must be constants, or in the heap."""
        self.add_at(self.tick[0] / self.tick_rate, kind, name, identity, position, count)

    @native
    def add_at(self, time: float, kind: str, name: str, identity: int, position: Vec, count: int) -> None:
        pending, batches = self.pending, self.pending.batches
        last = batches[len(batches) - 1] if len(batches) else Batch("", "", 0.0, 0, 0)
        is_same = last.time == time and last.count_each == count and last.kind == kind and last.name == name
        self.reserve(1, not is_same)
        pending.ids.append(identity)
        for coordinate in position:
            pending.positions.append(coordinate)
        batches.count -= is_same
        batches.append(Batch(kind, name, time, count, len(pending.ids)))

    @native
    def add_rows(self, kind: str, name: str, table: Table, rows: I64s) -> None:
        if len(rows):
            self.reserve(len(rows), 1)
            ids, positions = table.read("id"), table.read("position")
            for row in rows:
                self.add(kind, name, ids[row], get(positions, row))

    @native
    def begin_step(self) -> None:
        last = self.last_step
        if len(last.ids) > _MOST_SPARE:
            self.last_step = Batches(self.heap)
        else:
            last.batches.clear()
            last.ids.count, last.positions.count = 0, 0

    @native
    def end_step(self) -> None:
        self.last_step, self.pending = self.pending, self.last_step
