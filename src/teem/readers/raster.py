"""What every elevation reader returns, and the limits that they share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from teem.errors import TeemError

MAX_SIDE = 32_769
MAX_SAMPLES = 16_385**2
# Room for the largest raster as float64, or as 16-bit RGBA.
MAX_UNPACKED_BYTES = 8 * MAX_SAMPLES + MAX_SIDE
# No ground is this far from sea level, so such a sample is a mark for no data, like −3.4e38.
MAX_HEIGHT_M = 1e6

_SAMPLES_IN_A_BAND = 1 << 18


@dataclass(frozen=True)
class Georeference:
    """Where x = y = 0 lies on the Earth."""

    center: tuple[float, float]
    """Longitude and latitude if `degrees`, or else easting and northing in the file's own unit."""
    meters_per_unit: tuple[float, float]
    """A place's x and y are its offsets from `center`, times these."""
    degrees: bool = False
    epsg: int | None = None
    wkt: str | None = None


@dataclass(frozen=True)
class Raster:
    grid: np.ndarray
    """float32 and writable, with row 0 south and NaN for no data."""
    full_range: tuple[int, int] | None = None
    """The values of black and white, where samples are shades and not meters."""
    spacing: tuple[float, float] | None = None
    """Meters between samples, where the file says."""
    cells: bool = False
    """Whether samples are the centers of cells, so that the map reaches half a cell beyond them."""
    georeference: Georeference | None = None


def check_shape(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise TeemError(f"has {columns} × {rows} samples, and a terrain needs at least 2 × 2")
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


def grid_from_image(image: np.ndarray, no_data: float | None = None) -> np.ndarray:
    """A grid from an array whose row 0 is north."""
    if image.dtype.kind not in "iuf":
        raise TeemError(f"holds values of type {image.dtype}; heights must be numbers")
    if image.ndim != 2:
        raise TeemError(f"has the shape {image.shape}; heights must be rows × columns")
    grid = new_grid(*image.shape)
    for band in bands(*image.shape):
        copy_samples(grid[::-1][band], image[band], no_data)
    return grid
