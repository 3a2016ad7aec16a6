"""A group's species, and the table that holds its animals."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.engine.processor import Processor
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.neighbors import MOST_NEIGHBORS, UNSEARCHED
from teem.engine.vectors import f32
from teem.errors import TeemError, unknown
from teem.habitat.tiles import Key
from teem.locomotion.animals import COLUMNS, NO_STATE
from teem.locomotion.collision.hull import Hull
from teem.locomotion.collision.nearby import SOLID_COLUMNS
from teem.locomotion.collision.riding import RIDE
from teem.locomotion.drift import CARRIED
from teem.routines.base import REST, Routine
from teem.settings import SettingError, scaled
from teem.simulation.groups.checks import MOST_NEIGHBOR_SLOTS, check_room, check_runs_on
from teem.simulation.groups.cohorts import Cohort, are_alike, cohort_species, measures_of
from teem.simulation.groups.modes import Modes, Switch
from teem.simulation.groups.row_order import RowOrder
from teem.simulation.groups.traits import Traits
from teem.species.body import foot_depth_of
from teem.species.moving import locomotion_of
from teem.species.neighbors import is_capped, list_width
from teem.species.species import CLUSTER_MODE, USUAL_MODE, Species

NEAR, FIRST_FAR, ASLEEP = 0, 1, 255
"""The values of the column `activity`. A far animal's is `FIRST_FAR` plus the turn at which it ticks."""

NEIGHBOR_COLUMNS = ("neighbors", "neighbor_count")

# The column and row of the tile that an animal came with.
_BIRTHPLACE = Column("birthplace", np.int32, (2,), fill=np.iinfo(np.int32).min)


