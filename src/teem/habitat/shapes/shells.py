"""Which of a mesh's triangles have solid behind them."""

from typing import NamedTuple

import numpy as np

from teem.readers.model import distinct_rows

# Vertices that differ only by rounding error, as at the seam of a generated ball, are one.
_WELD_STEPS_ACROSS = 2.0**36
# A shell of mixed winding is a room only if this share of its area faces inward.
_INWARD_SHARE_OF_A_ROOM = 0.75
# A shell with less volume than this, times its area to the power 3/2, is a sheet with two sides.
_FLATNESS = 1e-9
_PROBES_PER_CAVITY = 16
# The weights are uneven, so that a ray from a probe meets no edge of a regular mesh.
_PROBE_WEIGHTS = np.array([0.2718281828, 0.3141592654, 0.4140125518])


class _Edges(NamedTuple):
    """The sides of faces, sorted so that those along one edge are together."""

    face: np.ndarray
    edge: np.ndarray
    direction: np.ndarray
    """Which way each side runs along its edge: +1 or −1."""

    def of(self, is_kept: np.ndarray) -> "_Edges":
        """The sides of some of the faces."""
        rows = is_kept[self.face]
        return _Edges(self.face[rows], self.edge[rows], self.direction[rows])

    def sharing(self) -> np.ndarray:
        """For each side, how many sides lie along its edge."""
        return np.bincount(self.edge)[self.edge]

    def pairs(self) -> np.ndarray:
        """The rows of the sides whose edge also has the next row's side."""
        return np.flatnonzero(self.edge[:-1] == self.edge[1:])


def find_shells(positions: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (n, 3, 3) triangles with stray windings mended, and whether each is part of a solid's skin."""
    corners = positions[faces]
    edges = _without_open_sheets(_edges(_welded(positions)[faces]), len(faces))
    if not len(edges.face):
        return corners, np.zeros(len(faces), bool)
    areas = np.linalg.norm(_normals(corners), axis=1) / 2
    patch, is_flipped = _patches(edges, areas)
    edges = edges._replace(direction=np.where(is_flipped[edges.face], -edges.direction, edges.direction))
    shell, is_closed = _shells(edges, patch)
    is_flipped &= is_closed
    corners[is_flipped] = corners[is_flipped, ::-1]

    # A shell's label is one of its faces, which gives a nearby point to measure from.
    cones = np.einsum("ni,ni->n", corners[:, 0] - corners[shell, 0], _normals(corners)) / 6
    volume, area, mended = (
        np.bincount(shell, weights)[shell] for weights in (cones, areas, areas * is_flipped)
    )
    is_closed &= np.abs(volume) > _FLATNESS * area**1.5
    is_muddled = is_closed & (volume < 0) & (area - mended < _INWARD_SHARE_OF_A_ROOM * area)
    corners[is_muddled] = corners[is_muddled, ::-1]
    volume[is_muddled] *= -1
    return corners, _with_cavities(corners, shell, np.where(is_closed, volume, 0))


def _welded(positions: np.ndarray) -> np.ndarray:
    offsets = positions - positions[0]
    step = np.abs(offsets).max() / _WELD_STEPS_ACROSS or 1.0
    return distinct_rows(np.rint(offsets / step).astype(np.int64))[1]


def _edges(faces: np.ndarray) -> _Edges:
    following = np.roll(faces, -1, axis=1)
    face = np.flatnonzero((faces != following).all(axis=1))
    start, end = faces[face].ravel().astype(np.int64), following[face].ravel().astype(np.int64)
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys, kind="stable")
    edge = np.cumsum(np.diff(keys[order], prepend=-1) != 0) - 1
    return _Edges(face.repeat(3)[order], edge, np.where(start < end, 1, -1).astype(np.int8)[order])


def _without_open_sheets(edges: _Edges, face_count: int) -> _Edges:
    """Peel off what has a free edge, such as a floor or a fin joined to a closed block."""
    while (is_free := (sharing := edges.sharing()) == 1).any():
        pairs = edges.pairs()
        pairs = pairs[sharing[pairs] == 2]
        patch = components(face_count, edges.face[pairs], edges.face[pairs + 1])
        edges = edges.of(~np.isin(patch, patch[edges.face[is_free]]))
    return edges


