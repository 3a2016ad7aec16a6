"""Adding the rows of new animals, in their first state."""

import math

import numpy as np

from teem.behaviors.stay_home import HAS_HOME, HOME
from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.random import random_share
from teem.engine.runtime.arrays import copy_into, part
from teem.engine.vectors import Vec, get, length, put
from teem.habitat.ground import AIR, surface_height, water_column
from teem.locomotion.animals import POSTURE_WIDTH, Posture, put_posture
from teem.locomotion.room import Room
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.roster import Roster
from teem.simulation.groups.traits import variation
from teem.simulation.spawning.place_finder import PlaceFinder
from teem.simulation.spawning.population import Sites
from teem.simulation.spawning.seat_finder import Seats
from teem.simulation.spawning.seating import seat

# A cluster starts heading one way, to within this angle.
_HEADING_SCATTER = math.radians(15)


@native
def admit(
    roster: Roster, group: GroupData, finder: PlaceFinder, sites: Sites, velocities: F64s, seats: Seats | None
) -> int:
    """Add an animal at each site, and return the row of the first. If memory runs out, nothing changes."""
    table, count = group.table, len(sites)
    speeds = group.heap.scratch(len(group.tuning.cohorts), np.float64)
    for number, cohort in enumerate(group.tuning.cohorts):
        speeds[number] = cohort.profile.flight.speed
    roster.log.reserve(count, 1)
    # Nothing can fail after this, which allocates before it changes the table.
    start = table.grow(count)
    stop, ids = start + count, table.edit("id")
    for index in range(count):
        ids[start + index] = roster.next_id + index
    group.tuning.traits.write(table, start, stop)
    _write_places(group, finder.room, start, sites)
    _write_motion(group, start, sites, velocities, speeds)
    if seats is not None:
        seat(group, start, seats)
    finder.placing.finish(finder.room, table, start, stop)
    first, last = start * POSTURE_WIDTH, stop * POSTURE_WIDTH
    copy_into(part(table.edit("last_posture"), first, last), part(table.read("posture"), first, last))
    roster.next_id += count
    group.order.strays += count
    positions = table.read("position")
    for row in range(start, stop):
        roster.log.add("spawned", group.name, ids[row], get(positions, row))
    return start


@native
def _write_places(group: GroupData, room: Room, start: int, sites: Sites) -> None:
    table, ground = group.table, room.space.ground
    positions, floors = table.edit("position"), table.edit("ground")
    homes, has_home = table.edit(HOME), table.edit(HAS_HOME)
    for index in range(len(sites)):
        row, place = start + index, get(sites.places, index)
        put(positions, row, place)
        if ground.medium == AIR:
            floors[row] = surface_height(ground, place.x, place.y)
        else:
            floors[row] = water_column(ground, place.x, place.y)[0]
        if len(has_home):
            put(homes, row, get(sites.homes, index))
            has_home[row] = 1


@native
def _write_motion(group: GroupData, start: int, sites: Sites, given: F64s, speeds: F64s) -> None:
    table, seed = group.table, group.seed
    course_key, heading_key, phase_key = seed.stream("course"), seed.stream("heading"), seed.stream("phase")
    ids, cohorts, paces = table.read("id"), table.read("cohort"), table.read("pace")
    velocities, postures = table.edit("velocity"), table.edit("posture")
    for index, cluster in enumerate(sites.clusters):
        row = start + index
        angle = random_share(course_key, cluster, 0, 0) * math.tau
        angle += _HEADING_SCATTER * variation(heading_key, ids[row])
        heading = Vec(math.cos(angle), math.sin(angle), 0.0)
        velocity = heading * (speeds[cohorts[row]] * paces[row])
        if len(given):
            velocity = get(given, index if len(given) > 3 else 0)
            if velocity.x != 0 or velocity.y != 0:
                angle = math.atan2(velocity.y, velocity.x)
                heading = Vec(math.cos(angle), math.sin(angle), 0.0)
        pitch, phase = velocity.z / max(length(velocity), 1e-9), (variation(phase_key, ids[row]) + 1) * 0.4999
        put(velocities, row, velocity)
        put_posture(postures, row, Posture(heading.x, heading.y, pitch, 0.0, phase, 1.0))
