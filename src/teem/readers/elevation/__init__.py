"""Choosing the reader for an elevation file."""

import importlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from teem.errors import TeemError
from teem.readers.elevation import hgt, npy, raw
from teem.readers.raster import Raster, ReadingOptions

_SIGNATURE_BYTES = 64


class _Format(NamedTuple):
    name: str
    read: Callable[[Path, ReadingOptions], Raster]
    suffixes: tuple[str, ...]
    signature: bytes | None = None
    options: tuple[str, ...] = ()


def _on_use(module: str, *arguments: str) -> Callable[[Path, ReadingOptions], Raster]:
    """A reader whose library is slow to import, and is left out of frozen programs that don't need it."""
    return lambda path, options: importlib.import_module(f"{__name__}.{module}").read(
        path, options, *arguments
    )


_UNIT_OPTIONS = ("cell_unit", "height_unit")
_IMAGE_OPTIONS = (*_UNIT_OPTIONS, "encoding")
_FORMATS = (
    _Format("PNG", _on_use("images", "PNG"), (".png",), rb"\x89PNG", _IMAGE_OPTIONS),
    _Format("TIFF", _on_use("images", "GTiff"), (".tif", ".tiff"), rb"II[*+]\x00|MM\x00[*+]", _IMAGE_OPTIONS),
    _Format("JPEG", _on_use("images", "JPEG"), (".jpg", ".jpeg"), rb"\xff\xd8\xff", _IMAGE_OPTIONS),
    _Format("WebP", _on_use("images", "WEBP"), (".webp",), rb"(?s)RIFF....WEBP", _IMAGE_OPTIONS),
    _Format("EXR", _on_use("exr"), (".exr",), rb"v/1\x01"),
    _Format("ESRI ASCII", _on_use("esri_ascii"), (".asc", ".txt"), rb"(?i)\W*n(cols|rows)", _UNIT_OPTIONS),
    _Format("SRTM", hgt.read, (".hgt", ".zip", ".hgt.gz")),
    _Format("RAW", raw.read, (".raw", ".r16", ".r8", ".r32"), options=("shape", "byte_order")),
    _Format("NumPy", npy.read, (".npy",), rb"\x93NUMPY"),
)


def read_elevation(path: Path, options: ReadingOptions) -> Raster:
    """Read any elevation file. Errors leave it to the caller to name the file."""
    try:
        file_format = _format_of(path)
        for option, value in options:
            if value is not None and option not in ("no_data", *file_format.options):
                raise TeemError(f"{option} doesn't apply to {file_format.name} files; leave it out")
        return file_format.read(path, options)
    except OSError as error:
        raise TeemError(f"can't be read ({error.strerror or error}); check the file") from error


def _format_of(path: Path) -> _Format:
    """Go by content where a format has a signature, since downloads are often misnamed."""
    with path.open("rb") as stream:
        start = stream.read(_SIGNATURE_BYTES)
    if not start:
        raise TeemError("is empty; copy or export it again")
    if start.startswith(b"version https://git-lfs"):
        raise TeemError("is only a Git LFS pointer; fetch the real file with `git lfs pull`")
    # Bare samples may start like a JPEG, whose signature is short.
    is_bare = path.suffix.lower() in (".raw", ".r16", ".r8", ".r32", ".hgt")
    for file_format in _FORMATS:
        if is_bare and file_format.name == "JPEG":
            continue
        if file_format.signature and re.match(file_format.signature, start):
            return file_format
    for file_format in _FORMATS:
        if path.name.lower().endswith(file_format.suffixes):
            return file_format
    suffixes = ", ".join(suffix for file_format in _FORMATS for suffix in file_format.suffixes)
    raise TeemError(f"is not a kind of elevation file that teem reads; convert it to one of {suffixes}")
