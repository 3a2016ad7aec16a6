"""The range of heights or depths that animals keep to."""

from typing import Any

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.vectors import TINY, f32

# Under a low ceiling, the band shrinks until its top is at this share of the room.
_HIGH_SHARE = f32(0.8)


@inline
def fitted_band(low: float, high: float, room: Any) -> tuple[Any, Any]:
    """The band where the ceiling is only `room` above the ground, which may be an array."""
    squeezed = np.minimum(high, room * _HIGH_SHARE)
    return low * (squeezed / (high + TINY)), squeezed
