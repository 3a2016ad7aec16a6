"""Choosing where a species lives, from its biomes, its density and its clusters."""

import math

import numpy as np

from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.random import random_share
from teem.engine.runtime.arrays import copy_into, part
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.text import refuse_setting, refuse_whole
from teem.engine.vectors import NOWHERE, Vec, absolute, get, highest, i64, length, lowest, put
from teem.habitat.biome_map import BiomeGrid, biome_names
from teem.habitat.ground import is_tiled
from teem.habitat.tile_directory import COLUMN, ROW
from teem.simulation.groups.data import GroupData
from teem.simulation.spawning.cells import (
    Cells,
    Layers,
    biomes_in,
    cell_size,
    layers_of,
    nearest_cell,
    nearest_cells,
    open_cells,
    rectangle_around,
    rectangle_of,
    suitable_cells,
    tile_layer,
    tile_rectangle,
)
from teem.simulation.spawning.needs import species_name
from teem.simulation.spawning.phrases import ALL_NAMES, Names
from teem.simulation.spawning.place_finder import (
    EVERYWHERE,
    MOST_TRIES,
    Area,
    PlaceFinder,
    Rectangle,
    chances,
    level_place,
    on_the_map,
)
from teem.simulation.spawning.request import MOST_ANIMALS, NO_COUNT

_M2_PER_KM2 = 1e6
# Tiles fill within a game's frame, so an animal that is hard to place there is left out.
_TRIES_ON_A_TILE = 3
_MOST_ROUNDS = 16


class Sites(Struct):
    """Where animals start, and the middle and the number of each one's cluster."""

    places: F64s
    homes: F64s
    clusters: I64s

    @native
    def __init__(self, heap: Heap, count: int) -> None:
        self.places, self.homes = heap.zeros(3 * count, np.float64), heap.zeros(3 * count, np.float64)
        self.clusters = heap.zeros(count, np.int64)

    def __len__(self) -> int:
        return len(self.clusters)

    def set(self, index: int, place: Vec, home: Vec, cluster: int) -> None:
        put(self.places, index, place)
        put(self.homes, index, level_place(home))
        self.clusters[index] = cluster

    @native
    def between(self, start: int, stop: int) -> "Sites":
        """A copy of some."""
        some = Sites(self.heap, max(min(stop, len(self)) - start, 0))
        for index in range(len(some)):
            source = start + index
            some.set(index, get(self.places, source), get(self.homes, source), self.clusters[source])
        return some


