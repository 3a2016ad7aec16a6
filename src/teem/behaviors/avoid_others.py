from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.others import Other, Others, nearest_of
from teem.behaviors.resources import GroupNames
from teem.engine.runtime.schedule import Call, Every
from teem.engine.runtime.table import Column
from teem.engine.vectors import ZERO, dot, get, units
from teem.locomotion.animals import Animals
from teem.locomotion.resources import BodySize, Mover, Seed
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

_DODGE = "dodge_of_others"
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
    columns: ClassVar[tuple[Column, ...]] = (Column(_DODGE, np.float32, (3,)),)
    weight: float = setting(
        0.9, "The share of its agility that it spends at the most. 0 is off.", ge=0, le=1e6
    )
    priority: int = priority(1)
    room: float = setting(
        2.5, "It means to pass at this many times the distance that would touch.", gt=0, le=1e3
    )
    look_ahead: float = setting(1.2, "How far ahead it looks.", unit="s", ge=0.05, le=60)

    def is_applicable(self, others: Others, size: BodySize) -> bool:
        return any(_is_in_its_way(other, size) for other in others)

    def bind(self, mover: Mover, others: Others, names: GroupNames, seed: Seed) -> Steering:
        interval = mover.timing.ticks_in(_LOOK_EVERY_S)
        when = Every(interval, int(seed.stream(names.group)) % interval)
        look = Call(self._look, mover, others, names.group, when=when)
        return Steering(_give_way.given(mover.table.flat(_DODGE)), [look])

    def _look(self, mover: Mover, all_others: Others, group: str) -> None:
        table, flight, size = mover.table, mover.flight, mover.size
        travel = 2 * flight.speed * self.look_ahead
        near = all_others.within(self.room * size.radius + travel, self.room)
        others = [other for other in near if _is_in_its_way(other, size)]
        seen = nearest_of(
            others,
            table["position"][: table.active],
            lambda other: self.room * (other.radius + size.radius) + travel,
            mover.space.box.period,
        )
        table[_DODGE][: table.active] = 0
        if not len(seen.askers):
            return
        closing = seen.velocities - table["velocity"][seen.askers]
        time = -(seen.ways * closing).sum(axis=1) / (np.square(closing).sum(axis=1) + 1e-12)
        miss = seen.ways + closing * np.clip(time, 0, self.look_ahead)[:, None]
        room = self.room * (seen.radii + size.radius) + _ROOM_S * np.linalg.norm(closing, axis=1)
        urgency = np.clip(2 * (1 - np.linalg.norm(miss, axis=1) / room), 0, 1) * seen.velocities.any(axis=1)
        # A flock must all take one side: over or under, and in 2D to its right.
        if mover.space.is_flat:
            side = units(np.cross(-closing, (0, 0, 1)))
        else:
            side = np.outer([1 if group > other.name else -1 for other in others], (0, 0, 1))[seen.groups]
        away = units(side * _SIDE_SHARE - miss / room[:, None])
        table[_DODGE][seen.askers] = away * (urgency * flight.agility / size.scale)[:, None]


def _is_in_its_way(other: Other, size: BodySize) -> bool:
    return other.radius >= _LEAST_SIZE * size.radius and not other.is_prey


@SteeringRule
def _give_way(row: int, animals: Animals, dodges: np.ndarray) -> Wish:
    dodge = get(dodges, row)
    return push(dodge) if dot(dodge, dodge) > ZERO else NO_WISH
