"""Finding seats for a group's animals: on ceilings, on perches, and on the ground."""

import math

import numpy as np

from teem.engine.native.intrinsics import array_at, node_of
from teem.engine.native.kinds import Bools, F64s, I64s
from teem.engine.native.marks import native
from teem.engine.random import random_share
from teem.engine.runtime.arrays import fill
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import Vec, get, put
from teem.habitat.biome_map import ALL_BIOMES, BiomeMap
from teem.habitat.perch_search import NO_PERCH
from teem.habitat.perch_store import PerchStore
from teem.habitat.solid_flags import MOVING
from teem.routines.base import CEILING, GROUND, REST
from teem.routines.surroundings import Surroundings, ceiling_above, ground_below
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.profiles import Profile, facts_of
from teem.simulation.groups.roster import Roster
from teem.simulation.spawning.cells import rectangle_of
from teem.simulation.spawning.perch_ranking import HIGHEST_CEILING_M, PerchRanking, SeatSearch
from teem.simulation.spawning.place_finder import PlaceFinder, level_place, on_the_map
from teem.simulation.spawning.seat_picker import Seat, SeatPicker, Sitter

_LEAST_BATCH = 64
# On a bare surface, seats are first looked for in a circle that gives each this many of its radii.
_BARE_SPACING, _WIDENING, _MOST_CIRCLES = 3.0, 1.3, 24


class Seats(Struct):
    """Places to sit, with a row for each animal."""

    perches: I64s
    """The perches' ids, or `NO_PERCH` for a bare floor or ceiling."""
    feet: F64s
    hangs: Bools
    is_found: Bools
    found: int


@native
def can_sit(profile: Profile) -> bool:
    return REST in facts_of(node_of(profile.routine))["state_names"]


