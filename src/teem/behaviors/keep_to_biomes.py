from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import turn_toward
from teem.engine.native.marks import native
from teem.engine.vectors import NOTHING, ONE, ZERO, f32, get
from teem.habitat.biome_map import BiomeMap, is_suitable
from teem.habitat.ground import Ground
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, has_target, heading, left_of
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# Shares of the look-ahead, forward and to the left, at which it feels for better ground.
_FEELERS = np.array([(0.7, 0.7, 0), (0.7, -0.7, 0), (0, 1, 0), (0, -1, 0), (-1.5, 0, 0)], np.float32).ravel()


class KeepToBiomes(Behavior):
    """Turn back from ground that isn't among its `spawn.biomes`, while some that is lies near."""

    name: ClassVar[str] = "keep_to_biomes"
    weight: float = weight(10.0)
    priority: int = priority(1)
    look_ahead: float = setting(2.0, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, space: Space) -> bool:
        return space.ground.exists

    @native
    def bind(self, steering: Steering, space: Space, biomes: BiomeMap, flight: Flight) -> None:
        steering.pull(_keep, space.ground, biomes, f32(self.look_ahead * flight.speed))


@SteeringRule
def _keep(row: int, animals: Animals, ground: Ground, biomes: BiomeMap, reach: float) -> Wish:
    position, forward = get(animals.position, row), heading(animals, row)
    ahead = position + forward * reach
    if has_target(animals, row) or is_suitable(biomes, ground, ahead.x, ahead.y):
        return NO_WISH
    better, found = NOTHING, ZERO
    for index in range(len(_FEELERS) // 3):
        feeler = get(_FEELERS, index)
        way = forward * feeler.x + left_of(forward) * feeler.y
        place = position + way * reach
        if is_suitable(biomes, ground, place.x, place.y):
            better, found = better + way, ONE
    return push(turn_toward(animals, row, better - forward) * found)
