"""Zones that switch groups' modes as the player enters and leaves."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from teem.behaviors.anchor import Place, place_setting
from teem.errors import unknown
from teem.settings import Name, Names, Point, SettingError, Settings, setting
from teem.simulation.events import EventLog
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.handles import Movable
from teem.simulation.registry import OBSERVER, Registry
from teem.species.species import CLUSTER_MODE, USUAL_MODE

# The zone is this much larger to leave than to enter, so that standing at its edge doesn't flicker.
_LEAVING_SHARE = 1.05


class TriggerSettings(Settings):
    """A ball or a box that switches modes."""

    at: Point = setting(about="Its center: x, y and z, or x and y for every height.", unit="m")
    radius: float | None = setting(None, "A ball's radius.", unit="m", gt=0, le=1e9)
    size: Point | None = setting(None, "A box's sides, instead.", unit="m")
    mode: str | None = setting(None, "The mode while somebody is inside. Without one it only makes events.")
    around: Place | None = place_setting("the group's own `circle.around`, or else the zone's center")
    leave: str = setting(USUAL_MODE, "The mode once nobody is inside.")
    blend: float = setting(1.0, "How long a switch takes.", unit="s", ge=0, le=1e6)
    groups: Names = setting(None, "By default, all that have the mode.")
    by: Name | None = setting(
        None, 'Who sets it off: "observer" or a threat\'s name. By default, any of them.'
    )

    @pydantic.model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.radius is None) == (self.size is None) or min(self.size or [1]) <= 0:
            raise ValueError("give either a radius, or a size whose sides are above 0")
        return self

    def holds(self, place: tuple[float, ...], share: float) -> bool:
        way = [here - center for here, center in zip(place, self.at, strict=False)]
        if self.radius is not None:
            return math.hypot(*way) <= self.radius * share
        return all(abs(along) <= side / 2 * share for along, side in zip(way, self.size or (), strict=False))


class Trigger(Movable):
    """A zone that switches modes, made by `World.add_trigger`."""

    _noun = "trigger"

    def __init__(
        self,
        registry: Registry,
        groups: Groups,
        log: EventLog,
        name: str,
        /,
        *,
        is_entered: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(registry, name)
        self._groups, self._log = groups, log
        self._zone, self._is_entered = TriggerSettings(**settings), bool(is_entered)

    @property
    def is_entered(self) -> bool:
        """Whether somebody was inside at the last tick."""
        return self._is_entered

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._zone = self._zone.changed(at=at)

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

    def _watch(self) -> None:
        zone = self._zone
        visitors = {name: threat.at for name, threat in self._registry["threat"].items()} | {
            OBSERVER: self._registry.observer
        }
        places = visitors.values() if zone.by is None else [visitors.get(zone.by)]
        share = _LEAVING_SHARE if self._is_entered else 1
        if any(zone.holds(place, share) for place in places if place is not None) != self._is_entered:
            self._switch(not self._is_entered)

    def _switch(self, is_entered: bool) -> None:
        zone, self._is_entered = self._zone, is_entered
        self._log.add_crowd("entered" if is_entered else "left", self.name, np.array((*zone.at, 0)[:3]), 1)
        for group in self._switched_groups():
            mode = zone.mode if is_entered else zone.leave if zone.leave in group.mode_names else USUAL_MODE
            has_own_point = getattr(group.behaviors.get("circle"), "around", None) is not None
            around = zone.around or (zone.at if mode == CLUSTER_MODE and not has_own_point else None)
            group.set_mode(mode, self._registry.clock.time, zone.blend, around if is_entered else None)

    def _switched_groups(self) -> Iterator[GroupState]:
        for name, group in self._groups.items():
            if self._zone.mode in group.mode_names and name in (self._zone.groups or [name]):
                yield group

    def _where(self) -> tuple[float, ...]:
        return self._zone.at

    def _removed(self) -> None:
        if self._is_entered:
            self._switch(False)

    def _facts(self) -> dict[str, Any]:
        return self._zone.model_dump(mode="json") | {"is_entered": self._is_entered}
