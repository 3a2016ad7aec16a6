"""Arrays in a zip. What the zip and the arrays claim is checked before any memory is set aside."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from teem.errors import TeemError

MOST_UNPACKED_BYTES = 16 * 2**30
MOST_ARRAY_BYTES = 4 * 2**30

SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    OverflowError,
    AssertionError,
    StopIteration,
)

_MOST_EMPTY_ROWS = 2**25


def check_packing(member: zipfile.ZipInfo) -> None:
    """Refuse methods other than Deflate, which Python unpacks without heed to the size that was asked for."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise TeemError("is damaged, or packed by another method than Deflate; save or zip it again")


def check_zip(archive: zipfile.ZipFile, most_bytes: int = MOST_UNPACKED_BYTES) -> None:
    if sum(member.file_size for member in archive.infolist()) > most_bytes:
        raise TeemError(
            f"is damaged, or unpacks to over {most_bytes >> 30} GiB; save it again, with less in it"
        )
    for member in archive.infolist():
        check_packing(member)
        # No checksum covers a name, but this compares it with its second copy.
        archive.open(member).close()


def read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """An array's shape, whether it is stored by columns, and its type. A bad one raises ValueError."""
    try:
        is_short = npy_format.read_magic(stream) == (1, 0)
        return (npy_format.read_array_header_1_0 if is_short else npy_format.read_array_header_2_0)(stream)
    except (TypeError, SyntaxError, TokenError, RecursionError, MemoryError):
        raise ValueError("an array's header can't be read") from None


class Arrays(Mapping[str, np.ndarray]):
    """A zip's arrays, each read when it is asked for. A bad one raises one of `SIGNS_OF_DAMAGE`."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __contains__(self, name: object) -> bool:
        return f"{name}.npy" in self._archive.NameToInfo

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self._archive.namelist() if name.endswith(".npy"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> np.ndarray:
        info = self._archive.getinfo(f"{name}.npy")
        if info.file_size > MOST_ARRAY_BYTES:
            raise TeemError(f"its array {name} is over {MOST_ARRAY_BYTES >> 30} GiB; save it with less in it")
        with self._archive.open(info) as member:
            shape, _, dtype = read_header(member)
            size = math.prod(shape) * dtype.itemsize
            # Only an array that ends where its member does has its checksum compared.
            if member.tell() + size != info.file_size or (
                not size and math.prod(filter(None, shape)) > _MOST_EMPTY_ROWS
            ):
                raise ValueError(f"{name} doesn't fit its place in the file")
        with self._archive.open(info) as member:
            return npy_format.read_array(member, allow_pickle=False)
