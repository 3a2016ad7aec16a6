"""A group as a user's routine sees it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from teem.behaviors.avoid_threats import FRIGHT, first_threats_seen
from teem.behaviors.resources import Threats
from teem.behaviors.view import AnimalsView, ViewSource
from teem.engine.runtime.table import Column, Table, read_only
from teem.errors import TeemError, unknown
from teem.habitat.perch_search import NO_PERCH, NOBODY
from teem.habitat.perches import PerchTable
from teem.locomotion.animals import NO_STATE
from teem.routines.base import REST
from teem.routines.spacing import Claims, crowded
from teem.settings import MAX_COORDINATE_M
from teem.typos import checks_keywords

_MOST_ROUNDS = 32


@dataclass(frozen=True)
class RoutineSource:
    """What a `RoutineView` shows and changes, beyond what an `AnimalsView` shows."""

    perches: PerchTable
    seat_offsets: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Gives the way from the feet to the body's center for some rows, on the perches of some ids."""
    tables: Collection[Table]
    threats: Threats
    solids: np.ndarray
    report: Callable[[str, np.ndarray], None]
    """Tells the world of an event, given its kind and the rows that it befell."""


class RoutineView(AnimalsView):
    """An `AnimalsView` through which a routine acts. `who` is always a mask with a row an animal."""

    def __init__(
        self, source: ViewSource, habitat: RoutineSource, owner: str, columns: tuple[Column, ...]
    ) -> None:
        super().__init__(source, owner, columns)
        table, self._habitat = self._table, habitat
        self.state_names = source.state_names
        self._states, self._perches = table.by_id("state"), table.by_id("perch")
        self._since = table.by_id("state_since")
        self._since[self._since < 0] = self.tick
        self.targets = np.where(table.by_id("has_target")[:, None], table.by_id("target"), np.nan)
        """(n, 3) where each flies to and stops, or NaN for nowhere. Change it in place."""

    def is_in(self, state: str) -> np.ndarray:
        """Who was in this state at the start of the tick."""
        return self.states == self._number(state)

    @cached_property
    def time_in_state(self) -> np.ndarray:
        """(n,) seconds, at the start of the tick."""
        since = self._column("state_since")
        return read_only(np.where(since < 0, 0, self.tick - since) * self.dt)

    @property
    def distances(self) -> np.ndarray:
        """(n,) meters to the targets, and infinite without one."""
        return np.nan_to_num(np.linalg.norm(self.targets - self.positions, axis=1), nan=np.inf)

    @property
    def has_perch(self) -> np.ndarray:
        return self._perches != NO_PERCH

    @cached_property
    def is_frightened(self) -> np.ndarray:
        """Who has just been startled, or sees a threat within its radius."""
        habitat, everybody = self._habitat, np.ones(len(self), bool)
        seen = np.empty(len(self), np.int64)
        first_threats_seen(
            habitat.threats, self._source.space, habitat.solids, self.positions, everybody, seen
        )
        return read_only(self._column(FRIGHT).any(axis=1) | (seen >= 0))

    def enter(self, state: str, who: ArrayLike) -> None:
        """Put animals in a state. In `"rest"` they stay still."""
        rows = self._mask(who) & (self._states != self._number(state))
        self._states[rows], self._since[rows] = self._number(state), self.tick

    @checks_keywords
    def reserve(
        self, who: ArrayLike, *, radius: float = 100.0, kinds: Collection[str] | None = None
    ) -> np.ndarray:
        """Give each the nearest perch with room as its target, and return who has one. Low ids pick first."""
        asking = self._mask(who)
        rows, habitat = np.flatnonzero(asking & ~self.has_perch), self._habitat
        kinds, passed_over = (kinds,) if isinstance(kinds, str) else kinds, []
        for _ in range(_MOST_ROUNDS):
            if not len(rows):
                break
            perches = habitat.perches.reserve_nearest(self.ids[rows], self.positions[rows], radius, kinds)
            rows, perches = rows[perches != NO_PERCH], perches[perches != NO_PERCH]
            seats = habitat.perches.places_of(perches) + habitat.seat_offsets(
                self._table.rows_by_id[rows], perches
            )
            # What was reserved earlier in this tick isn't stored yet, so it is claimed again, and first.
            claimants = np.append(
                np.flatnonzero(self.has_perch & (self._perches != self._column("perch"))), rows
            )
            ends = np.concatenate([self.targets[claimants[: -len(rows) or None]], seats])
            claims = Claims(self.ids[claimants], ends, ends, self._column("sitting_radius")[claimants])
            is_free = ~crowded(claims, habitat.tables)[len(claimants) - len(rows) :]
            self._perches[rows[is_free]], self.targets[rows[is_free]] = perches[is_free], seats[is_free]
            # Those that are too near another stay reserved for now, so that the next round finds others.
            passed_over.append(perches[~is_free])
            rows = rows[~is_free]
        if passed_over:
            habitat.perches.assign(np.concatenate(passed_over), NOBODY)
        return asking & self.has_perch

    def release(self, who: ArrayLike) -> None:
        """Give up their perches and targets."""
        rows = self._mask(who)
        self._habitat.perches.assign(self._perches[rows], NOBODY)
        self._perches[rows], self.targets[rows] = NO_PERCH, np.nan

    def _check(self, who: str) -> None:
        super()._check(who)
        targets = np.asarray(self.targets)
        if (
            targets.shape != (len(self), 3)
            or targets.dtype.kind not in "if"
            or (np.abs(targets) > MAX_COORDINATE_M).any()
        ):
            raise TeemError(
                f"{who} left targets that aren't {len(self)} rows of x, y and z, each finite or NaN"
            )
        has_target = ~np.isnan(targets).any(axis=1)
        targets = np.where(has_target[:, None], targets, self._column("target"))
        self._results |= {"state": self._states, "state_since": self._since, "perch": self._perches}
        self._results |= {
            "target": targets * (1, 1, not self._source.space.is_flat),
            "has_target": has_target,
        }

    def _store(self, own: np.ndarray | slice) -> None:
        rest = self.state_names.index(REST) if REST in self.state_names else NO_STATE
        rows, rested, rests = self._table.rows_by_id, self.states == rest, self._states == rest
        super()._store(own)
        self._habitat.report("landed", rows[rests & ~rested])
        self._habitat.report("took_off", rows[rested & ~rests])

    def _number(self, state: str) -> int:
        if state not in self.state_names:
            raise TeemError(f"routine {self._owner!r}: {unknown('state', state, self.state_names)}")
        return self.state_names.index(state)

    def _mask(self, who: ArrayLike) -> np.ndarray:
        mask = np.asarray(who)
        if mask.dtype != bool or mask.shape not in ((), (len(self),)):
            raise TeemError(
                f"routine {self._owner!r}: expected true or false for each of the {len(self)} animals"
            )
        return np.broadcast_to(mask, len(self))