class Population(Struct):
    finder: PlaceFinder
    group: GroupData
    layers: Layers
    bounds: Rectangle
    middle: Vec

    @native
    def __init__(self, heap: Heap, finder: PlaceFinder, group: GroupData) -> None:
        """It is good until the end of the call."""
        space = finder.room.space
        self.finder, self.group, self.bounds = finder, group, rectangle_of(space.box)
        self.layers = layers_of(heap, space.ground, finder.biomes.cells)
        around = self.bounds if self.bounds.is_finite else rectangle_around(self.layers)
        self.middle = around.middle if around.is_finite else Vec(0.0, 0.0, 0.0)

    @native
    def best_spot(self) -> Vec:
        """The suitable place nearest the middle. Unless it is made for them, it is a place on the map."""
        finder, middle = self.finder, self.middle
        room, spot = finder.room, finder.placing.own_spot(finder.room)
        if not math.isnan(spot.x):
            return spot
        if finder.placing.has_best_cells:
            centers = self._cells(1, math.inf).centers
            candidates = self.heap.zeros(len(centers) + 3, np.float64)
            put(candidates, 0, middle)
            copy_into(part(candidates, 3, len(candidates)), centers)
            middle = nearest_cell(self._unblocked(finder.placing.best_cells(room, candidates)), middle)
        elif room.space.is_flat and room.is_in_a_solid(middle):
            middle = nearest_cell(self._unblocked(self._open_cells(1).centers), middle)
        elif (finder.is_in_a_level and room.solid_top(middle) == -math.inf) or (
            room.space.ground.exists and not finder.is_suitable(middle)
        ):
            middle = nearest_cell(self._cells(1, 0.0).centers, middle)
        return on_the_map(middle)

    @native
    def _unblocked(self, centers: F64s) -> F64s:
        """In 2D, the cells that aren't in or right beside a solid, if there are any."""
        room, count = self.finder.room, 0
        for index in range(len(centers) // 3 if room.space.is_flat else 0):
            if room.is_clear(get(centers, index), 2 * room.needs.usual_radius):
                put(centers, count, get(centers, index))
                count += 1
        return part(centers, 0, 3 * count) if count else centers

    @native
    def count_by_density(self) -> int:
        count = self._cells(NO_COUNT, math.inf).area * self.group.tuning.lead.spawn.density / _M2_PER_KM2
        return max(1, int(min(np.rint(count), 2.0**62)))

    @native
    def in_clusters(self, first_id: int, count: int) -> Sites:
        """Sites at the species' density around the middle, or denser if the suitable ground runs out."""
        finder, seed, spawn = self.finder, self.group.seed, self.group.tuning.lead.spawn
        wanted = count * _M2_PER_KM2 / spawn.density
        cells = self._cells(count, wanted)
        needed = max(np.ceil(wanted / (cells.size.x * cells.size.y)), 1.0)
        if needed < cells.number:
            cells = nearest_cells(self.heap, cells, self.middle, int(needed))
        sites, reachability = Sites(self.heap, count), finder.reachability(NOWHERE)
        home_key, place_key = seed.stream("cluster"), seed.stream("place")
        radius, size = cluster_radius(finder, self.group), max(spawn.cluster, 1)
        for index in range(count):
            cluster, place, attempt = first_id + index // size * size, NOWHERE, 0
            while math.isnan(place.x):
                if attempt == _MOST_ROUNDS:
                    refuse_whole("there is no room in the biomes that suit it; give it a place with `at`")
                home = cells.place_by(chances(home_key, cluster, attempt))
                area = Area(on_the_map(home), radius, finder.room.space.ground.exists, EVERYWHERE, False)
                place, attempt = (
                    finder.find(area, place_key, first_id + index, reachability, MOST_TRIES),
                    attempt + 1,
                )
                sites.set(index, place, home, cluster)
        return sites

    @native
    def _cells(self, count: int, wanted: float) -> Cells:
        """Habitable cells for `count` animals: more than `wanted` m² nearest the middle, or else all."""
        finder, layers, room = self.finder, self.layers, self.finder.room
        # The level ground of an overhead view has no biomes.
        if not (room.space.ground.exists and (len(layers) or is_tiled(room.space.ground))):
            cells = self._open_cells(count)
            return Cells(finder.placing.habitable(room, cells.centers, True), cells.size)
        if not len(layers):
            refuse_whole("no ground is loaded; add a chunk first")
        around, size = rectangle_around(layers), cell_size(layers[0])
        farthest = length(highest(absolute(around.low - self.middle), absolute(around.high - self.middle)))
        reach = math.sqrt(wanted) + length(size)
        while True:
            are_all = not reach < farthest
            cells = suitable_cells(self.heap, layers, finder.biomes.suits, self.bounds, self.middle, reach)
            if are_all and not cells.number:
                self._refuse_biomes()
            cells = Cells(finder.placing.habitable(room, cells.centers, are_all), size)
            if are_all or cells.area > wanted + size.x * size.y:
                return cells
            reach *= 2

    @native
    def _refuse_biomes(self) -> None:
        has_tiles, own = is_tiled(self.finder.room.space.ground), node_of(self.group.tuning.lead.spawn.biomes)
        where = "the loaded tiles have" if has_tiles else "this map has"
        first_cure, present = "leave out count, " if has_tiles else "", biomes_in(self.layers)
        refuse_whole(
            f"a {species_name(self.group)} lives in {Names(own, ALL_NAMES, ', ')}, and {where} only "
            f"{Names(biome_names(), present, ', ')}; {first_cure}{self.finder.placing.biome_advice}"
        )

    @native
    def _open_cells(self, count: int) -> Cells:
        low, high = self.finder.placing.extent(self.finder.room, self.bounds.low, self.bounds.high)
        if not Rectangle(low, high).is_finite:
            if count == NO_COUNT:
                refuse_setting("count", "is required where there is neither a terrain nor bounds")
            half = math.sqrt(count * _M2_PER_KM2 / self.group.tuning.lead.spawn.density) / 2
            low, high = Vec(-half, -half, 0.0), Vec(half, half, 0.0)
        return open_cells(self.heap, Rectangle(low, high))


@native
def tile_sites(finder: PlaceFinder, group: GroupData, entry: int) -> Sites:
    """Those of the tile at an entry of the directory. They depend only on the seed, the name and the tile."""
    heap, ground, spawn = group.heap, finder.room.space.ground, group.tuning.lead.spawn
    key = group.seed.stream(
        f"{group.name} on ({ground.directory[entry + COLUMN]}, {ground.directory[entry + ROW]})"
    )
    tile, size = tile_rectangle(ground, entry), max(spawn.cluster, 1)
    cells = _cells_on(finder, entry)
    expected = min(cells.area * spawn.density / _M2_PER_KM2, float(MOST_ANIMALS)) / size
    clusters, count = int(expected + random_share(key, -1, 0, 0)), 0
    sites, reachability = Sites(heap, clusters * size), finder.reachability(NOWHERE)
    radius = cluster_radius(finder, group)
    inset = Vec(1.0, 1.0, 0.0) * min(radius, (tile.high.x - tile.low.x) / 2)
    for cluster in range(clusters):
        home = lowest(
            highest(cells.place_by(chances(key, -2 - cluster, 0)), tile.low + inset), tile.high - inset
        )
        for member in range(cluster * size, (cluster + 1) * size):
            area = Area(on_the_map(home), radius, True, tile, False)
            place = finder.find(area, key, member, reachability, _TRIES_ON_A_TILE)
            if not math.isnan(place.x):
                sites.set(count, place, home, cluster + i64(key >> np.uint64(2)))
                count += 1
    return sites.between(0, count)


@native
def _cells_on(finder: PlaceFinder, entry: int) -> Cells:
    """Of the cells that two tiles share, each belongs to one."""
    space, layers, count = finder.room.space, finder.heap.scratch(1, BiomeGrid), 0
    layers[0], tile = tile_layer(space.ground, entry), tile_rectangle(space.ground, entry)
    centers, size = suitable_cells(
        finder.heap, layers, finder.biomes.suits, rectangle_of(space.box), tile.middle, math.inf
    )
    for index in range(len(centers) // 3):
        if tile.holds(get(centers, index) + size * 0.25):
            put(centers, count, get(centers, index))
            count += 1
    return Cells(part(centers, 0, 3 * count), size)


@native
def cluster_radius(finder: PlaceFinder, group: GroupData) -> float:
    spawn = group.tuning.lead.spawn
    given = spawn.cluster_radius
    if given is None:
        return finder.roomy_radius(spawn.cluster, False)
    return given
