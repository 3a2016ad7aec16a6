"""Keeping a table's rows in spatial order. Only speed depends on that order, and no result does."""

from teem.engine.compile.lanes import LANES
from teem.engine.processor import Processor
from teem.engine.runtime.table import Table

# Neighbors drift apart in storage, and the search slows, unless the rows are put in order this often.
_SORT_INTERVAL_S = 1.0
_SHARE_UNSORTED = 1 / 32
_LONGEST_UNSORTED_S = 5.0
_MOST_LEAF_GROWTH = 1.35


class RowOrder:
    def __init__(self, table: Table, processor: Processor) -> None:
        self._table, self._processor = table, processor
        self.strays = 0
        """How many rows have come, gone or woken since the last sort."""
        self._sorted_at_s = self._sorted_leaf_size = 0.0

    def notice_leaf_size(self, size: float) -> None:
        """A crush mixes within a few ticks, and can't wait for the usual sorting."""
        self._sorted_leaf_size = self._sorted_leaf_size or size
        if size > _MOST_LEAF_GROWTH * self._sorted_leaf_size:
            self.strays = len(self._table)

    def sort_if_due(self, time: float, alike: str | None, *, is_busy: bool) -> bool:
        """Say whether it sorted. Nearby rows with one value in the column `alike` are put together."""
        count, age = self._table.active, time - self._sorted_at_s
        is_due = age >= _SORT_INTERVAL_S or self.strays > count * _SHARE_UNSORTED
        if not is_due or count <= LANES or (is_busy and age < _LONGEST_UNSORTED_S):
            return False
        self._processor.sort(self._table, "position", alike)
        self.strays, self._sorted_at_s, self._sorted_leaf_size = 0, time, 0.0
        return True
