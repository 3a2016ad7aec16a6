"""Clearing helicopters, one after another, for a trip to a pad or for a circle to wait in."""

import functools
import itertools
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from teem.behaviors.base import Context
from teem.engine.bvh_queries import NO_PART, nearest_surface, sweep
from teem.engine.compiler import inline
from teem.engine.random import uniform
from teem.engine.rules import Rule
from teem.engine.vectors import Vec, get
from teem.habitat.ground import has_surface, surface_height
from teem.habitat.perches import NOBODY, Ledger
from teem.habitat.space import Space, sweep_open_space
from teem.locomotion.rotors import CIRCLE, CLIMB, REST, SPIN_UP
from teem.routines.airspace import RING_ROOM, Airspace, Legs

# Over a pad, the ball that holds a helicopter is this many radii up, where it is clear of the pad itself.
OVER_A_PAD = 1.1

_UP = np.array([0.0, 0.0, 1.0])
_PADS_TRIED, _LEVELS_TRIED = 3, 12
_ABOVE_ALL_M = 20_000.0
# A way is tested in this many pieces at the most.
_MOST_PIECES = 4000
_RING_CORNERS = 16
# One that finds no pad for this long makes way for others, and then leaves its pad to them for this long.
_MAKING_WAY_AFTER_S, _KEEPING_AWAY_S = 20.0, 45.0


class Limits(NamedTuple):
    kinds: Collection[str]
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
    """Its row in the ledger, or −1."""


