"""Finding free places for new animals."""

import math
from typing import NamedTuple

from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import F64s, Key
from teem.engine.native.marks import inline, native
from teem.engine.random import random_share
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.text import refuse_whole
from teem.engine.vectors import NOWHERE, Vec, dot, get, put
from teem.generators.biomes import WATER
from teem.habitat.biome_map import BiomeMap, biome_bits, is_suitable
from teem.habitat.ground import levels
from teem.habitat.space import wrapped
from teem.locomotion.placing import FLATNESS, Placing
from teem.locomotion.room import Room
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import GroupData
from teem.simulation.spawning.given_places import settled
from teem.simulation.spawning.needs import room_for, spacing_of, species_name
from teem.simulation.spawning.reachability import Reachability

MOST_TRIES = 64
# After this many tries, a place on the map is looked for above the solids there.
_TRIES_AMONG_SOLIDS = 8
# An area where this many animals have found no place is taken to have none.
_MOST_IN_VAIN = 256
_DEEPEST_FLOOR_M = 1e4
_DAMP_M = 1e-3


class Rectangle(NamedTuple):
    """A part of the map. Its corners may be infinitely far, and their z is 0."""

    low: Vec
    high: Vec

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.high.x - self.low.x) and math.isfinite(self.high.y - self.low.y)

    @property
    def middle(self) -> Vec:
        return (self.low + self.high) * 0.5

    def holds(self, place: Vec) -> bool:
        return self.low.x <= place.x < self.high.x and self.low.y <= place.y < self.high.y


EVERYWHERE = Rectangle(Vec(-math.inf, -math.inf, 0.0), Vec(math.inf, math.inf, 0.0))


class Area(NamedTuple):
    center: Vec
    """Its z is NaN for their height band there, and always in 2D."""
    radius: float
    keeps_to_biomes: bool
    within: Rectangle
    is_lenient: bool
    """Whether any place that is possible will do, although it doesn't suit them."""


