"""The rules that move a fish and beat its tail, and the clips that it shows."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline
from teem.engine.random import random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import HALF, NOTHING, ONE, ZERO, clamp, f32, get, length, put, ramp
from teem.locomotion.animals import Animals, Posture, get_posture, is_resting, put_posture
from teem.locomotion.clips import ClipBlend, put_mixed
from teem.locomotion.flapping import Envelope, flown
from teem.locomotion.homing import Homing
from teem.locomotion.wish import Wishes

CLIP_NAMES = ("swim", "coast", "turn_left", "turn_right")
_SWIM, _COAST, _TURN_LEFT, _TURN_RIGHT = map(np.uint8, range(len(CLIP_NAMES)))
# The angle between nose and tail in the turning clips, and the least speed, in lengths a second, at which
# a turn is taken to bend the body.
_FULL_BEND, _BENDING_SPEED = math.radians(65), 1.5

# A fish that is this much faster than it cruises is hurrying, and doesn't coast.
_HURRYING = f32(1.5)
# The tangent of its steepest bank.
_STEEPEST_BANK = f32(0.8)


class Stroke(NamedTuple):
    key: np.uint64
    cycles_per_tick: float
    """Of a burst and a coast together, in float64."""
    coast: float
    burst_pace: float
    coast_pace: float
    pulses: bool
    leveling: float
    effort_ease: float
    pitch_ease: float
    banking: float
    """The tangent of its bank for each radian a second that it turns."""
    cruise: float
    per_length: float
    beats_per_tick: float
    """The beat is this times the speed in lengths a second plus 1: Bainbridge's line, through the cruise."""


@Rule
def swim(
    row: int,
    animals: Animals,
    wishes: Wishes,
    tempo: np.ndarray,
    envelope: Envelope,
    homing: Homing,
    stroke: Stroke,
) -> None:
    before = get_posture(animals.posture, row)
    cycles = (
        animals.tick[0] * stroke.cycles_per_tick * tempo[row] + random_vec(stroke.key, animals.ids[row], 0).x
    )
    is_coasting = (
        before.phase > ONE - stroke.coast if stroke.pulses else cycles - np.floor(cycles) < stroke.coast
    )
    hurry = length(get(animals.velocity, row)) / (stroke.cruise * animals.pace[row])
    wanted = ramp(hurry, _HURRYING, _HURRYING + HALF) if is_coasting and not stroke.pulses else ONE
    wishes.turn[row] -= stroke.leveling * before.heading_y * math.copysign(ONE, before.heading_x)
    if is_resting(animals, row):
        put(animals.velocity, row, NOTHING)
        put(animals.move, row, NOTHING)
        wanted, animals.turn_rate[row] = ZERO, ZERO
    else:
        flown(row, animals, wishes, envelope, homing, stroke.coast_pace if is_coasting else stroke.burst_pace)
    now = get_posture(animals.posture, row)
    effort = now.effort + (wanted - now.effort) * stroke.effort_ease
    effort *= f32(effort > f32(1e-6))
    put_posture(
        animals.posture, row, Posture(now.heading_x, now.heading_y, now.pitch, now.bank, now.phase, effort)
    )


@Rule
def beat_tail(row: int, animals: Animals, tempo: np.ndarray, stroke: Stroke) -> None:
    now, velocity = get_posture(animals.posture, row), get(animals.velocity, row)
    speed = length(velocity)
    slope = clamp(velocity.z / max(speed, stroke.cruise * HALF), -ONE, ONE)
    beating = stroke.cruise if stroke.pulses else speed
    phase = now.phase + stroke.beats_per_tick * tempo[row] * (
        beating * stroke.per_length / animals.pace[row] + ONE
    )
    pitch = now.pitch + (slope - now.pitch) * stroke.pitch_ease
    lean = clamp(animals.turn_rate[row] * stroke.banking, -_STEEPEST_BANK, _STEEPEST_BANK)
    bank = now.bank + (lean - now.bank) * stroke.effort_ease
    bank *= f32(abs(bank) > f32(1e-6))
    put_posture(
        animals.posture,
        row,
        Posture(now.heading_x, now.heading_y, pitch, bank + ZERO, phase - np.floor(phase), now.effort),
    )


@inline
def put_swimming_clips(
    blends: ClipBlend, rank: int, effort: float, turn_rate: float, lengths_a_second: float
) -> None:
    """A turn and a coast cancel each other, so that the blend never jumps between them."""
    bend = min(abs(turn_rate) / max(lengths_a_second, _BENDING_SPEED) / _FULL_BEND, 1.0)
    share = f32(bend - (1 - effort) * (1 - bend))
    other = _COAST if share < 0 else _TURN_LEFT if turn_rate > 0 else _TURN_RIGHT
    put_mixed(blends, rank, _SWIM, other, min(abs(share), ONE))  # type: ignore[arg-type]
