"""Seeing a job's runs through, here or on a cluster."""

import contextlib
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

from teem.batch.cluster import ClusterExecutor
from teem.batch.job import Job, Outcome, Run
from teem.batch.job_spec import JobSpec, described
from teem.batch.local import LocalExecutor
from teem.errors import TeemError, TeemWarning
from teem.settings import Settings, setting

Progress = Callable[[int, int], object]
Executor = LocalExecutor | ClusterExecutor

_MOST_WARNINGS = 20


class _Cores(Settings):
    workers: int | None = setting(None, ge=1, le=4096)
    threads: int | None = setting(None, ge=1, le=4096)


def open_executor(
    spec: JobSpec, scheduler: Any, workers: int | None, threads: int | None
) -> contextlib.AbstractContextManager[Executor]:
    cores = _Cores(workers=workers, threads=threads)
    if scheduler is None:
        return contextlib.closing(LocalExecutor(cores.workers, cores.threads, len(spec.runs)))
    if workers is not None:
        raise TeemError("workers: is for this machine, and a cluster has its own; leave it out")
    return contextlib.closing(ClusterExecutor(scheduler, cores.threads))


def outcomes(
    executor: Executor,
    job: Job,
    spec: JobSpec,
    runs: Sequence[Run],
    progress: Progress | None,
    steps: int = 1,
) -> contextlib.AbstractContextManager[Iterator[tuple[Run, Outcome]]]:
    """The outcomes of `runs`, as they end. The job's other runs count as done. Each has `steps` steps.

    Leaving the block calls off the rest.
    """
    return contextlib.closing(_outcomes(executor, job, spec, runs, progress, steps))


def _outcomes(
    executor: Executor, job: Job, spec: JobSpec, runs: Sequence[Run], progress: Progress | None, steps: int
) -> Generator[tuple[Run, Outcome], None, None]:
    done, total = steps * (len(spec.runs) - len(runs)), steps * len(spec.runs)
    reached = [0] * len(runs)
    if progress:
        progress(done, total)
    if not runs:
        return
    with contextlib.closing(executor.events(job, runs)) as events:
        for index, event in events:
            if isinstance(event, Outcome):
                yield runs[index], event
                _pass_on(event.warnings, spec.warned)
            # A run that is started over doesn't turn the count back.
            gain = max((steps if isinstance(event, Outcome) else min(event, steps - 1)) - reached[index], 0)
            reached[index], done = reached[index] + gain, done + gain
            if progress and gain:
                progress(done, total)


def check_progress(progress: Any) -> None:
    if progress is not None and not callable(progress):
        raise TeemError(f"progress: should be a function of (done, total), not {progress!r}")


def report_failures(spec: JobSpec, errors: dict[str, str], where: str, *, is_fatal: bool = False) -> None:
    """A warning, or an error if `is_fatal` or no run succeeded. `errors` goes by the runs' names."""
    if not errors:
        return
    first = next(run for run in spec.runs if run.name in errors)
    example = f"The first, with {described(first.settings | {'seed': first.seed})}: {errors[first.name]}"
    if len(errors) == len(spec.runs):
        raise TeemError(f"every run failed. {example}")
    message = f"{len(errors):,} of {len(spec.runs):,} runs failed, as {where} shows. {example}"
    if is_fatal:
        raise TeemError(message)
    warnings.warn(message, TeemWarning, stacklevel=3)


def _pass_on(notes: Sequence[str], warned: set[str]) -> None:
    for note in notes:
        if note not in warned and len(warned) < _MOST_WARNINGS:
            warned.add(note)
            warnings.warn(note, TeemWarning, stacklevel=4)
