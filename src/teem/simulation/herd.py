"""A group's private side: its species, its table, and how the table is kept."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.engine.compile.lanes import LANES
from teem.engine.random import stream, uniform
from teem.engine.runtime.processor import Processor
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.neighbors import MOST_NEIGHBORS, UNSEARCHED
from teem.engine.vectors import f32
from teem.errors import TeemError, unknown
from teem.habitat.tiles import Key
from teem.locomotion import flutter
from teem.locomotion.animals import COLUMNS, NO_STATE
from teem.locomotion.carrying import CARRIED
from teem.locomotion.hull import Hull
from teem.locomotion.nearby import SOLID_COLUMNS
from teem.locomotion.riding import RIDE
from teem.routines.base import REST, Routine
from teem.settings import SettingError
from teem.simulation.activity import ASLEEP
from teem.simulation.cohorts import Cohort, cohort_species, measures_of
from teem.simulation.inputs.modes import Modes, Switch
from teem.species.kinds import Kind, mix_of
from teem.species.species import CLUSTER_MODE, USUAL_MODE, Species

NEIGHBOR_COLUMNS = ("neighbors", "neighbor_count")
MOST_NEIGHBOR_SLOTS = 500_000_000

# The column and row of the tile that an animal came with.
_BIRTHPLACE = Column("birthplace", np.int32, (2,), fill=np.iinfo(np.int32).min)
# Neighbors drift apart in storage, and the search slows, unless the rows are put in order this often.
_SORT_INTERVAL_S = 1.0
_SHARE_UNSORTED = 1 / 32
_LONGEST_UNSORTED_S = 5.0
_MOST_LEAF_GROWTH = 1.35


class Herd:
    """Its table's active rows are the animals that are awake."""

    def __init__(
        self, name: str, species: Species, seed: int, processor: Processor, *, lives_on_tiles: bool = False
    ) -> None:
        self.name = name
        self.table = processor.table()
        self.past_contacts = 0
        """Of animals that are gone."""
        self.edits = 0
        """Grows when values change between ticks."""
        self.settled_tiles: set[Key] | None = set() if lives_on_tiles else None
        """For a group that comes with the tiles, the loaded ones that have had their animals."""
        self.is_among_solids = False
        self.is_in_a_flow = False
        self.reviewed_from: tuple[float, ...] | None = None
        """Where the observer was when activity was last reviewed."""
        self._seed, self._processor = seed, processor
        self._unsorted_rows = 0
        self._sorted_at_s = self._sorted_leaf_size = 0.0
        self.is_riding = False
        """Whether some may still have a velocity from a perch that moved."""
        self.cohorts: list[Cohort] = []
        self.species, self.list_width = species, species.neighbors.width
        self.retune(species)

    def retune(self, species: Species) -> None:
        check_room(species, len(self.table))
        check_runs_on(self._processor, species)
        owns, cohort_numbers = cohort_species(species)
        before, earlier, build = self.species, self.cohorts, self.cohorts and self.build
        self.species, self.scaled, self._cohort_of_kind = (
            species,
            species.scaled(species.scale),
            np.array(cohort_numbers),
        )
        self.mix = mix_of(dict(species.kinds) or {species.name: Kind(body=species.body)}, species.body)
        self._looks: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
        self.state_names = species.routine.state_names
        self.rest = self.state_names.index(REST) if REST in self.state_names else NO_STATE
        self.stands = np.isin(self.state_names, species.routine.standing_states)
        """By state: whether an animal is on its feet."""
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
            self.list_width = species.neighbors.width
        self._declare()
        if earlier:
            self._forget([(own, old.species) for own, old in pairs if old], len(owns) != len(earlier))
        if (species.neighbors, species.scale) != (before.neighbors, before.scale):
            self.table.reset("neighbor_count")
        self.renew_traits()
        if self.is_among_solids and self.build != build:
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
            for name, values in self.traits(self.table.peek("id")).items():
                if name in self.table:
                    self.table[name][:] = values

    @property
    def build(self) -> list[Any]:
        """All that the size of its bodies follows from."""
        scales = [cohort.species.scale for cohort in self.cohorts]
        return [scales, self.mix.limits.tolist(), *map(measures_of, (self.species.body, *self.mix.bodies))]

    @property
    def routines(self) -> list[Routine]:
        return [cohort.species.routine for cohort in self.cohorts]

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
            self.retune(self.species.with_cluster_mode())
        bound_with = self._greatest_weights()
        for cohort in self.cohorts:
            cohort.modes.set(mode, time, blend, around)
        if bound_with != self._greatest_weights():
            # The last fade began from weights that it no longer has. This has its rules bound anew.
            self._declare()

    def _greatest_weights(self) -> list[float]:
        return [cohort.modes.greatest(name) for cohort in self.cohorts for name in cohort.behaviors]

    def by_cohort(self, fact: Callable[[Cohort], Any], rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A fact of each row's own species."""
        return np.array([fact(cohort) for cohort in self.cohorts])[self.table.peek("cohort")[rows]]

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
        if self.species.neighbors.is_capped or self.list_width >= self.table.active - 1:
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
        """Over the ground, in id order."""
        own = self.table.by_id("velocity")
        own = own + self.table.by_id(RIDE.name) if self.is_riding and RIDE.name in self.table else own
        return own + self.table.by_id(CARRIED.name) if self.is_in_a_flow else own

    def _declare(self) -> None:
        self.table.declare(
            (
                *COLUMNS,
                Column("cohort", np.uint8),
                Column("neighbors", np.int32, (self.list_width,), NO_ROW, holds_rows=True),
                Column("neighbor_count", np.int32, fill=UNSEARCHED),
                *(column for behavior in self.behaviors.values() for column in behavior.columns),
                *(flutter.COLUMNS if self.species.flutter else ()),
                *self.species.routine.columns,
                *([CARRIED] if self.is_in_a_flow else ()),
                *(SOLID_COLUMNS if self.is_among_solids else ()),
                *([] if self.settled_tiles is None else [_BIRTHPLACE]),
            )
        )

    def is_standing(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.stands[self.table["state"][rows]]

    def hull(self, dt: float, cohort: Cohort | None = None) -> Hull:
        """Without a cohort, one that suits all: the most tightly folded, and the fastest."""
        own = [each.scaled for each in ([cohort] if cohort else self.cohorts)]
        foot_depth = min(each.body.foot_depth * (self.scaled.radius / each.radius) for each in own)
        sizes = self.scaled.radius, foot_depth, max(each.flight.max_speed for each in own), dt
        return Hull(self.table.flat("size"), self.table.flat("contacts"), *map(f32, sizes))

    def traits(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """Size counts against the group's usual body, and the rest against each one's own species."""
        group, mix, kinds = self.species, self.mix, self.kinds(ids)
        cohorts = self._cohort_of_kind[kinds]

        def own(fact: Callable[[Species], float]) -> np.ndarray:
            return np.array([fact(cohort.species) for cohort in self.cohorts])[cohorts]

        size = 1 + own(lambda each: each.body.size_spread) * self.variation("size", ids)
        pace = 1 + own(lambda each: each.flight.pace_spread) * self.variation("pace", ids)
        # Larger animals beat more slowly, which also keeps neighbors out of step.
        tempo = pace / np.sqrt(size)
        stature = size * mix.sizes[kinds] * own(lambda each: group.radius / each.radius)
        return {
            "cohort": cohorts,
            "size": size * mix.sizes[kinds] * own(lambda each: each.scale / group.scale),
            "stature": stature,
            "sitting_radius": stature * own(lambda each: each.body.sitting_radius * each.scale),
            "pace": pace * mix.paces[kinds] * own(lambda each: group.flight.speed / each.flight.speed),
            "tempo": tempo
            * mix.tempos[kinds]
            * own(lambda each: (group.flight.beat or 1) / (each.flight.beat or 1)),
        }

    def kinds(self, ids: np.ndarray) -> np.ndarray:
        if not len(self.mix.limits):
            return np.zeros(len(ids), np.uint8)
        return np.searchsorted(self.mix.limits, self.variation("kind", ids), side="right").astype(np.uint8)

    def looks(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their kinds and colors, which are kept from one frame to the next."""
        if self._looks is None or not np.array_equal(ids, self._looks[0]):
            kinds, colors = self.kinds(ids), np.empty((len(ids), 3), np.float32)
            for index, body in enumerate(self.mix.bodies):
                rows = kinds == index if len(self.mix.bodies) > 1 else slice(None)
                colors[rows] = body.own_colors(
                    self.variation("palette", ids[rows]), self.variation("color", ids[rows])
                )
            self._looks = ids, kinds, colors
        return self._looks[1:]

    def variation(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        """A number from -1 to 1 that stays with each animal for life."""
        return 2 * uniform(stream(self._seed, purpose), ids)[:, 0] - 1

    def append(self, columns: Mapping[str, np.ndarray]) -> None:
        self.table.append(columns)
        self._unsorted_rows += len(columns["id"])

    def drop(self, rows: np.ndarray) -> None:
        self.past_contacts += int(self.table["contacts"][rows].sum())
        self.table.remove(rows)
        self._unsorted_rows += len(rows)
        self._forget_lost_neighbors()

    def set_activity(self, activity: np.ndarray) -> None:
        table, is_awake = self.table, activity != ASLEEP
        table["activity"][:] = activity
        falling_asleep, waking = ~is_awake[: table.active], int(is_awake[table.active :].sum())
        self.edits += 1
        if waking or falling_asleep.any():
            table["neighbor_count"][: table.active][falling_asleep] = UNSEARCHED
            table.activate(is_awake)
            self._unsorted_rows += waking
            self._forget_lost_neighbors()

    def _forget_lost_neighbors(self) -> None:
        lists, counts = (
            self.table["neighbors"][: self.table.active],
            self.table["neighbor_count"][: self.table.active],
        )
        counts[np.count_nonzero(lists != NO_ROW, axis=1) != counts] = UNSEARCHED

    def notice_leaf_size(self, size: float) -> None:
        """A crush mixes within a few ticks, and can't wait for the usual sorting."""
        self._sorted_leaf_size = self._sorted_leaf_size or size
        if size > _MOST_LEAF_GROWTH * self._sorted_leaf_size:
            self._unsorted_rows = len(self.table)

    def keep_in_order(self, time: float, *, is_busy: bool) -> bool:
        """Sort the rows if that is due, and say whether it was. Only speed depends on it: no result does."""
        count = self.table.active
        is_due = time - self._sorted_at_s >= _SORT_INTERVAL_S or self._unsorted_rows > count * _SHARE_UNSORTED
        if not is_due or count <= LANES or (is_busy and time - self._sorted_at_s < _LONGEST_UNSORTED_S):
            return False
        alike = "cohort" if len(self.cohorts) > 1 else "state" if len(self.state_names) > 1 else None
        self._processor.sort(self.table, "position", alike)
        self._unsorted_rows, self._sorted_at_s, self._sorted_leaf_size = 0, time, 0.0
        return True


def check_runs_on(processor: Processor, species: Species) -> None:
    if processor.is_gpu and not species.routine.runs_on_gpu:
        raise TeemError(
            f"the routine {species.routine.name!r} of {species.name} doesn't run on a GPU; "
            'use routine = "flocking" or "schooling", or device = "cpu"'
        )
    own = species.by_kind().values() if processor.is_gpu else ()
    for name, behavior in (item for each in own for item in each.all_behaviors.items()):
        if not behavior.runs_on_gpu:
            raise TeemError(
                f"the behavior {name!r} of {species.name} doesn't run on a GPU; "
                'leave it out, or use device = "cpu"'
            )


def check_room(species: Species, count: int) -> None:
    if count * species.neighbors.width > MOST_NEIGHBOR_SLOTS:
        raise TeemError(
            f"{count:,} animals with {species.neighbors.width} neighbors each exceed the limit of "
            f"{MOST_NEIGHBOR_SLOTS:,} in all; lower neighbors.count or neighbors.most"
        )
