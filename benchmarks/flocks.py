"""A whole tick, in one table, each row beside its peer in the same run. Name parts to run only those."""

import gc
import os
import sys
import time
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import peers
from timing import mean_tick_ms, print_table, tick_times

import teem

FORMING_S = 10
MANY, FEW = 100_000, 10_000
BUDGET, BUDGET_VIEW_M = 80_000, 280
SAMPLES = Path(os.environ.get("TEEM_SAMPLES", Path(__file__).parents[2] / "shared" / "samples"))
# What each starling's tick must read, and write.
READ = ("id", "position", "velocity", "posture", "turn_rate", "size", "pace", "tempo", "neighbors")
WRITTEN = ("position", "velocity", "posture", "turn_rate")


def over_hills(**settings):
    return teem.World(teem.Habitat(teem.Terrain.hills(size=4000, seed=1)), seed=1, **settings)


def formed_flock(count):
    world = over_hills()
    flock = world.add("starling", count=count, at=(0, 0))
    world.run(FORMING_S)
    return world, flock


def state_of(group):
    return np.array(group.positions), np.array(group.velocities)


def tick_ms_from(state, threads=None, **settings):
    world = over_hills(threads=threads)
    world.add("starling", positions=state[0], velocities=state[1], **settings)
    world.run(0.1)
    return mean_tick_ms(world, seconds=3)


def row(case, own, peer, theirs):
    if theirs is None:
        return [case, f"{own:.3g}", peer, "not installed", ""]
    return [
        case,
        f"{own:.3g}",
        peer,
        f"{theirs:,.{0 if theirs > 100 else 1 if theirs > 1 else 2}f}",
        f"{float(f'{theirs / own:.3g}'):,g}×",
    ]


def starlings():
    world, flock = formed_flock(MANY)
    own, state = mean_tick_ms(world, seconds=4), state_of(flock)
    fresh, baseline = tick_ms_from(state, neighbors={"renew": 0}), peers.scipy_and_numpy(*state)
    yield row("100,000 starlings", own, "baseline", baseline)
    yield row("100,000 starlings", own, "C grid", grid := peers.c_grid(*state))
    yield row("100,000 starlings", own, "Warp", peers.warp(*state))
    yield row("the same, searching at every tick", fresh, "baseline", baseline)
    yield row("the same, searching at every tick", fresh, "C grid", grid)
    yield row("the same, on two threads", tick_ms_from(state, 2), "one thread", tick_ms_from(state, 1))
    table = flock._group.table
    moved = sum(table[name].nbytes for name in READ + WRITTEN)
    speed = bytes_a_ms()
    yield row(
        "100,000 starlings",
        own,
        f"the floor: {moved / MANY:.0f} bytes each at {speed / 1e6:.0f} GB/s",
        moved / speed,
    )


