"""The motion of animals that are set aside: held, let go outside their medium, or struck."""

import math

import numpy as np

from teem.engine.native.marks import inline, native
from teem.engine.random import random_vec
from teem.engine.runtime.arrays import copy_into, part
from teem.engine.runtime.heap import Struct
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.spatial.geometry import ORIGIN, earlier
from teem.engine.vectors import Vec, dot, f32, get, highest, length, level, limited, lowest, put, unit, widen
from teem.habitat.ground import is_loaded, is_tiled, levels, surface_height
from teem.habitat.landmarks import Landmarks
from teem.habitat.space import Space, sweep_walls, wrapped
from teem.locomotion.animals import Posture, get_posture, put_posture
from teem.locomotion.clips import IDLE_LOOP_S
from teem.locomotion.flight import GRAVITY, ease
from teem.locomotion.media import IN_WATER
from teem.locomotion.resources import SolidTree
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.data import (
    DROPPED,
    FALLING,
    HELD,
    LYING,
    NEAR,
    THICKNESS,
    GroupData,
    is_set_aside,
)
from teem.simulation.groups.profiles import Profile
from teem.simulation.play.sounds import Sounds
from teem.simulation.play.water import depth_at, sweep_terrain

# Its greatest speed of falling in m/s, for each square root of its length in m. A pigeon's is 8.
_FALLING_SPEED = 14.0
# In body lengths a second: how fast it floats up, and how fast a stranded fish flops.
_FLOATING, _FLOPPING = 1.0, 6.0
# The times in which water and the ground stop it, and in which it rolls over.
_WATER_S, _GROUND_S, _ROLLING_S = 0.35, 0.1, 0.25
_FRICTION = 2.0
_ON_ITS_SIDE = 1.5  # rad
_FLOOR_COSINE, _MOST_SLIDES, _LIFT = 0.6, 3, 1e-3


