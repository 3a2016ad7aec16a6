"""Reservations for compiled routines. Animals ask side by side, and one thread then serves them."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.behaviors.resources import Tables
from teem.engine.native.kinds import F64s, I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, Ranking, part, sort
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.rules import Bound, Pass
from teem.engine.runtime.schedule import DECIDE, EVERY_TICK, Rows, Steps
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import Vec, get, put
from teem.habitat.perch_search import NO_PERCH, NOBODY, PerchArrays, row_of
from teem.habitat.perch_store import PerchStore
from teem.routines.resources import Report
from teem.routines.spacing import Claims, refuse_the_crowded

NOTHING_ASKED, GIVE_BACK = NO_ROW, -2
NO_CLAIM, TO_LAND, TO_WALK = range(3)


class EventColumn(NamedTuple):
    names: Node
    codes: U8s
    """Scratch, in which rules note for each row 0 or an event's place in `names`, counting from 1."""


class Requests(NamedTuple):
    """What each animal asks of the perches in this tick."""

    ids: I64s
    perch: I64s
    """The id of the perch that each animal holds."""
    asked: I64s
    """Scratch: the row of a perch that was free at the start of the tick, `NOTHING_ASKED` or `GIVE_BACK`."""
    claim: U8s
    """Scratch: how it means to get to a new seat, which is `TO_LAND` or `TO_WALK`, or else `NO_CLAIM`."""
    seat: F64s
    """Scratch: where its center would be there. A crowded seat is refused."""


class Reservations(Struct):
    """Makes a compiled routine's steps: decide and ask, be served, and commit to what is granted."""

    table: Table
    rows: Rows
    tables: Tables
    perches: PerchStore
    report: Report

    @native
    def requests(self) -> Requests:
        heap, room = self.heap, self.table.capacity
        scratch = heap.zeros(room, np.int64), heap.zeros(room, np.uint8), heap.zeros(3 * room, np.float64)
        return Requests(self.table.flat("id"), self.table.flat("perch"), *scratch)

    def add_steps(
        self,
        steps: Steps,
        decide: Bound,
        commit: Bound,
        requests: Requests,
        arrays: PerchArrays,
        events: EventColumn,
    ) -> None:
        deciding, committing = Pass(self.heap), Pass(self.heap)
        deciding.add(decide)
        committing.add(commit)
        self._add_passes(steps, deciding, committing, requests, arrays, events)

    @native
    def _add_passes(
        self,
        steps: Steps,
        deciding: Pass,
        committing: Pass,
        requests: Requests,
        arrays: PerchArrays,
        events: EventColumn,
    ) -> None:
        steps.call(self._index)
        steps.add(deciding, self.rows, DECIDE, EVERY_TICK, False)
        steps.call(self._serve, requests, arrays)
        steps.add(committing, self.rows, DECIDE, EVERY_TICK, False)
        steps.call(self._finish, requests, events)

    def _index(self) -> None:
        self.perches.index()

    def _serve(self, requests: Requests, arrays: PerchArrays) -> None:
        claims = 0
        for row in self.rows:
            claims += requests.claim[row] != NO_CLAIM
        if claims:
            self._refuse_the_crowded(requests, claims)
        # The lowest id wins, in whatever order the rows are stored.
        for row in self.rows:
            _bid(row, requests, arrays)
        for row in self.rows:
            _award(row, requests, arrays)

    @native
    def _refuse_the_crowded(self, requests: Requests, count: int) -> None:
        heap, table, used = self.heap, self.table, self.heap.scratch_used
        rows, is_refused = in_id_order(table, requests.claim, count), heap.scratch(count, np.bool_)
        claims = Claims(
            heap.scratch(count, np.int64),
            heap.scratch(3 * count, np.float64),
            heap.scratch(3 * count, np.float64),
            heap.scratch(count, np.float32),
        )
        positions, radii = table.read("position"), table.read("sitting_radius")
        for index, each in enumerate(rows):
            row = each.item
            claims.ids[index], claims.radii[index] = requests.ids[row], radii[row]
            put(
                claims.starts, index, get(positions if requests.claim[row] == TO_WALK else requests.seat, row)
            )
            put(claims.ends, index, get(requests.seat, row))
        refuse_the_crowded(claims, self.tables, None, is_refused)
        for index, each in enumerate(rows):
            if is_refused[index]:
                requests.claim[each.item], requests.asked[each.item] = NO_CLAIM, NOTHING_ASKED
        heap.scratch_used = used

    def _finish(self, requests: Requests, events: EventColumn) -> None:
        for row in self.rows:
            requests.claim[row] = NO_CLAIM
        # The perch that one is sent to stays its own, even if it has just given up a trip there.
        assigned = self.table.read(ASSIGNED_PERCH)
        for row in range(min(len(assigned), len(self.table))):
            self.perches.give(assigned[row], requests.ids[row])
        report_in_order(self.report, events)


@native
def in_id_order(table: Table, marks: U8s, most: int) -> Ranking:
    """The active rows whose mark isn't 0, of which there are at most so many. The result is scratch."""
    rows, ids, count = table.heap.scratch(most, Ranked), table.read("id"), 0
    for row in range(table.active):
        if marks[row]:
            rows[count], count = Ranked(float(ids[row]), 0.0, row), count + 1
    sort(part(rows, 0, count))
    return part(rows, 0, count)


@inline
def count_marked(marks: np.ndarray, rows: int) -> int:
    count = 0
    for row in range(rows):
        count += marks[np.uint64(row)] != 0
    return count


@native
def report_in_order(report: Report, events: EventColumn) -> None:
    """Report the events that rules have noted, in id order, and clear them."""
    count = count_marked(events.codes, report.table.active)
    if not count:
        return
    rows = in_id_order(report.table, events.codes, count)
    for index, kind in enumerate(events.names):
        for each in rows:
            if events.codes[each.item] == index + 1:
                report.tell(kind.text(), each.item)
    for each in rows:
        events.codes[each.item] = 0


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


@inline
def _bid(row: int, requests: Requests, arrays: PerchArrays) -> None:
    asked = requests.asked[row]
    if asked >= 0 and (arrays.holders[asked] == NOBODY or requests.ids[row] < arrays.holders[asked]):
        arrays.holders[asked] = requests.ids[row]


@inline
def _award(row: int, requests: Requests, arrays: PerchArrays) -> None:
    asked = requests.asked[row]
    is_won = asked >= 0 and arrays.holders[asked] == requests.ids[row]
    if is_won or asked == GIVE_BACK:
        if requests.perch[row] != NO_PERCH:
            arrays.holders[row_of(arrays.ids, requests.perch[row])] = NOBODY
        requests.perch[row] = arrays.ids[asked] if is_won else NO_PERCH
