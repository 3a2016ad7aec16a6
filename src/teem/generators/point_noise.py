"""Noise at one point, for compiled code.

It uses only arithmetic that IEEE 754 defines exactly, so a place has the same value wherever it is asked for.
"""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.vectors import Vec

_LAYER_STEP = np.uint64(0x9E3779B97F4A7C15)
_EAST_STEP = np.uint64(0xC2B2AE3D27D4EB4F)
_NORTH_STEP = np.uint64(0x165667B19E3779F9)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_HALF_WORD = np.uint64(32)
_BYTE = np.uint64(8)
# This gain brings gradient noise to a standard deviation of 1.
_GAIN = 4.65
_STRIPES_PER_CELL = 0.8
# Stripes weaker than this, where neighboring cells disagree, are left weak instead of being made to swirl.
_WEAK_STRIPES = 0.55


class Octave(NamedTuple):
    """One noise of one scale, independent of all others."""

    layer: int
    width: float
    """The distance between lattice points, or between stripes."""
    cosine: float
    """With `sine`, the lattice's rotation. Each has its own, so that no direction stands out."""
    sine: float


def layer_of(purpose: str) -> int:
    return zlib.crc32(purpose.encode())


def octave(purpose: str, width: float) -> Octave:
    layer = layer_of(purpose)
    tangent = layer % 1000 / 500 - 1
    return Octave(layer, float(width), (1 - tangent**2) / (1 + tangent**2), 2 * tangent / (1 + tangent**2))


@shared
def shown(width: float, finest: float) -> float:
    """How much of a feature is kept on a grid whose samples are `finest` apart."""
    return ramp(width, 1.8 * finest, 3.2 * finest)


@inline
def ramp(value: float, low: float, high: float) -> float:
    """Ease from 0 at `low` to 1 at `high`, which may be the smaller of the two."""
    share = min(max((value - low) * (1 / (high - low)), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@shared
def mix(first: float, second: float, share: float) -> float:
    return first + (second - first) * share


@shared
def norm(east: float, north: float) -> float:
    return math.sqrt(east * east + north * north)


@inline
def random_pair(key: Any, layer: int, column: int, row: int) -> tuple[float, float]:
    """Two numbers from -1 up to 1 for a lattice point."""
    bits = (
        key + np.uint64(layer) * _LAYER_STEP + np.uint64(column) * _EAST_STEP + np.uint64(row) * _NORTH_STEP
    )
    bits = (bits ^ (bits >> _HALF_WORD)) * _MULTIPLIER
    bits = (bits ^ (bits >> _HALF_WORD)) * _MULTIPLIER
    return np.int32(bits >> _HALF_WORD) * 2.0**-31, np.int32(bits >> _BYTE) * 2.0**-31


@inline
def wave(turns: float) -> float:
    """The cosine of an angle in whole turns, to within 0.002."""
    from_trough = 0.25 - abs(turns - np.floor(turns + 0.5))
    parabola = from_trough * (8 - 16 * abs(from_trough))
    return parabola * (0.775 + 0.225 * abs(parabola))


@inline
def _eased(fraction: float) -> tuple[float, float]:
    """Rise from 0 to 1 with no slope or curvature at either end. Returns the value and the slope."""
    rest = fraction * (1 - fraction)
    return fraction * fraction * fraction * (10 + fraction * (6 * fraction - 15)), 30 * rest * rest


@inline
def sloping_swell(key: Any, noise: Octave, x: float, y: float) -> Vec:
    """The value of `swell` as z, with its rise to the east and the north as x and y."""
    layer, width, cosine, sine = noise
    east_x, east_y = cosine * (1 / width), sine * (1 / width)
    # Noise is zero on its lattice. Unshifted, every octave would be zero at the origin.
    along, across = x * east_x + y * east_y + sine, y * east_x - x * east_y + cosine
    column, row = np.floor(along), np.floor(across)
    along, across = along - column, across - row
    (ease_along, pace_along), (ease_across, pace_across) = _eased(along), _eased(across)
    total = rise_along = rise_across = 0.0
    for corner in range(4):
        east, north = corner & 1, corner >> 1
        tilt_along, tilt_across = random_pair(key, layer, int(column) + east, int(row) + north)
        share_along = ease_along if east else 1 - ease_along
        share_across = ease_across if north else 1 - ease_across
        value = tilt_along * (along - east) + tilt_across * (across - north)
        total += share_along * share_across * value
        rise_along += share_across * (share_along * tilt_along + (2 * east - 1) * pace_along * value)
        rise_across += share_along * (share_across * tilt_across + (2 * north - 1) * pace_across * value)
    rise_x, rise_y = rise_along * east_x - rise_across * east_y, rise_along * east_y + rise_across * east_x
    return Vec(_GAIN * rise_x, _GAIN * rise_y, _GAIN * total)


@shared
def swell(key: Any, noise: Octave, x: float, y: float) -> float:
    """Smooth noise with a standard deviation of 1."""
    return sloping_swell(key, noise, x, y).z


@shared
def stripes(
    key: Any, noise: Octave, x: float, y: float, across_x: float, across_y: float
) -> tuple[float, float]:
    """The cosine and sine of broken stripes that advance along a unit vector."""
    x, y = x * (_STRIPES_PER_CELL / noise.width), y * (_STRIPES_PER_CELL / noise.width)
    column, row = np.floor(x), np.floor(y)
    x, y = x - column, y - row
    ease_x, ease_y = ramp(x, 0.0, 1.0), ramp(y, 0.0, 1.0)
    cosine = sine = 0.0
    for corner in range(4):
        east, north = corner & 1, corner >> 1
        shift_x, shift_y = random_pair(key, noise.layer, int(column) + east, int(row) + north)
        weight = (ease_x if east else 1 - ease_x) * (ease_y if north else 1 - ease_y)
        turns = _STRIPES_PER_CELL * (
            (x - east + shift_x / 2) * across_x + (y - north + shift_y / 2) * across_y
        )
        cosine += weight * wave(turns)
        sine += weight * wave(turns - 0.25)
    strength = max(norm(cosine, sine), _WEAK_STRIPES)
    return cosine / strength, sine / strength
