"""Helicopters' turns at the pads, which they get in the order that they came to need one."""

from typing import Annotated, NamedTuple

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.native.kinds import Of
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.table import Table
from teem.engine.vectors import Vec, get, length
from teem.locomotion.resources import Timing
from teem.locomotion.rotors.rules import CIRCLE, CLIMB, CRUISE, HOVER, REST, SPIN_UP

# One that finds no pad for this long makes way for others, and then leaves its pad to them for this long.
_MAKING_WAY_AFTER_S, _KEEPING_AWAY_S = 20.0, 45.0
# A free pad is kept for whoever has waited longest, but only for this long: its way there may be barred.
_TURN_S = 120.0
CALLING_S = 1.0


class Pilot(NamedTuple):
    """What the tower knows of one helicopter."""

    table: Table
    row: int
    identity: int
    position: Vec
    stage: int
    is_holding: bool
    """Whether it is in a circle, or on its way to one."""
    leaves_at: int
    offered_at: int


@native
def pilot_at(table: Table, row: int) -> Pilot:
    stage = table.read("state")[row]
    is_holding = stage in (CLIMB, CRUISE, CIRCLE) and table.read("has_target")[row] == 0
    times = table.read("leaves_at")[row], table.read("offered_at")[row]
    return Pilot(
        table, row, table.read("id")[row], get(table.read("position"), row), stage, is_holding, *times
    )


class PadQueue(NamedTuple):
    """The queue as one helicopter meets it."""

    own: Pilot
    others: Annotated[np.ndarray, Of(Pilot)]
    """The helicopters of all groups within its reach."""
    timing: Timing

    def keeps_away(self) -> bool:
        """Whether it has just made way, and so should leave its pad to the others."""
        since = self.own.table.read("state_since")[self.own.row]
        return self.own.stage == CIRCLE and self._seconds_since(since) < _KEEPING_AWAY_S

    @native
    def leave(self, has_a_pad: bool) -> None:
        """Note that it has been given a route, before its state changes."""
        table, row, now = self.own.table, self.own.row, self.timing.tick[0]
        table.edit("offered_at")[row] = 0
        for other in self.others:
            if has_a_pad and other.offered_at > 0:
                other.table.edit("offered_at")[other.row] = now
        if not has_a_pad and self.own.stage == SPIN_UP:
            table.edit("leaves_at")[row] = now  # it joins the back of the queue

    @native
    def should_make_way(self) -> bool:
        """Whether it should leave its pad for a circle. With all pads taken, nobody would move otherwise."""
        offered_at, is_wanted = self.own.table.read("offered_at")[self.own.row], False
        is_queued = offered_at > 0 and self._seconds_since(offered_at) < _MAKING_WAY_AFTER_S
        if is_queued or self._seconds_since(self.own.leaves_at) < _MAKING_WAY_AFTER_S:
            return False
        for other in self.others:
            # One pad is enough for them all to change places.
            if (other.stage == CLIMB and other.is_holding) or (
                self.own.stage == REST and other.stage == SPIN_UP
            ):
                return False
            is_wanted |= self._is_waiting(other)
        return is_wanted

    @native
    def has_its_turn(self, free_pads: int) -> bool:
        """Whether a pad is left once those who have waited longer, and have seen a free one, have theirs."""
        own, ahead = self.own, 0
        offered_at = own.table.edit("offered_at")[own.row] = (
            (own.offered_at or self.timing.tick[0]) if free_pads else 0
        )
        # Until all have called, it isn't known who could use a pad that has just come free.
        is_fresh = self._seconds_since(offered_at) <= CALLING_S
        for other in self.others:
            is_before = other.leaves_at < own.leaves_at or (
                other.leaves_at == own.leaves_at and other.identity < own.identity
            )
            claims = other.offered_at > 0 and self._seconds_since(other.offered_at) < _TURN_S
            ahead += self._is_waiting(other) and is_before and (claims or is_fresh)
        return ahead < free_pads

    def _is_waiting(self, other: Pilot) -> bool:
        return other.stage in (CIRCLE, HOVER) or (
            other.stage in (REST, SPIN_UP) and other.leaves_at <= self.timing.tick[0]
        )

    def _seconds_since(self, tick: int) -> float:
        return (self.timing.tick[0] - tick) * self.timing.tick_s


@native
def queue_of(table: Table, row: int, tables: Tables, timing: Timing, reach: float) -> PadQueue:
    """Its list of others is scratch."""
    own, most, count = pilot_at(table, row), 0, 0
    for other in tables:
        most += other.active * ("berth" in other)
    others = table.heap.scratch(most, Pilot)
    for other in tables:
        for theirs in range(other.active * ("berth" in other)):
            others[count] = pilot_at(other, theirs)
            count += (
                others[count].identity != own.identity
                and length(others[count].position - own.position) <= reach
            )
    return PadQueue(own, part(others, 0, count), timing)