class SeatFinder(Struct):
    """It reserves no perch, and is good until the world changes."""

    group: GroupData
    perches: PerchStore
    search: SeatSearch
    picker: SeatPicker
    center: Vec
    """Its z is NaN for a place on the map, and always in 2D."""
    is_barred: Bools
    """For each row of the `perches`."""
    next_id: int

    @native
    def __init__(
        self, heap: Heap, roster: Roster, environment: EnvironmentData, group: GroupData, search: SeatSearch
    ) -> None:
        perches, solids = environment.habitat_data.perches, environment.habitat_data.solids
        perches.complete()
        solids.flag_only(MOVING, solids.moving, array_at(0, np.int64, 0))
        self.group, self.perches, self.search, self.next_id = group, perches, search, roster.next_id
        self.picker = SeatPicker(heap, PlaceFinder(heap, environment, group), roster.tables)
        self.center, bounds = search.at, rectangle_of(environment.space.box)
        if math.isnan(search.at.x):
            self.center = on_the_map(bounds.middle if bounds.is_finite else Vec(0.0, 0.0, 0.0))
        elif environment.space.is_flat:
            self.center = on_the_map(search.at)
        self.is_barred = heap.zeros(len(perches.ids), np.bool_)
        if search.is_among:
            fill(self.is_barred, True)
            for perch in search.among:
                self._bar(perch, False)

    def _bar(self, perch: int, is_barred: bool) -> None:
        row = self.perches.row_of(perch)
        if row != NO_ROW:
            self.is_barred[row] = is_barred

    @native
    def keep_clear_of(self, places: F64s, radii: F64s) -> None:
        """Places that are NaN are passed over."""
        for index, radius in enumerate(radii):
            place = get(places, index)
            if not math.isnan(place.x):
                self.picker.seats.append(Seat(NO_PERCH, place, False, place, radius))
                self.picker.taken += 1

    @native
    def seats_for(self, ids: I64s) -> Seats:
        heap, tuning, picker, count = self.heap, self.group.tuning, self.picker, len(ids)
        seats = Seats(heap, heap.zeros(count, np.int64), heap.zeros(3 * count, np.float64))
        seats.hangs, seats.is_found = heap.zeros(count, np.bool_), heap.zeros(count, np.bool_)
        for number, cohort in enumerate(tuning.cohorts):
            members, stature, first = 0, 0.0, picker.taken
            for identity in ids:
                own = tuning.traits.of(identity)
                if own.cohort == number:
                    members, stature = members + 1, max(stature, own.stature)
            if members and can_sit(cohort.profile):
                self._seat_cohort(cohort.profile, members, stature)
            for index, identity in enumerate(ids):
                if first < picker.taken and tuning.traits.of(identity).cohort == number:
                    seat, first = picker.seats[first], first + 1
                    put(seats.feet, index, seat.feet)
                    seats.perches[index], seats.hangs[index] = seat.perch, seat.hangs
                    seats.is_found[index], seats.found = True, seats.found + 1
                    self._bar(seat.perch, True)
        return seats

    @native
    def _seat_cohort(self, profile: Profile, count: int, stature: float) -> None:
        picker, search, body = self.picker, self.search, profile.body
        picker.body = Sitter(
            body.length, body.radius, body.foot_depth, body.hanging_depth, body.sitting_radius * stature
        )
        picker.wanted = count
        picker.reachability = None if search.is_among else picker.finder.reachability_around(search.at)
        self._offer_all(profile, count)
        if picker.reachability is not None and picker.wanted == count and search.farthest_perch == math.inf:
            # There is none in the open, so a sealed room is what was meant.
            picker.reachability = None
            self._offer_all(profile, count)

    @native
    def _offer_all(self, profile: Profile, count: int) -> None:
        finder, search = self.picker.finder, self.search
        is_anywhere = (
            not search.is_among and search.farthest_perch == math.inf and not finder.placing.needs_pads
        )
        if is_anywhere and self._liking(profile, CEILING) > 0 and finder.room.has_solids:
            self._offer_bare(profile, count, True)
        if self.picker.wanted:
            self._offer_perches(profile, count)
        # Unless it is asked for, the ground is only for those who must be at a place that lacks perches.
        is_needed = search.kinds is not None or not math.isnan(search.at.x) or self._liking(profile, "") == 0
        if is_anywhere and is_needed and self._liking(profile, GROUND) > 0:
            self._offer_bare(profile, count, False)

    @native
    def _liking(self, profile: Profile, kind: str) -> float:
        if kind == CEILING and not (
            profile.body.hanging_depth > 0 and "hangs" in facts_of(node_of(profile.routine))["columns"]
        ):
            return 0.0
        kinds = self.search.kinds
        return profile.routine.liking(kind) if kinds is None else 1.0 if kind in kinds else 0.0

    @native
    def _offer_perches(self, profile: Profile, count: int) -> None:
        heap, perches, picker, search = self.heap, self.perches, self.picker, self.search
        weights, ceiling = heap.scratch(len(perches.kind_names), np.float64), perches.code_of(CEILING)
        for code, kind in enumerate(perches.kind_names):
            weights[code] = self._liking(profile, kind)
        has_radius = not math.isnan(search.radius)
        reach = min(search.radius, search.farthest_perch) if has_radius else search.farthest_perch
        ranking = PerchRanking(heap, picker.finder.room, perches, self.is_barred, weights, self.center, reach)
        ranking.is_by_distance = not has_radius and not math.isnan(search.at.x)
        ranking.key, ranking.counter = self.group.seed.stream("seat"), self.next_id
        ranking.begin()
        size = max(2 * count, _LEAST_BATCH // 2)
        while picker.wanted:
            batch = ranking.next(size)
            for each in batch:
                row = each.item
                picker.offer(perches.ids[row], get(perches.places.room, row), perches.kinds[row] == ceiling)
            picker.end_batch()
            if len(batch) < size:
                return
            size *= 2

    @native
    def _offer_bare(self, profile: Profile, count: int, hangs: bool) -> None:
        """Seats on floors or ceilings, in ever wider circles about the center, or all over the given one."""
        picker, key, given = self.picker, self.group.seed.stream("bare seat"), self.search.radius
        is_line = picker.finder.room.space.is_side_view
        roomy = _BARE_SPACING * profile.body.sitting_radius * (float(count) if is_line else math.sqrt(count))
        radius = given if given > 0 else roomy
        center = level_place(self.center) if math.isnan(self.center.z) else self.center
        for attempt in range(_MOST_CIRCLES):
            if not picker.wanted:
                return
            for number in range(self.next_id, self.next_id + max(4 * count, _LEAST_BATCH)):
                turn = math.tau * random_share(key, number, attempt, 1)
                way = Vec(math.cos(turn), 0.0 if is_line else math.sin(turn), 0.0)
                spot = center + way * (math.sqrt(random_share(key, number, attempt, 0)) * radius)
                feet, is_found = self._bare_seat(self._at_looking_height(spot, hangs), hangs)
                if is_found:
                    picker.offer(NO_PERCH, feet, hangs)
            picker.end_batch()
            radius *= _WIDENING if math.isnan(given) else 1.0

    @native
    def _at_looking_height(self, spot: Vec, hangs: bool) -> Vec:
        """The spot, at the height from which a floor is looked for below, or a ceiling above."""
        room, length = self.picker.finder.room, self.picker.body.length
        if room.space.is_flat or not math.isnan(self.center.z):
            return spot + room.space.up * (-length if hangs else length)
        if room.space.ground.exists:
            return Vec(spot.x, spot.y, room.surface(spot) + length)
        if room.has_solids:
            return Vec(spot.x, spot.y, (room.solids_low.z if hangs else room.solids_high.z) + length)
        return spot

    @native
    def _bare_seat(self, spot: Vec, hangs: bool) -> tuple[Vec, bool]:
        finder, room = self.picker.finder, self.picker.finder.room
        if math.isnan(spot.z):
            return spot, False
        anywhere, no_threats = BiomeMap(finder.biomes.cells, ALL_BIOMES), array_at(0, np.uint8, 0)
        around = Surroundings(room.space, room.bvh, anywhere, no_threats)  # type: ignore[arg-type]
        if hangs:
            return ceiling_above(around, spot, HIGHEST_CEILING_M)
        return ground_below(around, spot, HIGHEST_CEILING_M, self.picker.body.length)
