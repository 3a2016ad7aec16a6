"""The hard test behind steering: a move is swept against every surface, and ends short of the first."""

import numpy as np

from teem.engine.compiler import inline, shared
from teem.engine.geometry import Hit, earlier
from teem.engine.rules import Rule, Task
from teem.engine.table import Table
from teem.engine.vectors import Vec, dot, f32, get, length, level, narrow, put, unit, widen
from teem.habitat.ground import ground_height, may_touch_ground, sweep_ground
from teem.habitat.space import Space, is_inside, sweep_walls, wrapped
from teem.locomotion.animals import POSTURE_WIDTH, Animals, heading

_MOST_SLIDES = 4
# A slide leans away from the surface by this share of its length, so that rounding can't catch it.
_SLIDE_LIFT = 1e-3
# A surface whose normal is more level than this is a wall, which turns an animal as well as stopping it.
_WALL_NORMAL_Z = 0.7


def containment_task(table: Table, animals: Animals, space: Space, radius: float) -> Task:
    return _contain.bind(animals, space, table["size"], table["contacts"], f32(radius))


@inline
def _first_hit(space: Space, start: Vec, move: Vec, radius: float) -> Hit:
    hit = sweep_walls(space.box, start, move, radius)
    return earlier(hit, sweep_ground(space.ground, start, move, radius)) if space.ground.exists else hit


@inline
def _along(way: Vec, normal: Vec) -> Vec:
    return way - normal * min(dot(way, normal), 0.0)


@inline
def _glance_off(row: int, animals: Animals, normal: Vec) -> None:
    velocity = _along(widen(get(animals.velocity, row)), normal)
    forward, outward = widen(heading(animals, row)), unit(level(normal))
    if abs(normal.z) < _WALL_NORMAL_Z and dot(forward, outward) < 0:
        forward = unit(forward - outward * (2 * dot(forward, outward)))
        animals.posture[POSTURE_WIDTH * row] = forward.x
        animals.posture[POSTURE_WIDTH * row + 1] = forward.y
    put(animals.velocity, row, velocity)


@shared
def _free_move(row: int, animals: Animals, space: Space, radius: float, contacts: np.ndarray) -> Vec:
    """The wanted move, bent along what it meets. It stays one straight line, all of which is tested."""
    start, move = get(animals.position, row), widen(get(animals.move, row))
    for slide in range(_MOST_SLIDES):
        hit = _first_hit(space, start, move, radius)
        if hit.share > 1:
            return move
        if slide == 0:
            contacts[row] += 1
        _glance_off(row, animals, hit.normal)
        if slide == _MOST_SLIDES - 1:
            return move * hit.share
        rest = move * (1 - hit.share)
        move = move * hit.share + _along(rest, hit.normal) + hit.normal * (_SLIDE_LIFT * length(move))
    return move


@Rule
def _contain(
    row: int, animals: Animals, space: Space, size: np.ndarray, contacts: np.ndarray, radius: float
) -> None:
    start, wanted = get(animals.position, row), get(animals.move, row)
    move = widen(wanted)
    radius *= size[row]
    height = f32(start.z) - animals.ground[row]
    if may_touch_ground(space.ground, height, wanted, radius) or not is_inside(
        space.box, start + move, radius
    ):
        move = _free_move(row, animals, space, np.float64(radius), contacts)
        put(animals.move, row, narrow(move))
    end = start + move
    if space.box.period.x != np.inf:
        inside = wrapped(space.box, end)
        if space.ground.exists and inside != end:
            # The ground at the far edge may be higher.
            clear = ground_height(space.ground, inside.x, inside.y) + radius * (1 + space.ground.max_slope)
            inside = Vec(inside.x, inside.y, max(inside.z, clear))
        end = inside
    put(animals.position, row, end)
    animals.ground[row] = ground_height(space.ground, end.x, end.y)
