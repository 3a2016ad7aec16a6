"""Flapping flight: a wish becomes speed, a banked turn and a climb, within the body's limits."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import Rule, WideRule
from teem.engine.vectors import (
    HALF,
    NOTHING,
    ONE,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    put,
    ramp,
)
from teem.locomotion.animals import (
    NO_STATE,
    Animals,
    Posture,
    distance_to_go,
    get_posture,
    is_resting,
    left_of,
    put_posture,
    turned,
)
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import IDLE_LOOP_S, TUCKED_PHASE
from teem.locomotion.flight import GRAVITY, ease
from teem.locomotion.homing import Homing, homed, homing_for
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes

# How long the wings take to go from one effort to another, and the body to follow its path's slope.
_EFFORT_TIME_S = 0.15
_PITCH_TIME_S = 0.06
# The beat at the hardest effort is this much quicker than when cruising.
_HARDEST_BEAT_GAIN = f32(0.25)
# It stoops from this many times its cruising speed, on a path that is steeper than this sine.
_STOOPING_SPEED, _STOOPING_SINE = 1.6, f32(0.25)
# The share of gravity along the path that the wings don't make up for: slower uphill, faster down.
_FELT_GRAVITY = 0.3
# The share of the top speed that can be gained or shed in a second.
_THRUST_PER_S = 0.6


class Flapping(Locomotion):
    """A bird's or a bat's flight, which is how a species moves unless it says otherwise."""

    noun: ClassVar[str] = "bird"
    family: ClassVar[str] = "flight"

    @native
    def bind(self, rules: MotionRules, mover: Mover) -> None:
        table, animals = mover.table, mover.animals
        limits, homing, style = flight_numbers(mover, gravity=GRAVITY * mover.size.scale)
        if animals.rest == NO_STATE and "target" not in table and "safe_speed" not in table:
            rules.move.add(_fly_freely.bind(animals, mover.wishes, limits))
        else:
            rules.move.add(_fly.bind(animals, mover.wishes, limits, homing))
        rules.animate.add(_animate.bind(animals, table.flat("tempo"), style))


class Envelope(NamedTuple):
    """Settings as the rules use them. An `ease` is the share of a difference that one tick closes."""

    dt: float
    speed: float
    min_speed: float
    max_speed: float
    speed_ease: float
    thrust_step: float
    agility_step: float
    max_turn: float
    roll_ease: float
    max_climb: float
    max_dive: float
    max_pitch_sine: float
    level_ease: float
    bank_sink: float
    felt_gravity: float


class Style(NamedTuple):
    bank_per_acceleration: float
    max_bank_tangent: float
    pitch_ease: float
    slow: float
    effort_ease: float
    effort_per_climb: float
    effort_per_sink: float
    soaring_climb: float
    """A body that soars glides until it climbs this fast. For others it is 0."""
    stooping_speed: float
    beats_per_tick: float
    idling_per_tick: float


@inline
def flight_numbers(mover: Mover, *, gravity: float) -> tuple[Envelope, Homing, Style]:
    """A scaled species should feel a scaled `gravity`, so that its angles stay the same."""
    flight, dt, is_flat = mover.flight, mover.timing.dt, mover.space.is_flat
    limits = Envelope(
        dt=dt,
        speed=flight.speed,
        min_speed=flight.min_speed,
        max_speed=flight.max_speed,
        speed_ease=ease(dt, flight.speed_time),
        thrust_step=_THRUST_PER_S * flight.max_speed * dt,
        agility_step=flight.agility * dt,
        max_turn=math.radians(flight.max_turn),
        roll_ease=ease(dt, flight.roll_time),
        max_climb=0 if is_flat else flight.max_climb,
        max_dive=0 if is_flat else flight.max_dive,
        max_pitch_sine=math.sin(math.radians(flight.max_pitch)),
        level_ease=ease(dt, flight.level_time),
        bank_sink=flight.bank_sink * gravity,
        felt_gravity=_FELT_GRAVITY * gravity,
    )
    style = Style(
        bank_per_acceleration=1 / gravity,
        max_bank_tangent=0 if is_flat else math.tan(math.radians(flight.max_bank)),
        pitch_ease=ease(dt, _PITCH_TIME_S),
        slow=flight.speed / 4,
        effort_ease=ease(dt, _EFFORT_TIME_S),
        effort_per_climb=1 / max(flight.max_climb, flight.glide_sink),
        effort_per_sink=1 / flight.glide_sink,
        soaring_climb=(flight.glide_sink + flight.max_climb * 0.4) * flight.soars,
        stooping_speed=_STOOPING_SPEED * flight.speed,
        beats_per_tick=flight.beat * dt,
        idling_per_tick=dt / IDLE_LOOP_S,
    )
    return narrowed(limits), homing_for(flight.speed, flight.agility, dt), narrowed(style)


@inline
def _within(value: float, low: float, high: float, before: float, step: float) -> float:
    """Clamp a value. One that was outside the limits already, as at a standing start, returns by steps."""
    return clamp(value, min(low, before + step), max(high, before - step))


@Rule
def _fly(row: int, animals: Animals, wishes: Wishes, limits: Envelope, homing: Homing) -> None:
    if is_resting(animals, row):
        put(animals.velocity, row, NOTHING)
        put(animals.move, row, NOTHING)
        animals.turn_rate[row] = ZERO
    else:
        flown(row, animals, wishes, limits, homing, ONE)


@WideRule
def _fly_freely(row: int, animals: Animals, wishes: Wishes, limits: Envelope) -> None:
    """Fly a bird that has no solid to slow for and nowhere to land."""
    posture = get_posture(animals.posture, row)
    _take_up(row, animals, posture, _granted(row, animals, wishes, limits, limits.min_speed, ONE), limits.dt)


class _Course(NamedTuple):
    velocity: Vec
    forward: Vec
    turn_rate: float


@inline
def flown(row: int, animals: Animals, wishes: Wishes, limits: Envelope, homing: Homing, haste: float) -> None:
    """Take one step of flight toward what the behaviors wish. `haste` multiplies the cruising speed."""
    to_go = distance_to_go(animals, row)
    # Coming in to land, it may go as slowly as it likes, and before a wall, half as fast as usual.
    min_speed = limits.min_speed * ramp(to_go, ZERO, homing.reach + homing.reach)
    if len(animals.safe_speed) > 0:
        min_speed = clamp(animals.safe_speed[row], min_speed * HALF, min_speed)
    course = _granted(row, animals, wishes, limits, min_speed, haste)
    if to_go < homing.reach:
        course = _Course(homed(animals, row, course.velocity, homing), course.forward, course.turn_rate)
    _take_up(row, animals, get_posture(animals.posture, row), course, limits.dt)


@inline
def _granted(
    row: int, animals: Animals, wishes: Wishes, limits: Envelope, min_speed: float, haste: float
) -> _Course:
    posture = get_posture(animals.posture, row)
    velocity, force = get(animals.velocity, row), get(wishes.force, row)
    forward = Vec(posture.heading_x, posture.heading_y, ZERO)
    speed = length(velocity)

    cruise = min(limits.speed * animals.pace[row] * haste, wishes.top_speed[row])
    drive = (dot(force, forward) - limits.felt_gravity * posture.pitch) * limits.dt
    brake = max(speed - wishes.top_speed[row], ZERO)
    gain = clamp(
        (cruise - speed) * limits.speed_ease + drive - brake, -limits.thrust_step, limits.thrust_step
    )
    new_speed = _within(speed + gain, min_speed, limits.max_speed, speed, limits.thrust_step)

    lost_lift = limits.bank_sink * (ONE - ONE / math.sqrt(ONE + posture.bank * posture.bank))
    # A body that is barely moving turns and pitches as if it flew slowly, not at once.
    slow = limits.speed * f32(0.25)
    quickest_lift = max(speed, slow) * limits.max_turn
    climb = (
        velocity.z * (ONE - limits.level_ease)
        + clamp(force.z - lost_lift, -quickest_lift, quickest_lift) * limits.dt
    )
    steepest = new_speed * limits.max_pitch_sine
    lowest, highest = -min(limits.max_dive, steepest), min(limits.max_climb, steepest)
    climb = clamp(_within(climb, lowest, highest, velocity.z, limits.agility_step), -new_speed, new_speed)
    level_speed = math.sqrt(max(new_speed * new_speed - climb * climb, ZERO))

    wanted_turn = wishes.turn[row] + dot(force, left_of(forward)) / max(level_speed, slow)
    wanted_turn = clamp(wanted_turn, -limits.max_turn, limits.max_turn)
    turn_rate = animals.turn_rate[row] + (wanted_turn - animals.turn_rate[row]) * limits.roll_ease
    forward = turned(forward, turn_rate * limits.dt)
    return _Course(Vec(forward.x * level_speed, forward.y * level_speed, climb), forward, turn_rate)


@inline
def _take_up(row: int, animals: Animals, posture: Posture, course: _Course, dt: float) -> None:
    velocity, forward, animals.turn_rate[row] = course
    put(animals.velocity, row, velocity)
    put(animals.move, row, velocity * dt)
    put_posture(
        animals.posture,
        row,
        Posture(forward.x, forward.y, posture.pitch, posture.bank, posture.phase, posture.effort),
    )


@WideRule
def _animate(row: int, animals: Animals, tempo: np.ndarray, style: Style) -> None:
    put_posture(animals.posture, row, held_in_flight(row, animals, tempo[row], style))


@inline
def held_in_flight(row: int, animals: Animals, tempo: float, style: Style) -> Posture:
    posture, velocity = get_posture(animals.posture, row), get(animals.velocity, row)
    speed = length(velocity)
    pitch = posture.pitch + (velocity.z / max(speed, style.slow) - posture.pitch) * style.pitch_ease
    lean = animals.turn_rate[row] * speed * style.bank_per_acceleration
    bank = clamp(lean, -style.max_bank_tangent, style.max_bank_tangent)

    # A gentle descent is flapped through; the wings stop over the last half of the way to a glide.
    easing_off = min(ZERO, ONE + f32(2) * (velocity.z - style.soaring_climb) * style.effort_per_sink)
    wanted = clamp(
        ONE + max(velocity.z - style.soaring_climb, ZERO) * style.effort_per_climb + easing_off, ZERO, f32(2)
    )
    is_stooping = (speed > style.stooping_speed) & (velocity.z < -_STOOPING_SINE * speed)
    wanted, rate = ONE if is_stooping else wanted, style.beats_per_tick
    if is_resting(animals, row):
        wanted, rate = ZERO, style.idling_per_tick
    effort = posture.effort + (wanted - posture.effort) * style.effort_ease
    beats = rate * tempo
    phase = posture.phase + beats * (ONE + _HARDEST_BEAT_GAIN * max(effort - ONE, ZERO))
    phase = tucked(posture.phase, phase) if is_stooping else phase
    return Posture(posture.heading_x, posture.heading_y, pitch, bank, phase - np.floor(phase), effort)


@inline
def tucked(before: float, phase: float) -> float:
    """The beat goes on until the wings are drawn in, and stays there."""
    return min(phase, f32(TUCKED_PHASE)) if before <= f32(TUCKED_PHASE) else phase
