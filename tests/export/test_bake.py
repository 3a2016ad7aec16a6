"""Bakes, read back with NumPy and the csv module."""

import csv

import numpy as np
import pytest
from support.bakes import AWKWARD_NAME, comings_and_goings
from support.flocks import only

import teem
from teem.bodies import pose_table


def two_groups():
    world = teem.World(seed=2)
    world.add("starling", count=5, at=(1e6, 0, 50))
    world.add("bat", count=3, name='=cmd|"a,b"')
    return world


def test_an_npz_holds_the_run_frame_by_frame(tmp_path):
    teem.bake(two_groups(), tmp_path / "run.npz", seconds=1, fps=30)
    baked, world = np.load(tmp_path / "run.npz", allow_pickle=False), two_groups()
    assert baked["version"] == 2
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


def test_events_and_animals_that_come_and_go_are_recorded(tmp_path):
    for name in ("run.npz", "run.csv"):
        world, each_frame = comings_and_goings()
        teem.bake(world, tmp_path / name, seconds=1, fps=10, each_frame=each_frame)
    baked = np.load(tmp_path / "run.npz")
    assert np.diff(baked["frame_start"]).tolist() == [5, 5, 5, 3, 3, 6, 6, 6, 6, 6]
    kinds = baked["event_kind_names"][baked["event_kind"]]
    assert baked["event_id"][kinds == "removed"].tolist() == [0, 2]
    assert np.allclose(baked["event_time"][kinds == "removed"], 0.3)
    assert np.allclose(baked["event_time"][kinds == "spawned"], [0] * 5 + [0.5] * 3)
    with (tmp_path / "run.events.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["kind"] for row in rows] == kinds.tolist()
    assert {row["group"] for row in rows} == {f"'{AWKWARD_NAME}", "monarch"}


def test_an_npz_holds_the_bodies_that_the_renderer_draws(tmp_path):
    world = teem.World()
    group = world.add({"monarch": 1, "morpho": 1}, count=8)
    teem.bake(world, tmp_path / "run.npz", seconds=0)
    baked = dict(np.load(tmp_path / "run.npz", allow_pickle=False))
    for kind, body in enumerate(group.bodies.values()):
        table, folder = pose_table(body), f"bodies/{baked['body_of_kind'][0, kind]}"
        climb = baked["body_clip"][0, kind, group.clip_names.index("climb")]
        assert np.array_equal(baked[f"{folder}/1/positions"][climb, 8], table.pose("climb", 0.25, 1))
        assert np.array_equal(baked[f"{folder}/coat_colors"], table.coat.colors)


def test_a_bake_converts_to_the_same_bytes_and_to_other_rates(tmp_path):
    world, each_frame = comings_and_goings()
    teem.bake(world, tmp_path / "a.npz", seconds=1, fps=24, each_frame=each_frame)
    teem.bake(tmp_path / "a.npz", tmp_path / "b.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    teem.bake(tmp_path / "a.npz", tmp_path / "b.npz", fps=48, seconds=0.25)
    slow, quick = (np.load(tmp_path / name)["position"] for name in ("a.npz", "b.npz"))
    assert len(quick) == 12 * 5 and np.allclose(quick[5:10], (slow[:5] + slow[5:10]) / 2)
    with pytest.raises(teem.TeemError, match="lasts 1 s"):
        teem.bake(tmp_path / "a.npz", tmp_path / "b.npz", seconds=2)


def test_a_color_can_change_during_a_bake_and_a_body_cannot(tmp_path):
    world = teem.World()
    birds, file = world.add("starling", count=2), tmp_path / "shot.npz"
    teem.bake(
        world, file, seconds=0, each_frame=lambda _: birds.set(body={"color": "#ff0000", "color_spread": 0})
    )
    assert np.load(file)["color"].tolist() == [[1, 0, 0]] * 2
    with pytest.raises(teem.TeemError, match="'starling' got another body"):
        teem.bake(world, file, seconds=0, each_frame=lambda _: birds.set(body={"look": "gull"}))
