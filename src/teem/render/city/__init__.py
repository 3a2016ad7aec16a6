"""Drawing cities, a square of the map at a time."""

from typing import TYPE_CHECKING, Any

from teem.habitat.habitat import Habitat
from teem.render.quality import Quality

if TYPE_CHECKING:
    from teem.render.city.painter import CityPainter

_REACH_IN_PLANT_REACHES = 2.5


def city_painter(gl: Any, habitat: Habitat, quality: Quality) -> "CityPainter | None":
    """None for a world without cities, which then doesn't load their geometry library."""
    site, terrain = habitat.land.site, habitat.land.terrain
    if site is None or terrain is None:
        return None
    from teem.render.city.painter import CityPainter
    from teem.render.city.quarters import BoundedQuarters

    quarters = BoundedQuarters(site, terrain)
    defines = ("HAS_FINERY",) * quality.has_finery
    return CityPainter(gl, quarters, _REACH_IN_PLANT_REACHES * quality.plant_reach, defines)
