"""Reservations for compiled routines. Animals ask side by side, and one thread then serves them."""

from typing import NamedTuple

import numpy as np

from teem.engine.rules import Pass, Rule
from teem.engine.table import NO_ROW
from teem.habitat.perches import NO_PERCH, NOBODY, Ledger, row_of

NOTHING_ASKED, GIVE_BACK = NO_ROW, -2


class Desk(NamedTuple):
    ids: np.ndarray
    perch: np.ndarray
    """The id of the perch that each animal holds."""
    asked: np.ndarray
    """Scratch: the row of a perch that was free at the start of the tick, or one of the constants above."""


class Reservations:
    def __init__(self, desk: Desk, ledger: Ledger) -> None:
        self._passes = Pass([_bid.bind(desk, ledger)]), Pass([_award.bind(desk, ledger)])

    def serve(self, rows: int) -> None:
        """The lowest id wins, in whatever order the rows are stored."""
        for each in self._passes:
            each.run(rows, threads=1)


@Rule
def _bid(row: int, desk: Desk, ledger: Ledger) -> None:
    asked = desk.asked[row]
    if asked >= 0 and (ledger.holders[asked] == NOBODY or desk.ids[row] < ledger.holders[asked]):
        ledger.holders[asked] = desk.ids[row]


@Rule
def _award(row: int, desk: Desk, ledger: Ledger) -> None:
    asked = desk.asked[row]
    if asked >= 0 and ledger.holders[asked] == desk.ids[row]:
        desk.perch[row] = ledger.ids[asked]
    elif asked == GIVE_BACK and desk.perch[row] != NO_PERCH:
        ledger.holders[row_of(ledger.ids, desk.perch[row])] = NOBODY
        desk.perch[row] = NO_PERCH
