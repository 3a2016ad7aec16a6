"""Two butterflies that meet spiral up around each other, chase, and part."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_bits
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import HALF, UP, Vec, f32, get, length, level, limited, offset, unit
from teem.locomotion.animals import Animals, heading, left_of

# Rates, in 1/s, at which a gap to the wanted place is closed.
_CLOSING, _CATCHING_UP = f32(4.0), f32(2.0)
# Shares of the cruising speed.
_CIRCLING, _RISING, _FASTEST = f32(0.6), f32(0.35), f32(1.5)


class Courtship(NamedTuple):
    key: np.uint64
    neighbors: Lists
    period: Vec
    meeting: float
    radius: float
    speed: float


@inline
def is_male(courtship: Courtship, identity: int) -> bool:
    return random_bits(courtship.key, identity, 0) & np.uint64(1) == 1


@inline
def way_to(courtship: Courtship, animals: Animals, row: int, other: int) -> Vec:
    return offset(get(animals.position, row), get(animals.position, other), courtship.period)


@inline
def met(courtship: Courtship, animals: Animals, row: int) -> int:
    """The nearest neighbor of the other sex within the meeting distance, or `NO_ROW`."""
    lists = courtship.neighbors
    for slot in range(row * lists.width, row * lists.width + lists.counts[row]):
        other = lists.rows[slot]
        if length(way_to(courtship, animals, row, other)) < courtship.meeting and (
            is_male(courtship, animals.ids[row]) != is_male(courtship, animals.ids[other])
        ):
            return other
    return NO_ROW


@inline
def spiral(courtship: Courtship, animals: Animals, row: int, partner: int) -> Vec:
    inward = way_to(courtship, animals, row, partner) * HALF
    toward = unit(level(inward))
    closing = toward * (length(level(inward)) - courtship.radius) + UP * inward.z
    circling = (left_of(toward) * _CIRCLING + UP * _RISING) * courtship.speed
    return circling + limited(closing * _CLOSING, courtship.speed * f32(1.2))


@inline
def pursuit(courtship: Courtship, animals: Animals, row: int, partner: int) -> Vec:
    gap = way_to(courtship, animals, row, partner) - heading(animals, partner) * (courtship.radius * f32(2))
    return limited(get(animals.velocity, partner) + gap * _CATCHING_UP, courtship.speed * _FASTEST)
