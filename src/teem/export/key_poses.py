"""A few poses of a table that mix into all the others, as morph targets must.

Weights are never negative, since Blender would clamp them, and every target is a true pose with true normals.
"""

from typing import NamedTuple

import numpy as np

# How far off the worst vertex may be, as a share of the body's reach. Each key costs each animal a weight,
# so the demand eases as they grow in number.
_KEY_COUNTS, _TOLERANCES = (16, 32), (0.012, 0.03)
_MOST_POSES = 65
_STEPS = 80


class KeyPoses(NamedTuple):
    rows: list[int]
    """Each key's index among all poses, clip after clip. The first key is the table's first pose."""
    weights: np.ndarray
    """(clips, poses, keys), each of which sums to 1."""


def key_poses(positions: np.ndarray) -> KeyPoses:
    """Choose keys among (clips, poses, vertices, 3). The pose that fits worst is added until all fit."""
    poses = positions.reshape(-1, positions.shape[2] * 3)
    poses = (poses - poses.mean(axis=0)) / np.linalg.norm(positions, axis=-1).max()
    products = (poses @ poses.T).astype(np.float64)
    rows, weights = [0], np.ones((len(poses), 1))
    while len(rows) < _MOST_POSES:
        offsets = (weights.astype(np.float32) @ poses[rows] - poses).reshape(len(poses), -1, 3)
        errors = np.einsum("pvi,pvi->pv", offsets, offsets).max(axis=1)
        errors[rows] = 0
        if errors.max() < np.interp(len(rows), _KEY_COUNTS, _TOLERANCES) ** 2 and len(rows) > 1:
            break
        rows.append(int(errors.argmax()))
        weights = _fitted(np.pad(weights, ((0, 0), (0, 1))), products[np.ix_(rows, rows)], products[:, rows])
        weights[rows] = np.eye(len(rows))
    return KeyPoses(rows, weights.astype(np.float32).reshape(*positions.shape[:2], -1))


def _fitted(weights: np.ndarray, among_keys: np.ndarray, with_keys: np.ndarray) -> np.ndarray:
    """Least squares on the simplex, by accelerated projected gradients."""
    step, ahead = 1 / max(np.linalg.eigvalsh(among_keys)[-1], 1e-12), weights
    for number in range(_STEPS):
        before, weights = weights, _on_simplex(ahead - step * (ahead @ among_keys - with_keys))
        ahead = weights + number / (number + 3) * (weights - before)
    return weights


def _on_simplex(points: np.ndarray) -> np.ndarray:
    falling = -np.sort(-points, axis=1)
    shifts = (np.cumsum(falling, axis=1) - 1) / np.arange(1, points.shape[1] + 1)
    return np.maximum(points - shifts.max(axis=1, keepdims=True), 0)
