from typing import ClassVar

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.directions import by_direction, directed
from teem.behaviors.steering import Sight, field_of_view, neighbor, neighbor_radius, seen, sight, way_to
from teem.engine.vectors import NOTHING, ONE, ZERO, f32, limited
from teem.locomotion.animals import Animals, heading
from teem.locomotion.wish import Wish, push
from teem.settings import setting


class Cohesion(Behavior):
    """Move toward the neighbors' center. That is felt at the flock's edge, and hardly inside it."""

    name: ClassVar[str] = "cohesion"
    weight: float = weight(5.0)
    radius: float | None = neighbor_radius()
    field_of_view: float = field_of_view(360.0)
    full_at: float = setting(2.0, "The pull is full when the center is this far off.", unit="m", gt=0, le=1e6)
    by_direction: bool = by_direction()
    beyond: float = setting(
        0.0, "By direction, it ignores neighbors nearer than this.", unit="m", ge=0, le=1e6
    )

    def bind(self, context: Context) -> Steering:
        view = sight(context, self.radius, self.field_of_view)
        if self.by_direction:
            return directed(self, context, view, toward=1, inner=self.beyond)
        return Steering(_cohere.bind(self, context, view, f32(self.full_at)))


@SteeringRule
def _cohere(row: int, animals: Animals, view: Sight, full_at: float) -> Wish:
    forward, total, count = heading(animals, row), NOTHING, ZERO
    for slot in range(view.neighbors.counts[row]):
        way = way_to(animals, view, row, neighbor(view, row, slot))
        counts = seen(view, forward, way)
        total = total + way * counts
        count += counts
    return push(limited(total * (ONE / (max(count, ONE) * full_at)), ONE))
