"""The settings of a terrain, which are also the keys of a scene's `[terrain]` table."""

import reprlib
from numbers import Real
from typing import Annotated, Any

import pydantic

from teem.generators.landscape import Landscape
from teem.readers.raster import MAX_HEIGHT_M, ReadingOptions
from teem.settings import MAX_COORDINATE_M, Coordinate, Settings, setting

DEFAULT_SIZE_M = 2000.0
MIN_SIZE_M = 1e-3


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))


def _checked_size(size: Any) -> Any:
    if not (_is_number(size) or _is_pair(size)):
        raise ValueError(f"should be a number of meters, or two as [x, y], not {reprlib.repr(size)}")
    if not all(MIN_SIZE_M <= side <= MAX_COORDINATE_M for side in (size if _is_pair(size) else [size])):
        raise ValueError(
            f"should be from {MIN_SIZE_M:g} to {MAX_COORDINATE_M:,.0f} m, not {reprlib.repr(size)}"
        )
    return size


def _checked_range(heights: Any) -> Any:
    if not _is_pair(heights):
        raise ValueError(f"should be two heights in meters as [low, high], not {reprlib.repr(heights)}")
    if not all(abs(height) < MAX_HEIGHT_M for height in heights):
        raise ValueError(f"should be within ±{MAX_HEIGHT_M:,.0f} m, not {reprlib.repr(heights)}")
    if heights[0] > heights[1]:
        raise ValueError(f"should have the lower height first, not {reprlib.repr(heights)}")
    return heights


Size = Annotated[float | tuple[float, float], pydantic.BeforeValidator(_checked_size)]
HeightRange = Annotated[tuple[float, float], pydantic.BeforeValidator(_checked_range)]


class GridSettings(Settings):
    size: Size | None = setting(
        None, "The extent from west to east and south to north. One number is the longer side.", unit="m"
    )
    height_range: HeightRange | None = setting(
        None, "The heights of an image's black and white, or else of the lowest and highest sample.", unit="m"
    )


class FileSettings(GridSettings, ReadingOptions):
    pass


class FlatSettings(Settings):
    size: Size = setting(DEFAULT_SIZE_M, "The extent from west to east and south to north.", unit="m")

    @property
    def extent(self) -> tuple[float, float]:
        return self.size if isinstance(self.size, tuple) else (self.size, self.size)


class HillsSettings(FlatSettings):
    height_range: HeightRange | None = setting(
        None, "The lowest and highest ground. If absent, 0 to 120, or lower on a small map.", unit="m"
    )
    seed: int = setting(0, "Each seed gives different country.")


class LandscapeSettings(FlatSettings, Landscape):
    center: tuple[Coordinate, Coordinate] = setting(
        (0, 0), "The place in the endless landscape that becomes the map's origin.", unit="m"
    )
