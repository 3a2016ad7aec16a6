"""The resources on offer to the `bind` of a behavior, a routine or a way of moving."""

from typing import ClassVar

import numpy as np

from teem.behaviors.base import Steering
from teem.behaviors.census import Census
from teem.behaviors.others import Others
from teem.behaviors.resources import ActiveMode, CohortNumber, GroupName, HostFunctions, Tables, Threats
from teem.engine.native.intrinsics import node_of
from teem.engine.native.marks import native
from teem.engine.processor import Processor
from teem.engine.random import Seed
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.schedule import Rows, Steps
from teem.engine.spatial.point_tree import Lists
from teem.habitat.biome_map import BiomeMap, biome_bits
from teem.habitat.landmarks import Landmarks
from teem.habitat.level import Level
from teem.habitat.live_flow import LiveFlow
from teem.habitat.perch_store import PerchStore
from teem.locomotion.animals import animals_of
from teem.locomotion.base import MotionRules
from teem.locomotion.collision.nearby import Nearby, nearby_of
from teem.locomotion.resources import BodySize, Mover, SolidTree, Timing
from teem.locomotion.wish import Wishes
from teem.routines.base import Errand
from teem.routines.resources import GroupScratch, Report, SeatOffsets, Waking
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.rates import stride_of
from teem.simulation.groups.roster import Roster
from teem.simulation.pipeline.search import NeighborSearch


class Supply(Struct):
    """The parts of a world that resources come from."""

    environment: EnvironmentData
    clock: Clock
    processor: Processor
    roster: Roster
    landmarks: Landmarks
    threats: Threats
    functions: HostFunctions


class Resources(Struct):
    """Each field, and each field of the `mover`, is given to a parameter of its type."""

    bundles: ClassVar[tuple[str, ...]] = ("mover",)

    # The species and its group.
    mover: Mover
    rows: Rows
    cohort: CohortNumber
    group: GroupName
    lists: Lists
    nearby: Nearby
    census: Census
    mode: ActiveMode
    seats: SeatOffsets
    scratch: GroupScratch
    others: Others
    waking: Waking
    biomes: BiomeMap
    threats: Threats
    report: Report
    # Their world.
    level: Level
    solids: SolidTree
    flow: LiveFlow
    perches: PerchStore
    tables: Tables
    landmarks: Landmarks
    seed: Seed
    processor: Processor
    functions: HostFunctions
    # What the call that is being made is about.
    steering: Steering
    motion: MotionRules
    steps: Steps
    errand: Errand


@native
def resources_for(
    supply: Supply,
    group: GroupData,
    number: int,
    search: NeighborSearch,
    wishes: Wishes,
    scratch: GroupScratch,
    rows: Rows,
    rate: int,
) -> Resources:
    heap, environment, clock, table, cohort = (
        supply.heap,
        supply.environment,
        supply.clock,
        group.table,
        group.tuning.cohorts[number],
    )
    region, profile, dt = environment.regions[group.tuning.medium], cohort.profile, 1 / clock.tick_rate
    body, solids = profile.body, environment.habitat_data.solids.bvh.current()
    mover = Mover(
        heap,
        table,
        animals_of(table, search.steps_taken(rate), group.rest),
        wishes,
        profile.flight,
        BodySize(
            profile.scale, body.radius, body.length, body.foot_depth, body.hanging_depth, body.side_stride
        ),
        Timing(dt * stride_of(rate, clock.tick_rate), clock.counter, dt),
        region.space,
    )
    threats = supply.threats if cohort.is_shy else supply.threats._replace(in_use=heap.zeros(1, np.int64))
    return Resources(
        heap,
        mover=mover,
        rows=rows,
        cohort=CohortNumber(number),
        group=GroupName(group.name),
        lists=search.lists(),
        nearby=nearby_of(table, solids),
        census=search.census,
        mode=group.modes.active,
        seats=group.seats,
        scratch=scratch,
        others=Others(
            heap,
            supply.roster.presences,
            group.presence,
            group.tuning.members[number],
            region.space.box.period,
        ),
        waking=Waking(environment.day, *profile.active),  # type: ignore[misc]
        biomes=BiomeMap(environment.biomes, biome_bits(node_of(profile.spawn.biomes))),
        threats=threats,
        report=Report(supply.roster.log, GroupName(group.name), table),
        level=region.level,
        solids=solids,
        flow=region.flow,
        perches=environment.habitat_data.perches,
        tables=supply.roster.tables,
        landmarks=supply.landmarks,
        seed=environment.seed,
        processor=supply.processor,
        functions=supply.functions,
    )
