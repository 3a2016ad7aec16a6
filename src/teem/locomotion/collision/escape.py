"""Getting out of a solid that has landed on an animal, and out of a cranny."""

import itertools

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.random import random_vec, stream
from teem.engine.spatial.bvh_queries import ENCLOSING_PARTS, NO_PART, is_enclosed, nearest_surface, sweep
from teem.engine.spatial.geometry import ORIGIN, earlier
from teem.engine.vectors import NOTHING, Vec, clamp, get, length, level, limited, put, unit, widen
from teem.habitat.ground import AIR, has_surface, surface_height
from teem.habitat.space import Space, is_inside, sweep_open_space, wrapped
from teem.locomotion.animals import Animals, distance_to_go, face, is_due
from teem.locomotion.collision.hull import Hull
from teem.locomotion.collision.nearby import Nearby

# A body this little inside a surface is merely touching it.
TOUCHING_M = 1e-3
# Exits are tried at distances that grow by this factor, starting from the body's radius.
_EXIT_GROWTH = 1.5
_EXIT_DISTANCES = 22
_EXIT_ROOM, _EXIT_LEAN = 1.3, 0.1
_EXIT_DIRECTIONS = np.array(
    [way for way in itertools.product((0.0, 1.0, -1.0), repeat=3) if sum(map(abs, way)) in (1, 3)]
).ravel()
# An animal with no way out looks for one again after this many ticks.
_RETRY_TICKS = 30
_WALLED_IN, _SQUEEZING = 2, 3
# One that makes less headway than this, in radii, tries so many directions for this far.
_STUCK_HEADWAY, _SQUEEZE_TRIES, _SQUEEZE_REACH = 2.5, 64, 12.0
# For a slow swimmer that is its cruising speed, so it must also be below this share of the top speed.
_STUCK_SPEED = 0.1
# A shore is met only where a way ends on it, so a swimmer halves such a way, up to this many times.
_HALVINGS = 3
_SQUEEZE_SPEED = 0.25  # of the top speed, but no less than a radius a second
_SQUEEZE_KEY = stream(0, "squeeze")


@inline
def is_clear_of_solids(bvh: np.ndarray, point: Vec, radius: float) -> bool:
    return nearest_surface(bvh, point, radius).measure >= radius and not is_enclosed(bvh, point)


@inline
def _exit_direction(index: int, nearest: Vec) -> Vec:
    """A direction to try: out from the nearest surface and in, then fixed ways, and last along it."""
    fixed, sign = len(_EXIT_DIRECTIONS) // 3, 1.0 - 2.0 * (index % 2)
    if index < 2:
        return nearest * sign
    if index < 2 + fixed:
        return get(_EXIT_DIRECTIONS, index - 2)
    return Vec(-nearest.y, nearest.x, 0.0) * sign + nearest * _EXIT_LEAN


@shared
def _find_exit(space: Space, bvh: np.ndarray, position: Vec, radius: float, step: float) -> Vec:
    """The shortest way to a free spot that crosses nothing but the solids that it starts in."""
    nearest, distance = nearest_surface(bvh, position, radius * _EXIT_GROWTH**_EXIT_DISTANCES).normal, radius
    for _ in range(_EXIT_DISTANCES):
        for index in range(len(_EXIT_DIRECTIONS) // 3 + 4):
            direction = _exit_direction(index, nearest)
            way = unit(level(direction) if space.is_flat else direction) * distance
            end = position + way
            is_open = is_inside(space.box, end, radius) and not (
                has_surface(space.ground) and end.z < surface_height(space.ground, end.x, end.y) + radius
            )
            if (
                is_open
                and wrapped(space.box, end) == end
                and is_clear_of_solids(bvh, end, radius * _EXIT_ROOM)
            ):
                hit = earlier(
                    sweep_open_space(space, position, way, radius),
                    sweep(bvh, position, way, radius, ENCLOSING_PARTS),
                )
                # A way may end in water and yet begin with a step ashore.
                if hit.share > 1 and sweep_open_space(space, position, limited(way, step), radius).share > 1:
                    return way
        distance *= _EXIT_GROWTH
    return ORIGIN


@shared
def leave_solid(row: int, animals: Animals, space: Space, nearby: Nearby, radius: float, hull: Hull) -> bool:
    """Set the move of a trapped animal along its exit, or return False once it is free."""
    position, way, radius = get(animals.position, row), widen(get(nearby.exit, row)), np.float64(radius)
    step = np.float64(hull.max_speed * hull.dt)
    is_squeezing = nearby.is_trapped[row] == _SQUEEZING and length(way) >= TOUCHING_M
    if not is_squeezing and is_clear_of_solids(nearby.bvh, position, radius - TOUCHING_M):
        nearby.is_trapped[row] = 0
        put(nearby.exit, row, NOTHING)
        return False
    if length(way) < TOUCHING_M and (
        nearby.is_trapped[row] != _WALLED_IN or is_due(animals, row, _RETRY_TICKS)
    ):
        way = _find_exit(space, nearby.bvh, position, radius, step)
        nearby.is_trapped[row] = 1 if length(way) > 0 else _WALLED_IN
    move = limited(way, clamp(radius * hull.dt, step * _SQUEEZE_SPEED, step) if is_squeezing else step)
    hit = earlier(
        sweep_open_space(space, position, move, radius),
        sweep(nearby.bvh, position, move, radius, ENCLOSING_PARTS),
    )
    put(nearby.exit, row, way - move if hit.share > 1 else ORIGIN)
    move = move * min(hit.share, 1.0)
    put(animals.move, row, move)
    put(animals.velocity, row, move * (1 / hull.dt))
    if length(level(move)) > TOUCHING_M:
        face(animals, row, unit(level(move)))
    nearby.clearance[row] = 0
    return True


@shared
def squeeze_out_if_stuck(
    row: int, animals: Animals, space: Space, nearby: Nearby, move: Vec, radius: float, hull: Hull
) -> None:
    """In a cranny too tight to fly in, it takes the longest straight way from the next tick on."""
    reach = np.float64(radius) * _SQUEEZE_REACH
    has_gone_in = distance_to_go(animals, row) < reach or (
        len(animals.is_tucked) > 0 and animals.is_tucked[row]
    )
    if (
        length(get(nearby.headway, row)) > min(radius * _STUCK_HEADWAY, hull.max_speed * _STUCK_SPEED)
        or has_gone_in
    ):
        return
    position, best = get(animals.position, row) + move, ORIGIN
    for attempt in range(_SQUEEZE_TRIES):
        way = widen(random_vec(_SQUEEZE_KEY, animals.ids[row], animals.tick[0] * _SQUEEZE_TRIES + attempt))
        way = unit(level(way) if space.is_flat else way) * reach
        for _ in range(_HALVINGS if space.ground.medium != AIR else 0):
            if sweep_open_space(space, position, way, np.float64(radius)).share == 0:
                way = way * 0.5
        hit = earlier(
            sweep_open_space(space, position, way, np.float64(radius)),
            sweep(nearby.bvh, position, way, radius, NO_PART),
        )
        if min(hit.share, 1.0) * length(way) > length(best):
            best = way * min(hit.share, 1.0)
    put(nearby.exit, row, best * 0.9)
    nearby.is_trapped[row] = _SQUEEZING
