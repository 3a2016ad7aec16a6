"""A group's active rows, divided by cohort and by distance from the observer."""

import numpy as np

from teem.engine.processor import Processor
from teem.engine.runtime.rules import blocks_where, even_blocks
from teem.engine.runtime.schedule import Rows
from teem.simulation.groups.state import FIRST_FAR, NEAR, GroupState


class Partition:
    """Its `Rows` stay the same objects, so steps stay bound to them. Lists by activity start at `NEAR`."""

    def __init__(self, group: GroupState, processor: Processor, stride: int) -> None:
        self._group, self._processor = group, processor
        self.by_activity = [Rows() for _ in range(FIRST_FAR + stride)]
        self.by_cohort = [Rows() for _ in group.cohorts]
        self.by_cohort_and_activity = [self.by_activity]
        if len(group.cohorts) > 1:
            self.by_cohort_and_activity = [[Rows() for _ in self.by_activity] for _ in group.cohorts]
        self.has_far = False
        self._seen = -1, -1

    def update(self) -> None:
        table = self._group.table
        if self._seen == (table.revision, self._group.edits):
            return
        self._seen, count = (table.revision, self._group.edits), table.active
        activities = table.peek("activity")[:count] if self._group.reviewed_from else np.array(NEAR)
        self.has_far = bool(activities.any())
        self._divide(self.by_activity, np.True_, activities)
        if len(self.by_cohort) == 1:
            self.by_cohort[0].blocks, self.by_cohort[0].mask = (
                even_blocks(0, count),
                np.broadcast_to(True, count),
            )
            return
        for number, rows in enumerate(self.by_cohort):
            rows.mask = table.peek("cohort")[:count] == number
            rows.blocks = blocks_where(rows.mask)
            self._divide(self.by_cohort_and_activity[number], rows.mask, activities)

    def _divide(self, parts: list[Rows], among: np.ndarray | np.bool_, activities: np.ndarray) -> None:
        count = self._group.table.active
        for activity, rows in enumerate(parts):
            if activity != NEAR and not self.has_far:
                rows.blocks = even_blocks(0, 0)
            elif among.ndim or self.has_far:
                rows.blocks = blocks_where(among & (activities == activity))
            else:
                rows.blocks = even_blocks(0, count, self._processor.block_rows(count))
