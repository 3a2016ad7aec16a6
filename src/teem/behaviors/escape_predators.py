import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.census import Census
from teem.behaviors.others import Others, no_sightings
from teem.behaviors.steering import Sight, escape, neighbor, sight, way_to
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import inline, native
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import Every, Rows
from teem.engine.runtime.table import Column
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import (
    NOTHING,
    ONE,
    UP,
    ZERO,
    Vec,
    direction,
    dot,
    f32,
    get,
    is_zero,
    length,
    offset,
    put,
    ramp,
    unit,
)
from teem.locomotion.animals import Animals, heading, left_of
from teem.locomotion.resources import Mover, SolidTree
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

STRIKE = 2
"""The number of the state in which a predator attacks."""

_DANGER, _JINK, _JINK_AT, _REFUGE = "danger", "jink", "jink_at", "refuge"
# Within this many times the distance at which they flee, they close ranks, with this share of their agility.
_WARY_DISTANCES, _CLOSING = 4.0, f32(0.2)
# Once the predator is gone, a huddle keeps this share from one census to the next, down to the least.
_STILL_HUDDLED, _CALMED = 0.96, 0.02
# A predator that isn't attacking is fled at this share of the distance.
_CALM_SHARE = 0.5
# A jink weaker than this isn't copied, and nobody jinks again within this many times its length.
_WEAKEST, _RECOVERY = f32(0.25), 3


class EscapePredators(Behavior):
    """Flee a predator, close ranks while one is near, and copy the neighbors' jinks a moment later.

    Waves, splits, flash expansions and bait balls come of those three.
    """

    name: ClassVar[str] = "escape_predators"
    is_innate: ClassVar[bool] = True
    columns: ClassVar[tuple[Column, ...]] = (
        Column(_DANGER, np.float32, (3,)),
        Column(_JINK, np.float32, (3,)),
        Column(_JINK_AT, np.int64, fill=-(2**40)),
        Column(_REFUGE, np.float32, (3,)),
    )
    weight: float = setting(
        0.9, "The share of its agility that it spends at the most. 0 is off.", ge=0, le=1e6
    )
    priority: int = priority(1)
    distance: float = setting(12.0, "It flees an attack from this near.", unit="m", gt=0, le=1e6)
    delay: float = setting(0.076, "How long it takes to react.", unit="s", ge=0, le=10)
    jink: float = setting(0.35, "How long a sudden roll aside lasts.", unit="s", ge=0.01, le=10)
    copying: float = setting(0.985, "A copied jink's strength, against the one seen. 0 is never.", ge=0, le=1)
    huddle: float = setting(
        0.0, "The share of its agility with which it makes for its school's center.", ge=0, le=1
    )
    mill: float = setting(0.0, "As it huddles, it circles that center this many times as hard.", ge=0, le=100)

    @native
    def is_applicable(self, others: Others) -> bool:
        for other in others.presences.hunters:  # noqa: SIM110
            if others.is_predator(other):
                return True
        return False

    @native
    def bind(
        self,
        steering: Steering,
        mover: Mover,
        rows: Rows,
        neighbors: Lists,
        others: Others,
        census: Census,
        solids: SolidTree,
    ) -> None:
        table, timing = mover.table, mover.timing
        delay, lasts = max(1, round(self.delay / timing.tick_s)), max(1, round(self.jink / timing.tick_s))
        columns = table.flat(_DANGER), table.flat(_JINK), table.flat(_JINK_AT), table.flat(_REFUGE)
        numbers = narrowed((self.copying, mover.flight.agility / mover.size.scale, 1 / _WARY_DISTANCES))
        if self.huddle:
            census.reserve(table.capacity)
            steering.steps.call(_huddle, mover, rows, census, self.huddle, self.mill, when=census.when)
        steering.steps.call(
            _look, mover, rows, others, solids, self.distance, delay, lasts, when=Every(delay, 0)
        )
        steering.pull(
            _escape,
            sight(neighbors, mover.space, None, 360),
            _Alarm(*columns, timing.tick, delay, lasts, *numbers),
        )


