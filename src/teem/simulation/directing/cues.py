"""Cues: a group passes a point, or an animal is on a perch, at a set time."""

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pydantic

from teem.behaviors.anchor import Place
from teem.behaviors.directed import ALONE, WITH_THE_OTHERS
from teem.engine.runtime.table import NO_ROW
from teem.errors import TeemError, unknown
from teem.habitat.perches import NOBODY
from teem.locomotion.carrying import CARRIED
from teem.settings import MAX_COORDINATE_M, Point, SettingError, Settings, setting
from teem.simulation import perching
from teem.simulation.directing import cast, feasibility, guidance
from teem.simulation.directing.cast import Name
from teem.simulation.events import Batch
from teem.simulation.herd import Herd
from teem.simulation.inputs.handles import Handle
from teem.simulation.inputs.markers import check_named

if TYPE_CHECKING:
    from teem.simulation.core import Core

POINT_TOLERANCE_M, PERCH_TOLERANCE_M = 1.0, 0.02
# A landing takes this many times the notice of a pass.
_PERCH_NOTICE = 3
# From the end of one animal's stay on a perch to another's cue there.
_SHARING_S = 9.0
# How often one that sits checks that there is a way.
_LOOKING_TICKS = 30
# The group's own whims and the wind are made up for, at this rate, and by at most this share of its speed.
_TRIMMING_PER_S, _MOST_TRIM = 3.0, 0.6
# Its center takes up a course this much more briskly than its animals do among themselves.
_TOGETHER = 1.5
# One that waits in the air keeps this many seconds of flight above its perch.
_WAITING_HEIGHT_S = 0.5


class Promise(Settings):
    """A place and a time that a group, or one of its animals, keeps."""

    group: Name = setting(about="Its name.")
    time: float = setting(about="From the end of the warm-up.", unit="s", ge=-1e6, le=1e9)
    at: Place | None = setting(None, "The point that its center passes, or a marker's name.", unit="m")
    perch: int | Name | None = setting(None, "Instead, the name or id of a perch to land on.")
    animal: int | None = setting(None, "An id. By default, all, or the nearest to a perch.", ge=0, lt=2**62)
    stay: float = setting(1.0, "How long it is held on its perch, whatever comes.", unit="s", ge=0, le=1e9)

    @pydantic.model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.at is None) == (self.perch is None):
            raise ValueError("give either `at` or `perch`")
        return self


class _Progress(Settings):
    is_under_way: bool = False
    trim: Point = (0, 0, 0)
    miss: float | None = None
    is_missed: bool = False


