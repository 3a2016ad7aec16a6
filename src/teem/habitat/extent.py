"""A box along the axes, which may be empty or endless."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import native
from teem.engine.spatial.bvh import PIECE_FLOATS, Tree
from teem.engine.spatial.poses import Pose
from teem.engine.vectors import Vec, absolute, highest, lowest, vec64


class Extent(NamedTuple):
    low: Vec
    high: Vec

    @property
    def exists(self) -> bool:
        return self.low.x <= self.high.x

    def joined(self, other: "Extent") -> "Extent":
        return Extent(lowest(self.low, other.low), highest(self.high, other.high))

    def grown(self, margin: float) -> "Extent":
        return Extent(self.low - Vec(margin, margin, margin), self.high + Vec(margin, margin, margin))

    def meets(self, other: "Extent") -> bool:
        shared = lowest(self.high, other.high) - highest(self.low, other.low)
        return min(shared.x, shared.y, shared.z) >= 0

    def holds(self, point: Vec) -> bool:
        return self.meets(Extent(point, point))


NO_EXTENT = Extent(Vec(math.inf, math.inf, math.inf), Vec(-math.inf, -math.inf, -math.inf))


def extent_from(corners: np.ndarray | None) -> Extent:
    """For Python: from `[[x0, y0, z0], [x1, y1, z1]]`, or None."""
    return NO_EXTENT if corners is None else Extent(vec64(corners[0]), vec64(corners[1]))


@native
def rough_extent(tree: Tree, pose: Pose) -> Extent:
    """Around a tree's box at a pose."""
    center, own = pose.placed(tree.center), tree.nodes.half
    half = absolute(pose.x) * own.x + absolute(pose.y) * own.y + absolute(pose.z) * own.z
    return Extent(center - half, center + half)


@native
def extent_of_corners(tree: Tree, pose: Pose) -> Extent:
    """Around the very corners of a tree's pieces at a pose."""
    extent, pieces = NO_EXTENT, tree.pieces
    for piece in range(0, len(pieces), PIECE_FLOATS):
        for first in range(piece, piece + 9, 3):
            corner = pose.placed(Vec(pieces[first], pieces[first + 1], pieces[first + 2]) + tree.center)
            extent = extent.joined(Extent(corner, corner))
    return extent
