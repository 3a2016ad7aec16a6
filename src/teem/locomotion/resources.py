"""Facts about a species in a group, which the `bind` of a way of moving, behavior or routine can ask for."""

from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.kinds import I64s, Of
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.table import Table
from teem.habitat.space import Space
from teem.locomotion.animals import Animals
from teem.locomotion.flight import Flight
from teem.locomotion.wish import Wishes

SolidTree = Annotated[np.ndarray, Of(np.int64), "solids"]
"""The hierarchy of solids, as the queries in `engine.spatial` take it. It may be empty."""


class BodySize(NamedTuple):
    """Of an animal of the usual size, in meters. They include the species' `scale` already."""

    scale: float
    radius: float
    """Of the ball that holds the body with its wings spread."""
    length: float
    foot_depth: float
    """How far below its center its feet are at rest."""
    hanging_depth: float
    """How far below a ceiling its center hangs, or 0 for a body that doesn't hang."""
    side_stride: float
    """How far it goes in a loop of stepping sideways, or 0 for a body with no clips for that."""


class Timing(NamedTuple):
    dt: float
    """The seconds between these animals' steps. Far from the observer, a step is several ticks."""
    tick: I64s
    """The world's tick, as an array of one number."""
    tick_s: float
    """The length of the world's tick."""

    def ticks_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))


class Mover(Struct):
    """What the rules of every way of moving are bound to."""

    table: Table
    animals: Animals
    wishes: Wishes
    """What the behaviors have asked for in this tick."""
    flight: Flight
    size: BodySize
    timing: Timing
    space: Space
