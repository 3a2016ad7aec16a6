"""One world's solids, perches and tiles, as the simulation and the renderer use them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.processor import Processor
from teem.generators.biomes import BIOMES
from teem.generators.plants import Stand, perches_of, scatter
from teem.habitat import queries
from teem.habitat.found_perches import FoundPerches, View, perches_among, with_perches
from teem.habitat.land import Land
from teem.habitat.layer import Layer
from teem.habitat.perches import PerchTable
from teem.habitat.queries import Contacts
from teem.habitat.shapes import Mesh, TileMap, local_pieces
from teem.habitat.solids import Solid, Solids, box_around
from teem.habitat.terrain import Terrain
from teem.habitat.tiled_terrain import EndlessTerrain, Tile, TiledTerrain
from teem.habitat.tiles import Key
from teem.habitat.water_map import WaterMap

if TYPE_CHECKING:
    from teem.habitat.city.endless import EndlessCities

# Default bounds reach this far above the highest ground.
HEADROOM_M = 1000.0
# Without a terrain, bounds reach above the meshes by this share of their width, and are at least this roomy.
_MESH_HEADROOM_SHARE = 0.5
_LEAST_ROOM_M = 20.0
_THINNEST_LEVEL_M = 1.0
# The perches of a side view's fixed shapes take ids from here, and leave the low ones to added perches.
_FIRST_PLATFORM_PERCH = 2**50


class HabitatState:
    """The land, and what has been added, loaded or reserved on it. It starts with none of those."""

    def __init__(self, land: Land, view: View = None) -> None:
        self.land, self._view = land, view

    @cached_property
    def terrain(self) -> Terrain | EndlessTerrain | None:
        return EndlessTerrain(self.tiles) if self.tiles else self.land.terrain

    @property
    def tilemap(self) -> TileMap | None:
        return next((shape for shape in self.land.shapes if isinstance(shape, TileMap)), None)

    @property
    def water(self) -> WaterMap:
        return self.land.water

    @property
    def has_water(self) -> bool:
        """Whether there is any water. Endless generated country is taken to have some, somewhere."""
        return self.water != WaterMap() or bool(self.land.tiles and self.land.tiles.generator)

    @cached_property
    def tiles(self) -> TiledTerrain | None:
        land = self.land
        return None if land.tiles is None else TiledTerrain(land.tiles, land.water, land.seed)

    @cached_property
    def endless_cities(self) -> "EndlessCities | None":
        landscape = self.land.tiles and self.land.tiles.generator
        if self.tiles is None or not landscape or not landscape.city:
            return None
        from teem.habitat.city.endless import EndlessCities  # which loads a geometry library

        return EndlessCities(landscape, self.tiles, self.water)

    @cached_property
    def solids(self) -> Solids:
        solids = Solids()
        for shape in self.land.shapes:
            if len(local_pieces(shape).radii):  # a tile map may have nothing solid
                solids.add(shape)
        if len(self.land.stand):
            solids.add(self.land.stand)
        if self.land.site:
            for solid in self.land.site.district.solids:
                solids.add(solid)
        solids.changes.clear()
        return solids

    @cached_property
    def perches(self) -> PerchTable:
        perches = PerchTable()
        if len(self.land.stand):
            perches.add(*perches_of(self.land.stand))
        if self.land.site and len(self.land.site.district.perches):
            perches.add(self.land.site.district.perches, self.land.site.district.kinds)
        land, view = self.land, self._view
        if with_perches(land.shapes):
            perches.add_deferred(lambda: perches_among((), None, "top") if view else land.found_perches)
        if view == "side" and with_perches(
            shapes := [each for each in land.shapes if len(local_pieces(each).radii)], view
        ):
            next_id = perches.next_id
            perches.add_deferred(lambda: perches_among(shapes, None, view), _FIRST_PLATFORM_PERCH)
            perches.next_id = next_id
        return perches

    @cached_property
    def found(self) -> FoundPerches:
        return FoundPerches(self.perches, self.solids, self._view)

    def sweep(self, starts: ArrayLike, ends: ArrayLike, radius: float = 0.0) -> Contacts:
        return queries.swept(self.solids.bvh.current(), starts, ends, radius)

    def nearest(self, points: ArrayLike, reach: float = np.inf) -> Contacts:
        return queries.nearest(self.solids.bvh.current(), points, reach)

    def inside(self, points: ArrayLike) -> np.ndarray:
        return queries.enclosed(self.solids.bvh.current(), points)

    def biome_indices(self, xy: np.ndarray) -> np.ndarray:
        if self.land.biomes is not None:
            return self.land.biomes.at(xy)
        indices = np.full(len(xy), len(BIOMES), np.uint8)
        if self.tiles:
            for key, rows in self.tiles.rows_by_tile(xy):
                if key in self.tiles.tiles:
                    indices[rows] = self.tiles.tiles[key].biome_layer.at(xy[rows])
        return indices

    def biome_layers(self) -> list[Layer]:
        if self.tiles:
            return [self.tiles.tiles[key].biome_layer for key in sorted(self.tiles.tiles)]
        return [] if self.land.biomes is None else [self.land.biomes]

    def surface(self, xy: np.ndarray) -> np.ndarray:
        """The height of the ground or the water over it: −inf for neither, and NaN on no loaded tile."""
        water = self.water.level(xy)
        if self.tiles:
            return np.maximum(self.tiles.loaded_surface(xy), water)
        return water if self.land.terrain is None else np.maximum(self.land.terrain.height(xy), water)

    def extent(self) -> np.ndarray | None:
        """`[[x0, y0, z0], [x1, y1, z1]]` around the terrain, the meshes and the air above, or None."""
        if self.tiles:
            return None
        if maps := [shape.bounds for shape in self.land.shapes if isinstance(shape, TileMap)]:
            return box_around(maps)
        meshes = [shape.triangles().reshape(-1, 3) for shape in self.land.shapes if isinstance(shape, Mesh)]
        if self.land.terrain is not None:
            meshes += [self.land.site.box(self.land.terrain)] if self.land.site else []
            return box_around([self.land.terrain.bounds + np.array([[0, 0, 0], [0, 0, HEADROOM_M]]), *meshes])
        box = box_around(meshes)
        if box is None:
            return None
        size = box[1] - box[0]
        box[:, :2] += np.outer([-1, 1], (size[:2] < _THINNEST_LEVEL_M) * max(_LEAST_ROOM_M, size.max() / 2))
        box[1, 2] += max(_LEAST_ROOM_M, _MESH_HEADROOM_SHARE * size[:2].max())
        return box

    def plants_on(self, tile: Tile) -> Stand:
        """The wild plants and a city's, as the tile has them once it is loaded."""
        stand, cities = self.scattered_on(tile), self.endless_cities
        return Stand.joined([cities.outside(stand, tile), *cities.plants_on(tile)]) if cities else stand

    def scattered_on(self, tile: Tile) -> Stand:
        if self.land.planting is None:
            return Stand.joined([])
        return scatter(
            tile.rectangle,
            self.land.seed,
            self.land.planting,
            tile.height,
            tile.water_layer.at,
            tile.biome_layer.at,
        )

    def load_tile(
        self, tile: Tile, solids: Sequence[Solid], perches: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> None:
        assert self.tiles is not None
        self.tiles.add(tile)
        tile.solids += [self.solids.add(solid) for solid in solids]
        tile.perches += [self.perches.add(*batch) for batch in perches if len(batch[0])]
        tile.perches += self.found.add_tile(tile)

    def unload_tile(self, key: Key) -> None:
        assert self.tiles is not None
        tile = self.tiles.remove(key)
        for serial in tile.solids:
            self.solids.remove(serial)
        for first in tile.perches:
            self.perches.remove(first)

    def refresh(self) -> None:
        """Bring bound rules up to date with the solids and tiles."""
        self.solids.bvh.current()
        if self.tiles:
            self.tiles.ground()

    def upload_to(self, processor: Processor) -> None:
        """Bring the rules that run on a GPU up to date with the solids and tiles."""
        bvh = self.solids.bvh
        processor.follow_addresses(bvh.current(), bvh.builds, bvh.relocated)
        if self.tiles:
            processor.follow_addresses(
                self.tiles.ground().directory, self.tiles.revision, self.tiles.relocated
            )
