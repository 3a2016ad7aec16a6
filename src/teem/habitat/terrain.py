"""Ground given by a grid of heights."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from teem.errors import TeemError
from teem.generators.hills import hill_heights
from teem.readers.raster import bands, grid_from_image


class Terrain:
    """Row 0 of `grid` is south. Each cell is two triangles, split from south-west to north-east."""

    def __init__(
        self, heights: Any, *, size: Any = None, height_range: Any = None, texture: Any = None
    ) -> None:
        grid = grid_from_image(np.asanyarray(heights))
        if height_range is not None:
            grid -= grid.min()
            grid *= (height_range[1] - height_range[0]) / (grid.max() or 1)
            grid += height_range[0]
        grid.flags.writeable = False
        steps = np.array(grid.shape[::-1]) - 1.0
        extent = steps if size is None else np.broadcast_to(np.asarray(size, float), 2)
        self.grid = grid
        self.spacing = tuple((extent / steps).tolist())
        self.origin = tuple((-extent / 2).tolist())
        self.bounds = np.array([[*(-extent / 2), grid.min()], [*(extent / 2), grid.max()]])
        self.texture = texture
        self.georeference = None

    @classmethod
    def flat(cls, *, size: Any = 2000.0, texture: Any = None) -> Self:
        return cls(np.zeros((2, 2)), size=size, texture=texture)

    @classmethod
    def hills(
        cls, *, size: Any = 2000.0, height_range: Any = (0, 120), seed: int = 0, texture: Any = None
    ) -> Self:
        x, y = (np.linspace(-side / 2, side / 2, 513) for side in np.broadcast_to(size, 2))
        heights = hill_heights(x, y, seed=seed, hill_width=700)
        return cls(heights[::-1], size=size, height_range=height_range, texture=texture)

    def height(self, xy: Any) -> np.ndarray:
        points = np.asarray(xy, float)
        if np.isnan(points).any():
            raise TeemError("xy: holds NaN")
        last = np.array(self.grid.shape[::-1]) - 1
        place = np.clip((points[..., :2] - self.origin) / self.spacing, 0, last)
        cell = np.minimum(place.astype(np.intp), last - 1)
        east, north = np.moveaxis(place - cell, -1, 0)
        column, row = np.moveaxis(cell, -1, 0)
        low = self.grid[row, column].astype(float)
        high = self.grid[row + 1, column + 1].astype(float)
        side = self.grid[row + (north > east), column + (north <= east)].astype(float)
        return low + (side - low) * np.maximum(east, north) + (high - side) * np.minimum(east, north)

    @cached_property
    def max_slope(self) -> float:
        steepest = 0.0
        for band in bands(self.grid.shape[0] - 1, self.grid.shape[1]):
            part = self.grid[band.start : band.stop + 1].astype(float)
            east = (np.diff(part, axis=1) / self.spacing[0]) ** 2
            north = (np.diff(part, axis=0) / self.spacing[1]) ** 2
            steepest = max(steepest, (east[:-1] + north[:, 1:]).max(), (east[1:] + north[:, :-1]).max())
        return float(np.sqrt(steepest))

    def describe(self) -> str:
        return f"{self.grid.shape[1]} × {self.grid.shape[0]} samples"

    def to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"size": (2 * self.bounds[1, :2]).tolist()}, {"grid": self.grid}

    @classmethod
    def from_stored(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        return cls(arrays["grid"][::-1], size=facts["size"])
