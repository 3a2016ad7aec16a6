"""The parts of a world, put together. Only `World`, `Group`, the tick and snapshots see all of them."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from teem.engine.native.encoding import encoded
from teem.engine.processor import Processor
from teem.engine.runtime.documents import kept_node
from teem.engine.runtime.heap import Heap, python_function
from teem.habitat.land import Land
from teem.habitat.wind import Wind
from teem.simulation import tick
from teem.simulation.arrivals import Arrivals
from teem.simulation.clock import Clock
from teem.simulation.directing.cues import Cue
from teem.simulation.directing.direct import direct
from teem.simulation.directing.director import Director
from teem.simulation.directing.timeline import Action
from teem.simulation.environment import FLOWS, Environment
from teem.simulation.events import Events, batches_in
from teem.simulation.groups.roster import Groups
from teem.simulation.inputs.chunks import Chunk
from teem.simulation.inputs.handles import Perch, Solid
from teem.simulation.inputs.markers import Marker
from teem.simulation.inputs.threats import Threat
from teem.simulation.inputs.triggers import Trigger
from teem.simulation.play.lures import Lure
from teem.simulation.play.regions import Region
from teem.simulation.play.streams import Sink, Source
from teem.simulation.registry import Registry
from teem.simulation.streaming import Streamer
from teem.simulation.user_functions import UserFunctions
from teem.simulation.world_data import HASH_DIGITS, WorldData
from teem.simulation.world_settings import PixelGrid, WorldSettings

HANDLES = {
    kind._noun: kind
    for kind in (Solid, Perch, Threat, Marker, Trigger, Lure, Region, Source, Sink, Chunk, Action, Cue)
}

_PUT_OFF_BYTES = 2**25


class WorldState(WorldData):
    if TYPE_CHECKING:
        environment: Environment

    def __init__(self, heap: Heap, land: Land, settings: WorldSettings, processor: Processor) -> None:
        clock = Clock(heap, settings.tick_rate, settings.max_catch_up, settings.warmup)
        environment = Environment(heap, clock, land, settings)
        super().__init__(heap, processor, clock, environment)
        self._kept_alive = processor, clock, environment
        for medium, key in enumerate(FLOWS):
            self._give_flow(medium, getattr(settings, key))
        self.registry = registry = Registry(clock, self.landmarks, HANDLES)
        self.groups = groups = Groups(self.roster)
        self.streamer = Streamer(environment, groups, registry) if environment.habitat.tiles else None
        self.arrivals = Arrivals(environment, processor, groups, registry, self.streamer)
        self.director = Director(environment, clock, groups, registry, self.frights, self.pipelines)
        self.lap_leader: Callable[[], None] | None = None
        """While a loop is being closed, this directs in the timeline's place."""
        self.pixel_grid: PixelGrid | None = None
        """How a 2D game's level lies on the world, which is kept for a saved game."""
        self._user_functions = UserFunctions(environment, clock, groups, self.threats)
        self.functions.ask, self.functions.store = self._user_functions.ask, self._user_functions.store
        self.direct, self.stream_tiles = self._direct, self._stream_tiles if self.streamer else None
        self.timer = python_function(
            "PyTime_PerfCounterRaw" if sys.version_info >= (3, 13) else "_PyTime_GetPerfCounter"
        )
        self._events: Events | None = None
        self._is_collection_put_off = False
        self.after_tick: Callable[[], None] | None = None
        """Something that watches a `run` tick by tick."""
        processor.follow(environment.habitat)

    def _direct(self) -> None:
        direct(self.director, self.lap_leader)

    def _stream_tiles(self, is_busy: bool) -> bool:
        assert self.streamer is not None
        has_worked = self.streamer.work(is_busy, self.clock.tick == 0)
        self.environment.habitat.refresh()
        # A collection would lengthen a tick that is long already, so it waits for one with no such work.
        if has_worked != self._is_collection_put_off:
            self.heap.allowance += _PUT_OFF_BYTES if has_worked else -_PUT_OFF_BYTES
            self._is_collection_put_off = has_worked
        return has_worked

    def _give_flow(self, medium: int, wind: Wind | None) -> None:
        self.change_flow(medium, wind and kept_node(self.heap, encoded(wind)))  # type: ignore[arg-type]

    def change_flows(self, **flows: Wind | None) -> None:
        before, settings = self.environment.settings, self.environment.settings.changed(**flows)
        for medium, key in enumerate(FLOWS):
            if getattr(settings, key) != getattr(before, key):
                self._give_flow(medium, getattr(settings, key))
        self.environment.settings = settings

    @property
    def events(self) -> Events:
        if self._events is None:
            self._events = Events(batches_in(self.log.last_step))
        return self._events

    def step(self, dt: float) -> None:
        """Take a frame's time."""
        self._begin()
        try:
            tick.step(self, dt)
        except BaseException:
            tick.end_step(self, False)
            raise
        finally:
            self._forget_eaten()
        self._kept_alive[0].wait()

    def advance(self, ticks: int, frame_s: float = 0.0) -> None:
        """Run some ticks one by one, so that Ctrl-C is heard. If they are one frame's, give its length."""
        self._begin()
        tick.begin_step(self, ticks, frame_s)
        is_done = False
        try:
            for _ in range(ticks):
                tick.run_tick(self)
                if self.after_tick:
                    self.after_tick()
            is_done = ticks > 0
        finally:
            tick.end_step(self, is_done)
            self._forget_eaten()
        self._kept_alive[0].wait()

    def _forget_eaten(self) -> None:
        lures = self.registry["lure"]
        if lures and len(lures) > len(self.play.lures.all):
            for name in [name for name, lure in lures.items() if not lure.amount]:
                del lures[name]

    def _begin(self) -> None:
        self._kept_alive[1].check_idle()
        self._events, self._fields.has_orders = (
            None,
            bool(self.lap_leader or self.registry["action"] or self.registry["cue"]),
        )

    def state_hash(self) -> str:
        digits = np.empty(HASH_DIGITS, np.uint8)
        self.write_hash(digits)
        return digits.tobytes().decode()

    def new_handle(self, noun: str, name: str, /, **facts: Any) -> Any:
        """Make a handle from its settings or saved facts. It isn't in the registry yet."""
        registry = self.registry
        parts: dict[str, tuple[Any, ...]] = {
            "solid": (registry, self.environment.habitat),
            "perch": (registry, self.environment),
            "threat": (registry, self.threats),
            "trigger": (registry, self.groups, self.triggers),
            "lure": (registry, self.play.lures),
            **dict.fromkeys(("region", "source", "sink"), (registry, self.play.regions)),
            "chunk": (registry, self.streamer),
            "action": (self.director,),
            "cue": (self.director,),
        }
        kind: Any = HANDLES[noun]
        return kind(*parts.get(noun, (registry,)), name, **facts)
