"""A group's active rows, divided by cohort and by distance from the observer."""

import math

import numpy as np

from teem.engine.native.marks import inline, native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.rules import BLOCK_ROWS
from teem.engine.runtime.schedule import Rows
from teem.simulation.groups.data import NEAR, GroupData
from teem.simulation.groups.rates import SLOW, STOPPED, first_turn

RowSets = List[Rows]


class Partition(Struct):
    """Its `Rows` stay the same objects, so steps stay bound to them. Activities count from `NEAR`."""

    group: GroupData
    tick_rate: float
    by_activity: RowSets
    by_cohort: RowSets
    by_both: RowSets
    slowest: int
    """The slowest rate at which any of them steps."""
    seen_revision: int = -1
    seen_edits: int

    @native
    def __init__(self, heap: Heap, group: GroupData, tick_rate: float) -> None:
        self.group, self.tick_rate, cohorts = group, tick_rate, len(group.tuning.cohorts)
        for _ in range(first_turn(STOPPED, tick_rate)):
            self.by_activity.append(Rows(heap))
        for _ in range(cohorts):
            self.by_cohort.append(Rows(heap, is_whole=cohorts == 1))
            for rows in self.by_activity:
                self.by_both.append(rows if cohorts == 1 else Rows(heap))

    def rows_of(self, cohort: int, activity: int) -> Rows:
        return self.by_both[cohort * len(self.by_activity) + activity]

    def update(self) -> None:
        if self.seen_revision != self.group.table.revision or self.seen_edits != self.group.edits:
            self._divide()

    @native
    def _divide(self) -> None:
        group, table, is_mixed = self.group, self.group.table, len(self.by_cohort) > 1
        for some in (self.by_activity, self.by_cohort, self.by_both):
            for rows in some:
                rows.blocks.count = 0
        is_watched = not math.isnan(group.reviewed_from.x)
        activities = table.read("activity") if is_watched else table.flat("activity")
        last = _greatest(activities, table.active * is_watched)
        has_far, self.slowest = last > NEAR, int(last > NEAR) + (last >= first_turn(SLOW, self.tick_rate))
        if is_mixed or has_far:
            cohorts, start = table.read("cohort") if is_mixed else activities, 0
            for row in range(1, table.active + 1):
                if (
                    row == table.active
                    or cohorts[row] != cohorts[start]
                    or (has_far and activities[row] != activities[start])
                ):
                    activity, cohort = activities[start] * has_far, cohorts[start] * is_mixed
                    self.by_activity[activity].add(start, row, BLOCK_ROWS)
                    self.by_cohort[cohort].add(start, row, BLOCK_ROWS)
                    if is_mixed:
                        self.rows_of(cohort, activity).add(start, row, BLOCK_ROWS)
                    start = row
        else:
            self.by_activity[NEAR].add(0, table.active, group.processor.block_rows(table.active))
            self.by_cohort[0].add(0, table.active, BLOCK_ROWS)
        self.seen_revision, self.seen_edits = table.revision, group.edits


@inline
def _greatest(values: np.ndarray, count: int) -> int:
    greatest = np.uint8(0)
    for index in range(count):
        greatest = max(greatest, values[np.uint64(index)])
    return int(greatest)
