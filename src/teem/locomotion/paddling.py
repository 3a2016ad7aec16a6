"""Life on the water's surface: paddling, walking ashore, and flying from one stretch of water to another."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.kinds import Bools, F32s, I64s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import Pass, Rule
from teem.engine.runtime.table import Column, Table
from teem.engine.runtime.text import refuse_whole
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import ONE, ZERO, clamp, f32, i64, level, put, unit, widen
from teem.habitat.ground import is_wet
from teem.habitat.live_flow import LiveFlow
from teem.locomotion import clips
from teem.locomotion.animals import (
    TARGET_COLUMNS,
    Animals,
    Posture,
    distance_to_go,
    face,
    get_posture,
    heading,
    put_posture,
)
from teem.locomotion.base import MotionRules
from teem.locomotion.clips import (
    ACT,
    LIFT_OFF_PHASE,
    TOUCHDOWN_PHASE,
    ClipBlend,
    put_flying_clips,
    put_mixed,
    start_act,
)
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.drift import MOST_CARRIED, add_drift
from teem.locomotion.flapping import Envelope, Style, flight_numbers, flown, held_in_flight
from teem.locomotion.flight import GRAVITY
from teem.locomotion.homing import Homing
from teem.locomotion.intent import FLY
from teem.locomotion.resources import Mover
from teem.locomotion.room import Room
from teem.locomotion.walking import gaits
from teem.locomotion.walking.floors import WET, Floor, Land
from teem.locomotion.walking.on_foot import OnFoot, add_walking, walker_of
from teem.locomotion.walking.rules import AIRBORNE, FLYING, Legs, Walker, leave_floor, touches_down
from teem.locomotion.wish import Wishes
from teem.settings import setting

CLIP_NAMES = (*clips.CLIP_NAMES, "coast", "swim", "dabble")
_SHOWN_AS = {"run": "walk", "leap": "climb", "reverse": "walk", "hide": "idle"}
_CLIP_OF_GAIT = tuple(CLIP_NAMES.index(_SHOWN_AS.get(name, name)) for name in (*gaits.CLIP_NAMES, "dabble"))

# It springs up at this share of its cruising speed, and half as fast ahead.
_SPRING = 0.25
_TAKE_OFF_S = f32(0.45)
# In body lengths from its target: where it begins to flare, and where it puts its feet down and skids.
_FLARING, _SKIDDING = 7.0, 1.5


class Paddle(OnFoot):
    """What a water bird can do afloat and ashore. `flight` says how it flies."""

    name: ClassVar[str] = "paddle"
    noun: ClassVar[str] = "water bird"
    clip_names: ClassVar[tuple[str, ...]] = CLIP_NAMES
    columns: ClassVar[tuple[Column, ...]] = (*OnFoot.columns, *TARGET_COLUMNS, ACT)
    biome_advice: ClassVar[str] = "raise the water's level above the ground"

    speed: float = setting(0.5, "Its usual speed afloat.", unit="m/s", gt=0, le=1e3)
    max_speed: float = setting(1.2, "Its greatest speed afloat.", unit="m/s", gt=0, le=1e3)
    agility: float = setting(1.5, "How quickly it starts and stops.", unit="m/s²", gt=0, le=1e5)
    max_turn: float = setting(110.0, "The quickest turn afloat.", unit="°/s", gt=0, le=3600)

    @native
    def check_habitat(self, room: Room, name: str) -> None:
        ground = room.space.ground
        if not (ground.has_water or is_wet(ground) or (room.space.is_flat and not room.space.is_side_view)):
            refuse_whole(
                f"a {name} needs water, and this habitat has none; "
                "add [water] with a level, or Habitat(water=teem.Water(level=…))"
            )

    @native
    def suits(self, room: Room, floor: Floor) -> bool:
        """Seen from above, a world with no water is all water."""
        return floor.kind == WET or not (room.space.ground.has_water or is_wet(room.space.ground))

    @native
    def bind(self, motion: MotionRules, mover: Mover, nearby: Nearby) -> None:
        animals, table, legs, walker = mover.animals, mover.table, self.plain_legs(mover), walker_of(mover)
        # Routines know only its speed in flight, so they aim in multiples of its speed afloat.
        legs = legs._replace(aim_unit=legs.speed)
        envelope, homing, style = flight_numbers(mover, gravity=GRAVITY * mover.size.scale)
        wings = _Wings(
            table.flat(ACT.name),
            table.flat("last_posture"),
            table.flat("tempo"),
            *narrowed((legs.dt, legs.length)),
        )
        add_walking(motion, mover, nearby, legs, self.stride, math.inf, 1.0)
        land = Land(mover.space, nearby.bvh)
        motion.move.add(
            _fly.bind(
                animals, mover.wishes, walker, land, nearby, legs, envelope, homing, table.flat("has_moved")
            )
        )
        motion.animate.add(_beat.bind(animals, walker, wings, style))

    @native
    def carry(self, tasks: Pass, mover: Mover, nearby: Nearby, flow: LiveFlow, is_carried: Bools) -> None:
        """Only in flight, and so only if its routine has states in which the wind doesn't carry it."""
        for is_so in is_carried:
            if not is_so:
                add_drift(tasks, mover, nearby, flow, is_carried, MOST_CARRIED)
                return

    @native
    def clips(
        self, table: Table, rows: I64s, efforts: F32s, rest: int, length: float, blends: ClipBlend
    ) -> None:
        now, last, footings, acts = (
            table.read("gait"),
            table.read("last_gait"),
            table.read("footing"),
            table.read(ACT.name),
        )
        for rank, row in enumerate(rows):
            if footings[row] == FLYING:
                put_flying_clips(blends, rank, efforts[rank], False, min(acts[row], clips.PECK))
            else:
                before, gait = (
                    _CLIP_OF_GAIT[min(i64(last[row]), gaits.DABBLE)],
                    _CLIP_OF_GAIT[min(i64(now[row]), gaits.DABBLE)],
                )
                put_mixed(blends, rank, before, gait, clamp(efforts[rank], ZERO, ONE))


