"""Adding animals to a group, which needn't be in the roster yet. A refusal or a failure changes nothing."""

import math

import numpy as np

from teem.engine.native.intrinsics import array_at
from teem.engine.native.marks import native
from teem.engine.runtime.text import Count, refuse, refuse_setting
from teem.engine.vectors import get
from teem.habitat.ground import is_tiled
from teem.habitat.tile_directory import HEIGHTS, find_tile
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.roster import Roster
from teem.simulation.groups.tuning import check_room
from teem.simulation.spawning.first_state import admit
from teem.simulation.spawning.given_places import fault_on_the_map, settled
from teem.simulation.spawning.needs import room_for
from teem.simulation.spawning.perch_ranking import SeatSearch
from teem.simulation.spawning.phrases import Place
from teem.simulation.spawning.place_finder import PlaceFinder, on_the_map
from teem.simulation.spawning.population import Population, Sites, tile_sites
from teem.simulation.spawning.request import MOST_ANIMALS, NO_COUNT, Request, check_request, check_row_count
from teem.simulation.spawning.seat_finder import SeatFinder
from teem.simulation.spawning.seating import check_kinds_exist, check_seating


@native
def check_habitat(environment: EnvironmentData, group: GroupData, species_name: str) -> None:
    """Refuse a group whose species can't live here at all."""
    group.tuning.lead.locomotion.check_habitat(room_for(environment, group), species_name)