def bytes_a_ms():
    """Of memory read and written by all cores, in arrays far larger than the caches."""
    threads = os.cpu_count()
    sources, targets = np.ones((2, threads, 2**26 // threads))
    with ThreadPoolExecutor(threads) as pool:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            list(pool.map(np.copyto, targets, sources))
            times.append(time.perf_counter() - start)
    return 2 * sources.nbytes / min(times) / 1e3


def few():
    world, flock = formed_flock(FEW)
    own, state = mean_tick_ms(world, seconds=4), state_of(flock)
    for name, peer in (("baseline", peers.scipy_and_numpy), ("Blender", peers.blender), ("Mesa", peers.mesa)):
        yield row("10,000 starlings", own, name, peer(*state))
    world, flock = formed_flock(200)
    yield row(
        "200 starlings", mean_tick_ms(world, seconds=5), "baseline", peers.scipy_and_numpy(*state_of(flock))
    )


def layouts():
    """At the start, before they have spread out."""
    random, side = np.random.default_rng(1), 1.7 * MANY ** (1 / 3)
    cube = random.uniform(-0.5, 0.5, (MANY, 3))
    places = {
        "even": cube * side,
        "a ball 1,000 times as dense": random.normal(0, side / 40, (MANY, 3)),
        "a sheet with no thickness": cube * (6 * side, 6 * side, 0),
        "two flocks 1,000 km apart": cube * side * (0.5, 1, 1) + np.outer(np.arange(MANY) % 2, (1e6, 0, 0)),
    }
    times = {}
    for name, positions in places.items():
        runs = []
        for _ in range(3):
            world = teem.World(seed=1)
            world.add("starling", positions=positions)
            world.run(0.1)
            runs.append(mean_tick_ms(world, seconds=1))
        times[name] = min(runs)
    even = times.pop("even")
    for name, own in times.items():
        yield row(f"100,000 starlings in {name}", own, "spread evenly", even)


def million():
    tenth = mean_tick_ms(formed_flock(MANY)[0], seconds=4)
    gc.collect()
    tracemalloc.start()
    world, flock = formed_flock(10 * MANY)
    held, peak = (each / len(flock) for each in tracemalloc.get_traced_memory())
    tracemalloc.stop()
    own = mean_tick_ms(world, seconds=3)
    case = f"1,000,000 starlings, in {held:.0f} bytes each and {peak:.0f} at the peak"
    yield row(case, own, "ten times 100,000", 10 * tenth)
    yield row("1,000,000 starlings", own, "baseline", peers.scipy_and_numpy(*state_of(flock)))


def budget():
    """A million over 4 km of hills, of which none sleeps, and those that the observer sees lose nothing."""
    tenth = mean_tick_ms(formed_flock(MANY)[0], seconds=4)
    world = over_hills(view_distance=BUDGET_VIEW_M, sleep_distance=10_000, budget=BUDGET)
    spawn = {
        "together": False,
        "cluster": 5000,
        "density": 62_500,
        "biomes": ["meadow", "forest", "rock", "water"],
    }
    behaviors = {"stay_home": {"radius": 100}, "flock_attraction": {"radius": 80}}
    flock = world.add("starling", count=10 * MANY, spawn=spawn, behaviors=behaviors)
    world.observer = (0, 0, world.habitat.terrain.height((0, 0)) + 50)
    world.run(FORMING_S)
    times = np.array([tick_times(world, 60) for _ in range(5)])
    before = flock.positions
    world.step(1 / 60)
    near = np.linalg.norm(before - world.observer, axis=1) < BUDGET_VIEW_M
    assert flock.is_awake.all() and (flock.positions != before).any(axis=1)[near].all()
    case = f"1,000,000 on a budget of {BUDGET:,}, with {near.sum():,} in view; at most {times.max():.0f} ms"
    yield row(case, times.mean(), "100,000 at the full rate", tenth)


def butterflies():
    world = teem.World(teem.Habitat(teem.Terrain.landscape(seed=1)), seed=1)
    group = world.add("cabbage_white", count=MANY)
    world.run(2 * FORMING_S)
    own = mean_tick_ms(world, seconds=3)
    yield row("100,000 butterflies among plants", own, "baseline", peers.scipy_and_numpy(*state_of(group)))


def pigeons():
    path = SAMPLES / "city" / "Helsinki.osm.pbf"
    if not path.exists():
        print(f"No pigeons: {path} is absent.", file=sys.stderr)
        return
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        world = teem.World(teem.Habitat(city=teem.City.from_file(path)), seed=1)
    group = world.add("pigeon", count=FEW, seated=True)
    loading = time.perf_counter() - start
    world.run(6 * FORMING_S)
    own = mean_tick_ms(world, seconds=5)
    flying = (np.linalg.norm(group.velocities, axis=1) > 1).mean()
    case = f"10,000 pigeons in Helsinki, loaded in {loading:.1f} s, {flying:.0%} in the air"
    yield row(case, own, "baseline", peers.scipy_and_numpy(*state_of(group)))


if __name__ == "__main__":
    parts = sys.argv[1:] or ("starlings", "few", "layouts", "million", "budget", "butterflies", "pigeons")
    rows = [each for part in parts for each in globals()[part]()]
    print_table("A whole tick", ["case", "teem, ms", "peer", "its ms", "peer over teem"], rows)
