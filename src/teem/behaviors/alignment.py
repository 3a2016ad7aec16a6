from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, Term, weight
from teem.behaviors.directions import by_direction, directed
from teem.behaviors.neighborly import Tally, term_of
from teem.behaviors.resources import StateWeights
from teem.behaviors.steering import field_of_view, neighbor_radius, sight
from teem.engine.compile.compiler import inline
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

    def bind(self, neighbors: Lists, mover: Mover, weights: StateWeights) -> Steering:
        view = sight(neighbors, mover.space, self.radius, self.field_of_view)
        if self.by_direction:
            return directed(view, along=1)
        # One tick may at most close the whole difference, or slow tick rates would overshoot and shiver.
        per_speed = min(1 / mover.flight.speed, 1 / (self.weight * mover.size.scale * mover.timing.dt))
        return Steering(term_of(weights[self.name], view, per_speed))


@inline
def aligned(faster: Tally, term: Term) -> Vec:
    """The pull, given how much faster the neighbors go in all."""
    return faster.total * (term.gain / max(faster.number, ONE))
