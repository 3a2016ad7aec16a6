"""Scene and species files."""

import numpy as np
import pytest
from PIL import Image

import teem

SCENE = """\
version = 1
seed = 7
tick_rate = 30

[terrain]
file = "maps/terrain.png"
size = [400, 300]
height_range = [100, 160]

[[group]]
species = "starling"
name = "étourneaux"
count = 40
at = [10, 20]
radius = 15
flight.speed = 12
behaviors.cohesion = 3
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "maps").mkdir()
    heights = np.random.default_rng(0).integers(0, 65536, (16, 16), np.uint16)
    Image.fromarray(heights).save(tmp_path / "maps" / "terrain.png")
    return tmp_path


def loaded(folder, text, encoding="utf-8"):
    (folder / "scene.toml").write_bytes(text.encode(encoding))
    return teem.load(folder / "scene.toml")


def hash_after_a_moment(world):
    world.run(0.5)
    return world.state_hash()


def test_a_scene_mirrors_the_python_api(folder):
    terrain = teem.Terrain.from_file(folder / "maps/terrain.png", size=(400, 300), height_range=(100, 160))
    world = teem.World(teem.Habitat(terrain=terrain), seed=7, tick_rate=30)
    settings = {"flight": {"speed": 12}, "behaviors": {"cohesion": 3}}
    world.add("starling", name="étourneaux", count=40, at=(10, 20), radius=15, **settings)
    assert hash_after_a_moment(loaded(folder, SCENE)) == hash_after_a_moment(world)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SCENE, "utf-8-sig"),
        (SCENE, "utf-16"),
        (SCENE, "cp1252"),
        (SCENE.replace("\n", "\r\n"), "utf-8"),
        (SCENE.replace("maps/", "maps\\"), "utf-8"),
        (SCENE.replace("maps/", "maps\\\\"), "utf-8"),
        (SCENE.replace('"starling"', '"Starling"'), "utf-8"),
        (SCENE.replace("version = 1\n", "").rstrip(), "utf-8"),
    ],
)
def test_a_scene_as_people_save_it_reads_like_the_clean_one(folder, text, encoding):
    assert hash_after_a_moment(loaded(folder, text, encoding)) == hash_after_a_moment(loaded(folder, SCENE))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("count = 40", "cuont = 40", "'cuont'; did you mean 'count'"),
        ("[terrain]", "[terain]", "did you mean 'terrain'"),
        ("flight.speed", "flight.sped", "flight: unknown key 'sped'; did you mean 'speed'"),
        ("count = 40", "count = -40", r"\[\[group\]\] 1: count: .*-40"),
        ("radius = 15", "radius = nan", "radius: .*finite"),
        ("size = [400, 300]", "size = [400, nan]", "size"),
        ('"starling"', '"starlin"', "did you mean 'starling'"),
        ('"starling"', "starling", "line 11.*in quotes"),
        ("terrain.png", "gone.png", r"gone\.png: no such file"),
        ("version = 1", "version = 2", "upgrade teem"),
        ("seed = 7", "seed = true", "seed"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(folder, old, new, message):
    with pytest.raises(teem.TeemError, match=rf"scene\.toml: .*{message}") as caught:
        loaded(folder, SCENE.replace(old, new))
    assert len(str(caught.value).replace(str(folder), "")) < 200


@pytest.mark.filterwarnings("ignore::teem.TeemWarning")
def test_a_scene_cut_off_anywhere_loads_or_is_refused(folder):
    outcomes = set()
    for end in range(0, len(SCENE), 3):
        try:
            loaded(folder, SCENE[:end])
            outcomes.add("loaded")
        except teem.TeemError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}


def test_a_truncated_terrain_is_named(folder):
    png = folder / "maps" / "terrain.png"
    png.write_bytes(png.read_bytes()[:200])
    with pytest.raises(teem.TeemError, match=r"terrain\.png"):
        loaded(folder, SCENE)


def test_a_species_file_builds_on_a_preset(folder):
    (folder / "swift.toml").write_text('based_on = "starling"\n[flight]\nspeed = 16\n')
    group = loaded(folder, '[[group]]\nspecies = "swift.toml"\ncount = 3').groups["swift"]
    assert group.species.flight.speed == 16
    assert group.species.behaviors == teem.Species.load("starling").behaviors


def test_the_seed_can_be_replaced():
    assert teem.load("bats", seed=5).seed == 5
    assert teem.load("bats", seed=5).state_hash() == teem.load("bats", seed=5).state_hash()
    assert teem.load("bats", seed=5).state_hash() != teem.load("bats").state_hash()
