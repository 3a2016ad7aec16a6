"""Choosing where a species lives, from its biomes, its density and its clusters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teem.engine.random import stream, uniform
from teem.generators.biomes import BIOMES, WATER
from teem.habitat.layer import Layer
from teem.habitat.space import Space
from teem.habitat.state import HabitatState
from teem.habitat.tiled_terrain import Tile
from teem.settings import SettingError
from teem.simulation.groups.state import GroupState
from teem.simulation.spawning.place_finder import Area, PlaceFinder

_M2_PER_KM2 = 1e6
# Tiles fill within a game's frame, so an animal that is hard to place there is left out.
_TRIES_ON_A_TILE = 3
_DAMP_M = 1e-3
_MOST_ROUNDS = 16
_CELLS_ACROSS_OPEN_SPACE = 64


class Sites(NamedTuple):
    """Where animals start, and the middle of each one's cluster."""

    places: np.ndarray
    homes: np.ndarray
    clusters: np.ndarray


class Population:
    def __init__(
        self, group: GroupState, habitat: HabitatState, space: Space, finder: PlaceFinder, seed: int
    ) -> None:
        self._group, self._habitat, self._space, self._place_finder, self._seed = (
            group,
            habitat,
            space,
            finder,
            seed,
        )
        self._placing = finder.placing
        self._spawn = group.scaled.spawn
        self._suits = np.array([name in self._spawn.biomes for name in (*BIOMES, "")])
        given = self._spawn.cluster_radius
        self._cluster_radius = finder.roomy_radius(self._spawn.cluster) if given is None else given

    def best_spot(self) -> tuple[float, ...]:
        """The suitable place nearest the middle."""
        middle = self._middle()
        spots = self._placing.best_spots(lambda: np.vstack([middle, self._all_cells(1)[0]]))
        if spots is not None:
            return _nearest(self._unblocked(spots), middle)
        if self._space.is_flat and len(self._habitat.solids) and self._habitat.inside([(*middle, 0)])[0]:
            cells = self._unblocked(self._open_cells(1)[0])
            return _nearest(cells, middle)
        if self._place_finder.is_in_a_level and np.isinf(self._placing.solid_tops(middle[None])[0]):
            return _nearest(self._all_cells(1)[0], middle)
        if self._habitat.terrain is None or self._is_suitable(middle[None])[0]:
            return tuple(middle)
        cells, _ = self._all_cells()
        return _nearest(cells, middle)

    def _unblocked(self, cells: np.ndarray) -> np.ndarray:
        """In 2D, the cells that aren't in or right beside a solid, if there are any."""
        if not (self._space.is_flat and len(self._habitat.solids)):
            return cells
        places = np.column_stack([cells[:, :2], np.zeros(len(cells))])
        is_free = ~self._habitat.inside(places) & np.isinf(
            self._habitat.nearest(places, 2 * self._group.scaled.radius).distance
        )
        return cells[is_free] if is_free.any() else cells

    def count_by_density(self) -> int:
        cells, size = self._all_cells()
        return max(1, round(len(cells) * size.prod() * self._spawn.density / _M2_PER_KM2))

    def in_clusters(self, ids: np.ndarray) -> Sites:
        """Sites at the species' density around the middle, or denser if the suitable ground runs out."""
        cells, size = self._all_cells(len(ids))
        needed = math.ceil(len(ids) * _M2_PER_KM2 / self._spawn.density / size.prod())
        if needed < len(cells):
            cells = cells[
                np.argsort(np.square(cells - self._middle()).sum(axis=1), kind="stable")[: max(needed, 1)]
            ]
        clusters = ids[np.arange(len(ids)) // self._spawn.cluster * self._spawn.cluster]
        places, homes, waiting = np.empty((len(ids), 3)), np.empty((len(ids), 2)), np.arange(len(ids))
        allows = None if self._habitat.terrain is None else self._is_suitable
        for attempt in range(_MOST_ROUNDS):
            homes[waiting] = _among(
                cells, size, uniform(stream(self._seed, "cluster"), clusters[waiting], attempt, 3)
            )
            area = Area(homes[waiting], self._cluster_radius, allows)
            places[waiting] = self._place_finder.in_open_air(area, stream(self._seed, "place"), ids[waiting])
            waiting = waiting[np.isnan(places[waiting, 0])]
            if not len(waiting):
                return Sites(places, homes, clusters)
        raise SettingError("there is no room in the biomes that suit it; give it a place with `at`")

    def on_tile(self, tile: Tile) -> Sites:
        """The tile's sites, which depend only on the seed, the group's name and the tile."""
        key, (low, high) = stream(self._seed, f"{self._group.name} on {tile.key}"), tile.rectangle
        cells, size = self._cells([tile.biome_layer])
        cells = cells[((low <= cells + size / 4) & (cells + size / 4 < high)).all(axis=1)]
        expected = len(cells) * size.prod() * self._spawn.density / _M2_PER_KM2 / self._spawn.cluster
        count = int(expected + uniform(key, np.array([-1]))[0, 0])
        if not count:
            return Sites(np.empty((0, 3)), np.empty((0, 2)), np.empty(0, np.int64))
        inset = np.minimum(self._cluster_radius, (high - low) / 2)
        centers = np.clip(
            _among(cells, size, uniform(key, -2 - np.arange(count), 0, 3)), low + inset, high - inset
        )
        clusters = np.repeat(np.arange(count), self._spawn.cluster)

        def allows(places: np.ndarray) -> np.ndarray:
            is_on_tile = ((low <= places[:, :2]) & (places[:, :2] < high)).all(axis=1)
            is_dry = tile.height(places[:, :2]) > tile.water_layer.at(places)
            return is_on_tile & self._suits[tile.biome_layer.at(places)] & (is_dry | self._suits[WATER])

        area = Area(centers[clusters], self._cluster_radius, allows)
        places = self._place_finder.in_open_air(area, key, np.arange(len(clusters)), _TRIES_ON_A_TILE)
        found = ~np.isnan(places[:, 0])
        return Sites(places[found], centers[clusters[found]], clusters[found] + int(key >> np.uint64(2)))

    def _is_suitable(self, places: np.ndarray) -> np.ndarray:
        suits, terrain = self._suits[self._habitat.biome_indices(places[:, :2])], self._habitat.terrain
        assert terrain is not None
        # A shore cuts through cells.
        return suits & (
            self._suits[WATER] | (terrain.height(places) > self._habitat.surface(places) - _DAMP_M)
        )

    def _rectangle(self) -> np.ndarray:
        """The bounds' corners on the map, which may be infinitely far."""
        low, high, period, seam = (np.array(corner[:2]) for corner in self._space.box)
        return np.where(np.isfinite(period), [seam, seam + period], [low, high])

    def _middle(self) -> np.ndarray:
        rectangle, terrain = self._rectangle(), self._habitat.terrain
        if np.isfinite(rectangle).all():
            return rectangle.mean(axis=0)
        return np.zeros(2) if terrain is None else terrain.bounds[:, :2].mean(axis=0)

    def _all_cells(self, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        if self._habitat.terrain is None:
            cells, size = self._open_cells(count)
            return self._placing.habitable(cells), size
        layers = self._habitat.biome_layers()
        if not layers:
            raise SettingError("no ground is loaded; add a chunk first")
        cells, size = self._cells(layers)
        if not len(cells):
            present = ", ".join(
                BIOMES[index]
                for index in sorted({int(index) for layer in layers for index in np.unique(layer.values)})
            )
            where, cure = "this map has", self._placing.biome_advice
            if self._habitat.tiles:
                where, cure = "the loaded tiles have", f"leave out count, {cure}"
            biomes = ", ".join(self._spawn.biomes)
            raise SettingError(
                f"a {self._group.species.name} lives in {biomes}, and {where} only {present}; {cure}"
            )
        return self._placing.habitable(cells), size

    def _open_cells(self, count: int | None) -> tuple[np.ndarray, np.ndarray]:
        rectangle = self._placing.extent(self._rectangle())
        if not np.isfinite(rectangle).all():
            if count is None:
                raise SettingError("is required where there is neither a terrain nor bounds", ("count",))
            rectangle = np.array([[-0.5] * 2, [0.5] * 2]) * math.sqrt(
                count * _M2_PER_KM2 / self._spawn.density
            )
        size = (rectangle[1] - rectangle[0]) / _CELLS_ACROSS_OPEN_SPACE
        return rectangle[0] + (
            np.indices((_CELLS_ACROSS_OPEN_SPACE,) * 2).reshape(2, -1).T + 0.5
        ) * size, size

    def _cells(self, layers: Sequence[Layer]) -> tuple[np.ndarray, np.ndarray]:
        """The centers of the suitable cells within the bounds, and their size."""
        # A layer of a few large cells is cut finer, so that the bounds and the middle can pick among them.
        split = np.maximum(_CELLS_ACROSS_OPEN_SPACE // 2 // np.array(layers[0].values.shape), 1)
        size, (low, high) = np.array(layers[0].cell) / split[::-1], self._rectangle()
        suitable = (
            self._suits[layer.values].repeat(split[0], axis=0).repeat(split[1], axis=1) for layer in layers
        )
        cells = np.concatenate(
            [
                layer.origin + (np.argwhere(each)[:, ::-1] + 0.5) * size
                for layer, each in zip(layers, suitable, strict=True)
            ]
        )
        return cells[((cells + size / 2 > low) & (cells - size / 2 < high)).all(axis=1)], size


def _nearest(cells: np.ndarray, point: np.ndarray) -> tuple[float, ...]:
    return tuple(cells[np.square(cells[:, :2] - point).sum(axis=1).argmin()])


def _among(cells: np.ndarray, size: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return cells[(chance[:, 2] * len(cells)).astype(np.intp)] + (chance[:, :2] - 0.5) * size
