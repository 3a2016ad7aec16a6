from typing import ClassVar

from teem.behaviors.avoid_threats import FRIGHT
from teem.behaviors.base import Behavior, Steering
from teem.behaviors.others import Others, Presence, no_sightings
from teem.engine.native.marks import inline, native
from teem.engine.runtime.schedule import Every, Rows
from teem.engine.vectors import direction, get, is_zero, length, level, put
from teem.locomotion.resources import BodySize, Mover
from teem.settings import setting

_LOOK_EVERY_S, _FRIGHT_S = 0.2, 1.2
# It minds what is at least this many times its own size.
_LEAST_SIZE = 2.0


class Scatter(Behavior):
    """A swimmer darts away from any larger animal that moves on the water, or just over it."""

    name: ClassVar[str] = "scatter"
    weight: float = setting(1.0, "0 is off. It flees by `avoid_threats`.", ge=0, le=1e6)
    distance: float = setting(1.2, "It minds one that is this near.", unit="m", gt=0, le=1e4)

    @native
    def is_applicable(self, others: Others, size: BodySize) -> bool:
        for other in others.presences.all:  # noqa: SIM110
            if _looms(others, other, size):
                return True
        return False

    @native
    def bind(self, steering: Steering, mover: Mover, rows: Rows, others: Others) -> None:
        steering.steps.call(
            _look, mover, rows, others, self.distance, when=Every(mover.timing.ticks_in(_LOOK_EVERY_S), 0)
        )


@inline
def _looms(others: Others, other: Presence, size: BodySize) -> bool:
    return other.medium != others.own.medium and other.radius >= _LEAST_SIZE * size.radius


@inline
def _look(mover: Mover, rows: Rows, others: Others, distance: float) -> None:
    seen = no_sightings()
    for other in others.presences.all:
        seen = others.look_at(other, distance, seen) if _looms(others, other, mover.size) else seen
    frights = mover.table.edit(FRIGHT)
    for row in rows:
        if len(seen) and seen[row].group is not None and not is_zero(seen[row].velocity):
            away = direction(level(seen[row].way)) * -1.0 - mover.space.up * 0.3
            put(frights, row, away * max(_FRIGHT_S, length(get(frights, row))))
