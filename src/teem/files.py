"""Finding input files, and writing outputs that appear whole or not at all."""

import contextlib
import os
import secrets
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path

from teem.errors import TeemError

PathLike = str | os.PathLike[str]
Finder = Callable[[str, Path | None, Callable[[], Path | None]], Path | None]
"""Takes a file's name, the folder that it starts at and the usual search, and returns the file or None."""

_finder: ContextVar[Finder | None] = ContextVar("finder", default=None)

# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def plain_cell(text: str) -> str:
    """Text that stays text in a spreadsheet."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def existing_file(file: PathLike, folder: Path | None = None) -> Path:
    """The path of an input file. A relative one starts at `folder`, and backslashes work everywhere."""
    if not isinstance(file, str | os.PathLike):
        raise TeemError(f"expected the path of a file, not {file!r}")
    typed = os.fspath(file)
    path = Path(typed)

    def search() -> Path | None:
        nonlocal path
        for spelling in (typed, typed.replace("\\", "/")):
            path = (folder or Path()) / Path(spelling).expanduser()
            if path.is_file():
                return path
        return None

    try:
        if found := look_up(typed, folder, search):
            return found
        fault = "this is a folder, not a file" if path.is_dir() else "no such file"
    except (OSError, RuntimeError) as error:
        fault = f"can't be opened ({error})"
    raise TeemError(f"{path}: {fault}; check the path")


def look_up(name: str, folder: Path | None, search: Callable[[], Path | None]) -> Path | None:
    """Every input file is found through here, so that a scene's files can be listed and taken elsewhere."""
    finder = current_finder()
    return finder(name, folder, search) if finder else search()


def current_finder() -> Finder | None:
    """Part of the key of any cache of what files hold, so that each finder is asked for their companions."""
    return _finder.get()


@contextlib.contextmanager
def finding_files(finder: Finder) -> Iterator[None]:
    token = _finder.set(finder)
    try:
        yield
    finally:
        _finder.reset(token)


def unwritable(path: Path, error: OSError) -> TeemError:
    cure = "check the folder and its free space"
    if isinstance(error, PermissionError) and error.filename2:
        # Windows replaces no file that a spreadsheet, a player or teem's own viewer has open.
        cure = "close any program that has it open, or check the folder"
    return TeemError(f"{path}: can't be written ({error.strerror or error}); {cure}")


@contextlib.contextmanager
def whole_output(file: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `file` only if the block succeeds."""
    path = Path(file)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises in a folder that can't be entered)
        raise TeemError(f"{path}: this is a folder; name a file to write")
    draft = path.with_name(f".teem-{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
