"""Fewer triangles for a mesh that moves.

Each step merges vertices into neighbors, where that least changes the surface in a few poses (the quadric
error of Garland and Heckbert). The vertices that remain are old ones, so their animation still holds.
"""

from typing import NamedTuple

import numpy as np

_RIM_WEIGHT = 4.0  # a sheet's outline matters more than its middle
_TIP_WEIGHT = 0.01  # as a share of the whole surface
_SHARP = 0.7  # the length of the sum of two unit normals
_SHARE_TRIED = 0.3  # of the edges, cheapest first, in each round
_PULL = 0.02  # favors short edges where the surface is flat


class Faces(NamedTuple):
    """Two (triangles, 3) arrays of vertices. Corners along a seam share a place, but differ in paint."""

    places: np.ndarray
    paints: np.ndarray


def simplified(faces: Faces, poses: np.ndarray, most: int) -> Faces:
    """The mesh reduced to at most `most` triangles. `poses` is (a few, vertices, 3)."""
    if len(faces.places) <= most:
        return faces
    points = np.dstack([poses - poses.mean(axis=1, keepdims=True), np.ones(poses.shape[:2])]).swapaxes(0, 1)
    quadrics = _quadrics(faces.places, points)
    while len(faces.places) > most:
        gone, kept = _cheap_merges(faces.places, points, quadrics, (len(faces.places) - most + 1) // 2)
        fewer = _merged(faces, gone, kept, len(points))
        if not len(fewer.places):
            return Faces(faces.places[:most], faces.paints[:most])
        quadrics[kept] += quadrics[gone]
        faces = fewer
    return faces


def _edges(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()


def _quadrics(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(vertices, poses, 4, 4), which give a point's squared distance from the planes around each vertex."""
    first, second, third = points[triangles.T, :, :3]
    normals = np.cross(second - first, third - first)
    areas = np.linalg.norm(normals, axis=-1, keepdims=True)
    normals /= np.where(areas > 0, areas, 1)
    quadrics = np.zeros((*points.shape, 4))

    def add(vertices: np.ndarray, weighted_normals: np.ndarray) -> None:
        offset = -(weighted_normals * points[vertices, :, :3]).sum(axis=-1, keepdims=True)
        planes = np.concatenate([weighted_normals, offset], axis=-1)
        np.add.at(quadrics, vertices, planes[..., :, None] * planes[..., None, :])

    for corner in triangles.T:
        add(corner, normals * np.sqrt(areas))
    starts, ends = _edges(triangles)
    keys = np.minimum(starts, ends) * len(points) + np.maximum(starts, ends)
    _, edge, uses = np.unique(keys, return_inverse=True, return_counts=True)
    # The edge of a thin fin, whose two faces point opposite ways, is a rim too.
    facing = np.column_stack([np.bincount(edge, axis.repeat(3)) for axis in normals[:, 0].T])
    rim = np.flatnonzero(((uses == 1) | (np.linalg.norm(facing, axis=1) < _SHARP))[edge])
    outward = np.cross(points[ends[rim], :, :3] - points[starts[rim], :, :3], normals[rim // 3])
    for corner in (starts[rim], ends[rim]):
        add(corner, np.sqrt(_RIM_WEIGHT) * outward)
    # Nose, tail and wing tips have little area, and yet they make the outline.
    used = np.unique(triangles)
    spread = points[used, :, :3]
    tips = used[np.unique([spread.argmin(axis=0), spread.argmax(axis=0)])]
    for axis in np.eye(3):
        add(tips, np.sqrt(_TIP_WEIGHT * areas.sum(axis=0)) * np.tile(axis, (len(tips), 1, 1)))
    return quadrics


def _cheap_merges(
    triangles: np.ndarray, points: np.ndarray, quadrics: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Vertices to remove, and the neighbor that each joins. No vertex takes part twice."""
    starts, ends = _edges(triangles)
    keys = np.concatenate([starts * len(points) + ends, ends * len(points) + starts])
    pairs, pair_of_edge = np.unique(keys, return_inverse=True)
    gone, kept = np.divmod(pairs, len(points))
    own_error = np.einsum("vpi,vpij,vpj->v", points, quadrics, points)
    cost = np.einsum("epi,epij,epj->e", points[kept], quadrics[gone], points[kept]) + own_error[kept]
    cost += _PULL * (((points[gone] - points[kept]) ** 2).sum(axis=-1) ** 2).sum(axis=-1)
    cost += np.bincount(pair_of_edge, np.tile(_loss(triangles, points, quadrics).repeat(3), 2))
    # Among near equals the order is scrambled, or on an even grid each edge would wait for the next.
    order = np.argsort(cost * np.random.default_rng(0).uniform(1, 1.2, len(cost)))
    order = order[: max(min(int(_SHARE_TRIED * len(order)), 3 * most), 1)]
    gone, kept, rank = gone[order], kept[order], np.arange(len(order))
    first_use = np.full(len(points), len(order))
    for vertices in (gone, kept):
        np.minimum.at(first_use, vertices, rank)
    chosen = np.flatnonzero((first_use[gone] == rank) & (first_use[kept] == rank))[:most]
    return gone[chosen], kept[chosen]


def _loss(triangles: np.ndarray, points: np.ndarray, quadrics: np.ndarray) -> np.ndarray:
    """What it costs to lose each triangle that is the last at some corner, as at the tip of a fin."""
    rows, corners = np.nonzero(np.bincount(triangles.ravel())[triangles] == 1)
    middles = points[triangles[rows]].mean(axis=1)
    errors = np.einsum("tpi,tpij,tpj->t", middles, quadrics[triangles[rows, corners]], middles)
    return np.bincount(rows, errors, len(triangles))


def _merged(faces: Faces, gone: np.ndarray, kept: np.ndarray, count: int) -> Faces:
    new_place, new_paint = np.arange(count), np.arange(count)
    new_place[gone] = kept
    # A corner takes the paint that its new place has on the same side of any seam.
    for shift in (1, 2):
        joins = new_place[faces.places] == np.roll(faces.places, shift, axis=1)
        new_paint[faces.paints[joins]] = np.roll(faces.paints, shift, axis=1)[joins]
    places, paints = new_place[faces.places], new_paint[faces.paints]
    has_area = np.flatnonzero((places != np.roll(places, 1, axis=1)).all(axis=1))
    # Where a thin wing has gone flat, one of its two sides is enough.
    ordered = np.sort(places[has_area], axis=1)
    _, distinct = np.unique(
        (ordered[:, 0] * count + ordered[:, 1]) * count + ordered[:, 2], return_index=True
    )
    return Faces(places[has_area[distinct]], paints[has_area[distinct]])
