"""The files that a model names: materials, buffers and pictures. They are looked for on this machine only."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from teem.errors import TeemError
from teem.files import look_up
from teem.readers.model import MAX_FILE_BYTES
from teem.readers.picture import opened_picture
from teem.readers.texture import texture_from_image

MAX_TEXTURE_BYTES = 2**30


_MOST_FOLDERS = 32
# This matches a URL, or a Windows network share.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://|//", re.IGNORECASE)
_LARGE_FILE_POINTER = b"version https://git-lfs"


def read_whole(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TeemError(f"is larger than {MAX_FILE_BYTES >> 20:,} MiB; simplify it, or split it")
        data = path.read_bytes()
    except OSError as error:
        raise TeemError(f"can't be read ({error.strerror or error}); check its permissions") from None
    if data.startswith(_LARGE_FILE_POINTER):
        raise TeemError("is only a Git LFS pointer; run `git lfs pull`")
    return data


def find_companion(name: str, folder: Path) -> Path | None:
    """The file that a model in `folder` means, even if it was named on another machine or in another case."""
    return look_up(name, folder, lambda: _search(name, folder))


def _search(name: str, folder: Path) -> Path | None:
    for candidate in _candidates(name.replace("\\", "/"), folder):
        try:
            if candidate is not None and candidate.is_file():
                return candidate
        except (OSError, ValueError):
            continue
    return None


class Pictures:
    """One model's textures, each decoded once. One that can't be had is None, and is noted in `omissions`."""

    def __init__(self, omissions: list[str]) -> None:
        self._omissions = omissions
        self._decoded: dict[object, np.ndarray | None] = {}
        self._bytes = 0

    def from_file(self, path: Path | None, name: str) -> np.ndarray | None:
        if path is None:
            self._omit(f"the texture {name!r} is missing; put it beside the model")
            return None
        return self._once(path, path, name)

    def from_bytes(self, data: bytes | memoryview, name: str) -> np.ndarray | None:
        return self._once(name, io.BytesIO(data), name)

    def _once(self, key: object, source: Path | io.BytesIO, name: str) -> np.ndarray | None:
        if key not in self._decoded:
            self._decoded[key] = self._decode(source, name)
        return self._decoded[key]

    def _decode(self, source: Path | io.BytesIO, name: str) -> np.ndarray | None:
        if self._bytes >= MAX_TEXTURE_BYTES:
            self._omit(f"textures past the first {MAX_TEXTURE_BYTES >> 20:,} MiB are left out; shrink them")
            return None
        try:
            with opened_picture(source) as image:
                pixels = _with_alpha(image)
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError):
            self._omit(f"the texture {name!r} is not a readable picture; save it again as PNG or JPEG")
            return None
        self._bytes += pixels.nbytes
        return pixels

    def _omit(self, note: str) -> None:
        if note not in self._omissions:
            self._omissions.append(note)


def _with_alpha(image: Image.Image) -> np.ndarray:
    pixels = texture_from_image(image)
    if not image.has_transparency_data:
        return pixels
    alpha = np.asarray(image.convert("RGBA").getchannel("A").resize(pixels.shape[1::-1]))
    return pixels if alpha.min() == 255 else np.dstack([pixels, alpha])


def _candidates(name: str, folder: Path) -> Iterator[Path | None]:
    steps = [step for step in name.split("/") if step]
    if not _REMOTE.match(name):
        yield folder / name
    # The ends of the path are plain names, which can lead only down from the folder.
    plain = [step for step in steps if ":" not in step and step not in (".", "..")]
    for start in range(len(plain))[-_MOST_FOLDERS:]:
        yield _ignoring_case(folder, plain[start:])
    yield _ignoring_case(folder, ["textures", *plain[-1:]])


def _ignoring_case(folder: Path, steps: list[str]) -> Path | None:
    for step in steps:
        try:
            matches = [entry for entry in folder.iterdir() if entry.name.casefold() == step.casefold()]
        except OSError:
            return None
        if not matches:
            return None
        folder = min(matches, key=lambda entry: (entry.name != step, entry.name))
    return folder
