"""The disk cache of machine code, whose key changes with any source that a function depends on."""

import contextlib
import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numba
import platformdirs
from numba.core import caching
from numba.core.runtime import rtsys

from teem.version import __version__

_SOURCE_ROOT = Path(__file__).parents[3]
_TEEM_IMPORT = re.compile(rb"^from (teem[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def is_cached(kernel: Any, signature: tuple[Any, ...]) -> bool:
    """Whether the cache has a compiled function's machine code for this signature."""
    cache = kernel._cache
    try:
        return cache._index_key(signature, kernel.targetctx.codegen()) in cache._cache_file._load_index()
    except Exception:
        return False


def cache_folder() -> Path:
    chosen = os.environ.get("TEEM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("teem", appauthor=False)) / f"kernels-{__version__}"


@functools.cache
def _source(module: str) -> bytes:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    try:
        return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    except OSError:
        # A program that was frozen without the sources has new ones when its executable changes.
        lacks_sources = getattr(sys, "frozen", False) and not (_SOURCE_ROOT / "teem" / "version.py").exists()
        return str(Path(sys.executable).stat().st_mtime_ns if lacks_sources else 0).encode()


@functools.cache
def _imports_of(module: str) -> list[str]:
    """The modules of teem that `module` imports. A name imported from a package may be a module too."""
    found = []
    for source, names in _TEEM_IMPORT.findall(_source(module)):
        parent = source.decode()
        found.append(parent)
        if _SOURCE_ROOT.joinpath(*parent.split(".")).is_dir():
            found += [f"{parent}.{name}" for name in re.findall(r"\w+", names.decode())]
    return found


@functools.cache
def source_digest(module: str) -> str:
    """A digest of a module and all of teem that it imports. Numba by itself watches only one file."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += _imports_of(name)
    sources = b"".join(_source(name) for name in sorted(found))
    return hashlib.sha256(sources + numba.__version__.encode()).hexdigest()[:16]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._digest = source_digest(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return self._digest


class _CacheFormat(caching.CompileResultCacheImpl):
    _locator_classes: ClassVar = [_Locator]


class _Cache(caching.FunctionCache):
    """A cache that is never a reason to fail: a damaged or unwritable one only costs time."""

    _impl_class = _CacheFormat

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own way first imports all of its compiler, which loading doesn't need.
            rtsys.initialize(context)
            result = self._load_overload(signature, context)
            # Two processes that save different signatures at once can pick the same file.
            return result if result is None or tuple(result.signature.args) == tuple(signature) else None
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)


class LazyCache:
    """A function's cache, set up at first use: that reads sources, and a run calls few of its functions."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _cache(self) -> Any:
        try:
            return _Cache(self._function)
        except OSError:
            return caching.NullCache()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)
