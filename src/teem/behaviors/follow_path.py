from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
import pydantic

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.steering import steer_to_goal
from teem.engine.native.intrinsics import node_of
from teem.engine.native.marks import inline, native
from teem.engine.runtime.documents import item
from teem.engine.runtime.table import Column, Table
from teem.engine.runtime.writing import are_equal
from teem.engine.spatial.geometry import nearest_on_segment
from teem.engine.vectors import ZERO, Vec, dot, f32, get, i64, length, narrow, put, ramp
from teem.habitat.landmarks import spot_of
from teem.habitat.space import Space
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish, push
from teem.settings import Point, setting

MOST_POINTS = 100_000
_UNSTARTED = -1


class FollowPath(Behavior):
    """Fly along a line of points, joining it where it is nearest. At its end, circle the last point."""

    name: ClassVar[str] = "follow_path"
    columns: ClassVar[tuple[Column, ...]] = (Column("follow_path.leg", np.int32, fill=_UNSTARTED),)
    weight: float = weight(15.0)
    points: Annotated[tuple[Point, ...], pydantic.Field(min_length=2, max_length=MOST_POINTS)] = setting(
        about="Places on the map, or points with a height.", unit="m", scales=False
    )
    loop: bool = setting(False, "Go on from the last point to the first.")
    look_ahead: float = setting(12.0, "It aims this far along the path.", unit="m", gt=0, le=1e6)
    radius: float = setting(
        2.0, "This near the path it flies alongside, so a flock keeps its width.", unit="m", ge=0, le=1e6
    )

    @pydantic.field_validator("points")
    @classmethod
    def _points_are_alike(cls, points: tuple[Point, ...]) -> tuple[Point, ...]:
        if len({len(point) for point in points}) > 1:
            raise ValueError("should all have two numbers, or all three")
        return points

    @native
    def bind(self, steering: Steering, table: Table, space: Space) -> None:
        given = node_of(self.points)
        count, has_height = len(given), not space.is_flat and len(item(given, 0)) == 3  # type: ignore[arg-type]
        points = steering.heap.zeros(3 * (count + 1), np.float64)
        for index, each in enumerate(given):
            point = spot_of(each).point
            put(points, index, Vec(point.x, point.y, point.z if has_height else 0.0))
        put(points, count, get(points, 0))
        path = _Path(
            points, count - 1 + self.loop, self.loop, float(has_height), self.look_ahead, f32(self.radius)
        )
        steering.pull(_follow, path, table.flat("follow_path.leg"))

    def forgets(self, before: Behavior) -> bool:
        old = node_of(before)
        return not (are_equal(node_of(self.points), old["points"]) and self.loop == old["loop"].whole())

    @classmethod
    def example(cls) -> Self:
        return cls(points=((0, 0), (1, 0)))


class _Path(NamedTuple):
    points: np.ndarray
    legs: int
    loops: bool
    has_height: float
    look_ahead: float
    radius: float


@inline
def _nearest_on_leg(path: _Path, leg: int, here: Vec) -> Vec:
    return nearest_on_segment(here, get(path.points, leg), get(path.points, leg + 1))


@inline
def _nearest_leg(path: _Path, here: Vec) -> int:
    best, least = 0, np.inf
    for leg in range(path.legs):
        distance = length(_nearest_on_leg(path, leg, here) - here)
        if distance < least:
            best, least = leg, distance
    return best


@inline
def _next_leg(path: _Path, leg: int) -> int:
    """At the end of an open path, this is the same leg."""
    return leg + 1 if leg + 1 < path.legs else 0 if path.loops else leg


@inline
def _point_ahead(path: _Path, leg: int, point: Vec) -> Vec:
    left = path.look_ahead
    for _ in range(path.legs):
        rest = get(path.points, leg + 1) - point
        if length(rest) > left:
            return point + rest * (left / length(rest))
        point, left, leg = point + rest, left - length(rest), _next_leg(path, leg)
    return point


@SteeringRule
def _follow(row: int, animals: Animals, path: _Path, legs: np.ndarray) -> Wish:
    position = get(animals.position, row)
    here = Vec(position.x, position.y, position.z * path.has_height)
    leg = i64(legs[row]) if 0 <= legs[row] < path.legs else _nearest_leg(path, here)
    for _ in range(path.legs):
        # A leg is done near its end: an animal that cuts the corner never draws level with it.
        start, end = get(path.points, leg), get(path.points, leg + 1)
        if (
            dot(end - here, end - start) > 0.5 * path.look_ahead * length(end - start)
            or _next_leg(path, leg) == leg
        ):
            break
        leg = _next_leg(path, leg)
    legs[row] = leg
    on_path = _nearest_on_leg(path, leg, here)
    ahead, back = narrow(_point_ahead(path, leg, on_path) - on_path), narrow(on_path - here)
    way = ahead + back * ramp(length(back), ZERO, path.radius + path.radius)
    return push(steer_to_goal(animals, row, way, f32(path.has_height)))
