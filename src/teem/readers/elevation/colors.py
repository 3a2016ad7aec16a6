"""Heights in a color picture: its brightness, or a number spread over red, green and blue."""

from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.readers.raster import ReadingOptions, bands

# The meters in a step of blue, and the height of black.
_ENCODINGS = {"terrarium": (1 / 256, -32768.0), "terrain-rgb": (0.1, -10000.0)}
_EARTH_M = -11_500.0, 9_000.0
# Lossy tools tint gray a little. Beyond this share of white between channels, the image is truly in color.
_MOST_TINT = 0.05
# Red is the highest digit of an encoded height, so it changes far less than the others. A photo's doesn't.
_LEAST_CHANGE_PER_CHANGE_OF_RED = 16


class Colors:
    """Turns colors into heights.

    The encoding shows only in the whole picture, so 8-bit colors wait in the grid, which holds 24 bits.
    """

    def __init__(self, white: int, options: ReadingOptions) -> None:
        if options.encoding in _ENCODINGS and white != 255:
            raise TeemError(f"doesn't have 8-bit colors, as {options.encoding} does; leave encoding out")
        self._white, self._options = white, options
        self._tint = 0
        self._changes = np.zeros(3)

    def packed(self, channels: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The values to keep in the grid for (3, rows, columns) colors, with NaN at the gaps."""
        red, green, blue = wide = np.where(gaps, 0, channels).astype(np.int32)
        tint = int(np.abs(np.diff(wide, axis=0)).max())
        self._tint = max(self._tint, tint)
        if tint:
            self._changes += (np.abs(np.diff(wide)) * ~(gaps[:, 1:] | gaps[:, :-1])).sum(axis=(1, 2))
            self._changes += (np.abs(np.diff(wide, axis=1)) * ~(gaps[1:] | gaps[:-1])).sum(axis=(1, 2))
        values = red << 16 | green << 8 | blue if self._white == 255 else _brightness(red, green, blue)
        return np.where(gaps, np.nan, values)

    def unpack(self, grid: np.ndarray) -> tuple[bool, tuple[str, ...]]:
        """Decode the grid in place. Returns whether it now holds meters, and what had to be assumed."""
        encoding = self._options.encoding
        assumptions: tuple[str, ...] = ()
        if encoding is None and self._tint > _MOST_TINT * self._white:
            encoding, assumptions = self._guess(grid)
        if encoding in _ENCODINGS and self._options.height_unit:
            raise TeemError(f"is in meters by its {encoding} encoding; leave height_unit out")
        for band in bands(*grid.shape):
            rows = grid[band]
            if encoding in _ENCODINGS:
                step, black = _ENCODINGS[encoding]
                rows[...] = rows * np.float64(step) + black
            elif self._white == 255:
                packed = np.nan_to_num(rows).astype(np.int32)
                shades = _brightness(packed >> 16, packed >> 8 & 255, packed & 255)
                np.copyto(rows, shades, where=~np.isnan(rows))
            if self._options.no_data is not None:
                rows[rows == np.float64(self._options.no_data)] = np.nan
        return encoding in _ENCODINGS, assumptions

    def _guess(self, grid: np.ndarray) -> tuple[Any, tuple[str, ...]]:
        """Guess the encoding. The Earth's heights take other reds in each, so at most one fits."""
        red, green, blue = self._changes
        extremes = np.array([np.fmin.reduce(grid, axis=None), np.fmax.reduce(grid, axis=None)], float)
        # A picture with no red at all is more likely green or blue than the floor of an ocean.
        has_digits = extremes[1] >= 2**16 or (green > 0 and blue > green)
        if self._white == 255 and has_digits and red * _LEAST_CHANGE_PER_CHANGE_OF_RED <= green + blue:
            for name, (step, black) in _ENCODINGS.items():
                low, high = extremes * step + black
                if _EARTH_M[0] < low <= high < _EARTH_M[1]:
                    return name, (f'encoding = "{name}", which its colors fit (set that, or "brightness")',)
        return "brightness", (
            "that brightness is height, though it is in color (is the color picture meant as the texture? "
            'Otherwise set encoding = "brightness", "terrarium" or "terrain-rgb")',
        )


def _brightness(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """The luma of colors, which is exact for gray."""
    return (299 * red + 587 * green + 114 * blue) / 1000
