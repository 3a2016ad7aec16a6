"""Zones that switch groups' modes as the player enters and leaves."""

import math
from typing import Any

from numpy.typing import ArrayLike

from teem.behaviors.anchor import Place, place_setting
from teem.engine.native.encoding import encoded
from teem.engine.native.intrinsics import node_of, viewed
from teem.engine.native.marks import inline, native
from teem.engine.runtime.documents import Node, kept_node, unless_none
from teem.engine.runtime.events import NO_ANIMAL
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.engine.vectors import Vec
from teem.errors import unknown
from teem.habitat.landmarks import NO_SPOT, OBSERVER, Spot, point_from, spot_of
from teem.settings import Name, Names, SettingError, setting
from teem.simulation.clock import Clock
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.roster import Groups, Roster
from teem.simulation.inputs.handles import Movable
from teem.simulation.inputs.threat_tracker import ThreatTracker
from teem.simulation.registry import Registry
from teem.simulation.zones import Zone, extent_of
from teem.species.species import CLUSTER_MODE, USUAL_MODE

# The zone is this much larger to leave than to enter, so that standing at its edge doesn't flicker.
_LEAVING_SHARE = 1.05


class TriggerSettings(Zone):
    """A ball or a box that switches modes."""

    mode: str | None = setting(None, "The mode while somebody is inside. Without one it only makes events.")
    around: Place | None = place_setting("the group's own `circle.around`, or else the zone's center")
    leave: str = setting(USUAL_MODE, "The mode once nobody is inside.")
    blend: float = setting(1.0, "How long a switch takes.", unit="s", ge=0, le=1e6)
    groups: Names = setting(None, "By default, all that have the mode.")
    by: Name | None = setting(
        None, 'Who sets it off: "observer" or a threat\'s name. By default, any of them.'
    )


class TriggerData(Struct):
    name: str
    zone: TriggerSettings
    at: Vec
    is_entered: bool

    def holds(self, place: Vec) -> bool:
        return extent_of(node_of(self.zone)).holds(
            place - self.at, _LEAVING_SHARE if self.is_entered else 1.0
        )


class Triggers(Struct):
    roster: Roster
    threats: ThreatTracker
    clock: Clock
    all: List[TriggerData]

    @native
    def add(self, name: str, zone: Node, is_entered: bool) -> TriggerData:
        """The node must be in the heap."""
        trigger = TriggerData(
            self.heap,
            self.heap.keep(name),
            viewed(TriggerSettings, zone, 1.0),
            spot_of(zone["at"]).point,
            is_entered,
        )
        self.all.append(trigger)
        return trigger

    @native
    def remove(self, trigger: TriggerData) -> None:
        if trigger.is_entered:
            self._switch(trigger, False)
        self.all.remove(trigger)

    @native
    def watch(self) -> None:
        for trigger in self.all:
            by = node_of(trigger.zone)["by"].text()
            is_entered = (not len(by) or by == OBSERVER) and trigger.holds(
                self.threats.landmarks.observer.point
            )
            for threat in self.threats.all:
                is_entered |= (not len(by) or by == threat.landmark.name) and trigger.holds(
                    threat.landmark.point
                )
            if is_entered != trigger.is_entered:
                self._switch(trigger, is_entered)

    @native
    def _switch(self, trigger: TriggerData, is_entered: bool) -> None:
        zone, at, wanted = trigger.zone, trigger.at, node_of(trigger.zone)["mode"].text()
        self.roster.log.reserve(1, 1)
        for group in self.roster.groups:
            if group.modes.knows(wanted) and (
                not len(node_of(zone.groups)) or group.name in node_of(zone.groups)
            ):
                mode, around = (
                    wanted if is_entered else zone.leave if group.modes.knows(zone.leave) else USUAL_MODE,
                    spot_of(node_of(zone.around)),
                )
                if not around.is_given and mode == CLUSTER_MODE and not _has_own_point(group):
                    around = Spot(at, "")
                group.set_mode(mode, self.clock.time, zone.blend, around if is_entered else NO_SPOT)
        trigger.is_entered = is_entered
        self.roster.log.add(
            "entered" if is_entered else "left",
            trigger.name,
            NO_ANIMAL,
            Vec(at.x, at.y, 0.0 if math.isnan(at.z) else at.z),
        )


@inline
def _has_own_point(group: GroupData) -> bool:
    for cohort in group.tuning.cohorts:
        circle = node_of(cohort.profile.behaviors)["circle"]
        if circle is not None:
            return unless_none(circle["around"]) is not None
    return False


class Trigger(Movable):
    """A zone that switches modes, made by `World.add_trigger`."""

    _noun = "trigger"

    def __init__(
        self,
        registry: Registry,
        groups: Groups,
        triggers: Triggers,
        name: str,
        /,
        *,
        is_entered: bool = False,
        is_new: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(registry, name)
        self._groups, self._triggers, self._zone = groups, triggers, TriggerSettings(**settings)
        if is_new:
            self._check_names()
        self._data = triggers.add(name, kept_node(triggers.heap, encoded(self._zone)), bool(is_entered))  # type: ignore[arg-type]

    @property
    def is_entered(self) -> bool:
        """Whether somebody was inside at the last tick."""
        return self._data.is_entered

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._zone = self._zone.changed(at=at)
        self._data.at = point_from(self._zone.at)

    def _check_names(self) -> None:
        zone, groups = self._zone, self._groups
        for name in set(zone.groups or ()) - groups.keys():
            raise SettingError(f"{unknown('group', name, groups)} (add it first)", ("groups",))
        visitors = [OBSERVER, *self._registry["threat"]]
        if zone.by is not None and zone.by not in visitors:
            raise SettingError(f"{unknown('threat', zone.by, visitors)} (add it first)", ("by",))
        self._registry.check_named(zone.around, ("around",))
        known = [set(groups[name].mode_names) for name in zone.groups or groups]
        modes = set.intersection(*known) if zone.groups else {USUAL_MODE, CLUSTER_MODE}.union(*known)
        for key, mode in (("mode", zone.mode), ("leave", zone.leave)):
            if mode is not None and mode not in modes:
                raise SettingError(
                    f"{unknown('mode', mode, modes, lists=True)} (add it to the group)", (key,)
                )

    def _where(self) -> tuple[float, ...]:
        return self._zone.at

    def _removed(self) -> None:
        self._triggers.remove(self._data)

    def _facts(self) -> dict[str, Any]:
        return self._zone.model_dump(mode="json") | {"is_entered": self.is_entered}

    def _parts(self) -> dict[str, Any]:
        return {"trigger": self._data}
