"""What solids, sleepers and tiles cost."""

import sys

import numpy as np
from timing import mean_tick_ms, print_table, tick_times

import teem

TOWN_WIDTH_M = 400
TOWN_TRIANGLES = 100_000
JOURNEY_M, JOURNEY_SPEED = 5000, 30.0
TELEPORTS, STAY_S = 8, 10


def town():
    """One mesh of round towers of many sizes."""
    rng, towers, triangles = np.random.default_rng(1), [], 0
    while triangles < TOWN_TRIANGLES:
        radius, height = rng.uniform(0.5, 3), rng.uniform(10, 40)
        at = *rng.uniform(-TOWN_WIDTH_M / 2, TOWN_WIDTH_M / 2, 2), height / 2
        towers.append(teem.Cylinder(radius, height, at=at).triangles())
        triangles += len(towers[-1])
    return teem.Mesh(np.concatenate(towers))


def solids():
    rows = []
    for shapes in ([], [town()]):
        world = teem.World(teem.Habitat(teem.Terrain.flat(size=TOWN_WIDTH_M), solids=shapes), seed=1)
        spawn = {"together": False, "cluster": 100, "biomes": ["meadow", "forest"]}
        behaviors = {
            "flock_attraction": {"radius": 30},
            "stay_home": 6,
            "height_band": {"min": 6, "max": 28},
        }
        birds = world.add("starling", count=10_000, spawn=spawn, behaviors=behaviors)
        world.run(10)
        near = np.isfinite(world.habitat.nearest(birds.positions, 5).distance).mean()
        rows.append([len(world.habitat.triangles()), near, mean_tick_ms(world, seconds=5)])
    header = ["triangles", "animals within 5 m of one", "ms a tick", "against open air"]
    table = [
        [f"{count:,}", f"{near:.0%}", f"{ms:.2f}", f"{ms / rows[0][2]:.2f}×"] for count, near, ms in rows
    ]
    print_table("10,000 starlings among solids", header, table)


def sleepers():
    world = teem.World(teem.Habitat(teem.Terrain.hills(size=4000, seed=1)), seed=1)
    world.add("starling", count=100_000, at=(0, 0))
    world.run(3)
    awake = mean_tick_ms(world)
    world.observer = 1900, 1900, 0
    world.run(1)
    asleep = mean_tick_ms(world)
    row = [f"{awake:.2f}", f"{asleep:.3f}", f"{asleep / awake:.2%}"]
    print_table("100,000 starlings, awake and asleep", ["awake, ms a tick", "asleep", "share"], [row])


def followed(way):
    runs = []
    for _ in range(3):
        world, times = teem.load("endless"), []
        world.prepare()
        world.observer = 0, 0, world.habitat.terrain.height((0, 0)) + 20
        world.run(1 / world.tick_rate)
        for x in way:
            world.observer = x, 0.3 * x, world.habitat.terrain.height((x, 0.3 * x)) + 20
            times.append(tick_times(world, 1)[0])
        runs.append(times)
    best = np.min(runs, axis=0)
    figures = np.median(best), np.percentile(best, 99), best.max()
    return [*(f"{figure:.2f}" for figure in figures), f"{best.max() / np.median(best):.1f}×"]


def journey():
    along = np.arange(0, JOURNEY_M, JOURNEY_SPEED / 60)
    jumps = np.repeat(np.arange(1, TELEPORTS + 1) * 3000.0, 60 * STAY_S)
    rows = [
        [f"goes {JOURNEY_M / 1000:g} km at {JOURNEY_SPEED:g} m/s", *followed(along)],
        [f"teleports every {STAY_S} s", *followed(jumps)],
    ]
    header = ["an observer in `endless`", "median tick, ms", "99th percentile", "slowest", "over the median"]
    print_table("Each tick's best of three runs", header, rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("solids", "sleepers", "journey"):
        globals()[name]()
