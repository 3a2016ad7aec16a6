"""Equal inputs give equal bits: for any threads, from any cache, and across a snapshot."""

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


def test_the_hash_is_the_same_for_any_threads_freshly_compiled_and_cached(tmp_path):
    code = """
from teem.engine.compile.compiler import on_compile
compiled = set()
with on_compile(lambda: compiled.add("compiled")):
    hashes = [hash_after(threads=threads) for threads in (1, 2, 3, 7)]
print(*compiled, *hashes)
"""
    environment = {
        "TEEM_CACHE_DIR": str(tmp_path),
        "NUMBA_NUM_THREADS": "7",
    }  # so other processes help compile
    assert in_new_process(code, **environment) == ["compiled", *[hash_after()] * 4]
    assert in_new_process(code, **environment) == [hash_after()] * 4


def test_nothing_is_compiled_after_prepare():
    code = """
from numba.core import event
world = busy_world()
world.prepare()
with event.install_recorder("numba:compiler_lock") as recorder:
    world.groups["bat"].set(behaviors={"flee": {"target": (0, 0)}, "follow_leader": 1})
    world.run(2)
    world.groups["starling"].flock_labels
print(len(recorder.buffer))
"""
    assert in_new_process(code) == ["0"]


@pytest.mark.parametrize("view", ["3D", "side"])
def test_nothing_that_a_game_first_does_is_compiled_after_prepare(view):
    code = f"""
from numba.core import event
is_flat = {view == "side"}
rows = ["." * 40] * 12 + ["#" * 40]
level = {{"tilemap": teem.TileMap(rows)}} if is_flat else {{"terrain": teem.Terrain.flat()}}
world = teem.World(teem.Habitat(**level), threads=1, **{{"view": "side"}} if is_flat else {{}})
at = lambda x, height: (x, height) if is_flat else (x, 0, height)
groups = [world.add(name, count=8, at=at(20, 6)) for name in ("pigeon", "starling", "monarch")]
world.prepare()
with event.install_recorder("numba:compiler_lock") as recorder:
    cart = world.add_solid((teem.Circle if is_flat else teem.Box)(1, at=at(9, 3)))
    perch = world.add_perch(at(20, 3))
    world.add_threat(at(20, 5), 5)
    world.wind, world.observer = teem.Wind(speed=3), at(20, 2)
    world.add_trigger(at(20, 2), 5, mode="cluster")
    world.add("pigeon", name="more", count=2, seated=True)
    world.schedule(1, "land", group=groups[0], at=at(20, 3))
    world.startle(at(20, 5), 30)
    for frame in range(200):
        cart.move(at(9 + frame / 50, 3), rotation=frame / 9), perch.move(at(20 + frame / 50, 3))
        world.step(0.05)
    cart.remove()
    world.step(0.05)
print(sorted({{str(event.data) for _, event in recorder.buffer}}))
"""
    assert in_new_process(code) == ["[]"]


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
