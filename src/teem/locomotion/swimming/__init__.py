"""Swimming: bursts and coasts, a tail beat that follows the speed, and a body that bends into turns."""

import math
from typing import ClassVar, Self

import pydantic

from teem.engine import elementary, vectors
from teem.engine.native.kinds import Bools, F32s, I64s
from teem.engine.native.marks import native
from teem.engine.random import Seed
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.table import Table
from teem.engine.runtime.writing import real_node, with_value
from teem.engine.vectors import ZERO, f32, get
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.base import Locomotion, MotionRules
from teem.locomotion.clips import ClipBlend
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.drift import MOST_CARRIED, add_drift
from teem.locomotion.flapping import flight_numbers
from teem.locomotion.flight import GRAVITY, Flight, check_speeds, ease
from teem.locomotion.media import Medium
from teem.locomotion.resources import Mover
from teem.locomotion.swimming import rules
from teem.locomotion.swimming.placing import UnderwaterPlacing
from teem.locomotion.swimming.water import Underwater
from teem.settings import setting

# A burst aims this far above the cruising speed, for each share of the time that is spent coasting.
_BURST_GAIN = 0.6
_EFFORT_TIME_S = 0.06
# One that pulses is carried at up to this many times its own speed.
_DRIFTING = 1e3
# Seen from the side, it turns this many radians a second toward level, at the most.
_LEVELING_TURN = 1.2

_LIMITS = (
    "speed",
    "min_speed",
    "max_speed",
    "agility",
    "pace_spread",
    "speed_time",
    "max_turn",
    "max_pitch",
    "max_climb",
    "max_dive",
    "beat",
)
"""The settings of `Flight` that follow from a swimmer's own."""
# The tangent of its bank, for each radian a second that it turns.
_BANKING = 0.7


class Swim(UnderwaterPlacing, Locomotion):
    """What a fish's body can do. Speeds are in body lengths a second, so they follow its size."""

    name: ClassVar[str] = "swim"
    noun: ClassVar[str] = "fish"
    medium: ClassVar[Medium] = Underwater()
    clip_names: ClassVar[tuple[str, ...]] = rules.CLIP_NAMES
    speed_unit: ClassVar[str] = "body lengths"
    can_be_slowed: ClassVar[bool] = False

    speed: float = setting(2.0, "The cruising speed.", unit="lengths/s", gt=0, le=1e3)
    min_speed: float = setting(0.3, "The least speed.", unit="lengths/s", ge=0, le=1e3)
    max_speed: float = setting(10.0, "The speed of an escape.", unit="lengths/s", gt=0, le=1e3)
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
    pulses: bool = setting(
        False, "Whether each beat is a surge and the current takes it, as with a jellyfish."
    )
    cycle: float = setting(1.2, "How long a burst and a coast take together.", unit="s", ge=0.05, le=1e3)

    @pydantic.model_validator(mode="after")
    def _speeds_are_in_order(self) -> Self:
        check_speeds(self.min_speed, self.speed, self.max_speed)
        return self

    @classmethod
    def meters_per_unit(cls, body_length: float) -> float:
        return body_length

    def _limits(self, body_length: float) -> tuple[float, ...]:
        """The values of `_LIMITS`."""
        steepest = self.max_speed * body_length * elementary.sin(math.radians(self.max_pitch))
        beat = min(4 * (self.speed + 1) / 3, 200.0) if self.beat is None else self.beat + 0.0
        speeds = self.speed * body_length, self.min_speed * body_length, self.max_speed * body_length
        own = self.pace_spread, self.speed_time, self.max_turn, self.max_pitch
        return *speeds, self.agility * body_length, *own, steepest, steepest, beat

    def limits(self, flight: Flight, body_length: float) -> Flight:
        numbers = dict(zip(_LIMITS, self._limits(body_length), strict=True))
        return Flight(**numbers, level_time=0.6, max_bank=0, bank_sink=0)

    @native
    def with_limits(self, heap: Heap, flight: Node, body_length: float) -> Node:
        for index, value in enumerate(self._limits(body_length)):
            flight = with_value(heap, flight, _LIMITS[index], real_node(heap, value))
        return flight

    @native
    def bind(self, motion: MotionRules, mover: Mover, seed: Seed) -> None:
        table, animals, flight, dt = mover.table, mover.animals, mover.flight, mover.timing.dt
        envelope, homing, style = flight_numbers(mover, gravity=GRAVITY)
        # Water bears it up, and its tail gives all the push that its agility allows.
        envelope = envelope._replace(felt_gravity=ZERO, thrust_step=envelope.agility_step)
        stroke = rules.Stroke(
            key=seed.stream(self.name),
            cycles_per_tick=dt / self.cycle,
            coast=f32(self.coast),
            burst_pace=f32(1 + _BURST_GAIN * self.coast),
            coast_pace=f32(1 - _BURST_GAIN * (1 - self.coast)),
            pulses=self.pulses,
            leveling=f32(_LEVELING_TURN * mover.space.is_side_view),
            effort_ease=f32(ease(dt, _EFFORT_TIME_S)),
            pitch_ease=style.pitch_ease,
            banking=f32(_BANKING * (not (mover.space.is_flat or self.pulses))),
            cruise=f32(flight.speed),
            per_length=f32(self.speed / flight.speed),
            beats_per_tick=f32(flight.beat * dt / (self.speed + 1)),
        )
        tempo = table.flat("tempo")
        motion.move.add(rules.swim.bind(animals, mover.wishes, tempo, envelope, homing, stroke))
        motion.animate.add(rules.beat_tail.bind(animals, tempo, stroke))

    @native
    def carry(self, tasks: Pass, mover: Mover, nearby: Nearby, flow: LiveFlow, is_carried: Bools) -> None:
        add_drift(tasks, mover, nearby, flow, is_carried, _DRIFTING if self.pulses else MOST_CARRIED)

    @native
    def clips(
        self, table: Table, rows: I64s, efforts: F32s, rest: int, length: float, blends: ClipBlend
    ) -> None:
        velocities, sizes, turn_rates = table.read("velocity"), table.read("size"), table.read("turn_rate")
        for rank, row in enumerate(rows):
            speed = vectors.length(get(velocities, row)) / (length * sizes[row])
            rules.put_swimming_clips(blends, rank, efforts[rank], turn_rates[row], speed)

    @native
    def put_limp_clip(self, blends: ClipBlend, rank: int) -> None:
        """Its effort says already whether it wriggles."""
