"""Where a world's animals live: its habitat and bounds, and the air and water in them."""

from teem.habitat.bounds import Bounds
from teem.habitat.land import Land
from teem.habitat.live_flow import LiveFlow, live_flow, set_flow
from teem.habitat.space import space_of
from teem.habitat.state import HabitatState
from teem.habitat.wind import Flow, Wind, flow_of
from teem.locomotion.media import Medium, Region
from teem.simulation.world_settings import WorldSettings


class Environment:
    def __init__(self, land: Land, settings: WorldSettings) -> None:
        view = settings.view if settings.dimensions == 2 else None
        self.habitat, self.settings = HabitatState(land, view), settings
        extent = None if settings.bounds else self.habitat.extent()
        self.bounds = settings.bounds or (None if extent is None else Bounds(min=extent[0], max=extent[1]))
        self.space = space_of(self.habitat, self.bounds, view)
        self.flow_revision = 0
        """Grows when the wind or the current changes."""
        self._regions: dict[Medium, Region] = {}
        self._flows: dict[Medium, LiveFlow] = {}

    def region(self, medium: Medium) -> Region:
        if medium not in self._regions:
            is_given = self.settings.bounds is not None
            self._regions[medium] = medium.region(self.habitat, self.space, self.bounds, is_given)
        return self._regions[medium]

    def has_flow(self, medium: Medium) -> bool:
        return getattr(self.settings, medium.flow) is not None

    def flow(self, medium: Medium) -> LiveFlow:
        """The wind or the current, for rules to be bound to. It follows `change_flows`."""
        if medium not in self._flows:
            self._flows[medium] = live_flow(self._flow_now(medium))
        return self._flows[medium]

    def change_flows(self, **flows: Wind | None) -> None:
        before, self.settings = self.settings, self.settings.changed(**flows)
        if self.settings != before:
            self.flow_revision += 1
            for medium, live in self._flows.items():
                set_flow(live, self._flow_now(medium))

    def _flow_now(self, medium: Medium) -> Flow:
        return flow_of(getattr(self.settings, medium.flow), self.settings.seed, self.region(medium).space)