def _patches(edges: _Edges, areas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Faces joined by edges that only two share, and which to flip to agree with most of their patch."""
    pairs = edges.pairs()
    pairs = pairs[edges.sharing()[pairs] == 2]
    clash = edges.direction[pairs] == edges.direction[pairs + 1]
    first, second, count = edges.face[pairs], edges.face[pairs + 1], len(areas)
    if not clash.any():
        return components(count, first, second), np.zeros(count, bool)
    # Each face's front and back are nodes, and neighbors that clash join front to back.
    fronts, backs = components(
        2 * count,
        np.concatenate([first, first + count]),
        np.concatenate([second + count * clash, second + count * ~clash]),
    ).reshape(2, count)
    facing = np.bincount(fronts, areas, minlength=2 * count)
    is_outvoted = (facing[backs] > facing[fronts]) | ((facing[backs] == facing[fronts]) & (backs < fronts))
    return np.minimum(fronts, backs), is_outvoted


def _shells(edges: _Edges, patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each face's shell, and whether that is closed. Patches that aren't closed alone may be together."""
    is_alone = _is_balanced(edges, patch)
    rest = edges.of(~is_alone)
    pairs = rest.pairs()
    shell = components(len(patch), patch[rest.face[pairs]], patch[rest.face[pairs + 1]])[patch]
    has_sides = np.bincount(edges.face, minlength=len(patch)) > 0
    return shell, has_sides & (is_alone | _is_balanced(rest, shell))


def _is_balanced(edges: _Edges, label: np.ndarray) -> np.ndarray:
    """For each face: do those with its label run along each edge as often one way as the other?"""
    keys, which = np.unique(edges.edge * len(label) + label[edges.face], return_inverse=True)
    unbalanced = keys[np.bincount(which, edges.direction) != 0] % len(label)
    return ~np.isin(label, unbalanced)


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each node, the lowest node that the links connect it to."""
    label = np.arange(count)
    while len(first):
        np.minimum.at(label, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(jumped := label[label], label):
            label = jumped
        first, second = label[first], label[second]
        first, second = first[first != second], second[first != second]
    return label


def _with_cavities(corners: np.ndarray, shell: np.ndarray, volume: np.ndarray) -> np.ndarray:
    """The faces of shells with a positive volume, and of those with a negative one that lie in solid."""
    encloses = volume > 0
    inward = np.flatnonzero(volume < 0)
    if not len(inward) or not encloses.any():
        return encloses
    low, high = corners[..., :2].min(axis=1).T.copy(), corners[..., :2].max(axis=1).T.copy()
    inward = inward[np.lexsort([shell[inward], volume[inward]])]
    for rows in np.split(inward, np.flatnonzero(np.diff(shell[inward])) + 1):
        chosen = rows[np.linspace(0, len(rows) - 1, min(len(rows), _PROBES_PER_CAVITY)).astype(int)]
        probes = _PROBE_WEIGHTS @ corners[chosen]
        (west, south), (east, north) = probes[:, :2].min(axis=0), probes[:, :2].max(axis=0)
        near = corners[
            encloses & (low[0] <= east) & (high[0] >= west) & (low[1] <= north) & (high[1] >= south)
        ]
        encloses[rows] = len(near) > 0 and all(_depth(probe, near) > 0 for probe in probes)
    return encloses


def _depth(point: np.ndarray, triangles: np.ndarray) -> int:
    """How many more times a ray going up from the point leaves a solid than enters one."""
    corners = triangles - point
    weights = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))[..., 2]
    facing = (weights > 0).all(axis=1).astype(int) - (weights < 0).all(axis=1)
    is_above = (weights * corners[..., 2]).sum(axis=1) * facing > 0
    return int(facing[is_above].sum())


def _normals(corners: np.ndarray) -> np.ndarray:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
