"""Running a scene over many settings and seeds, and measuring each run."""

import contextlib
import functools
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from teem.batch.job import Report, Run
from teem.batch.job_spec import JobSpec
from teem.batch.journal import Journal
from teem.batch.running import Progress, check_progress, open_executor, outcomes, report_failures
from teem.batch.table import TABLES, Table, check_output, checked_shown
from teem.errors import TeemError
from teem.files import PathLike, check_replaceable, noting_inputs
from teem.measure.custom import OTHER_COLUMNS, OWN_MEASURES
from teem.measure.measuring import Options, measure
from teem.measure.order import MEASURES
from teem.measure.samples import PER_ANIMAL
from teem.simulation.frames import warm_up
from teem.simulation.world import World
from teem.typos import checks_keywords
from teem.version import __version__

Rows = list[dict[str, Any]]
"""One run's rows: the group and the measures."""

_STATE_PREFIX = "time_in_"


@checks_keywords
def sweep(
    scene: PathLike,
    vary: Mapping[str, Any] | None = None,
    *,
    derive: Mapping[str, str] | None = None,
    sample: int | None = None,
    seeds: int | Iterable[int] = 1,
    seed: int | None = None,
    seconds: float = 30,
    warmup: float | None = None,
    every: float | None = None,
    link: float | None = None,
    series: bool = False,
    output: PathLike | Iterable[PathLike] = (),
    show: str | Iterable[str] = (),
    plugins: PathLike | Iterable[PathLike] = (),
    scheduler: Any = None,
    workers: int | None = None,
    threads: int | None = None,
    restart: bool = False,
    progress: Progress | None = None,
) -> Table:
    """Run a scene for each combination of settings and each seed, and return a table of measures.

    Args:
        scene: A scene file, or a built-in scene's name.
        vary: Values for each setting, such as `{"group.starling.count": [100, 200]}`.
        derive: A formula for each setting that follows from the varied ones.
        sample: Run this many random combinations, not the whole grid.
        seeds: How many, counting up from the scene's; or a list of them.
        seed: Replaces the scene's.
        seconds: How long each run is measured.
        warmup: The seconds that it runs before that. By default, the scene's.
        every: The seconds between measurements. By default, 0.5.
        link: As for `measure`.
        series: A row for each moment, not the medians.
        output: `.csv` or `.parquet`, or `.png`, `.svg` or `.pdf` for a plot; or several. With one, an
            interrupted sweep resumes.
        show: The measures to plot. By default, polarization and rotation.
        plugins: Python files that register behaviors, routines and measures.
        scheduler: A Dask scheduler's address, or a `Client`. By default, the runs stay on this machine.
        workers: Processes on this machine. By default, one for each core.
        threads: The cores for each run.
        restart: Discard the runs of an earlier, unfinished sweep.
        progress: Called as `progress(done, total)`, in runs.
    """
    options: dict[str, Any] = dict(Options(seconds=seconds, every=every, link=link))
    options["series"] = bool(series)
    outputs = [Path(each) for each in ([output] if isinstance(output, str | os.PathLike) else output or ())]
    # The journal goes by the table's name, so that a plot can be added or dropped on resuming.
    outputs.sort(key=lambda path: check_output(path) not in TABLES)
    check_progress(progress)
    spec = JobSpec(
        scene, vary=vary, derive=derive, sample=sample, seeds=seeds, seed=seed, warmup=warmup, plugins=plugins
    )
    measures = tuple(dict.fromkeys((*MEASURES, *PER_ANIMAL, *sorted(OWN_MEASURES))))
    shown = checked_shown(show, measures)
    for name in spec.grid.rows[0].keys() & {*measures, *OTHER_COLUMNS}:
        raise TeemError(f"vary {name}: the table has a column of that name already; choose another")

    found: dict[str, Rows] = {}
    errors: dict[str, str] = {}
    with open_executor(spec, scheduler, workers, threads) as executor, contextlib.ExitStack() as afterward:
        task = functools.partial(_measured, **options)
        job, fingerprint = spec.job(
            task, options | {"warmup": spec.warmup}, executor.threads, with_measures=True
        )
        with noting_inputs(spec.sources):
            for path in outputs:
                check_replaceable(path)
        journal = Journal(Path(f"{outputs[0]}.partial"), fingerprint, restart=restart) if outputs else None
        if journal:
            afterward.callback(journal.remove_if_empty)
            found = {run.name: rows for run in spec.runs if _is_sound(rows := journal.read(run.name))}
        left = [run for run in spec.runs if run.name not in found]
        for run, outcome in afterward.enter_context(outcomes(executor, job, spec, left, progress)):
            if outcome.error is not None:
                errors[run.name] = outcome.error
                continue
            found[run.name] = outcome.result
            if journal:
                journal.write(run.name, outcome.result)

    table = _table(spec, found, errors, measures, is_series=bool(series))
    for path in outputs:
        table.write(path, show=shown)
    if journal and not errors:
        journal.remove()
    report_failures(spec, errors, "the column `error`")
    return table


def _measured(world: World, run: Run, scratch: Path, report: Report, *, series: bool, **options: Any) -> Rows:
    warm_up(world)
    result = measure(world, **options)
    if series:
        rows = [
            {"group": group, **dict(zip(columns, moment, strict=True))}
            for group, columns in result.series.items()
            for moment in zip(*(values.tolist() for values in columns.values()), strict=True)
        ]
    else:
        rows = [{"group": group, **medians} for group, medians in result.medians.items()]
    return [
        {
            name: None if isinstance(value, float) and math.isnan(value) else value
            for name, value in row.items()
        }
        for row in rows
    ]


def _is_sound(rows: Any) -> bool:
    return isinstance(rows, list) and bool(rows) and all(isinstance(row, dict) for row in rows)


def _table(
    spec: JobSpec,
    found: dict[str, Rows],
    errors: dict[str, str],
    measures: tuple[str, ...],
    *,
    is_series: bool,
) -> Table:
    """The results in the order of `spec.runs`, whatever the order in which the runs ended."""
    names = {name for rows in found.values() for row in rows for name in row}
    states = sorted(name for name in names if name.startswith(_STATE_PREFIX))
    blank = dict.fromkeys(("group", *["time"] * is_series, *measures, *states))
    rows = []
    for number, run in enumerate(spec.runs, 1):
        start = {"run": number, **spec.without_folders(run.settings), "seed": run.seed, **blank}
        end = {"teem_version": __version__, "error": spec.without_folders(errors.get(run.name))}
        if run.name in errors:
            rows.append(start | end)
        else:
            rows += [start | dict.fromkeys(states, 0.0) | row | end for row in found[run.name]]
    return Table(rows, tuple(spec.grid.axes), (*measures, *states), spec.grid.is_sample, spec.sources)
