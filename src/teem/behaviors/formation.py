from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.census import Census
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, sort
from teem.engine.runtime.schedule import Rows
from teem.engine.runtime.table import Column
from teem.engine.spatial.clusters import Clusters, mean_of, sums_by_label
from teem.engine.vectors import (
    ONE,
    Vec,
    direction,
    dot,
    f32,
    get,
    level,
    limited,
    put,
    shortest,
)
from teem.locomotion.animals import Animals, left_of
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wish, push
from teem.settings import setting

_GAP = "formation.gap"
# The point of the V goes to these places from the middle, in turn.
_LEADERS = np.array([0, 1, 0, -1])


class Formation(Behavior):
    """Fly in a V, each just outside the wing tip ahead. The lead passes to a neighbor now and then."""

    name: ClassVar[str] = "formation"
    runs_on_gpu: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = (Column(_GAP, np.float32, (3,)),)
    weight: float = weight(3.0)
    aside: float = setting(0.95, "From each bird to the next, sideways.", unit="spans", gt=0, le=1e3)
    behind: float = setting(1.2, "From each bird to the next, backward.", unit="spans", ge=0, le=1e3)
    lead: float = setting(25.0, "How long one bird leads.", unit="s", ge=1, le=1e9)

    @native
    def bind(self, steering: Steering, mover: Mover, rows: Rows, census: Census) -> None:
        census.reserve(mover.table.capacity)
        steering.steps.call(self._arrange, mover, rows, census, when=census.when)
        steering.pull(_hold_place, mover.table.flat(_GAP), f32(1 / (4 * mover.size.radius)))

    def _arrange(self, mover: Mover, rows: Rows, census: Census) -> None:
        """Places go by the order from right to left, so nobody has to cross another's path."""
        table, timing, clusters, heap = mover.table, mover.timing, census.flocks().clusters, mover.heap
        sums, by_id = sums_by_label(census.processor, clusters, mover.animals.velocity), table.rows_by_id
        order, gaps, count = heap.scratch(table.active, Ranked), heap.scratch(3 * table.active, np.float64), 0
        for rank, row in enumerate(by_id):
            if row < table.active:
                label = clusters.labels[row]
                way = shortest(
                    get(clusters.centers, label) - get(mover.animals.position, row), mover.space.box.period
                )
                put(gaps, row, way)
                order[count], count = (
                    Ranked(float(label), -dot(way, left_of(_course(sums, clusters, label))), rank),
                    count + 1,
                )
        sort(order)
        turn, first = _LEADERS[int(timing.tick[0] * timing.tick_s / self.lead) % len(_LEADERS)], 0
        aside, behind = self.aside * 2 * mover.size.radius, self.behind * 2 * mover.size.radius
        for label, size in enumerate(clusters.sizes):
            point, ahead = min(max(size // 2 + turn, 0), size - 1), _course(sums, clusters, label)
            mean_back = (point * (point + 1) + (size - point) * (size - point - 1)) / (2 * size)
            for rank in range(size):
                row = by_id[order[first + rank].item]
                place = left_of(ahead) * ((rank - (size - 1) / 2) * aside) - ahead * (
                    (abs(rank - point) - mean_back) * behind
                )
                put(gaps, row, get(gaps, row) + place)
            first += size
        column = table.edit(_GAP)
        for row in rows:
            put(column, row, get(gaps, row))


@inline
def _course(sums: np.ndarray, clusters: Clusters, label: int) -> Vec:
    return direction(level(mean_of(sums, label, clusters.sizes[label])))


@SteeringRule
def _hold_place(row: int, animals: Animals, gaps: np.ndarray, per_m: float) -> Wish:
    return push(limited(get(gaps, row) * per_m, ONE))
