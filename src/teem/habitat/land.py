"""The part of a habitat that never changes, and that worlds share."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from teem.errors import TeemError
from teem.files import keeps_sources
from teem.generators.biomes import MEADOW
from teem.generators.plants import Planting, Stand, scatter
from teem.habitat.biomes import Biomes, biome_layer_of
from teem.habitat.found_perches import perches_among
from teem.habitat.ground import ground_of
from teem.habitat.layer import Layer
from teem.habitat.plants import Plants
from teem.habitat.shapes import Shape
from teem.habitat.solids import checked_shapes
from teem.habitat.terrain import Terrain
from teem.habitat.tiles import Tiles, TileSource
from teem.habitat.water import Water, water_map_of
from teem.habitat.water_map import WaterMap
from teem.settings import SettingError, Settings, setting

if TYPE_CHECKING:
    from teem.habitat.city.site import Site

# Unless `Plants.area` says where, plants grow within a square this wide about the middle of the map.
PLANTED_WIDTH_M = 2560.0


class _Seed(Settings):
    seed: int = setting(0, ge=-(2**63), lt=2**64)


class Land:
    """A habitat's fixed parts. Each argument may be settings, or their result as a snapshot holds it."""

    @keeps_sources
    def __init__(
        self, terrain: Any, water: Any, biomes: Any, plants: Any, solids: Any, seed: int, city: Any = None
    ) -> None:
        _check("terrain", terrain, Terrain | Tiles, "a Terrain, such as Terrain.from_file(…), or Tiles")
        _check("water", water, Water | WaterMap, "such as Water(level=0)")
        _check("biomes", biomes, Biomes | Layer, "such as Biomes(tree_line=1800)")
        _check("plants", plants, Planting | Stand | bool, "true, false, or such as Plants(density=0.5)")
        has_own_ground = city is not None and terrain is None
        if city is not None:
            # Only worlds with a city pay for loading its geometry library.
            from teem.habitat.city import site

            terrain = site.ground_for(city, terrain)
        self.terrain: Terrain | None = terrain if isinstance(terrain, Terrain) else None
        self.tiles: TileSource | None = terrain._source if isinstance(terrain, Tiles) else None
        self.shapes: tuple[Shape, ...] = checked_shapes(solids)
        self.seed = _Seed(seed=seed).seed
        own_water = (self.terrain and self.terrain._water) or WaterMap()
        self.water: WaterMap = (
            _joined(own_water, water_map_of(water, self.terrain))
            if isinstance(water, Water)
            else water or own_water
        )
        self.site: Site | None = None
        if city is not None:
            self.site, self.water = site.build_site(city, terrain, self.water, self.seed, has_own_ground)
        if has_own_ground and biomes is None:
            biomes = Layer(np.full((1, 1), MEADOW, np.uint8), (0, 0), (1, 1))
        if biomes is not None and self.terrain is None:
            raise SettingError("need a bounded terrain to lie on; add one, or leave them out", ("biomes",))
        if isinstance(biomes, Biomes):
            biomes = biome_layer_of(biomes, self.terrain, self.water, self.seed)
        self.given_biomes: Layer | None = biomes
        is_landscape = bool((self.terrain and self.terrain._biomes) or (self.tiles and self.tiles.generator))
        plants = is_landscape if plants is None else plants
        if plants is not False and terrain is None:
            raise SettingError("need a terrain to stand on; add one, or leave them out", ("plants",))
        self.planting: Planting | None = (
            Plants() if plants is True else plants if isinstance(plants, Planting) else None
        )
        self.stand: Stand = plants if isinstance(plants, Stand) else self._planted()

    @property
    def has_terrains_water(self) -> bool:
        """Whether the water is just a generated landscape's own, which is stored with the terrain."""
        return self.terrain is not None and self.water is self.terrain._water

    @cached_property
    def biomes(self) -> Layer | None:
        """The biomes of a bounded terrain, with the city's, which are worked out only if somebody asks."""
        if self.site is None or self.terrain is None or self.wild_biomes is None:
            return self.wild_biomes
        return self.site.biomes_over(self.wild_biomes, self.terrain, self.water)

    @cached_property
    def wild_biomes(self) -> Layer | None:
        """The biomes as they would be without the city."""
        if self.given_biomes is not None or self.terrain is None:
            return self.given_biomes
        if (
            self.terrain._biomes is not None
            and self.terrain._water is not None
            and self.water.sea <= self.terrain._water.sea
            and self.water.lakes is self.terrain._water.lakes
        ):
            return self.terrain._biomes
        return biome_layer_of(Biomes(), self.terrain, self.water, self.seed)

    @cached_property
    def found_perches(self) -> tuple[np.ndarray, np.ndarray]:
        """The places and kinds of the perches on the fixed shapes."""
        others = [*[self.stand] * (len(self.stand) > 0), *(self.site.district.solids if self.site else ())]
        return perches_among([*self.shapes, *others], ground_of(self.terrain, self.water))

    def _planted(self) -> Stand:
        if self.planting is None or self.terrain is None or self.biomes is None:
            return Stand.joined([])
        rectangle = self.terrain.bounds[:, :2]
        if self.planting.area is None:
            rectangle = np.clip(rectangle, -PLANTED_WIDTH_M / 2, PLANTED_WIDTH_M / 2)
        stand = scatter(
            rectangle, self.seed, self.planting, self.terrain.height, self.water.level, self.biomes.at
        )
        return self.site.outside(stand) if self.site else stand


def open_air() -> Land:
    return Land(terrain=None, water=None, biomes=None, plants=None, solids=(), seed=0)


def _joined(own: WaterMap, given: WaterMap) -> WaterMap:
    """A landscape keeps its own sea and lakes, unless others are given."""
    return WaterMap(given.sea if given.sea > -np.inf else own.sea, given.lakes or own.lakes)


def _check(name: str, value: object, kinds: Any, wanted: str) -> None:
    if value is not None and not isinstance(value, kinds):
        raise TeemError(f"{name} should be {wanted}, not {value!r}")
