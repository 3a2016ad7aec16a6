"""Using every kernel once. As on the CPU, they have the same types in every world."""

from typing import TYPE_CHECKING

from teem.behaviors.base import BEHAVIORS
from teem.habitat.habitat import Habitat
from teem.habitat.shapes import Box
from teem.habitat.tiles import Tiles
from teem.habitat.water import Water
from teem.habitat.wind import Wind
from teem.species.species import Species

if TYPE_CHECKING:
    from teem.simulation.world import World

# At so few ticks a second, the work that is done only now and then comes soon.
_TICK_RATE = 4


def rehearse_on_gpu(kind: type["World"], device: str) -> None:
    habitat = Habitat(Tiles.pushed(tile_size=4096, samples=2), water=Water(level=0))
    world = kind(habitat, tick_rate=_TICK_RATE, wind=Wind(thermals=1), threads=1, device=device)
    world.add_chunk((0, 0), -10.0)
    everything = {name: each.example() for name, each in BEHAVIORS.items() if each.runs_on_gpu}
    group = world.add(Species(behaviors=everything), count=20, at=(2000, 2000, 50), radius=40)
    world.add("starling", count=2, at=(2000, 2000, 50))
    world.add("sardine", count=2, at=(2000, 2000, -5))
    world.run(1.25)
    world._core.plan(world._core.herds[group.name]).search.leaf_size()
    world.add_solid(Box(1, at=(2000, 2000, 50)))
    world.observer = 2000, 2000, 0
    world.run(1 / _TICK_RATE)
    group.poses()
