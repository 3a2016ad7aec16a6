"""Things on a map, with OpenStreetMap's tags, and what their values mean."""

import re
from collections import Counter
from typing import NamedTuple

import shapely
from PIL import ImageColor

from teem.readers.georeference import FOOT_M

Tags = dict[str, str]

OSM_CREDIT = "© OpenStreetMap contributors"
MISSING_NODES, BROKEN_SHAPES = "with missing nodes", "with broken shapes"
BAD_HEIGHTS = "unreadable heights"

_NUMBER = r"(\d{1,9}(?:[.,]\d*)?|\.\d+)"
_METERS = re.compile(rf"{_NUMBER} ?(?:m\.?|meters?|metres?)?")
_FEET = re.compile(rf"{_NUMBER} ?(?:['’′]|ft\.?|feet|foot)(?: ?{_NUMBER} ?(?:[\"”″]|''|in\.?)?)?")  # noqa: RUF001
_SIGNED = re.compile(r"(?<!\d)-?\d{1,9}(?:[.,]\d+)?")
_INCHES_A_FOOT = 12


class Feature(NamedTuple):
    tags: Tags
    shape: shapely.Geometry


class Map(NamedTuple):
    features: list[Feature]
    """The map's features, in degrees of longitude and latitude."""
    credit: str | None
    skipped: Counter[str]


def length_of(text: str | None) -> float | None:
    """A length in m, from such as `12`, `12,5 m`, `40'` or `7'4"`. Of several, as in `3;5`, the greatest."""
    lengths = []
    for part in re.split(r";|(?<=\d) ?- ?", " ".join((text or "").lower().split())):
        if match := _METERS.fullmatch(part.strip(" ~")):
            lengths.append(_number(match[1]))
        elif match := _FEET.fullmatch(part.strip(" ~")):
            lengths.append((_number(match[1]) + _number(match[2] or "0") / _INCHES_A_FOOT) * FOOT_M)
    return max(lengths, default=None)


def length_within(text: str | None, least: float, most: float, usual: float) -> float:
    length = length_of(text)
    return length if length is not None and least <= length <= most else usual


def color_of(text: str | None, usual: str) -> str:
    """A tag's color, or else `usual`. It is toned down, since mappers write "red" for brick."""
    try:
        channels = ImageColor.getrgb((text or "").replace("_", "").replace(" ", ""))[:3]
    except ValueError:
        return usual
    gray = 0.5 * sum(channels) / 3 + 70
    return "#" + bytes(min(255, round(0.62 * channel + 0.38 * gray)) for channel in channels).hex()


def is_underground(tags: Tags) -> bool:
    is_tunnel = tags.get("tunnel", "no") not in ("no", "building_passage")
    return (
        is_tunnel
        or "underground" in (tags.get("location"), tags.get("parking"))
        or tags.get("indoor") == "yes"
    )


def layer_of(tags: Tags) -> float:
    return number_of(tags, "layer") or 0.0


def number_of(tags: Tags, key: str) -> float | None:
    """A tag's number, which may be negative. Of several, as in `-2;-1`, it is the greatest."""
    return max(map(_number, _SIGNED.findall(tags.get(key, ""))), default=None)


def polygons_of(shape: shapely.Geometry, least_area: float = 1.0) -> list[shapely.Polygon]:
    """Valid polygons from any shape. A closed line counts as an outline."""
    if shape.geom_type == "LineString" and shape.is_closed and shapely.get_num_points(shape) > 3:
        shape = shapely.Polygon(shape)
    if not shape.is_valid:
        shape = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    parts = [shape] if shape.geom_type == "Polygon" else shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if part.geom_type == "Polygon" and part.area >= least_area]


def lines_of(shape: shapely.Geometry) -> list[shapely.LineString]:
    """The lines of any shape. An area counts as its boundary."""
    shape = shape.boundary if shape.geom_type.endswith("Polygon") else shape
    parts = [shape] if shape.geom_type == "LineString" else shapely.get_parts(shape)
    return [part for part in parts if part.geom_type == "LineString" and part.length > 0]


def _number(text: str) -> float:
    return float(text.replace(",", "."))
