"""Frightening animals once, so that they scatter and those that sit take off."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pydantic

from teem.behaviors.avoid_threats import FRIGHT
from teem.engine.vectors import shortest_ways
from teem.habitat.space import Space
from teem.routines.orders import ORDER, WAIT
from teem.settings import Point, Settings, setting
from teem.simulation.events import EventLog
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.sitters import Sitters
from teem.simulation.groups.state import GroupState
from teem.species.presets import plain_name

# A fright lasts this long at the rim of a startle, and twice that at its center.
_FRIGHT_S = 1.2


class ThreatSettings(Settings):
    """Something that animals run from."""

    at: Point = setting(about="x, y and z, or x and y for every height over a place on the map.", unit="m")
    radius: float = setting(10.0, "Fear begins this near, and is full at half that.", unit="m", gt=0, le=1e9)
    style: Literal["run_away", "run_around"] = setting("run_away", "They flee, or veer and pass close by.")

    @pydantic.field_validator("style", mode="before")
    @classmethod
    def _plainly(cls, style: Any) -> Any:
        return plain_name(style) if isinstance(style, str) else style


@dataclass(frozen=True)
class Frights:
    space: Space
    groups: Groups
    sitters: Sitters
    log: EventLog

    def startle(self, danger: ThreatSettings) -> None:
        for group in self.groups.values():
            self.frighten(group, np.arange(len(group.table)), danger)

    def frighten(self, group: GroupState, rows: np.ndarray, danger: ThreatSettings) -> None:
        """Frighten those of some rows that are within the radius, unless a timeline holds them."""
        table, has_height = group.table, len(danger.at) == 3 and not self.space.is_flat
        ways = shortest_ways(table["position"][rows] - (*danger.at, 0)[:3], self.space.box.period)
        ways = ways * (1, 1, has_height)
        distances = np.linalg.norm(ways, axis=1, keepdims=True)
        is_held = (
            (table[ORDER.name][rows] >= WAIT) & group.is_standing(rows) if ORDER.name in table else np.False_
        )
        near = np.flatnonzero((distances[:, 0] < danger.radius) & ~is_held)
        near = near[group.by_cohort(lambda cohort: cohort.is_frightenable, rows[near])]
        if not len(near):
            return
        near = near[np.argsort(table["id"][rows[near]])]
        rows, ways, distances = rows[near], ways[near], distances[near]
        away = np.where(
            distances > 0, ways / np.maximum(distances, 1e-9), table["posture"][rows, :3] * (1, 1, 0)
        )
        away += np.multiply(self.space.up, group.medium.fright_lift)
        table[FRIGHT][rows] = away * _FRIGHT_S * (2 - distances / danger.radius)
        self.log.add_crowd("flushed", group.name, table["position"][rows].mean(axis=0), len(rows))
        self.sitters.take_off(group, rows[group.is_standing(rows)])
