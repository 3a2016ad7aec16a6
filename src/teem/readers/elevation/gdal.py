"""Opening a raster with GDAL, which sees only the files that it is handed.

Left to itself, GDAL follows paths and URLs that it finds in a file, and opens the files beside it with any of
its drivers. So each file gets one named driver, and a folder of its own that exists only here.
"""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.abc import FileContainer
from rasterio.enums import Interleaving, MaskFlags
from rasterio.env import get_gdal_config
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from teem.errors import TeemError
from teem.readers.raster import MAX_UNPACKED_BYTES, check_shape, damaged
from teem.readers.text import decoded

MAX_BLOCK_BYTES = 2**30
"""GDAL unpacks a strip or tile whole."""

_NAME = "raster"
_SPARE_CACHE_BYTES = 2**20
_CONFIGURATION = {
    "GTIFF_REPORT_COMPD_CS": True,  # or the vertical system of a GeoTIFF 1.0 is left out
    "GTIFF_HONOUR_NEGATIVE_SCALEY": True,
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": False,  # which skips the checksums
    "GDAL_ERROR_ON_LIBJPEG_WARNING": True,  # or a JPEG that is cut short ends in gray
}
# With the @, a driver that lacks the option doesn't log that.
_BARE = {"@GEOREF_SOURCES": "NONE"}
_OPEN_OPTIONS = {"AAIGrid": {"DATATYPE": "Float64"}, "JPEG": {"APPLY_ORIENTATION": "YES"}}


class _Folder(FileContainer):
    def __init__(self, files: dict[str, Path]) -> None:
        self._files = files

    def _file(self, path: str) -> Path:
        if path not in self._files:
            raise FileNotFoundError(path)
        return self._files[path]

    def open(self, path: str, mode: str = "rb", **_: Any) -> IO[bytes]:
        return self._file(path).open("rb")

    def isfile(self, path: str) -> bool:
        return path in self._files

    def isdir(self, path: str) -> bool:
        return False

    def ls(self, path: str) -> list[str]:
        return list(self._files)

    def size(self, path: str) -> int:
        return self._file(path).stat().st_size

    def mtime(self, path: str) -> int:
        return 0

    def rm(self, path: str) -> None:
        raise PermissionError(path)


class _Dataset(DatasetReader):
    def read_crs(self) -> Any:
        try:
            return super().read_crs()
        except UnicodeDecodeError as error:  # rasterio expects UTF-8, and older programs write Windows text
            return rasterio.CRS.from_wkt(decoded(error.object))


@contextlib.contextmanager
def opened(path: Path, driver: str, notes: Path | None = None) -> Iterator[Any]:
    """A dataset within the limits. `notes` is its .aux.xml. In the block, GDAL's errors become teem's."""
    folder = _Folder({_NAME: path} | ({f"{_NAME}.aux.xml": notes} if notes else {}))
    try:
        with (
            warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
            # The size of the cache is the whole process's, and comes back only if it is named here.
            rasterio.Env(GDAL_CACHEMAX=get_gdal_config("GDAL_CACHEMAX"), **_CONFIGURATION),
            # Only `open` takes a folder, and only a class of teem's own can read every system's name.
            rasterio.open(_NAME, driver=driver, opener=folder, **_BARE) as bare,
            _Dataset(bare.name, driver=driver, **_OPEN_OPTIONS.get(driver, {})) as dataset,
        ):
            # GDAL would open that file, wherever it is, when it looks for a mask.
            if "OVERVIEW_FILE" in map(str.upper, dataset.tags(ns="OVERVIEWS")):
                raise TeemError("names another file as its overviews; copy it with `gdal_translate`")
            # By default GDAL keeps what it has read, up to a twentieth of the machine's memory.
            with rasterio.Env(GDAL_CACHEMAX=_row_of_blocks_bytes(dataset) + _SPARE_CACHE_BYTES):
                yield dataset
    # The last two are how rasterio fails when GDAL's message quotes damaged bytes.
    except (RasterioError, CPLE_BaseError, CRSError, UnicodeError, SystemError) as error:
        raise damaged(_first_cause(error)) from None


def unpacked_within(dataset: Any, image: np.ndarray) -> np.ndarray | None:
    """The samples of a file that is one 16-bit strip, in the half of `image` that is filled last.

    GDAL would otherwise hold the whole strip beside the whole grid. `image` is a grid, or one flipped.
    """
    if dataset.count > 1 or dataset.block_shapes[0] != dataset.shape or dataset.dtypes[0][-2:] != "16":
        return None
    is_flipped = image.strides[0] < 0
    halves = np.asarray(image.base).view(dataset.dtypes[0]).reshape(2, *image.shape)
    samples = halves[0, ::-1] if is_flipped else halves[1]
    dataset.read(1, out=samples)
    with rasterio.Env(GDAL_CACHEMAX=0):  # which empties the cache
        return samples


def _row_of_blocks_bytes(dataset: Any) -> int:
    """The bytes of GDAL's cache that a row of blocks and its mask need. Too large a dataset is refused."""
    check_shape(*dataset.shape)
    if dataset.dtypes[0].startswith("complex"):
        raise TeemError("holds complex numbers; heights must be plain numbers")
    rows, columns = dataset.block_shapes[0]
    is_interleaved = dataset.interleaving != Interleaving.band
    pixel = np.dtype(dataset.dtypes[0]).itemsize * (dataset.count if is_interleaved else 1)
    width = len(range(0, dataset.width, columns)) * columns
    for what, size, most in (
        ("unpacks to", max(dataset.height, rows) * width * pixel, MAX_UNPACKED_BYTES),
        ("has a strip or tile of", rows * columns * pixel, MAX_BLOCK_BYTES),
    ):
        if size > most:
            raise TeemError(
                f"{what} {size:,} bytes, past the limit of {most:,}; "
                "convert it with `gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE`"
            )
    # A window may lie across two rows of blocks, and comes back to the first for its next band or its mask.
    is_read_once = dataset.count == 1 and dataset.mask_flag_enums[0] != [MaskFlags.per_dataset]
    return (
        (1 if is_read_once else 2)
        * rows
        * width
        * (pixel * (1 if is_interleaved else min(dataset.count, 4)) + 1)
    )


def _first_cause(error: BaseException) -> str:
    """The message of an error's first cause, without the made-up name that GDAL knows the file by."""
    while error.__cause__:
        error = error.__cause__
    words = [word for word in str(error).split() if _NAME + ":" not in word and "/vsi" not in word]
    return " ".join(words)[:100].rstrip(".")
