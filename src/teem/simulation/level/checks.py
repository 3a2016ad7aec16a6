"""Refusing numbers that a host got wrong."""

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.text import Count, refuse
from teem.engine.spatial.poses import Pose
from teem.engine.vectors import Vec, cross, dot, length
from teem.settings import MAX_COORDINATE_M

_LONGEST_NAME = 1000
# A host's rotations are often float32, and have been multiplied many times.
_SKEW = 1e-3


@native
def check_point(name: str, point: Vec) -> None:
    for number in point:
        if not abs(number) <= MAX_COORDINATE_M:
            refuse(f"{name}: should be finite and within {MAX_COORDINATE_M} m of the origin, not {number}")


@native
def check_points(name: str, numbers: F64s, width: int, least: int, most: int) -> None:
    """They are flattened rows of `width` numbers."""
    if len(numbers) % width != 0:
        refuse(f"{name}: should have {width} numbers for each point, but has {Count(len(numbers))} in all")
    if not least <= len(numbers) // width <= most:
        refuse(f"{name}: should be from {least} to {Count(most)} points, not {Count(len(numbers) // width)}")
    for index, number in enumerate(numbers):
        if not abs(number) <= MAX_COORDINATE_M:
            refuse(
                f"{name}: should be finite and within {MAX_COORDINATE_M} m of the origin, "
                f"but point {index // width} has {number}"
            )


@native
def check_length(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        refuse(f"{name}: should be from {least} to {most} m, not {value}")


@native
def check_name(name: str, text: str) -> None:
    if len(text) > _LONGEST_NAME:
        refuse(f"{name}: should be at most {Count(_LONGEST_NAME)} bytes long")


@native
def checked_pose(pose: Pose) -> Pose:
    """The pose, with axes that are square to the last bit or so."""
    check_point("position", pose.at)
    x, y, z = pose.x, pose.y, pose.z
    skew = abs(dot(x, x) - 1) + abs(dot(y, y) - 1) + abs(dot(x, y)) + length(cross(x, y) - z)
    if not skew <= _SKEW:
        refuse("rotation: should only turn; put any scale or mirroring into the solid's own numbers")
    if skew < 1e-14:
        return pose
    x = x * (1 / length(x))
    y = y - x * dot(x, y)
    y = y * (1 / length(y))
    return Pose(pose.at, x, y, cross(x, y))
