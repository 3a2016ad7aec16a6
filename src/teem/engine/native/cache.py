"""Where compiled code is kept, and telling users while they wait for it."""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs

from teem.version import __version__

PACKAGE = Path(__file__).parents[2]

_listeners: list[Callable[[], None]] = []


def cache_folder() -> Path:
    chosen = os.environ.get("TEEM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("teem", appauthor=False)) / f"kernels-{__version__}"


def source_files() -> list[Path]:
    return sorted(
        Path(folder, name) for folder, _, names in os.walk(PACKAGE) for name in names if name.endswith(".py")
    )


@functools.cache
def installation() -> str:
    """A digest that changes with any of teem's files, or with a frozen program's executable."""
    files = [Path(sys.executable)] if getattr(sys, "frozen", False) else source_files()
    stamps = [(stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, files)]
    return hashlib.sha256(repr((stamps, sys.version, str(PACKAGE))).encode()).hexdigest()[:32]


@contextlib.contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever something has to be compiled within the block."""
    _listeners.append(announce)
    try:
        yield
    finally:
        _listeners.remove(announce)


def announce_compiling() -> None:
    for announce in _listeners.copy():
        announce()
