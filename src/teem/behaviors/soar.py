from typing import ClassVar, NamedTuple

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import around, steer_toward
from teem.engine.native.marks import native
from teem.engine.vectors import ONE, UP, ZERO, clamp, f32, get, length, limited, ramp
from teem.habitat.live_flow import LiveFlow, flow_now
from teem.habitat.wind import thermal_radius, way_to_thermal
from teem.locomotion.animals import Animals, has_target
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# It circles at this share of a thermal's radius, and sinks through the air at this many times `glide_sink`.
_CIRCLE, _SINK = f32(0.45), 1.3


class Soar(Behavior):
    """Make for the nearest thermal, and circle up in it on still wings."""

    name: ClassVar[str] = "soar"
    weight: float = weight(16.0)
    priority: int = priority(1)
    top: float = setting(150.0, "It climbs no higher above the ground.", unit="m", gt=0, le=1e6)

    @native
    def is_applicable(self, flow: LiveFlow) -> bool:
        return flow_now(flow).thermals > 0

    @native
    def bind(self, steering: Steering, flow: LiveFlow, flight: Flight) -> None:
        steering.pull(_soar, flow, _Wing(f32(self.top), f32(_SINK * flight.glide_sink)))


class _Wing(NamedTuple):
    top: float
    sink: float


@SteeringRule
def _soar(row: int, animals: Animals, wind: LiveFlow, wing: _Wing) -> Wish:
    if has_target(animals, row):
        return NO_WISH
    flow = flow_now(wind)
    position, radius = get(animals.position, row), thermal_radius(flow)
    way, height = way_to_thermal(flow, position), f32(position.z) - animals.ground[row]
    turn = limited(steer_toward(animals, row, around(way, radius * _CIRCLE, -ONE), ZERO) * f32(2), ONE)
    sink = wing.sink + flow.thermals * ramp(height, wing.top * f32(0.9), wing.top)
    holding = clamp(-sink - get(animals.velocity, row).z, -ONE, ONE) * ramp(
        radius - length(way), ZERO, radius * f32(0.3)
    )
    return push(turn + UP * holding)
