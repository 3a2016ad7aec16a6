"""How a walker holds itself, and what it plays. A gait's phase follows the distance, so feet don't slide."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, U8s
from teem.engine.native.marks import inline
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.vectors import (
    HALF,
    ONE,
    UP,
    ZERO,
    Vec,
    clamp,
    cross,
    dot,
    f32,
    get,
    i64,
    is_zero,
    length,
    level,
    unit,
)
from teem.locomotion.animals import Animals, Posture, get_posture, left_of, put_posture
from teem.locomotion.clips import BOUND_CONTACT, IDLE_LOOP_S, ClipBlend, put_mixed
from teem.locomotion.intent import FEED, vanish
from teem.locomotion.walking.floors import WET
from teem.locomotion.walking.rules import AIRBORNE, FLYING, Walker

CLIP_NAMES = ("idle", "walk", "run", "peck", "leap", "coast", "swim", "reverse", "hide")
IDLE, WALK, RUN, PECK, LEAP, COAST, SWIM, REVERSE, HIDE = range(len(CLIP_NAMES))
DABBLE = len(CLIP_NAMES)
"""Feeding afloat, which only a way of moving that has such a clip shows."""

GAIT_COLUMNS = (Column("gait", np.uint8), Column("last_gait", np.uint8))

_FADING_S, _PECK_S, _DABBLE_S, _STROKE_S = f32(0.08), f32(1.0), f32(3.0), f32(0.7)
# It changes between walking and running this far to either side of the speed that parts them.
_HYSTERESIS = f32(0.08)
# Legs that went through more of a stride in a tick would seem to stand still, or to go backward.
_MOST_STRIDES = f32(0.45)
_STEEPEST_BANK = f32(500.0)
# In a leap, the body follows this share of its path's slope, and comes level in this time.
_LEAP_PITCH, _LEVELING_S = f32(0.5), f32(0.05)


class Gaits(NamedTuple):
    gait: U8s
    last_gait: U8s
    """The clip that is fading out. The posture's effort is the share of the new one."""
    last_posture: F32s
    tempo: F32s
    dt: float
    stride: float
    running_stride: float
    runs_from: float
    most_bounds: float
    """How much of a bound it makes in a tick at the most."""
    half_stance: float
    is_flat: bool
    is_side_view: bool
    goes_sideways: bool


@inline
def _gait_for(row: int, animals: Animals, walker: Walker, gaits: Gaits, speed: float) -> int:
    gait, is_feeding = i64(gaits.gait[row]), walker.intent.urge[row] == FEED
    if walker.footing[row] == AIRBORNE:
        return LEAP if walker.leap_time[row] > 0 or speed > gaits.runs_from else gait
    if walker.footing[row] == WET:
        return SWIM if speed > 0 else DABBLE if is_feeding else COAST
    if speed == 0 and animals.turn_rate[row] == 0:
        return PECK if is_feeding else IDLE
    if gaits.goes_sideways:
        return WALK if walker.side[row] > 0 else REVERSE
    return (
        RUN if speed > gaits.runs_from * (ONE - _HYSTERESIS if gait == RUN else ONE + _HYSTERESIS) else WALK
    )


@inline
def _bounded(phase: float, strides: float, most: float) -> float:
    """The feet keep pace with the ground, and the flight between lasts as long as the cadence asks."""
    contact = f32(BOUND_CONTACT)
    if strides <= most:
        return phase + strides
    aloft = (ONE - contact) / (ONE / most - contact / strides)
    rate, other, end = (strides, aloft, contact) if phase < contact else (aloft, strides, ONE)
    return phase + rate if phase + rate < end else end + other * (ONE - (end - phase) / rate)


@inline
def _next_phase(row: int, animals: Animals, walker: Walker, gaits: Gaits, gait: int, phase: float) -> float:
    size, way = walker.size[row], length(get(animals.move, row))
    if gait == LEAP:
        whole = walker.leap_time[row]
        return min(ONE - walker.air_time[row] / whole, f32(0.999)) if whole > 0 else HALF
    if gait == RUN:
        return _bounded(phase, way / (gaits.running_stride * size), gaits.most_bounds)
    if gait in (WALK, REVERSE):
        way = max(way / size, abs(animals.turn_rate[row]) * gaits.dt * gaits.half_stance * HALF)
        return phase + min(way / gaits.stride, _MOST_STRIDES)
    seconds = (
        _PECK_S
        if gait == PECK
        else _DABBLE_S
        if gait == DABBLE
        else _STROKE_S
        if gait == SWIM
        else f32(IDLE_LOOP_S)
    )
    return phase + gaits.dt * gaits.tempo[row] / seconds


