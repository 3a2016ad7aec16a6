"""Where new animals may start. `Placing` answers for the air, and other ways of moving override it."""

import math
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from teem.engine.runtime.table import Table
from teem.habitat.ground import AIR
from teem.habitat.queries import resting_heights, water_columns
from teem.habitat.space import Space
from teem.habitat.state import HabitatState
from teem.locomotion.bands import fitted_band

FLATNESS = 4.0
"""A flock starts this much wider than it is tall."""

_AROUND = np.array([[math.cos(turn), math.sin(turn)] for turn in np.arange(8) * math.tau / 8])
_HAIR_M = 1e-3

Refuse = Callable[[np.ndarray, str], None]
"""Raises an error if any place in a mask is true. The text says what is wrong there, and the cure."""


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


class Placing:
    """Places are (n, 3) arrays, and cells are (n, 2) places on the map."""

    reaches_open_air = True
    """Whether they start only where a way leads to the sky, unless the user's own place is sealed off."""
    needs_pads = False
    """Whether they start seated where they can, and only ever sit on their routine's kinds of perch."""
    biome_advice = "change spawn.biomes, or give a place with `at`"

    def __init__(self, habitat: HabitatState, space: Space, needs: Needs) -> None:
        self.habitat, self.space, self.needs, self.radius = habitat, space, needs, needs.radius
        self.low, self.high = np.array(space.box.low) + self.radius, np.array(space.box.high) - self.radius
        """The corners of the box that their centers stay in."""

    def check_habitat(self, name: str) -> None:
        """Raise a `SettingError` if the species of this name can't live here at all."""

    def floor(self, places: np.ndarray) -> np.ndarray:
        """The height of what they keep above in 3D: the ground or the water. It is NaN off the tiles."""
        return self.habitat.surface(places)

    def heights(self, places: np.ndarray, spread: Any, radius: float, *, is_over_solids: bool) -> np.ndarray:
        """The heights at which they start in 3D, where only x and y are given.

        `spread` is a random number from -1 to 1 for each, and `radius` is that of their cluster.
        With `is_over_solids`, a solid there counts as the ground. A height below `lowest`, or one that
        touches a solid, is refused and another place is tried. `on_the_floor` gives the least that passes.
        """
        floor = self._footing(places, is_over_solids)
        low, high = fitted_band(*self.needs.heights, self.space.box.heights[1] - floor)
        return floor + (low + high) / 2 + spread * np.minimum(radius / FLATNESS, (high - low) / 2)

    def on_the_floor(self, places: np.ndarray, *, is_over_solids: bool) -> np.ndarray:
        """The heights at which bodies just clear what lies below them."""
        resting = self._footing(places, is_over_solids) + self.radius
        return np.maximum(resting, self.lowest(np.column_stack([places[:, :2], resting]))) + _HAIR_M

    def _footing(self, places: np.ndarray, is_over_solids: bool) -> np.ndarray:
        floor = np.maximum(self.floor(places), self.space.box.heights[0])
        if is_over_solids:
            floor = np.maximum(floor, self.solid_tops(places))
        return np.where(floor == -np.inf, 0, floor)

    def settle(self, places: np.ndarray, refuse: Refuse) -> None:
        """Refuse those of a user's places that are outside the medium, and move the rest clear of its top."""
        if self.space.ground.medium != AIR:
            refuse(self.highest(places) < 0, "is in a lake; move it into the air")

    def extent(self, rectangle: np.ndarray) -> np.ndarray:
        """The part of the bounds to look for room in, where there is no terrain."""
        return rectangle

    def habitable(self, cells: np.ndarray) -> np.ndarray:
        """The cells that they can live in, of those whose biome suits them."""
        if self.habitat.terrain is not None:
            return cells
        has_floor = np.isfinite(self.solid_tops(cells))
        return cells[has_floor] if has_floor.any() else cells

    def best_spots(self, candidates: Callable[[], np.ndarray]) -> np.ndarray | None:
        """Those of the candidate cells that suit a group best, or None if any with the right biome does."""
        return None

    def is_seat_open(self, centers: np.ndarray) -> np.ndarray | bool:
        """Whether a body that sits at each of these places in a side view is in its medium."""
        return centers[:, 1] > self.habitat.surface(centers)

    def roomy_seats(self, feet: np.ndarray, count: int, tables: Collection[Table]) -> np.ndarray | slice:
        """The rows of the perches that `count` newcomers may take, beside the animals in these tables."""
        return slice(None)

    def finish(
        self, columns: dict[str, np.ndarray], group: Table, others: Collection[Table], may_shift: bool
    ) -> None:
        """Change or add to the columns of newcomers to a `group`.

        Unless `may_shift`, their places are fixed.
        """

    def surface(self, places: np.ndarray) -> np.ndarray:
        """The `floor`, or −inf in 2D."""
        return np.full(places.shape[:-1], -np.inf) if self.space.is_flat else self.floor(places)

    def lowest(self, places: np.ndarray) -> np.ndarray:
        """The height at which a body there is clear of the floor, or NaN off the tiles."""
        radius, ground = self.radius, self.space.ground
        lowest = self.surface(places) + radius
        near = np.flatnonzero(places[:, 2] < lowest + radius * ground.steepest[0])
        if len(near):
            around = self.surface(places[near, None, :2] + _AROUND * radius)
            lowest[near] = np.fmax(lowest[near], around.max(axis=1) + radius)
            # A ridge may pass between those samples, so a ball is let down onto the triangles themselves.
            drop = radius * (1 + float(ground.steepest[0]))
            above = np.column_stack([places[near, :2], lowest[near] + drop])
            resting = resting_heights(ground, above, drop, radius)
            lowest[near] = np.where(resting > lowest[near] + _HAIR_M / 10, resting + _HAIR_M, lowest[near])
        return lowest

    def highest(self, places: np.ndarray) -> np.ndarray:
        """The greatest height of a body's center at which it is wholly under the water there."""
        around = places[:, None, :2] + _AROUND * (self.radius * math.sqrt(2))
        return water_columns(self.space.ground, around)[1].min(axis=1) - self.radius

    def solid_tops(self, places: np.ndarray) -> np.ndarray:
        """The height of the topmost solid at each place on the map, or −inf."""
        box = self.habitat.solids.box()
        if box is None or self.space.is_flat:
            return np.full(len(places), -np.inf)
        tops, bottoms = (
            np.column_stack([np.nan_to_num(places[:, :2]), np.full(len(places), z)])
            for z in (self.open_from, box[0, 2] - 1)
        )
        return np.nan_to_num(self.habitat.sweep(tops, bottoms).position[:, 2], nan=-np.inf)

    @cached_property
    def open_from(self) -> float:
        """Where a body is above all solids, or just under the top of the bounds. In 2D, up is north."""
        axis, box = 1 if self.space.is_flat else 2, self.habitat.solids.box()
        assert box is not None
        return float(min(box[1, axis] + 2 * self.radius, self.high[axis] - self.radius))
