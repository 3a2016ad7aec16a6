"""Where a world's animals live: its habitat and bounds, and the air and water in them."""

from teem.engine.runtime.heap import Heap
from teem.errors import TeemError
from teem.habitat.biome_map import biome_grid
from teem.habitat.bounds import Bounds
from teem.habitat.land import Land
from teem.habitat.state import HabitatState
from teem.locomotion.media import Medium
from teem.simulation.clock import Clock
from teem.simulation.day import Day
from teem.simulation.environment_data import EnvironmentData, RegionData
from teem.simulation.world_settings import WorldSettings

FLOWS = ("wind", "current")
"""The world's setting that says how each medium flows, by the medium's number."""


class Environment(EnvironmentData):
    is_from_engine = False
    """Whether its habitat was read from a game's save, and may have what no shape describes."""

    def __init__(self, heap: Heap, clock: Clock, land: Land, settings: WorldSettings) -> None:
        view = settings.view if settings.dimensions == 2 else None
        self.habitat, self.settings = HabitatState(land, view, heap, settings.lift), settings
        extent = None if settings.bounds else self.habitat.extent()
        self.bounds = settings.bounds or (None if extent is None else Bounds(min=extent[0], max=extent[1]))
        if view and self.habitat.terrain is not None:
            thing = "city" if land.site else "terrain"
            raise TeemError(f"a 2D world can't have a {thing}; leave the {thing} out, or set dimensions = 3")
        if not view and self.habitat.tilemap:
            raise TeemError("a 3D world can't have a tile map; leave the map out, or set dimensions = 2")
        super().__init__(heap, clock, self.habitat.data, str(settings.seed))
        self.biomes, ground = biome_grid(land.biomes), self.habitat.ground
        self.keep_alive("ground", ground)
        self.lay_out(ground, self.habitat.layout, settings)
        self.budget = settings.budget or 0
        if view == "overhead":
            self.habitat.cover_ground(self.space)

    def region(self, medium: Medium) -> RegionData:
        return self.region_for(medium.number)

    def set_day(self, day: Day | None) -> None:
        if day is not self.settings.day:
            self.settings = self.settings.changed(day=day)
        self.day.exists, self.day.hour, self.day.length = (
            (True, day.hour, day.length) if day else (False, 0, 1)
        )
