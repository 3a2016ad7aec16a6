"""Each export, opened by the real program. Its pictures are left in out/engines, to be looked at."""

import functools
import shutil
from pathlib import Path

import numpy as np
import pytest
from engines import programs
from support import glowing
from support.bakes import FPS, assert_same_animals, edited, ferry, shown, showpiece
from support.flocks import only
from support.portraits import (
    HUES,
    PIXELS,
    PORTRAIT_FRAMES,
    assert_likenesses,
    keep,
    misfit,
    portrait,
    seen_in,
)

import teem

JUDGES = {
    "godot-forward": (".godot", functools.partial(programs.godot, renderer="forward_plus")),
    "godot-compatibility": (".godot", functools.partial(programs.godot, renderer="gl_compatibility")),
    "godot-glb": (".glb", functools.partial(programs.godot, renderer="gl_compatibility")),
    "three": (".three", programs.three),
    "three-glb": (".glb", programs.three),
    "blender-glb": (".glb", programs.blender),
    "blender-usd": (".usdc", programs.blender),
    "blender-addon": (".npz", programs.saved_by_addon),
}
PACKAGES = ["godot-compatibility", "three"]


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    return showpiece(tmp_path_factory.mktemp("shot") / "shot.npz")


def opened(judge, bake, folder, moments, far=20.0, **options):
    suffix, program = JUDGES[judge]
    teem.bake(bake, folder / f"flock{suffix}", **options)
    return program(folder / f"flock{suffix}", moments, far)


