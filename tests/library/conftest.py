import pytest

import teem


@pytest.fixture
def world():
    """A little of all that a pack can hold."""
    habitat = teem.Habitat(
        teem.Terrain.hills(size=200, height_range=(0, 4)), solids=[teem.Box((6, 6, 9), at=(12, 0, 4))]
    )
    world = teem.World(habitat, wind=teem.Wind(speed=1), day=teem.Day(hour=10), seed=3)
    world.add_perch([(x, 5, 8) for x in range(12)], kind="wire", name="wire")
    world.add_solid(teem.Box((3, 2, 2), at=(-8, 0, 5)), name="cart")
    world.add(
        "pigeon", count=20, at=(0, 0), routine={"rest": 2, "wheeling": 0.5}, modes={"tight": {"cohesion": 20}}
    )
    world.add({"starling": 2, "gull": 1}, name="mix", count=30, at=(0, 0))
    world.add_marker((0, 0, 20), name="post")
    world.add_threat((60, 0, 5), 8, name="cat")
    world.add_trigger((0, 0), 20, mode="cluster", groups="mix", name="zone")
    world.run(3)
    return world


@pytest.fixture
def pack(world, tmp_path):
    world.pack(tmp_path / "world.teempack", species=["sparrow", "falcon", "sardine", "monarch"], detail=3)
    return tmp_path / "world.teempack"
