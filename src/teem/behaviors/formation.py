from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.census import Census
from teem.engine.runtime.schedule import Call
from teem.engine.runtime.table import Column
from teem.engine.spatial.clusters import cluster_means
from teem.engine.vectors import ONE, f32, get, limited, shortest_ways
from teem.locomotion.animals import Animals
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

    def bind(self, mover: Mover, census: Census) -> Steering:
        pull = _hold_place.given(mover.table.flat(_GAP), f32(1 / (4 * mover.size.radius)))
        return Steering(pull, [Call(self._arrange, mover, census, when=census.when)])

    def _arrange(self, mover: Mover, census: Census) -> None:
        """Places go by the order from right to left, so nobody has to cross another's path."""
        table, timing, clusters = mover.table, mover.timing, census.flocks().clusters
        labels, sizes, centers = clusters
        ahead = cluster_means(clusters, mover.animals.velocity)[labels] * (1, 1, 0)
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True) + 1e-9
        left, count = np.cross((0, 0, 1), ahead), len(labels)
        offsets = shortest_ways(table["position"][:count] - centers[labels], mover.space.box.period)
        order = np.lexsort((table["id"][:count], (offsets * left).sum(axis=1), labels))
        ranks = np.empty(count, np.int64)
        ranks[order] = np.arange(count) - (np.cumsum(sizes) - sizes)[labels[order]]
        turn = _LEADERS[int(timing.tick[0] * timing.tick_s / self.lead) % len(_LEADERS)]
        rows_back = np.abs(ranks - np.clip(sizes // 2 + turn, 0, sizes - 1)[labels])
        rows_back = rows_back - (np.bincount(labels, rows_back) / sizes)[labels]
        columns = ranks - (sizes[labels] - 1) / 2
        places = left * (columns * self.aside)[:, None] - ahead * (rows_back * self.behind)[:, None]
        table[_GAP][:count] = places * (2 * mover.size.radius) - offsets


@SteeringRule
def _hold_place(row: int, animals: Animals, gaps: np.ndarray, per_m: float) -> Wish:
    return push(limited(get(gaps, row) * per_m, ONE))
