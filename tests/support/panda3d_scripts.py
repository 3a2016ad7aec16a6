"""Running a script in Panda3D or Ursina."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import teem
from support.portraits import PIXELS

_SOURCE = str(Path(teem.__file__).parents[1])


def in_panda3d(folder, script, axes="z-up", size=(PIXELS, PIXELS), python=sys.executable):
    """Run `script` in `folder` with the names of panda3d_runner.py, and return what it puts in `found`."""
    (folder / "script.py").write_text(textwrap.dedent(script), encoding="utf-8")
    command = [python, Path(__file__).with_name("panda3d_runner.py"), axes, "{} {}".format(*size)]
    variables = os.environ | {"PYTHONPATH": _SOURCE}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0 and "(error)" not in done.stderr, done.stdout + done.stderr
    return json.loads((folder / "found.json").read_text(encoding="utf-8"))
