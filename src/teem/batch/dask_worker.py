"""What a Dask worker does: hand each run to the job's pool of processes on its machine."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from teem.batch.job import Job, Outcome, Run
from teem.batch.worker_pool import WorkerPool

# A pool closes by itself when it has had no work for so long, in case its client has died.
_IDLE_S = 30.0
_REPORT_INTERVAL_S = 1.0


@dataclass
class _SharedPool:
    pool: WorkerPool
    runs: int = 0
    timer: threading.Timer | None = None


_pools: dict[str, _SharedPool] = {}
_lock = threading.Lock()


def hold(job: Job) -> Job:
    """As a task's result, a job reaches each worker once, and is made again if all that had it die."""
    return job


def run_in_pool(job: Job, index: int, run: Run) -> Outcome:
    from distributed import get_worker

    worker, last = get_worker(), time.monotonic()

    def report(steps: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _REPORT_INTERVAL_S:
            last = time.monotonic()
            worker.log_event(topic(job), [index, steps])

    with _lock:
        if job.key not in _pools:
            pool = WorkerPool(job.threads, worker.local_directory)
            pool.load_job(job)
            _pools[job.key] = _SharedPool(pool)
        shared = _pools[job.key]
        shared.runs += 1
        if shared.timer:
            shared.timer.cancel()
    try:
        return shared.pool.run(run, report)
    finally:
        with _lock:
            shared.runs -= 1
            if not shared.runs:
                shared.timer = threading.Timer(_IDLE_S, close_pool, [job.key], {"only_if_idle": True})
                shared.timer.daemon = True
                shared.timer.start()


def close_pool(key: str, *, only_if_idle: bool = False) -> None:
    with _lock:
        if key in _pools and not (only_if_idle and _pools[key].runs):
            _pools.pop(key).pool.close()


def topic(job: Job) -> str:
    return f"teem-{job.key}"


def call(task: Callable[[Job], Outcome], job: Job) -> Outcome:
    return task(job)
