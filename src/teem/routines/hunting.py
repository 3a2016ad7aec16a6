"""A predator's round: patrol, stalk, strike and recover."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior
from teem.behaviors.escape_predators import STRIKE
from teem.behaviors.others import Others, Sighting, no_sightings
from teem.behaviors.pursue import PURSUIT, Pursue
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.schedule import Rows, Steps
from teem.engine.runtime.table import Column
from teem.engine.vectors import NOTHING, Vec, clamp, direction, dot, get, is_zero, length, level, put, widen
from teem.locomotion.resources import Mover, SolidTree
from teem.routines.base import Routine
from teem.routines.reserving import in_id_order
from teem.routines.resources import Report, Waking
from teem.settings import setting

_STATES = ("patrol", "stalk", "strike", "recover")
_PATROL, _STALK, _RECOVER = 0, 1, 3
assert _STATES[STRIKE] == "strike"

# It looks about this often while it isn't striking.
_LOOK_EVERY_S = 0.1
# It strikes from within this share of the way between its post and the prey, or after stalking this long.
_AT_ITS_POST, _LONGEST_STALK_S = 0.3, 45.0
# A strike may last this many times what the straight way would take.
_LONGEST_STRIKE = 4.0
# It aims where the prey will be, but no further ahead than this.
_LONGEST_LEAD_S = 1.5
# It has missed once it draws away from prey that is within this many times its reach.
_PASSING_REACHES = 6.0
_STALKING_HASTE = 1.5
_ON_THE_HUNT = dict.fromkeys(
    ("wander", "height_band", "depth_band", "stay_home", "roam", "circle", "soar"), 0.0
)


class Hunters(Struct):
    """The resources that a hunt needs."""

    mover: Mover
    rows: Rows
    others: Others
    solids: SolidTree
    waking: Waking
    seed: Seed
    report: Report


class Hunting(Routine):
    """Take up a post above or below the nearest prey, and strike from there."""

    name: ClassVar[str] = "hunting"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = dict.fromkeys(
        ("stalk", "strike"), _ON_THE_HUNT
    )
    is_predatory: ClassVar[bool] = True
    keeps_hours: ClassVar[bool] = True
    behaviors: ClassVar[tuple[type[Behavior], ...]] = (Pursue,)
    columns: ClassVar[tuple[Column, ...]] = (Column("state_since", np.int64, fill=-1),)

    prey: tuple[str, ...] | None = setting(
        None, "Groups' names. By default, all smaller animals in the same air or water, but butterflies."
    )
    sight: float = setting(300.0, "It sees prey this far off.", unit="m", gt=0, le=1e6)
    above: float = setting(55.0, "Its post is this far above the prey, or below.", unit="m", ge=-1e5, le=1e5)
    aside: float = setting(45.0, "Its post is this far to one side.", unit="m", gt=0, le=1e5)
    speed: float = setting(0.9, "A strike's speed, as a share of its top speed.", gt=0, le=1)
    success: float = setting(0.3, "The chance that prey within its reach is caught.", ge=0, le=1)
    rest: float = setting(15.0, "How long it recovers after a strike.", unit="s", ge=0, le=1e9)
    removes: bool = setting(False, "Whether what it catches is removed from the world.")

    def groups_named(self) -> tuple[str, ...]:
        return self.prey or ()

    @native
    def bind(self, steps: Steps, hunters: Hunters) -> None:
        steps.call(
            self._hunt, hunters, hunters.mover.timing.ticks_in(_LOOK_EVERY_S), hunters.seed.stream(self.name)
        )

    def _hunt(self, hunters: Hunters, interval: int, key: np.uint64) -> None:
        mover, others, seen = hunters.mover, hunters.others, no_sightings()
        table, states, now, is_striking = mover.table, mover.animals.state, mover.timing.tick[0], False
        for row in hunters.rows:
            is_striking |= states[row] == STRIKE
        if now % interval and not is_striking:
            return
        for other in others.within(self.sight, 0.0):
            if others.is_prey(other):
                seen = others.look_at(other, self.sight, seen)
        since, pursuits, is_own = (
            table.edit("state_since"),
            table.edit(PURSUIT),
            mover.heap.scratch(table.active, np.uint8),
        )
        for row in hunters.rows:
            is_own[row] = 1
        for each in in_id_order(table, is_own, table.active):
            row = each.item
            since[row] = now if since[row] < 0 else since[row]
            state, seconds = states[row], (now - since[row]) * mover.timing.dt
            # Prey that sits is safe.
            sees = len(seen) > 0 and others.sees(row, seen[row], mover.space, hunters.solids)
            sees = sees and not is_zero(seen[row].velocity) and hunters.waking.is_active
            put(pursuits, row, NOTHING)
            if seconds >= self.rest if state == _RECOVER else state != _PATROL and not sees:
                _enter(mover, row, _PATROL)
            elif state == _PATROL and sees:
                _enter(mover, row, _STALK)
            elif state == _STALK:
                put(pursuits, row, self._stalk(hunters, row, seen[row], seconds))
            elif state == STRIKE:
                put(pursuits, row, self._strike(hunters, row, seen[row], seconds, key))

    def _post(self, mover: Mover) -> tuple[float, float]:
        """How far its post is above the prey, and how far from it in all."""
        above = 0.0 if mover.space.is_flat else self.above
        return above, math.hypot(above, self.aside)

    def _stalk(self, hunters: Hunters, row: int, seen: Sighting, seconds: float) -> Vec:
        flight, (above, run) = hunters.mover.flight, self._post(hunters.mover)
        to_post = seen.way - direction(level(seen.way)) * self.aside + Vec(0.0, 0.0, above)
        if length(to_post) < _AT_ITS_POST * run or (
            seconds > _LONGEST_STALK_S and length(seen.way) < 2 * run
        ):
            _enter(hunters.mover, row, STRIKE)
            hunters.report.tell("struck", row)
        return direction(to_post + level(seen.velocity)) * min(
            _STALKING_HASTE * flight.speed, self.speed * flight.max_speed
        )

    def _strike(self, hunters: Hunters, row: int, seen: Sighting, seconds: float, key: np.uint64) -> Vec:
        mover, distance = hunters.mover, length(seen.way)
        speed, reach = self.speed * mover.flight.max_speed, mover.size.radius + seen.radius
        closing = widen(get(mover.animals.velocity, row)) - seen.velocity
        time = dot(seen.way, closing) / (dot(closing, closing) + 1e-12)
        is_in_reach = length(seen.way - closing * clamp(time, 0.0, mover.timing.dt)) < reach
        if is_in_reach and random_share(key, mover.animals.ids[row], mover.timing.tick[0], 0) < self.success:
            seen.group.catch(hunters.report.log, seen.row, self.removes)  # type: ignore[union-attr]
        is_past = time < 0 and distance < _PASSING_REACHES * reach
        if is_in_reach or is_past or seconds > _LONGEST_STRIKE * self._post(mover)[1] / speed:
            _enter(mover, row, _RECOVER)
        return direction(seen.way + seen.velocity * min(distance / speed, _LONGEST_LEAD_S)) * speed


@inline
def _enter(mover: Mover, row: int, state: int) -> None:
    mover.animals.state[row], mover.table.edit("state_since")[row] = state, mover.timing.tick[0]
