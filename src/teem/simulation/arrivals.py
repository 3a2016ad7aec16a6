"""Adding groups and animals to a world, which may first have tiles to load."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from teem.engine.processor import Processor
from teem.simulation.environment import Environment
from teem.simulation.groups.checks import check_room, check_watched
from teem.simulation.groups.roster import Groups, check_group_count
from teem.simulation.groups.state import GroupState
from teem.simulation.registry import Registry, free_name
from teem.simulation.spawning.place_finder import placing_of
from teem.simulation.spawning.placement import Placement
from teem.simulation.spawning.seating import warn_of_misspelled_kinds
from teem.simulation.spawning.spawner import Spawner
from teem.simulation.streaming import Streamer
from teem.species.species import Species

# A group that comes with the tiles has room for this many times its first number, as growing takes time.
_ROOM_ON_TILES = 3


@dataclass(frozen=True)
class Arrivals:
    environment: Environment
    processor: Processor
    groups: Groups
    registry: Registry
    spawner: Spawner
    streamer: Streamer | None

    def add_group(
        self, name: Any, species: Species, placement: Placement, positions: Any, velocities: Any
    ) -> GroupState:
        environment, groups, habitat = self.environment, self.groups, self.environment.habitat
        name = free_name("group", name, groups)
        check_group_count(len(groups) + 1)
        check_watched(species, [*groups, name])
        self.registry.check_followed(species)
        warn_of_misspelled_kinds(habitat.perches, species)
        is_unplaced = placement == Placement() and positions is None and velocities is None
        on_tiles = self.streamer is not None and is_unplaced
        group = GroupState(name, species, environment.settings.seed, self.processor, lives_on_tiles=on_tiles)
        placing_of(group, habitat, environment.region(group.medium).space).check_habitat(species.name)
        if len(habitat.solids):
            group.notice_solids()
        if on_tiles and self.streamer and habitat.tiles:
            self.streamer.catch_up()
            self.streamer.settle([group], sorted(habitat.tiles.tiles))
            group.table.reserve(_ROOM_ON_TILES * len(group.table))
        else:
            self.add_animals(group, placement, positions, velocities)
        groups.add(group)
        group.notice_flow(environment.has_flow(group.medium))
        return group

    def add_animals(
        self, group: GroupState, placement: Placement, positions: Any, velocities: Any
    ) -> np.ndarray:
        check_room(group.species, len(group.table) + (placement.count or 0))
        if self.streamer:
            self.streamer.catch_up()
        return self.spawner.spawn(group, placement, positions, velocities)
