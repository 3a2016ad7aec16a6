"""Loading the tiles around the observer, a small piece of work at each tick."""

import math
from collections.abc import Iterator

import numpy as np

from teem.errors import TeemError
from teem.generators.plants import perches_of
from teem.habitat.solids import Solid, tree_of
from teem.habitat.tile_directory import MOST_TILES
from teem.habitat.tiles import Key
from teem.simulation.environment import Environment
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.registry import Registry
from teem.simulation.spawning.population import Sites
from teem.simulation.spawning.spawner import fill_tile, sites_on_tile

_PIECES_OF_WORK_PER_S = 60
# So many times as much is done while ground or animals are missing in view.
_HURRY = 4
# The observer's place is rounded to this share of a tile, so that the wanted tiles seldom change.
_ROUNDING = 0.25


class Streamer:
    def __init__(self, environment: Environment, groups: Groups, registry: Registry) -> None:
        terrain, settings = environment.habitat.tiles, environment.settings
        assert terrain is not None
        self._habitat, self._terrain, self._groups = environment.habitat, terrain, groups
        self._environment, self._registry, size = environment, registry, terrain.source.tile_size
        self._pieces_a_tick = math.ceil(_PIECES_OF_WORK_PER_S / settings.tick_rate)
        self._urgent = settings.view_distance / size + _ROUNDING
        self._load = settings.waking_distance / size + _ROUNDING
        self._unload = self._load + 1
        if not terrain.source.is_pushed and math.pi * (self._unload + 2) ** 2 > MOST_TILES:
            raise TeemError(
                f"more than {MOST_TILES:,} tiles would be loaded; raise tile_size, or lower view_distance"
            )
        self._center: tuple[int, int] | None = None
        self._distances: dict[Key, float] = {}
        """The distances, in tiles, of the tiles within the unload distance, nearest first."""
        self._is_idle = False
        self.job: tuple[Key, int] | None = None
        """The tile that is being made, and the steps that are done."""
        self._steps: Iterator[None] = iter(())
        self.has_sites = False
        """Whether the first half of settling a tile is done."""
        self._answer: tuple[object, Sites] | None = None

    def work(self, is_busy: bool, is_first: bool) -> bool:
        """Do a tick's share, and say whether there was any. A busy tick does only what is in plain view.

        Nobody is looking before the first tick, so that one waits for all of it.
        """
        self._look_around()
        has_worked = not self._is_idle
        if not self._is_idle:
            if is_first:
                self.catch_up()
            is_hurrying = self._hurry()
            has_worked = is_hurrying or not is_busy
            for _ in range(0 if is_hurrying or is_busy else self._pieces_a_tick):
                self._is_idle = not (
                    (self.has_sites and self._settle_one(self._unload))
                    or self._unload_one()
                    or self._settle_one(math.inf)
                    or self._load_step(self._load)
                )
        return has_worked

    def _hurry(self) -> bool:
        """Do a larger share of what is missing in view, as after a teleport, and say whether anything was."""
        pieces, most = 0, _HURRY * self._pieces_a_tick
        while pieces < most and (
            (len(self._terrain.tiles) > 2 * len(self._distances) and self._unload_one())
            or self._load_step(self._urgent)
            or self._settle_one(self._urgent)
        ):
            pieces += 1
        return pieces > 0

    def catch_up(self, *, wholly: bool = False) -> None:
        self._look_around()
        reach = self._load if wholly else self._urgent
        if self._missing(reach) is not None:
            while self._unload_one():
                pass
        while self._load_step(reach) or self._settle_one(reach):
            pass

    def settle(self, groups: list[GroupState], keys: list[Key]) -> None:
        for group in groups:
            for key in keys:
                if group.settled_tiles is not None and key not in group.settled_tiles:
                    sites = self._sites(group, key)
                    fill_tile(self._groups.roster, self._environment, group, *key, sites)
                    group.settled_tiles.add(key)

    def _sites(self, group: GroupState, key: Key) -> Sites:
        """A tile's sites are found at one tick and filled at the next, and anew if anything has changed."""
        tile, solids = self._terrain.tiles[key], self._habitat.solids
        question = group, group.rules_revision, tile, solids.revision, self._terrain.revision
        self._habitat.refresh()
        if self._answer is None or self._answer[0] != question:
            self._answer = question, sites_on_tile(self._environment, group, *key)
        return self._answer[-1]

    def unload(self, key: Key) -> None:
        """Unload a tile, and drop the animals over it."""
        for group in self._groups.values():
            self._clear(key, group)
        self._habitat.unload_tile(key)

    def _clear(self, key: Key, group: GroupState) -> bool:
        """Drop a group's animals over a tile, and say whether there were any."""
        rows = self._terrain.rows_over(key, group.table.peek("position"))
        if len(rows):
            self._groups.drop(group, rows[np.argsort(group.table["id"][rows])])
        if group.settled_tiles is not None:
            group.settled_tiles.discard(key)
        return len(rows) > 0

    def resume(self, key: Key, done: int) -> None:
        """Take up a job from a snapshot. Its steps so far changed nothing, so they are simply done again."""
        self.job, self._steps = (key, done), self._making(key)
        for _ in range(done):
            next(self._steps)

    def _look_around(self) -> None:
        step, place = self._terrain.source.tile_size * _ROUNDING, self._registry.observer or (0, 0)
        center = round(place[0] / step), round(place[1] / step)
        if center == self._center or self._terrain.source.is_pushed:
            return
        self._center, self._is_idle = center, False
        x, y = center[0] * _ROUNDING, center[1] * _ROUNDING
        columns, rows = (
            np.arange(math.floor(at - self._unload) - 1, math.ceil(at + self._unload) + 1) for at in (x, y)
        )
        across, along = (
            np.maximum(np.abs(keys + 0.5 - at) - 0.5, 0) for keys, at in ((columns, x), (rows, y))
        )
        distances = np.hypot(across[:, None], along)
        within = np.argwhere(distances <= self._unload)
        near = sorted((float(distances[i, j]), int(columns[i]), int(rows[j])) for i, j in within)
        self._distances = {(column, row): distance for distance, column, row in near}

    def _missing(self, reach: float) -> Key | None:
        return next(
            (
                key
                for key, distance in self._distances.items()
                if distance <= reach and key not in self._terrain.tiles
            ),
            None,
        )

    def _unload_one(self) -> bool:
        far = () if self._terrain.source.is_pushed else self._terrain.tiles.keys() - self._distances.keys()
        if far and not any(self._clear(min(far), group) for group in self._groups.values()):
            self._habitat.unload_tile(min(far))
        return bool(far)

    def _settle_one(self, reach: float) -> bool:
        for group in self._groups.values():
            if group.settled_tiles is not None:
                waiting = [
                    key
                    for key in self._terrain.tiles.keys() - group.settled_tiles
                    if self._distances.get(key, math.inf) <= reach
                ]
                if waiting:
                    key = min(waiting)
                    if self.has_sites or not len(self._sites(group, key)):
                        self.settle([group], [key])
                    self.has_sites = key not in group.settled_tiles
                    return True
        return False

    def _load_step(self, reach: float) -> bool:
        key = self._missing(reach)
        if key is None:
            return False
        if self.job is None or self._distances.get(self.job[0], math.inf) > self._load:
            self.job, self._steps = (key, 0), self._making(key)
        # If the host's function fails, the job starts over next time.
        (key, done), self.job = self.job, None
        if next(self._steps, True) is None:
            self.job = key, done + 1
        return True

    def _making(self, key: Key) -> Iterator[None]:
        habitat, cities = self._habitat, self._habitat.endless_cities
        tile = self._terrain.generated(key)
        yield
        stand = habitat.scattered_on(tile)
        if len(stand):
            yield
        if cities and cities.is_near(key):
            yield
            stand = cities.outside(stand, tile)
            yield
        solids: list[Solid] = []
        perches = []
        if len(stand):
            tree_of(stand)
            yield
            solids, perches = [stand], [perches_of(stand)]
        if cities and cities.plots_on(key):
            tile, district = yield from cities.build_tile(tile)
            solids, perches = solids + district.solids, [*perches, (district.perches, district.kinds)]
        habitat.load_tile(tile, solids, perches)
