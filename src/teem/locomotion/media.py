"""What animals move through. Those in one medium share its flow, and see, dodge and hunt each other."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from teem.habitat.bounds import Bounds
from teem.habitat.ground import has_surface
from teem.habitat.level import Level, level_of
from teem.habitat.shapes.mesh import Mesh
from teem.habitat.space import Space, above_water
from teem.habitat.state import HabitatState

# Meshes are a level if they have a floor under this share of the default bounds, or of those that are given.
_LEVEL_SHARES = 0.1, 0.3


class Region(NamedTuple):
    """The part of a world that a medium fills."""

    space: Space
    level: Level | None = None
    """The floors of a level of meshes that has no terrain."""


@dataclass(frozen=True)
class Medium:
    """It has no state, so any two of one class are equal."""

    moving: ClassVar[str]
    """The word for moving through it, for messages."""
    flow: ClassVar[str]
    """The world's setting that says how it flows."""
    fright_lift: ClassVar[float] = 0.0
    """How steeply startled animals climb as they scatter."""
    has_perchers: ClassVar[bool] = False
    """Whether the routines that perch are meant for animals in it."""

    def region(self, habitat: HabitatState, space: Space, bounds: Bounds | None, is_given: bool) -> Region:
        """`is_given` says whether the user gave the bounds."""
        raise NotImplementedError

    def fault_at(self, height: float, surface: float) -> str | None:
        """Why nobody can be at this height where the water has this surface, or None if they can."""
        raise NotImplementedError

    def is_clear(self, habitat: HabitatState, places: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Whether each of some places in 3D is in it, and above the ground by its margin."""
        raise NotImplementedError


class Air(Medium):
    moving = "flying"
    flow = "wind"
    fright_lift = 0.3
    has_perchers = True

    def region(self, habitat: HabitatState, space: Space, bounds: Bounds | None, is_given: bool) -> Region:
        if space.is_side_view:
            return Region(above_water(space, habitat))
        has_meshes = any(isinstance(shape, Mesh) for shape in habitat.land.shapes)
        if bounds is None or space.is_flat or has_surface(space.ground) or not has_meshes:
            return Region(space)
        level = level_of(HabitatState(habitat.land).solids.bvh, np.array([bounds.min[:2], bounds.max[:2]]))
        if level is None or level.share < _LEVEL_SHARES[is_given]:
            return Region(space)
        return Region(space._replace(underside=float(level.heights.values.max())), level)

    def fault_at(self, height: float, surface: float) -> str | None:
        return "under water" if height < surface else None

    def is_clear(self, habitat: HabitatState, places: np.ndarray, margins: np.ndarray) -> np.ndarray:
        return ~(places[:, 2] < habitat.surface(places) + margins)
