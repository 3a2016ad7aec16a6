"""Clearing helicopters, one after another, for a trip to a pad or for a circle to wait in."""

import math
from typing import NamedTuple

import numpy as np

from teem.behaviors.resources import Tables
from teem.engine.native.intrinsics import stack_array
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.arrays import Ranked, part, sort
from teem.engine.runtime.heap import Struct
from teem.engine.spatial.bvh_queries import NO_PART, nearest_surface, sweep
from teem.engine.vectors import NOWHERE, Vec, clamp, direction, get, length, level, put, widen
from teem.habitat.ground import has_surface, surface_height
from teem.habitat.perch_search import NOBODY, PerchArrays
from teem.habitat.space import Space, sweep_open_space
from teem.locomotion.animals import heading, left_of
from teem.locomotion.resources import Mover, SolidTree
from teem.locomotion.rotors.airspace import OVER_A_PAD, RING_ROOM, Leg, admits
from teem.locomotion.rotors.rules import CLIMB
from teem.routines.shuttling.queue import PadQueue, queue_of

_PADS_TRIED, _PLACES_TRIED, _LEVELS_TRIED = 3, 8, 12
_HEIGHT_COUNT = 2 * _LEVELS_TRIED
_ABOVE_ALL_M = 20_000.0
# A way is tested in this many pieces at the most, and a circle as a polygon of this many sides.
_MOST_PIECES, _RIM_SIDES = 4000, 16
# Where to look for room to circle, in rings and eighths of a turn: nearest first, and then the least turn.
_STAND_OFFS, _STAND_OFF_TURNS = (1.0, 2.5, 4.0, 6.0, 8.0), (0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0)
_SIDES = (2.0, 0.0, 4.0, -2.0)


class Limits(NamedTuple):
    reach: float
    clearance: float
    gap: float
    ring: float


class Route(NamedTuple):
    top: Vec
    """Where the climb ends."""
    corner: Vec
    berth: Vec
    """Where the body is once it has landed."""
    ring: float
    pad: int
    """The pad's row among the perches, or −1."""

    @property
    def exists(self) -> bool:
        return not math.isnan(self.top.x)


_NO_ROUTE = Route(NOWHERE, NOWHERE, NOWHERE, 0.0, -1)


class Tower(Struct):
    """The resources that clearing helicopters needs."""

    mover: Mover
    tables: Tables
    solids: SolidTree
    seed: Seed


