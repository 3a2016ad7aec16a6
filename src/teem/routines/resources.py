"""What the `bind` of a routine can ask for, beyond what a behavior's can."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

Report = Annotated[Callable[[str, np.ndarray], None], "report"]
"""Tells the world of an event, given its kind and the rows that it befell."""
Catch = Annotated[Callable[[str, np.ndarray, bool], None], "catch"]
"""Tells the world that some rows of the named group are caught, and whether to remove them."""
SeatOffsets = Annotated[Callable[[np.ndarray, np.ndarray], np.ndarray], "seat offsets"]
"""Gives the way from the feet to the body's center for some rows, when they have the perches of some ids."""
Waking = Annotated[Callable[[], tuple[float, float] | None], "waking"]
"""Gives `Day.waking` for the species' active hours now, or None where the day doesn't matter."""
GroupScratch = Annotated[dict[str, Any], "group scratch"]
"""A place for arrays that all the species of a mixed group share."""


def is_active(waking: Waking) -> bool:
    seconds = waking()
    return seconds is None or seconds[1] > 0
