"""A world's private side: its state, the edits to it, and the tick."""

import hashlib
from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from teem.engine.rules import available_threads
from teem.errors import TeemError, unknown
from teem.habitat.bounds import Bounds
from teem.habitat.habitat import Habitat
from teem.habitat.space import space_of
from teem.settings import SettingError, Settings, setting
from teem.simulation.clock import Clock
from teem.simulation.events import Batch, Events
from teem.simulation.herd import NEIGHBOR_COLUMNS, Herd, check_room
from teem.simulation.plan import Plan
from teem.simulation.spawning import MOST_ANIMALS, Newcomers, Placement
from teem.simulation.species import Species
from teem.simulation.view import Camera, Sky


class WorldSettings(Settings):
    """What holds for the whole world."""

    seed: int = setting(0, "Every random number follows from it.", ge=-(2**63), lt=2**64)
    tick_rate: float = setting(60.0, "Ticks a second.", unit="1/s", ge=1, le=10_000)
    dimensions: Literal[2, 3] = setting(3, "2 for the XY plane.")
    max_catch_up: float = setting(
        0.25, "`step` drops the part of a frame that exceeds this.", unit="s", gt=0, le=1e6
    )
    bounds: Bounds | None = setting(None, "By default, the habitat's extent.")
    sky: Sky = setting(Sky(), "The light in pictures.")
    camera: Camera | None = setting(None, "By default, pictures frame the animals by themselves.")


class _Threads(Settings):
    threads: int | None = setting(None, ge=1, le=4096)


class Core:
    def __init__(self, habitat: Habitat, settings: WorldSettings, threads: int | None) -> None:
        self.habitat = habitat
        self.settings = settings
        self.threads = _Threads(threads=threads).threads or available_threads()
        extent = habitat.extent()
        self.bounds = settings.bounds or (None if extent is None else Bounds(min=extent[0], max=extent[1]))
        self.space = space_of(habitat, self.bounds, settings.dimensions)
        self.clock = Clock(settings.tick_rate, settings.max_catch_up)
        self.herds: dict[str, Herd] = {}
        self.next_id = 0
        self.observer: tuple[float, ...] | None = None
        self.events = Events()
        self.unreported: list[Batch] = []
        self._plans: dict[str, Plan] = {}
        self._is_ticking = False

    def advance(self, ticks: int) -> None:
        self.check_idle()
        self.events = Events()
        if not ticks:
            return
        self._is_ticking = True
        try:
            herds = [herd for herd in self.herds.values() if len(herd.table)]
            for _ in range(ticks if herds else 0):
                self._tick(herds)
            self.clock.counter += 0 if herds else ticks
        finally:
            self._is_ticking = False
        if self.unreported:
            self.events, self.unreported = Events(self.unreported), []

    def _tick(self, herds: list[Herd]) -> None:
        """Each stage ends for all groups before the next begins, so everyone reads the same moment."""
        for herd in herds:
            herd.keep_in_order(self.clock.time, self.threads)
        plans = [self.plan(herd) for herd in herds]
        for plan in plans:
            plan.sense()
        # A user's function may fail here, and nothing has changed yet.
        decisions = [store for plan in plans for store in plan.decide()]
        for store in decisions:
            store()
        for plan in plans:
            plan.steer()
        for plan in plans:
            plan.move()
        self.clock.counter[0] += 1

    def plan(self, herd: Herd) -> Plan:
        if herd.name in self._plans and not self._plans[herd.name].is_current:
            # Let the old arrays go before making more.
            del self._plans[herd.name]
        if herd.name not in self._plans:
            self._plans[herd.name] = Plan(
                herd, self.herds, self.space, self.clock, self.settings.seed, self.threads
            )
        return self._plans[herd.name]

    def check_idle(self) -> None:
        if self._is_ticking:
            raise TeemError("the world is in the middle of a tick; step, edit and save it between steps")

    def new_herd(self, name: Any, species: Species) -> Herd:
        """A herd that isn't part of the world yet."""
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise SettingError(f"should be a line of text, not {name!r}", ("name",))
        if name in self.herds:
            raise SettingError(f"there is a group called {name!r} already; give this one another", ("name",))
        check_watched(species, [*self.herds, name])
        return Herd(name, species, self.settings.seed)

    def remove_herd(self, herd: Herd) -> None:
        for other in self.herds.values():
            if other is not herd and any(
                herd.name in each.groups_watched() for each in other.behaviors.values()
            ):
                raise TeemError(f"group {other.name!r} follows {herd.name!r}; change or remove it first")
        self.remove(herd, herd.table.rows_by_id)
        del self.herds[herd.name]
        self._plans.pop(herd.name, None)

    def spawn(self, herd: Herd, placement: Placement, positions: Any, velocities: Any) -> np.ndarray:
        self.check_idle()
        check_room(herd.species, len(herd.table) + (placement.count or 0))
        if sum(len(each.table) for each in self.herds.values()) + (placement.count or 0) > MOST_ANIMALS:
            raise SettingError(f"a world holds at most {MOST_ANIMALS:,} animals; add fewer", ("count",))
        newcomers = Newcomers(herd, self.space, self.habitat.terrain, self.settings.seed, self.next_id)
        columns = newcomers.columns(placement, positions, velocities)
        herd.append(columns)
        self.next_id += len(columns["id"])
        self._report("spawned", herd, columns["id"], columns["position"])
        return columns["id"]

    def remove(self, herd: Herd, rows: np.ndarray) -> None:
        self.check_idle()
        self._report("removed", herd, herd.table["id"][rows], herd.table["position"][rows])
        herd.drop(rows)

    def _report(self, kind: str, herd: Herd, ids: np.ndarray, positions: np.ndarray) -> None:
        if len(ids):
            self.unreported.append(Batch(kind, herd.name, self.clock.time, ids, positions))

    def state_hash(self) -> str:
        digest = hashlib.blake2b(
            f"{self.settings.seed} {self.clock.tick} {self.next_id}".encode(), digest_size=16
        )
        for name, herd in self.herds.items():
            digest.update(f"{name!r} {len(herd.table)}".encode())
            for column in herd.table.columns:
                if column not in NEIGHBOR_COLUMNS:
                    digest.update(herd.table.by_id(column).reshape(-1).data)
        return digest.hexdigest()


def check_watched(species: Species, groups: Collection[str]) -> None:
    for name, behavior in species.behaviors.items():
        for group in behavior.groups_watched():
            if group not in groups:
                raise SettingError(f"{unknown('group', group, groups)} (add it first)", ("behaviors", name))
