"""The ground that is drawn: a world's own, and the country around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from teem.render.terrain.chunk_mesh import Patch
from teem.render.terrain.chunks import Chunk, ChunkBounds

HeightsAt = Callable[[np.ndarray], np.ndarray]


class Landscape(ABC):
    """Positions are (..., 2 or 3) in the world's coordinates. Chunks are counted from `origin`."""

    origin: np.ndarray
    spacing: np.ndarray
    """Meters between the samples that animals collide with."""
    width: float
    """The width in meters, which sets the scale of the haze."""
    lowest: float
    relief: float
    shade_width: float
    """The side of the square in which hills cast shadows, in meters."""
    shade_texels: int

    @abstractmethod
    def height_under(self, positions: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def surface_under(self, positions: np.ndarray) -> np.ndarray:
        """The height of the ground, or of the water over it."""

    @abstractmethod
    def least_reach(self, eye: np.ndarray) -> tuple[float, float]:
        """The width that a picture must be able to show, and the eye's distance from it."""

    @abstractmethod
    def shade_middle(self, eye: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def rough_heights(self, middle: np.ndarray) -> HeightsAt:
        """Heights that are good enough for the shadows of hills, within `shade_width` about a place."""

    @abstractmethod
    def bounds(self, chunk: Chunk) -> ChunkBounds | None:
        """A chunk's box and error, or None where there is no ground."""

    @abstractmethod
    def patch(self, chunk: Chunk) -> Patch: ...

    def take_changes(self) -> list[np.ndarray]:
        """The rectangles in which the ground has changed since the last call."""
        return []