class PlaceFinder(Struct):
    """Tries random places until an animal has one that its way of moving allows, and that is free."""

    room: Room
    placing: Placing
    biomes: BiomeMap
    spacing: float
    """The distance between neighbors that gives them room enough, in m."""

    @native
    def __init__(self, heap: Heap, environment: EnvironmentData, group: GroupData) -> None:
        room, lead = room_for(environment, group), group.tuning.lead
        if room.low.x > room.high.x or room.low.y > room.high.y or room.low.z > room.high.z:
            refuse_whole(
                f"the bounds are narrower than a {species_name(group)}; widen them, or lower its scale"
            )
        self.room, self.placing, self.spacing = room, lead.locomotion, spacing_of(group.tuning, room.radius)
        self.biomes = BiomeMap(environment.biomes, biome_bits(node_of(lead.spawn.biomes)))

    @property
    def is_in_a_level(self) -> bool:
        return self.room.space.underside > -math.inf

    @native
    def roomy_radius(self, count: int, is_ball: bool) -> float:
        others = max(count - 1, 0)
        if self.room.space.is_flat:
            return self.spacing * math.sqrt(others / math.pi)
        return self.spacing * (others * (1.0 if is_ball else FLATNESS) * 3 / (4 * math.pi)) ** (1 / 3)

    @native
    def fill_around(self, at: Vec, radius: float, key: Key, first_id: int, places: F64s) -> None:
        """Places spread evenly within the radius, less what is buried, solid, sealed off or out of bounds."""
        room, is_flat, count = self.room, self.room.space.is_flat, len(places) // 3
        area = Area(on_the_map(at) if is_flat else at, radius, False, EVERYWHERE, False)
        anchor = level_place(at) if is_flat else at
        if is_flat and room.has_solids and not self.placing.reaches_open_air and not room.is_free(anchor):
            self._scatter(area, key, first_id, None, places)
            anchor = self._roomiest(places, anchor)
        reachability = self.reachability(anchor if room.is_free(anchor) else NOWHERE)
        found = self._scatter(area, key, first_id, reachability, places)
        if found == 0 and reachability is not None:
            # There is no open air in all that the user asked for, so a sealed place is what they meant.
            found = self._scatter(area, key, first_id, None, places)
        if found == 0:
            # None of it suits them, such as a pond for hens, so any place that is possible will do.
            found = self._scatter(area._replace(is_lenient=True), key, first_id, None, places)
        if found == 0 and count > 0:
            put(places, 0, settled(room, self.placing, area.center, "at"))
        # Those that found none share the places of others, in turn.
        source = -1
        for index in range(count):
            if math.isnan(places[3 * index]):
                source = (source + 1) % count
                while math.isnan(places[3 * source]):
                    source = (source + 1) % count
                put(places, index, get(places, source))

    @native
    def _scatter(
        self, area: Area, key: Key, first_id: int, reachability: Reachability | None, places: F64s
    ) -> int:
        """Returns how many found a place. The others' are `NOWHERE`."""
        found = 0
        for index in range(len(places) // 3):
            tries = MOST_TRIES if found or index < _MOST_IN_VAIN else 0
            put(places, index, self.find(area, key, first_id + index, reachability, tries))
            found += not math.isnan(places[3 * index])
        return found

    @native
    def _roomiest(self, places: F64s, otherwise: Vec) -> Vec:
        """The place that is farthest from any solid.

        It stands in for one inside a wall, so that nobody starts in a sealed hole.
        """
        best, widest = otherwise, -math.inf
        for index in range(len(places) // 3):
            if not math.isnan(places[3 * index]):
                gap = self.room.nearest_solid(get(places, index), math.inf)[0]
                if gap > widest:
                    best, widest = get(places, index), gap
        return best

    @native
    def find(self, area: Area, key: Key, identity: int, reachability: Reachability | None, tries: int) -> Vec:
        """A place for one animal, or `NOWHERE`."""
        for attempt in range(tries):
            place = self._tried(area, chances(key, identity, attempt), attempt)
            if (
                area.within.holds(place)
                and (not area.keeps_to_biomes or self.is_suitable(place))
                and self.room.is_free(place)
                # Only those who can't start over a level's floor start beside it.
                and (not self.is_in_a_level or attempt >= MOST_TRIES // 2 or self._is_over_a_floor(place))
                and (reachability is None or reachability.accepts(place, identity * MOST_TRIES + attempt))
            ):
                return place
        return NOWHERE

    @native
    def _tried(self, area: Area, chance: Vec, attempt: int) -> Vec:
        """A place in the area, or `NOWHERE`."""
        room, center, radius = self.room, area.center, area.radius
        is_flat, is_on_map = room.space.is_flat, math.isnan(center.z)
        if attempt % 2 == 0:
            spread = in_ball(chance, is_flat)
            place = center + spread * radius
        else:
            # Every other try is in the part of the area that the bounds leave, which may be small.
            place = Vec(
                _along(center.x, radius, room.low.x, room.high.x, chance.x),
                _along(center.y, radius, room.low.y, room.high.y, chance.y),
                _along(center.z, radius, room.low.z, room.high.z, chance.z),
            )
            spread = (place - center) * (1 / max(radius, 1e-300))
            if is_on_map:
                spread = Vec(spread.x, spread.y, 0.0 if is_flat else 2 * chance.z - 1)
            if not dot(spread, spread) <= 1:
                return NOWHERE
        place = wrapped(room.space.box, level_place(place) if is_on_map else place)
        if is_on_map and not is_flat:
            is_over_solids = attempt >= _TRIES_AMONG_SOLIDS or not room.space.ground.exists
            place = place._replace(z=self.placing.start_height(room, place, spread.z, radius, is_over_solids))
        elif self.placing.starts_level and not is_flat:
            place = place._replace(z=center.z + 2 * room.radius)
        return self.placing.settled(room, place, area.is_lenient)

    @native
    def is_suitable(self, place: Vec) -> bool:
        """Whether the terrain's biome there suits them."""
        ground = self.room.space.ground
        height, water = levels(ground, place.x, place.y)
        # A shore cuts through cells.
        is_dry = height > water - _DAMP_M
        return is_suitable(self.biomes, ground, place.x, place.y) and (
            is_dry or self.biomes.suits >> WATER & 1 != 0
        )

    def _is_over_a_floor(self, place: Vec) -> bool:
        drop = min(place.z, max(self.room.low.z, self.room.solids_low.z)) - _DEEPEST_FLOOR_M - place.z
        return self.room.clear_share(place, Vec(0.0, 0.0, drop), 0.0) <= 1

    @native
    def reachability_around(self, at: Vec) -> Reachability | None:
        """The test for being connected to a point that is given in full, and otherwise to the open air."""
        room = self.room
        for lift in (0.0, 1.1 * room.radius, -1.1 * room.radius):
            anchor = (level_place(at) if room.space.is_flat else at) + room.space.up * lift
            if room.is_free(anchor):
                return self.reachability(anchor)
        return None if room.space.is_flat else self.reachability(NOWHERE)

    @native
    def reachability(self, anchor: Vec) -> Reachability | None:
        """It is None where every place would pass."""
        if not self.room.has_solids or (math.isnan(anchor.x) and not self.placing.reaches_open_air):
            return None
        return Reachability(self.heap, self.room, anchor)


@inline
def chances(key: Key, identity: int, counter: int) -> Vec:
    """Three numbers from 0 up to 1."""
    return Vec(
        random_share(key, identity, counter, 0),
        random_share(key, identity, counter, 1),
        random_share(key, identity, counter, 2),
    )


@inline
def on_the_map(place: Vec) -> Vec:
    return Vec(place.x, place.y, math.nan)


@inline
def level_place(place: Vec) -> Vec:
    """A place at z = 0, even if its own z is NaN."""
    return Vec(place.x, place.y, 0.0)


@inline
def _along(center: float, radius: float, low: float, high: float, chance: float) -> float:
    first, last = max(center - radius, low), min(center + radius, high)
    return first + chance * (last - first) if first <= last else center


@inline
def in_ball(chance: Vec, is_flat: bool) -> Vec:
    turn, rise = chance.x * math.tau, 0.0 if is_flat else 2 * chance.y - 1
    across, size = math.sqrt(1 - rise * rise), math.sqrt(chance.z) if is_flat else chance.z ** (1 / 3)
    return Vec(across * math.cos(turn), across * math.sin(turn), rise) * size
