"""Which of a mesh's triangles have solid behind them."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import Bools, F64s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, part, sort
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import List
from teem.engine.spatial.bvh import Bvh, Part, Tree
from teem.engine.spatial.bvh_queries import is_enclosed
from teem.engine.spatial.poses import UPRIGHT
from teem.engine.vectors import Vec, cross, dot, get, length, put
from teem.habitat.matching import edges_of, firsts_alike, following, join, label_of, separate_sets, welded

# Vertices that differ only by rounding error, as at the seam of a generated ball, are one.
_WELD_STEPS_ACROSS = 2.0**36
# A shell of mixed winding is a room only if this share of its area faces inward.
_INWARD_SHARE_OF_A_ROOM = 0.75
# A shell with less volume than this, times its area to the power 3/2, is a sheet with two sides.
_FLATNESS = 1e-9
_PROBES_PER_CAVITY = 16
# The weights are uneven, so that a ray from a probe meets no edge of a regular mesh.
_PROBE_WEIGHTS = Vec(0.2718281828, 0.3141592654, 0.4140125518)


class _Sides(NamedTuple):
    """Three for each face."""

    edge: I64s
    """The first side along the same edge."""
    direction: I64s
    """Which way each side runs along its edge: +1 or −1."""
    sharing: I64s
    """For each edge, how many sides of kept faces lie along it."""
    face_sums: I64s
    """For each edge, the sum of those faces' numbers, which tells the last one or the other of two."""
    is_kept: Bools
    """For each face, whether it may still be part of a shell."""


