"""Programs frozen by plain `pyinstaller`, run as their players would run them."""

import shutil
import subprocess
import time

import pytest
from fuzzing.targets import exr
from PIL import ImageColor, ImageGrab
from support.desktop import PATIENCE_S, virtual_display
from support.environment import ROOT
from support.installs import environment, install, run, wheel

import teem

PLAYING = ImageColor.getrgb("#cfeaf7")
IN_THE_SKY = 480, 40
FILM = """
import teem
from teem.render import record

world = teem.World(teem.Habitat(city=teem.City.from_file("town.osm")))
world.add("starling", count=20)
record(world, "town.mp4", seconds=0.2, size=(64, 48), quality="low")
teem.bake(world, "town.three", seconds=0.1)
assert teem.Terrain.from_file("park.tif").georeference.epsg == 4326
assert teem.Terrain.from_file("ramp.exr", size=9).bounds[1, 2] == 250
"""


@pytest.fixture(scope="module")
def pyinstaller(tmp_path_factory):
    python = install(tmp_path_factory.mktemp("maker"), f"{wheel(tmp_path_factory)}[pygame]", "pyinstaller")
    return python.with_name("pyinstaller")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("player") / "Zoë Dupré"


def as_the_player(home):
    return {"HOME": home, "XDG_CACHE_HOME": "", "XDG_DATA_HOME": home / "data", "TEEM_CACHE_DIR": ""}


def play(game, home):
    """Start it, let it play, and quit."""
    log, screens, start = game.with_name("log.txt"), set(), time.monotonic()
    with virtual_display() as display, log.open("wb") as output:
        variables = {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "dummy"}
        variables = environment(**variables, **as_the_player(home))
        with subprocess.Popen(
            [game], cwd=game.anchor, env=variables, stdout=output, stderr=output
        ) as process:
            while PLAYING not in screens and process.poll() is None and time.monotonic() < start + PATIENCE_S:
                time.sleep(0.05)
                screens.add(ImageGrab.grab(xdisplay=display).getpixel(IN_THE_SKY)[:3])
            waited = time.monotonic() - start
            time.sleep(5)
            process.terminate()  # which pygame takes as closing the window
    said = log.read_text(encoding="utf-8", errors="replace")
    assert process.returncode == 0 and PLAYING in screens, said[-3000:]
    print(f"{game.name}: playing after {waited:.1f} s")


def test_a_game_is_small_and_compiles_nothing(pyinstaller, home, tmp_path):
    run(pyinstaller, ROOT / "examples" / "garden.py", folder=tmp_path)
    folder = tmp_path / "dist" / "garden"
    libraries = {each.name for each in (folder / "_internal").iterdir()}
    assert not libraries & {
        "numba",
        "llvmlite",
        "av",
        "imgui_bundle",
        "moderngl",
        "osmium",
        "pyproj",
        "rasterio",
    }
    size = sum(each.lstat().st_size for each in folder.rglob("*") if each.is_file())
    print(f"The folder has {size / 2**20:.0f} MiB")

    play(folder / "garden", home)
    saved = home / "data" / "teem" / "garden" / "game.teem"
    times = [teem.restore(saved).time]

    # The game is moved, and then replaced by a build in one file.
    moved = shutil.copytree(folder, tmp_path / "mes jeux é", copy_function=shutil.copy) / "garden"
    shutil.rmtree(folder)
    run(pyinstaller, "--onefile", ROOT / "examples" / "garden.py", folder=tmp_path)
    print(f"The one file has {folder.stat().st_size / 2**20:.0f} MiB")
    assert folder.stat().st_size < 80 * 2**20
    for game in (moved, folder, folder):
        play(game, home)
        times.append(teem.restore(saved).time)
        assert times[-1] > times[-2] + 1, "it goes on from the saved game"


def test_a_program_that_films_a_real_city_gets_the_libraries_for_that(pyinstaller, home, samples, tmp_path):
    (tmp_path / "film.py").write_text(FILM, encoding="utf-8")
    shutil.copy(samples / "city" / "seattle_triangle.osm", tmp_path / "town.osm")
    shutil.copy(samples / "heightmap" / "rmnp-dem.tif", tmp_path / "park.tif")
    (tmp_path / "ramp.exr").write_bytes(exr())
    run(pyinstaller, "film.py", folder=tmp_path)
    run(tmp_path / "dist" / "film" / "film", folder=tmp_path, **as_the_player(home))
    assert (tmp_path / "town.mp4").stat().st_size and (tmp_path / "town.three" / "flock.js").is_file()
