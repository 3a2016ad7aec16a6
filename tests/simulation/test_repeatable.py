"""Equal inputs give equal bits: for any threads, and across a snapshot."""

import io
import multiprocessing
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.flocks import over

import teem

PRIME = 2003


def busy_world(seed=1, threads=None):
    world = over(teem.Terrain.hills(size=500, seed=2), seed=seed, threads=threads)
    world.add("starling", count=PRIME, at=(0, 0), radius=60)
    world.add("bat", count=211, at=(50, 0))
    return world


def hash_after(seconds=2.5, **settings):
    world = busy_world(**settings)
    world.run(seconds)
    return world.state_hash()


def in_new_process(code, **environment):
    paths = os.pathsep.join(sys.path)
    done = subprocess.run(
        [sys.executable, "-c", f"from simulation.test_repeatable import *\n{code}"],
        env=os.environ | {"PYTHONPATH": paths} | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_hash_is_the_same_for_any_threads_and_no_compiler_is_loaded():
    code = 'print(*[hash_after(threads=threads) for threads in (1, 2, 3, 7)], "numba" in sys.modules)'
    expected = [hash_after()] * 4
    assert in_new_process(code, NUMBA_NUM_THREADS="7") == [*expected, "False"]


def test_the_seed_matters():
    assert hash_after(0.1, seed=1) != hash_after(0.1, seed=2)


def test_two_worlds_run_in_two_threads():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(hash_after, [1, 1])) == [hash_after(1)] * 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_runs_after_its_parent_has():
    expected = hash_after(0.5)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(hash_after, [0.5]).get(60)
        # The worker inherits any handler of SIGTERM that an earlier test left, so it is asked to end instead.
        pool.close()
        pool.join()
    assert found == expected


def test_a_snapshot_goes_on_bit_for_bit_in_another_process(tmp_path):
    world = busy_world()
    world.run(0.7)
    world.groups["bat"].remove(world.groups["bat"].ids[:9])
    world.step(0.011)
    world.save(tmp_path / "game.teem")
    code = f"""
world = teem.restore({str(tmp_path / "game.teem")!r}, threads=1)
print(world.state_hash())
for _ in range(200):
    world.step(0.013)
print(world.state_hash())
"""
    expected = [world.state_hash()]
    for _ in range(200):
        world.step(0.013)
    assert in_new_process(code) == [*expected, world.state_hash()]


def test_a_snapshot_without_its_habitat_needs_that_same_one():
    world, file = busy_world(), io.BytesIO()
    world.save(file, habitat=False)
    assert teem.restore(file, habitat=world.habitat).state_hash() == world.state_hash()
    for wrong in (None, teem.Habitat(terrain=teem.Terrain.flat())):
        with pytest.raises(teem.TeemError, match="without its habitat"):
            teem.restore(file, habitat=wrong)


def test_a_restored_landscape_with_lakes_keeps_its_own_biomes():
    terrain = teem.Terrain.landscape(size=(3000, 240), seed=1, feature_size=250, sea=0.6, lakes=1)
    world, file = teem.World(teem.Habitat(terrain, plants=False)), io.BytesIO()
    world.save(file)
    points = np.random.default_rng(0).uniform(-1, 1, (5000, 2)) * (1500, 120)
    assert np.array_equal(teem.restore(file).habitat.biome(points), world.habitat.biome(points))


def test_a_damaged_snapshot_is_named(tmp_path):
    path = tmp_path / "game.teem"
    busy_world().save(path)
    whole = path.read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 0xFF
    for data in (b"", whole[: len(whole) // 2], bytes(flipped), b"hello"):
        path.write_bytes(data)
        with pytest.raises(teem.TeemError, match=r"game\.teem.*damaged"):
            teem.restore(path)


def test_a_snapshot_from_a_later_format_says_to_upgrade():
    saved, later = io.BytesIO(), io.BytesIO()
    teem.World().save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(later, "w") as new:
        new.writestr("world.json", old.read("world.json").replace(b'"version": 2', b'"version": 99'))
    with pytest.raises(teem.TeemError, match="upgrade teem"):
        teem.restore(later)


def test_a_snapshot_is_plain_arrays(tmp_path):
    world = busy_world()
    world.save(tmp_path / "game.teem")
    with np.load(tmp_path / "game.teem", allow_pickle=False) as stored:
        assert np.array_equal(stored["groups/0/position"], world.groups["starling"].positions)
