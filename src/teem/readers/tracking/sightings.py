"""What every file of tracks becomes, and what the user may say about reading one."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teem.errors import TeemWarning

ONE_GROUP = "tracks"


class Tracks(NamedTuple):
    """A row for each sighting of an animal, in any order."""

    times: np.ndarray
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray | None
    groups: np.ndarray
    group_names: tuple[str, ...]
    states: np.ndarray | None
    state_names: tuple[str, ...]
    has_one_clock: bool = True
    """Whether the file itself says that all were seen at the same moments, as frames do."""
    in_degrees: bool = False
    """Whether positions are still longitude, latitude and a height in meters."""
    id_names: tuple[str, ...] = ()
    """What the file calls each id. If this is empty, it has the numbers themselves."""
    wrap: tuple[float, ...] = (0.0, 0.0, 0.0)
    """A bake's box along each axis on which animals wrap around, and else 0."""
    observed: Mapping[str, Any] | None = None
    """The `observed` table of a bake's scene."""

    def rows(self, kept: np.ndarray) -> "Tracks":
        arrays = {name: each[kept] for name, each in self._asdict().items() if isinstance(each, np.ndarray)}
        return self._replace(**arrays)


class Reading(NamedTuple):
    """The user's options, as `measure` describes them. None is an option that wasn't given."""

    fps: float | None = None
    columns: Mapping[str, str] | None = None
    body_part: str | None = None
    likelihood: float | None = None


def warn(source: Path | str, message: str) -> None:
    warnings.warn(f"{source}: {message}", TeemWarning, stacklevel=3)


def warn_unused(source: Path | str, reason: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            flag = name.replace("_", "-").removesuffix("s" * (name == "columns"))
            warn(source, f"{name} (--{flag}) doesn't apply, since {reason}")
