"""Keeping animals and their perches in step."""

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.behaviors.resources import GroupName, Tables
from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import chosen, part
from teem.engine.runtime.events import EventLog
from teem.engine.runtime.heap import Struct
from teem.engine.vectors import get, put
from teem.habitat.perch_search import NO_PERCH, NOBODY
from teem.habitat.perch_store import PerchStore
from teem.routines.resources import Report
from teem.routines.spacing import CLAIM_BYTES, Claims, refuse_the_crowded
from teem.simulation.clock import Clock
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.tuning import Tuning


class Sitters(Struct):
    """Every method that takes `rows` means rows of that `group`."""

    perches: PerchStore
    clock: Clock
    log: EventLog

    @native
    def release(self, group: GroupData, rows: I64s) -> None:
        """Free the perches that they hold, and those that cues keep for them."""
        table = group.table
        assigned, held, has_target = table.edit(ASSIGNED_PERCH), table.edit("perch"), table.edit("has_target")
        for row in rows:
            if len(assigned):
                self.perches.give(assigned[row], NOBODY)
                assigned[row] = NO_PERCH
            if len(held):
                self.perches.give(held[row], NOBODY)
                held[row], has_target[row] = NO_PERCH, 0

    @native
    def take_off(self, group: GroupData, rows: I64s) -> None:
        """Free their perches, and set them flying as their routine has it."""
        if not len(rows):
            return
        self.log.reserve(len(rows), 1)
        table, leaving = group.table, group.tuning.leaving_state
        states, since, report = (
            table.edit("state"),
            table.edit("state_since"),
            Report(self.log, GroupName(group.name), table),
        )
        self.release(group, rows)
        for row in rows:
            stands = group.tuning.stands[states[row]]
            if stands:
                report.tell("took_off", row)
            states[row], since[row] = leaving if stands or states[row] == leaving else 0, self.clock.tick
        group.edits += 1

    @native
    def retune(self, group: GroupData, tuning: Tuning, tables: Tables) -> None:
        """Give a group a changed species. Sitters stay in place, or take off if they no longer fit."""
        table, heap, columns = group.table, self.heap, group.columns_for(tuning)
        keeps_perches, count = tuning.has_routines_of(group.tuning), 0
        is_resized = keeps_perches and "perch" in table and not tuning.has_sizes_of(group.tuning)
        room = len(table) * is_resized
        rows, seats = heap.scratch(room, np.int64), heap.scratch(3 * room, np.float64)
        claims = Claims(heap.scratch(room, np.int64), seats, seats, heap.scratch(room, np.float32))
        is_crowded = heap.scratch(room, np.bool_)
        heap.reserve_scratch(CLAIM_BYTES * room)
        self.log.reserve(room, 1)
        if not keeps_perches:
            self.release(group, table.rows_by_id)
        for row in part(table.rows_by_id, 0, room):
            if table.read("has_target")[row]:
                put(
                    seats,
                    count,
                    get(table.read("target"), row) - group.seats.of(row, table.read("perch")[row]),
                )
                rows[count], count = row, count + 1
        group.take(tuning, columns)
        for index, row in enumerate(part(rows, 0, count)):
            seat, positions, targets = (
                get(seats, index) + group.seats.of(row, table.read("perch")[row]),
                table.edit("position"),
                table.edit("target"),
            )
            if group.stands(row):
                put(positions, row, get(positions, row) + (seat - get(targets, row)))
            put(targets, row, seat)
            put(seats, index, seat)
            claims.ids[index], claims.radii[index] = table.read("id")[row], table.read("sitting_radius")[row]
        refuse_the_crowded(claims._replace(ids=part(claims.ids, 0, count)), tables, table, is_crowded)
        self.take_off(group, chosen(part(rows, 0, count), is_crowded))
