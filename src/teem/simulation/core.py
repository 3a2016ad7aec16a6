"""A world's private side: its state and the tick."""

import hashlib
import re
import time
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import numpy as np

from teem.engine.processor import Processor
from teem.engine.rules import available_threads
from teem.errors import TeemError
from teem.habitat.bounds import Bounds
from teem.habitat.habitat import Habitat
from teem.habitat.space import Space, above_the_sea, space_of, under_water
from teem.habitat.wind import Wind
from teem.locomotion.animals import NO_STATE, animals_of
from teem.locomotion.escape import meet_changes
from teem.locomotion.nearby import nearby_of
from teem.settings import SettingError, Settings, setting
from teem.simulation import activity, company, perching
from teem.simulation.clock import Clock
from teem.simulation.directing import Action, Cue, direct
from teem.simulation.events import Batch, Events
from teem.simulation.handles import Chunk, Perch, Solid
from teem.simulation.herd import NEIGHBOR_COLUMNS, Herd
from teem.simulation.markers import Marker, check_named
from teem.simulation.plan import Plan
from teem.simulation.species import Species
from teem.simulation.streaming import Streamer
from teem.simulation.threats import Threat, no_threats, take_up_threats
from teem.simulation.triggers import Trigger
from teem.simulation.world_settings import PixelGrid, WorldSettings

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
        self.habitat = Habitat.on(habitat.land)
        self.settings = settings
        self.processor, self.threads = processor, processor.threads
        extent = None if settings.bounds else habitat.extent()
        self.bounds = settings.bounds or (None if extent is None else Bounds(min=extent[0], max=extent[1]))
        self.space = space_of(self.habitat, self.bounds, settings.dimensions)
        self.clock = Clock(settings.tick_rate, settings.max_catch_up)
        self.herds: dict[str, Herd] = {}
        self.handles: dict[str, dict[str, Any]] = {noun: {} for noun in HANDLES}
        self.threats = no_threats()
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

    def advance(self, ticks: int) -> None:
        self.check_idle()
        self.events = Events()
        if not ticks:
            return
        self._is_ticking = True
        try:
            for _ in range(ticks):
                self.stage_marks[0] = time.perf_counter()
                has_chore = self.observer is not None and activity.is_reviewing(self)
                has_chore |= self.streamer is not None and self.streamer.work(is_busy=has_chore)
                self._direct()
                self._take_up_inputs()
                self._tick([herd for herd in self.herds.values() if herd.table.active], has_chore)
            self.processor.wait()
        finally:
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

    def _take_up_inputs(self) -> None:
        """The observer, and whatever has been added, moved or removed."""
        self.habitat.refresh()
        if self.processor.is_gpu:
            self.habitat.lend_to(self.processor)
        if self.habitat.perches.changed:
            perching.follow_perches(self)
        self._meet_solids()
        take_up_threats(self)
        for trigger in self.handles[Trigger.noun].values():
            trigger._watch()
        activity.review(self)

    def _tick(self, herds: list[Herd], has_chore: bool) -> None:
        """Each stage ends for all groups before the next begins, so everyone reads the same moment."""
        for herd in herds:
            herd.modes.update(self.clock.time)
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
        for store in decisions:
            store()
        marks[3] = now()
        for plan in plans:
            plan.steer()
        marks[4] = now()
        for plan in plans:
            plan.move()
        marks[5] = now()
        company.remove_the_caught(self)
        self.clock.counter[0] += 1

    def _meet_solids(self) -> None:
        solids = self.habitat.solids
        changes = solids.take_changes(self.processor.address_of) if solids.changes else None
        for herd in self.herds.values() if len(solids) else ():
            herd.notice_solids()
            if changes:
                table = herd.table
                animals, nearby = (
                    animals_of(table, self.clock.counter, herd.rest),
                    nearby_of(table, solids.bvh.current()),
                )
                self.processor.run(
                    meet_changes,
                    len(table),
                    animals,
                    self.space_for(herd),
                    nearby,
                    herd.hull(1 / self.clock.tick_rate),
                    *changes,
                )
                if herd.rest != NO_STATE:
                    perching.free_the_buried(self, herd)

    def space_for(self, herd: Herd) -> Space:
        return self._air if herd.species.swim is None else self._water

    @cached_property
    def _air(self) -> Space:
        return above_the_sea(self.space, self.habitat) if self.settings.view == "side" else self.space

    @cached_property
    def _water(self) -> Space:
        return under_water(self.space, self.habitat, self.settings.view == "side")

    def check_named(self, species: Species, before: Species | None = None) -> None:
        for name, behavior in species.behaviors.items():
            for thing in (
                behavior.things_named() if before is None or before.behaviors.get(name) != behavior else ()
            ):
                check_named(self, thing, ("behaviors", name))

    def flow_around(self, herd: Herd) -> Wind | None:
        return self.settings.wind if herd.species.swim is None else self.settings.current

    def change_settings(self, **changes: Any) -> None:
        """Those that the animals feel."""
        self.check_idle()
        self.settings = self.settings.changed(**changes)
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
            digest.update(f"{name!r} {len(herd.table)} {herd.modes.switch.mode!r}".encode())
            for column in herd.table.columns:
                if column not in NEIGHBOR_COLUMNS:
                    digest.update(herd.table.by_id(column).reshape(-1).data)
        return digest.hexdigest()
