"""All but the buildings, from their tags: streets, bridges, parks, water, barriers, trees and furniture."""

import math
from collections import Counter

import numpy as np
import shapely

from teem.city_plan import Area, Barrier, CityPlan, Helipad, Place, Plant, PowerLine, Prop, Street
from teem.readers.city.bridges import along_outline, bridges_of, is_bridge
from teem.readers.city.features import (
    BROKEN_SHAPES,
    Feature,
    Tags,
    color_of,
    is_underground,
    length_of,
    length_within,
    lines_of,
    polygons_of,
)

Table = dict[tuple[str, str], str]


def _table(**tags_by_kind: str) -> Table:
    """Kinds by tag, from such as `bench="amenity=bench leisure=picnic_table"`. `a=b|c` gives two values."""
    pairs = ((kind, *tag.split("=")) for kind, tags in tags_by_kind.items() for tag in tags.split())
    return {(key, value): kind for kind, key, values in pairs for value in values.split("|")}


_POINTS = _table(
    bench="amenity=bench leisure=picnic_table",
    trash_can="amenity=waste_basket",
    letter_box="amenity=post_box",
    mailbox="amenity=letter_box",
    news_rack="vending=newspapers",
    street_lamp="highway=street_lamp",
    stop_sign="highway=stop traffic_sign=stop",
    transformer="power=transformer|box|cable_distribution_cabinet|substation man_made=street_cabinet",
    pole="power=pole man_made=utility_pole",
    tree="natural=tree",
    bush="natural=shrub",
    helipad="aeroway=helipad",
)
_LINES = _table(
    fence="barrier=fence|railing|handrail|guard_rail",
    hedge="barrier=hedge",
    wall="barrier=wall|retaining_wall|city_wall",
    wires="power=minor_line",
    pylons="power=line",
    tree_row="natural=tree_row",
    coast="natural=coastline",
    avenue="highway=motorway|trunk|primary|secondary|tertiary",
    road="highway=residential|unclassified|living_street|road|busway|motorway_link|trunk_link|primary_link|"
    "secondary_link|tertiary_link",
    alley="highway=service",
    mall="highway=pedestrian",
    path="highway=footway|cycleway|steps",
    trail="highway=path|track|bridleway",
    rail="railway=rail|light_rail",
    tram="railway=tram",
    river="waterway=river|canal",
)
_AREAS = _table(
    water="natural=water landuse=basin|reservoir|pond waterway=riverbank|dock",
    park="leisure=park|garden landuse=meadow|village_green|flowerbed|cemetery|recreation_ground",
    lawn="landuse=grass|forest natural=wood|scrub|heath|grassland leisure=pitch",
    plaza="place=square highway=pedestrian amenity=marketplace",
    parking="amenity=parking",
    helipad="aeroway=helipad",
    bridge="man_made=bridge",
)
# Each street's kind in a plan, and its usual width in meters.
_STREETS = {
    "avenue": ("avenue", 8.5),
    "road": ("road", 7.0),
    "alley": ("road", 3.5),
    "mall": ("path", 6.0),
    "path": ("path", 2.2),
    "trail": ("trail", 2.0),
    "rail": ("rail", 2.4),
    "tram": ("tram", 2.4),
}
_BARRIERS = {"fence": (1.4, "#4a504e"), "hedge": (1.3, "#44642f"), "wall": (1.2, "#a39c90")}
_LANE_M, _CROSSING_M, _RIVER_M = 3.2, 3.0, 12.0
_TREE_ROW_GAP_M = 8.0
_PYLON_SCALE = 2.5
_NEAR_A_ROAD_M = 9.0
_SAME_PLACE_M = 1.0
# Ground this near a building is paved, and so are gaps of twice the first.
_BUILT_GAP_M, _BUILT_VERGE_M = 50.0, 22.0


def has_surrounding_tags(tags: Tags) -> bool:
    return any(
        tag in _POINTS or tag in _LINES or tag in _AREAS for tag in tags.items()
    ) and not is_underground(tags)


def is_surrounding(feature: Feature) -> bool:
    return has_surrounding_tags(feature.tags)


def is_furniture(feature: Feature) -> bool:
    tags, shape = feature
    is_barrier = _kind(tags, _LINES) in _BARRIERS
    return bool(_kind(tags, _POINTS)) if shape.geom_type == "Point" else is_barrier or "aeroway" in tags


