"""Running a job on this machine's cores. Nothing listens on any port."""

import contextlib
import functools
import math
import os
import queue
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from teem.batch.crew import Crew
from teem.batch.job import Job, Outcome, Run
from teem.errors import TeemError

Event = tuple[int, Outcome | int]
"""A run's place in the list, and its outcome or else the steps that it has done."""

# A wait without end can't be interrupted on Windows.
PATIENCE_S = 0.5
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, _CONTAINER_LIMIT.read_text(encoding="ascii").split())
        cores = min(cores, math.ceil(quota / period))
    return cores


class LocalPool:
    def __init__(self, workers: int | None, threads: int | None, runs: int) -> None:
        cores = usable_cores()
        self._workers = min(workers or max(cores // (threads or 1), 1), runs)
        self.threads = threads or (1 if workers else cores // self._workers)
        self._crew = Crew(self.threads)
        self._crew.start(min(self._workers, cores))

    def events(self, job: Job, runs: Sequence[Run]) -> Generator[Event, None, None]:
        try:
            self._crew.take(job)
        except OSError as error:
            raise TeemError(
                f"the scene's files can't be copied for the workers ({error}); make room, or set TMPDIR"
            ) from None
        news: queue.SimpleQueue[tuple[int, Future[Outcome] | int]] = queue.SimpleQueue()

        def tell(index: int, what: Future[Outcome] | int) -> None:
            news.put((index, what))

        threads = ThreadPoolExecutor(self._workers)
        try:
            for index, run in enumerate(runs):
                own = functools.partial(tell, index)
                threads.submit(self._crew.run, run, own).add_done_callback(own)
            left = len(runs)
            while left:
                with contextlib.suppress(queue.Empty):
                    index, what = news.get(timeout=PATIENCE_S)
                    left -= isinstance(what, Future)
                    yield index, what.result() if isinstance(what, Future) else what
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        self._crew.close()
