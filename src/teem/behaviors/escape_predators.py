from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.census import Census
from teem.behaviors.others import Others, in_sight, nearest_of
from teem.behaviors.steering import Sight, escape, neighbor, sight, way_to
from teem.engine.compile.compiler import inline
from teem.engine.runtime.schedule import Call, Every
from teem.engine.runtime.table import Column, Table
from teem.engine.spatial.point_tree import Lists
from teem.engine.vectors import (
    NOTHING,
    ONE,
    UP,
    ZERO,
    Vec,
    dot,
    f32,
    get,
    length,
    put,
    ramp,
    shortest_ways,
    unit,
    units,
)
from teem.habitat.space import Space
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

    def is_applicable(self, others: Others) -> bool:
        return bool(others.predators())

    def bind(
        self, mover: Mover, neighbors: Lists, others: Others, census: Census, solids: SolidTree
    ) -> Steering:
        table, timing, space = mover.table, mover.timing, mover.space
        delay, lasts = (max(1, round(seconds / timing.tick_s)) for seconds in (self.delay, self.jink))
        columns = map(table.flat, (_DANGER, _JINK, _JINK_AT, _REFUGE))
        numbers = map(f32, (self.copying, mover.flight.agility / mover.size.scale, 1 / _WARY_DISTANCES))
        alarm = _Alarm(*columns, timing.tick, delay, lasts, *numbers)  # type: ignore[call-arg, arg-type]
        look = Call(self._look, table, others, space, solids, alarm, when=Every(delay))
        huddle = Call(self._huddle, table, census, space, when=census.when)
        pull = _escape.given(sight(neighbors, space, None, 360), alarm)
        return Steering(pull, [huddle, look] if self.huddle else [look])

    def _look(self, table: Table, others: Others, space: Space, solids: np.ndarray, alarm: "_Alarm") -> None:
        places, now = table["position"][: table.active], int(alarm.tick[0])
        seen = nearest_of(
            others.predators(), places, lambda _: _WARY_DISTANCES * self.distance, space.box.period
        )
        seen = in_sight(seen, places, space, solids)
        table[_DANGER][: table.active] = 0
        if not len(seen.askers):
            return
        # It gets out of the predator's path, as well as away.
        course = units(seen.velocities)
        away = units(-seen.ways)
        away = units(away + units(away - course * (away * course).sum(axis=1, keepdims=True)))
        reach = self.distance * np.where(seen.states == STRIKE, 1, _CALM_SHARE)
        nearness = reach / (np.linalg.norm(seen.ways, axis=1) + 1e-9)
        table[_DANGER][seen.askers] = away * nearness[:, None]
        is_ready = now - table[_JINK_AT][seen.askers] > _RECOVERY * alarm.lasts
        startled = (nearness > 1) & (seen.states == STRIKE) & is_ready
        table[_JINK][seen.askers[startled]] = away[startled]
        table[_JINK_AT][seen.askers[startled]] = now + alarm.delay

    def _huddle(self, table: Table, census: Census, space: Space) -> None:
        labels, _, centers = census.flocks().clusters
        ways = shortest_ways(centers[labels] - table["position"][: table.active], space.box.period)
        refuges, is_wary = table[_REFUGE][: table.active], table[_DANGER][: table.active].any(axis=1)
        pulls = np.where(is_wary, self.huddle, np.linalg.norm(refuges, axis=1) * _STILL_HUDDLED)
        refuges[:] = units(ways) * (pulls * (pulls > self.huddle * _CALMED))[:, None]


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