def add_surroundings(plan: CityPlan, features: list[Feature], skipped: Counter[str]) -> None:
    """Add the features to a plan that has its buildings, and cut them off at the plan's extent."""
    frame, points, coasts = shapely.box(*plan.extent), [], []
    carried: list[tuple[Tags, Street]] = []
    platforms: list[Feature] = []
    for tags, shape in features:
        area, line = _kind(tags, _AREAS), _kind(tags, _LINES)
        if shape.geom_type == "Point" or area == "helipad":
            points += [Feature(tags, shape.centroid)] * bool(_kind(tags, _POINTS))
            continue
        is_area = shape.area > 0 or tags.get("area") == "yes"
        if line in _STREETS and not is_area:
            area = None
        if area == "bridge" or (area == "plaza" and is_bridge(tags)):
            platforms += [
                Feature(tags, part) for each in polygons_of(shape) for part in polygons_of(each & frame)
            ]
        elif area:
            outlines = polygons_of(shape)
            skipped.update([BROKEN_SHAPES] * (not outlines))
            plan.areas += [Area(area, part) for each in outlines for part in polygons_of(each & frame)]
        if line and not (is_area and line in _STREETS):
            for whole in lines_of(shape):
                for part in (
                    [whole] if frame.contains(whole) else lines_of(shapely.clip_by_rect(whole, *plan.extent))
                ):
                    if line == "coast":
                        coasts.append(part)
                    elif line in _STREETS and is_bridge(tags):
                        carried.append((tags, _street(line, Feature(tags, part))))
                    else:
                        _add_line(plan, line, Feature(tags, part))
    # The outline of a bridge adds nothing where the streets on it are mapped.
    aloft = shapely.STRtree([street.line.interpolate(0.5, normalized=True) for _, street in carried])
    carried += [
        (tags, along_outline(each)) for tags, each in platforms if not aloft.query(each, "contains").size
    ]
    plan.bridges = bridges_of(carried, plan.streets)
    plan.areas += [Area("water", each) for each in _sea(plan, coasts)] if coasts else []
    plan.areas += [Area("built", each) for each in _built_ground(plan, frame)]
    _add_points(plan, points)


def _kind(tags: Tags, table: Table) -> str | None:
    return next((table[tag] for tag in tags.items() if tag in table), None)


def _add_line(plan: CityPlan, kind: str, feature: Feature) -> None:
    tags, line = feature
    if kind in _BARRIERS:
        height, color = _BARRIERS[kind]
        height, color = (
            length_within(tags.get("height"), 0.2, 20, height),
            color_of(tags.get("colour"), color),
        )
        plan.barriers.append(Barrier(kind, line.simplify(0.05), height, color))
    elif kind in ("wires", "pylons"):
        if line.length > _SAME_PLACE_M:
            line = shapely.remove_repeated_points(line, _SAME_PLACE_M)
            plan.power_lines.append(PowerLine(line, _PYLON_SCALE if kind == "pylons" else 1.0))
    elif kind == "tree_row":
        shares = np.linspace(0, 1, 1 + round(line.length / _TREE_ROW_GAP_M))
        places = shapely.get_coordinates(shapely.line_interpolate_point(line, shares, normalized=True))
        plan.plants += [_tree(tags, (x, y)) for x, y in places.tolist()]
    elif kind == "river":
        river = line.buffer(length_within(tags.get("width"), 1, 500, _RIVER_M) / 2, quad_segs=2)
        plan.areas += [Area("water", each) for each in polygons_of(river & shapely.box(*plan.extent))]
    else:
        plan.streets.append(_street(kind, feature))


def _street(kind: str, feature: Feature) -> Street:
    tags, line = feature
    if tags.get("footway") == "crossing" and tags.get("crossing") not in ("unmarked", "no"):
        return Street("crossing", line, _CROSSING_M)
    street, width = _STREETS[kind]
    if street in ("road", "avenue"):
        width = max(width, _LANE_M * length_within(tags.get("lanes"), 1, 12, 0))
    return Street(street, line, length_within(tags.get("width"), 1, 40, width))


def _tree(tags: Tags, at: Place) -> Plant:
    kind = "conifer" if tags.get("leaf_type") == "needleleaved" else "broadleaf"
    unevenness = (at[0] * 7.3 + at[1] * 3.1) % 1
    return Plant(kind, at, length_within(tags.get("height"), 1, 100, 8.5 + 4.5 * unevenness))


