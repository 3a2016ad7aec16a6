import math
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Context, Steering, SteeringRule, weight
from teem.behaviors.directions import by_direction, directed
from teem.behaviors.steering import Sight, field_of_view, neighbor, neighbor_radius, seen, sight, way_to
from teem.engine.random import random_vec
from teem.engine.vectors import NOTHING, ONE, TINY, ZERO, dot, f32
from teem.locomotion.animals import Animals, heading
from teem.locomotion.wish import Wish, push


class Separation(Behavior):
    """Keep away from neighbors, the harder the closer they are."""

    name: ClassVar[str] = "separation"
    weight: float = weight(12.0)
    radius: float = neighbor_radius(1.5)
    field_of_view: float = field_of_view(360.0)
    by_direction: bool = by_direction()

    def bind(self, context: Context) -> Steering:
        view = sight(context, self.radius, self.field_of_view)
        if self.by_direction:
            return directed(self, context, view, toward=-1)
        return Steering(_separate.bind(self, context, view, f32(1 / self.radius), context.stream(self.name)))


@SteeringRule
def _separate(row: int, animals: Animals, view: Sight, per_radius: float, key: np.uint64) -> Wish:
    forward, away = heading(animals, row), NOTHING
    for slot in range(view.neighbors.counts[row]):
        way = way_to(animals, view, row, neighbor(view, row, slot))
        distance_squared = dot(way, way)
        if distance_squared < TINY:
            # Twins on one spot have no direction between them, so each picks its own.
            return push(random_vec(key, animals.ids[row], 0))
        # A push of 1 at no distance, fading to 0 at the radius.
        strength = max(ONE / math.sqrt(distance_squared) - per_radius, ZERO)
        away = away - way * (strength * seen(view, forward, way))
    return push(away)
