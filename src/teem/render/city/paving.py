"""The ground of a city, as coats that are painted over the terrain one after another."""

import numpy as np
import shapely

from teem.city_plan import CityPlan, Rectangle, Street
from teem.habitat.city.geometry import HeightsAt, along, edges_of, halved, leftward, raised
from teem.readers.polygons import triangulate_rings
from teem.render.city.faces import NO_FACES, SMOOTH, Finish, faces, map_places

_ASPHALT = ("#646568", Finish(0.13))
_CURB, _FOOTPATH = "#c4c2ba", "#b0aca3"
_AREAS = {
    "built": ("#a5a29b", Finish(0.09, 0.14, 1.5, 1.5)),
    "lawn": ("#63803d", Finish(0.34)),
    "park": ("#5d7c3a", Finish(0.38)),
    "parking": ("#7b7c7e", Finish(0.13)),
    "plaza": ("#bfb09a", Finish(0.1, 0.22, 1.2, 0.8)),
    "water": ("#243c40", SMOOTH),
}
# The kinds of street that each coat is for, and how many meters wider than they it is.
_STREETS = (
    (("rail",), 2.6, ("#857b70", Finish(0.25))),
    (("trail",), 0.0, ("#b9a887", Finish(0.16))),
    (("path",), 0.0, (_FOOTPATH, Finish(0.1, 0.1, 1.5, 1.5))),
    (("road", "avenue"), 0.5, (_CURB, SMOOTH)),
    (("road", "avenue"), 0.0, _ASPHALT),
)
_PAINT, _CENTER_LINE, _STEEL = "#dcdad2", "#d9c060", "#4f4a46"
_GAUGE_M = 1.45
_ROUGH_M = 1.0
# Paving follows the terrain to within this, near and far, with edges of one of the next lengths.
DRAPE_M, _FAR_DRAPE_M = 0.12, 0.8
_EDGES_M = (48.0, 24.0, 12.0, 6.0, 3.5)
_PROBES = 24  # along each side of a square


def paving(plan: CityPlan, ground: HeightsAt, has_own_ground: bool, is_fine: bool) -> np.ndarray:
    """The paving within the plan's extent. The beds of a city's own water are left unpaved."""
    frame = shapely.box(*plan.extent)
    is_wet = has_own_ground and plan.outlines("water")
    dry = frame - shapely.union_all(plan.outlines("water")) if is_wet else frame
    # Pixels are the cost, so the lowest coat is left out under the other areas.
    bare = dry - shapely.union_all([area.outline & frame for area in plan.areas if area.kind != "built"])
    coats = [
        (_triangles(shapely.intersection(plan.outlines(kind), bare if kind == "built" else dry)), look)
        for kind, look in _AREAS.items()
        if plan.outlines(kind) and not (is_wet and kind == "water")
    ]
    for kinds, extra, look in _STREETS:
        streets = [each for each in plan.streets if each.kind in kinds]
        if streets and (is_fine or look[0] not in (_CURB, _FOOTPATH)):
            lines, widths = [each.line for each in streets], np.array([each.width for each in streets])
            strips = shapely.buffer(lines, (widths + extra) / 2, quad_segs=1 + is_fine)
            coats.append((_triangles(shapely.intersection(strips, frame)), look))
    if is_fine:
        coats += [(halved(quads), (color, SMOOTH)) for quads, color in _markings(plan)]
    parts = [NO_FACES]
    longest = (
        np.inf if has_own_ground else _longest_edge(plan.extent, ground, DRAPE_M if is_fine else _FAR_DRAPE_M)
    )
    for flat, (color, finish) in coats:
        triangles = raised(flat, 0.0) if has_own_ground else _draped(flat, ground, longest)
        parts.append(faces(triangles, color, finish, map_places(triangles)))
    return np.concatenate(parts)


def foundation(plan: CityPlan) -> np.ndarray:
    """A plain sheet just inside all that is paved, on a city's own ground."""
    paved = shapely.union_all(plan.outlines(*_AREAS)) - shapely.union_all(plan.outlines("water"))
    sheet = paved.buffer(-2 * _ROUGH_M, join_style="mitre").simplify(_ROUGH_M)
    return faces(raised(_triangles(sheet), 0.0), _AREAS["built"][0])


