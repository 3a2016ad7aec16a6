"""Where a world's animals live, as compiled code has it."""

from typing import Annotated, Any

import numpy as np

from teem.engine.native.intrinsics import address_of, node_of, record_at, text_at, viewed
from teem.engine.native.kinds import Of
from teem.engine.native.marks import native
from teem.engine.random import Seed
from teem.engine.runtime.documents import Node, unless_none
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.text import refuse, write_whole
from teem.habitat.biome_map import BiomeGrid
from teem.habitat.extent import NO_EXTENT, Extent
from teem.habitat.ground import Ground, bare_ground, is_tiled
from teem.habitat.habitat_data import HabitatData
from teem.habitat.landmarks import spot_of
from teem.habitat.layout import OPEN_LAYOUT, Layout, checked_bounds, default_bounds
from teem.habitat.level import Level, Survey, no_level
from teem.habitat.live_flow import FLOW_NUMBERS, LiveFlow, set_flow
from teem.habitat.overhead import USUAL_LIFT, level_ground, open_above, with_beds
from teem.habitat.perch_store import PerchStore
from teem.habitat.solid_set import SolidList, SolidSet
from teem.habitat.space import Space, space_of
from teem.habitat.wind import Wind
from teem.locomotion.media import IN_WATER, region_of
from teem.routines.resources import HOURS, Daytime
from teem.settings import MAX_COORDINATE_M
from teem.simulation.clock import Clock
from teem.simulation.sight import ALL_AROUND, Sight
from teem.simulation.world_settings import WorldSettings

MEDIA = 2
_LONGEST_DAY_S = 1e15


class RegionData(Struct):
    """The part of a world that the air or the water fills."""

    space: Space
    level: Level
    fright_lift: float
    """How steeply startled animals climb as they scatter."""
    flow: LiveFlow


