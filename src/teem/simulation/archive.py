"""A zip of one JSON document and NumPy arrays. It never holds code."""

import contextlib
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np

from teem.errors import TeemError
from teem.files import PathLike, existing_file, whole_output

_DOCUMENT = "world.json"
_MAX_DOCUMENT_BYTES = 256 * 2**20
_MAX_ARRAY_BYTES = 4 * 2**30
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


class Writer:
    def __init__(self, archive: zipfile.ZipFile, prefix: str = "") -> None:
        """`prefix` goes before the name of each array."""
        self._archive, self._prefix = archive, prefix

    def document(self, data: dict[str, Any]) -> None:
        self._archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(data, indent=1, allow_nan=False))

    def array(self, name: str, array: np.ndarray) -> None:
        info = zipfile.ZipInfo(f"{self._prefix}{name}.npy")
        with self._archive.open(info, "w", force_zip64=True) as member:
            np.lib.format.write_array(member, array, allow_pickle=False)

    def arrays(self, folder: str, arrays: Mapping[str, np.ndarray]) -> list[str]:
        for name, array in arrays.items():
            self.array(f"{folder}/{name}", array)
        return list(arrays)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, prefix: str = "") -> None:
        self._archive, self._prefix = archive, prefix

    def document(self) -> dict[str, Any]:
        if self._archive.getinfo(_DOCUMENT).file_size > _MAX_DOCUMENT_BYTES:
            raise ValueError(f"{_DOCUMENT} is too large")
        return json.loads(self._archive.read(_DOCUMENT))

    def has(self, name: str) -> bool:
        return f"{self._prefix}{name}.npy" in self._archive.NameToInfo

    def array(self, name: str) -> np.ndarray:
        info = self._archive.getinfo(f"{self._prefix}{name}.npy")
        with self._archive.open(info) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize > min(info.file_size, _MAX_ARRAY_BYTES):
            raise ValueError(f"{name} is larger than its place in the file")
        with self._archive.open(info) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def arrays(self, folder: str, names: Iterable[str]) -> dict[str, np.ndarray]:
        return {name: self.array(f"{folder}/{name}") for name in names}


@contextlib.contextmanager
def writing(file: PathLike | BinaryIO) -> Iterator[Writer]:
    with contextlib.ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(whole_output(file))
        else:
            _check_binary(file, "write")
        yield Writer(stack.enter_context(zipfile.ZipFile(file, "w")))


@contextlib.contextmanager
def reading(file: PathLike | BinaryIO) -> Iterator[Reader]:
    """Whatever goes wrong in the block is put down to the file, by name."""
    if isinstance(file, str | os.PathLike):
        file = existing_file(file)
        name = str(file)
    else:
        _check_binary(file, "read")
        name = getattr(file, "name", "the snapshot")
    try:
        with zipfile.ZipFile(file) as archive:
            yield Reader(archive)
    except TeemError as error:
        raise TeemError(f"{name}: {error}") from None
    except SIGNS_OF_DAMAGE as error:
        raise TeemError(f"{name}: is not a teem snapshot, or is damaged ({error}); save it again") from None


def _check_binary(file: Any, method: str) -> None:
    if not hasattr(file, method) or hasattr(file, "encoding"):
        raise TeemError(f"expected a path, or a file opened in binary mode, not {file!r}")
