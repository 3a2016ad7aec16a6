"""The figures of the animals that walk, hover and paddle, for docs/field-data.md. Each has a value a seed."""

import numpy as np
from support.new_life import flashes, meadow
from support.walkers import shore

import teem


def speeds(
    species, seed, place=meadow, at=(0, 0), state=None, seconds=40, startles=False, flowers=None, **settings
):
    """Those of the animals that move, in one state or in any."""
    world = teem.World(place(), seed=seed)
    group, found = world.add(species, count=20, at=at, **settings), []
    if flowers is not None:
        world.add_perch(flowers, kind="flower")
    world.run(10)
    if startles:
        world.startle(at, radius=100)
    for _ in range(10 * seconds):
        world.run(0.1)
        speed = np.linalg.norm(group.velocities, axis=1)
        found += list(
            speed[(speed > 1e-3) & (state is None or group.states == group.state_names.index(state))]
        )
    return np.array(found)


def bursts(count, seconds, seed):
    """The times at which bursts begin, and how long each lasts."""
    times = flashes(count, seconds, seed)
    firsts = np.flatnonzero(np.diff(times, prepend=-9) > 2)
    return times[firsts], times[np.append(firsts[1:], 0) - 1] - times[firsts]


def flash_length(seed):
    world = teem.World(meadow(), seed=seed)
    fly, lit, count = world.add("firefly", count=1, at=(0, 0), routine={"wait": 0}), 0, 0
    for _ in range(30 * 60):
        world.step(1 / 60)
        lit += fly.clip_names[fly.poses().clip[0]] == "flash"
        count += (world.events.kind == "flashed").sum()
    return lit / 60 / count


def longest_leap(seed):
    world = teem.World(meadow(), seed=seed)
    frogs, longest = world.add("frog", count=10, at=(0, 0)), 0
    world.startle((0, 0), radius=50)
    last = frogs.positions
    for _ in range(300):
        world.run(1 / 60)
        is_down = frogs.poses().clip != frogs.clip_names.index("leap")
        longest = max(longest, np.linalg.norm(frogs.positions - last, axis=1)[is_down].max(initial=0))
        last = np.where(is_down[:, None], frogs.positions, last)
    return longest


def orbit_reach(seed):
    world = teem.World(meadow(), seed=seed)
    world.add_marker((0, 0, 2.5), name="lamp")
    moths = world.add("moth", count=100, at=(0, 0))
    world.run(20)
    is_held = moths.states == moths.state_names.index("orbit")
    return np.percentile(np.linalg.norm(moths.positions[is_held] - (0, 0, 2.5), axis=1), 95)


def far_flowers():
    flowers = np.column_stack([np.random.default_rng(1).uniform(18, 22, (60, 2)) - (0, 20), np.full(60, 0.4)])
    return flowers


# The animal and the figure, a function of the seed, and the field's range.
FIGURES = [
    ("`firefly`: a flash, s", flash_length, (0.11, 0.11)),
    (
        "`firefly`: from burst to burst in a crowd of 100, s",
        lambda seed: np.median(np.diff(bursts(100, 150, seed)[0])),
        (12, 12),
    ),
    ("`firefly`: a crowd's burst, s", lambda seed: np.median(bursts(100, 150, seed)[1]), (4, 4)),
    (
        "`firefly`: the mean wait of one alone, s",
        lambda seed: np.diff(bursts(1, 6000, seed)[0]).mean(),
        (60, 60),
    ),
    ("`moth`: the distance within which 95% circle a lamp, m", orbit_reach, (0, 2)),
    ("`gnat`: mean speed, m/s", lambda seed: speeds("gnat", seed).mean(), (0.5, 0.5)),
    (
        "`bee`: median speed to the hive, m/s",
        lambda seed: np.median(speeds("bee", seed, flowers=far_flowers(), state="return", seconds=90)),
        (7.5, 7.5),
    ),
    (
        "`dragonfly`: a dart's speed at its 90th percentile, m/s",
        lambda seed: np.percentile(speeds("dragonfly", seed, state="dart"), 90),
        (4.5, 4.5),
    ),
    ("`swallow`: mean speed, m/s", lambda seed: speeds("swallow", seed).mean(), (6.8, 8.6)),
    ("`vulture`: mean speed, m/s", lambda seed: speeds("vulture", seed).mean(), None),
    (
        "`duck`: median speed afloat, m/s",
        lambda seed: np.median(speeds("duck", seed, shore, (30, 0), "paddle")),
        (0.5, 0.5),
    ),
    (
        "`jellyfish`: mean speed, m/s",
        lambda seed: speeds("jellyfish", seed, shore, (70, 0)).mean(),
        (0.007, 0.1),
    ),
    ("`ray`: mean speed, lengths/s", lambda seed: speeds("ray", seed, shore, (70, 0)).mean() / 0.9, (1, 3)),
    (
        "`rat`: median speed of a dash, m/s",
        lambda seed: np.median(speeds("rat", seed, state="move")),
        (0.1, 0.8),
    ),
    (
        "`rabbit`: top speed, m/s",
        lambda seed: speeds("rabbit", seed, seconds=3, startles=True, routine={"hide": 0}).max(),
        None,
    ),
    (
        "`crab`: top speed, m/s",
        lambda seed: speeds("crab", seed, seconds=3, startles=True, routine={"hide": 0}).max(),
        (2.1, 2.1),
    ),
    ("`frog`: longest leap, m", longest_leap, (1.3, 1.3)),
    ("`ant`: mean speed, m/s", lambda seed: speeds("ant", seed).mean(), None),
    (
        "`chicken`: median speed of a walk, m/s",
        lambda seed: np.median(speeds("chicken", seed, state="move")),
        None,
    ),
]
