"""The first state of new animals."""

import math
from typing import Any

import numpy as np

from teem.behaviors.stay_home import HAS_HOME, HOME
from teem.engine.random import stream, uniform
from teem.habitat.ground import AIR, NO_GROUND
from teem.habitat.queries import water_columns
from teem.habitat.space import Space
from teem.habitat.state import HabitatState
from teem.habitat.tiled_terrain import Tile
from teem.settings import MAX_COORDINATE_M, SettingError
from teem.simulation.groups.state import GroupState
from teem.simulation.spawning.place_finder import PlaceFinder
from teem.simulation.spawning.placement import MOST_ANIMALS, Placement, rows_of
from teem.simulation.spawning.population import Population, Sites

# A cluster starts heading one way, to within this angle.
_HEADING_SCATTER = math.radians(15)
_FASTEST_START = 1e5


class Newcomers:
    """Makes the columns of animals that are about to be added. It raises before anything has changed."""

    def __init__(
        self, group: GroupState, habitat: HabitatState, space: Space, seed: int, first_id: int, room: int
    ) -> None:
        self._group, self._habitat, self._space = group, habitat, space
        self._seed, self._first_id, self._room = seed, first_id, room
        self._place_finder = PlaceFinder(group, habitat, space)
        self.placing = self._place_finder.placing
        self._population = Population(group, habitat, space, self._place_finder, seed)

    def as_asked(self, placement: Placement, positions: Any, velocities: Any) -> dict[str, np.ndarray]:
        sites = self._sites(placement) if positions is None else self._given(placement, positions)
        if velocities is not None:
            velocities = rows_of(velocities, "velocities", len(sites.places), _FASTEST_START)
            velocities = np.column_stack([velocities, np.zeros(len(velocities))])[:, :3]
            if self._space.is_flat and velocities[:, 2].any():
                raise SettingError("z should be 0 in a 2D world", ("velocities",))
        return self._columns(sites, velocities)

    def at_places(self, places: np.ndarray) -> dict[str, np.ndarray]:
        return self._columns(Sites(places, places[:, :2], self._ids(len(places))), None)

    def sites_on(self, tile: Tile) -> Sites:
        return self._population.on_tile(tile)

    def on_tile(self, tile: Tile, sites: Sites) -> dict[str, np.ndarray] | None:
        """The tile's animals, less as many as are still alive from its last time."""
        if len(sites.places):
            born = self._group.table["birthplace"]
            alive = np.count_nonzero((born[:, 0] == tile.key[0]) & (born[:, 1] == tile.key[1]))
            sites = Sites(*(each[alive : alive + self._room] for each in sites))
        return self._columns(sites, None) | {"birthplace": np.array(tile.key)} if len(sites.places) else None

    def _ids(self, count: int) -> np.ndarray:
        if count > self._room:
            raise SettingError(
                f"{count:,} more would pass the limit of {MOST_ANIMALS:,} animals a world; add fewer",
                ("count",),
            )
        return np.arange(self._first_id, self._first_id + count)

    def _given(self, placement: Placement, positions: Any) -> Sites:
        if placement.at is not None or placement.radius is not None:
            raise SettingError("give either positions, or at and radius, not both")
        places = self._place_finder.settled(
            rows_of(positions, "positions", placement.count, MAX_COORDINATE_M), "positions"
        )
        return Sites(places, places[:, :2], np.full(len(self._ids(len(places))), self._first_id))

    def _sites(self, placement: Placement) -> Sites:
        is_placed = placement.at is not None or placement.radius is not None
        if placement.count is None and is_placed:
            raise SettingError("is required with `at` or `radius`", ("count",))
        ids = self._ids(self._population.count_by_density() if placement.count is None else placement.count)
        if not len(ids):
            return Sites(np.empty((0, 3)), np.empty((0, 2)), ids)
        if placement.count is None or not (is_placed or self._group.species.spawn.together):
            return self._population.in_clusters(ids)
        at, radius = placement.at or self._population.best_spot(), placement.radius
        radius = self._place_finder.roomy_radius(len(ids), is_ball=len(at) == 3) if radius is None else radius
        places = self._place_finder.around(at, radius, stream(self._seed, "place"), ids)
        return Sites(places, np.tile(at[:2], (len(ids), 1)), np.full(len(ids), self._first_id))

    def _columns(self, sites: Sites, velocities: np.ndarray | None) -> dict[str, np.ndarray]:
        group, ids = self._group, self._ids(len(sites.places))
        traits, zeros = group.traits.columns(ids), np.zeros(len(ids))
        angles = uniform(stream(self._seed, "course"), sites.clusters)[:, 0] * math.tau
        angles += _HEADING_SCATTER * group.traits.variation("heading", ids)
        if velocities is None:
            speeds = (
                np.array([each.scaled.flight.speed for each in group.cohorts])[traits["cohort"]]
                * traits["pace"]
            )
            velocities = np.column_stack([np.cos(angles) * speeds, np.sin(angles) * speeds, zeros])
        else:
            angles = np.where(
                velocities[:, :2].any(axis=1), np.arctan2(velocities[:, 1], velocities[:, 0]), angles
            )
        pitch = velocities[:, 2] / np.maximum(np.linalg.norm(velocities, axis=1), 1e-9)
        phase = (group.traits.variation("phase", ids) + 1) * 0.4999
        posture = np.column_stack([np.cos(angles), np.sin(angles), pitch, zeros, phase, zeros + 1])
        state = {
            "position": sites.places,
            "velocity": velocities,
            "posture": posture,
            "last_posture": posture,
        }
        home = {HOME: np.column_stack([sites.homes, zeros]), HAS_HOME: zeros + 1}
        return {"id": ids, "ground": self._ground(sites.places), **state, **traits, **home}

    def _ground(self, places: np.ndarray) -> np.ndarray:
        ground = self._space.ground
        if ground.medium != AIR:
            return np.maximum(water_columns(ground, places)[0], NO_GROUND)
        if ground.exists:
            return self._habitat.surface(places)
        floor = np.full(len(places), ground.grid.values[0])
        return np.maximum(floor, self._habitat.surface(places)) if ground.has_water else floor