class GroupState:
    """The table's active rows are the animals that are awake."""

    def __init__(
        self, name: str, species: Species, seed: int, processor: Processor, *, lives_on_tiles: bool = False
    ) -> None:
        self.name = name
        self.table = processor.table()
        self.past_contacts = 0
        """The contacts that were made by animals that are gone."""
        self.rules_revision = 0
        """Grows when its rules have to be bound anew, because its settings or its columns have changed."""
        self.edits = 0
        """Grows when values change between ticks."""
        self.settled_tiles: set[Key] | None = set() if lives_on_tiles else None
        """For a group that comes with the tiles, the loaded ones that have had their animals."""
        self.is_among_solids = False
        self.is_in_a_flow = False
        self.reviewed_from: tuple[float, ...] | None = None
        """Where the observer was when activity was last reviewed."""
        self._seed, self._processor = seed, processor
        self.order = RowOrder(self.table, processor)
        self.is_riding = False
        """Whether some may still have a velocity from a perch that moved."""
        self.cohorts: list[Cohort] = []
        self.species, self.list_width = species, list_width(species.neighbors)
        self.retune(species)

    def retune(self, species: Species) -> None:
        check_room(species, len(self.table))
        check_runs_on(self._processor, species)
        owns, cohort_numbers = cohort_species(species)
        before, earlier, measures = self.species, self.cohorts, self.cohorts and self.measures
        self.species, self.scaled = species, scaled(species, species.scale)
        self.traits = Traits(species, owns, cohort_numbers, self._seed)
        self.mix, self.locomotion = self.traits.mix, locomotion_of(self.scaled)
        if (
            earlier
            and measures == self.measures
            and are_alike([species, *owns], [before, *(each.species for each in earlier)])
        ):
            # Only its looks have changed, so its rules stay bound.
            self.renew_traits()
            self.edits += 1
            return
        self.medium = self.locomotion.medium
        self.state_names = species.routine.state_names
        self.rest = self.state_names.index(REST) if REST in self.state_names else NO_STATE
        self.stands = np.isin(self.state_names, species.routine.standing_states)
        """For each state, whether an animal in it is on its feet."""
        pairs = [
            (own, earlier[min(index, len(earlier) - 1)] if earlier else None)
            for index, own in enumerate(owns)
        ]
        self.cohorts = [
            Cohort(own, Modes(own, self.state_names, old.modes if old else None)) for own, old in pairs
        ]
        self.behaviors = {
            name: each for cohort in self.cohorts[::-1] for name, each in cohort.behaviors.items()
        }
        if self.mode not in (USUAL_MODE, *(name for own in owns for name in own.modes)):
            for cohort in self.cohorts:
                cohort.modes.resume(Switch(), 0.0)
        if species.neighbors != before.neighbors:
            self.list_width = list_width(species.neighbors)
        self._declare()
        if earlier:
            self._forget([(own, old.species) for own, old in pairs if old], len(owns) != len(earlier))
        if (species.neighbors, species.scale) != (before.neighbors, before.scale):
            self.table.reset("neighbor_count")
        self.renew_traits()
        if self.is_among_solids and self.measures != measures:
            self.table["is_trapped"][:] = 1

    def _forget(self, changes: list[tuple[Species, Species]], is_regrouped: bool) -> None:
        """Reset the columns that are stale, given each cohort's species and the one that it had."""
        stale = [
            column
            for species, before in changes
            for name, each in species.behaviors.items()
            if name in before.behaviors and each.forgets(before.behaviors[name])
            for column in each.columns
        ]
        if is_regrouped or any(type(each.routine) is not type(old.routine) for each, old in changes):
            stale += [self.table.columns["state"], *self.species.routine.columns]
            if self.rest == NO_STATE and "is_tucked" in self.table:
                stale.append(self.table.columns["is_tucked"])
        for column in stale:
            self.table.reset(column.name)

    def renew_traits(self) -> None:
        if len(self.table):
            for name, values in self.traits.columns(self.table.peek("id")).items():
                if name in self.table:
                    self.table[name][:] = values

    @property
    def measures(self) -> list[Any]:
        """All that the size of its bodies follows from."""
        scales = [cohort.species.scale for cohort in self.cohorts]
        return [scales, self.mix.limits.tolist(), *map(measures_of, (self.species.body, *self.mix.bodies))]

    @property
    def routines(self) -> list[Routine]:
        return [cohort.species.routine for cohort in self.cohorts]

    @property
    def leaders(self) -> set[str]:
        """The names of the groups whose columns its behaviors read."""
        behaviors = (each for cohort in self.cohorts for each in cohort.behaviors.values())
        return {name for each in behaviors for name in each.groups_watched()}

    @property
    def switch(self) -> Switch:
        return self.cohorts[0].modes.switch

    @property
    def mode(self) -> str:
        return self.switch.mode

    @property
    def mode_names(self) -> tuple[str, ...]:
        own = (name for cohort in self.cohorts for name in cohort.species.modes)
        return tuple(dict.fromkeys((USUAL_MODE, *own, CLUSTER_MODE)))

    def set_mode(self, mode: Any, time: float, blend: float, around: Any) -> None:
        if not isinstance(mode, str) or mode not in self.mode_names:
            raise SettingError(
                f"{unknown('mode', mode, self.mode_names, lists=True)} (add one with modes={{…}})"
            )
        Switch(blend=blend, around=around)
        if mode == CLUSTER_MODE and any(mode not in cohort.species.modes for cohort in self.cohorts):
            # Only groups that use it pay for it.
            self.retune(self.species._with_cluster_mode())
        bound_with = self._greatest_weights()
        for cohort in self.cohorts:
            cohort.modes.set(mode, time, blend, around)
        if bound_with != self._greatest_weights():
            # The last fade began from weights that it no longer has.
            self.rules_revision += 1

    def _greatest_weights(self) -> list[float]:
        return [cohort.modes.greatest(name) for cohort in self.cohorts for name in cohort.behaviors]

    def by_cohort(self, fact: Callable[[Cohort], Any], rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A fact of each row's own species."""
        return np.array([fact(cohort) for cohort in self.cohorts])[self.table.peek("cohort")[rows]]

    def sort_if_due(self, time: float, *, is_busy: bool) -> bool:
        alike = "cohort" if len(self.cohorts) > 1 else "state" if len(self.state_names) > 1 else None
        return self.order.sort_if_due(time, alike, is_busy=is_busy)

    def notice_solids(self) -> None:
        """Only animals among solids carry the columns for them."""
        if not self.is_among_solids:
            self.is_among_solids = True
            self._declare()

    def notice_flow(self, is_in_one: bool) -> None:
        if is_in_one != self.is_in_a_flow:
            self.is_in_a_flow = is_in_one
            self._declare()

    def widen_full_lists(self) -> bool:
        """Without a cap, a full list may have left somebody out. Says whether all must be searched again."""
        if is_capped(self.species.neighbors) or self.list_width >= self.table.active - 1:
            return False
        if self.table.peek("neighbor_count")[: self.table.active].max() < self.list_width:
            return False
        if self.list_width >= MOST_NEIGHBORS or 2 * self.list_width * len(self.table) > MOST_NEIGHBOR_SLOTS:
            raise TeemError(
                f"group {self.name!r}: an animal has {self.list_width:,} or more within neighbors.radius, "
                "which is all that its list can hold; lower the radius, or give neighbors.most a number"
            )
        self.set_list_width(2 * self.list_width)
        return True

    def set_list_width(self, width: int) -> None:
        self.list_width = width
        self._declare()
        self.table.reset("neighbor_count")

    def velocities(self) -> np.ndarray:
        """The animals' velocities over the ground, in id order."""
        own = self.table.by_id("velocity")
        own = own + self.table.by_id(RIDE.name) if self.is_riding and RIDE.name in self.table else own
        return own + self.table.by_id(CARRIED.name) if self.is_in_a_flow else own

    def _declare(self) -> None:
        self.rules_revision += 1
        self.table.declare(
            (
                *COLUMNS,
                Column("cohort", np.uint8),
                Column("neighbors", np.int32, (self.list_width,), NO_ROW, holds_rows=True),
                Column("neighbor_count", np.int32, fill=UNSEARCHED),
                *(column for behavior in self.behaviors.values() for column in behavior.columns),
                *self.locomotion.columns,
                *self.species.routine.columns,
                *([CARRIED] if self.is_in_a_flow else ()),
                *(SOLID_COLUMNS if self.is_among_solids else ()),
                *([] if self.settled_tiles is None else [_BIRTHPLACE]),
            )
        )

    def is_standing(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.stands[self.table["state"][rows]]

    def hull(self, dt: float, cohort: Cohort | None = None) -> Hull:
        """Without a cohort, the hull is one that suits all: the most tightly folded, and the fastest."""
        own = [each.scaled for each in ([cohort] if cohort else self.cohorts)]
        foot_depth = min(foot_depth_of(each.body) * (self.scaled.radius / each.radius) for each in own)
        sizes = self.scaled.radius, foot_depth, max(each.flight.max_speed for each in own), dt
        return Hull(self.table.flat("size"), self.table.flat("contacts"), *map(f32, sizes))

    def append(self, columns: Mapping[str, np.ndarray]) -> None:
        self.table.append(columns)
        self.order.strays += len(columns["id"])

    def drop(self, rows: np.ndarray) -> None:
        self.past_contacts += int(self.table["contacts"][rows].sum())
        self.table.remove(rows)
        self.order.strays += len(rows)
        self._forget_lost_neighbors()

    def set_activity(self, activity: np.ndarray) -> None:
        table, is_awake = self.table, activity != ASLEEP
        table["activity"][:] = activity
        falling_asleep, waking = ~is_awake[: table.active], int(is_awake[table.active :].sum())
        self.edits += 1
        if waking or falling_asleep.any():
            table["neighbor_count"][: table.active][falling_asleep] = UNSEARCHED
            table.activate(is_awake)
            self.order.strays += waking
            self._forget_lost_neighbors()

    def _forget_lost_neighbors(self) -> None:
        lists, counts = (
            self.table["neighbors"][: self.table.active],
            self.table["neighbor_count"][: self.table.active],
        )
        counts[np.count_nonzero(lists != NO_ROW, axis=1) != counts] = UNSEARCHED
