"""Balls and boxes, as triggers, regions and searches have them."""

import math
from typing import NamedTuple, Self

import numpy as np
import pydantic

from teem.engine.native.encoding import encoded
from teem.engine.native.kinds import Bools, F64s
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.vectors import Vec, absolute, get, length
from teem.habitat.landmarks import spot_of
from teem.settings import Point, Settings, setting


class Zone(Settings):
    at: Point = setting(about="Its center: x, y and z, or x and y for every height.", unit="m")
    radius: float | None = setting(None, "A ball's radius.", unit="m", gt=0, le=1e9)
    size: Point | None = setting(None, "A box's sides, instead.", unit="m")

    @pydantic.model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.radius is None) == (self.size is None) or min(self.size or [1]) <= 0:
            raise ValueError("give either a radius, or a size whose sides are above 0")
        return self

    def _holds(self, places: np.ndarray) -> np.ndarray:
        """Which of (n, 3) places are inside."""
        _mark_inside(encoded(self), places, are_inside := np.empty(len(places), bool))  # type: ignore[arg-type]
        return are_inside


class ZoneExtent(NamedTuple):
    radius: float
    """It is NaN for a box."""
    size: Vec

    def holds(self, way: Vec, share: float) -> bool:
        """Whether an offset from the center is inside, at a `share` of its size. A z of NaN doesn't count."""
        way, half = absolute(Vec(way.x, way.y, 0.0 if math.isnan(way.z) else way.z)), self.size * (share / 2)
        if math.isnan(self.radius):
            return way.x <= half.x and way.y <= half.y and not way.z > half.z
        return length(way) <= self.radius * share


@native
def extent_of(zone: Node) -> ZoneExtent:
    return ZoneExtent(zone.get("radius", math.nan), spot_of(zone["size"]).point)


@native
def _mark_inside(zone: Node, places: F64s, are_inside: Bools) -> None:
    extent, center = extent_of(zone), spot_of(zone["at"]).point
    for index in range(len(are_inside)):
        are_inside[index] = extent.holds(get(places, index) - center, 1.0)
