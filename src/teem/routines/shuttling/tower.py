"""Clearing helicopters, one after another, for a trip to a pad or for a circle to wait in."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.compile.compiler import inline
from teem.engine.random import uniform
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Table
from teem.engine.spatial.bvh_queries import NO_PART, nearest_surface, sweep
from teem.engine.vectors import Vec, get
from teem.habitat.ground import has_surface, surface_height
from teem.habitat.perches import NOBODY, PerchArrays
from teem.habitat.space import Space, sweep_open_space
from teem.locomotion.resources import BodySize, Seed, SolidTree, Timing
from teem.locomotion.rotors.airspace import OVER_A_PAD, RING_ROOM, Airspace, Legs
from teem.locomotion.rotors.rules import CLIMB
from teem.routines.shuttling.queue import PadQueue, is_holding

_UP = np.array([0.0, 0.0, 1.0])
_PADS_TRIED, _PLACES_TRIED, _LEVELS_TRIED = 3, 8, 12
_ABOVE_ALL_M = 20_000.0
# A way is tested in this many pieces at the most.
_MOST_PIECES = 4000
_RIM = RING_ROOM * np.array([(math.cos(angle), math.sin(angle), 0) for angle in np.linspace(0, math.tau, 17)])
# Where to look for room to circle, in rings: nearest first, and then the least turn.
_STAND_OFFS = np.outer(
    (1, 2.5, 4, 6, 8), np.exp(1j * np.radians([0, 45, -45, 90, -90, 135, -135, 180]))
).ravel()


class Limits(NamedTuple):
    reach: float
    clearance: float
    gap: float
    ring: float


class Route(NamedTuple):
    top: np.ndarray
    """Where the climb ends."""
    corner: np.ndarray
    berth: np.ndarray
    """Where the body is once it has landed."""
    ring: float
    pad: int
    """The pad's row among the perches, or −1."""


@dataclass(frozen=True)
class Traffic:
    """The resources that a tower needs."""

    table: Table
    tables: Tables
    size: BodySize
    space: Space
    solids: SolidTree
    timing: Timing
    seed: Seed