class Falling(Struct):
    environment: EnvironmentData
    landmarks: Landmarks
    sounds: Sounds

    @native
    def update(self, group: GroupData, dt: float) -> None:
        table, used, is_freed = group.table, self.heap.scratch_used, False
        activities = self.heap.scratch(len(table), np.uint8)
        copy_into(activities, table.read("activity"))
        for row in part(table.rows_by_id, 0, len(table)):
            if row >= table.active and is_set_aside(activities[row]):
                profile, before = group.tuning.cohorts[table.read("cohort")[row]].profile, activities[row]
                if before == HELD:
                    put_in_hand(self.environment, self.landmarks, group, row, Vec(math.nan, 0.0, 0.0))
                elif before == DROPPED and self._can_go(group, row):
                    activities[row], is_freed = NEAR, True
                    _resume(group, row)
                elif self._drift(group, row, profile, before == DROPPED, dt) and before == FALLING:
                    activities[row] = table.edit("activity")[row] = LYING
                    place = get(table.read("position"), row)
                    self.sounds.roster.log.add("fell", group.name, table.read("id")[row], place)
                space = _space_at(self.environment, group, get(table.read("position"), row))
                _hold_body(space, group, row, profile, activities[row], dt)
        if is_freed:
            group.set_activity(activities)
        self.heap.scratch_used = used

    @native
    def _can_go(self, group: GroupData, row: int) -> bool:
        """Whether its whole body is in its medium."""
        place = get(group.table.read("position"), row)
        space = _space_at(self.environment, group, place)
        radius = group.tuning.ball_radius * group.table.read("size")[row]
        depth = depth_at(space, group.tuning.medium, place)
        ground, clearance = space.ground, radius * (1 + space.ground.steepest[0])
        is_over_ground = not ground.exists or place.z > levels(ground, place.x, place.y)[0] + clearance
        return is_over_ground and (depth if group.tuning.medium == IN_WATER else -depth) > radius

    @native
    def _drift(self, group: GroupData, row: int, profile: Profile, is_alive: bool, dt: float) -> bool:
        """Fall through air, and float in water. One that is alive makes for its medium. Says if it rests."""
        table, medium, up = group.table, group.tuning.medium, self.environment.space.up
        start, velocity = get(table.read("position"), row), widen(get(table.read("velocity"), row))
        space, key = _space_at(self.environment, group, start), group.seed.stream("flop")
        size, is_lying = profile.body.length, length(velocity) == 0
        radius, depth, floating = THICKNESS * size, depth_at(space, medium, start), _FLOATING * size
        if is_alive and medium != IN_WATER:
            # It rises at a slant that changes each second, which takes it out from under anything.
            whim = widen(random_vec(key, table.read("id")[row], int(self.sounds.clock.time)))
            wanted_way = up + unit(level(whim) - up * dot(whim, up)) * 0.5
            velocity = velocity + (wanted_way * profile.flight.max_climb - velocity) * ease(dt, _GROUND_S)
        elif depth > 0:
            # Where the water has no surface to reach, it only stops.
            has_top = depth < math.inf or _has_ceiling(space)
            wanted = min(floating, (depth - radius / 2) / (4 * _WATER_S)) * has_top
            wanted = -floating if is_alive and depth < 2 * profile.body.radius else wanted
            velocity = velocity + (up * wanted - velocity) * ease(
                dt, _WATER_S / (1 + 4 * (dot(velocity, up) < 0))
            )
        elif length(up) == 0:
            velocity = velocity * (1 - ease(dt, 3 * _GROUND_S))
        else:
            fastest = _FALLING_SPEED * math.sqrt(size * profile.scale)
            velocity = velocity - up * (GRAVITY * profile.scale * dt)
            velocity = velocity * (1 / (1 + GRAVITY * profile.scale * dt * length(velocity) / fastest**2))
        bvh = self.environment.habitat_data.solids.bvh.current()
        move, normal = _swept(space, bvh, start, velocity * dt, radius, is_lying)
        if is_alive and medium != IN_WATER and length(move) == 0:
            # Wedged, it crawls.
            move, normal = _swept(
                space, bvh, start, (velocity - up * dot(velocity, up)) * dt, radius / 4, False
            )
        if (
            self.environment.habitat_data.is_overhead
            and start.z < 0
            and not _is_over_water(space, start + move)
        ):
            move, normal = up * move.z, unit(level(move)) * -1.0
        velocity = velocity - normal * min(dot(velocity, normal), 0.0)
        is_borne = abs(dot(normal, up)) > _FLOOR_COSINE
        if is_borne:
            velocity = limited(
                velocity, max(length(velocity) - _FRICTION * GRAVITY * profile.scale * dt, 0.0)
            )
        is_still = length(velocity) < 0.2 * floating and (is_borne or depth > 0 or length(up) == 0)
        if is_alive and medium == IN_WATER and is_still and depth <= 0:
            whim = widen(random_vec(key, table.read("id")[row], self.sounds.clock.tick))
            whim = unit(level(whim) - up * dot(whim, up) + level(normal) * 4.0)
            velocity = (whim * 0.6 + up) * (_FLOPPING * size)
        put(table.edit("position"), row, start + move)
        put(table.edit("move"), row, move)
        put(table.edit("velocity"), row, velocity)
        if depth <= 0 < depth_at(space, medium, start + move) and length(velocity) > 2 * floating:
            self.sounds.tell(group, "splashed", row)
        return is_still and (is_borne or not radius < depth < math.inf)


@native
def _is_over_water(space: Space, place: Vec) -> bool:
    return depth_at(space, IN_WATER, place) > -math.inf


@native
def _space_at(environment: EnvironmentData, group: GroupData, place: Vec) -> Space:
    """All of the world. An overhead view has beds only for swimmers, and only where there is water."""
    space, own = environment.space, environment.regions[group.tuning.medium].space.ground
    deep = space._replace(ground=space.ground._replace(grid=own.grid, has_water=own.has_water, sea=own.sea))
    return deep if environment.habitat_data.is_overhead and _is_over_water(deep, place) else space


@inline
def _has_ceiling(space: Space) -> bool:
    return (space.box.high.y if space.is_side_view else space.box.high.z) < math.inf


