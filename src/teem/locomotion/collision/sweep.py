"""The collision sweep: each move is swept against every surface, and ends short of the first."""

import numpy as np

from teem.engine.native.kinds import U8s
from teem.engine.native.marks import inline, native, shared
from teem.engine.random import random_vec, stream
from teem.engine.runtime.rules import Pass, Rule, WideRule
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.spatial.geometry import ORIGIN, Hit, earlier
from teem.engine.vectors import (
    INFINITY,
    ONE,
    UP,
    ZERO,
    Vec,
    dot,
    f32,
    get,
    length,
    level,
    narrow,
    put,
    unit,
    widen,
)
from teem.habitat.ground import (
    AIR,
    NO_GROUND,
    Ground,
    grid_height,
    has_surface,
    is_tiled,
    levels,
    may_touch_surface,
    open_water,
    prefetch_levels,
    sweep_tile_edges,
    sweep_water,
    water_column,
)
from teem.habitat.level import is_underneath
from teem.habitat.space import Space, is_inside, sweep_open_space, wrapped
from teem.locomotion.animals import NO_STATE, Animals, face, has_target, heading, is_resting, left_of
from teem.locomotion.collision.escape import is_clear_of_solids, leave_solid, squeeze_out_if_stuck
from teem.locomotion.collision.hull import Hull, radius_of
from teem.locomotion.collision.nearby import Nearby, is_among_solids, measure_clearance
from teem.locomotion.resources import Mover

_MOST_SLIDES = 4
_FEWEST_TO_PREFETCH = 2**16
# A slide leans away from the surface by this share of its length, so that rounding can't catch it.
_SLIDE_LIFT = 1e-3
# A surface whose normal is more level than this is a wall, which turns an animal as well as stopping it.
_WALL_NORMAL_Z = 0.7
# Clearance that has run out is measured to this many times what the move needs.
_MEASURING_REACH = 8
# A wedged animal swings round by the angle of this tangent at each tick, until it faces the way out.
_UNWEDGING_TURN = f32(0.4)
_TURNING_KEY = stream(0, "turn back")


@native
def add_containment(tasks: Pass, mover: Mover, nearby: Nearby, hull: Hull) -> None:
    animals, space, ground = mover.animals, mover.space, mover.space.ground
    is_plain = ground.medium == AIR and not is_tiled(ground) and space.box.period.x == np.inf
    is_open = is_plain and not (is_among_solids(nearby) or animals.rest != NO_STATE or len(animals.is_tucked))
    has_moved = mover.heap.zeros(len(animals.ids) * is_open, np.uint8)
    if is_open:
        tasks.add(_move_if_clear.bind(animals, space, hull, has_moved))
        tasks.add(_find_ground.bind(animals, space, hull, has_moved))
    else:
        add_prefetching(tasks, mover)
    add_sweep(tasks, mover, nearby, hull, has_moved)


@native
def add_prefetching(tasks: Pass, mover: Mover) -> None:
    """Scattered animals miss the cache on the ground. In a long rule, each would wait for that in turn."""
    ground = mover.space.ground
    if mover.table.device is None and len(ground.grid.values) >= _FEWEST_TO_PREFETCH and not is_tiled(ground):
        tasks.add(_prefetch_ground.bind(mover.animals.position, ground))


@Rule
def _prefetch_ground(
    row: int,
    positions: np.ndarray,
    ground: Ground,
) -> None:
    prefetch_levels(ground, get(positions, row).x, get(positions, row).y)


@native
def add_sweep(tasks: Pass, mover: Mover, nearby: Nearby, hull: Hull, has_moved: U8s) -> None:
    """Make the moves of all but those that `has_moved` marks. It may be empty."""
    tasks.add(_contain.bind(mover.animals, mover.space, nearby, hull, has_moved))


@inline
def _first_hit(space: Space, nearby: Nearby, start: Vec, move: Vec, radius: float) -> Hit:
    hit = sweep_open_space(space, start, move, radius)
    if is_among_solids(nearby):
        hit = earlier(hit, sweep(nearby.bvh, start, move, radius, NO_PART))
    return hit


@inline
def _along(way: Vec, normal: Vec) -> Vec:
    return way - normal * min(dot(way, normal), 0.0)


@inline
def _glance_off(row: int, animals: Animals, normal: Vec) -> None:
    forward, outward = widen(heading(animals, row)), unit(level(normal))
    if abs(normal.z) < _WALL_NORMAL_Z and dot(forward, outward) < 0:
        face(animals, row, unit(forward - outward * (2 * dot(forward, outward))))
    put(animals.velocity, row, _along(widen(get(animals.velocity, row)), normal))


@shared
def _free_move(row: int, animals: Animals, space: Space, nearby: Nearby, radius: float, hull: Hull) -> Vec:
    """The wanted move, bent along what it meets. It stays one straight line, all of which is tested."""
    start, move = get(animals.position, row), widen(get(animals.move, row))
    for slide in range(_MOST_SLIDES):
        hit = _first_hit(space, nearby, start, move, radius)
        if hit.share > 1:
            return move
        if slide == 0:
            hull.contacts[row] += 1
        normal = unit(level(hit.normal)) if space.is_flat else hit.normal
        _glance_off(row, animals, normal)
        if slide == _MOST_SLIDES - 1:
            forward = heading(animals, row)
            face(animals, row, unit(forward + left_of(forward) * _UNWEDGING_TURN))
            return move * hit.share
        rest = move * (1 - hit.share)
        move = move * hit.share + _along(rest, normal) + normal * (_SLIDE_LIFT * length(move))
    return ORIGIN


