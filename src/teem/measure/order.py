"""The measures of one group at one moment. Each is NaN where there are too few animals for it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.spatial.clusters import clusters_of
from teem.engine.spatial.neighbors import nearest
from teem.engine.vectors import Vec, shortest_ways
from teem.errors import TeemError

MEASURES = (
    *("count", "polarization", "rotation", "nearest_neighbor", "speed"),
    *("length", "width", "thickness", "height", "sub_flocks", "largest_share", "correlation_length"),
)
OF_MANY = ("length", "width", "thickness", "height", "correlation_length")
"""The measures that need a sub-flock of some size."""

_NEIGHBORS = 7
# Unless told, neighbors are in one sub-flock within this many times the usual distance to the nearest.
_LINK_SPACINGS = 5.0
# Correlations are taken among this many animals at the most, in this many steps of distance.
_MOST_CORRELATED, _STEPS = 1000, 40
# With fewer, chance decides: a ball of five has a third of its thickness, and a step holds a pair or two.
_FEWEST_SHAPED, _FEWEST_CORRELATED = 10, 30
# Departures under this share of the speed are rounding.
_LEAST_DEPARTURE = 1e-6


def polarization(velocities: ArrayLike) -> float:
    """The length of the mean direction: 1 when all go one way. It takes two that move."""
    directions = _directions(_rows(velocities))
    is_moving = directions.any(axis=1)
    return float(np.linalg.norm(directions[is_moving].mean(axis=0))) if is_moving.sum() > 1 else math.nan


def rotation(positions: ArrayLike, velocities: ArrayLike) -> float:
    """The length of the mean turning about the center: 1 for a perfect mill."""
    places, directions = _both(positions, velocities)
    is_moving = directions.any(axis=1)
    if is_moving.sum() < 2:
        return math.nan
    outward = _directions(places[is_moving] - places[is_moving].mean(axis=0))
    return float(np.linalg.norm(np.cross(outward, _directions(directions[is_moving])).mean(axis=0)))


def correlation_length(positions: ArrayLike, velocities: ArrayLike) -> float:
    """The distance at which animals' departures from the mean velocity first stop being alike."""
    places, speeds = _both(positions, velocities)
    if len(places) < _FEWEST_CORRELATED:
        return math.nan
    some = np.linspace(0, len(places) - 1, min(len(places), _MOST_CORRELATED)).astype(np.intp)
    places, departures = (places - places.mean(axis=0))[some], speeds[some] - speeds[some].mean(axis=0)
    if np.abs(departures).max() <= _LEAST_DEPARTURE * np.abs(speeds).max():
        return math.nan
    pairs, squares = np.triu_indices(len(some), 1), np.square(places).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * places @ places.T, 0))[pairs]
    steps = (distances * (_STEPS / (distances.max() or 1))).astype(np.intp)
    counts = np.bincount(steps)
    at, alike = (
        np.bincount(steps, values)[counts > 0] / counts[counts > 0]
        for values in (distances, (departures @ departures.T)[pairs])
    )
    first = int(np.argmax(alike <= 0))
    return (
        float(np.interp(0, -alike[first - 1 : first + 1], at[first - 1 : first + 1])) if first else math.nan
    )


def measures_of(
    positions: np.ndarray, velocities: np.ndarray, period: Vec, link: float | None
) -> dict[str, float]:
    """A velocity that isn't known is NaN. Shape and correlation are those of the largest sub-flock."""
    found = dict.fromkeys(MEASURES, math.nan) | {"count": len(positions)}
    is_known = np.isfinite(velocities).all(axis=1)
    if is_known.any():
        found["polarization"] = polarization(velocities[is_known])
        found["rotation"] = rotation(positions[is_known], velocities[is_known])
        found["speed"] = float(np.linalg.norm(velocities[is_known], axis=1).mean())
    if len(positions) < 2:
        return found
    ids = np.arange(len(positions))
    rows = nearest(positions, ids, period, _NEIGHBORS, np.inf, threads=1)
    gaps = np.linalg.norm(shortest_ways(positions[rows[:, 0]] - positions, period), axis=1)
    clusters = clusters_of(positions, ids, period, rows, link or _LINK_SPACINGS * float(np.median(gaps)))
    is_main = clusters.labels == 0
    found |= {
        "nearest_neighbor": float(np.median(gaps)),
        "sub_flocks": len(clusters.sizes),
        "largest_share": float(is_main.mean()),
    }
    if is_main.sum() < _FEWEST_SHAPED:
        return found
    main = shortest_ways(positions - clusters.centers[0], period)
    # The sides of an evenly filled box with the same spread.
    spread = np.cov(main[is_main].T, bias=True)
    thickness, width, length = np.sqrt(12 * np.maximum(np.linalg.eigvalsh(spread), 0)).tolist()
    return found | {
        "length": length,
        "width": width,
        "thickness": thickness,
        "height": math.sqrt(12 * spread[2, 2]),
        "correlation_length": correlation_length(main[is_main & is_known], velocities[is_main & is_known]),
    }


def _rows(vectors: ArrayLike) -> np.ndarray:
    try:
        rows = np.asarray(vectors, np.float64)
        if rows.ndim == 2 and rows.shape[1] in (2, 3):
            return np.column_stack([rows, np.zeros(len(rows))])[:, :3]
    except (TypeError, ValueError):
        pass
    raise TeemError("positions and velocities should be numbers shaped (n, 3) or (n, 2)")


def _both(positions: ArrayLike, velocities: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    places, speeds = _rows(positions), _rows(velocities)
    if len(places) != len(speeds):
        raise TeemError(f"there are {len(places)} positions and {len(speeds)} velocities; make them agree")
    is_known = np.isfinite(places + speeds).all(axis=1)
    return places[is_known], speeds[is_known]


def _directions(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)
