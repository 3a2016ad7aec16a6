from typing import ClassVar, NamedTuple

from teem.behaviors.anchor import Anchor, Anchors, Place, place_setting, way_to_anchor
from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.resources import ActiveMode
from teem.behaviors.stay_home import StayHome
from teem.behaviors.steering import around, route, steer_toward
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.engine.vectors import ONE, UP, ZERO, dot, f32, length, level, limited, ramp, unit
from teem.locomotion.animals import Animals, heading
from teem.locomotion.wish import Wish, push
from teem.settings import setting

# A heading this many radians off the circle's is a full pull.
_FULL_PULL_ANGLE = f32(0.5)
# Far from the circle, it finds a way around solids, and this share of the pull goes into speed.
_FAR_RADII, _HURRY = f32(2.5), f32(0.25)


class Circle(Behavior):
    """Wheel about a point, which may move. A mode's own `around` comes before this one."""

    name: ClassVar[str] = "circle"
    columns: ClassVar[tuple[Column, ...]] = StayHome.columns
    weight: float = weight(10.0)
    around: Place | None = place_setting("where it last sat, or its home")
    radius: float = setting(15.0, "The circle's radius.", unit="m", gt=0, le=1e9)
    clockwise: bool = setting(False, "Whether it circles clockwise, as seen from above.")

    @native
    def bind(self, steering: Steering, anchors: Anchors, mode: ActiveMode) -> None:
        anchor = anchors.at(self.around, mode)
        ring = _Ring(f32(self.radius), f32(1 if self.clockwise else -1))
        steering.pull(_circle, anchor, ring)

    def things_named(self) -> tuple[str, ...]:
        return (self.around,) if isinstance(self.around, str) else ()


class _Ring(NamedTuple):
    radius: float
    sense: float


@SteeringRule
def _circle(row: int, animals: Animals, anchor: Anchor, ring: _Ring) -> Wish:
    way = way_to_anchor(animals, row, anchor)
    radii = length(level(way)) / ring.radius
    if radii > _FAR_RADII and len(animals.seat) == 0:
        way = route(animals, row, way)
    toward = unit(level(way))
    wanted = around(way, ring.radius, ring.sense) + UP * (way.z / (length(way) + ring.radius))
    turn = steer_toward(animals, row, wanted, f32(way.z != ZERO))
    forward = heading(animals, row)
    hurry = _HURRY * ramp(radii, _FAR_RADII, _FAR_RADII + ONE) * max(dot(forward, toward), ZERO)
    return push(limited(turn * (ONE / _FULL_PULL_ANGLE), ONE) + forward * hurry)
