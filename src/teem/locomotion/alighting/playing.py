"""Which clip a perching bird plays, and how it holds its body."""

import math

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import (
    HALF,
    ONE,
    TINY,
    ZERO,
    dot,
    f32,
    get,
    i64,
    length,
    ramp,
)
from teem.locomotion import clips
from teem.locomotion.alighting.piloting import (
    Limits,
    get_trip,
    time_left,
)
from teem.locomotion.alighting.rules import (
    CIRCLE,
    FLY,
    GLIDE,
    KEY,
    LAND,
    REST,
    ROAM,
    TAKE_OFF,
    WALK,
    Bird,
    Gait,
    bearing,
    motion_of,
    pause_cycle,
    side_step,
)
from teem.locomotion.animals import (
    Animals,
    Posture,
    get_posture,
    has_target,
    heading,
    is_due,
    left_of,
    put_posture,
    way_to_go,
)
from teem.locomotion.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, start_act
from teem.locomotion.flapping import Style, held_in_flight, tucked

_PECK_S = f32(0.9)
# An act fades in or out in this time, and in the shorter one before a take-off.
_FADING_S, _STARTLED_S = f32(0.15), f32(0.12)
# The idle loop runs to its end this many times as fast before a peck.
_HURRY = f32(5.0)
# An idle loop is still at rest until this phase.
_AT_REST = f32(0.1)
# The pace of a crouch differs by up to this share from one take-off to the next.
_CROUCH_SPREAD = f32(0.45)
# Coming down, the body takes this share of its path's slope, and rears by up to this sine as it slows.
_SINKING_PITCH, _REARING = f32(0.25), f32(0.55)
_FLARING_EFFORT = f32(1.7)
# It swings head down from this phase of its landing, and level again by this phase of its take-off.
_SWING_PHASE, _LEVEL_PHASE = f32(0.35), f32(0.7)
# The effort at which it only stands. At 1, its act shows in full.
_STANDING = f32(2)


@inline
def _seated_act(row: int, animals: Animals, bird: Bird, style: Style, gait: Gait) -> tuple[int, float, float]:
    """The clip, its phase and the effort. Every act fades through standing before another begins."""
    act, before, dt = i64(bird.act[row]), get_posture(animals.posture, row), gait.dt
    phase, is_walking = before.phase, animals.state[row] == WALK
    if act == clips.LANDING:
        phase = max(phase, f32(TOUCHDOWN_PHASE)) + dt / gait.landing_s
        return (act, phase, _STANDING) if phase < ONE else (clips.IDLE, ZERO, _STANDING)
    if act == clips.PECK:
        phase += dt * bird.tempo[row] / _PECK_S * (f32(1.5) if is_walking else ONE)
        return (act, phase, ONE) if phase < ONE else (clips.IDLE, ZERO, _STANDING)
    speed, effort = length(get(animals.velocity, row)), before.effort if act >= clips.WALK else _STANDING
    is_turning = abs(dot(bearing(row, animals, bird, gait), left_of(heading(animals, row)))) > f32(0.05)
    sense, faded = side_step(row, animals, bird, gait), min(effort + dt / _FADING_S, _STANDING)
    if is_walking or is_turning:
        wanted = clips.WALK if sense == ZERO else clips.STEP_LEFT if sense > ZERO else clips.STEP_RIGHT
        if act != wanted and effort < _STANDING:
            return act, phase, faded
        # On the spot it marks time, and otherwise its feet keep pace with the ground.
        stride = gait.stride if sense == ZERO else gait.side_stride
        gone = speed / stride if speed > ZERO else gait.walking_speed * HALF * f32(is_turning) / gait.stride
        return wanted, phase + gone * dt, max(effort - dt / _FADING_S, ONE)
    wish = i64(bird.wants_to_peck[row])
    idled = phase + style.idling_per_tick * bird.tempo[row] * (_HURRY if wish == 1 else ONE)
    if act in (clips.PREEN, clips.STRETCH) and effort <= ONE and wish != 1:
        return (act, idled, ONE) if idled < ONE else (clips.IDLE, ZERO, _STANDING)
    if effort < _STANDING:
        return act, phase, faded
    if wish == 1 and phase < _AT_REST:
        bird.wants_to_peck[row] = 0
        return clips.PECK, ZERO, ONE
    if wish in (clips.PREEN, clips.STRETCH) and idled >= ONE:
        bird.wants_to_peck[row] = 0
        return wish, idled, ONE
    return clips.IDLE, idled, _STANDING


@inline
def _airborne_act(
    row: int, animals: Animals, bird: Bird, beaten: float, limits: Limits, gait: Gait
) -> tuple[int, float]:
    """`beaten` is the phase that plain flapping would have reached."""
    act, phase, stage = i64(bird.act[row]), get_posture(animals.posture, row).phase, animals.state[row]
    if act == clips.TAKE_OFF:
        crouch = (
            ONE + _CROUCH_SPREAD * random_vec(KEY, animals.ids[row], i64(get(animals.seat, row).x * 64)).x
        )
        phase += gait.dt / gait.take_off_s * (crouch if phase < LIFT_OFF_PHASE else bird.tempo[row])
        return (act, phase) if phase < ONE else (clips.FLAP, ZERO)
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
    elif stage == TAKE_OFF and bird.act[row] >= clips.WALK and before.effort < _STANDING:
        # It stands up straight before it crouches.
        act, phase, pitch, bank = i64(bird.act[row]), before.phase, ZERO, ZERO
        effort = min(before.effort + gait.dt / _STARTLED_S, _STANDING)
    else:
        _, _, pitch, bank, phase, effort = held_in_flight(row, animals, bird.tempo[row], style)
        act, phase = _airborne_act(row, animals, bird, phase, limits, gait)
        rising = dot(get(animals.velocity, row), gait.up)
        is_pausing = (
            gait.pause > ZERO
            and stage in (CIRCLE, ROAM, FLY)
            and act == clips.FLAP
            and rising < limits.max_climb * HALF
            and pause_cycle(row, animals, bird, gait) < gait.pause
        )
        if act >= clips.WALK or act == clips.TAKE_OFF:
            # A take-off ends in the beat of a climb, which is the same effort in the air.
            effort = _STANDING
        elif stage not in (CIRCLE, ROAM):
            # The stage decides between flapping and gliding, so that they can't flicker.
            climbing = ONE + max(get(animals.velocity, row).z, ZERO) * style.effort_per_climb
            wanted = ZERO if stage == GLIDE else _FLARING_EFFORT if stage == LAND else min(climbing, f32(2))
            effort = before.effort + (wanted - before.effort) * style.effort_ease
        if stage not in (CIRCLE, ROAM) and gait.up.z > ZERO:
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
    if bird.act[row] == clips.TAKE_OFF and act == clips.FLAP:
        # The take-off's last beat runs on into the next, so the pose of a tick ago lies just before that.
        phase = (before.phase - ONE) * f32(2 / (1 - LIFT_OFF_PHASE))
    start_act(row, bird.act, bird.last_posture, act, phase, effort)
