"""The rule that moves a body on foot or afloat.

It looks ahead, and then runs over what it has seen to be a clear plane with no further query.
Any other step is fitted to the floor and swept. A leap or a fall is left to the collision sweep.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, U8s
from teem.engine.native.marks import inline, shared
from teem.engine.random import random_vec, stream
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, clamp, cross, dot, get, i64, is_zero, length, put, ramp, unit, widen
from teem.habitat.ground import is_tiled, surface_height
from teem.locomotion.animals import Animals, heading, is_due
from teem.locomotion.collision.nearby import Nearby, is_among_solids
from teem.locomotion.intent import Intent, has_aim
from teem.locomotion.walking.clinging import cling_at
from teem.locomotion.walking.floors import (
    DRY,
    VOID,
    WET,
    Land,
    first_hit,
    flattened,
    floor_below,
    is_seen_from_above,
    up_of,
)
from teem.locomotion.walking.leaps import leap_to
from teem.locomotion.walking.stance import BALL, SAMPLES, Body, Stance, look_ahead, stance_at
from teem.locomotion.wish import Wishes

AIRBORNE, FLYING = VOID, 3
"""The values of the column `footing`, beside `DRY` and `WET`."""

WALKER_COLUMNS = (
    Column("footing", np.uint8),
    Column("travel", np.float32, (3,)),
    Column("normal", np.float32, (3,)),
    Column("side", np.float32, fill=1),
    Column("plane", np.float32),
    Column("is_on_plane", np.uint8),
    Column("detour", np.float32),
    Column("hand", np.float32),
    Column("air_time", np.float32),
    Column("leap_time", np.float32),
)

_KEY = stream(0, "detour")
_DETOUR_S, _HAND_S = 0.7, 3.0
# It turns from a barrier this long before it, but no more than so many lengths.
_FORESIGHT_S, _MOST_FORESIGHT = 0.15, 1.2
# A full wish counts for this share of its aim.
_WISH_WEIGHT = 0.6
_ALIGNED, _NEARLY_ALIGNED = 1 - 1e-6, 0.995
_CHECKING_S, _LOOKING_S = 0.25, 0.1
# Round a corner, one that clings goes at most this share of its height at a time.
_CORNER_STEP = 0.35
_FASTEST_FALL = 40.0  # m/s


class Walker(NamedTuple):
    footing: U8s
    travel: F32s
    """The direction in which it goes along the floor."""
    normal: F32s
    side: F32s
    """1 if one that goes sideways leads with its left, and otherwise -1."""
    plane: F32s
    """How far it may go straight on with no look."""
    is_on_plane: U8s
    """Whether the floor around its feet is a plane, on which it can turn with no look."""
    detour: F32s
    """For how many seconds it still follows a barrier. The sign tells on which hand."""
    hand: F32s
    """For how many seconds it would still take that hand at the next barrier, with the same sign."""
    air_time: F32s
    leap_time: F32s
    """What is left of a leap, and its whole length, in seconds."""
    size: F32s
    intent: Intent


class Legs(NamedTuple):
    """The settings as the rules use them, in float64, and for a body of size 1."""

    dt: float
    length: float
    height: float
    nose: float
    speed: float
    aim_unit: float
    """The speed in m/s that an aim of length 1 asks for."""
    max_speed: float
    agility: float
    turn: float
    """The greatest turn in a tick, in radians."""
    steepest: float
    climb: float
    hop: float
    gravity: float
    swims: bool
    clings: bool
    goes_sideways: bool


@inline
def body_of(row: int, walker: Walker, land: Land, legs: Legs) -> Body:
    """One that finds itself in water or on a steep place may go on over the like."""
    size, here = np.float64(walker.size[row]), dot(widen(get(walker.normal, row)), up_of(land.space))
    return Body(
        legs.length * size,
        legs.height * size * (not is_seen_from_above(land.space)),
        BALL * legs.height * size,
        legs.nose * size,
        legs.steepest if here > legs.steepest - 0.1 else here - 0.1,
        legs.swims or walker.footing[row] == WET,
    )


@inline
def _ticks(seconds: float, legs: Legs) -> int:
    return max(i64(seconds / legs.dt), 1)


@inline
def leave_floor(
    row: int, animals: Animals, walker: Walker, nearby: Nearby, velocity: Vec, seconds: float
) -> None:
    walker.footing[row], walker.air_time[row], walker.leap_time[row] = AIRBORNE, seconds, seconds
    walker.plane[row] = 0
    put(animals.velocity, row, velocity)
    put(animals.move, row, ORIGIN)
    if is_among_solids(nearby):
        nearby.clearance[row] = 0


@inline
def _take(row: int, animals: Animals, walker: Walker, land: Land, stance: Stance, speed: float) -> None:
    put(animals.move, row, stance.center - get(animals.position, row))
    put(animals.position, row, stance.center)
    put(animals.velocity, row, stance.forward * speed)
    put(walker.travel, row, stance.forward)
    put(walker.normal, row, stance.normal)
    walker.footing[row] = stance.kind
    animals.ground[row] = surface_height(land.space.ground, stance.center.x, stance.center.y)


@shared
def _stepped(land: Land, legs: Legs, body: Body, start: Stance, step: float) -> Stance:
    """A step that is fitted to the floor, and whose straight way is clear."""
    for _ in range(2 if legs.clings else 1):
        end = cling_at(land, body, start, step) if legs.clings else stance_at(land, body, start, step)
        if end.kind != VOID and first_hit(land, start.center, end.center - start.center, body.ball).share > 1:
            return end
        step = min(step, _CORNER_STEP * body.height)
    return Stance(start.center, start.forward, start.normal, VOID)


@shared
def touches_down(row: int, animals: Animals, walker: Walker, land: Land, legs: Legs, reach: float) -> bool:
    """Put it on its feet if a floor is within `reach` below them. It slides off one that is too steep."""
    up, position, velocity = up_of(land.space), get(animals.position, row), widen(get(animals.velocity, row))
    body, speed = body_of(row, walker, land, legs), length(flattened(velocity, up))
    floor = floor_below(land, position, body.height * 1.6 + reach)
    is_wedged = length(widen(get(animals.move, row))) < 0.1 * legs.gravity * legs.dt * legs.dt
    slope = dot(floor.normal, up)
    if floor.kind == VOID or (slope < legs.steepest and not (is_wedged or legs.clings)):
        return False
    way = flattened(widen(get(walker.travel, row)), up)
    way = way if length(way) > 0.1 else flattened(widen(heading(animals, row)), up)
    forward = unit(flattened(way if length(way) > 1e-3 else Vec(1.0, 0.0, 0.0), floor.normal))
    center = floor.point + up * (body.height / max(slope, 0.3))
    share = min(first_hit(land, position, center - position, body.ball).share, 1.0)
    if share < 0.5 and not is_wedged and length(center - position) > 0.3 * body.height:
        return False
    speed = 0.0 if legs.hop > 0 else min(speed, legs.max_speed)
    _take(
        row,
        animals,
        walker,
        land,
        Stance(position + (center - position) * share, forward, floor.normal, floor.kind),
        speed,
    )
    walker.plane[row] = walker.air_time[row] = walker.leap_time[row] = walker.is_on_plane[row] = 0
    return True


@inline
def _fall(row: int, animals: Animals, walker: Walker, land: Land, legs: Legs) -> bool:
    """Returns whether it has landed. Otherwise the collision sweep makes the move."""
    up, velocity, left = land.space.up, widen(get(animals.velocity, row)), np.float64(walker.air_time[row])
    falling = max(-dot(velocity, up), 0.0)
    if (
        left == 0
        and dot(velocity, up) <= 0
        and touches_down(row, animals, walker, land, legs, falling * legs.dt)
    ):
        return True
    dt = min(legs.dt, left) if left > 0 else legs.dt
    pull = up * (legs.gravity * dt * (falling < _FASTEST_FALL))
    walker.air_time[row] = max(left - legs.dt, 0.0)
    put(animals.move, row, (velocity - pull * 0.5) * dt)
    put(animals.velocity, row, velocity - pull)
    return False


@inline
def _along_floor(way: Vec, normal: Vec, up: Vec, legs: Legs) -> Vec:
    """On a slope, a walker keeps the bearing that the way has on the map."""
    if legs.clings:
        return unit(flattened(way, normal))
    way = flattened(way, up)
    return unit(way - up * (dot(way, normal) / max(dot(up, normal), 0.1)))


@inline
def _wanted(
    row: int, animals: Animals, wishes: Wishes, walker: Walker, legs: Legs, here: Stance
) -> tuple[Vec, float]:
    """The direction and the speed that its routine and the behaviors ask for."""
    aim, force, pace = (
        widen(get(walker.intent.aim, row)),
        widen(get(wishes.force, row)),
        np.float64(animals.pace[row]),
    )
    is_aiming, is_free = has_aim(walker.intent, row), walker.detour[row] == 0
    speed = min((length(aim) * legs.aim_unit if is_aiming else legs.speed) * pace, legs.max_speed)
    if is_aiming and speed == 0:
        return here.forward, 0.0
    if is_aiming or not is_free:
        return aim + force * (_WISH_WEIGHT / legs.agility * is_free * length(aim)), speed
    return here.forward + cross(here.normal, here.forward) * (wishes.turn[row] * legs.dt) + force * (
        legs.dt / speed
    ), speed


@inline
def _turned(
    row: int, animals: Animals, walker: Walker, land: Land, legs: Legs, here: Stance, wanted: Vec
) -> Vec:
    forward, ahead = here.forward, dot(here.forward, wanted)
    animals.turn_rate[row] = 0
    if is_zero(wanted) or ahead > _ALIGNED:
        return forward
    walker.plane[row] = 0
    if land.space.is_side_view or (legs.goes_sideways and ahead < 0):
        # It turns about in an instant, or leads with its other side.
        walker.side[row] *= -1 if ahead < 0 else 1
        animals.turn_rate[row] = 1e-6 * (ahead < 0)
        return forward * (-1.0 if ahead < 0 else 1.0)
    left = cross(here.normal, forward)
    angle = clamp(math.atan2(dot(wanted, left), ahead), -legs.turn, legs.turn)
    animals.turn_rate[row] = angle / legs.dt
    return unit(forward * math.cos(angle) + left * math.sin(angle))


@inline
def _make_detour(row: int, animals: Animals, walker: Walker, land: Land, forward: Vec, out: Vec) -> None:
    """Aim along a barrier. Keeping it on one hand leads out of any corner."""
    along, last = cross(up_of(land.space), out), np.float64(walker.hand[row])
    whim = 0.05 * random_vec(_KEY, animals.ids[row], animals.tick[0]).x
    hand = math.copysign(1.0, last if last != 0 else dot(along, forward) + whim)
    way = along * hand
    way = (
        out
        if land.space.is_side_view
        else unit(way + out * (0.6 if dot(way, forward) > _NEARLY_ALIGNED else 0.01))
    )
    put(walker.intent.aim, row, way * max(length(widen(get(walker.intent.aim, row))), 1e-3))
    walker.detour[row], walker.hand[row] = hand * _DETOUR_S, hand * _HAND_S


@shared
def _leaps(
    row: int,
    animals: Animals,
    walker: Walker,
    land: Land,
    nearby: Nearby,
    legs: Legs,
    way: Vec,
    distance: float,
) -> bool:
    body = body_of(row, walker, land, legs)
    leap = leap_to(land, body, get(animals.position, row), way, distance, legs.climb, legs.gravity)
    if leap.seconds > 0:
        put(walker.travel, row, way)
        leave_floor(row, animals, walker, nearby, leap.velocity, leap.seconds)
    return leap.seconds > 0


@shared
def _feel_the_way(
    row: int,
    animals: Animals,
    walker: Walker,
    land: Land,
    nearby: Nearby,
    legs: Legs,
    here: Stance,
    speed: float,
    is_aligned: bool,
) -> None:
    """Take a step over ground that it hasn't seen to be a clear plane."""
    body, up = body_of(row, walker, land, legs), up_of(land.space)
    far, way = SAMPLES * body.half_stance, unit(flattened(here.forward, up))
    step, foresight = min(speed * legs.dt, far), min(speed * _FORESIGHT_S, _MOST_FORESIGHT * body.length)
    plane, free, out = 0.0, math.inf, way * -1.0
    if step > 0 and not legs.clings:
        is_keen = animals.turn_rate[row] == 0 and (
            walker.plane[row] > 0 or is_due(animals, row, _ticks(_LOOKING_S, legs))
        )
        plane, free, barrier = look_ahead(land, body, here, far if is_keen else step)
        out = barrier if free < math.inf else out
    end = _stepped(land, legs, body, here, min(step, free))
    is_barred = step > 0 and (free <= foresight + step or end.kind == VOID)
    if is_barred and is_aligned:
        gap = free if free < math.inf else 0.0
        if legs.climb > 0 and _leaps(
            row, animals, walker, land, nearby, legs, way, gap + body.nose + 0.55 * body.length
        ):
            return
        if legs.clings:
            put(walker.intent.aim, row, here.forward * -max(speed, 1e-3))
            walker.detour[row] = _DETOUR_S
        else:
            _make_detour(row, animals, walker, land, way, out)
    is_plain = end.kind != VOID and dot(end.normal, here.normal) > _ALIGNED - 1e-5
    walker.plane[row] = max(min(plane, free - foresight) - step, 0.0) * is_plain
    walker.is_on_plane[row] = is_plain and (plane > 0 or step == 0)
    if is_among_solids(nearby):
        # A solid that comes nearer than this cuts it short.
        nearby.clearance[row] = walker.plane[row] + body.nose
    _take(
        row,
        animals,
        walker,
        land,
        end if end.kind != VOID else here,
        speed * (end.kind != VOID and free > step),
    )


