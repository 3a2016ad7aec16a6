from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.others import Others, Presence, Sighting, no_sightings
from teem.behaviors.resources import GroupName
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed
from teem.engine.runtime.schedule import Every, Rows
from teem.engine.runtime.table import Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import ZERO, Vec, clamp, direction, dot, get, i64, is_zero, length, put, widen
from teem.locomotion.animals import Animals, left_of
from teem.locomotion.resources import BodySize, Mover
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

DODGE = "dodge_of_others"
"""A flier's acceleration. For a walker it is a push of up to 1, which its routine steps aside by."""
PASSING_ROOM = 1.5
"""In its own widths: a walker steps around others that are this near."""
_LOOK_EVERY_S = 0.1
# It gives way to what is at least this share of its own size.
_LEAST_SIZE = 0.6
# It leaves more room the faster they meet, by this long at that speed.
_ROOM_S = 0.2
_SIDE_SHARE = 0.6


class AvoidOthers(Behavior):
    """Keep out of the way of other groups' animals, unless they are much smaller, or its prey."""

    name: ClassVar[str] = "avoid_others"
    is_innate: ClassVar[bool] = True
    columns: ClassVar[tuple[Column, ...]] = (Column(DODGE, np.float32, (3,)),)
    weight: float = setting(
        0.9, "The share of its agility that it spends at the most. 0 is off.", ge=0, le=1e6
    )
    priority: int = priority(1)
    room: float = setting(
        2.5, "It means to pass at this many times the distance that would touch.", gt=0, le=1e3
    )
    look_ahead: float = setting(1.2, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    @native
    def is_applicable(self, others: Others, size: BodySize) -> bool:
        for other in others.presences.all:
            if others.shares_medium(other) and _is_in_its_way(others, other, size):
                return True
        # Its routine reads the push, which must not outlast the other groups.
        return others.own.keeps_to_a_floor

    def forgets(self, before: Behavior) -> bool:
        return self.weight == 0

    @native
    def bind(
        self, steering: Steering, mover: Mover, rows: Rows, others: Others, group: GroupName, seed: Seed
    ) -> None:
        interval, flight, size = mover.timing.ticks_in(_LOOK_EVERY_S), mover.flight, mover.size
        when = Every(interval, i64(seed.stream(group.text) % np.uint64(interval)))
        dodges = mover.table.flat(DODGE)
        care = _Care(
            self.room, self.look_ahead, 2 * flight.speed * self.look_ahead, flight.agility / size.scale
        )
        steering.steps.call(_look, mover, rows, others, care, dodges, when=when)
        steering.pull(_give_way, dodges)


class _Care(NamedTuple):
    room: float
    look_ahead: float
    travel: float
    """How much nearer two can come within the look-ahead, in m."""
    strength: float


@inline
def _is_in_its_way(others: Others, other: Presence, size: BodySize) -> bool:
    is_large = other.radius >= _LEAST_SIZE * size.radius
    return is_large and not (others.member.is_predatory and others.is_prey(other))


@inline
def _look(mover: Mover, rows: Rows, others: Others, care: _Care, dodges: np.ndarray) -> None:
    size, seen = mover.size, no_sightings()
    for other in others.within(care.room * size.radius + care.travel, care.room):
        if _is_in_its_way(others, other, size):
            seen = others.look_at(other, care.room * (other.radius + size.radius) + care.travel, seen)
    mover.table.fetch(DODGE, True)
    for row in rows:
        dodge = ORIGIN
        if len(seen) > 0 and seen[row].group is not None:
            if others.own.keeps_to_a_floor:
                room = PASSING_ROOM * (seen[row].radius + size.radius)
                dodge = direction(seen[row].way) * min(length(seen[row].way) / room - 1, 0.0)
            elif not is_zero(seen[row].velocity):
                dodge = _dodge(mover, row, seen[row], others.own.name, care)
        put(dodges, row, dodge)


@inline
def _dodge(mover: Mover, row: int, seen: Sighting, name: str, care: _Care) -> Vec:
    closing = seen.velocity - widen(get(mover.animals.velocity, row))
    miss = seen.way + closing * clamp(
        -dot(seen.way, closing) / (dot(closing, closing) + 1e-12), 0.0, care.look_ahead
    )
    room = care.room * (seen.radius + mover.size.radius) + _ROOM_S * length(closing)
    # A flock must all take one side: over or under, and in 2D to its right.
    over = Vec(0.0, 0.0, 1.0 if name > seen.group.name else -1.0)  # type: ignore[union-attr]
    side = direction(left_of(closing)) if mover.space.is_flat else over
    urgency = clamp(2 * (1 - length(miss) / room), 0.0, 1.0)
    return direction(side * _SIDE_SHARE - miss * (1 / room)) * (urgency * care.strength)


@SteeringRule
def _give_way(row: int, animals: Animals, dodges: np.ndarray) -> Wish:
    dodge = get(dodges, row)
    return push(dodge) if dot(dodge, dodge) > ZERO else NO_WISH
