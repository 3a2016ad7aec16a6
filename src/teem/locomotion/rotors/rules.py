"""The rules that move a helicopter and turn its rotors.

It steers a point a moment ahead of itself within the limits, and follows that point smoothly. So it never
overshoots or jerks, at any tick rate.
"""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import Vec, clamp, dot, f32, get, length, level, limited, put, unit, widen
from teem.locomotion import clips
from teem.locomotion.animals import Animals, Posture, get_posture, heading, left_of, put_posture

STAGES = ("hover", "rest", "spin_up", "climb", "cruise", "descend", "spin_down", "circle")
HOVER, REST, SPIN_UP, CLIMB, CRUISE, DESCEND, SPIN_DOWN, CIRCLE = range(len(STAGES))

_LAG_S = 0.8
_TILT_TIME_S, _YAW_TIME_S = 0.5, 0.7
# Stops are planned with this share of the acceleration, and a circle takes this share.
_BRAKING_SHARE, _CIRCLING_SHARE = 0.9, 0.5
# The tangent of the nose-down tilt at the cruising speed.
_CRUISING_TILT = 0.13
# It sinks this much more gently than it could, so that the last meters are slow.
_SINKING_SHARE = 0.3


class Craft(NamedTuple):
    act: np.ndarray
    spin: np.ndarray
    """The rotors' speed, from 0 to 1."""
    last_turns: np.ndarray
    """The turns that the rotors make while spinning down, after which they are parked at phase 0."""
    push: np.ndarray
    """The velocity of the point that it follows."""
    aim: np.ndarray
    """Where this leg ends."""
    corner: np.ndarray
    """At the cruising height: over the pad that it is bound for, or the middle of its circle."""
    ring: np.ndarray
    """The radius of the circle that it waits in, or 0."""


class Handling(NamedTuple):
    dt: float
    speed: float
    climb: float
    sink: float
    acceleration: float
    turn: float
    """The quickest turn, in radians a second."""
    gravity: float
    """In m/s², times the species' scale."""
    beat: float
    spin_up_s: float
    spin_down_s: float
    radius: float


@inline
def is_on_pad(stage: int) -> bool:
    return stage in (REST, SPIN_UP, SPIN_DOWN)


@inline
def lead_of(animals: Animals, row: int) -> Vec:
    """The point that it follows."""
    return get(animals.position, row) + widen(get(animals.velocity, row)) * _LAG_S


@inline
def stopping_way(push: Vec, handling: Handling) -> Vec:
    return push * (length(push) / (2 * handling.acceleration))


@inline
def course_of(animals: Animals, craft: Craft, row: int) -> Vec:
    """The level direction in which it is about to go. Circles run counterclockwise."""
    inward = unit(level(get(craft.corner, row) - get(animals.position, row)))
    return left_of(inward) * -1.0 if craft.ring[row] > 0 else inward


@inline
def _wanted(animals: Animals, craft: Craft, handling: Handling, row: int) -> Vec:
    stage, lead, dt = animals.state[row], lead_of(animals, row), handling.dt
    if stage == CIRCLE:
        outward, ring = level(lead - get(craft.corner, row)), craft.ring[row]
        speed = min(math.sqrt(_CIRCLING_SHARE * handling.acceleration * ring), handling.speed)
        onward = unit(outward + left_of(unit(outward)) * (speed * (dt + 2 * _LAG_S))) * ring
        return unit(onward - outward) * speed
    way = get(craft.aim, row) - lead
    braking = handling.acceleration * (_SINKING_SHARE if stage == DESCEND else _BRAKING_SHARE)
    # The speed from which whole ticks of braking end just there.
    stoppable = math.sqrt((braking * dt / 2) ** 2 + 2 * braking * length(way)) - braking * dt / 2
    top = handling.climb if stage == CLIMB else handling.sink
    top = handling.speed * animals.pace[row] if stage == CRUISE else top * (stage != HOVER)
    return unit(way) * min(top, stoppable, length(way) / dt)


@inline
def _yawed(animals: Animals, craft: Craft, handling: Handling, row: int, velocity: Vec) -> Vec:
    stage, forward, dt = animals.state[row], widen(heading(animals, row)), handling.dt
    position, course = get(animals.position, row), unit(level(velocity))
    is_turning = stage in (CRUISE, CIRCLE) and length(level(velocity)) > 0.05 * handling.speed
    if stage == CLIMB:
        is_clear = length(position - get(animals.seat, row)) > handling.radius
        is_turning = is_clear or length(position - get(craft.aim, row)) < handling.radius
        course = course_of(animals, craft, row)
    angle = math.atan2(dot(course, left_of(forward)), dot(course, forward) + 1e-12) * is_turning
    wanted = clamp(angle / (_YAW_TIME_S + 2 * dt), -handling.turn, handling.turn)
    animals.turn_rate[row] += (wanted - animals.turn_rate[row]) * dt / (_YAW_TIME_S / 2 + dt)
    turn = animals.turn_rate[row] * dt
    return unit(forward * math.cos(turn) + left_of(forward) * math.sin(turn))


@Rule
def fly(row: int, animals: Animals, craft: Craft, handling: Handling) -> None:
    held, dt = get_posture(animals.posture, row), handling.dt
    push = before = velocity = Vec(0.0, 0.0, 0.0)
    if not is_on_pad(animals.state[row]):
        push, before = get(craft.push, row), widen(get(animals.velocity, row))
        push = push + limited(_wanted(animals, craft, handling, row) - push, handling.acceleration * dt)
        velocity = before + (push - before) * (dt / (_LAG_S + dt))
    put(craft.push, row, push)
    put(animals.velocity, row, velocity)
    put(animals.move, row, velocity * dt)
    # The rotor leans into what it has to overcome: inertia and drag.
    lean = (velocity - before) * (1 / (dt * handling.gravity)) + velocity * (_CRUISING_TILT / handling.speed)
    forward, ease = _yawed(animals, craft, handling, row, velocity), dt / (_TILT_TIME_S + dt)
    pitch = held.pitch + (-math.sin(math.atan(dot(lean, forward))) - held.pitch) * ease
    bank = held.bank + (dot(lean, left_of(forward)) - held.bank) * ease
    posture = Posture(f32(forward.x), f32(forward.y), f32(pitch), f32(bank), held.phase, held.effort)
    put_posture(animals.posture, row, posture)


@Rule
def turn_rotors(row: int, animals: Animals, craft: Craft, handling: Handling) -> None:
    stage, held, dt = animals.state[row], get_posture(animals.posture, row), handling.dt
    if stage in (REST, SPIN_DOWN):
        spin = max(craft.spin[row] - dt / handling.spin_down_s, 0.0)
        phase = -craft.last_turns[row] * spin * spin
    else:
        spin = min(craft.spin[row] + dt / handling.spin_up_s, 1.0)
        phase = held.phase + handling.beat * spin * dt
    craft.spin[row], craft.act[row] = spin, clips.IDLE if stage == REST else clips.FLAP
    # The blades droop in `glide`, and rise into `flap` as they gather speed.
    shown = f32(phase - math.floor(phase)), f32(spin * spin)
    put_posture(animals.posture, row, Posture(held.heading_x, held.heading_y, held.pitch, held.bank, *shown))
