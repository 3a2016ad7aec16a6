"""What a bake records of each animal at each frame."""

from collections.abc import Iterator

import numpy as np

from teem.readers.tracks import BAKE_VERSION
from teem.simulation.group import Group

FORMAT_VERSION = BAKE_VERSION

FIELDS: dict[str, tuple[type, tuple[int, ...]]] = {
    "id": (np.int64, ()),
    "position": (np.float64, (3,)),
    "orientation": (np.float32, (4,)),
    "velocity": (np.float32, (3,)),
    "state": (np.uint8, ()),
    "clip": (np.uint8, ()),
    "blend_clip": (np.uint8, ()),
    "blend": (np.float32, ()),
    "phase": (np.float32, ()),
    "size": (np.float32, ()),
    "color": (np.float32, (3,)),
    "kind": (np.uint8, ()),
}

Tracks = dict[str, np.ndarray]
Frames = Iterator[tuple[float, list[Tracks]]]
"""Each frame's time in seconds from the first, and the tracks of each group."""


class Tracker:
    """Reads one group frame after frame, keeping each quaternion on the side of the one before.

    q and -q are one orientation, but a program that interpolates between keys would spin the long way round.
    """

    def __init__(self, group: Group) -> None:
        self._group = group
        self._ids, self._orientations = np.empty(0, np.int64), np.empty((0, 4), np.float32)

    def read(self) -> Tracks:
        group, poses = self._group, self._group.poses()
        orientations = poses.orientation.copy()
        if len(self._ids):
            before = np.minimum(np.searchsorted(self._ids, poses.ids), len(self._ids) - 1)
            opposed = np.einsum("ij,ij->i", orientations, self._orientations[before]) < 0
            orientations[opposed & (self._ids[before] == poses.ids)] *= -1
        self._ids, self._orientations = poses.ids, orientations
        own = {
            "id": poses.ids,
            "orientation": orientations,
            "velocity": group.velocities,
            "state": group.states,
        }
        return {name: own[name] if name in own else getattr(poses, name) for name in FIELDS}
