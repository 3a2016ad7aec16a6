"""SRTM tiles: one degree square of big-endian 16-bit meters, placed only by the file's name."""

import gzip
import io
import math
import re
import zipfile
import zlib
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.readers.georeference import WGS84_EPSG, lengths_in_meters, locate
from teem.readers.npz import check_packing
from teem.readers.raster import Raster, ReadingOptions, damaged, new_grid, read_samples

_VOID = -32768
_SAMPLE = np.dtype(">i2")
_SECONDS_IN_A_DEGREE = 3600
_FINEST_SIDE = _SECONDS_IN_A_DEGREE + 1
_MAX_BYTES = _FINEST_SIDE**2 * _SAMPLE.itemsize
# Some tiles beyond 50° of latitude leave out every other column.
_HIGH_LATITUDE_SHAPE = (3601, 1801)
_SOUTH_WEST_CORNER = re.compile(r"([NS])([0-8]\d|90)_?([EW])([01]\d\d)", re.IGNORECASE)


def read(path: Path, options: ReadingOptions) -> Raster:
    name, data = _unpacked(path)
    rows, columns = _shape(len(data))
    grid = new_grid(rows, columns)
    read_samples(grid[::-1], io.BytesIO(data), _SAMPLE, options.no_data)
    grid[grid == _VOID] = np.nan
    corner = _SOUTH_WEST_CORNER.search(name) or _SOUTH_WEST_CORNER.search(path.name)
    if not corner:
        raise TeemError("doesn't say where it lies; give it back its SRTM name, such as N46E007.hgt")
    south = int(corner[2]) * (1 if corner[1] in "Nn" else -1)
    west = int(corner[4]) * (1 if corner[3] in "Ee" else -1)
    place = locate((west + 0.5, south + 0.5), None, epsg=WGS84_EPSG)
    return Raster(
        grid, spacing=lengths_in_meters(place, (1 / (columns - 1), 1 / (rows - 1))), georeference=place
    )


def _unpacked(path: Path) -> tuple[str, bytes]:
    """The tile's name and bytes. Unpacking stops just past the size of the largest tile."""
    suffix = path.suffix.lower()
    try:
        if suffix != ".zip":
            with gzip.open(path) if suffix == ".gz" else path.open("rb") as stream:
                return path.name, stream.read(_MAX_BYTES + 1)
        with zipfile.ZipFile(path) as archive:
            name = _only_tile(archive.namelist())
            check_packing(archive.getinfo(name))
            with archive.open(name) as member:
                return Path(name).name, member.read(_MAX_BYTES + 1)
    except RuntimeError:
        raise TeemError("is encrypted, or packed in a way that teem can't read; unzip it first") from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError):
        raise damaged("it can't be unpacked") from None


def _only_tile(names: list[str]) -> str:
    # macOS adds a hidden copy of each file to the archives that it makes.
    tiles = [name for name in names if name.lower().endswith(".hgt") and not Path(name).name.startswith(".")]
    if len(tiles) != 1:
        raise TeemError(f"holds {len(tiles)} .hgt files, not one; unzip it and name the file that you want")
    return tiles[0]


def _shape(length: int) -> tuple[int, int]:
    if length == math.prod(_HIGH_LATITUDE_SHAPE) * _SAMPLE.itemsize:
        return _HIGH_LATITUDE_SHAPE
    side = math.isqrt(length // _SAMPLE.itemsize)
    if side > 1 and side**2 * _SAMPLE.itemsize == length and _SECONDS_IN_A_DEGREE % (side - 1) == 0:
        return side, side
    count = f"over {_MAX_BYTES:,}" if length > _MAX_BYTES else f"{length:,}"
    raise TeemError(
        f"has {count} bytes, which is no SRTM tile of 1201 or 3601 samples a side; download it again"
    )
