"""Rays, swept spheres and nearest points, for arrays of questions."""

from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.processor import run_on_cpu
from teem.engine.runtime.rules import BLOCK_ROWS, Rule
from teem.engine.runtime.workers import MOST_THREADS, Workers, shared_workers
from teem.engine.spatial.bvh_queries import NO_PART, enclosing_part, nearest_surface, sweep
from teem.engine.vectors import get, put
from teem.errors import TeemError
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
    _sweep_all(shared_workers(), bvh, radius, starts, moves, shares, normals)
    shares[shares > 1] = np.nan
    return _contacts(
        shares * np.linalg.norm(moves, axis=1), starts + moves * shares[:, None] - normals * radius, normals
    )


def nearest(bvh: np.ndarray, points: Any, reach: float, threads: int | None = None) -> Contacts:
    if not reach >= 0:
        raise TeemError(f"reach: should be 0 or more meters, not {reach!r}")
    points = _points(points, "points")
    distances, normals = np.empty(len(points)), np.empty_like(points)
    _find_nearest(shared_workers(), threads or MOST_THREADS, bvh, reach, points, distances, normals)
    return _contacts(distances, points - normals * distances[:, None], normals)


def enclosed(bvh: np.ndarray, points: Any) -> np.ndarray:
    return enclosing_parts(bvh, points) != NO_PART


def enclosing_parts(bvh: np.ndarray, points: Any) -> np.ndarray:
    """For each point, the serial of a solid that it is inside, or `NO_PART`."""
    points = _points(points, "points")
    serials = np.empty(len(points), np.int64)
    _find_enclosing(shared_workers(), bvh, points, serials)
    return serials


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


@native
def _sweep_all(
    workers: Workers, bvh: I64s, radius: float, starts: F64s, moves: F64s, shares: F64s, normals: F64s
) -> None:
    run_on_cpu(
        workers,
        MOST_THREADS,
        _sweep.bind(bvh, radius, starts, moves, shares, normals),
        len(shares),
        BLOCK_ROWS,
    )


@native
def _find_nearest(
    workers: Workers, threads: int, bvh: I64s, reach: float, points: F64s, distances: F64s, normals: F64s
) -> None:
    run_on_cpu(
        workers, threads, _nearest.bind(bvh, reach, points, distances, normals), len(distances), BLOCK_ROWS
    )


@native
def _find_enclosing(workers: Workers, bvh: I64s, points: F64s, serials: I64s) -> None:
    run_on_cpu(workers, MOST_THREADS, _enclosing.bind(bvh, points, serials), len(serials), BLOCK_ROWS)
