"""A whole tick of starlings, butterflies and pigeons, beside the baseline on the same positions."""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from baseline import baseline_tick
from timing import mean_tick_ms, ms, print_table

import teem

FORMING_S = 10
SAMPLES = Path(os.environ.get("TEEM_SAMPLES", Path(__file__).parents[2] / "shared" / "samples"))


def formed_flock(count):
    world = teem.World(teem.Habitat(teem.Terrain.hills(size=4000, seed=1)), seed=1)
    flock = world.add("starling", count=count, at=(0, 0))
    world.run(FORMING_S)
    return world, flock


def starlings(counts=(10_000, 100_000, 1_000_000)):
    rows, before = [], None
    for count in counts:
        world, flock = formed_flock(count)
        own = mean_tick_ms(world, seconds=3)
        state = np.array(flock.positions), np.array(flock.velocities)
        peer = min(ms(baseline_tick, *state) for _ in range(3))
        growth = f"{own / before:.1f}×" if before else ""
        rows.append([f"{count:,}", f"{own:.2f}", f"{peer:.0f}", f"{peer / own:.1f}×", growth])
        before = own
    header = [
        "starlings",
        "teem, ms a tick",
        "baseline, ms",
        "teem is faster by",
        "time against the row above",
    ]
    print_table("Flocks over terrain", header, rows)


def butterflies(count=100_000):
    world = teem.World(teem.Habitat(teem.Terrain.landscape(seed=1)), seed=1)
    group = world.add("cabbage_white", count=count)
    world.run(2 * FORMING_S)
    own = mean_tick_ms(world, seconds=3)
    peer = min(ms(baseline_tick, np.array(group.positions), np.array(group.velocities)) for _ in range(3))
    header = ["butterflies, all awake", "teem, ms a tick", "baseline, ms", "teem is faster by"]
    print_table(
        "Butterflies among plants",
        header,
        [[f"{count:,}", f"{own:.2f}", f"{peer:.0f}", f"{peer / own:.1f}×"]],
    )


def pigeons(count=10_000):
    path = SAMPLES / "city" / "Helsinki.osm.pbf"
    if not path.exists():
        print(f"\nNo pigeons: {path} is absent.")
        return
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        world = teem.World(teem.Habitat(city=teem.City.from_file(path)), seed=1)
    group = world.add("pigeon", count=count, seated=True)
    loading = time.perf_counter() - start
    world.run(6 * FORMING_S)
    own = mean_tick_ms(world, seconds=5)
    peer = min(ms(baseline_tick, np.array(group.positions), np.array(group.velocities)) for _ in range(5))
    flying = (np.linalg.norm(group.velocities, axis=1) > 1).mean()
    header = ["pigeons", "in the air", "teem, ms a tick", "baseline, ms", "teem is faster by", "loading, s"]
    row = [f"{count:,}", f"{flying:.0%}", f"{own:.2f}", f"{peer:.0f}", f"{peer / own:.1f}×", f"{loading:.1f}"]
    print_table("Pigeons in Helsinki", header, [row])


if __name__ == "__main__":
    for name in sys.argv[1:] or ("starlings", "butterflies", "pigeons"):
        globals()[name]()