class Tower:
    def __init__(self, context: Context, limits: Limits) -> None:
        self._context, self._limits = context, limits
        self._pads = functools.lru_cache(maxsize=1)(self._pads_at)
        # Compiled now, so that no later tick waits.
        nowhere = np.zeros(0)
        _skyline.bind(context.space, context.solids, nowhere, 1.0, nowhere)
        _blocked.bind(context.space, context.solids, nowhere, 1.0, nowhere.astype(bool))

    def trip(self, row: int) -> Route | None:
        """To one of a few free pads, at a height at which the whole way is free."""
        context, table = self._context, self._context.table
        pads, ledger = self._pads(context.perches.revision + context.perches.moves)
        here, size, owner = table["position"][row], float(table["size"][row]), int(table["id"][row])
        places, radius, depth = ledger.places.reshape(-1, 3), context.radius * size, context.foot_depth * size
        pads = pads[ledger.holders[pads] == NOBODY]
        pads = pads[np.linalg.norm(places[pads] - here, axis=1) <= self._limits.reach]
        # The pad that it has left comes last.
        is_left = np.linalg.norm(places[pads] - table["seat"][row], axis=1) <= radius
        if table["state"][row] == CIRCLE and self._seconds_since("state_since", row) < _KEEPING_AWAY_S:
            pads, is_left = pads[~is_left], is_left[~is_left]
        luck = uniform(context.stream(f"pad {owner}"), ledger.ids[pads], context.animals.tick[0])[:, 0]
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

    def circle(self, row: int) -> Route | None:
        """One through the place above it, high enough for others to pass beneath."""
        context, table = self._context, self._context.table
        here, radius = table["position"][row], context.radius * float(table["size"][row])
        forward = complex(*table["posture"][row, :2])
        around = np.exp(1j * np.linspace(0, math.tau, _RING_CORNERS + 1))
        for ring, side in itertools.product((self._limits.ring, self._limits.ring / 3), (1j, 1, -1, -1j)):
            middle = here + _on_map(forward * side * ring)
            rim = middle + _on_map(around * ring * RING_ROOM)
            routes = [
                Route(_at(here, height), _at(middle, height), middle, ring, -1)
                for height in self._heights(row, self._skyline(_spread([here, *rim], radius), radius), 1)
            ]
            route = self._first_admitted(row, routes)
            if route and self._is_open(row, route.top, *(_at(point, route.top[2]) for point in rim)):
                return route
        return None

    def should_make_way(self, row: int) -> bool:
        """Whether it should leave its pad for a circle. With all pads taken, nobody would move otherwise."""
        context, table = self._context, self._context.table
        if self._seconds_since("leaves_at", row) < _MAKING_WAY_AFTER_S:
            return False
        is_wanted = False
        for other in (each for each in context.tables.values() if "berth" in each):
            is_near = np.linalg.norm(other["position"] - table["position"][row], axis=1) <= self._limits.reach
            rows = np.flatnonzero((is_near & (other["id"] != table["id"][row]))[: other.active])
            stages, is_rested = other["state"][rows], other["leaves_at"][rows] <= context.tick[0]
            # One pad is enough for them all to change places.
            is_leaving = (stages == CLIMB) & (other["ring"][rows] > 0)
            if is_leaving.any() or (table["state"][row] == REST and (stages == SPIN_UP).any()):
                return False
            is_wanted |= bool(((stages == CIRCLE) | (np.isin(stages, (REST, SPIN_UP)) & is_rested)).any())
        return is_wanted

    def _seconds_since(self, column: str, row: int) -> float:
        context = self._context
        return float(context.tick[0] - context.table[column][row]) * context.tick_s

    def _first_admitted(self, row: int, routes: list[Route]) -> Route | None:
        if not routes:
            return None
        table, (tops, corners, berths, rings, _) = (
            self._context.table,
            map(np.array, zip(*routes, strict=True)),
        )
        here, circles = np.broadcast_to(table["position"][row], tops.shape), rings[:, None] > 0
        legs = Legs(
            np.concatenate([here, np.where(circles, corners, tops), corners]),
            np.concatenate([tops, corners, np.where(circles, corners, berths)]),
            np.concatenate([0 * rings, RING_ROOM * rings, 0 * rings]),
        )
        airspace, radius = Airspace(self._context.tables.values()), table["rotor_radius"][row]
        is_free = airspace.admits(legs, table["id"][row], radius, self._limits.gap).reshape(3, -1).all(axis=0)
        return routes[is_free.argmax()] if is_free.any() else None

    def _pads_at(self, _revision: int) -> tuple[np.ndarray, Ledger]:
        ledger = self._context.perches.ledger(self._limits.kinds)
        return np.flatnonzero(ledger.suits[ledger.kinds]), ledger

    def _heights(self, row: int, skyline: float, first: int) -> np.ndarray:
        """Those to cruise at, the nearest to its own first."""
        context, limits, table = self._context, self._limits, self._context.table
        radius = context.radius * float(table["size"][row])
        step, ceiling = 2.5 * radius + limits.gap, context.space.box.heights[1] - OVER_A_PAD * radius
        lowest, now = skyline + radius + limits.clearance + first * step, table["position"][row, 2]
        heights = max(lowest, now) + step * np.arange(-_LEVELS_TRIED, _LEVELS_TRIED)
        heights = np.unique(np.minimum(np.maximum(heights, lowest), ceiling))
        return heights[np.argsort(np.abs(heights - now), kind="stable")]

    def _skyline(self, points: np.ndarray, radius: float) -> float:
        heights, context = np.empty(len(points)), self._context
        _skyline.run(len(points), 1, context.space, context.solids, points.ravel(), radius, heights)
        return float(heights.max())

    def _is_open(self, row: int, *points: np.ndarray) -> bool:
        """Whether nothing is in the way, upright to the first point and then through them all."""
        context, table = self._context, self._context.table
        radius = context.radius * float(table["size"][row])
        here = table["position"][row]
        start = _at(here, here[2] + np.clip(points[0][2] - here[2], 0, OVER_A_PAD * radius))
        stations = _spread([start, *points], radius)
        is_blocked = np.zeros(len(stations) - 1, bool)
        _blocked.run(len(is_blocked), 1, context.space, context.solids, stations.ravel(), radius, is_blocked)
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
