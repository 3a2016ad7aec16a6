"""Places that say where a population lives, and at what hours."""

import math
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from teem.engine.native.encoding import encoded
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node, item, kept_node, real_of
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.text import refuse_setting
from teem.engine.vectors import Vec
from teem.habitat.landmarks import point_from, spot_of
from teem.routines.resources import Daytime, Waking
from teem.settings import Hours, Names, setting
from teem.simulation.groups.roster import Roster
from teem.simulation.inputs.handles import Movable
from teem.simulation.registry import Registry
from teem.simulation.zones import Zone


class RegionSettings(Zone):
    """A place on the map. A group that any regions name has its population only in those."""

    groups: Names = setting(None, "Who lives there. By default, every group that has a population.")
    hours: Hours | None = setting(
        None, "They are there between these hours, if the world has a day.", unit="h"
    )


class PopulationRegion(Struct):
    zone: Node
    at: Vec

    def names(self, group: str) -> bool:
        return not len(self.zone["groups"]) or group in self.zone["groups"]

    @native
    def is_open(self, group: str, day: Daytime) -> bool:
        hours = self.zone["hours"]
        waking = Waking(day, real_of(item(hours, 0), math.nan), real_of(item(hours, 1), math.nan))
        return self.names(group) and waking.is_active


class Regions(Struct):
    roster: Roster
    all: List[PopulationRegion]
    sources: List[PopulationRegion]
    sinks: List[PopulationRegion]
    """Packs and hosts keep sources and sinks as regions whose zone has a `role`."""

    @native
    def check_groups(self, zone: Node) -> None:
        if "group" in zone and self.roster.named(zone["group"].text()) is None:
            refuse_setting("group", f"there is no group called '{zone['group'].text()}'; add it first")
        for name in zone["groups"]:
            group = self.roster.named(name.text())
            if group is None:
                refuse_setting("groups", f"there is no group called '{name.text()}'; add it first")
            elif not (group.tuning.is_kept_near or "role" in zone):
                refuse_setting(
                    "groups", f"'{name.text()}' has no population; give it a population.count first"
                )

    @native
    def add(self, zone: Node) -> PopulationRegion:
        """The node must be in the heap."""
        region = PopulationRegion(self.heap, zone, spot_of(zone["at"]).point)
        self._list_for(zone).append(region)
        return region

    @native
    def remove(self, region: PopulationRegion) -> None:
        self._list_for(region.zone).remove(region)

    def _list_for(self, zone: Node) -> List[PopulationRegion]:
        role = zone["role"].text()
        return self.sources if role == "source" else self.sinks if role == "sink" else self.all


class Region(Movable):
    """A place where a population lives, made by `World.add_region`."""

    _noun = "region"
    _settings: ClassVar[Any] = RegionSettings

    def __init__(
        self, registry: Registry, regions: Regions, name: str, /, *, is_new: bool = False, **settings: Any
    ) -> None:
        super().__init__(registry, name)
        self._regions, self._zone = regions, self._settings(**settings)
        zone = kept_node(regions.heap, encoded(self._zone))  # type: ignore[arg-type]
        if is_new:
            regions.check_groups(zone)
        self._data = regions.add(zone)

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._zone = self._zone.changed(at=at)
        self._data.at = point_from(self._zone.at)

    def _where(self) -> tuple[float, ...]:
        return self._zone.at

    def _removed(self) -> None:
        self._regions.remove(self._data)

    def _facts(self) -> dict[str, Any]:
        return self._zone.model_dump(mode="json")

    def _parts(self) -> dict[str, Any]:
        return {"region": self._data}
