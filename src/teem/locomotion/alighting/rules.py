"""The rules that move a perching bird and hold its body, at each stage from one perch to the next."""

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
    i64,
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
    HEIGHT_GAIN,
    Limits,
    Motion,
    get_trip,
    heading_from_the_side,
    piloted,
    put_trip,
    stopping_speed,
    time_left,
)
from teem.locomotion.animals import (
    Animals,
    Posture,
    face,
    get_posture,
    has_target,
    heading,
    is_due,
    left_of,
    put_posture,
    turned,
    way_to_go,
)
from teem.locomotion.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, start_act
from teem.locomotion.flapping import Envelope, Style, flown, held_in_flight, tucked
from teem.locomotion.homing import Homing
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes

STAGES = ("circle", "rest", "take_off", "fly", "glide", "land", "walk")
CIRCLE, REST, TAKE_OFF, FLY, GLIDE, LAND, WALK = range(len(STAGES))
ROAM = len(STAGES)
"""The stage of roaming, which only a roosting flock has. It flies as in `CIRCLE`."""

_SWIVEL_RATE = f32(5.0)  # rad/s
_SWIVEL_GAIN = f32(9.0)
_LEAST_CLIP_S = 0.4
_PECK_S = f32(0.9)
# Standing and walking fade into each other in this time.
_FADING_S = f32(0.15)
# A clip that must give way to another runs this many times as fast, to its end or its start.
_HURRY = f32(5.0)
# An idle loop is still at rest until this phase.
_AT_REST = f32(0.1)
# The pace of a crouch differs by up to this share from one take-off to the next.
_CROUCH_SPREAD, _KEY = f32(0.45), stream(0, "alighting")
# Coming down, the body takes this share of its path's slope, and rears by up to this sine as it slows.
_SINKING_PITCH, _REARING = f32(0.25), f32(0.55)
# Between bounds it sinks and rises at up to this share of its cruising speed.
_BOUNDING = 0.07
_WALKING_SPEED = 1.3  # body lengths a second
# The behaviors have no say this near to either end, in seconds at the cruising speed.
_UNDISTURBED_S = f32(0.8)
# One that is frightened off leaves at this share of its cruising speed.
_BOLTING = f32(0.4)
# Afloat, its center is at this share of the height that it has standing.
_AFLOAT, _SINKING_S = 0.25, f32(0.12)
_FLARING_EFFORT = f32(1.7)
# One that lets go of a ceiling drops at this share of its quickest descent.
_DROPPING = f32(0.4)
# It swings head down from this phase of its landing, and level again by this phase of its take-off.
_SWING_PHASE, _LEVEL_PHASE = f32(0.35), f32(0.7)


class Gait(NamedTuple):
    dt: float
    take_off_s: float
    landing_s: float
    beat_s: float
    walking_speed: float
    stride: float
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
    walking = _WALKING_SPEED * mover.size.length, clips.STRIDE * mover.size.length
    flight = mover.flight
    pausing = flight.pause, mover.timing.dt / flight.pause_every, _BOUNDING * flight.speed * flight.bounds
    return Gait(*narrowed((*times, *walking, *pausing)), narrow(mover.space.up))


class Bird(NamedTuple):
    act: np.ndarray
    trip: np.ndarray
    facing: np.ndarray
    """The way that it means to face while it is on its feet, or zero."""
    wants_to_peck: np.ndarray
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
    return Motion(way, get(animals.velocity, row), heading(animals, row), animals.turn_rate[row], side)


@inline
def _swivel(row: int, animals: Animals, facing: Vec, dt: float) -> None:
    forward = heading(animals, row)
    ahead, aside = dot(facing, forward), dot(facing, left_of(forward))
    if ahead < ZERO or abs(aside) > f32(0.01):
        error = aside if ahead >= ZERO else (ONE if aside >= ZERO else -ONE)
        rate = clamp(error * min(_SWIVEL_GAIN, ONE / dt), -_SWIVEL_RATE, _SWIVEL_RATE)
        face(animals, row, turned(forward, rate * dt))


@inline
def _bearing(row: int, animals: Animals, bird: Bird, gait: Gait) -> Vec:
    """It faces the way that it walks, even along a wire, and then turns to sit."""
    way = level(way_to_go(animals, row))
    is_walking = animals.state[row] == WALK and length(way) > gait.stride * f32(0.05)
    return unit(way) if is_walking and gait.up.y == ZERO else get(bird.facing, row)


