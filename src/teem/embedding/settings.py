"""Changing settings by name. A change is made to a copy, which is checked before it takes effect."""

import math

import numpy as np

from teem.embedding.arguments import checked, items_from
from teem.embedding.session import Session
from teem.embedding.things import write_names, write_numbers
from teem.engine.native.encoding import LIST, NONE, SWITCH, TABLE, TEXT, WHOLE
from teem.engine.native.intrinsics import viewed
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import Node, child, is_word_among, real_of
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.lists import List
from teem.engine.runtime.schemas import fault_in
from teem.engine.runtime.text import refuse
from teem.engine.runtime.writing import (
    Writer,
    are_equal,
    first_key,
    real_node,
    spelled,
    text_node,
    with_value,
)
from teem.habitat.biome_map import biome_names
from teem.locomotion.base import Locomotion
from teem.settings import KIND_KEY
from teem.simulation.environment import FLOWS
from teem.simulation.environment_data import MEDIA
from teem.simulation.groups.profiles import facts_of
from teem.simulation.packs.game import GameGroup, check_name
from teem.simulation.packs.known_settings import check_species, schema_named
from teem.simulation.world_data import WorldData

WORLD = -1
_MOST_NUMBERS = 30_000
Readings = List[Node]
"""The values that a host's argument may stand for. The first that fits is taken."""


@native
def teem_set_number(session: Session, group: int, path: str, value: float) -> None:
    readings = Readings(session.heap)
    readings.append(real_node(session.heap, value))
    for form, most in ((WHOLE, 1e18), (SWITCH, 1.0)):
        if abs(value) <= most and value == math.floor(value) and (form == WHOLE or value >= 0):
            writer = Writer(session.heap)
            writer.whole("", int(value), form)
            readings.append(writer.document)
    _set(session, group, path, readings)


@native
def teem_set_numbers(session: Session, group: int, path: str, values: int, count: int) -> None:
    checked(count, 0, _MOST_NUMBERS, "count")
    numbers, readings = items_from(values, np.float64, count, 1, "values"), Readings(session.heap)
    flat, points = Writer(session.heap), Writer(session.heap)
    if count:
        write_numbers(flat, "", numbers)
    else:
        flat.copy("", None)
    readings.append(flat.document)
    if count and count % 3 == 0:
        points.begin("", LIST)
        for first in range(0, count, 3):
            write_numbers(points, "", part(numbers, first, first + 3))
        points.end()
        readings.append(points.document)
    _set(session, group, path, readings)


@native
def teem_set_text(session: Session, group: int, path: str, text: str) -> None:
    readings, names = Readings(session.heap), Writer(session.heap)
    check_name(text)
    write_names(names, "", text)
    readings.append(text_node(session.heap, text))
    readings.append(names.document)
    _set(session, group, path, readings)


@native
def teem_get_number(session: Session, group: int, path: str) -> float:
    if group == WORLD:
        node, rest = session.world.environment.flows[_medium_in(path)], first_key(path)[1]
        return _number(
            path, node, rest, schema_named("wind")["keys"][rest].get("default", math.nan) * (node is not None)
        )
    lead = session.game.group(group).group.tuning.species["lead"]
    is_measure = first_key(path)[0] == "body"
    return _number(path, lead, path if is_measure else _in_profile(session.heap, lead, path), math.nan)


@native
def teem_routine(session: Session, group: int) -> int:
    return session.reply(session.game.group(group).group.tuning.species["lead"]["routine"]["name"].text())


@native
def _number(path: str, node: Node | None, rest: str, usual: float) -> float:
    while len(rest):
        key, rest = first_key(rest)
        node = child(node, key)
    if math.isnan(real_of(node, usual)):
        refuse(f"{path}: is not set, or is not a number")
    return real_of(node, usual)


@native
def _medium_in(path: str) -> int:
    for medium in range(MEDIA):
        if first_key(path)[0] == FLOWS[medium]:
            return medium
    refuse(f"{path}: the world's settings begin with 'wind' or 'current'")
    return -1


@native
def _set(session: Session, group: int, path: str, readings: Readings) -> None:
    if group == WORLD:
        _set_flow(session.world, path, readings[0])
        return
    entry, heap = session.game.group(group), session.heap
    lead = entry.group.tuning.species["lead"]
    own, fault = _in_profile(heap, lead, path), ("", "")
    for index, value in enumerate(readings):
        found = fault_in(_changed(heap, lead, own, value), schema_named("profile"))
        if not len(found[1]):
            _retune(session.world, entry, path, own, value)
            return
        fault = fault if index else found
    refuse(f"{path}: `{fault[0]}` should be {fault[1]}")


@native
def _set_flow(world: WorldData, path: str, value: Node) -> None:
    medium, key = _medium_in(path), first_key(path)[1]
    if not len(key) and value.form == NONE:
        world.change_flow(medium, None)
        return
    if not len(key):
        refuse(f"{path}: is a table; set one of its keys, such as {path}.speed")
    flow = world.environment.flows[medium]
    flow = with_value(
        world.heap, _defaults(world.heap, schema_named("wind"), "wind") if flow is None else flow, key, value
    )
    fault = fault_in(flow, schema_named("wind"))
    if len(fault[1]):
        refuse(f"{path}: `{fault[0]}` should be {fault[1]}")
    world.change_flow(medium, flow)


@native
def _defaults(heap: Heap, schema: Node, name: str) -> Node:
    writer = Writer(heap)
    writer.begin("")
    writer.text(KIND_KEY, name)
    writer.text("name", name)
    for each in schema["keys"]:
        if "default" in each:
            writer.copy(each.key, each["default"])
    writer.end()
    return writer.document