class Cue(Handle):
    """A place and a time to keep, made by `World.add_cue`."""

    noun = "cue"

    def __init__(self, core: "Core", name: str, *, progress: Any = None, **settings: Any) -> None:
        super().__init__(core, name)
        self._promise, known = Promise(**settings), _Progress(**progress or {})
        self._is_under_way, self._trim, self._miss = known.is_under_way, np.array(known.trim), known.miss
        self._is_missed = known.is_missed

    @classmethod
    def checked(cls, core: "Core", name: Any, **settings: Any) -> Self:
        cue = cls(core, core.free_name(cls.noun, name), **settings)
        promise, herd = cue._promise, cast.herd_named(core, cue._promise.group)
        cast.check_to_come(core, promise.time)
        check_named(core, promise.at, ("at",))
        if not len(cue._rows(herd)):
            who = "animals" if promise.animal is None else f"animal with id {promise.animal}"
            raise SettingError(f"group {herd.name!r} has no {who}; see group.ids, or the overlay 'labels'")
        if promise.perch is not None:
            cast.check_takes_orders(herd, "perch")
            cue._promise = promise = promise.changed(perch=_perch_id(core, promise.perch))
            cue._choose_animal(herd)
        others = [each for each in core.handles[cls.noun].values() if each._miss is None]
        feasibility.check(core, herd, [each._stop() for each in (*others, cue) if each._binds_like(cue)])
        cast.enlist(herd)
        return cue

    @property
    def time(self) -> float:
        return self._promise.time

    @property
    def animal(self) -> int | None:
        """The id of the one that keeps it, or None for a whole group."""
        return self._promise.animal

    @property
    def miss(self) -> float | None:
        """How many meters off it was, or None until then. It is huge if the animal or place had gone."""
        return self._miss

    @property
    def is_missed(self) -> bool:
        """Whether its time has come, and it wasn't kept."""
        return self._is_missed

    def _check_kept(self) -> None:
        if self._is_missed:
            fault = f"by {self._miss:.2f} m; give it more time, or clear its way of solids and threats"
            if self._miss == MAX_COORDINATE_M:
                fault = "for lack of its place, or of animals that can keep it; keep those, or remove it"
            raise TeemError(f"cue {self.name!r} at {self.time:g} s was missed {fault}")

    def _facts(self) -> dict[str, Any]:
        progress = {"is_under_way": self._is_under_way, "trim": self._trim.tolist(), "miss": self._miss}
        return self._promise.model_dump(mode="json") | {"progress": progress | {"is_missed": self._is_missed}}

    def _binds_like(self, other: "Cue") -> bool:
        return (self._promise.group, self.animal) == (other._promise.group, other.animal)

    def _rows(self, herd: Herd) -> np.ndarray:
        rows = herd.table.rows_by_id if self.animal is None else herd.table.find(np.array([self.animal]))
        return rows[rows != NO_ROW]

    def _point(self) -> np.ndarray | None:
        if self._promise.at is not None:
            return cast.point_of(self._core, self._promise.at)
        feet = self._core.habitat.perches.places(np.array([self._promise.perch]))[0]
        return None if np.isnan(feet[0]) else feet

    def _stop(self) -> feasibility.Stop:
        seconds = (cast.due_tick(self._core, self.time) - self._core.clock.tick) / self._core.clock.tick_rate
        rows = self._rows(self._core.herds[self._promise.group])
        is_perch = self._promise.perch is not None
        return feasibility.Stop(
            self.time, seconds, rows, self._point(), is_perch, self._promise.stay * is_perch
        )

    def _choose_animal(self, herd: Herd) -> None:
        cues = self._core.handles[self.noun].values()
        for cue in cues:
            is_rival = cue._promise.perch == self._promise.perch and cue.animal != self.animal
            gap = min(cue, self, key=lambda each: each.time)._promise.stay + _SHARING_S
            if is_rival and abs(cue.time - self.time) < gap:
                raise SettingError(
                    f"cue {cue.name!r} has it at {cue.time:g} s; leave {gap:g} s between them",
                    ("perch",),
                )
        if self.animal is None:
            ids = herd.table.by_id("id")
            distances = np.linalg.norm(herd.table.by_id("position") - self._point(), axis=1)
            is_busy = np.isin(ids, [cue.animal for cue in cues if cue.animal is not None])
            self._promise = self._promise.changed(
                animal=ids[
                    np.lexsort([distances, is_busy, ~cast.takes_orders(herd, herd.table.rows_by_id)])[0]
                ]
            )

    def _run(self, herd: Herd) -> None:
        core, (_, seconds, rows, point, is_perch, _) = self._core, self._stop()
        # Since the cue was added, its group may have been given a routine that never perches.
        if point is None or not len(rows) or (is_perch and not herd.species.routine.takes_orders):
            if seconds <= 0 and self._miss is None:
                self._judge(MAX_COORDINATE_M, 0)
            return
        way = cast.ways_to(core, point, herd.table["position"][rows]).mean(axis=0)
        if is_perch:
            way += perching.seat_offsets(core, herd, rows, np.array([self._promise.perch]))[0]
        if seconds <= 0 and self._miss is None:
            tolerance = PERCH_TOLERANCE_M if is_perch else POINT_TOLERANCE_M
            self._judge(float(np.linalg.norm(way)), tolerance * max(herd.species.scale, 1))
        reach = guidance.reach_of(cast.flight_of(herd, rows))
        self._is_under_way |= bool(
            seconds <= guidance.notice_s(way, reach) * (_PERCH_NOTICE if is_perch else 1)
        )
        if self._is_under_way and is_perch:
            self._send(herd, rows, way, seconds)
        elif self._is_under_way and seconds > 0:
            self._lead(herd, rows, way, seconds, reach)

    def _judge(self, miss: float, tolerance: float) -> None:
        self._miss, self._is_missed = miss, miss > tolerance
        if self._is_missed:
            core, point = self._core, self._point()
            ids = np.array([-1 if self.animal is None else self.animal])
            place = np.zeros((1, 3)) if point is None else np.array([point], float)
            core.unreported.append(Batch("missed_cue", self._promise.group, core.clock.time, ids, place))

    def _lead(
        self, herd: Herd, rows: np.ndarray, way: np.ndarray, seconds: float, reach: guidance.Reach
    ) -> None:
        core, table = self._core, herd.table
        free = rows[cast.is_free(herd, rows)]
        cast.keep_aloft(core, herd, free)
        drift = table[CARRIED.name][rows].mean(axis=0) if herd.is_in_a_flow else 0.0
        velocity = table["velocity"][rows].mean(axis=0, dtype=float)
        wanted = guidance.wanted_velocity(way - drift * seconds, velocity, seconds, reach)
        error, most = wanted - velocity, _MOST_TRIM * reach.speed
        # While it is still turning, the error says nothing of what pushes it off.
        is_settled = np.linalg.norm(error) < most / 2
        self._trim += (error if is_settled else -self._trim) * min(
            _TRIMMING_PER_S / core.clock.tick_rate, 0.25
        )
        self._trim = _limited(self._trim, most)
        heed = ALONE if len(rows) < len(table) else WITH_THE_OTHERS
        cast.steer(herd, free, wanted + self._trim + _limited(error * _TOGETHER, most), way, heed)

    def _send(self, herd: Herd, rows: np.ndarray, way: np.ndarray, seconds: float) -> None:
        core, table, perch = self._core, herd.table, self._promise.perch
        _vacate(core, perch, self.animal)
        if table["perch"][rows[0]] != perch:
            flight, is_standing = cast.flight_of(herd, rows), herd.is_standing(rows)[0]
            point, distance = self._point(), float(np.linalg.norm(way))
            assert point is not None
            # One that sees no way from where it sits looks for one from the air.
            is_due = seconds <= guidance.notice_s(way, guidance.reach_of(flight)) * 2
            is_lost = (
                is_standing
                and is_due
                and core.clock.tick % _LOOKING_TICKS == 0
                and math.isnan(cast.seconds_to_land(core, herd, rows[0], point))
            )
            if (
                not (is_standing and cast.is_punctual(core, herd))
                or is_lost
                or (is_due and _hangs(herd, rows[0]))
            ):
                cast.keep_aloft(core, herd, rows)
            height = flight.speed * _WAITING_HEIGHT_S + distance / 4
            cast.head_for(herd, rows, way + np.array([core.space.up]) * height, ALONE)
        cast.send(core, herd, rows, perch, cast.due_tick(core, self.time) - 1)


