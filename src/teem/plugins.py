"""Running the Python files that `--plugin` names."""

import runpy
import sys
import traceback
from pathlib import Path

from teem.errors import TeemError
from teem.files import existing_file


def run_plugins(files: list[Path]) -> None:
    for file in files:
        path = existing_file(file).resolve()
        # As for a script, it can import the modules beside it.
        sys.path.append(str(path.parent))
        try:
            runpy.run_path(str(path), run_name=path.stem)
        except SyntaxError as error:
            raise TeemError(
                f"{file}: line {error.lineno}: {error.msg}; a plugin should be a Python file"
            ) from None
        except Exception as error:
            raise TeemError(fault_in_plugin(error, [file]) or f"{file}: {error}") from None


def fault_in_plugin(error: BaseException, files: list[Path]) -> str | None:
    """The file, line and fault, if the error came from a plugin's code."""
    paths = {str(file.resolve()): file for file in files}
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in paths:
            return f"{paths[frame.filename]}: line {frame.lineno}: {type(error).__name__}: {error}"
    return None
