from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, Term, weight
from teem.behaviors.directions import by_direction, pull_by_direction
from teem.behaviors.neighborly import Tally, term_of
from teem.behaviors.steering import field_of_view, neighbor_radius, sight
from teem.engine.native.marks import inline, native
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import ONE, Vec
from teem.locomotion.resources import Mover


class Alignment(Behavior):
    """Match the neighbors' mean velocity. A difference as large as the cruising speed is a full pull."""

    name: ClassVar[str] = "alignment"
    weight: float = weight(30.0)
    radius: float | None = neighbor_radius()
    field_of_view: float = field_of_view(300.0)
    by_direction: bool = by_direction()

    @native
    def bind(self, steering: Steering, neighbors: Lists, mover: Mover) -> None:
        view = sight(neighbors, mover.space, self.radius, self.field_of_view)
        if self.by_direction:
            pull_by_direction(steering, view, along=1)
            return
        # One tick may at most close the whole difference, or slow tick rates would overshoot and shiver.
        per_speed = min(1 / mover.flight.speed, 1 / (steering.strongest * mover.size.scale * mover.timing.dt))
        steering.term = term_of(steering.weights, view, per_speed)


@inline
def aligned(faster: Tally, term: Term) -> Vec:
    """The pull, given how much faster the neighbors go in all."""
    return faster.total * (term.gain / max(faster.number, ONE))