@inline
def _attitude(
    row: int, animals: Animals, walker: Walker, gaits: Gaits, before: Posture
) -> tuple[Vec, float, float]:
    """The heading, the pitch and the bank."""
    forward, normal, old = (
        get(walker.travel, row),
        get(walker.normal, row),
        Vec(before.heading_x, before.heading_y, ZERO),
    )
    if dot(forward, forward) == ZERO:
        return old, ZERO, ZERO
    if gaits.is_side_view:
        # On a wall, which way it leans from upright tells a sprite on which side its feet are.
        return (
            unit(Vec(forward.x + f32(0.02) * (forward.x * normal.y - forward.y * normal.x), forward.y, ZERO)),
            ZERO,
            ZERO,
        )
    ahead = cross(forward, normal) * walker.side[row] if gaits.goes_sideways else forward
    bearing = unit(level(ahead) - level(normal) * (f32(1e-3) * ahead.z))
    if gaits.is_flat:
        return bearing, ZERO, ZERO
    if walker.footing[row] == AIRBORNE:
        ease, slope = min(gaits.dt / _LEVELING_S, ONE), unit(get(animals.velocity, row)).z * _LEAP_PITCH
        return bearing, before.pitch + (slope - before.pitch) * ease, before.bank * (ONE - ease)
    left = left_of(bearing)
    upright = (
        dot(normal, cross(ahead, left))
        if abs(ahead.z) > HALF
        else dot(normal, UP) / math.sqrt(ONE - ahead.z * ahead.z)
    )
    return (
        bearing,
        ahead.z,
        clamp(dot(normal, left) / max(upright, f32(1e-6)), -_STEEPEST_BANK, _STEEPEST_BANK),
    )


@Rule
def animate(row: int, animals: Animals, walker: Walker, gaits: Gaits) -> None:
    if walker.footing[row] == FLYING:
        return
    before, last = get_posture(animals.posture, row), i64(gaits.gait[row])
    speed = length(get(animals.velocity, row))
    gait, phase, share = _gait_for(row, animals, walker, gaits, speed), before.phase, before.effort
    # A clip that starts and ends at rest is cut to, at its start.
    is_cut = gait != last and (gait in (PECK, DABBLE, LEAP) or last == LEAP)
    if (
        gait != last
        and last in (PECK, DABBLE)
        and gait in (IDLE, COAST)
        and phase + gaits.dt < ONE - gaits.dt
    ):
        gait = last
    elif gait != last:
        gaits.gait[row], gaits.last_gait[row] = gait, last
        phase, share = (ZERO, ONE) if is_cut else (phase, ZERO)
    phase = f32(_next_phase(row, animals, walker, gaits, gait, phase))
    bearing, pitch, bank = Vec(before.heading_x, before.heading_y, ZERO), before.pitch, before.bank
    is_steady = (walker.plane[row] > 0 or is_zero(get(animals.move, row))) and animals.turn_rate[row] == 0
    if not is_steady or gait != last or gaits.goes_sideways:
        bearing, pitch, bank = _attitude(row, animals, walker, gaits, before)
    now = Posture(
        bearing.x, bearing.y, pitch, bank, phase - np.floor(phase), min(share + gaits.dt / _FADING_S, ONE)
    )
    put_posture(animals.posture, row, now)
    # No pose lies between two clips, or between headings on the two sides of straight up.
    if (
        gait != last
        or bearing.x * before.heading_x + bearing.y * before.heading_y < HALF
        or abs(bank - before.bank) > ONE
    ):
        put_posture(gaits.last_posture, row, now)
    vanish(walker.intent, row, gaits.dt)


@inline
def put_walking_clips(
    blends: ClipBlend, rank: int, gait: int, last: int, share: float, hidden: float
) -> None:
    if hidden > 0:
        put_mixed(blends, rank, gait, HIDE, hidden)
    else:
        put_mixed(blends, rank, last, gait, clamp(share, ZERO, ONE))
