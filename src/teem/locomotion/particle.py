"""The motion of the classic models: one speed, a turn toward the wish, and noise."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.marks import inline, native
from teem.engine.random import Seed, random_vec
from teem.engine.runtime.rules import Rule
from teem.engine.vectors import (
    HALF,
    ONE,
    TINY,
    UP,
    ZERO,
    Vec,
    clamp,
    cross,
    dot,
    f32,
    get,
    length,
    level,
    put,
    unit,
)
from teem.locomotion.animals import Animals, Posture, get_posture, left_of, put_posture
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.flight import SPEED_KEYS
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes
from teem.settings import setting


class Particle(Locomotion):
    """It keeps `flight.speed`, and turns to where the behaviors push, by `flight.max_turn` at the most."""

    name: ClassVar[str] = "particle"
    noun: ClassVar[str] = "particle"
    family: ClassVar[str] = "flight"
    flight_keys: ClassVar[tuple[str, ...]] = (*SPEED_KEYS, "agility")
    can_be_slowed: ClassVar[bool] = False

    noise: float = setting(
        0.0, "At each tick it turns at random, evenly within this whole angle.", unit="°", ge=0, le=360
    )

    @native
    def bind(self, rules: MotionRules, mover: Mover, seed: Seed) -> None:
        flight, dt = mover.flight, mover.timing.dt
        step = _Step(
            key=seed.stream(self.name),
            speed=f32(flight.speed),
            turn=f32(math.radians(flight.max_turn) * dt),
            noise=f32(math.radians(self.noise)),
            beats=f32(flight.beat * dt),
            dt=f32(dt),
            is_flat=mover.space.is_flat,
        )
        rules.move.add(_move.bind(mover.animals, mover.wishes, step))
        rules.animate.add(_face.bind(mover.animals, step))


class _Step(NamedTuple):
    key: np.uint64
    speed: float
    turn: float
    noise: float
    beats: float
    dt: float
    is_flat: bool


@inline
def _swung(forward: Vec, aside: Vec, angle: float) -> Vec:
    return unit(forward * math.cos(angle) + aside * math.sin(angle))


@Rule
def _move(row: int, animals: Animals, wishes: Wishes, step: _Step) -> None:
    posture, force = get_posture(animals.posture, row), get(wishes.force, row)
    force = level(force) if step.is_flat else force
    forward = unit(
        get(animals.velocity, row)
        + Vec(posture.heading_x, posture.heading_y, ZERO) * (step.speed * f32(1e-6))
    )
    # What is left of a saturated agility is only rounding.
    if length(force) > f32(1e-4):
        wanted = unit(force)
        aside = wanted - forward * dot(wanted, forward)
        angle = min(math.atan2(length(aside), dot(wanted, forward)), step.turn)
        forward = _swung(forward, unit(aside) if length(aside) > TINY else left_of(forward), f32(angle))
    chance, left = random_vec(step.key, animals.ids[row], animals.tick[0]), unit(cross(UP, forward))
    aside = left if step.is_flat else _swung(left, cross(forward, left), chance.y * f32(math.pi))
    forward = _swung(forward, aside, chance.x * step.noise * HALF)
    put(animals.velocity, row, forward * step.speed)
    put(animals.move, row, forward * (step.speed * step.dt))


@Rule
def _face(row: int, animals: Animals, step: _Step) -> None:
    before, forward = get_posture(animals.posture, row), unit(get(animals.velocity, row))
    facing, phase = (
        unit(level(forward) + Vec(before.heading_x, before.heading_y, ZERO) * f32(1e-6)),
        before.phase + step.beats,
    )
    put_posture(
        animals.posture,
        row,
        Posture(facing.x, facing.y, clamp(forward.z, -ONE, ONE), ZERO, phase - np.floor(phase), ONE),
    )
