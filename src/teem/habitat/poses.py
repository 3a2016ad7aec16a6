"""Where a solid stands, and the poses between two of its poses."""

import math
from typing import NamedTuple, Self

import numpy as np

from teem.habitat.shapes import Shape, rotation_matrix


class Pose(NamedTuple):
    at: np.ndarray
    rotation: np.ndarray
    """The (3, 3) rotation from the shape's own axes to the world's."""

    @classmethod
    def of(cls, shape: Shape) -> Self:
        return cls(np.array(shape.at), rotation_matrix(shape.rotation))

    def placed(self, local: np.ndarray) -> np.ndarray:
        return local @ self.rotation.T + self.at


class Motion:
    """A move from one pose to another: along a straight line, and turning the shorter way about one axis."""

    def __init__(self, start: Pose, end: Pose) -> None:
        self.start, self.end = start, end
        self.distance = math.dist(start.at, end.at)
        self.angle, self._axis = 0.0, np.zeros(3)
        if not np.array_equal(start.rotation, end.rotation):
            turn = end.rotation @ start.rotation.T
            # The axis is what the turn leaves unchanged. This finds it at half a turn too.
            axis = np.linalg.eigh(turn + turn.T)[1][:, -1]
            skew = (turn - turn.T)[[2, 0, 1], [1, 2, 0]]
            axis = skew / np.linalg.norm(skew) if np.trace(turn) > 1 and skew.any() else axis
            angle = math.atan2(axis @ skew, np.trace(turn) - 1)
            self.angle, self._axis = abs(angle), axis * math.copysign(1, angle)

    @property
    def yaw(self) -> float:
        """The part of the turn that is about Z, in radians."""
        return float(self.angle * self._axis[2])

    def pose_at(self, share: float) -> Pose:
        if share == 1:
            return self.end
        at, rotation = self.start.at + (self.end.at - self.start.at) * share, self.start.rotation
        if self.angle:
            cross, angle = np.cross(np.eye(3), self._axis), self.angle * share
            rotation = rotation + (math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross) @ rotation
        return Pose(at, rotation)
