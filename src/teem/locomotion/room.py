"""The room that a habitat has for the bodies of one group."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.spatial.bvh_queries import NO_PART, is_enclosed, nearest_surface, sweep
from teem.engine.vectors import Vec
from teem.habitat.ground import AIR, NO_GROUND, OPEN_WATER, cell_value, levels, sweep_surface, water_column
from teem.habitat.solid_set import SolidSet
from teem.habitat.space import Space
from teem.settings import MAX_COORDINATE_M

_DIAGONAL = math.sqrt(0.5)
# The cosines of eight even turns. A turn's sine is two places back.
_AROUND = (1.0, _DIAGONAL, 0.0, -_DIAGONAL, -1.0, -_DIAGONAL, 0.0, _DIAGONAL)
_HAIR_M = 1e-3


class Needs(NamedTuple):
    """What a group's animals need. Lengths are in meters."""

    largest: str
    """The name of its largest species, for messages."""
    radius: float
    """Of the ball that holds its largest body."""
    usual_radius: float
    """The same for a body whose column `size` is 1."""
    heights: tuple[float, float]
    """The band above the ground that they keep to, or else the usual one."""
    has_height_band: bool
    depths: tuple[float, float]
    """The band below the water's surface that they keep to, or else the usual one."""


class Room(Struct):
    """It is good until solids or tiles change. Methods that give a height ignore a place's own z."""

    space: Space
    solids: SolidSet
    bvh: I64s
    needs: Needs
    radius: float
    low: Vec
    high: Vec
    """With `low`, the corners of the box that their centers stay in."""
    solids_low: Vec
    solids_high: Vec
    open_from: float
    """Where a body is above all solids, or just under the top of the bounds. In 2D, up is north."""

    @native
    def __init__(self, heap: Heap, space: Space, solids: SolidSet, needs: Needs) -> None:
        self.space, self.solids, self.bvh = space, solids, solids.bvh.current()
        self.needs, self.radius = needs, needs.radius
        margin = Vec(needs.radius, needs.radius, needs.radius)
        self.low, self.high = space.box.low + margin, space.box.high - margin
        if len(solids):
            self.solids_low, self.solids_high = solids.bvh.corners()
            axis = 1 if space.is_flat else 2
            self.open_from = min(self.solids_high[axis] + 2 * self.radius, self.high[axis] - self.radius)

    @property
    def has_solids(self) -> bool:
        return len(self.solids) > 0

    @native
    def surface(self, place: Vec) -> float:
        """The height of the ground or the water over it: −inf for neither, and NaN on no loaded tile."""
        ground = self.space.ground
        if not ground.exists:
            return max(ground.sea, cell_value(ground.lakes, place.x, place.y))
        height, water = levels(ground, place.x, place.y)
        return math.nan if height == NO_GROUND else float(max(height, water))

    @native
    def water_column(self, place: Vec) -> tuple[float, float]:
        """A swimmer's bed and surface. What is endlessly far is infinite."""
        bed, surface = water_column(self.space.ground, place.x, place.y)
        return _endless(bed), _endless(surface)

    @native
    def floor(self, place: Vec) -> float:
        """The height of what they keep above, which is −inf in 2D."""
        if self.space.is_flat:
            return -math.inf
        return self.surface(place) if self.space.ground.medium == AIR else self.water_column(place)[0]

    @native
    def footing(self, place: Vec, is_over_solids: bool) -> float:
        """What heights count from: the floor, the bottom of the bounds, perhaps a solid, or else 0."""
        floor = self.floor(place)
        if math.isnan(floor):
            return floor
        floor = max(floor, self.space.box.heights[0], self.solid_top(place) if is_over_solids else -math.inf)
        return 0.0 if floor == -math.inf else floor

    @native
    def on_the_floor(self, place: Vec, is_over_solids: bool) -> float:
        """The height at which a body just clears what lies below it."""
        resting = self.footing(place, is_over_solids) + self.radius
        return max(resting, self.lowest(Vec(place.x, place.y, resting))) + _HAIR_M

    @native
    def lowest(self, place: Vec) -> float:
        """The height at which a body is clear of the floor. It is exact only if the place is near that."""
        radius, steepest = self.radius, np.float64(self.space.ground.steepest[0])
        lowest = self.floor(place) + radius
        if not place.z < lowest + radius * steepest:
            return lowest
        for turn in range(len(_AROUND)):
            beside = self.floor(_beside(place, turn, radius)) + radius
            lowest = beside if beside > lowest else lowest
        # A ridge may pass between those samples, so a ball is let down onto the triangles themselves.
        drop = radius * (1 + steepest)
        hit = sweep_surface(
            self.space.ground, Vec(place.x, place.y, lowest + drop), Vec(0.0, 0.0, -drop), radius
        )
        resting = lowest + drop - drop * min(hit.share, 1.0)
        return resting + _HAIR_M if resting > lowest + _HAIR_M / 10 else lowest

    @native
    def highest(self, place: Vec) -> float:
        """The greatest height of a body's center at which it is wholly under the water there."""
        surface = math.inf
        for turn in range(len(_AROUND)):
            surface = min(surface, self.water_column(_beside(place, turn, self.radius / _DIAGONAL))[1])
        return surface - self.radius

    @native
    def solid_top(self, place: Vec) -> float:
        """The height of the topmost solid, or −inf."""
        if self.space.is_flat or not self.has_solids:
            return -math.inf
        drop = self.solids_low.z - 1 - self.open_from
        share = self.clear_share(Vec(place.x, place.y, self.open_from), Vec(0.0, 0.0, drop), 0.0)
        return -math.inf if share > 1 else self.open_from + drop * share

    @native
    def clear_share(self, start: Vec, move: Vec, radius: float) -> float:
        """How much of a move a ball makes before it touches a solid. It is over 1 if it touches none."""
        return sweep(self.bvh, start, move, radius, NO_PART).share

    @native
    def nearest_solid(self, place: Vec, reach: float) -> tuple[float, Vec]:
        """The distance from the nearest solid, which is infinite past the reach, and the way from it."""
        tried = 0.5
        # Widening by steps keeps the search local, however far the reach.
        while True:
            tried = min(2 * tried, reach)
            found = nearest_surface(self.bvh, place, tried)
            if found.which != NO_PART:
                return found.measure, found.normal
            if not tried < min(reach, 4 * MAX_COORDINATE_M):
                return math.inf, found.normal

    @native
    def is_in_a_solid(self, place: Vec) -> bool:
        return is_enclosed(self.bvh, place)

    @native
    def is_clear(self, place: Vec, radius: float) -> bool:
        """Whether a ball is outside all solids."""
        return not self.has_solids or (
            self.nearest_solid(place, radius)[0] == math.inf and not self.is_in_a_solid(place)
        )

    @native
    def is_free(self, place: Vec) -> bool:
        """Whether a body there is within the bounds and its medium, and touches nothing."""
        return (
            is_between(self.low, place, self.high)
            and place.z >= self.lowest(place)
            and (self.space.ground.medium == AIR or place.z <= self.highest(place))
            and self.is_clear(place, self.radius)
        )


@inline
def is_between(low: Vec, place: Vec, high: Vec) -> bool:
    return low.x <= place.x <= high.x and low.y <= place.y <= high.y and low.z <= place.z <= high.z


@inline
def _beside(place: Vec, turn: int, distance: float) -> Vec:
    return place + Vec(_AROUND[turn], _AROUND[(turn + 6) % 8], 0.0) * distance


@inline
def _endless(height: float) -> float:
    return np.float64(height) * (math.inf if abs(height) >= OPEN_WATER / 2 else 1.0)
