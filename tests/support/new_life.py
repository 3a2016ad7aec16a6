"""Worlds for insects and water birds, which the tests and the manual's figures share."""

import teem


def meadow():
    return teem.Habitat(teem.Terrain.flat(size=400), biomes=teem.Biomes(everywhere="meadow"))


def flashes(count, seconds, seed=1, tick_rate=60, **routine):
    """The times of all the flashes of some fireflies."""
    world = teem.World(meadow(), seed=seed, tick_rate=tick_rate)
    world.add("firefly", count=count, at=(0, 0), routine=routine)
    world.run(seconds)
    return world.events.time[world.events.kind == "flashed"]
