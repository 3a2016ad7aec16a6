"""The parts of a world, put together. Only `World`, `Group`, the tick and snapshots see all of them."""

import hashlib
from collections.abc import Callable
from typing import Any

from teem.engine.processor import Processor
from teem.habitat.land import Land
from teem.simulation.arrivals import Arrivals
from teem.simulation.clock import Clock
from teem.simulation.directing.cues import Cue
from teem.simulation.directing.director import Director
from teem.simulation.directing.timeline import Action
from teem.simulation.environment import Environment
from teem.simulation.events import EventLog
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.sitters import Sitters
from teem.simulation.groups.state import NEIGHBOR_COLUMNS
from teem.simulation.inputs.chunks import Chunk
from teem.simulation.inputs.frights import Frights
from teem.simulation.inputs.handles import Perch, Solid
from teem.simulation.inputs.markers import Marker
from teem.simulation.inputs.moving_things import MovingThings
from teem.simulation.inputs.threats import Threat, ThreatTracker
from teem.simulation.inputs.triggers import Trigger
from teem.simulation.pipeline.pipeline import Pipelines
from teem.simulation.pipeline.supply import Supply
from teem.simulation.registry import Registry
from teem.simulation.spawning.spawner import Spawner
from teem.simulation.streaming import Streamer
from teem.simulation.world_settings import PixelGrid, WorldSettings

HANDLES = {kind._noun: kind for kind in (Solid, Perch, Threat, Marker, Trigger, Chunk, Action, Cue)}
TIMED_STAGES = ("inputs", "sense", "decide", "steer", "move")


class WorldState:
    def __init__(self, land: Land, settings: WorldSettings, processor: Processor) -> None:
        self.processor = processor
        self.environment = environment = Environment(land, settings)
        self.clock = clock = Clock(settings.tick_rate, settings.max_catch_up, settings.warmup)
        self.log = log = EventLog(clock)
        self.registry = registry = Registry(clock, HANDLES)
        self.sitters = sitters = Sitters(environment.habitat.perches, environment.space.up, clock, log)
        self.groups = groups = Groups(sitters, log)

        spawner = Spawner(environment, groups, registry)
        self.streamer = (
            Streamer(environment, groups, registry, spawner) if environment.habitat.tiles else None
        )
        self.arrivals = Arrivals(environment, processor, groups, registry, spawner, self.streamer)
        self.frights = Frights(environment.space, groups, sitters, log)
        self.threats = ThreatTracker(environment, registry, self.frights)
        self.moving_things = MovingThings(environment, clock, processor, groups, sitters)
        supply = Supply(environment, clock, processor, groups, registry, sitters, log, self.threats.arrays)
        self.pipelines = Pipelines(supply)
        self.director = Director(
            environment, clock, groups, registry, sitters, self.frights, self.pipelines, log
        )

        self.lap_leader: Callable[[], None] | None = None
        """While a loop is being closed, this directs in the timeline's place."""
        self.pixel_grid: PixelGrid | None = None
        """How a 2D game's level lies on the world, which is kept for a saved game."""
        self.stage_marks = [0.0] * (len(TIMED_STAGES) + 1)
        """When each of the last tick's timed stages began, and when the last one ended."""

    def new_handle(self, noun: str, name: str, /, **facts: Any) -> Any:
        """Make a handle from its settings or saved facts. It isn't in the registry yet."""
        registry = self.registry
        parts: dict[str, tuple[Any, ...]] = {
            "solid": (registry, self.environment.habitat),
            "perch": (registry, self.environment),
            "trigger": (registry, self.groups, self.log),
            "chunk": (registry, self.streamer),
            "action": (self.director,),
            "cue": (self.director,),
        }
        kind: Any = HANDLES[noun]
        return kind(*parts.get(noun, (registry,)), name, **facts)


def state_hash(seed: int, tick: int, groups: Groups) -> str:
    digest = hashlib.blake2b(f"{seed} {tick} {groups.next_id}".encode(), digest_size=16)
    for name, group in groups.items():
        digest.update(f"{name!r} {len(group.table)} {group.mode!r}".encode())
        for column in group.table.columns:
            if column not in NEIGHBOR_COLUMNS:
                digest.update(group.table.by_id(column).reshape(-1).data)
    return digest.hexdigest()
