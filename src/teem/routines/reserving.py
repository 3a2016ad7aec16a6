"""Reservations for compiled routines. Animals ask side by side, and one thread then serves them."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from teem.behaviors.base import Context
from teem.behaviors.directed import ERRAND
from teem.engine.compile.compiler import inline
from teem.engine.runtime.rules import Pass, Rule, Task
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import Vec, put
from teem.habitat.perches import NO_PERCH, NOBODY, Ledger, row_of
from teem.routines.base import Decide, Report
from teem.routines.spacing import Claims, crowded

NOTHING_ASKED, GIVE_BACK = NO_ROW, -2
NO_CLAIM, TO_LAND, TO_WALK = range(3)


class Desk(NamedTuple):
    ids: np.ndarray
    perch: np.ndarray
    """The id of the perch that each animal holds."""
    asked: np.ndarray
    """Scratch: the row of a perch that was free at the start of the tick, `NOTHING_ASKED` or `GIVE_BACK`."""
    claim: np.ndarray
    seat: np.ndarray
    """Scratch: how it means to get to a new seat, and where its center would be. A crowded one is refused."""


def reserving(
    context: Context,
    kinds: Collection[str] | None,
    tasks: Callable[[Desk, Ledger], tuple[Task, Task]],
    report: Report,
    event_names: Sequence[str],
    events: np.ndarray,
) -> Decide:
    """A compiled routine's tick: decide and ask, be served, and commit to what was granted.

    `tasks` binds the first and the last of those, and is called anew when perches have come or gone.
    `events` is a scratch column, in which they note 0 or a name's number from 1.
    """
    table, perches = context.table, context.perches
    scratch = (
        np.empty(table.capacity, np.int64),
        np.zeros(table.capacity, np.uint8),
        np.zeros(3 * table.capacity),
    )
    desk = Desk(table.flat("id"), table.flat("perch"), *scratch)

    @functools.lru_cache(maxsize=1)
    def passes(_revision: int) -> list[tuple[Pass, int]]:
        ledger = perches.ledger(kinds)
        decide, commit = tasks(desk, ledger)
        # The lowest id wins, in whatever order the rows are stored.
        serving = [(Pass([rule.bind(desk, ledger)]), 1) for rule in (_bid, _award)]
        return [(Pass([decide]), context.threads), *serving, (Pass([commit]), context.threads)]

    def live() -> None:
        perches.index()
        blocks, ((decide, threads), *serving) = context.blocks(), passes(perches.revision)
        decide.run_blocks(blocks, threads)
        claimants = _refuse_the_crowded(context, desk)
        for each, threads in serving:
            each.run_blocks(blocks, threads)
        desk.claim[claimants] = NO_CLAIM
        if ERRAND in table:
            # The perch that one is sent to stays its own, even if it has just given up a trip there.
            perches.assign(table[ERRAND], table["id"])
        report_in_order(table, report, event_names, events)

    passes(perches.revision)
    return lambda: live


def _refuse_the_crowded(context: Context, desk: Desk) -> np.ndarray:
    """Returns the rows that had a claim."""
    table = context.table
    rows = np.flatnonzero(desk.claim[: table.active])
    if len(rows):
        rows = rows[np.argsort(desk.ids[rows])]
        ends = desk.seat.reshape(-1, 3)[rows]
        starts = np.where(desk.claim[rows, None] == TO_WALK, table["position"][rows], ends)
        claims = Claims(desk.ids[rows], starts, ends, table["sitting_radius"][rows])
        refused = rows[crowded(claims, context.tables.values())]
        desk.claim[refused], desk.asked[refused] = NO_CLAIM, NOTHING_ASKED
    return rows


def report_in_order(table: Table, report: Report, event_names: Sequence[str], events: np.ndarray) -> None:
    rows = np.flatnonzero(events[: table.active])
    if not len(rows):
        return
    rows = rows[np.argsort(table["id"][rows])]
    for code, kind in enumerate(event_names, start=1):
        report(kind, rows[events[rows] == code])
    events[rows] = 0


@inline
def claim_seat(desk: Desk, row: int, how: int, seat: Vec, asked: int) -> None:
    desk.claim[row], desk.asked[row] = how, asked
    put(desk.seat, row, seat)


@inline
def has_won_seat(desk: Desk, ledger: Ledger, row: int) -> bool:
    return desk.claim[row] != NO_CLAIM and (desk.asked[row] < 0 or is_granted(desk, ledger, row))


@inline
def is_granted(desk: Desk, ledger: Ledger, row: int) -> bool:
    return desk.asked[row] >= 0 and desk.perch[row] == ledger.ids[desk.asked[row]]


@Rule
def _bid(row: int, desk: Desk, ledger: Ledger) -> None:
    asked = desk.asked[row]
    if asked >= 0 and (ledger.holders[asked] == NOBODY or desk.ids[row] < ledger.holders[asked]):
        ledger.holders[asked] = desk.ids[row]


@Rule
def _award(row: int, desk: Desk, ledger: Ledger) -> None:
    asked = desk.asked[row]
    is_won = asked >= 0 and ledger.holders[asked] == desk.ids[row]
    if is_won or asked == GIVE_BACK:
        if desk.perch[row] != NO_PERCH:
            ledger.holders[row_of(ledger.ids, desk.perch[row])] = NOBODY
        desk.perch[row] = ledger.ids[asked] if is_won else NO_PERCH
