"""Checking the places that a user gives."""

import math

from teem.engine.native.marks import native
from teem.engine.runtime.text import refuse_setting
from teem.engine.vectors import Vec, highest, is_zero, lowest
from teem.habitat.space import Box, wrapped
from teem.locomotion.placing import Placing
from teem.locomotion.room import Room, is_between
from teem.simulation.spawning.phrases import Place

_MOST_NUDGES = 8
_ANY_WAY = Vec(0.6, 0.48, 0.64)


@native
def settled(room: Room, placing: Placing, given: Vec, name: str) -> Vec:
    """A user's own place, moved by about a body's radius at most, to be clear of every surface."""
    space, is_on_map = room.space, math.isnan(given.z)
    place = wrapped(space.box, Vec(given.x, given.y, 0.0 if is_on_map else given.z))
    floor = room.floor(place)
    if math.isnan(floor):
        _refuse(name, given, "has no ground loaded; move the observer there first, or add a chunk")
    if is_on_map and not space.is_flat:
        place = Vec(place.x, place.y, placing.start_height(room, place, 0.0, 0.0, not space.ground.exists))
    if not is_between(space.box.low, place, space.box.high):
        limits = f"{Place(space.box.low)} to {Place(space.box.high)}"
        refuse_setting(
            name, f"{Place(given)} is outside the bounds, {limits}; move it in, or widen the bounds"
        )
    fault = placing.fault_of(room, place)
    if len(fault):
        _refuse(name, given, fault)
    place = Vec(place.x, place.y, min(place.z, placing.top_at(room, place)))
    if place.z < floor - room.radius:
        tenths, sign = int(abs(floor) * 10 + 0.5), "-" if floor < 0 else ""
        level = f"{sign}{tenths // 10}.{tenths % 10}"
        refuse_setting(
            name,
            f"{Place(given)} is under the ground or water, which is at z = {level} there; "
            "raise it, or give only x and y to start at the species' own height",
        )
    place = _nudged(room, place, given, name)
    settled_place = placing.settled(room, place, True)
    if math.isnan(settled_place.x):
        _refuse(name, given, "has no floor below it; move it over the ground or a solid")
    return _nudged(room, settled_place, given, name)


@native
def _nudged(room: Room, place: Vec, given: Vec, name: str) -> Vec:
    for _ in range(_MOST_NUDGES):
        place = lowest(highest(place, room.low), room.high)
        least = room.lowest(place)
        place = Vec(place.x, place.y, least if least > place.z else place.z)
        if not room.has_solids:
            return place
        if room.is_in_a_solid(place):
            _refuse(name, given, "is inside a solid, so there is no room; move it, or make that solid hollow")
        gap, away = room.nearest_solid(place, room.radius)
        if gap == math.inf:
            return place
        away = _ANY_WAY if is_zero(away) else away
        place = place + Vec(away.x, away.y, 0.0 if room.space.is_flat else away.z) * (
            1.01 * room.radius - gap
        )
    _refuse(name, given, "has no room for a body between the solids there; start elsewhere, or move them")
    return place


@native
def fault_on_the_map(room: Room, box: Box, at: Vec) -> str:
    """What is wrong with a place to look for seats around, and the cure. It is empty if nothing is."""
    if not (box.low.x <= at.x <= box.high.x and box.low.y <= at.y <= box.high.y):
        return "is outside the bounds; move it in, or widen them"
    if math.isnan(room.floor(at)):
        return "has no ground loaded; move the observer there first"
    return ""


@native
def _refuse(name: str, given: Vec, fault: str) -> None:
    refuse_setting(name, f"{Place(given)} {fault}")
