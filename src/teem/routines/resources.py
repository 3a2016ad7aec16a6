"""What the `bind` of a routine can ask for, beyond what a behavior's can."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import GroupName
from teem.engine.native.kinds import I32s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.events import EventLog
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import Reals
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import Vec, get
from teem.habitat.perch_search import NO_PERCH
from teem.habitat.perch_store import PerchStore
from teem.routines.base import CEILING

HOURS = 24


class Report(NamedTuple):
    """Tells the world of events."""

    log: EventLog
    group: GroupName
    table: Table

    def tell(self, kind: str, row: int) -> None:
        self.log.add(kind, self.group.text, self.table.read("id")[row], get(self.table.read("position"), row))


class SeatOffsets(Struct):
    """Gives the way from an animal's feet to its center."""

    table: Table
    perches: PerchStore
    up: Vec
    foot_depths: Reals
    hanging_depths: Reals
    """Both have an entry for each cohort."""

    @native
    def of(self, row: int, perch: int) -> Vec:
        """It is for when the animal has the perch of this id, or for `NO_PERCH` sits as it does now."""
        table, perches = self.table, self.perches
        cohort, hangs = table.read("cohort")[row], table.read("hangs")
        depth, place = self.foot_depths[cohort], perches.row_of(perch) if perch != NO_PERCH else NO_ROW
        if len(hangs) and self.hanging_depths[cohort] > 0:
            is_ceiling = place != NO_ROW and perches.kind_names[perches.kinds[place]] == CEILING  # type: ignore[index]
            depth = (
                -self.hanging_depths[cohort]
                if (hangs[row] != 0 if perch == NO_PERCH else is_ceiling)
                else depth
            )
        return self.up * (depth * table.read("stature")[row])

    def seat(self, row: int, perch: int) -> Vec:
        """Where its center would be on a perch now, or NaN for one that has gone."""
        return self.perches.place_of(perch) + self.of(row, perch)


class Daytime(Struct):
    """The world's time of day."""

    exists: bool
    hour: float
    """The hour at the first tick of the shot."""
    length: float
    tick: I64s
    first_tick: int
    tick_rate: float

    def hour_at(self, time: float) -> float:
        return (self.hour + HOURS * time / self.length) % HOURS

    @property
    def now(self) -> float:
        return self.hour_at((self.tick[0] - self.first_tick) / self.tick_rate)


class Waking(NamedTuple):
    """The hours between which a species is about, which are NaN if it always is."""

    day: Daytime
    start: float
    end: float

    @property
    def keeps_hours(self) -> bool:
        return self.day.exists and not math.isnan(self.start)

    @native
    def seconds(self) -> tuple[float, float]:
        """The seconds since its hours began, and until they end.

        Outside them, the first is minus the seconds since their end, and the second is 0.
        """
        if not self.keeps_hours or self.end - self.start == HOURS:
            return math.inf, math.inf
        since, span, per_hour = (
            (self.day.now - self.start) % HOURS,
            (self.end - self.start) % HOURS,
            self.day.length / HOURS,
        )
        return (
            (since * per_hour, (span - since) * per_hour)
            if since < span
            else ((span - since) * per_hour, 0.0)
        )

    @property
    def is_active(self) -> bool:
        return self.seconds()[1] > 0


@inline
def note_hours(is_awake: np.ndarray, waking: Waking) -> None:
    """Tell rules, through an array of one switch, whether their animals are about."""
    is_awake[0] = waking.is_active


class GroupScratch(Struct):
    """An array of rows that all the species of a mixed group share."""

    rows: I32s

    def of_length(self, count: int) -> np.ndarray:
        if len(self.rows) != count:
            self.rows = self.heap.zeros(count, np.int32)
            fill(self.rows, NO_ROW)
        return self.rows
