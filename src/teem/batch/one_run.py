"""One run, in a worker: from the job's tables to a result or an error."""

import pickle
import random
import sys
import tempfile
import traceback
import warnings
from pathlib import Path, PureWindowsPath

import numpy as np

from teem.batch.addresses import with_changes
from teem.batch.code_digest import is_users_file
from teem.batch.job import MODULES_FOLDER, Job, Outcome, Report, Run
from teem.batch.scene_files import Replayer
from teem.errors import TeemError, TeemWarning
from teem.files import finding_files
from teem.scene.loading import world_from


def outcome_of(job: Job, run: Run, folder: Path, report: Report) -> Outcome:
    """`folder` holds the job's files."""
    if (modules := str(folder / MODULES_FOLDER)) not in sys.path:
        sys.path.insert(0, modules)
    files, result, error = Replayer(job.manifest, folder), None, None
    with warnings.catch_warnings(record=True) as caught, finding_files(files):
        warnings.simplefilter("always", TeemWarning)
        try:
            # Each run starts with users' globals and random numbers afresh, so that the order can't matter.
            random.seed(run.seed)
            np.random.seed(run.seed % 2**32)  # noqa: NPY002
            for register in pickle.loads(job.registrations):
                register()
            world = world_from(
                with_changes(job.scene, run.changes) | {"seed": run.seed}, files.folder, job.threads
            )
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                result = job.task(world, run, Path(scratch), report)
        except (Exception, SystemExit) as fault:
            error = files.with_original_paths(_described(fault))
    notes = dict.fromkeys(files.with_original_paths(str(each.message)) for each in caught)
    return Outcome(result, error, tuple(notes))


def _described(error: BaseException) -> str:
    """The error on one line, with the last place in the user's own code."""
    text = str(error) if isinstance(error, TeemError) else f"{type(error).__name__}: {error}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        # Code that has traveled has lost its file's name, but its globals have not.
        if is_users_file(file := frame.f_globals.get("__file__")):
            text = f"{PureWindowsPath(str(file)).name}: line {line}: {text}"
            break
    return " ".join(text.split())
