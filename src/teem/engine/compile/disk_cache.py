"""Keeping on disk what takes long to make and is always the same, such as a built-in body's poses.

It lies beside the compiled code and is trusted as that is. A damaged or unwritable cache only costs time.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np

from teem.engine.compile.compiler import cache_folder
from teem.errors import TeemError
from teem.files import whole_output

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")

# Every look and size that a user tries adds a file.
_MOST_FILES, _MOST_BYTES = 500, 512 * 2**20


def kept(make: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """For a function whose result follows from the `repr` of its arguments alone."""

    @functools.wraps(make)
    def fetch(*arguments: Arguments.args, **named: Arguments.kwargs) -> Made:
        key = repr((_installation(), make.__module__, make.__qualname__, arguments, named))
        path = cache_folder() / "made" / hashlib.sha256(key.encode()).hexdigest()[:32]
        with contextlib.suppress(Exception):
            return pickle.loads(path.read_bytes())
        made = make(*arguments, **named)
        with contextlib.suppress(TeemError, OSError):
            with whole_output(path) as draft:
                draft.write_bytes(pickle.dumps(made, protocol=5))
            _forget_the_oldest(path.parent)
        return made

    return fetch


@functools.cache
def _installation() -> str:
    """Changes with any of teem's files. A frozen program's change with its executable."""
    if getattr(sys, "frozen", False):
        files = [sys.executable]
    else:
        folders = os.walk(Path(__file__).parents[2])
        files = [f"{folder}/{name}" for folder, _, names in folders for name in names if name.endswith(".py")]
    stamps = sorted((stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, files))
    return hashlib.sha256(repr((stamps, np.__version__)).encode()).hexdigest()


def _forget_the_oldest(folder: Path) -> None:
    room = _MOST_BYTES
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda each: -each[0].st_mtime)
    for number, (stat, path) in enumerate(files):
        room -= stat.st_size
        if room < 0 or number >= _MOST_FILES:
            path.unlink()