@native
def spawn(roster: Roster, environment: EnvironmentData, group: GroupData, request: Request) -> int:
    """Return how many were added. Their ids count up from the roster's `next_id` before."""
    check_request(request, environment.space.is_flat)
    finder, given = PlaceFinder(group.heap, environment, group), len(request.positions) // 3
    count = given if given else request.count
    if count == NO_COUNT and group.tuning.is_kept_near:
        count = 0
    elif count == NO_COUNT:
        count = Population(group.heap, finder, group).count_by_density()
    _check_count(roster, group, finder, count)
    if len(request.velocities) > 3:
        check_row_count("velocities", len(request.velocities) // 3, count)
    if request.is_seated:
        _spawn_seated(roster, environment, group, finder, request)
    elif not (finder.placing.needs_pads and _starts_on_pads(roster, environment, group, finder, request)):
        sites = _sites(group, finder, request, roster.next_id, count)
        if not given:
            finder.placing.space_out(finder.room, sites.places, group.table, roster.tables)
        admit(roster, group, finder, sites, request.velocities, None)
    return count


@native
def room_left(roster: Roster, group: GroupData) -> int:
    left = MOST_ANIMALS - len(group.table)
    for table in roster.tables:
        left -= 0 if table is group.table else len(table)
    return left


@native
def _check_count(roster: Roster, group: GroupData, finder: PlaceFinder, count: int) -> None:
    if count > room_left(roster, group):
        refuse_setting(
            "count",
            f"{Count(count)} more would pass the limit of {Count(MOST_ANIMALS)} animals a world; add fewer",
        )
    check_room(group.tuning.lead.neighbors, len(group.table) + count)
    finder.placing.check_count(finder.room, len(group.table) + count)


@native
def _sites(group: GroupData, finder: PlaceFinder, request: Request, first_id: int, count: int) -> Sites:
    heap = group.heap
    if len(request.positions) or count == 0:
        sites = Sites(heap, count)
        for index in range(count):
            place = settled(finder.room, finder.placing, get(request.positions, index), "positions")
            sites.set(index, place, place, first_id)
        return sites
    if request.count == NO_COUNT or not (request.is_placed or group.tuning.lead.spawn.together):
        return Population(heap, finder, group).in_clusters(first_id, count)
    at, radius = request.at if request.has_at else Population(heap, finder, group).best_spot(), request.radius
    radius = finder.roomy_radius(count, not math.isnan(at.z)) if math.isnan(radius) else radius
    sites = Sites(heap, count)
    finder.fill_around(at, radius, group.seed.stream("place"), first_id, sites.places)
    for index in range(count):
        sites.set(index, get(sites.places, index), at, first_id)
    return sites


@native
def _spawn_seated(
    roster: Roster, environment: EnvironmentData, group: GroupData, finder: PlaceFinder, request: Request
) -> None:
    check_seating(group, request.kinds)
    check_kinds_exist(environment.habitat_data.perches, request.kinds)
    fault = fault_on_the_map(finder.room, environment.space.box, request.at) if request.has_at else ""
    if len(fault):
        refuse_setting("at", f"{Place(on_the_map(request.at))} {fault}")
    found = _seat_all_or_none(roster, environment, group, request)
    if found < request.count:
        refuse_setting(
            "seated",
            f"only {Count(found)} free perches suit, for {Count(request.count)} animals; "
            'lower the count, widen the radius, allow more kinds such as "ground", or add perches '
            "or solids, which in a game need collision shapes",
        )


@native
def _starts_on_pads(
    roster: Roster, environment: EnvironmentData, group: GroupData, finder: PlaceFinder, request: Request
) -> bool:
    """Seat them, unless they are to start in the air or there are too few pads."""
    if (
        request.count == NO_COUNT
        or len(request.positions) + len(request.velocities)
        or "perch" not in group.table
    ):
        return False
    if request.has_at and (
        not math.isnan(request.at.z) or len(fault_on_the_map(finder.room, environment.space.box, request.at))
    ):
        return False
    return (
        _seat_all_or_none(roster, environment, group, request._replace(kinds=None, is_among=False))
        == request.count
    )


@native
def _seat_all_or_none(
    roster: Roster, environment: EnvironmentData, group: GroupData, request: Request
) -> int:
    """Returns how many seats there were."""
    heap, ids = group.heap, group.heap.scratch(request.count, np.int64)
    for index in range(request.count):
        ids[index] = roster.next_id + index
    search = SeatSearch(request.kinds, request.among, request.is_among, request.at, request.radius, math.inf)
    seat_finder = SeatFinder(heap, roster, environment, group, search)
    seats = seat_finder.seats_for(ids)
    if seats.found == request.count:
        sites = Sites(heap, request.count)
        for index, identity in enumerate(ids):
            sites.set(index, get(seats.feet, index), get(seats.feet, index), identity)
        admit(roster, group, seat_finder.picker.finder, sites, request.velocities, seats)
    return seats.found


@native
def spawn_on_tile(
    roster: Roster, environment: EnvironmentData, group: GroupData, column: int, row: int
) -> int:
    """Add a loaded tile's animals, less as many as are still alive from its last time. Returns how many."""
    return fill_tile(roster, environment, group, column, row, sites_on_tile(environment, group, column, row))


@native
def sites_on_tile(environment: EnvironmentData, group: GroupData, column: int, row: int) -> Sites:
    """The first half of `spawn_on_tile`, which changes nothing."""
    ground = environment.space.ground
    if not (is_tiled(ground) and "birthplace" in group.table):
        refuse(f"group '{group.name}' doesn't come with tiles; give it a count instead")
    entry = find_tile(ground.directory, column, row)
    if ground.directory[entry + HEIGHTS] == 0:
        refuse(f"tile ({column}, {row}) is not loaded; add it first")
    return tile_sites(PlaceFinder(group.heap, environment, group), group, entry)


@native
def fill_tile(
    roster: Roster, environment: EnvironmentData, group: GroupData, column: int, row: int, sites: Sites
) -> int:
    """The second half of `spawn_on_tile`."""
    born, alive = group.table.read("birthplace"), 0
    for index in range(len(group.table) if len(sites) else 0):
        alive += born[2 * index] == column and born[2 * index + 1] == row
    sites = sites.between(alive, alive + room_left(roster, group))
    if len(sites):
        finder = PlaceFinder(group.heap, environment, group)
        finder.placing.check_count(finder.room, len(group.table) + len(sites))
        finder.placing.space_out(finder.room, sites.places, group.table, roster.tables)
        start = admit(roster, group, finder, sites, array_at(0, np.float64, 0), None)
        born = group.table.edit("birthplace")
        for index in range(start, start + len(sites)):
            born[2 * index], born[2 * index + 1] = column, row
    return len(sites)
