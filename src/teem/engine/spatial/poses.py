"""Where something stands, and the poses between two of its poses."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline, native
from teem.engine.vectors import Vec, cross, dot, is_zero, length, put, vec64


class Pose(NamedTuple):
    """An origin, and where its own axes point in the world."""

    at: Vec
    x: Vec
    y: Vec
    z: Vec

    def turned(self, local: Vec) -> Vec:
        return self.x * local.x + self.y * local.y + self.z * local.z

    def placed(self, local: Vec) -> Vec:
        return self.turned(local) + self.at

    def unturned(self, way: Vec) -> Vec:
        return Vec(dot(self.x, way), dot(self.y, way), dot(self.z, way))

    def moved_to(self, at: Vec) -> "Pose":
        return Pose(at, self.x, self.y, self.z)

    def is_turned_like(self, other: "Pose") -> bool:
        return is_zero(self.x - other.x) and is_zero(self.y - other.y) and is_zero(self.z - other.z)

    def is_like(self, other: "Pose") -> bool:
        return is_zero(self.at - other.at) and self.is_turned_like(other)


UPRIGHT = Pose(Vec(0.0, 0.0, 0.0), Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0))


def pose_from(at: np.ndarray | tuple[float, ...], rotation: np.ndarray) -> Pose:
    """The pose of an origin, and of a (3, 3) rotation from its own axes to the world's."""
    return Pose(vec64(at), *map(Vec._make, rotation.T.tolist()))


@inline
def turned_by(at: Vec, x: float, y: float, z: float, w: float) -> Pose:
    """The pose of an origin and a unit quaternion."""
    return Pose(
        at,
        Vec(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        Vec(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        Vec(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


@inline
def put_pose(floats: np.ndarray, first: int, pose: Pose) -> None:
    """Store a pose as the four vectors from `first` on."""
    for index in range(4):
        put(floats, first + index, pose[index])


class Motion(NamedTuple):
    """A move from one pose to another: along a straight line, and turning the shorter way about one axis."""

    start: Pose
    end: Pose
    distance: float
    angle: float
    axis: Vec

    @property
    def yaw(self) -> float:
        """The part of the turn that is about Z, in radians."""
        return self.angle * self.axis.z

    @native
    def pose_at(self, share: float) -> Pose:
        start = self.start
        if share == 1:
            return self.end
        at, sine, cosine = (
            start.at + (self.end.at - start.at) * share,
            math.sin(self.angle * share),
            math.cos(self.angle * share),
        )
        x, y, z = (
            _spun(start.x, self.axis, sine, cosine),
            _spun(start.y, self.axis, sine, cosine),
            _spun(start.z, self.axis, sine, cosine),
        )
        return Pose(at, x, y, z)


@inline
def _spun(way: Vec, axis: Vec, sine: float, cosine: float) -> Vec:
    aside = cross(axis, way)
    return way + aside * sine + cross(axis, aside) * (1 - cosine)


@native
def motion_between(start: Pose, end: Pose) -> Motion:
    distance = length(end.at - start.at)
    if start.is_turned_like(end):
        return Motion(start, end, distance, 0.0, Vec(0.0, 0.0, 0.0))
    skew = cross(start.x, end.x) + cross(start.y, end.y) + cross(start.z, end.z)
    twice_cosine, axis = dot(start.x, end.x) + dot(start.y, end.y) + dot(start.z, end.z) - 1, skew
    if twice_cosine < 0:
        # Near half a turn the skew vanishes. This sum is along the axis, for whichever way isn't across it.
        for way in (UPRIGHT.x, UPRIGHT.y, UPRIGHT.z):
            along = end.turned(start.unturned(way)) + start.turned(end.unturned(way)) - way * twice_cosine
            axis = along if length(along) > length(axis) else axis
    axis = axis * (math.copysign(1.0, dot(axis, skew)) / max(length(axis), 1e-300))
    return Motion(start, end, distance, math.atan2(dot(axis, skew), twice_cosine), axis)
