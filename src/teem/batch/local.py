"""Running a job on this machine's cores. Nothing listens on any port."""

import contextlib
import functools
import math
import os
import queue
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from teem.batch.job import Job, Outcome, Run
from teem.batch.worker_pool import WorkerPool
from teem.errors import TeemError

Event = tuple[int, Outcome | int]
"""A run's place in the list, and its outcome or else the steps that it has done."""

# A wait without end can't be interrupted on Windows.
POLL_INTERVAL_S = 0.5
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, _CONTAINER_LIMIT.read_text(encoding="ascii").split())
        cores = min(cores, math.ceil(quota / period))
    return cores


class LocalExecutor:
    def __init__(self, workers: int | None, threads: int | None, runs: int) -> None:
        cores = usable_cores()
        self._workers = min(workers or max(cores // (threads or 1), 1), runs)
        self.threads = threads or (1 if workers else cores // self._workers)
        self._pool = WorkerPool(self.threads)
        self._pool.start(min(self._workers, cores))

    def events(self, job: Job, runs: Sequence[Run]) -> Generator[Event, None, None]:
        try:
            self._pool.load_job(job)
        except OSError as error:
            raise TeemError(
                f"the scene's files can't be copied for the workers ({error}); make room, or set TMPDIR"
            ) from None
        inbox: queue.SimpleQueue[tuple[int, Future[Outcome] | int]] = queue.SimpleQueue()

        def tell(index: int, what: Future[Outcome] | int) -> None:
            inbox.put((index, what))

        threads = ThreadPoolExecutor(self._workers)
        try:
            for index, run in enumerate(runs):
                own = functools.partial(tell, index)
                threads.submit(self._pool.run, run, own).add_done_callback(own)
            left = len(runs)
            while left:
                with contextlib.suppress(queue.Empty):
                    index, what = inbox.get(timeout=POLL_INTERVAL_S)
                    left -= isinstance(what, Future)
                    yield index, what.result() if isinstance(what, Future) else what
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        self._pool.close()
