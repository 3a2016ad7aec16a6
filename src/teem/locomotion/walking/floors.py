"""What lies under a walker's feet: the terrain, a solid, water, or the bottom of a side view."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.spatial.geometry import ORIGIN, Hit, earlier
from teem.engine.vectors import Vec, dot, is_zero, level, unit
from teem.habitat.ground import NO_GROUND, cell_value, levels
from teem.habitat.space import Space, sweep_open_space, sweep_walls, wrapped

VOID, DRY, WET = range(3)

# The terrain's slope is measured over this distance, which float32 heights can resolve on a mountain.
_SLOPE_M = 0.02


class Land(NamedTuple):
    space: Space
    bvh: I64s


class Floor(NamedTuple):
    point: Vec
    normal: Vec
    kind: int


@inline
def is_seen_from_above(space: Space) -> bool:
    """Whether the world is a plane with no height, all of which is floor."""
    return is_zero(space.up)


@inline
def up_of(space: Space) -> Vec:
    return Vec(0.0, 0.0, 1.0) if is_seen_from_above(space) else space.up


@inline
def flattened(way: Vec, normal: Vec) -> Vec:
    return way - normal * dot(way, normal)


@inline
def water_at(space: Space, place: Vec) -> float:
    """The level of the water that covers a place on the map, or minus infinity where it is dry."""
    ground = space.ground
    if space.is_flat:
        return np.float64(max(ground.sea, cell_value(ground.lakes, place.x, place.y)))
    height, water = levels(ground, place.x, place.y)
    return np.float64(water) if water > (height if ground.exists else NO_GROUND) else -math.inf


@inline
def _terrain_under(space: Space, top: Vec) -> tuple[float, Vec]:
    ground = space.ground
    if not ground.exists:
        return space.box.low.y if space.is_side_view else -math.inf, space.up
    height = levels(ground, top.x, top.y)[0]
    east, north = levels(ground, top.x + _SLOPE_M, top.y)[0], levels(ground, top.x, top.y + _SLOPE_M)[0]
    # A tile that isn't loaded has no floor, and is no cliff beside one that is.
    east, north = east if east > NO_GROUND else height, north if north > NO_GROUND else height
    return np.float64(height), unit(Vec(np.float64(height - east), np.float64(height - north), _SLOPE_M))


@shared
def floor_below(land: Land, top: Vec, drop: float) -> Floor:
    """The first floor within `drop` below a point. Terrain or water that is over the point counts too."""
    space, up = land.space, land.space.up
    if wrapped(space.box, top) != top:
        return Floor(top, ORIGIN, VOID)
    if is_seen_from_above(space):
        return Floor(level(top), up_of(space), WET if water_at(space, top) > -math.inf else DRY)
    start, (height, normal) = dot(top, up), _terrain_under(space, top)
    hit = sweep(land.bvh, top, up * -drop, 0.0, NO_PART)
    if hit.share <= 1 and start - drop * hit.share > height:
        height, normal = start - drop * hit.share, unit(level(hit.normal)) if space.is_flat else hit.normal
    water = water_at(space, top + up * (max(height - start, -drop) * 0.99))
    if water >= max(height, start - drop):
        return Floor(top + up * (water - start), up, WET)
    return (
        Floor(top + up * (height - start), normal, DRY)
        if height >= start - drop
        else Floor(top, ORIGIN, VOID)
    )


@shared
def first_hit(land: Land, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a ball first touches anything at all."""
    return earlier(
        sweep_open_space(land.space, start, move, radius), sweep(land.bvh, start, move, radius, NO_PART)
    )


@inline
def first_wall(land: Land, start: Vec, move: Vec, radius: float) -> Hit:
    """Where a ball first touches a solid or the bounds."""
    return earlier(
        sweep_walls(land.space.box, start, move, radius), sweep(land.bvh, start, move, radius, NO_PART)
    )
