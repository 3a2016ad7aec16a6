"""Swimming: bursts and coasts, a tail beat that follows the speed, and a body that bends into turns."""

import math
from typing import NamedTuple, Self

import numpy as np
import pydantic

from teem.engine.random import random_vec, stream
from teem.engine.runtime.rules import Rule, Task
from teem.engine.runtime.table import Table
from teem.engine.vectors import HALF, NOTHING, ONE, ZERO, clamp, f32, get, length, put, ramp
from teem.locomotion.animals import Animals, Posture, get_posture, is_resting, put_posture
from teem.locomotion.clips import mixed
from teem.locomotion.flight import Envelope, Flight, ease, flight_numbers, flown
from teem.locomotion.homing import Homing
from teem.locomotion.wish import Wishes
from teem.settings import Settings, setting

CLIP_NAMES = ("swim", "coast", "turn_left", "turn_right")
_SWIM, _COAST, _TURN_LEFT, _TURN_RIGHT = map(np.uint8, range(len(CLIP_NAMES)))
# The angle between nose and tail in the turning clips, and the least speed, in lengths a second, at which
# a turn is taken to bend the body.
_FULL_BEND, _BENDING_SPEED = math.radians(65), 1.5

# A burst aims this far above the cruising speed, for each share of the time that is spent coasting.
_BURST_GAIN = 0.6
_EFFORT_TIME_S = 0.06
# A fish that is this much faster than it cruises is hurrying, and doesn't coast.
_HURRYING = f32(1.5)
# Seen from the side, it turns this many radians a second toward level, at the most.
_LEVELING_TURN = 1.2


class Swim(Settings):
    """What a fish's body can do. Speeds are in body lengths a second, so they follow its size."""

    speed: float = setting(2.0, "The cruising speed.", unit="lengths/s", gt=0, le=1e3)
    min_speed: float = setting(0.3, "The least.", unit="lengths/s", ge=0, le=1e3)
    max_speed: float = setting(10.0, "That of an escape.", unit="lengths/s", gt=0, le=1e3)
    pace_spread: float = setting(0.08, "Each one's cruising speed differs by up to this share.", ge=0, le=0.5)
    speed_time: float = setting(
        0.5, "How long a return to the cruising speed takes.", unit="s", ge=0.01, le=1e3
    )
    agility: float = setting(
        30.0, "The acceleration that the behaviors share.", unit="lengths/s²", gt=0, le=1e5
    )
    max_turn: float = setting(360.0, "The quickest turn.", unit="°/s", gt=0, le=3600)
    max_pitch: float = setting(30.0, "The steepest path, up or down.", unit="°", ge=0, le=90)
    beat: float | None = setting(
        None, "Tail beats when cruising. By default, (4 × speed + 4) / 3.", unit="1/s", ge=0, le=200
    )
    coast: float = setting(0.45, "The share of the time for which it coasts between bursts.", ge=0, le=0.9)
    cycle: float = setting(1.2, "How long a burst and a coast take together.", unit="s", ge=0.05, le=1e3)

    @pydantic.model_validator(mode="after")
    def _speeds_are_in_order(self) -> Self:
        if not self.min_speed <= self.speed <= self.max_speed:
            raise ValueError(
                f"speed ({self.speed:g}) should lie between min_speed ({self.min_speed:g}) and "
                f"max_speed ({self.max_speed:g}); change them together"
            )
        return self

    def in_meters(self, body_length: float) -> Flight:
        """The limits in the form that behaviors read."""
        lengths = {
            key: getattr(self, key) * body_length for key in ("speed", "min_speed", "max_speed", "agility")
        }
        steepest = lengths["max_speed"] * math.sin(math.radians(self.max_pitch))
        return Flight(
            **lengths,
            **{key: getattr(self, key) for key in ("pace_spread", "speed_time", "max_turn", "max_pitch")},
            max_climb=steepest,
            max_dive=steepest,
            level_time=0.6,
            max_bank=0,
            bank_sink=0,
            beat=min(4 * (self.speed + 1) / 3, 200) if self.beat is None else self.beat,
        )


