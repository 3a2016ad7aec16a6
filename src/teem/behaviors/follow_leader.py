from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.resources import GroupNames, Scratch, Tables
from teem.behaviors.steering import route, steer_toward
from teem.engine.runtime.schedule import Call, Stage
from teem.engine.runtime.table import NO_ROW, Table
from teem.engine.vectors import ONE, Vec, dot, f32, get, length, limited, offset, unit
from teem.habitat.space import Space
from teem.locomotion.animals import Animals, heading
from teem.locomotion.flight import Flight
from teem.locomotion.wish import NO_WISH, Wish, push
from teem.settings import setting

# A follower plans to close the gap to its place in this time.
_CATCH_UP_S = f32(1.5)


class FollowLeader(Behavior):
    """Keep a little behind one animal, which goes its own way."""

    name: ClassVar[str] = "follow_leader"
    weight: float = weight(20.0)
    group: str | None = setting(None, "The leader's group. By default, the followers' own.")
    leader: int | None = setting(
        None, "The leader's id. By default, or once it is gone, the group's lowest.", ge=0, lt=2**63
    )
    behind: float = setting(4.0, "How far behind it to keep.", unit="m", ge=0, le=1e6)

    def groups_watched(self) -> tuple[str, ...]:
        return () if self.group is None else (self.group,)

    def bind(
        self, tables: Tables, names: GroupNames, space: Space, flight: Flight, scratch: Scratch
    ) -> Steering:
        table, row = tables[self.group or names.group], scratch.setdefault(self.name, np.zeros(1, np.int64))
        leader = _Leader(table.flat("id"), table.flat("position"), table.flat("velocity"), row)
        pull = _follow.given(leader, space.box.period, f32(self.behind), f32(flight.speed))
        return Steering(pull, [Call(self._find_leader, table, row, stage=Stage.SENSE)])

    def _find_leader(self, table: Table, row: np.ndarray) -> None:
        named = NO_ROW if self.leader is None else table.find(np.array([self.leader]))[0]
        row[0] = named if named != NO_ROW else table.rows_by_id[0] if len(table) else NO_ROW


class _Leader(NamedTuple):
    ids: np.ndarray
    position: np.ndarray
    velocity: np.ndarray
    row: np.ndarray
    """The leader's row or `NO_ROW`, as an array of one number."""


@SteeringRule
def _follow(row: int, animals: Animals, leader: _Leader, period: Vec, behind: float, speed: float) -> Wish:
    if leader.row[0] == NO_ROW or animals.ids[row] == leader.ids[leader.row[0]]:
        return NO_WISH
    lead = get(leader.velocity, leader.row[0])
    gap = (
        offset(get(animals.position, row), get(leader.position, leader.row[0]), period) - unit(lead) * behind
    )
    wanted = lead + limited(route(animals, row, gap) * (ONE / _CATCH_UP_S), speed)
    forward = heading(animals, row)
    shortfall = (max(dot(wanted, forward), f32(0)) - length(get(animals.velocity, row))) / speed
    return push(steer_toward(animals, row, wanted, ONE) + forward * shortfall)
