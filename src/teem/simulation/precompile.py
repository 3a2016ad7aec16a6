"""Using every rule once. Rules have the same types in every world, so a small one will do."""

import gc
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import is_custom, prepare_custom
from teem.behaviors.go_to_target import GoToTarget
from teem.engine.runtime.rules import compile_bound, prepare_launchers
from teem.habitat.shapes import Box, Capsule
from teem.habitat.wind import Wind
from teem.species.species import Species

if TYPE_CHECKING:
    from teem.simulation.core import Core
    from teem.simulation.world import World


def rehearse(world: "World") -> None:
    """`world` is empty, and takes chunks."""
    core, dt = world._core, 1 / world.tick_rate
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
    world.step(dt)
    world.habitat.sweep((0, 0, 0), (1, 0, 0))
    world.habitat.nearest((0, 0, 0), 1.0)
    world.habitat.inside((0, 0, 0))
    world.habitat.perches.reserve_nearest(np.array([0]), np.zeros((1, 3)), 1.0, None)
    context = core.plan(core.herds[group.name]).cohorts[0].context
    prepare_custom(context)
    GoToTarget().steering(context)


def rehearse_open_air(world: "World") -> None:
    """Some rules have a quicker form for this, and a slower one for long lists."""
    for neighbors in (7, 12):
        world.add("starling", count=64, name=str(neighbors), neighbors={"count": neighbors})
    world.step(1 / world.tick_rate)


def prepare_own(core: "Core") -> None:
    """What the world needs as it stands."""
    core.habitat.refresh()
    for herd in core.herds.values():
        herd.keep_in_order(core.clock.time, is_busy=False)
    for herd in core.herds.values():
        core.plan(herd).prepare()
    compile_bound()
    prepare_launchers(core.threads)
    if any(herd.species.routine.columns for herd in core.herds.values()):
        core.habitat.perches.index()
    # Loading leaves so many objects that Python's next full collection would be a long hitch.
    gc.collect()
