"""What a routine asks of the place: whether a way is open, and where there is ground to sit on."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.base import Context, Threats
from teem.behaviors.wayfinding import open_share
from teem.engine.bvh_queries import NO_PART, glance, sweep
from teem.engine.compiler import inline
from teem.engine.vectors import Vec
from teem.habitat.biome_map import BiomeMap, is_suitable
from teem.habitat.ground import levels
from teem.habitat.space import Space, is_inside, wrapped

_STEEPEST_GROUND = 0.7


class Surroundings(NamedTuple):
    space: Space
    bvh: np.ndarray
    biomes: BiomeMap
    threats: Threats


def surroundings_of(context: Context) -> Surroundings:
    return Surroundings(context.space, context.solids, context.biomes(), context.threats)


@inline
def is_in_bounds(around: Surroundings, point: Vec, margin: float) -> bool:
    """What lies past an edge that wraps can never be reached."""
    return is_inside(around.space.box, point, margin) and wrapped(around.space.box, point) == point


@inline
def is_open(around: Surroundings, start: Vec, move: Vec, radius: float) -> bool:
    return (
        open_share(around.space, start, move, radius) >= 1
        and glance(around.bvh, start, move, radius, 1.0).share > 1
    )


@inline
def ground_below(around: Surroundings, spot: Vec, reach: float, step: float) -> tuple[Vec, bool]:
    """The ground there, and whether it is dry, in a biome that suits, and level enough over a `step`."""
    ground = around.space.ground
    if not ground.exists:
        # In a level made of meshes, any floor is the ground.
        down = Vec(0.0, 0.0, 0.0 if around.space.is_flat else -reach)
        hit = sweep(around.bvh, spot, down, 0.0, NO_PART)
        is_floor = hit.share <= 1 and math.hypot(hit.normal.x, hit.normal.y) < hit.normal.z * _STEEPEST_GROUND
        return spot + down * min(hit.share, 1.0), is_floor
    height, water = levels(ground, spot.x, spot.y)
    rise = math.hypot(
        levels(ground, spot.x + step, spot.y)[0] - height, levels(ground, spot.x, spot.y + step)[0] - height
    )
    is_grass = height > water and is_suitable(around.biomes, ground, spot.x, spot.y)
    return Vec(spot.x, spot.y, np.float64(height)), is_grass and rise < step * _STEEPEST_GROUND
