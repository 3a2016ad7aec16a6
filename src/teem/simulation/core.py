"""A world's private side: its state and the tick."""

import hashlib
import re
import time
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import numpy as np

from teem.engine.runtime.processor import Processor
from teem.engine.runtime.rules import available_threads
from teem.errors import TeemError
from teem.habitat.bounds import Bounds
from teem.habitat.ground import has_surface
from teem.habitat.habitat import Habitat
from teem.habitat.level import Level, level_of
from teem.habitat.shapes import Mesh
from teem.habitat.space import Space, above_water, space_of, under_water
from teem.habitat.wind import Wind
from teem.settings import SettingError, Settings, setting
from teem.simulation import activity, company, perching
from teem.simulation.clock import Clock
from teem.simulation.directing import Action, Cue, direct
from teem.simulation.events import Batch, Events
from teem.simulation.herd import NEIGHBOR_COLUMNS, Herd
from teem.simulation.inputs.handles import Chunk, Perch, Solid
from teem.simulation.inputs.markers import Marker, check_named
from teem.simulation.inputs.movers import Glides, meet_movers
from teem.simulation.inputs.threats import Threat, flag_threat_bodies, no_threats, take_up_threats
from teem.simulation.inputs.triggers import Trigger
from teem.simulation.plan import Plan
from teem.simulation.streaming import Streamer
from teem.simulation.world_settings import PixelGrid, WorldSettings
from teem.species.species import Species

# Meshes are a level if they have a floor under this share of the default bounds, or of those that are given.
_LEVEL_SHARES = 0.1, 0.3
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
STAGES = ("inputs", "sense", "decide", "steer", "move")
HANDLES = {kind.noun: kind for kind in (Solid, Perch, Threat, Marker, Trigger, Chunk, Action, Cue)}


class _Hardware(Settings):
    threads: int | None = setting(None, ge=1, le=4096)


def processor_for(device: str, threads: int | None) -> Processor:
    threads = _Hardware(threads=threads).threads or available_threads()
    if device == "cpu":
        return Processor(threads)
    card = re.fullmatch(r"cuda(?::([0-9]{1,4}))?", device) if isinstance(device, str) else None
    if not card:
        raise SettingError(
            f'should be "cpu", "cuda", or one card such as "cuda:1", not {device!r}', ("device",)
        )
    from teem.engine.cuda.processor import Gpu

    return Gpu(threads, int(card[1] or 0))


