"""Facts about a group and its world, which the `bind` of a behavior or a routine can ask for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from teem.engine.runtime.table import Table

StateWeights = Annotated[Mapping[str, np.ndarray], "weights"]
"""Each behavior's weight in each state, by its name. The arrays follow the group's mode as it blends."""
Tables = Annotated[Mapping[str, Table], "tables"]
"""The table of every group that is in the world now, by its name."""
Locate = Annotated[Callable[[str], tuple[float, ...] | None], "locate"]
"""Says where the observer or a named marker, threat or solid is now, or None if it has gone."""
Scratch = Annotated[dict[str, Any], "scratch"]
"""A place for arrays that a species' near and far animals share, since each have their rules bound apart."""


@dataclass(frozen=True)
class GroupNames:
    group: str
    states: tuple[str, ...]


class ActiveMode(Protocol):
    """The mode that a group is in now."""

    @property
    def is_clustering(self) -> bool: ...

    @property
    def around(self) -> tuple[float, ...] | str | None:
        """The point or named thing that the mode was told to gather at."""


class Threats(NamedTuple):
    """The world's threats, in arrays that have room to spare."""

    places: np.ndarray
    """Flattened (n, 3) float64. A z of NaN stands for every height."""
    velocities: np.ndarray
    radii: np.ndarray
    is_run_around: np.ndarray
    in_use: np.ndarray
    """How many threats there are, as an array of one number."""


def no_threats(room: int) -> Threats:
    return Threats(
        places=np.zeros(3 * room),
        velocities=np.zeros(3 * room, np.float32),
        radii=np.zeros(room, np.float32),
        is_run_around=np.zeros(room, bool),
        in_use=np.zeros(1, np.int64),
    )
