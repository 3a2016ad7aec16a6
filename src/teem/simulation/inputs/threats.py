"""What frightens animals: threats that stay, and startles that pass."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from teem.behaviors.avoid_threats import FRIGHT, first_threats_seen
from teem.behaviors.base import Threats
from teem.engine.spatial.bvh_queries import NO_PART
from teem.engine.vectors import shortest_ways
from teem.habitat.queries import enclosing_parts
from teem.habitat.solid_flags import THREAT_BODY
from teem.locomotion.animals import NO_STATE
from teem.locomotion.flight import ease
from teem.routines.orders import ORDER, WAIT
from teem.settings import Point, Settings, setting
from teem.simulation.herd import Herd
from teem.simulation.inputs.handles import Movable, Solid
from teem.simulation.perching import take_off
from teem.species.presets import plain_name

if TYPE_CHECKING:
    from teem.simulation.core import Core

MOST_THREATS = 1024

# A fright lasts this long at the rim of a startle, and twice that at its center.
_FRIGHT_S = 1.2
# Startled fliers climb as well as scatter.
_FRIGHT_LIFT = 0.3
# A threat moves once a frame, which may be several ticks, so its velocity is a mean over about this time.
_TRACKING_S = 0.15
# A threat's own body is looked for where it is, and this far above. One with no inside, such as an open mesh,
# is known by having its origin within this share of the threat's radius.
_KNEES_M, _BESIDE_SHARE = 0.3, 0.05


class Danger(Settings):
    """Something that animals run from."""

    at: Point = setting(about="x, y and z, or x and y for every height over a place on the map.", unit="m")
    radius: float = setting(10.0, "Fear begins this near, and is full at half that.", unit="m", gt=0, le=1e9)
    style: Literal["run_away", "run_around"] = setting("run_away", "They flee, or veer and pass close by.")

    @pydantic.field_validator("style", mode="before")
    @classmethod
    def _plainly(cls, style: Any) -> Any:
        return plain_name(style) if isinstance(style, str) else style


class _Track(Settings):
    place: Point | None = None
    velocity: Point = (0, 0, 0)


class Threat(Movable):
    """Something that animals run from, such as the player. `World.add_threat` makes it."""

    noun = "threat"

    def __init__(self, core: "Core", name: str, *, track: Any = None, **settings: Any) -> None:
        super().__init__(core, name)
        self._danger, known = Danger(**settings), _Track(**track or {})
        self._last_place, self._velocity = known.place, known.velocity

    @property
    def style(self) -> str:
        return self._danger.style

    @style.setter
    def style(self, style: str) -> None:
        self._check_editable()
        self._danger = self._danger.changed(style=style)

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
        return self._danger.model_dump(mode="json") | {
            "track": {"place": self._last_place, "velocity": self._velocity}
        }

    def _follow(self, dt: float) -> tuple[float, ...]:
        """Note where it is at this tick, and return its velocity. A jump past its radius counts as none."""
        place, share = (*self.at[: self._core.settings.dimensions], 0.0)[:3], ease(dt, _TRACKING_S)
        before = (
            self._last_place
            if self._last_place and math.dist(place, self._last_place) < self.radius
            else place
        )
        self._last_place = place
        self._velocity = tuple(
            old + ((now - then) / dt - old) * share
            for old, now, then in zip(self._velocity, place, before, strict=False)
        )
        return self._velocity


def no_threats() -> Threats:
    return Threats(
        places=np.zeros(3 * MOST_THREATS),
        velocities=np.zeros(3 * MOST_THREATS, np.float32),
        radii=np.zeros(MOST_THREATS, np.float32),
        is_run_around=np.zeros(MOST_THREATS, bool),
        in_use=np.zeros(1, np.int64),
    )


def take_up_threats(core: "Core") -> None:
    """Show the rules where the threats are, and flush those that sit too near."""
    threats = core.handles[Threat.noun]
    core.threats.in_use[0] = len(threats)
    for index, threat in enumerate(threats.values()):
        core.threats.places[3 * index : 3 * index + 3] = (*threat.at[: core.settings.dimensions], np.nan)[:3]
        core.threats.velocities[3 * index : 3 * index + 3] = threat._follow(1 / core.clock.tick_rate)
        core.threats.radii[index], core.threats.is_run_around[index] = (
            threat.radius,
            threat.style == "run_around",
        )
    if threats:
        for herd in core.herds.values():
            _flush(core, herd, list(threats.values()))


def _flush(core: "Core", herd: Herd, threats: list[Threat]) -> None:
    shy = [cohort.is_shy for cohort in herd.cohorts] if herd.rest != NO_STATE else []
    if not any(shy):
        return
    is_asked = herd.is_standing() & (all(shy) or np.array(shy)[herd.table["cohort"]])
    bvh, positions = core.habitat.solids.bvh.current(), herd.table.flat("position")
    seen = first_threats_seen(core.threats, core.space_for(herd), bvh, positions, is_asked)
    rows = np.flatnonzero(seen >= 0)
    if len(rows):
        for index in np.unique(seen[rows]):
            frighten(core, herd, rows[seen[rows] == index], threats[index]._danger)


def flag_threat_bodies(core: "Core") -> None:
    """A game often gives its player a solid as well as a threat, and the one mustn't hide the other."""
    solids, threats = core.habitat.solids, list(core.handles[Threat.noun].values())
    places = [threat.at for threat in threats] if len(solids) else []
    question = places, [threat.radius for threat in threats], solids.revision
    if question == core.threats_flagged:
        return
    core.threats_flagged, bodies = question, set()
    if places:
        radii, feet = np.array(question[1]), np.array([(*place, np.nan)[:3] for place in places])
        feet[:, 2] *= not core.space.is_flat
        if np.isnan(feet[:, 2]).any():
            ground = np.nan_to_num(core.habitat.surface(feet), neginf=0.0) * (not core.space.is_flat)
            feet[:, 2] = np.where(np.isnan(feet[:, 2]), ground, feet[:, 2])
        points = np.concatenate([feet, feet + np.multiply(core.space.up, _KNEES_M)])
        found = list(
            zip(enclosing_parts(solids.bvh.current(), points).tolist(), np.tile(radii, 2), strict=True)
        )
        props = [each for each in core.handles[Solid.noun].values() if not each.shape.hollow]
        apart = np.linalg.norm(np.reshape([each.at for each in props], (-1, 1, 3)) - feet, axis=2)
        found += [
            (props[prop]._serial, radii[threat])
            for prop, threat in np.argwhere(apart < _BESIDE_SHARE * radii)
        ]
        bodies = {
            serial for serial, radius in found if serial != NO_PART and solids.bvh[serial].tree.reach < radius
        }
    solids.flag_only(THREAT_BODY, bodies)


