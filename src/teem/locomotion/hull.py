"""The ball that stands for a body in collisions."""

from typing import NamedTuple

import numpy as np

from teem.engine.compiler import inline
from teem.engine.vectors import ZERO, f32
from teem.locomotion.animals import Animals, distance_to_go, is_resting

# A sitting body is a ball of this share of its height, which lets it sit on a slope too.
_TUCKED_SHARE = f32(0.6)
_SPREADING_PER_M = f32(0.15)


class Hull(NamedTuple):
    size: np.ndarray
    contacts: np.ndarray
    radius: float
    """With its wings spread, at a size of 1."""
    foot_depth: float
    max_speed: float
    dt: float


@inline
def radius_of(hull: Hull, animals: Animals, row: int) -> float:
    """A body folds its wings as it reaches its target, so that its feet can touch what it sits on."""
    to_go = ZERO if is_resting(animals, row) else distance_to_go(animals, row)
    return min(
        hull.radius * hull.size[row],
        hull.foot_depth * hull.size[row] * _TUCKED_SHARE + to_go * _SPREADING_PER_M,
    )
