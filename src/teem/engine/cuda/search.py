"""The neighbor search on a card. It is the CPU's exact search in the CPU's tree, a thread for each row."""

from typing import Any, NamedTuple

import numpy as np

from teem.engine.cuda.device_functions import atomic_add
from teem.engine.cuda.launching import Call
from teem.engine.cuda.memory import Memory
from teem.engine.cuda.porting import with_globals
from teem.engine.spatial.point_tree import Lists, Points, Renewals, Tree, is_due, renew, search
from teem.engine.vectors import i64

# A card sets a stack aside for every thread that it can hold. Room for the longest list would take gigabytes.
_SHORT = 63
_search_short = with_globals(search, _LIST_ROOM=_SHORT + 1)
# The rows of one queue are near each other, so their searches read the same nodes.
_QUEUE_ROWS = 1024


class _Queues(NamedTuple):
    rows: np.ndarray
    lengths: np.ndarray


def renewal(memory: Memory, arguments: tuple[Any, ...]) -> list[Call]:
    """The kernels that stand for the rule `renew`.

    They queue the few that are due side by side and then search, since threads move in warps.
    """
    points, _, lists, _, renewals = arguments
    if lists.width > _SHORT:
        return [(renew.function, arguments)]
    rows = len(points.ids)
    queues = _Queues(memory.empty(rows, np.int32), memory.empty(-(-rows // _QUEUE_ROWS), np.int32))  # type: ignore[arg-type]
    return [
        (_empty_queue, (queues,)),
        (_join_queue, (points, lists, renewals, queues)),
        (_search_queued, (*arguments[:4], queues)),
    ]


def _empty_queue(row: int, queues: _Queues) -> None:
    if row % _QUEUE_ROWS == 0:
        queues.lengths[row // _QUEUE_ROWS] = 0


def _join_queue(row: int, points: Points, lists: Lists, renewals: Renewals, queues: _Queues) -> None:
    if is_due(row, points, lists, renewals):
        queue = row // _QUEUE_ROWS
        queues.rows[queue * _QUEUE_ROWS + atomic_add(queues.lengths, queue, 1)] = row


def _search_queued(
    place: int, points: Points, tree: Tree, lists: Lists, radius_squared: float, queues: _Queues
) -> None:
    if place % _QUEUE_ROWS < queues.lengths[place // _QUEUE_ROWS]:
        _search_short(i64(queues.rows[place]), points, tree, lists, radius_squared)
