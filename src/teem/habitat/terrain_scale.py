"""Bringing a raster to true meters, from what its file says and what the user sets."""

import numpy as np
import pydantic

from teem.errors import TeemError
from teem.habitat.gaps import count_gaps, fill_gaps
from teem.habitat.terrain_settings import MIN_SIZE_M, GridSettings
from teem.readers.georeference import Georeference
from teem.readers.raster import Raster, bands
from teem.settings import MAX_COORDINATE_M, Settings, setting

_ASSUMED_SPACING_M = 1.0
_ASSUMED_RELIEF_PER_WIDTH = 0.1


class Layout(Settings):
    """All that there is to know of a terrain besides its arrays."""

    size: tuple[float, float] = setting(about="The extent of the bounds.", unit="m")
    cells: bool = setting(False, "Whether the bounds lie half a cell beyond the outermost samples.")
    georeference: Georeference | None = None
    source: str = setting("", "The name of the file or generator.")
    filled: int = setting(0, "How many samples had no data.", ge=0)

    @pydantic.field_validator("size")
    @classmethod
    def _within_limits(cls, size: tuple[float, float]) -> tuple[float, float]:
        if not MIN_SIZE_M <= min(size) <= max(size) <= MAX_COORDINATE_M:
            raise ValueError(f"comes to {size[0]:g} × {size[1]:g} m, which can't be right; set it as [x, y]")
        return size

    def spacing(self, shape: tuple[int, ...]) -> tuple[float, float]:
        steps_x, steps_y = _steps(shape, self.cells)
        return self.size[0] / steps_x, self.size[1] / steps_y


def scale_to_meters(raster: Raster, settings: GridSettings, source: str) -> tuple[Layout, list[str]]:
    """Fill and rescale the raster's grid in place. Returns its layout and all that had to be assumed."""
    grid = raster.grid
    filled = count_gaps(grid)
    if filled == grid.size:
        raise TeemError("has no heights, as every sample is marked as no data; check what it covers")
    fill_gaps(grid)

    assumptions = []
    steps_x, steps_y = _steps(grid.shape, raster.cells)
    spacing_x, spacing_y = raster.spacing or (_ASSUMED_SPACING_M, _ASSUMED_SPACING_M)
    own_size = steps_x * spacing_x, steps_y * spacing_y
    size = _resized(own_size, settings.size)
    if raster.spacing is None and settings.size is None:
        assumptions.append(f"size = [{size[0]:g}, {size[1]:g}] (set size, in meters)")

    height_range = settings.height_range
    if raster.white and not height_range:
        height_range = 0, max(size) * _ASSUMED_RELIEF_PER_WIDTH
        assumptions.append(
            f"height_range = [0, {height_range[1]:g}] (set it to the heights of black and white)"
        )
    if height_range:
        _remap(
            grid, (0, raster.white) if raster.white else (float(grid.min()), float(grid.max())), height_range
        )

    layout = Layout(size=size, cells=raster.cells, source=source, filled=filled)
    if place := raster.georeference:
        # A city placed on a resized map has to shrink or grow with it.
        stretch = np.divide(size, own_size)
        layout = layout.changed(georeference=place.changed(meters_per_unit=stretch * place.meters_per_unit))
    return layout, [*assumptions, *raster.assumptions]


def _steps(shape: tuple[int, ...], cells: bool) -> tuple[int, int]:
    """How many spacings the bounds span in x and y."""
    rows, columns = shape
    return (columns, rows) if cells else (columns - 1, rows - 1)


def _resized(own: tuple[float, float], size: float | tuple[float, float] | None) -> tuple[float, float]:
    if size is None:
        return own
    if isinstance(size, tuple):
        return size
    return size * (own[0] / max(own)), size * (own[1] / max(own))


def _remap(grid: np.ndarray, old: tuple[float, float], new: tuple[float, float]) -> None:
    gain = (new[1] - new[0]) / (old[1] - old[0]) if old[1] > old[0] else 0
    for band in bands(*grid.shape):
        grid[band] = (grid[band].astype(np.float64) - old[0]) * gain + new[0]
