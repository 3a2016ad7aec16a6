"""Flapping flight: a wish becomes speed, a banked turn and a climb, within the body's limits."""

import math
from typing import NamedTuple, Self

import numpy as np
import pydantic

from teem.engine.compile.compiler import inline
from teem.engine.runtime.rules import Rule, Task, WideRule
from teem.engine.runtime.table import Table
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
    unit,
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
)
from teem.locomotion.clips import IDLE_LOOP_S
from teem.locomotion.homing import Homing, homed, homing_for
from teem.locomotion.wish import Wishes
from teem.settings import Settings, setting

GRAVITY = 9.81

# How long the wings take to go from one effort to another, and the body to follow its path's slope.
_EFFORT_TIME_S = 0.15
_PITCH_TIME_S = 0.06
# The beat at the hardest effort is this much quicker than when cruising.
_HARDEST_BEAT_GAIN = f32(0.25)
# The share of gravity along the path that the wings don't make up for: slower uphill, faster down.
_FELT_GRAVITY = 0.3
# The share of the top speed that can be gained or shed in a second.
_THRUST_PER_S = 0.6


class Flight(Settings):
    """What the body can do."""

    speed: float = setting(10.0, "The cruising speed.", unit="m/s", gt=0, le=1e4)
    min_speed: float = setting(
        5.0, "The least speed, but to land or dodge. 0 lets it hover.", unit="m/s", ge=0, le=1e4
    )
    max_speed: float = setting(18.0, "The greatest speed.", unit="m/s", gt=0, le=1e4)
    pace_spread: float = setting(
        0.05, "Each animal's cruising speed differs by up to this share.", ge=0, le=0.5
    )
    speed_time: float = setting(
        1.0, "How long a return to the cruising speed takes.", unit="s", ge=0.01, le=1e3
    )
    agility: float = setting(25.0, "The acceleration that the behaviors share.", unit="m/s²", gt=0, le=1e5)
    max_turn: float = setting(180.0, "The quickest turn.", unit="°/s", gt=0, le=3600)
    max_bank: float = setting(65.0, "The steepest lean into a turn.", unit="°", ge=0, le=85)
    roll_time: float = setting(0.08, "How long rolling into a turn takes.", unit="s", ge=0, le=10)
    max_climb: float = setting(4.0, "The quickest climb.", unit="m/s", ge=0, le=1e4)
    max_dive: float = setting(8.0, "The quickest descent.", unit="m/s", ge=0, le=1e4)
    max_pitch: float = setting(60.0, "The steepest path, up or down.", unit="°", ge=0, le=90)
    level_time: float = setting(1.5, "How long leveling out takes.", unit="s", ge=0.01, le=1e3)
    bank_sink: float = setting(0.1, "The share of the lift lost in a bank that isn't made up.", ge=0, le=1)
    beat: float = setting(10.0, "Wing beats when cruising.", unit="1/s", ge=0, le=200)
    glide_sink: float = setting(
        1.5, "Descending this fast, the wings are held still.", unit="m/s", gt=0, le=1e4
    )

    @pydantic.model_validator(mode="after")
    def _speeds_are_in_order(self) -> Self:
        if not self.min_speed <= self.speed <= self.max_speed:
            raise ValueError(
                f"speed ({self.speed:g}) should lie between min_speed ({self.min_speed:g}) and "
                f"max_speed ({self.max_speed:g}); change them together"
            )
        return self

    def changed(self, /, **changes: object) -> Self:
        """A cruising speed outside the limits takes them along, unless they are given too."""
        speed = changes.get("speed")
        if isinstance(speed, int | float) and speed > 0 and not self.min_speed <= speed <= self.max_speed:
            ratio = speed / self.speed
            changes = {"min_speed": self.min_speed * ratio, "max_speed": self.max_speed * ratio} | changes
        return super().changed(**changes)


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
    beats_per_tick: float
    idling_per_tick: float


def ease(dt: float, time: float) -> float:
    return -math.expm1(-dt / time) if time > 0 else 1.0


def flight_numbers(
    flight: Flight, *, dt: float, scale: float, is_flat: bool
) -> tuple[Envelope, Homing, Style]:
    """`flight` is already scaled; gravity scales along, so that angles stay the same."""
    gravity = GRAVITY * scale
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
        beats_per_tick=flight.beat * dt,
        idling_per_tick=dt / IDLE_LOOP_S,
    )
    return Envelope(*map(f32, limits)), homing_for(flight.speed, flight.agility, dt), Style(*map(f32, style))


def flight_tasks(
    flight: Flight, table: Table, animals: Animals, wishes: Wishes, *, dt: float, scale: float, is_flat: bool
) -> list[Task]:
    """Move, then animate."""
    limits, homing, style = flight_numbers(flight, dt=dt, scale=scale, is_flat=is_flat)
    is_free = animals.rest == NO_STATE and "target" not in table and "safe_speed" not in table
    moving = animals, wishes, table.flat("last_posture"), limits
    return [
        _fly_freely.bind(*moving) if is_free else _fly.bind(*moving, homing),
        _animate.bind(animals, table.flat("tempo"), style),
    ]


@inline
def _within(value: float, low: float, high: float, before: float, step: float) -> float:
    """Clamp a value. One that was outside the limits already, as at a standing start, returns by steps."""
    return clamp(value, min(low, before + step), max(high, before - step))


@inline
def turned(forward: Vec, angle: float) -> Vec:
    """Turn by way of the half angle's tangent, which is within 0.2% up to 60° a tick and needs no sine."""
    half = angle * HALF
    tangent = half + half * half * half * f32(1 / 3) * (ONE + half * half * f32(0.4))
    return unit(forward * (ONE - tangent * tangent) + left_of(forward) * (tangent + tangent))


@Rule
def _fly(
    row: int, animals: Animals, wishes: Wishes, last_posture: np.ndarray, limits: Envelope, homing: Homing
) -> None:
    put_posture(last_posture, row, get_posture(animals.posture, row))
    if is_resting(animals, row):
        put(animals.velocity, row, NOTHING)
        put(animals.move, row, NOTHING)
        animals.turn_rate[row] = ZERO
    else:
        flown(row, animals, wishes, limits, homing, ONE)


@WideRule
def _fly_freely(
    row: int, animals: Animals, wishes: Wishes, last_posture: np.ndarray, limits: Envelope
) -> None:
    """With no solid to slow for and nowhere to land."""
    posture = get_posture(animals.posture, row)
    put_posture(last_posture, row, posture)
    _take_up(row, animals, posture, _granted(row, animals, wishes, limits, limits.min_speed, ONE), limits.dt)


class _Course(NamedTuple):
    velocity: Vec
    forward: Vec
    turn_rate: float


@inline
def flown(row: int, animals: Animals, wishes: Wishes, limits: Envelope, homing: Homing, haste: float) -> None:
    """`haste` multiplies the cruising speed."""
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
    easing_off = min(ZERO, ONE + f32(2) * velocity.z * style.effort_per_sink)
    wanted = clamp(ONE + max(velocity.z, ZERO) * style.effort_per_climb + easing_off, ZERO, f32(2))
    rate = style.beats_per_tick
    if is_resting(animals, row):
        wanted, rate = ZERO, style.idling_per_tick
    effort = posture.effort + (wanted - posture.effort) * style.effort_ease
    beats = rate * tempo
    phase = posture.phase + beats * (ONE + _HARDEST_BEAT_GAIN * max(effort - ONE, ZERO))
    phase -= np.floor(phase)
    return Posture(posture.heading_x, posture.heading_y, pitch, bank, phase, effort)
