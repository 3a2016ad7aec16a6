"""GeoJSON whose properties are OpenStreetMap's tags, or that holds plain footprints."""

import json
import re
from collections import Counter
from typing import Any

import numpy as np
import shapely

from teem.errors import TeemError
from teem.readers.city.buildings import has_building_tags
from teem.readers.city.features import BROKEN_SHAPES, OSM_CREDIT, Feature, Map, Tags
from teem.readers.city.projection import to_degrees

_MOST_CREDIT_CHARACTERS = 300
_CREDIT_KEYS = ("attribution", "copyright", "credit")
_LONGITUDE_AND_LATITUDE = re.compile(r"CRS:?84|\b4326$")
_OSM_IDS = {"@id", "osm_id", "osm_way_id", "osmid"}
# A polygon with any of these says what it is, and so is no plain footprint.
_KIND_KEYS = {
    *("aeroway", "amenity", "barrier", "boundary", "building", "highway", "landuse", "leisure"),
    *("natural", "place", "power", "railway", "water", "waterway"),
}
# This is how GDAL writes the tags that have no column.
_OTHER_TAG = re.compile(r'"([^"]+)"=>"((?:[^"\\]|\\.)*)"')


def read_geojson(document: dict[str, Any]) -> Map:
    skipped = Counter[str]()
    features = []
    for entry in _entries(document):
        shape = _shape_of(entry)
        if shape is None:
            skipped[BROKEN_SHAPES] += 1
            continue
        parts = (
            shapely.get_parts(shape) if shape.geom_type in ("GeometryCollection", "MultiPoint") else [shape]
        )
        tags = _tags_of(entry)
        features += [Feature(tags, part) for part in parts]
    features = _in_degrees(features, document.get("crs"))
    if not any(has_building_tags(each.tags) for each in features):
        features = [
            Feature(tags | {"building": "yes"}, shape)
            if shape.area > 0 and not _KIND_KEYS & tags.keys() and tags.get("man_made") != "bridge"
            else Feature(tags, shape)
            for tags, shape in features
        ]
    return Map(_without_duplicates(features), _credit(document, features), skipped)


def _without_duplicates(features: list[Feature]) -> list[Feature]:
    """Drop the areas that repeat a closed line, as osmium writes both. The line's tags tell what it is."""

    def key(tags: Tags, outline: shapely.Geometry) -> tuple[object, ...]:
        own = frozenset(tag for tag in tags.items() if not tag[0].startswith("@") and tag[0] != "id")
        return own, frozenset(map(tuple, shapely.get_coordinates(outline).tolist()))

    rings = {key(*each) for each in features if each.shape.geom_type == "LineString" and each.shape.is_closed}
    return [each for each in features if not (rings and each.shape.area and key(*each) in rings)]


def parsed(text: str) -> dict[str, Any]:
    try:
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" and not text.startswith("\x1e"):
                raise
            document = [json.loads(line.strip("\x1e")) for line in text.split("\n") if line.strip()]
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise TeemError(f"{place}: not valid JSON ({error.msg.lower()}); is it cut short?") from None
    except (RecursionError, ValueError):
        raise TeemError("a value is nested too deeply or has too many digits; export it again") from None
    return document if isinstance(document, dict) else {"features": document}


def _entries(document: dict[str, Any]) -> list[Any]:
    if isinstance(document.get("features"), list):
        return document["features"]
    if "geometry" in document:
        return [document]
    if "coordinates" in document or "geometries" in document:
        return [{"geometry": document}]
    raise TeemError("is JSON, but not GeoJSON: it has no list of features; export it as GeoJSON or .osm")


def _shape_of(entry: Any) -> shapely.Geometry | None:
    try:
        with np.errstate(invalid="ignore"):
            shape = shapely.force_2d(shapely.geometry.shape(entry["geometry"]))
    except (
        shapely.errors.ShapelyError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ):
        return None
    return None if shape.is_empty else shape


def _tags_of(entry: dict[str, Any]) -> Tags:
    properties = entry.get("properties")
    if not isinstance(properties, dict):
        return {}
    nested, others = properties.get("tags"), str(properties.get("other_tags", ""))
    pairs = {**dict(_OTHER_TAG.findall(others)), **(nested if isinstance(nested, dict) else {}), **properties}
    texts = {key.strip().lower(): str(value).strip() for key, value in pairs.items() if value is not None}
    return {key: {"True": "yes", "False": "no"}.get(text, text) for key, text in texts.items() if text}


def _in_degrees(features: list[Feature], crs: Any) -> list[Feature]:
    shapes = np.array([each.shape for each in features], object)
    properties = crs.get("properties") if isinstance(crs, dict) else None
    name = properties.get("name") if isinstance(properties, dict) else None
    if isinstance(name, str) and not _LONGITUDE_AND_LATITUDE.search(name):
        shapes = shapely.transform(shapes, to_degrees(name))
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    for row in np.flatnonzero(~(np.abs(points) <= (180, 90)).all(axis=1))[:1]:
        x, y = points[row]
        is_swapped = abs(x) <= 90 and abs(y) <= 180
        cure = "put the longitude first" if is_swapped else "export it in WGS 84 (EPSG:4326)"
        raise TeemError(
            f"feature {owners[row] + 1}: ({x:.10g}, {y:.10g}) can't be longitude and latitude; {cure}"
        )
    return [Feature(each.tags, shape) for each, shape in zip(features, shapes, strict=True)]


def _credit(document: dict[str, Any], features: list[Feature]) -> str | None:
    stated = next((document[key] for key in _CREDIT_KEYS if isinstance(document.get(key), str)), "")
    if "openstreetmap" in stated.lower() or (
        not stated and any(each.tags.keys() & _OSM_IDS for each in features)
    ):
        return OSM_CREDIT
    return " ".join(stated.split())[:_MOST_CREDIT_CHARACTERS] or None
