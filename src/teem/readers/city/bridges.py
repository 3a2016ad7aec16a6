"""Bridges from their tags. Few say how high they are, so what passes under one decides that."""

import numpy as np
import shapely

from teem.city_plan import Bridge, Street
from teem.readers.city.features import Tags, layer_of, length_within

# The room under a bridge, for each kind of street that passes there.
_HEADROOM_M = {
    "road": 5.0,
    "avenue": 5.0,
    "crossing": 5.0,
    "tram": 5.5,
    "rail": 6.0,
    "path": 3.0,
    "trail": 3.0,
}
# Over water or open ground, a longer bridge is higher. Whole meters keep those side by side level.
_CLEARANCE_PER_LENGTH, _CLEARANCES_M = 1 / 15, (1.0, 6.0)
_LOW_KINDS, _LOW_CLEARANCE_M = ("boardwalk", "low_water_crossing"), 0.3
_MOST_CLEARANCE_M = 600.0
_DECK_M = 1.0
_WIDEST_M = 80.0


def is_bridge(tags: Tags) -> bool:
    return tags.get("bridge", "no") != "no" or tags.get("man_made") == "bridge"


def along_outline(outline: shapely.Polygon) -> Street:
    """The street along a bridge that is mapped as an area."""
    first, second, third, fourth = shapely.get_coordinates(outline.oriented_envelope)[:4]
    if np.linalg.norm(second - first) < np.linalg.norm(third - second):
        first, second, third, fourth = second, third, fourth, first
    line = shapely.LineString([(first + fourth) / 2, (second + third) / 2])
    return Street("path", line, float(np.clip(outline.area / line.length, 1, _WIDEST_M)))


def bridges_of(carried: list[tuple[Tags, Street]], streets: list[Street]) -> list[Bridge]:
    """Bridges for the `carried` streets, high enough to clear the `streets` on the ground."""
    carried = sorted(carried, key=lambda each: layer_of(each[0]))
    lines = [street.line for _, street in carried]
    on_ground, aloft = shapely.STRtree([each.line for each in streets]), shapely.STRtree(lines)
    bridges: list[Bridge] = []
    for tags, street in carried:
        needs = [float(np.clip(round(street.line.length * _CLEARANCE_PER_LENGTH), *_CLEARANCES_M))]
        under = [streets[row] for row in on_ground.query(street.line, "crosses")]
        headrooms = [_HEADROOM_M[each.kind] for each in under if _passes(each.line, street.line)]
        if headrooms:
            needs = headrooms
        elif tags.get("bridge") in _LOW_KINDS:
            needs = [_LOW_CLEARANCE_M]
        needs += [
            bridges[row].clearance + _DECK_M + _HEADROOM_M[bridges[row].kind]
            for row in aloft.query(street.line, "crosses")
            if layer_of(carried[row][0]) < layer_of(tags) and _passes(lines[row], street.line)
        ]
        # A bridge's `height` is often that of its towers.
        clearance = length_within(tags.get("min_height"), _LOW_CLEARANCE_M, _MOST_CLEARANCE_M, max(needs))
        bridges.append(Bridge(*street, min(clearance, _MOST_CLEARANCE_M)))
    return bridges


def _passes(one: shapely.LineString, other: shapely.LineString) -> bool:
    """Whether one way passes over or under another. Ways that share a node meet on one level."""
    return set(one.coords).isdisjoint(other.coords)
