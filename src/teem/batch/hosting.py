"""What a Dask worker does: hand each run to the job's crew on its machine."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from teem.batch.crew import Crew
from teem.batch.job import Job, Outcome, Run

# A crew goes by itself when it has had no work for so long, in case its client has died.
_IDLE_S = 30.0
_REPORT_INTERVAL_S = 1.0


@dataclass
class _Hosted:
    crew: Crew
    runs: int = 0
    timer: threading.Timer | None = None


_hosted: dict[str, _Hosted] = {}
_lock = threading.Lock()


def hold(job: Job) -> Job:
    """As a task's result, a job reaches each worker once, and is made again if all that had it die."""
    return job


def host(job: Job, index: int, run: Run) -> Outcome:
    from distributed import get_worker

    worker, last = get_worker(), time.monotonic()

    def report(steps: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _REPORT_INTERVAL_S:
            last = time.monotonic()
            worker.log_event(topic(job), [index, steps])

    with _lock:
        if job.key not in _hosted:
            crew = Crew(job.threads, worker.local_directory)
            crew.take(job)
            _hosted[job.key] = _Hosted(crew)
        hosted = _hosted[job.key]
        hosted.runs += 1
        if hosted.timer:
            hosted.timer.cancel()
    try:
        return hosted.crew.run(run, report)
    finally:
        with _lock:
            hosted.runs -= 1
            if not hosted.runs:
                hosted.timer = threading.Timer(_IDLE_S, dismiss, [job.key], {"only_if_idle": True})
                hosted.timer.daemon = True
                hosted.timer.start()


def dismiss(key: str, *, only_if_idle: bool = False) -> None:
    with _lock:
        if key in _hosted and not (only_if_idle and _hosted[key].runs):
            _hosted.pop(key).crew.close()


def topic(job: Job) -> str:
    return f"teem-{job.key}"


def call(task: Callable[[Job], Outcome], job: Job) -> Outcome:
    return task(job)
