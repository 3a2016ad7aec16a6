"""The water as a medium."""

import numpy as np

from teem.habitat.state import HabitatState
from teem.locomotion.media import IN_WATER, Medium


class Underwater(Medium):
    number = IN_WATER
    moving = "swimming"

    def fault_at(self, height: float, surface: float) -> str | None:
        return None if height < surface else "out of the water"

    def is_clear(self, habitat: HabitatState, places: np.ndarray, margins: np.ndarray) -> np.ndarray:
        if habitat.terrain is None:
            return np.ones(len(places), bool)
        heights = places[:, 2]
        return (heights > habitat.terrain.height(places) + margins) & (heights < habitat.surface(places))
