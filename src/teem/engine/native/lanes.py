"""Working on sixteen boxes or eight pixels side by side, in the processor's vector registers.

A node is six runs of `LANES` float32: the centers' x, y and z, then the half sizes. A test returns a bit
for each box that passes. An unused lane has a NaN center, and never passes.
"""

from typing import Any

import numpy as np

from teem.engine.native.marks import intrinsic

LANES = 16
NODE_FLOATS = 6 * LANES
PIXEL_LANES = 8
FRACTION_BITS = 16
"""Places among texels are whole numbers, with this many bits after the point."""


@intrinsic
def lanes_at(array: np.ndarray, index: int, width: int) -> Any:
    """A constant number of float32 or int32 as one value, which only the CPU has.

    Floats take `+`, `-`, `*` and `abs`, whole numbers `&` and `|`, and both `min` and `max`. `<=` gives a bit
    for each lane. A plain number stands for itself in every lane.
    """
    raise NotImplementedError


@intrinsic
def put_lanes(array: np.ndarray, index: int, values: Any) -> None:
    raise NotImplementedError


@intrinsic
def reinterpreted(values: Any) -> Any:
    """The bits of lanes of float32 as int32, or the other way round."""
    raise NotImplementedError


@intrinsic
def boxes_in_reach(boxes: np.ndarray, first: int, point: Any, period: Any, reach_squared: float) -> int:
    """A bit for each box within reach of `point`. Each axis wraps with its `period`, if there is one."""
    raise NotImplementedError


@intrinsic
def boxes_on_ray(boxes: np.ndarray, first: int, start: Any, per_move: Any, pad: float, share: float) -> int:
    """A bit for each box, grown by `pad`, that the first `share` of a move meets.

    `per_move` is the reciprocal of the move on each axis.
    """
    raise NotImplementedError


@intrinsic
def blend_along(pixels: np.ndarray, start: int, tint: Any, texels: np.ndarray, frame: Any, line: Any) -> None:
    """Blend eight opaque pixels with a frame's texels along a `line`: u, v, and their steps."""
    raise NotImplementedError


@intrinsic
def blend_strip(pixels: np.ndarray, start: int, tint: Any, texels: np.ndarray, first: int) -> None:
    """Blend eight opaque pixels with the texels from `first` on."""
    raise NotImplementedError


@intrinsic
def prefetch(array: np.ndarray, index: int) -> None:
    """Start to load an item of a contiguous array. It is only a hint, so any index is safe."""
    raise NotImplementedError
