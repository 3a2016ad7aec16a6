"""The resources on offer to the `bind` of a behavior, a routine or a way of moving."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from teem.behaviors.census import Census
from teem.behaviors.others import Others
from teem.behaviors.resources import ActiveMode, GroupNames, Locate, Scratch, StateWeights, Tables, Threats
from teem.engine.processor import Processor
from teem.engine.runtime.resources import Resources
from teem.engine.runtime.schedule import Rows
from teem.engine.runtime.table import Table
from teem.engine.spatial.point_tree import Lists
from teem.habitat.biome_map import BiomeMap, biome_map
from teem.habitat.level import Level
from teem.habitat.live_flow import LiveFlow
from teem.habitat.perches import PerchTable
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, animals_of
from teem.locomotion.collision.nearby import Nearby, nearby_of
from teem.locomotion.flight import Flight
from teem.locomotion.resources import BodySize, Seed, SolidTree, Timing
from teem.locomotion.wish import Wishes, empty_wishes
from teem.routines.resources import Catch, GroupScratch, Report, SeatOffsets, Waking
from teem.simulation.clock import Clock
from teem.simulation.day import waking_times
from teem.simulation.environment import Environment
from teem.simulation.events import EventLog
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.sitters import Sitters
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.others import OtherGroups
from teem.simulation.pipeline.search import NeighborSearch
from teem.simulation.registry import Registry
from teem.species.body import foot_depth_of, hanging_depth_of


@dataclass(frozen=True)
class Supply:
    """The parts of a world that resources come from."""

    environment: Environment
    clock: Clock
    processor: Processor
    groups: Groups
    registry: Registry
    sitters: Sitters
    log: EventLog
    threats: Threats

    def for_group(self, group: GroupState, search: NeighborSearch) -> dict[Any, Any]:
        environment, table, dt = self.environment, group.table, 1 / self.clock.tick_rate
        region, solids = environment.region(group.medium), environment.habitat.solids.bvh.current()
        return {
            # The group itself.
            Table: table,
            Animals: animals_of(table, self.clock.counter, group.rest),
            Wishes: empty_wishes(table.capacity),
            Lists: search.lists(),
            Nearby | None: nearby_of(table, solids),
            Census: search.census,
            GroupNames: GroupNames(group.name, group.state_names),
            ActiveMode: group.cohorts[0].modes,
            SeatOffsets: partial(self.sitters.seat_offsets, group),
            GroupScratch: {},
            # Its world.
            Space: region.space,
            Level | None: region.level,
            SolidTree: solids,
            LiveFlow: environment.flow(group.medium),
            PerchTable: environment.habitat.perches,
            Tables: self.groups.tables,
            Locate: self.registry.locate,
            Timing: Timing(dt, self.clock.counter, dt),
            Seed: Seed(environment.settings.seed),
            Processor: self.processor,
            Report: partial(self.log.add_rows, group.name, table),
            Catch: self.groups.catch,
        }

    def for_cohort(
        self, of_group: dict[Any, Any], cohort: Cohort, rows: Rows, others: OtherGroups
    ) -> Resources:
        species, body = cohort.scaled, cohort.scaled.body
        own = {
            Rows: rows,
            Flight: species.flight,
            BodySize: BodySize(
                species.scale, species.radius, body.length, foot_depth_of(body), hanging_depth_of(body)
            ),
            StateWeights: cohort.modes.weights,
            Threats: self.threats if cohort.is_shy else self.threats._replace(in_use=np.zeros(1, np.int64)),
            Others: others,
            Waking: partial(self._waking, species.active),
            Scratch: {},
        }
        land = self.environment.habitat.land
        return Resources(of_group | own, {BiomeMap: lambda: biome_map(land.biomes, species.spawn.biomes)})

    def _waking(self, hours: tuple[float, float] | None) -> tuple[float, float] | None:
        day = self.environment.settings.day
        return None if day is None or hours is None else waking_times(day, hours, self.clock.shot_time)
