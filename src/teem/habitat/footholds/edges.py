"""Perches in rows: on ledges, ridges and rails."""

import math

import numpy as np

from teem.engine.native.intrinsics import stack_array
from teem.engine.native.kinds import I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import Wholes
from teem.engine.vectors import Vec, cross, direction, dot, length
from teem.habitat.footholds.probing import FOR_SEEKING, Probes
from teem.habitat.footholds.rows import SPACING_M, Segment, Segments, chained, points_along
from teem.habitat.footholds.spots import LEDGE, RAIL, RIDGE, TOP, UP, Foothold, Footholds
from teem.habitat.footholds.welding import Rods, WeldedMesh
from teem.habitat.matching import edges_of, following

# The sines of the steepest edge, and of the steepest face that may rise from one.
_STEEPEST, _STEEPEST_FACE = 0.5, 0.62
# The faces at an edge fold by 25° or more.
_LEAST_FOLD = 0.43
# The surface is probed this far to each side. It falls by a slope's depth beside a ridge, by a step's or more
# beside a ledge, and sheer beside a rail.
_ASIDE_M, _SLOPE_M, _STEP_M, _SHEER_M = 0.2, 0.04, 0.15, 0.45
_INSET_M = 0.035
_PROBES_TO_A_SIDE = 10
_ACROSS_A_RAIL = 2 * _PROBES_TO_A_SIDE + 1
_LEVEL_M = 0.004


@native
def along_edges(found: Footholds, mesh: WeldedMesh, probes: Probes) -> None:
    heap = found.heap
    for point, along in points_along(heap, chained(heap, mesh.points, _creases(heap, mesh))):
        if probes.effort > FOR_SEEKING:
            return
        across = direction(cross(along, UP))
        left, right = _fall(point, across, probes), _fall(point, across * -1.0, probes)
        if min(left, right) >= _SLOPE_M:
            found.append(
                _centered_on_top(point, across, RAIL if min(left, right) > _SHEER_M else RIDGE, probes)
            )
        elif max(left, right) > _STEP_M:
            inset = point + across * (_INSET_M if left < right else -_INSET_M)
            drop = probes.drop(inset, _INSET_M, _INSET_M)
            if drop < math.inf:
                found.append(Foothold(inset - UP * drop, LEDGE))


@native
def has_a_drop(feet: Vec, probes: Probes) -> bool:
    """Whether the surface falls by a step on some side, as it does beside a ledge."""
    for eighth in range(8):
        side = Vec(math.cos(math.tau / 8 * eighth), math.sin(math.tau / 8 * eighth), 0.0)
        if _fall(feet + side * _INSET_M, side, probes) > _STEP_M:
            return True
    return False


@native
def along_rods(found: Footholds, rods: Rods) -> None:
    """Perches on rounded pieces. A capsule that lies level is a rail, and a sphere or a post has a top."""
    rails, tops = Segments(found.heap), Footholds(found.heap)
    for start, end, radius in rods:
        along = direction(end - start)
        if length(end - start) > SPACING_M and abs(along.z) < _STEEPEST:
            lift = direction(UP - along * along.z) * radius
            rails.append(Segment(start + lift, end + lift))
        else:
            tops.append(Foothold((end if end.z > start.z else start) + UP * radius, TOP))
    for mark in points_along(found.heap, rails):
        found.append(Foothold(mark.point, RAIL))
    for top in tops:
        found.append(top)


@native
def _fall(point: Vec, side: Vec, probes: Probes) -> float:
    """How much lower the surface is to one side of a point, in m. A wall there counts as a rise."""
    if probes.ray(point + UP * _ASIDE_M, side * _ASIDE_M) < math.inf:
        return -_ASIDE_M
    beside = point + side * _ASIDE_M
    return min(probes.drop(beside, _ASIDE_M, 2 * _SHEER_M), probes.over_ground(beside))


@native
def _centered_on_top(point: Vec, across: Vec, kind: int, probes: Probes) -> Foothold:
    """The middle of the highest part of a narrow top, which is a rail if that is flat."""
    drops, step = stack_array(_ACROSS_A_RAIL, np.float64), across * (_ASIDE_M / _PROBES_TO_A_SIDE)
    least, width = 0.0, 0
    for index in range(_ACROSS_A_RAIL):
        drops[index] = probes.drop(point + step * float(index - _PROBES_TO_A_SIDE), _STEP_M, _LEVEL_M)
        least = min(least, drops[index])
    # A ray may slip past the edge itself.
    drops[_PROBES_TO_A_SIDE] = min(drops[_PROBES_TO_A_SIDE], 0.0)
    for drop in drops:
        width += drop < least + _LEVEL_M
    middle, passed = -1, 0
    while passed <= width // 2:
        middle += 1
        passed += drops[middle] < least + _LEVEL_M
    feet = point + step * float(middle - _PROBES_TO_A_SIDE) - UP * drops[middle]
    return Foothold(feet, RAIL if width > 1 else kind)


@native
def _creases(heap: Heap, mesh: WeldedMesh) -> I64s:
    """Pairs of points, for the level edges at which the mesh folds down or ends."""
    folds, is_overhung = heap.zeros(len(mesh.faces), Vec), heap.zeros(len(mesh.faces), np.bool_)
    for side, edge in enumerate(edges_of(heap, mesh.faces)):
        along = direction(mesh.corner(following(side)) - mesh.corner(side))
        if abs(along.z) < _STEEPEST:
            inward = mesh.corner(following(following(side))) - mesh.corner(side)
            inward = direction(inward - along * dot(inward, along))
            folds[edge] = folds[edge] + inward
            is_overhung[edge] |= inward.z > _STEEPEST_FACE
    ends = Wholes(heap)
    for edge, fold in enumerate(folds):
        if length(fold) > _LEAST_FOLD and not is_overhung[edge]:
            ends.append(mesh.faces[edge])
            ends.append(mesh.faces[following(edge)])
    return ends.items
