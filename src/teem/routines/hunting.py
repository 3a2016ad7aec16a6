"""A predator's round: patrol, stalk, strike and recover. Predators are few, so this is plain NumPy."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from teem.behaviors.base import Behavior, Context
from teem.behaviors.escape_predators import STRIKE
from teem.behaviors.others import Sightings, in_sight, nearest_of
from teem.behaviors.pursue import PURSUIT, Pursue
from teem.engine.random import uniform
from teem.engine.runtime.table import Column
from teem.engine.vectors import units
from teem.routines.base import Decide, Report, Routine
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


class Hunting(Routine):
    """Take up a post above or below the nearest prey, and strike from there."""

    name: ClassVar[str] = "hunting"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = dict.fromkeys(
        ("stalk", "strike"), _ON_THE_HUNT
    )
    keeps_hours: ClassVar[bool] = True
    behaviors: ClassVar[tuple[type[Behavior], ...]] = (Pursue,)
    columns: ClassVar[tuple[Column, ...]] = (Column("state_since", np.int64, fill=-1),)

    prey: tuple[str, ...] | None = setting(
        None, "Groups' names. By default, all smaller animals in the same air or water, but butterflies."
    )
    sight: float = setting(300.0, "It sees prey this far off.", unit="m", gt=0, le=1e6)
    above: float = setting(55.0, "Its post is this far above the prey, or below.", unit="m", ge=-1e5, le=1e5)
    aside: float = setting(45.0, "And this far to one side.", unit="m", gt=0, le=1e5)
    speed: float = setting(0.9, "A strike's, as a share of its top speed.", gt=0, le=1)
    success: float = setting(0.3, "The chance that prey within its reach is caught.", ge=0, le=1)
    rest: float = setting(15.0, "How long it recovers after a strike.", unit="s", ge=0, le=1e9)
    removes: bool = setting(False, "Whether what it catches is removed from the world.")

    def hunts(self, group: str, is_usual_prey: bool) -> bool:
        return is_usual_prey if self.prey is None else group in self.prey

    def groups_named(self) -> tuple[str, ...]:
        return self.prey or ()

    def bind(self, context: Context, report: Report) -> Decide:
        prey, table = [other for other in context.others if other.is_prey], context.table
        interval, key = context.ticks_in(_LOOK_EVERY_S), context.stream(self.name)
        speed = self.speed * context.flight.max_speed
        above = 0.0 if context.space.is_flat else self.above
        run = float(np.hypot(above, self.aside))

        def enter(rows: np.ndarray, state: int) -> None:
            table["state"][rows], table["state_since"][rows] = state, context.tick[0]

        def stalk(seen: Sightings, seconds: np.ndarray) -> None:
            level = seen.ways * (1, 1, 0)
            to_post = seen.ways - units(level) * self.aside + (0, 0, above)
            haste = min(_STALKING_HASTE * context.flight.speed, speed)
            table[PURSUIT][seen.askers] = units(to_post + seen.velocities * (1, 1, 0)) * haste
            is_ready = (np.linalg.norm(to_post, axis=1) < _AT_ITS_POST * run) | (
                (seconds > _LONGEST_STALK_S) & (np.linalg.norm(seen.ways, axis=1) < 2 * run)
            )
            enter(seen.askers[is_ready], STRIKE)
            report("struck", _by_id(seen.askers[is_ready]))

        def strike(seen: Sightings, seconds: np.ndarray) -> None:
            rows, distances = seen.askers, np.linalg.norm(seen.ways, axis=1)
            lead = np.minimum(distances / speed, _LONGEST_LEAD_S)[:, None]
            table[PURSUIT][rows] = units(seen.ways + seen.velocities * lead) * speed
            closing = table["velocity"][rows] - seen.velocities
            time = (seen.ways * closing).sum(axis=1) / (np.square(closing).sum(axis=1) + 1e-12)
            miss = np.linalg.norm(seen.ways - closing * np.clip(time, 0, context.dt)[:, None], axis=1)
            reach = context.radius + seen.radii
            is_within = miss < reach
            is_caught = is_within & (
                uniform(key, table["id"][rows], int(context.tick[0]))[:, 0] < self.success
            )
            for group in np.unique(seen.groups[is_caught]):
                context.catch(prey[group].name, seen.rows[is_caught & (seen.groups == group)], self.removes)
            is_past = (time < 0) & (distances < _PASSING_REACHES * reach)
            enter(rows[is_within | is_past | (seconds > _LONGEST_STRIKE * run / speed)], _RECOVER)

        def _by_id(rows: np.ndarray) -> np.ndarray:
            return rows[np.argsort(table["id"][rows])]

        def hunt() -> None:
            states, since = table["state"][: table.active].copy(), table["state_since"][: table.active]
            since[since < 0] = context.tick[0]
            seconds = (context.tick[0] - since) * context.dt
            members, places = context.members(), table["position"][: table.active]
            enter(np.flatnonzero((states == _RECOVER) & (seconds >= self.rest) & members), _PATROL)
            seen = nearest_of(prey, places, lambda _: self.sight, context.space.box.period)
            seen = in_sight(seen, places, context.space, context.solids)
            # Prey that sits is safe.
            sees = np.zeros(table.active, bool)
            sees[seen.askers] = seen.velocities.any(axis=1) & context.is_active() & members[seen.askers]
            enter(np.flatnonzero((states == _PATROL) & sees), _STALK)
            enter(np.flatnonzero(np.isin(states, (_STALK, STRIKE)) & ~sees & members), _PATROL)
            table[PURSUIT][: table.active][members] = 0
            for state, act in ((_STALK, stalk), (STRIKE, strike)):
                is_in = (sees & (states == state))[seen.askers]
                if is_in.any():
                    act(Sightings(*(each[is_in] for each in seen)), seconds[seen.askers[is_in]])

        def decide() -> Callable[[], object]:
            is_due = context.tick[0] % interval == 0 or STRIKE in table["state"][: table.active]
            return hunt if is_due else lambda: None

        return decide
