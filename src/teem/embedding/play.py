"""Lures, regions, the observer's sight, single animals and emitters."""

import math
from typing import NamedTuple

import numpy as np

from teem.embedding.arguments import (
    Pointer,
    checked,
    checked_index,
    coordinates_from,
    items_from,
    point_from_host,
    room_from,
    text_from,
)
from teem.embedding.session import Session
from teem.embedding.things import check_zone, write_names, write_numbers, write_zone
from teem.engine.native.intrinsics import address_of, array_at
from teem.engine.native.kinds import I32
from teem.engine.native.marks import inline, native
from teem.engine.native.records import Record
from teem.engine.runtime.text import refuse
from teem.engine.runtime.writing import Writer
from teem.engine.vectors import NOWHERE, Vec, get, length
from teem.habitat.landmarks import Spot
from teem.settings import LEAST_POSITIVE, MAX_COORDINATE_M
from teem.simulation.packs.game import LURE, REGION, check_name
from teem.simulation.play.emitters import MOST_EMITTERS, Emitter, EmitterMemory
from teem.simulation.play.handling import FASTEST_PUSH
from teem.simulation.play.lures import MOST_AMOUNT, NEW, USUAL_AMOUNT, USUAL_RADIUS_M, USUAL_RANGE_M
from teem.simulation.play.search import BOX, RAY, USUAL_CONE, Query, search
from teem.simulation.play.wariness import tameness_of
from teem.simulation.sight import USUAL_ANGLE, Sight
from teem.species.play import USUAL_LURE


class LureDef(Record):
    at: Vec
    amount: float
    range: float
    radius: float
    kind: Pointer
    name: Pointer


class RegionDef(Record):
    at: Vec
    radius: float
    size: Vec
    start_hour: float
    end_hour: float
    groups: Pointer
    name: Pointer


class QueryDef(Record):
    at: Vec
    way: Vec
    radius: float
    angle: float
    groups: Pointer
    shape: I32


class HostFind(NamedTuple):
    animal: int
    position: Vec
    distance: float
    group: I32


@inline
def _length(value: float, name: str) -> float:
    return checked(value, LEAST_POSITIVE, MAX_COORDINATE_M, name)


@native
def teem_add_lure(session: Session, given: LureDef | None) -> int:
    if given is None:
        refuse("`def` is NULL")
    world, kind = session.world, text_from(given.kind) if len(text_from(given.kind)) else USUAL_LURE
    check_name(kind)
    world.play.lures.check_kind(kind)
    amount = (
        0.0
        if given.amount == math.inf
        else checked(given.amount or USUAL_AMOUNT, LEAST_POSITIVE, MOST_AMOUNT, "amount")
    )
    reach, radius = (
        _length(given.range or USUAL_RANGE_M, "range"),
        checked(given.radius or USUAL_RADIUS_M, 0, 1e6, "radius"),
    )
    at, thing = (
        point_from_host(address_of(given), False, "at"),
        session.game.new_thing(LURE, text_from(given.name)),
    )
    thing.lure = world.play.lures.add(thing.name, kind, at, amount, reach, radius, NEW)
    return session.game.keep(thing)


@native
def teem_lure_amount(session: Session, identity: int) -> float:
    if session.game.is_gone(identity):
        return 0.0
    lure = session.game.thing(identity).lure
    if lure is None:
        refuse(f"the id {identity} is not that of a lure")
    return lure.amount


@native
def teem_add_region(session: Session, given: RegionDef | None) -> int:
    if given is None:
        refuse("`def` is NULL")
    thing, writer = session.game.new_thing(REGION, text_from(given.name)), Writer(session.heap)
    writer.begin("")
    write_zone(writer, address_of(given), text_from(given.groups))
    if given.start_hour != given.end_hour:
        write_numbers(writer, "hours", array_at(address_of(given) + 56, np.float64, 2))
    writer.end()
    check_zone(writer.document, "region")
    session.world.play.regions.check_groups(writer.document)
    thing.region = session.world.play.regions.add(writer.document)
    return session.game.keep(thing)


@native
def teem_set_sight(session: Session, toward: int, angle: float, distance: float) -> None:
    way = get(coordinates_from(toward, 1, 3, "toward"), 0) if toward else NOWHERE
    if length(way) == 0:
        refuse("`toward` should be a direction, not zero")
    farthest = _length(distance, "distance") if distance != 0 else math.nan
    session.world.environment.sight = Sight(
        way, checked(angle or USUAL_ANGLE, LEAST_POSITIVE, 360, "angle"), farthest
    )


@native
def teem_find_animals(session: Session, given: QueryDef | None, found: int, capacity: int) -> int:
    if given is None:
        refuse("`query` is NULL")
    shape, names, world = checked_index(given.shape, RAY + 1, "shape"), Writer(session.heap), session.world
    at, way = (
        point_from_host(address_of(given), False, "at"),
        point_from_host(address_of(given) + 24, False, "way"),
    )
    if shape == BOX and (way.x <= 0 or way.y <= 0 or way.z <= 0):
        refuse("a box's sides should be above 0")
    write_names(names, "", text_from(given.groups))
    query = Query(
        shape,
        at,
        way,
        checked(given.radius, 0, MAX_COORDINATE_M, "radius"),
        checked(given.angle or USUAL_CONE, LEAST_POSITIVE, 360, "angle"),
        names.document if len(text_from(given.groups)) else None,
    )
    room, finds = (
        items_from(found, HostFind, capacity, 1, "found"),
        search(world.roster, world.environment, query),
    )
    for index in range(min(len(finds), capacity)):
        each = finds[index]
        group = session.game.group_named(world.roster.groups[each.group].name)
        room[index] = HostFind(each.id, each.position, each.distance, np.int32(group.id))  # type: ignore[arg-type, union-attr]
    return len(finds)


@inline
def _spot(at: int, thing: str) -> Spot:
    return Spot(point_from_host(at, False, "at") if at and not len(thing) else NOWHERE, thing)


@native
def teem_hold(session: Session, ids: int, count: int, at: int, by: str) -> None:
    session.world.play.handling.hold(items_from(ids, np.int64, count, 1, "ids"), _spot(at, by))


@native
def teem_release(session: Session, ids: int, count: int) -> None:
    session.world.play.handling.release(items_from(ids, np.int64, count, 1, "ids"))


@native
def teem_send(session: Session, ids: int, count: int, at: int, follow: str, radius: float) -> None:
    near = _length(radius, "radius") if radius != 0 else math.nan
    session.world.play.handling.send(items_from(ids, np.int64, count, 1, "ids"), _spot(at, follow), near)


@native
def teem_strike(session: Session, ids: int, count: int, push: int) -> None:
    way = get(items_from(push, np.float64, 1, 3, "push"), 0) if push else Vec(0.0, 0.0, 0.0)
    checked(length(way), 0, FASTEST_PUSH, "push")
    session.world.play.handling.strike(items_from(ids, np.int64, count, 1, "ids"), way)


@native
def teem_tameness(session: Session, animal: int) -> float:
    group = session.world.play.handling.group_of(animal)
    return tameness_of(group, group.table.row_of(animal))


@native
def teem_read_emitters(session: Session, group: int, emitters: int, count: int) -> None:
    entry, room = (
        session.game.group(group),
        room_from(emitters, Emitter, int(checked(count, 1, MOST_EMITTERS, "count")), 1, count),
    )
    memory = entry.emitters = EmitterMemory(session.heap) if entry.emitters is None else entry.emitters
    memory.follow(entry.group, room)
