"""The window, driven as a user drives it and judged by what is on the screen."""

import re
import subprocess
import sys
import tomllib

import av
import numpy as np
import pytest
from PIL import Image
from support.desktop import SCREEN, Viewing, environment, virtual_display
from support.environment import ROOT
from support.filmed_worlds import channels, is_magenta, is_red, project

import teem

CAMERA = teem.Camera(position=(0, -6, 50), target=(0, 0, 50))
PLACES = [[-2.0, 0.0, 50.0], [-0.5, 0.0, 51.0], [0.5, 0.0, 49.0]]
SCENE = f"""\
# Three birds in the open air.
sky = {{ sun_elevation = 60, clouds = 0 }}
camera = {{ position = {list(CAMERA.position)}, target = {list(CAMERA.target)} }}

[[group]]
species = "starling"   # the usual
positions = {PLACES}
velocities = [10, 0, 0]
body = {{ color = "#ff00ff", color_spread = 0 }}
"""
PICTURE = np.s_[:520, :620]
PANEL = np.s_[20:580, 640:940]
SEARCH_BOX, FIRST_FOUND, SAVE_BUTTON = (790, 336), (890, 382), (790, 568)


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture
def viewer(display, tmp_path):
    (tmp_path / "three.toml").write_text(SCENE)
    with Viewing(display, tmp_path, "three.toml", "--paused") as viewer:
        viewer.until_titled("scene camera | tick 0")
        viewer.until_shown(shows_birds_in_place)
        yield viewer


def shows_birds_in_place(screen):
    columns, rows = project(CAMERA, PLACES, SCREEN).astype(int).T
    return is_magenta(screen)[rows, columns].all()


def darkness(pixels):
    return (pixels.max(axis=2) < 75).mean()


def bird_pixels(screen):
    return np.argwhere(is_magenta(screen[PICTURE]))[:, ::-1]


def tick(viewer):
    found = re.search(r"tick (\d+)", viewer.title())
    return int(found[1]) if found else -1


