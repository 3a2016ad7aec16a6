"""Keeping points apart."""

import math

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.vectors import Vec, dot, get, put
from teem.habitat.matching import hash_table, mixed

LEAST_GAP_M = 0.65
"""The least distance between the perches that are found on shapes and in cities."""


class Spacing(Struct):
    """Points in a hashed grid, whose cells are twice as wide as the gap."""

    gap: float
    points: F64s
    latest: I64s
    earlier: I64s
    count: int

    @native
    def __init__(self, heap: Heap, gap: float, most: int) -> None:
        self.gap, self.points = gap, heap.zeros(3 * most, np.float64)
        self.latest, self.earlier = hash_table(heap, most), heap.zeros(most, np.int64)

    def _bucket(self, point: Vec, corner: int, shift: float) -> int:
        digest = 0
        for axis in range(3):
            digest = mixed(digest, math.floor(point[axis] / (2 * self.gap) - shift) + (corner >> axis & 1))
        return digest & (len(self.latest) - 1)

    @native
    def add(self, point: Vec) -> None:
        bucket = self._bucket(point, 0, 0.0)
        self.earlier[self.count], self.latest[bucket] = self.latest[bucket], self.count
        put(self.points, self.count, point)
        self.count += 1

    @native
    def is_crowded(self, point: Vec) -> bool:
        for corner in range(8):
            other = self.latest[self._bucket(point, corner, 0.5)]
            while other >= 0:
                apart = point - get(self.points, other)
                if dot(apart, apart) < self.gap * self.gap:
                    return True
                other = self.earlier[other]
        return False
