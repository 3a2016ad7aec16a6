"""Separation, alignment and cohesion, composed so that they share one look at each neighbor."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from teem.behaviors.alignment import aligned
from teem.behaviors.base import Context, Steering, Term
from teem.behaviors.cohesion import cohered
from teem.behaviors.neighborly import NO_TALLY, Neighbor, Tally, tallied
from teem.behaviors.separation import separated, separating
from teem.engine.compile.compiler import inline
from teem.engine.runtime.rules import Rule, Task, WideRule
from teem.engine.spatial.neighbors import Lists
from teem.engine.vectors import Vec, dot, f32, get, i64, offset
from teem.locomotion.animals import NO_STATE, Animals, heading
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


def tasks_of(steerings: dict[str, Steering], context: Context) -> Iterable[Task]:
    terms = {name: each.task for name, each in steerings.items() if isinstance(each.task, Term)}
    if terms:
        unused = next(iter(terms.values()))._replace(weights=np.zeros(len(context.state_names), np.float32))
        arguments = (
            context.animals,
            context.neighbors,
            _Terms(*(terms.get(name, unused) for name in _Terms._fields)),
            context.wishes,
            f32(context.scale),
        )
        period = context.space.box.period
        is_plain = (
            context.neighbors.width <= _SHORT and period.x == np.inf and context.animals.rest == NO_STATE
        )
        yield _flock_with_few.bind(*arguments) if is_plain else _flock.bind(*arguments, period)
    yield from (each.task for each in steerings.values() if isinstance(each.task, Task))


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
    if terms.separation.weights[state] + terms.alignment.weights[state] + terms.cohesion.weights[state] == 0:
        return
    for slot in range(lists.counts[row]):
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
