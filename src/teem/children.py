"""Starting another Python, which finds the same modules as this one."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def can_start_python() -> bool:
    """Whether the executable is a Python. A frozen or embedding program would start itself again."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and not getattr(sys, "frozen", False)


def start_python(
    code: str, *arguments: str, environment: Mapping[str, str] | None = None, **streams: Any
) -> subprocess.Popen[bytes]:
    """Run `code` in a new Python, whose standard streams lead nowhere, but for those that are given."""
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-c", code, *arguments],
        env={**os.environ, **(environment or {}), "PYTHONPATH": paths},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )
