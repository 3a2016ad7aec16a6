"""The observer, threats, markers and triggers, and moving and removing any thing by its id."""

import math

import numpy as np

from teem.embedding.arguments import (
    Pointer,
    checked,
    checked_index,
    coordinates_from,
    point_from_host,
    text_from,
)
from teem.embedding.session import Session
from teem.engine.native.encoding import LIST
from teem.engine.native.intrinsics import address_of, array_at, text_at
from teem.engine.native.kinds import F64s
from teem.engine.native.marks import inline, native
from teem.engine.native.records import Record
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import Node, is_word_among
from teem.engine.runtime.schemas import fault_in
from teem.engine.runtime.text import Count, part_of_text, refuse
from teem.engine.runtime.writing import Writer
from teem.engine.spatial.poses import UPRIGHT
from teem.engine.vectors import NOWHERE, Vec
from teem.habitat import landmarks
from teem.habitat.landmarks import OBSERVER
from teem.settings import LEAST_POSITIVE, MAX_COORDINATE_M
from teem.simulation import level
from teem.simulation.inputs.frights import STYLES
from teem.simulation.packs.game import MARKER, NOUNS, THREAT, TRIGGER, Game
from teem.simulation.packs.known_settings import schema_named
from teem.simulation.world_settings import MOST_BUDGET
from teem.species.species import CLUSTER_MODE, USUAL_MODE

_EVERY_GROUPS_MODES = f"{USUAL_MODE} {CLUSTER_MODE}"
_COMMA, _SPACE = ord(","), ord(" ")


class TriggerDef(Record):
    at: Vec
    radius: float
    size: Vec
    blend: float
    mode: Pointer
    leave: Pointer
    groups: Pointer
    by: Pointer
    name: Pointer


@inline
def _radius(radius: float) -> float:
    return checked(radius, LEAST_POSITIVE, MAX_COORDINATE_M, "radius")


@native
def teem_set_observer(session: Session, at: int) -> None:
    point = point_from_host(at, not session.world.environment.space.is_flat, "at") if at else NOWHERE
    session.world.landmarks.observer.point = point._replace(z=0.0) if at and math.isnan(point.z) else point


@native
def teem_set_budget(session: Session, budget: int) -> None:
    session.world.environment.budget = int(checked(budget, 0, MOST_BUDGET, "budget"))


@native
def teem_budget(session: Session) -> int:
    return session.world.environment.budget


@native
def teem_startle(session: Session, at: int, radius: float) -> None:
    session.world.frights.startle(point_from_host(at, False, "at"), _radius(radius))


@native
def teem_add_threat(session: Session, at: int, radius: float, style: int, name: str) -> int:
    thing = session.game.new_thing(THREAT, name)
    thing.threat = threat = session.world.threats.add(
        thing.name,
        point_from_host(at, False, "at"),
        _radius(radius),
        checked_index(style, len(STYLES), "style"),
    )
    thing.landmark = threat.landmark
    return session.game.keep(thing)


@native
def teem_change_threat(session: Session, identity: int, radius: float, style: int) -> None:
    threat = session.game.thing(identity).threat
    if threat is None:
        refuse(f"the id {identity} is not that of a threat")
    session.world.threats.change(
        threat, threat.landmark.point, _radius(radius), checked_index(style, len(STYLES), "style")
    )


@native
def teem_add_marker(session: Session, at: int, name: str) -> int:
    thing = session.game.new_thing(MARKER, name)
    thing.landmark = landmark = session.world.landmarks.new(
        thing.name, landmarks.MARKER, point_from_host(at, False, "at")
    )
    session.world.landmarks.add(landmark)
    return session.game.keep(thing)


@native
def write_names(writer: Writer, key: str, names: str) -> None:
    """A list of the names that have commas between them."""
    writer.begin(key, LIST)
    start = 0
    for end in range(len(names) + 1):
        if end == len(names) or names[end] == _COMMA:
            writer.text("", part_of_text(names, start, end))
            start = end + 1
        elif end == start and names[end] == _SPACE:
            start += 1
    writer.end()


@native
def write_numbers(writer: Writer, key: str, numbers: F64s) -> None:
    writer.begin(key, LIST)
    for each in numbers:
        writer.real("", each)
    writer.end()


@native
def write_zone(writer: Writer, address: int, groups: str) -> None:
    """The address is that of a struct that begins with `at`, `radius` and `size`."""
    numbers = array_at(address, np.float64, 7)
    if (numbers[3] == 0) == (not min(numbers[4], numbers[5], numbers[6]) > 0):
        refuse("give either a radius, or a size whose sides are above 0")
    write_numbers(writer, "at", part(numbers, 0, 2 if math.isnan(numbers[2]) else 3))
    if numbers[3] == 0:
        write_numbers(writer, "size", part(numbers, 4, 7))
    else:
        writer.real("radius", numbers[3])
    if len(groups):
        write_names(writer, "groups", groups)


