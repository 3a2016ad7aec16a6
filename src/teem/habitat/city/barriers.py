"""Fences, hedges and walls, as rows of blocks that follow the ground."""

from collections.abc import Sequence

import numpy as np
import shapely

from teem.city_plan import Barrier
from teem.habitat.city.geometry import (
    BLOCK_SIDES,
    FOOTING_M,
    HeightsAt,
    Spots,
    along,
    edges_of,
    halved,
    leftward,
    raised,
    shell,
)
from teem.habitat.shapes import Pieces

_THICKNESSES_M = {"fence": 0.06, "hedge": 0.8, "wall": 0.35}
_LONGEST_PANEL_M = 12.0


class Panels:
    def __init__(self, barriers: Sequence[Barrier], ground: HeightsAt) -> None:
        self.barriers = barriers
        lines = shapely.segmentize(np.array([each.line for each in barriers], object), _LONGEST_PANEL_M)
        starts, ends, self.owners = edges_of(lines)
        self.kinds = np.array([each.kind for each in barriers], str)[self.owners]
        self.heights = np.array([each.height for each in barriers])[self.owners]
        self.starts = raised(starts, ground(starts) + self.heights)
        """The middle of each panel's top edge where it starts. `ends` has the same where it ends."""
        self.ends = raised(ends, ground(ends) + self.heights)

    def corners(self) -> np.ndarray:
        """The panels' (n, 8, 3) corners, ordered for `BLOCK_SIDES`. The first and third sides are long."""
        thicknesses = np.array([_THICKNESSES_M[each.kind] for each in self.barriers])[self.owners]
        left = raised(leftward(self.starts, self.ends) * thicknesses[:, None] / 2, 0)
        tops = np.stack([self.starts - left, self.ends - left, self.ends + left, self.starts + left], axis=1)
        bottoms = raised(tops[..., :2], tops[..., 2] - self.heights[:, None] - FOOTING_M)
        return np.concatenate([bottoms, tops], axis=1)

    def pieces(self) -> Pieces:
        return shell(halved(self.corners()[:, BLOCK_SIDES]))

    def spots(self, gap: float) -> list[Spots]:
        points, panels = along(self.starts, self.ends, gap)
        return [Spots(kind, points[self.kinds[panels] == kind]) for kind in _THICKNESSES_M]
