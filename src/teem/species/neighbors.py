"""Which others of its group an animal attends to."""

from typing import Annotated, Any, Literal

import numpy as np
import pydantic

from teem.engine.native.intrinsics import node_of
from teem.engine.native.marks import native
from teem.engine.spatial.neighbors import nearest
from teem.engine.spatial.point_tree import MOST_NEIGHBORS
from teem.engine.vectors import Vec
from teem.settings import Settings, setting

_FIRST_LIST_WIDTH = 32
_Count = Annotated[int, pydantic.Field(ge=1, le=MOST_NEIGHBORS)]


class Neighbors(Settings):
    """Which others of its group an animal attends to."""

    count: _Count | Literal["all"] = setting(7, 'The nearest so many, or "all" within the radius.')
    radius: float = setting(50.0, "Nobody farther off is a neighbor.", unit="m", gt=0, le=1e6)
    most: _Count | Literal["all"] = setting(
        128, 'With "all", the nearest so many at the most, or "all" again.'
    )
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


@native
def list_width(neighbors: Neighbors) -> int:
    """The length of each animal's list. Without a cap, lists start so long and grow."""
    most = node_of(neighbors.most).whole(_FIRST_LIST_WIDTH)
    return min(max(node_of(neighbors.count).whole(most), 1), MOST_NEIGHBORS)


@native
def is_capped(neighbors: Neighbors) -> bool:
    return node_of(neighbors.count).text() != "all" or node_of(neighbors.most).text() != "all"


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
