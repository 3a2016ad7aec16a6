"""Probing the solids about a spot with rays, which don't mind how a mesh is put together."""

import math

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.spatial.bvh import NO_ROOT, ROOT, Bvh, Part, Tree
from teem.engine.spatial.bvh_queries import (
    NO_PART,
    Found,
    Probe,
    center_of,
    enter_part,
    exact,
    is_enclosed,
    nearest_surface,
    piece_at,
    traversal,
)
from teem.engine.spatial.geometry import ORIGIN, sweep_triangle
from teem.engine.spatial.poses import Pose
from teem.engine.vectors import Vec, i64, length
from teem.habitat.footholds.spots import UP
from teem.habitat.ground import Ground, height_over

# The flags of parts here. One that seals may shut a space in without being closed.
OFFERS, SEALS = 1, 2

# A sparrow: the height of its middle, its girth, and the open way that it needs to arrive by.
_MIDDLE_M, _GIRTH_M, _WAY_IN_M = 0.09, 0.06, 0.8
SOLE_M = 0.002
# The ways in, in eighths of a turn. Each is far from the last, so that an open one is soon met.
_EIGHTHS = (0, 4, 2, 6, 1, 5, 3, 7)


# Among triangles that all overlap, each ray meets them all. So a search ends after this many tests of a ray
# against a piece, which are a few seconds' work, and some more for each piece.
_TESTS, _TESTS_FOR_A_PIECE = 40_000_000, 200
FOR_SEEKING = 0.6
"""The share of that work for coming up with spots. The rest is for seeing that they have room."""


@inline
def _test_piece(link: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    """`which` counts the tests."""
    a, b, c, radius = piece_at(link, index)
    start = probe.start
    hit = sweep_triangle(probe.move, radius, a - start, b - start, c - start, min(best.measure, 1.0))
    return Found(min(hit.share, best.measure), best.normal, best.which + 1)


_test_pieces = traversal(_test_piece, along_move=True)


@inline
def _test_part(bvh: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    link, _, local = enter_part(bvh, index, probe)
    return _test_pieces(link, ORIGIN, local, best)


_test_parts = traversal(_test_part, along_move=True)


class Probes(Struct):
    """Some solids, of which some offer perches, and the ground, which starts as none."""

    solids: Bvh
    ground: Ground
    walls: Bvh | None
    pieces: int
    tests: int

    @property
    def effort(self) -> float:
        """The share of the allowed work that has been done."""
        return self.tests / (_TESTS + _TESTS_FOR_A_PIECE * self.pieces)

    @native
    def __init__(self, heap: Heap) -> None:
        self.solids = Bvh(heap)

    @native
    def add(self, tree: Tree, pose: Pose, flags: int) -> None:
        self.solids.add(Part(self.heap, len(self.solids), tree, flags), pose)
        self.pieces += len(tree)

    @native
    def ray(self, start: Vec, way: Vec) -> float:
        """How far a ray gets before it hits a solid, in m, or infinity."""
        bvh = self.solids.current()
        if bvh[ROOT] == NO_ROOT:
            return math.inf
        found = _test_parts(
            bvh, center_of(bvh), exact(start, way, 0.0, i64(NO_PART)), Found(np.inf, ORIGIN, 0)
        )
        self.tests += found.which
        return found.measure * length(way) if found.measure <= 1 else math.inf

    def drop(self, point: Vec, above: float, below: float) -> float:
        """How far under a point the first solid is, from `above` it. Infinite past `below`."""
        return self.ray(point + UP * above, UP * -(above + below)) - above

    @native
    def over_ground(self, point: Vec) -> float:
        return height_over(self.ground, point)

    @native
    def is_clear(self, center: Vec, radius: float) -> bool:
        return nearest_surface(self.solids.current(), center, radius).which == NO_PART

    @native
    def is_inside(self, point: Vec) -> bool:
        return is_enclosed(self.solids.current(), point)

    @native
    def has_room(self, feet: Vec) -> bool:
        """Whether a small bird can stand there, and arrive."""
        middle = feet + UP * _MIDDLE_M
        return (
            self.over_ground(feet) > -SOLE_M
            and self.ray(feet + UP * SOLE_M, UP * _MIDDLE_M) == math.inf
            and self.is_clear(middle, _GIRTH_M)
            and not self.is_inside(middle)
            and self._is_reachable(middle)
        )

    @native
    def _is_reachable(self, middle: Vec) -> bool:
        far, view = 2 * length(self.solids.nodes.half) + _WAY_IN_M, 0.0
        for rise in (0.5, 0.05):
            for eighth in _EIGHTHS:
                turn, level = 0.1 + math.tau / 8 * eighth, math.cos(rise)
                way = Vec(math.cos(turn) * level, math.sin(turn) * level, math.sin(rise))
                view = max(view, self.ray(middle, way * far))
                if view == math.inf:
                    return True
        # A game's houses often have no underside. Unlike a room's, their walls face away from within.
        return view > _WAY_IN_M and not is_enclosed(self._walls(), middle)

    @native
    def _walls(self) -> I64s:
        """The parts that seal, as if all their triangles were of closed shells."""
        heap, walls = self.heap, self.walls
        if walls is None:
            walls = Bvh(heap)
            for each in self.solids.parts:
                if each.flags & SEALS:
                    own, tree = each.tree, Tree(heap, 1)
                    tree.nodes, tree.pieces, tree.has_tags = own.nodes, own.pieces, True
                    tree.tags = heap.zeros(len(own), np.int64)
                    fill(tree.tags, 1)
                    walls.add(Part(heap, each.serial, tree), own.pose_at(each.frame))
            self.walls = walls
        return walls.current()
