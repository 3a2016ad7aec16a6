"""Drawing cities, a chunk of the map at a time."""

from typing import TYPE_CHECKING, Any

from teem.habitat.state import HabitatState
from teem.render.quality import Quality

if TYPE_CHECKING:
    from teem.render.city.chunks import CityChunks
    from teem.render.city.painter import CityPainter

_REACH_IN_PLANT_REACHES = 2.5


def city_painter(gl: Any, habitat: HabitatState, quality: Quality) -> "CityPainter | None":
    """A painter, or None for a world without cities, which then doesn't load their geometry library."""
    if habitat.land.site is None and habitat.endless_cities is None:
        return None
    from teem.render.city.painter import CityPainter

    defines = ("HAS_FINE_DETAIL",) * quality.has_fine_detail
    return CityPainter(gl, city_chunks_of(habitat), _REACH_IN_PLANT_REACHES * quality.plant_reach, defines)


def city_chunks_of(habitat: HabitatState) -> "CityChunks":
    from teem.render.city.chunks import BoundedCityChunks
    from teem.render.city.endless import EndlessCityChunks

    site, terrain = habitat.land.site, habitat.land.terrain
    if site and terrain:
        return BoundedCityChunks(site, terrain)
    assert habitat.endless_cities is not None and habitat.tiles is not None
    return EndlessCityChunks(habitat.endless_cities, habitat.tiles)
