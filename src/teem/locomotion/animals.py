"""The columns that every animal has, and the view of them that rules take."""

from typing import NamedTuple

import numpy as np

from teem.engine.compiler import inline
from teem.engine.table import Column, Table
from teem.engine.vectors import ZERO, Vec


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
    """0 is a glide, 1 cruising and 2 the hardest work."""


POSTURE_WIDTH = len(Posture._fields)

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
    Column("state", np.uint8),
    Column("contacts", np.uint32),
)


class Animals(NamedTuple):
    """Flattened columns, in the order of storage."""

    ids: np.ndarray
    position: np.ndarray
    velocity: np.ndarray
    move: np.ndarray
    """The way made in the last tick, with no jump at a wrap."""
    posture: np.ndarray
    turn_rate: np.ndarray
    """Radians a second, to the left."""
    ground: np.ndarray
    """The height of the ground below."""
    pace: np.ndarray
    """Each animal's own share of the cruising speed."""
    tick: np.ndarray
    """One number, in an array so that bound rules see it change."""


def animals_of(table: Table, tick: np.ndarray) -> Animals:
    return Animals(table["id"], *(table.flat(name) for name in Animals._fields[1:-1]), tick)  # type: ignore[call-arg]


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
    return Vec(-forward.y, forward.x, ZERO)
