"""The decorators by which teem compiles functions, and their options.

No `fastmath` flag is set. Strict IEEE arithmetic gives the same bits however LLVM inlines or
vectorizes a rule, which is what makes fresh and cached code, and any share-out of rows, agree.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.core import event

from teem.engine.compile.code_cache import LazyCache
from teem.engine.compile.linking import HelperCompiler, KernelCompiler, register_helper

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

_GPU_EVENT = "teem:compile"


def inline(function: Function) -> Function:
    """Let compiled code call `function`. It stays a plain Python function too."""
    register_helper(function, INLINE_OPTIONS)
    return function


def shared(function: Function) -> Function:
    """Let compiled code call `function`, without inlining it. This suits a long one with several callers."""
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
    dispatcher._cache = LazyCache(function)
    return dispatcher


def name_after(closure: Callable[..., Any], function: Callable[..., Any], role: str) -> None:
    """Name a closure after `function`, since Numba names symbols and cache files by qualified name."""
    closure.__module__ = function.__module__
    closure.__qualname__ = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}.{role}"


def compiling_for_gpu() -> contextlib.AbstractContextManager[None]:
    """Mark a block as compiling a GPU's kernel, so that `on_compile` hears of it."""
    return event.trigger_event(_GPU_EVENT)


@contextlib.contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` for each function that has to be compiled within the block."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            announce()

        def on_end(self, _: Any) -> None:
            pass

    listener = Listener()
    with event.install_listener("numba:compile", listener), event.install_listener(_GPU_EVENT, listener):
        yield
