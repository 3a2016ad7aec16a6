"""Buildings from their tags, by OpenStreetMap's rules for simple 3D buildings."""

import math
import statistics
from collections import Counter, defaultdict

import shapely

from teem.city_plan import Building, Place
from teem.readers.city.features import (
    BAD_HEIGHTS,
    BROKEN_SHAPES,
    Feature,
    Tags,
    color_of,
    is_underground,
    length_of,
    polygons_of,
)

LEVEL_M = 3.0
TALLEST_M = 1100.0

_USUAL_HEIGHT_M = 9.0
_SMALL = ("garage", "garages", "shed", "hut", "kiosk", "carport", "toilets", "service", "utility")
_HOUSES = ("house", "detached", "semidetached_house", "terrace", "bungalow", "cabin", "farm")
_KIND_HEIGHTS_M = {**dict.fromkeys(_SMALL, 3.0), **dict.fromkeys(_HOUSES, 7.5), "roof": 4.5}
_CANOPY_THICKNESS_M = 0.4
_ROOFS = {
    **dict.fromkeys(("gabled", "gambrel", "round", "saltbox"), "gabled"),
    **dict.fromkeys(("hipped", "half-hipped", "mansard"), "hipped"),
    **dict.fromkeys(("pyramidal", "cone"), "pyramidal"),
    **dict.fromkeys(("dome", "onion"), "dome"),
}
# A pitched roof needs an outline that fills this much of its rectangle, or of its hull for a spire.
_LEAST_FILL = 0.88
# Parts that cover this much of a building stand in for it.
_WHOLE_COVER = 0.9
_STRAIGHT_M = 0.02
_SLIVER_M = 0.3
_INHERITED = ("building:colour", "building:material", "roof:colour")
_WALL_COLORS = ("#d9c9a5", "#e2dccb", "#c8a47e", "#b87c5e", "#cfc6b4", "#dcc08c", "#b4aea2", "#a8705a")
_MATERIAL_COLORS = {"brick": "#a8664e", "glass": "#6a8ea6", "concrete": "#b9b6ae", "wood": "#a8865c"}
_ROOF_COLORS = ("#7f7e7c", "#67696e", "#8f8b83", "#6f7f78", "#86655a")
_LEAST_GLASS_TOWER_M = 90.0


def has_building_tags(tags: Tags) -> bool:
    return (tags.get("building", "no") != "no" or _is_part(tags)) and not is_underground(tags)


def is_building(feature: Feature) -> bool:
    return has_building_tags(feature.tags) and feature.shape.geom_type != "Point"


def buildings_of(features: list[Feature], skipped: Counter[str]) -> list[Building]:
    wholes: list[Feature] = []
    parts: list[Feature] = []
    for tags, shape in features:
        outlines = polygons_of(shape.simplify(_STRAIGHT_M), least_area=0.1)
        (parts if _is_part(tags) else wholes).extend(Feature(tags, outline) for outline in outlines)
        if not outlines:
            skipped[BROKEN_SHAPES] += 1
        elif "height" in tags and _height(tags, "height") is None:
            skipped[BAD_HEIGHTS] += 1
    # A building of unknown height is most likely as tall as the others.
    known = [top for each in wholes if (top := _stated_top(each.tags))]
    usual = statistics.median(known) if known else _USUAL_HEIGHT_M
    index, parts_of = shapely.STRtree([each.shape for each in wholes]), defaultdict(list)
    for part in parts:
        around = index.query(part.shape.point_on_surface(), "within")
        parts_of[int(around.min()) if len(around) else None].append(part)
    buildings = [_building(part, _site_of(part.shape), usual) for part in parts_of[None]]
    for row, feature in enumerate(wholes):
        buildings += _with_parts(feature, parts_of[row], usual)
    return buildings


