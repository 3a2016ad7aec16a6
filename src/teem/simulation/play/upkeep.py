"""Keeping a population near the observer. Animals arrive and leave only where they aren't seen."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.seek_destination import FOLLOWING, SENT
from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import Key
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.heap import Struct
from teem.engine.vectors import NOWHERE, Vec, dot, get, highest, length, level, shortest, unit
from teem.habitat.ground import is_loaded, is_tiled
from teem.habitat.landmarks import Landmarks
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import HELD, GroupData, is_set_aside
from teem.simulation.play.regions import PopulationRegion, Regions
from teem.simulation.spawning.cells import biomes_in, layers_of, rectangle_of
from teem.simulation.spawning.first_state import admit
from teem.simulation.spawning.place_finder import (
    EVERYWHERE,
    Area,
    PlaceFinder,
    chances,
    level_place,
    on_the_map,
)
from teem.simulation.spawning.population import Sites, cluster_radius
from teem.simulation.spawning.spawner import room_left
from teem.simulation.zones import extent_of

_BEYOND_SIGHT = 1.25
"""A population's usual radius, as a share of the distance that the observer sees."""
# One leaves at this share of the radius, or of a region's size, so that those at the rim don't flicker.
_LEAVING_SHARE = 1.1
# A level that is all in the default sight has no hidden place, so only this share of its reach is seen.
_WATCHED_SHARE = 0.6
_REVIEW_S = 0.1
# The camera may have turned by this many degrees, and an animal have flown this long, when it is drawn.
_SPARE_ANGLE, _SPARE_S = 10.0, 0.25
# A cluster arrives at the emptiest of so many suitable places, out of so many that are tried.
_CANDIDATES, _TRIES = 6, 48
_TRIES_FOR_ONE, _MOST_COMPARED = 6, 256
# A cluster is at most this share of the population, and there are at most so many at the first tick.
_LARGEST_CLUSTER, _MOST_AT_FIRST = 0.25, 100_000


class _Range(NamedTuple):
    observer: Vec
    radius: float
    sight: float
    """How far the observer sees. It is negative if nobody is looking."""
    farthest: float
    """How far the bounds reach from the observer, on the map."""
    margin: float
    """How far a body reaches from its center, with the way that it may fly before it is drawn."""
    has_regions: bool