class Tower:
    def __init__(self, traffic: Traffic, perches: PerchArrays, limits: Limits) -> None:
        """Those of the `perches` that suit are the pads."""
        self._table, self._tables, self._size, self._seed = (
            traffic.table,
            traffic.tables,
            traffic.size,
            traffic.seed,
        )
        self._space, self._solids, self._timing = traffic.space, traffic.solids, traffic.timing
        self._perches, self._pads = perches, np.flatnonzero(perches.suits[perches.kinds])
        self._limits, self.queue = limits, PadQueue(self._table, self._tables, self._timing, limits.reach)
        # Compiled now, so that no later tick waits.
        nowhere = np.zeros(0)
        _skyline.bind(self._space, self._solids, nowhere, 1.0, nowhere)
        _blocked.bind(self._space, self._solids, nowhere, 1.0, nowhere.astype(bool))

    def trip(self, row: int) -> Route | None:
        """A route to one of a few free pads, at a height at which the whole way is free."""
        table, pads, perches = self._table, self._pads, self._perches
        here, size, owner = table["position"][row], float(table["size"][row]), int(table["id"][row])
        places, radius, depth = (
            perches.places.reshape(-1, 3),
            self._size.radius * size,
            self._size.foot_depth * size,
        )
        pads = pads[perches.holders[pads] == NOBODY]
        pads = pads[np.linalg.norm(places[pads] - here, axis=1) <= self._limits.reach]
        # The pad that it has left comes last.
        is_left = np.linalg.norm(places[pads] - table["seat"][row], axis=1) <= radius
        if self.queue.keeps_away(row):
            pads, is_left = pads[~is_left], is_left[~is_left]
        if not self.queue.has_its_turn(row, len(pads)):
            return None
        luck = uniform(self._seed.stream(f"pad {owner}"), perches.ids[pads], self._timing.tick[0])[:, 0]
        for pad in pads[np.argsort(luck + is_left)[:_PADS_TRIED]]:
            berth, over_pad = places[pad] + depth * _UP, places[pad] + OVER_A_PAD * radius * _UP
            skyline = max(self._skyline(_spread([here, berth], radius), radius), places[pad, 2])
            routes = [
                Route(_at(here, height), _at(berth, height), berth, 0.0, int(pad))
                for height in self._heights(row, skyline, 0)
                if height >= over_pad[2]
            ]
            route = self._first_admitted(row, routes)
            if route and self._is_open(row, route.top, route.corner, over_pad):
                return route
        return None

    def grant(self, row: int, route: Route) -> None:
        """Note a route at once, so that the next to call must keep clear of it."""
        self.queue.leave(row, has_a_pad=route.pad >= 0)
        for name, value in zip(("aim", "corner", "berth", "ring", "state"), (*route[:4], CLIMB), strict=True):
            self._table[name][row] = value

    def hold(self, row: int) -> Route | None:
        """A circle to wait in, or the way to a place for one.

        A circle over a pad or another circle would bar the way down, so that is the last resort.
        """
        table, ring = self._table, self._limits.ring
        here, forward = table["position"][row], complex(*table["posture"][row, :2])
        sides = _on_map(forward * np.array([1j, 1, -1, -1j]))
        middles = here + sides * ring
        circles = [(middle, ring) for middle in middles[self._are_apart(row, middles)]]
        others = [(here + side * each, each) for each in (ring, ring / 3) for side in sides]
        return self._circle(row, circles) or self._stand_off(row) or self._circle(row, others)

    def _circle(self, row: int, circles: list[tuple[np.ndarray, float]]) -> Route | None:
        """A route to the first circle that is free.

        Each goes through the place above it, high enough to pass beneath.
        """
        here, radius = self._table["position"][row], self._radius(row)
        for middle, ring in circles:
            rim = middle + _RIM * ring
            routes = [
                Route(_at(here, height), _at(middle, height), middle, ring, -1)
                for height in self._heights(row, self._skyline(_spread([here, *rim], radius), radius), 1)
            ]
            route = self._first_admitted(row, routes)
            if route and self._is_open(row, route.top, *(_at(point, route.top[2]) for point in rim)):
                return route
        return None

    def _stand_off(self, row: int) -> Route | None:
        """A route to a place from which it can circle straight ahead."""
        table, ring, radius = self._table, self._limits.ring, self._radius(row)
        here, ways = table["position"][row], _on_map(complex(*table["posture"][row, :2]) * _STAND_OFFS)
        places = here + ways * ring
        middles = places + ways / np.linalg.norm(ways, axis=1, keepdims=True) * ring
        for index in np.flatnonzero(self._are_apart(row, middles))[:_PLACES_TRIED]:
            place, rim = places[index], middles[index] + _RIM * ring
            skyline = self._skyline(_spread([here, place, *rim], radius), radius)
            routes = [
                Route(_at(here, height), _at(place, height), _at(place, height), 0.0, -1)
                for height in self._heights(row, skyline, 1)
            ]
            route = self._first_admitted(row, routes)
            if route and self._is_open(row, route.top, *(_at(each, route.top[2]) for each in (place, *rim))):
                return route
        return None

    def _are_apart(self, row: int, middles: np.ndarray) -> np.ndarray:
        """Whether circles around these would be clear, on the map, of pads and of where others wait."""
        places, rings = [self._perches.places.reshape(-1, 3)[self._pads]], [np.zeros(len(self._pads))]
        for other, rows in self.queue.others(row):
            rows = rows[is_holding(other, rows)]
            places.append(other["corner"][rows])
            # One that is still on its way will circle to some side of where it stops.
            rings.append(np.where(other["ring"][rows] > 0, other["ring"][rows], 2 * self._limits.ring))
        room = (
            RING_ROOM * (np.concatenate(rings) + self._limits.ring) + 3 * self._radius(row) + self._limits.gap
        )
        gaps = np.linalg.norm((middles[:, None] - np.concatenate(places))[..., :2], axis=2)
        return (gaps >= room).all(axis=1)

    def _first_admitted(self, row: int, routes: list[Route]) -> Route | None:
        if not routes:
            return None
        table, (tops, corners, berths, rings, _) = (
            self._table,
            map(np.array, zip(*routes, strict=True)),
        )
        here, circles = np.broadcast_to(table["position"][row], tops.shape), rings[:, None] > 0
        legs = Legs(
            np.concatenate([here, np.where(circles, corners, tops), corners]),
            np.concatenate([tops, corners, np.where(circles, corners, berths)]),
            np.concatenate([0 * rings, RING_ROOM * rings, 0 * rings]),
        )
        airspace, radius = Airspace(self._tables.values()), table["rotor_radius"][row]
        is_free = airspace.admits(legs, table["id"][row], radius, self._limits.gap).reshape(3, -1).all(axis=0)
        return routes[is_free.argmax()] if is_free.any() else None

    def _radius(self, row: int) -> float:
        return self._size.radius * float(self._table["size"][row])

    def _heights(self, row: int, skyline: float, first: int) -> np.ndarray:
        """The heights to cruise at, the nearest to its own first."""
        limits, table, radius = self._limits, self._table, self._radius(row)
        step, ceiling = 2.5 * radius + limits.gap, self._space.box.heights[1] - OVER_A_PAD * radius
        lowest, now = skyline + radius + limits.clearance + first * step, table["position"][row, 2]
        heights = max(lowest, now) + step * np.arange(-_LEVELS_TRIED, _LEVELS_TRIED)
        heights = np.unique(np.minimum(np.maximum(heights, lowest), ceiling))
        return heights[np.argsort(np.abs(heights - now), kind="stable")]

    def _skyline(self, points: np.ndarray, radius: float) -> float:
        heights = np.empty(len(points))
        _skyline.run(len(points), 1, self._space, self._solids, points.ravel(), radius, heights)
        return float(heights.max())

    def _is_open(self, row: int, *points: np.ndarray) -> bool:
        """Whether nothing is in the way, upright to the first point and then through them all."""
        here, radius = self._table["position"][row], self._radius(row)
        start = _at(here, here[2] + np.clip(points[0][2] - here[2], 0, OVER_A_PAD * radius))
        stations = _spread([start, *points], radius)
        is_blocked = np.zeros(len(stations) - 1, bool)
        _blocked.run(len(is_blocked), 1, self._space, self._solids, stations.ravel(), radius, is_blocked)
        return not is_blocked.any()


