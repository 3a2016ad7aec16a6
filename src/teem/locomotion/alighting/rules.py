"""The rule that moves a perching bird, at each stage from one perch to the next."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline
from teem.engine.random import random_vec, stream
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import (
    HALF,
    NOTHING,
    ONE,
    TINY,
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    level,
    limited,
    narrow,
    put,
    ramp,
    unit,
)
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import (
    Limits,
    Motion,
    get_trip,
    heading_from_the_side,
    homing_share,
    leg_power,
    piloted,
    push_to_rise,
    put_trip,
    stopping_speed,
    upright,
)
from teem.locomotion.animals import (
    Animals,
    face,
    get_posture,
    has_target,
    heading,
    left_of,
    turned,
    way_to_go,
)
from teem.locomotion.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE
from teem.locomotion.flapping import Envelope, flown
from teem.locomotion.homing import Homing
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes

STAGES = ("circle", "rest", "take_off", "fly", "glide", "land", "walk")
CIRCLE, REST, TAKE_OFF, FLY, GLIDE, LAND, WALK = range(len(STAGES))
ROAM = len(STAGES)
"""The stage of roaming, which only a roosting flock has. It flies as in `CIRCLE`."""

KEY = stream(0, "alighting")

_SWIVEL_RATE = f32(5.0)  # rad/s
_SWIVEL_GAIN = f32(1.8)
# In the flare it turns by this many radians in a wing beat, if that is quicker.
_FLARING_TURN = f32(0.8)
_LEAST_CLIP_S = 0.4
# Between bounds it sinks and rises at up to this share of its cruising speed.
_BOUNDING = 0.07
_WALKING_SPEED = 1.3  # body lengths a second
# Within this many strides of its goal, it no longer turns toward it.
_NEARLY_THERE = f32(0.05)
# It steps sideways for up to this many strides, at this share of its walking speed.
_SIDLING_STRIDES, _SIDLING_PACE = f32(4), f32(0.3)
# The behaviors have no say this near to either end, in seconds at the cruising speed.
_UNDISTURBED_S = f32(0.8)
# One that is frightened off leaves at this share of its cruising speed.
_BOLTING = f32(0.4)
# Afloat, its center is at this share of the height that it has standing.
_AFLOAT, _SINKING_S = 0.25, f32(0.12)
# One that lets go of a ceiling drops at this share of its quickest descent.
_DROPPING = f32(0.4)


class Gait(NamedTuple):
    dt: float
    take_off_s: float
    landing_s: float
    beat_s: float
    walking_speed: float
    stride: float
    side_stride: float
    """It is 0 for a body with no clips for stepping sideways."""
    pause: float
    pauses_per_tick: float
    bounding: float
    """The speed in m/s at which it rises and sinks with each pause, or 0 if it glides then."""
    up: Vec
    """The world's up, which is zero in a view from above."""

    @property
    def flaring_s(self) -> float:
        """The time before the touchdown at which the wings start to brake: enough to begin the clip."""
        return self.landing_s * TOUCHDOWN_PHASE + 2 * self.beat_s


@inline
def clip_seconds(beat: float) -> tuple[float, float]:
    """How long a take-off and a landing last. Each of those clips holds two wing beats."""
    two_beats = 2 * (1 / max(beat, 1))
    return max(two_beats / (1 - LIFT_OFF_PHASE), _LEAST_CLIP_S), max(
        two_beats / TOUCHDOWN_PHASE, _LEAST_CLIP_S
    )


@inline
def gait_of(mover: Mover) -> Gait:
    times = mover.timing.dt, *clip_seconds(mover.flight.beat), 1 / max(mover.flight.beat, 1)
    walking = _WALKING_SPEED * mover.size.length, clips.STRIDE * mover.size.length, mover.size.side_stride
    flight = mover.flight
    pausing = flight.pause, mover.timing.dt / flight.pause_every, _BOUNDING * flight.speed * flight.bounds
    return Gait(*narrowed((*times, *walking, *pausing)), narrow(mover.space.up))


class Bird(NamedTuple):
    act: np.ndarray
    trip: np.ndarray
    facing: np.ndarray
    """The way that it means to face while it is on its feet, or zero."""
    wants_to_peck: np.ndarray
    """1 to peck at once, or `PREEN` or `STRETCH` to do that after its idle loop."""
    hangs: np.ndarray
    """Whether the seat that it has, makes for or is leaving is under a ceiling."""
    is_afloat: np.ndarray
    last_posture: np.ndarray
    tempo: np.ndarray
    haste: np.ndarray
    """How many times as fast as usual it walks. It is empty until the game has played with the group."""


