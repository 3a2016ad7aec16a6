"""Finding the ways of moving. A module or folder beside this one registers its own by being imported."""

import importlib
import pkgutil
from typing import Any

import teem.locomotion
from teem.locomotion.base import LOCOMOTIONS
from teem.settings import setting

for _module in pkgutil.iter_modules(teem.locomotion.__path__):
    importlib.import_module(f"teem.locomotion.{_module.name}")


def locomotion_tables() -> dict[str, tuple[Any, Any]]:
    """The settings that they add to a species."""
    return {
        name: (kind | None, setting(None, f"With this table, it moves as a {kind.noun} does."))
        for name, kind in sorted(LOCOMOTIONS.items())
    }
