"""A body as three soft blobs, which is all that shows of it when it is a few pixels wide.

Triangles thinner than a pixel hit or miss the samples and so they twinkle. A Gaussian blob can be blurred
by a pixel exactly, and then covers the same area wherever it falls.
"""

import numpy as np

from teem.bodies import PosedMesh

BLOBS = 3  # right wing, body and left wing, or a fish's tail, middle and head
TEXELS_PER_BLOB = 3
_BODY_WIDTH = 0.22  # of the span
_WINGED_SPAN = 0.6  # of the length, at least
_UPPER_TRIANGLE = ([0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2])


def blob_table(mesh: PosedMesh) -> np.ndarray:
    """(clips, poses, 3 × blobs, 3): each blob's center, its variances, and its covariances xy, xz and yz."""
    blob_of_triangle = _blobs_of(mesh.positions[0][:, mesh.triangles].mean(axis=-2, dtype=float))
    blobs = []
    for blob in range(BLOBS):
        triangles = mesh.triangles[blob_of_triangle == blob]
        a, b, c = (mesh.positions[:, :, corner].astype(float) for corner in triangles.T)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=-1, keepdims=True)
        weights = areas / np.maximum(areas.sum(axis=-2, keepdims=True), np.finfo(float).tiny)
        sums = a + b + c
        center = (weights * sums).sum(axis=-2) / 3
        # The mean of p pᵀ over a triangle.
        spread = sum((weights * each).mT @ each for each in (a, b, c, sums)) / 12 - _outer(center)
        blobs.append(np.concatenate([center, spread[..., _UPPER_TRIANGLE[0], _UPPER_TRIANGLE[1]]], axis=-1))
    return np.stack(blobs, axis=2).reshape(*mesh.positions.shape[:2], BLOBS * TEXELS_PER_BLOB, 3)


def _blobs_of(centers: np.ndarray) -> np.ndarray:
    """Which blob each triangle is in, from their (poses, triangles, 3) centers in the main clip."""
    spread = centers[np.ptp(centers[..., 1], axis=1).argmax()]
    length, span, _ = np.ptp(spread, axis=0)
    if span < _WINGED_SPAN * length:
        return np.digitize(spread[:, 0], spread[:, 0].min() + length * np.arange(1, BLOBS) / BLOBS)
    return np.digitize(spread[:, 1], np.array([-0.5, 0.5]) * _BODY_WIDTH * span)


def mean_paint(mesh: PosedMesh) -> dict[str, np.ndarray | float]:
    """The color, dye and translucency that give the body's average look."""
    corners = mesh.positions[0, 0, mesh.triangles].astype(float)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=-1)
    weights = np.bincount(mesh.triangles.ravel(), areas.repeat(3) + np.finfo(float).tiny, len(mesh.dye))
    weights = weights / weights.sum()
    return {
        "color": weights @ mesh.colors,
        "dye": weights @ mesh.dye,
        # A part that gives light would brighten the whole speck.
        "translucency": float(weights @ np.where(mesh.translucency > 1, 0, mesh.translucency)),
    }


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., :, None] * vectors[..., None, :]
