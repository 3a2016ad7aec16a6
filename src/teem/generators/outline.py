"""An area on the map, given by its corners."""

import reprlib
from typing import Annotated, Any

import numpy as np
import pydantic

from teem.settings import MAX_COORDINATE_M

MAX_CORNERS = 10_000

Corners = tuple[tuple[float, float], ...]


def _checked(outline: Any) -> Any:
    fault = f"should be three or more corners as [[x, y], …], not {reprlib.repr(outline)}"
    try:
        corners = np.asarray(outline)
    except (ValueError, TypeError):
        raise ValueError(fault) from None
    if corners.dtype.kind not in "iuf" or corners.shape[1:] != (2,) or len(corners) < 3:
        raise ValueError(fault)
    corners = corners.astype(np.float64)
    if len(corners) > MAX_CORNERS:
        raise ValueError(f"has {len(corners):,} corners, past the limit of {MAX_CORNERS:,}; simplify it")
    if not (np.abs(corners) <= MAX_COORDINATE_M).all():
        raise ValueError(f"should have every corner within ±{MAX_COORDINATE_M:,.0f} m")
    if np.linalg.matrix_rank(corners - corners[0]) < 2:
        raise ValueError("has all its corners on one line; give corners that enclose an area")
    return corners.tolist()


Outline = Annotated[Corners, pydantic.BeforeValidator(_checked)]


def encloses(outline: Corners, points: np.ndarray) -> np.ndarray:
    """Which of (n, 2) points are inside, by the even-odd rule."""
    inside = np.zeros(len(points), bool)
    order = np.argsort(points[:, 1])
    x, y = points[order].T
    starts = np.array(outline)
    ends = np.roll(starts, -1, axis=0)
    # With the points in order of y, those beside an edge are one run.
    runs = np.sort(np.searchsorted(y, np.stack([starts[:, 1], ends[:, 1]], axis=1)), axis=1)
    for edge in np.flatnonzero(runs[:, 0] < runs[:, 1]):
        (start_x, start_y), (end_x, end_y), run = starts[edge], ends[edge], slice(*runs[edge])
        inside[order[run]] ^= x[run] < start_x + (y[run] - start_y) / (end_y - start_y) * (end_x - start_x)
    return inside
