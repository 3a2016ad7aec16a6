"""Perches in rows: on ledges, ridges and rails."""

import numpy as np

from teem.habitat.footholds.probing import Probes
from teem.habitat.footholds.welding import LEDGE, RAIL, RIDGE, TOP, UP, Spots, WeldedMesh, directions, joined

_SPACING_M = 0.7
# On a vast mesh the spacing widens, to keep to about this many.
_MOST_SPOTS = 150_000
_SHORTEST_EDGE_M = 0.25
# The sines of the steepest edge, and of the steepest face that may rise from one.
_STEEPEST, _STEEPEST_FACE = 0.5, 0.62
# The faces at an edge fold by 25° or more, and a row of edges bends by 40° or less.
_LEAST_FOLD, _STRAIGHT_COSINE = 0.43, 0.76
_MOST_EDGES_AT_A_CORNER = 6
# The surface is probed this far to each side. It falls by a slope's depth beside a ridge, by a step's or more
# beside a ledge, and sheer beside a rail.
_ASIDE_M, _SLOPE_M, _STEP_M, _SHEER_M = 0.2, 0.04, 0.15, 0.45
_INSET_M = 0.035
_ACROSS_A_RAIL_M = np.linspace(-_ASIDE_M, _ASIDE_M, 21)
_LEVEL_M = 0.004


def along_edges(mesh: WeldedMesh, probes: Probes) -> Spots:
    points, along = points_along(mesh.points[_chained(mesh.points, _creases(mesh))])
    across = directions(np.cross(along, UP))
    left, right = _fall(points, across, probes), _fall(points, -across, probes)
    least, most = np.minimum(left, right), np.maximum(left, right)
    kinds = np.where(least < _SLOPE_M, LEDGE, np.where(least > _SHEER_M, RAIL, RIDGE))
    is_kept = (least >= _SLOPE_M) | (most > _STEP_M)
    inward = across * np.where(left < right, 1, -1)[:, None]

    ledges = np.flatnonzero(is_kept & (kinds == LEDGE))
    points[ledges] += _INSET_M * inward[ledges]
    drops = probes.drop(points[ledges], _INSET_M, _INSET_M)
    points[ledges, 2] -= drops
    is_kept[ledges] = np.isfinite(drops)

    narrow = np.flatnonzero(is_kept & (kinds != LEDGE))
    points[narrow], is_flat = _centered_on_top(points[narrow], across[narrow], probes)
    kinds[narrow[is_flat]] = RAIL
    return Spots(points, kinds).where(is_kept)


def along_rods(corners: np.ndarray, radii: np.ndarray) -> Spots:
    """Perches on rounded pieces. A capsule that lies level is a rail, and a sphere or a post has a top."""
    ends = corners[:, :2]
    ways = ends[:, 1] - ends[:, 0]
    is_rail = (np.linalg.norm(ways, axis=1) > _SPACING_M) & (np.abs(directions(ways)[:, 2]) < _STEEPEST)
    along = directions(ways[is_rail])
    lift = directions(UP - along * along[:, 2:]) * radii[is_rail, None]
    tops = ends[np.arange(len(ends)), ends[:, :, 2].argmax(axis=1)] + radii[:, None] * UP
    return joined(
        [Spots.of(RAIL, points_along(ends[is_rail] + lift[:, None])[0]), Spots.of(TOP, tops[~is_rail])]
    )


def _fall(points: np.ndarray, side: np.ndarray, probes: Probes) -> np.ndarray:
    """How much lower the surface is to one side of each point, in m. A wall there counts as a rise."""
    beside = points + _ASIDE_M * side
    is_walled = np.isfinite(probes.ray(points + _ASIDE_M * UP, _ASIDE_M * side))
    falls = np.minimum(probes.drop(beside, _ASIDE_M, 2 * _SHEER_M), probes.over_ground(beside))
    return np.where(is_walled, -_ASIDE_M, falls)