def _with_parts(feature: Feature, parts: list[Feature], usual: float) -> list[Building]:
    whole = _building(feature, _site_of(feature.shape), usual)
    if not parts:
        return [whole]
    inherited = {key: feature.tags[key] for key in _INHERITED if key in feature.tags}
    built = [
        _building(Feature(inherited | tags, shape), whole.site, whole.top, whole) for tags, shape in parts
    ]
    lowest = [each.outline for each in built if each.base <= whole.base]
    cover = shapely.union_all([each.outline for each in built]).intersection(whole.outline).area
    if lowest and cover > _WHOLE_COVER * whole.outline.area:
        return built
    if not lowest:
        return [whole, *built]
    rest = whole.outline.difference(shapely.union_all(lowest))
    rest = rest.buffer(-_SLIVER_M, join_style="mitre").buffer(_SLIVER_M, join_style="mitre")
    return [whole._replace(outline=each, roof="flat", roof_height=0.0) for each in polygons_of(rest)] + built


def _building(feature: Feature, site: Place, usual: float, whole: Building | None = None) -> Building:
    tags, outline = feature
    kind, width = tags.get("building:part" if _is_part(tags) else "building", "yes"), math.sqrt(outline.area)
    roof = _roof_of(feature, kind)
    rise = _height(tags, "roof:height") or _levels(tags, "roof:levels")
    rise = rise or (roof != "flat") * (
        min(0.22 * width, 4.0) if roof in ("gabled", "hipped") else 0.5 * width
    )
    top = _stated_top(tags, rise) or (
        usual if whole else _KIND_HEIGHTS_M.get(kind, min(usual, max(LEVEL_M, width)))
    )
    base = _height(tags, "min_height") or _levels(tags, "building:min_level") or 0.0
    if kind == "roof" and not base:
        base = max(top - _CANOPY_THICKNESS_M - rise * (roof != "flat"), 0.0)
    if top <= base:
        top = base + LEVEL_M
    rise = min(rise, top - base - (0.05 if base else min(2.0, top / 2))) if roof != "flat" else 0.0
    choice = round(whole.outline.area if whole else outline.area)
    material = tags.get("building:material", "")
    is_glass = material in ("glass", "mirror") or (not material and top > _LEAST_GLASS_TOWER_M)
    is_blank = kind in (*_SMALL, "roof") or top - rise - base < 2.4 or width < 2.5
    facade = "plain" if is_blank else "glass" if is_glass else "house" if kind in _HOUSES else "masonry"
    wall = _MATERIAL_COLORS.get("glass" if is_glass else material, _WALL_COLORS[choice % len(_WALL_COLORS)])
    colors = (
        color_of(tags.get("building:colour"), wall),
        color_of(tags.get("roof:colour"), _ROOF_COLORS[choice % len(_ROOF_COLORS)]),
    )
    return Building(outline, site, top, base, roof if rise > 0 else "flat", max(rise, 0.0), facade, *colors)


def _roof_of(feature: Feature, kind: str) -> str:
    tags, outline = feature
    roof = _ROOFS.get(tags.get("roof:shape", "gabled" if kind in _HOUSES else ""), "flat")
    if roof == "flat" or outline.interiors:
        return "flat"
    around = outline.oriented_envelope if roof in ("gabled", "hipped") else outline.convex_hull
    return roof if outline.area > _LEAST_FILL * around.area else "flat"


def _stated_top(tags: Tags, rise: float = 0.0) -> float | None:
    """A height includes the roof, and a number of levels doesn't."""
    height = _height(tags, "height") or _height(tags, "building:height") or _height(tags, "est_height")
    walls = _levels(tags, "building:levels") or _levels(tags, "levels")
    return height or (walls + rise if walls else None)


def _height(tags: Tags, key: str) -> float | None:
    height = length_of(tags[key]) if key in tags else None
    return height if height is not None and height <= TALLEST_M else None


def _levels(tags: Tags, key: str) -> float | None:
    height = LEVEL_M * (_height(tags, key) or 0)
    return height if 0 < height <= TALLEST_M else None


def _is_part(tags: Tags) -> bool:
    return tags.get("building:part", "no") != "no"


def _site_of(outline: shapely.Polygon) -> Place:
    x, y = shapely.get_coordinates(outline.centroid)[0].tolist()
    return x, y
