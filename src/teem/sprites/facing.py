"""Which way to turn and flip each animal's sprite."""

import math

import numpy as np

from teem.simulation.poses import Poses

STEEPEST = math.radians(70)
"""From the side, a sprite is never tilted further."""

_PAST_UPRIGHT = math.sin(math.radians(15))  # a heading must be this far over before the sprite flips


class Facing:
    """Keep one for each group that is drawn: from the side it remembers who faces left."""

    def __init__(self, view: str) -> None:
        self._is_side_view = view == "side"
        self._ids, self._is_left = np.zeros(0, np.int64), np.zeros(0, bool)

    def __call__(self, poses: Poses) -> tuple[np.ndarray, np.ndarray]:
        """Radians to turn each sprite counterclockwise, and whether to then mirror it left to right."""
        x, y, z, w = np.ascontiguousarray(poses.orientation.T)
        # The heading is read from the body's left, which stays in the plane when it hangs head down.
        east, north, rise = 1 - 2 * (x * x + z * z), 2 * (z * w - x * y), 2 * (x * z - y * w)
        if not self._is_side_view:
            return np.arctan2(north, east), np.zeros(len(poses), bool)
        is_left = east < 0
        unsure = np.flatnonzero(np.abs(east) < _PAST_UPRIGHT)
        if np.array_equal(poses.ids, self._ids):
            is_left[unsure] = self._is_left[unsure]
        elif len(self._ids):
            rows = np.searchsorted(self._ids, poses.ids[unsure]).clip(max=len(self._ids) - 1)
            is_known = self._ids[rows] == poses.ids[unsure]
            is_left[unsure[is_known]] = self._is_left[rows[is_known]]
        self._ids, self._is_left = poses.ids, is_left
        tilt = np.arctan2(north, np.where(is_left, -east, east)).clip(-STEEPEST, STEEPEST)
        return tilt + np.arcsin(rise.clip(-1, 1)), is_left
