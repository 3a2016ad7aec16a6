"""Rays, swept spheres and nearest points, for arrays of questions."""

from typing import Any, NamedTuple

import numpy as np

from teem.engine.compile.launcher import available_threads
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh_queries import NO_PART, enclosing_part, nearest_surface, sweep
from teem.engine.vectors import Vec, get, put
from teem.errors import TeemError
from teem.habitat.ground import OPEN_WATER, Ground, sweep_surface, water_column
from teem.settings import MAX_COORDINATE_M


class Contacts(NamedTuple):
    """A row for each question. Where nothing was found, the distance is infinite and the rest NaN."""

    distance: np.ndarray
    position: np.ndarray
    """The point of contact, on the solid's surface."""
    normal: np.ndarray
    """The unit vector from the surface toward the sphere or point."""


def swept(bvh: np.ndarray, starts: Any, ends: Any, radius: float) -> Contacts:
    if not 0 <= radius <= MAX_COORDINATE_M:
        raise TeemError(f"radius: should be 0 or more meters, not {radius!r}")
    try:
        pair = np.broadcast_arrays(_points(starts, "starts"), _points(ends, "ends"))
    except ValueError:
        raise TeemError("starts and ends should have the same number of rows, or one of them one") from None
    starts, ends = (np.array(each, order="C") for each in pair)
    moves, shares, normals = ends - starts, np.empty(len(starts)), np.empty_like(starts)
    arrays = starts.ravel(), moves.ravel(), shares, normals.ravel()
    _sweep.run(len(starts), available_threads(), bvh, float(radius), *arrays)
    shares[shares > 1] = np.nan
    return _contacts(
        shares * np.linalg.norm(moves, axis=1), starts + moves * shares[:, None] - normals * radius, normals
    )


def nearest(bvh: np.ndarray, points: Any, reach: float, threads: int | None = None) -> Contacts:
    if not reach >= 0:
        raise TeemError(f"reach: should be 0 or more meters, not {reach!r}")
    points = _points(points, "points")
    distances, normals = np.empty(len(points)), np.empty_like(points)
    arrays = points.ravel(), distances, normals.ravel()
    _nearest.run(len(points), threads or available_threads(), bvh, float(reach), *arrays)
    return _contacts(distances, points - normals * distances[:, None], normals)


def enclosed(bvh: np.ndarray, points: Any) -> np.ndarray:
    return enclosing_parts(bvh, points) != NO_PART


def enclosing_parts(bvh: np.ndarray, points: Any) -> np.ndarray:
    """For each point, the serial of a solid that it is inside, or `NO_PART`."""
    points = _points(points, "points")
    serials = np.empty(len(points), np.int64)
    _enclosing.run(len(points), available_threads(), bvh, points.ravel(), serials)
    return serials


def resting_heights(ground: Ground, above: np.ndarray, drop: float, radius: float) -> np.ndarray:
    """Where the centers of balls come to rest on the terrain, when they fall this far from (n, 3) points."""
    points = np.array(above, np.float64, order="C")
    _rest.run(len(points), 1, ground, points.reshape(-1), float(drop), float(radius))
    return points[:, 2]


@Rule
def _rest(row: int, ground: Ground, points: np.ndarray, drop: float, radius: float) -> None:
    hit = sweep_surface(ground, get(points, row), Vec(0.0, 0.0, -drop), radius)
    points[3 * row + 2] -= drop * min(hit.share, 1.0)


def water_columns(ground: Ground, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A swimmer's bed and surface at (…, 2) points. What is endlessly far is infinite."""
    points = np.array(places[..., :2], np.float64, order="C")
    _column.run(points.size // 2, 1, ground, points.reshape(-1))
    points[np.abs(points) >= OPEN_WATER / 2] *= np.inf
    return points[..., 0], points[..., 1]


@Rule
def _column(row: int, ground: Ground, points: np.ndarray) -> None:
    points[2 * row], points[2 * row + 1] = water_column(ground, points[2 * row], points[2 * row + 1])


def _contacts(distances: np.ndarray, positions: np.ndarray, normals: np.ndarray) -> Contacts:
    missed = np.isnan(distances)
    distances[missed], normals[missed] = np.inf, np.nan
    return Contacts(distances, positions, normals)


def _points(values: Any, name: str) -> np.ndarray:
    try:
        points = np.array(values, np.float64, ndmin=2, order="C")
        if points.ndim == 2 and points.shape[1] == 3 and (np.abs(points) <= MAX_COORDINATE_M).all():
            return points
    except (TypeError, ValueError):
        pass
    raise TeemError(f"{name}: should be finite numbers shaped (n, 3), or one point")


@Rule
def _sweep(
    row: int,
    bvh: np.ndarray,
    radius: float,
    starts: np.ndarray,
    moves: np.ndarray,
    shares: np.ndarray,
    normals: np.ndarray,
) -> None:
    hit = sweep(bvh, get(starts, row), get(moves, row), radius, NO_PART)
    shares[row] = hit.share
    put(normals, row, hit.normal)


@Rule
def _nearest(
    row: int, bvh: np.ndarray, reach: float, points: np.ndarray, distances: np.ndarray, normals: np.ndarray
) -> None:
    # Widening by steps keeps the search local, however far the reach.
    tried = min(1.0, reach)
    found = nearest_surface(bvh, get(points, row), tried)
    while found.which == NO_PART and tried < min(reach, 4 * MAX_COORDINATE_M):
        tried = min(2 * tried, reach)
        found = nearest_surface(bvh, get(points, row), tried)
    distances[row] = np.nan if found.which == NO_PART else found.measure
    put(normals, row, found.normal)


@Rule
def _enclosing(row: int, bvh: np.ndarray, points: np.ndarray, serials: np.ndarray) -> None:
    serials[row] = enclosing_part(bvh, get(points, row))
