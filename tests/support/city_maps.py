"""Small maps for tests, in meters around one place."""

import json

import numpy as np
import pyproj

import teem

HOME = (24.94, 60.17)
GEOD = pyproj.Geod(ellps="WGS84")


def degrees(x, y, home=HOME):
    return list(GEOD.fwd(*home, np.degrees(np.arctan2(x, y)), np.hypot(x, y))[:2])


def square(reach, x=0, y=0, home=HOME):
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
    return [degrees(x + reach * east, y + reach * north, home) for east, north in corners]


def feature(kind, coordinates, **tags):
    properties = {key.replace("__", ":"): value for key, value in tags.items()}
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": kind, "coordinates": coordinates},
    }


def house(reach=10, x=0, y=0, **tags):
    return feature("Polygon", [square(reach, x, y)], **{"building": "yes", **tags})


def osm(nodes, *elements):
    points = [f'<node id="{index}" lon="{lon:.7f}" lat="{lat:.7f}"/>' for index, (lon, lat) in nodes.items()]
    # Overpass puts the ways first.
    return f'<?xml version="1.0"?><osm version="0.6">{"".join((*elements, *points))}</osm>'


def way(index, nodes, **tags):
    refs = "".join(f'<nd ref="{node}"/>' for node in nodes)
    return f'<way id="{index}">{refs}{"".join(f"<tag k={k!r} v={v!r}/>" for k, v in tags.items())}</way>'


def box(west, south, east, north):
    return [
        degrees(*corner)
        for corner in ((west, south), (east, south), (east, north), (west, north), (west, south))
    ]


def line(*places, **tags):
    return feature("LineString", [degrees(*place) for place in places], **tags)


def city_of(folder, *features):
    (folder / "town.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return teem.City.from_file(folder / "town.geojson")
