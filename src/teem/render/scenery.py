"""The place as it is drawn. It holds nothing of the graphics card's, so the camera can use it too."""

import math

import numpy as np

from teem.body_plans import BODY_PLANS
from teem.habitat.habitat import state_of
from teem.render.terrain.bounded_landscape import BoundedLandscape
from teem.render.terrain.endless_landscape import EndlessLandscape
from teem.render.terrain.landscape import Landscape
from teem.settings import MAX_COORDINATE_M
from teem.simulation.world import World

_ENCLOSURE_RAYS = 48
_WIDEST_ROOM_M = 300.0
_OPEN_WATER_DEPTH_M = 7.0
_SHORE_STEPS = 32
_BED_CLEARANCE = 0.25  # of the way from the focus to the surface
_EYE_CLEARANCE = 0.04  # of the distance to the focus
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Scenery:
    def __init__(self, world: World) -> None:
        habitat, bounds = state_of(world.habitat), world.bounds
        self.habitat, self.bounds, self.is_flat, self.view = (
            habitat,
            bounds,
            world.dimensions == 2,
            world.view,
        )
        self._world = world
        self.landscape: Landscape | None = None
        if habitat.tiles is not None:
            self.landscape = EndlessLandscape(habitat.tiles, habitat.water)
        elif habitat.land.terrain is not None:
            room = None if bounds is None else np.array([bounds.min[:2], bounds.max[:2]])
            self.landscape = BoundedLandscape(habitat.land, room)

    @property
    def has_day(self) -> bool:
        return self._world.hour is not None

    @property
    def outline(self) -> np.ndarray | None:
        """[[x0, y0], [x1, y1]] of a 2D world's bounds, or else of its regions of water."""
        lakes = self.habitat.water.lakes
        if self.is_flat and self.bounds:
            return np.array([self.bounds.min[:2], self.bounds.max[:2]])
        if self.is_flat and lakes:
            return lakes.origin + np.outer((0, 1), np.multiply(lakes.values.shape[::-1], lakes.cell))
        return None

    @property
    def has_shapes(self) -> bool:
        return next(self.habitat.solids.shapes(), None) is not None

    @property
    def has_obstacles(self) -> bool:
        """Whether any plant or shape could hide an animal."""
        return not self.is_flat and len(self.habitat.solids) > 0

    def floor(self, places: np.ndarray, subject: np.ndarray) -> np.ndarray:
        """The heights that a camera must stay above. Water counts, unless its subject is under it too."""
        if subject[2] < self.water_level(subject):
            terrain = self.habitat.terrain
            beds = np.full(places.shape[:-1], -np.inf) if terrain is None else terrain.height(places)
            return np.where(np.isnan(beds), -np.inf, beds)
        return (
            self.habitat.water.level(places)
            if self.landscape is None
            else self.landscape.surface_under(places)
        )

    def clearance(self, eye: np.ndarray) -> float:
        """A distance in meters that is less than the eye's from the ground, unless that has cliffs."""
        return (
            np.inf
            if self.landscape is None
            else float(eye[2] - self.landscape.surface_under(eye[None])[0]) / 2
        )

    def sight(self, eyes: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(..., n): whether no solid hides each of (n, 3) points from (..., 3) eyes."""
        return np.isinf(self.free_lengths(eyes[..., None, :], points))

    def water_level(self, position: np.ndarray) -> float:
        """−inf where there is none."""
        place, tiles = position[:2], self.habitat.tiles
        if self.is_flat:
            return -np.inf
        if isinstance(self.landscape, BoundedLandscape):
            place = self.landscape.mirrored(place)
        level = float(self.habitat.water.level(place))
        if tiles is not None and (tile := tiles.tiles.get(tuple(tiles.keys_at(place[None])[0].tolist()))):
            level = max(level, float(tile.water_layer.at(place)))
        return level

    def depth(self, position: np.ndarray) -> float:
        """Meters under water, and less than 0 in the air. For fish alone in open space, all is water."""
        if self.landscape is None and not self.is_flat and not self.habitat.has_water:
            plans = [BODY_PLANS[group.species.body.shape] for group in self._world.groups.values()]
            return _OPEN_WATER_DEPTH_M if plans and all(plan.lives_in_water for plan in plans) else -np.inf
        return self.water_level(position) - float(position[2])

    def kept_in_water(self, eye: np.ndarray, focus: np.ndarray) -> np.ndarray:
        """An eye on a focus under water: under the surface, above the bed, and short of the shore."""
        depth = self.water_level(focus) - focus[2]
        highest, room = focus[2] + depth / 2, _BED_CLEARANCE * depth
        shares = np.linspace(0, 1, _SHORE_STEPS + 1)
        places = focus[:2] + shares[:, None] * (eye - focus)[:2]
        # Where the bed rises past this, or a lake's outline ends, there is no room for the eye.
        excess = np.maximum(self.floor(places, focus) - (highest - room), -depth)
        excess[np.array([self.water_level(place) for place in places]) < highest] = np.inf
        if len(beyond := np.flatnonzero(excess[1:] > 0)):
            step = slice(beyond[0], beyond[0] + 2)
            eye = focus + (eye - focus) * max(np.interp(0, excess[step], shares[step]), shares[1] / 2)
        bed = float(self.floor(eye[None, :2], focus)[0])
        lowest = bed + min(room, _EYE_CLEARANCE * math.dist(eye, focus))
        return np.array([*eye[:2], min(max(eye[2], lowest), highest)])

    def is_under_water(self, position: np.ndarray) -> bool:
        return bool(position[2] < self.water_level(position))

    def enclosure(self, positions: np.ndarray) -> float:
        """The share of the sky that solids hide from (n, 3) positions. Without shapes, it is 0."""
        if self.is_flat or not self.has_shapes:
            return 0.0
        steps = np.arange(_ENCLOSURE_RAYS)
        up = (steps + 0.5) / _ENCLOSURE_RAYS
        level = np.sqrt(1 - up**2) * np.exp(1j * _GOLDEN_ANGLE * steps)
        starts = positions[steps % len(positions)]
        ends = starts + _WIDEST_ROOM_M * np.column_stack([level.real, level.imag, up])
        return float(np.isfinite(self.free_lengths(starts, ends)).mean())

    def free_lengths(self, starts: np.ndarray, ends: np.ndarray, radius: float = 0.0) -> np.ndarray:
        """Meters from (..., 3) starts toward ends until a solid is met, or infinity."""
        starts, ends = (
            each.clip(-MAX_COORDINATE_M, MAX_COORDINATE_M) for each in np.broadcast_arrays(starts, ends)
        )
        contacts = self.habitat.sweep(starts.reshape(-1, 3), ends.reshape(-1, 3), radius)
        return contacts.distance.reshape(starts.shape[:-1])
