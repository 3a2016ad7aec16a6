"""What every elevation reader takes and returns, and the limits that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np

from teem.errors import TeemError
from teem.readers.georeference import Georeference
from teem.settings import Settings, setting

MAX_SIDE = 32_769
MAX_SAMPLES = 16_385**2
# Room for the largest raster as float64 or as 16-bit RGBA, padded out to whole tiles.
MAX_UNPACKED_BYTES = 5 * 2**29
# No ground is this far from sea level, so such a sample is a mark for no data, like −3.4e38.
MAX_HEIGHT_M = 1e6

CUT_SHORT = "ends early; the file is cut short, so copy or export it again"

_SAMPLES_IN_A_BAND = 1 << 18


class ReadingOptions(Settings):
    """What an elevation file may leave unsaid."""

    no_data: float | None = setting(None, "The sample value that marks a gap, in place of the file's own.")
    cell_unit: Literal["m", "ft", "degrees"] | None = setting(
        None, "The unit of the file's coordinates, in place of its own."
    )
    height_unit: Literal["m", "ft"] | None = setting(
        None, "The unit of an image's or ESRI ASCII grid's samples, in place of its own."
    )
    encoding: Literal["brightness", "terrarium", "terrain-rgb"] | None = setting(
        None, "How a color picture holds heights. If absent, its colors decide."
    )
    shape: tuple[int, int] | None = setting(None, "The rows and columns of a RAW file that isn't square.")
    byte_order: Literal["little", "big"] | None = setting(
        None, "A RAW file's byte order. If absent, little unless that gives noise."
    )


@dataclass(frozen=True)
class Raster:
    grid: np.ndarray
    """The samples as writable float32, with row 0 south and NaN for no data."""
    white: int | None = None
    """The highest possible sample, where samples are shades from 0 up and not meters."""
    spacing: tuple[float, float] | None = None
    """The distances between samples in m, where the file says."""
    cells: bool = False
    """Whether samples are the centers of cells, so that the map reaches half a cell beyond them."""
    georeference: Georeference | None = None
    assumptions: tuple[str, ...] = ()
    """Guesses that the user should hear of, each with the setting that settles it."""


def damaged(detail: str) -> TeemError:
    return TeemError(f"is damaged ({detail}); copy or export it again")


def check_shape(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise TeemError(f"has {columns} × {rows} samples; a terrain needs at least 2 × 2")
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_SAMPLES:
        raise TeemError(
            f"has {columns} × {rows} samples, past the limit of {MAX_SAMPLES:,} in all "
            f"and {MAX_SIDE:,} a side; crop or downsample it"
        )


def new_grid(rows: int, columns: int) -> np.ndarray:
    check_shape(rows, columns)
    return np.empty((rows, columns), np.float32)


def bands(rows: int, columns: int) -> Iterator[slice]:
    """Split rows into runs small enough that their temporaries cost next to no memory."""
    step = max(1, _SAMPLES_IN_A_BAND // columns)
    for start in range(0, rows, step):
        yield slice(start, min(start + step, rows))


def copy_samples(target: np.ndarray, samples: np.ndarray, no_data: float | None = None) -> None:
    """Convert samples of any type into `target`, with NaN wherever there is no data."""
    with np.errstate(over="ignore", invalid="ignore"):
        target[...] = np.ma.getdata(samples)
        missing = ~(np.abs(target) < MAX_HEIGHT_M) | np.ma.getmask(samples)
        if no_data is not None:
            missing |= target == np.float32(no_data)
    target[missing] = np.nan


def read_exactly(stream: BinaryIO, count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise TeemError(CUT_SHORT)
    return data


def read_samples(target: np.ndarray, stream: BinaryIO, dtype: np.dtype, no_data: float | None) -> None:
    """Fill `target` row by row from a stream of bare samples."""
    for band in bands(*target.shape):
        rows = target[band]
        data = read_exactly(stream, rows.size * dtype.itemsize)
        copy_samples(rows, np.frombuffer(data, dtype).reshape(rows.shape), no_data)


def grid_for_array(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """An empty grid for an array of heights, if that is what the array can be."""
    if dtype.kind not in "iuf":
        raise TeemError(f"holds values of type {dtype}; heights must be plain numbers")
    if len(shape) != 2:
        raise TeemError(f"has the shape {shape}; heights must be a table of rows × columns")
    return new_grid(*shape)


def raster_from_array(image: np.ndarray) -> Raster:
    """Copy an array whose row 0 is north."""
    grid = grid_for_array(image.shape, image.dtype)
    for band in bands(*grid.shape):
        copy_samples(grid[::-1][band], image[band])
    return Raster(grid)