def test_the_mouse_and_the_keys_work_the_cameras_the_clock_and_the_overlays(viewer):
    assert darkness(viewer.screen()[PANEL]) > 0.7
    viewer.press("Tab")
    viewer.until_shown(lambda screen: darkness(screen[PANEL]) < 0.05)
    viewer.press("h")
    viewer.until_shown(lambda screen: darkness(screen[150:450, 250:700]) > 0.7)
    viewer.press("Escape", "7")
    viewer.until_shown(lambda screen: is_red(screen).sum() > 300 and shows_birds_in_place(screen))
    viewer.press("7")
    viewer.until_shown(lambda screen: not is_red(screen).any())

    viewer.click(*project(CAMERA, PLACES[1], SCREEN)[0])
    viewer.until_titled("following starling 1")
    viewer.until_shown(lambda screen: is_magenta(screen)[SCREEN[1] // 2, SCREEN[0] // 2])
    close_up = len(bird_pixels(viewer.screen()))
    viewer.do("click", "--repeat", 4, "--delay", 1, 4)  # the wheel
    viewer.until_shown(lambda screen: len(bird_pixels(screen)) > 2 * close_up)

    viewer.press("c")
    viewer.until_shown(shows_birds_in_place)
    width = np.ptp(bird_pixels(viewer.screen())[:, 0])
    viewer.do("mousemove", 100, 100, "mousedown", 1, "mousemove", 370, 100, "mouseup", 1)  # a quarter turn
    viewer.until_titled("orbit camera")
    viewer.until_shown(lambda screen: np.ptp(bird_pixels(screen)[:, 0]) < width / 3)

    viewer.press("c")
    viewer.until_shown(shows_birds_in_place)
    left = bird_pixels(viewer.screen())[:, 0].min()
    viewer.press("d")
    viewer.until_titled("fly camera")
    viewer.until_shown(lambda screen: bird_pixels(screen)[:, 0].min() < left)

    viewer.press("c", "period", "period")
    viewer.until_titled("scene camera | tick 2")
    viewer.press("plus", "space")
    viewer.until_shown(lambda screen: not is_magenta(screen).any())
    viewer.press("space")
    viewer.until(lambda: tick(viewer) > 2)
    assert "speed × 2" in viewer.title()
    viewer.press("r")
    viewer.until_titled("tick 0")
    viewer.until_shown(shows_birds_in_place)
    assert viewer.quit() == ""


def test_screenshots_and_videos_hold_the_picture_without_the_panel(viewer):
    viewer.press("p")
    rough = np.asarray(Image.open(viewer.until_written("three.png")))
    assert shows_birds_in_place(rough) and darkness(rough[PANEL]) < 0.05
    assert (rough[PICTURE] == viewer.screen()[PICTURE]).all()
    viewer.press("l")
    viewer.until_shown(lambda screen: (rough[PICTURE] != screen[PICTURE]).any())
    viewer.press("p")
    assert shows_birds_in_place(np.asarray(Image.open(viewer.until_written("three-2.png"))))

    viewer.press("m", "space")
    viewer.until_shown(lambda screen: not is_magenta(screen).any())
    viewer.press("space")
    viewer.until(lambda: tick(viewer) > 0)
    ticks = tick(viewer)
    viewer.do("search", "--name", "^teem", "windowsize", 640, 400)
    viewer.press("m")
    with av.open(viewer.until_written("three.mp4")) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) == 1 + ticks // 2 and shows_birds_in_place(frames[0])

    def is_smaller():
        viewer.press("p")
        return any(Image.open(each).size == (640, 400) for each in viewer.folder.glob("three-*.png"))

    viewer.until(is_smaller)
    assert "Wrote three.mp4" in viewer.quit()


def test_the_panel_tunes_and_saves_and_the_file_reloads(viewer):
    file = viewer.folder / "three.toml"
    before, size = viewer.screen(), len(bird_pixels(viewer.screen()))
    viewer.click(*SEARCH_BOX)
    viewer.until_shown(lambda screen: has_cursor(screen, before))
    viewer.do("type", "body span")
    viewer.until_shown(lambda screen: screen[400:540, 640:940].max() < 120)
    x, y = FIRST_FOUND
    viewer.do("mousemove", x, y, "mousedown", 1)
    viewer.until_shown(lambda screen: screen[y, x - 40, 2] > 140)
    viewer.do("mousemove", x + 60, y)
    viewer.until_titled("three* | paused | scene camera")
    viewer.do("mouseup", 1)
    viewer.until_shown(lambda screen: len(bird_pixels(screen)) > 1.1 * size)
    viewer.click(*SAVE_BUTTON)
    viewer.until(lambda: "span" in file.read_text())
    saved = file.read_text()
    assert tomllib.loads(saved)["group"][0]["body"]["span"] > 0.45
    assert re.sub(r"body.*\n", "", saved) == re.sub(r"body.*\n", "", SCENE)

    file.write_text(saved + "cont = 3\n")
    viewer.until_titled("error in the scene file")
    viewer.until_shown(lambda screen: has_error_sign(screen) and shows_birds_in_place(screen))
    viewer.press("period")
    viewer.until_titled("tick 1")
    file.write_text(saved.replace("#ff00ff", "#00ff00"))
    viewer.until_titled("tick 0")
    viewer.until_shown(lambda screen: not has_error_sign(screen) and not is_magenta(screen).any())
    assert "Reloaded" in viewer.quit()


def has_cursor(screen, before):
    """The text cursor is brighter than the hint that it stands on."""
    x, y = SEARCH_BOX
    box = np.s_[y - 8 : y + 8, x - 145 : x - 130]
    return (screen[box].min(axis=2) > 200).sum() > (before[box].min(axis=2) > 200).sum() + 8


def has_error_sign(screen):
    red, green, _ = channels(screen[12:40, 200:420])
    return (red > green + 30).mean() > 0.5


def test_n_follows_the_next_to_take_off(display, tmp_path):
    (tmp_path / "posts.toml").write_text(
        'terrain = { generate = "flat", size = [400, 400] }\nperch = [{ at = [0, 0, 4] }]\n'
        '[[group]]\nspecies = "starling"\ncount = 3\nat = [-20, 0, 12]\nroutine = "visit_posts"\n'
    )
    world = teem.load(tmp_path / "posts.toml")
    world.run(20)
    first = world.events.id[world.events.kind == "took_off"][0]
    plugin = str(ROOT / "tests/support/filmed_worlds.py")
    with Viewing(display, tmp_path, "posts.toml", "--paused", "--plugin", plugin) as viewer:
        viewer.until_titled("tick 0")
        viewer.press("n")
        viewer.until_titled(f"following starling {first}")
        viewer.quit()


def refusal(display, *arguments):
    command = [sys.executable, "-m", "teem", "view", *arguments]
    done = subprocess.run(command, env=environment(display), capture_output=True, text=True, timeout=300)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_what_to_do():
    assert re.search("no display.*teem render", refusal(None, "bats"))


def test_without_opengl_it_says_what_to_install():
    with virtual_display("-extension", "GLX") as display:
        assert re.search("needs OpenGL 3.3.*apt install", refusal(display, "bats"))


def test_a_scene_that_is_bad_from_the_start_ends_it(display, tmp_path):
    (tmp_path / "bad.toml").write_text("sead = 1\n")
    assert "did you mean 'seed'" in refusal(display, str(tmp_path / "bad.toml"))


def test_a_bake_plays_in_the_window_and_reloads(display, tmp_path):
    (tmp_path / "three.toml").write_text(SCENE)
    world = teem.load(tmp_path / "three.toml")
    teem.bake(world, tmp_path / "three.npz", seconds=0.3)
    with Viewing(display, tmp_path, "three.npz", "--paused") as viewer:
        viewer.until_shown(shows_birds_in_place)
        viewer.press(*["period"] * 6)
        viewer.until_titled("tick 6")
        viewer.until_shown(lambda screen: not shows_birds_in_place(screen))
        viewer.press("r", "ctrl+s", "n")
        viewer.until_shown(shows_birds_in_place)
        teem.bake(world, tmp_path / "three.npz", seconds=0.3)
        viewer.until_titled(f"tick {world.tick - 16}")
        assert "Traceback" not in viewer.quit()
