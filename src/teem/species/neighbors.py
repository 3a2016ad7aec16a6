"""Which others of its group an animal attends to."""

from typing import Any, Literal

import numpy as np
import pydantic

from teem.engine.spatial.neighbors import nearest
from teem.engine.spatial.point_tree import MOST_NEIGHBORS
from teem.engine.vectors import Vec
from teem.settings import Settings, setting

_FIRST_LIST_WIDTH = 32


class Neighbors(Settings):
    """Which others of its group an animal attends to."""

    count: int | Literal["all"] = setting(7, 'The nearest so many, or "all" within the radius.')
    radius: float = setting(50.0, "Nobody farther off is a neighbor.", unit="m", gt=0, le=1e6)
    most: int | Literal["all"] = setting(128, 'With "all", the nearest so many at the most, or "all" again.')
    link: float = setting(5.0, "Neighbors this near are in one sub-flock.", unit="m", gt=0, le=1e6)
    renew: float = setting(
        0.07, "A list is at most this old. 0 searches at every tick.", unit="s", ge=0, le=10
    )

    @pydantic.field_validator("count", "most", mode="before")
    @classmethod
    def _is_in_range(cls, count: Any) -> Any:
        if count != "all" and not (isinstance(count, int | float) and 1 <= count <= MOST_NEIGHBORS):
            raise ValueError(f'should be from 1 to {MOST_NEIGHBORS}, or "all", not {count!r}')
        return count


def list_width(neighbors: Neighbors) -> int:
    """The length of each animal's list. Without a cap, lists start so long and grow."""
    most = neighbors.most if neighbors.count == "all" else neighbors.count
    return _FIRST_LIST_WIDTH if most == "all" else most


def is_capped(neighbors: Neighbors) -> bool:
    return (neighbors.count, neighbors.most) != ("all", "all")


def search_now(
    neighbors: Neighbors, positions: np.ndarray, ids: np.ndarray, period: Vec, threads: int
) -> np.ndarray:
    """Search now, and give each point's neighbors as (n, k) rows, nearest first, padded with -1."""
    width = list_width(neighbors)
    while True:
        rows = nearest(positions, ids, period, width, neighbors.radius, threads)
        if is_capped(neighbors) or width >= MOST_NEIGHBORS or (rows[:, -1] < 0).all():
            return rows
        width *= 2
