"""Solids that are new or have moved. One that moves or turns shoves animals out of its way."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import inline, native, shared
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh import LINK_INTS, SERIAL
from teem.engine.spatial.bvh_queries import Frame, frame_at, sweep, sweep_part, to_local, to_world
from teem.engine.spatial.geometry import ORIGIN, Hit, earlier
from teem.engine.vectors import Vec, dot, get, length, level, put, unit
from teem.habitat.ground import surface_height
from teem.habitat.space import Space, sweep_open_space, wrapped
from teem.locomotion.animals import Animals
from teem.locomotion.collision.escape import TOUCHING_M, is_clear_of_solids
from teem.locomotion.collision.hull import Hull, radius_of
from teem.locomotion.collision.nearby import Nearby

_GAP_M = 1e-3
_MOST_SLIDES = 4
# A walker goes along with a solid that is within this many times its standing height below its center.
_FOOTHOLD = 1.6
# Two surfaces that face each other more squarely than this squared sine leave no way out to the side.
_CRUSHING = 0.02


class Changes(NamedTuple):
    """The solids that are new or have moved in this tick, with a row for each.

    `boxes` and `travels` have one more row, for all of them together.
    """

    links: I64s
    boxes: F64s
    """The low and high corners around each solid as it stands now, flattened."""
    travels: F64s
    """The farthest that any point of each solid has moved in this tick, in m."""
    frames: F64s
    first_frames: I64s
    """Each solid's frames from the last tick to this one, in steps so small that no point's path bends much.

    A solid that is new, or has jumped, has none.
    """


@inline
def _is_beyond(point: Vec, boxes: np.ndarray, index: int, far: float) -> bool:
    """Most are far off along one axis alone, which is quicker to see than their distance."""
    below, above = get(boxes, 2 * index) - point, point - get(boxes, 2 * index + 1)
    return max(below.x, above.x, below.y, above.y, below.z, above.z) > far


@inline
def _box_distance(point: Vec, low: Vec, high: Vec) -> float:
    below, above = low - point, point - high
    return length(Vec(max(below.x, above.x, 0.0), max(below.y, above.y, 0.0), max(below.z, above.z, 0.0)))


@inline
def _in_plane(space: Space, normal: Vec) -> Vec:
    return unit(level(normal)) if space.is_flat else normal


@inline
def _obstacle(space: Space, bvh: np.ndarray, serial: int, start: Vec, move: Vec, radius: float) -> Hit:
    return earlier(sweep_open_space(space, start, move, radius), sweep(bvh, start, move, radius, serial))


@shared
def _shove(
    space: Space,
    bvh: np.ndarray,
    link: np.ndarray,
    before: Frame,
    now: Frame,
    position: Vec,
    ridden: Vec,
    radius: float,
) -> Vec:
    """Seen from the solid, it is the animal that has moved. That move slides along the surface."""
    start = to_local(before, position - ridden - before.origin)
    move = wanted = to_local(now, position - now.origin) - start
    normal = ORIGIN
    for slide in range(_MOST_SLIDES):
        hit = sweep_part(link, start, move, radius)
        if hit.share > 1:
            break
        normal = _in_plane(space, to_world(now, hit.normal))
        depth = _GAP_M - dot(move, hit.normal) * (1 - hit.share)
        move = move + to_local(now, normal) * depth if slide < _MOST_SLIDES - 1 else move * hit.share
    shove = to_world(now, move - wanted)
    if length(normal) == 0:
        return ORIGIN
    shove = level(shove) if space.is_flat else shove
    block = _obstacle(space, bvh, link[SERIAL], position, shove, radius)
    if block.share <= 1:
        # Pressed against something else, it is squeezed out along that.
        wall = _in_plane(space, block.normal)
        along, stopped = normal - wall * dot(normal, wall), shove * block.share
        if dot(along, along) > _CRUSHING:
            shove = stopped + along * (dot(shove - stopped, normal) / dot(along, along))
            shove = shove + wall * (_GAP_M / 2)
            block = _obstacle(space, bvh, link[SERIAL], position, shove, radius)
    shove = shove * min(block.share, 1.0)
    # Only its own move takes it round an edge, so there it leaves the solid as a trapped one does.
    return shove if wrapped(space.box, position + shove) == position + shove else ORIGIN


@shared
def _borne(
    space: Space,
    bvh: np.ndarray,
    link: np.ndarray,
    before: Frame,
    now: Frame,
    position: Vec,
    depth: float,
    radius: float,
) -> tuple[Vec, bool]:
    """The move of a body that goes along with a solid, and whether that is within `depth` below it at all."""
    local = to_local(before, position - before.origin)
    if sweep_part(link, local, to_local(before, space.up * -depth), 0.0).share > 1:
        return ORIGIN, False
    move = to_world(now, local) + now.origin - position
    return move * min(_obstacle(space, bvh, link[SERIAL], position, move, radius).share, 1.0), True


@native
def move_of_a_limp_body(space: Space, bvh: I64s, changes: Changes, start: Vec, radius: float) -> Vec:
    """It goes along with what it lies on, and is shoved by the rest."""
    position = start
    for change in range(len(changes.travels) - 1):
        first, last = changes.first_frames[change], changes.first_frames[change + 1] - 1
        if first < last and not _is_beyond(
            position, changes.boxes, change, 2 * radius + changes.travels[change]
        ):
            before, now = frame_at(changes.frames, first), frame_at(changes.frames, last)
            link = changes.links[change * LINK_INTS :]
            move, is_borne = _borne(space, bvh, link, before, now, position, 2 * radius, radius / 2)
            if not is_borne:
                move = _shove(space, bvh, link, before, now, position, ORIGIN, radius * 0.9)
            position = position + move if wrapped(space.box, position + move) == position + move else position
    return position - start


@Rule
def meet_changes(
    row: int, animals: Animals, space: Space, nearby: Nearby, hull: Hull, changes: Changes, ridden: np.ndarray
) -> None:
    """`ridden` is how far each has gone along with its perch in this tick. It is empty if none has."""
    radius, is_close = np.float64(radius_of(hull, animals, row)), False
    position = start = get(animals.position, row)
    ride = get(ridden, row) if len(ridden) > 0 else ORIGIN
    depth = _FOOTHOLD * np.float64(hull.standing_height * hull.size[row])
    reach, count = max(radius + length(ride), depth), len(changes.travels) - 1
    if _is_beyond(
        position,
        changes.boxes,
        count,
        max(2 * (reach + changes.travels[count]), np.float64(nearby.clearance[row])),
    ):
        return
    for change in range(count):
        far = max(2 * (reach + changes.travels[change]), np.float64(nearby.clearance[row]))
        if _is_beyond(position, changes.boxes, change, far):
            continue
        distance = _box_distance(position, get(changes.boxes, 2 * change), get(changes.boxes, 2 * change + 1))
        first, last = changes.first_frames[change], changes.first_frames[change + 1] - 1
        move, is_borne = ORIGIN, False
        if first < last and depth > 0:
            before, now = frame_at(changes.frames, first), frame_at(changes.frames, last)
            move, is_borne = _borne(
                space, nearby.bvh, changes.links[change * LINK_INTS :], before, now, position, depth, radius
            )
        if is_borne and wrapped(space.box, position + move) == position + move:
            position, distance = position + move, 0.0
        elif first < last and distance < radius + changes.travels[change] + length(ride):
            # A rider follows the solid's own curve, which only its ends show.
            stride, shoved = last - first if length(ride) > 0 else 1, position
            link = changes.links[change * LINK_INTS :]
            for step in range(first, last, stride):
                before, now = frame_at(changes.frames, step), frame_at(changes.frames, step + stride)
                shoved = shoved + _shove(space, nearby.bvh, link, before, now, shoved, ride, radius)
            if last - first > stride and shoved != position:
                # The steps may have taken it round a corner, which would look like a jump through the wall.
                share = _obstacle(space, nearby.bvh, link[SERIAL], position, shoved - position, radius).share
                shoved = shoved if share > 1 else position + (shoved - position) * share
            position = shoved
            distance = 0.0
        nearby.clearance[row] = min(nearby.clearance[row], distance)
        is_close = is_close or bool(distance < radius)
    if position != start:
        put(animals.position, row, position)
        animals.ground[row] = surface_height(space.ground, position.x, position.y)
    if is_close and not is_clear_of_solids(nearby.bvh, position, radius - TOUCHING_M):
        nearby.is_trapped[row] = 1
