"""Packs as Python writes and opens them. tests/library has the engine's side."""

import io

import pytest
from support.damaged_packs import mutated_packs
from typer.testing import CliRunner

import teem
from teem.cli.commands import app


@pytest.fixture
def world():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=200), solids=[teem.Box(6, at=(12, 0, 3))]))
    world.add("pigeon", count=10, at=(0, 0))
    world.add_threat((30, 0), name="cat")
    world.run(1)
    return world


def packed(world, **options):
    world.pack(file := io.BytesIO(), detail=3, **options)
    return file.getvalue()


def test_a_pack_repeats_leaves_the_world_alone_and_is_restored(world):
    before, data = world.state_hash(), packed(world, species="gull")
    assert world.state_hash() == before and packed(world, species=["gull"]) == data
    twin = teem.restore(io.BytesIO(data))
    world.run(2), twin.run(2)
    assert twin.state_hash() == world.state_hash() and list(twin.threats) == ["cat"]


def test_the_command_packs_a_scene_after_its_warm_up_and_others_read_that(tmp_path):
    pack = str(tmp_path / "pond.teempack")
    for command in (
        ["pack", "pond", "-o", pack, "--warmup", "1"],
        ["bake", pack, "-o", f"{pack}.npz", "--seconds", "0.1"],
    ):
        assert CliRunner().invoke(app, command).exit_code == 0
    (world := teem.load("pond", warmup=1)).run(1)
    assert teem.restore(pack).state_hash() == world.state_hash()


def test_what_needs_python_is_refused_and_nothing_is_written(world, tmp_path):
    action = world.schedule(9, "startle", at=(0, 0), radius=5)
    with pytest.raises(teem.TeemError, match="timeline or cues can't be packed"):
        world.pack(tmp_path / "world.teempack")
    action.remove()
    teem.behavior(lambda animals: (0, 0, 1), name="packed_lift")
    world.groups["pigeon"].set(behaviors={"packed_lift": 1})
    with pytest.raises(teem.TeemError, match="'pigeon' uses the Python function 'packed_lift'"):
        world.pack(tmp_path / "world.teempack")
    assert not list(tmp_path.iterdir())


def test_a_damaged_pack_is_refused_by_name(world, tmp_path):
    (cut := tmp_path / "cut.teempack").write_bytes(packed(world)[:-9])
    with pytest.raises(teem.TeemError, match=r"cut.teempack: the pack has [\d,]+ bytes, and should have"):
        teem.restore(cut)
    refused = []
    for file in mutated_packs(packed(world), tmp_path, 60):
        try:
            teem.restore(file).run(0.05)
        except teem.TeemError as error:
            refused.append(str(error).startswith(str(file)))
    assert len(refused) > 10 and all(refused)
