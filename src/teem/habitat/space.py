"""A habitat within its bounds, as rules see it."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline, native, shared
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.text import refuse
from teem.engine.spatial.geometry import NO_HIT, Hit, earlier
from teem.engine.vectors import NO_PERIOD, Vec, f32
from teem.habitat.extent import Extent
from teem.habitat.ground import (
    AIR,
    NO_GROUND,
    SIDE_AIR,
    SIDE_WATER,
    TOP_WATER,
    WATER,
    Ground,
    has_lakes,
    has_surface,
    is_tiled,
    is_wet,
    level_grid,
    sweep_surface,
    sweep_tile_edges,
    sweep_water,
)
from teem.habitat.layout import LEAST_WIDTH_M, Layout

_ENDLESS = Extent(Vec(-np.inf, -np.inf, -np.inf), Vec(np.inf, np.inf, np.inf))


class Box(NamedTuple):
    low: Vec
    high: Vec
    """With `low`, the walls in m, which are infinitely far where there are none."""
    period: Vec
    """The length after which an axis wraps, or infinity."""
    seam: Vec
    """Where each wrapping axis starts."""

    @property
    def heights(self) -> tuple[float, float]:
        """The heights of the bottom and the top, be they walls or seams."""
        wraps = self.period.z < np.inf
        return (self.seam.z, self.seam.z + self.period.z) if wraps else (self.low.z, self.high.z)


class Space(NamedTuple):
    ground: Ground
    box: Box
    is_flat: bool
    """Whether the world is 2D."""
    up: Vec
    """The upward direction in float64: Z in 3D, Y in a side view, and zero in a view from above."""
    underside: float = -np.inf
    """In a level that has no terrain, nobody may fly in under the floors, which are no higher than this."""

    @property
    def is_side_view(self) -> bool:
        return self.up.y != 0

    @property
    def has_floor(self) -> bool:
        """Whether there is anything to measure height from."""
        has_ground = has_surface(self.ground) if self.ground.medium == AIR else self.ground.exists
        return has_ground or self.box.low.z > -np.inf

    @property
    def height_axis(self) -> int:
        """The axis of height, which in 2D is -1, but for swimmers seen from the side."""
        return 1 if self.ground.medium == SIDE_WATER else -1 if self.is_flat else 2


@native
def space_of(heap: Heap, ground: Ground, layout: Layout, bounds: Extent, up: Vec) -> Space:
    """`bounds` are the layout's own, or else the default ones."""
    is_flat, terrain = up.z == 0, layout.terrain
    low, high = bounds if bounds.exists else _ENDLESS
    if is_flat:
        low, high = Vec(low.x, low.y, -np.inf), Vec(high.x, high.y, np.inf)
    if min(high.x - low.x, high.y - low.y) < LEAST_WIDTH_M:
        refuse(
            "bounds: the tile map has no width or no height in the plane of the world; turn it only about Z"
        )
    if high.z - low.z < LEAST_WIDTH_M:
        refuse("bounds: max should exceed min in z; for a flat world set dimensions = 2")
    box = Box(low, high, NO_PERIOD, Vec(0.0, 0.0, 0.0))
    if layout.wraps:
        if is_tiled(ground):
            refuse("bounds: an endless world can't wrap; leave out edge, or the bounds")
        box = Box(_ENDLESS.low, _ENDLESS.high, high - low, low)
        # Over a terrain, up and down don't wrap.
        if ground.exists or box.period.z == np.inf:
            box = Box(
                box.low._replace(z=low.z),
                box.high._replace(z=high.z),
                box.period._replace(z=np.inf),
                low._replace(z=0.0),
            )
    if terrain.exists:
        if high.z <= terrain.low.z:
            refuse(
                f"bounds: their top, z = {high.z}, is under the terrain, whose heights run from "
                f"{terrain.low.z} to {terrain.high.z}; raise max"
            )
        if low.z <= terrain.low.z:
            box = box._replace(low=box.low._replace(z=-np.inf))
    if not ground.exists:
        # Heights count from this floor, which stops nobody.
        floor = box.low.z if box.low.z > -np.inf else np.float64(ground.sea) if ground.sea > -np.inf else 0.0
        ground = ground._replace(grid=level_grid(heap, 2, floor))
    # Tiles may have water of their own.
    has_water = (is_wet(ground) and not is_flat) or (is_tiled(ground) and ground.has_water)
    return Space(ground._replace(has_water=has_water), box, is_flat, up, -np.inf)


