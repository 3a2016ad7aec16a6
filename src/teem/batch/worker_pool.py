"""The processes that do one job's runs on one machine, be it this one or a cluster's.

A job has processes of its own. So a run that crashes takes nothing else down, two jobs' behaviors can't be
mixed up, a Dask worker's threads don't wait for each other, and each library keeps to its share of cores.

No library's pool serves. When one process dies, those of concurrent.futures and loky fail every run that is
waiting, and multiprocessing's hangs. Those of Python itself also run the user's script again in each one.
"""

import contextlib
import dataclasses
import pickle
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any, Self

from teem.batch.job import Job, Outcome, Report, Run
from teem.batch.worker import GREETING
from teem.children import can_start_python, start_python
from teem.drafts import draft_folder
from teem.errors import TeemError

_SERVE = "import sys; from teem.batch.worker import serve; serve(sys.argv[1])"
# A process that was ended from outside, perhaps for want of memory, deserves another go.
_ATTEMPTS = 2
# The sums of these libraries depend on the number of threads, and a row must not.
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class _Worker:
    def __init__(self, folder: Path, threads: int) -> None:
        limits = dict.fromkeys(_ONE_THREAD, 1) | {"NUMBA_NUM_THREADS": threads, "OMP_NUM_THREADS": threads}
        limits["LP_NUM_THREADS"] = threads if threads > 1 else 0  # Mesa's, besides the caller's own
        settings = {name: str(limit) for name, limit in limits.items()}
        self._process: Any = start_python(
            _SERVE,
            str(folder),
            environment=settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None,
        )
        self._has_job = False

    def run(self, job: Job, run: Run, report: Report) -> Outcome:
        answers = self._process.stdout
        for request in (run,) if self._has_job else (job, run):
            pickle.dump(pickle.dumps(request), self._process.stdin)
        self._process.stdin.flush()
        # Python's own start may have printed something.
        while not self._has_job and (line := answers.readline()):
            self._has_job = line.endswith(GREETING)
        while not isinstance(answer := pickle.load(answers), Outcome):
            report(answer)
        return answer

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> int:
        """End it, and return its exit status."""
        self.kill()
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                pipe.close()
        return int(self._process.returncode)


class WorkerPool:
    """Any number of threads may call `run`, and each gets a process."""

    def __init__(self, threads: int, scratch: str | None = None) -> None:
        if not can_start_python():
            raise TeemError(
                "sweeps and datasets can't run in a frozen or embedding program; run them with Python"
            )
        self._threads = threads
        self._scratch = contextlib.ExitStack()
        parent = Path(scratch or tempfile.gettempdir()).absolute()
        self._folder = self._scratch.enter_context(draft_folder(parent, mode=0o700))
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self, count: int) -> None:
        """Start processes before the job is ready, to save time."""
        self._idle += [_Worker(self._folder, self._threads) for _ in range(count)]

    def load_job(self, job: Job) -> None:
        for place, data in job.files.items():
            (self._folder / place).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / place).write_bytes(data)
        self._job = dataclasses.replace(job, files={})

    def run(self, run: Run, report: Report) -> Outcome:
        status = None
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._is_closed:
                    break
                worker = self._idle.pop() if self._idle else _Worker(self._folder, self._threads)
                self._busy.add(worker)
            try:
                outcome = worker.run(self._job, run, report)
            except (EOFError, OSError, pickle.UnpicklingError):
                outcome = None
            with self._lock:
                self._busy.remove(worker)
                if outcome is not None and not self._is_closed:
                    self._idle.append(worker)
                    return outcome
            status = worker.close()
        return Outcome(error=f"its process died, with status {status}; it crashed, or ran out of memory")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()
        self._scratch.close()
