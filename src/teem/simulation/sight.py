"""What the observer sees, which populations and the budget of work go by."""

import math
from typing import NamedTuple

from teem.engine.vectors import NOWHERE, Vec

USUAL_ANGLE = 120.0


class Sight(NamedTuple):
    toward: Vec
    """It is NaN for one who sees all around."""
    angle: float
    """The width of the cone around the whole screen, in degrees."""
    distance: float
    """It is NaN for the world's view distance."""


ALL_AROUND = Sight(NOWHERE, USUAL_ANGLE, math.nan)
