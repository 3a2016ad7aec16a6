"""Rules that are bound but not yet compiled. They wait until one must run, and several processes share them.

Numba compiles one function at a time in a process. The other processes only fill the disk cache, so whatever
goes wrong with them costs nothing but time.
"""

import contextlib
import importlib
import pickle
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from teem.children import can_start_python, start_python
from teem.engine.compile.compiler import cache_folder, is_cached

# A process takes about as long to start as two rules to compile, and some 300 MB.
_RULES_FOR_EACH, _MOST_PROCESSES = 5, 6
_HELP = "import sys; from teem.engine.compile.pending import help_with; help_with(sys.argv[1])"

Name = tuple[str, str]
"""A kernel's module, and its name there."""

_kernels: dict[Name, Any] = {}
_waiting: dict[Name, tuple[Any, ...]] = {}
_lock = threading.RLock()


def register(kernel: Any) -> None:
    _kernels[_name_of(kernel)] = kernel


def postpone(kernel: Any, *arguments: Any) -> bool:
    """Note a call that would have to be compiled, and say whether it is one."""
    if kernel.overloads:
        return False
    signature = tuple(map(kernel.typeof_pyval, arguments))
    if is_cached(kernel, signature):
        kernel.compile(signature)
        return False
    _waiting.setdefault(_name_of(kernel), signature)
    return True


def is_waiting(kernel: Any) -> bool:
    return _name_of(kernel) in _waiting


def clear(processes: int) -> None:
    if not _waiting:
        return
    with _lock:
        # Those that take the most are the slowest, and go first.
        jobs = sorted(_waiting.copy().items(), key=lambda job: -len(str(job[1])))
        helpers = min(processes, len(jobs) // _RULES_FOR_EACH, _MOST_PROCESSES) - 1
        if helpers > 0 and can_start_python():
            with contextlib.suppress(OSError), _helped(jobs, helpers) as claims:
                _work_through(jobs, claims)
        for name, signature in jobs:
            del _waiting[name]
            _kernels[name].compile(signature)


def help_with(claims: str) -> None:
    """What another process does. It is told the jobs by the one that started it."""
    jobs = pickle.load(sys.stdin.buffer)
    for (module, _), _ in jobs:
        importlib.import_module(module)
    _work_through(jobs, Path(claims))


def _work_through(jobs: list[tuple[Name, tuple[Any, ...]]], claims: Path) -> None:
    for number, (name, signature) in enumerate(jobs):
        with contextlib.suppress(FileExistsError):
            (claims / str(number)).mkdir()
            _kernels[name].compile(signature)


@contextlib.contextmanager
def _helped(jobs: list[tuple[Name, tuple[Any, ...]]], count: int) -> Iterator[Path]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        claims = stack.enter_context(tempfile.TemporaryDirectory(dir=cache_folder()))
        helpers = []
        for _ in range(count):
            with tempfile.TemporaryFile(dir=claims) as orders:
                pickle.dump(jobs, orders)
                orders.seek(0)
                helper = start_python(_HELP, claims, stdin=orders)
            helpers.append(stack.enter_context(helper))
            stack.callback(helper.kill)
        yield Path(claims)
        for helper in helpers:
            helper.wait()


def _name_of(kernel: Any) -> Name:
    return kernel.py_func.__module__, kernel.py_func.__qualname__