@native
def check_zone(zone: Node, schema: str) -> None:
    key, wanted = fault_in(zone, schema_named(schema))
    if len(wanted):
        refuse(f"`{key}` should be {wanted}")


@native
def teem_add_trigger(session: Session, given: TriggerDef | None) -> int:
    if given is None:
        refuse("`def` is NULL")
    thing, writer = session.game.new_thing(TRIGGER, text_from(given.name)), Writer(session.heap)
    writer.begin("")
    write_zone(writer, address_of(given), text_from(given.groups))
    if given.blend != 0:
        writer.real("blend", given.blend)
    for key, text in (
        ("mode", text_from(given.mode)),
        ("leave", text_from(given.leave)),
        ("by", text_from(given.by)),
    ):
        if len(text):
            writer.text(key, text)
    writer.end()
    check_zone(writer.document, "trigger")
    _check_names(session.game, writer.document)
    thing.trigger = session.world.triggers.add(thing.name, writer.document, False)
    return session.game.keep(thing)


@native
def _check_names(game: Game, zone: Node) -> None:
    for name in zone["groups"]:
        if game.group_named(name.text()) is None:
            refuse(f"there is no group called '{name.text()}'; add it first")
    by = zone["by"].text()
    if len(by) and by != OBSERVER and game.find(THREAT, by) is None:
        refuse(f"there is no threat called '{by}'; add it first")
    for mode in (zone["mode"].text(), zone["leave"].text()):
        is_known = not len(mode) or is_word_among(mode, _EVERY_GROUPS_MODES)
        for group in game.world.roster.groups:
            is_known |= group.modes.knows(mode) and ("groups" not in zone or group.name in zone["groups"])
        if not is_known:
            refuse(f"no group has the mode '{mode}'; add it to the group")


@native
def teem_find(session: Session, noun: int, name: str) -> int:
    thing = session.game.find(checked_index(noun, len(NOUNS), "noun"), name)
    if thing is None:
        refuse(f"there is no {NOUNS[noun]} called '{name}'")
    return thing.id


@native
def teem_thing_count(session: Session) -> int:
    return len(session.game.things)


@native
def teem_thing_at(session: Session, index: int) -> int:
    return session.game.things[checked_index(index, len(session.game.things), "index")].id


@native
def teem_name(session: Session, identity: int) -> int:
    return session.reply(session.game.thing(identity).name)


@native
def teem_move(session: Session, identity: int, at: int, points: int) -> None:
    thing, world = session.game.thing(identity), session.world
    threat, trigger, solid, batch = thing.threat, thing.trigger, thing.solid, thing.batch
    habitat, needed = world.environment.habitat_data, 1 if batch is None else batch.count
    if points != needed:
        refuse(
            f"the {NOUNS[thing.noun]} '{thing.name}' is moved to {Count(needed)} points, not {Count(points)}"
        )
    if batch is not None:
        places = world.heap.scratch(3 * points, np.float64)
        habitat.place_perches(coordinates_from(at, points, 3, "at"), UPRIGHT, places)
        if text_at(address_of(places), 24 * points) != text_at(
            address_of(habitat.perches.places_in(batch)), 24 * points
        ):
            habitat.perches.reserve_removals(1)
            habitat.perches.move(batch, places)
    elif solid is not None:
        level.move_solid(world, solid, solid.pose.moved_to(point_from_host(at, True, "at")), False)
    elif threat is not None:
        world.threats.change(threat, point_from_host(at, False, "at"), threat.radius, threat.style)
    elif trigger is not None:
        trigger.at = point_from_host(at, False, "at")
    elif thing.lure is not None:
        thing.lure.at = point_from_host(at, False, "at")
    elif thing.region is not None:
        thing.region.at = point_from_host(at, False, "at")
    elif thing.landmark is not None:
        thing.landmark.point = point_from_host(at, False, "at")


@native
def teem_remove(session: Session, identity: int) -> None:
    thing, world = session.game.thing(identity), session.world
    if thing.batch is not None:
        level.remove_perches(world, thing.batch)
    elif thing.solid is not None:
        level.remove_solid(world, thing.solid)
    elif thing.threat is not None:
        world.threats.remove(thing.threat)
    elif thing.trigger is not None:
        world.triggers.remove(thing.trigger)
    elif thing.lure is not None:
        world.play.lures.remove(thing.lure)
    elif thing.region is not None:
        world.play.regions.remove(thing.region)
    elif thing.landmark is not None:
        world.landmarks.remove(thing.landmark)
    session.game.things.remove(thing)
