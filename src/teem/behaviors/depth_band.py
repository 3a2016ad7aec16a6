from typing import ClassVar, NamedTuple, Self

import numpy as np
import pydantic

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import native
from teem.engine.vectors import ONE, UP, ZERO, Vec, clamp, f32, get
from teem.habitat.ground import SIDE_WATER, Ground, water_above
from teem.habitat.space import Space
from teem.locomotion.animals import Animals
from teem.locomotion.bands import fitted_band
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# Depth is judged this far ahead, which damps the return to the band.
_FORESIGHT_S = f32(1.0)


class DepthBand(Behavior):
    """Keep between two depths below the surface, or the top of the bounds. Shallows squeeze the band."""

    name: ClassVar[str] = "depth_band"
    weight: float = weight(1.0)
    min: float = setting(0.5, "The least depth.", unit="m", ge=0, le=1e6)
    max: float = setting(10.0, "The greatest depth.", unit="m", ge=0, le=1e6)
    softness: float = setting(0.5, "The push is full this far outside the band.", unit="m", gt=0, le=1e6)

    @pydantic.model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min:g}) should not exceed max ({self.max:g}); change them together")
        return self

    @native
    def is_applicable(self, space: Space) -> bool:
        axis = space.height_axis
        return axis >= 0 and (space.ground.has_water or space.box.high[axis] < np.inf)

    @native
    def bind(self, steering: Steering, space: Space) -> None:
        limits = space.box.low[space.height_axis], space.box.high[space.height_axis]
        steering.pull(
            _hold_depth, space.ground, narrowed(_Band(self.min, self.max, 1 / self.softness, *limits))
        )


class _Band(NamedTuple):
    shallowest: float
    deepest: float
    per_softness: float
    floor: float
    ceiling: float


@SteeringRule
def _hold_depth(row: int, animals: Animals, ground: Ground, band: _Band) -> Wish:
    position, velocity = get(animals.position, row), get(animals.velocity, row)
    surface = min(water_above(ground, position.x, position.y), band.ceiling)
    up, height, rising, bed = UP, f32(position.z), velocity.z, max(animals.ground[row], band.floor)
    if ground.medium == SIDE_WATER:
        up, height, rising, bed = Vec(ZERO, ONE, ZERO), f32(position.y), velocity.y, band.floor
    if not surface > bed:
        return NO_WISH
    shallowest, deepest = fitted_band(band.shallowest, band.deepest, surface - bed)
    depth = surface - height - rising * _FORESIGHT_S
    return push(up * clamp((depth - clamp(depth, shallowest, deepest)) * band.per_softness, -ONE, ONE))
