"""Using every kernel once. As on the CPU, they have the same types in every world."""

from typing import TYPE_CHECKING

from teem.behaviors.base import BEHAVIORS
from teem.habitat.shapes import Box
from teem.simulation.species import Species

if TYPE_CHECKING:
    from teem.simulation.world import World

GPU_REHEARSAL_RATE = 4
"""At so few ticks a second, the work that is done only now and then comes soon."""


def rehearse_on_gpu(world: "World") -> None:
    """`world` is empty."""
    everything = {name: kind.example() for name, kind in BEHAVIORS.items() if kind.runs_on_gpu}
    group = world.add(Species(behaviors=everything), count=20, at=(0, 0, 50), radius=200)
    world.add("starling", count=2, at=(0, 0, 50))
    world.add("sardine", count=2, at=(0, 0, 50))
    world.run(1.25)
    world._core.plan(world._core.herds[group.name]).search.leaf_size()
    world.add_solid(Box(1, at=(0, 0, 50)))
    world.observer = 0, 0, 0
    world.run(1 / world.tick_rate)
    group.poses()
