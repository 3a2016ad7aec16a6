"""A disk cache for results that take long to make and never change, such as a built-in body's poses.

The files lie beside the compiled code and are trusted as it is. A damaged or unwritable cache only costs
time.
"""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np

from teem.engine.native.cache import cache_folder, installation
from teem.errors import TeemError
from teem.files import whole_output

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Every look and size that a user tries adds a file.
_MOST_FILES, _MOST_BYTES = 500, 512 * 2**20


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Cache a function's results on disk. They must follow from the `repr` of its arguments alone."""

    @functools.wraps(function)
    def fetch(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = repr(
            (installation(), np.__version__, function.__module__, function.__qualname__, arguments, named)
        )
        path = cache_folder() / "made" / hashlib.sha256(key.encode()).hexdigest()[:32]
        with contextlib.suppress(Exception):
            return pickle.loads(path.read_bytes())
        result = function(*arguments, **named)
        with contextlib.suppress(TeemError, OSError):
            with whole_output(path) as draft:
                draft.write_bytes(pickle.dumps(result, protocol=5))
            _evict_oldest(path.parent)
        return result

    return fetch


def _evict_oldest(folder: Path) -> None:
    room = _MOST_BYTES
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda each: -each[0].st_mtime)
    for number, (stat, path) in enumerate(files):
        room -= stat.st_size
        if room < 0 or number >= _MOST_FILES:
            path.unlink()
