"""The ball that stands for a body in collisions."""

from typing import NamedTuple

from teem.engine.native.kinds import F32, F32s, U32s
from teem.engine.native.marks import inline
from teem.engine.vectors import ZERO, f32, get, length
from teem.locomotion.animals import Animals, has_target, is_resting, way_to_go

# A sitting body is a ball of this share of its height, which lets it sit on a slope too.
_TUCKED_SHARE = f32(0.6)
_SPREADING_PER_M = f32(0.15)


class Ball(NamedTuple):
    """Both lengths are in m."""

    radius: float
    standing_height: float
    """How far below its center is the floor that it goes along with, or 0 if it rides only on perches."""


class Hull(NamedTuple):
    size: F32s
    contacts: U32s
    radius: F32
    """The radius of a body of size 1 with its wings spread, in m."""
    foot_depth: F32
    max_speed: F32
    dt: F32
    standing_height: F32


@inline
def folded_radius(foot_depth: float, apart: float) -> float:
    """The radius of a body that is `apart` meters from its seat. It may exceed that of the spread wings."""
    return foot_depth * _TUCKED_SHARE + apart * _SPREADING_PER_M


@inline
def radius_of(hull: Hull, animals: Animals, row: int) -> float:
    """A body folds its wings near its target, so that its feet can touch, and spreads them as it leaves."""
    spread = hull.radius * hull.size[row]
    if len(animals.is_tucked) == 0:
        return spread
    is_sitting = is_resting(animals, row)
    if not (is_sitting or has_target(animals, row) or animals.is_tucked[row]):
        return spread
    apart = ZERO if is_sitting else length(way_to_go(animals, row))
    if animals.is_tucked[row] and not is_sitting:
        apart = min(apart, f32(length(get(animals.seat, row) - get(animals.position, row))))
    tucked = folded_radius(hull.foot_depth * hull.size[row], apart)
    animals.is_tucked[row] = tucked < spread
    return min(spread, tucked)
