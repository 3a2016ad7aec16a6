"""Where the water stands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.habitat.layer import Layer, map_points
from teem.readers.raster import MAX_HEIGHT_M
from teem.settings import Settings, setting, text_keys


class _Facts(Settings):
    sea: float | None = setting(about="The sea's level.", unit="m", gt=-MAX_HEIGHT_M, lt=MAX_HEIGHT_M)
    lakes: dict[str, Any] | None = setting(about="The placement of the lakes' layer.")


@dataclass(frozen=True)
class WaterMap:
    """The levels of the sea and the lakes. There is water wherever the ground is below the level."""

    sea: float = -np.inf
    """The sea's level, or −inf for none."""
    lakes: Layer | None = None
    """The lakes' float32 levels in m, with −inf where no lake claims the cell."""

    def level(self, xy: ArrayLike) -> np.ndarray:
        """The higher of the sea's and the lake's level, in float64, at (n, 2) points or at one."""
        if self.lakes is None:
            return np.full(map_points(xy).shape[:-1], self.sea, np.float64)
        return np.maximum(self.lakes.at(xy), self.sea, dtype=np.float64)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Facts that JSON can hold, and the map's own arrays, for a snapshot."""
        lakes, arrays = (None, {}) if self.lakes is None else self.lakes.to_stored()
        return {"sea": float(self.sea) if self.sea > -np.inf else None, "lakes": lakes}, arrays

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Undo `to_stored`."""
        try:
            if not isinstance(facts, Mapping):
                raise TeemError("it is not a table")
            known = _Facts(**text_keys(facts))
        except TeemError as error:
            raise TeemError(f"the saved water is damaged ({error}); save it again") from None
        lakes = None if known.lakes is None else Layer.from_stored(known.lakes, arrays)
        if lakes and (lakes.values.dtype != np.float32 or not lakes.values.max() < MAX_HEIGHT_M):
            raise TeemError("the saved water is damaged (its lakes are not float32 levels); save it again")
        return cls(-np.inf if known.sea is None else known.sea, lakes)
