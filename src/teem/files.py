"""Finding input files, and writing outputs that appear whole or not at all."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from teem.errors import TeemError

PathLike = str | os.PathLike[str]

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
    try:
        for spelling in (typed, typed.replace("\\", "/")):
            path = (folder or Path()) / Path(spelling).expanduser()
            if path.is_file():
                return path
        fault = "this is a folder, not a file" if path.is_dir() else "no such file"
    except (OSError, RuntimeError) as error:
        fault = f"can't be opened ({error})"
    raise TeemError(f"{path}: {fault}; check the path")


@contextlib.contextmanager
def whole_output(file: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `file` only if the block succeeds."""
    path = Path(file)
    if path.is_dir():
        raise TeemError(f"{path}: this is a folder; name a file to write")
    draft = path.with_name(f".teem-{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise TeemError(
            f"{path}: can't be written ({error.strerror or error}); check the folder and its free space"
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