def startle(core: "Core", danger: Danger) -> None:
    core.check_idle()
    for herd in core.herds.values():
        frighten(core, herd, np.arange(len(herd.table)), danger)


def frighten(core: "Core", herd: Herd, rows: np.ndarray, danger: Danger) -> None:
    table, has_height = herd.table, len(danger.at) == 3 and not core.space.is_flat
    ways = shortest_ways(table["position"][rows] - (*danger.at, 0)[:3], core.space.box.period) * (
        1,
        1,
        has_height,
    )
    distances = np.linalg.norm(ways, axis=1, keepdims=True)
    is_held = (table[ORDER.name][rows] >= WAIT) & herd.is_standing(rows) if ORDER.name in table else np.False_
    near = np.flatnonzero((distances[:, 0] < danger.radius) & ~is_held)
    near = near[herd.by_cohort(lambda cohort: cohort.is_frightenable, rows[near])]
    if not len(near):
        return
    near = near[np.argsort(table["id"][rows[near]])]
    rows, ways, distances = rows[near], ways[near], distances[near]
    away = np.where(distances > 0, ways / np.maximum(distances, 1e-9), table["posture"][rows, :3] * (1, 1, 0))
    away += np.multiply(core.space.up, _FRIGHT_LIFT * (herd.species.swim is None))
    table[FRIGHT][rows] = away * _FRIGHT_S * (2 - distances / danger.radius)
    core.report_crowd("flushed", herd.name, table["position"][rows].mean(axis=0), len(rows))
    take_off(core, herd, rows[herd.is_standing(rows)])
