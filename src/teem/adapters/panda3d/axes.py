"""Between teem's axes and the engine's. Panda3D's are the same, and Ursina's have Y up and Z north."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import CS_default, CS_zup_right, LMatrix4, LVector3

from teem.errors import TeemError


def engine_from_teem() -> LMatrix4:
    """The matrix between the axes. It follows `coordinate-system`, which Ursina changes on import."""
    return LMatrix4(LMatrix4.convert_mat(CS_zup_right, CS_default))


def to_engine(vectors: ArrayLike) -> Any:
    """From teem's axes to the engine's: one point or direction as a `Vec3`, or (n, 3) as an array."""
    turned = _checked(vectors) @ np.array(engine_from_teem())[:3, :3]
    return LVector3(*turned) if turned.ndim == 1 else turned


def to_teem(vectors: ArrayLike) -> np.ndarray:
    """The engine's point or direction, or (n, 3) of them."""
    return _checked(vectors) @ np.array(engine_from_teem())[:3, :3].T


def _checked(vectors: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(vectors, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape[-1:] != (3,):
        raise TeemError(f"expected x, y and z, or rows of them, not {vectors!r}")
    return array
