"""Leading animals round in laps that close.

In the first they are turned round an oval, and from then on each follows its own track of one lap before.
That feedback fades as the laps come to agree, and all avoidance stays on, so what it settles into is a round
that the animal can really fly. Those that sit stay, or make a sortie from their perch and back.
"""

import cmath
import math
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.directed import ALONE, WITH_THE_OTHERS
from teem.engine.runtime.table import NO_ROW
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
# The laps, counted from 0, from which nobody is still on a trip, and from which none heeds its neighbors.
_SETTLED_LAP, _STRICT_LAP = 2, 3
# A longer lap goes round several times, so that a flock stays where it was put.
_LONGEST_ROUND_S = 24.0
_OVALNESS, _LEADING_S = 0.25, 0.35
_HURRYING = 1.25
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
        # A turn takes time to take up, so each is told what its old self did a little later.
        self._leading_ticks = round(_LEADING_S * core.clock.tick_rate)
        self._tracks = Spool(_SAMPLE, len(self.ids))
        self._reach = guidance.reach_of(herd.scaled.flight)
        self._headings = herd.table.by_id("posture")[:, :2] @ (1, 1j)
        self._sense = math.copysign(1, herd.table.by_id("turn_rate").sum())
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
            ahead = (tick + self._leading_ticks) % self._ticks // self._stride
            self._coming = self._tracks.read(ahead)["velocity"] if lap else now["velocity"]
        if lap == 0:
            self._go_round(rows, is_here, tick)
            return
        self._follow(rows, is_here, tick % self._stride / self._core.clock.tick_rate, lap)
        if self.herd.species.routine.takes_orders:
            self._hold(rows, is_here, lap, tick, has_sorties)

    def _go_round(self, rows: np.ndarray, is_here: np.ndarray, tick: int) -> None:
        if self.herd.species.flutter:
            return
        table = self.herd.table
        rounds = math.ceil(
            self._ticks / self._core.clock.tick_rate / max(_LONGEST_ROUND_S, 2 * self._reach.circle_s)
        )
        angle = math.tau * rounds * tick / self._ticks
        turned = self._headings[is_here] * cmath.exp(
            1j * self._sense * (angle + _OVALNESS * math.sin(2 * angle))
        )
        level = turned * self._reach.speed * table["pace"][rows]
        wanted = np.column_stack([level.real, level.imag, table["velocity"][rows, 2] / 2])
        cast.steer(self.herd, rows, wanted, np.zeros(3), WITH_THE_OTHERS)

    def _follow(self, rows: np.ndarray, is_here: np.ndarray, age_s: float, lap: int) -> None:
        reach, old, position = self._reach, self._old[is_here], self.herd.table["position"][rows]
        ways = shortest_ways(
            old["position"] + old["velocity"] * age_s - position, self._core.space.box.period
        )
        wanted = self._coming[is_here] + ways * (_CLOSING * min(reach.turn, 1.5))
        speeds = np.sqrt(np.einsum("ij,ij->i", wanted, wanted))
        wanted *= (
            speeds.clip(reach.min_speed, min(reach.max_speed, _HURRYING * reach.speed)) / (speeds + 1e-9)
        )[:, None]
        heed = ALONE if lap >= _STRICT_LAP or self.herd.species.flutter else WITH_THE_OTHERS
        has_flown = old["velocity"].any(axis=1)
        cast.steer(self.herd, rows, wanted, ways + old["velocity"] * _SAMPLE_S, has_flown * heed)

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