def _add_points(plan: CityPlan, features: list[Feature]) -> None:
    """Add the trees, helipads and furniture. Furniture faces the nearest street."""
    ways = [*plan.streets, *(Street(*each[:3]) for each in plan.bridges)]
    streets = [each for each in ways if each.kind not in ("rail", "tram", "crossing")]
    roads = [each for each in streets if each.kind in ("road", "avenue")]
    near_street, near_road = (shapely.STRtree([each.line for each in some]) for some in (streets, roads))
    poles = shapely.multipoints(shapely.get_coordinates([each.line for each in plan.power_lines]))
    for tags, point in features:
        kind, at = _kind(tags, _POINTS), (point.x, point.y)
        if kind == "tree":
            plan.plants.append(_tree(tags, at))
        elif kind == "bush":
            plan.plants.append(Plant("bush", at, length_within(tags.get("height"), 0.3, 5, 1.5)))
        elif kind == "helipad":
            under = [each for each in plan.buildings if each.outline.contains(point)]
            roof = max(under, key=lambda each: each.top, default=None)
            plan.helipads.append(Helipad(at, roof.site, roof.top) if roof else Helipad(at, at))
        elif kind and not (kind == "pole" and shapely.dwithin(poles, point, _SAME_PLACE_M)):
            is_by_road = len(near_road.query(point, "dwithin", _NEAR_A_ROAD_M)) > 0
            among, index = (
                (roads, near_road)
                if is_by_road and kind in ("street_lamp", "stop_sign")
                else (streets, near_street)
            )
            kind = "park_lamp" if kind == "street_lamp" and not is_by_road else kind
            plan.props.append(
                _prop(kind, Feature(tags, point), among[index.nearest(point)] if among else None)
            )


def _prop(kind: str, feature: Feature, street: Street | None) -> Prop:
    tags, point = feature
    if (bearing := length_of(tags.get("direction"))) is not None:
        return Prop(kind, (point.x, point.y), math.radians(90 - bearing))
    if street is None:
        return Prop(kind, (point.x, point.y))
    along = street.line.project(point)
    behind, nearest, ahead = (
        complex(*street.line.interpolate(max(along + step, 0)).coords[0]) for step in (-1, 0, 1)
    )
    at, forward = complex(point.x, point.y), np.exp(1j * np.angle(ahead - behind))
    if kind != "stop_sign":
        return Prop(kind, (at.real, at.imag), float(np.angle(nearest - at)))
    # A stop is mapped on the road itself, and its sign stands at the side.
    if abs(nearest - at) < street.width / 2:
        forward *= -1 if tags.get("direction") == "backward" else 1
        at = nearest - 1j * forward * (street.width / 2 + 0.6)
    return Prop(kind, (float(at.real), float(at.imag)), float(np.angle(-forward)))


def _built_ground(plan: CityPlan, frame: shapely.Polygon) -> list[shapely.Polygon]:
    boxes = shapely.bounds([each.outline for each in plan.buildings]).reshape(-1, 4)
    grown = shapely.box(*(boxes + _BUILT_GAP_M * np.array([-1, -1, 1, 1])).T)
    return polygons_of(shapely.union_all(grown).buffer(_BUILT_VERGE_M - _BUILT_GAP_M, quad_segs=2) & frame)


def _sea(plan: CityPlan, coasts: list[shapely.LineString]) -> list[shapely.Polygon]:
    """The areas of sea, which is on a coastline's right. A coast that is cut off goes on to the frame."""
    frame = shapely.box(*plan.extent)
    lines = lines_of(shapely.line_merge(shapely.MultiLineString(coasts), directed=True))
    beyond = frame.buffer(1, join_style="mitre").boundary
    ends = [shapely.get_point(line, end) for line in lines if not line.is_closed for end in (0, -1)]
    cuts = shapely.union_all([frame.boundary, *lines, *(shapely.shortest_line(end, beyond) for end in ends)])
    sides = shapely.GeometryCollection(
        [line.offset_curve(-0.5).interpolate(0.5, normalized=True) for line in lines if line.length > 10]
    )
    land = shapely.points(np.reshape([each.site for each in plan.buildings], (-1, 2)))
    # A coast with gaps can put the sea on the wrong side, which then has the town in it.
    return [
        piece
        for piece in shapely.get_parts(shapely.polygonize(shapely.get_parts(cuts)))
        if piece.intersects(sides) and shapely.contains(piece, land).sum() <= 0.1 * len(land)
    ]