def _centered_on_top(points: np.ndarray, across: np.ndarray, probes: Probes) -> tuple[np.ndarray, np.ndarray]:
    """The middle of the highest part of a narrow top, and whether that is flat."""
    profile = points[:, None] + _ACROSS_A_RAIL_M[:, None] * across[:, None]
    drops = probes.drop(profile.reshape(-1, 3), _STEP_M, _LEVEL_M).reshape(profile.shape[:2])
    # A ray may slip past the edge itself.
    own = len(_ACROSS_A_RAIL_M) // 2
    drops[:, own] = np.minimum(drops[:, own], 0)
    is_highest = drops < drops.min(axis=1, keepdims=True) + _LEVEL_M
    widths = is_highest.sum(axis=1)
    middle = np.arange(len(points)), (is_highest.cumsum(axis=1) > widths[:, None] // 2).argmax(axis=1)
    return profile[middle] - drops[middle][:, None] * UP, widths > 1


def _creases(mesh: WeldedMesh) -> np.ndarray:
    """(n, 2) corners of the level edges at which the mesh folds down or ends."""
    start, end, third = (np.roll(mesh.faces, -turn, axis=1).ravel() for turn in range(3))
    along = directions(mesh.points[end] - mesh.points[start])
    rows = np.flatnonzero(np.abs(along[:, 2]) < _STEEPEST)
    start, end, along = start[rows], end[rows], along[rows]
    inward = mesh.points[third[rows]] - mesh.points[start]
    inward = directions(inward - along * (inward * along).sum(axis=1, keepdims=True))
    keys, edge = np.unique(np.minimum(start, end) << 32 | np.maximum(start, end), return_inverse=True)
    fold = np.linalg.norm([np.bincount(edge, column) for column in inward.T], axis=0)
    is_overhung = np.bincount(edge, inward[:, 2] > _STEEPEST_FACE) > 0
    keys = keys[(fold > _LEAST_FOLD) & ~is_overhung]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _chained(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The edges, ordered and turned so that those that continue each other follow each other."""
    # An end is twice an edge's number, plus 0 or 1.
    corners = edges.ravel()
    outward = directions(points[corners] - points[edges[:, ::-1].ravel()])
    by_corner, ends = np.argsort(corners, kind="stable"), np.arange(len(corners))
    partner, best = np.full(len(corners), -1), np.full(len(corners), _STRAIGHT_COSINE)
    for apart in range(1, _MOST_EDGES_AT_A_CORNER):
        rows = np.flatnonzero(corners[by_corner[:-apart]] == corners[by_corner[apart:]])
        pair = by_corner[rows], by_corner[rows + apart]
        straightness = -(outward[pair[0]] * outward[pair[1]]).sum(axis=1)
        for one, other in (pair, pair[::-1]):
            is_better = straightness > best[one]
            partner[one[is_better]], best[one[is_better]] = other[is_better], straightness[is_better]
    partner[partner[partner] != ends] = -1
    partners, is_taken, order = partner.tolist(), [False] * len(edges), []
    # Loose ends first, so that only rings start in the middle.
    for end in np.argsort(partner >= 0, kind="stable").tolist():
        while end >= 0 and not is_taken[end >> 1]:
            is_taken[end >> 1] = True
            order.append(end)
            end = partners[end ^ 1]
    starts = np.array(order, np.int64)
    return np.column_stack([corners[starts], corners[starts ^ 1]])


def points_along(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Even points along runs of (n, 2, 3) segments, the longest run first, and the directions there."""
    if not len(segments):
        return np.empty((0, 3)), np.empty((0, 3))
    ways = segments[:, 1] - segments[:, 0]
    lengths, along = np.linalg.norm(ways, axis=1), directions(ways)
    goes_on = (segments[1:, 0] == segments[:-1, 1]).all(axis=1)
    goes_on &= (along[1:] * along[:-1]).sum(axis=1) > _STRAIGHT_COSINE
    firsts = np.flatnonzero(np.append(True, ~goes_on))
    runs, reached = np.add.reduceat(lengths, firsts), np.cumsum(lengths) - lengths
    order = np.argsort(-runs, kind="stable")[:_MOST_SPOTS]
    order = order[runs[order] > _SHORTEST_EDGE_M]
    spacing = max(_SPACING_M, runs[order].sum() / _MOST_SPOTS)
    counts = np.maximum(runs[order] // spacing, 1).astype(np.int64)
    run, place = order.repeat(counts), np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
    marks = reached[firsts[run]] + (place + 0.5) / counts.repeat(counts) * runs[run]
    rows = np.searchsorted(reached, marks, side="right") - 1
    return segments[rows, 0] + along[rows] * (marks - reached[rows])[:, None], along[rows]
