"""Taking those of some seats where bodies fit, apart from each other and on the right side of the walls."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.vectors import Vec, put
from teem.habitat.space import wrapped
from teem.locomotion.room import is_between
from teem.routines.spacing import Claims, refuse_the_crowded
from teem.simulation.spawning.place_finder import PlaceFinder
from teem.simulation.spawning.reachability import Reachability

# A standing body needs a free ball of this share of its length, half a length above its feet.
_ROOM_SHARE = 0.4
# Its feet may be under the ground or the water by this share of the way up to its center.
_WADING_SHARE = 0.5


class Seat(NamedTuple):
    perch: int
    """The perch's id, or `NO_PERCH` for a bare floor or ceiling."""
    feet: Vec
    hangs: bool
    center: Vec
    radius: float


class Sitter(NamedTuple):
    """The measures of a cohort's body, in m."""

    length: float
    radius: float
    foot_depth: float
    hanging_depth: float
    sitting_radius: float
    """That of the largest that is to be seated."""


class SeatPicker(Struct):
    """Seats are offered in batches, the best first."""

    finder: PlaceFinder
    tables: Tables
    seats: List[Seat]
    """The first `taken` are settled, and the rest are this batch's that fit."""
    taken: int
    wanted: int
    """How many more to take."""
    body: Sitter
    reachability: Reachability | None
    offers: int

    @native
    def offer(self, perch: int, feet: Vec, hangs: bool) -> None:
        body, reachability = self.body, self.reachability
        up = self.finder.room.space.up * (-1.0 if hangs else 1.0)
        self.offers += 1
        if self._has_room(feet, feet + up * (body.length / 2)) and (
            reachability is None
            or reachability.accepts(feet + up * max(body.length, 1.1 * body.radius), self.offers)
        ):
            center = feet + up * (body.hanging_depth if hangs else body.foot_depth)
            self.seats.append(Seat(perch, feet, hangs, center, body.sitting_radius))

    @native
    def _has_room(self, feet: Vec, center: Vec) -> bool:
        room, body = self.finder.room, self.body
        space = room.space
        if not (is_between(space.box.low, center, space.box.high) and wrapped(space.box, center) == center):
            return False
        if not space.is_flat and not feet.z + _WADING_SHARE * body.foot_depth > room.surface(feet):
            return False
        if space.is_side_view and not self.finder.placing.is_seat_open(room, center):
            return False
        return room.is_clear(center, _ROOM_SHARE * body.length)

    @native
    def end_batch(self) -> None:
        """Take the first few that crowd nobody, which later ones then keep clear of."""
        heap, seats, used, count = self.heap, self.seats, self.heap.scratch_used, len(self.seats)
        if count == self.taken:
            return
        feet, centers = heap.scratch(3 * count, np.float64), heap.scratch(3 * count, np.float64)
        claims = Claims(heap.scratch(count, np.int64), centers, centers, heap.scratch(count, np.float32))
        for index, seat in enumerate(seats):
            put(feet, index, seat.feet)
            put(centers, index, seat.center)
            claims.ids[index], claims.radii[index] = -1 - index, seat.radius
        is_refused = heap.scratch(count, np.bool_)
        self.finder.placing.refuse_seats(
            self.finder.room, feet, self.taken, self.wanted, self.tables, is_refused
        )
        refuse_the_crowded(claims, self.tables, None, is_refused)
        for index in range(self.taken, count):
            if self.wanted and not is_refused[index]:
                seats[self.taken] = seats[index]
                self.taken, self.wanted = self.taken + 1, self.wanted - 1
        seats.count, heap.scratch_used = self.taken, used
