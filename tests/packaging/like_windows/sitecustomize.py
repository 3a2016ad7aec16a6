"""With this folder on PYTHONPATH, Python on Linux keeps some of the rules of Windows.

A file that the process has open or mapped can't be renamed, replaced or deleted, and nor can its folder.
teem may not count on a default encoding, or on `os.sched_getaffinity`. Faults also go to the file in
FAULTS_FILE, since teem forgives some errors.
"""

import contextlib
import os
import sys
import warnings
from pathlib import Path


def _fault(error):
    with Path(os.environ["FAULTS_FILE"]).open("a", encoding="utf-8") as faults:
        print(error, file=faults)
    raise error


def _held():
    held = {
        line.split(maxsplit=5)[-1]
        for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).split("\n")
        if line
    }
    for link in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            held.add(str(link.readlink()))
    return held


def _audit(event, arguments):
    # Temporary files delete themselves on Windows too.
    if (
        event in ("os.rename", "os.remove", "shutil.rmtree")
        and "tempfile" not in sys._getframe(1).f_code.co_filename
    ):
        for path in map(os.path.realpath, arguments[: 2 if event == "os.rename" else 1]):
            if any(each == path or each.startswith(f"{path}/") for each in _held()):
                _fault(PermissionError(13, f"{event} of what is open", path))


sys.addaudithook(_audit)
warnings.filterwarnings("error", category=EncodingWarning, module="teem")
del os.sched_getaffinity