class Upkeep(Struct):
    environment: EnvironmentData
    landmarks: Landmarks
    regions: Regions
    clock: Clock

    @native
    def update(self, group: GroupData) -> None:
        clock, lead = self.clock, group.tuning.lead
        is_first = clock.tick == 0
        if clock.tick % max(round(_REVIEW_S * clock.tick_rate), 1):
            return
        near, used = self._range(group), self.heap.scratch_used
        missing = min(
            lead.population.count - self._thin_out(group, near), room_left(self.regions.roster, group)
        )
        if missing > 0:
            finder, key = (
                PlaceFinder(self.heap, self.environment, group),
                group.seed.stream(f"{group.name} arrives"),
            )
            size, failures = max(min(lead.spawn.cluster, int(lead.population.count * _LARGEST_CLUSTER)), 1), 0
            for attempt in range(_MOST_AT_FIRST if is_first else lead.population.count // (20 * size) + 1):
                if missing > 0 and failures < _TRIES:
                    added = self._bring(group, finder, near, min(size, missing), key, attempt)
                    missing, failures = missing - added, failures + (added == 0)
        self.heap.scratch_used = used

    @native
    def _range(self, group: GroupData) -> _Range:
        """Without an observer, it is around the middle of the bounds."""
        lead, observer, sight = group.tuning.lead, self.landmarks.observer.point, self.environment.sight
        bounds, given, has_regions = rectangle_of(self.environment.space.box), lead.population.radius, False
        for region in self.regions.all:
            has_regions |= region.names(group.name)
        is_watched = not math.isnan(observer.x)
        if not is_watched:
            observer = bounds.middle if bounds.is_finite else Vec(0.0, 0.0, 0.0)
        farthest = length(level_place(highest(bounds.high - observer, observer - bounds.low)))
        distance = self.environment.view_distance if math.isnan(sight.distance) else sight.distance
        margin = 2 * lead.body.radius + lead.flight.speed * _SPARE_S
        radius = _BEYOND_SIGHT * distance + margin if given is None else given + 0.0
        if math.isnan(sight.toward.x) and math.isnan(sight.distance) and farthest < distance + margin:
            distance = _WATCHED_SHARE * farthest - margin
        # Before the first frame nobody is looking.
        seen = max(distance, 0.0) if is_watched and self.clock.tick else -math.inf
        return _Range(observer, radius, seen, farthest, margin, has_regions)

    def _offset(self, place: Vec, near: _Range) -> Vec:
        way = shortest(place - near.observer, self.environment.space.box.period)
        is_flat = self.environment.habitat_data.is_overhead or self.environment.space.is_flat
        return level_place(way) if is_flat or math.isnan(way.z) else way

    @native
    def _is_seen(self, place: Vec, near: _Range) -> bool:
        """Overhead, its shadow counts as well as where it is drawn."""
        habitat = self.environment.habitat_data
        is_lifted = habitat.is_overhead and place.z > 0
        return self._is_in_sight(place, near) or (
            is_lifted and self._is_in_sight(place._replace(y=place.y + habitat.lift * place.z), near)
        )

    @native
    def _is_in_sight(self, place: Vec, near: _Range) -> bool:
        way, toward = self._offset(place, near), self.environment.sight.toward
        if length(way) > near.sight + near.margin:
            return False
        if math.isnan(toward.x) or length(way) <= near.margin:
            return True
        half = math.radians(self.environment.sight.angle / 2 + _SPARE_ANGLE) + math.asin(
            near.margin / length(way)
        )
        return half >= math.pi or dot(unit(way), unit(toward)) > math.cos(half)

    @native
    def _belongs(self, group: GroupData, place: Vec, near: _Range, share: float) -> bool:
        """A region that is smaller than the range counts as a whole, or all would crowd into its edge."""
        is_near = length(level(self._offset(place, near))) <= near.radius * share
        for region in self.regions.all:
            if region.is_open(group.name, self.environment.day) and extent_of(region.zone).holds(
                level_place(place - region.at), share
            ):
                is_small = _reach_of(region) < near.radius
                if (
                    length(level(self._offset(region.at, near))) <= near.radius * share
                    if is_small
                    else is_near
                ):
                    return True
        return is_near and not near.has_regions

    @native
    def _thin_out(self, group: GroupData, near: _Range) -> int:
        """Remove those that are unseen, and out of place or too many. Returns how many free ones stay."""
        table, count, staying = group.table, 0, 0
        positions, activities, purposes = (
            table.read("position"),
            table.read("activity"),
            table.read("purpose"),
        )
        rows = self.heap.scratch(len(table), np.int64)
        for row in table.rows_by_id:
            staying += not is_set_aside(activities[row])
        for row in table.rows_by_id:
            place, is_free = get(positions, row), not is_set_aside(activities[row])
            is_kept = activities[row] == HELD or (len(purposes) > 0 and purposes[row] in (SENT, FOLLOWING))
            is_spare = (is_free and staying > group.tuning.lead.population.count) or not self._belongs(
                group, place, near, _LEAVING_SHARE
            )
            if is_spare and not is_kept and not self._is_seen(place, near):
                rows[count], count, staying = row, count + 1, staying - is_free
        if count:
            self.regions.roster.drop(group, part(rows, 0, count))
        return staying

    @native
    def _bring(
        self, group: GroupData, finder: PlaceFinder, near: _Range, count: int, key: Key, attempt: int
    ) -> int:
        roster, center = self.regions.roster, self._emptiest(group, finder, near, key, attempt)
        if math.isnan(center.x):
            return 0
        keeps_to_biomes = self._keeps_to_biomes(finder, near)
        area = Area(on_the_map(center), cluster_radius(finder, group), keeps_to_biomes, EVERYWHERE, False)
        sites, found, reachability = Sites(self.heap, count), 0, finder.reachability(NOWHERE)
        for index in range(count):
            place = finder.find(
                area, key + np.uint64(self.clock.tick), roster.next_id + index, reachability, _TRIES_FOR_ONE
            )
            if (
                not math.isnan(place.x)
                and self._belongs(group, place, near, 1.0)
                and not self._is_seen(place, near)
            ):
                sites.set(found, place, center, roster.next_id)
                found += 1
        if found:
            admit(roster, group, finder, sites.between(0, found), array_at(0, np.float64, 0), None)
        return found

    @native
    def _keeps_to_biomes(self, finder: PlaceFinder, near: _Range) -> bool:
        """On a map that has none of a species' biomes, its population lives anywhere."""
        environment, ground = self.environment, finder.room.space.ground
        if near.has_regions or not ground.exists or is_tiled(ground):
            return ground.exists and not near.has_regions
        if not environment.biomes_present:
            environment.biomes_present = biomes_in(layers_of(self.heap, ground, environment.biomes))
        return environment.biomes_present & finder.biomes.suits != 0

    @native
    def _emptiest(self, group: GroupData, finder: PlaceFinder, near: _Range, key: Key, attempt: int) -> Vec:
        """As the observer moves on, the emptiest places are those ahead."""
        table, ground, best, widest, candidates = group.table, finder.room.space.ground, NOWHERE, -1.0, 0
        positions, stride = table.read("position"), len(table) // _MOST_COMPARED + 1
        for number in range(attempt * _TRIES, (attempt + 1) * _TRIES):
            place = self._tried(group, near, chances(key, -1 - number, self.clock.tick))
            if (
                candidates == _CANDIDATES
                or (is_tiled(ground) and not is_loaded(ground, place.x, place.y))
                or not self._belongs(group, place, near, 1.0)
                or self._is_seen(place, near)
                or (self._keeps_to_biomes(finder, near) and not finder.is_suitable(place))
                or math.isnan(finder.find(Area(place, 0.0, False, EVERYWHERE, False), key, number, None, 1).x)
            ):
                continue
            gap, candidates = math.inf, candidates + 1
            for rank in range(0, len(table), stride):
                gap = min(gap, length(level_place(get(positions, table.rows_by_id[rank]) - place)))
            if gap > widest:
                best, widest = place, gap
        return best

    @native
    def _tried(self, group: GroupData, near: _Range, chance: Vec) -> Vec:
        """A place on the map in the range, or in one of the small regions by turns."""
        regions, center, radius = self.regions.all, near.observer, min(near.radius, near.farthest)
        if len(regions) and near.has_regions:
            first = int(chance.z * len(regions))
            for index in range(first, first + len(regions)):
                region = regions[index % len(regions)]
                apart = length(level(self._offset(region.at, near)))
                if region.is_open(group.name, self.environment.day) and apart < near.radius + _reach_of(
                    region
                ):
                    center, radius = (
                        (region.at, _reach_of(region)) if _reach_of(region) < radius else (center, radius)
                    )
                    break
        angle, out = chance.x * math.tau, radius * math.sqrt(chance.y)
        return Vec(center.x + out * math.cos(angle), center.y + out * math.sin(angle), math.nan)


@inline
def _reach_of(region: PopulationRegion) -> float:
    extent = extent_of(region.zone)
    return length(level_place(extent.size)) / 2 if math.isnan(extent.radius) else extent.radius
