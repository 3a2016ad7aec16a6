"""Young that follow a mother in single file."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from teem.behaviors.others import Others, Presence
from teem.behaviors.seek_destination import has_destination
from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import native
from teem.engine.runtime.schedule import Every
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.vectors import Vec, get, length, widen
from teem.locomotion import intent
from teem.locomotion.base import Locomotion
from teem.locomotion.walking import Walk
from teem.locomotion.walking.floors import DRY, WET
from teem.routines.afoot import Feet, head_for, on_the_level, stop
from teem.routines.senses import UNTIL, Aiming, Kit, Senses, way_from_danger
from teem.settings import setting

_STATES = ("wait", "follow")
# It makes up this share of a gap in a second.
_CLOSING_PER_S = 2.0


class Filing(Aiming):
    """Follow a mother from another group in single file. It is for species with a `walk` table."""

    name: ClassVar[str] = "filing"
    state_names: ClassVar[tuple[str, ...]] = _STATES
    needs_locomotion: ClassVar[type[Locomotion]] = Walk
    keeps_hours: ClassVar[bool] = False
    acts_on_whole_group: ClassVar[bool] = True
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        state: {"seek_destination": 0, "avoid_others": 0} for state in _STATES
    }
    columns: ClassVar[tuple[Column, ...]] = (UNTIL, Column("mother", np.int64, fill=-1))

    mothers: str = setting("duck", "The name of the mothers' group, or of their species.")
    brood: int = setting(6, "So many follow one mother, in the order of their ids.", ge=1, le=10_000)
    gap: float = setting(0.2, "From the middle of one to the next.", unit="m", gt=0, le=1e4)

    @native
    def bind(self, kit: Kit, others: Others) -> None:
        senses = kit.senses(self.name)
        kit.steps.call(
            self._line_up,
            kit,
            senses,
            columns_as(Feet, kit.mover.table),
            others,
            when=Every(senses.considering, 0),
        )

    @native
    def _mother_of(self, mothers: Presence | None, known: int, position: Vec) -> int:
        """The row of the one that it knows, or else of the nearest. One that is in the air will not do."""
        best, nearest = NO_ROW, math.inf
        for row in range(0 if mothers is None else mothers.table.active):
            footings, animals = mothers.table.read("footing"), mothers.animals  # type: ignore[union-attr]
            distance = -1.0 if animals.ids[row] == known else length(get(animals.position, row) - position)
            is_first = distance < nearest or (distance == nearest and animals.ids[row] < animals.ids[best])
            if is_first and (not len(footings) or footings[row] in (DRY, WET)):
                best, nearest = row, distance
        return best

    def _line_up(self, kit: Kit, senses: Senses, feet: Feet, others: Others) -> None:
        table, animals, flight, mothers = (
            kit.mover.table,
            kit.mover.animals,
            kit.mover.flight,
            others.named(self.mothers),
        )
        for each in others.presences.all:
            mothers = each if mothers is None and each.species == self.mothers else mothers
        known, rank, ahead, pace, gap = table.edit("mother"), 0, Vec(0.0, 0.0, 0.0), 0.0, self.gap
        for row in table.rows_by_id:
            if row >= table.active:
                continue
            position = get(animals.position, row)
            if rank % self.brood == 0:
                mother = self._mother_of(mothers, known[row], position)
                ahead, pace, gap = position, 0.0, self.gap
                if mothers is not None and mother != NO_ROW:
                    known[row], ahead = mothers.animals.ids[mother], get(mothers.animals.position, mother)
                    pace, gap = (
                        length(widen(get(mothers.animals.velocity, mother))),
                        self.gap + mothers.radius * 0.7,
                    )
            way, danger = on_the_level(senses, ahead - position), way_from_danger(row, animals, senses)
            speed = min(pace + _CLOSING_PER_S * (length(way) - gap), flight.max_speed)
            if length(danger) > 0.5:
                way, speed = danger + way * (1 / (length(way) + gap)), flight.max_speed
            elif has_destination(senses.destinations, row) and not senses.destinations.is_there[row]:
                way, speed = get(senses.destinations.destination, row) - position, flight.speed
            animals.state[row] = speed > 0.1 * flight.speed
            if animals.state[row]:
                head_for(row, animals, senses, feet, way, speed / animals.pace[row])
            else:
                stop(row, senses, intent.GO)
            rank, ahead, pace, gap = rank + 1, position, length(widen(get(animals.velocity, row))), self.gap
