import os
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import teem
from teem.render import Renderer, record

SIZE = (96, 64)
CAMERA = teem.Camera(position=(10, -25, 50), target=(10, 0, 50))
EVERY_KIND = ["film.mp4", "film.gif", "last.png", "%02d.png"]


def crossing():
    """One huge, red bird that flies across the picture, so that no two frames are alike."""
    world = teem.World(camera=CAMERA, threads=1)
    body = {"color": "#ff0000", "length": 4, "span": 8}
    world.add("starling", positions=[(5, 0, 50)], velocities=(10, 0, 0), body=body)
    return world


@pytest.fixture(scope="module")
def drawn():
    """What the first second looks like, at 6 frames a second."""
    world, pictures = crossing(), []
    with Renderer(world, SIZE) as renderer:
        for _ in range(6):
            pictures.append(renderer.draw())
            world.run(1 / 6)
    return np.array(pictures)


def film(path, **options):
    record(crossing(), path, **{"seconds": 1, "fps": 6, "size": SIZE, **options})
    return path


def assert_shows(decoded, drawn):
    """Each frame is nearest to its own picture, and close to that in color."""
    misses = np.abs(np.array(decoded, float)[:, None] - drawn).mean(axis=(2, 3, 4))
    assert misses.argmin(axis=1).tolist() == list(range(len(drawn)))
    assert misses.diagonal().max() < 4


def test_an_mp4_holds_the_frames_in_a_form_that_plays_everywhere(tmp_path, drawn):
    path = film(tmp_path / "new: folder" / "vögel.MP4" if os.name == "posix" else tmp_path / "vögel.MP4")
    with av.open(str(path)) as container:
        (stream,) = container.streams
        assert (stream.codec.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 6)
        assert container.duration == av.time_base
        assert_shows([frame.to_ndarray(format="rgb24") for frame in container.decode(stream)], drawn)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize(("fps", "seconds", "count"), [(29.97, 0.1, 3), (0.5, 4, 2), (1000, 0, 1)])
def test_an_mp4_takes_odd_sizes_and_rates(tmp_path, fps, seconds, count):
    with av.open(str(film(tmp_path / "odd.mp4", size=(33, 17), fps=fps, seconds=seconds))) as container:
        frames = list(container.decode(video=0))
    assert [(frame.width, frame.height) for frame in frames] == [(34, 18)] * count
    assert [frame.time for frame in frames] == pytest.approx(np.arange(count) / fps)


def test_a_gif_loops_and_keeps_its_length(tmp_path, drawn):
    with Image.open(film(tmp_path / "film.gif")) as gif:
        assert gif.info["loop"] == 0
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 1000
        assert_shows([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)], drawn)


def test_a_png_is_the_last_frame(tmp_path, drawn):
    reports = []
    path = film(tmp_path / "take #2.png", progress=lambda *report: reports.append(report))
    assert np.array_equal(Image.open(path), drawn[-1])
    assert reports == [(done, 6) for done in range(1, 7)]


@pytest.mark.parametrize("pattern", ["f%03d.png", "f###.png"])
def test_numbered_frames(tmp_path, drawn, pattern):
    film(tmp_path / pattern)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"f00{number}.png" for number in range(6)]
    assert np.array_equal([Image.open(path) for path in sorted(tmp_path.iterdir())], drawn)


def test_a_credit_goes_in_the_bottom_right_corner(tmp_path, drawn):
    changed = (np.asarray(Image.open(film(tmp_path / "a.png", credit="© OSM"))) != drawn[-1]).any(axis=2)
    assert changed[32:, 40:].sum() == changed.sum() > 50


def test_accented_letters_in_a_credit_are_not_all_one_box(tmp_path):
    first, second = (
        film(tmp_path / "a.png", seconds=0, credit=word).read_bytes() for word in ("Köln", "Käln")
    )
    assert first != second


@pytest.mark.parametrize("name", EVERY_KIND)
def test_an_interrupted_film_leaves_what_was_there(tmp_path, name):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    old = tmp_path / name.replace("%02d", "00")
    old.write_bytes(b"yesterday's")
    with pytest.raises(KeyboardInterrupt):
        film(tmp_path / name, progress=interrupt)
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"yesterday's"


@pytest.mark.parametrize("name", EVERY_KIND)
def test_a_place_that_cannot_be_written_fails_before_any_work(tmp_path, name):
    (tmp_path / "file").touch()
    world = crossing()
    with pytest.raises(teem.TeemError, match="can't be written"):
        record(world, tmp_path / "file" / name, size=SIZE)
    assert world.tick == 0


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.avi", {}, r"can't write \.avi files; use \.mp4"),
        ("a", {}, "has no extension"),
        ("%d-%d.png", {}, "more than one place"),
        ("a.mp4", {"size": (0, 100)}, "size: each side"),
        ("a.mp4", {"size": (8000, 8000)}, "size: each side"),
        ("a.mp4", {"size": "640x480"}, "size: should be a width and a height"),
        ("a.mp4", {"size": (64.5, 48)}, "whole pixels"),
        ("a.mp4", {"fps": 0}, "fps"),
        ("a.gif", {"fps": 60}, "a GIF plays"),
        ("a.png", {"seconds": float("nan")}, "seconds"),
        ("a.png", {"credit": 7}, "credit"),
    ],
)
def test_bad_requests_are_named_and_write_nothing(tmp_path, name, options, message):
    with pytest.raises(teem.TeemError, match=message):
        film(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


WITHOUT_OPENGL = """
import sys, teem
world = teem.World(threads=1)
world.add("starling", count=5)
teem.bake(world, "tracks.npz", seconds=0.2)
assert "moderngl" not in sys.modules
try:
    teem.render.record(world, "film.mp4")
except teem.TeemError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a test hide the driver")
def test_without_opengl_baking_works_and_drawing_says_what_to_install(tmp_path):
    no_driver = {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    command = [sys.executable, "-c", WITHOUT_OPENGL]
    result = subprocess.run(command, cwd=tmp_path, env=no_driver, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "drawing needs OpenGL" in result.stdout and "apt install libegl1" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["tracks.npz"]


def test_without_moderngl_drawing_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "moderngl", None)
    with pytest.raises(teem.TeemError, match="pip install moderngl"):
        Renderer(teem.World())
