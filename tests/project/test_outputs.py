"""No output costs the user a file, hides a fault, or leaves a draft."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import teem
import teem.measure
from teem.cli.commands import app
from teem.render import record

FLOCK = '[[group]]\nspecies = "starling"\ncount = 5\nat = [0, 0, 30]\n'
DART = "mtllib dart.mtl\nusemtl skin\nv 0 0 1\nv 1 0 0\nv -1 .2 0\nvt 0 0\nf 1/1 2/1 3/1\n"
TILES = {"firstgid": 1, "image": "skin.png", "tilewidth": 4, "tileheight": 4}
WALLS = {"type": "tilelayer", "name": "walls", "width": 9, "height": 9, "data": [1] + [0] * 80}
MAP = {"width": 9, "height": 9, "tilewidth": 4, "tileheight": 4, "tilesets": [TILES], "layers": [WALLS]}
SMALL = {"seconds": 0, "size": (16, 16), "quality": "low"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A project in which everything draws on skin.png."""
    (folder := tmp_path / "author").mkdir()
    monkeypatch.chdir(folder)
    Image.new("L", (4, 4), 200).save("skin.png")
    texts = {"dart.obj": DART, "dart.mtl": "newmtl skin\nmap_Kd skin.png", "map.tmj": json.dumps(MAP)}
    for name, text in (texts | {"flock.toml": FLOCK}).items():
        Path(name).write_text(text, "utf-8")
    return folder


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(message, call, *given, **options):
    before = contents()
    with pytest.raises(teem.TeemError, match=message):
        call(*given, **options)
    assert contents() == before and not list(Path().rglob(".teem-*"))


def command(line):
    assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0


def wearing(**looks):
    world = teem.World()
    world.add("starling", count=2, **looks)
    return world


def with_prop(**options):
    world = teem.World()
    world.add_solid(teem.Mesh.from_file("dart.obj", **options)).move((1, 0, 0))
    return world


TEXTURED = {
    "model": lambda **options: wearing(model={"file": "dart.obj", **options}),
    "level": lambda **options: teem.World(teem.Habitat(solids=teem.Mesh.from_file("dart.obj", **options))),
    "prop": with_prop,
    "tiles": lambda **options: teem.World(teem.Habitat(tilemap=teem.TileMap.from_file("map.tmj", **options))),
}
USERS_OF_THE_PICTURE = TEXTURED | {
    "sprite": lambda: wearing(sprite="skin.png"),
    "heights": lambda: teem.World(
        teem.Habitat(teem.Terrain.from_file("skin.png", size=9, height_range=(0, 1)))
    ),
    "photo": lambda: teem.World(teem.Habitat(teem.Terrain.flat(texture="skin.png"))),
    "mask": lambda: teem.World(teem.Habitat(teem.Terrain.flat(), biomes=teem.Biomes(mask="skin.png"))),
}


@pytest.mark.parametrize("user", USERS_OF_THE_PICTURE)
def test_nothing_replaces_a_file_that_the_world_was_made_from(user):
    world = USERS_OF_THE_PICTURE[user]()
    Path("hard.npz").hardlink_to("skin.png")
    Path("0.png").symlink_to("skin.png")
    assert_refused("would replace the input", record, world, "../author/skin.png", **SMALL)
    assert_refused("would replace the input", record, world, "%d.png", **SMALL)
    assert_refused("would replace the input", teem.bake, world, "hard.npz", seconds=0)
    assert_refused("would replace the input", world.save, "skin.png")


def test_no_command_replaces_its_input():
    for name in ("tracks.csv", "shot.npz", "level.glb", "flock.three"):
        command(f"bake flock.toml -o {name} --seconds 0.3")
    Path("level.toml").write_text(f'mesh.file = "level.glb"\nterrain.generate = "flat"\n{FLOCK}', "utf-8")
    Path("dart.toml").write_text(f'{FLOCK}model = "dart.obj"', "utf-8")
    Path("plugin.json").write_text("pass", "utf-8")
    for line in (
        "measure tracks.csv -o other.csv -o tracks.csv",
        "measure tracks.csv --plugin plugin.json -o plugin.json",
        "bake shot.npz -o shot.npz",
        "bake level.toml -o level.glb",
        "sheet koi --model dart.obj -o skin.png --pixels 8 --phases 1",
        "sweep dart.toml -o skin.png --workers 1",
    ):
        assert_refused("would replace the input", command, line)
    assert_refused("the input", teem.measure.write, "tracks.csv", teem.measure.measure("tracks.csv"))
    assert_refused("the input", teem.bake, "shot.npz", "shot.npz")
    assert_refused("the input", teem.bake, teem.play("shot.npz"), "shot.npz")
    assert_refused("the input", teem.load("flock.toml").save, "flock.toml")
    # It is no input of these.
    command("bake flock.toml -o level.glb --seconds 0")
    teem.load("flock.toml").save("game.teem")
    teem.restore("game.teem").save("game.teem")


def test_a_package_keeps_the_level_that_its_scene_reads():
    teem.bake(TEXTURED["level"](), "flock.three", seconds=0, habitat=True)
    world = teem.World(teem.Habitat(solids=teem.Mesh.from_file("flock.three/habitat.glb")))
    assert_refused("would replace the input", teem.bake, world, "flock.three", seconds=0)


