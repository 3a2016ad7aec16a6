"""A frozen game's own files, whose folder changes when it is moved, and at each start of a one-file game."""

import sys
from pathlib import Path
from typing import Any


def bundle_folder() -> str | None:
    """Where PyInstaller has put them."""
    return getattr(sys, "_MEIPASS", None)


def rehomed(table: Any, old_folder: str | None) -> Any:
    """Saved settings, in which each `file` of the bundle as it was then is in the bundle as it is now."""
    folder = bundle_folder()
    if not (folder and old_folder and isinstance(table, dict)):
        return table
    moved = {key: rehomed(value, old_folder) for key, value in table.items()}
    if isinstance(file := table.get("file"), str) and Path(file).is_relative_to(old_folder):
        moved["file"] = str(folder / Path(file).relative_to(old_folder))
    return moved
