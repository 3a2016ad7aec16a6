"""Recordings that teem makes with known settings."""

import teem


def swarm(file, seconds=6, seed=5, **settings):
    world = teem.World(seed=seed)
    world.add_marker((0, 0, 2), name="swarm")
    world.add("gnat", count=30, at=(0, 0, 2), radius=0.2, **settings)
    world.run(5)
    teem.bake(world, file, seconds=seconds, fps=30)
    return file


def stream(file, seconds=20):
    world = teem.World(seed=5, observed={"at": (5, 0, 0), "size": (8, 6, 6)})
    world.add("bat", count=0, flight={"speed": 6})
    world.add_source((0, 0, 0), 1, group="bat", rate=8, toward=(1, 0, 0))
    world.add_sink((0, 0, 0), 12, outside=True)
    world.run(2)
    teem.bake(world, file, seconds=seconds, fps=60)
    return file
