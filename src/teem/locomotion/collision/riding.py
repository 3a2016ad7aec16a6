"""Going along with a perch that moves.

One that sits moves exactly as its perch does. One on its way there takes up the perch's motion by degrees,
and wholly for the last stretch, so it lands as if on something that stood still.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.spatial.bvh_queries import flagged, sweep
from teem.engine.spatial.geometry import ORIGIN, earlier
from teem.engine.vectors import dot, get, length, limited, put, ramp, widen
from teem.habitat.ground import surface_height
from teem.habitat.solid_flags import MOVING
from teem.habitat.space import Space, sweep_open_space, wrapped
from teem.locomotion.animals import Animals, has_sat, has_target
from teem.locomotion.collision.hull import Hull, radius_of

RIDE = Column("ride", np.float32, (3,))
"""The velocity that it has from its perch, on top of its own."""

# It takes up a perch's velocity, or loses the last one's, in about this time.
_YIELDING_S = 0.5
# It moves wholly with its perch within this many of its radii, and begins to within twice that.
_CLOSE_RADII = 6.0
_STILL_M_PER_S = 1e-3


class Riders(NamedTuple):
    ride: np.ndarray
    stands: np.ndarray
    """For each state, whether an animal in it is on its feet."""
    shifts: np.ndarray
    """How far each one's perch has moved in this tick. The rule leaves here how far the animal has."""
    is_thrown: np.ndarray
    """The rule sets this for an animal that sits and can't follow its perch."""


@Rule
def ride_along(row: int, animals: Animals, space: Space, bvh: np.ndarray, hull: Hull, riders: Riders) -> None:
    shift, before, dt = get(riders.shifts, row), widen(get(riders.ride, row)), np.float64(hull.dt)
    if dot(shift, shift) + dot(before, before) == 0:
        return
    position, is_standing = get(animals.position, row), riders.stands[animals.state[row]]
    velocity = limited(shift * (1 / dt), np.float64(hull.max_speed))
    move = shift
    if not is_standing:
        # A perch that is faster than it can fly has jumped, or can't be caught.
        wanted = shift * (1 / dt) if length(shift) <= hull.max_speed * dt else ORIGIN
        ease, close = np.float64(dt / (_YIELDING_S + dt)), _CLOSE_RADII * hull.radius * hull.size[row]
        if length(get(animals.velocity, row)) == 0 and animals.is_tucked[row]:
            ease = np.float64(0)  # it is still crouching on the perch that it leaves
        if has_target(animals, row):
            to_go = length(get(animals.target, row) - shift - position)
            if to_go < length(get(animals.seat, row) - position) or not animals.is_tucked[row]:
                ease = max(ease, np.float64(ramp(2 * close - to_go, 0.0, close) ** 2))
        velocity = before + (wanted - before) * ease
        velocity = velocity if length(velocity) + length(wanted) > _STILL_M_PER_S else wanted
        move = velocity * dt
    radius = np.float64(radius_of(hull, animals, row))
    # Solids that move meet it in their own frames, which comes next.
    hit = earlier(
        sweep_open_space(space, position, move, radius), sweep(bvh, position, move, radius, flagged(MOVING))
    )
    end = position + move
    if hit.share <= 1 or wrapped(space.box, end) != end:
        riders.is_thrown[row], velocity, move, end = is_standing, ORIGIN, ORIGIN, position
    put(riders.ride, row, velocity)
    put(riders.shifts, row, move)
    put(animals.position, row, end)
    animals.ground[row] = surface_height(space.ground, end.x, end.y)
    if has_sat(animals, row):
        put(animals.seat, row, get(animals.seat, row) + move)
