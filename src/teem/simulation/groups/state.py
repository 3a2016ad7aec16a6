"""A group as Python has it: what compiled code keeps, and the `Species` that was made into."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.behaviors.base import Behavior
from teem.engine.processor import Processor
from teem.engine.random import stream, uniform
from teem.engine.runtime.documents import Node, kept_node
from teem.engine.runtime.heap import Heap
from teem.errors import unknown
from teem.habitat.landmarks import spot_from
from teem.habitat.tiles import Key
from teem.settings import SettingError, scaled
from teem.simulation.environment import Environment
from teem.simulation.groups.checks import check_runs_on
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.modes import Switch
from teem.simulation.groups.posing import write_velocities
from teem.simulation.groups.profiles import cohort_species, species_document
from teem.species.kinds import mix_of, patterns_as_kinds
from teem.species.moving import locomotion_of
from teem.species.species import CLUSTER_MODE, USUAL_MODE, Species


class Authored:
    """A species, and what Python needs to know of its cohorts and kinds."""

    def __init__(self, species: Species) -> None:
        owns, numbers = cohort_species(species)
        self.species, self.scaled, self.cohorts = (
            species,
            scaled(species, species.scale),
            [Cohort(each) for each in owns],
        )
        self.mix = mix_of(
            dict(species.kinds) or patterns_as_kinds(species.name, species.bodies), species.body
        )
        self.document = species_document(species, owns, numbers, self.mix)

    def node_in(self, heap: Heap) -> Node:
        return kept_node(heap, self.document)  # type: ignore[arg-type]


class GroupState(GroupData):
    def __init__(
        self,
        heap: Heap,
        name: str,
        species: Species,
        environment: Environment,
        processor: Processor,
        *,
        lives_on_tiles: bool = False,
    ) -> None:
        check_runs_on(processor, species)
        self.adopt(authored := Authored(species))
        super().__init__(heap, name, authored.node_in(heap), environment, processor, lives_on_tiles)
        self.settled_tiles: set[Key] | None = set() if lives_on_tiles else None
        """For a group that comes with the tiles, the loaded ones that have had their animals."""
        self._seed = environment.settings.seed
        # The table's object keeps its NumPy views, but only for as long as something holds it.
        self._table = self.table

    def adopt(self, authored: Authored) -> None:
        """Show the species that compiled code has been given."""
        self.species, self.scaled, self.cohorts, self.mix = (
            authored.species,
            authored.scaled,
            authored.cohorts,
            authored.mix,
        )
        self.locomotion, self.state_names = locomotion_of(self.scaled), self.species.routine.state_names
        self.medium = self.locomotion.medium

    @property
    def behaviors(self) -> dict[str, Behavior]:
        return {name: each for cohort in self.cohorts[::-1] for name, each in cohort.behaviors.items()}

    @property
    def groups_named(self) -> set[str]:
        """The names of the groups that it follows or hunts."""
        own = [cohort.species for cohort in self.cohorts]
        watched = {
            name for species in own for each in species.behaviors.values() for name in each.groups_watched()
        }
        return watched.union(*(species.routine.groups_named() for species in own))

    @property
    def mode(self) -> str:
        return self.modes.switch.mode

    @property
    def mode_names(self) -> tuple[str, ...]:
        own = (name for cohort in self.cohorts for name in cohort.species.modes)
        return tuple(dict.fromkeys((USUAL_MODE, *own, CLUSTER_MODE)))

    def switch_mode(self, mode: Any, time: float, blend: float, around: Any) -> None:
        if not isinstance(mode, str) or mode not in self.mode_names:
            raise SettingError(
                f"{unknown('mode', mode, self.mode_names, lists=True)} (add one with modes={{…}})"
            )
        switch = Switch(blend=blend, around=around)
        self.set_mode(mode, time, switch.blend, spot_from(switch.around))

    def by_cohort(self, fact: Callable[[Cohort], Any], rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A fact of each row's own species."""
        return np.array([fact(cohort) for cohort in self.cohorts])[self.table.peek("cohort")[rows]]

    def variation(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        """A number from -1 to 1 for each animal, which is unrelated to its number for any other purpose."""
        return 2 * uniform(stream(self._seed, purpose), ids)[:, 0] - 1

    def velocities(self) -> np.ndarray:
        """The animals' velocities over the ground, in id order."""
        velocities = np.empty((len(self.table), 3), np.float32)
        write_velocities(self, velocities)
        return velocities

    def is_standing(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.tuning.stands[self.table["state"][rows]]

    def seat_offsets(self, rows: np.ndarray, perches: np.ndarray) -> np.ndarray:
        """The ways from their feet to their centers, when they have the perches of these ids."""
        return np.array(list(map(self.seats.of, rows.tolist(), perches.tolist()))).reshape(-1, 3)

    def append(self, columns: Mapping[str, np.ndarray]) -> None:
        self.table.append(columns)
        self.order.strays += len(columns["id"])
