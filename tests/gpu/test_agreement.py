"""A GPU against the CPU."""

import io

import numpy as np
import pytest
from scipy.spatial import cKDTree
from support.collision_checker import Checker, count_violations
from worlds import WORLDS, over_hills

import teem


def saved(world):
    world.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def assert_alike(world, other):
    """A few of many animals may fall on the other side of a threshold."""
    for group, twin in zip(world.groups.values(), other.groups.values(), strict=True):
        assert np.array_equal(group.ids, twin.ids) and np.array_equal(group.is_awake, twin.is_awake)
        for name, within in (("positions", 1e-4), ("velocities", 1e-3), ("orientations", 1e-3)):
            errors = np.abs(getattr(group, name) - getattr(twin, name)).max(axis=1)
            assert np.count_nonzero(~(errors <= within)) <= len(group) // 1000, (
                name,
                world.tick,
                errors.max(),
            )
        for name, values in group.memory.items():
            assert np.isclose(values, twin.memory[name], rtol=1e-3, atol=1e-3).mean() >= 0.999, name


@pytest.mark.parametrize("story", WORLDS)
def test_each_tick_agrees_to_rounding(story, count):
    """The CPU starts each tick from the GPU's state, so rounding has no time to grow."""
    for world in story(count, "cuda"):
        twin = teem.restore(saved(world), device="cpu")
        before = next(iter(world.groups.values())).positions
        for each in (world, twin):
            each.run(1 / each.tick_rate)
        assert (next(iter(world.groups.values())).positions != before).any()
        assert_alike(world, twin)
    assert (world.device, twin.device) == ("cuda:0", "cpu")


def test_a_run_that_nobody_looks_at_agrees(count):
    """Looking brings the host's arrays up to date, which could hide a stale one."""
    worlds = [over_hills(min(count, 1000), device) for device in ("cuda", "cpu")]
    for world in worlds:
        world.run(1.25)
    errors = np.abs(np.subtract(*(world.groups["starling"].positions for world in worlds))).max(axis=1)
    assert np.median(errors) < 1e-4
    forces = [world.groups["starling"].forces()["cohesion"] for world in worlds]
    assert np.median(np.abs(np.subtract(*forces))) < 1e-3 < np.abs(forces[0]).max()


def statistics(device, count, seed):
    """Means over the last third of a minute: speed, spacing, local order, and height above the ground."""
    world = over_hills(count, device, seed, tick_rate=30)
    flock, samples = world.groups["starling"], []
    world.run(40)
    for _ in range(20):
        world.run(1)
        places, speeds = flock.positions, np.linalg.norm(flock.velocities, axis=1)
        distances, rows = cKDTree(places).query(places, 8)
        order = np.linalg.norm((flock.velocities / speeds[:, None])[rows].mean(axis=1), axis=1)
        heights = places[:, 2] - world.habitat.terrain.height(places[:, :2])
        samples.append([speeds.mean(), np.median(distances[:, 1]), order.mean(), heights.mean()])
    assert flock.contacts == 0
    return np.mean(samples, axis=0)


def test_a_minute_agrees_in_its_statistics(compiled, count):
    gpu, cpu = (
        np.mean([statistics(device, count // 3, seed) for seed in (1, 2)], axis=0)
        for device in ("cuda", "cpu")
    )
    assert (np.abs(gpu / cpu - 1) < [0.02, 0.1, 0.01, 0.3]).all(), (gpu, cpu)


def test_nobody_crosses_a_wall(compiled, count):
    world = teem.World(seed=1, device="cuda")
    for at, size in (((12, 0, 50), (0.1, 60, 60)), ((-12, 0, 50), (0.1, 60, 60))):
        world.add_solid(teem.Box(size, at=at))
    blind = {"avoid_solids": 0}
    flock = world.add(
        "starling", count=count // 4, at=(0, 0, 50), radius=10, velocities=(15, 0, 0), behaviors=blind
    )
    assert count_violations(world, flock, Checker(world.habitat.triangles()), 120) == 0
    assert flock.contacts > len(flock) / 2
