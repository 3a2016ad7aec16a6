from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, Term, weight
from teem.behaviors.directions import by_direction, pull_by_direction
from teem.behaviors.neighborly import Tally, term_of
from teem.behaviors.steering import field_of_view, neighbor_radius, sight
from teem.engine.native.marks import inline, native
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import ONE, Vec, limited
from teem.habitat.space import Space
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

    @native
    def bind(self, steering: Steering, neighbors: Lists, space: Space) -> None:
        view = sight(neighbors, space, self.radius, self.field_of_view)
        if self.by_direction:
            pull_by_direction(steering, view, toward=1, inner=self.beyond)
        else:
            steering.term = term_of(steering.weights, view, 1 / self.full_at)


@inline
def cohered(ways: Tally, term: Term) -> Vec:
    return limited(ways.total * (term.gain / max(ways.number, ONE)), ONE)
