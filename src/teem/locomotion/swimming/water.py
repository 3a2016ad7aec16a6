"""The water as a medium, and where in it fish start."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teem.habitat.bounds import Bounds
from teem.habitat.queries import water_columns
from teem.habitat.space import Space, under_water
from teem.habitat.state import HabitatState
from teem.locomotion.bands import fitted_band
from teem.locomotion.media import Medium, Region
from teem.locomotion.placing import FLATNESS, Placing, Refuse
from teem.settings import SettingError

# In bodies: the depths in which a fish starts, and past which deeper is no better.
_LEAST_DEPTH, _AMPLE_DEPTH = 1.5, 60


class Underwater(Medium):
    moving = "swimming"
    flow = "current"

    def region(self, habitat: HabitatState, space: Space, bounds: Bounds | None, is_given: bool) -> Region:
        return Region(under_water(space, habitat))

    def fault_at(self, height: float, surface: float) -> str | None:
        return None if height < surface else "out of the water"

    def is_clear(self, habitat: HabitatState, places: np.ndarray, margins: np.ndarray) -> np.ndarray:
        if habitat.terrain is None:
            return np.ones(len(places), bool)
        heights = places[:, 2]
        return (heights > habitat.terrain.height(places) + margins) & (heights < habitat.surface(places))


class UnderwaterPlacing(Placing):
    # A fish may well live in a closed tank.
    reaches_open_air = False
    biome_advice = "raise the water's level above the ground"

    def check_habitat(self, name: str) -> None:
        if not self.habitat.has_water and self.habitat.terrain is not None:
            raise SettingError(
                f"a {name} needs water, and this habitat has ground but none; "
                "add [water] with a level, or Habitat(water=teem.Water(level=…))"
            )

    def floor(self, places: np.ndarray) -> np.ndarray:
        return water_columns(self.space.ground, places)[0]

    def heights(self, places: np.ndarray, spread: Any, radius: float, *, is_over_solids: bool) -> np.ndarray:
        (low, high), needs = self.space.box.heights, self.needs
        bed, surface = water_columns(self.space.ground, places)
        bed, surface = np.maximum(bed, low), np.minimum(surface, high)
        surface = np.where(np.isfinite(surface), surface, 0)
        is_from_bed = needs.has_height_band and np.isfinite(bed).all()
        band, start, way = (needs.heights, bed, 1) if is_from_bed else (needs.depths, surface, -1)
        near, far = fitted_band(*band, np.maximum(surface - bed, 0))
        return start + way * (near + far) / 2 + spread * np.minimum(radius / FLATNESS, (far - near) / 2)

    def settle(self, places: np.ndarray, refuse: Refuse) -> None:
        surfaces = water_columns(self.space.ground, places)[1]
        cure = "move it to where the water is deep enough, or leave it out for teem to choose"
        refuse((places[:, 2] > surfaces) | (self._depths(places) < 1), f"is not in the water; {cure}")
        places[:, 2] = np.minimum(places[:, 2], surfaces - self.radius)

    def extent(self, rectangle: np.ndarray) -> np.ndarray:
        lakes = self.habitat.water.lakes
        if lakes is None or self.habitat.water.sea != -np.inf:
            return rectangle
        corners = lakes.origin + np.outer([0, 1], np.multiply(lakes.cell, lakes.values.shape[::-1]))
        return np.clip(corners, *rectangle)

    def habitable(self, cells: np.ndarray) -> np.ndarray:
        is_deep = self._depths(cells) >= _LEAST_DEPTH
        if not is_deep.any():
            cure = "raise its level, or lower `scale`"
            raise SettingError(f"no water is deep enough for a {self.needs.largest}; {cure}")
        return cells[is_deep]

    def best_spots(self, candidates: Callable[[], np.ndarray]) -> np.ndarray:
        """The middle of a tank, or else where the water is at least half as deep as a school could want."""
        tanks = [shape for _, shape in self.habitat.solids.shapes() if shape.hollow]
        if tanks and self.habitat.terrain is None and not self.habitat.has_water:
            corners = tanks[0].triangles().reshape(-1, 3)
            return (corners.min(axis=0) + corners.max(axis=0))[None] / 2
        cells = candidates()
        depths = np.minimum(self._depths(cells), _AMPLE_DEPTH)
        return cells[depths >= depths.max() / 2]

    def is_seat_open(self, centers: np.ndarray) -> bool:
        return True

    def _depths(self, places: np.ndarray) -> np.ndarray:
        """Of the water at places on the map, in bodies."""
        bed, surface = water_columns(self.space.ground, places)
        return np.subtract(surface, bed, out=np.zeros_like(bed), where=surface > bed) / (2 * self.radius)
