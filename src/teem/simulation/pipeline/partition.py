"""A group's active rows, divided by cohort and by distance from the observer."""

import math

from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.rules import BLOCK_ROWS
from teem.engine.runtime.schedule import Rows
from teem.routines.reserving import count_marked
from teem.simulation.groups.data import FIRST_FAR, NEAR, GroupData

RowSets = List[Rows]


class Partition(Struct):
    """Its `Rows` stay the same objects, so steps stay bound to them. Activities count from `NEAR`."""

    group: GroupData
    by_activity: RowSets
    by_cohort: RowSets
    by_both: RowSets
    has_far: bool
    seen_revision: int = -1
    seen_edits: int

    @native
    def __init__(self, heap: Heap, group: GroupData, stride: int) -> None:
        self.group, cohorts = group, len(group.tuning.cohorts)
        for _ in range(FIRST_FAR + stride):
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
        activities = table.flat("activity") if math.isnan(group.reviewed_from.x) else table.read("activity")
        self.has_far = not math.isnan(group.reviewed_from.x) and count_marked(activities, table.active) > 0
        if is_mixed or self.has_far:
            cohorts, start = table.read("cohort") if is_mixed else activities, 0
            for row in range(1, table.active + 1):
                if (
                    row == table.active
                    or cohorts[row] != cohorts[start]
                    or (self.has_far and activities[row] != activities[start])
                ):
                    activity, cohort = activities[start] * self.has_far, cohorts[start] * is_mixed
                    self.by_activity[activity].add(start, row, BLOCK_ROWS)
                    self.by_cohort[cohort].add(start, row, BLOCK_ROWS)
                    if is_mixed:
                        self.rows_of(cohort, activity).add(start, row, BLOCK_ROWS)
                    start = row
        else:
            self.by_activity[NEAR].add(0, table.active, group.processor.block_rows(table.active))
            self.by_cohort[0].add(0, table.active, BLOCK_ROWS)
        self.seen_revision, self.seen_edits = table.revision, group.edits
