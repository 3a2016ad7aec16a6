"""A level of meshes with no terrain under it: where it has a floor, and where there is only void."""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.spatial.bvh import Bvh
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.vectors import Vec
from teem.habitat import queries
from teem.habitat.ground import Grid, grid_of
from teem.habitat.layer import grid_points

_CELLS = 64
_FAR_M = 1e5


class Level(NamedTuple):
    """A value for each cell of the map. Over the void, they are those of the nearest floor."""

    heights: Grid
    """The height of the lowest surface, in m."""
    east: Grid
    north: Grid
    """With `east`, the offset to the nearest floor in m, which is zero over one."""

    @property
    def share(self) -> float:
        """The share of the map that has a floor."""
        return float(np.mean((self.east.values == 0) & (self.north.values == 0)))


def level_of(solids: Bvh, corners: np.ndarray) -> Level | None:
    """The floors within the rectangle between two corners, or None if no solid lies flat in it."""
    box, cell = solids.box(), (corners[1] - corners[0]) / _CELLS
    assert box is not None
    centers = corners[0] + (np.arange(_CELLS)[:, None] + 0.5) * cell
    points = grid_points(*centers.T).reshape(-1, 2)
    below, above = (np.column_stack([points, np.full(len(points), z)]) for z in box[:, 2] + (-1, 1))
    heights = queries.swept(solids.current(), below, above, 0.0).position[:, 2]
    floors = np.flatnonzero(~np.isnan(heights))
    if not len(floors):
        return None
    nearest = np.arange(len(points))
    for rows in np.array_split(np.flatnonzero(np.isnan(heights)), _CELLS):
        nearest[rows] = floors[np.square(points[rows, None] - points[floors]).sum(axis=2).argmin(axis=1)]
    layers = heights[nearest], *(points[nearest] - points).T
    origin, spacing = tuple(corners[0]), tuple(cell)
    return Level(*(grid_of(each.astype(np.float32).reshape(_CELLS, -1), origin, spacing) for each in layers))


@inline
def is_underneath(bvh: np.ndarray, place: Vec) -> bool:
    """Whether a place has a solid above it, and none below."""
    return (
        sweep(bvh, place, Vec(0.0, 0.0, -_FAR_M), 0.0, NO_PART).share > 1
        and sweep(bvh, place, Vec(0.0, 0.0, _FAR_M), 0.0, NO_PART).share <= 1
    )
