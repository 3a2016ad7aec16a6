"""Folders for unfinished outputs. One whose writer was killed is removed by the next writer beside it."""

import contextlib
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_PREFIX = ".teem-"
_LOCK = "lock"
REPLACED = "replaced"
"""The subfolder where an old output waits while the new one takes its place."""


@contextlib.contextmanager
def draft_folder(parent: Path, mode: int = 0o777) -> Iterator[Path]:
    """Yield a new folder within `parent`, which goes when the block ends."""
    parent.mkdir(parents=True, exist_ok=True)
    for each in parent.glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError):
            _remove_if_abandoned(each.parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(6)}"
    folder.mkdir(mode)
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            # The byte says that the lock was taken, which some network disks don't allow.
            with contextlib.suppress(OSError):
                take_lock(lock)
                lock.write(b"1")
            yield folder
    finally:
        _remove(folder)


def take_lock(lock: IO[bytes]) -> None:
    """Lock a file until it is closed or this process dies. Raises OSError if another has the lock."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_if_abandoned(folder: Path) -> None:
    if not folder.is_symlink() and (folder / _LOCK).stat().st_size:
        with (folder / _LOCK).open("r+b") as lock:
            take_lock(lock)
        _remove(folder)


def _remove(folder: Path) -> None:
    for old in list((folder / REPLACED).glob("*")):
        if not (folder.parent / old.name).exists():
            old.rename(folder.parent / old.name)
    shutil.rmtree(folder, ignore_errors=True)
