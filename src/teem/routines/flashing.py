"""Fireflies. Each waits long for a burst of flashes, unless it sees one, and so a crowd falls into step."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import SENSE
from teem.engine.runtime.table import Column
from teem.engine.vectors import get, i64, length, offset, widen
from teem.habitat.sight import can_see
from teem.locomotion import intent
from teem.locomotion.animals import Animals
from teem.routines.aloft import Hovering, is_about
from teem.routines.senses import FLASHED, Kit, Senses, chance_of, way_from_danger
from teem.settings import setting

_LONG_AGO = -(2**40)
# A flash that it sees sets it off up to this share of its recovery early, which lets stragglers catch up.
_EAGERNESS = 0.3


class Flashing(Hovering):
    """Drift, and flash in bursts. It is for species with a `hover` table."""

    name: ClassVar[str] = "flashing"
    state_names: ClassVar[tuple[str, ...]] = ("drift", "hide")
    columns: ClassVar[tuple[Column, ...]] = (
        *Hovering.columns,
        Column("flashed_at", np.int64, fill=_LONG_AGO),
        Column("ready_at", np.int64),
        Column("flashes_left", np.uint8),
    )

    flash: float = setting(0.11, "How long a flash lasts.", unit="s", ge=0.01, le=10)
    interval: float = setting(0.6, "From one flash of a burst to the next.", unit="s", ge=0.05, le=100)
    fewest: int = setting(5, "The fewest flashes in a burst.", ge=1, le=100)
    most: int = setting(8, "The most flashes in a burst.", ge=1, le=100)
    recovery: float = setting(
        11.8, "The least time from the start of one burst to the next.", unit="s", ge=0, le=1e6
    )
    wait: float = setting(
        48.0, "How much longer it usually waits, if it sees no flash.", unit="s", ge=0, le=1e6
    )
    sees: bool = setting(True, "Whether it joins in when it sees a neighbor's flash.")

    @native
    def bind(self, kit: Kit) -> None:
        table, timing, senses = kit.mover.table, kit.mover.timing, kit.senses(self.name)
        columns = (
            table.flat("flashed_at"),
            table.flat("ready_at"),
            table.flat("flashes_left"),
            kit.heap.zeros(table.capacity, np.int64),
        )
        interval = max(timing.ticks_in(self.interval), 2)
        times = (
            min(timing.ticks_in(self.flash), interval - 1),
            interval,
            timing.ticks_in(self.recovery),
            self.wait / timing.dt,
        )
        lantern = _Lantern(*columns, *times, self.fewest, max(self.most, self.fewest))
        if self.sees:
            # All look before any decides, so the order of rows has no say.
            kit.steps.run(_look.bind(kit.mover.animals, senses, lantern), kit.rows, stage=SENSE)
        kit.decide(_flash.bind(kit.mover.animals, senses, lantern, self.sees), senses)


class _Lantern(NamedTuple):
    """Times are in ticks."""

    flashed_at: I64s
    ready_at: I64s
    flashes_left: U8s
    seen: I64s
    """Scratch: when the flash began that it will follow."""
    flash: int
    interval: int
    recovery: int
    wait: float
    fewest: int
    most: int


@Rule
def _look(row: int, animals: Animals, senses: Senses, lantern: _Lantern) -> None:
    """One that is ready joins any flash, and one in mid-burst hurries to a flash that is ahead of its own."""
    now, lists, around, seen = animals.tick[0], senses.neighbors, senses.around, i64(_LONG_AGO)
    is_due = (
        now - lantern.flashed_at[row] > lantern.interval // 2
        if lantern.flashes_left[row]
        else now >= lantern.ready_at[row]
    )
    for slot in range(row * lists.width, row * lists.width + lists.counts[row] * is_due):
        other = lists.rows[slot]
        began = lantern.flashed_at[other]
        if now - began <= lantern.flash and began > seen:
            eye = get(animals.position, row)
            way = widen(offset(eye, get(animals.position, other), around.space.box.period))
            seen = began if can_see(around.space, around.bvh, eye, way, 0.0) else seen
    lantern.seen[row] = seen


@inline
def _wait_anew(row: int, animals: Animals, senses: Senses, lantern: _Lantern, ready_at: int) -> None:
    lantern.ready_at[row] = ready_at - i64(_EAGERNESS * lantern.recovery)
    senses.until[row] = ready_at + i64(
        -lantern.wait * math.log(1 - 0.999999 * abs(chance_of(row, animals, senses, 0).x))
    )


@Rule
def _flash(row: int, animals: Animals, senses: Senses, lantern: _Lantern, sees: bool) -> None:
    now, is_new = animals.tick[0], senses.until[row] < 0
    if not is_about(row, animals, senses):
        lantern.flashes_left[row] = 0
        if now >= senses.until[row]:
            _wait_anew(row, animals, senses, lantern, now)
        return
    if is_new:
        _wait_anew(row, animals, senses, lantern, now)
    is_bursting, has_seen = lantern.flashes_left[row] > 0, sees and lantern.seen[row] != _LONG_AGO
    if has_seen or now >= (lantern.flashed_at[row] + lantern.interval if is_bursting else senses.until[row]):
        began = lantern.seen[row] if has_seen else now
        if not is_bursting:
            extra = abs(chance_of(row, animals, senses, 2).x) * 0.999999 * (lantern.most - lantern.fewest + 1)
            lantern.flashes_left[row] = lantern.fewest + i64(extra)
            _wait_anew(row, animals, senses, lantern, began + lantern.recovery)
        lantern.flashed_at[row], lantern.flashes_left[row] = began, lantern.flashes_left[row] - 1
        # One that is frightened goes dark.
        if length(way_from_danger(row, animals, senses)) > 0:
            lantern.flashed_at[row], lantern.flashes_left[row] = _LONG_AGO, 0
        else:
            senses.events[row] = FLASHED
    senses.intent.urge[row] = (
        intent.GLOW_DRIFTING
        if now - lantern.flashed_at[row] <= lantern.flash - 1 + (senses.events[row] == FLASHED)
        else intent.DRIFT
    )
