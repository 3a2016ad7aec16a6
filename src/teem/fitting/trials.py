"""Running a scene with trial settings on the sweeps' workers, and remembering what each run gave."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.batch.job import Outcome, Report, Run
from teem.batch.job_spec import JobSpec, described
from teem.batch.journal import Journal
from teem.batch.running import Executor, Progress
from teem.errors import TeemError
from teem.fitting.recording import Recording
from teem.fitting.scoring import percentiles_of
from teem.measure.moments import Sampling
from teem.measure.samples import pooled, samples_of
from teem.measure.watching import of_world
from teem.simulation.frames import warm_up
from teem.simulation.world import World

# A run aims for this many samples, in moments that are far enough apart to differ.
_SAMPLES, _FEWEST_MOMENTS, _MOST_MOMENTS = 5000, 20, 400
_EVERY_S, _EVERY_S_OF_MANY, _MANY = 0.2, 0.5, 30
# A run that is longer than so many recordings would be more exact than they are worth.
_MOST_RECORDINGS = 4
_MOST_VALUES_SENT = 20_000


def watching_for(recording: Recording, sampling: Sampling) -> dict[str, Any]:
    """How long a run is watched, and how often it is sampled."""
    frames = max(round((_EVERY_S if recording.in_view < _MANY else _EVERY_S_OF_MANY) * recording.fps), 1)
    # The frames that differences read are then the same few for each moment.
    frames = -(-frames // sampling.span) * sampling.span
    every = frames / recording.fps
    wanted = min(_SAMPLES / recording.in_view, _MOST_RECORDINGS * recording.seconds / every)
    moments = int(np.clip(wanted, _FEWEST_MOMENTS, _MOST_MOMENTS))
    return {"seconds": moments * every, "every": every, "sampling": sampling._replace(fps=recording.fps)}


def _sampled(
    world: World, run: Run, scratch: Path, report: Report, **watching: Any
) -> dict[str, list[float]]:
    warm_up(world)
    found = pooled(samples_of(each.history) for each in of_world(world, progress=None, **watching))
    if not run.name.startswith("fresh"):
        return percentiles_of(found)
    return {
        name: each.values[:: len(each.values) // _MOST_VALUES_SENT + 1].tolist()
        for name, each in found.items()
    }


class Trials:
    """Runs are named in order, so a search that is repeated finds its earlier ones in the journal."""

    def __init__(
        self,
        spec: JobSpec,
        executor: Executor,
        watching: dict[str, Any],
        total: int,
        progress: Progress | None,
    ) -> None:
        self._executor, self._progress, self._done, self._total = executor, progress, 0, total
        self._job, self.fingerprint = spec.job(
            functools.partial(_sampled, **watching), watching, executor.threads, with_measures=False
        )
        self.journal: Journal | None = None

    def run(
        self, trials: Sequence[tuple[dict[str, float], int]], *, is_fresh: bool = False
    ) -> list[dict[str, list[float]]]:
        """For each trial's settings and seed, every measure's percentiles, or if `is_fresh` its samples."""
        runs = [
            Run(
                f"{'fresh' * is_fresh}{self._done + number}",
                settings,
                seed,
                [(("group", 0, *name.split(".")), value) for name, value in settings.items()],
            )
            for number, (settings, seed) in enumerate(trials)
        ]
        found = {
            run.name: each
            for run in runs
            if self.journal and isinstance(each := self.journal.read(run.name), dict)
        }
        left, done = [run for run in runs if run.name not in found], self._done
        # A cluster forgets a job when its runs end.
        job = dataclasses.replace(self._job, key=f"{self._job.key}-{done}")
        for index, event in self._executor.events(job, left) if left else ():
            if isinstance(event, Outcome):
                if event.error is not None:
                    raise TeemError(f"the run with {described(left[index].settings)} failed: {event.error}")
                found[left[index].name] = event.result
                if self.journal:
                    self.journal.write(left[index].name, event.result)
                if self._progress:
                    self._progress(done + len(found), self._total)
        self._done += len(runs)
        return [found[run.name] for run in runs]
