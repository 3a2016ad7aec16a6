"""The pieces that offer perches, with the triangles among them joined at their corners."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import List
from teem.engine.spatial.bvh import PIECE_FLOATS
from teem.engine.vectors import Vec, cross, get, length, put
from teem.habitat.footholds.probing import OFFERS, Probes
from teem.habitat.matching import welded

_WELD_M = 0.0005


class Rod(NamedTuple):
    start: Vec
    end: Vec
    radius: float


Rods = List[Rod]


class Offered(NamedTuple):
    """Pieces in the world's frame."""

    corners: F64s
    encloses: I64s
    rods: Rods


@native
def offered_by(probes: Probes) -> Offered:
    heap, count = probes.heap, 0
    for each in probes.solids.parts:
        count += len(each.tree) if each.flags & OFFERS else 0
    corners, encloses, rods = heap.zeros(9 * count, np.float64), heap.zeros(count, np.int64), Rods(heap)
    count = 0
    for each in probes.solids.parts:
        for index in range(len(each.tree) if each.flags & OFFERS else 0):
            piece, frame = (
                part(each.tree.pieces, index * PIECE_FLOATS, (index + 1) * PIECE_FLOATS),
                each.frame,
            )
            if piece[9] > 0:
                rods.append(Rod(frame.placed(get(piece, 0)), frame.placed(get(piece, 1)), piece[9]))
            else:
                for corner in range(3):
                    put(corners, 3 * count + corner, frame.placed(get(piece, corner)))
                encloses[count], count = each.tree.tags[index], count + 1
    return Offered(part(corners, 0, 9 * count), part(encloses, 0, count), rods)


class WeldedMesh(NamedTuple):
    points: F64s
    faces: I64s
    """Three points for each."""
    areas: F64s
    upness: F64s
    """The z of each face's unit normal. Open sheets have no reliable winding, so theirs point upward."""

    def corner(self, index: int) -> Vec:
        return get(self.points, self.faces[index])


@native
def welded_mesh(heap: Heap, corners: F64s, encloses: I64s) -> WeldedMesh:
    faces, count = welded(heap, corners, _WELD_M), 0
    areas, upness = heap.zeros(len(encloses), np.float64), heap.zeros(len(encloses), np.float64)
    for face in range(len(encloses)):
        a, b, c = faces[3 * face], faces[3 * face + 1], faces[3 * face + 2]
        normal = cross(get(corners, b) - get(corners, a), get(corners, c) - get(corners, a))
        if length(normal) / 2 > _WELD_M * _WELD_M / 100:
            faces[3 * count], faces[3 * count + 1], faces[3 * count + 2] = a, b, c
            upness[count] = (normal.z if encloses[face] else abs(normal.z)) / length(normal)
            areas[count], count = length(normal) / 2, count + 1
    return WeldedMesh(corners, part(faces, 0, 3 * count), part(areas, 0, count), part(upness, 0, count))
