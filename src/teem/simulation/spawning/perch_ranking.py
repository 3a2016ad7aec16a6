"""The order in which newcomers try the free perches."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import Bools, F64s, I64s, Key
from teem.engine.native.marks import inline, native
from teem.engine.random import random_share
from teem.engine.runtime.arrays import Ranked, Ranking, part, sort
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Struct
from teem.engine.vectors import Vec, dot, get
from teem.habitat.perch_search import NOBODY
from teem.habitat.perch_store import PerchStore
from teem.locomotion.room import Room

HIGHEST_CEILING_M = 1000.0
_ABOVE_FEET_M = 0.005


class SeatSearch(NamedTuple):
    kinds: Node | None
    """The kinds of perch to take, or None for those that the species likes."""
    among: I64s
    """The ids of the only perches to take, if `is_among`."""
    is_among: bool
    at: Vec
    """Its x is NaN for none, and its z for a place on the map."""
    radius: float
    """Seats are picked at random within this of `at`. If it is NaN, the nearest are."""
    farthest_perch: float
    """Unless it is infinite, only perches are found, and no farther than this from `at`."""


class PerchRanking(Struct):
    """Hands out the best perches a batch at a time, since ranking all of a city's would be slow."""

    room: Room
    perches: PerchStore
    is_barred: Bools
    """For each row of the `perches`."""
    weights: F64s
    """For each kind of perch, how readily it is taken."""
    center: Vec
    """Its z is NaN for a place on the map."""
    reach: float
    is_by_distance: bool
    key: Key
    counter: int
    prefers_indoors: bool
    last: Ranked

    @native
    def begin(self) -> None:
        self.last = Ranked(-1.0, 0.0, 0)
        self.prefers_indoors = not math.isnan(self.center.z) and self._is_indoors(self.center)
        if self.is_by_distance:
            return
        # The plainest kinds are also the commonest, and shouldn't get everybody.
        counts, kinds = self.heap.scratch(len(self.weights), np.int64), self.perches.kinds.items
        for row in range(len(kinds)):
            counts[kinds[row]] += self._is_open(row)
        for kind, count in enumerate(counts):
            self.weights[kind] /= math.sqrt(max(count, 1))

    def _is_open(self, row: int) -> bool:
        perches, index = self.perches, np.uint64(row)
        return (
            self.weights[perches.kinds.room[index]] > 0
            and perches.holders.room[index] == NOBODY
            and not self.is_barred[index]
            and (self.reach == math.inf or self._squared_distance(row) <= self.reach * self.reach)
        )

    def _squared_distance(self, row: int) -> float:
        way = get(self.perches.places.room, row) - self.center
        return way.x * way.x + way.y * way.y if math.isnan(self.center.z) else dot(way, way)

    def _is_indoors(self, place: Vec) -> bool:
        up = self.room.space.up
        return self.room.clear_share(place + up * _ABOVE_FEET_M, up * HIGHEST_CEILING_M, 0.0) <= 1

    @native
    def next(self, most: int) -> Ranking:
        """The best of those that haven't been handed out, in order. Each `item` is a row of the perches."""
        ids, kinds, weights = self.perches.ids.items, self.perches.kinds.items, self.weights
        most = min(most, len(ids))
        best, count, worst = self.heap.scratch(2 * most, Ranked), 0, Ranked(2.0, 0.0, 0)
        for row in range(len(ids)):
            if not self._is_open(row):
                continue
            if self.is_by_distance:
                measure = self._squared_distance(row)
            else:
                luck, weight = random_share(self.key, ids[row], self.counter, 0), weights[kinds[row]]
                # The measure is at least `luck / weight`, which spares most the logarithm.
                if worst.first == 0 and luck > worst.second * weight:
                    continue
                measure = -math.log(1 - luck) / weight
            if not _is_before(Ranked(0.0, measure, row), worst):
                continue
            is_worse = self.prefers_indoors and not self._is_indoors(get(self.perches.places.room, row))
            own = Ranked(1.0 if is_worse else 0.0, measure, row)
            if _is_before(self.last, own) and _is_before(own, worst):
                best[count], count = own, count + 1
                if count == len(best):
                    sort(best)
                    count, worst = most, best[most - 1]
        sort(part(best, 0, count))
        best = part(best, 0, min(count, most))
        if len(best):
            self.last = best[len(best) - 1]
        return best


@inline
def _is_before(one: Ranked, other: Ranked) -> bool:
    return (one.first, one.second, one.item) < (other.first, other.second, other.item)
