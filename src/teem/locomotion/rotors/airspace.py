"""The air that helicopters hold: what is left of each one's route, which no other's may come near."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import inline, native
from teem.engine.runtime.table import Table
from teem.engine.spatial.geometry import nearest_on_segment
from teem.engine.vectors import Vec, cross, get, length, level
from teem.locomotion.rotors.rules import CIRCLE, CLIMB, CRUISE, DESCEND, HOVER

# Over a pad, the ball that holds a helicopter is this many radii up, where it is clear of the pad itself.
OVER_A_PAD = 1.1
# One that leaves its circle stops this many of the circle's radii out, at the most.
RING_ROOM = 1.15
# Added to a distance for the corners that are cut, as a share of a radius.
_CUT_CORNERS = 0.3


class Leg(NamedTuple):
    """A straight part of a route. It is level or upright, and is widened all around by its ring."""

    start: Vec
    end: Vec
    ring: float


Legs = tuple[Leg, Leg, Leg]


class _Routes(NamedTuple):
    id: np.ndarray
    state: np.ndarray
    position: np.ndarray
    aim: np.ndarray
    corner: np.ndarray
    ring: np.ndarray
    berth: np.ndarray
    rotor_radius: np.ndarray


@native
def admits(table: Table, route: Legs, owner: int, radius: float, gap: float) -> bool:
    """Whether a route keeps a span and the `gap` from a table's flying helicopters, and a span from the rest.

    One that is too near already may go anywhere that is no nearer.
    """
    routes, start = columns_as(_Routes, table), Leg(route[0].start, route[0].start, 0.0)
    for row in range(len(table) if len(routes.berth) else 0):
        for theirs in _held(routes, row):
            needed = min(_needed(routes, row, radius, gap), _gap(start, theirs) - 0.01 * radius)
            for ours in route:
                if routes.id[row] != owner and _gap(ours, theirs) < max(needed, 1e-9):
                    return False
    return True


@native
def has_room(table: Table, place: Vec, radius: float, gap: float) -> bool:
    """Whether a newcomer may start there."""
    routes = columns_as(_Routes, table)
    for row in range(len(table) if len(routes.berth) else 0):
        for theirs in _held(routes, row):
            if _gap(Leg(place, place, 0.0), theirs) < _needed(routes, row, radius, gap):
                return False
    return True


@inline
def spacing(radius: float, gap: float) -> float:
    return (2 + _CUT_CORNERS) * radius + gap


@inline
def _is_flying(stage: int) -> bool:
    return stage in (HOVER, CLIMB, CRUISE, DESCEND, CIRCLE)


@inline
def _needed(routes: _Routes, row: int, radius: float, gap: float) -> float:
    return spacing(max(routes.rotor_radius[row], radius), gap * _is_flying(routes.state[row]))


@inline
def _held(routes: _Routes, row: int) -> Legs:
    stage, here, ring = routes.state[row], get(routes.position, row), routes.ring[row]
    aim = get(routes.aim, row) if _is_flying(stage) and stage != CIRCLE else here
    is_bound, circles = stage in (CLIMB, CRUISE) and ring == 0, _is_flying(stage) and ring > 0
    corner = get(routes.corner, row) if is_bound or circles else aim
    last = Leg(corner, get(routes.berth, row) if is_bound else corner, 0.0)
    return Leg(here, aim, 0.0), Leg(corner if circles else aim, corner, RING_ROOM * ring * circles), last


@native
def _gap(ours: Leg, theirs: Leg) -> float:
    """The least distance between two legs."""
    a, b, c, d = level(ours.start), level(ours.end), level(theirs.start), level(theirs.end)
    across = min(_to_line(a, c, d), _to_line(b, c, d), _to_line(c, a, b), _to_line(d, a, b))
    across = 0.0 if _parts(a, b, c, d) and _parts(c, d, a, b) else across
    above = min(ours.start.z, ours.end.z) - max(theirs.start.z, theirs.end.z)
    below = min(theirs.start.z, theirs.end.z) - max(ours.start.z, ours.end.z)
    return length(Vec(max(across - ours.ring - theirs.ring, 0.0), max(above, below, 0.0), 0.0))


@inline
def _to_line(point: Vec, start: Vec, end: Vec) -> float:
    return length(nearest_on_segment(point, start, end) - point)


@inline
def _parts(start: Vec, end: Vec, first: Vec, second: Vec) -> bool:
    """Whether two points lie on different sides of a line on the map."""
    return cross(end - start, first - start).z * cross(end - start, second - start).z < 0
