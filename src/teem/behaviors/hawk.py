from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.others import Others, Presence, no_sightings
from teem.behaviors.steering import steer_toward
from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import Key
from teem.engine.native.marks import native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.schedule import Every, Rows
from teem.engine.runtime.table import Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import ONE, ZERO, clamp, dot, f32, get, is_zero, length, limited, put, unit, widen
from teem.locomotion.animals import Animals
from teem.locomotion.flight import turn_radius
from teem.locomotion.resources import Mover, SolidTree
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

_LOOK_EVERY_S = 0.05
# It goes for near prey only within this cosine of its course, and takes it within this many of its radii.
_AHEAD, _SCOOP = 0.3, 1.5


class _Chase(Struct):
    mover: Mover
    rows: Rows
    others: Others
    solids: SolidTree
    seed: Seed


class Hawk(Behavior):
    """Swerve after insects that it passes, and take them on the wing."""

    name: ClassVar[str] = "hawk"
    columns: ClassVar[tuple[Column, ...]] = (
        Column("quarry", np.float32, (3,)),
        Column("hungry_at", np.int64),
    )
    weight: float = setting(0.9, "The share of its agility that it steers with. 0 is off.", ge=0, le=1e6)
    priority: int = priority(1)
    prey: tuple[str, ...] = setting(("moth", "gnat"), "The names of the groups or species that it takes.")
    sight: float = setting(12.0, "It notices them this far off.", unit="m", gt=0, le=1e4)
    success: float = setting(0.6, "The chance that prey within its reach is caught.", ge=0, le=1)
    rest: float = setting(8.0, "After a try, it leaves them alone for this long.", unit="s", ge=0, le=1e9)
    removes: bool = setting(False, "Whether what it catches is removed from the world.")

    def _is_prey(self, others: Others, other: Presence) -> bool:
        return others.shares_medium(other) and (
            other.name in node_of(self.prey) or other.species in node_of(self.prey)
        )

    @native
    def is_applicable(self, others: Others) -> bool:
        for other in others.presences.all:  # noqa: SIM110
            if self._is_prey(others, other):
                return True
        return False

    @native
    def bind(self, steering: Steering, chase: _Chase) -> None:
        mover = chase.mover
        interval = mover.timing.ticks_in(_LOOK_EVERY_S)
        steering.steps.call(
            self._look,
            chase,
            interval * mover.timing.dt,
            chase.seed.stream(self.name),
            when=Every(interval, 0),
        )
        steering.pull(_swerve, mover.table.flat("quarry"), f32(mover.flight.agility / mover.size.scale))

    def _look(self, chase: _Chase, seconds: float, key: Key) -> None:
        mover, others, seen = chase.mover, chase.others, no_sightings()
        for other in others.within(self.sight, 0.0):
            seen = others.look_at(other, self.sight, seen) if self._is_prey(others, other) else seen
        quarries, hungry_at, now = (
            mover.table.edit("quarry"),
            mover.table.edit("hungry_at"),
            mover.timing.tick[0],
        )
        is_own = mover.heap.scratch(len(mover.table), np.bool_)
        for row in chase.rows:
            is_own[row] = len(seen) > 0 and now >= hungry_at[row]
            put(quarries, row, ORIGIN)
        # In id order, since catches are events.
        for row in mover.table.rows_by_id:
            if not (is_own[row] and others.sees(row, seen[row], mover.space, chase.solids)) or is_zero(
                seen[row].velocity
            ):
                continue
            way, velocity = seen[row].way, widen(get(mover.animals.velocity, row))
            closing = velocity - seen[row].velocity
            time = dot(way, closing) / (dot(closing, closing) + 1e-12)
            if (
                length(way - closing * clamp(time, 0.0, seconds))
                < _SCOOP * mover.size.radius + seen[row].radius
            ):
                hungry_at[row] = now + round(self.rest / mover.timing.tick_s)
                if random_share(key, mover.animals.ids[row], now, 0) < self.success:
                    seen[row].group.catch(others.presences.log, seen[row].row, self.removes)
            elif dot(unit(way), unit(velocity)) > _AHEAD or length(way) > 2 * turn_radius(mover.flight):
                put(quarries, row, way + seen[row].velocity * clamp(time, 0.0, 0.3))


@SteeringRule
def _swerve(row: int, animals: Animals, quarries: np.ndarray, agility: float) -> Wish:
    way = get(quarries, row)
    if dot(way, way) == ZERO:
        return NO_WISH
    return push(limited(steer_toward(animals, row, way, ONE) * f32(6), ONE) * agility)
