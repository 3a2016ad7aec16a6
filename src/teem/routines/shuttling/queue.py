"""Helicopters' turns at the pads, which they get in the order that they came to need one."""

from collections.abc import Iterator

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.runtime.table import Table
from teem.locomotion.resources import Timing
from teem.locomotion.rotors.rules import CIRCLE, CLIMB, CRUISE, HOVER, REST, SPIN_UP

# One that finds no pad for this long makes way for others, and then leaves its pad to them for this long.
_MAKING_WAY_AFTER_S, _KEEPING_AWAY_S = 20.0, 45.0
# A free pad is kept for whoever has waited longest, but only for this long: its way there may be barred.
_TURN_S = 120.0
CALLING_S = 1.0


class PadQueue:
    def __init__(self, table: Table, tables: Tables, timing: Timing, reach: float) -> None:
        """Helicopters of any group that are within `reach` of each other share a queue."""
        self._table, self._tables, self._timing, self._reach = table, tables, timing, reach

    def keeps_away(self, row: int) -> bool:
        """Whether it has just made way, and so should leave its pad to the others."""
        return (
            self._table["state"][row] == CIRCLE and self._seconds_since("state_since", row) < _KEEPING_AWAY_S
        )

    def leave(self, row: int, *, has_a_pad: bool) -> None:
        """Note that it has been given a route, before its state changes."""
        table, now = self._table, self._timing.tick[0]
        table["offered_at"][row] = 0
        if has_a_pad:
            for other, rows in self.others(row):
                other["offered_at"][rows[other["offered_at"][rows] > 0]] = now
        elif table["state"][row] == SPIN_UP:
            table["leaves_at"][row] = now  # it joins the back of the queue

    def should_make_way(self, row: int) -> bool:
        """Whether it should leave its pad for a circle. With all pads taken, nobody would move otherwise."""
        table = self._table
        is_queued = (
            table["offered_at"][row] > 0 and self._seconds_since("offered_at", row) < _MAKING_WAY_AFTER_S
        )
        if is_queued or self._seconds_since("leaves_at", row) < _MAKING_WAY_AFTER_S:
            return False
        is_wanted = False
        for other, rows in self.others(row):
            # One pad is enough for them all to change places.
            stages = other["state"][rows]
            is_leaving = (stages == CLIMB) & is_holding(other, rows)
            if is_leaving.any() or (table["state"][row] == REST and (stages == SPIN_UP).any()):
                return False
            is_wanted |= bool(self._is_waiting(other, rows).any())
        return is_wanted

    def has_its_turn(self, row: int, free_pads: int) -> bool:
        """Whether a pad is left once those who have waited longer, and have seen a free one, have theirs."""
        table, ahead = self._table, 0
        table["offered_at"][row] = (table["offered_at"][row] or self._timing.tick[0]) if free_pads else 0
        # Until all have called, it isn't known who could use a pad that has just come free.
        is_fresh = self._seconds_since("offered_at", row) <= CALLING_S
        for other, rows in self.others(row):
            sooner = table["leaves_at"][row] - other["leaves_at"][rows]
            is_before = (sooner > 0) | ((sooner == 0) & (other["id"][rows] < table["id"][row]))
            offered_at = other["offered_at"][rows]
            claims = (offered_at > 0) & ((self._timing.tick[0] - offered_at) * self._timing.tick_s < _TURN_S)
            ahead += int((self._is_waiting(other, rows) & is_before & (claims | is_fresh)).sum())
        return ahead < free_pads

    def others(self, row: int) -> Iterator[tuple[Table, np.ndarray]]:
        """The helicopters of all groups within its reach."""
        table = self._table
        for other in (each for each in self._tables.values() if "berth" in each):
            is_near = np.linalg.norm(other["position"] - table["position"][row], axis=1) <= self._reach
            yield other, np.flatnonzero((is_near & (other["id"] != table["id"][row]))[: other.active])

    def _is_waiting(self, table: Table, rows: np.ndarray) -> np.ndarray:
        stages, is_rested = table["state"][rows], table["leaves_at"][rows] <= self._timing.tick[0]
        return np.isin(stages, (CIRCLE, HOVER)) | (np.isin(stages, (REST, SPIN_UP)) & is_rested)

    def _seconds_since(self, column: str, row: int) -> float:
        return float(self._timing.tick[0] - self._table[column][row]) * self._timing.tick_s


def is_holding(table: Table, rows: np.ndarray) -> np.ndarray:
    """Whether each is in a circle, or on its way to one."""
    return np.isin(table["state"][rows], (CLIMB, CRUISE, CIRCLE)) & (table["has_target"][rows] == 0)
