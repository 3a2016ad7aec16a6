"""Doing ahead of need what would otherwise make a step wait."""

import gc
from collections.abc import Callable
from typing import Any

from teem.behaviors.base import BEHAVIORS
from teem.habitat.habitat import Habitat
from teem.habitat.shapes.prisms import Box
from teem.habitat.tiles import Tiles
from teem.habitat.water import Water
from teem.habitat.wind import Wind
from teem.simulation import tick
from teem.simulation.world_state import WorldState
from teem.species.species import Species

# At so few ticks a second, the work that is done only now and then comes soon.
_GPU_TICK_RATE = 4


def compile_kernels(new_world: Callable[..., Any], device: str) -> None:
    """Kernels have the same types in every world, so using each once in a small one will do.

    `new_world` is the class `World`, which calls this.
    """
    habitat, wind = Habitat(Tiles.pushed(tile_size=4096, samples=2), water=Water(level=0)), Wind(thermals=1)
    _use_every_kernel(new_world(habitat, tick_rate=_GPU_TICK_RATE, wind=wind, threads=1, device=device))


def prepare_own(world: WorldState) -> None:
    """Bind what a world needs as it stands."""
    world.environment.habitat.refresh()
    tick.prepare(world)
    # Loading leaves so many objects that Python's next full collection would be a long hitch.
    gc.collect()


def _use_every_kernel(world: Any) -> None:
    world.add_chunk((0, 0), -10.0)
    everything = {name: each.example() for name, each in BEHAVIORS.items() if each.runs_on_gpu}
    group = world.add(Species(behaviors=everything), count=20, at=(2000, 2000, 50), radius=40)
    world.add("starling", count=2, at=(2000, 2000, 50))
    world.add("sardine", count=2, at=(2000, 2000, -5))
    world.run(1.25)
    group._group.presence.search.leaf_size()
    world.add_solid(Box(1, at=(2000, 2000, 50)))
    world.observer = 2000, 2000, 0
    world.run(1 / _GPU_TICK_RATE)
    group.poses()
