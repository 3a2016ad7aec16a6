from typing import ClassVar

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.directions import by_direction, directed
from teem.behaviors.steering import Sight, field_of_view, neighbor, neighbor_radius, seen, sight, way_to
from teem.engine.vectors import NOTHING, ONE, ZERO, f32, get
from teem.locomotion.animals import Animals, heading
from teem.locomotion.wish import Wish, push


class Alignment(Behavior):
    """Match the neighbors' mean velocity. A difference as large as the cruising speed is a full pull."""

    name: ClassVar[str] = "alignment"
    weight: float = weight(30.0)
    radius: float | None = neighbor_radius()
    field_of_view: float = field_of_view(300.0)
    by_direction: bool = by_direction()

    def bind(self, context: Context) -> Steering:
        view = sight(context, self.radius, self.field_of_view)
        if self.by_direction:
            return directed(self, context, view, along=1)
        # One tick may at most close the whole difference, or slow tick rates would overshoot and shiver.
        per_speed = min(1 / context.flight.speed, 1 / (self.weight * context.scale * context.dt))
        return Steering(_align.bind(self, context, view, f32(per_speed)))


@SteeringRule
def _align(row: int, animals: Animals, view: Sight, per_speed: float) -> Wish:
    forward, own = heading(animals, row), get(animals.velocity, row)
    total, count = NOTHING, ZERO
    for slot in range(view.neighbors.counts[row]):
        other = neighbor(view, row, slot)
        counts = seen(view, forward, way_to(animals, view, row, other))
        total = total + (get(animals.velocity, other) - own) * counts
        count += counts
    return push(total * (per_speed / max(count, ONE)))
