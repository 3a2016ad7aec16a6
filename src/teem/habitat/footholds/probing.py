"""Probing the solids about a spot with rays, which don't mind how a mesh is put together."""

import math
from collections.abc import Callable

import numpy as np

from teem.engine.spatial.bvh import Bvh, Tree
from teem.habitat import queries
from teem.habitat.footholds.welding import UP
from teem.settings import MAX_COORDINATE_M

# A sparrow: the height of its middle, its girth, and the open way that it needs to arrive by.
_MIDDLE_M, _GIRTH_M, _WAY_IN_M = 0.09, 0.06, 0.8
_SOLE_M = 0.002
_WAYS_IN = [
    np.array([math.cos(turn) * math.cos(rise), math.sin(turn) * math.cos(rise), math.sin(rise)])
    for rise in (0.5, 0.05)
    for turn in 0.1 + math.tau / 8 * np.array([0, 4, 2, 6, 1, 5, 3, 7])
]


class Probes:
    """Queries against solids and ground. `walls` are triangles that may seal a space without closing."""

    def __init__(
        self, solids: Bvh, ground: Callable[[np.ndarray], np.ndarray] | None, walls: np.ndarray
    ) -> None:
        self._solids, self._ground, self._walls = solids, ground, walls

    def ray(self, starts: np.ndarray, way: np.ndarray) -> np.ndarray:
        """How far each ray gets before it hits a solid, in m, or infinity."""
        return queries.swept(self._solids.current(), _in_range(starts), _in_range(starts + way), 0.0).distance

    def drop(self, points: np.ndarray, above: float, below: float) -> np.ndarray:
        """How far under each point the first solid is, from `above` it. Infinite past `below`."""
        return self.ray(points + above * UP, -(above + below) * UP) - above

    def over_ground(self, points: np.ndarray) -> np.ndarray:
        if self._ground is None or not len(points):
            return np.full(len(points), np.inf)
        return np.nan_to_num(points[:, 2] - self._ground(points[:, :2]), nan=np.inf, posinf=np.inf)

    def is_clear(self, centers: np.ndarray, radius: float) -> np.ndarray:
        return np.isinf(queries.nearest(self._solids.current(), _in_range(centers), radius).distance)

    def has_room(self, feet: np.ndarray) -> np.ndarray:
        """The rows at which a small bird can stand and arrive."""
        middles = _in_range(feet + _MIDDLE_M * UP)
        rows = np.flatnonzero(self.is_clear(middles, _GIRTH_M) & (self.over_ground(feet) > -_SOLE_M))
        rows = rows[np.isinf(self.ray(feet[rows] + _SOLE_M * UP, _MIDDLE_M * UP))]
        rows = rows[~queries.enclosed(self._solids.current(), middles[rows])]
        return rows[self._is_reachable(middles[rows])]

    def _is_reachable(self, middles: np.ndarray) -> np.ndarray:
        box, view = self._solids.box(), np.zeros(len(middles))
        assert box is not None
        far = float(np.linalg.norm(box[1] - box[0])) + _WAY_IN_M
        for way in _WAYS_IN:
            if len(rows := np.flatnonzero(np.isfinite(view))):
                view[rows] = np.maximum(view[rows], self.ray(middles[rows], far * way))
        is_reachable = view > _WAY_IN_M
        indoors = np.flatnonzero(is_reachable & np.isfinite(view))
        if len(indoors) and len(self._walls):
            # A game's houses often have no underside. Unlike a room's, their walls face away from within.
            shells = Bvh()
            shells.put(0, Tree(self._walls, np.zeros(len(self._walls)), np.ones(len(self._walls))))
            is_reachable[indoors] = ~queries.enclosed(shells.current(), middles[indoors])
        return is_reachable


def _in_range(points: np.ndarray) -> np.ndarray:
    return np.clip(points, -MAX_COORDINATE_M, MAX_COORDINATE_M)