@native
def _in_profile(heap: Heap, lead: Node, path: str) -> str:
    """Where a profile has what a species file has at this path."""
    key, rest = first_key(path)
    name, inner = first_key(rest)
    way = lead["locomotion"]["name"].text()
    if len(way) and key == way and len(rest) and not is_word_among(name, "name _kind"):
        return spelled(heap, f"locomotion.{rest}")
    if key == "flight" and facts_of(lead["locomotion"])["sets_flight"].whole():
        refuse(f"{path}: doesn't apply to this species; use `{way}`")
    is_table = is_word_among(
        key, "flight neighbors spawn population feeding wariness voice routine behaviors states modes"
    )
    if (
        not ((is_table and len(name)) or is_word_among(path, "scale active"))
        or is_word_among(name, "name _kind")
        or is_word_among(inner, "name _kind")
    ):
        refuse(
            f"{path}: is not a setting that a running game can change. Those are scale, active, and the keys "
            "of flight, neighbors, spawn, population, feeding, wariness, voice, routine, behaviors, states "
            "and modes, as in flight.speed. For another body, pack another species"
        )
    return spelled(heap, f"{path}.weight") if key == "behaviors" and not len(inner) else path


@native
def _changed(heap: Heap, profile: Node, path: str, value: Node) -> Node:
    key, rest = first_key(path)
    name, inner = first_key(rest)
    if key == "behaviors" and name not in profile["behaviors"]:
        profile = _with_behavior(heap, profile, name)
    if key == "states" and name not in facts_of(profile["routine"])["state_names"]:
        refuse(f"{path}: the routine has no state '{name}'")
    if is_word_among(key, "states modes") and inner not in profile["behaviors"]:
        refuse(
            f"{path}: give the group the behavior '{inner}' first, with a weight of 0 if it is only for this"
        )
    changed = with_value(heap, profile, path, value)
    if key != "locomotion" or len(fault_in(changed, schema_named("profile"))[1]):
        return changed
    if are_equal(profile["moves_by"], profile["locomotion"]):
        changed = with_value(heap, changed, "moves_by", changed["locomotion"])
    flight = viewed(Locomotion, changed["locomotion"], 1.0).with_limits(
        heap, changed["flight"], changed["body"].get("length", 1.0)
    )
    return with_value(heap, changed, "flight", flight)


@native
def _with_behavior(heap: Heap, profile: Node, name: str) -> Node:
    """It takes the place that it has in Python, since the order of a sum changes its last bits."""
    schema = schema_named("profile")["keys"]["behaviors"]["others"]["kinds"][name]
    if schema is None:
        refuse(f"there is no behavior called '{name}'; docs/behaviors.md lists them")
    writer, added, is_placed = Writer(heap), _defaults(heap, schema, name), False
    writer.begin("")
    for each in profile["behaviors"]:
        is_own = (
            not facts_of(each)["is_innate"].whole()
            and each.key not in facts_of(profile["routine"])["behaviors"]
        )
        if is_own and each.key > name and not is_placed:
            writer.copy(name, added)
            is_placed = True
        writer.copy(each.key, each)
    if not is_placed:
        writer.copy(name, added)
    writer.end()
    return with_value(heap, profile, "behaviors", writer.document)


@native
def _retune(world: WorldData, entry: GameGroup, path: str, own: str, value: Node) -> None:
    """A change to a mix is a change to each of its kinds that has the setting."""
    heap, before = world.heap, entry.group.tuning.species
    lead = _changed(heap, before["lead"], own, value)
    if are_equal(lead, before["lead"]):
        return
    _check_names(world, own, value)
    species, key = with_value(heap, before, "lead", lead), first_key(own)[0]
    for cohort in before["cohorts"]:
        if cohort.form == TABLE and (key != "routine" or first_key(own)[1] in cohort["routine"]):
            ratio = _ratio(cohort, before["lead"], own)
            changed = _changed(
                heap, cohort, own, value if ratio == 1 else real_node(heap, value.real() * ratio)
            )
            fault = fault_in(changed, schema_named("profile"))
            if len(fault[1]):
                refuse(f"{path}: for one of the mix's kinds, `{fault[0]}` should be {fault[1]}")
            species = with_value(heap, species, spelled(heap, f"cohorts.{cohort.key}"), changed)
    check_species(species)
    changes = entry.changes
    if changes is None:
        writer = Writer(heap)
        writer.begin("")
        writer.end()
        changes = writer.document
    changes = with_value(heap, changes, own if key == "behaviors" else path, value)
    world.roster.retune(entry.group, species)
    entry.changes = changes


@inline
def _ratio(cohort: Node, lead: Node, path: str) -> float:
    """A kind keeps its size and its pace against the others'."""
    if not is_word_among(path, "scale flight.speed flight.beat locomotion.speed"):
        return 1.0
    ours, theirs = _number(path, cohort, path, 1.0), _number(path, lead, path, 1.0)
    return ours / theirs if theirs else 1.0


@native
def _check_names(world: WorldData, path: str, value: Node) -> None:
    if is_word_among(path, "routine.prey behaviors.follow_leader.group"):
        for name in value:
            _check_group(world, name.text())
        if value.form == TEXT:
            _check_group(world, value.text())
    elif (
        first_key(path)[0] == "behaviors"
        and value.form == TEXT
        and is_word_among(first_key(first_key(path)[1])[1], "at around target")
        and world.landmarks.find(value.text()) is None
    ):
        refuse(f"{path}: there is no marker, threat or solid called '{value.text()}'; add it first")
    elif path == "spawn.biomes":
        for name in value:
            if name.text() not in biome_names():
                refuse(f"{path}: there is no biome called '{name.text()}'")


@native
def _check_group(world: WorldData, name: str) -> None:
    if world.roster.named(name) is None:
        refuse(f"there is no group called '{name}'; add it first")