@inline
def _may_touch(row: int, animals: Animals, space: Space, nearby: Nearby, radius: float) -> bool:
    start, wanted = get(animals.position, row), get(animals.move, row)
    if is_among_solids(nearby):
        needed = length(wanted) + radius
        if nearby.clearance[row] <= needed:
            measure_clearance(animals, nearby, row, needed * _MEASURING_REACH)
        if nearby.clearance[row] <= needed:
            return True
    if (
        is_tiled(space.ground)
        and sweep_tile_edges(space.ground, start, widen(wanted), np.float64(radius)).share <= 1
    ):
        return True
    is_swimming = space.ground.medium != AIR and has_surface(space.ground)
    if is_swimming and sweep_water(space.ground, start, widen(wanted), np.float64(radius)).share <= 1:
        return True
    height = f32(start.z) - animals.ground[row]
    return may_touch_surface(space.ground, height, wanted, radius) or not is_inside(
        space.box, start + wanted, radius
    )


@inline
def _over_lake(end: Vec, water: float, radius: float) -> Vec:
    """Lift a body over a lake that stands above the ground around it, and was entered from the side."""
    return Vec(end.x, end.y, np.float64(water + radius))


@inline
def _turn_back(row: int, animals: Animals) -> None:
    """Turn about before a level's underside, or an edge that wraps to where it is dry or solid."""
    forward, velocity = heading(animals, row), get(animals.velocity, row)
    # Straight back may be barred too, and a wall's mirroring would undo any fixed slant.
    slant = random_vec(_TURNING_KEY, animals.ids[row], animals.tick[0]).x
    back = unit(forward + left_of(forward) * slant) * -ONE
    face(animals, row, back)
    put(animals.velocity, row, back * length(level(velocity)) - UP * velocity.z)
    put(animals.move, row, ORIGIN)


@inline
def _arrive(row: int, animals: Animals, space: Space, nearby: Nearby, move: Vec, radius: float) -> None:
    unwrapped = end = get(animals.position, row) + move
    if space.box.period.x != np.inf:
        end = wrapped(space.box, end)
    height, water = levels(space.ground, end.x, end.y)
    # The ground at the far edge may be higher, and sloping.
    lowest = height + radius * (1 + space.ground.steepest[0])
    if space.ground.medium != AIR:
        if end != unwrapped and not lowest < end.z < water_column(space.ground, end.x, end.y)[1]:
            _turn_back(row, animals)
            return
        water = NO_GROUND
    elif space.ground.exists and end != unwrapped:
        end = Vec(end.x, end.y, max(end.z, lowest))
    if end.z < water:
        end = _over_lake(end, water, radius)
    if is_among_solids(nearby):
        if end != unwrapped and not is_clear_of_solids(nearby.bvh, end, np.float64(radius)):
            _turn_back(row, animals)
            return
        start = get(animals.position, row)
        # A way to a perch may pass under a beam or an eave that juts out over the void.
        is_on_a_trip = animals.rest != NO_STATE and has_target(animals, row)
        if (
            end.z < space.underside
            and not is_on_a_trip
            and is_underneath(nearby.bvh, end)
            and not is_underneath(nearby.bvh, start)
        ):
            _turn_back(row, animals)
            return
        nearby.gap[row] += dot(narrow(move), get(nearby.away, row))
        nearby.clearance[row] = nearby.clearance[row] - length(narrow(move)) if end == unwrapped else ZERO
    put(animals.position, row, end)
    animals.ground[row] = max(height, water)


@WideRule
def _move_if_clear(row: int, animals: Animals, space: Space, hull: Hull, has_moved: np.ndarray) -> None:
    """Make the move in the usual case, in open air over one terrain. The rest is left to `_contain`."""
    start, move, radius = get(animals.position, row), get(animals.move, row), hull.radius * hull.size[row]
    end, below = start + move, animals.ground[row]
    is_clear = (length(move) < INFINITY) & is_inside(space.box, end, radius)
    is_clear &= not may_touch_surface(space.ground, f32(start.z) - below, move, radius)
    put(animals.position, row, end if is_clear else start)
    has_moved[row] = is_clear


@WideRule
def _find_ground(row: int, animals: Animals, space: Space, hull: Hull, has_moved: np.ndarray) -> None:
    end, before = get(animals.position, row), animals.ground[row]
    height, water = grid_height(space.ground.grid, end.x, end.y), open_water(space.ground, end.x, end.y)
    animals.ground[row] = max(height, water) if has_moved[row] else before
    if has_moved[row] & (end.z < water):
        put(animals.position, row, _over_lake(end, water, hull.radius * hull.size[row]))


@Rule
def _contain(
    row: int, animals: Animals, space: Space, nearby: Nearby, hull: Hull, has_moved: np.ndarray
) -> None:
    if len(has_moved) and has_moved[row]:
        return
    radius, move = radius_of(hull, animals, row), widen(get(animals.move, row))
    if not length(move) < np.inf:
        # No setting should lead here, but what follows reads memory by position.
        move = ORIGIN
        put(animals.move, row, move)
        put(animals.velocity, row, move)
    is_leaving = False
    if is_among_solids(nearby):
        is_leaving = nearby.is_trapped[row] != 0 and leave_solid(row, animals, space, nearby, radius, hull)
    if is_leaving:
        move = widen(get(animals.move, row))
    elif is_resting(animals, row):
        return
    elif _may_touch(row, animals, space, nearby, radius):
        move = _free_move(row, animals, space, nearby, np.float64(radius), hull)
        put(animals.move, row, narrow(move))
        if is_among_solids(nearby):
            squeeze_out_if_stuck(row, animals, space, nearby, move, radius, hull)
    if is_among_solids(nearby):
        put(nearby.headway, row, get(nearby.headway, row) * max(1 - hull.dt, ZERO) + narrow(move))
    _arrive(row, animals, space, nearby, move, radius)
