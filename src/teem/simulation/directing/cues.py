"""Cues: a group passes a point, or an animal is on a perch, at a set time."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pydantic

from teem.behaviors.anchor import Place
from teem.behaviors.directed import ALONE, WITH_THE_OTHERS
from teem.engine.runtime.table import NO_ROW
from teem.errors import TeemError, unknown
from teem.habitat.perch_search import NOBODY
from teem.habitat.perches import PerchTable
from teem.locomotion.drift import CARRIED
from teem.settings import MAX_COORDINATE_M, Name, Point, SettingError, Settings, setting
from teem.simulation.directing import feasibility, guidance, orders
from teem.simulation.directing.director import Director
from teem.simulation.events import EventBatch, add_batch
from teem.simulation.groups.state import GroupState
from teem.simulation.inputs.handles import Handle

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


class CueSettings(Settings):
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

    _noun = "cue"

    def __init__(self, director: Director, name: str, /, *, progress: Any = None, **settings: Any) -> None:
        super().__init__(director.registry, name)
        self._director = director
        self._settings, known = CueSettings(**settings), _Progress(**progress or {})
        self._is_under_way, self._trim, self._miss = known.is_under_way, np.array(known.trim), known.miss
        self._is_missed = known.is_missed

    @classmethod
    def _checked(cls, director: Director, name: Any, /, **given: Any) -> Self:
        cue = cls(director, director.registry.free_name(cls._noun, name), **given)
        settings, group = cue._settings, director.group_named(cue._settings.group)
        director.check_to_come(settings.time)
        director.registry.check_named(settings.at, ("at",))
        if not len(cue._rows(group)):
            who = "animals" if settings.animal is None else f"animal with id {settings.animal}"
            raise SettingError(f"group {group.name!r} has no {who}; see group.ids, or the overlay 'labels'")
        if settings.perch is not None:
            orders.check_takes_orders(group, "perch")
            cue._settings = settings = settings.changed(
                perch=_perch_id(director.perches, director.registry["perch"], settings.perch)
            )
            cue._choose_animal(group)
        others = [each for each in director.registry[cls._noun].values() if each._miss is None]
        feasibility.check(director, group, [each._stop() for each in (*others, cue) if each._binds_like(cue)])
        orders.enlist(director.groups, group)
        return cue

    @property
    def time(self) -> float:
        return self._settings.time

    @property
    def animal(self) -> int | None:
        """The id of the one that keeps it, or None for a whole group."""
        return self._settings.animal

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
        return self._settings.model_dump(mode="json") | {
            "progress": progress | {"is_missed": self._is_missed}
        }

    def _binds_like(self, other: "Cue") -> bool:
        return (self._settings.group, self.animal) == (other._settings.group, other.animal)

    def _rows(self, group: GroupState) -> np.ndarray:
        rows = group.table.rows_by_id if self.animal is None else group.table.find(np.array([self.animal]))
        return rows[rows != NO_ROW]

    def _point(self) -> np.ndarray | None:
        if self._settings.at is not None:
            return self._director.point_of(self._settings.at)
        feet = self._director.perches.places_of(np.array([self._settings.perch]))[0]
        return None if np.isnan(feet[0]) else feet

    def _stop(self) -> feasibility.Stop:
        seconds = (
            self._director.clock.tick_at(self.time) - self._director.clock.tick
        ) / self._director.clock.tick_rate
        rows = self._rows(self._director.groups[self._settings.group])
        is_perch = self._settings.perch is not None
        return feasibility.Stop(
            self.time, seconds, rows, self._point(), is_perch, self._settings.stay * is_perch
        )

    def _choose_animal(self, group: GroupState) -> None:
        cues = self._director.registry[self._noun].values()
        for cue in cues:
            is_rival = cue._settings.perch == self._settings.perch and cue.animal != self.animal
            gap = min(cue, self, key=lambda each: each.time)._settings.stay + _SHARING_S
            if is_rival and abs(cue.time - self.time) < gap:
                raise SettingError(
                    f"cue {cue.name!r} has it at {cue.time:g} s; leave {gap:g} s between them",
                    ("perch",),
                )
        if self.animal is None:
            ids = group.table.by_id("id")
            distances = np.linalg.norm(group.table.by_id("position") - self._point(), axis=1)
            is_busy = np.isin(ids, [cue.animal for cue in cues if cue.animal is not None])
            self._settings = self._settings.changed(
                animal=ids[
                    np.lexsort([distances, is_busy, ~orders.takes_orders(group, group.table.rows_by_id)])[0]
                ]
            )

    def _run(self, group: GroupState) -> None:
        director, (_, seconds, rows, point, is_perch, _) = self._director, self._stop()
        # Since the cue was added, its group may have been given a routine that never perches.
        if point is None or not len(rows) or (is_perch and not group.species.routine.takes_orders):
            if seconds <= 0 and self._miss is None:
                self._judge(MAX_COORDINATE_M, 0)
            return
        way = director.ways_to(point, group.table["position"][rows]).mean(axis=0)
        if is_perch:
            way += group.seat_offsets(rows, np.array([self._settings.perch]))[0]
        if seconds <= 0 and self._miss is None:
            tolerance = PERCH_TOLERANCE_M if is_perch else POINT_TOLERANCE_M
            self._judge(float(np.linalg.norm(way)), tolerance * max(group.species.scale, 1))
        reach = guidance.reach_of(orders.flight_of(group, rows))
        self._is_under_way |= bool(
            seconds <= guidance.notice_s(way, reach) * (_PERCH_NOTICE if is_perch else 1)
        )
        if self._is_under_way and is_perch:
            self._send(group, rows, way, seconds)
        elif self._is_under_way and seconds > 0:
            self._lead(group, rows, way, seconds, reach)

    def _judge(self, miss: float, tolerance: float) -> None:
        self._miss, self._is_missed = miss, miss > tolerance
        if self._is_missed:
            director, point = self._director, self._point()
            ids = np.array([-1 if self.animal is None else self.animal])
            place = np.zeros((1, 3)) if point is None else np.array([point], float)
            add_batch(
                director.groups.roster.log,
                EventBatch("missed_cue", self._settings.group, director.clock.time, ids, place),
            )

    def _lead(
        self, group: GroupState, rows: np.ndarray, way: np.ndarray, seconds: float, reach: guidance.Reach
    ) -> None:
        director, table = self._director, group.table
        free = rows[orders.is_free(group, rows)]
        director.keep_aloft(group, free)
        drift = table[CARRIED.name][rows].mean(axis=0) if group.is_in_a_flow else 0.0
        velocity = table["velocity"][rows].mean(axis=0, dtype=float)
        wanted = guidance.wanted_velocity(way - drift * seconds, velocity, seconds, reach)
        error, most = wanted - velocity, _MOST_TRIM * reach.speed
        # While it is still turning, the error says nothing of what pushes it off.
        is_settled = np.linalg.norm(error) < most / 2
        self._trim += (error if is_settled else -self._trim) * min(
            _TRIMMING_PER_S / director.clock.tick_rate, 0.25
        )
        self._trim = _limited(self._trim, most)
        heed = ALONE if len(rows) < len(table) else WITH_THE_OTHERS
        orders.steer(group, free, wanted + self._trim + _limited(error * _TOGETHER, most), way, heed)

    def _send(self, group: GroupState, rows: np.ndarray, way: np.ndarray, seconds: float) -> None:
        director, table, perch = self._director, group.table, self._settings.perch
        _vacate(director, perch, self.animal)
        if table["perch"][rows[0]] != perch:
            flight, is_standing = orders.flight_of(group, rows), group.is_standing(rows)[0]
            point, distance = self._point(), float(np.linalg.norm(way))
            assert point is not None
            # One that sees no way from where it sits looks for one from the air.
            is_due = seconds <= guidance.notice_s(way, guidance.reach_of(flight)) * 2
            is_lost = (
                is_standing
                and is_due
                and director.clock.tick % _LOOKING_TICKS == 0
                and math.isnan(director.seconds_to_land(group, rows[0], point))
            )
            if (
                not (is_standing and director.is_punctual(group))
                or is_lost
                or (is_due and _hangs(group, rows[0]))
            ):
                director.keep_aloft(group, rows)
            height = flight.speed * _WAITING_HEIGHT_S + distance / 4
            orders.head_for(group, rows, way + np.array([director.environment.space.up]) * height, ALONE)
        director.assign(group, rows, perch, director.clock.tick_at(self.time) - 1)


def run_cues(director: Director, *, on_perches: bool) -> None:
    """Each group, and each animal, attends to its next cue."""
    busy: set[tuple[str, int | None]] = set()
    claimed: set[int | str | None] = set()
    for cue in sorted(director.registry["cue"].values(), key=lambda cue: (cue.animal is not None, cue.time)):
        settings = cue._settings
        is_over = cue._miss is not None and (
            settings.perch is None or director.clock.shot_time > settings.time + settings.stay
        )
        if is_over or (settings.group, cue.animal) in busy or settings.perch in claimed - {None}:
            continue
        if settings.group not in director.groups:
            if cue._miss is None and director.clock.tick >= director.clock.tick_at(cue.time):
                cue._judge(MAX_COORDINATE_M, 0)
        elif on_perches == (settings.perch is not None):
            orders.enlist(director.groups, director.groups[settings.group])
            cue._run(director.groups[settings.group])
        busy.add((settings.group, cue.animal))
        claimed.add(settings.perch)


def _hangs(group: GroupState, row: int) -> bool:
    return "hangs" in group.table and bool(group.table["hangs"][row])


def _limited(vector: np.ndarray, most: float) -> np.ndarray:
    return vector * (most / max(float(np.linalg.norm(vector)), most))


def _perch_id(perches: PerchTable, named: Mapping[str, Any], perch: int | str) -> int:
    if isinstance(perch, int):
        if not 0 <= perch < 2**63 or np.isnan(perches.places_of(np.array([perch]))).any():
            raise SettingError(f"no perch has the id {perch}; see habitat.perches.ids", ("perch",))
        return perch
    if perch not in named:
        raise SettingError(f"{unknown('perch', perch, named)} (add it first)", ("perch",))
    return int(named[perch].ids[0])


def _vacate(director: Director, perch: Any, heir: int | None) -> None:
    perches = director.perches
    holder = perches.listed_holders[np.searchsorted(perches.listed_ids, perch)]
    if holder not in (NOBODY, heir):
        for group in director.groups.values():
            rows = group.table.find(np.array([holder]))
            director.groups.roster.sitters.take_off(group, rows[rows != NO_ROW])