def _at(point: np.ndarray, height: float) -> np.ndarray:
    return np.array([point[0], point[1], height])


def _on_map(ways: np.ndarray | complex) -> np.ndarray:
    return np.stack([np.real(ways), np.imag(ways), 0 * np.real(ways)], axis=-1)


def _spread(points: list[np.ndarray], step: float) -> np.ndarray:
    """The points, and enough between them."""
    pieces = [
        np.linspace(start, end, min(math.ceil(math.dist(start, end) / step), _MOST_PIECES), endpoint=False)
        for start, end in itertools.pairwise(points)
    ]
    return np.concatenate([*pieces, [points[-1]]])


@inline
def is_obstructed(bvh: np.ndarray, start: Vec, end: Vec, radius: float) -> bool:
    return (
        sweep(bvh, start, end - start, radius, NO_PART).share <= 1
        or nearest_surface(bvh, end, radius).measure < radius
    )


@Rule
def _blocked(
    row: int, space: Space, bvh: np.ndarray, stations: np.ndarray, radius: float, is_blocked: np.ndarray
) -> None:
    start, end = get(stations, row), get(stations, row + 1)
    is_blocked[row] = is_obstructed(bvh, start, end, radius) or (
        sweep_open_space(space, start, end - start, radius).share <= 1
    )


@Rule
def _skyline(
    row: int, space: Space, bvh: np.ndarray, points: np.ndarray, radius: float, heights: np.ndarray
) -> None:
    """The top of what lies within two radii of a place on the map."""
    point, wide = get(points, row), 2 * radius
    hit = sweep(bvh, point + Vec(0.0, 0.0, _ABOVE_ALL_M), Vec(0.0, 0.0, -2 * _ABOVE_ALL_M), wide, NO_PART)
    height = point.z + _ABOVE_ALL_M * (1 - 2 * hit.share) - wide if hit.share <= 1 else -np.inf
    for corner in range(9 if has_surface(space.ground) else 0):
        x, y = point.x + wide * (corner % 3 - 1), point.y + wide * (corner // 3 - 1)
        height = max(height, np.float64(surface_height(space.ground, x, y)))
    heights[row] = height
