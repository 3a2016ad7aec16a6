"""Threats, which frighten animals for as long as they are near."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teem.behaviors.avoid_threats import first_threats_seen
from teem.behaviors.resources import no_threats
from teem.engine.spatial.bvh_queries import NO_PART
from teem.habitat.queries import enclosing_parts
from teem.habitat.solid_flags import THREAT_BODY
from teem.locomotion.animals import NO_STATE
from teem.locomotion.flight import ease
from teem.settings import Point, Settings
from teem.simulation.environment import Environment
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.frights import Frights, ThreatSettings
from teem.simulation.inputs.handles import Movable
from teem.simulation.registry import Registry

MOST_THREATS = 1024

# A threat moves once a frame, which may be several ticks, so its velocity is a mean over about this time.
_TRACKING_S = 0.15
# A threat's own body is looked for where it is, and this far above. One with no inside, such as an open mesh,
# is known by having its origin within this share of the threat's radius.
_KNEES_M, _BESIDE_SHARE = 0.3, 0.05


class _Track(Settings):
    place: Point | None = None
    velocity: Point = (0, 0, 0)


class Threat(Movable):
    """Something that animals run from, such as the player. `World.add_threat` makes it."""

    _noun = "threat"

    def __init__(self, registry: Registry, name: str, *, track: Any = None, **settings: Any) -> None:
        super().__init__(registry, name)
        self._danger, known = ThreatSettings(**settings), _Track(**track or {})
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

    def _follow(self, dt: float, dimensions: int) -> None:
        """Update its velocity from where it is at this tick. A jump past its radius counts as none."""
        place, share = (*self.at[:dimensions], 0.0)[:3], ease(dt, _TRACKING_S)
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


class ThreatTracker:
    """Brings what rules and sitters know of the threats up to date, at each tick."""

    def __init__(self, environment: Environment, registry: Registry, frights: Frights) -> None:
        self._environment, self._registry, self._frights = environment, registry, frights
        self.arrays = no_threats(MOST_THREATS)
        self._flagged_for: object = None
        """The threats and solids for which the threats' own bodies were last looked up."""

    def update(self, groups: Iterable[GroupState], *, is_retry: bool) -> None:
        """Show the rules where the threats are, and flush the animals that sit too near."""
        threats, arrays, settings = (
            list(self._registry["threat"].values()),
            self.arrays,
            self._environment.settings,
        )
        arrays.in_use[0] = len(threats)
        for index, threat in enumerate(threats):
            arrays.places[3 * index : 3 * index + 3] = (*threat.at[: settings.dimensions], np.nan)[:3]
            if not is_retry:
                threat._follow(1 / settings.tick_rate, settings.dimensions)
            arrays.velocities[3 * index : 3 * index + 3] = threat._velocity
            arrays.radii[index], arrays.is_run_around[index] = threat.radius, threat.style == "run_around"
        if threats:
            for group in groups:
                self._flush(group, threats)

    def _flush(self, group: GroupState, threats: list[Threat]) -> None:
        shy = [cohort.is_shy for cohort in group.cohorts] if group.rest != NO_STATE else []
        if not any(shy):
            return
        is_asked = group.is_standing() & (all(shy) or np.array(shy)[group.table["cohort"]])
        bvh, space = (
            self._environment.habitat.solids.bvh.current(),
            self._environment.region(group.medium).space,
        )
        seen = first_threats_seen(self.arrays, space, bvh, group.table.flat("position"), is_asked)
        rows = np.flatnonzero(seen >= 0)
        if len(rows):
            for index in np.unique(seen[rows]):
                self._frights.frighten(group, rows[seen[rows] == index], threats[index]._danger)

    def flag_bodies(self) -> None:
        """A game often gives its player a solid as well as a threat, and the one mustn't hide the other."""
        solids, threats = self._environment.habitat.solids, self._registry["threat"].values()
        places, radii = (
            [threat.at for threat in threats] if len(solids) else [],
            [threat.radius for threat in threats],
        )
        if self._flagged_for != (places, radii, solids.revision):
            self._flagged_for = places, radii, solids.revision
            solids.flag_only(THREAT_BODY, self._bodies(places, np.array(radii)) if places else set())

    def _bodies(self, places: list[tuple[float, ...]], radii: np.ndarray) -> set[int]:
        """The serial numbers of the small solids that stand where these threats are."""
        habitat, space = self._environment.habitat, self._environment.space
        feet, bvh = np.array([(*place, np.nan)[:3] for place in places]), habitat.solids.bvh
        feet[:, 2] *= not space.is_flat
        if np.isnan(feet[:, 2]).any():
            ground = np.nan_to_num(habitat.surface(feet), neginf=0.0) * (not space.is_flat)
            feet[:, 2] = np.where(np.isnan(feet[:, 2]), ground, feet[:, 2])
        points = np.concatenate([feet, feet + np.multiply(space.up, _KNEES_M)])
        found = list(zip(enclosing_parts(bvh.current(), points).tolist(), np.tile(radii, 2), strict=True))
        props = [each for each in self._registry["solid"].values() if not each.shape.hollow]
        apart = np.linalg.norm(np.reshape([each.at for each in props], (-1, 1, 3)) - feet, axis=2)
        found += [
            (props[prop]._serial, radii[threat])
            for prop, threat in np.argwhere(apart < _BESIDE_SHARE * radii)
        ]
        return {serial for serial, radius in found if serial != NO_PART and bvh[serial].tree.reach < radius}
