"""Keeping a table's rows in spatial order. Only speed depends on that order, and no result does."""

import numpy as np

from teem.engine.native.intrinsics import address_of, stack_array
from teem.engine.native.kinds import U8s
from teem.engine.native.lanes import LANES
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.runtime.arrays import copy_into, fill, part
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.rules import BLOCK_ROWS
from teem.engine.runtime.table import Table
from teem.engine.spatial.ordering import spatial_order

# Neighbors drift apart in storage, and the search slows, unless the rows are put in order this often.
_SORT_INTERVAL_S, _SLOWED_SORT_INTERVAL_S = 1.0, 4.0
_SHARE_UNSORTED = 1 / 32
_LONGEST_UNSORTED_S = 5.0
_MOST_LEAF_GROWTH = 1.35
_LONGEST_RUN = 1024


class RowOrder(Struct):
    table: Table
    processor: Processor
    strays: int
    """How many rows have come, gone or changed their rate since the last sort."""
    sorted_at_s: float
    sorted_leaf_size: float

    def notice_leaf_size(self, size: float) -> None:
        """A crush mixes within a few ticks, and can't wait for the usual sorting."""
        self.sorted_leaf_size = self.sorted_leaf_size or size
        if size > _MOST_LEAF_GROWTH * self.sorted_leaf_size:
            self.strays = len(self.table)

    def is_due(self, time: float, is_busy: bool, is_slowed: bool) -> bool:
        count, age = self.table.active, time - self.sorted_at_s
        is_due = (
            age >= (_SLOWED_SORT_INTERVAL_S if is_slowed else _SORT_INTERVAL_S)
            or self.strays > count * _SHARE_UNSORTED
        )
        return is_due and count > LANES and not (is_busy and age < _LONGEST_UNSORTED_S)

    @native
    def sort(self, time: float, kinds: U8s, is_watched: bool) -> None:
        """Nearby rows that have one value in the column `kinds` are put together, unless that is empty."""
        table, processor, used = self.table, self.processor, self.heap.scratch_used
        if processor.device is None:
            table.reserve_moves()
            order = spatial_order(
                self.heap,
                processor.workers,
                processor.threads,
                part(table.flat("position"), 0, 3 * table.active),
            )
            # Rows of one kind take the same branches, which the processor then predicts.
            for start in range(0, table.active - BLOCK_ROWS + 1 if len(kinds) else 0, BLOCK_ROWS):
                _sort_by_kind(part(order, start, start + BLOCK_ROWS), kinds)
            # Rows that step at the same ticks then lie in long runs.
            for start in range(0, table.active if is_watched else 0, _LONGEST_RUN):
                _sort_by_kind(
                    part(order, start, min(start + _LONGEST_RUN, len(order))), table.flat("activity")
                )
            table.reorder(order)
        else:
            processor.device.sort(address_of(table))  # type: ignore[misc]
        self.strays, self.sorted_at_s, self.sorted_leaf_size, self.heap.scratch_used = 0, time, 0.0, used


@inline
def _sort_by_kind(block: np.ndarray, kinds: np.ndarray) -> None:
    starts, rows, first = stack_array(256, np.int32), stack_array(_LONGEST_RUN, np.int32), 0
    fill(starts, 0)
    copy_into(rows, block)
    rows = part(rows, 0, len(block))
    for row in rows:
        starts[kinds[row]] += 1
    for kind in range(len(starts)):
        starts[kind], first = first, first + starts[kind]
    for row in rows:
        block[starts[kinds[row]]] = row
        starts[kinds[row]] += 1
