"""The place that a world's animals live in."""

import numpy as np

from teem.errors import TeemError
from teem.habitat.terrain import Terrain

# Default bounds reach this far above the highest ground.
HEADROOM_M = 1000.0


class Habitat:
    """The place. Without a terrain it is open air."""

    def __init__(self, terrain: Terrain | None = None) -> None:
        if terrain is not None and not isinstance(terrain, Terrain):
            raise TeemError(f"terrain should be a Terrain, such as Terrain.from_file(…), not {terrain!r}")
        self._terrain = terrain

    @property
    def terrain(self) -> Terrain | None:
        return self._terrain

    def extent(self) -> np.ndarray | None:
        """`[[x0, y0, z0], [x1, y1, z1]]` around the place and the air above it, or None for open air."""
        if self._terrain is None:
            return None
        return self._terrain.bounds + np.array([[0, 0, 0], [0, 0, HEADROOM_M]])
