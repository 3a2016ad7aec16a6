"""Drawing cities, a square of the map at a time."""

from typing import TYPE_CHECKING, Any

from teem.habitat.habitat import Habitat
from teem.render.quality import Quality

if TYPE_CHECKING:
    from teem.render.city.painter import CityPainter
    from teem.render.city.quarters import Quarters

_REACH_IN_PLANT_REACHES = 2.5


def city_painter(gl: Any, habitat: Habitat, quality: Quality) -> "CityPainter | None":
    """None for a world without cities, which then doesn't load their geometry library."""
    if habitat.land.site is None and habitat.endless_cities is None:
        return None
    from teem.render.city.painter import CityPainter

    defines = ("HAS_FINERY",) * quality.has_finery
    return CityPainter(gl, quarters_of(habitat), _REACH_IN_PLANT_REACHES * quality.plant_reach, defines)


def quarters_of(habitat: Habitat) -> "Quarters":
    from teem.render.city.endless import EndlessQuarters
    from teem.render.city.quarters import BoundedQuarters

    site, terrain = habitat.land.site, habitat.land.terrain
    if site and terrain:
        return BoundedQuarters(site, terrain)
    assert habitat.endless_cities is not None and habitat.tiles is not None
    return EndlessQuarters(habitat.endless_cities, habitat.tiles)
