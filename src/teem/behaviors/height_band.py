from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pydantic

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, WideSteeringRule, weight
from teem.engine.compile.compiler import inline
from teem.engine.vectors import HALF, INFINITY, ONE, TINY, UP, clamp, f32, get
from teem.locomotion.animals import Animals, floor_and_ceiling, has_target
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# Under a low ceiling, the band shrinks until its top is at this share of the room.
_HIGH_SHARE = f32(0.8)
# Height is judged this far ahead, which damps the return to the band.
_FORESIGHT_S = f32(1.0)


class HeightBand(Behavior):
    """Keep between two heights above the ground, the water, a floor or the bottom of the bounds."""

    name: ClassVar[str] = "height_band"
    weight: float = weight(4.0)
    min: float = setting(20.0, "The band's bottom.", unit="m", ge=0, le=1e6)
    max: float = setting(80.0, "The band's top.", unit="m", ge=0, le=1e6)
    softness: float = setting(10.0, "The push is full this far outside the band.", unit="m", gt=0, le=1e6)
    centering: float = setting(
        0.1, "The pull to the middle at the band's edges, as a share of a full one.", ge=0, le=1
    )

    @pydantic.model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min:g}) should not exceed max ({self.max:g}); change them together")
        return self

    def bind(self, context: Context) -> Steering | None:
        if not context.space.has_floor:
            return None
        box = context.space.box
        band = _Band(
            *map(f32, (self.min, self.max, 1 / self.softness, self.centering, box.low.z, box.high.z))
        )
        is_open = context.nearby is None and "target" not in context.table
        return Steering((_hold_height_in_the_open if is_open else _hold_height).bind(self, context, band))


class _Band(NamedTuple):
    low: float
    high: float
    per_softness: float
    centering: float
    floor: float
    ceiling: float


@inline
def fitted_band(low: float, high: float, room: Any) -> tuple[Any, Any]:
    """The band where the ceiling is only `room` above the ground, which may be an array."""
    squeezed = np.minimum(high, room * _HIGH_SHARE)
    return low * (squeezed / (high + TINY)), squeezed


@SteeringRule
def _hold_height(row: int, animals: Animals, band: _Band) -> Wish:
    if has_target(animals, row):
        return NO_WISH
    floor, ceiling = floor_and_ceiling(animals, row)
    return _into_band(row, animals, band, floor, ceiling)


@WideSteeringRule
def _hold_height_in_the_open(row: int, animals: Animals, band: _Band) -> Wish:
    return _into_band(row, animals, band, animals.ground[row], INFINITY)


@inline
def _into_band(row: int, animals: Animals, band: _Band, floor: float, ceiling: float) -> Wish:
    ground = max(floor, band.floor)
    low, high = fitted_band(band.low, band.high, min(ceiling, band.ceiling) - ground)
    height = f32(get(animals.position, row).z) - ground + get(animals.velocity, row).z * _FORESIGHT_S
    inside = clamp(height, low, high)
    off_center = ((low + high) * HALF - inside) / ((high - low) * HALF + TINY)
    return push(UP * clamp((inside - height) * band.per_softness + off_center * band.centering, -ONE, ONE))
