"""Compiling ahead of need.

Rules have the same types in every world, so using each once in a small one will do.
"""

import gc
from collections.abc import Callable
from typing import Any

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import example_pull, is_custom
from teem.behaviors.go_to_target import GoToTarget
from teem.engine.runtime.rules import compile_bound, prepare_launchers
from teem.habitat.habitat import Habitat, state_of
from teem.habitat.shapes import Box, Capsule
from teem.habitat.tiles import Tiles
from teem.habitat.water import Water
from teem.habitat.wind import Wind
from teem.locomotion.resources import Mover
from teem.simulation.world_state import WorldState
from teem.species.species import Species

# At so few ticks a second, the work that is done only now and then comes soon.
_GPU_TICK_RATE = 4


def precompile(new_world: Callable[..., Any], device: str) -> None:
    """`new_world` is the class `World`, which calls this."""
    tiles = Tiles.pushed(tile_size=4096, samples=2)
    if device == "cpu":
        _use_every_rule(new_world(Habitat(tiles), threads=1))
        _use_open_air_rules(new_world(threads=1))
    else:
        habitat, wind = Habitat(tiles, water=Water(level=0)), Wind(thermals=1)
        _use_every_kernel(new_world(habitat, tick_rate=_GPU_TICK_RATE, wind=wind, threads=1, device=device))


def prepare_own(world: WorldState) -> None:
    """Bind and compile what a world needs as it stands."""
    groups, habitat = world.groups.values(), world.environment.habitat
    habitat.refresh()
    for group in groups:
        group.sort_if_due(world.clock.time, is_busy=False)
    for group in groups:
        world.pipelines[group].prepare()
    compile_bound()
    prepare_launchers(world.processor.threads)
    if any(group.species.routine.columns for group in groups):
        habitat.perches.index()
    # Loading leaves so many objects that Python's next full collection would be a long hitch.
    gc.collect()


def _use_every_rule(world: Any) -> None:
    everything = {name: kind.example() for name, kind in BEHAVIORS.items() if not is_custom(kind)}
    world.wind = Wind(thermals=1)
    world.add_chunk((0, 0), 0.0)
    group = world.add(Species(behaviors=everything), count=64, at=(2000, 2000), radius=200)
    world.add("falcon", count=1, at=(2000, 2000))
    world.add(
        "monarch", count=2, at=(2000, 2000), seated="ground", behaviors={"avoid_threats": {"shy": True}}
    )
    # Long enough for the work that is done only now and then.
    world.run(1)
    world.add_solid(Box(1, at=(2000, 2000, 50)))
    world.add_solid(Capsule((0, 0, 0), (2, 0, 0), 0.1, at=(2010, 2000, 50)))
    perch = world.add_perch((2000, 2000, 50.5))
    world.add("butterfly", count=1, seated="perch")
    perch.move((2000, 2000.01, 50.5))
    group.add(count=64, at=(2000, 2000, 60), radius=200)
    group.add(positions=[(2000, 2000, 0)])
    world.add_threat((0, 0))
    world.observer = 2000, 2000, 0
    world.step(1 / world.tick_rate)
    world.habitat.sweep((0, 0, 0), (1, 0, 0))
    world.habitat.nearest((0, 0, 0), 1.0)
    world.habitat.inside((0, 0, 0))
    state_of(world.habitat).perches.reserve_nearest(np.array([0]), np.zeros((1, 3)), 1.0, None)
    # Only users' own behaviors and routines need these two.
    resources = world._state.pipelines[group._group].cohorts[0].near.resources
    for pull in (example_pull(), resources.call(GoToTarget().bind).pull):
        pull.task(resources[Mover], np.zeros(1, np.float32))


def _use_open_air_rules(world: Any) -> None:
    """Some rules have a quicker form for open air, and a slower one for long lists."""
    for neighbors in (7, 12):
        world.add("starling", count=64, name=str(neighbors), neighbors={"count": neighbors})
    world.step(1 / world.tick_rate)


def _use_every_kernel(world: Any) -> None:
    world.add_chunk((0, 0), -10.0)
    everything = {name: each.example() for name, each in BEHAVIORS.items() if each.runs_on_gpu}
    group = world.add(Species(behaviors=everything), count=20, at=(2000, 2000, 50), radius=40)
    world.add("starling", count=2, at=(2000, 2000, 50))
    world.add("sardine", count=2, at=(2000, 2000, -5))
    world.run(1.25)
    world._state.pipelines[group._group].search.tree.leaf_size()
    world.add_solid(Box(1, at=(2000, 2000, 50)))
    world.observer = 2000, 2000, 0
    world.run(1 / _GPU_TICK_RATE)
    group.poses()
