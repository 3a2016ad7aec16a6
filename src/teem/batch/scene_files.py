"""A scene's files, taken along to workers that don't share its disk.

While the scene loads here, each search for a file is noted with its answer. A worker gives the same
answers from its copies. So absolute paths, `..`, links and odd spellings need no rules of their own.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from teem.errors import TeemError

MOST_BYTES = 4 * 2**30

_SCENE_FOLDER = "scene"


@dataclass(frozen=True)
class Manifest:
    """The files that a job takes along. Paths are text, since a worker may have another kind."""

    folder: str
    """The scene's folder."""
    files: list[tuple[str, str, str]]
    """Each file's path, folder and name."""
    answers: dict[tuple[str, str | None], int]
    """The file that a name means, from a folder."""

    def place(self, number: int, root: Path) -> Path:
        return root / str(number) / self.files[number][2]


class Recorder:
    """A `Finder` that notes what the usual search finds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers: dict[Path, int] = {}
        self._answers: dict[tuple[str, str | None], int] = {}

    def __call__(self, name: str, folder: Path | None, search: Callable[[], Path | None]) -> Path | None:
        if path := search():
            number = self._numbers.setdefault(path.absolute(), len(self._numbers))
            self._answers[name, str(folder.absolute()) if folder else None] = number
        return path

    def packed(self) -> tuple[Manifest, list[bytes]]:
        try:
            if (size := sum(path.stat().st_size for path in self._numbers)) > MOST_BYTES:
                raise TeemError(
                    f"the scene's files have {size / 2**30:.1f} GiB, and a job takes at most "
                    f"{MOST_BYTES >> 30}; shrink them, or vary fewer at a time"
                )
            contents = [path.read_bytes() for path in self._numbers]
        except OSError as error:
            raise TeemError(f"{error.filename}: can't be read ({error.strerror}); check it") from None
        files = [(str(path), str(path.parent), path.name) for path in self._numbers]
        return Manifest(str(self._folder.absolute()), files, self._answers), contents


class Replayer:
    """A `Finder` that knows only the copies under `root`, whatever else the worker's disk holds."""

    def __init__(self, manifest: Manifest, root: Path) -> None:
        self._manifest = manifest
        self.folder = root / _SCENE_FOLDER
        self._copies = [manifest.place(number, root) for number in range(len(manifest.files))]
        self._original_folders = {
            copy.parent: home for copy, (_, home, _) in zip(self._copies, manifest.files, strict=True)
        }
        self._original_folders[self.folder] = manifest.folder

    def __call__(self, name: str, folder: Path | None, search: Callable[[], Path | None]) -> Path | None:
        if Path(name) in self._copies:
            return Path(name)
        number = self._manifest.answers.get(
            (name, self._original_folders.get(folder, "") if folder else None)
        )
        return None if number is None else self._copies[number]

    def with_original_paths(self, message: str) -> str:
        """The message with the user's own paths in place of the copies'."""
        for copy, (path, _, _) in zip(self._copies, self._manifest.files, strict=True):
            message = message.replace(str(copy), path)
        return message


def digests(manifest: Manifest, contents: list[bytes]) -> list[tuple[str, str]]:
    """Each file's name and digest, which stay the same when the folder moves."""
    names = (name for _, _, name in manifest.files)
    return sorted(
        (name, hashlib.sha256(data).hexdigest()) for name, data in zip(names, contents, strict=True)
    )
