"""What behaviors ask of a body, and how their requests add up.

Behaviors of one priority add up by weight. Priorities are then served from the highest down, each
out of what the higher ones left of the animal's agility.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.runtime.rules import WideRule
from teem.engine.vectors import INFINITY, NOTHING, ONE, TINY, ZERO, Vec, get, length, put


class Wish(NamedTuple):
    force: Vec
    """An acceleration in m/s², before the weight."""
    turn: float
    """A turn to the left in radians a second, before the weight."""
    top_speed: float
    """The animal would rather go no faster than this."""


NO_WISH = Wish(NOTHING, ZERO, INFINITY)


@inline
def push(force: Vec) -> Wish:
    return Wish(force, ZERO, INFINITY)


class Wishes(NamedTuple):
    """Scratch columns that last one tick."""

    asked: tuple[F32s, F32s, F32s, F32s]
    """The sums of the priority being served: the force's x, y and z, and the turn."""
    force: F32s
    turn: F32s
    """The acceleration in m/s² and the turn in rad/s that have been granted, for the body to follow."""
    spare: F32s
    """The agility that is left."""
    top_speed: F32s


@native
def empty_wishes(processor: Processor, count: int) -> Wishes:
    x, y = processor.shared_zeros(count, np.float32), processor.shared_zeros(count, np.float32)
    asked = x, y, processor.shared_zeros(count, np.float32), processor.shared_zeros(count, np.float32)
    granted = processor.shared_zeros(3 * count, np.float32), processor.shared_zeros(count, np.float32)
    return Wishes(
        asked, *granted, processor.shared_zeros(count, np.float32), processor.shared_zeros(count, np.float32)
    )


@WideRule
def clear_wishes(row: int, wishes: Wishes, agility: float) -> None:
    put(wishes.force, row, NOTHING)
    wishes.turn[row] = ZERO
    wishes.spare[row] = agility
    wishes.top_speed[row] = INFINITY


@inline
def ask_for(wishes: Wishes, row: int, force: Vec) -> None:
    wishes.asked[0][np.uint64(row)] += force.x
    wishes.asked[1][np.uint64(row)] += force.y
    wishes.asked[2][np.uint64(row)] += force.z


@inline
def ask_to_turn(wishes: Wishes, row: int, turn: float) -> None:
    wishes.asked[3][np.uint64(row)] += turn


@inline
def ask(wishes: Wishes, row: int, wish: Wish, force_weight: float, turn_weight: float) -> None:
    ask_for(wishes, row, wish.force * force_weight)
    if wish.turn != ZERO:
        ask_to_turn(wishes, row, wish.turn * turn_weight)
    if wish.top_speed != INFINITY:
        wishes.top_speed[row] = min(wishes.top_speed[row], wish.top_speed)


def _has_asked(row: int, wishes: Wishes, speed: float) -> bool:
    x, y, z, turn = wishes.asked
    return (x[row] != ZERO) | (y[row] != ZERO) | (z[row] != ZERO) | (turn[row] != ZERO)


@WideRule.only_if(_has_asked)
def grant(row: int, wishes: Wishes, speed: float) -> None:
    """Serve one priority. A turn costs the acceleration that it takes at the cruising `speed`."""
    x, y, z, turns = wishes.asked
    force, turn = Vec(x[row], y[row], z[row]), turns[row]
    cost = length(force) + abs(turn) * speed
    share = min(ONE, wishes.spare[row] / (cost + TINY))
    put(wishes.force, row, get(wishes.force, row) + force * share)
    wishes.turn[row] += turn * share
    wishes.spare[row] = max(ZERO, wishes.spare[row] - cost)
    x[row] = y[row] = z[row] = turns[row] = ZERO
