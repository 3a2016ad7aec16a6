"""The neighbor search on a card. It is the CPU's exact search in the CPU's tree, a thread for each row."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from teem.engine.cuda.device_functions import atomic_add
from teem.engine.cuda.porting import with_globals
from teem.engine.processor import Processor
from teem.engine.runtime.rules import Pass, Rule, Task
from teem.engine.spatial.neighbors import Search
from teem.engine.spatial.point_tree import Lists, Points, Tree, find_nearest, is_due, renew, search
from teem.engine.vectors import f32, get, i64, put

# A card sets a stack aside for every thread that it can hold. Room for the longest list would take gigabytes.
_SHORT = 63
_search_short = with_globals(search, _LIST_ROOM=_SHORT + 1)
# The rows of one queue are near each other, so their searches read the same nodes.
_QUEUE_ROWS = 1024


class _Queues(NamedTuple):
    rows: np.ndarray
    lengths: np.ndarray


class DeviceSearch(Search):
    def __init__(self, gpu: Processor, points: Points, lists: Lists, radius: float) -> None:
        super().__init__(points, lists, radius, gpu.pass_of)
        self._gpu, self._rows = gpu, len(points.ids)
        self._renew = _renew_short if lists.width <= _SHORT else renew

    def extent(self) -> np.ndarray:
        """The tree stays on the card, so this is a box that holds everything."""
        return np.repeat([0, np.inf], 3)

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
        """Queue the few rows that are due side by side and then search, since threads move in warps of 32."""
        if self._renew is renew:
            return partial(self.renewal(interval, tick).run, self._rows)
        points, _, lists, _ = self._arguments
        queues = _Queues(np.zeros(self._rows, np.int32), np.zeros(-(-self._rows // _QUEUE_ROWS), np.int32))
        tasks = [
            Task(_empty_queue, (queues,)),
            Task(_join_queue, (points, lists, interval, tick, queues)),
            Task(_search_queued, (*self._arguments, queues)),
        ]
        return partial(self._gpu.pass_of(tasks).run, self._rows)


@Rule
def _sample(index: int, vectors: np.ndarray, stride: int, sample: np.ndarray) -> None:
    put(sample, index, get(vectors, index * stride))


@Rule
def _renew_short(
    row: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, interval: int, tick: np.ndarray
) -> None:
    if is_due(row, points, lists, interval, tick):
        _search_short(row, points, tree, lists, radius_squared)


@Rule
def _empty_queue(row: int, queues: _Queues) -> None:
    if row % _QUEUE_ROWS == 0:
        queues.lengths[row // _QUEUE_ROWS] = 0


@Rule
def _join_queue(
    row: int, points: Points, lists: Lists, interval: int, tick: np.ndarray, queues: _Queues
) -> None:
    if is_due(row, points, lists, interval, tick):
        queue = row // _QUEUE_ROWS
        queues.rows[queue * _QUEUE_ROWS + atomic_add(queues.lengths, queue, 1)] = row


@Rule
def _search_queued(
    place: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, queues: _Queues
) -> None:
    if place % _QUEUE_ROWS < queues.lengths[place // _QUEUE_ROWS]:
        _search_short(i64(queues.rows[place]), points, tree, lists, radius_squared)
