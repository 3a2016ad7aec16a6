"""Perches that stand alone or in patches: on posts, flat tops, open floors and peaks."""

import numpy as np

from teem.habitat.footholds.probing import Probes
from teem.habitat.footholds.thinning import spaced
from teem.habitat.footholds.welding import PLAZA, TOP, UP, Spots, WeldedMesh
from teem.habitat.shapes.shells import components

# The cosines of the steepest top, and of the steepest floor to walk on.
_FLAT, _WALKABLE = 0.94, 0.985
# A top up to this wide has one perch, in its middle.
_POST_M = 0.8
_AREA_OF_A_TOP_M2, _MOST_TOPS = 8.0, 30_000
_LEAST_FLOOR_M2, _AREA_OF_A_PLAZA_M2, _MOST_PLAZAS = 50.0, 200.0, 1000
# A plaza's middle has a free ball of this radius over it, and is this far from another's.
_OPEN_M, _BETWEEN_PLAZAS_M = 1.5, 9.0
_TRIES_FOR_A_PLAZA = 3
_PLAZA_STEP_M, _PLAZA_RADIUS_M, _PLAZA_UNEVENNESS_M = 0.7, 1.9, 0.3
# Multiples of these fill a square evenly.
_STRIDES = np.array([0.7548776662466927, 0.5698402909980532])


def on_flats(mesh: WeldedMesh, probes: Probes) -> tuple[Spots, Spots, Spots]:
    """Three sets of perches: on posts, in patches on large open floors, and over other flat tops."""
    is_flat = mesh.normals[:, 2] > _FLAT
    faces, areas = mesh.faces[is_flat], mesh.areas[is_flat]
    corners = mesh.points[faces]
    labels = components(len(mesh.points), faces[:, :2].ravel(), faces[:, 1:].ravel())[faces[:, 0]]
    patch = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(patch, areas)
    middles = np.column_stack([np.bincount(patch, areas * each) / sizes for each in corners.mean(axis=1).T])
    reaches = np.linalg.norm(corners - middles[patch, None], axis=2).max(axis=1, initial=0)
    is_post = np.bincount(patch, reaches > _POST_M / 2**0.5) == 0
    is_floor = (sizes[patch] > _LEAST_FLOOR_M2) & (mesh.normals[is_flat, 2] > _WALKABLE)

    plazas = _plazas(corners[is_floor], areas[is_floor], probes)
    # Floors have few perches but their plazas.
    weights = np.where(is_floor, areas * _AREA_OF_A_TOP_M2 / _LEAST_FLOOR_M2, areas) * ~is_post[patch]
    scattered = _scattered(corners, weights, min(int(weights.sum() / _AREA_OF_A_TOP_M2), _MOST_TOPS))
    posts, wider = (_on_solid(middles[rows][:_MOST_TOPS], 0.05, probes) for rows in (is_post, ~is_post))
    return Spots.of(TOP, posts), Spots.of(PLAZA, plazas), Spots.of(TOP, np.concatenate([wider, scattered]))


def on_peaks(mesh: WeldedMesh) -> Spots:
    """Perches on the corners that are above all their neighbors, as on a spire, a dome or a rock."""
    heights = mesh.points[mesh.faces, 2]
    is_overtopped = heights <= np.maximum(np.roll(heights, 1, axis=1), np.roll(heights, 2, axis=1))
    peaks = mesh.points[np.setdiff1d(mesh.faces[~is_overtopped], mesh.faces[is_overtopped])]
    return Spots.of(TOP, peaks[np.argsort(-peaks[:, 2], kind="stable")[:_MOST_TOPS]])


def _plazas(corners: np.ndarray, areas: np.ndarray, probes: Probes) -> np.ndarray:
    count = min(int(np.ceil(areas.sum() / _AREA_OF_A_PLAZA_M2)), _MOST_PLAZAS)
    tried = _scattered(corners, areas, _TRIES_FOR_A_PLAZA * count)
    # Each round of tries covers the whole floor.
    tried = tried[np.argsort(np.arange(len(tried)) % _TRIES_FOR_A_PLAZA, kind="stable")]
    tried = tried[probes.is_clear(tried + 1.05 * _OPEN_M * UP, _OPEN_M)]
    tried = tried[probes.has_room(tried)]
    middles = tried[spaced(tried, _BETWEEN_PLAZAS_M)][:count]
    rows, columns = np.mgrid[-4:5, -4:5].reshape(2, -1)
    honeycomb = _PLAZA_STEP_M * np.column_stack([columns + rows / 2, rows * 0.75**0.5, 0 * rows])
    honeycomb = honeycomb[np.linalg.norm(honeycomb, axis=1) < _PLAZA_RADIUS_M]
    return _on_solid((middles[:, None] + honeycomb).reshape(-1, 3), _PLAZA_UNEVENNESS_M, probes)


def _on_solid(points: np.ndarray, within: float, probes: Probes) -> np.ndarray:
    """The points, moved onto the solid just above or below each. Those that have none are left out."""
    drops = probes.drop(points, within, within)
    return points[np.isfinite(drops)] - drops[np.isfinite(drops), None] * UP


def _scattered(corners: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    if not count:
        return np.empty((0, 3))
    marks = np.arange(count) + 0.5
    chosen = corners[np.searchsorted(np.cumsum(weights), marks * weights.sum() / count)]
    shares = (0.3 + marks[:, None] * _STRIDES) % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    return chosen[:, 0] + ((chosen[:, 1:] - chosen[:, :1]) * shares[:, :, None]).sum(axis=1)
