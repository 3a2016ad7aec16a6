"""What goes to a worker, and what comes back."""

import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from teem.batch.scene_files import Manifest
from teem.version import __version__

if TYPE_CHECKING:
    from teem.batch.addresses import Change
    from teem.simulation.world import World

Report = Callable[[int], object]
"""Takes the steps, such as frames, that a run has done so far."""

MODULES_FOLDER = "modules"


def versions() -> str:
    """What has to be alike on all machines. Functions travel as one Python's byte code."""
    return f"teem {__version__} on Python {sys.version_info.major}.{sys.version_info.minor}"


class Run(NamedTuple):
    name: str
    """A name that is unique in the job, and fit for a file."""
    settings: dict[str, Any]
    seed: int
    changes: "list[Change]"


class Outcome(NamedTuple):
    result: Any = None
    error: str | None = None
    warnings: tuple[str, ...] = ()


Task = Callable[["World", Run, Path, Report], Any]
"""What is done with each run's world. The path is an empty folder."""


@dataclass(frozen=True)
class Job:
    """What all runs share."""

    scene: dict[str, Any]
    task: Task
    threads: int
    manifest: Manifest
    registrations: bytes
    files: dict[str, bytes]
    """The contents of the files to unpack on each machine, by their paths."""
    key: str = field(default_factory=lambda: secrets.token_hex(8))
