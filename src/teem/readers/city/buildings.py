"""Buildings from their tags, by OpenStreetMap's rules for simple 3D buildings."""

import math
import statistics
from collections import Counter, defaultdict

import numpy as np
import shapely

from teem.city_plan import Building, Place
from teem.readers.city.features import (
    BAD_HEIGHTS,
    BROKEN_SHAPES,
    Feature,
    Tags,
    color_of,
    is_underground,
    layer_of,
    length_of,
    number_of,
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
# A part that is within this share of its building's height is what that height means.
_SAME_HEIGHT = 0.1
# A lower part tells how high the rest of a building is, if it has this share of the rest's area.
_TELLING_AREA = 0.25
_SHORT_OF_THE_TOP = 0.6
_ABOVE_GROUND = ("overground", "surface", "roof", "rooftop")
_SKYWAY_BASE_M = 5.0
_STRAIGHT_M = 0.02
_SLIVER_M = 0.3
_INHERITED = ("building:colour", "building:material", "roof:colour")
_WALL_COLORS = ("#d9c9a5", "#e2dccb", "#c8a47e", "#b87c5e", "#cfc6b4", "#dcc08c", "#b4aea2", "#a8705a")
_MATERIAL_COLORS = {"brick": "#a8664e", "glass": "#6a8ea6", "concrete": "#b9b6ae", "wood": "#a8865c"}
_ROOF_COLORS = ("#7f7e7c", "#67696e", "#8f8b83", "#6f7f78", "#86655a")
_LEAST_GLASS_TOWER_M = 90.0


def has_building_tags(tags: Tags) -> bool:
    return tags.get("building", "no") != "no" or _is_part(tags)


def is_building(feature: Feature) -> bool:
    return has_building_tags(feature.tags) and feature.shape.geom_type != "Point"


def above_ground(features: list[Feature]) -> list[Feature]:
    """The features without underground buildings and their parts, which seldom say so themselves."""
    kept, buried = [], []
    for each in features:
        if not (has_building_tags(each.tags) and _is_buried(each.tags)):
            kept.append(each)
        elif not _is_part(each.tags):
            buried += polygons_of(each.shape, least_area=0)
    if not buried:
        return kept
    wholes = (each.shape for each in kept if is_building(each) and not _is_part(each.tags))
    standing = shapely.STRtree([outline for shape in wholes for outline in polygons_of(shape, least_area=0)])
    below = shapely.STRtree(buried)

    def is_buried_part(tags: Tags, shape: shapely.Geometry) -> bool:
        if not _is_part(tags) or layer_of(tags) > 0 or tags.get("location") in _ABOVE_GROUND:
            return False
        points = shapely.point_on_surface(np.array(polygons_of(shape, least_area=0), object))
        return bool(below.query(points, "within").size and not standing.query(points, "within").size)

    return [each for each in kept if not is_buried_part(*each)]


def _is_buried(tags: Tags) -> bool:
    """Whether a building is underground. A layer below 0 alone may only mean that a bridge is over it."""
    if is_underground(tags):
        return True
    if _stated_top(tags) or _height(tags, "roof:height") or _levels(tags, "roof:levels"):
        return False
    levels, level = number_of(tags, "building:levels"), number_of(tags, "level")
    signs = [
        layer_of(tags) < 0,
        levels is not None and levels <= 0,
        (number_of(tags, "building:levels:underground") or 0) > 0 or min(level or 0, levels or 0) < 0,
    ]
    return sum(signs) >= 2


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
    wholes = _once_each(wholes)
    # A building of unknown height is most likely as tall as the others.
    known = [top for each in wholes if (top := _stated_top(each.tags))]
    usual = statistics.median(known) if known else _USUAL_HEIGHT_M
    index, parts_of = shapely.STRtree([each.shape for each in wholes]), defaultdict(list)
    for part in parts:
        around = index.query(part.shape.point_on_surface(), "within")
        parts_of[int(around.min()) if len(around) else None].append(part)
    plain = [top for row, each in enumerate(wholes) if not parts_of[row] and (top := _stated_top(each.tags))]
    usual_plain = statistics.median(plain) if plain else _USUAL_HEIGHT_M
    buildings = [_building(part, _site_of(part.shape), usual) for part in parts_of[None]]
    for row, feature in enumerate(wholes):
        buildings += _with_parts(feature, parts_of[row], usual, usual_plain)
    return buildings


def _once_each(wholes: list[Feature]) -> list[Feature]:
    """Drop the outer ways that older maps tag along with their relation, which would fill courtyards."""
    tops = {
        each.shape.exterior.normalize(): _stated_top(each.tags) for each in wholes if each.shape.interiors
    }

    def is_repeat(tags: Tags, shape: shapely.Polygon) -> bool:
        ring = shape.exterior.normalize()
        return not shape.interiors and ring in tops and _stated_top(tags) == tops[ring]

    return [each for each in wholes if not is_repeat(*each)]


def _with_parts(feature: Feature, parts: list[Feature], usual: float, usual_plain: float) -> list[Building]:
    """The solids of a building and its parts. `usual_plain` is the usual height of those without parts."""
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
    stated = [each for each, part in zip(built, parts, strict=True) if _stated_top(part.tags)]
    highest = max((each.top for each in stated), default=0.0)
    is_height_of_a_part = (
        bool(_stated_top(feature.tags)) and abs(highest - whole.top) <= _SAME_HEIGHT * whole.top
    )
    if not lowest and not is_height_of_a_part:
        return [whole, *built]
    rest = whole.outline.difference(shapely.union_all(lowest))
    whole, supports = whole._replace(roof="flat", roof_height=0.0), []
    if is_height_of_a_part:
        # An outline's height is that of its highest part, so what no part covers is lower.
        for part in sorted(built, key=lambda each: each.base):
            if part.base > whole.base:
                supports += _blocks(whole._replace(top=part.base), rest & part.outline)
                rest -= part.outline
        top = _top_of_rest(whole, feature.tags, stated, rest.area, usual_plain)
        whole = whole._replace(top=top) if top > whole.base else whole
    return _blocks(whole, rest) + supports + built


def _top_of_rest(whole: Building, tags: Tags, parts: list[Building], area: float, usual: float) -> float:
    below = (1 - _SAME_HEIGHT) * whole.top
    if lower := [each for each in parts if each.top < below and each.outline.area >= _TELLING_AREA * area]:
        return max(lower, key=lambda each: each.outline.area).top
    # Levels that could fill its height are those of the building as a whole.
    if walls := _levels(tags, "building:levels"):
        return walls if walls < _SHORT_OF_THE_TOP * whole.top else whole.top
    return min(usual, whole.top)


def _blocks(building: Building, area: shapely.Geometry) -> list[Building]:
    area = area.buffer(-_SLIVER_M, join_style="mitre").buffer(_SLIVER_M, join_style="mitre")
    return [building._replace(outline=each) for each in polygons_of(area)]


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
    if kind == "bridge" and not base and layer_of(tags) > 0:
        base = _SKYWAY_BASE_M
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
    """The height in m that the tags state. A height includes the roof, and a number of levels doesn't."""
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