@inline
def _look(
    mover: Mover, rows: Rows, others: Others, solids: np.ndarray, distance: float, delay: int, lasts: int
) -> None:
    table, now, seen = mover.table, mover.timing.tick[0], no_sightings()
    for other in others.presences.hunters:
        if others.is_predator(other):
            seen = others.look_at(other, _WARY_DISTANCES * distance, seen)
    dangers, jinks, jink_at = table.edit(_DANGER), table.edit(_JINK), table.edit(_JINK_AT)
    for row in rows:
        put(dangers, row, NOTHING)
        if len(seen) == 0 or seen[row].group is None or not others.sees(row, seen[row], mover.space, solids):
            continue
        # It gets out of the predator's path, as well as away.
        course, away, strikes = (
            direction(seen[row].velocity),
            direction(seen[row].way * -1.0),
            seen[row].state == STRIKE,
        )
        away = direction(away + direction(away - course * dot(away, course)))
        nearness = distance * (1.0 if strikes else _CALM_SHARE) / (length(seen[row].way) + 1e-9)
        put(dangers, row, away * nearness)
        if nearness > 1 and strikes and now - jink_at[row] > _RECOVERY * lasts:
            put(jinks, row, away)
            jink_at[row] = now + delay


@inline
def _huddle(mover: Mover, rows: Rows, census: Census, share: float, mill: float) -> None:
    clusters, table = census.flocks().clusters, mover.table
    columns = mover.animals.position, table.flat(_DANGER), table.flat(_REFUGE)
    census.processor.run_on(
        _seek_refuge.bind(
            clusters.labels, clusters.centers, *columns, mover.space.box.period, f32(share), f32(mill)
        ),
        rows,
    )


@Rule
def _seek_refuge(
    row: int,
    labels: np.ndarray,
    centers: np.ndarray,
    positions: np.ndarray,
    dangers: np.ndarray,
    refuges: np.ndarray,
    period: Vec,
    share: float,
    mill: float,
) -> None:
    pull = (
        length(get(refuges, row)) / math.hypot(ONE, mill) * f32(_STILL_HUDDLED)
        if is_zero(get(dangers, row))
        else share
    )
    way = offset(get(positions, row), get(centers, labels[row]), period)
    way = unit(way) + unit(left_of(way)) * mill
    put(refuges, row, way * (pull if pull > share * _CALMED else ZERO))


class _Alarm(NamedTuple):
    dangers: np.ndarray
    """The way to flee, times the fleeing distance over the predator's."""
    jinks: np.ndarray
    jink_at: np.ndarray
    refuges: np.ndarray
    """The pull toward the center of its sub-flock."""
    tick: np.ndarray
    delay: int
    lasts: int
    copy: float
    agility: float
    wary_from: float


@inline
def _copy_a_jink(row: int, view: Sight, alarm: _Alarm) -> None:
    """Rows do read here what others write, but a jink is only set for later, and only read once begun."""
    now, strongest = alarm.tick[0], NOTHING
    for slot in range(view.neighbors.counts[row]):
        other = neighbor(view, row, slot)
        if 0 <= now - alarm.jink_at[other] < alarm.lasts:
            jink = get(alarm.jinks, other)
            strongest = jink if dot(jink, jink) > dot(strongest, strongest) else strongest
    if length(strongest) * alarm.copy > _WEAKEST:
        alarm.jink_at[row] = now + alarm.delay
        put(alarm.jinks, row, strongest * alarm.copy)


@inline
def _toward_company(row: int, animals: Animals, view: Sight) -> Vec:
    total = NOTHING
    for slot in range(view.neighbors.counts[row]):
        total = total + unit(way_to(animals, view, row, neighbor(view, row, slot)))
    return total * (ONE / f32(max(view.neighbors.counts[row], 1)))


@SteeringRule
def _escape(row: int, animals: Animals, view: Sight, alarm: _Alarm) -> Wish:
    force, since, danger = NOTHING, alarm.tick[0] - alarm.jink_at[row], get(alarm.dangers, row)
    if since > _RECOVERY * alarm.lasts:
        _copy_a_jink(row, view, alarm)
    elif 0 <= since < alarm.lasts:
        jink, left = get(alarm.jinks, row), left_of(heading(animals, row))
        # Out and back, so that the wave passes and the flock keeps its course.
        swing = ONE if 2 * since < alarm.lasts else -ONE
        force = (left * (ONE if dot(jink, left) > ZERO else -ONE) - UP * f32(0.3)) * (length(jink) * swing)
    if dot(danger, danger) > ZERO:
        nearness = length(danger)
        fear, wariness = ramp(nearness, ONE, f32(1.6)), ramp(nearness, alarm.wary_from, ONE)
        force = force * (ONE - fear) + escape(animals, row, danger, ONE) * fear
        force = force + _toward_company(row, animals, view) * (_CLOSING * wariness * (ONE - fear))
    force = force + get(alarm.refuges, row)
    return push(force * alarm.agility) if dot(force, force) > ZERO else NO_WISH
