"""Writing and opening a whole pack."""

import math

import numpy as np

from teem.engine.native.encoding import HEADER_BYTES, LIST
from teem.engine.native.intrinsics import node_of
from teem.engine.native.kinds import U8s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import F64S, I64S, Node, kept_node, padded, unless_none
from teem.engine.runtime.events import Batches
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.writing import Writer
from teem.habitat import landmarks
from teem.habitat.habitat_data import HabitatData
from teem.habitat.perch_store import PerchStore
from teem.habitat.solid_set import SolidSet
from teem.routines.resources import HOURS
from teem.simulation.clock import MOST_TICKS, Clock
from teem.simulation.environment import FLOWS
from teem.simulation.environment_data import MEDIA, EnvironmentData
from teem.simulation.events import add_each
from teem.simulation.inputs.frights import RUN_AROUND, RUN_AWAY, WARY
from teem.simulation.packs.game import (
    LURE,
    MARKER,
    MOST_ID,
    NOUNS,
    PERCH,
    REGION,
    SOLID,
    THREAT,
    TRIGGER,
    Game,
    Thing,
    check_name,
)
from teem.simulation.packs.known_settings import check_packed, check_species
from teem.simulation.packs.packed_groups import read_group, write_group
from teem.simulation.packs.packed_habitat import read_habitat, write_habitat
from teem.simulation.packs.sealing import (
    array_in,
    damaged,
    floats_in,
    new_pack,
    point_in,
    real_in,
    seal,
    table_in,
    unsealed,
    whole_in,
    write_point,
)
from teem.simulation.play.lures import MOST_AMOUNT, MOST_KEY
from teem.simulation.sight import Sight
from teem.simulation.world_data import WorldData
from teem.simulation.world_settings import MOST_BUDGET


@native
def write_pack(heap: Heap, game: Game, has_looks: bool, is_saved: bool) -> U8s:
    """It `is_saved` if the world may have changed since Python packed it."""
    writer, world = new_pack(heap), game.world
    writer.switch("is_saved", is_saved)
    writer.switch("is_created", game.is_created)
    writer.begin("world")
    _write_moment(writer, world)
    writer.end()
    writer.begin("habitat")
    write_habitat(writer, world.environment, world.roster.media())
    writer.end()
    writer.whole("next_thing", game.next_thing)
    writer.begin("things", LIST)
    for thing in game.things:
        if not thing.is_eaten:
            _write_thing(writer, thing)
    writer.end()
    writer.whole("next_group", game.next_group)
    writer.begin("groups", LIST)
    for entry in game.groups:
        write_group(writer, entry)
    writer.end()
    _write_events(writer, world.log.pending)
    size = _size(game.species) + _size(game.source) + 256
    for each in game.added_sources:
        size += _size(each)
    for each in game.looks:
        size += _size(each if has_looks else None)
    writer.data.reserve(size)
    writer.copy("species", game.species)
    writer.begin("looks", LIST)
    for each in game.looks:
        writer.copy("", each if has_looks else None)
    writer.end()
    writer.copy("source", game.source)
    writer.begin("added_sources", LIST)
    for each in game.added_sources:
        writer.copy("", each)
    writer.end()
    return seal(writer)


@inline
def _size(node: Node | None) -> int:
    return HEADER_BYTES + (0 if node is None else padded(node.size))


@native
def new_game(heap: Heap, pack: Node) -> Game:
    """A game that has a pack's species, and no world yet."""
    if pack["species"] is None:
        damaged("species")
    for each in pack["species"]:
        check_species(table_in(each, "settings"))
    game = Game(heap, None, kept_node(heap, pack["species"]))
    game.keep_looks(pack["looks"])
    for each in pack["added_sources"]:
        game.added_sources.append(kept_node(heap, each))
    game.source = None if unless_none(pack["source"]) is None else kept_node(heap, pack["source"])
    return game


