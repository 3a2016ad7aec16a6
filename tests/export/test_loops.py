import numpy as np
import pytest
from support.collision_checker import Checker
from typer.testing import CliRunner

import teem
from teem.cli.commands import app

FPS = 30


def looped(world, seconds, folder):
    teem.bake(world, folder / "loop.npz", seconds=seconds, fps=FPS, loop=True, habitat=False)
    with np.load(folder / "loop.npz") as bake:
        assert bake["loop"]
        names = ("id", "position", "orientation", "phase", "state", "size")
        tracks = {name: bake[name].reshape(seconds * FPS, -1, *bake[name].shape[1:]) for name in names}
    assert (tracks["id"] == tracks["id"][0]).all()
    return tracks


def assert_seamless(tracks):
    """The last step of each is the one back to the first frame."""
    after = {name: np.roll(values, -1, axis=0) for name, values in tracks.items()}
    moves = after["position"] - tracks["position"]
    steps = {
        "position": np.linalg.norm(moves, axis=2),
        "acceleration": np.linalg.norm(moves - np.roll(moves, 1, axis=0), axis=2),
        "heading": 1 - np.abs((after["orientation"] * tracks["orientation"]).sum(axis=2)),
        "beat": np.abs((after["phase"] - tracks["phase"] + 0.5) % 1 - 0.5),
    }
    for name, step in steps.items():
        assert step[-1].max() <= step[:-1].max(), name
    assert (steps["position"][-1] <= 1.02 * steps["position"][:-1].max(axis=0)).all()


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("species", ["starling", "monarch", "sardine"])
def test_a_loop_has_no_seam_and_its_animals_keep_their_pace(species, seed, tmp_path):
    water = teem.Water(level=10) if species == "sardine" else None
    world = teem.World(teem.Habitat(teem.Terrain.flat(), water=water), seed=seed, warmup=2, tick_rate=30)
    group = world.add(species, count=40, at=(0, 0))
    tracks = looped(world, 8, tmp_path)
    assert_seamless(tracks)
    assert tracks["id"].shape[1] == 40
    speeds = np.linalg.norm(np.diff(tracks["position"], axis=0), axis=2) * FPS
    assert 0.6 < speeds[speeds > 0].mean() / group.species.flight.speed < 1.25


@pytest.mark.parametrize("seed", [1, 2])
def test_a_loop_among_rafters_crosses_nothing(seed, tmp_path):
    world = teem.load("barn", seed=seed)
    bats = world.groups["bat"]
    bats.remove(bats.ids[80:])
    tracks = looped(world, 6, tmp_path)
    assert_seamless(tracks)
    starts = tracks["position"].reshape(-1, 3)
    ends = np.roll(tracks["position"], -1, axis=0).reshape(-1, 3)
    assert tracks["id"].shape[1] == 80
    assert Checker(world.habitat.triangles()).distances(starts, ends, 1.0).min() > 0.7 * bats.species.radius


def test_some_that_sit_make_a_sortie_at_times_of_their_own(tmp_path):
    world = teem.World(teem.Habitat(teem.Terrain.flat()), seed=1)
    world.add_perch([(2 * x, 0, 3) for x in range(30)])
    birds = world.add("pigeon", count=30, seated=True, routine={"rest": 1000})
    tracks = looped(world, 12, tmp_path)
    assert_seamless(tracks)
    is_resting = tracks["state"] == birds.state_names.index("rest")
    assert is_resting.any(axis=0).all() and 3 <= (~is_resting).any(axis=0).sum() <= 20
    assert len(set(np.nonzero(is_resting & ~np.roll(is_resting, -1, axis=0))[0] // 10)) > 2


def test_geese_get_the_time_that_they_need_and_a_shorter_loop_keeps_the_old_file(tmp_path):
    def geese():
        world = teem.World(teem.Habitat(teem.Terrain.flat()), tick_rate=30)
        world.add("goose", count=9, at=(0, 0))
        return world

    teem.bake(geese(), file := tmp_path / "geese.npz", fps=5, loop=True)
    before, baked = file.read_bytes(), dict(np.load(file))
    assert baked["id"].tolist() == [*range(9)] * 100
    with pytest.raises(
        teem.TeemError, match="9 of group 'goose' can't come round in 4 s; raise seconds to 20"
    ):
        teem.bake(geese(), file, seconds=4, fps=5, loop=True)
    assert file.read_bytes() == before


def test_one_that_goes_during_the_laps_is_in_the_loop(tmp_path):
    world = teem.World(seed=1, tick_rate=30)
    birds = world.add("starling", count=20, at=(0, 0, 50))
    colors = birds.poses().color

    def catch(done, total):
        if done == 9:
            birds.remove([3])

    teem.bake(world, tmp_path / "loop.npz", seconds=8, fps=5, loop=True, progress=catch)
    shown = teem.play(tmp_path / "loop.npz").groups["starling"].poses()
    assert shown.ids.tolist() == [*range(20)] and np.array_equal(shown.color, colors)


def test_what_cannot_repeat_is_refused(tmp_path):
    world = teem.World()
    world.add("starling", count=5)
    with pytest.raises(teem.TeemError, match="at least 2 s"):
        teem.bake(world, tmp_path / "loop.npz", seconds=1, loop=True)
    world.schedule(3, "startle", group="starling")
    with pytest.raises(teem.TeemError, match="timeline"):
        teem.bake(world, tmp_path / "loop.npz", loop=True)
    assert not list(tmp_path.iterdir()) and world.tick == 0


def test_the_command_warms_up_before_the_shot_and_films_a_loop(tmp_path):
    scene = tmp_path / "shot.toml"
    scene.write_text('[[group]]\nspecies = "starling"\ncount = 20\nat = [0, 0, 50]\n')
    film = [
        "render",
        scene,
        "-o",
        tmp_path / "%d.png",
        "--loop",
        "--seconds",
        5,
        "--fps",
        2,
        "--size",
        "32x32",
    ]
    for arguments in (["bake", scene, "-o", tmp_path / "shot.npz", "--seconds", 1], film):
        result = CliRunner().invoke(app, [*map(str, arguments), "--warmup", "3"], catch_exceptions=False)
        assert result.exit_code == 0
    world = teem.load(scene)
    world.run(3)
    with np.load(tmp_path / "shot.npz") as bake:
        assert (bake["position"][:20] == world.groups["starling"].positions).all()
    assert (
        teem.play(tmp_path / "shot.npz").groups["starling"].positions == world.groups["starling"].positions
    ).all()
    assert len(list(tmp_path.glob("*.png"))) == 10
