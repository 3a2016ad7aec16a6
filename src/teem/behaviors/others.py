"""The other groups in a world, as a behavior or a routine meets them."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import Vec, get, shortest_ways
from teem.habitat.sight import can_see
from teem.habitat.space import Space


class Other(NamedTuple):
    """Another group that lives in the same air or water."""

    name: str
    table: Table
    radius: float
    is_prey: bool
    is_predator: bool
    nearest_to: Callable[[np.ndarray, float], np.ndarray]
    """Gives, for each of some places, the row of its nearest waking animal within a reach, or `NO_ROW`."""


class Others(Protocol):
    """The other groups in the same air or water, as they are whenever it is asked, in the order added."""

    def __iter__(self) -> Iterator[Other]: ...

    def predators(self) -> list[Other]: ...

    def within(self, reach: float, radii: float = 0.0) -> list[Other]:
        """Those that may have a waking animal within `reach` plus so many of their `radii` of one of ours."""


class Sightings(NamedTuple):
    """For each asker that has one within reach, the nearest animal of some groups."""

    askers: np.ndarray
    groups: np.ndarray
    rows: np.ndarray
    ways: np.ndarray
    velocities: np.ndarray
    states: np.ndarray
    radii: np.ndarray

    def where(self, chosen: np.ndarray) -> "Sightings":
        return Sightings(*(each[chosen] for each in self))


_NO_ROWS, _NO_WAYS = np.empty(0, np.intp), np.empty((0, 3))
_NOBODY = Sightings(_NO_ROWS, _NO_ROWS, _NO_ROWS, _NO_WAYS, _NO_WAYS, _NO_ROWS, np.empty(0))


def nearest_of(
    others: Iterable[Other], places: np.ndarray, reach: Callable[[Other], float], period: Vec
) -> Sightings:
    """The sightings' `groups` are places in `others`, of which the first wins a tie."""
    parts = [_NOBODY]
    for index, other in enumerate(others):
        if other.table.active:
            found = other.nearest_to(places, reach(other))
            askers = np.flatnonzero(found != NO_ROW)
            if len(askers):
                table, rows = other.table, found[askers]
                ways = shortest_ways(table["position"][rows] - places[askers], period)
                facts = table["velocity"][rows], table["state"][rows], other.radius * table["size"][rows]
                parts.append(Sightings(askers, np.full(len(rows), index), rows, ways, *facts))
    if len(parts) <= 2:
        return parts[-1]
    seen = Sightings(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort((np.square(seen.ways).sum(axis=1), seen.askers))
    nearest = order[np.diff(seen.askers[order], prepend=-1) > 0]
    return seen.where(nearest)


def in_sight(seen: Sightings, places: np.ndarray, space: Space, bvh: np.ndarray) -> Sightings:
    """The sightings that no solid or terrain hides."""
    if not len(seen.askers):
        return seen
    is_seen = np.zeros(len(seen.askers), bool)
    _look.run(len(is_seen), 1, space, bvh, places[seen.askers].ravel(), seen.ways.flatten(), is_seen)
    return seen.where(is_seen)


@Rule
def _look(
    row: int, space: Space, bvh: np.ndarray, places: np.ndarray, ways: np.ndarray, is_seen: np.ndarray
) -> None:
    is_seen[row] = can_see(space, bvh, get(places, row), get(ways, row), 0.0)
