"""Orbit, follow and keyframed cameras, judged by their geometry and their pictures."""

import base64
import io

import av
import numpy as np
import pytest
from PIL import Image
from support.filmed_worlds import MAGENTA, NOON, SIZE, flock, is_magenta, project

import teem
from teem.cli.options import camera_from
from teem.render import Renderer, clip, record

KEYFRAMES = [
    {"time": 1, "position": [0, -50, 50], "target": [0, 0, 50]},
    {"time": 2, "position": [10, -50, 60], "target": [0, 0, 50], "field_of_view": 20},
    {"time": 4, "position": [40, -40, 50], "target": [5, 0, 50]},
    {"time": 5, "position": [40, -40, 50], "target": [5, 0, 50]},
]


def shots(world, camera, seconds, fps=30):
    """Each frame's camera, while the world stands at that frame."""
    with Renderer(world, (32, 18), camera=camera, quality="low") as renderer:
        for _ in range(round(seconds * fps)):
            world.run(1 / fps)
            yield renderer.follow()


def eyes(cameras):
    return np.array([camera.position for camera in cameras])


def test_an_orbit_circles_clockwise_at_its_distance_and_speed():
    orbit = teem.OrbitCamera(target=(1, 2, 50), distance=20, bearing=0, elevation=30, speed=90)
    level = 20 * np.cos(np.radians(30))
    expected = np.add((1, 2, 60), [(level, 0, 0), (0, -level, 0), (-level, 0, 0), (0, level, 0)])
    assert eyes(shots(flock()[0], orbit, 4, fps=1)) == pytest.approx(expected)


def test_an_orbit_with_no_target_keeps_the_flock_in_the_picture():
    world, birds = flock(100)
    for camera in shots(world, teem.OrbitCamera(speed=60), 4, fps=10):
        pixels = project(camera, birds.positions)
        assert ((pixels > 0) & (pixels < SIZE)).all(axis=1).mean() > 0.8


def test_an_orbit_stays_above_the_ground():
    world = teem.World(teem.Habitat(terrain=teem.Terrain.flat(size=400)))
    orbit = teem.OrbitCamera(target=(0, 0, 2), distance=30, elevation=-40)
    assert eyes(shots(world, orbit, 1, fps=2))[:, 2].min() > 0.5


@pytest.mark.parametrize("scale", [0.125, 3.5], ids=["5 cm", "a gull's size"])
def test_a_followed_animal_is_framed_alike_at_any_size(scale):
    world, _ = flock(1, scale=scale)
    with Renderer(world, SIZE, camera=teem.FollowCamera(elevation=80, bearing=0)) as renderer:
        widths = []
        for _ in range(8):
            world.run(1 / 30)
            rows, columns = np.nonzero(is_magenta(renderer.draw()))
            assert abs(columns.mean() - SIZE[0] / 2) < 30 and abs(rows.mean() - SIZE[1] / 2) < 30
            widths.append(np.ptp(columns) / SIZE[1])
    assert 0.15 < max(widths) < 0.3


def test_following_an_id_keeps_that_animal_in_the_middle_and_moves_smoothly():
    world, birds = flock()
    cameras, aheads = [], []
    for camera in shots(world, teem.FollowCamera(animal=7, bearing=0), 5):
        assert np.abs(project(camera, birds.positions[7]) - np.divide(SIZE, 2)).max() < 0.1 * SIZE[1]
        aheads.append((birds.positions[7] - camera.position) @ birds.velocities[7])
        cameras.append(camera)
    assert min(aheads) > 0
    assert np.linalg.norm(np.diff(eyes(cameras), 2, axis=0), axis=1).max() < 0.06


def test_following_a_group_passes_to_another_of_it_when_the_animal_goes():
    world, _ = flock()
    bats = world.add("bat", count=2, at=(500, 0, 50), radius=5)
    filming = shots(world, teem.FollowCamera(animal="bat"), 1)
    target = next(filming).target
    gaps = np.linalg.norm(bats.positions - target, axis=1)
    assert gaps.min() < 0.1
    bats.remove([bats.ids[gaps.argmin()]])
    target = next(filming).target
    assert np.linalg.norm(bats.positions[0] - target) < 0.1


def test_the_follow_camera_comes_in_front_of_a_wall():
    world = teem.World(teem.Habitat(solids=[teem.Box((1, 60, 60), at=(-7, 0, 50))]), sky=NOON)
    world.add("starling", positions=[(0, 0, 50)], velocities=(10, 0, 0), body=MAGENTA)
    with Renderer(world, SIZE, camera=teem.FollowCamera(bearing=0, distance=10)) as renderer:
        assert -6.5 < renderer.follow().position[0] < -3
        assert is_magenta(renderer.draw()).any()


def test_in_2d_the_cameras_look_straight_down():
    world = teem.World(dimensions=2)
    world.add("starling", count=5, at=(0, 0))
    for camera in (teem.FollowCamera(distance=4), teem.OrbitCamera(distance=4)):
        (shot,) = shots(world, camera, 1, fps=1)
        assert np.subtract(shot.position, shot.target) == pytest.approx((0, 0, 4))


