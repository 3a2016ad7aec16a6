"""The three rules as in the classic models: every neighbor in a zone counts alike, by direction alone."""

from typing import Any, NamedTuple

from teem.behaviors.base import Steering, SteeringRule
from teem.behaviors.steering import Sight, neighbor, seen, way_to
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import native
from teem.engine.vectors import NOTHING, ZERO, dot, f32, get, unit
from teem.locomotion.animals import Animals
from teem.locomotion.wish import Wish, push
from teem.settings import setting


def by_direction() -> Any:
    return setting(
        False, "Every neighbor counts alike, and any pull is a full one, as in the classic models."
    )


class _Zone(NamedTuple):
    toward: float
    along: float
    inner_squared: float


@native
def pull_by_direction(
    steering: Steering, view: Sight, *, toward: float = 0, along: float = 0, inner: float = 0
) -> None:
    steering.pull(_follow, view, narrowed(_Zone(toward, along, inner * inner)))


@SteeringRule
def _follow(row: int, animals: Animals, view: Sight, zone: _Zone) -> Wish:
    forward, total, count = unit(get(animals.velocity, row)), NOTHING, ZERO
    for slot in range(view.neighbors.counts[row]):
        other = neighbor(view, row, slot)
        way = way_to(animals, view, row, other)
        counts = seen(view, forward, way) * f32(dot(way, way) >= zone.inner_squared)
        total = total + (unit(way) * zone.toward + unit(get(animals.velocity, other)) * zone.along) * counts
        count += counts
    return push(unit(total + forward * (zone.along * f32(count > ZERO))))
