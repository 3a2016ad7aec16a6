"""From teem's axes to those of glTF, Godot and three.js: Y is up, north is −Z, and a body faces +Z."""

import numpy as np

WORLD = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)

# Turning both the world's axes and the body's is linear in a quaternion, so its sign stays continuous.
_TURNS = np.sqrt(np.float32(0.5)) * np.array(
    [[1, 1, 0, 0], [0, 0, 1, 1], [1, -1, 0, 0], [0, 0, -1, 1]], np.float32
)


def world_points(points: np.ndarray, origin: tuple[float, ...]) -> np.ndarray:
    return (points - origin if any(origin) else points).astype(np.float32) @ WORLD.T


def world_turns(quaternions: np.ndarray) -> np.ndarray:
    """The orientations of things whose own axes turn as the world's do."""
    return (quaternions[:, [0, 2, 1, 3]] * (1, 1, -1, 1)).astype(np.float32)


def body_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., [1, 2, 0]]


def orientations(quaternions: np.ndarray) -> np.ndarray:
    return quaternions @ _TURNS.T