@pytest.mark.parametrize(
    ("line", "unnamed"),
    [
        ("sheet koi -o koi.png --pixels 8 --phases 1", "koi.json"),
        ("bake flock.toml -o run.csv --seconds 0", "run.events.csv"),
        ("render flock.toml -o %d.png --seconds 0 --size 16x16 --quality low", "0.png"),
    ],
)
def test_a_file_that_was_not_named_is_replaced_only_if_teem_wrote_it(line, unnamed):
    for own in (Path("skin.png").read_bytes(), b'{"meta": {"app": "aseprite"}}', b"[]"):
        Path(unnamed).write_bytes(own)
        assert_refused("teem didn't write it", command, line)
    Path(unnamed).unlink()
    command(line)
    command(line)


@pytest.mark.parametrize("user", TEXTURED)
def test_a_missing_texture_stops_a_film_or_a_bake_unless_it_is_allowed(user):
    Path("skin.png").unlink()
    with warnings.catch_warnings(action="ignore", category=teem.TeemWarning):
        world, saved = TEXTURED[user](), io.BytesIO()
    world.save(saved)
    for each in (world, teem.restore(saved)):
        assert_refused(r"skin\.png.*allow_missing_textures", record, each, "film.gif", **SMALL)
        assert_refused(r"skin\.png", teem.bake, each, "shot.npz", seconds=0)
    teem.bake(world, "tracks.csv", seconds=0)
    teem.bake(TEXTURED[user](allow_missing_textures=True), "shot.npz", seconds=0)


@pytest.mark.parametrize("member", ["position", "phase", "event_time", "bodies/0/3/normals"])
def test_one_changed_bit_makes_a_bake_unplayable(member):
    teem.bake("flock.toml", "shot.npz", seconds=0.2)
    data, values = bytearray(Path("shot.npz").read_bytes()), np.load("shot.npz")[member].tobytes()
    data[data.index(values, data.index(f"{member}.npy".encode()))] ^= 1
    Path("shot.npz").write_bytes(data)
    assert_refused("is damaged.*checksum", teem.play, "shot.npz")
    assert_refused("is damaged.*checksum", teem.bake, "shot.npz", "copy.npz")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize(
    ("name", "end"), [("a.npz", "SIGKILL"), ("a.three", "SIGKILL"), ("a.csv", "SIGTERM")]
)
def test_a_killed_bake_leaves_no_draft_for_good_and_a_live_one_keeps_its_own(name, end):
    line = [sys.executable, "-m", "teem", "bake", "flock.toml", "-o", name, "--seconds", "1e5", "--fps", "1"]
    with subprocess.Popen(line) as writer:
        try:
            while writer.poll() is None and not list(Path().glob(".teem-*/draft*")):
                time.sleep(0.02)
            teem.World().save("game.teem")
            assert list(Path().glob(".teem-*/draft*"))
        finally:
            writer.send_signal(getattr(signal, end))
    if end == "SIGKILL":
        teem.World().save("game.teem")
    assert not list(Path().glob(".teem-*")) and not Path(name).exists()


@pytest.mark.parametrize("name", ["a.npz", "a.glb", "a.usda", "a.godot", "a.three", "a.csv"])
def test_no_export_names_a_folder(name, folder):
    if name == "a.usda":
        pytest.importorskip("pxr")
    Path("dart.mtl").write_text(f"newmtl skin\nmap_Kd {folder / 'skin.png'}", "utf-8")
    level = teem.Mesh.from_file(folder / "dart.obj")
    world = teem.World(teem.Habitat(teem.Terrain.flat(texture=folder / "skin.png"), solids=level))
    world.add("starling", count=2, model=folder / "dart.obj", sprite=folder / "skin.png")
    teem.bake(world, folder / name, seconds=0, habitat=name != "a.csv")
    Path("dart.mtl").unlink()
    words = b"author", "author".encode("utf-32-le")  # as NumPy stores text
    assert not [path for path, data in contents().items() if any(word in data for word in words)]


def test_a_dataset_names_no_folder_and_keeps_what_is_not_its_to_lose(folder):
    options = SMALL | {"workers": 1, "restart": True}
    shutil.copy("dart.obj", "other.obj")
    teem.dataset("flock.toml", "set", vary={"group.starling.model": [str(folder / "other.obj")]}, **options)
    assert json.loads(Path("set/dataset.json").read_bytes())["runs"][0]["settings"] == {
        "group.starling.model": "other.obj"
    }
    assert not any(b"author" in data for data in contents().values())
    (own := Path("set/teem-train/v1-seed0-cam1/det.txt")).write_text("mine", "utf-8")
    Path("missed.toml").write_text(
        'marker = [{name = "gate", at = [40, 0, 30]}]\ncue = [{group = "starling", time = 8, at = "gate"}]\n'
        'timeline = [{time = 7.8, do = "move", thing = "gate", path = [[0, 90, 30]], seconds = 0.1}]\n'
        f"{FLOCK}",
        "utf-8",
    )
    assert_refused("was missed", teem.dataset, "missed.toml", "set", **options | {"seconds": 10, "fps": 1})
    teem.dataset("flock.toml", "set", **options)
    assert list(own.parent.iterdir()) == [own] and Path("set/teem-train/seed0-cam1/gt/gt.txt").exists()