class _Wings(NamedTuple):
    acts: np.ndarray
    last_posture: np.ndarray
    tempo: np.ndarray
    dt: float
    length: float


@inline
def _spring(row: int, animals: Animals, walker: Walker, land: Land, nearby: Nearby, limits: Envelope) -> None:
    velocity = (widen(heading(animals, row)) * 0.5 + land.space.up) * (_SPRING * np.float64(limits.speed))
    leave_floor(row, animals, walker, nearby, velocity, 0.0)
    face(animals, row, unit(level(velocity)))
    walker.footing[row] = FLYING


@Rule
def _fly(
    row: int,
    animals: Animals,
    wishes: Wishes,
    walker: Walker,
    land: Land,
    nearby: Nearby,
    legs: Legs,
    limits: Envelope,
    homing: Homing,
    has_moved: np.ndarray,
) -> None:
    if walker.footing[row] != FLYING:
        if walker.intent.urge[row] == FLY:
            _spring(row, animals, walker, land, nearby, limits)
        return
    put(walker.travel, row, heading(animals, row))
    if distance_to_go(animals, row) < _SKIDDING * legs.length and touches_down(
        row, animals, walker, land, legs, 0.1 * legs.height
    ):
        has_moved[row], walker.intent.urge[row] = 1, 0
        put(walker.intent.aim, row, ORIGIN)
    elif walker.intent.urge[row] != FLY:
        walker.footing[row] = AIRBORNE
    else:
        flown(row, animals, wishes, limits, homing, ONE)


@Rule
def _beat(row: int, animals: Animals, walker: Walker, wings: _Wings, style: Style) -> None:
    if walker.footing[row] != FLYING:
        wings.acts[row] = clips.IDLE
        return
    act, before = i64(wings.acts[row]), get_posture(animals.posture, row)
    x, y, pitch, bank, phase, effort = held_in_flight(row, animals, wings.tempo[row], style)
    to_go = distance_to_go(animals, row) / (wings.length * f32(_FLARING))
    if act == clips.IDLE:
        act, phase, pitch = clips.TAKE_OFF, f32(LIFT_OFF_PHASE), ZERO
    elif act == clips.TAKE_OFF:
        phase, pitch = before.phase + wings.dt / _TAKE_OFF_S, before.pitch
        act, phase = (act, phase) if phase < ONE else (clips.FLAP, ZERO)
    elif to_go < ONE and (act == clips.LANDING or phase < before.phase):
        # The clip holds the body upright by itself. Its second beat is repeated until the feet are down.
        since = before.phase if act == clips.LANDING else ZERO
        act, phase = (
            clips.LANDING,
            min(since + wings.dt / _TAKE_OFF_S * f32(TOUCHDOWN_PHASE), f32(TOUCHDOWN_PHASE)),
        )
        phase = f32(TOUCHDOWN_PHASE / 2) if phase >= f32(TOUCHDOWN_PHASE) else phase
        pitch = before.pitch * (ONE - style.effort_ease)
    else:
        act = clips.FLAP
    put_posture(animals.posture, row, Posture(x, y, pitch, bank, phase, effort))
    if phase < before.phase and act == clips.LANDING:
        wings.acts[row] = clips.FLAP
    start_act(row, wings.acts, wings.last_posture, act, phase, effort)