@inline
def _has_footing(row: int, walker: Walker, land: Land, legs: Legs, here: Stance) -> bool:
    body = body_of(row, walker, land, legs)
    body = Body(body.length, body.height, body.ball, body.nose, -1.0, True)
    now = cling_at(land, body, here, 0.0) if legs.clings else stance_at(land, body, here, 0.0)
    return now.kind != VOID and length(now.center - here.center) <= body.height


@inline
def _is_still_borne(row: int, animals: Animals, walker: Walker, land: Land, legs: Legs, here: Stance) -> bool:
    """A terrain stays. For nearly all others, one ray tells that their floor is still there."""
    height = legs.height * np.float64(walker.size[row])
    if (
        land.space.ground.exists
        and here.center.z - animals.ground[row] < 1.02 * height
        and not is_tiled(land.space.ground)
    ):
        return True
    floor = floor_below(land, here.center, 1.5 * height)
    is_plain = floor.kind == here.kind and dot(here.center - floor.point, here.normal) > 0.5 * height
    return bool(is_plain) or _has_footing(row, walker, land, legs, here)


@inline
def walk_on(
    row: int, animals: Animals, wishes: Wishes, walker: Walker, land: Land, nearby: Nearby, legs: Legs
) -> bool:
    """Returns whether the move is made already."""
    if is_among_solids(nearby):
        # It never counts as stuck in a cranny, which is for fliers.
        put(nearby.headway, row, Vec(1e3, 0.0, 0.0))
        if nearby.is_trapped[row]:
            leave_floor(row, animals, walker, nearby, ORIGIN, 0.0)
            return False
    if walker.footing[row] not in (DRY, WET):
        return _fall(row, animals, walker, land, legs)
    here = Stance(
        get(animals.position, row),
        widen(get(walker.travel, row)),
        widen(get(walker.normal, row)),
        i64(walker.footing[row]),
    )
    if is_due(animals, row, _ticks(_CHECKING_S, legs)) and not _is_still_borne(
        row, animals, walker, land, legs, here
    ):
        leave_floor(row, animals, walker, nearby, ORIGIN, 0.0)
        return True
    way, target = _wanted(row, animals, wishes, walker, legs, here)
    before, detour = length(widen(get(animals.velocity, row))), np.float64(walker.detour[row])
    if detour != 0:
        walker.detour[row] = math.copysign(max(abs(detour) - legs.dt, 0.0), detour) + 0.0
    elif walker.hand[row] != 0:
        hand = np.float64(walker.hand[row])
        walker.hand[row] = math.copysign(max(abs(hand) - legs.dt, 0.0), hand) * (target > 0) + 0.0
    if target == 0 and before == 0:
        animals.turn_rate[row] = 0
        put(animals.move, row, ORIGIN)
        return True
    up = up_of(land.space)
    wanted = _along_floor(way, here.normal, up, legs)
    forward = _turned(row, animals, walker, land, legs, here, wanted)
    ahead, change = dot(forward, wanted), legs.agility * legs.dt
    speed = before + clamp(target * ramp(ahead, 0.3, 0.9) - before, -change, change)
    # From a standstill, it turns first.
    is_pivoting = before == 0 and ahead < _NEARLY_ALIGNED
    speed = 0.0 if is_pivoting or dot(forward, here.forward) < 0 or speed < 1e-6 else speed
    here, step = Stance(here.center, forward, here.normal, here.kind), speed * legs.dt
    if legs.hop > 0 and here.kind == DRY:
        _hop(row, animals, walker, land, nearby, legs, here, target * (ahead > _NEARLY_ALIGNED))
    elif step == 0 and walker.is_on_plane[row]:
        put(walker.travel, row, forward)
        put(animals.move, row, ORIGIN)
        put(animals.velocity, row, ORIGIN)
    elif walker.plane[row] > step and (
        not is_among_solids(nearby) or nearby.clearance[row] > step + legs.nose * walker.size[row]
    ):
        walker.plane[row] -= step
        if is_among_solids(nearby):
            nearby.clearance[row] -= step
        put(animals.move, row, forward * step)
        put(animals.position, row, here.center + forward * step)
        put(animals.velocity, row, forward * speed)
    else:
        _feel_the_way(row, animals, walker, land, nearby, legs, here, speed, ahead > _NEARLY_ALIGNED)
    return True


@inline
def _hop(
    row: int,
    animals: Animals,
    walker: Walker,
    land: Land,
    nearby: Nearby,
    legs: Legs,
    here: Stance,
    speed: float,
) -> None:
    """It turns on the spot, and leaps the farther the more it hurries."""
    body, way = body_of(row, walker, land, legs), unit(flattened(here.forward, up_of(land.space)))
    end = _stepped(land, legs, body, here, 0.0)
    _take(row, animals, walker, land, end if end.kind != VOID else here, 0.0)
    if speed > 0 and is_due(animals, row, _ticks(2 * _LOOKING_S, legs)):
        distance = max(legs.hop * speed / legs.max_speed, body.length)
        for _ in range(3):
            if _leaps(row, animals, walker, land, nearby, legs, way, distance):
                return
            distance /= 2
        _make_detour(row, animals, walker, land, way, way * -1.0)


@Rule
def walk(
    row: int,
    animals: Animals,
    wishes: Wishes,
    walker: Walker,
    land: Land,
    nearby: Nearby,
    legs: Legs,
    has_moved: np.ndarray,
) -> None:
    has_moved[row] = walker.footing[row] != FLYING and walk_on(
        row, animals, wishes, walker, land, nearby, legs
    )
