"""What behaviors ask of a body, and how their requests add up.

Behaviors of one priority add up by weight. Priorities are then served from the highest down, each
out of what the higher ones left of the animal's agility.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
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

    asked_force: np.ndarray
    asked_turn: np.ndarray
    """The sums of the priority being served."""
    force: np.ndarray
    turn: np.ndarray
    """The acceleration in m/s² and the turn in rad/s that have been granted, for the body to follow."""
    spare: np.ndarray
    """The agility that is left."""
    top_speed: np.ndarray


def empty_wishes(count: int) -> Wishes:
    return Wishes(*(np.zeros(count * width, np.float32) for width in (3, 1, 3, 1, 1, 1)))


@WideRule
def clear_wishes(row: int, wishes: Wishes, agility: float) -> None:
    put(wishes.force, row, NOTHING)
    wishes.turn[row] = ZERO
    wishes.spare[row] = agility
    wishes.top_speed[row] = INFINITY


@inline
def ask_for(wishes: Wishes, row: int, force: Vec) -> None:
    put(wishes.asked_force, row, get(wishes.asked_force, row) + force)


@inline
def ask(wishes: Wishes, row: int, wish: Wish, force_weight: float, turn_weight: float) -> None:
    ask_for(wishes, row, wish.force * force_weight)
    if wish.turn != ZERO:
        wishes.asked_turn[row] += wish.turn * turn_weight
    if wish.top_speed != INFINITY:
        wishes.top_speed[row] = min(wishes.top_speed[row], wish.top_speed)


@WideRule
def grant(row: int, wishes: Wishes, speed: float) -> None:
    """Serve one priority. A turn costs the acceleration that it takes at the cruising `speed`."""
    force, turn = get(wishes.asked_force, row), wishes.asked_turn[row]
    cost = length(force) + abs(turn) * speed
    share = min(ONE, wishes.spare[row] / (cost + TINY))
    put(wishes.force, row, get(wishes.force, row) + force * share)
    wishes.turn[row] += turn * share
    wishes.spare[row] = max(ZERO, wishes.spare[row] - cost)
    put(wishes.asked_force, row, NOTHING)
    wishes.asked_turn[row] = ZERO