@native
def find_shells(heap: Heap, corners: F64s) -> I64s:
    """Mend triangles' stray windings in place, and give 1 for each that is part of a solid's skin."""
    count, sides = len(corners) // 9, _sides_of(heap, corners)
    areas, is_flipped = heap.zeros(count, np.float64), heap.zeros(count, np.bool_)
    _peel_open_sheets(heap, sides)
    for face in range(count):
        areas[face] = length(_normal(corners, face)) / 2
    shell = _patches(heap, sides, areas, is_flipped)
    for side in range(3 * count):
        sides.direction[side] *= -1 if is_flipped[side // 3] else 1
    is_closed = _join_into_shells(heap, sides, shell)

    volume, area = heap.zeros(count, np.float64), heap.zeros(count, np.float64)
    unmended = heap.zeros(count, np.float64)
    for face in range(count):
        if is_closed[face]:
            if is_flipped[face]:
                _flip(corners, face)
            # A shell's label is one of its faces, which gives a nearby point to measure from.
            own = shell[face]
            volume[own] += dot(get(corners, 3 * face) - get(corners, 3 * own), _normal(corners, face)) / 6
            area[own] += areas[face]
            unmended[own] += 0.0 if is_flipped[face] else areas[face]
    volumes = heap.zeros(count, np.float64)
    for face in range(count):
        own = shell[face]
        if is_closed[face] and abs(volume[own]) > _FLATNESS * area[own] * math.sqrt(area[own]):
            volumes[face] = volume[own]
            if volume[own] < 0 and unmended[own] < _INWARD_SHARE_OF_A_ROOM * area[own]:
                _flip(corners, face)
                volumes[face] = -volume[own]
    return _with_cavities(heap, corners, shell, volumes)


@native
def _sides_of(heap: Heap, corners: F64s) -> _Sides:
    across, count = 0.0, len(corners) // 3
    for index in range(len(corners)):
        across = max(across, abs(corners[index] - corners[index % 3]))
    step = across / _WELD_STEPS_ACROSS
    faces = welded(heap, corners, step if step > 1e-300 else 1.0)
    sides = _Sides(
        edges_of(heap, faces),
        heap.zeros(count, np.int64),
        heap.zeros(count, np.int64),
        heap.zeros(count, np.int64),
        heap.zeros(count // 3, np.bool_),
    )
    for face in range(count // 3):
        a, b, c = faces[3 * face], faces[3 * face + 1], faces[3 * face + 2]
        if a != b and b != c and c != a:
            sides.is_kept[face] = True
            for side in range(3 * face, 3 * face + 3):
                sides.direction[side] = 1 if faces[side] < faces[following(side)] else -1
                sides.sharing[sides.edge[side]] += 1
                sides.face_sums[sides.edge[side]] += face
    return sides


@native
def _peel_open_sheets(heap: Heap, sides: _Sides) -> None:
    """Peel off what has a free edge, such as a floor or a fin joined to a closed block."""
    free, waiting = heap.zeros(len(sides.edge), np.int64), 0
    for edge in range(len(sides.edge)):
        if sides.sharing[edge] == 1:
            free[waiting], waiting = edge, waiting + 1
    while waiting > 0:
        waiting -= 1
        if sides.sharing[free[waiting]] == 1:
            face = sides.face_sums[free[waiting]]
            sides.is_kept[face] = False
            for edge in part(sides.edge, 3 * face, 3 * face + 3):
                sides.sharing[edge] -= 1
                sides.face_sums[edge] -= face
                if sides.sharing[edge] == 1:
                    free[waiting], waiting = edge, waiting + 1


@native
def _patches(heap: Heap, sides: _Sides, areas: F64s, is_flipped: Bools) -> I64s:
    """Label faces joined by edges that only two share. Notes which to flip to agree with most of a patch."""
    count, balance = len(areas), heap.zeros(len(sides.edge), np.int64)
    for side, edge in enumerate(sides.edge):
        balance[edge] += sides.direction[side] if sides.is_kept[side // 3] else 0
    # Each face's front and back are nodes, and neighbors that clash join front to back.
    nodes = separate_sets(heap, 2 * count)
    for side, edge in enumerate(sides.edge):
        face = side // 3
        if sides.is_kept[face] and sides.sharing[edge] == 2:
            clash = count if balance[edge] != 0 else 0
            join(nodes, face, sides.face_sums[edge] - face + clash)
            join(nodes, face + count, sides.face_sums[edge] - face + count - clash)
    facing, patch = heap.zeros(2 * count, np.float64), heap.zeros(count, np.int64)
    for face in range(count):
        facing[label_of(nodes, face)] += areas[face]
    for face in range(count):
        front, back = label_of(nodes, face), label_of(nodes, face + count)
        patch[face] = min(front, back)
        is_flipped[face] = facing[back] > facing[front] or (facing[back] == facing[front] and back < front)
    return patch


@native
def _join_into_shells(heap: Heap, sides: _Sides, labels: I64s) -> Bools:
    """Patches that aren't closed alone may be together. Relabels them, and says which faces are closed in."""
    is_closed, is_left = _is_balanced(heap, sides, labels, sides.is_kept), heap.zeros(len(labels), np.bool_)
    shells, met, left = separate_sets(heap, len(labels)), heap.zeros(len(sides.edge), np.int64), 0
    for side, edge in enumerate(sides.edge):
        face = side // 3
        if sides.is_kept[face] and not is_closed[face]:
            if met[edge]:
                join(shells, labels[face], met[edge] - 1)
            is_left[face], met[edge], left = True, labels[face] + 1, left + 1
    if left:
        for face in range(len(labels)):
            labels[face] = label_of(shells, labels[face])
        for face, is_balanced in enumerate(_is_balanced(heap, sides, labels, is_left)):
            is_closed[face] |= is_balanced
    return is_closed


@native
def _is_balanced(heap: Heap, sides: _Sides, labels: I64s, counts: Bools) -> Bools:
    """For each face that `counts`: do those with its label run along each edge as often each way?"""
    keys, sums = heap.zeros(len(sides.edge), np.int64), heap.zeros(len(sides.edge), np.int64)
    for side, edge in enumerate(sides.edge):
        keys[side] = edge * len(labels) + labels[side // 3]
    for side, first in enumerate(firsts_alike(heap, keys, 1)):
        sums[first] += sides.direction[side] if counts[side // 3] else 0
    is_open, is_balanced = heap.zeros(len(labels), np.bool_), heap.zeros(len(labels), np.bool_)
    for side in range(len(sums)):
        is_open[labels[side // 3]] |= sums[side] != 0
    for face, label in enumerate(labels):
        is_balanced[face] = counts[face] and not is_open[label]
    return is_balanced


@native
def _with_cavities(heap: Heap, corners: F64s, shell: I64s, volumes: F64s) -> I64s:
    """The faces of shells with a positive volume, and of those with a negative one that lie in solid."""
    encloses, inward, outward = heap.zeros(len(shell), np.int64), List[Ranked](heap), 0
    for face, volume in enumerate(volumes):
        if volume > 0:
            encloses[face], outward = 1, outward + 1
        elif volume < 0:
            inward.append(Ranked(volume, float(shell[face]), face))
    if len(inward) == 0 or outward == 0:
        return encloses
    tree, bvh, places = Tree(heap, len(shell)), Bvh(heap), separate_sets(heap, len(shell))
    tree.fill(corners, part(corners, 0, 0), places)
    for place in range(len(shell)):
        face = tree.tags[place]
        places[face], tree.tags[place] = place, encloses[face]
    bvh.add(Part(heap, 0, tree), UPRIGHT)
    # The largest come first, since what lies within a cavity is no longer in solid.
    sort(inward.items)
    start = 0
    for stop in range(1, len(inward) + 1):
        if stop == len(inward) or inward[stop].second != inward[start].second:
            probes, is_cavity = min(stop - start, _PROBES_PER_CAVITY), True
            for probe in range(probes):
                face = inward[start + probe * (stop - start - 1) // max(probes - 1, 1)].item
                is_cavity = is_cavity and is_enclosed(bvh.current(), _probe_on(corners, face))
            if is_cavity:
                for each in part(inward.items, start, stop):
                    encloses[each.item], tree.tags[places[each.item]] = 1, 1
            start = stop
    return encloses


@inline
def _probe_on(corners: np.ndarray, face: int) -> Vec:
    first = get(corners, 3 * face)
    second, third = get(corners, 3 * face + 1) - first, get(corners, 3 * face + 2) - first
    return first + second * _PROBE_WEIGHTS.y + third * _PROBE_WEIGHTS.z


@inline
def _normal(corners: np.ndarray, face: int) -> Vec:
    first = get(corners, 3 * face)
    return cross(get(corners, 3 * face + 1) - first, get(corners, 3 * face + 2) - first)


@inline
def _flip(corners: np.ndarray, face: int) -> None:
    first, last = get(corners, 3 * face), get(corners, 3 * face + 2)
    put(corners, 3 * face, last)
    put(corners, 3 * face + 2, first)