@native
def read_world(pack: Node, game: Game, processor: Processor) -> None:
    heap, node, habitat = game.heap, table_in(pack, "world"), table_in(pack, "habitat")
    clock = Clock(heap, real_in(node, "tick_rate", 1.0, 1e4), real_in(node, "max_catch_up", 1e-6, 1e6), 0.0)
    clock.first_tick = whole_in(node, "first_tick", 0, MOST_TICKS)
    clock.carry, clock.blend = real_in(node, "carry", -1.0, 1.0), real_in(node, "blend", 0.0, 1.0)
    clock.jump_to(whole_in(node, "tick", 0, MOST_TICKS))
    data = HabitatData(
        heap,
        SolidSet(heap),
        PerchStore(heap),
        habitat["is_flat"].whole() != 0,
        habitat["is_side_view"].whole() != 0,
    )
    environment = EnvironmentData(heap, clock, data, node["seed"].text())
    environment.view_distance = real_in(node, "view_distance", 1e-6, 1e9)
    environment.waking_distance = real_in(node, "waking_distance", environment.view_distance, 2e9)
    environment.budget = whole_in(node, "budget", 0, MOST_BUDGET) if "budget" in node else 0
    day = environment.day
    day.exists, day.hour, day.length = (
        node["has_day"].whole() != 0,
        real_in(node, "hour", 0.0, HOURS),
        real_in(node, "day_length", 1.0, 1e15),
    )
    read_habitat(habitat, environment)
    game.is_created = pack["is_created"].whole() != 0
    game.world = world = WorldData(heap, processor, clock, environment)
    for medium in range(MEDIA):
        flow = unless_none(node[FLOWS[medium]])
        if flow is not None:
            check_packed(flow, "wind")
            world.change_flow(medium, kept_node(heap, flow))
    world.roster.next_id, world.landmarks.observer.point = (
        whole_in(node, "next_id", 0, 2**62),
        point_in(node, "observer", 0),
    )
    if "sight_angle" in node:
        sight = (
            real_in(node, "sight_angle", 1e-6, 360.0),
            real_in(node, "sight_distance", 0.0, 1e9) or math.nan,
        )
        world.environment.sight = Sight(point_in(node, "sight_toward", 0), *sight)
    for each in pack["things"]:
        _read_thing(each, game)
    for each in pack["groups"]:
        read_group(each, game)
    game.next_thing = whole_in(pack, "next_thing", game.next_thing, MOST_ID)
    game.next_group = whole_in(pack, "next_group", game.next_group, MOST_ID)
    for each in pack["events"]:
        ids = array_in(each, "ids", I64S, np.int64, -1)
        places = floats_in(each, "positions", F64S, np.float64, 3 * len(ids))
        add_each(
            world.log,
            each["kind"].text(),
            each["name"].text(),
            each.get("time", 0.0),
            ids,
            places,
            each["count"].whole(1),
        )


@native
def checked_pack(processor: Processor, data: U8s) -> Node:
    """For Python: a pack's table, once the engine has opened it."""
    pack = unsealed(processor.heap.copy_of(data))
    read_world(pack, new_game(processor.heap, pack), processor)
    return pack


@inline
def _write_moment(writer: Writer, world: WorldData) -> None:
    clock, environment = world.clock, world.environment
    writer.text("seed", environment.seed.digits)
    writer.real("tick_rate", clock.tick_rate)
    writer.real("max_catch_up", clock.max_catch_up)
    writer.whole("first_tick", clock.first_tick)
    writer.whole("tick", clock.tick)
    writer.real("carry", clock.carry)
    writer.real("blend", clock.blend)
    writer.real("view_distance", environment.view_distance)
    writer.real("waking_distance", environment.waking_distance)
    writer.whole("budget", environment.budget)
    writer.switch("has_day", environment.day.exists)
    writer.real("hour", environment.day.hour)
    writer.real("day_length", environment.day.length)
    for medium in range(MEDIA):
        writer.copy(FLOWS[medium], environment.flows[medium])
    writer.whole("next_id", world.roster.next_id)
    write_point(writer, "observer", world.landmarks.observer.point)
    sight = world.environment.sight
    write_point(writer, "sight_toward", sight.toward)
    writer.real("sight_angle", sight.angle)
    writer.real("sight_distance", 0.0 if math.isnan(sight.distance) else sight.distance)


@inline
def _write_events(writer: Writer, events: Batches) -> None:
    writer.begin("events", LIST)
    start = 0
    for batch in events.batches:
        writer.begin("")
        writer.text("kind", batch.kind)
        writer.text("name", batch.name)
        writer.real("time", batch.time)
        writer.whole("count", batch.count_each)
        writer.array("ids", I64S, part(events.ids.room, start, batch.stop))
        writer.array("positions", F64S, part(events.positions.room, 3 * start, 3 * batch.stop))
        writer.end()
        start = batch.stop
    writer.end()


