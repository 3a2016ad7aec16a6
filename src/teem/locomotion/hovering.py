"""Hovering: an insect's flight, which can stop, and go any way without turning first."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.kinds import F32s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.rules import WideRule
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import (
    HALF,
    ONE,
    TINY,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    level,
    limited,
    put,
    ramp,
)
from teem.locomotion.animals import Animals, Posture, get_posture, is_resting, left_of, put_posture, turned
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import FASTEST_SHOWN_BEAT, IDLE_LOOP_S, ClipBlend, put_mixed
from teem.locomotion.flight import GRAVITY, ease
from teem.locomotion.intent import GLOW, HIDE, INTENT_COLUMNS, Intent, has_aim, intent_of, vanish
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes
from teem.settings import setting

CLIP_NAMES = ("flap", "idle", "flash", "hide")
_FLAP, _IDLE, _FLASH, _HIDE = range(len(CLIP_NAMES))

_EFFORT_TIME_S, _LEANING_S = 0.02, 0.08
# It turns this many radians a second toward a course that lies at right angles.
_HEADING_GAIN = f32(12.0)
# The share of its path's slope that the body follows.
_PITCH_SHARE = f32(0.4)


class Hover(Locomotion):
    """An insect's flight. `flight` gives the limits."""

    name: ClassVar[str] = "hover"
    noun: ClassVar[str] = "hovering insect"
    clip_names: ClassVar[tuple[str, ...]] = CLIP_NAMES
    holds_a_course: ClassVar[bool] = False
    is_usual_prey: ClassVar[bool] = False
    columns: ClassVar[tuple[Column, ...]] = INTENT_COLUMNS
    flight_keys: ClassVar[tuple[str, ...]] = (
        *("speed", "min_speed", "max_speed", "pace_spread", "speed_time", "agility"),
        *("max_turn", "max_bank", "max_climb", "max_dive", "max_pitch", "level_time", "beat"),
    )

    response: float = setting(
        0.15, "How long it takes to reach the velocity that it wants.", unit="s", ge=0.01, le=100
    )

    @native
    def bind(self, motion: MotionRules, mover: Mover) -> None:
        flight, dt, upright = mover.flight, mover.timing.dt, float(not mover.space.is_flat)
        wings = _Wings(
            dt=dt,
            response=ease(dt, self.response),
            speed_ease=ease(dt, flight.speed_time),
            level_ease=ease(dt, flight.level_time),
            speed=flight.speed,
            max_speed=flight.max_speed,
            max_climb=flight.max_climb * upright,
            max_dive=flight.max_dive * upright,
            agility=flight.agility,
            max_turn=math.radians(flight.max_turn),
            lean=upright / (GRAVITY * mover.size.scale * dt),
            max_bank=math.tan(math.radians(flight.max_bank)),
            leaning=ease(dt, _LEANING_S),
            effort_ease=ease(dt, _EFFORT_TIME_S),
            beats=min(flight.beat, FASTEST_SHOWN_BEAT) * dt,
        )
        motion.move.add(
            _hover.bind(
                mover.animals,
                mover.wishes,
                intent_of(mover.table),
                mover.table.flat("tempo"),
                narrowed(wings),
            )
        )

    @native
    def clips(
        self, table: Table, rows: I64s, efforts: F32s, rest: int, length: float, blends: ClipBlend
    ) -> None:
        """An effort of 0 is sitting, and one of 2 a flash."""
        hidden = table.read("hidden")
        for rank, row in enumerate(rows):
            other, share = _IDLE if efforts[rank] < 1 else _FLASH, min(abs(efforts[rank] - ONE), ONE)
            put_mixed(
                blends,
                rank,
                _FLAP,
                _HIDE if hidden[row] > 0 else other,
                hidden[row] if hidden[row] > 0 else share,
            )

    @native
    def put_limp_clip(self, blends: ClipBlend, rank: int) -> None:
        put_mixed(blends, rank, _FLAP, _IDLE, ONE)


class _Wings(NamedTuple):
    dt: float
    response: float
    speed_ease: float
    level_ease: float
    speed: float
    max_speed: float
    max_climb: float
    max_dive: float
    agility: float
    max_turn: float
    lean: float
    max_bank: float
    leaning: float
    effort_ease: float
    beats: float


@WideRule
def _hover(
    row: int, animals: Animals, wishes: Wishes, intent: Intent, tempo: np.ndarray, wings: _Wings
) -> None:
    """It follows its aim while the behaviors leave it the agility, and otherwise flies as they steer it."""
    before, velocity, force = (
        get_posture(animals.posture, row),
        get(animals.velocity, row),
        get(wishes.force, row),
    )
    forward, urge = Vec(before.heading_x, before.heading_y, ZERO), intent.urge[row]
    flying = f32(~is_resting(animals, row) & ((urge != HIDE) | (intent.hidden[row] < ONE)))
    freedom = f32(has_aim(intent, row)) * ramp(wishes.spare[row], wings.agility * HALF, wings.agility)
    speed, cruise = length(level(velocity)), min(wings.speed * animals.pace[row], wishes.top_speed[row])

    steered = wishes.turn[row] + dot(force, left_of(forward)) / max(speed, wings.speed * HALF)
    aside = dot(velocity, left_of(forward)) / (speed + wings.speed * f32(0.05))
    following = min(_HEADING_GAIN, HALF / wings.dt) * (
        aside
        if dot(velocity, forward) >= ZERO
        else math.copysign(ONE, aside) * speed / (speed + wings.speed * f32(0.05))
    )
    turn = clamp(steered + (following - steered) * freedom, -wings.max_turn, wings.max_turn) * flying
    forward = turned(forward, turn * wings.dt)

    onward = speed + (cruise - speed) * wings.speed_ease + dot(force, forward) * wings.dt
    rising = velocity.z * (ONE - wings.level_ease) + force.z * wings.dt
    # Unlike a bird, it can brake as hard as it must to stop at a goal.
    most = wishes.top_speed[row]
    onward = min(onward, most)
    free = Vec(forward.x * onward, forward.y * onward, clamp(rising, -most * HALF, most * HALF))
    aimed = velocity + (get(intent.aim, row) - velocity) * wings.response + force * wings.dt
    change = limited(free + (aimed - free) * freedom - velocity, f32(2) * wings.agility * wings.dt)
    now = limited(velocity + change, wings.max_speed) * flying
    now = Vec(now.x, now.y, clamp(now.z, -wings.max_dive, wings.max_climb))
    # Left to fade for ever, it would become a denormal number, which is very slow.
    now = now * f32(dot(now, now) > TINY)
    put(animals.velocity, row, now)
    put(animals.move, row, now * wings.dt)
    animals.turn_rate[row] = turn

    slope = _PITCH_SHARE * now.z / (length(now) + wings.speed * HALF)
    lean = clamp(dot(change, left_of(forward)) * wings.lean, -wings.max_bank, wings.max_bank) * flying
    effort = before.effort + (flying + f32(urge >= GLOW) - before.effort) * wings.effort_ease
    phase = before.phase + tempo[row] * (wings.beats if flying > ZERO else wings.dt / f32(IDLE_LOOP_S))
    pitch, bank = (
        before.pitch + (slope - before.pitch) * wings.leaning,
        before.bank + (lean - before.bank) * wings.leaning,
    )
    pitch, bank, effort = (
        pitch * f32(abs(pitch) > TINY),
        bank * f32(abs(bank) > TINY),
        effort * f32(effort > TINY),
    )
    put_posture(
        animals.posture, row, Posture(forward.x, forward.y, pitch, bank, phase - np.floor(phase), effort)
    )
    vanish(intent, row, wings.dt)
