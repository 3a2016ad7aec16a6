"""Vectors for rules, which live in registers and keep their precision: float32 stays float32."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from teem.engine.native.marks import inline

# Rules spell constants as `f32(0.5)`, since a bare literal would widen the sum to float64.
f32: Any = np.float32
i64: Any = np.int64
ZERO = f32(0)
HALF = f32(0.5)
ONE = f32(1)
TINY = f32(1e-12)
INFINITY = f32(np.inf)


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return Vec(self.x * factor, self.y * factor, self.z * factor)


Vec32 = Annotated[Vec, np.float32]
"""In the annotations of what is stored or native, `Vec` alone is of float64."""

NOTHING = Vec(ZERO, ZERO, ZERO)
UP = Vec(ZERO, ZERO, ONE)


def vec64(point: Sequence[float] | np.ndarray) -> Vec:
    """A float64 vector from two or three numbers."""
    return Vec(float(point[0]), float(point[1]), float(point[2]) if len(point) > 2 else 0.0)


@inline
def narrow(v: Vec) -> Vec:
    """`v` in float32."""
    return Vec(f32(v.x), f32(v.y), f32(v.z))


@inline
def widen(v: Vec) -> Vec:
    """`v` in float64."""
    return Vec(np.float64(v.x), np.float64(v.y), np.float64(v.z))


@inline
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inline
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def length(v: Vec) -> float:
    return math.sqrt(dot(v, v))


@inline
def unit(v: Vec) -> Vec:
    """`v` at length 1. The zero vector stays zero."""
    return v * (ONE / (length(v) + TINY))


@inline
def limited(v: Vec, longest: float) -> Vec:
    return v * min(ONE, longest / (length(v) + TINY))


@inline
def level(v: Vec) -> Vec:
    """`v` without its vertical part."""
    return Vec(v.x, v.y, v.z * ZERO)


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def ramp(value: float, at_zero: float, at_one: float) -> float:
    """0 at `at_zero`, 1 at `at_one`, linear between and level beyond."""
    return min(max((value - at_zero) / (at_one - at_zero + TINY), ZERO), ONE)


@inline
def get(column: np.ndarray, row: int) -> Vec:
    """A row of a flattened (n, 3) column. A fixed stride and an unsigned index make the fastest load."""
    first = 3 * row
    return Vec(column[np.uint64(first)], column[np.uint64(first + 1)], column[np.uint64(first + 2)])


@inline
def put(column: np.ndarray, row: int, v: Vec) -> None:
    first = 3 * row
    column[np.uint64(first)] = v.x
    column[np.uint64(first + 1)] = v.y
    column[np.uint64(first + 2)] = v.z


@inline
def _shortest(difference: float, period: float) -> float:
    return difference if period == np.inf else difference - period * np.rint(difference / period)


@inline
def offset(start: Vec, end: Vec, period: Vec | None) -> Vec:
    """The shortest vector from `start` to `end`, which are float64, in float32. A period may be infinite."""
    way = end - start
    if period is not None:  # noqa: SIM102 - Numba drops this branch only when it stands alone
        if period.x != np.inf:
            way = shortest(way, period)
    return narrow(way)


@inline
def shortest(way: Vec, period: Vec) -> Vec:
    """A float64 difference, the short way across any edge that wraps."""
    return Vec(_shortest(way.x, period.x), _shortest(way.y, period.y), _shortest(way.z, period.z))


@inline
def direction(way: Vec) -> Vec:
    """A float64 vector at length 1. The zero vector stays zero."""
    return way * (1 / (length(way) + 1e-9))


@inline
def lowest(a: Vec, b: Vec) -> Vec:
    return Vec(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z))


@inline
def highest(a: Vec, b: Vec) -> Vec:
    return Vec(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))


@inline
def absolute(v: Vec) -> Vec:
    return Vec(abs(v.x), abs(v.y), abs(v.z))


@inline
def is_zero(v: Vec) -> bool:
    return v.x == 0 and v.y == 0 and v.z == 0


def shortest_ways(ways: np.ndarray, period: Vec) -> np.ndarray:
    """Wrap an array of differences in place, as `offset` wraps one."""
    for axis in np.flatnonzero(np.isfinite(period)):
        ways[..., axis] -= period[axis] * np.rint(ways[..., axis] / period[axis])
    return ways


NOWHERE = Vec(np.nan, np.nan, np.nan)
NO_PERIOD = Vec(np.inf, np.inf, np.inf)
