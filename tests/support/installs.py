"""teem as users get it: built, and installed in a new environment whose path has spaces and accents."""

import functools
import os
import subprocess
import sys

import pytest
from engine.targets import TARGETS
from engine.wheels import build_wheels

from support.environment import ROOT

PYTHONS = ("3.11", "3.12", "3.13")
UV = (sys.executable, "-m", "uv")


def environment(**variables):
    """Nothing in it leads to the checkout."""
    plain = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
    return plain | {name: str(value) for name, value in variables.items()}


def run(*command, folder=None, **variables):
    done = subprocess.run(
        [*map(str, command)],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@functools.cache
def built(folder):
    """The sdist, and the wheel that is made from it."""
    run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder / "dist", ROOT)
    return next(folder.glob("dist/*.tar.gz")), next(folder.glob("dist/*.whl"))


@functools.cache
def _platform_wheel(folder, target):
    build_wheels([TARGETS[target]], folder / target)
    return next(folder.glob(f"{target}/*.whl"))


def wheel(tmp_path_factory, target="linux-x64"):
    """The one that has the engine inside."""
    return _platform_wheel(tmp_path_factory.getbasetemp(), target)


def install(folder, *requirements, version=None):
    """Returns the new environment's Python."""
    base = sys.executable
    if version and not sys.version.startswith(f"{version}."):
        found = subprocess.run([ROOT / "tests/engines/find-python", version], capture_output=True, text=True)
        base = found.stdout.strip() or pytest.skip(found.stderr)
    python = folder / "mön environnement" / "bin" / "python"
    run(base, "-m", "venv", "--without-pip", python.parents[1])
    # Copies, since links would share a change of permissions with uv's cache.
    run(*UV, "pip", "install", "-q", "--link-mode", "copy", "--python", python, *requirements)
    return python
