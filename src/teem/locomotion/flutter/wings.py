"""A butterfly's wings: the beat and its glides, then landing, fanning and taking off."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline
from teem.engine.runtime.rules import Bound, Rule
from teem.engine.runtime.table import Table
from teem.engine.vectors import HALF, ONE, ZERO, Vec, clamp, f32, get, length
from teem.locomotion.animals import Animals, Posture, distance_to_go, get_posture, is_resting, put_posture
from teem.locomotion.clips import FLAP, IDLE, LANDING, TAKE_OFF, TOUCHDOWN_PHASE, start_act
from teem.locomotion.flight import GRAVITY, Flight, ease
from teem.locomotion.flutter.leading import CLOSING_PER_S, CREEP

FANNING_S = math.tau / 2.5
TAKE_OFF_S = 0.45
_LANDING_S = 0.45
# The lead's smoothing makes the end of an approach quicker than its formula.
_SPARE_S = 0.2
_EFFORT_TIME_S = 0.08
_LEVELING_S = 0.04
# The beat at a standstill, as a share of that at the cruising speed.
_HOVERING_BEAT = f32(0.75)
# In flight its nose is up by this sine, and by this share of its path's slope more.
_NOSE_UP, _PITCH_SHARE = f32(0.25), f32(0.45)
# It leans this many times as far as the turn's acceleration alone asks, as its wings are so light.
_LEANING = 2.0


class _Play(NamedTuple):
    dt: float
    beats_per_tick: float
    per_speed: float
    effort_ease: float
    glide_per_sink: float
    landing_distance: float
    bank_per_acceleration: float
    max_bank_tangent: float
    pitching: float
    """1 in 3D, and 0 in 2D."""
    leveling_ease: float
    """Seen from the side, it comes upright as it lands."""


@inline
def play_task(
    table: Table,
    animals: Animals,
    flight: Flight,
    glide: float,
    *,
    dt: float,
    scale: float,
    is_flat: bool,
    up: Vec,
) -> Bound:
    # From this far, the last of the approach takes as long as the clip needs to put the feet down.
    time = TOUCHDOWN_PHASE * _LANDING_S + 1 / max(flight.beat, 1) + _SPARE_S
    distance = CREEP * scale / CLOSING_PER_S * math.expm1(CLOSING_PER_S * time)
    play = (
        dt,
        flight.beat * dt,
        1 / flight.speed,
        ease(dt, _EFFORT_TIME_S),
        4 * glide / flight.glide_sink,
        distance,
        _LEANING / (GRAVITY * scale),
        math.tan(math.radians(flight.max_bank)) * (not is_flat),
        float(not is_flat),
        ease(dt, _LEVELING_S) * up.y,
    )
    columns = table.flat("act"), table.flat("tempo"), table.flat("last_posture")
    return _play.bind(animals, *columns, _Play(*narrowed(play)))


@Rule
def _play(
    row: int, animals: Animals, acts: np.ndarray, tempo: np.ndarray, last_posture: np.ndarray, play: _Play
) -> None:
    posture, velocity, to_go = (
        get_posture(animals.posture, row),
        get(animals.velocity, row),
        distance_to_go(animals, row),
    )
    act = acts[row]
    phase, wanted, is_sitting = posture.phase, ONE, is_resting(animals, row)
    if act == FLAP:
        hurry = _HOVERING_BEAT + (ONE - _HOVERING_BEAT) * length(velocity) * play.per_speed
        phase += play.beats_per_tick * tempo[row] * hurry
        if to_go * play.per_speed > ONE:
            wanted = clamp(f32(2) + velocity.z * play.glide_per_sink, ZERO, ONE)
        if is_sitting or (phase >= ONE and to_go < play.landing_distance):
            act, phase = np.uint8(LANDING), f32(TOUCHDOWN_PHASE) if is_sitting else ZERO
    elif act == LANDING:
        phase = min(phase + play.dt / f32(_LANDING_S), ONE if is_sitting else f32(TOUCHDOWN_PHASE))
        if phase >= ONE or (not is_sitting and to_go > f32(3) * play.landing_distance):
            act, phase = (
                np.uint8(IDLE if is_sitting else FLAP if posture.phase < TOUCHDOWN_PHASE else TAKE_OFF),
                ZERO,
            )
    elif act == IDLE:
        phase += play.dt / f32(FANNING_S) * tempo[row] * tempo[row]
        if not is_sitting:
            act, phase = np.uint8(TAKE_OFF), ZERO
    else:
        phase += play.dt / f32(TAKE_OFF_S)
        if phase >= ONE:
            act, phase = np.uint8(FLAP), ZERO
    effort = posture.effort + (wanted - posture.effort) * play.effort_ease
    east, north = posture.heading_x, posture.heading_y
    if play.leveling_ease > ZERO and act in (LANDING, IDLE):
        north *= (ONE - play.leveling_ease) * f32(not is_sitting)
        east = math.copysign(math.sqrt(ONE - north * north), east)
    lean = animals.turn_rate[row] * length(velocity) * play.bank_per_acceleration
    lean = clamp(lean, -play.max_bank_tangent, play.max_bank_tangent)
    slope = velocity.z / (length(velocity) + HALF / play.per_speed)
    # It lands and leaves level.
    flying = f32(act == FLAP) * play.pitching
    pitch = posture.pitch + ((_NOSE_UP + _PITCH_SHARE * slope) * flying - posture.pitch) * play.effort_ease
    bank = posture.bank + (lean * flying - posture.bank) * play.effort_ease
    posture = Posture(
        east,
        north,
        pitch * f32(abs(pitch) > f32(1e-3)) + ZERO,
        bank * f32(abs(bank) > f32(1e-3)) + ZERO,
        phase - np.floor(phase),
        effort * f32(effort > f32(1e-6)),
    )
    put_posture(animals.posture, row, posture)
    start_act(row, acts, last_posture, act, posture.phase, posture.effort)