class Call(NamedTuple):
    """One helicopter's call to the tower."""

    tower: Tower
    queue: PadQueue
    perches: PerchArrays
    """Those that suit are the pads."""
    limits: Limits
    here: Vec
    size: float
    radius: float

    @native
    def trip(self) -> Route:
        """A route to one of a few free pads, at a height at which the whole way is free."""
        mover, perches, here, radius, own = (
            self.tower.mover,
            self.perches,
            self.here,
            self.radius,
            self.queue.own,
        )
        key, seat, count = self.tower.seed.stream(f"pad {own.identity}"), get(mover.animals.seat, own.row), 0
        pads, keeps_away = mover.heap.scratch(self._pad_count(), Ranked), self.queue.keeps_away()
        for pad in range(len(perches.ids)):
            place = get(perches.places, pad)
            if (
                perches.suits[perches.kinds[pad]]
                and perches.holders[pad] == NOBODY
                and length(place - here) <= self.limits.reach
            ):
                # The pad that it has left comes last.
                is_left = length(place - seat) <= radius
                pads[count] = Ranked(
                    random_share(key, perches.ids[pad], mover.timing.tick[0], 0) + is_left, 0.0, pad
                )
                count += not (is_left and keeps_away)
        if not self.queue.has_its_turn(count):
            return _NO_ROUTE
        sort(part(pads, 0, count))
        for each in part(pads, 0, min(count, _PADS_TRIED)):
            place = get(perches.places, each.item)
            berth, over_pad = (
                _at(place, place.z + mover.size.foot_depth * self.size),
                _at(place, place.z + OVER_A_PAD * radius),
            )
            skyline = max(self._skyline(here, berth), place.z)
            route = self._first_admitted(Route(here, berth, berth, 0.0, each.item), skyline, over_pad.z)
            if (
                route.exists
                and self._is_open_to(route)
                and self._is_open(route.top, route.corner)
                and self._is_open(route.corner, over_pad)
            ):
                return route
        return _NO_ROUTE

    def _pad_count(self) -> int:
        count = 0
        for kind in self.perches.kinds:
            count += self.perches.suits[kind]
        return count

    @native
    def grant(self, route: Route) -> None:
        """Note a route at once, so that the next to call must keep clear of it."""
        table, row = self.queue.own.table, self.queue.own.row
        self.queue.leave(route.pad >= 0)
        put(table.edit("aim"), row, route.top)
        put(table.edit("corner"), row, route.corner)
        put(table.edit("berth"), row, route.berth)
        table.edit("ring")[row], table.edit("state")[row] = route.ring, CLIMB

    @native
    def hold(self) -> Route:
        """A circle to wait in, or the way to a place for one.

        A circle over a pad or another circle would bar the way down, so that is the last resort.
        """
        ring, route = self.limits.ring, _NO_ROUTE
        for side in _SIDES:
            middle = self.here + self._toward(side) * ring
            route = self._circle(middle, ring) if not route.exists and self._is_apart(middle) else route
        route = route if route.exists else self._stand_off()
        for each in (ring, ring / 3):
            for side in _SIDES:
                route = route if route.exists else self._circle(self.here + self._toward(side) * each, each)
        return route

    @native
    def _toward(self, eighths: float) -> Vec:
        """The level direction that is so many eighths of a turn to the left of its heading."""
        forward, angle = widen(heading(self.tower.mover.animals, self.queue.own.row)), eighths * math.tau / 8
        return forward * math.cos(angle) + left_of(forward) * math.sin(angle)

    @native
    def _circle(self, middle: Vec, ring: float) -> Route:
        """A route to a circle, through the place above the helicopter, and high enough to pass beneath."""
        skyline = self._skyline_around(self.here, middle, ring)
        route = self._first_admitted(Route(self.here, middle, middle, ring, -1), skyline, -np.inf)
        return (
            route
            if route.exists and self._is_open_to(route) and self._is_open_around(route.top, middle, ring)
            else _NO_ROUTE
        )

    @native
    def _stand_off(self) -> Route:
        """A route to a place from which it can circle straight ahead."""
        ring, tried = self.limits.ring, 0
        for rings in _STAND_OFFS:
            for turn in _STAND_OFF_TURNS:
                place = self.here + self._toward(turn) * (rings * ring)
                middle = place + direction(self._toward(turn)) * ring
                if tried == _PLACES_TRIED or not self._is_apart(middle):
                    continue
                tried, skyline = (
                    tried + 1,
                    max(self._skyline(self.here, place), self._skyline_around(place, middle, ring)),
                )
                route = self._first_admitted(Route(self.here, place, NOWHERE, 0.0, -1), skyline, -np.inf)
                is_open = route.exists and self._is_open_to(route) and self._is_open(route.top, route.corner)
                if is_open and self._is_open_around(route.corner, middle, ring):
                    return route
        return _NO_ROUTE

    @native
    def _is_apart(self, middle: Vec) -> bool:
        """Whether a circle around it would be clear, on the map, of pads and of where others wait."""
        perches, ring = self.perches, self.limits.ring
        room, is_apart = RING_ROOM * ring + 3 * self.radius + self.limits.gap, True
        for pad, kind in enumerate(perches.kinds):
            is_apart &= not perches.suits[kind] or length(level(middle - get(perches.places, pad))) >= room
        for other in self.queue.others:
            # One that is still on its way will circle to some side of where it stops.
            theirs, corner = (
                other.table.read("ring")[other.row] or 2 * ring,
                get(other.table.read("corner"), other.row),
            )
            is_apart &= not other.is_holding or length(level(middle - corner)) >= room + RING_ROOM * theirs
        return is_apart

    @native
    def _first_admitted(self, plan: Route, skyline: float, least: float) -> Route:
        """The `plan` at the cruising height nearest its own at which it keeps clear of all other routes.

        A plan without a berth ends at that height.
        """
        limits, radius, now, own = self.limits, self.radius, self.here.z, self.queue.own
        step, ceiling = 2.5 * radius + limits.gap, self.tower.mover.space.box.heights[1] - OVER_A_PAD * radius
        floor, heights = (
            skyline + radius + limits.clearance + step * (plan.pad < 0),
            stack_array(_HEIGHT_COUNT, Ranked),
        )
        for index in range(_HEIGHT_COUNT):
            height = min(max(max(floor, now) + step * (index - _LEVELS_TRIED), floor), ceiling)
            heights[index] = Ranked(abs(height - now), height, index)
        sort(heights)
        for index, each in enumerate(heights):
            if each.second < least or (index and each.second == heights[index - 1].second):
                continue
            top, corner, circles = _at(self.here, each.second), _at(plan.corner, each.second), plan.ring > 0
            berth, is_free = corner if math.isnan(plan.berth.x) else plan.berth, True
            across = Leg(corner if circles else top, corner, RING_ROOM * plan.ring)
            legs = Leg(self.here, top, 0.0), across, Leg(corner, corner if circles else berth, 0.0)
            for table in self.tower.tables:
                is_free = is_free and admits(
                    table, legs, own.identity, own.table.read("rotor_radius")[own.row], limits.gap
                )
            if is_free:
                return Route(top, corner, berth, plan.ring, plan.pad)
        return _NO_ROUTE

    def _pieces(self, start: Vec, end: Vec) -> int:
        return min(math.ceil(length(end - start) / self.radius), _MOST_PIECES)

    @native
    def _skyline(self, start: Vec, end: Vec) -> float:
        pieces, height = self._pieces(start, end), -np.inf
        for piece in range(pieces + 1):
            point = start + (end - start) * (piece / max(pieces, 1))
            height = max(height, _top_near(self.tower.mover.space, self.tower.solids, point, self.radius))
        return height

    @native
    def _skyline_around(self, start: Vec, middle: Vec, ring: float) -> float:
        height = -np.inf
        for corner in range(_RIM_SIDES + 1):
            height, start = (
                max(height, self._skyline(start, _on_rim(middle, ring, corner))),
                _on_rim(middle, ring, corner),
            )
        return height

    @native
    def _is_open(self, start: Vec, end: Vec) -> bool:
        pieces = self._pieces(start, end)
        for piece in range(pieces):
            first, move = start + (end - start) * (piece / pieces), (end - start) * (1 / pieces)
            if is_obstructed(self.tower.solids, first, first + move, self.radius):
                return False
            if sweep_open_space(self.tower.mover.space, first, move, self.radius).share <= 1:
                return False
        return True

    def _is_open_to(self, route: Route) -> bool:
        """Whether nothing is in the way of the climb."""
        here = self.here
        return self._is_open(
            _at(here, here.z + clamp(route.top.z - here.z, 0.0, OVER_A_PAD * self.radius)), route.top
        )

    @native
    def _is_open_around(self, start: Vec, middle: Vec, ring: float) -> bool:
        for corner in range(_RIM_SIDES + 1):
            end = _at(_on_rim(middle, ring, corner), start.z)
            if not self._is_open(start, end):
                return False
            start = end
        return True


