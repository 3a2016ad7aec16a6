"""A predator's round: patrol, stalk, strike and recover. Predators are few, so this is plain NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior
from teem.behaviors.escape_predators import STRIKE
from teem.behaviors.others import Other, Others, Sightings, in_sight, nearest_of
from teem.behaviors.pursue import PURSUIT, Pursue
from teem.engine.random import uniform
from teem.engine.runtime.schedule import Call, Rows, Step
from teem.engine.runtime.table import Column
from teem.engine.vectors import units
from teem.habitat.space import Space
from teem.locomotion.resources import Mover, Seed, SolidTree
from teem.routines.base import Routine
from teem.routines.resources import Catch, Report, Waking, is_active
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


@dataclass(frozen=True)
class Hunters:
    """The resources that a hunt needs."""

    mover: Mover
    rows: Rows
    others: Others
    solids: SolidTree
    waking: Waking
    seed: Seed
    report: Report
    catch: Catch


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

    def hunts(self, group: str, is_usual_prey: bool) -> bool:
        return is_usual_prey if self.prey is None else group in self.prey

    def groups_named(self) -> tuple[str, ...]:
        return self.prey or ()

    def bind(self, hunters: Hunters) -> list[Step]:
        return [Call(self._hunt, hunters, hunters.mover.timing.ticks_in(_LOOK_EVERY_S))]

    def _hunt(self, hunters: Hunters, interval: int) -> None:
        mover, members = hunters.mover, hunters.rows.mask
        table, now = mover.table, mover.timing.tick[0]
        if now % interval and STRIKE not in table["state"][: table.active]:
            return
        states, since = table["state"][: table.active].copy(), table["state_since"][: table.active]
        since[since < 0] = now
        seconds, places = (now - since) * mover.timing.dt, table["position"][: table.active]
        _enter(mover, np.flatnonzero((states == _RECOVER) & (seconds >= self.rest) & members), _PATROL)
        prey = [other for other in hunters.others.within(self.sight) if other.is_prey]
        seen = nearest_of(prey, places, lambda _: self.sight, mover.space.box.period)
        seen = in_sight(seen, places, mover.space, hunters.solids)
        # Prey that sits is safe.
        sees = np.zeros(table.active, bool)
        sees[seen.askers] = seen.velocities.any(axis=1) & is_active(hunters.waking) & members[seen.askers]
        _enter(mover, np.flatnonzero((states == _PATROL) & sees), _STALK)
        _enter(mover, np.flatnonzero(np.isin(states, (_STALK, STRIKE)) & ~sees & members), _PATROL)
        table[PURSUIT][: table.active][members] = 0
        stalking, striking = (
            seen.where((sees & (states == state))[seen.askers]) for state in (_STALK, STRIKE)
        )
        if len(stalking.askers):
            self._stalk(hunters, stalking, seconds[stalking.askers])
        if len(striking.askers):
            self._strike(hunters, prey, striking, seconds[striking.askers])

    def _post(self, space: Space) -> tuple[float, float]:
        """How far its post is above the prey, and how far from it in all."""
        above = 0.0 if space.is_flat else self.above
        return above, float(np.hypot(above, self.aside))

    def _stalk(self, hunters: Hunters, seen: Sightings, seconds: np.ndarray) -> None:
        table, flight, (above, run) = (
            hunters.mover.table,
            hunters.mover.flight,
            self._post(hunters.mover.space),
        )
        to_post = seen.ways - units(seen.ways * (1, 1, 0)) * self.aside + (0, 0, above)
        haste = min(_STALKING_HASTE * flight.speed, self.speed * flight.max_speed)
        table[PURSUIT][seen.askers] = units(to_post + seen.velocities * (1, 1, 0)) * haste
        is_at_its_post = np.linalg.norm(to_post, axis=1) < _AT_ITS_POST * run
        is_impatient = (seconds > _LONGEST_STALK_S) & (np.linalg.norm(seen.ways, axis=1) < 2 * run)
        rows = seen.askers[is_at_its_post | is_impatient]
        _enter(hunters.mover, rows, STRIKE)
        hunters.report("struck", rows[np.argsort(table["id"][rows])])

    def _strike(self, hunters: Hunters, prey: list[Other], seen: Sightings, seconds: np.ndarray) -> None:
        mover, rows, distances = hunters.mover, seen.askers, np.linalg.norm(seen.ways, axis=1)
        table, speed, (_, run) = mover.table, self.speed * mover.flight.max_speed, self._post(mover.space)
        lead = np.minimum(distances / speed, _LONGEST_LEAD_S)[:, None]
        table[PURSUIT][rows] = units(seen.ways + seen.velocities * lead) * speed
        closing = table["velocity"][rows] - seen.velocities
        time = (seen.ways * closing).sum(axis=1) / (np.square(closing).sum(axis=1) + 1e-12)
        miss = np.linalg.norm(seen.ways - closing * np.clip(time, 0, mover.timing.dt)[:, None], axis=1)
        reach = mover.size.radius + seen.radii
        luck = uniform(hunters.seed.stream(self.name), table["id"][rows], int(mover.timing.tick[0]))[:, 0]
        is_caught = (miss < reach) & (luck < self.success)
        for group in np.unique(seen.groups[is_caught]):
            hunters.catch(prey[group].name, seen.rows[is_caught & (seen.groups == group)], self.removes)
        is_past = (time < 0) & (distances < _PASSING_REACHES * reach)
        _enter(mover, rows[(miss < reach) | is_past | (seconds > _LONGEST_STRIKE * run / speed)], _RECOVER)


def _enter(mover: Mover, rows: np.ndarray, state: int) -> None:
    mover.table["state"][rows], mover.table["state_since"][rows] = state, mover.timing.tick[0]
