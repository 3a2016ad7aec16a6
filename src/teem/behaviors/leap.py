import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering
from teem.behaviors.others import Others
from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import F32s, F64s, Key, U8s
from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_share
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.vectors import Vec, dot, get, level, put, unit, widen
from teem.habitat.ground import (
    AIR,
    SIDE_AIR,
    TOP_WATER,
    is_in_element,
    levels,
    sweep_surface,
    water_above,
)
from teem.habitat.space import Space, is_inside, wrapped
from teem.locomotion.animals import Animals, Posture, get_posture, heading, put_posture
from teem.locomotion.collision.nearby import Nearby, is_among_solids
from teem.locomotion.flight import GRAVITY
from teem.locomotion.resources import Mover
from teem.settings import setting

# It leaps from no deeper than this many lengths, and its way is tried at so many places.
_DEEPEST, _CHORDS = 6.0, 10
# It goes ahead at this share of the speed with which it leaves the water.
_AHEAD = 0.5


class Leap(Behavior):
    """A swimmer near the surface leaps clear of it now and then, with a `splashed` event at each end."""

    name: ClassVar[str] = "leap"
    runs_on_gpu: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = (
        Column("leap_start", np.float64, (3,)),
        Column("leap_launch", np.float32, (3,)),
        Column("leap_depth", np.float32),
        Column("leap_age", np.float32),
        Column("has_splashed", np.uint8),
    )
    weight: float = setting(0.5, "How often each one leaps. 0 is off.", unit="1/min", ge=0, le=1e6)
    height: float = setting(1.5, "How high it gets.", unit="lengths", gt=0, le=100)

    @native
    def is_applicable(self, space: Space) -> bool:
        return space.ground.has_water and space.ground.medium not in (AIR, SIDE_AIR, TOP_WATER)

    @native
    def bind(self, steering: Steering, mover: Mover, nearby: Nearby, others: Others, seed: Seed) -> None:
        size, gravity = mover.size, GRAVITY * mover.size.scale
        arc = columns_as(
            _Arc,
            mover.table,
            weights=steering.weights,
            key=seed.stream(self.name),
            dt=mover.timing.dt,
            rise=math.sqrt(2 * gravity * self.height * size.length),
            gravity=gravity,
            radius=size.radius,
        )
        steering.looks.add(_leap.bind(mover.animals, mover.space, nearby, arc))
        steering.steps.call(_report, mover, others, arc.has_splashed)


class _Arc(NamedTuple):
    """A leap is a straight dash to the surface, a parabola, and a straight plunge back to the same depth."""

    leap_start: F64s
    leap_launch: F32s
    leap_depth: F32s
    leap_age: F32s
    """It is 0 for one that isn't leaping."""
    has_splashed: U8s
    size: F32s
    weights: F32s
    key: Key
    dt: float
    rise: float
    gravity: float
    radius: float


@inline
def _report(mover: Mover, others: Others, has_splashed: np.ndarray) -> None:
    for row in mover.table.rows_by_id:
        if has_splashed[row]:
            has_splashed[row] = 0
            others.presences.log.add(
                "splashed", others.own.name, mover.animals.ids[row], get(mover.animals.position, row)
            )


@inline
def _height_at(arc: _Arc, depth: float, age: float) -> tuple[float, float]:
    """The height over the surface, and the speed upward."""
    since, aloft = age - depth / arc.rise, 2 * arc.rise / arc.gravity
    if since < 0:
        return arc.rise * since, arc.rise
    if since > aloft:
        return arc.rise * (aloft - since), -arc.rise
    return since * (arc.rise - arc.gravity * since / 2), arc.rise - arc.gravity * since


@inline
def _duration(arc: _Arc, depth: float) -> float:
    return 2 * depth / arc.rise + 2 * arc.rise / arc.gravity


@inline
def _is_clear(
    space: Space, bvh: np.ndarray, arc: _Arc, start: Vec, launch: Vec, depth: float, radius: float
) -> bool:
    before, is_clear, surface = start, True, dot(start, space.up) + depth
    for chord in range(1, _CHORDS + 1):
        age = _duration(arc, depth) * chord / _CHORDS
        after, below = (
            start + launch * age + space.up * (depth + _height_at(arc, depth, age)[0]),
            start + launch * age,
        )
        is_clear = is_clear and is_inside(space.box, after, 2 * radius) and wrapped(space.box, after) == after
        is_clear = is_clear and is_in_element(space.ground, below.x, below.y, below.z, 2 * radius)
        is_clear = is_clear and abs(water_above(space.ground, below.x, below.y) - surface) < 0.1 * radius
        is_clear = is_clear and sweep(bvh, before, after - before, 1.5 * radius, NO_PART).share > 1
        is_clear = is_clear and (
            space.is_flat or sweep_surface(space.ground, before, after - before, 1.5 * radius).share > 1
        )
        before = after
    return is_clear


@Rule
def _leap(row: int, animals: Animals, space: Space, nearby: Nearby, arc: _Arc) -> None:
    """It runs after the fish's own move, and takes the place of that."""
    position, radius = get(animals.position, row), arc.radius * arc.size[row]
    if arc.leap_age[row] == 0:
        if (
            random_share(arc.key, animals.ids[row], animals.tick[0], 0)
            < arc.weights[animals.state[row]] * arc.dt / 60
        ):
            depth, forward = (
                water_above(space.ground, position.x, position.y) - dot(position, space.up),
                widen(heading(animals, row)),
            )
            launch = unit(forward - space.up * dot(forward, space.up)) * (_AHEAD * arc.rise)
            if 0 < depth < _DEEPEST * 2 * radius and _is_clear(
                space, nearby.bvh, arc, position, launch, depth, radius
            ):
                put(arc.leap_start, row, position)
                put(arc.leap_launch, row, launch)
                arc.leap_depth[row], arc.leap_age[row] = depth, 1e-6
        return
    start, launch, depth, age = (
        get(arc.leap_start, row),
        widen(get(arc.leap_launch, row)),
        np.float64(arc.leap_depth[row]),
        np.float64(arc.leap_age[row]),
    )
    later = min(age + arc.dt, _duration(arc, depth))
    (was, _), (height, climb) = _height_at(arc, depth, age), _height_at(arc, depth, later)
    before, end = (
        start + launch * age + space.up * (depth + was),
        start + launch * later + space.up * (depth + height),
    )
    velocity, now = launch + space.up * climb, get_posture(animals.posture, row)
    # A solid that has come into its way stops the leap from going on ahead.
    if sweep(nearby.bvh, before, end - before, radius, NO_PART).share <= 1:
        end, later = before, _duration(arc, depth)
    bearing, pitch = unit(level(velocity)), unit(velocity).z
    put(animals.position, row, end)
    put(animals.move, row, end - before)
    put(animals.velocity, row, velocity if later < _duration(arc, depth) else launch * 0.5)
    put_posture(animals.posture, row, Posture(bearing.x, bearing.y, pitch, 0.0, np.float64(now.phase), 1.0))
    arc.leap_age[row], arc.has_splashed[row] = (
        later * (later < _duration(arc, depth)),
        (was < 0) != (height < 0),
    )
    animals.ground[row] = levels(space.ground, end.x, end.y)[0]
    if is_among_solids(nearby):
        nearby.clearance[row] = 0
