"""Waters and measures for the tests of fish."""

import numpy as np
from scipy.spatial.transform import Rotation

import teem
from support.flocks import speeds

FISH = ("sardine", "koi", "clownfish", "shark")
SWIMMERS = (*FISH, "ray", "jellyfish")
LAKE_LEVEL = 0.0
START_M = 7


def shallow_lake(seed, scale=1.0, **settings):
    """About 40 m across and 2 m deep, with bays, spits and islands."""
    rng = np.random.default_rng(seed)
    x, y = np.meshgrid(*[np.linspace(-32, 32, 129)] * 2)
    bumps = sum(np.sin(x * kx + y * ky + rng.uniform(0, 7)) for kx, ky in rng.normal(0, 0.4, (9, 2)))
    heights = np.minimum((x**2 + y**2) / 200 - 1.8 + 0.45 * bumps, 3) + np.maximum(np.hypot(x, y) - 26, 0)
    terrain = teem.Terrain(heights * scale, size=64 * scale)
    return teem.World(teem.Habitat(terrain, water=teem.Water(level=LAKE_LEVEL)), seed=seed, **settings)


def open_water(seed, dimensions=3, **settings):
    return teem.World(seed=seed, dimensions=dimensions, **settings)


def rotation(group):
    """The mean angular momentum about the center, from 0 to 1."""
    out = group.positions - group.positions.mean(axis=0)
    turning = np.cross(out / speeds(out)[:, None], group.velocities / speeds(group.velocities)[:, None])
    return np.linalg.norm(turning.mean(axis=0))


def meet_a_player(seed, style, dimensions, player_speed=0.8, radius=2.0, angle=0):
    """A player swims through a school, `angle` degrees from head-on.

    For each fish: its least distance, and how far it turned."""
    world = open_water(seed, dimensions)
    calm = {"wander": {"shared_turn": 0}, "roam": 0}
    fish = world.add("sardine", count=200, at=(0, 0, 0), velocities=(0.5, 0, 0), behaviors=calm)
    world.run(5)
    course = fish.velocities.mean(axis=0) * (1, 1, 0)
    course /= np.linalg.norm(course)
    way = Rotation.from_euler("z", angle, degrees=True).apply(-course) * player_speed
    closing = fish.velocities.mean(axis=0) - way
    place = fish.positions.mean(axis=0) + closing / np.linalg.norm(closing) * START_M
    player = world.add_threat(place, radius, style=style)
    nearest, alignment = np.full(len(fish), np.inf), np.ones(len(fish))
    for _ in range(round(14 * world.tick_rate)):
        place = place + way / world.tick_rate
        player.at = place
        world.step(1 / world.tick_rate)
        nearest = np.minimum(nearest, speeds(fish.positions - place))
        alignment = np.minimum(alignment, fish.velocities @ course / speeds(fish.velocities))
    reacted = nearest < radius
    return nearest[reacted], alignment[reacted] < 0
