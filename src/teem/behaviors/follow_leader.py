from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, weight
from teem.behaviors.others import Others
from teem.behaviors.steering import route, steer_toward
from teem.engine.native.marks import native
from teem.engine.processor import Processor
from teem.engine.runtime.events import NO_ANIMAL
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import SENSE
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import ONE, Vec, dot, f32, get, length, limited, offset, put, unit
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

    @native
    def bind(
        self, steering: Steering, others: Others, space: Space, flight: Flight, processor: Processor
    ) -> None:
        leader = _Leader(
            steering.shared(1, np.int64), steering.shared(3, np.float64), steering.shared(3, np.float32)
        )
        steering.steps.call(self._find_leader, others, processor, leader, stage=SENSE)
        steering.pull(_follow, leader, space.box.period, f32(self.behind), f32(flight.speed))

    def _find_leader(self, others: Others, processor: Processor, leader: "_Leader") -> None:
        group = others.named(self.group) if len(self.group) else others.own  # type: ignore[arg-type]
        table = others.own.table if group is None else group.table
        row = table.row_of(self.leader)  # type: ignore[arg-type]
        row = NO_ROW if group is None or not len(table) else table.rows_by_id[0] if row == NO_ROW else row
        columns = _Leader(table.flat("id"), table.flat("position"), table.flat("velocity"))
        processor.run(_note_leader.bind(columns, row, leader), 1)


class _Leader(NamedTuple):
    """Arrays of one animal. Its id is `NO_ANIMAL` when there is none."""

    ids: np.ndarray
    position: np.ndarray
    velocity: np.ndarray


@Rule
def _note_leader(_: int, columns: _Leader, row: int, leader: _Leader) -> None:
    leader.ids[0] = NO_ANIMAL if row == NO_ROW else columns.ids[row]
    if row != NO_ROW:
        put(leader.position, 0, get(columns.position, row))
        put(leader.velocity, 0, get(columns.velocity, row))


@SteeringRule
def _follow(row: int, animals: Animals, leader: _Leader, period: Vec, behind: float, speed: float) -> Wish:
    if leader.ids[0] == NO_ANIMAL or animals.ids[row] == leader.ids[0]:
        return NO_WISH
    lead = get(leader.velocity, 0)
    gap = offset(get(animals.position, row), get(leader.position, 0), period) - unit(lead) * behind
    wanted = lead + limited(route(animals, row, gap) * (ONE / _CATCH_UP_S), speed)
    forward = heading(animals, row)
    shortfall = (max(dot(wanted, forward), f32(0)) - length(get(animals.velocity, row))) / speed
    return push(steer_toward(animals, row, wanted, ONE) + forward * shortfall)