@inline
def call_from(tower: Tower, perches: PerchArrays, limits: Limits, row: int) -> Call:
    mover = tower.mover
    queue, size = (
        queue_of(mover.table, row, tower.tables, mover.timing, limits.reach),
        np.float64(mover.table.read("size")[row]),
    )
    return Call(tower, queue, perches, limits, queue.own.position, size, mover.size.radius * size)


@inline
def _at(point: Vec, height: float) -> Vec:
    return Vec(point.x, point.y, height)


@inline
def _on_rim(middle: Vec, ring: float, corner: int) -> Vec:
    angle = corner * math.tau / _RIM_SIDES
    return middle + Vec(math.cos(angle), math.sin(angle), 0.0) * (RING_ROOM * ring)


@inline
def is_obstructed(bvh: np.ndarray, start: Vec, end: Vec, radius: float) -> bool:
    return (
        sweep(bvh, start, end - start, radius, NO_PART).share <= 1
        or nearest_surface(bvh, end, radius).measure < radius
    )


@inline
def _top_near(space: Space, bvh: np.ndarray, point: Vec, radius: float) -> float:
    """The top of what lies within two radii of a place on the map."""
    wide = 2 * radius
    hit = sweep(bvh, point + Vec(0.0, 0.0, _ABOVE_ALL_M), Vec(0.0, 0.0, -2 * _ABOVE_ALL_M), wide, NO_PART)
    height = point.z + _ABOVE_ALL_M * (1 - 2 * hit.share) - wide if hit.share <= 1 else -np.inf
    for corner in range(9 if has_surface(space.ground) else 0):
        x, y = point.x + wide * (corner % 3 - 1), point.y + wide * (corner // 3 - 1)
        height = max(height, np.float64(surface_height(space.ground, x, y)))
    return height
