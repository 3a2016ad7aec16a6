"""The columns that every animal has, and the view of them that rules take."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import F32s, F64s, I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import WideRule
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import HALF, INFINITY, ONE, ZERO, Vec, f32, get, length, narrow, unit


class Posture(NamedTuple):
    """How a body is held. The heading is kept apart from the velocity, so it survives a hover or a plunge."""

    heading_x: float
    heading_y: float
    pitch: float
    """The sine of the angle above level."""
    bank: float
    """The tangent of the lean to the left."""
    phase: float
    """The place in the beat, from 0 up to 1."""
    effort: float
    """How hard it works: 0 is a glide, 1 cruising and 2 the hardest work."""


POSTURE_WIDTH = len(Posture._fields)
PHASE, EFFORT = map(Posture._fields.index, ("phase", "effort"))

COLUMNS = (
    Column("position", np.float64, (3,)),
    Column("velocity", np.float32, (3,)),
    Column("move", np.float32, (3,)),
    Column("posture", np.float32, (POSTURE_WIDTH,)),
    Column("last_posture", np.float32, (POSTURE_WIDTH,)),
    Column("turn_rate", np.float32),
    Column("ground", np.float32),
    Column("size", np.float32, fill=1),
    Column("pace", np.float32, fill=1),
    Column("tempo", np.float32, fill=1),
    Column("state", np.uint8),
    Column("contacts", np.uint32),
    Column("activity", np.uint8),
)

NO_STATE = 255
OUT_OF_SIGHT_M = 1e30

ROUTE_COLUMNS = (
    Column("goal", np.float32, (3,)),
    Column("bypass", np.float32, (3,)),
    Column("safe_speed", np.float32, fill=OUT_OF_SIGHT_M),
    Column("floor", np.float32, fill=-OUT_OF_SIGHT_M),
    Column("ceiling", np.float32, fill=OUT_OF_SIGHT_M),
)
"""The columns that only animals among solids have."""

TARGET_COLUMNS = (
    Column("target", np.float64, (3,)),
    Column("has_target", np.uint8),
    Column("is_tucked", np.uint8),
    Column("seat", np.float64, (3,), fill=OUT_OF_SIGHT_M),
)
"""The columns that only animals whose routine sends them somewhere have."""


class Animals(NamedTuple):
    """Flattened columns, in the order of storage. Those that a group lacks are empty."""

    ids: I64s
    position: F64s
    velocity: F32s
    move: F32s
    """The way that it wants to go in this step, and after the collision sweep the way that it has made."""
    posture: F32s
    turn_rate: F32s
    """How fast it is turning to the left, in radians a second."""
    ground: F32s
    """The height of the ground or water below."""
    pace: F32s
    """Each animal's own share of the cruising speed."""
    state: U8s
    goal: F32s
    """The way to where a behavior last wanted to go."""
    bypass: F32s
    """The direction that leads around what hides the goal, or zero."""
    safe_speed: F32s
    """The fastest at which it can still turn away from what lies ahead."""
    floor: F32s
    ceiling: F32s
    """`floor` and `ceiling` are the heights of the solids straight below and above."""
    target: F64s
    has_target: U8s
    is_tucked: U8s
    seat: F64s
    """Where it last sat, for one that gets a new target before it has left."""
    tick: I64s
    """The number of steps that these animals have taken, in an array so that bound rules see it change."""
    rest: int
    """The number of the state `"rest"`, or `NO_STATE`."""


@native
def animals_of(table: Table, tick: I64s, rest: int) -> Animals:
    return columns_as(Animals, table, ids=table.flat("id"), tick=tick, rest=rest)


@inline
def is_resting(animals: Animals, row: int) -> bool:
    return animals.state[row] == animals.rest


@inline
def has_target(animals: Animals, row: int) -> bool:
    return len(animals.has_target) > 0 and animals.has_target[row] != 0


@inline
def has_sat(animals: Animals, row: int) -> bool:
    return len(animals.seat) > 0 and animals.seat[3 * row] < OUT_OF_SIGHT_M


@inline
def way_to_go(animals: Animals, row: int) -> Vec:
    return narrow(get(animals.target, row) - get(animals.position, row))


@inline
def distance_to_go(animals: Animals, row: int) -> float:
    return length(way_to_go(animals, row)) if has_target(animals, row) else INFINITY


@inline
def floor_and_ceiling(animals: Animals, row: int) -> tuple[float, float]:
    if len(animals.floor) == 0:
        return animals.ground[row], INFINITY
    return max(animals.ground[row], animals.floor[row]), animals.ceiling[row]


@inline
def is_due(animals: Animals, row: int, interval: int) -> bool:
    """True once in `interval` ticks, for a share of the animals at each."""
    return np.uint64(animals.ids[row] + animals.tick[0]) % np.uint64(interval) == 0


@inline
def face(animals: Animals, row: int, forward: Vec) -> None:
    """Set the heading to a level unit vector."""
    animals.posture[POSTURE_WIDTH * row] = forward.x
    animals.posture[POSTURE_WIDTH * row + 1] = forward.y


@inline
def get_posture(column: np.ndarray, row: int) -> Posture:
    first = POSTURE_WIDTH * row
    return Posture(
        column[np.uint64(first)],
        column[np.uint64(first + 1)],
        column[np.uint64(first + 2)],
        column[np.uint64(first + 3)],
        column[np.uint64(first + 4)],
        column[np.uint64(first + 5)],
    )


@inline
def put_posture(column: np.ndarray, row: int, posture: Posture) -> None:
    first = POSTURE_WIDTH * row
    column[np.uint64(first)] = posture.heading_x
    column[np.uint64(first + 1)] = posture.heading_y
    column[np.uint64(first + 2)] = posture.pitch
    column[np.uint64(first + 3)] = posture.bank
    column[np.uint64(first + 4)] = posture.phase
    column[np.uint64(first + 5)] = posture.effort


@inline
def heading(animals: Animals, row: int) -> Vec:
    """The level unit vector that the body faces."""
    first = POSTURE_WIDTH * row
    return Vec(animals.posture[np.uint64(first)], animals.posture[np.uint64(first + 1)], ZERO)


@inline
def left_of(forward: Vec) -> Vec:
    return Vec(-forward.y, forward.x, forward.z * ZERO)


@inline
def turned(forward: Vec, angle: float) -> Vec:
    """Turn by way of the half angle's tangent, which is within 0.2% up to 60° a tick and needs no sine."""
    half = angle * HALF
    tangent = half + half * half * half * f32(1 / 3) * (ONE + half * half * f32(0.4))
    return unit(forward * (ONE - tangent * tangent) + left_of(forward) * (tangent + tangent))


@WideRule
def remember_posture(row: int, posture: np.ndarray, last_posture: np.ndarray) -> None:
    """Poses between two ticks are blended from the last posture and the new one."""
    put_posture(last_posture, row, get_posture(posture, row))
