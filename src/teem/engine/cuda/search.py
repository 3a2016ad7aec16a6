"""The neighbor search on a card. It is the CPU's exact search in the CPU's tree, a thread for each row."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teem.engine.cuda.porting import with_globals
from teem.engine.neighbors import Search
from teem.engine.point_tree import Lists, Points, Tree, find_nearest, is_due, renew, search
from teem.engine.processor import Processor
from teem.engine.rules import Pass, Rule, Task
from teem.engine.vectors import f32, get, put

# A card sets a stack aside for every thread that it can hold. Room for the longest list would take gigabytes.
_SHORT = 63
_search_short = with_globals(search, _LIST_ROOM=_SHORT + 1)


class DeviceSearch(Search):
    def __init__(self, gpu: Processor, points: Points, lists: Lists, radius: float) -> None:
        super().__init__(points, lists, radius, gpu.pass_of)
        self._gpu, self._rows = gpu, len(points.ids)
        self._renew = _renew_short if lists.width <= _SHORT else renew

    def _halves_of_every(self, stride: int, tree: Tree) -> np.ndarray:
        halves = np.zeros((-(-tree.leaves // stride), 3), np.float32)
        self._gpu.run(_sample, len(halves), tree.halves, stride, halves.reshape(-1), results=[halves])
        return halves

    def nearest_to(self, places: np.ndarray, reach: float) -> np.ndarray:
        found = np.empty(len(places), np.int32)
        arguments = *self._arguments[:2], places.reshape(-1), f32(reach) ** 2, found
        self._gpu.run(find_nearest, len(places), *arguments, results=[found])
        return found

    def renewal(self, interval: int, tick: np.ndarray) -> Pass:
        return self._gpu.pass_of([Task(self._renew, (*self._arguments, interval, tick))])

    def whole_renewal(self, interval: int, tick: np.ndarray) -> Callable[[int], None]:
        return partial(self.renewal(interval, tick).run, self._rows)


@Rule
def _sample(index: int, vectors: np.ndarray, stride: int, sample: np.ndarray) -> None:
    put(sample, index, get(vectors, index * stride))


@Rule
def _renew_short(
    row: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, interval: int, tick: np.ndarray
) -> None:
    if is_due(row, points, lists, interval, tick):
        _search_short(row, points, tree, lists, radius_squared)
