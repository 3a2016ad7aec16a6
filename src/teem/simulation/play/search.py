"""Finding the animals in a ball, a box or a cone, or along a ray."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.kinds import Of
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import Ranked, part, sort
from teem.engine.runtime.documents import Node
from teem.engine.runtime.text import refuse
from teem.engine.spatial.bvh_queries import flagged, sweep
from teem.engine.vectors import Vec, dot, get, length, level, shortest, unit
from teem.habitat.solid_flags import FOLIAGE, THREAT_BODY
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.roster import Roster
from teem.simulation.play.water import sweep_terrain
from teem.simulation.zones import ZoneExtent

BALL, BOX, CONE, RAY = range(4)
USUAL_CONE = 90.0  # °


class Query(NamedTuple):
    shape: int
    at: Vec
    """A z of NaN stands for every height."""
    way: Vec
    """A box's sides, a cone's direction, or the way from a ray's start to its end."""
    radius: float
    angle: float
    """A cone's whole width, in degrees."""
    groups: Node | None
    """The names of the only groups to search."""


class Find(NamedTuple):
    id: int
    group: int
    """Its group's place in the roster."""
    position: Vec
    distance: float


Finds = Annotated[np.ndarray, Of(Find)]


@native
def search(roster: Roster, environment: EnvironmentData, query: Query) -> Finds:
    """The nearest come first. The result is scratch."""
    heap, total, count, space = roster.heap, 0, 0, environment.space
    for name in query.groups:  # type: ignore[union-attr]
        if roster.named(name.text()) is None:
            refuse(f"there is no group called '{name.text()}'")
    is_level = space.is_flat or math.isnan(query.at.z)
    at, way = Vec(query.at.x, query.at.y, 0.0) if is_level else query.at, query.way
    way = Vec(way.x, way.y, 0.0) if query.shape != BOX and (is_level or math.isnan(way.z)) else way
    if query.shape >= CONE and length(way) == 0:
        refuse("a cone or a ray needs a direction; give one that isn't zero")
    if query.shape == RAY and (space.is_flat or not is_level):
        way = way * _open_share(environment, at, way)
    query, cosine = query._replace(at=at, way=way), math.cos(math.radians(query.angle / 2))
    for group in roster.groups:
        total += len(group.table)
    finds, ranking = heap.scratch(total, Find), heap.scratch(total, Ranked)
    for number, group in enumerate(roster.groups):
        table, radius = group.table, group.tuning.lead.body.radius
        ids, positions, sizes = table.read("id"), table.read("position"), table.read("size")
        hidden = table.read("hidden")
        for row in range(len(table) if query.groups is None or group.name in query.groups else 0):
            offset = get(positions, row) - at
            offset = level(offset) if is_level else offset
            offset = offset if query.shape == RAY else shortest(offset, space.box.period)
            distance = _distance(query, offset, radius * sizes[row], cosine)
            if distance >= 0 and not (len(hidden) and hidden[row] >= 1):
                finds[count] = Find(ids[row], number, get(positions, row), distance)
                ranking[count], count = Ranked(distance, float(ids[row]), count), count + 1
    sort(part(ranking, 0, count))
    ordered = heap.scratch(count, Find)
    for index in range(count):
        ordered[index] = finds[ranking[index].item]
    return ordered


@inline
def _open_share(environment: EnvironmentData, start: Vec, way: Vec) -> float:
    """A ray ends at the first solid or terrain. Water, plants and the player's own body let it pass."""
    bvh, ground = environment.habitat_data.solids.bvh.current(), environment.space.ground
    share = min(sweep(bvh, start, way, 0.0, flagged(FOLIAGE | THREAT_BODY)).share, 1.0)
    return min(share, sweep_terrain(ground, start, way, 0.0).share)


@inline
def _distance(query: Query, offset: Vec, body: float, cosine: float) -> float:
    """It is negative for one that isn't found."""
    distance = length(offset)
    if query.shape == RAY:
        along = dot(offset, unit(query.way))
        aside = length(offset - unit(query.way) * along)
        return along if 0 <= along <= length(query.way) and aside <= query.radius + body else -1.0
    extent = ZoneExtent(math.nan if query.shape == BOX else query.radius, query.way)
    is_in_cone = query.shape != CONE or dot(offset, unit(query.way)) >= distance * cosine
    return distance if is_in_cone and extent.holds(offset, 1.0) else -1.0