class Core:
    def __init__(self, habitat: Habitat, settings: WorldSettings, processor: Processor) -> None:
        view = settings.view if settings.dimensions == 2 else None
        self.habitat = Habitat.on(habitat.land, view)
        self.settings = settings
        self.processor, self.threads = processor, processor.threads
        extent = None if settings.bounds else habitat.extent()
        self.bounds = settings.bounds or (None if extent is None else Bounds(min=extent[0], max=extent[1]))
        self.space = space_of(self.habitat, self.bounds, view)
        self.clock = Clock(settings.tick_rate, settings.max_catch_up)
        self.herds: dict[str, Herd] = {}
        self.handles: dict[str, dict[str, Any]] = {noun: {} for noun in HANDLES}
        self.threats = no_threats()
        self.threats_flagged: object = None
        """The threats and solids for which the threats' own bodies were last looked up."""
        self.caught: list[tuple[Herd, np.ndarray]] = []
        """Ids that go at the end of this tick."""
        self.next_id = 0
        self.observer: tuple[float, ...] | None = None
        self.pixel_grid: PixelGrid | None = None
        """Kept for a saved game."""
        self.streamer = Streamer(self, self.habitat.tiles) if self.habitat.tiles else None
        self.lap_leader: Callable[[], None] | None = None
        """While a loop is being closed, this directs in the timeline's place."""
        self.events = Events()
        self.unreported: list[Batch] = []
        self.stage_marks = [0.0] * (len(STAGES) + 1)
        self._plans: dict[str, Plan] = {}
        self._is_ticking = False

    def advance(self, ticks: int, frame_s: float | None = None) -> None:
        """If the ticks are those of one frame, `frame_s` is its length."""
        self.check_idle()
        self.events = Events()
        if not ticks:
            return
        self._is_ticking = True
        glides = (
            Glides(self, 1, 1) if frame_s is None else Glides(self, ticks, frame_s * self.clock.tick_rate)
        )
        try:
            for tick in range(1, ticks + 1):
                self.stage_marks[0] = time.perf_counter()
                has_chore = self.observer is not None and activity.is_reviewing(self)
                has_chore |= self.streamer is not None and self.streamer.work(is_busy=has_chore)
                glides.advance(tick)
                self._direct()
                self._take_up_inputs(glides.longest_step)
                self._tick([herd for herd in self.herds.values() if herd.table.active], has_chore)
            self.processor.wait()
        finally:
            glides.finish()
            self._is_ticking = False
        if self.unreported:
            self.events, self.unreported = Events(self.unreported), []

    @property
    def first_tick(self) -> int:
        """That of the shot, after the warm-up."""
        return round(self.settings.warmup * self.clock.tick_rate)

    @property
    def shot_time(self) -> float:
        return (self.clock.tick - self.first_tick) / self.clock.tick_rate

    def _direct(self) -> None:
        """The timeline edits the world between ticks, as a host does."""
        self._is_ticking = False
        direct(self)
        self._is_ticking = True

    def _take_up_inputs(self, longest_step: float) -> None:
        """The observer, and whatever has been added, moved or removed."""
        flag_threat_bodies(self)
        meet_movers(self, longest_step)
        take_up_threats(self)
        for trigger in self.handles[Trigger.noun].values():
            trigger._watch()
        activity.review(self)

    def _tick(self, herds: list[Herd], has_chore: bool) -> None:
        """Each stage ends for all groups before the next begins, so everyone reads the same moment."""
        for herd in self.herds.values():
            for cohort in herd.cohorts:
                cohort.modes.update(self.clock.time)
        for herd in herds:
            # Sorting only affects speed, so it can wait for a tick that has no other chore.
            has_chore |= herd.keep_in_order(self.clock.time, is_busy=has_chore)
        plans = [self.plan(herd) for herd in herds]
        marks, now = self.stage_marks, time.perf_counter
        marks[1] = now()
        for plan in plans:
            plan.sense()
        while any(herd.widen_full_lists() for herd in herds):
            plans = [self.plan(herd) for herd in herds]
            for plan in plans:
                plan.sense()
        marks[2] = now()
        # A user's function may fail here, and no animal has changed yet.
        with self.habitat.perches.all_or_nothing():
            decisions = [store for plan in plans for store in plan.decide()]
        while decisions:
            decisions = [following for store in decisions if callable(following := store())]
        marks[3] = now()
        for plan in plans:
            plan.steer()
        marks[4] = now()
        for plan in plans:
            plan.move()
        marks[5] = now()
        company.remove_the_caught(self)
        self.clock.counter[0] += 1

    def space_for(self, herd: Herd) -> Space:
        return self._air if herd.species.swim is None else self._water

    @cached_property
    def _air(self) -> Space:
        if self.level is not None:
            return self.space._replace(underside=float(self.level.heights.values.max()))
        return above_water(self.space, self.habitat) if self.settings.view == "side" else self.space

    @cached_property
    def level(self) -> Level | None:
        land, bounds = self.habitat.land, self.bounds
        if bounds is None or self.space.is_flat or has_surface(self.space.ground):
            return None
        if not any(isinstance(shape, Mesh) for shape in land.shapes):
            return None
        level = level_of(Habitat.on(land).solids.bvh, np.array([bounds.min[:2], bounds.max[:2]]))
        return level if level and level.share >= _LEVEL_SHARES[self.settings.bounds is not None] else None

    @cached_property
    def _water(self) -> Space:
        return under_water(self.space, self.habitat)

    def check_named(self, species: Species, before: Species | None = None) -> None:
        for name, behavior in species.behaviors.items():
            if before is None or before.behaviors.get(name) != behavior:
                for thing in behavior.things_named():
                    check_named(self, thing, ("behaviors", name))

    def flow_around(self, herd: Herd) -> Wind | None:
        return self.settings.wind if herd.species.swim is None else self.settings.current

    def change_settings(self, **changes: Any) -> None:
        """Those that the animals feel."""
        self.check_idle()
        settings, self.settings = self.settings, self.settings.changed(**changes)
        if settings == self.settings:
            return
        for herd in self.herds.values():
            herd.notice_flow(self.flow_around(herd) is not None)
        self.replan()

    def replan(self) -> None:
        """Each group's rules know of the other groups and the wind, so all are bound anew."""
        self._plans.clear()

    def plan(self, herd: Herd) -> Plan:
        if herd.name in self._plans and not self._plans[herd.name].is_current:
            # Let the old arrays go before making more.
            del self._plans[herd.name]
        if herd.name not in self._plans:
            self._plans[herd.name] = Plan(herd, self)
        return self._plans[herd.name]

    def check_idle(self) -> None:
        if self._is_ticking:
            raise TeemError("the world is in the middle of a tick; step, edit and save it between steps")

    def free_name(self, noun: str, name: Any) -> str:
        """`name` if nothing of that kind has it. For None, one is made up."""
        self.check_idle()
        taken: Collection[str] = self.herds if noun == "group" else self.handles[noun]
        if name is None:
            number = len(taken) + 1
            while f"{noun} {number}" in taken:
                number += 1
            return f"{noun} {number}"
        if not isinstance(name, str) or not name.strip() or re.search(_CONTROLS, name):
            raise SettingError(f"should be a line of text, not {name!r}", ("name",))
        if name in taken:
            raise SettingError(f"there is a {noun} called {name!r} already; give this one another", ("name",))
        return name

    def remove_herd(self, herd: Herd) -> None:
        self.check_idle()
        for other in self.herds.values():
            watched = [name for each in other.behaviors.values() for name in each.groups_watched()]
            if other is not herd and herd.name in (*watched, *other.species.routine.groups_named()):
                raise TeemError(f"group {other.name!r} follows {herd.name!r}; change or remove it first")
        self.drop(herd, herd.table.rows_by_id)
        del self.herds[herd.name]
        self.replan()

    def drop(self, herd: Herd, rows: np.ndarray) -> None:
        self.report("removed", herd, rows)
        perching.release(self, herd, rows)
        herd.drop(rows)

    def report(self, kind: str, herd: Herd, rows: np.ndarray) -> None:
        if len(rows):
            self.unreported.append(
                Batch(kind, herd.name, self.clock.time, herd.table["id"][rows], herd.table["position"][rows])
            )

    def report_crowd(self, kind: str, name: str, center: np.ndarray, count: int) -> None:
        self.unreported.append(
            Batch(kind, name, self.clock.time, np.array([-1]), center[None].astype(float), count)
        )

    def state_hash(self) -> str:
        digest = hashlib.blake2b(
            f"{self.settings.seed} {self.clock.tick} {self.next_id}".encode(), digest_size=16
        )
        for name, herd in self.herds.items():
            digest.update(f"{name!r} {len(herd.table)} {herd.mode!r}".encode())
            for column in herd.table.columns:
                if column not in NEIGHBOR_COLUMNS:
                    digest.update(herd.table.by_id(column).reshape(-1).data)
        return digest.hexdigest()