def test_keyframes_are_met_smoothly_and_without_overshoot():
    cameras = list(shots(teem.World(), teem.KeyframedCamera(keyframes=KEYFRAMES), 6))
    path = eyes(cameras)
    for keyframe in KEYFRAMES:
        camera = cameras[30 * keyframe["time"] - 1]
        assert camera.position == pytest.approx(keyframe["position"])
        assert camera.target == pytest.approx(keyframe["target"])
        assert camera.field_of_view == pytest.approx(keyframe.get("field_of_view", 40))
    assert (path[:29] == path[0]).all() and (path[120:] == path[-1]).all()
    assert path[:, 2].max() <= 60 + 1e-9 and (np.diff(path[:, 0]) >= 0).all()
    assert np.abs(np.diff(path, 2, axis=0)).max() < 0.08


@pytest.mark.parametrize(
    ("table", "flag", "camera"),
    [
        ('kind = "orbit"\ndistance = 80', "orbit,distance=80", teem.OrbitCamera(distance=80)),
        ('animal = "starling"', "animal='starling'", teem.FollowCamera(animal="starling")),
        ("animal = 3\nlag = 0", "follow, animal=3, lag=0", teem.FollowCamera(animal=3, lag=0)),
        (
            "position = [0, -9, 9]\ntarget = [0, 0, 6]",
            "position=[0,-9,9],target=[0,0,6]",
            teem.Camera(position=(0, -9, 9), target=(0, 0, 6)),
        ),
        (
            "[[camera.keyframes]]\ntime = 1\nposition = [0, -50, 50]\ntarget = [0, 0, 50]",
            "keyframes=[{time=1,position=[0,-50,50],target=[0,0,50]}]",
            teem.KeyframedCamera(keyframes=KEYFRAMES[:1]),
        ),
    ],
)
def test_a_camera_comes_from_a_scene_or_a_flag_and_survives_a_snapshot(tmp_path, table, flag, camera):
    (tmp_path / "scene.toml").write_text(f"[camera]\n{table}\n")
    world, snapshot = teem.load(tmp_path / "scene.toml"), io.BytesIO()
    world.sky = NOON
    world.save(snapshot)
    snapshot.seek(0)
    assert world.camera == teem.restore(snapshot).camera == camera_from(flag, None) == camera


def test_the_follow_flag_takes_an_id_or_a_group():
    assert camera_from(None, "12") == teem.FollowCamera(animal=12)
    assert camera_from("distance=3", "bat") == teem.FollowCamera(animal="bat", distance=3)
    assert camera_from(None, None) is None
    with pytest.raises(teem.TeemError, match="--camera should be"):
        camera_from("orbit speed 3", None)


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        ({"kind": "orbitt"}, "camera.kind: .*did you mean 'orbit'"),
        ({"distance": 3}, 'camera.distance: .*kind = "orbit" or "follow"'),
        ({"kind": "orbit", "sped": 3}, "did you mean 'speed'"),
        ({"kind": "orbit", "distance": 0}, "camera.distance"),
        ({"keyframes": []}, "camera.keyframes: should be a list of tables"),
        ({"keyframes": KEYFRAMES[::-1]}, "by rising time"),
        ({"keyframes": [{"time": 0}]}, "number 1: position: is required"),
        ({"animal": 99}, "no animal has the id 99; starling has 0 to 29"),
        ({"animal": "starlin"}, "did you mean 'starling'"),
        ("orbit", "should be a Camera"),
    ],
)
def test_a_bad_camera_is_named_with_its_cure(camera, message):
    with pytest.raises(teem.TeemError, match=message):
        list(shots(flock()[0], camera, 1, fps=1))


def test_the_camera_is_the_observer_only_where_tiles_stream(tmp_path):
    camera = teem.Camera(position=(300, 0, 40), target=(0, 0, 0))
    streamed = teem.World(teem.Habitat(teem.Tiles.pushed(tile_size=512, samples=2)))
    still, twin = flock()[0], flock()[0]
    for world in (streamed, still):
        record(world, tmp_path / "last.png", seconds=0.2, fps=10, size=(32, 18), camera=camera, quality="low")
    twin.run(0.1)
    assert streamed.observer == camera.position
    assert still.observer is None and still.state_hash() == twin.state_hash()


def test_a_notebook_shows_a_world_as_a_picture_or_a_clip():
    world, _ = flock()
    assert is_magenta(Image.open(io.BytesIO(world._repr_png_()))).any()
    assert world.tick == 0
    html = clip(world, 0.3, fps=10, size=(64, 36), camera=teem.OrbitCamera())._repr_html_()
    with av.open(io.BytesIO(base64.b64decode(html.split("base64,")[1].split('"')[0]))) as video:
        assert [frame.width for frame in video.decode(video=0)] == [64] * 3


def test_without_opengl_a_notebook_falls_back_on_text(monkeypatch):
    def refuse(**options):
        raise Exception("no driver")

    monkeypatch.setattr("moderngl.create_context", refuse)
    assert flock()[0]._repr_png_() is None
