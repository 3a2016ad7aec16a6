"""Filling the gaps in a grid of heights with a smooth sheet, like a membrane stretched from their rims.

A grid of half the resolution is filled first, and gives the guess that a few sweeps of averaging then settle.
So time is linear in the number of samples, however wide the gaps are.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from teem.readers.raster import bands

# Small grids can afford to settle fully, and they decide the shape of wide gaps in large ones.
_SAMPLE_SWEEPS_A_LEVEL = 4_000_000
_FEWEST_SWEEPS, _MOST_SWEEPS = 6, 100


def count_gaps(grid: np.ndarray) -> int:
    return sum(int(np.count_nonzero(np.isnan(grid[band]))) for band in bands(*grid.shape))


def fill_gaps(grid: np.ndarray) -> None:
    """Replace NaN in place. At least one sample must be a number, and those that are stay as they were."""
    if not any(np.isnan(grid[band]).any() for band in bands(*grid.shape)):
        return
    quarter = np.empty([(side + 3) // 4 for side in grid.shape], np.float32)
    for band in bands(len(quarter), 4 * grid.shape[1]):
        quarter[band] = _halved(_halved(grid[4 * band.start : 4 * band.stop]))
    fill_gaps(quarter)
    half = _RollingHalf(grid, quarter)
    for _ in _filling(grid, half, half.settle):
        pass
    half.close()


class _RollingHalf:
    """The grid of half the resolution, held a few bands at a time, since all of it would add 25% memory."""

    def __init__(self, grid: np.ndarray, quarter: np.ndarray) -> None:
        self.shape = (len(grid) + 1) // 2, (grid.shape[1] + 1) // 2
        kept_rows = (_sweeps(self.shape) + 3) * next(bands(*self.shape)).stop
        self._ring = np.empty((min(kept_rows, self.shape[0]), self.shape[1]), np.float32)
        self._grid, self._settled_rows = grid, 0
        self._progress = _filling(self, quarter, self._load)

    def settle(self, fine_rows: slice) -> None:
        """Fill all that these rows of the whole grid are guessed from."""
        while self._settled_rows < min((fine_rows.stop + 1) // 2 + 1, self.shape[0]):
            self._settled_rows = next(self._progress)

    def close(self) -> None:
        """Break the cycle through the generator, which would keep the grids until garbage is collected."""
        del self._progress

    def _load(self, rows: slice) -> None:
        self[rows, :] = _halved(self._grid[2 * rows.start : 2 * rows.stop])

    def __getitem__(self, part: tuple[slice, slice]) -> np.ndarray:
        return self._ring[self._in_ring(part[0]), part[1]]

    def __setitem__(self, part: tuple[slice, slice], heights: np.ndarray) -> None:
        self._ring[self._in_ring(part[0]), part[1]] = heights

    def _in_ring(self, rows: slice) -> np.ndarray:
        return np.arange(*rows.indices(self.shape[0])) % len(self._ring)


_Grid = np.ndarray | _RollingHalf


def _sweeps(shape: tuple[int, ...]) -> int:
    return int(np.clip(_SAMPLE_SWEEPS_A_LEVEL // math.prod(shape), _FEWEST_SWEEPS, _MOST_SWEEPS))


def _filling(grid: _Grid, coarse: _Grid, prepare: Callable[[slice], None]) -> Iterator[int]:
    """Fill a grid band by band, yielding how many rows are settled. Each sweep runs one band behind."""
    sweeps = _sweeps(grid.shape)
    waiting: deque[tuple[int, _BandGaps | None]] = deque([(0, None)] * sweeps, sweeps)
    for band in [*bands(*grid.shape), *[None] * sweeps]:
        if band:
            prepare(band)
        newest = (band.stop, _guess_from(coarse, grid, band)) if band else (grid.shape[0], None)
        for _, gaps in waiting:
            if gaps:
                gaps.smooth(grid)
        yield waiting[-1][0]
        waiting.appendleft(newest)


class _BandGaps:
    """Which samples of a band are missing, within the columns that have any."""

    def __init__(self, rows: slice, missing: np.ndarray) -> None:
        first, last = np.flatnonzero(missing.any(axis=0))[[0, -1]]
        self.rows, self.columns = rows, slice(int(first), int(last) + 1)
        self._missing = missing[:, self.columns]

    def fill(self, grid: _Grid, heights: np.ndarray) -> None:
        part = grid[self.rows, self.columns]
        np.copyto(part, heights, where=self._missing)
        grid[self.rows, self.columns] = part

    def smooth(self, grid: _Grid) -> None:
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
        fine[~known] = 0
        with np.errstate(invalid="ignore"):
            coarse[band] = _block_sums(fine) / _block_sums(known.view(np.uint8))
    return coarse


def _block_sums(values: np.ndarray) -> np.ndarray:
    pairs = values[::2] + values[1::2]
    return pairs[:, ::2] + pairs[:, 1::2]


def _guess_from(coarse: _Grid, grid: _Grid, rows: slice) -> _BandGaps | None:
    missing = np.isnan(grid[rows, :])
    if not missing.any():
        return None
    gaps, top = _BandGaps(rows, missing), max(rows.start - 1, 0) // 2
    near = coarse[top : rows.stop // 2 + 1, :]
    along_rows = _doubled(near, slice(rows.start - 2 * top, rows.stop - 2 * top), axis=0)
    gaps.fill(grid, _doubled(along_rows, gaps.columns, axis=1))
    return gaps


def _doubled(coarse: np.ndarray, wanted: slice, axis: int) -> np.ndarray:
    """Interpolate to twice the resolution. A fine sample is a quarter step from its block's center."""
    fine = np.arange(wanted.start, wanted.stop)
    own = coarse.take(fine // 2, axis)
    neighbor = coarse.take(fine // 2 + np.where(fine % 2, 1, -1), axis, mode="clip")
    return own + (neighbor - own) / 4


def _with_border(grid: _Grid, rows: slice, columns: slice) -> np.ndarray:
    """A part of the grid and one more sample all around. The grid's own edge is repeated."""
    top, left = max(rows.start - 1, 0), max(columns.start - 1, 0)
    beyond_rows = int(rows.start == 0), int(rows.stop == grid.shape[0])
    beyond_columns = int(columns.start == 0), int(columns.stop == grid.shape[1])
    return np.pad(grid[top : rows.stop + 1, left : columns.stop + 1], (beyond_rows, beyond_columns), "edge")
