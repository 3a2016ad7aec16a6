"""What a routine asks of the place: whether a way is open, and where there is ground to sit on."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.avoid_threats import is_threatened
from teem.behaviors.resources import Threats
from teem.behaviors.wayfinding import open_share
from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import flagged, is_enclosed, rough_sweep, sweep
from teem.engine.vectors import Vec, dot, unit
from teem.habitat.biome_map import BiomeMap, is_suitable
from teem.habitat.ground import NO_GROUND, cell_value, levels
from teem.habitat.solid_flags import FOLIAGE, MOVING, NO_FOOTING
from teem.habitat.space import Space, is_inside, wrapped
from teem.locomotion.resources import SolidTree

_STEEPEST_GROUND = 0.7
_STEEPEST_COSINE = 1 / math.hypot(1, _STEEPEST_GROUND)
_DAMP_M = 1e-3


class Surroundings(NamedTuple):
    space: Space
    bvh: SolidTree
    biomes: BiomeMap
    threats: Threats


@inline
def is_in_bounds(around: Surroundings, point: Vec, margin: float) -> bool:
    """What lies past an edge that wraps can never be reached."""
    return is_inside(around.space.box, point, margin) and wrapped(around.space.box, point) == point


@inline
def is_open(around: Surroundings, start: Vec, move: Vec, radius: float) -> bool:
    return (
        open_share(around.space, start, move, radius) >= 1
        and rough_sweep(around.bvh, start, move, radius, 1.0).share > 1
    )


@inline
def sees_a_threat(around: Surroundings, place: Vec) -> bool:
    return is_threatened(around.threats, around.space, around.bvh, place)


@inline
def _footing_along(around: Surroundings, spot: Vec, way: Vec) -> tuple[Vec, bool]:
    """The first solid to stand on or hang from, and whether there is one that isn't too steep."""
    hit = sweep(around.bvh, spot, way, 0.0, flagged(NO_FOOTING | MOVING))
    return spot + way * min(hit.share, 1.0), hit.share <= 1 and -dot(hit.normal, unit(way)) > _STEEPEST_COSINE


@inline
def _is_dry(around: Surroundings, feet: Vec) -> bool:
    ground, space = around.space.ground, around.space
    if not space.is_flat:
        return feet.z > levels(ground, feet.x, feet.y)[1]
    water = max(ground.sea, cell_value(ground.lakes, feet.x, feet.y))
    return water == -np.inf or (space.up.y != 0 and feet.y > water + _DAMP_M)


@shared
def ground_below(around: Surroundings, spot: Vec, reach: float, step: float) -> tuple[Vec, bool]:
    """The floor or terrain there, and whether it is dry, in a biome that suits, and level over a `step`.

    Seen from above, all of the plane is ground. Seen from the side, the bottom of the bounds is.
    """
    space, ground = around.space, around.space.ground
    if space.is_flat and space.up.y == 0:
        return spot, _is_dry(around, spot) and not is_enclosed(around.bvh, spot)
    if not ground.exists:
        drop = min(reach, spot.y - space.box.low.y) if space.is_flat else reach
        feet, is_floor = _footing_along(around, spot, space.up * -drop)
        is_bottom = space.is_flat and 0 < drop < reach and feet.y - space.box.low.y < _DAMP_M
        return feet, (is_floor or is_bottom) and _is_dry(around, feet)
    height = levels(ground, spot.x, spot.y)[0]
    feet, is_floor = _footing_along(around, spot, space.up * min(height - spot.z, 0.0))
    if is_floor:
        return feet, _is_dry(around, feet)
    rise = math.hypot(
        levels(ground, spot.x + step, spot.y)[0] - height, levels(ground, spot.x, spot.y + step)[0] - height
    )
    feet = Vec(spot.x, spot.y, np.float64(height))
    is_grass = _is_dry(around, feet) and is_suitable(around.biomes, ground, spot.x, spot.y)
    return feet, is_grass and rise < step * _STEEPEST_GROUND


@inline
def water_below(around: Surroundings, spot: Vec, depth: float) -> tuple[Vec, bool]:
    """The water's surface there in 3D, and whether there is water of at least a `depth`."""
    height, water = levels(around.space.ground, spot.x, spot.y)
    is_deep = water > (height + depth if around.space.ground.exists else NO_GROUND)
    return Vec(spot.x, spot.y, np.float64(water)), is_deep and not around.space.is_flat


@inline
def ceiling_above(around: Surroundings, spot: Vec, reach: float) -> tuple[Vec, bool]:
    return _footing_along(around, spot, around.space.up * reach)


@inline
def is_indoors(around: Surroundings, place: Vec, reach: float) -> bool:
    return sweep(around.bvh, place, around.space.up * reach, 0.0, flagged(FOLIAGE)).share <= 1


@shared
def has_footing(around: Surroundings, feet: Vec, up: Vec, within: float) -> bool:
    """Whether something that stands still is under the feet. `up` leads from them to the body."""
    space = around.space
    if space.ground.exists and abs(feet.z - levels(space.ground, feet.x, feet.y)[0]) < within:
        return True
    if space.is_flat and (up.y == 0 or abs(feet.y - space.box.low.y) < within):
        return True
    return sweep(around.bvh, feet + up * within, up * (-2 * within), 0.0, flagged(MOVING)).share <= 1
