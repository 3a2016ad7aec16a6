"""Balls and boxes, as triggers, regions and searches have them."""

import math
from typing import NamedTuple, Self

import numpy as np
import pydantic

from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.vectors import Vec, absolute, length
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
        ways = np.abs(places[:, : len(self.at)] - self.at)
        if self.size is None:
            return np.linalg.norm(ways, axis=1) <= (self.radius or 0)
        return (2 * ways[:, : len(self.size)] <= self.size[: len(self.at)]).all(axis=1)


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
