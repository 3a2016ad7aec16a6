"""Perches that stand alone or in patches: on posts, flat tops, open floors and peaks."""

import math

import numpy as np

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import Ranked, sort
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import List
from teem.engine.vectors import Vec, get, length
from teem.habitat.footholds.probing import FOR_SEEKING, Probes
from teem.habitat.footholds.spots import PLAZA, TOP, UP, Foothold, Footholds
from teem.habitat.footholds.thinning import Spacing
from teem.habitat.footholds.welding import WeldedMesh
from teem.habitat.matching import following, join, label_of, separate_sets

# The cosines of the steepest top, and of the steepest floor to walk on.
_FLAT, _WALKABLE = 0.94, 0.985
# A top up to this wide has one perch, in its middle.
_POST_M = 0.8
_AREA_OF_A_TOP_M2, _MOST_TOPS = 8.0, 30_000
_LEAST_FLOOR_M2, _AREA_OF_A_PLAZA_M2, _MOST_PLAZAS = 50.0, 200.0, 1000
# A plaza's middle has a free ball of this radius over it, and is this far from another's.
_OPEN_M, _BETWEEN_PLAZAS_M = 1.5, 9.0
_TRIES_FOR_A_PLAZA = 3
# Its perches lie as a sunflower's seeds do, which are evenly spaced and form no rows.
_ON_A_PLAZA, _PLAZA_STEP_M, _GOLDEN_ANGLE, _PLAZA_UNEVENNESS_M = 31, 0.43, 2.399963229728653, 0.3
# Multiples of these fill a square evenly.
_STRIDES = 0.7548776662466927, 0.5698402909980532


