"""A zip of one JSON document and NumPy arrays. It never holds code."""

import contextlib
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np

from teem.errors import TeemError
from teem.files import PathLike, existing_file, whole_output
from teem.readers.npz import SIGNS_OF_DAMAGE, Arrays, check_zip

_DOCUMENT = "world.json"
MOST_DOCUMENT_BYTES = 256 * 2**20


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

    def add_missing(self, other: zipfile.ZipFile) -> None:
        """Copy the members of another archive that this one lacks."""
        for name in sorted(set(other.namelist()) - set(self._archive.namelist())):
            self._archive.writestr(name, other.read(name))


class Reader:
    def __init__(self, archive: zipfile.ZipFile, prefix: str = "") -> None:
        self._archive, self._prefix = archive, prefix

    def document(self) -> dict[str, Any]:
        if _DOCUMENT not in self._archive.NameToInfo and self.has("frame_start"):
            raise TeemError("is a bake, not a snapshot; open it with teem.play")
        size = self._archive.getinfo(_DOCUMENT).file_size
        if size > MOST_DOCUMENT_BYTES:
            raise TeemError(f"its {_DOCUMENT} is over {MOST_DOCUMENT_BYTES >> 20} MiB; save a smaller world")
        with self._archive.open(_DOCUMENT) as member:
            return json.loads(member.read(size))

    def has(self, name: str) -> bool:
        return self._prefix + name in Arrays(self._archive)

    def array(self, name: str) -> np.ndarray:
        return Arrays(self._archive)[self._prefix + name]

    def arrays(self, folder: str, names: Iterable[str]) -> dict[str, np.ndarray]:
        return {name: self.array(f"{folder}/{name}") for name in names}


@contextlib.contextmanager
def output(file: PathLike | BinaryIO) -> Iterator[BinaryIO]:
    if isinstance(file, str | os.PathLike):
        with whole_output(file) as draft, draft.open("wb") as stream:
            yield stream
    else:
        _check_binary(file, "write")
        yield file


@contextlib.contextmanager
def writing(file: PathLike | BinaryIO) -> Iterator[Writer]:
    with output(file) as stream, zipfile.ZipFile(stream, "w") as archive:
        yield Writer(archive)


@contextlib.contextmanager
def opened(file: PathLike | BinaryIO) -> Iterator[BinaryIO]:
    """Whatever goes wrong in the block is put down to the file, by name."""
    with contextlib.ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(existing_file(file).open("rb"))
        _check_binary(file, "read")
        name = getattr(file, "name", "the snapshot")
        try:
            yield file
        except TeemError as error:
            raise TeemError(f"{name}: {error}") from None
        except SIGNS_OF_DAMAGE as error:
            raise TeemError(
                f"{name}: is not a teem snapshot, or is damaged ({error}); save it again"
            ) from None


@contextlib.contextmanager
def reading(file: PathLike | BinaryIO) -> Iterator[Reader]:
    with opened(file) as stream, zipfile.ZipFile(stream) as archive:
        check_zip(archive)
        yield Reader(archive)


def _check_binary(file: Any, method: str) -> None:
    if not hasattr(file, method) or hasattr(file, "encoding"):
        raise TeemError(f"expected a path, or a file opened in binary mode, not {file!r}")
