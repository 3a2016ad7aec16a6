from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import match_velocity
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import ZERO, dot, f32, get
from teem.locomotion.animals import Animals
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish, push

PURSUIT = "pursuit"


class Pursue(Behavior):
    """Take up the velocity that a hunting routine asks for."""

    name: ClassVar[str] = "pursue"
    columns: ClassVar[tuple[Column, ...]] = (Column(PURSUIT, np.float32, (3,)),)
    weight: float = weight(40.0)
    priority: int = priority(1)

    @native
    def bind(self, steering: Steering, table: Table, flight: Flight) -> None:
        steering.pull(_pursue, table.flat(PURSUIT), f32(flight.speed))


@SteeringRule
def _pursue(row: int, animals: Animals, pursuits: np.ndarray, cruise: float) -> Wish:
    wanted = get(pursuits, row)
    return (
        push(match_velocity(animals, row, wanted, cruise * f32(0.3)))
        if dot(wanted, wanted) > ZERO
        else NO_WISH
    )