@native
def on_flats(posts: Footholds, others: Footholds, mesh: WeldedMesh, probes: Probes) -> None:
    """Perches on posts. The `others` are in patches on large open floors, and then over other flat tops."""
    heap, count, points = posts.heap, len(mesh.areas), len(mesh.points) // 3
    patches, sizes = separate_sets(heap, points), heap.zeros(points, np.float64)
    middles, is_wide = heap.zeros(points, Vec), heap.zeros(points, np.bool_)
    for corner, point in enumerate(mesh.faces):
        if mesh.upness[corner // 3] > _FLAT:
            join(patches, point, mesh.faces[following(corner)])
    for corner, point in enumerate(mesh.faces):
        if mesh.upness[corner // 3] > _FLAT:
            patch, share = label_of(patches, point), mesh.areas[corner // 3] / 3
            sizes[patch] += share
            middles[patch] = middles[patch] + (get(mesh.points, point) - get(mesh.points, patch)) * share
    for patch, size in enumerate(sizes):
        if size > 0:
            middles[patch] = get(mesh.points, patch) + middles[patch] * (1 / size)
    for corner, point in enumerate(mesh.faces):
        if mesh.upness[corner // 3] > _FLAT:
            patch = label_of(patches, point)
            is_wide[patch] |= length(get(mesh.points, point) - middles[patch]) > _POST_M / math.sqrt(2.0)

    floors, weights = heap.zeros(count, np.float64), heap.zeros(count, np.float64)
    for face, area in enumerate(mesh.areas):
        patch = label_of(patches, mesh.faces[3 * face])
        if mesh.upness[face] > _WALKABLE and sizes[patch] > _LEAST_FLOOR_M2:
            # Floors have few perches but their plazas.
            floors[face], weights[face] = area, area * _AREA_OF_A_TOP_M2 / _LEAST_FLOOR_M2
        elif mesh.upness[face] > _FLAT and is_wide[patch]:
            weights[face] = area
    _plazas(others, mesh, floors, probes)
    narrow, wide = 0, 0
    for patch, size in enumerate(sizes):
        if size > 0 and (wide if is_wide[patch] else narrow) < _MOST_TOPS:
            _add_on_solid(others if is_wide[patch] else posts, Foothold(middles[patch], TOP), 0.05, probes)
            narrow, wide = narrow + int(not is_wide[patch]), wide + int(is_wide[patch])
    tops = int(min(_total(weights) / _AREA_OF_A_TOP_M2, float(_MOST_TOPS)))
    scattered = _scattered(heap, mesh, weights, tops)
    for index in range(tops):
        others.append(Foothold(get(scattered, index), TOP))


@native
def on_peaks(found: Footholds, mesh: WeldedMesh) -> None:
    """Perches on the corners that are above all their neighbors, as on a spire, a dome or a rock."""
    heap, points = found.heap, len(mesh.points) // 3
    is_used, is_overtopped = heap.zeros(points, np.bool_), heap.zeros(points, np.bool_)
    for corner, point in enumerate(mesh.faces):
        others = max(mesh.corner(following(corner)).z, mesh.corner(following(following(corner))).z)
        is_used[point] = True
        is_overtopped[point] |= mesh.corner(corner).z <= others
    peaks = List[Ranked](heap)
    for point in range(points):
        if is_used[point] and not is_overtopped[point]:
            peaks.append(Ranked(-get(mesh.points, point).z, 0.0, point))
    sort(peaks.items)
    for index in range(min(len(peaks), _MOST_TOPS)):
        found.append(Foothold(get(mesh.points, peaks[index].item), TOP))


@native
def _plazas(found: Footholds, mesh: WeldedMesh, floors: F64s, probes: Probes) -> None:
    count = math.ceil(min(_total(floors) / _AREA_OF_A_PLAZA_M2, float(_MOST_PLAZAS)))
    tried = _scattered(found.heap, mesh, floors, _TRIES_FOR_A_PLAZA * count)
    middles = Spacing(found.heap, _BETWEEN_PLAZAS_M, count)
    # Each round of tries covers the whole floor.
    for turn in range(_TRIES_FOR_A_PLAZA * count):
        middle = get(tried, turn % count * _TRIES_FOR_A_PLAZA + turn // count)
        if (
            middles.count < count
            and probes.effort < FOR_SEEKING
            and not middles.is_crowded(middle)
            and probes.is_clear(middle + UP * (1.05 * _OPEN_M), _OPEN_M)
            and probes.has_room(middle)
        ):
            middles.add(middle)
            for seed in range(_ON_A_PLAZA):
                angle, out = seed * _GOLDEN_ANGLE + turn, _PLAZA_STEP_M * math.sqrt(seed + 0.5)
                aside = Vec(math.cos(angle), math.sin(angle), 0.0) * out
                _add_on_solid(found, Foothold(middle + aside, PLAZA), _PLAZA_UNEVENNESS_M, probes)


@native
def _add_on_solid(found: Footholds, spot: Foothold, within: float, probes: Probes) -> None:
    """Add a spot, moved onto the solid just above or below it, if there is one."""
    drop = probes.drop(spot.feet, within, within) if probes.effort < FOR_SEEKING else math.inf
    if drop < math.inf:
        found.append(Foothold(spot.feet - UP * drop, spot.kind))


@native
def _total(numbers: F64s) -> float:
    total = 0.0
    for number in numbers:
        total += number
    return total


@native
def _scattered(heap: Heap, mesh: WeldedMesh, weights: F64s, count: int) -> F64s:
    points, total, face, reached = heap.zeros(3 * count, np.float64), _total(weights), -1, 0.0
    for index in range(count):
        mark = index + 0.5
        while reached < mark * total / count and face + 1 < len(weights):
            face += 1
            reached += weights[face]
        one, other = (0.3 + mark * _STRIDES[0]) % 1.0, (0.3 + mark * _STRIDES[1]) % 1.0
        if one + other > 1:
            one, other = 1 - one, 1 - other
        first = mesh.corner(3 * face)
        aside = (mesh.corner(3 * face + 1) - first) * one + (mesh.corner(3 * face + 2) - first) * other
        points[3 * index], points[3 * index + 1], points[3 * index + 2] = first + aside
    return points
