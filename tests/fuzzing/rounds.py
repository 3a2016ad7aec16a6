"""Handing inputs to a child process, so that a crash is reported like any other fault."""

import json
import os
import subprocess
import sys
from pathlib import Path

# Threads reserve address space, which the cap would count.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1")


def child_environment():
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(paths)}


def outcomes(cases, folder):
    """For each target and number, what came of it. The files of a fault stay in `folder`/target-number."""
    folder.mkdir(parents=True, exist_ok=True)
    child, log = None, (folder / "stderr.txt").open("w")
    try:
        for target, number in cases:
            child = child or subprocess.Popen(
                [sys.executable, "-m", "fuzzing.worker", folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=child_environment(),
            )
            print(target, number, file=child.stdin, flush=True)
            if line := child.stdout.readline():
                yield target, number, json.loads(line)
            else:
                child.communicate()
                fault, child = f"the process ended with {child.returncode} on {target}", None
                yield target, number, {"fault": fault, "detail": f"see {log.name}", "seconds": 1}
    finally:
        log.close()
        if child:
            child.kill()
            child.communicate()
