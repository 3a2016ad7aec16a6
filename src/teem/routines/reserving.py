"""Reservations for compiled routines. Animals ask side by side, and one thread then serves them."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from teem.behaviors.base import Context
from teem.behaviors.directed import ERRAND
from teem.engine.compiler import inline
from teem.engine.rules import Pass, Rule, Task
from teem.engine.table import NO_ROW, Table
from teem.habitat.perches import NO_PERCH, NOBODY, Ledger, row_of
from teem.routines.base import Decide, Report

NOTHING_ASKED, GIVE_BACK = NO_ROW, -2


class Desk(NamedTuple):
    ids: np.ndarray
    perch: np.ndarray
    """The id of the perch that each animal holds."""
    asked: np.ndarray
    """Scratch: the row of a perch that was free at the start of the tick, or one of the constants above."""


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
    desk = Desk(table.flat("id"), table.flat("perch"), np.empty(table.capacity, np.int64))

    @functools.lru_cache(maxsize=1)
    def passes(_revision: int) -> list[tuple[Pass, int]]:
        ledger = perches.ledger(kinds)
        decide, commit = tasks(desk, ledger)
        # The lowest id wins, in whatever order the rows are stored.
        serving = [(Pass([rule.bind(desk, ledger)]), 1) for rule in (_bid, _award)]
        return [(Pass([decide]), context.threads), *serving, (Pass([commit]), context.threads)]

    def live() -> None:
        perches.index()
        for each, threads in passes(perches.revision):
            each.run(table.active, threads)
        if ERRAND in table:
            # The perch that one is sent to stays its own, even if it has just given up a trip there.
            perches.assign(table[ERRAND], table["id"])
        report_in_order(table, report, event_names, events)

    passes(perches.revision)
    return lambda: live


def report_in_order(table: Table, report: Report, event_names: Sequence[str], events: np.ndarray) -> None:
    rows = np.flatnonzero(events[: table.active])
    rows = rows[np.argsort(table["id"][rows])]
    for code, kind in enumerate(event_names if len(rows) else (), start=1):
        report(kind, rows[events[rows] == code])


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
