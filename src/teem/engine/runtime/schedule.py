"""A tick as data: for each stage, a list of steps with their arguments."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from teem.engine.native.marks import native
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List, Wholes
from teem.engine.runtime.rules import Bound, Pass

# Each stage ends for all groups before the next begins, so that all read the same moment.
SENSE = 0
"""Note what the rules will need of the world, such as where a marker is."""
CALL_BACK = 1
"""Run users' functions. One may fail, so no animal changes yet."""
DECIDE = 2
"""Choose states and targets, reserve perches, and store what users' functions returned."""
PAIR = 3
"""Settle what takes the decisions of two animals."""
STEER = 4
"""Add up the behaviors' wishes."""
MOVE = 5
"""Turn the wishes into a move, sweep it for collisions, animate, and look ahead."""
STAGES = 6

_ROW_BITS = 32


class Every(NamedTuple):
    """The ticks at which a step runs: those that leave the remainder `turn` when divided by `ticks`."""

    ticks: int
    turn: int


EVERY_TICK = Every(1, 0)


class Rows(Struct):
    """Some of a table's active rows. Its owner keeps it current, so steps stay bound while rows move."""

    blocks: Wholes
    """The start and stop of each run of rows, in turn."""
    is_whole: bool
    """Whether it has all the active rows."""

    @native
    def add(self, start: int, stop: int, block_rows: int) -> None:
        """Add rows that come after all that it has. No block crosses a multiple of `block_rows`."""
        blocks = self.blocks
        while start < stop:
            end = min(stop, (start // block_rows + 1) * block_rows)
            if len(blocks) and blocks[len(blocks) - 1] == start and start % block_rows:
                blocks[len(blocks) - 1] = end
            else:
                blocks.reserve(2)
                blocks.append(start)
                blocks.append(end)
            start = end

    def __iter__(self) -> Iterator[int]:
        raise NotImplementedError

    # A cursor holds a place among the blocks, and a row.
    def _first(self) -> int:
        return self.blocks[0] if len(self.blocks) else -1

    def _has(self, cursor: int) -> bool:
        return cursor >= 0

    def _item(self, cursor: int) -> int:
        return cursor & ((1 << _ROW_BITS) - 1)

    def _after(self, cursor: int) -> int:
        place = cursor >> _ROW_BITS
        if self._item(cursor) + 1 < self.blocks[place + 1]:
            return cursor + 1
        return (place + 2) << _ROW_BITS | self.blocks[place + 2] if place + 2 < len(self.blocks) else -1


class Step(NamedTuple):
    tasks: Pass
    rows: Rows | None
    """None for a step that calls a function once."""
    stage: int
    when: Every
    is_serial: bool


class Steps(List[Step]):
    """Within a stage, they run in the order added."""

    def call(
        self, function: Callable[..., None], *arguments: Any, stage: int = DECIDE, when: Every = EVERY_TICK
    ) -> None:
        """Add a call of a compiled function, which has no state but its arguments."""
        tasks = Pass(self.heap)
        tasks.add((function, arguments))
        self.add(tasks, None, stage, when, False)

    def run(
        self,
        bound: Bound,
        rows: Rows,
        *,
        stage: int = DECIDE,
        when: Every = EVERY_TICK,
        is_serial: bool = False,
    ) -> None:
        """Add a rule over some rows. A serial one keeps to one thread."""
        tasks = Pass(self.heap)
        tasks.add(bound)
        self.add(tasks, rows, stage, when, is_serial)

    @native
    def add(self, tasks: Pass, rows: Rows | None, stage: int, when: Every, is_serial: bool) -> None:
        self.append(Step(tasks, rows, stage, when, is_serial))

    @native
    def extend(self, others: "Steps") -> None:
        for step in others:
            self.append(step)