class _Stroke(NamedTuple):
    key: np.uint64
    cycles_per_tick: float
    """float64."""
    coast: float
    burst_pace: float
    coast_pace: float
    leveling: float
    effort_ease: float
    pitch_ease: float
    cruise: float
    per_length: float
    beats_per_tick: float
    """For each length a second, and one more: Bainbridge's line, through the cruising beat."""


def swim_tasks(
    swim: Swim,
    flight: Flight,
    table: Table,
    animals: Animals,
    wishes: Wishes,
    *,
    dt: float,
    seed: int,
    is_flat: bool,
    is_side_view: bool,
) -> list[Task]:
    """Move, then animate. `flight` is what `in_meters` gives, scaled."""
    envelope, homing, style = flight_numbers(flight, dt=dt, scale=1, is_flat=is_flat)
    # Water bears it up, and its tail gives all the push that its agility allows.
    envelope = envelope._replace(felt_gravity=ZERO, thrust_step=envelope.agility_step)
    gain = _BURST_GAIN * swim.coast
    numbers = (
        swim.coast,
        1 + gain,
        1 - _BURST_GAIN * (1 - swim.coast),
        _LEVELING_TURN * is_side_view,
        ease(dt, _EFFORT_TIME_S),
        style.pitch_ease,
        flight.speed,
        swim.speed / flight.speed,
        flight.beat * dt / (swim.speed + 1),
    )
    stroke = _Stroke(stream(seed, "swim"), dt / swim.cycle, *map(f32, numbers))
    tempo = table.flat("tempo")
    return [
        _swim.bind(animals, wishes, table.flat("last_posture"), tempo, envelope, homing, stroke),
        _wag.bind(animals, tempo, stroke),
    ]


@Rule
def _swim(
    row: int,
    animals: Animals,
    wishes: Wishes,
    last_posture: np.ndarray,
    tempo: np.ndarray,
    envelope: Envelope,
    homing: Homing,
    stroke: _Stroke,
) -> None:
    before = get_posture(animals.posture, row)
    put_posture(last_posture, row, before)
    cycles = (
        animals.tick[0] * stroke.cycles_per_tick * tempo[row] + random_vec(stroke.key, animals.ids[row], 0).x
    )
    is_coasting = cycles - np.floor(cycles) < stroke.coast
    hurry = length(get(animals.velocity, row)) / (stroke.cruise * animals.pace[row])
    wanted = ramp(hurry, _HURRYING, _HURRYING + HALF) if is_coasting else ONE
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
        animals.posture, row, Posture(now.heading_x, now.heading_y, now.pitch, ZERO, now.phase, effort)
    )


@Rule
def _wag(row: int, animals: Animals, tempo: np.ndarray, stroke: _Stroke) -> None:
    now, velocity = get_posture(animals.posture, row), get(animals.velocity, row)
    speed = length(velocity)
    slope = clamp(velocity.z / max(speed, stroke.cruise * HALF), -ONE, ONE)
    phase = now.phase + stroke.beats_per_tick * tempo[row] * (
        speed * stroke.per_length / animals.pace[row] + ONE
    )
    pitch = now.pitch + (slope - now.pitch) * stroke.pitch_ease
    put_posture(
        animals.posture,
        row,
        Posture(now.heading_x, now.heading_y, pitch, ZERO, phase - np.floor(phase), now.effort),
    )


def swimming_clips(
    effort: np.ndarray, turn_rate: np.ndarray, lengths_a_second: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `clips_of`. A turn and a coast cancel each other, so that the blend never jumps between them."""
    bend = np.minimum(np.abs(turn_rate) / np.maximum(lengths_a_second, _BENDING_SPEED) / _FULL_BEND, 1)
    share = (bend - (1 - effort) * (1 - bend)).astype(np.float32)
    other = np.where(share < 0, _COAST, np.where(turn_rate > 0, _TURN_LEFT, _TURN_RIGHT))
    return mixed(_SWIM, other, np.minimum(np.abs(share), 1))
