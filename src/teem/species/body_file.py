"""Settings that name a body's file, and keep what it held, so that a snapshot needs no path."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import pydantic

from teem.errors import TeemError
from teem.files import existing_file, noting_inputs
from teem.settings import Settings

Stored = tuple[dict[str, Any], dict[str, np.ndarray]]
"""A header that JSON can hold, and named arrays."""


def file_name(path: str) -> str:
    """A path without its folders, whichever system wrote it."""
    return PureWindowsPath(path).name


def _absolute(file: Any) -> Any:
    """An absolute path, which holds when the program changes its folder."""
    if not isinstance(file, str | os.PathLike):
        return file
    return str(Path(os.path.expanduser(file)).absolute())  # noqa: PTH111 (Path's raises for an unknown user)


FilePath = Annotated[str, pydantic.BeforeValidator(_absolute)]


class Contents:
    """What a file held when it was read."""

    def __init__(self, value: Any, kind: type["BodyFile"]) -> None:
        self.value, self._kind = value, kind

    def to_stored(self) -> Stored:
        return self._kind._to_stored(self.value)

    @functools.cached_property
    def digest(self) -> str:
        header, arrays = self.to_stored()
        hashed = hashlib.blake2b(json.dumps(header).encode(), digest_size=16)
        for array in arrays.values():
            hashed.update(repr(array.shape).encode() + array.tobytes())
        return hashed.hexdigest()


class BodyFile(Settings):
    """`file` is an absolute path, or a bare name if the contents came from a snapshot or a bake."""

    file: FilePath
    _contents: Contents | None = pydantic.PrivateAttr(None)

    def changed(self, /, **changes: Any) -> Self:
        twin = super().changed(**changes)
        if changes.get("file", self.file) == self.file and (self._is_from_disk or "file" not in changes):
            twin = twin.model_copy(update={"file": self.file})
            twin._contents = self._contents
        return twin

    def __eq__(self, other: object) -> bool:
        """A file from a snapshot equals the one that was saved."""
        if not isinstance(other, BodyFile) or self._portable != other._portable:
            return False
        if self._is_from_disk and other._is_from_disk:
            return self.file == other.file
        ours, theirs = contents_of(self), contents_of(other)
        return ours is theirs or bool(ours and theirs and ours.digest == theirs.digest)

    def __hash__(self) -> int:
        return hash(self._portable)

    @property
    def _portable(self) -> tuple[Any, ...]:
        return tuple(file_name(value) if key == "file" else value for key, value in self)

    @property
    def _is_from_disk(self) -> bool:
        return os.path.isabs(self.file)  # noqa: PTH117 (this runs at each frame, and a Path is slow to make)

    def _value(self) -> Any:
        """A file that changes is read again, and one that has gone is remembered."""
        if self._contents is None or (self._is_from_disk and Path(self.file).is_file()):
            value = self._read(existing_file(self.file))
            if self._contents is None or value is not self._contents.value:
                self._contents = Contents(value, type(self))
        return self._contents.value

    def _read(self, path: Path) -> Any:
        raise NotImplementedError

    @staticmethod
    def _to_stored(value: Any, /) -> Stored:
        raise NotImplementedError

    @staticmethod
    def _from_stored(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Any:
        raise NotImplementedError


_AnyFile = TypeVar("_AnyFile", bound=BodyFile)


def holding(body_file: _AnyFile, value: Any, name: str) -> _AnyFile:
    """A copy that has these contents, and looks for no file."""
    twin = body_file.model_copy(update={"file": file_name(name)})
    twin._contents = Contents(value, type(body_file))
    return twin


def contents_of(body_file: BodyFile) -> Contents | None:
    """What the file holds now, or else what it last held. None if it has never been read."""
    with contextlib.suppress(TeemError):
        body_file._value()
    return body_file._contents


def files_of(body_file: BodyFile) -> set[Path]:
    with noting_inputs() as files:
        contents_of(body_file)
    return files