@inline
def motion_of(animals: Animals, row: int, way: Vec, up: Vec, hangs: int) -> Motion:
    side = (narrow(up) if up.y != 0 else UP) * (-ONE if hangs else ONE)
    is_springing = animals.state[row] in (REST, WALK, TAKE_OFF) and not hangs
    return Motion(
        way, get(animals.velocity, row), heading(animals, row), animals.turn_rate[row], side, is_springing
    )


@inline
def _swivel(row: int, animals: Animals, facing: Vec, most: float, dt: float) -> None:
    forward = heading(animals, row)
    ahead, aside = dot(facing, forward), dot(facing, left_of(forward))
    if ahead < ZERO or abs(aside) > f32(0.01):
        error = aside if ahead >= ZERO else (ONE if aside >= ZERO else -ONE)
        rate = clamp(error * min(_SWIVEL_GAIN * most, ONE / dt), -most, most)
        face(animals, row, turned(forward, rate * dt))


@inline
def side_step(row: int, animals: Animals, bird: Bird, gait: Gait) -> float:
    """1 if it steps to its left, -1 to its right, or else 0. It does so for a short way along an edge."""
    way = level(way_to_go(animals, row))
    if animals.state[row] != WALK or gait.side_stride == ZERO or gait.up.y != ZERO:
        return ZERO
    aside = dot(unit(way), left_of(heading(animals, row)))
    is_across = abs(aside) > f32(0.8) and abs(dot(unit(way), get(bird.facing, row))) < HALF
    return math.copysign(ONE, aside) if is_across and length(way) < _SIDLING_STRIDES * gait.stride else ZERO


@inline
def bearing(row: int, animals: Animals, bird: Bird, gait: Gait) -> Vec:
    """It faces the way that it walks, or across the way that it steps, and then turns to sit."""
    way, sense = level(way_to_go(animals, row)), side_step(row, animals, bird, gait)
    if animals.state[row] != WALK or length(way) <= gait.stride * _NEARLY_THERE or gait.up.y != ZERO:
        return get(bird.facing, row)
    return left_of(unit(way)) * -sense if sense != ZERO else unit(way)


