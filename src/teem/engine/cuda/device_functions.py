"""What kernels use in place of the CPU's intrinsics, and the few things that only kernels can say.

The box tests are plain Python, with the same arithmetic as `lanes`. The rest are declared here, and the
compiler and the simulator each give them a body.
"""

from typing import Any

import numpy as np

from teem.engine.native import lanes
from teem.engine.native.lanes import LANES
from teem.engine.vectors import ZERO, Vec


def four_floats(floats: np.ndarray, first: int) -> tuple[float, ...]:
    """Read four floats in one load. Their address must be a multiple of 16."""
    raise NotImplementedError


def atomic_add(array: np.ndarray, index: int, value: int) -> int:
    """Add to a whole number atomically, and return what it was."""
    raise NotImplementedError


def atomic_min(array: np.ndarray, index: int, value: int) -> int:
    """Lower a whole number to `value` atomically, and return what it was."""
    raise NotImplementedError


def compare_and_swap(array: np.ndarray, index: int, expected: Any, value: Any) -> int:
    """Replace a whole number atomically if it equals `expected`, and return what it was."""
    raise NotImplementedError


def _gap_squared(center: float, half: float, point: float, period: float) -> float:
    direct = abs(center - point)
    around = period - direct
    # Each comparison passes on the NaN of an unused lane.
    gap = (around if around < direct else direct) - half
    return ZERO if gap < ZERO else gap * gap


def _four_boxes(boxes: np.ndarray, first: int) -> tuple[tuple[float, ...], ...]:
    return (
        four_floats(boxes, first),
        four_floats(boxes, first + LANES),
        four_floats(boxes, first + 2 * LANES),
        four_floats(boxes, first + 3 * LANES),
        four_floats(boxes, first + 4 * LANES),
        four_floats(boxes, first + 5 * LANES),
    )


def _in_reach(four: Any, lane: int, point: Vec, period: Vec, reach_squared: float) -> int:
    x, y, z, half_x, half_y, half_z = four
    total = _gap_squared(x[lane], half_x[lane], point.x, period.x)
    total += _gap_squared(y[lane], half_y[lane], point.y, period.y)
    total += _gap_squared(z[lane], half_z[lane], point.z, period.z)
    return np.int64(total <= np.float32(reach_squared)) << lane  # type: ignore[return-value]


def boxes_in_reach(boxes: np.ndarray, first: int, point: Vec, period: Vec, reach_squared: float) -> int:
    passed = 0
    for start in range(0, LANES, 4):
        four = _four_boxes(boxes, first + start)
        # Lanes that are constants keep the boxes in registers.
        passed |= (
            _in_reach(four, 0, point, period, reach_squared)
            | _in_reach(four, 1, point, period, reach_squared)
            | _in_reach(four, 2, point, period, reach_squared)
            | _in_reach(four, 3, point, period, reach_squared)
        ) << start
    return passed


def _crossing(
    center: float, half: float, start: float, rate: float, pad: float, so_far: tuple[float, float]
) -> tuple[float, float]:
    middle, spread = (center - start) * rate, (half + pad) * abs(rate)
    entry, leaving = so_far
    return (
        entry if entry > middle - spread else middle - spread,
        leaving if leaving < middle + spread else middle + spread,
    )


def _on_ray(four: Any, lane: int, start: Vec, per_move: Vec, pad: float, share: float) -> int:
    x, y, z, half_x, half_y, half_z = four
    span = _crossing(x[lane], half_x[lane], start.x, per_move.x, pad, (ZERO, share))
    span = _crossing(y[lane], half_y[lane], start.y, per_move.y, pad, span)
    entry, leaving = _crossing(z[lane], half_z[lane], start.z, per_move.z, pad, span)
    return np.int64(entry <= leaving) << lane  # type: ignore[return-value]


def boxes_on_ray(boxes: np.ndarray, first: int, start: Vec, per_move: Vec, pad: float, share: float) -> int:
    passed = 0
    for lane in range(0, LANES, 4):
        four = _four_boxes(boxes, first + lane)
        passed |= (
            _on_ray(four, 0, start, per_move, pad, share)
            | _on_ray(four, 1, start, per_move, pad, share)
            | _on_ray(four, 2, start, per_move, pad, share)
            | _on_ray(four, 3, start, per_move, pad, share)
        ) << lane
    return passed


REPLACEMENTS: dict[Any, Any] = {lanes.boxes_in_reach: boxes_in_reach, lanes.boxes_on_ray: boxes_on_ray}
"""For each of the CPU's intrinsics that has a portable body, the function that kernels call instead."""