@native
def _write_thing(writer: Writer, thing: Thing) -> None:
    threat, trigger, lure, region = thing.threat, thing.trigger, thing.lure, thing.region
    writer.begin("")
    writer.whole("id", thing.id)
    writer.text("noun", NOUNS[thing.noun])
    writer.text("name", thing.name)
    if thing.landmark is not None:
        write_point(writer, "at", thing.landmark.point)
    if threat is not None:
        writer.real("radius", threat.radius)
        writer.switch("is_run_around", threat.style == RUN_AROUND)
        writer.switch("is_wary", threat.style == WARY)
        write_point(writer, "last_place", threat.last_place)
        write_point(writer, "velocity", threat.velocity)
    if trigger is not None:
        write_point(writer, "at", trigger.at)
        writer.copy("zone", node_of(trigger.zone))
        writer.switch("is_entered", trigger.is_entered)
    if lure is not None:
        write_point(writer, "at", lure.at)
        writer.text("kind", lure.kind)
        writer.real("amount", lure.amount if lure.amount < math.inf else 0.0)
        writer.real("range", lure.range)
        writer.real("radius", lure.radius)
        writer.whole("key", lure.key)
    if region is not None:
        write_point(writer, "at", region.at)
        writer.copy("zone", region.zone)
    if thing.solid is not None:
        writer.whole("serial", thing.solid.serial)
    if thing.batch is not None:
        writer.whole("first", thing.batch.first)
    writer.end()


@native
def _read_thing(node: Node, game: Game) -> None:
    world, noun = game.world, 0
    while noun < len(NOUNS) and NOUNS[noun] != node["noun"].text():
        noun += 1
    if noun == len(NOUNS):
        damaged("things")
    game.next_thing = whole_in(node, "id", game.next_thing, MOST_ID)
    check_name(node["name"].text())
    game.things.reserve(1)
    thing, habitat = (
        Thing(game.heap, game.next_thing, noun, game.heap.keep(node["name"].text())),
        world.environment.habitat_data,
    )
    if noun == THREAT:
        radius = real_in(node, "radius", 1e-6, 1e9)
        style = WARY if node["is_wary"].whole() else RUN_AROUND if node["is_run_around"].whole() else RUN_AWAY
        thing.threat = threat = world.threats.add(thing.name, point_in(node, "at", 2), radius, style)
        threat.last_place, threat.velocity = point_in(node, "last_place", 0), point_in(node, "velocity", 3)
        thing.landmark = threat.landmark
    elif noun == TRIGGER:
        check_packed(node["zone"], "trigger")
        zone = kept_node(game.heap, node["zone"])
        thing.trigger = trigger = world.triggers.add(thing.name, zone, node["is_entered"].whole() != 0)
        trigger.at = point_in(node, "at", 2)
    elif noun == LURE:
        check_name(node["kind"].text())
        sizes = (
            real_in(node, "amount", 0.0, MOST_AMOUNT),
            real_in(node, "range", 1e-6, 1e9),
            real_in(node, "radius", 0.0, 1e6),
        )
        key = whole_in(node, "key", 0, MOST_KEY)
        thing.lure = world.play.lures.add(
            thing.name, node["kind"].text(), point_in(node, "at", 2), *sizes, key
        )
    elif noun == REGION:
        role = table_in(node, "zone")["role"].text()
        check_packed(node["zone"], role if role in ("source", "sink") else "region")
        thing.region = region = world.play.regions.add(kept_node(game.heap, node["zone"]))
        region.at = point_in(node, "at", 2)
    elif noun == PERCH:
        thing.batch = habitat.perches.batch_at(node["first"].whole(-1))
    else:
        own = landmarks.MARKER if noun == MARKER else landmarks.SOLID
        thing.landmark = landmark = world.landmarks.new(thing.name, own, point_in(node, "at", 2))
        world.landmarks.add(landmark)
        thing.solid = habitat.solids.at(node["serial"].whole(-1)) if noun == SOLID else None
    if (noun == PERCH and (thing.batch is None or not _is_only_owner(game, thing))) or (
        noun == SOLID and (thing.solid is None or thing.solid.landmark is not None)
    ):
        damaged("things")
    if thing.solid is not None:
        thing.solid.landmark = thing.landmark
    game.keep(thing)


@inline
def _is_only_owner(game: Game, thing: Thing) -> bool:
    is_only = not thing.batch.is_found  # type: ignore[union-attr]
    for other in game.things:
        is_only &= other.batch is not thing.batch
    return is_only
