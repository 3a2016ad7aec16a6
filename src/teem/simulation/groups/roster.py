"""All the groups of a world, and their animals' coming and going."""

import numpy as np

from teem.behaviors.others import Presences
from teem.behaviors.resources import Tables
from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import Node
from teem.engine.runtime.events import EventLog
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.table import Table
from teem.engine.runtime.text import Count, refuse_whole
from teem.errors import TeemError
from teem.routines.reserving import in_id_order
from teem.simulation.groups.checks import check_runs_on
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.sitters import Sitters
from teem.simulation.groups.state import Authored, GroupState
from teem.simulation.groups.tuning import Tuning
from teem.species.species import Species

MOST_GROUPS = 1000
"""There is a limit because each group keeps an eye on all the others."""


@native
def check_group_count(count: int) -> None:
    if count > MOST_GROUPS:
        refuse_whole(f"a world holds at most {Count(MOST_GROUPS)} groups; add animals to those that it has")


class Roster(Struct):
    groups: List[GroupData]
    """In the order added."""
    tables: Tables
    presences: Presences
    sitters: Sitters
    log: EventLog
    next_id: int
    next_number: int
    revision: int
    """Grows when a group comes, goes, or changes in a way that the others may notice."""

    @native
    def named(self, name: str) -> GroupData | None:
        for group in self.groups:
            if group.name == name:
                return group
        return None

    @native
    def media(self) -> int:
        """A bit for each medium that a group is in."""
        bits = 0
        for group in self.groups:
            bits |= 1 << group.tuning.medium
        return bits

    @native
    def reserve(self) -> None:
        """Have room for one more group, so that `add` can't fail."""
        check_group_count(len(self.groups) + 1)
        presences = self.presences
        self.groups.reserve(1)
        self.tables.reserve(1)
        presences.all.reserve(1)
        presences.extents.reserve(1)
        presences.hunters.reserve(len(self.groups) + 1 - len(presences.hunters))

    @native
    def add(self, group: GroupData) -> None:
        self.reserve()
        group.number, self.next_number = self.next_number, self.next_number + 1
        self.groups.append(group)
        self._relist()

    @native
    def remove(self, group: GroupData) -> None:
        self.drop(group, group.table.rows_by_id)
        self.groups.remove(group)
        self._relist()

    @native
    def retune(self, group: GroupData, species: Node) -> None:
        """The node must be in the heap."""
        rules = group.rules_revision
        self.sitters.retune(
            group, Tuning(self.heap, species, group.tuning.has_cluster_mode, group.seed), self.tables
        )
        if group.rules_revision != rules:
            self._relist()

    @native
    def _relist(self) -> None:
        presences = self.presences
        self.tables.clear()
        presences.all.clear()
        presences.hunters.clear()
        presences.extents.count = len(self.groups)
        for group in self.groups:
            self.tables.append(group.table)
            presences.all.append(group.presence)
            hunts = False
            for member in group.presence.members:
                hunts |= member.is_predatory
            if hunts:
                presences.hunters.append(group.presence)
        self.revision += 1

    @native
    def drop(self, group: GroupData, rows: I64s) -> None:
        group.table.reserve_moves()
        self.log.add_rows("removed", group.name, group.table, rows)
        self.sitters.release(group, rows)
        group.drop(rows)

    @native
    def drop_the_caught(self) -> None:
        for group in self.groups:
            doomed = group.presence.doomed
            if len(doomed):
                used, is_doomed = self.heap.scratch_used, self.heap.scratch(len(group.table), np.uint8)
                for identity in doomed:
                    is_doomed[group.table.row_of(identity)] = 1
                ranking, rows = (
                    in_id_order(group.table, is_doomed, len(doomed)),
                    self.heap.scratch(len(doomed), np.int64),
                )
                for place, each in enumerate(ranking):
                    rows[place] = each.item
                self.drop(group, part(rows, 0, len(ranking)))
                self.heap.scratch_used = used
            doomed.count, group.presence.caught.count = 0, 0


class Groups(dict[str, GroupState]):
    """Python's groups by name, in the order added. Change it only through its own methods."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster

    @property
    def next_id(self) -> int:
        return self.roster.next_id

    @property
    def tables(self) -> list[Table]:
        return [group.table for group in self.values()]

    def add(self, group: GroupState) -> None:
        self.roster.add(group)
        self[group.name] = group

    def remove(self, group: GroupState) -> None:
        name = group.name
        for other in self.values():
            if other is not group and name in other.groups_named:
                raise TeemError(f"group {other.name!r} follows {name!r}; change or remove it first")
        self.roster.remove(group)
        group.table.trim()
        del self[name]

    def retune(self, group: GroupState, species: Species) -> None:
        check_runs_on(group.processor, species)
        authored = Authored(species)
        self.roster.retune(group, authored.node_in(group.heap))
        group.adopt(authored)

    def drop(self, group: GroupState, rows: np.ndarray) -> None:
        self.roster.drop(group, rows)
        group.table.trim()
