"""A habitat within its bounds, as rules see it."""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline, shared
from teem.engine.spatial.geometry import NO_HIT, Hit, earlier
from teem.engine.vectors import NO_PERIOD, Vec, vec64
from teem.errors import TeemError
from teem.habitat.bounds import Bounds
from teem.habitat.found_perches import UP, View
from teem.habitat.ground import (
    AIR,
    NO_GROUND,
    SIDE_AIR,
    SIDE_WATER,
    TOP_WATER,
    WATER,
    Ground,
    ground_of,
    has_surface,
    is_tiled,
    sweep_surface,
    sweep_tile_edges,
    sweep_water,
)
from teem.habitat.state import HabitatState
from teem.habitat.terrain import Terrain
from teem.habitat.water_map import WaterMap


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
        wraps = np.isfinite(self.period.z)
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
        return bool(has_ground or np.isfinite(self.box.low.z))

    @property
    def height_axis(self) -> int | None:
        """The axis of height, which in 2D is None, but for swimmers seen from the side."""
        return 1 if self.ground.medium == SIDE_WATER else None if self.is_flat else 2


def space_of(habitat: HabitatState, bounds: Bounds | None, view: View) -> Space:
    terrain, dimensions = habitat.terrain, 2 if view else 3
    if dimensions == 2 and terrain is not None:
        thing = "city" if habitat.land.site else "terrain"
        raise TeemError(f"a 2D world can't have a {thing}; leave the {thing} out, or set dimensions = 3")
    if dimensions == 3 and habitat.tilemap:
        raise TeemError("a 3D world can't have a tile map; leave the map out, or set dimensions = 2")
    low, high = np.full(3, -np.inf), np.full(3, np.inf)
    period, seam = np.array(NO_PERIOD), np.zeros(3)
    if bounds is not None:
        axes = min(dimensions, len(bounds.min))
        low[:axes], high[:axes] = bounds.min[:axes], bounds.max[:axes]
        if low[2] == high[2]:
            raise TeemError("bounds: max should exceed min in z; for a flat world set dimensions = 2")
        if bounds.edge == "wrap":
            if habitat.tiles is not None:
                raise TeemError("bounds: an endless world can't wrap; leave out edge, or the bounds")
            # Over a terrain, up and down don't wrap.
            wraps = slice(0, axes if terrain is None else 2)
            period[wraps], seam[wraps] = high[wraps] - low[wraps], low[wraps]
            low[wraps], high[wraps] = -np.inf, np.inf
    if isinstance(terrain, Terrain):
        lowest = terrain.bounds[0, 2]
        if high[2] <= lowest:
            raise TeemError(
                f"bounds: their top, z = {high[2]:g}, is under the terrain, whose heights run from "
                f"{lowest:g} to {terrain.bounds[1, 2]:g}; raise max"
            )
        low[2] = -np.inf if low[2] <= lowest else low[2]
    ground = _ground(habitat, floor=low[2], is_flat=dimensions == 2)
    return Space(ground, Box(*map(vec64, (low, high, period, seam))), dimensions == 2, vec64(UP[view]))


def _ground(habitat: HabitatState, floor: float, is_flat: bool) -> Ground:
    """A habitat's ground as rules see it. `floor` is the bottom of the bounds."""
    if habitat.tiles:
        return habitat.tiles.ground()
    sea = habitat.water.sea
    floor = floor if np.isfinite(floor) else sea if np.isfinite(sea) else 0.0
    ground = ground_of(habitat.land.terrain, habitat.water, floor=floor)
    return ground._replace(has_water=False) if is_flat else ground


def under_water(space: Space, habitat: HabitatState) -> Space:
    """The space as a swimmer meets it. With neither ground nor water, all open space is water."""
    ground = space.ground
    if not ground.exists:
        ground = ground_of(None, habitat.water, floor=max(space.box.low.z, float(NO_GROUND)))
    medium = WATER if not space.is_flat else SIDE_WATER if space.is_side_view else TOP_WATER
    return space._replace(ground=ground._replace(medium=medium))


def above_water(space: Space, habitat: HabitatState) -> Space:
    """A side view as a flier meets it. Lakes are obstacles and the sea a floor, so up and down don't wrap."""
    sea, box = habitat.water.sea, space.box
    if habitat.water.lakes is not None:
        ground = ground_of(None, WaterMap(lakes=habitat.water.lakes), floor=float(NO_GROUND))
        space = space._replace(ground=ground._replace(medium=SIDE_AIR))
    if not np.isfinite(sea):
        return space
    wraps = np.isfinite(box.period.y)
    bottom, top = (box.seam.y, box.seam.y + box.period.y) if wraps else (box.low.y, box.high.y)
    if sea >= top:
        raise TeemError("the water fills the bounds, which leaves no air to fly in; lower its surface")
    ys = max(sea, bottom), top, np.inf, 0.0
    return space._replace(box=Box(*(vec64((old.x, y, old.z)) for old, y in zip(box, ys, strict=True))))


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
