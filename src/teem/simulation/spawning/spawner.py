"""Adding animals to a group."""

import contextlib
from typing import Any

import numpy as np

from teem.habitat.tiled_terrain import Tile
from teem.settings import SettingError
from teem.simulation.environment import Environment
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.registry import Registry
from teem.simulation.spawning.first_state import Newcomers
from teem.simulation.spawning.place_finder import PlaceFinder
from teem.simulation.spawning.placement import MOST_ANIMALS, Placement, Seating
from teem.simulation.spawning.population import Sites
from teem.simulation.spawning.seat_finder import SeatFinder, Seats, SeatSearch, perches_of
from teem.simulation.spawning.seating import check_seating, seat


class Spawner:
    def __init__(self, environment: Environment, groups: Groups, registry: Registry) -> None:
        self._environment, self._groups, self._registry = environment, groups, registry

    def spawn(self, group: GroupState, placement: Placement, positions: Any, velocities: Any) -> np.ndarray:
        """Return the newcomers' ids."""
        newcomers = self._newcomers(group)
        is_on_map = positions is None and velocities is None and len(placement.at or ()) < 3
        if newcomers.placing.needs_pads and is_on_map and placement.seated is None:
            # Without enough pads, they start in the air.
            with contextlib.suppress(SettingError):
                return self.spawn(group, Placement(**dict(placement) | {"seated": True}), None, None)
        if placement.seated is None:
            columns = newcomers.as_asked(placement, positions, velocities)
            self._finish(group, newcomers, columns, may_shift=positions is None)
        elif placement.count is None or positions is not None or velocities is not None:
            raise SettingError("needs a count, and goes with neither positions nor velocities", ("seated",))
        else:
            check_seating(placement.seated, group, newcomers.placing)
            seats = self._seats(group, placement, placement.seated, placement.count)
            columns = newcomers.at_places(seats.feet)
            self._finish(group, newcomers, columns, may_shift=False)
            seat(group, columns, seats, self._environment.space, self._environment.habitat.perches)
        self._groups.admit(group, columns)
        return columns["id"]

    def sites_on_tile(self, group: GroupState, tile: Tile) -> Sites:
        return self._newcomers(group).sites_on(tile)

    def spawn_on_tile(self, group: GroupState, tile: Tile, sites: Sites) -> None:
        newcomers = self._newcomers(group)
        if columns := newcomers.on_tile(tile, sites):
            self._finish(group, newcomers, columns, may_shift=True)
            self._groups.admit(group, columns)

    def _newcomers(self, group: GroupState) -> Newcomers:
        environment, groups = self._environment, self._groups
        environment.habitat.refresh()
        room = MOST_ANIMALS - sum(map(len, (group.table, *groups.tables_beside(group))))
        space = environment.region(group.medium).space
        return Newcomers(group, environment.habitat, space, environment.settings.seed, groups.next_id, room)

    def _finish(
        self, group: GroupState, newcomers: Newcomers, columns: dict[str, np.ndarray], *, may_shift: bool
    ) -> None:
        newcomers.placing.finish(columns, group.table, self._groups.tables_beside(group), may_shift)

    def _seats(self, group: GroupState, placement: Placement, seating: Seating, count: int) -> Seats:
        environment, first, among = self._environment, self._groups.next_id, None
        if placement.at is not None:
            PlaceFinder(group, environment.habitat, environment.space).check_on_the_map(
                np.array([placement.at[:2]], float)
            )
        if seating.on is not None:
            among = np.concatenate(
                [perches_of(name, environment.habitat, self._registry) for name in seating.on]
            )
        wanted = SeatSearch(seating.kinds, among, placement.at, placement.radius)
        rows, seats = SeatFinder(environment, self._groups, group, wanted).seats_for(
            np.arange(first, first + count)
        )
        if len(rows) < count:
            raise SettingError(
                f"only {len(rows):,} free perches suit, for {count:,} animals; "
                'lower the count, widen the radius, allow more kinds such as "ground", or add perches',
                ("seated",),
            )
        return seats.where(np.argsort(rows))
