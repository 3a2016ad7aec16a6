"""Millions of moves among solids, judged by the independent checker."""

import os

import numpy as np
import pytest
from support.collision_checker import TOLERANCE_M, Checker, body_radii, longest_stay_s, terrain_triangles
from support.flocks import over
from support.invariants import fixed_solids, hull_radii

import teem

ANIMALS, TICKS = 400, 2400
LOW = {"height_band": {"min": 1, "max": 6}, "flock_attraction": 0, "stay_home": 8}
CROWDS, CROWD = ("starling", "bat", "pigeon", "monarch", "bee", "rat"), 4000
LEVELS = {"nav_test.obj": 1, "pathfinding_level.glb": 5, "Houses_SecondAge_1_Level3.glb": 20}


def forest(samples, tick_rate):
    woods = teem.Biomes(everywhere="forest")
    return teem.World(
        teem.Habitat(teem.Terrain.hills(size=256), biomes=woods, plants=True), tick_rate=tick_rate
    )


def sheets(samples, tick_rate):
    world, rng = over(teem.Terrain.flat(size=200), tick_rate=tick_rate), np.random.default_rng(1)
    for _ in range(120):
        at = *rng.uniform(-90, 90, 2), 3
        world.add_solid(
            teem.Box((0, *rng.uniform(3, 14, 2)), at=at, rotation=(0, rng.normal(0, 15), rng.uniform(0, 360)))
        )
    return world


def level(name):
    def build(samples, tick_rate):
        mesh = teem.Mesh.from_file(samples / "level" / name, scale=LEVELS[name])
        return teem.World(teem.Habitat(solids=[mesh]), tick_rate=tick_rate)

    return pytest.param(build, id=name)


@pytest.mark.filterwarnings("ignore:.*material file")
@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("species", ["starling", "bat"])
@pytest.mark.parametrize("build", [forest, sheets, *map(level, LEVELS)])
def test_nobody_crosses_or_sticks(samples, build, species, tick_rate):
    world = build(samples, tick_rate)
    group = world.add(species, count=ANIMALS, spawn={"together": False, "cluster": 20}, behaviors=LOW)
    ground = [terrain_triangles(world.habitat.terrain)] if world.habitat.terrain else []
    checker, radii = Checker(np.concatenate([world.habitat.triangles(), *ground])), body_radii(group)
    path, crossings = [group.positions], 0
    for _ in range(TICKS):
        world.step(1 / tick_rate)
        path.append(group.positions)
        crossings += (checker.distances(*path[-2:], radii.max()) < radii - TOLERANCE_M).sum()
    stay = longest_stay_s(np.array(path[:: tick_rate // 10]), group.species.body.length, 0.1)
    share = group.contacts / (ANIMALS * TICKS)
    print(
        f"{ANIMALS * TICKS:,} moves, {crossings} crossings; contacts {share:.3%}; longest stay {stay:.1f} s"
    )
    assert crossings == 0
    assert stay < 5
    assert share < 0.001 or build not in (forest, sheets)


@pytest.mark.filterwarnings("ignore:.*material file")
@pytest.mark.parametrize("species", CROWDS)
@pytest.mark.parametrize("build", [forest, sheets, *map(level, LEVELS)])
def test_no_crowd_crosses_at_any_rate(samples, build, species, record_property):
    """`TEEM_SOAK_MOVES` is shared among the cases. Each crowd is frightened, and slowed by a budget."""
    world = build(samples, 60)
    low = {"behaviors": LOW} if species in ("starling", "bat") else {}
    spawn = {"together": False, "cluster": 20, "biomes": ["meadow", "forest"]}
    group = world.add(species, count=CROWD, spawn=spawn, **low)
    checker, radii, before = fixed_solids(world), hull_radii(group), group.positions
    moves, rng = 0, np.random.default_rng(1)
    wanted = int(os.environ.get("TEEM_SOAK_MOVES", 50_000_000)) / (len(CROWDS) * (2 + len(LEVELS)))
    while moves < wanted:
        if world.tick % 60 == 0:
            world.startle(rng.choice(before), 15)
            is_slowed = world.tick % 600 >= 480
            world.observer = before[0] + (300, 0, 0) if is_slowed else None
            world.budget = CROWD // (3 if len(group.state_names) > 1 else 12)
        world.step(1 / 60)
        after = group.positions
        rows = np.flatnonzero((after != before).any(axis=1))
        gaps = checker.distances(before[rows], after[rows], radii.max())
        crossers = rows[gaps < radii[rows] - TOLERANCE_M]
        assert not len(crossers), f"at tick {world.tick}, from {before[crossers]} to {after[crossers]}"
        before, moves = after, moves + len(rows)
    record_property("moves", moves)
