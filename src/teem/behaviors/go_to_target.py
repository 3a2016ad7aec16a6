from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import steer_to_goal
from teem.engine.native.marks import native
from teem.engine.runtime.table import Table
from teem.engine.vectors import ONE, ZERO, length
from teem.locomotion.animals import Animals, has_target, way_to_go
from teem.locomotion.flight import Flight
from teem.locomotion.homing import Homing, homing_for, homing_speed
from teem.locomotion.resources import Timing
from teem.locomotion.wish import NO_WISH, Wish


class GoToTarget(Behavior):
    """Fly to the target that the routine has given each animal, and stop there."""

    name: ClassVar[str] = "go_to_target"
    is_innate: ClassVar[bool] = True
    weight: float = weight(25.0)
    priority: int = priority(1)

    @native
    def is_applicable(self, table: Table) -> bool:
        return "target" in table

    @native
    def bind(self, steering: Steering, flight: Flight, timing: Timing) -> None:
        steering.pull(_go, homing_for(flight.speed, flight.agility, timing.dt))


@SteeringRule
def _go(row: int, animals: Animals, homing: Homing) -> Wish:
    if not has_target(animals, row):
        return NO_WISH
    way = way_to_go(animals, row)
    return Wish(steer_to_goal(animals, row, way, ONE), ZERO, homing_speed(length(way), homing))
