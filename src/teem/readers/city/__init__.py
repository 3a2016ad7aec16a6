"""Real cities, from OpenStreetMap files and GeoJSON."""

import bz2
import gzip
import itertools
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import shapely

from teem.city_plan import CityPlan
from teem.errors import TeemError
from teem.readers.city.bridges import is_bridge
from teem.readers.city.buildings import above_ground, buildings_of, is_building
from teem.readers.city.elements import from_overpass, from_pbf, from_xml
from teem.readers.city.features import Feature, Map
from teem.readers.city.geojson import parsed, read_geojson
from teem.readers.city.osm import read_osm
from teem.readers.city.pbf import block_sizes
from teem.readers.city.surroundings import add_surroundings, is_furniture, is_surrounding
from teem.readers.georeference import WGS84_EPSG, Georeference, locate
from teem.readers.text import decoded

MAX_BYTES = 256 * 2**20
MAX_WIDTH_M = 20_000.0
MAX_BUILDINGS = 100_000

_MARGIN_M = 40.0
_BRIDGE_REACH_M, _BRIDGE_MARGIN_M = 300.0, 10.0
_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open}
_PBF_HEADER = b"OSMHeader"


class MappedCity(NamedTuple):
    plan: CityPlan
    """The city's plan, centered on the origin."""
    georeference: Georeference
    skipped: Counter[str]


def read_city(path: Path) -> MappedCity:
    found = _read(path)
    features = [each for each in above_ground(found.features) if is_building(each) or is_surrounding(each)]
    # Streets and rivers run on far past the area that was exported, so they don't say where the city ends.
    core = [each for each in features if is_building(each) or is_furniture(each)]
    core = core or [each for each in features if not {"highway", "railway"} & each.tags.keys()]
    core = core or [each for each in features if is_bridge(each.tags)]
    if not core:
        raise _nothing_usable(found)
    if sum(map(is_building, core)) > MAX_BUILDINGS:
        raise TeemError(f"has more than {MAX_BUILDINGS:,} buildings; export a smaller area")
    place, size = _place_of(shapely.get_coordinates([each.shape for each in core]))
    shapes = shapely.transform([each.shape for each in features], lambda degrees: _in_meters(degrees, place))
    features = [Feature(each.tags, shape) for each, shape in zip(features, shapes, strict=True)]
    # A bridge nearby is taken in whole, but a long viaduct doesn't move the city's middle or its edge.
    reaches = (
        np.abs(shapely.bounds([each.shape for each in features if is_bridge(each.tags)]))
        .reshape(-1, 2, 2)
        .max(axis=1)
    )
    near = reaches[(reaches < size / 2 + _BRIDGE_REACH_M).all(axis=1)]
    east, north = np.max([size / 2 + _MARGIN_M, *(near + _BRIDGE_MARGIN_M)], axis=0)
    plan = CityPlan((-east, -north, east, north), credit=found.credit)
    plan.buildings = buildings_of(list(filter(is_building, features)), found.skipped)
    add_surroundings(plan, list(filter(is_surrounding, features)), found.skipped)
    solids = plan.buildings or plan.props or plan.barriers or plan.power_lines or plan.plants or plan.helipads
    if not (solids or plan.bridges or plan.outlines("park", "plaza")):
        raise _nothing_usable(found)
    return MappedCity(plan, place, found.skipped)


def _read(path: Path) -> Map:
    """Read a map in the format that its content shows, whatever its name."""
    data = _unpacked(path)
    if _PBF_HEADER in data[:32]:
        for total in itertools.accumulate(block_sizes(data)):
            _check_size(total)
        return read_osm(from_pbf(data))
    text = decoded(data)
    first = text[:4096].lstrip(" \t\r\n\x1e")[:1]
    if first == "<":
        return read_osm(from_xml(text.lstrip()))
    if first in ("{", "["):
        document = parsed(text)
        return read_osm(from_overpass(document)) if "elements" in document else read_geojson(document)
    raise TeemError(
        f"{'is not a map' if first else 'is empty'}; expected .osm, .osm.pbf, GeoJSON or Overpass's JSON"
    )


def _unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            unpacker = _UNPACKERS.get(file.peek()[:2])
            data = (unpacker(file) if unpacker else file).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        if fault := getattr(error, "strerror", None):
            raise TeemError(f"can't be read ({fault}); check its permissions") from None
        raise TeemError(f"is not a whole OpenStreetMap file ({error}); export it again") from None
    _check_size(len(data))
    return data


def _check_size(count: int) -> None:
    if count > MAX_BYTES:
        raise TeemError(f"is over {MAX_BYTES // 2**20} MB when unpacked; export a smaller area")


def _place_of(degrees: np.ndarray) -> tuple[Georeference, np.ndarray]:
    """The middle of the points, and their extent in meters."""
    offsets = _wrapped(degrees - degrees[0])
    longitude, latitude = _wrapped(degrees[0] + (offsets.min(axis=0) + offsets.max(axis=0)) / 2).tolist()
    if abs(latitude) >= 89:
        raise TeemError("lies at a pole; check that its coordinates are longitude, then latitude")
    place = locate((longitude, latitude), None, epsg=WGS84_EPSG)
    size = np.ptp(offsets, axis=0) * place.meters_per_unit
    if size.max() > MAX_WIDTH_M:
        raise TeemError(
            f"spans {size[0] / 1000:,.0f} × {size[1] / 1000:,.0f} km, past the limit of "
            f"{MAX_WIDTH_M / 1000:g} km; export a smaller area, with longitude and latitude in degrees"
        )
    return place, size


def _in_meters(degrees: np.ndarray, place: Georeference) -> np.ndarray:
    return _wrapped(degrees - place.center) * place.meters_per_unit


def _wrapped(degrees: np.ndarray) -> np.ndarray:
    """The points with their longitudes brought within ±180°, for a city on the date line."""
    return degrees - np.round(degrees / 360) * (360, 0)


def _nothing_usable(found: Map) -> TeemError:
    skipped = "".join(f", and skipped {count:,} {why}" for why, count in found.skipped.items())
    return TeemError(
        f"has nothing usable: found no buildings, bridges, street furniture, trees or parks{skipped}; "
        "export an area that has some, with the nodes of its ways"
    )
