"""A city in its place on a bounded terrain."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from teem.city_plan import CityPlan
from teem.engine.runtime.incremental import finished
from teem.errors import TeemError
from teem.generators.stand import Stand
from teem.habitat.city.city import City
from teem.habitat.city.decks import with_decks
from teem.habitat.city.district import District, build_district
from teem.habitat.city.geometry import raised
from teem.habitat.city.grounds import own_ground, with_city_biomes, with_city_water, without_sloping_ponds
from teem.habitat.layer import Layer
from teem.habitat.terrain import Terrain
from teem.habitat.tiles import Tiles
from teem.habitat.water_map import WaterMap
from teem.readers.georeference import Georeference
from teem.settings import MAX_COORDINATE_M, SettingError

# Wild plants keep this far from the city, which is room for half a road and a crown.
_WILD_GAP_M = 12.0
_ON_THE_GROUND_M = 1e-3
_SKY_M = 300.0


class Site(NamedTuple):
    city: City
    plan: CityPlan
    """The city's plan in the world's coordinates."""
    district: District
    has_own_ground: bool

    def biomes_over(self, wild: Layer, terrain: Terrain, water: WaterMap) -> Layer:
        return with_city_biomes(wild, self.plan, terrain, water)

    def box(self, terrain: Terrain) -> np.ndarray:
        """The box around the city, which may reach past the terrain, and the air well above its skyline."""
        skyline = max(
            [0.0, *(each.top for each in self.plan.buildings), *(deck.top for deck in self.plan.decks)]
        )
        return raised(np.reshape(self.plan.extent, (2, 2)), terrain.bounds[:, 2] + (0, skyline + _SKY_M))

    def outside(self, stand: Stand) -> Stand:
        """The wild plants that are clear of the city."""
        if not len(stand):
            return stand
        places, is_clear = shapely.points(stand.position[:, :2]), np.ones(len(stand), bool)
        is_clear[shapely.STRtree(places).query(self.plan.shapes(), "dwithin", _WILD_GAP_M)[1]] = False
        return stand[is_clear]

    def to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Facts and arrays for a snapshot, of all but the solids."""
        city = self.city
        facts = {
            "source": city._source,
            "georeference": city._georeference and city._georeference.model_dump(mode="json"),
            "skipped": city._skipped,
            "has_own_ground": self.has_own_ground,
        }
        plan = np.frombuffer(city._plan.to_json().encode(), np.uint8)
        return facts, {"plan": plan, "perches": self.district.perches, "kinds": self.district.kinds}

    @classmethod
    def from_stored(
        cls, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray], solids: list[Any], terrain: Terrain
    ) -> Self:
        perches, kinds = arrays["perches"], arrays["kinds"]
        if perches.shape != (len(kinds), 3) or not (np.abs(perches) <= 2 * MAX_COORDINATE_M).all():
            raise ValueError("its city's perches don't fit")
        place = facts["georeference"] and Georeference(**facts["georeference"])
        city = City(CityPlan.from_json(arrays["plan"].tobytes()), facts["source"], place, facts["skipped"])
        has_own_ground = bool(facts["has_own_ground"])
        return cls(
            city, _plan_of(city, terrain, has_own_ground), District(solids, perches, kinds), has_own_ground
        )


def ground_for(city: object, terrain: Terrain | Tiles | None) -> Terrain:
    """The terrain, or without one the city's own."""
    if not isinstance(city, City | Site):
        raise TeemError(
            f'city should be such as City.generate("downtown") or City.from_file(…), not {city!r}'
        )
    if isinstance(terrain, Tiles):
        raise SettingError(
            "needs a bounded terrain, or none; endless ground has cities of its own", ("city",)
        )
    if isinstance(city, Site):
        assert terrain is not None, "its city has no ground"
        return terrain
    return terrain or own_ground(city._plan)


def build_site(
    city: City | Site, terrain: Terrain, water: WaterMap, seed: int, has_own_ground: bool
) -> tuple[Site, WaterMap]:
    """The built city, and the water with its ponds. A snapshot holds both ready-made."""
    if isinstance(city, Site):
        return city, water
    plan = _plan_of(city, terrain, has_own_ground)
    water = with_city_water(water, plan, terrain, has_own_ground)
    ground = level_ground if has_own_ground else terrain.height
    solids, perches, kinds = finished(build_district(plan, ground, seed))
    is_on_bank = (kinds == "plaza") & (perches[:, 2] - terrain.height(perches) > _ON_THE_GROUND_M)
    is_kept = (perches[:, 2] > water.level(perches)) & ~is_on_bank
    return Site(city, plan, District(solids, perches[is_kept], kinds[is_kept]), has_own_ground), water


def _plan_of(city: City, terrain: Terrain, has_own_ground: bool) -> CityPlan:
    if has_own_ground:
        return with_decks(city._plan, level_ground)
    return with_decks(without_sloping_ponds(city._plan_on(terrain), terrain), terrain.height)


def level_ground(places: np.ndarray) -> np.ndarray:
    return np.zeros(places.shape[:-1])
