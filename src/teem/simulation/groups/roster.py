"""All the groups of a world, and their animals' coming and going."""

import numpy as np

from teem.engine.runtime.table import NO_ROW, Table
from teem.errors import TeemError
from teem.settings import SettingError
from teem.simulation.events import EventLog
from teem.simulation.groups.sitters import Sitters
from teem.simulation.groups.state import GroupState
from teem.species.species import Species

MOST_GROUPS = 1000
"""There is a limit because each group keeps an eye on all the others."""


class Groups(dict[str, GroupState]):
    """By name, in the order added. Change it only through its own methods."""

    def __init__(self, sitters: Sitters, log: EventLog) -> None:
        self._sitters, self._log = sitters, log
        self.tables: dict[str, Table] = {}
        self.next_id = 0
        self.revision = 0
        """Grows when a group comes, goes, or changes in a way that the others notice."""
        self._caught: list[tuple[GroupState, np.ndarray]] = []
        """The ids of the animals that go at the end of this tick."""

    def add(self, group: GroupState) -> None:
        self[group.name], self.tables[group.name] = group, group.table
        self.revision += 1

    def remove(self, group: GroupState) -> None:
        for other in self.values():
            named = {name for routine in other.routines for name in routine.groups_named()}
            if other is not group and group.name in named | other.leaders:
                raise TeemError(f"group {other.name!r} follows {group.name!r}; change or remove it first")
        self.drop(group, group.table.rows_by_id)
        del self[group.name], self.tables[group.name]
        self.revision += 1

    def retune(self, group: GroupState, species: Species) -> None:
        before = group.measures, group.routines, type(group.locomotion)
        self._sitters.retune(group, species, self.tables_beside(group))
        self.revision += (group.measures, group.routines, type(group.locomotion)) != before

    def tables_beside(self, group: GroupState) -> list[Table]:
        return [table for table in self.tables.values() if table is not group.table]

    def admit(self, group: GroupState, columns: dict[str, np.ndarray]) -> None:
        """Add animals whose ids count up from `next_id`."""
        group.append(columns)
        self.next_id += len(columns["id"])
        self._log.add("spawned", group.name, columns["id"], columns["position"])

    def drop(self, group: GroupState, rows: np.ndarray) -> None:
        self._log.add_rows(group.name, group.table, "removed", rows)
        self._sitters.release(group, rows)
        group.drop(rows)

    def catch(self, name: str, rows: np.ndarray, removes: bool) -> None:
        table = self[name].table
        ids = np.unique(table["id"][rows])
        self._log.add_rows(name, table, "caught", table.find(ids))
        if removes:
            self._caught.append((self[name], ids))

    def drop_the_caught(self) -> None:
        while self._caught:
            group, ids = self._caught.pop(0)
            rows = group.table.find(ids)
            self.drop(group, rows[rows != NO_ROW])


def check_group_count(count: int) -> None:
    if count > MOST_GROUPS:
        raise SettingError(f"a world holds at most {MOST_GROUPS:,} groups; add animals to those that it has")
