"""What users stored with a release opens whole. The files in each version's folder are never changed."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from released import stored

import teem
import teem.measure

VERSIONS = sorted(Path(__file__).parent.glob("v[0-9]*"))


@pytest.fixture(scope="module", params=VERSIONS, ids=lambda folder: folder.name)
def release(request, tmp_path_factory):
    """The scenes' folder, the folder of what it stored, and what it saw in those."""
    folder = tmp_path_factory.mktemp("released")
    with zipfile.ZipFile(request.param / "stored.zip") as archive:
        archive.extractall(folder)
    return stored.SOURCES, folder, json.loads((folder / "facts.json").read_text(encoding="utf-8"))


def assert_goes_on(world):
    before = {name: group.positions for name, group in world.groups.items()}
    world.run(3)
    for name, group in world.groups.items():
        assert group.positions.shape == before[name].shape and np.isfinite(group.positions).all()
    assert any((group.positions != before[name]).any() for name, group in world.groups.items())


@pytest.mark.parametrize("name", stored.SCENES)
def test_a_scene_loads(release, name):
    scenes, _, facts = release
    assert stored.layout_of(teem.load(scenes / f"{name}.toml")) == facts[f"{name}.toml"]


def test_a_species_file_loads(release):
    swift = teem.Species.load(release[0] / "swift.toml")
    assert (swift.name, swift.flight.speed, swift.behaviors["cohesion"].weight) == ("swift", 12, 9)


@pytest.mark.parametrize("name", stored.SCENES)
def test_a_snapshot_has_its_state_and_goes_on(release, name):
    _, folder, facts = release
    world = teem.restore(folder / f"{name}.teem", functions=[stored.tally])
    assert stored.state_of(world) == facts[f"{name}.teem"]
    assert_goes_on(world)


def test_a_restored_world_keeps_its_timeline_and_its_memory(release):
    world = teem.restore(release[1] / "park.teem", functions=[stored.tally])
    world.run(3)
    assert "tower pigeons" in world.events.group[world.events.kind == "flushed"]
    assert (world.groups["swift"].memory["tally.count"] == 2 * world.tick).all()


def test_a_snapshot_without_its_habitat_takes_it_from_another(release):
    _, folder, facts = release
    habitat = teem.restore(folder / "park.teem", functions=[stored.tally]).habitat
    world = teem.restore(folder / "park without its habitat.teem", habitat=habitat, functions=[stored.tally])
    assert stored.state_of(world) == facts["park.teem"]


def test_a_bake_plays_converts_and_is_measured(release, tmp_path):
    _, folder, facts = release
    assert stored.frames_of(teem.play(folder / "darts.npz")) == facts["darts.npz"]
    teem.bake(folder / "darts.npz", tmp_path / "darts.glb")
    assert (tmp_path / "darts.glb").read_bytes().startswith(b"glTF")
    from_npz, from_csv = (teem.measure.measure(folder / f"darts.{kind}").medians for kind in ("npz", "csv"))
    assert from_csv["swift"]["speed"] == pytest.approx(from_npz["swift"]["speed"], rel=1e-3)


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("pack[0-9]*")), ids=lambda each: each.name
)
def test_a_pack_and_a_games_save_have_their_state_and_go_on(folder, tmp_path):
    with zipfile.ZipFile(folder / "stored.zip") as archive:
        archive.extractall(tmp_path)
    for name, facts in json.loads((tmp_path / "facts.json").read_text(encoding="utf-8")).items():
        world = teem.restore(tmp_path / name)
        assert stored.state_of(world) == facts
        assert_goes_on(world)


def test_birds_keep_their_places_on_shapes_and_hold_the_perches_there():
    """It was saved by version 1, with 60 pigeons on a roof and a tower, of which 49 rest."""
    world = teem.restore(stored.SOURCES / "roof.teem")
    pigeons, perches = world.groups["pigeon"], world.habitat.perches
    before, is_resting = pigeons.positions, pigeons.states == pigeons.state_names.index("rest")
    places = dict(zip(perches.holders.tolist(), perches.positions, strict=True))
    feet = np.array([places[each] for each in pigeons.ids[is_resting]])
    assert is_resting.sum() == 49 and np.linalg.norm(before[is_resting] - feet, axis=1).max() < 0.3
    world.run(0.5)
    assert (np.linalg.norm(pigeons.positions - before, axis=1)[is_resting] < 0.5).mean() > 0.9
