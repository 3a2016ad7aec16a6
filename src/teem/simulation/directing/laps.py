"""Leading animals round in laps that close.

In the first they are turned round an oval, and from then on each follows its own track of one lap before.
That feedback fades as the laps come to agree, and all avoidance stays on, so what it settles into is a round
that the animal can really fly. Those that sit stay, or make a sortie from their perch and back.
"""

import cmath
import math

import numpy as np

from teem.behaviors.directed import ALONE, AT_ONCE, WITH_THE_OTHERS
from teem.engine.runtime.table import NO_ROW
from teem.engine.vectors import shortest_ways
from teem.habitat.perch_search import NO_PERCH
from teem.routines.orders import FREEZE, ORDER, WAIT
from teem.simulation.directing import guidance, orders
from teem.simulation.directing.director import Director
from teem.simulation.groups.state import GroupState
from teem.spool import Spool

STILL_S = 1.0
"""Animals that sit are still for this long at the end of a lap."""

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
    def __init__(self, director: Director, ticks: int) -> None:
        self._director, self.ticks, self._start = director, ticks, director.clock.tick
        self.groups = [_GroupLaps(director, group, ticks) for group in director.groups.values()]
        self.has_sorties = False

    def lead(self) -> None:
        lap, tick = divmod(self._director.clock.tick - self._start, self.ticks)
        for laps in self.groups:
            laps.lead(lap, tick, self.has_sorties)

    def close(self) -> None:
        for laps in self.groups:
            laps.close()


class _GroupLaps:
    """The animals that a group has as the laps begin."""

    def __init__(self, director: Director, group: GroupState, ticks: int) -> None:
        orders.enlist(director.groups, group)
        self._director, self.group, self._ticks = director, group, ticks
        self.ids = group.table.by_id("id")
        self.makes_sortie = np.zeros(len(self.ids), bool)
        self._stride = max(1, round(_SAMPLE_S * director.clock.tick_rate))
        # A turn takes time to take up, so each is told what its old self did a little later.
        self._leading_ticks = round(_LEADING_S * director.clock.tick_rate)
        self._tracks = Spool(_SAMPLE, len(self.ids))
        self._reach = guidance.reach_of(group.scaled.flight)
        self._headings = group.table.by_id("posture")[:, :2] @ (1, 1j)
        self._sense = math.copysign(1, group.table.by_id("turn_rate").sum())
        self._rows_seen = (-1, np.empty(0, np.intp))

    def close(self) -> None:
        self._tracks.close()

    def lead(self, lap: int, tick: int, has_sorties: bool) -> None:
        table = self.group.table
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
        self._follow(rows, is_here, tick % self._stride / self._director.clock.tick_rate, lap)
        if self.group.species.routine.takes_orders:
            self._hold(rows, is_here, lap, tick, has_sorties)

    def _go_round(self, rows: np.ndarray, is_here: np.ndarray, tick: int) -> None:
        if not self.group.locomotion.holds_a_course:
            return
        table = self.group.table
        rounds = math.ceil(
            self._ticks / self._director.clock.tick_rate / max(_LONGEST_ROUND_S, 2 * self._reach.circle_s)
        )
        angle = math.tau * rounds * tick / self._ticks
        turned = self._headings[is_here] * cmath.exp(
            1j * self._sense * (angle + _OVALNESS * math.sin(2 * angle))
        )
        level = turned * self._reach.speed * table["pace"][rows]
        wanted = np.column_stack([level.real, level.imag, table["velocity"][rows, 2] / 2])
        orders.steer(self.group, rows, wanted, np.zeros(3), WITH_THE_OTHERS)

    def _follow(self, rows: np.ndarray, is_here: np.ndarray, age_s: float, lap: int) -> None:
        reach, old, position = self._reach, self._old[is_here], self.group.table["position"][rows]
        ways = shortest_ways(
            old["position"] + old["velocity"] * age_s - position, self._director.environment.space.box.period
        )
        wanted = self._coming[is_here] + ways * (_CLOSING * min(reach.turn, 1.5))
        speeds = np.sqrt(np.einsum("ij,ij->i", wanted, wanted))
        wanted *= (
            speeds.clip(reach.min_speed, min(reach.max_speed, _HURRYING * reach.speed)) / (speeds + 1e-9)
        )[:, None]
        heed = ALONE if lap >= _STRICT_LAP or not self.group.locomotion.holds_a_course else WITH_THE_OTHERS
        has_flown = old["velocity"].any(axis=1)
        orders.steer(self.group, rows, wanted, ways + old["velocity"] * _SAMPLE_S, has_flown * heed)

    def _hold(self, rows: np.ndarray, is_here: np.ndarray, lap: int, tick: int, has_sorties: bool) -> None:
        director, group, table = self._director, self.group, self.group.table
        seconds, left = tick / director.clock.tick_rate, (self._ticks - tick) / director.clock.tick_rate
        if tick == 0:
            if lap == _SETTLED_LAP:
                director.keep_aloft(group, rows[~group.is_standing(rows)])
            self._perches, self._facing = np.full(len(self.ids), NO_PERCH), np.zeros((len(self.ids), 3))
            self._perches[is_here] = np.where(
                table["state"][rows] == group.rest, table["perch"][rows], NO_PERCH
            )
            self._facing[is_here, :2] = table["posture"][rows, :2]
            self._plan_sorties(left if has_sorties else 0.0)
        table[ORDER.name][:] = WAIT
        if self.makes_sortie.any():
            is_out, perches = self.makes_sortie[is_here], self._perches[is_here]
            is_outbound = is_out & (seconds < self._outbound_s[is_here])
            director.keep_aloft(group, rows[is_outbound])
            director.perches.assign(perches[is_outbound], table["id"][rows[is_outbound]])
            director.assign(group, rows[is_out & ~is_outbound], perches[is_out & ~is_outbound], AT_ONCE)
        if left < STILL_S + _TURNING_BACK_S:
            table[ORDER.name][:] = FREEZE
            if "facing" in table:
                is_seated = group.is_standing(rows)
                table["facing"][rows[is_seated]] = self._facing[is_here][is_seated]

    def _plan_sorties(self, lap_s: float) -> None:
        longest = min((lap_s - STILL_S - _RETURN_S) / (1 + _RETURN_SHARE), _LONGEST_OUTBOUND_S)
        share = _SORTIE_SHARE * math.sqrt(lap_s / _SORTIE_LAP_S) * (longest > 0.3)
        is_chosen = (self.group.variation("sortie", self.ids) + 1) / 2 < share
        self.makes_sortie = (
            is_chosen & (self._perches != NO_PERCH) & (not self.group.species.routine.is_still)
        )
        self._outbound_s = longest * (0.75 + 0.25 * self.group.variation("outbound", self.ids))
