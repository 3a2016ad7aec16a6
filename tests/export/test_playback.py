"""A bake, played back in place of its world."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image
from support.bakes import comings_and_goings, edited, ferry
from support.flocks import only

import teem
from teem.readers.rig import read_rig
from teem.render import Renderer
from teem.viewer.session import Session

OBJ = """mtllib dart.mtl
v 0 0 1\nv 1 0 -1\nv -1 0 -1\nv 0 1 -1\nvt 0.25 0.5
usemtl Wing\nf 1/1 2/1 3/1
usemtl Fin\nf 1/1 4/1 3/1
"""


def pigeons():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=200), solids=teem.Box((2, 2, 19))), seed=4)
    world.add("pigeon", count=12, at=(0, 0, 21), radius=1.5)
    world.run(0.5)
    return world


def picture(world, camera):
    with Renderer(world, (160, 90), quality="low", camera=camera) as renderer:
        return renderer.draw()


@pytest.mark.parametrize("species", ["starling", "sardine", "monarch"])
def test_between_frames_it_stays_close_to_the_run_even_where_wings_outrun_the_frames(tmp_path, species):
    worlds = [teem.World(seed=1) for _ in range(2)]
    for world in worlds:
        world.add(species, count=40, at=(0, 0, 30))
        world.run(1)
    teem.bake(worlds[0], tmp_path / "run.npz", seconds=2, fps=12)
    playback, phase_errors = teem.play(tmp_path / "run.npz"), []
    for _ in range(100):
        live, played = (each.groups[species].poses() for each in (worlds[1], playback))
        assert np.abs(live.position - played.position).max() < 0.05
        assert np.abs((live.orientation * played.orientation).sum(axis=1)).min() > 0.95
        phase_errors.append(np.abs((live.phase - played.phase + 0.5) % 1 - 0.5))
        for each in (worlds[1], playback):
            each.run(1 / 60)
    assert np.quantile(phase_errors, 0.9) < 0.03
    assert playback.time == worlds[1].time


def test_it_draws_the_same_picture_as_its_world(tmp_path):
    world = pigeons()
    world.camera = teem.Camera(position=(3, -6, 23), target=(2, 0, 19))
    teem.bake(world, tmp_path / "run.npz", seconds=0.2)
    playback = teem.play(tmp_path / "run.npz")
    playback.seek(5 / 30)
    assert np.array_equal(picture(playback, None), picture(world, None))


def test_a_model_and_a_sprite_outlive_their_files(tmp_path):
    (tmp_path / "dart.obj").write_text(OBJ)
    (tmp_path / "dart.mtl").write_text("newmtl Wing\nKd 1 0 0\nnewmtl Fin\nKd 0 0 1\n")
    Image.new("RGBA", (12, 6), "lime").save(tmp_path / "fish.png")
    deep, flat = teem.World(), teem.World(dimensions=2)
    deep.add("gull", positions=[[0, 0, 9]], model=tmp_path / "dart.obj")
    flat.add("koi", positions=[[0, 0, 0]], sprite=tmp_path / "fish.png")
    cameras = [teem.Camera(position=(0, -y, z), target=(0, 0, z - 2)) for y, z in ((1, 11), (0, 2))]
    before = [picture(world, camera) for world, camera in zip((deep, flat), cameras, strict=True)]
    for name, world in (("deep", deep), ("flat", flat)):
        teem.bake(world, tmp_path / f"{name}.npz", seconds=0)
    for name in ("dart.obj", "fish.png"):
        (tmp_path / name).unlink()
    for name, camera, expected in zip(("deep", "flat"), cameras, before, strict=True):
        assert np.array_equal(picture(teem.play(tmp_path / f"{name}.npz"), camera), expected)
    baked = np.load(tmp_path / "deep.npz")
    assert str(baked["bodies/0/source_file"]) == "dart.obj"
    names = baked["bodies/0/material_names"][baked["bodies/0/0/material"]]
    assert set(names[baked["bodies/0/0/colors"][:, 0] > 0.5]) == {"Wing"} and set(names) == {"Wing", "Fin"}
    assert np.allclose(baked["bodies/0/0/source_uvs"], (0.25, 0.5))


def test_animals_come_and_go_and_events_are_told_again(tmp_path):
    world, each_frame = comings_and_goings()
    teem.bake(world, tmp_path / "run.npz", seconds=1, fps=10, each_frame=each_frame)
    playback, counts, removed = teem.play(tmp_path / "run.npz"), [], []
    for _ in range(30):
        playback.step(0.04)
        counts.append(sum(map(len, playback.groups.values())))
        removed += playback.events.id[playback.events.kind == "removed"].tolist()
    assert counts == [5] * 7 + [3] * 5 + [6] * 18
    assert removed == [0, 2]
    with pytest.raises(teem.TeemError, match="only plays back"):
        playback.groups["monarch"].set(scale=2)


def test_nobody_is_drawn_sliding_across_a_wrapped_box(tmp_path):
    world = teem.World(bounds=teem.Bounds(min=(-5, -5, -5), max=(5, 5, 5), edge="wrap"))
    world.add(only(), name="one", positions=[[4.2, 0, 0]], velocities=[[10, 0, 0]])
    teem.bake(world, tmp_path / "run.npz", seconds=0.3, fps=10)
    playback = teem.play(tmp_path / "run.npz")
    for _ in range(12):
        playback.run(1 / 60)
        assert abs(playback.groups["one"].positions[0, 0]) > 3.5


def test_a_loop_goes_round_and_any_other_bake_holds_its_last_frame(tmp_path):
    teem.bake(pigeons(), tmp_path / "run.npz", seconds=1, fps=10)
    frames = np.load(tmp_path / "run.npz")["position"].reshape(10, 12, 3)

    def at(seconds):
        playback = teem.play(tmp_path / "run.npz")
        playback.seek(seconds)
        return playback.groups["pigeon"].positions

    assert np.array_equal(at(7.25), frames[-1])
    edited(tmp_path / "run.npz", loop=True)
    assert np.allclose(at(7.2), frames[2]) and np.allclose(at(2.95), (frames[-1] + frames[0]) / 2)
    for seconds, fps, count, is_loop in ((None, 24.4, 24, True), (2, 5, 10, True), (1.5, 10, 15, False)):
        teem.bake(tmp_path / "run.npz", tmp_path / "other.npz", seconds=seconds, fps=fps, habitat=False)
        other = np.load(tmp_path / "other.npz")
        assert (len(other["time"]), other["loop"]) == (count, is_loop)
    assert np.array_equal(other["position"][-12:], frames[4])


def test_memory_does_not_grow_with_the_length(tmp_path):
    def peak(seconds):
        world = teem.World(tick_rate=10)
        world.add(only(), count=2000)
        tracemalloc.start()
        teem.bake(world, tmp_path / "run.npz", seconds=seconds, fps=10)
        teem.bake(tmp_path / "run.npz", tmp_path / "copy.npz")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(0.2)
    assert peak(20) < peak(2) + 2e6  # where the rows are 35 MB more


def test_the_viewer_plays_it_over_and_over(tmp_path):
    teem.bake(pigeons(), tmp_path / "run.npz", seconds=0.5)
    session = Session(tmp_path / "run.npz", None, None)
    session.load()
    while session.task:
        session.poll()
    times = []
    for _ in range(7):
        session.advance(0.11)
        times.append(session.world.elapsed)
    assert np.allclose(times, [0.11, 0.22, 0.33, 0.44, 0, 0.11, 0.22])
    with pytest.raises(teem.TeemError, match="no settings to save"):
        session.save()


def test_one_that_was_saved_again_compressed_plays_and_a_damaged_one_is_named(tmp_path):
    file = tmp_path / "run.npz"
    teem.bake(pigeons(), file, seconds=0.2, habitat=False)
    whole, arrays = file.read_bytes(), dict(np.load(file))
    np.savez_compressed(file, **arrays)
    assert np.array_equal(teem.play(file).groups["pigeon"].positions, arrays["position"][:12])
    for fault, changes in (
        ("upgrade teem", {"version": 3}),
        ("not a teem bake", {"format": "other"}),
        ("damaged", {"clip": arrays["clip"] + 99}),
        ("damaged", {"position": arrays["position"] * np.nan}),
        ("damaged", {"frame_start": arrays["frame_start"] * 2}),
        ("damaged", {"bodies/0/2/triangles": arrays["bodies/0/2/triangles"] + 99}),
    ):
        np.savez(file, **arrays | changes)
        with pytest.raises(teem.TeemError, match=f"run.npz: .*{fault}"):
            teem.play(file)
    file.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(teem.TeemError, match="damaged"):
        teem.play(file)


def test_a_scene_is_baked_by_its_path_and_a_closed_playback_says_so(tmp_path):
    (tmp_path / "few.toml").write_text('[[group]]\nspecies = "starling"\ncount = 5', encoding="utf-8")
    teem.bake(tmp_path / "few.toml", tmp_path / "run.npz", seconds=1, fps=5)
    playback = teem.play(tmp_path / "run.npz")
    assert (
        playback.groups["starling"].positions == teem.load(tmp_path / "few.toml").groups["starling"].positions
    ).all()
    playback.close()
    playback.seek(0.6)
    with pytest.raises(teem.TeemError, match="has been closed"):
        playback.groups["starling"].poses()


def test_solids_move_come_and_go_in_playback_and_in_what_is_converted(tmp_path):
    world, each_frame = ferry()
    teem.bake(world, tmp_path / "shot.npz", seconds=0.7, fps=30, each_frame=each_frame)
    teem.bake(tmp_path / "shot.npz", tmp_path / "copy.npz", fps=60)
    for name in ("shot.npz", "copy.npz"):
        playback = teem.play(tmp_path / name)
        for frame in (19, 3, 6.5, 8, 11.5, 12, 0):
            playback.seek(frame / 30)
            assert set(playback.solids) == {"rock", "plank"} | ({"ball"} if 8 <= frame < 12 else set())
            way = max(frame - 5, 0)
            wanted = teem.Box((6, 0.6, 0.6), at=(way, 0, 9), rotation=30 * way).triangles()
            assert playback.solids["plank"].shape.triangles() == pytest.approx(wanted, abs=1e-6)
    with Renderer(
        playback, (32, 32), camera=teem.Camera(position=(14, 0, 12), target=(14, 0, 9))
    ) as renderer:
        pixels = [renderer.draw()[16, 16].astype(int)]
        playback.run(19 / 30)
        pixels.append(renderer.draw()[16, 16].astype(int))
    assert [blue - red > 100 for red, _, blue in pixels] == [False, True]


def test_a_glb_carries_the_motion_of_solids(tmp_path):
    world, each_frame = ferry()
    teem.bake(world, tmp_path / "shot.glb", seconds=0.7, fps=30, each_frame=each_frame, habitat=True)
    rig = read_rig(tmp_path / "shot.glb")
    colors = np.repeat(
        [part.material.color[:3] for part in rig.parts], [len(p.positions) for p in rig.parts], 0
    )
    for frame in (3, 7, 10, 19):
        places = rig.positions("flock", np.array([frame / 30]), None)[0][:, [0, 2, 1]] * (1, -1, 1)
        plank, ball = (places[np.abs(colors - color).max(axis=1) < 0.01] for color in ((0, 0, 1), (1, 0, 0)))
        way = max(frame - 5, 0)
        wanted = teem.Box((6, 0.6, 0.6), at=(way, 0, 9), rotation=30 * way).triangles().reshape(-1, 3)
        assert np.linalg.norm(plank[:, None] - wanted, axis=2).min(axis=1).max() < 1e-3
        assert np.ptp(ball[:, 2]) == pytest.approx(2 * (frame == 10), abs=0.05)