@native
def _swept(
    space: Space, bvh: SolidTree, start: Vec, wanted: Vec, radius: float, sticks: bool
) -> tuple[Vec, Vec]:
    """As much of a move as is free, bent along what it meets, and the normal of the last of that."""
    move, normal = wanted, ORIGIN
    for _ in range(_MOST_SLIDES):
        end = start + move
        if wrapped(space.box, end) != end or (
            is_tiled(space.ground) and not is_loaded(space.ground, end.x, end.y)
        ):
            return ORIGIN, unit(move) * -1.0
        hit = earlier(sweep_walls(space.box, start, move, radius), sweep(bvh, start, move, radius, NO_PART))
        hit = earlier(hit, sweep_terrain(space.ground, start, move, radius))
        if hit.share > 1:
            return move, normal
        normal = unit(level(hit.normal)) if space.is_flat else hit.normal
        if abs(dot(normal, space.up)) > _FLOOR_COSINE and sticks:
            return move * hit.share, normal
        rest = move * (1 - hit.share)
        move = move * hit.share + rest - normal * (min(dot(rest, normal), 0.0) - _LIFT * length(move))
    return ORIGIN, normal


@native
def put_in_hand(
    environment: EnvironmentData, landmarks: Landmarks, group: GroupData, row: int, at: Vec
) -> None:
    """Move it to what holds it, or else to a point if there is one. It stays in bounds and above ground."""
    table, space = group.table, environment.space
    start, thing = get(table.read("position"), row), landmarks.with_key(table.read("destination_key")[row])
    at = at if thing is None else thing.point
    at = (
        start if math.isnan(at.x) else Vec(at.x, at.y, start.z if math.isnan(at.z) or space.is_flat else at.z)
    )
    inset = Vec(1.0, 1.0, 1.0) * (THICKNESS * group.tuning.lead.body.length)
    at = wrapped(space.box, highest(lowest(at, space.box.high - inset), space.box.low + inset))
    at = start if is_tiled(space.ground) and not is_loaded(space.ground, at.x, at.y) else at
    bed = _space_at(environment, group, at).ground
    if space.ground.exists:
        at = at._replace(z=max(at.z, levels(bed, at.x, at.y)[0] + inset.z))
    put(table.edit("position"), row, at)
    # A hand is moved once a frame, and is drawn where it is.
    put(table.edit("move"), row, ORIGIN)


@inline
def _resume(group: GroupData, row: int) -> None:
    """What it knew of its surroundings is out of date."""
    table, place = group.table, get(group.table.read("position"), row)
    clearances, trapped = table.edit("clearance"), table.edit("is_trapped")
    if len(clearances):
        clearances[row], trapped[row] = 0, 1
    held = get_posture(table.read("posture"), row)
    ahead = Vec(held.heading_x, held.heading_y, f32(0)) * f32(group.tuning.lead.flight.min_speed / 2)
    put(
        table.edit("velocity"),
        row,
        limited(get(table.read("velocity"), row) + ahead, f32(group.tuning.lead.flight.speed)),
    )
    put(table.edit("move"), row, ORIGIN)
    if len(table.read("seat")):
        put(table.edit("seat"), row, place)


@native
def _hold_body(space: Space, group: GroupData, row: int, profile: Profile, activity: int, dt: float) -> None:
    """One that is struck rolls onto its side. The others flap, wriggle or sit still."""
    table, is_swimming = group.table, group.tuning.medium == IN_WATER
    before, place = get_posture(table.read("posture"), row), get(table.read("position"), row)
    is_limp = activity in (FALLING, LYING)
    side = (_ON_ITS_SIDE if table.read("id")[row] % 2 else -_ON_ITS_SIDE) * (is_limp and not space.is_flat)
    roll = math.atan2(before.bank, 1.0)
    roll = roll + (side - roll) * ease(dt, _ROLLING_S) if activity != NEAR else 0.0
    beats = (
        0.0 if is_limp else 1 / IDLE_LOOP_S if activity == HELD and not is_swimming else profile.flight.beat
    )
    phase = before.phase + beats * dt
    now = Posture(
        before.heading_x,
        before.heading_y,
        before.pitch * f32(1 - ease(dt, _ROLLING_S)),
        f32(math.tan(roll)),
        f32(phase - math.floor(phase)),
        f32(not is_limp),
    )
    put_posture(table.edit("last_posture"), row, before)
    put_posture(table.edit("posture"), row, now)
    ground = space.ground
    table.edit("ground")[row] = (
        levels(ground, place.x, place.y)[0] if is_swimming else surface_height(ground, place.x, place.y)
    )
