"""Leading animals round in laps that close.

Each follows its own track of one lap before. That feedback fades as the laps come to agree, and all
avoidance stays on, so what it settles into is a round that the animal would really fly. Those that sit
stay, or make a sortie from their perch and back.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.directed import WITH_THE_OTHERS
from teem.engine.table import NO_ROW
from teem.engine.vectors import shortest_ways
from teem.habitat.perches import NO_PERCH
from teem.routines.errands import AT_ONCE
from teem.routines.orders import FREEZE, ORDER, WAIT
from teem.simulation.directing import cast, guidance
from teem.simulation.herd import Herd
from teem.spool import Spool

if TYPE_CHECKING:
    from teem.simulation.core import Core

STILL_S = 1.0
"""Those that sit are still for this long at the end of a lap."""

_SAMPLE_S = 0.1
_SAMPLE = np.dtype([("position", np.float64, 3), ("velocity", np.float32, 3)])
# The way to its old self is closed at this rate, in times the quickest turn of a flock.
_CLOSING = 0.6
# The laps, counted from 0, from which those that sit stay, and from which nobody is still on a trip.
_HOLDING_LAP, _SETTLED_LAP = 1, 2
_TURNING_BACK_S = 1.2
# In a lap of this length, this share makes a sortie. It is outbound for at most so long.
_SORTIE_LAP_S, _SORTIE_SHARE, _LONGEST_OUTBOUND_S = 20.0, 0.35, 8.0
# A sortie needs about this long to come back and land, and this many times as long as it flew out.
_RETURN_S, _RETURN_SHARE = 5.0, 2.0


class Laps:
    def __init__(self, core: "Core", ticks: int) -> None:
        self._core, self.ticks, self._start = core, ticks, core.clock.tick
        self.runners = [_Runners(core, herd, ticks) for herd in core.herds.values()]
        self.has_sorties = False

    def lead(self) -> None:
        lap, tick = divmod(self._core.clock.tick - self._start, self.ticks)
        for runners in self.runners:
            runners.lead(lap, tick, self.has_sorties)

    def close(self) -> None:
        for runners in self.runners:
            runners.close()


class _Runners:
    """The animals that a group has as the laps begin."""

    def __init__(self, core: "Core", herd: Herd, ticks: int) -> None:
        cast.enlist(herd)
        self._core, self.herd, self._ticks = core, herd, ticks
        self.ids = herd.table.by_id("id")
        self.makes_sortie = np.zeros(len(self.ids), bool)
        self._stride = max(1, round(_SAMPLE_S * core.clock.tick_rate))
        self._tracks = Spool(_SAMPLE, len(self.ids))
        self._reach = guidance.reach_of(herd.scaled.flight)
        self._rows_seen = (-1, np.empty(0, np.intp))

    def close(self) -> None:
        self._tracks.close()

    def lead(self, lap: int, tick: int, has_sorties: bool) -> None:
        table = self.herd.table
        if self._rows_seen[0] != table.revision:
            self._rows_seen = table.revision, table.find(self.ids)
        is_here = self._rows_seen[1] != NO_ROW
        rows = self._rows_seen[1][is_here]
        if tick % self._stride == 0:
            now = np.zeros(len(self.ids), _SAMPLE)
            now["position"][is_here], now["velocity"][is_here] = (
                table["position"][rows],
                table["velocity"][rows],
            )
            # Each sample takes the place of the one from a lap before.
            self._old = self._tracks.read(tick // self._stride) if lap else now
            self._tracks.write(tick // self._stride, now)
        if lap < _HOLDING_LAP:
            return
        self._follow(rows, self._old[is_here], tick % self._stride / self._core.clock.tick_rate)
        if self.herd.species.routine.takes_orders:
            self._hold(rows, is_here, lap, tick, has_sorties)

    def _follow(self, rows: np.ndarray, old: np.ndarray, age_s: float) -> None:
        reach, position = self._reach, self.herd.table["position"][rows]
        ways = shortest_ways(
            old["position"] + old["velocity"] * age_s - position, self._core.space.box.period
        )
        wanted = old["velocity"] + ways * (_CLOSING * min(reach.turn, 1.5))
        speeds = np.sqrt(np.einsum("ij,ij->i", wanted, wanted))
        wanted *= (speeds.clip(reach.min_speed, min(reach.max_speed, 1.4 * reach.speed)) / (speeds + 1e-9))[
            :, None
        ]
        has_flown = old["velocity"].any(axis=1)
        cast.steer(self.herd, rows, wanted, ways + old["velocity"] * _SAMPLE_S, has_flown * WITH_THE_OTHERS)

    def _hold(self, rows: np.ndarray, is_here: np.ndarray, lap: int, tick: int, has_sorties: bool) -> None:
        core, herd, table = self._core, self.herd, self.herd.table
        seconds, left = tick / core.clock.tick_rate, (self._ticks - tick) / core.clock.tick_rate
        if tick == 0:
            if lap == _SETTLED_LAP:
                cast.keep_aloft(core, herd, rows[~herd.is_standing(rows)])
            self._perches, self._facing = np.full(len(self.ids), NO_PERCH), np.zeros((len(self.ids), 3))
            self._perches[is_here] = np.where(
                table["state"][rows] == herd.rest, table["perch"][rows], NO_PERCH
            )
            self._facing[is_here, :2] = table["posture"][rows, :2]
            self._plan_sorties(left if has_sorties else 0.0)
        table[ORDER.name][:] = WAIT
        if self.makes_sortie.any():
            is_out, perches = self.makes_sortie[is_here], self._perches[is_here]
            is_outbound = is_out & (seconds < self._outbound_s[is_here])
            cast.keep_aloft(core, herd, rows[is_outbound])
            core.habitat.perches.assign(perches[is_outbound], table["id"][rows[is_outbound]])
            cast.send(core, herd, rows[is_out & ~is_outbound], perches[is_out & ~is_outbound], AT_ONCE)
        if left < STILL_S + _TURNING_BACK_S:
            table[ORDER.name][:] = FREEZE
            if "facing" in table:
                is_seated = herd.is_standing(rows)
                table["facing"][rows[is_seated]] = self._facing[is_here][is_seated]

    def _plan_sorties(self, lap_s: float) -> None:
        longest = min((lap_s - STILL_S - _RETURN_S) / (1 + _RETURN_SHARE), _LONGEST_OUTBOUND_S)
        share = _SORTIE_SHARE * math.sqrt(lap_s / _SORTIE_LAP_S) * (longest > 0.3)
        is_chosen = (self.herd.variation("sortie", self.ids) + 1) / 2 < share
        self.makes_sortie = is_chosen & (self._perches != NO_PERCH) & (not self.herd.species.routine.is_still)
        self._outbound_s = longest * (0.75 + 0.25 * self.herd.variation("outbound", self.ids))
