"""What a routine asks of a body that can stop: a velocity, and something to do."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import F32s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import ONE, ZERO, Vec, clamp, f32, put

DRIFT, GO, FEED, HIDE, FLY, GLOW, GLOW_DRIFTING = range(7)
"""The urges. With the first and the last, it has no aim, and goes where the behaviors steer it."""

INTENT_COLUMNS = (Column("intent", np.float32, (3,)), Column("urge", np.uint8), Column("hidden", np.float32))

_VANISHING_S = f32(0.3)


class Intent(NamedTuple):
    aim: F32s
    urge: U8s
    hidden: F32s
    """How far it has vanished, from 0 to 1."""


@native
def intent_of(table: Table) -> Intent:
    return columns_as(Intent, table, aim=table.flat("intent"))


@inline
def intend(intent: Intent, row: int, urge: int, aim: Vec) -> None:
    intent.urge[row] = urge
    put(intent.aim, row, aim)


@inline
def has_aim(intent: Intent, row: int) -> bool:
    return (intent.urge[row] != DRIFT) & (intent.urge[row] != GLOW_DRIFTING)


@inline
def vanish(intent: Intent, row: int, dt: float) -> None:
    """Go on into hiding, or out of it."""
    change = f32(dt) / _VANISHING_S
    intent.hidden[row] = clamp(
        intent.hidden[row] + (change if intent.urge[row] == HIDE else -change), ZERO, ONE
    )