@pytest.mark.parametrize("judge", JUDGES)
def test_it_shows_what_was_baked(judge, shot, tmp_path):
    baked, is_usd = dict(np.load(shot)), judge.endswith("usd")
    frames = np.arange(0, len(baked["time"]) - 0.9, 0.5)
    sittings = [(frame // 1 if is_usd else frame, animal) for animal in HUES for frame in PORTRAIT_FRAMES]
    portraits = [portrait(baked, *each, tmp_path / f"{index}.png") for index, each in enumerate(sittings)]
    moments = [{"time": frame / FPS} for frame in frames] + [moment for moment, _ in portraits]
    found, events = opened(judge, shot, tmp_path, moments)
    keep(judge, [moment["picture"] for moment, _ in portraits], len(PORTRAIT_FRAMES))

    # Blender gives no ids for instances. The ordinary suite reads those with USD's own library.
    for frame, animals in zip(() if is_usd else frames, found, strict=False):
        assert_same_animals(animals, shown(baked, frame))
    slack = 12 if is_usd else 5  # USD has 16 poses to a beat, and nothing between them
    assert_likenesses(sittings, portraits, slack)
    if judge in PACKAGES:
        assert [each[1:] for each in events if each[0] == "removed"] == [
            ["others", each] for each in (4, 6, 8)
        ]


@pytest.mark.parametrize("judge", [*PACKAGES, "three-glb", "godot-glb", "blender-addon"])
def test_a_loop_runs_through_its_seam(judge, tmp_path):
    teem.behavior(lambda animals: teem.Steer(turn=90), name="round_in_four_seconds")
    world = teem.World()
    world.add(only(round_in_four_seconds=1), positions=[[0, 0, 9]])
    world.run(2)
    teem.bake(world, tmp_path / "loop.npz", seconds=4, fps=FPS)
    edited(tmp_path / "loop.npz", loop=True)
    baked, frames = dict(np.load(tmp_path / "loop.npz")), [118.5, 119, 119.25, 119.75, 120.5, 241]
    assert baked["orientation"][0] @ baked["orientation"][-1] < -0.9, "the seam turns the quaternion over"
    found, _ = opened(judge, tmp_path / "loop.npz", tmp_path, [{"time": frame / FPS} for frame in frames])
    for frame, animals in zip(frames, found, strict=True):
        assert_same_animals(animals, shown(baked, frame))


@pytest.mark.parametrize("judge", PACKAGES)
def test_a_package_draws_forty_thousand_over_several_pages(judge, tmp_path):
    world, lattice = teem.World(), np.mgrid[:200, :200, :1].reshape(3, -1).T * 1.5
    world.add(only(), positions=lattice, velocities=(10, 0, 0), body={"color": "red"})
    teem.bake(world, tmp_path / "many.npz", seconds=0.7, fps=FPS)
    baked = dict(np.load(tmp_path / "many.npz"))
    frames, last = (20, 0, 6), len(lattice) - 1
    portraits = [portrait(baked, frame, last, tmp_path / f"{frame}.png") for frame in frames]
    found, _ = opened(judge, tmp_path / "many.npz", tmp_path, [moment for moment, _ in portraits], far=1.5)
    keep(f"{judge}-many", [moment["picture"] for moment, _ in portraits], len(frames))
    for frame, animals, (moment, outline) in zip(frames, found, portraits, strict=True):
        places = np.array([animals[each][0] for each in range(len(lattice))])
        assert np.abs(places - baked["position"].reshape(-1, len(lattice), 3)[frame]).max() < 1e-3
        assert misfit(seen_in(moment["picture"])[0], outline, 25) < 0.05  # for so many, the body is coarse


@pytest.mark.parametrize("judge", [*PACKAGES, "blender-glb", "blender-usd", "blender-addon"])
def test_the_habitat_lines_up_with_the_animals(judge, tmp_path):
    tower = teem.Box((4, 4, 20), at=(5030, 20, 10), color="#0000ff")
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=12_000), solids=tower))
    world.add(only(), positions=[[5030, 12, 15]], velocities=[[10, 0, 0]], body={"color": "red"}, scale=3)
    moment = {"time": 0, "eye": [30, 6, 15.8], "target": [30, 12, 15], "picture": str(tmp_path / "view.png")}
    opened(judge, world, tmp_path, [moment], far=300.0, seconds=0.1, habitat=True, origin=(5000, 0, 0))
    keep(f"{judge}-habitat", [moment["picture"]], 1)
    seen, colors = seen_in(moment["picture"])
    middle = PIXELS // 2
    assert [colors[middle, middle].argmax(), colors[middle // 2, middle].argmax()] == [0, 2]
    assert seen[-5, 5] and not seen[5, 5] and colors[-5, 5].argmax() == 1


@pytest.mark.parametrize("judge", [*PACKAGES, "three-glb", "blender-glb", "blender-usd", "blender-addon"])
def test_solids_move_come_and_go(judge, tmp_path):
    world, each_frame = ferry()
    # Each looks down on a place at a frame, and expects blue, red or nothing there.
    views = [
        (2, (2, 0), 2),
        (2, (9.4, 2.1), None),
        (15, (2, 0), None),
        (15, (9, 1.73), 2),
        (15, (11, 1.73), None),
    ]
    views += [(frame, (0, -20), 0 if frame == 10 else None) for frame in (6, 10, 14)]
    moments = [
        {
            "time": frame / FPS,
            "eye": [x, y - 0.1, 19],
            "target": [x, y, 9],
            "picture": str(tmp_path / f"{index}.png"),
        }
        for index, (frame, (x, y), _) in enumerate(views)
    ]
    opened(judge, world, tmp_path, moments, seconds=0.7, fps=FPS, each_frame=each_frame, habitat=True)
    keep(f"{judge}-solids", [moment["picture"] for moment in moments], len(moments))
    middle, pictures = (PIXELS // 2,) * 2, [seen_in(moment["picture"]) for moment in moments]
    found = [colors[middle].argmax() if seen[middle] else None for seen, colors in pictures]
    assert found == [color for *_, color in views]


def test_godot_plays_copies_of_a_long_package_and_shows_it_in_its_editor(tmp_path):
    world = teem.World()
    world.add(only(), count=20_000, body={"shape": "bat"})
    teem.bake(world, tmp_path / "flock.godot", seconds=4.5, detail=3)
    assert len(list((tmp_path / "flock.godot").glob("*-frames*"))) > 3
    project_folder, package = programs.godot_project(tmp_path / "flock.godot")
    programs.run_godot(
        "--headless", "--path", project_folder, "--editor", "--quit-after", 30, f"{package}/demo.tscn"
    )
    script = Path(__file__).with_name("copies.gd")
    said = programs.run_godot("--headless", "--path", project_folder, "--script", script, "--", package)
    assert "finished 1 time, and 20000 agree" in said


def test_the_demos_run_as_they_come(tmp_path):
    world = teem.World(seed=1)
    world.add("pigeon", count=150, at=(0, 0, 30), radius=4)
    teem.bake(world, tmp_path / "shot.npz", seconds=2)
    for name in ("flock.three", "flock.godot"):
        teem.bake(tmp_path / "shot.npz", tmp_path / name)
    with programs.served(tmp_path / "flock.three") as page:
        programs.browse(tmp_path / "flock.three", [], 0, page=page, screenshot=str(tmp_path / "three.png"))
    project_folder, package = programs.godot_project(tmp_path / "flock.godot")
    film = (
        "--write-movie",
        tmp_path / "godot.png",
        "--quit-after",
        4,
        "--rendering-method",
        "gl_compatibility",
    )
    programs.run_godot("--path", project_folder, *film, f"{package}/demo.tscn")
    shutil.copy(max(tmp_path.glob("godot*.png")), tmp_path / "godot.png")
    keep("demos", [tmp_path / "three.png", tmp_path / "godot.png"], 2)
    for name in ("three.png", "godot.png"):
        middle = seen_in(tmp_path / name)[1][
            PIXELS // 2 - 20 : PIXELS // 2 + 20, PIXELS // 2 - 20 : PIXELS // 2 + 20
        ]
        assert np.ptp(middle, axis=1).max() > 25, "an animal stands out against the sky"


@pytest.mark.parametrize("judge", JUDGES)
def test_a_part_that_gives_light_shows_its_paint(judge, monkeypatch, tmp_path):
    glowing.make_bodies_glow(monkeypatch)
    world = teem.World()
    world.add(only(), positions=[[0, 0, 9]], velocities=[[10, 0, 0]], body=glowing.BODY)
    teem.bake(world, tmp_path / "glow.npz", seconds=0.1, fps=FPS)
    moment, _ = portrait(dict(np.load(tmp_path / "glow.npz")), 0, 0, tmp_path / "glow.png")
    # From below, since the sunlit side of the other half is as bright.
    moment["eye"][2] = 2 * moment["target"][2] - moment["eye"][2]
    opened(judge, tmp_path / "glow.npz", tmp_path, [moment])
    keep(f"{judge}-glow", [moment["picture"]], 1)
    seen, colors = seen_in(moment["picture"])
    assert 0.15 < glowing.share_in_paint(colors[seen]) < 0.85
