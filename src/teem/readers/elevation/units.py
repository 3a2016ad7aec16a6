"""Telling degrees from meters, for grids that give coordinates but no unit."""

import numpy as np

# A hundredth of a degree is about 1 km, and no terrain is surveyed to a hundredth of a meter.
_SURELY_DEGREES_BELOW = 0.01
_COARSEST_DEGREES = 5.0
# No ground is ten times as high as it is wide.
_IMPOSSIBLE_RELIEF_PER_WIDTH = 10.0
_OVERHANG_DEGREES = 1e-3


def looks_like_degrees(
    grid: np.ndarray, center: tuple[float, float], step: tuple[float, float]
) -> tuple[bool, tuple[str, ...]]:
    """Whether a grid's coordinates are degrees, and a note for the user if that is open to doubt."""
    step_x, step_y = abs(step[0]), abs(step[1])
    width, length = step_x * (grid.shape[1] - 1), step_y * (grid.shape[0] - 1)
    on_the_globe = abs(center[0]) + width / 2 <= 360 and abs(center[1]) + length / 2 <= 90 + _OVERHANG_DEGREES
    cell = max(step_x, step_y)
    if not on_the_globe or cell > _COARSEST_DEGREES:
        return False, ()
    if cell < _SURELY_DEGREES_BELOW:
        return True, ()
    starts_at_zero = abs(center[0] - width / 2) <= step_x and abs(center[1] - length / 2) <= step_y
    relief = np.fmax.reduce(grid, axis=None) - np.fmin.reduce(grid, axis=None)
    if not starts_at_zero and relief > _IMPOSSIBLE_RELIEF_PER_WIDTH * max(width, length):
        return True, (f'that its cells of {cell:g} are in degrees (set cell_unit = "degrees" or "m")',)
    return False, ()