@native
def under_water(heap: Heap, space: Space) -> Space:
    """The space as a swimmer meets it. With neither ground nor water, all open space is water."""
    ground = space.ground
    if not ground.exists:
        bed = level_grid(heap, 2, max(space.box.low.z, np.float64(NO_GROUND)))
        ground = ground._replace(grid=bed, has_water=is_wet(ground))
    medium = WATER if not space.is_flat else SIDE_WATER if space.is_side_view else TOP_WATER
    return space._replace(ground=ground._replace(medium=medium))


@native
def above_water(heap: Heap, space: Space) -> Space:
    """A side view as a flier meets it. Lakes are obstacles and the sea a floor, so up and down don't wrap."""
    ground, sea, box = space.ground, np.float64(space.ground.sea), space.box
    if has_lakes(ground):
        nothing = level_grid(heap, 2, np.float64(NO_GROUND))
        space = space._replace(
            ground=ground._replace(has_water=True, grid=nothing, sea=f32(-np.inf), medium=SIDE_AIR)
        )
    if sea == -np.inf:
        return space
    wraps = box.period.y < np.inf
    bottom, top = (box.seam.y, box.seam.y + box.period.y) if wraps else (box.low.y, box.high.y)
    if sea >= top:
        refuse("the water fills the bounds, which leaves no air to fly in; lower its surface")
    low, high = box.low._replace(y=max(sea, bottom)), box.high._replace(y=top)
    return space._replace(box=Box(low, high, box.period._replace(y=np.inf), box.seam._replace(y=0.0)))


@inline
def is_inside(box: Box, point: Vec, margin: float) -> bool:
    above, below = point - box.low, box.high - point
    return min(above.x, above.y, above.z, below.x, below.y, below.z) >= margin


@inline
def _sweep_slab(start: float, move: float, low: float, high: float, axis: Vec) -> Hit:
    room = high - start if move > 0 else start - low
    if move == 0 or abs(move) <= room:
        return NO_HIT
    return Hit(max(room, 0.0) / abs(move), axis * (-1.0 if move > 0 else 1.0))


@inline
def sweep_walls(box: Box, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a moving sphere first touches the bounds. All float64."""
    hit = _sweep_slab(start.x, move.x, box.low.x + radius, box.high.x - radius, Vec(1.0, 0.0, 0.0))
    hit = earlier(
        hit, _sweep_slab(start.y, move.y, box.low.y + radius, box.high.y - radius, Vec(0.0, 1.0, 0.0))
    )
    return earlier(
        hit, _sweep_slab(start.z, move.z, box.low.z + radius, box.high.z - radius, Vec(0.0, 0.0, 1.0))
    )


@shared
def sweep_open_space(space: Space, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a moving sphere first touches anything that isn't a solid: bounds, ground or water."""
    hit = sweep_walls(space.box, start, move, radius)
    if has_surface(space.ground):
        hit = earlier(hit, sweep_surface(space.ground, start, move, radius))
        if space.ground.medium != AIR:
            hit = earlier(hit, sweep_water(space.ground, start, move, radius))
    if is_tiled(space.ground) and hit.share > 1:
        hit = sweep_tile_edges(space.ground, start, move, radius)
    return hit


@inline
def _wrapped(value: float, seam: float, period: float) -> float:
    if period == np.inf or seam <= value < seam + period:
        return value
    return value - period * np.floor((value - seam) / period)


@inline
def wrapped(box: Box, point: Vec) -> Vec:
    return Vec(
        _wrapped(point.x, box.seam.x, box.period.x),
        _wrapped(point.y, box.seam.y, box.period.y),
        _wrapped(point.z, box.seam.z, box.period.z),
    )


def wrap_points(box: Box, points: np.ndarray) -> None:
    """Bring (n, 3) points inside wrapping bounds, in place."""
    for axis in np.flatnonzero(np.isfinite(box.period)):
        points[:, axis] -= box.period[axis] * np.floor((points[:, axis] - box.seam[axis]) / box.period[axis])