def _triangles(shapes: np.ndarray) -> np.ndarray:
    parts = shapely.get_parts(shapes)
    polygons = shapely.orient_polygons(parts[shapely.area(parts) > 0])
    rings, owners = shapely.get_rings(polygons, return_index=True)
    outlines: list[list[np.ndarray]] = [[] for _ in polygons]
    for ring, owner in zip(rings, owners.tolist(), strict=True):
        outlines[owner].append(shapely.get_coordinates(ring)[:-1])
    return np.concatenate(
        [np.empty((0, 3, 2)), *(np.vstack(each)[triangulate_rings(each)] for each in outlines)]
    )


def _markings(plan: CityPlan) -> list[tuple[np.ndarray, str]]:
    """(n, 4, 2) quadrilaterals of each color."""

    def edges(*kinds: str) -> tuple[np.ndarray, np.ndarray, list[Street], np.ndarray]:
        streets = [each for each in plan.streets if each.kind in kinds]
        starts, ends, owners = edges_of(np.array([each.line for each in streets], object))
        return starts, ends, streets, owners

    def patches(
        middles: np.ndarray, left: np.ndarray, length: float | np.ndarray, width: float
    ) -> np.ndarray:
        ahead, aside = left[:, ::-1] * (1, -1) * np.reshape(length, (-1, 1)) / 2, left * width / 2
        quads = middles[:, None] + np.stack([-ahead - aside, ahead - aside, ahead + aside, aside - ahead], 1)
        return quads[((middles >= plan.extent[:2]) & (middles < plan.extent[2:])).all(axis=1)]

    starts, ends, streets, owners = edges("avenue")
    middles, rows = along(starts, ends, 6.0)
    # The line stops short of a junction.
    tips = shapely.boundary(np.array([each.line for each in streets], object))[owners[rows]]
    is_clear = ~(shapely.distance(tips, shapely.points(middles)) < 11)
    dashes = patches(middles[is_clear], leftward(starts, ends)[rows[is_clear]], 3.0, 0.16)
    starts, ends, *_ = edges("crossing")
    middles, rows = along(starts, ends, 1.0)
    stripes = patches(middles, leftward(starts, ends)[rows], 0.5, 2.8)
    starts, ends, *_ = edges("rail", "tram")
    middles, rows = along(starts, ends, 2.0)
    left, lengths = leftward(starts, ends)[rows], np.linalg.norm(ends - starts, axis=1)[rows]
    rails = [
        patches(middles + side * _GAUGE_M * left, left, lengths / (lengths // 2), 0.12)
        for side in (-0.5, 0.5)
    ]
    return [(dashes, _CENTER_LINE), (stripes, _PAINT), (np.concatenate(rails), _STEEL)]


def _longest_edge(extent: Rectangle, ground: HeightsAt, tolerance: float) -> float:
    """The longest edge that lies on the ground here to within the tolerance, in meters."""
    places = np.stack(np.meshgrid(*np.linspace(extent[:2], extent[2:], _PROBES).T), axis=-1).reshape(-1, 2)
    heights = ground(places)
    for length in _EDGES_M[:-1]:
        halves = length / 2 * np.array([(1, 0), (0, 1), (0.7, 0.7), (0.7, -0.7)])[:, None]
        ends = ground(np.stack([places - halves, places + halves]).reshape(-1, 2)).reshape(2, len(halves), -1)
        if np.abs(ends.mean(axis=0) - heights).max() < tolerance:
            return length
    return _EDGES_M[-1]


def _draped(flat: np.ndarray, ground: HeightsAt, longest: float) -> np.ndarray:
    """Halve every edge that is too long. Neighbors agree on the one between them, and so leave no cracks."""
    done = [np.empty((0, 3, 2))]
    while len(flat):
        lengths = np.linalg.norm(np.roll(flat, -1, axis=1) - flat, axis=-1)
        is_split = lengths.max(axis=1) > longest
        done.append(flat[~is_split])
        rows, edges = np.flatnonzero(is_split), lengths[is_split].argmax(axis=1)
        first, second, third = (flat[rows, (edges + corner) % 3] for corner in range(3))
        middle = (first + second) / 2
        flat = np.concatenate([np.stack([first, middle, third], 1), np.stack([middle, second, third], 1)])
    places = np.concatenate(done)
    return raised(places, ground(places.reshape(-1, 2)).reshape(-1, 3))
