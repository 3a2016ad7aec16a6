"""How groups and animals come into a world."""

import contextlib
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from teem.errors import unknown
from teem.habitat.tiled_terrain import Tile
from teem.settings import SettingError
from teem.simulation.events import Batch
from teem.simulation.herd import Herd, check_room
from teem.simulation.spawning import helipads, seating
from teem.simulation.spawning.first_state import MOST_ANIMALS, Newcomers, Placement
from teem.simulation.spawning.population import Sites
from teem.species.species import Species

if TYPE_CHECKING:
    from teem.simulation.core import Core

MOST_GROUPS = 1000
"""Each keeps an eye on all the others."""

# A group that comes with the tiles has room for this many times its first number, as growing takes time.
_ROOM_ON_TILES = 3


def add_herd(
    core: "Core", name: Any, species: Species, placement: Placement, positions: Any, velocities: Any
) -> Herd:
    name = core.free_name("group", name)
    check_group_count(len(core.herds) + 1)
    check_watched(species, [*core.herds, name])
    core.check_named(species)
    seating.warn_of_misspelled_kinds(core, species)
    if species.swim is not None and not core.habitat.has_water and core.habitat.terrain is not None:
        raise SettingError(
            f"a {species.name} needs water, and this habitat has ground but none; "
            "add [water] with a level, or Habitat(water=teem.Water(level=…))"
        )
    on_tiles = (
        core.streamer is not None and placement == Placement() and positions is None and velocities is None
    )
    herd = Herd(name, species, core.settings.seed, core.processor, lives_on_tiles=on_tiles)
    if len(core.habitat.solids):
        herd.notice_solids()
    if on_tiles and core.streamer and core.habitat.tiles:
        core.streamer.catch_up()
        core.streamer.settle([herd], sorted(core.habitat.tiles.tiles))
        herd.table.reserve(_ROOM_ON_TILES * len(herd.table))
    else:
        spawn(core, herd, placement, positions, velocities)
    core.herds[name] = herd
    herd.notice_flow(core.flow_around(herd) is not None)
    core.replan()
    return herd


def check_group_count(count: int) -> None:
    if count > MOST_GROUPS:
        raise SettingError(f"a world holds at most {MOST_GROUPS:,} groups; add animals to those that it has")


def spawn(core: "Core", herd: Herd, placement: Placement, positions: Any, velocities: Any) -> np.ndarray:
    core.check_idle()
    check_room(herd.species, len(herd.table) + (placement.count or 0))
    if core.streamer:
        core.streamer.catch_up()
    newcomers = _newcomers(core, herd)
    is_on_map = positions is None and velocities is None and len(placement.at or ()) < 3
    if helipads.flies_by_rotor(herd) and is_on_map and placement.seated is None:
        # Without enough pads, they start in the air.
        with contextlib.suppress(SettingError):
            return spawn(core, herd, Placement(**dict(placement) | {"seated": True}), None, None)
    if placement.seated is None:
        columns = newcomers.as_asked(placement, positions, velocities)
        return _admit(core, herd, _readied(core, herd, columns, may_shift=positions is None))
    if placement.count is None or positions is not None or velocities is not None:
        raise SettingError("needs a count, and goes with neither positions nor velocities", ("seated",))
    seats = seating.choose_seats(
        core, herd, placement.seated, placement.count, placement.at, placement.radius
    )
    columns = _readied(core, herd, newcomers.at_places(seats.feet), may_shift=False)
    seating.seat(core, herd, columns, seats)
    return _admit(core, herd, columns)


def sites_on_tile(core: "Core", herd: Herd, tile: Tile) -> Sites:
    return _newcomers(core, herd).sites_on(tile)


def spawn_on_tile(core: "Core", herd: Herd, tile: Tile, sites: Sites) -> None:
    if columns := _newcomers(core, herd).on_tile(tile, sites):
        _admit(core, herd, _readied(core, herd, columns, may_shift=True))


def _readied(
    core: "Core", herd: Herd, columns: dict[str, np.ndarray], *, may_shift: bool
) -> dict[str, np.ndarray]:
    if helipads.flies_by_rotor(herd):
        helipads.prepare(core, herd, columns, may_shift=may_shift)
    return columns


def _newcomers(core: "Core", herd: Herd) -> Newcomers:
    core.habitat.refresh()
    room = MOST_ANIMALS - sum(len(each.table) for each in {*core.herds.values(), herd})
    return Newcomers(herd, core.habitat, core.space_for(herd), core.settings.seed, core.next_id, room)


def _admit(core: "Core", herd: Herd, columns: dict[str, np.ndarray]) -> np.ndarray:
    herd.append(columns)
    core.next_id += len(columns["id"])
    if len(columns["id"]):
        core.unreported.append(
            Batch("spawned", herd.name, core.clock.time, columns["id"], columns["position"])
        )
    return columns["id"]


def check_watched(mix: Species, groups: Collection[str]) -> None:
    for species in mix.by_kind().values():
        _check_watched(species, groups)


def _check_watched(species: Species, groups: Collection[str]) -> None:
    for group in set(species.routine.groups_named()) - set(groups):
        raise SettingError(f"{unknown('group', group, groups)} (add it first)", ("routine",))
    for name, behavior in species.behaviors.items():
        for group in behavior.groups_watched():
            if group not in groups:
                raise SettingError(f"{unknown('group', group, groups)} (add it first)", ("behaviors", name))
