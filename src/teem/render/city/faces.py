"""Triangles as city.vert takes them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.readers.model import unit_vectors

VERTEX = ("3f 3f 3f 2f 4f 2f", "position", "normal", "color", "place", "pattern", "style")
VERTEX_FLOATS = 17
NO_FACES = np.empty((0, VERTEX_FLOATS))

# All patterns repeat after this, so that places stay small however far out the city is.
_PERIOD_M = 384.0


class Finish(NamedTuple):
    """What is laid over a color: speckles, and the joints between rows of slabs, bricks or tiles."""

    grain: float = 0.0
    joints: float = 0.0
    slab_width: float = 1.0
    slab_height: float = 1.0


SMOOTH = Finish()


def rgb(colors: Iterable[str]) -> np.ndarray:
    """(n, 3) from such as "#804020"."""
    return np.frombuffer(bytes.fromhex("".join(color[1:] for color in colors)), np.uint8).reshape(-1, 3) / 255


def normals_of(triangles: np.ndarray) -> np.ndarray:
    return unit_vectors(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def faces(
    triangles: np.ndarray,
    colors: np.ndarray | str,
    pattern: ArrayLike = SMOOTH,
    places: np.ndarray | None = None,
    style: ArrayLike = (0, 0),
) -> np.ndarray:
    """A row for each corner. Colors, pattern and style are given once, or for each triangle.

    Without (n, 3, 2) `places`, the pattern's rows run level across each triangle.
    """
    if not len(triangles):
        return NO_FACES
    rows, normals = np.empty((len(triangles), 3, VERTEX_FLOATS)), normals_of(triangles)
    rows[..., :3] = triangles
    rows[..., 3:6] = normals[:, None]
    rows[..., 6:9] = np.reshape(rgb([colors]) if isinstance(colors, str) else colors, (-1, 1, 3))
    rows[..., 9:11] = _level_places(triangles, normals) if places is None else places
    rows[..., 11:15] = np.reshape(pattern, (-1, 1, 4))
    rows[..., 15:] = np.reshape(style, (-1, 1, 2))
    return rows.reshape(-1, VERTEX_FLOATS)


def map_places(triangles: np.ndarray) -> np.ndarray:
    """The places of a pattern that is laid from above."""
    return triangles[..., :2] - np.floor(triangles[:1, :1, :2] / _PERIOD_M) * _PERIOD_M


def _level_places(triangles: np.ndarray, normals: np.ndarray) -> np.ndarray:
    level = unit_vectors(np.cross((0, 0, 1), normals))
    level[np.abs(normals[:, 2]) > 0.99] = (1, 0, 0)
    points = np.concatenate([map_places(triangles), triangles[..., 2:]], axis=-1)
    return points @ np.stack([level, np.cross(normals, level)], axis=-1)
