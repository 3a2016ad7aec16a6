"""What frightens animals: threats that stay, and startles that pass."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from teem.behaviors.avoid_threats import FRIGHT, AvoidThreats
from teem.behaviors.base import Threats
from teem.engine.vectors import shortest_ways
from teem.locomotion.animals import NO_STATE
from teem.settings import Point, Settings, setting
from teem.simulation.handles import Movable
from teem.simulation.herd import Herd
from teem.simulation.perching import take_off

if TYPE_CHECKING:
    from teem.simulation.core import Core

MOST_THREATS = 1024

# A fright lasts this long at the rim of a startle, and twice that at its center.
_FRIGHT_S = 1.2
# Startled fliers climb as well as scatter.
_FRIGHT_LIFT = 0.3


class Danger(Settings):
    """Something that animals run from."""

    at: Point = setting(about="x, y and z, or x and y for every height over a place on the map.", unit="m")
    radius: float = setting(10.0, "Fear begins this near, and is full at half that.", unit="m", gt=0, le=1e9)


class Threat(Movable):
    """Something that animals run from, such as the player. `World.add_threat` makes it."""

    noun = "threat"

    def __init__(self, core: "Core", name: str, **settings: Any) -> None:
        super().__init__(core, name)
        self._danger = Danger(**settings)

    @property
    def radius(self) -> float:
        return self._danger.radius

    @radius.setter
    def radius(self, radius: float) -> None:
        self._check_editable()
        self._danger = self._danger.changed(radius=radius)

    def move(self, at: ArrayLike) -> None:
        self._check_editable()
        self._danger = self._danger.changed(at=at)

    def _where(self) -> tuple[float, ...]:
        return self._danger.at

    def _facts(self) -> dict[str, Any]:
        return self._danger.model_dump(mode="json")


def no_threats() -> Threats:
    return Threats(np.zeros(3 * MOST_THREATS), np.zeros(MOST_THREATS, np.float32), np.zeros(1, np.int64))


def take_up_threats(core: "Core") -> None:
    """Show the rules where the threats are, and flush those that sit too near."""
    threats = core.handles[Threat.noun]
    core.threats.in_use[0] = len(threats)
    for index, threat in enumerate(threats.values()):
        core.threats.places[3 * index : 3 * index + 3] = (*threat.at, np.nan)[:3]
        core.threats.radii[index] = threat.radius
        for herd in core.herds.values():
            if herd.rest != NO_STATE and herd.is_shy:
                _frighten(core, herd, np.flatnonzero(herd.is_standing()), threat._danger)


def startle(core: "Core", danger: Danger) -> None:
    core.check_idle()
    for herd in core.herds.values():
        _frighten(core, herd, np.arange(len(herd.table)), danger)


def _frighten(core: "Core", herd: Herd, rows: np.ndarray, danger: Danger) -> None:
    table, has_height = herd.table, len(danger.at) == 3 and not core.space.is_flat
    ways = shortest_ways(table["position"][rows] - (*danger.at, 0)[:3], core.space.box.period) * (
        1,
        1,
        has_height,
    )
    distances = np.linalg.norm(ways, axis=1, keepdims=True)
    near = np.flatnonzero(distances < danger.radius)
    if not len(near) or not herd.modes.greatest(AvoidThreats.name) or herd.species.routine.is_still:
        return
    near = near[np.argsort(table["id"][rows[near]])]
    rows, ways, distances = rows[near], ways[near], distances[near]
    away = np.where(distances > 0, ways / np.maximum(distances, 1e-9), table["posture"][rows, :3] * (1, 1, 0))
    away[:, 2] += _FRIGHT_LIFT * (not core.space.is_flat)
    table[FRIGHT][rows] = away * _FRIGHT_S * (2 - distances / danger.radius)
    core.report_crowd("flushed", herd.name, table["position"][rows].mean(axis=0), len(rows))
    take_off(core, herd, rows[herd.is_standing(rows)])
