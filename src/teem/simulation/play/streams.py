"""Sources, from which animals pour, and sinks, in which they vanish."""

import math
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from teem.engine.native.intrinsics import array_at
from teem.engine.native.kinds import Key
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import unless_none
from teem.engine.runtime.heap import Struct
from teem.engine.vectors import NOWHERE, Vec, dot, get, put, unit
from teem.habitat.landmarks import spot_of
from teem.settings import Hours, Name, Names, Point, setting
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import HELD, GroupData
from teem.simulation.play.regions import PopulationRegion, Region, Regions
from teem.simulation.spawning.first_state import admit
from teem.simulation.spawning.place_finder import EVERYWHERE, Area, PlaceFinder, chances, in_ball, level_place
from teem.simulation.spawning.population import Sites
from teem.simulation.spawning.request import MOST_ANIMALS
from teem.simulation.spawning.spawner import room_left
from teem.simulation.zones import Zone, extent_of

_TRIES = 8
# Arrivals are random, as in a Poisson process, up to so many chances in a tick. Beyond that they are steady.
_CHANCES = 16


class SourceSettings(Zone):
    """A place where a group's animals appear at random moments."""

    role: Literal["source"] = setting("source", "What tells it from a region in a pack.")
    group: Name = setting(about="The group that they join.")
    rate: float = setting(about="How many appear, on average.", unit="1/s", ge=0, le=1e6)
    toward: Point | None = setting(None, "The way that they set off. By default, any level way.")
    scatter: float = setting(15.0, "How far their ways differ from that.", unit="°", ge=0, le=180)
    most: int = setting(5000, "None appear while the group has this many.", ge=0, le=MOST_ANIMALS)
    hours: Hours | None = setting(None, "They appear between these hours, if the world has a day.", unit="h")

    @pydantic.model_validator(mode="after")
    def _has_a_way(self) -> Self:
        if self.toward is not None and not any(self.toward):
            raise ValueError("toward should be a direction, not zero")
        return self


class SinkSettings(Zone):
    """A place where animals are removed."""

    role: Literal["sink"] = setting("sink", "What tells it from a region in a pack.")
    groups: Names = setting(None, "Who is removed. By default, all.")
    outside: bool = setting(False, "Remove those that are outside it instead.")
    hours: Hours | None = setting(None, "It works between these hours, if the world has a day.", unit="h")


class Source(Region):
    """A place where animals appear, made by `World.add_source`."""

    _noun = "source"
    _settings: ClassVar[Any] = SourceSettings


class Sink(Region):
    """A place where animals are removed, made by `World.add_sink`."""

    _noun = "sink"
    _settings: ClassVar[Any] = SinkSettings


class Streams(Struct):
    environment: EnvironmentData
    regions: Regions
    clock: Clock

    @native
    def update(self) -> None:
        roster, used = self.regions.roster, self.heap.scratch_used
        for sink in self.regions.sinks:
            for each in roster.groups:
                if sink.is_open(each.name, self.environment.day):
                    self._drain(sink, each)
        for number, source in enumerate(self.regions.sources):
            group = roster.named(source.zone["group"].text())
            if group is not None and source.is_open(group.name, self.environment.day):
                self._pour(source, group, group.seed.stream("source") + np.uint64(number))
        self.heap.scratch_used = used

    @native
    def _drain(self, sink: PopulationRegion, group: GroupData) -> None:
        table, extent, is_inverted = group.table, extent_of(sink.zone), sink.zone["outside"].whole() != 0
        positions, activities = table.read("position"), table.read("activity")
        rows, count = self.heap.scratch(len(table), np.int64), 0
        for row in table.rows_by_id:
            if extent.holds(get(positions, row) - sink.at, 1.0) != is_inverted and activities[row] != HELD:
                rows[count], count = row, count + 1
        if count:
            self.regions.roster.drop(group, part(rows, 0, count))

    @native
    def _pour(self, source: PopulationRegion, group: GroupData, key: Key) -> None:
        roster, zone, due = self.regions.roster, source.zone, 0
        each = zone.get("rate", 0.0) / self.clock.tick_rate / _CHANCES
        for chance in range(_CHANCES):
            due += int(each + chances(key, -1 - chance, self.clock.tick).x)
        due = min(due, zone["most"].whole() - len(group.table), room_left(roster, group))
        if due <= 0:
            return
        finder, sites, found = PlaceFinder(self.heap, self.environment, group), Sites(self.heap, due), 0
        velocities = self.heap.scratch(3 * due, np.float64)
        for index in range(due):
            place, identity = (
                _place_in(source, finder, key + np.uint64(self.clock.tick << 16), index),
                roster.next_id + found,
            )
            if not math.isnan(place.x):
                own = group.tuning.traits.of(identity)
                speed = group.tuning.cohorts[own.cohort].profile.flight.speed * own.pace
                put(velocities, found, _course(source, finder, chances(key, identity, 0)) * speed)
                sites.set(found, place, source.at, identity)
                found += 1
        if found:
            given = (
                array_at(0, np.float64, 0)
                if unless_none(zone["toward"]) is None
                else part(velocities, 0, 3 * found)
            )
            admit(roster, group, finder, sites.between(0, found), given, None)


@inline
def _place_in(source: PopulationRegion, finder: PlaceFinder, key: Key, index: int) -> Vec:
    """A free place in its zone, or `NOWHERE`. Without a z, that is at the species' own height."""
    extent, is_flat = extent_of(source.zone), finder.room.space.is_flat
    size = level_place(extent.size) if math.isnan(extent.size.z) else extent.size
    for attempt in range(_TRIES):
        chance = chances(key, index, attempt)
        way = Vec((chance.x - 0.5) * size.x, (chance.y - 0.5) * size.y, (chance.z - 0.5) * size.z)
        way = way if math.isnan(extent.radius) else in_ball(chance, is_flat) * extent.radius
        center = (source.at + way)._replace(z=math.nan) if is_flat else source.at + way
        place = finder.find(Area(center, 0.0, False, EVERYWHERE, False), key, index, None, 1)
        if not math.isnan(place.x):
            return place
    return NOWHERE


@inline
def _course(source: PopulationRegion, finder: PlaceFinder, chance: Vec) -> Vec:
    toward, is_flat = spot_of(source.zone["toward"]).point, finder.room.space.is_flat
    toward = unit(level_place(toward) if is_flat or math.isnan(toward.z) else toward)
    aside = in_ball(chance, is_flat)
    aside = unit(aside - toward * dot(aside, toward))
    angle = math.radians(source.zone.get("scatter", 0.0)) * (chance.z if is_flat else math.sqrt(chance.z))
    return toward * math.cos(angle) + aside * math.sin(angle)
