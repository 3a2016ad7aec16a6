"""Writing a folder that appears whole or not at all, and never costs the user a file of their own."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from teem.drafts import REPLACED
from teem.errors import TeemError
from teem.files import check_replaceable, drafting, unwritable

LIST = "teem-files.txt"
_LIST_HEADING = "# teem wrote these files, and the next bake replaces them. It keeps all others."
_LEFT_BY_DESKTOPS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@contextlib.contextmanager
def whole_folder(given: Path) -> Iterator[Path]:
    """Yield an empty draft for files, which takes the folder's place only if the block succeeds."""
    path = given.resolve()  # so that a link to a folder stays one
    try:
        _check_inputs(path, given)
    except OSError as error:
        raise unwritable(given, error) from error
    with drafting(path) as folder:
        draft = folder / "draft"
        draft.mkdir()
        yield draft
        names = sorted(each.name for each in draft.iterdir())
        (draft / LIST).write_text("\n".join([_LIST_HEADING, *names, ""]), encoding="utf-8")
        _check_inputs(path, given)
        _carry_over(path, draft, given)
        if path.exists():
            (folder / REPLACED).mkdir()
            path.rename(folder / REPLACED / path.name)
        draft.rename(path)


def _check_inputs(path: Path, given: Path) -> None:
    for name in _written_before(path, given):
        if (given / name).is_file():
            check_replaceable(given / name)


def _written_before(path: Path, given: Path) -> set[str]:
    if not path.exists():
        return set()
    if not path.is_dir():
        raise TeemError(f"{given}: this is a file, and the output is a folder; choose another name")
    if (path / LIST).is_file():
        return {LIST, *(path / LIST).read_text(encoding="utf-8-sig", errors="replace").splitlines()}
    if {each.name for each in path.iterdir()} - _LEFT_BY_DESKTOPS:
        raise TeemError(f"{given}: this folder has files that teem didn't write; choose another name")
    return set()


def _carry_over(path: Path, draft: Path, given: Path) -> None:
    """The user's own files, as links where the disk allows, so the old folder is whole until it goes."""
    ours = _written_before(path, given)
    if path.exists():
        for each in sorted(path.iterdir()):
            is_folder = each.is_dir() and not each.is_symlink()
            if each.name in ours and not is_folder:
                continue
            if (draft / each.name).exists():
                raise TeemError(
                    f"{given}: your own {each.name} has the name of a file that teem writes; rename it"
                )
            if is_folder:
                shutil.copytree(each, draft / each.name, symlinks=True, copy_function=_link)
            else:
                _link(each, draft / each.name)


def _link(source: Path | str, target: Path | str) -> None:
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, target, follow_symlinks=False)
