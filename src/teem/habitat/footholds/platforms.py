"""Perches in a side view, where Y is up: along the tops of whatever the plane of the world cuts."""

from collections.abc import Sequence

import numpy as np
import shapely

from teem.engine.spatial.bvh import Bvh
from teem.habitat import queries
from teem.habitat.footholds.edges import points_along
from teem.habitat.footholds.thinning import spaced
from teem.habitat.perches import LEAST_GAP_M
from teem.habitat.shapes import Shape, tessellate
from teem.habitat.shapes.shape import placed_pieces

_UP = np.array([0.0, 1.0, 0.0])
_STEEPEST_SINE = 0.5
_WELD_M = 1e-5
# A perch has a free ball of this radius over it. The surface is probed from this far above.
_ROOM_M, _PROBE_HEIGHT_M = 0.06, 0.05
# A perch is a ledge with a drop this near to one side, and a plaza where the floor goes this far to both.
_LEDGE_M, _PLAZA_M = 0.7, 2.1


def find_platform_perches(shapes: Sequence[Shape], solids: Bvh) -> tuple[np.ndarray, np.ndarray]:
    """The places and kinds of the perches on `shapes` for which `solids` leave room."""
    bvh, pieces = solids.current(), [placed_pieces(shape) for shape in shapes]
    edges = _cut(np.concatenate([tessellate(each) for each in pieces]))
    feet = _on_surface(
        bvh, np.concatenate([*map(_circle_tops, pieces), points_along(_gentle_runs(edges))[0]])
    )
    feet = feet[~np.isnan(feet[:, 0])]
    middles = feet + 1.5 * _ROOM_M * _UP
    feet = feet[np.isinf(queries.nearest(bvh, middles, _ROOM_M).distance) & ~queries.enclosed(bvh, middles)]
    feet = feet[spaced(feet, LEAST_GAP_M)]

    def goes_on(distance: float) -> np.ndarray:
        sides = (_on_surface(bvh, feet + np.array([side, 0, 0])) for side in (-distance, distance))
        return ~np.isnan(sum(side[:, 0] for side in sides))

    return feet, np.where(goes_on(_LEDGE_M), np.where(goes_on(_PLAZA_M), "plaza", "top"), "ledge")


def _cut(triangles: np.ndarray) -> np.ndarray:
    """The (n, 2, 2) segments in which triangles meet the plane z = 0."""
    following = np.roll(triangles, -1, axis=1)
    crosses = (triangles[..., 2] > 0) != (following[..., 2] > 0)
    starts, ends = triangles[crosses], following[crosses]
    points = starts + (ends - starts) * (starts[:, 2:] / (starts[:, 2:] - ends[:, 2:]))
    return points[:, :2].reshape(-1, 2, 2)


def _gentle_runs(edges: np.ndarray) -> np.ndarray:
    """The edges that aren't steep, as (n, 2, 3). Those that continue each other follow each other."""
    ways = edges[:, 1] - edges[:, 0]
    edges = edges[np.abs(ways[:, 1]) < _STEEPEST_SINE * np.linalg.norm(ways, axis=1)]
    lines = shapely.set_precision(shapely.multilinestrings(edges), _WELD_M)
    corners, line = shapely.get_coordinates(shapely.get_parts(shapely.line_merge(lines)), return_index=True)
    segments = np.stack([corners[:-1], corners[1:]], axis=1)[line[:-1] == line[1:]]
    return np.pad(segments, ((0, 0), (0, 0), (0, 1)))


def _circle_tops(pieces: tuple[np.ndarray, ...]) -> np.ndarray:
    """The tops of circles, however small."""
    corners, radii, _ = pieces
    tops = corners[np.arange(len(corners)), corners[..., 1].argmax(axis=1)]
    is_cut = radii > np.abs(tops[:, 2])
    return tops[is_cut] * (1, 1, 0) + np.sqrt(radii[is_cut] ** 2 - tops[is_cut, 2] ** 2)[:, None] * _UP


def _on_surface(bvh: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where the first solid is, from just above each point to just below it, or NaN."""
    return queries.swept(
        bvh, points + _PROBE_HEIGHT_M * _UP, points - _PROBE_HEIGHT_M * _UP, 0.0
    ).position * (1, 1, 0)
