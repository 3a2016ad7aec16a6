"""Finding free places for new animals."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teem.behaviors.depth_band import DepthBand
from teem.behaviors.height_band import HeightBand
from teem.behaviors.separation import Separation
from teem.engine.random import uniform
from teem.habitat.ground import AIR
from teem.habitat.space import Space, wrap_points
from teem.habitat.state import HabitatState
from teem.locomotion.placing import FLATNESS, Needs, Placing
from teem.settings import SettingError, scaled
from teem.simulation.groups.state import GroupState
from teem.simulation.spawning.placement import spelled
from teem.simulation.spawning.reachability import Reachability

_SPACING_PER_SEPARATION = 1.2
_SPACING_PER_RADIUS = 8.0
_MOST_TRIES = 64
# After this many tries, a place on the map is looked for above the solids there.
_TRIES_AMONG_SOLIDS = 8
_MOST_NUDGES = 8
_DEEPEST_FLOOR_M = 1e4


class Area(NamedTuple):
    centers: np.ndarray
    """A row an animal: x and y for its height band there, or x, y and z."""
    radius: float
    allows: Callable[[np.ndarray], np.ndarray] | None = None
    """A further test of places."""


def placing_of(group: GroupState, habitat: HabitatState, space: Space) -> Placing:
    mix, scale = group.mix, group.species.scale
    largest = max((1 + each.species.body.size_spread) * each.species.scale for each in group.cohorts)
    heights, depths = (
        group.behaviors.get(kind.name) or scaled(kind(), scale) for kind in (HeightBand, DepthBand)
    )
    assert isinstance(heights, HeightBand) and isinstance(depths, DepthBand)
    needs = Needs(
        largest=mix.names[mix.sizes.argmax()],
        radius=group.species.radius * largest * float(mix.sizes.max()),
        usual_radius=group.scaled.radius,
        heights=(heights.min, heights.max),
        has_height_band=HeightBand.name in group.behaviors,
        depths=(depths.min, depths.max),
    )
    return group.locomotion.placing(habitat, space, needs)


class PlaceFinder:
    """Tries random places until each animal has one that its way of moving allows, and that is free."""

    def __init__(self, group: GroupState, habitat: HabitatState, space: Space) -> None:
        self._group, self._habitat, self._space = group, habitat, space
        self.placing = placing_of(group, habitat, space)
        self.is_in_a_level = space.underside > -np.inf
        self._radius, self._low, self._high = self.placing.radius, self.placing.low, self.placing.high
        if (self._low > self._high).any():
            raise SettingError(
                f"the bounds are narrower than a {group.species.name}; widen them, or lower its scale"
            )

    def roomy_radius(self, count: int, is_ball: bool = False) -> float:
        separation = self._group.behaviors.get(Separation.name)
        spacing = _SPACING_PER_RADIUS * self._radius
        if isinstance(separation, Separation):
            spacing = _SPACING_PER_SEPARATION * separation.radius
        if self._space.is_flat:
            return spacing * math.sqrt(max(count - 1, 0) / math.pi)
        return spacing * (max(count - 1, 0) * (1 if is_ball else FLATNESS) * 3 / (4 * math.pi)) ** (1 / 3)

    def around(self, at: tuple[float, ...], radius: float, key: np.uint64, ids: np.ndarray) -> np.ndarray:
        """Places spread evenly within the radius, less what is buried, solid, sealed off or out of bounds."""
        at = at[:2] if self._space.is_flat else at
        area = Area(np.tile(at, (len(ids), 1)), radius)
        is_exact = len(at) == 3 or self._space.is_flat
        anchor = np.array([[*at, 0.0][:3]], np.float64)
        may_be_walled_in = (
            self._space.is_flat and len(self._habitat.solids) and not self.placing.reaches_open_air
        )
        if may_be_walled_in and not self._is_free(anchor)[0]:
            anchor = self._roomiest(self.scatter(area, key, ids, None), anchor)
        places = self.scatter(
            area, key, ids, self.reachability(anchor[0] if is_exact and self._is_free(anchor)[0] else None)
        )
        if len(ids) and np.isnan(places).all() and len(self._habitat.solids):
            # There is no open air in all that the user asked for, so a sealed place is what they meant.
            places = self.scatter(area, key, ids, None)
        missing = np.isnan(places[:, 0])
        if missing.any():
            found = self.settled(np.array([at]), "at") if missing.all() else places[~missing]
            places[missing] = found[np.arange(missing.sum()) % len(found)]
        return places

    def _roomiest(self, places: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """The place that is farthest from any solid.

        It stands in for one inside a wall, so that nobody starts in a sealed hole.
        """
        places = places[~np.isnan(places[:, 0])]
        return places[self._habitat.nearest(places).distance.argmax(), None] if len(places) else otherwise

    def in_open_air(
        self, area: Area, key: np.uint64, ids: np.ndarray, tries: int = _MOST_TRIES
    ) -> np.ndarray:
        return self.scatter(area, key, ids, self.reachability(None), tries)

    def scatter(
        self,
        area: Area,
        key: np.uint64,
        ids: np.ndarray,
        reachability: Reachability | None,
        tries: int = _MOST_TRIES,
    ) -> np.ndarray:
        """A place for each id, or NaN for those that found none."""
        places, waiting = np.full((len(ids), 3), np.nan), np.arange(len(ids))
        for attempt in range(tries):
            if not len(waiting):
                break
            tried, fits = self._tried(
                area.centers[waiting], area.radius, uniform(key, ids[waiting], attempt, 3), attempt
            )
            # Only those who can't start over a level's floor start beside it.
            in_level = self._is_over_a_floor if self.is_in_a_level and attempt < _MOST_TRIES // 2 else None
            for test in (area.allows, in_level, self._is_free, reachability and reachability.connected):
                if test and fits.any():
                    fits[fits] = test(tried[fits])
            places[waiting[fits]] = tried[fits]
            waiting = waiting[~fits]
        return places

    def settled(self, given: np.ndarray, name: str) -> np.ndarray:
        """The user's own places, moved by about a body's radius at most, to be clear of every surface."""
        places = np.column_stack([given, np.zeros(len(given))])[:, :3].copy()
        if self._space.is_flat and places[:, 2].any():
            raise SettingError("z should be 0 in a 2D world", (name,))
        wrap_points(self._space.box, places)
        box, surface = self._space.box, self.placing.surface(places)

        def refuse(faulty: Any, fault: str) -> None:
            if faulty.any():
                raise SettingError(f"{spelled(given[faulty][0])} {fault}", (name,))

        refuse(np.isnan(surface), "has no ground loaded; move the observer there first, or add a chunk")
        if given.shape[1] == 2:
            places[:, 2] = self._heights(places, 0.0, 0.0, is_over_solids=not self._space.ground.exists)
        limits = f"{spelled(box.low)} to {spelled(box.high)}"
        refuse(
            ((places < box.low) | (places > box.high)).any(axis=1),
            f"is outside the bounds, {limits}; move it in, or widen the bounds",
        )
        self.placing.settle(places, refuse)
        buried = places[:, 2] < surface - self._radius
        level = surface[buried.argmax()] if buried.any() else 0
        refuse(
            buried,
            f"is under the ground or water, which is at z = {level:.1f} there; "
            "raise it, or give only x and y to start at the species' own height",
        )
        for _ in range(_MOST_NUDGES):
            places = np.clip(places, self._low, self._high)
            places[:, 2] = np.maximum(places[:, 2], self.placing.lowest(places))
            if not len(self._habitat.solids):
                return places
            cure = "so there is no room; move it, or make that solid hollow"
            refuse(self._habitat.inside(places), f"is inside a solid, {cure}")
            nearest = self._habitat.nearest(places, self._radius)
            is_tight = np.isfinite(nearest.distance)
            if not is_tight.any():
                return places
            away = np.where(nearest.normal.any(axis=1, keepdims=True), nearest.normal, (0.6, 0.48, 0.64))
            away[:, 2] *= not self._space.is_flat
            places[is_tight] += away[is_tight] * (1.01 * self._radius - nearest.distance[is_tight, None])
        refuse(is_tight, "has no room for a body between the solids there; start elsewhere, or move them")
        return places

    def check_on_the_map(self, xy: np.ndarray) -> None:
        box = self._space.box
        if ((xy < box.low[:2]) | (xy > box.high[:2])).any():
            raise SettingError(f"{spelled(xy[0])} is outside the bounds; move it in, or widen them", ("at",))
        if np.isnan(self.placing.surface(xy)).any():
            raise SettingError(
                f"{spelled(xy[0])} has no ground loaded; move the observer there first", ("at",)
            )

    def _tried(
        self, centers: np.ndarray, radius: float, chance: np.ndarray, attempt: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """A place for each, and whether it is within the radius."""
        axes = centers.shape[1]
        if attempt % 2 == 0:
            spread = _in_ball(chance, is_flat=self._space.is_flat)
            spot = centers + spread[:, :axes] * radius
        else:
            # Every other try is in the part of the area that the bounds leave, which may be small.
            first, last = (
                np.maximum(centers - radius, self._low[:axes]),
                np.minimum(centers + radius, self._high[:axes]),
            )
            spot = np.where(first <= last, first, centers) + chance[:, :axes] * np.maximum(last - first, 0)
            spread = (2 * chance - 1) * (not self._space.is_flat)
            spread[:, :axes] = (spot - centers) / max(radius, 1e-300)
        places = np.zeros((len(centers), 3))
        places[:, :axes] = spot
        wrap_points(self._space.box, places)
        if axes == 2:
            is_over_solids = attempt >= _TRIES_AMONG_SOLIDS or not self._space.ground.exists
            places[:, 2] = self._heights(places, spread[:, 2], radius, is_over_solids=is_over_solids)
        return places, np.square(spread).sum(axis=1) <= 1

    def _is_over_a_floor(self, places: np.ndarray) -> np.ndarray:
        bottoms = np.column_stack([places[:, :2], np.minimum(places[:, 2], self._low[2]) - _DEEPEST_FLOOR_M])
        return np.isfinite(self._habitat.sweep(places, bottoms).distance)

    def _is_free(self, places: np.ndarray) -> np.ndarray:
        is_free = ((self._low <= places) & (places <= self._high)).all(axis=1)
        is_free[is_free] = places[is_free, 2] >= self.placing.lowest(places[is_free])
        if self._space.ground.medium != AIR:
            is_free[is_free] = places[is_free, 2] <= self.placing.highest(places[is_free])
        if len(self._habitat.solids) and is_free.any():
            rest = places[is_free]
            is_free[is_free] = np.isinf(
                self._habitat.nearest(rest, self._radius).distance
            ) & ~self._habitat.inside(rest)
        return is_free

    def reachability_around(self, at: tuple[float, ...] | None) -> Reachability | None:
        """The test for being connected to a point that is given in full, and otherwise to the open air."""
        if at is not None and (len(at) == 3 or self._space.is_flat):
            for lift in (0, 1.1 * self._radius, -1.1 * self._radius):
                anchor = np.array([[*at, 0.0][:3]], np.float64) + np.multiply(self._space.up, lift)
                if self._is_free(anchor)[0]:
                    return self.reachability(anchor[0])
        return None if self._space.is_flat else self.reachability(None)

    def reachability(self, anchor: np.ndarray | None) -> Reachability | None:
        if not len(self._habitat.solids) or (anchor is None and not self.placing.reaches_open_air):
            return None
        return Reachability(
            self._space, self._habitat.solids.bvh.current(), self._radius, self.placing.open_from, anchor
        )

    def _heights(self, places: np.ndarray, spread: Any, radius: float, *, is_over_solids: bool) -> Any:
        if self._space.is_flat:
            return 0.0
        return self.placing.heights(places, spread, radius, is_over_solids=is_over_solids)


def _in_ball(chance: np.ndarray, *, is_flat: bool) -> np.ndarray:
    turn, rise = chance[:, 0] * math.tau, (2 * chance[:, 1] - 1) * (not is_flat)
    across = np.sqrt(1 - rise * rise)
    return np.column_stack([across * np.cos(turn), across * np.sin(turn), rise]) * chance[:, 2:] ** (
        1 / (3 - is_flat)
    )
