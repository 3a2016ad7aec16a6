"""Adding, finding and removing groups and animals."""

import math

import numpy as np

from teem.embedding.arguments import Pointer, checked, checked_index, items_from, point_from_host
from teem.embedding.session import Session, pack_from
from teem.engine.native.intrinsics import address_of, array_at, node_of
from teem.engine.native.kinds import I32
from teem.engine.native.marks import native
from teem.engine.native.records import Record
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import child, item, text_of, whole_of
from teem.engine.runtime.table import NO_ROW
from teem.engine.runtime.text import refuse
from teem.engine.runtime.writing import spelled
from teem.engine.vectors import NOWHERE
from teem.habitat.ground import is_tiled
from teem.habitat.landmarks import Spot
from teem.simulation.groups.data import GroupData
from teem.simulation.packs.added_species import add_species
from teem.simulation.packs.game import MOST_ID, Game, check_name
from teem.simulation.spawning.request import MOST_ANIMALS, NO_COUNT, WIDEST_RADIUS_M, default_request
from teem.simulation.spawning.spawner import check_habitat, spawn
from teem.simulation.world_data import WorldData


class HostSpawn(Record):
    count: int
    at: Pointer
    radius: float
    positions: Pointer
    velocities: Pointer
    is_seated: I32


@native
def teem_species_count(session: Session) -> int:
    return len(session.game.species)


@native
def teem_species_name(session: Session, index: int) -> int:
    species = session.game.species
    return session.reply(child(item(species, checked_index(index, len(species), "index")), "name").text())  # type: ignore[union-attr]


@native
def teem_species_source(session: Session, index: int) -> int:
    species = session.game.species
    return whole_of(child(item(species, checked_index(index, len(species), "index")), "source"), 0)


@native
def teem_add_species(session: Session, pack: int, size: int) -> None:
    add_species(session.game, pack_from(session.heap, pack, size))


@native
def teem_group_species(session: Session, group: int) -> int:
    return session.game.group(group).species


@native
def teem_group_count(session: Session) -> int:
    return len(session.game.groups)


@native
def teem_group_at(session: Session, index: int) -> int:
    return session.game.groups[checked_index(index, len(session.game.groups), "index")].id


@native
def teem_find_group(session: Session, name: str) -> int:
    entry = session.game.group_named(name)
    if entry is None:
        refuse(f"there is no group called '{name}'")
    return entry.id


@native
def teem_group_name(session: Session, group: int) -> int:
    return session.reply(session.game.group(group).group.name)


@native
def teem_state_name(session: Session, group: int, state: int) -> int:
    names = session.game.group(group).group.tuning.state_names
    return session.reply(text_of(item(names, checked_index(state, len(names), "state")), ""))


@native
def _species_named(game: Game, name: str) -> int:
    """A packed group's species goes by the group's name, and by its own. A later pack's come first."""
    for key in ("name", "species"):
        found, latest = -1, -1
        for index, each in enumerate(game.species):
            if each[key].text() == name and each["source"].whole() > latest:
                found, latest = index, each["source"].whole()
        if found >= 0:
            return found
    known = ""
    for each in game.species:
        known = spelled(game.heap, f"{known}, {each['name'].text()}") if len(known) else each["name"].text()
    refuse(f"the pack has no species called '{name}'; choose among {known}")
    return -1


@native
def teem_add_group(session: Session, species: str, name: str, given: HostSpawn | None) -> int:
    game, world, index = session.game, session.world, _species_named(session.game, species)
    name = name if len(name) else species
    check_name(name)
    if game.group_named(name) is not None:
        refuse(f"there is a group called '{name}' already; give this one another name")
    if game.next_group >= MOST_ID:
        refuse("this world has used up its ids; open a new one")
    world.roster.reserve()
    # A region that no group uses isn't saved, so it is made anew, as in a world that was opened again.
    world.environment.forget_regions(world.roster.media())
    own, on_tiles = (
        child(item(game.species, index), "settings"),
        given is None and is_tiled(world.environment.space.ground),
    )
    group = GroupData(session.heap, name, own, world.environment, world.processor, on_tiles)  # type: ignore[arg-type]
    entry = game.new_group(group, index)
    check_habitat(world.environment, group, species)
    if given is not None:
        _spawn(world, group, given)
    world.roster.add(group)
    return game.enroll(entry)


@native
def teem_remove_group(session: Session, group: int) -> None:
    entry = session.game.group(group)
    for other in session.world.roster.groups:
        for cohort in other.tuning.cohorts:
            leaders = node_of(cohort.profile.behaviors)["follow_leader"]["group"].text()
            if other is not entry.group and (
                leaders == entry.group.name or entry.group.name in node_of(cohort.profile.routine)["prey"]
            ):
                refuse(f"group '{other.name}' follows '{entry.group.name}'; change or remove it first")
    session.world.roster.remove(entry.group)
    session.game.groups.remove(entry)


@native
def teem_add_animals(session: Session, group: int, given: HostSpawn | None) -> int:
    if given is None:
        refuse("`spawn` is NULL")
    return _spawn(session.world, session.game.group(group).group, given)


@native
def _spawn(world: WorldData, group: GroupData, given: HostSpawn) -> int:
    count, at = int(checked(given.count, 0, MOST_ANIMALS, "count")), address_of(given.at)
    positions, velocities = address_of(given.positions), address_of(given.velocities)
    if count == 0 and (positions or velocities):
        refuse("`count` should say how many positions or velocities there are")
    request = default_request()._replace(
        count=count if count else NO_COUNT,
        at=point_from_host(at, False, "at") if at else NOWHERE,
        radius=checked(given.radius, 0, WIDEST_RADIUS_M, "radius") if given.radius != 0 else math.nan,
        positions=array_at(positions, np.float64, 3 * count if positions else 0),
        velocities=array_at(velocities, np.float64, 3 * count if velocities else 0),
        is_seated=given.is_seated != 0,
    )
    return spawn(world.roster, world.environment, group, request)


@native
def teem_remove_animals(session: Session, group: int, ids: int, count: int) -> None:
    own, wanted = session.game.group(group).group, items_from(ids, np.int64, count, 1, "ids")
    is_going = session.heap.scratch(len(own.table), np.uint8)
    for identity in wanted:
        if own.table.row_of(identity) == NO_ROW:
            refuse(f"group '{own.name}' has no animal with id {identity}")
        is_going[own.table.row_of(identity)] = 1
    rows, count = session.heap.scratch(len(own.table) + 1, np.int64), 0
    for row in own.table.rows_by_id:
        rows[count], count = row, count + is_going[row]
    if count:
        session.world.roster.drop(own, part(rows, 0, count))


@native
def teem_set_mode(session: Session, group: int, mode: str, blend: float, around: str) -> None:
    own, world = session.game.group(group).group, session.world
    if not own.modes.knows(mode):
        refuse(
            f"group '{own.name}' has no mode '{mode}'; set a weight in it first, as in modes.{mode}.cohesion"
        )
    if len(around) and world.landmarks.find(around) is None:
        refuse(f"there is no marker, threat or solid called '{around}'; add it first")
    own.set_mode(mode, world.clock.time, checked(blend, 0, 1e6, "blend"), Spot(NOWHERE, around))


@native
def teem_mode(session: Session, group: int) -> int:
    return session.reply(session.game.group(group).group.modes.switch.mode)
