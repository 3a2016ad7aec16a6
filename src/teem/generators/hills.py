"""Rolling country, cut by branching gullies."""

import numpy as np

from teem.generators import noise


def hill_heights(x: np.ndarray, y: np.ndarray, *, seed: int, hill_width: float) -> np.ndarray:
    """Heights of about 0 to 1 at the columns `x` and rows `y` of a grid, in meters."""
    x, y = x / hill_width, y / hill_width
    return sum(noise.swells(x * 2**k, y * 2**k, seed, k) * 0.4**k for k in range(4)) / 2 + 0.5  # type: ignore