@inline
def _on_foot(row: int, animals: Animals, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    put(animals.seat, row, get(animals.position, row))
    facing, animals.turn_rate[row] = _bearing(row, animals, bird, gait), ZERO
    if gait.up.y != ZERO:
        # Seen from the side it stands upright, and turns about in an instant.
        facing = Vec(
            math.copysign(ONE, facing.x if facing.x != ZERO else heading(animals, row).x), ZERO, ZERO
        )
        put(bird.facing, row, facing)
        face(animals, row, facing)
    elif bird.act[row] != clips.PECK:
        _swivel(row, animals, facing, gait.dt)
    if animals.state[row] != WALK or bird.act[row] == clips.PECK:
        return NOTHING
    way, velocity = way_to_go(animals, row), get(animals.velocity, row)
    braking = limits.level_acceleration * HALF * HALF
    is_nearly_there = length(level(way)) <= gait.stride * f32(0.05)
    aligned = ONE if is_nearly_there else ramp(dot(heading(animals, row), facing), f32(0.9), f32(0.99))
    speed = gait.walking_speed * animals.pace[row] * aligned
    speed *= bird.haste[row] if len(bird.haste) > 0 else ONE
    wanted = unit(way) * min(speed, stopping_speed(length(way), braking, gait.dt))
    return velocity + limited(wanted - velocity, (braking + braking) * gait.dt)


@inline
def _bolting(row: int, animals: Animals, wishes: Wishes, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    """The velocity of a bird that leaves with nowhere to go: up and away, or down from a ceiling."""
    velocity, forward = get(animals.velocity, row), heading(animals, row)
    climb = -limits.max_dive * _DROPPING if bird.hangs[row] else limits.max_climb
    most_lift = limits.vertical_acceleration * gait.dt
    if gait.up.y != ZERO:
        urge = get(wishes.force, row).x
        ahead = math.copysign(limits.speed * _BOLTING, urge if abs(urge) > TINY else forward.x)
        gain = limits.level_acceleration * gait.dt
        velocity = velocity + Vec(
            clamp(ahead - velocity.x, -gain, gain), clamp(climb - velocity.y, -most_lift, most_lift), ZERO
        )
        face(animals, row, heading_from_the_side(forward, velocity, limits.speed, gait.dt))
        return velocity
    turn = dot(get(wishes.force, row), left_of(forward)) / (limits.speed * _BOLTING)
    animals.turn_rate[row] = clamp(turn, -limits.max_turn, limits.max_turn)
    forward = turned(forward, animals.turn_rate[row] * gait.dt)
    face(animals, row, forward)
    change = limited(
        forward * (limits.speed * _BOLTING) - level(velocity), limits.level_acceleration * gait.dt
    )
    return velocity + change + gait.up * clamp(climb - velocity.z, -most_lift, most_lift)


@inline
def _cycle(row: int, animals: Animals, bird: Bird, gait: Gait) -> float:
    """How far it is from the start of one pause to that of the next, from 0 to 1."""
    cycles = animals.tick[0] * np.float64(gait.pauses_per_tick * bird.tempo[row])
    cycles += random_vec(_KEY, animals.ids[row], -1).x
    return f32(cycles - np.floor(cycles))


@inline
def _on_its_way(row: int, animals: Animals, wishes: Wishes, bird: Bird, limits: Limits, gait: Gait) -> Vec:
    way, undisturbed = way_to_go(animals, row), limits.speed * _UNDISTURBED_S
    from_ends = min(length(way), f32(length(get(animals.seat, row) - get(animals.position, row))))
    push = get(wishes.force, row) * ramp(from_ends, undisturbed, undisturbed + undisturbed)
    if gait.bounding > ZERO and animals.state[row] == FLY:
        # It shuts its wings while it still rises, and beats again as it falls.
        rising = gait.bounding * math.cos(f32(math.tau) * _cycle(row, animals, bird, gait))
        push = push + gait.up * (
            rising * HEIGHT_GAIN * ramp(from_ends, undisturbed * HALF * HALF, undisturbed * HALF)
        )
    motion = motion_of(animals, row, way, gait.up, bird.hangs[row])
    motion, trip = piloted(motion, get_trip(bird.trip, row), limits, push, gait.dt)
    put_trip(bird.trip, row, trip)
    facing = get(bird.facing, row)
    is_over_it = -way.z * motion.side.z >= length(way) * trip.slope * f32(0.4) * f32(trip.top > ZERO)
    is_flaring = animals.state[row] == LAND and length(way) < limits.homing * HALF and is_over_it
    if is_flaring and dot(facing, facing) > ZERO and gait.up.y == ZERO:
        # This near, it flies straight at the perch whichever way it faces, so it turns as it will sit.
        animals.turn_rate[row] = motion.turn_rate * HALF
        _swivel(row, animals, facing, gait.dt)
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


@inline
def _seated_act(row: int, animals: Animals, bird: Bird, style: Style, gait: Gait) -> tuple[int, float, float]:
    """The clip, its phase, and the effort, which fades a walk. Other clips begin and end at rest."""
    act, before, dt = i64(bird.act[row]), get_posture(animals.posture, row), gait.dt
    phase, standing, is_walking = before.phase, f32(2), animals.state[row] == WALK
    if act == clips.LANDING:
        phase = max(phase, f32(TOUCHDOWN_PHASE)) + dt / gait.landing_s
        return (act, phase, standing) if phase < ONE else (clips.IDLE, ZERO, standing)
    if act == clips.PECK:
        phase += dt * bird.tempo[row] / _PECK_S * (f32(1.5) if is_walking else ONE)
        return (act, phase, standing) if phase < ONE else (clips.IDLE, ZERO, standing)
    speed, effort = length(get(animals.velocity, row)), before.effort if act == clips.WALK else standing
    turning = abs(dot(_bearing(row, animals, bird, gait), left_of(heading(animals, row)))) > f32(0.05)
    if is_walking or turning:
        # On the spot it marks time, and otherwise its feet keep pace with the ground.
        pace = speed if speed > ZERO else gait.walking_speed * HALF * f32(turning)
        return clips.WALK, phase + pace * dt / gait.stride, max(effort - dt / _FADING_S, ONE)
    if effort < standing:
        return clips.WALK, phase, min(effort + dt / _FADING_S, standing)
    idling = style.idling_per_tick * bird.tempo[row]
    if bird.wants_to_peck[row] and phase < _AT_REST:
        bird.wants_to_peck[row] = 0
        return clips.PECK, ZERO, standing
    return clips.IDLE, phase + idling * (_HURRY if bird.wants_to_peck[row] else ONE), standing


@inline
def _airborne_act(
    row: int, animals: Animals, bird: Bird, beaten: float, limits: Limits, gait: Gait
) -> tuple[int, float]:
    """`beaten` is the phase that plain flapping would have reached."""
    act, phase, stage = i64(bird.act[row]), get_posture(animals.posture, row).phase, animals.state[row]
    if act == clips.TAKE_OFF:
        crouch = (
            ONE + _CROUCH_SPREAD * random_vec(_KEY, animals.ids[row], i64(get(animals.seat, row).x * 64)).x
        )
        phase += gait.dt / gait.take_off_s * (crouch if phase < LIFT_OFF_PHASE else bird.tempo[row])
        return (act, phase) if phase < ONE else (clips.FLAP, ZERO)
    if act == clips.PECK and stage == TAKE_OFF:
        # Its head comes up first, by the shorter way.
        phase += math.copysign(_HURRY * gait.dt / _PECK_S, phase - HALF)
        return (act, phase) if _AT_REST < phase < ONE - _AT_REST else (clips.TAKE_OFF, ZERO)
    if act != clips.FLAP and stage == TAKE_OFF:
        # Each reacts at its own moment within a beat, or those that are flushed would flap in unison.
        has_reacted = has_target(animals, row) or is_due(animals, row, max(int(gait.beat_s / gait.dt), 1))
        return (clips.TAKE_OFF, ZERO) if has_reacted else (act, phase)
    if stage != LAND:
        return clips.FLAP, beaten if act == clips.FLAP else ZERO
    motion = motion_of(animals, row, way_to_go(animals, row), gait.up, bird.hangs[row])
    left = time_left(motion, get_trip(bird.trip, row), limits)
    if act == clips.LANDING:
        # The clip keeps step with the flight, so that the feet come down just as the perch arrives.
        share = min(
            gait.dt / (left + gait.dt), f32(3) * gait.dt / (gait.landing_s * (TOUCHDOWN_PHASE - phase) + TINY)
        )
        return act, phase + (f32(TOUCHDOWN_PHASE) - phase) * f32(share)
    if beaten < phase and left < gait.landing_s * f32(TOUCHDOWN_PHASE) + gait.beat_s * HALF:
        return clips.LANDING, ZERO
    return clips.FLAP, beaten


@inline
def _swing(act: int, phase: float) -> float:
    """How far a bat has swung over, from 0 for level to 1 for head down."""
    if act == clips.LANDING:
        return ramp(phase, _SWING_PHASE, f32(TOUCHDOWN_PHASE))
    return ONE - ramp(phase, f32(LIFT_OFF_PHASE), _LEVEL_PHASE) if act == clips.TAKE_OFF else ONE


@inline
def _wanted_pitch(row: int, animals: Animals, act: int, phase: float, limits: Limits, style: Style) -> float:
    """On a trip it climbs nose first, but comes down nearly level, and rears as it slows."""
    velocity, stage = get(animals.velocity, row), animals.state[row]
    slope = velocity.z / max(length(velocity), style.slow)
    if act in (clips.TAKE_OFF, clips.LANDING):
        # These clips hold the body upright by themselves, and the first hands over to the path.
        return slope * ramp(phase, HALF * HALF, ONE) * f32(act == clips.TAKE_OFF and slope > ZERO)
    slowing = ramp(ONE - length(velocity) / limits.speed, f32(0.2), f32(0.9))
    pitch = max(slope, slope * _SINKING_PITCH)
    return min(pitch + _REARING * slowing, _REARING) if stage in (GLIDE, LAND) else pitch


@Rule
def play(row: int, animals: Animals, bird: Bird, style: Style, limits: Limits, gait: Gait) -> None:
    stage, before = animals.state[row], get_posture(animals.posture, row)
    if stage in (REST, WALK):
        act, phase, effort = _seated_act(row, animals, bird, style, gait)
        keep = ONE - style.effort_ease
        pitch, bank = (before.pitch * keep, before.bank * keep) if act == clips.LANDING else (ZERO, ZERO)
    else:
        _, _, pitch, bank, phase, effort = held_in_flight(row, animals, bird.tempo[row], style)
        act, phase = _airborne_act(row, animals, bird, phase, limits, gait)
        rising = dot(get(animals.velocity, row), gait.up)
        is_pausing = (
            gait.pause > ZERO
            and stage in (CIRCLE, ROAM, FLY)
            and act == clips.FLAP
            and rising < limits.max_climb * HALF
            and _cycle(row, animals, bird, gait) < gait.pause
        )
        if stage not in (CIRCLE, ROAM):
            # The stage decides between flapping and gliding, so that they can't flicker.
            climbing = ONE + max(get(animals.velocity, row).z, ZERO) * style.effort_per_climb
            wanted = ZERO if stage == GLIDE else _FLARING_EFFORT if stage == LAND else min(climbing, f32(2))
            effort = before.effort + (wanted - before.effort) * style.effort_ease
            if gait.up.z > ZERO:
                wanted = _wanted_pitch(row, animals, act, phase, limits, style)
                pitch = before.pitch + (wanted - before.pitch) * style.effort_ease
        if is_pausing and gait.bounding > ZERO:
            phase = tucked(before.phase, phase + f32(phase < before.phase))
        elif is_pausing:
            effort = before.effort * (ONE - style.effort_ease)
    phase -= np.floor(phase)
    if bird.hangs[row] and act != clips.FLAP and not (stage == TAKE_OFF and has_target(animals, row)):
        pitch, bank = -math.sin(f32(math.pi / 2) * _swing(act, phase)), ZERO
    put_posture(animals.posture, row, Posture(before.heading_x, before.heading_y, pitch, bank, phase, effort))
    if act == clips.WALK and bird.act[row] != act:
        # The effort has another meaning in a walk, so no pose lies between this and the last.
        east, north, pitch, bank, _, _ = get_posture(bird.last_posture, row)
        put_posture(bird.last_posture, row, Posture(east, north, pitch, bank, phase, effort))
    start_act(row, bird.act, bird.last_posture, act, phase)
