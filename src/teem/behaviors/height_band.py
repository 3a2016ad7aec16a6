from typing import ClassVar, NamedTuple, Self

import pydantic

from teem.behaviors.base import Behavior, Steering, SteeringRule, WideSteeringRule, weight
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline, native
from teem.engine.runtime.table import Table
from teem.engine.vectors import HALF, INFINITY, ONE, TINY, UP, clamp, f32, get
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, floor_and_ceiling, has_target
from teem.locomotion.bands import fitted_band
from teem.locomotion.collision.nearby import Nearby, is_among_solids
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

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

    @native
    def is_applicable(self, space: Space) -> bool:
        return space.has_floor

    @native
    def bind(self, steering: Steering, table: Table, space: Space, nearby: Nearby) -> None:
        band = narrowed(
            _Band(self.min, self.max, 1 / self.softness, self.centering, space.box.low.z, space.box.high.z)
        )
        if is_among_solids(nearby) or "target" in table:
            steering.pull(_hold_height, band)
        else:
            steering.pull(_hold_height_in_the_open, band)


class _Band(NamedTuple):
    low: float
    high: float
    per_softness: float
    centering: float
    floor: float
    ceiling: float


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