class EnvironmentData(Struct):
    habitat_data: HabitatData
    space: Space
    layout: Layout
    biomes: BiomeGrid
    biomes_present: int
    """A bit for each biome in `biomes`, or 0 until somebody asks."""
    seed: Seed
    view_distance: float
    waking_distance: float
    sight: Sight = ALL_AROUND
    budget: int
    """The most work in a tick, in animals' steps, or 0 for no limit."""
    day: Daytime
    regions: Annotated[np.ndarray, Of(RegionData)]
    """One for each medium. It is None until a group needs it."""
    flows: Annotated[np.ndarray, Of(Node)]
    """The settings of the wind and of the current, or None for none."""
    flow_revision: int
    """Grows when the wind or the current changes."""

    @native
    def __init__(self, heap: Heap, clock: Clock, habitat: HabitatData, seed: str) -> None:
        self.habitat_data, self.seed = habitat, Seed(heap.keep(seed))
        self.day = Daytime(heap, tick=clock.counter, first_tick=clock.first_tick, tick_rate=clock.tick_rate)
        self.regions, self.flows = heap.zeros(MEDIA, RegionData), heap.zeros(MEDIA, Node)

    @native
    def lay_out(self, ground: Ground, layout: Layout, settings: WorldSettings) -> None:
        """Make its first space. The settings give the bounds, the view distances and the day."""
        bounds: Any = settings.bounds
        day: Any = settings.day
        view, sleep = settings.view_distance, settings.sleep_distance
        if unless_none(node_of(bounds)) is not None:
            given = checked_bounds(spot_of(bounds.min).point, spot_of(bounds.max).point)
            layout = layout._replace(bounds=given, wraps=bounds.edge == "wrap")
        waking = 2 * view if sleep is None else sleep + 0.0
        if not 0 < view <= waking <= 2 * MAX_COORDINATE_M:
            refuse("view_distance should be above 0, and sleep_distance at least that and at most 2e+09 m")
        if unless_none(node_of(day)) is not None and not (
            0 <= day.hour <= HOURS and 1 <= day.length <= _LONGEST_DAY_S
        ):
            refuse("day: its hour should be from 0 to 24, and its length from 1 to 1e+15 s")
        self.space, self.layout = self.space_for(ground, layout, self.habitat_data.solids.all), layout
        self.view_distance, self.waking_distance = view, waking
        self.day.exists, self.day.hour, self.day.length = unless_none(node_of(day)) is not None, 0.0, 1.0
        if self.day.exists:
            self.day.hour, self.day.length = day.hour, day.length

    @native
    def space_for(self, ground: Ground, layout: Layout, solids: SolidList) -> Space:
        bounds = bounds_for(ground, layout, solids)
        if self.habitat_data.is_overhead:
            ground, bounds = level_ground(self.heap, ground), open_above(bounds)
        return space_of(self.heap, ground, layout, bounds, self.habitat_data.up)

    @native
    def region_for(self, medium: int) -> RegionData:
        """A medium's region, which is made now if nobody has needed it yet."""
        if self.regions[medium] is None:
            self.regions[medium] = self.new_region(
                medium, self.space, self.layout, self.habitat_data.solids.all, NO_EXTENT
            )
        return self.regions[medium]

    @native
    def forget_regions(self, kept: int) -> None:
        """`kept` has a bit for each medium."""
        for medium in range(MEDIA):
            self.regions[medium] = self.regions[medium] if kept >> medium & 1 else record_at(0, RegionData)

    @native
    def new_region(
        self, medium: int, space: Space, layout: Layout, solids: SolidList, changed: Extent
    ) -> RegionData:
        """`changed` is around the one solid that has come or gone, if nothing else has changed."""
        bounds, before = bounds_for(space.ground, layout, solids), self.regions[medium]
        survey = Survey(no_level(self.heap) if before is None else before.level, changed)
        if self.habitat_data.is_overhead and medium == IN_WATER:
            space = with_beds(self.heap, space)
        own = region_of(self.heap, medium, space, solids, bounds, layout.bounds.exists, survey)
        region = RegionData(self.heap, own.space, own.level, own.fright_lift)
        self._give_flow(medium, region)
        return region

    @native
    def add_region(self, medium: int, region: RegionData) -> None:
        self._give_flow(medium, region)
        self.regions[medium] = region

    @native
    def _give_flow(self, medium: int, region: RegionData) -> None:
        region.flow = LiveFlow(self.seed.stream("wind"), self.heap.zeros(FLOW_NUMBERS, np.float64))
        set_flow(region.flow, viewed(Wind, self.flows[medium], 1.0), region.space)

    @native
    def change_flow(self, medium: int, wind: Node | None) -> None:
        """The node must be in the heap. Groups have to be told whether they are in a flow."""
        self.flows[medium], self.flow_revision = wind, self.flow_revision + 1
        region = self.regions[medium]
        if region is not None:
            set_flow(region.flow, viewed(Wind, wind, 1.0), region.space)

    def has_flow(self, medium: int) -> bool:
        return self.flows[medium] is not None


@native
def bounds_for(ground: Ground, layout: Layout, solids: SolidList) -> Extent:
    """Those that were given, or else the default ones. An endless world has none of its own."""
    return layout.bounds if layout.bounds.exists or is_tiled(ground) else default_bounds(layout, solids)


@native
def empty_environment(heap: Heap, clock: Clock, settings: WorldSettings) -> EnvironmentData:
    """One with no ground, water, solids or flows."""
    is_side_view, is_overhead = settings.view == "side", settings.view == "overhead"
    is_flat = settings.dimensions == 2 and not is_overhead
    digits = heap.zeros(24, np.uint8)
    seed = text_at(address_of(digits), write_whole(digits, 0, settings.seed, False))
    habitat = HabitatData(heap, SolidSet(heap), PerchStore(heap), is_flat, is_side_view)
    habitat.is_overhead, habitat.lift = is_overhead, USUAL_LIFT
    environment = EnvironmentData(heap, clock, habitat, seed)
    environment.lay_out(bare_ground(heap), OPEN_LAYOUT, settings)
    return environment
