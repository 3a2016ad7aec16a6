"""Whole flocks of the presets: hard starts, long runs, and the ground."""

import numpy as np
import pytest
from support.collision_checker import Checker, count_violations, terrain_triangles
from support.flocks import (
    SEEDS,
    largest_flock_share,
    nearest_distances,
    only,
    over,
    polarization,
    speeds,
    track,
)

import teem


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("species", ["starling", "bat"])
def test_500_at_one_point_with_no_velocity_spread_out(species, dimensions):
    world = teem.World(dimensions=dimensions)
    on_target = {"seek": {"target": (0, 0, 0), "weight": 1}}
    flock = world.add(species, positions=np.zeros((500, 3)), velocities=(0, 0, 0), behaviors=on_target)
    world.run(12)
    assert np.isfinite(flock.orientations).all() and np.isfinite(flock.velocities).all()
    assert np.median(nearest_distances(flock.positions)) > flock.species.body.span


@pytest.mark.parametrize("tick_rate", [10, 60])
def test_a_perfect_lattice_does_not_jitter(tick_rate):
    world = teem.World(tick_rate=tick_rate)
    lattice = np.indices((8, 8, 4)).reshape(3, -1).T * 1.2
    flock = world.add("starling", positions=lattice, velocities=(10.6, 0, 0), behaviors={"wander": False})
    world.run(10)
    accelerations = np.diff(track(world, flock, 5, "velocities"), axis=0)
    reversals = (accelerations[1:] * accelerations[:-1]).sum(axis=2) < 0
    assert reversals.mean() < 0.05


@pytest.mark.parametrize(("species", "seed"), [("starling", 1), ("starling", 2), ("bat", 3)])
def test_a_flock_left_alone_for_10_minutes_keeps_its_spacing_and_its_stragglers(species, seed):
    world = over(teem.Terrain.hills(size=1000, seed=seed), seed=seed, tick_rate=30)
    flock = world.add(species, count=300)
    for _ in range(10):
        world.run(60)
        assert 0.68 < np.median(nearest_distances(flock.positions)) < 1.51
        assert largest_flock_share(flock.positions, link=10) == 1
    assert polarization(flock.velocities) > 0.8


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("species", ["starling", "bat"])
def test_halves_200_m_apart_join_only_with_flock_attraction(species, seed):
    for is_on in (True, False):
        world = over(teem.Terrain.flat(size=8000), seed=seed, tick_rate=30)
        flock = world.add(
            species, count=250, at=(-100, 0), velocities=(-7, 0, 0), behaviors={"flock_attraction": is_on}
        )
        flock.add(count=250, at=(100, 0), velocities=(7, 0, 0))
        assert np.bincount(flock.flock_labels).tolist() == [250, 250]
        world.run(60)
        share = largest_flock_share(flock.positions)
        assert share > 0.98 if is_on else share <= 0.5


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_body_enters_jagged_ground_even_when_driven_at_it(seed, tick_rate):
    terrain = teem.Terrain(np.random.default_rng(seed).uniform(0, 25, (40, 40)), size=120)
    world = over(terrain, seed=seed, tick_rate=tick_rate)
    divers = world.add(only({"speed": 18}, seek={"target": (0, 0, -500), "weight": 20}, wander=3), count=200)
    assert count_violations(world, divers, Checker(terrain_triangles(terrain)), 15 * tick_rate) == 0
    assert divers.contacts > 1000
    assert (divers.positions[:, 2] > terrain.height(divers.positions)).all()


@pytest.mark.parametrize("height", [40, 400])
@pytest.mark.parametrize("species", ["starling", "bat"])
def test_a_cliff_ahead_is_climbed_or_turned_from_in_good_time(species, height):
    heights = np.zeros((201, 201))
    heights[:, 110:] = height
    world = over(teem.Terrain(heights, size=1000), seed=1)
    flock = world.add(species, count=200, at=(-60, 0), velocities=(10, 0, 0))
    world.run(40)
    assert flock.contacts == 0
    assert speeds(flock.velocities).mean() > 0.78 * flock.species.flight.speed
