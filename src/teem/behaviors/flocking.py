"""Separation, alignment and cohesion, composed so that they share one look at each neighbor."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.alignment import aligned
from teem.behaviors.base import Term
from teem.behaviors.cohesion import cohered
from teem.behaviors.neighborly import NO_TALLY, Neighbor, Tally, tallied
from teem.behaviors.separation import separated, separating
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import Pass, Rule, WideRule
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import TINY, Vec, dot, f32, get, i64, offset
from teem.locomotion.animals import NO_STATE, Animals, heading
from teem.locomotion.resources import Mover
from teem.locomotion.wish import Wishes, ask_for

# Lists up to this long are gone through with no loop, so that several animals are steered at once.
_SHORT = 7


class _Terms(NamedTuple):
    separation: Term
    alignment: Term
    cohesion: Term


class _Tallies(NamedTuple):
    separation: Tally
    alignment: Tally
    cohesion: Tally


_NO_TALLIES = _Tallies(NO_TALLY, NO_TALLY, NO_TALLY)


@native
def add_flocking(
    tasks: Pass, separation: Term, alignment: Term, cohesion: Term, mover: Mover, neighbors: Lists
) -> None:
    """One that is left out should have weights of 0."""
    period, terms = mover.space.box.period, _Terms(separation, alignment, cohesion)
    arguments = mover.animals, neighbors, terms, mover.wishes, f32(mover.size.scale)
    if neighbors.width <= _SHORT and period.x == np.inf and mover.animals.rest == NO_STATE:
        tasks.add(_flock_with_few.bind(*arguments))
    else:
        tasks.add(_flock.bind(*arguments, period))


@inline
def _heeded(
    row: int, slot: int, animals: Animals, lists: Lists, terms: _Terms, period: Vec | None, so_far: _Tallies
) -> _Tallies:
    other = lists.rows[np.uint64(row * lists.width + min(slot, lists.width - 1))]
    is_there = slot < lists.counts[row]
    other = i64(np.uint32(max(other, np.int32(0))))
    way = offset(get(animals.position, row), get(animals.position, other), period)
    ahead = dot(heading(animals, row), way)
    neighbor = Neighbor(way, dot(way, way), ahead * abs(ahead), is_there)
    faster = get(animals.velocity, other) - get(animals.velocity, row)
    return _Tallies(
        separating(so_far.separation, terms.separation, neighbor),
        tallied(so_far.alignment, terms.alignment, neighbor, faster),
        tallied(so_far.cohesion, terms.cohesion, neighbor, way),
    )


@inline
def _ask(row: int, animals: Animals, terms: _Terms, wishes: Wishes, scale: float, tallies: _Tallies) -> None:
    state = animals.state[row]
    force = separated(tallies.separation, animals.ids[row]) * terms.separation.weights[state]
    force = force + aligned(tallies.alignment, terms.alignment) * terms.alignment.weights[state]
    force = force + cohered(tallies.cohesion, terms.cohesion) * terms.cohesion.weights[state]
    ask_for(wishes, row, force * scale)


@Rule
def _flock(
    row: int, animals: Animals, lists: Lists, terms: _Terms, wishes: Wishes, scale: float, period: Vec
) -> None:
    tallies, state = _NO_TALLIES, animals.state[row]
    is_sociable = terms.alignment.weights[state] + terms.cohesion.weights[state] > 0
    if not (is_sociable or terms.separation.weights[state] > 0):
        return
    for slot in range(lists.counts[row]):
        other = lists.rows[np.uint64(row * lists.width + slot)]
        way = offset(get(animals.position, row), get(animals.position, other), period)
        if is_sociable or dot(way, way) <= max(terms.separation.radius_squared, TINY):
            tallies = _heeded(row, slot, animals, lists, terms, period, tallies)
    _ask(row, animals, terms, wishes, scale, tallies)


@WideRule
def _flock_with_few(
    row: int, animals: Animals, lists: Lists, terms: _Terms, wishes: Wishes, scale: float
) -> None:
    tallies = _heeded(row, i64(0), animals, lists, terms, None, _NO_TALLIES)
    tallies = _heeded(row, i64(1), animals, lists, terms, None, tallies)
    tallies = _heeded(row, i64(2), animals, lists, terms, None, tallies)
    tallies = _heeded(row, i64(3), animals, lists, terms, None, tallies)
    tallies = _heeded(row, i64(4), animals, lists, terms, None, tallies)
    tallies = _heeded(row, i64(5), animals, lists, terms, None, tallies)
    tallies = _heeded(row, i64(6), animals, lists, terms, None, tallies)
    _ask(row, animals, terms, wishes, scale, tallies)
