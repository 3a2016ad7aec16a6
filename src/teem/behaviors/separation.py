import math
from typing import ClassVar

from teem.behaviors.base import Behavior, Steering, Term, weight
from teem.behaviors.directions import by_direction, pull_by_direction
from teem.behaviors.neighborly import Neighbor, Tally, is_seen, term_of
from teem.behaviors.steering import field_of_view, neighbor_radius, sight
from teem.engine.native.marks import inline, native
from teem.engine.random import rough_vec
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import ONE, TINY, ZERO, Vec, f32
from teem.habitat.space import Space


class Separation(Behavior):
    """Keep away from neighbors, the harder the closer they are."""

    name: ClassVar[str] = "separation"
    weight: float = weight(12.0)
    radius: float = neighbor_radius(1.5)
    field_of_view: float = field_of_view(360.0)
    by_direction: bool = by_direction()

    @native
    def bind(self, steering: Steering, neighbors: Lists, space: Space) -> None:
        view = sight(neighbors, space, self.radius, self.field_of_view)
        if self.by_direction:
            pull_by_direction(steering, view, toward=-1)
        else:
            steering.term = term_of(steering.weights, view, 1 / self.radius)


@inline
def separating(so_far: Tally, term: Term, neighbor: Neighbor) -> Tally:
    """A push of 1 at no distance, fading to 0 at the radius. Its number is that of twins on one spot."""
    strength = max(ONE / math.sqrt(neighbor.distance_squared + TINY) - term.gain, ZERO)
    is_twin = neighbor.is_there & (neighbor.distance_squared < TINY)
    return Tally(
        so_far.total - neighbor.way * (strength * f32(is_seen(term, neighbor))), so_far.number + f32(is_twin)
    )


@inline
def separated(away: Tally, identity: int) -> Vec:
    """Twins have no direction between them, so each picks its own."""
    return away.total + rough_vec(0, identity, 0) * min(away.number, ONE)
