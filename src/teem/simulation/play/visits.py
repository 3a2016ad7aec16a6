"""Who goes to which lure or place, who is there, and who gives up. Routines and a behavior do the going."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.avoid_threats import FRIGHT
from teem.behaviors.seek_destination import (
    DESTINATION_COLUMNS,
    FOLLOWING,
    LURED,
    NO_PURPOSE,
    SENT,
    Destinations,
    destinations_of,
    has_line_to,
)
from teem.behaviors.unease import RETREATING
from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import Key
from teem.engine.native.marks import inline, native
from teem.engine.random import random_share
from teem.engine.runtime.events import NO_ANIMAL
from teem.engine.runtime.heap import Struct
from teem.engine.spatial.bvh_queries import flagged, sweep
from teem.engine.vectors import Vec, dot, get, length, level, put, shortest
from teem.habitat.ground import NO_GROUND, has_surface, levels
from teem.habitat.landmarks import Landmarks
from teem.habitat.solid_flags import FOLIAGE, THREAT_BODY
from teem.locomotion.media import IN_WATER
from teem.routines.perching.visiting import LOWEST_BELOW
from teem.routines.resources import Waking
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.cohorts import CohortData
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.profiles import facts_of
from teem.simulation.play.lures import LureData, Lures
from teem.simulation.play.sounds import Sounds, is_shallow

_COLUMN_NAMES = tuple(column.name for column in DESTINATION_COLUMNS)
# An animal looks for lures this often, and notices one with this chance, so that they come in a trickle.
_LOOKING_S, _NOTICING = 0.2, 0.25
# In a crowd that can't land, so many dart in at a time, each for this long.
_DARTING, _TURN_S = 3.0, 4.0
# How many times as fast as usual a bird walks to its destination, and away from somebody.
_EAGER, _SCURRYING = 2.2, 3.2
_SCATTERING = 0.3
# One that can't stop takes a bite as it passes within this many body lengths.
_SNATCHING = 3.0
# A lure that is given by x and y lies on a solid up to this high over the terrain, or else on the topmost.
_STEP_M, _SKY_M = 1.0, 1e4


class _Habits(NamedTuple):
    """Those of one cohort. Times are in ticks."""

    length: float
    turning_radius: float
    bite: int
    appetite: int
    patience: int
    taming: float
    lands: bool
    eats_on_foot: bool
    is_awake: bool


class Visits(Struct):
    environment: EnvironmentData
    landmarks: Landmarks
    lures: Lures
    sounds: Sounds
    clock: Clock

    @native
    def count_crowds(self) -> None:
        for each in self.lures.all:
            each.crowd = each.eaters = 0
        for group in self.lures.roster.groups:
            purposes, keys = group.table.read("purpose"), group.table.read("destination_key")
            for row in range(group.table.active if len(purposes) and len(self.lures.all) else 0):
                lure = self.lures.with_key(keys[row]) if purposes[row] == LURED else None
                if lure is not None:
                    lure.crowd, lure.eaters = lure.crowd + 1, lure.eaters + group.table.read("is_there")[row]

    @native
    def update(self, group: GroupData) -> None:
        table, heap, used = group.table, self.heap, self.heap.scratch_used
        for name in _COLUMN_NAMES:
            table.fetch(name, True)
        own, habits, followers = destinations_of(table), heap.scratch(len(group.tuning.cohorts), _Habits), 0
        for number, cohort in enumerate(group.tuning.cohorts):
            habits[number] = self._habits_of(cohort)
        for lure in self.lures.all:
            lure.place = self.place_of(lure.at, group.tuning.medium)
        for row in range(table.active):
            followers += own.purpose[row] == FOLLOWING
        ids, cohorts, unease, haste = (
            table.read("id"),
            table.read("cohort"),
            table.read("unease"),
            table.edit("haste"),
        )
        key, looking = group.seed.stream("visits"), max(round(_LOOKING_S * self.clock.tick_rate), 1)
        for row in table.rows_by_id:
            if row >= table.active:
                continue
            is_due = len(self.lures.all) > 0 and (ids[row] + self.clock.tick) % looking == 0
            if (
                is_due
                and own.purpose[row] == NO_PURPOSE
                and random_share(key, ids[row], self.clock.tick, 0) < _NOTICING
            ):
                self._notice(group, own, row, habits[cohorts[row]])
            if own.purpose[row] != NO_PURPOSE:
                self._go_on(group, own, row, habits[cohorts[row]], followers, key)
            is_eager = own.purpose[row] != NO_PURPOSE and not own.is_there[row]
            haste[row] = _SCURRYING if unease[row] >= RETREATING else _EAGER if is_eager else 1.0
        heap.scratch_used = used

    @native
    def _habits_of(self, cohort: CohortData) -> _Habits:
        profile, rate = cohort.profile, self.clock.tick_rate
        feeding, routine = profile.feeding, facts_of(node_of(profile.routine))
        return _Habits(
            length=profile.body.length,
            turning_radius=profile.flight.min_speed / math.radians(profile.flight.max_turn),
            bite=max(round(feeding.bite * rate), 1),
            appetite=feeding.appetite,
            patience=round(feeding.patience * rate),
            taming=profile.wariness.taming,
            lands=feeding.lands and "rest" in routine["state_names"],
            eats_on_foot=feeding.lands and routine["eats_on_foot"].whole() != 0,
            is_awake=Waking(self.environment.day, *profile.active).is_active,  # type: ignore[misc]
        )

    @native
    def place_of(self, at: Vec, medium: int) -> Vec:
        """A place on the map is on the ground or the water. With neither, its z stays NaN."""
        space, solids = self.environment.space, self.environment.habitat_data.solids
        if space.is_flat or not math.isnan(at.z):
            return Vec(at.x, at.y, 0.0) if space.is_flat else at
        height, water = levels(space.ground, at.x, at.y)
        floor = np.float64(max(height if space.ground.exists else NO_GROUND, water))
        floor = floor if has_surface(space.ground) and floor > NO_GROUND else np.float64(math.nan)
        if medium == IN_WATER or not len(solids):
            return Vec(at.x, at.y, floor)
        top, drop = (
            (floor + _STEP_M, _STEP_M) if floor == floor else (min(space.box.high.z, _SKY_M), 2 * _SKY_M)
        )
        share = sweep(
            solids.bvh.current(),
            Vec(at.x, at.y, top),
            Vec(0.0, 0.0, -drop),
            0.0,
            flagged(FOLIAGE | THREAT_BODY),
        ).share
        return Vec(at.x, at.y, top - drop * share if share <= 1 else floor)

    @native
    def goal_of(self, group: GroupData, row: int, at: Vec) -> Vec:
        """For a place on the map, a flier that can't land keeps its height over the ground."""
        position, medium = get(group.table.read("position"), row), group.tuning.medium
        place, below = self.place_of(at, medium), self.place_of(position._replace(z=math.nan), medium)
        if math.isnan(place.z):
            return place._replace(z=position.z)
        lands = self._habits_of(group.tuning.cohorts[group.table.read("cohort")[row]]).lands
        is_aloft = math.isnan(at.z) and medium != IN_WATER and not lands and position.z > below.z
        return place._replace(z=place.z + position.z - below.z) if is_aloft else place

    def _way(self, position: Vec, place: Vec) -> Vec:
        way = Vec(place.x, place.y, position.z if math.isnan(place.z) else place.z) - position
        return shortest(way, self.environment.space.box.period)

    @native
    def _notice(self, group: GroupData, own: Destinations, row: int, habits: _Habits) -> None:
        """It takes the nearest, but for a while none that was there already when it last gave one up."""
        table, cohort, gave_up_at = (
            group.table,
            group.tuning.cohorts[group.table.read("cohort")[row]],
            own.progressed_at[row],
        )
        position, best, nearest = get(table.read("position"), row), -1, math.inf
        is_put_off = gave_up_at >= 0 and self.clock.tick < gave_up_at + 2 * habits.patience
        if not cohort.minds_frights or (group.stands(row) and not habits.is_awake):
            return
        for index, lure in enumerate(self.lures.all):
            distance = length(self._way(position, lure.place))
            is_fresh = not (is_put_off and lure.since <= gave_up_at)
            if (
                distance < min(lure.range, nearest)
                and is_fresh
                and lure.kind in node_of(cohort.profile.feeding.lures)
            ):
                best, nearest = index, distance
        if best >= 0:
            lure = self.lures.all[best]
            begin(own, row, LURED, lure.key, position + self._way(position, lure.place), self.clock.tick)
            self.lures.roster.log.add("lured", group.name, table.read("id")[row], position)

    @native
    def _go_on(
        self, group: GroupData, own: Destinations, row: int, habits: _Habits, followers: int, key: Key
    ) -> None:
        table, space, tick, purpose = group.table, self.environment.space, self.clock.tick, own.purpose[row]
        position, place, identity, crowd = (
            get(table.read("position"), row),
            get(own.destination, row),
            table.read("id")[row],
            1,
        )
        lure = self.lures.with_key(own.destination_key[row]) if purpose == LURED else None
        thing = self.landmarks.with_key(own.destination_key[row]) if purpose == FOLLOWING else None
        if lure is not None:
            place, crowd, own.destination_radius[row] = lure.place, lure.crowd, lure.radius + habits.length
        elif thing is not None and not math.isnan(thing.point.x):
            place, crowd = self.place_of(thing.point, group.tuning.medium), followers
        elif purpose != SENT:
            own.purpose[row], own.is_there[row], own.progressed_at[row] = NO_PURPOSE, 0, -1
            return
        way, stands = self._way(position, place), group.stands(row)
        own.best_distance[row] += length(
            shortest(position + way - get(own.destination, row), space.box.period)
        )
        put(own.destination, row, position + way)
        radius, rise = np.float64(own.destination_radius[row]), dot(way, space.up)
        rows_of_bodies = (
            math.sqrt(crowd) * (0.5 if habits.lands else 0.85)
            if space.is_flat or habits.lands
            else crowd ** (1 / 3)
        )
        ring = radius + habits.length * (
            crowd * 0.5 if space.is_side_view and habits.lands else rows_of_bodies
        )
        turn = tick / (_TURN_S * self.clock.tick_rate) + random_share(key, identity, -1, 0)
        darters = min(_DARTING * radius / habits.length, crowd / 3 + 1)
        is_darting = (identity + int(turn)) % math.ceil(max(crowd, 1) / darters) == 0
        own.has_turn[row] = purpose == SENT or (purpose == LURED and is_darting)
        own.lands[row] = habits.lands and (habits.eats_on_foot or purpose != FOLLOWING)
        own.waiting_radius[row] = (
            ring if habits.eats_on_foot else max(ring, radius + 4 * habits.turning_radius)
        )
        leeway = min(habits.turning_radius, _SNATCHING * habits.length if purpose == LURED else math.inf)
        reach = (np.float64(own.waiting_radius[row]) if purpose == FOLLOWING else radius) + leeway * (
            not stands
        )
        if stands:
            # A crowd scatters what it eats.
            reach += (ring - radius) * _SCATTERING * (purpose == LURED and not space.is_side_view)
            below = reach + habits.length if purpose == LURED else reach + LOWEST_BELOW * habits.length
            own.is_there[row] = (
                length(way - space.up * rise) <= reach and -reach - habits.length <= rise <= below
            )
        else:
            is_landing = len(table.read("has_target")) > 0 and table.read("has_target")[row] != 0
            is_hungry = purpose == LURED and habits.eats_on_foot
            own.is_there[row] = length(way) <= reach + habits.length and not (is_landing or is_hungry)
            # A trip and a fright take the time that they take.
            own.progressed_at[row] += is_landing or length(get(table.read(FRIGHT), row)) > 0
        bvh = self.environment.habitat_data.solids.bvh.current()
        own.is_there[row] = own.is_there[row] and has_line_to(
            space, bvh, position, position + way, habits.length
        )
        # Waiting its turn in a crowd, and not behind a wall, it has three times the patience.
        is_waiting = crowd > 1 and length(way) < 2 * ring and tick % 3 != 0
        is_waiting = is_waiting and lure is not None and lure.eaters > 0 and not own.is_there[row]
        own.progressed_at[row] += is_waiting and has_line_to(
            space, bvh, position, position + way, habits.length
        )
        # So has one that feels its way along a barrier.
        own.progressed_at[row] += (
            len(table.read("hand")) > 0 and table.read("hand")[row] != 0 and tick % 3 != 0
        )
        if own.is_there[row] or length(way) < own.best_distance[row] - habits.length:
            own.best_distance[row], own.progressed_at[row] = length(way), tick
        own.progressed_at[row] = min(own.progressed_at[row], tick)
        if own.is_there[row] and purpose == SENT:
            self._end(group, own, row, "arrived")
        elif own.is_there[row] and lure is not None and (identity + tick) % habits.bite == 0:
            self._bite(group, own, row, habits, lure)
        elif tick - own.progressed_at[row] > habits.patience:
            self._end(group, own, row, "gave_up")

    @native
    def _bite(self, group: GroupData, own: Destinations, row: int, habits: _Habits, lure: LureData) -> None:
        table, log = group.table, self.lures.roster.log
        position, trust = get(table.read("position"), row), table.edit("trust")
        own.bites[row], trust[row] = own.bites[row] + 1, min(trust[row] + habits.taming, 1.0)
        log.add("ate", group.name, table.read("id")[row], position)
        if group.tuning.medium == IN_WATER and is_shallow(self.environment, position, habits.length):
            self.sounds.tell(group, "splashed", row)
        if lure.amount <= 1:
            self.lures.remove(lure)
            log.add(
                "eaten", lure.name, NO_ANIMAL, level(lure.place) if math.isnan(lure.place.z) else lure.place
            )
        else:
            lure.amount -= 1
            if own.bites[row] >= habits.appetite:
                self._end(group, own, row, "")

    @native
    def _end(self, group: GroupData, own: Destinations, row: int, event: str) -> None:
        own.progressed_at[row] = self.clock.tick if own.purpose[row] == LURED else -1
        own.purpose[row], own.is_there[row] = NO_PURPOSE, 0
        if len(event):
            self.lures.roster.log.add(
                event, group.name, group.table.read("id")[row], get(group.table.read("position"), row)
            )


@inline
def begin(own: Destinations, row: int, purpose: int, key: int, place: Vec, tick: int) -> None:
    own.purpose[row], own.destination_key[row], own.progressed_at[row] = purpose, key, tick
    own.best_distance[row], own.is_there[row], own.bites[row] = 1e30, 0, 0
    put(own.destination, row, place)
