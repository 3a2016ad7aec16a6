"""Reservations for compiled routines. Animals ask side by side, and one thread then serves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.behaviors.resources import Tables
from teem.engine.compile.compiler import inline
from teem.engine.runtime.rules import Pass, Rule, Task
from teem.engine.runtime.schedule import Call, Rows, Run, Step
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import Vec, put
from teem.habitat.perches import NO_PERCH, NOBODY, PerchArrays, PerchTable, row_of
from teem.routines.resources import Report
from teem.routines.spacing import Claims, crowded

NOTHING_ASKED, GIVE_BACK = NO_ROW, -2
NO_CLAIM, TO_LAND, TO_WALK = range(3)


class EventColumn(NamedTuple):
    names: Sequence[str]
    codes: np.ndarray
    """Scratch, in which rules note for each row 0 or an event's place in `names`, counting from 1."""


class Requests(NamedTuple):
    """What each animal asks of the perches in this tick."""

    ids: np.ndarray
    perch: np.ndarray
    """The id of the perch that each animal holds."""
    asked: np.ndarray
    """Scratch: the row of a perch that was free at the start of the tick, `NOTHING_ASKED` or `GIVE_BACK`."""
    claim: np.ndarray
    """Scratch: how it means to get to a new seat, which is `TO_LAND` or `TO_WALK`, or else `NO_CLAIM`."""
    seat: np.ndarray
    """Scratch: where its center would be there. A crowded seat is refused."""


@dataclass(frozen=True)
class Reservations:
    """Makes a compiled routine's steps: decide and ask, be served, and commit to what is granted."""

    table: Table
    rows: Rows
    tables: Tables
    perches: PerchTable
    report: Report

    def requests(self) -> Requests:
        room = self.table.capacity
        scratch = np.empty(room, np.int64), np.zeros(room, np.uint8), np.zeros(3 * room)
        return Requests(self.table.flat("id"), self.table.flat("perch"), *scratch)

    def steps(
        self, decide: Task, commit: Task, requests: Requests, arrays: PerchArrays, events: EventColumn
    ) -> list[Step]:
        return [
            Call(self.perches.index),
            Run(Pass([decide]), self.rows),
            Call(self._refuse_the_crowded, requests),
            # The lowest id wins, in whatever order the rows are stored.
            *(Run(Pass([rule.bind(requests, arrays)]), self.rows, is_serial=True) for rule in (_bid, _award)),
            Run(Pass([commit]), self.rows),
            Call(self._finish, requests, events),
        ]

    def _refuse_the_crowded(self, requests: Requests) -> None:
        table = self.table
        rows = requests.claim[: table.active].nonzero()[0]
        if len(rows):
            rows = rows[np.argsort(requests.ids[rows])]
            ends = requests.seat.reshape(-1, 3)[rows]
            starts = np.where(requests.claim[rows, None] == TO_WALK, table["position"][rows], ends)
            claims = Claims(requests.ids[rows], starts, ends, table["sitting_radius"][rows])
            refused = rows[crowded(claims, self.tables.values())]
            requests.claim[refused], requests.asked[refused] = NO_CLAIM, NOTHING_ASKED

    def _finish(self, requests: Requests, events: EventColumn) -> None:
        requests.claim[: self.table.active] = NO_CLAIM
        if ASSIGNED_PERCH in self.table:
            # The perch that one is sent to stays its own, even if it has just given up a trip there.
            self.perches.assign(self.table[ASSIGNED_PERCH], self.table["id"])
        report_in_order(self.table, self.report, events)


def report_in_order(table: Table, report: Report, events: EventColumn) -> None:
    """Report the events that rules have noted, in id order, and clear them."""
    rows = events.codes[: table.active].nonzero()[0]
    if not len(rows):
        return
    rows = rows[np.argsort(table["id"][rows])]
    for code, kind in enumerate(events.names, start=1):
        report(kind, rows[events.codes[rows] == code])
    events.codes[rows] = 0


@inline
def claim_seat(requests: Requests, row: int, how: int, seat: Vec, asked: int) -> None:
    requests.claim[row], requests.asked[row] = how, asked
    put(requests.seat, row, seat)


@inline
def has_won_seat(requests: Requests, arrays: PerchArrays, row: int) -> bool:
    return requests.claim[row] != NO_CLAIM and (requests.asked[row] < 0 or is_granted(requests, arrays, row))


@inline
def is_granted(requests: Requests, arrays: PerchArrays, row: int) -> bool:
    return requests.asked[row] >= 0 and requests.perch[row] == arrays.ids[requests.asked[row]]


@Rule
def _bid(row: int, requests: Requests, arrays: PerchArrays) -> None:
    asked = requests.asked[row]
    if asked >= 0 and (arrays.holders[asked] == NOBODY or requests.ids[row] < arrays.holders[asked]):
        arrays.holders[asked] = requests.ids[row]


@Rule
def _award(row: int, requests: Requests, arrays: PerchArrays) -> None:
    asked = requests.asked[row]
    is_won = asked >= 0 and arrays.holders[asked] == requests.ids[row]
    if is_won or asked == GIVE_BACK:
        if requests.perch[row] != NO_PERCH:
            arrays.holders[row_of(arrays.ids, requests.perch[row])] = NOBODY
        requests.perch[row] = arrays.ids[asked] if is_won else NO_PERCH