@inline
def _on_foot(row: int, animals: Animals, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    put(animals.seat, row, get(animals.position, row))
    facing, animals.turn_rate[row] = bearing(row, animals, bird, gait), ZERO
    if gait.up.y != ZERO:
        # Seen from the side it stands upright, and turns about in an instant.
        facing = Vec(
            math.copysign(ONE, facing.x if facing.x != ZERO else heading(animals, row).x), ZERO, ZERO
        )
        put(bird.facing, row, facing)
        face(animals, row, facing)
    elif bird.act[row] != clips.PECK:
        _swivel(row, animals, facing, _SWIVEL_RATE, gait.dt)
    if animals.state[row] != WALK or bird.act[row] in (clips.PECK, clips.PREEN, clips.STRETCH):
        return NOTHING
    way, velocity = way_to_go(animals, row), get(animals.velocity, row)
    braking = limits.level_acceleration * HALF * HALF
    is_nearly_there = length(level(way)) <= gait.stride * _NEARLY_THERE
    aligned = ONE if is_nearly_there else ramp(dot(heading(animals, row), facing), f32(0.9), f32(0.99))
    speed = gait.walking_speed * animals.pace[row] * aligned
    speed *= _SIDLING_PACE if side_step(row, animals, bird, gait) != ZERO else ONE
    speed *= bird.haste[row] if len(bird.haste) > 0 else ONE
    wanted = unit(way) * min(speed, stopping_speed(length(way), braking, gait.dt))
    return velocity + limited(wanted - velocity, (braking + braking) * gait.dt)


@inline
def _bolting(row: int, animals: Animals, wishes: Wishes, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    """The velocity of a bird that leaves with nowhere to go: up and away, or down from a ceiling."""
    velocity, forward = get(animals.velocity, row), heading(animals, row)
    climb = -limits.max_dive * _DROPPING if bird.hangs[row] else limits.max_climb
    power = leg_power(velocity, limits) if animals.state[row] == TAKE_OFF and not bird.hangs[row] else ONE
    most_lift, gain = (
        power * limits.vertical_acceleration * gait.dt,
        power * limits.level_acceleration * gait.dt,
    )
    if gait.up.y != ZERO:
        urge = get(wishes.force, row).x
        ahead = math.copysign(limits.speed * _BOLTING, urge if abs(urge) > TINY else forward.x)
        velocity = velocity + Vec(
            clamp(ahead - velocity.x, -gain, gain), clamp(climb - velocity.y, -most_lift, most_lift), ZERO
        )
        face(animals, row, heading_from_the_side(forward, velocity, limits.speed, gait.dt))
        return velocity
    turn = dot(get(wishes.force, row), left_of(forward)) / (limits.speed * _BOLTING)
    animals.turn_rate[row] = clamp(turn, -limits.max_turn, limits.max_turn)
    forward = turned(forward, animals.turn_rate[row] * gait.dt)
    face(animals, row, forward)
    change = limited(forward * (limits.speed * _BOLTING) - level(velocity), gain)
    return velocity + change + gait.up * clamp(climb - velocity.z, -most_lift, most_lift)


@inline
def pause_cycle(row: int, animals: Animals, bird: Bird, gait: Gait) -> float:
    """How far it is from the start of one pause to that of the next, from 0 to 1."""
    cycles = animals.tick[0] * np.float64(gait.pauses_per_tick * bird.tempo[row])
    cycles += random_vec(KEY, animals.ids[row], -1).x
    return f32(cycles - np.floor(cycles))


@inline
def _on_its_way(row: int, animals: Animals, wishes: Wishes, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    way, undisturbed = way_to_go(animals, row), limits.speed * _UNDISTURBED_S
    from_ends = min(length(way), f32(length(get(animals.seat, row) - get(animals.position, row))))
    push = get(wishes.force, row) * ramp(from_ends, undisturbed, undisturbed + undisturbed)
    if gait.bounding > ZERO and animals.state[row] == FLY:
        # It shuts its wings while it still rises, and beats again as it falls.
        rising = gait.bounding * math.cos(f32(math.tau) * pause_cycle(row, animals, bird, gait))
        push = push + push_to_rise(
            gait.up, rising * ramp(from_ends, undisturbed * HALF * HALF, undisturbed * HALF)
        )
    motion = motion_of(animals, row, way, gait.up, bird.hangs[row])
    motion, trip = piloted(motion, get_trip(bird.trip, row), limits, push, gait.dt)
    put_trip(bird.trip, row, trip)
    facing = get(bird.facing, row)
    is_flaring = animals.state[row] == LAND and homing_share(upright(way, motion.side), trip, limits) >= ONE
    if is_flaring and dot(facing, facing) > ZERO and gait.up.y == ZERO:
        # This near, it flies straight at the perch whichever way it faces, so it turns as it will sit.
        animals.turn_rate[row] = motion.turn_rate * HALF
        _swivel(row, animals, facing, max(_SWIVEL_RATE, _FLARING_TURN / gait.beat_s), gait.dt)
    else:
        animals.turn_rate[row] = motion.turn_rate
        face(animals, row, motion.forward)
    return Vec(motion.velocity.x, motion.velocity.y, motion.velocity.z * gait.up.z)


@Rule
def move(
    row: int,
    animals: Animals,
    wishes: Wishes,
    bird: Bird,
    envelope: Envelope,
    homing: Homing,
    limits: Limits,
    gait: Gait,
) -> None:
    stage, posture = animals.state[row], get_posture(animals.posture, row)
    if stage in (CIRCLE, ROAM):
        flown(row, animals, wishes, envelope, homing, ONE)
        return
    has_sprung = bird.act[row] == clips.TAKE_OFF and posture.phase >= LIFT_OFF_PHASE
    if stage in (REST, WALK) or (stage == TAKE_OFF and not has_sprung and bird.act[row] != clips.FLAP):
        velocity = _on_foot(row, animals, bird, limits, gait)
    elif has_target(animals, row):
        velocity = _on_its_way(row, animals, wishes, bird, limits, gait)
    else:
        velocity = _bolting(row, animals, wishes, bird, limits, gait)
    put(animals.velocity, row, velocity)
    put(animals.move, row, velocity * gait.dt)
    if stage == REST and bird.is_afloat[row]:
        # It has landed as if on a floor, and now sinks to its waterline.
        position, surface = get(animals.position, row), animals.ground[row]
        sunk = surface + (get(animals.target, row).z - surface) * _AFLOAT
        put(
            animals.position,
            row,
            Vec(position.x, position.y, position.z + (sunk - position.z) * min(gait.dt / _SINKING_S, ONE)),
        )
