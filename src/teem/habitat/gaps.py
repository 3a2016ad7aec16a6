"""Filling the gaps in a grid of heights with a smooth sheet, like a membrane stretched from their rims.

A grid of half the resolution is filled first, and gives the guess that a few sweeps of averaging then settle.
So time is linear in the number of samples, however wide the gaps are.
"""

import numpy as np

from teem.readers.raster import bands

# Small grids can afford to settle fully, and they decide the shape of wide gaps in large ones.
_SAMPLE_SWEEPS_A_LEVEL = 4_000_000
_FEWEST_SWEEPS, _MOST_SWEEPS = 6, 100


def count_gaps(grid: np.ndarray) -> int:
    return sum(int(np.count_nonzero(np.isnan(grid[band]))) for band in bands(*grid.shape))


def fill_gaps(grid: np.ndarray) -> None:
    """Replace NaN in place. At least one sample must be a number, and those that are stay as they were."""
    gappy_bands = [band for band in bands(*grid.shape) if np.isnan(grid[band]).any()]
    if not gappy_bands:
        return
    coarse = _halved(grid)
    fill_gaps(coarse)
    gaps = [_guess_from(coarse, grid, band) for band in gappy_bands]
    del coarse
    for _ in range(int(np.clip(_SAMPLE_SWEEPS_A_LEVEL // grid.size, _FEWEST_SWEEPS, _MOST_SWEEPS))):
        for gap in gaps:
            gap.smooth(grid)


class _BandGaps:
    """Which samples of a band are missing, at one bit each, within the columns that have any."""

    def __init__(self, rows: slice, missing: np.ndarray) -> None:
        first, last = np.flatnonzero(missing.any(axis=0))[[0, -1]]
        self.rows, self.columns = rows, slice(int(first), int(last) + 1)
        self._bits = np.packbits(missing[:, self.columns])

    def fill(self, grid: np.ndarray, heights: np.ndarray) -> None:
        missing = np.unpackbits(self._bits, count=heights.size).view(bool).reshape(heights.shape)
        np.copyto(grid[self.rows, self.columns], heights, where=missing)

    def smooth(self, grid: np.ndarray) -> None:
        """Move each missing sample to a weighted mean of the 3 × 3 samples around it."""
        around = _with_border(grid, self.rows, self.columns)
        pairs = around[:-1] + around[1:]
        pairs = pairs[:-1] + pairs[1:]
        pairs = pairs[:, :-1] + pairs[:, 1:]
        self.fill(grid, (pairs[:, :-1] + pairs[:, 1:]) / 16)


def _halved(grid: np.ndarray) -> np.ndarray:
    """The mean of the known samples in each 2 × 2 block, or NaN where there are none."""
    rows, columns = grid.shape
    coarse = np.empty(((rows + 1) // 2, (columns + 1) // 2), np.float32)
    for band in bands(len(coarse), 2 * columns):
        fine = grid[2 * band.start : 2 * band.stop]
        fine = np.pad(fine, ((0, len(fine) % 2), (0, columns % 2)), mode="edge")
        known = ~np.isnan(fine)
        with np.errstate(invalid="ignore"):
            coarse[band] = _block_sums(np.where(known, fine, 0)) / _block_sums(known.view(np.uint8))
    return coarse


def _block_sums(values: np.ndarray) -> np.ndarray:
    pairs = values[::2] + values[1::2]
    return pairs[:, ::2] + pairs[:, 1::2]


def _guess_from(coarse: np.ndarray, grid: np.ndarray, rows: slice) -> _BandGaps:
    gaps = _BandGaps(rows, np.isnan(grid[rows]))
    gaps.fill(grid, _doubled(_doubled(coarse, gaps.rows, axis=0), gaps.columns, axis=1))
    return gaps


def _doubled(coarse: np.ndarray, wanted: slice, axis: int) -> np.ndarray:
    """Interpolate to twice the resolution. A fine sample is a quarter step from its block's center."""
    fine = np.arange(wanted.start, wanted.stop)
    own = coarse.take(fine // 2, axis)
    neighbor = coarse.take(fine // 2 + np.where(fine % 2, 1, -1), axis, mode="clip")
    return own + (neighbor - own) / 4


def _with_border(grid: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
    """A part of the grid and one more sample all around. The grid's own edge is repeated."""
    top, left = max(rows.start - 1, 0), max(columns.start - 1, 0)
    beyond_rows = int(rows.start == 0), int(rows.stop == grid.shape[0])
    beyond_columns = int(columns.start == 0), int(columns.stop == grid.shape[1])
    return np.pad(grid[top : rows.stop + 1, left : columns.stop + 1], (beyond_rows, beyond_columns), "edge")
