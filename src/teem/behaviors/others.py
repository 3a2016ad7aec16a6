"""The other groups in a world, as a behavior or a routine meets them."""

from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import F32s, I64s, Of
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import Node
from teem.engine.runtime.events import EventLog
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List, Wholes
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.spatial.neighbors import Search
from teem.engine.vectors import Vec, absolute, dot, get, i64, shortest, widen
from teem.habitat.sight import can_see
from teem.habitat.space import Space
from teem.locomotion.animals import Animals

# Prey is at most this share of a predator's length.
_LARGEST_PREY = 0.8
# Boxes are in float32, so a reach is widened by this share, and by this many meters.
_SLACK_SHARE, _SLACK_M = 1.001, 1e-3


class Member(NamedTuple):
    """One species of a group."""

    length: float
    is_predatory: bool
    prey: Node | None
    """The names of the groups that it hunts, or None for all usual prey that is small enough."""


class Presence(Struct):
    """What the other groups know of a group."""

    name: str
    table: Table
    species: str
    medium: int
    radius: float
    is_usual_prey: bool
    keeps_to_a_floor: bool
    members: List[Member]
    search: Search
    animals: Animals
    sizes: F32s
    caught: Wholes
    """The ids of its animals that have been caught in this tick."""
    doomed: Wholes
    """The ids of those among them that go at the end of the tick."""

    @native
    def catch(self, log: EventLog, row: int, removes: bool) -> None:
        identity, is_new = self.animals.ids[row], True
        for each in self.caught:
            is_new &= each != identity
        if is_new:
            self.caught.append(identity)
            log.add("caught", self.name, identity, get(self.animals.position, row))
        if removes:
            self.doomed.append(identity)

    def is_hunted_by(self, hunter: Member, prey: Member) -> bool:
        if hunter.prey is None:
            return hunter.is_predatory and self.is_usual_prey and prey.length <= _LARGEST_PREY * hunter.length
        return hunter.is_predatory and self.name in hunter.prey


class Extent(NamedTuple):
    """The box around a group's waking animals at this tick's neighbor search. It is NaN without any."""

    center: Vec
    half: Vec
    radius: float
    medium: int


class Presences(Struct):
    """Those of every group, in the order added."""

    log: EventLog
    all: List[Presence]
    hunters: List[Presence]
    extents: List[Extent]
    """They lie side by side, so that the cost of many groups hardly grows with their square."""


class Sighting(NamedTuple):
    group: Presence | None
    row: int
    way: Vec

    @property
    def velocity(self) -> Vec:
        return widen(get(self.group.animals.velocity, self.row))  # type: ignore[union-attr]

    @property
    def state(self) -> int:
        return self.group.animals.state[self.row]  # type: ignore[union-attr]

    @property
    def radius(self) -> float:
        return self.group.radius * self.group.sizes[self.row]  # type: ignore[union-attr]


Sightings = Annotated[np.ndarray, Of(Sighting)]
"""For each of a group's waking animals, the nearest of some other groups' animals. It is scratch."""


class Others(Struct):
    """The other groups in the same air or water, as they are whenever it is asked."""

    presences: Presences
    own: Presence
    member: Member
    period: Vec

    def shares_medium(self, other: Presence) -> bool:
        return other is not self.own and other.medium == self.own.medium

    @native
    def named(self, name: str) -> Presence | None:
        for each in self.presences.all:
            if each.name == name:
                return each
        return None

    @native
    def is_prey(self, other: Presence) -> bool:
        is_hunted = False
        for member in other.members:
            is_hunted |= other.is_hunted_by(self.member, member)
        return is_hunted and self.shares_medium(other)

    @native
    def is_predator(self, other: Presence) -> bool:
        hunts = False
        for member in other.members:
            hunts |= self.own.is_hunted_by(member, self.member)
        return hunts and self.shares_medium(other)

    @native
    def within(self, reach: float, radii: float) -> Annotated[np.ndarray, Of(Presence)]:
        """Those that may have a waking animal within `reach` plus so many of their `radii` of one of ours."""
        near = self.heap.scratch(len(self.presences.all), Presence)
        return part(near, 0, _find_near(self, reach, radii, near))

    @native
    def look_at(self, other: Presence, reach: float, seen: Sightings) -> Sightings:
        """Add a group's animals within reach to what has been `seen`. Earlier ones win ties."""
        count, heap = self.own.table.active, self.heap
        if not other.table.active:
            return seen
        seen = seen if len(seen) else heap.scratch(count, Sighting)
        used, found = heap.scratch_used, heap.scratch(count, np.int32)
        other.search.nearest_to(self.own.animals.position, reach, found)
        if other.table.device is not None:
            for name in ("position", "velocity", "state", "size"):
                other.table.fetch(name, False)
                self.own.table.fetch(name, False)
        for row, theirs in enumerate(found):
            if theirs != NO_ROW:
                way = shortest(
                    get(other.animals.position, theirs) - get(self.own.animals.position, row), self.period
                )
                if seen[row].group is None or dot(way, way) < dot(seen[row].way, seen[row].way):
                    seen[row] = Sighting(other, i64(theirs), way)
        heap.scratch_used = used
        return seen

    @native
    def sees(self, row: int, sighting: Sighting, space: Space, solids: I64s) -> bool:
        """Whether it is of somebody whom no solid or terrain hides."""
        return sighting.group is not None and can_see(
            space, solids, get(self.own.animals.position, row), sighting.way, 0.0
        )


@inline
def no_sightings() -> np.ndarray:
    return array_at(0, Sighting, 0)


@inline
def _find_near(others: Others, reach: float, radii: float, near: np.ndarray) -> int:
    (center, half), presences, count = others.own.search.extent(), others.presences, 0
    extents, is_open = presences.extents.items, others.period.x == np.inf
    for index in range(len(extents)):
        extent = extents[np.uint64(index)]
        # Most are far off along x alone, which is quicker to see.
        if is_open and abs(extent.center.x - center.x) > (
            (extent.half.x + half.x + reach + radii * extent.radius) * _SLACK_SHARE + _SLACK_M
        ):
            continue
        gaps = absolute(shortest(extent.center - center, others.period)) - (extent.half + half) * _SLACK_SHARE
        if max(gaps.x, gaps.y, gaps.z) <= (reach + radii * extent.radius) * _SLACK_SHARE + _SLACK_M:
            near[count] = presences.all[index]
            count += extent.medium == others.own.medium and presences.all[index] is not others.own
    return count
