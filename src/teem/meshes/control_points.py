"""Bending any mesh with a few moving points, so that it needs no skeleton."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError

# Less travel than this share of the stroke is rounding error, which must not be scaled up.
_NEGLIGIBLE_TRAVEL = 1e-9
_ONTO_MIDLINE = (1, 0, 1)


def weights(vertices: np.ndarray, points: np.ndarray, falloff: float) -> np.ndarray:
    """(vertices, points): exp(−falloff · distance), with each row scaled to add up to 1."""
    distance = np.linalg.norm(vertices[:, None] - points, axis=-1)
    # Measuring from the nearest point changes no ratio, and keeps a steep falloff from underflowing.
    weight = np.exp(-falloff * (distance - distance.min(axis=1, keepdims=True)))
    return weight / weight.sum(axis=1, keepdims=True)


def bend(
    vertices: ArrayLike, points: ArrayLike, movements: ArrayLike, *, falloff: float | None = None
) -> np.ndarray:
    """Move (n, 3) `vertices` by the weighted average of the (..., m, 3) `movements` of (m, 3) `points`.

    The result is (..., n, 3). `falloff` is per meter, and defaults to 1 / (2 · wing size), where the wing
    size is how far the points reach from the body's center, the origin.

    Weights so broad would move the whole animal and hardly bend it. So each vertex loses the body's share,
    which is the movement of the midline (y = 0) beside it. What remains is scaled, on each axis, until the
    mesh swings as far as the points do.
    """
    vertices, points = _numbers(vertices, "vertices"), _numbers(points, "points")
    movements = _numbers(movements, "movements")
    _check(vertices, points, movements, falloff)
    if falloff is None:
        falloff = 1 / (2 * float(np.linalg.norm(points, axis=1).max()))

    def travel(places: np.ndarray) -> np.ndarray:
        body_share = weights(places * _ONTO_MIDLINE, points, falloff)
        return (weights(places, points, falloff) - body_share) @ movements

    # Measured at the points, not at the vertices, so that every level of detail gets the same stroke.
    wanted, reached = (np.abs(moves).reshape(-1, 3).max(axis=0) for moves in (movements, travel(points)))
    gain = np.divide(wanted, reached, out=np.zeros(3), where=reached > _NEGLIGIBLE_TRAVEL * wanted)
    return vertices + gain * travel(vertices)


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        raise TeemError(f"{name} should be an array of numbers, with rows of equal length") from None


def _check(vertices: np.ndarray, points: np.ndarray, movements: np.ndarray, falloff: float | None) -> None:
    for name, array in (("vertices", vertices), ("points", points)):
        if array.ndim != 2 or array.shape[1] != 3 or not np.isfinite(array).all():
            raise TeemError(f"{name} should be finite numbers of shape (n, 3); their shape is {array.shape}")
    if not points[:, 1].any():
        raise TeemError("points should include one to the side of the body, such as a wing tip")
    if movements.shape[-2:] != points.shape or not np.isfinite(movements).all():
        raise TeemError(
            f"movements should be finite numbers of shape (..., {len(points)}, 3), a row for each point; "
            f"their shape is {movements.shape}"
        )
    if falloff is not None and not (isinstance(falloff, Real) and 0 < falloff < np.inf):
        raise TeemError(f"falloff should be a number above 0, not {falloff!r}")