def run_cues(core: "Core", *, on_perches: bool) -> None:
    """Each group, and each animal, attends to its next cue."""
    busy: set[tuple[str, int | None]] = set()
    claimed: set[int | str | None] = set()
    for cue in sorted(core.handles[Cue.noun].values(), key=lambda cue: (cue.animal is not None, cue.time)):
        promise = cue._promise
        is_over = cue._miss is not None and (
            promise.perch is None or core.shot_time > promise.time + promise.stay
        )
        if is_over or (promise.group, cue.animal) in busy or promise.perch in claimed - {None}:
            continue
        if promise.group not in core.herds:
            if cue._miss is None and core.clock.tick >= cast.due_tick(core, cue.time):
                cue._judge(MAX_COORDINATE_M, 0)
        elif on_perches == (promise.perch is not None):
            cast.enlist(core.herds[promise.group])
            cue._run(core.herds[promise.group])
        busy.add((promise.group, cue.animal))
        claimed.add(promise.perch)


def _hangs(herd: Herd, row: int) -> bool:
    return "hangs" in herd.table and bool(herd.table["hangs"][row])


def _limited(vector: np.ndarray, most: float) -> np.ndarray:
    return vector * (most / max(float(np.linalg.norm(vector)), most))


def _perch_id(core: "Core", perch: int | str) -> int:
    if isinstance(perch, int):
        if not 0 <= perch < 2**63 or np.isnan(core.habitat.perches.places(np.array([perch]))).any():
            raise SettingError(f"no perch has the id {perch}; see habitat.perches.ids", ("perch",))
        return perch
    named = core.handles["perch"]
    if perch not in named:
        raise SettingError(f"{unknown('perch', perch, named)} (add it first)", ("perch",))
    return int(named[perch].ids[0])


def _vacate(core: "Core", perch: Any, heir: int | None) -> None:
    perches = core.habitat.perches
    holder = perches.holders[np.searchsorted(perches.ids, perch)]
    if holder not in (NOBODY, heir):
        for herd in core.herds.values():
            rows = herd.table.find(np.array([holder]))
            perching.take_off(core, herd, rows[rows != NO_ROW])
