"""Cutting polygons into triangles that keep every edge of the outline, so that closed meshes stay closed."""

from collections.abc import Sequence

import mapbox_earcut
import numpy as np


def triangulate_rings(rings: Sequence[np.ndarray]) -> np.ndarray:
    """Counterclockwise faces over a counterclockwise (n, 2) outline and its clockwise holes.

    The faces count through the rings' points in order.
    """
    points = np.concatenate(rings) - rings[0][0]
    ends = np.cumsum([len(ring) for ring in rings])
    faces = mapbox_earcut.triangulate_float64(points, ends.astype(np.uint32)).reshape(-1, 3).astype(np.intp)
    # Earcut may pass over corners that lie on a straight line, which would leave cracks beside them.
    is_short = len(faces) < len(points) + 2 * len(rings) - 4
    if is_short and (complete := _through_every_corner(rings)) is not None:
        return complete
    return faces if signed_area(points[faces]).sum() >= 0 else faces[:, ::-1]


def triangulate_polygons(polygons: np.ndarray) -> np.ndarray:
    """Faces for (n, k, 3) polygons, wound as they are. The faces count through all n × k corners."""
    count, size = polygons.shape[:2]
    fan = np.array([(0, corner, corner + 1) for corner in range(1, size - 1)])
    first = np.arange(count) * size
    if size == 3:
        return first[:, None] + fan
    offsets = polygons - polygons[:, :1]
    blades = np.cross(offsets[:, 1:-1], offsets[:, 2:])
    normals = blades.sum(axis=1)
    # A fan is right wherever none of its blades is turned over.
    fans = (np.einsum("nbi,ni->nb", blades, normals) >= 0).all(axis=1)
    faces = [(first[fans, None, None] + fan).reshape(-1, 3)]
    if size == 4:
        faces.append((first[~fans, None, None] + (fan + 1) % size).reshape(-1, 3))
    else:
        for row in np.flatnonzero(~fans):
            faces.append(first[row] + triangulate_rings([_seen_from_front(offsets[row], normals[row])]))
    return np.concatenate(faces)


def signed_area(rings: np.ndarray) -> np.ndarray:
    """The area within (…, k, 2) points, positive if they run counterclockwise."""
    x, y = np.moveaxis(rings - rings[..., :1, :], -1, 0)
    return (x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(axis=-1) / 2


def _seen_from_front(points: np.ndarray, normal: np.ndarray) -> np.ndarray:
    axis = int(np.abs(normal).argmax())
    across = [(axis + 1) % 3, (axis + 2) % 3]
    return points[:, across if normal[axis] > 0 else across[::-1]]


def _through_every_corner(rings: Sequence[np.ndarray]) -> np.ndarray | None:
    """Faces that use every corner, or None if the outline crosses or touches itself. Earcut is quicker."""
    import shapely  # on use, since few outlines need it

    polygon = shapely.Polygon(rings[0], rings[1:])
    if not polygon.is_valid:
        return None
    try:
        triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    except shapely.errors.GEOSException:
        return None
    rows = {(x, y): row for row, (x, y) in enumerate(np.concatenate(rings).tolist())}
    corners = [rows[x, y] for x, y in shapely.get_coordinates(triangles).tolist()]
    return np.array(corners, np.intp).reshape(-1, 4)[:, :3]
