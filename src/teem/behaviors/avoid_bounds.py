from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority, weight
from teem.behaviors.steering import COMPASS, turn_toward
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline, native
from teem.engine.vectors import (
    NOTHING,
    ONE,
    UP,
    ZERO,
    Vec,
    absolute,
    dot,
    f32,
    get,
    length,
    lowest,
    narrow,
    ramp,
    unit,
)
from teem.habitat.ground import Ground, is_loaded, is_surrounded, is_tiled
from teem.habitat.space import Box, Space, is_inside
from teem.locomotion.animals import Animals, heading
from teem.locomotion.flight import Flight, turn_radius
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# In small bounds, the margin takes at most this share of their width.
_WIDEST_MARGIN = 0.45
# Climbs and dives are slower than level flight, so the floor and ceiling need less warning.
_VERTICAL_MARGIN = 0.3
_VERTICAL_FORESIGHT_S = f32(0.7)
_RINGS = 3


class AvoidBounds(Behavior):
    """Turn back before bounds that don't wrap, and before ground that isn't loaded."""

    name: ClassVar[str] = "avoid_bounds"
    is_innate: ClassVar[bool] = True
    weight: float = weight(25.0)
    priority: int = priority(2)
    look_ahead: float = setting(3.0, "It starts to turn this long before an edge.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, space: Space) -> bool:
        return min(lowest(absolute(space.box.low), absolute(space.box.high))) < np.inf or is_tiled(
            space.ground
        )

    @native
    def bind(self, steering: Steering, space: Space, flight: Flight) -> None:
        box, reach = space.box, max(flight.speed * self.look_ahead, 3 * turn_radius(flight))
        margins = lowest(Vec(reach, reach, reach * _VERTICAL_MARGIN), (box.high - box.low) * _WIDEST_MARGIN)
        steering.pull(_avoid, box, space.ground, narrowed(_Margins(*margins, reach)))


class _Margins(NamedTuple):
    x: float
    y: float
    z: float
    widest: float


@inline
def _inward(above_low: float, below_high: float, margin: float) -> float:
    """The push inward along one axis, from 0 at the margin to ±1 well before the wall."""
    full = margin * f32(0.75)
    return ramp(margin - above_low, ZERO, full) - ramp(margin - below_high, ZERO, full)


@inline
def _toward_loaded(ground: Ground, position: Vec, margin: float) -> Vec:
    """A push away from the places around that have no tile, and the harder the nearer they are."""
    if not is_tiled(ground):
        return NOTHING
    tile_size = (ground.grid.columns - 1) / ground.grid.columns_per_m
    if margin <= tile_size and is_surrounded(ground, position.x, position.y):
        return NOTHING
    inward = NOTHING
    for sample in range(_RINGS * 8):
        direction = get(COMPASS, sample % 8)
        place = position + direction * (margin * (1 + sample // 8) / _RINGS)
        if not is_loaded(ground, place.x, place.y):
            inward = inward - direction * (1 / (2 * _RINGS))
    return inward


def _may_be_near(row: int, animals: Animals, box: Box, ground: Ground, margins: _Margins) -> bool:
    return is_tiled(ground) | (not is_inside(box, get(animals.position, row), margins.widest))


@SteeringRule.only_if(_may_be_near)
def _avoid(row: int, animals: Animals, box: Box, ground: Ground, margins: _Margins) -> Wish:
    position = get(animals.position, row)
    inward = _toward_loaded(ground, position, margins.widest)
    if is_inside(box, position, margins.widest) and dot(inward, inward) == ZERO:
        return NO_WISH
    above, below = narrow(position - box.low), narrow(box.high - position)
    inward = inward + Vec(_inward(above.x, below.x, margins.x), _inward(above.y, below.y, margins.y), ZERO)
    # The urge fades as the animal comes round, so that it leaves at a slant and doesn't bounce straight back.
    facing_out = ramp(-dot(heading(animals, row), unit(inward)), f32(-0.4), f32(0.3))
    turn = turn_toward(animals, row, inward) * (min(length(inward), ONE) * facing_out)
    drift = get(animals.velocity, row).z * _VERTICAL_FORESIGHT_S
    lift = _inward(above.z + drift, below.z - drift, margins.z)
    return push(turn + UP * (lift * abs(lift)))
