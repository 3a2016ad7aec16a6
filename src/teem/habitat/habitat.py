"""The place that a world's animals live in, as users see it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.generators.biomes import BIOMES
from teem.habitat.biomes import Biomes
from teem.habitat.land import Land
from teem.habitat.layer import map_points
from teem.habitat.perch_search import NOBODY
from teem.habitat.perches import PerchTable
from teem.habitat.plants import Plants
from teem.habitat.queries import Contacts
from teem.habitat.shapes import Shape, TileMap
from teem.habitat.solids import checked_shapes
from teem.habitat.state import HabitatState
from teem.habitat.terrain import Terrain
from teem.habitat.tiled_terrain import EndlessTerrain
from teem.habitat.tiles import Tiles
from teem.habitat.water import Water
from teem.habitat.water_map import WaterMap
from teem.typos import checks_keywords

if TYPE_CHECKING:
    from teem.habitat.city.city import City


class Habitat:
    """The place. With nothing in it, it is open air. A world works on its own copy, `world.habitat`.

    Args:
        terrain: Bounded ground, or endless `Tiles`.
        city: It sits on the terrain, or else brings flat ground of its own.
        water: The sea and lakes. A generated landscape has its own.
        biomes: By default they come from height, slope and water.
        plants: Settings, or a switch. By default only generated landscapes have plants.
        solids: Shapes that stay where they are. Use `World.add_solid` for those that don't.
        tilemap: A 2D level. It is one more of the solids, and gives the default bounds.
        seed: Chooses the biomes' patches and the plants.
    """

    @checks_keywords
    def __init__(
        self,
        terrain: Terrain | Tiles | None = None,
        *,
        city: "City | None" = None,
        water: Water | None = None,
        biomes: Biomes | None = None,
        plants: Plants | bool | None = None,
        solids: Shape | Sequence[Shape] | None = (),
        tilemap: TileMap | None = None,
        seed: int = 0,
    ) -> None:
        solids = () if solids is None else solids
        if tilemap is not None:
            if not isinstance(tilemap, TileMap):
                raise TeemError(f"tilemap should be such as TileMap.from_file(…), not {tilemap!r}")
            solids = (tilemap, *checked_shapes(solids))
        own = water if tilemap is None else _with_lakes_of(tilemap, water)
        self._state = HabitatState(Land(terrain, own, biomes, plants, solids, seed, city))

    @property
    def terrain(self) -> Terrain | EndlessTerrain | None:
        return self._state.terrain

    @property
    def city(self) -> "City | None":
        site = self._state.land.site
        return site and site.city

    @property
    def tilemap(self) -> TileMap | None:
        return self._state.tilemap

    @cached_property
    def perches(self) -> "Perches":
        return Perches(self._state.perches)

    def triangles(self) -> np.ndarray:
        """All loaded solids but the terrain, as (n, 3, 3). Those of round solids lie just inside them."""
        return self._state.solids.triangles()

    @checks_keywords
    def sweep(self, starts: ArrayLike, ends: ArrayLike, radius: float = 0.0) -> Contacts:
        """Where spheres that move from `starts` to `ends` first touch a solid. A radius of 0 casts rays."""
        return self._state.sweep(starts, ends, radius)

    @checks_keywords
    def nearest(self, points: ArrayLike, reach: float = np.inf) -> Contacts:
        """The nearest point on any solid within `reach`."""
        return self._state.nearest(points, reach)

    def inside(self, points: ArrayLike) -> np.ndarray:
        """Whether each point is inside a solid."""
        return self._state.inside(points)

    def biome(self, xy: ArrayLike) -> np.ndarray:
        """The biomes' names at (n, 2) points. Where there is no ground, or none loaded, it is ""."""
        points = map_points(xy)
        indices = self._state.biome_indices(points.reshape(-1, 2))
        return np.array([*BIOMES, ""])[indices].reshape(points.shape[:-1])

    def surface(self, xy: ArrayLike) -> np.ndarray:
        """The height of the ground or the water over it: −inf for neither, and NaN on no loaded tile."""
        return self._state.surface(np.asarray(xy, float))


class Perches:
    """The perches that are loaded now. Its arrays are read-only, with a row a perch, in id order."""

    def __init__(self, table: PerchTable) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<Perches: {len(self):,}, {(self.holders != NOBODY).sum():,} held>"

    @property
    def ids(self) -> np.ndarray:
        """Each perch's int64 id, which is never reused."""
        return self._table.listed_ids

    @property
    def positions(self) -> np.ndarray:
        """Where the feet go on each perch, as (n, 3) in m."""
        return self._table.positions

    @property
    def kinds(self) -> np.ndarray:
        """The name of each perch's kind, such as "tree"."""
        return self._table.listed_kinds

    @property
    def holders(self) -> np.ndarray:
        """The id of the animal that has reserved each perch, or -1."""
        return self._table.listed_holders


def _with_lakes_of(tilemap: TileMap, water: Water | None) -> Water | WaterMap | None:
    if (lakes := tilemap._lakes) is None or not isinstance(water, Water | None):
        return water
    if water and water.lakes:
        raise TeemError(
            "water: the tile map has lakes already; draw these in Tiled too, or leave out its `water`"
        )
    return WaterMap(-np.inf if water is None or water.level is None else water.level, lakes)


def state_of(habitat: Habitat) -> HabitatState:
    return habitat._state


def habitat_showing(state: HabitatState) -> Habitat:
    habitat = Habitat.__new__(Habitat)
    habitat._state = state
    return habitat


def checked_habitat(habitat: Habitat) -> Habitat:
    if not isinstance(habitat, Habitat):
        raise TeemError(f"habitat should be a Habitat, such as Habitat(terrain=…), not {habitat!r}")
    return habitat
