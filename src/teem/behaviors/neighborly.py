"""What the three flocking behaviors are made of: a tally over the neighbors in sight."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.base import Term
from teem.behaviors.steering import Sight, is_in_sight
from teem.engine.native.marks import inline
from teem.engine.vectors import NOTHING, ZERO, Vec, f32


class Neighbor(NamedTuple):
    way: Vec
    distance_squared: float
    signed_ahead_squared: float
    is_there: bool


class Tally(NamedTuple):
    total: Vec
    number: float


NO_TALLY = Tally(NOTHING, ZERO)


@inline
def term_of(weights: np.ndarray, view: Sight, gain: float) -> Term:
    return Term(weights, view.radius_squared, view.signed_cosine_squared, f32(gain))


@inline
def is_seen(term: Term, neighbor: Neighbor) -> bool:
    return neighbor.is_there & is_in_sight(term, neighbor.signed_ahead_squared, neighbor.distance_squared)


@inline
def tallied(so_far: Tally, term: Term, neighbor: Neighbor, value: Vec) -> Tally:
    counts = f32(is_seen(term, neighbor))
    return Tally(so_far.total + value * counts, so_far.number + counts)
