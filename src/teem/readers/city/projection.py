"""From one coordinate system to another."""

import re
from collections.abc import Callable

import numpy as np

from teem.errors import TeemError
from teem.readers.georeference import WGS84_EPSG, Georeference

Move = Callable[[np.ndarray], np.ndarray]


def to_degrees(name: str) -> Move:
    """The function from the coordinate system that a GeoJSON file names to longitude and latitude."""
    code = re.search(r"EPSG\b.*?(\d{4,6})$", name, re.IGNORECASE)
    if code is None:
        raise TeemError(f"its coordinate system {name[:80]!r} is unknown; export it in WGS 84 (EPSG:4326)")
    return _transform(int(code[1]), WGS84_EPSG)


def between(city: Georeference, terrain: Georeference) -> Move | None:
    """The function from the city's meters to the terrain's, or None if the terrain names no system."""
    system = terrain.epsg or terrain.wkt
    if not terrain.degrees and system is None:
        return None
    project = np.asarray if terrain.degrees or system is None else _transform(WGS84_EPSG, system)
    return lambda places: (
        (project(places / city.meters_per_unit + city.center) - terrain.center) * terrain.meters_per_unit
    )


def _transform(source: int | str, target: int | str) -> Move:
    from teem.readers.crs import move_between, parts_of  # on use, since most maps are in degrees

    try:
        return move_between(parts_of(source)[0], parts_of(target)[0])
    except RuntimeError:
        unknown = str(target if source == WGS84_EPSG else source)[:80]
        raise TeemError(
            f"the coordinate system {unknown} is unknown; export it in WGS 84 (EPSG:4326)"
        ) from None
