"""Bakes, read back with NumPy and the csv module."""

import csv

import numpy as np
import pytest
from flocking import only

import teem


def two_groups():
    world = teem.World(seed=2)
    world.add("starling", count=5, at=(1e6, 0, 50))
    world.add("bat", count=3, name='=cmd|"a,b"')
    return world


def test_an_npz_holds_the_run_frame_by_frame(tmp_path):
    teem.bake(two_groups(), tmp_path / "run.npz", seconds=1, fps=30)
    baked, world = np.load(tmp_path / "run.npz", allow_pickle=False), two_groups()
    assert baked["version"] == 1
    assert baked["group_names"].tolist() == list(world.groups)
    assert np.allclose(baked["time"], np.arange(30) / 30)
    assert baked["frame_start"].tolist() == list(range(0, 241, 8))
    for frame in baked["position"].reshape(30, 8, 3):
        assert np.array_equal(frame, np.concatenate([group.positions for group in world.groups.values()]))
        world.run(1 / 30)


def test_frames_between_ticks_are_evenly_spaced(tmp_path):
    world = teem.World()
    world.add(only(), positions=[[0, 0, 0]], velocities=[[10, 0, 0]])
    teem.bake(world, tmp_path / "run.npz", seconds=2, fps=24)
    assert np.allclose(np.load(tmp_path / "run.npz")["position"][:, 0], np.arange(48) * 10 / 24, atol=1e-4)


def test_a_turn_through_360_degrees_has_no_flip_between_keys(tmp_path):
    teem.behavior(lambda animals: teem.Steer(turn=90), name="wheel")
    world = teem.World()
    world.add(only(wheel=1), count=1)
    teem.bake(world, tmp_path / "run.npz", seconds=10, fps=24)
    keys = np.load(tmp_path / "run.npz")["orientation"]
    assert (keys[1:] * keys[:-1]).sum(axis=1).min() > 0.95


def test_a_csv_matches_the_npz_and_keeps_names_as_text(tmp_path):
    for name in ("run.npz", "run.csv"):
        teem.bake(two_groups(), tmp_path / name, seconds=0.5, fps=10)
    baked = np.load(tmp_path / "run.npz")
    with (tmp_path / "run.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["id"]) for row in rows] == baked["id"].tolist()
    assert np.allclose([[float(row[axis]) for axis in "xyz"] for row in rows], baked["position"], 0, 1e-4)
    assert {row["group"] for row in rows} == {"starling", '\'=cmd|"a,b"'}


def test_a_bake_that_fails_leaves_the_old_file(tmp_path):
    teem.behavior(lambda animals: (0, 0, np.nan if animals.tick > 20 else 0), name="late_fault")
    world = teem.World()
    world.add(only(late_fault=1), count=2)
    (tmp_path / "run.npz").write_text("old")
    with pytest.raises(teem.TeemError, match="late_fault"):
        teem.bake(world, tmp_path / "run.npz")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"run.npz": "old"}
