"""How teem calls Numba: the options, and a disk cache that notices every source change.

No `fastmath` flag is set. Strict IEEE arithmetic gives the same bits however LLVM inlines or
vectorizes a rule, which is what makes fresh and cached code, and any share-out of rows, agree.
"""

import contextlib
import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numba
import platformdirs
from numba.core import caching, event
from numba.core.runtime import rtsys

from teem.engine.compile.linking import HelperCompiler, KernelCompiler, register_helper
from teem.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counts, passing arrays costs nothing, and allocating is a compile error.
# So only rules may call an inline function that returns arrays: code that counts would free them twice.
# The NumPy error model divides by zero silently; Python's would be lost in a worker thread.
INLINE_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "pipeline_class": HelperCompiler,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}

KERNEL_EVENT = "teem:compile"
"""Lasts while a kernel is compiled for a GPU."""

_SOURCE_ROOT = Path(__file__).parents[3]
_TEEM_IMPORT = re.compile(rb"^from (teem[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def inline(function: Function) -> Function:
    """Let compiled code call `function`. It stays a plain Python function too."""
    register_helper(function, INLINE_OPTIONS)
    return function


def shared(function: Function) -> Function:
    """Like `inline`, for a long function with several callers, which should exist once."""
    register_helper(function, INLINE_OPTIONS | {"forceinline": False})
    return function


def compiled(function: Callable[..., Any], *, parallel: bool = False) -> Any:
    """Compile `function` at its first call, or load it from the disk cache. Only Python may call it."""
    dispatcher = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        parallel=parallel,
        no_cfunc_wrapper=True,
        pipeline_class=KernelCompiler,
    )
    dispatcher._cache = _CacheOnUse(function)
    return dispatcher


def is_cached(kernel: Any, signature: tuple[Any, ...]) -> bool:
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
    try:
        return _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    except OSError:
        # A program that was frozen without the sources has new ones when its executable changes.
        lacks_sources = getattr(sys, "frozen", False) and not (_SOURCE_ROOT / "teem" / "version.py").exists()
        return str(Path(sys.executable).stat().st_mtime_ns if lacks_sources else 0).encode()


@functools.cache
def _imports_of(module: str) -> list[str]:
    """What is imported from a package may be a module too."""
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


class _CacheOnUse:
    """Setting a cache up reads sources, and a run uses few of the functions that it imports."""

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


@contextlib.contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` for each function that has to be compiled within the block."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            announce()

        def on_end(self, _: Any) -> None:
            pass

    listener = Listener()
    with event.install_listener("numba:compile", listener), event.install_listener(KERNEL_EVENT, listener):
        yield
