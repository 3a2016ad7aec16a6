"""Finding input files, and writing outputs that appear whole or not at all and never replace an input."""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import ParamSpec, TypeVar

from teem.drafts import draft_folder
from teem.errors import TeemError

PathLike = str | os.PathLike[str]
Finder = Callable[[str, Path | None, Callable[[], Path | None]], Path | None]
"""A function of a file's name, its starting folder and the usual search, which returns the file or None."""

_finder: ContextVar[Finder | None] = ContextVar("finder", default=None)
_inputs: ContextVar[tuple[set[Path], ...]] = ContextVar("inputs", default=())

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def plain_cell(text: str) -> str:
    """Text that stays text in a spreadsheet."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def without_folders(message: str) -> str:
    """A message for a stored file, with only the names of the files that it quotes."""
    return re.sub(r"""(?<=['"])[^'"]*[/\\]""", "", message)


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
    """Find an input file. All are found here, so that a scene's files can be listed and taken elsewhere."""
    finder = current_finder()
    found = finder(name, folder, search) if finder else search()
    note_inputs([found.absolute()] if found else [])
    return found


def note_inputs(files: Iterable[Path]) -> None:
    for file in files:
        for noted in _inputs.get():
            noted.add(file)


@contextlib.contextmanager
def noting_inputs(files: Iterable[Path] = ()) -> Iterator[set[Path]]:
    """Yield `files`, to which each one that the block looks up is added. No output of it may replace them."""
    token = _inputs.set((*_inputs.get(), noted := set(files)))
    try:
        yield noted
    finally:
        _inputs.reset(token)


def keeps_sources(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Have a function's result, or else its `self`, remember the files that it read and its arguments'."""

    @functools.wraps(function)
    def noting(*given: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with noting_inputs() as files:
            made = function(*given, **keywords)
        holder = given[0] if made is None else made
        vars(holder)["_sources"] = files | sources_of(holder, *given, *keywords.values())
        return made

    return noting


def sources_of(*things: object) -> set[Path]:
    return set().union(*(getattr(thing, "_sources", ()) for thing in things))


def current_finder() -> Finder | None:
    """The finder in force. Caches of what files hold must key on it, so that it is asked for companions."""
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


def check_replaceable(file: PathLike, is_ours: Callable[[Path], bool] | None = None) -> None:
    """Refuse an output that is an input, by whatever name.

    A file that the user didn't name takes `is_ours`, which tells whether teem wrote the one that is there.
    """
    path = Path(file)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises in a folder that can't be entered)
        raise TeemError(f"{path}: this is a folder; name a file to write")
    if not os.path.exists(path):  # noqa: PTH110
        return
    for source in set[Path]().union(*_inputs.get()):
        with contextlib.suppress(OSError):
            if path.samefile(source):
                raise TeemError(
                    f"{path}: would replace the input {source}; choose another name for the output"
                )
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if is_ours is None or is_ours(path):
            return
    raise TeemError(f"{path}: would be replaced, but teem didn't write it; move it, or name another output")


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a folder for drafts beside an output, to which the block's OSErrors are put down."""
    try:
        with draft_folder(path.parent) as folder:
            yield folder
    except OSError as error:
        raise unwritable(path, error) from error


@contextlib.contextmanager
def whole_output(file: PathLike, is_ours: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `file` only if the block succeeds."""
    path = Path(file)
    check_replaceable(path, is_ours)
    with drafting(path) as folder:
        draft = folder / f"draft{path.suffix}"
        draft.touch()
        yield draft
        check_replaceable(path, is_ours)  # The block may have read more.
        draft.replace(path)
