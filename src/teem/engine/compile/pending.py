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
from teem.engine.compile.code_cache import cache_folder, is_cached

# A process takes about as long to start as two rules take to compile, and needs some 300 MB.
_RULES_PER_PROCESS, _MOST_PROCESSES = 5, 6
_WORKER_CODE = "import sys; from teem.engine.compile.pending import run_worker; run_worker(sys.argv[1])"

Name = tuple[str, str]
"""A kernel's module, and its name there."""

_kernels: dict[Name, Any] = {}
_waiting: dict[Name, tuple[Any, ...]] = {}
_lock = threading.RLock()


def register(kernel: Any) -> None:
    _kernels[_name_of(kernel)] = kernel


def postpone(kernel: Any, *arguments: Any) -> bool:
    """Queue a call whose code is neither loaded nor cached. Returns whether it was queued."""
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


def compile_all(processes: int) -> None:
    """Compile all that is queued, in at most this many processes."""
    if not _waiting:
        return
    with _lock:
        # The rules with the most arguments are the slowest to compile, so they go first.
        jobs = sorted(_waiting.copy().items(), key=lambda job: -len(str(job[1])))
        count = min(processes, len(jobs) // _RULES_PER_PROCESS, _MOST_PROCESSES) - 1
        if count > 0 and can_start_python():
            with contextlib.suppress(OSError), _workers(jobs, count) as claims:
                _work_through(jobs, claims)
        for name, signature in jobs:
            del _waiting[name]
            _kernels[name].compile(signature)


def run_worker(claims: str) -> None:
    """The main function of a worker process, which reads its jobs from stdin."""
    jobs = pickle.load(sys.stdin.buffer)
    for (module, _), _ in jobs:
        importlib.import_module(module)
    _work_through(jobs, Path(claims))


def _work_through(jobs: list[tuple[Name, tuple[Any, ...]]], claims: Path) -> None:
    """Compile each job that no other process has claimed. A claim is a folder in `claims`."""
    for number, (name, signature) in enumerate(jobs):
        with contextlib.suppress(FileExistsError):
            (claims / str(number)).mkdir()
            _kernels[name].compile(signature)


@contextlib.contextmanager
def _workers(jobs: list[tuple[Name, tuple[Any, ...]]], count: int) -> Iterator[Path]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        claims = stack.enter_context(tempfile.TemporaryDirectory(dir=cache_folder()))
        workers = []
        for _ in range(count):
            with tempfile.TemporaryFile(dir=claims) as job_file:
                pickle.dump(jobs, job_file)
                job_file.seek(0)
                worker = start_python(_WORKER_CODE, claims, stdin=job_file)
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        yield Path(claims)
        for worker in workers:
            worker.wait()


def _name_of(kernel: Any) -> Name:
    return kernel.py_func.__module__, kernel.py_func.__qualname__
