"""A tick of 100,000 rats among walls, and of as many fireflies, beside starlings in the same run."""

import numpy as np
from timing import print_table, tick_times

import teem

COUNT, SIDE_M = 100_000, 1000


def walls():
    """10,000 walls of 8 m, one to every 100 m²."""
    rng, places = np.random.default_rng(1), np.arange(-SIDE_M / 2 + 5, SIDE_M / 2, 10)
    return [
        teem.Box((8, 0.3, 2), at=(x, y, 1), rotation=rng.uniform(0, 180), perches=False)
        for x in places
        for y in places
    ]


def mean_tick(species, solids=(), seconds=2, **settings):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=3 * SIDE_M), solids=solids), seed=1)
    world.add(species, count=COUNT, at=(0, 0), **settings)
    world.run(8)
    return tick_times(world, round(seconds * world.tick_rate)).mean()


def main():
    solids, starlings = walls(), mean_tick("starling")
    found = {
        "starlings": starlings,
        "starlings among 10,000 walls": mean_tick(
            "starling", solids, behaviors={"height_band": {"min": 1, "max": 6}}, radius=SIDE_M / 2
        ),
        "rats among 10,000 walls": mean_tick("rat", solids, radius=SIDE_M / 2),
        # A whole cycle of flashes and darkness.
        "fireflies": mean_tick("firefly", seconds=12),
    }
    rows = [[name, f"{ms:.1f}", f"{ms / starlings:.2f}"] for name, ms in found.items()]
    print_table(
        f"{COUNT:,} animals. The aim is 1.5 times the starlings' tick",
        ["animals", "ms a tick", "times starlings"],
        rows,
    )


if __name__ == "__main__":
    main()
