"""The edges, triangles and rows of perches that all parts of a city are made of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from teem.habitat.shapes import Pieces

HeightsAt = Callable[[np.ndarray], np.ndarray]

# Solids reach this far into the ground, so that no gap shows on a slope.
FOOTING_M = 0.5

# A block's corners are counterclockwise around its bottom, and then around its top.
BLOCK_SIDES = np.array([(0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7), (4, 5, 6, 7), (3, 2, 1, 0)])


class Spots(NamedTuple):
    """Perches of one kind."""

    kind: str
    positions: np.ndarray


def edges_of(lines: Sequence[shapely.Geometry] | np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The starts and ends of all edges that have a length, in order, and the line that each is of."""
    points, owners = shapely.get_coordinates(lines, return_index=True)
    is_edge = (owners[1:] == owners[:-1]) & (points[1:] != points[:-1]).any(axis=1)
    return points[:-1][is_edge], points[1:][is_edge], owners[1:][is_edge]


def leftward(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The level unit vector to the left of each edge, as (n, 2)."""
    east, north = (ends - starts)[:, :2].T
    return np.column_stack([-north, east]) / np.hypot(east, north)[:, None]


def raised(places: np.ndarray, heights: np.ndarray | float) -> np.ndarray:
    """(…, 3) points from (…, 2) places."""
    points = np.empty((*places.shape[:-1], 3))
    points[..., :2], points[..., 2] = places, heights
    return points


def halved(quads: np.ndarray) -> np.ndarray:
    """Two triangles for each of (…, 4, k) quadrilaterals."""
    return quads[..., (0, 1, 2, 0, 2, 3), :].reshape(-1, 3, quads.shape[-1])


def ranks(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For groups of these sizes, each member's group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]


def along(starts: np.ndarray, ends: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Points in order along each edge, at least `gap` apart and half that from its ends, and their edges."""
    counts = (np.linalg.norm(ends - starts, axis=1) / gap).astype(np.intp)
    edges, rank = ranks(counts)
    return starts[edges] + (ends - starts)[edges] * ((rank + 0.5) / counts[edges])[:, None], edges


def shell(triangles: np.ndarray) -> Pieces:
    return Pieces(triangles, np.zeros(len(triangles)), np.ones(len(triangles), bool))


def capsules(starts: np.ndarray, ends: np.ndarray, radii: np.ndarray | float) -> Pieces:
    return Pieces(
        np.stack([starts, ends, ends], axis=1), radii * np.ones(len(ends)), np.zeros(len(ends), bool)
    )


def joined(parts: Sequence[Pieces]) -> Pieces:
    return Pieces(*map(np.concatenate, zip(shell(np.empty((0, 3, 3))), *parts, strict=True)))
