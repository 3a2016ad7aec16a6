"""Finding free places for new animals."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from teem.behaviors.depth_band import DepthBand
from teem.behaviors.height_band import HeightBand, fitted_band
from teem.behaviors.separation import Separation
from teem.engine.random import uniform
from teem.habitat.ground import AIR
from teem.habitat.habitat import Habitat
from teem.habitat.queries import resting_heights, water_columns
from teem.habitat.space import Space, wrap_points
from teem.settings import SettingError
from teem.simulation.herd import Herd
from teem.simulation.spawning.pockets import Pockets

# A flock starts this much wider than it is tall.
_FLATNESS = 4.0
_SPACING_PER_SEPARATION = 1.2
_SPACING_PER_RADIUS = 8.0
MOST_TRIES = 64
# After this many tries, a place on the map is looked for above the solids there.
_TRIES_AMONG_SOLIDS = 8
_MOST_NUDGES = 8
_HAIR_M = 1e-3
_DEEPEST_FLOOR_M = 1e4
_AROUND = np.array([[math.cos(turn), math.sin(turn)] for turn in np.arange(8) * math.tau / 8])


class Region(NamedTuple):
    centers: np.ndarray
    """A row an animal: x and y for its height band there, or x, y and z."""
    radius: float
    allows: Callable[[np.ndarray], np.ndarray] | None = None
    """A further test of places."""


class Placer:
    def __init__(self, herd: Herd, habitat: Habitat, space: Space) -> None:
        self._herd, self._habitat, self._space = herd, habitat, space
        self.swims = herd.species.swim is not None
        self.is_in_a_level = space.underside > -np.inf
        species = herd.scaled
        largest = max((1 + each.species.body.size_spread) * each.species.scale for each in herd.cohorts)
        self._radius = herd.species.radius * largest * float(herd.mix.sizes.max())
        self._low, self._high = (
            np.array(space.box.low) + self._radius,
            np.array(space.box.high) - self._radius,
        )
        if (self._low > self._high).any():
            raise SettingError(
                f"the bounds are narrower than a {species.name}; widen them, or lower its scale"
            )

    def roomy_radius(self, count: int, is_ball: bool = False) -> float:
        separation = self._herd.behaviors.get(Separation.name)
        spacing = _SPACING_PER_RADIUS * self._radius
        if isinstance(separation, Separation):
            spacing = _SPACING_PER_SEPARATION * separation.radius
        if self._space.is_flat:
            return spacing * math.sqrt(max(count - 1, 0) / math.pi)
        return spacing * (max(count - 1, 0) * (1 if is_ball else _FLATNESS) * 3 / (4 * math.pi)) ** (1 / 3)

    def around(self, at: tuple[float, ...], radius: float, key: np.uint64, ids: np.ndarray) -> np.ndarray:
        """Evenly within the radius, less what is buried, solid, sealed off or out of bounds."""
        at = at[:2] if self._space.is_flat else at
        region = Region(np.tile(at, (len(ids), 1)), radius)
        is_exact = len(at) == 3 or self._space.is_flat
        anchor = np.array([[*at, 0.0][:3]], np.float64)
        if self.swims and self._space.is_flat and len(self._habitat.solids) and not self._is_free(anchor)[0]:
            anchor = self._roomiest(self.scatter(region, key, ids, None), anchor)
        places = self.scatter(
            region, key, ids, self.pockets(anchor[0] if is_exact and self._is_free(anchor)[0] else None)
        )
        if len(ids) and np.isnan(places).all() and len(self._habitat.solids):
            # There is no open air in all that the user asked for, so a sealed place is what they meant.
            places = self.scatter(region, key, ids, None)
        missing = np.isnan(places[:, 0])
        if missing.any():
            found = self.settled(np.array([at]), "at") if missing.all() else places[~missing]
            places[missing] = found[np.arange(missing.sum()) % len(found)]
        return places

    def _roomiest(self, places: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """It stands in for a place inside a wall, so that nobody starts in a sealed hole."""
        places = places[~np.isnan(places[:, 0])]
        return places[self._habitat.nearest(places).distance.argmax(), None] if len(places) else otherwise

    def in_open_air(
        self, region: Region, key: np.uint64, ids: np.ndarray, tries: int = MOST_TRIES
    ) -> np.ndarray:
        return self.scatter(region, key, ids, self.pockets(None), tries)

    def scatter(
        self,
        region: Region,
        key: np.uint64,
        ids: np.ndarray,
        pockets: Pockets | None,
        tries: int = MOST_TRIES,
    ) -> np.ndarray:
        """NaN for those that found no place."""
        places, waiting = np.full((len(ids), 3), np.nan), np.arange(len(ids))
        for attempt in range(tries):
            if not len(waiting):
                break
            tried, fits = self._tried(
                region.centers[waiting], region.radius, uniform(key, ids[waiting], attempt, 3), attempt
            )
            # Only those who can't start over a level's floor start beside it.
            in_level = self._is_over_a_floor if self.is_in_a_level and attempt < MOST_TRIES // 2 else None
            for test in (region.allows, in_level, self._is_free, pockets and pockets.connected):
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
        box, surface = self._space.box, self._surface(places)

        def refuse(faulty: Any, fault: str) -> None:
            if faulty.any():
                raise SettingError(f"{spelled(given[faulty][0])} {fault}", (name,))

        refuse(np.isnan(surface), "has no ground loaded; move the observer there first, or add a chunk")
        if given.shape[1] == 2:
            places[:, 2] = self._band_heights(places, 0.0, 0.0, is_over_solids=not self._space.ground.exists)
        limits = f"{spelled(box.low)} to {spelled(box.high)}"
        refuse(
            ((places < box.low) | (places > box.high)).any(axis=1),
            f"is outside the bounds, {limits}; move it in, or widen the bounds",
        )
        if self._space.ground.medium != AIR and not self.swims:
            refuse(self._highest_wet(places) < 0, "is in a lake; move it into the air")
        if self.swims:
            surfaces = water_columns(self._space.ground, places)[1]
            cure = "move it to where the water is deep enough, or leave it out for teem to choose"
            refuse((places[:, 2] > surfaces) | (self.depths(places) < 1), f"is not in the water; {cure}")
            places[:, 2] = np.minimum(places[:, 2], surfaces - self._radius)
        buried = places[:, 2] < surface - self._radius
        level = surface[buried.argmax()] if buried.any() else 0
        refuse(
            buried,
            f"is under the ground or water, which is at z = {level:.1f} there; "
            "raise it, or give only x and y to start at the species' own height",
        )
        for _ in range(_MOST_NUDGES):
            places = np.clip(places, self._low, self._high)
            places[:, 2] = np.maximum(places[:, 2], self._lowest_clear(places))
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
        if np.isnan(self._surface(xy)).any():
            raise SettingError(
                f"{spelled(xy[0])} has no ground loaded; move the observer there first", ("at",)
            )

    def solid_tops(self, places: np.ndarray) -> np.ndarray:
        """The height of the topmost solid at each place on the map, or −inf."""
        box = self._habitat.solids.box()
        if box is None or self._space.is_flat:
            return np.full(len(places), -np.inf)
        tops, bottoms = (
            np.column_stack([np.nan_to_num(places[:, :2]), np.full(len(places), z)])
            for z in (self._open_from, box[0, 2] - 1)
        )
        return np.nan_to_num(self._habitat.sweep(tops, bottoms).position[:, 2], nan=-np.inf)

    def _tried(
        self, centers: np.ndarray, radius: float, chance: np.ndarray, attempt: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """A place for each, and whether it is within the radius."""
        axes = centers.shape[1]
        if attempt % 2 == 0:
            spread = _in_ball(chance, is_flat=self._space.is_flat)
            spot = centers + spread[:, :axes] * radius
        else:
            # Every other try is in the part of the region that the bounds leave, which may be small.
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
            places[:, 2] = self._band_heights(places, spread[:, 2], radius, is_over_solids=is_over_solids)
        return places, np.square(spread).sum(axis=1) <= 1

    def _is_over_a_floor(self, places: np.ndarray) -> np.ndarray:
        bottoms = np.column_stack([places[:, :2], np.minimum(places[:, 2], self._low[2]) - _DEEPEST_FLOOR_M])
        return np.isfinite(self._habitat.sweep(places, bottoms).distance)

    def _is_free(self, places: np.ndarray) -> np.ndarray:
        is_free = ((self._low <= places) & (places <= self._high)).all(axis=1)
        is_free[is_free] = places[is_free, 2] >= self._lowest_clear(places[is_free])
        if self._space.ground.medium != AIR:
            is_free[is_free] = places[is_free, 2] <= self._highest_wet(places[is_free])
        if len(self._habitat.solids) and is_free.any():
            rest = places[is_free]
            is_free[is_free] = np.isinf(
                self._habitat.nearest(rest, self._radius).distance
            ) & ~self._habitat.inside(rest)
        return is_free

    def pockets_around(self, at: tuple[float, ...] | None) -> Pockets | None:
        """Those connected to a point that is given in full, and otherwise to the open air."""
        if at is not None and (len(at) == 3 or self._space.is_flat):
            for lift in (0, 1.1 * self._radius, -1.1 * self._radius):
                anchor = np.array([[*at, 0.0][:3]], np.float64) + np.multiply(self._space.up, lift)
                if self._is_free(anchor)[0]:
                    return self.pockets(anchor[0])
        return None if self._space.is_flat else self.pockets(None)

    def pockets(self, anchor: np.ndarray | None) -> Pockets | None:
        # A fish may well live in a closed tank, and can't rise to the open air to tell.
        if not len(self._habitat.solids) or (self.swims and anchor is None):
            return None
        return Pockets(self._space, self._habitat.solids.bvh.current(), self._radius, self._open_from, anchor)

    @cached_property
    def _open_from(self) -> float:
        """Where a body is above all solids, or just under the top of the bounds. In 2D, up is north."""
        axis, box = 1 if self._space.is_flat else 2, self._habitat.solids.box()
        assert box is not None
        return float(min(box[1, axis] + 2 * self._radius, self._high[axis] - self._radius))

    def _surface(self, places: np.ndarray) -> np.ndarray:
        """What they keep above."""
        if self._space.is_flat:
            return np.full(places.shape[:-1], -np.inf)
        return water_columns(self._space.ground, places)[0] if self.swims else self._habitat.surface(places)

    def depths(self, places: np.ndarray) -> np.ndarray:
        """Of the water at places on the map, in bodies."""
        bed, surface = water_columns(self._space.ground, places)
        return np.subtract(surface, bed, out=np.zeros_like(bed), where=surface > bed) / (2 * self._radius)

    def _highest_wet(self, places: np.ndarray) -> np.ndarray:
        around = places[:, None, :2] + _AROUND * (self._radius * math.sqrt(2))
        return water_columns(self._space.ground, around)[1].min(axis=1) - self._radius

    def _band_heights(
        self, places: np.ndarray, spread: Any, radius: float, *, is_over_solids: bool
    ) -> np.ndarray:
        """Heights about the middle of the species' band there, for a `spread` from -1 to 1."""
        if self._space.is_flat:
            return np.zeros(len(places))
        if self.swims:
            return self._band_depths(places, spread, radius)
        band = self._herd.behaviors.get(HeightBand.name) or HeightBand().scaled(self._herd.species.scale)
        assert isinstance(band, HeightBand)
        bottom, top = self._space.box.heights
        floor = np.maximum(self._surface(places), bottom)
        if is_over_solids:
            floor = np.maximum(floor, self.solid_tops(places))
        floor[floor == -np.inf] = 0
        low, high = fitted_band(band.min, band.max, top - floor)
        return floor + (low + high) / 2 + spread * np.minimum(radius / _FLATNESS, (high - low) / 2)

    def _band_depths(self, places: np.ndarray, spread: Any, radius: float) -> np.ndarray:
        (low, high), behaviors = self._space.box.heights, self._herd.behaviors
        bed, surface = water_columns(self._space.ground, places)
        bed, surface = np.maximum(bed, low), np.minimum(surface, high)
        surface = np.where(np.isfinite(surface), surface, 0)
        band = behaviors.get(HeightBand.name)
        start, way = bed, 1
        if not isinstance(band, HeightBand) or not np.isfinite(bed).all():
            band, start, way = (
                behaviors.get(DepthBand.name) or DepthBand().scaled(self._herd.species.scale),
                surface,
                -1,
            )
        assert isinstance(band, HeightBand | DepthBand)
        near, far = fitted_band(band.min, band.max, np.maximum(surface - bed, 0))
        return start + way * (near + far) / 2 + spread * np.minimum(radius / _FLATNESS, (far - near) / 2)

    def _lowest_clear(self, places: np.ndarray) -> np.ndarray:
        """The height at which a body there is clear of the ground and the water, or NaN off the tiles."""
        lowest = self._surface(places) + self._radius
        near = np.flatnonzero(places[:, 2] < lowest + self._radius * self._space.ground.steepest[0])
        if len(near):
            around = self._surface(places[near, None, :2] + _AROUND * self._radius)
            lowest[near] = np.fmax(lowest[near], around.max(axis=1) + self._radius)
            # A ridge may pass between those samples, so a ball is let down onto the triangles themselves.
            drop = self._radius * (1 + float(self._space.ground.steepest[0]))
            above = np.column_stack([places[near, :2], lowest[near] + drop])
            resting = resting_heights(self._space.ground, above, drop, self._radius)
            lowest[near] = np.where(resting > lowest[near] + _HAIR_M / 10, resting + _HAIR_M, lowest[near])
        return lowest


def _in_ball(chance: np.ndarray, *, is_flat: bool) -> np.ndarray:
    turn, rise = chance[:, 0] * math.tau, (2 * chance[:, 1] - 1) * (not is_flat)
    across = np.sqrt(1 - rise * rise)
    return np.column_stack([across * np.cos(turn), across * np.sin(turn), rise]) * chance[:, 2:] ** (
        1 / (3 - is_flat)
    )


def spelled(point: Any) -> str:
    return f"({', '.join(f'{number:g}' for number in point)})"
