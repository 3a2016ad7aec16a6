"""Perches that are found on meshes and other shapes."""

import io
import json
import struct

import numpy as np
import pytest
from scipy.spatial import cKDTree
from support.collision_checker import Checker
from support.perching_birds import is_in

import teem

pytestmark = pytest.mark.filterwarnings("ignore::teem.TeemWarning")

# A gabled house with no underside, 8 m long with its ridge at 5 m.
HOUSE = np.array([(x, y, z) for x in (-4, 4) for y, z in ((-3, 0), (-3, 3), (0, 5), (3, 3), (3, 0))], float)
SIDES = [face for i in range(4) for face in ((i, i + 5, i + 6), (i, i + 6, i + 1))]
FACES = np.array([*SIDES, (0, 1, 3), (1, 2, 3), (0, 3, 4), (5, 8, 6), (6, 8, 7), (5, 9, 8)])


def found(*shapes, **habitat):
    perches = teem.Habitat(solids=shapes, **habitat).perches
    return perches.positions, perches.kinds


def yard(**settings):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=200)), **settings)


def restored(world):
    world.save(file := io.BytesIO())
    file.seek(0)
    return teem.restore(file)


@pytest.mark.parametrize(
    ("file", "scale", "least"),
    [
        ("nav_test.obj", 1, 1500),
        ("pathfinding_level.glb", 1, 150),
        ("Houses_SecondAge_1_Level3.glb", 1, 2),
        ("Houses_SecondAge_1_Level3.glb", 10, 100),
        ("kaykit/building_A.gltf", 6, 100),
        ("kaykit/bench.obj", 5, 2),
    ],
)
def test_on_real_levels_they_lie_on_the_surface_with_room_and_apart(samples, file, scale, least):
    mesh = teem.Mesh.from_file(samples / "level" / file, scale=scale)
    (feet, _), checker = found(mesh), Checker(mesh.triangles())
    middles = feet + np.array([0, 0, 0.09])
    assert len(feet) >= least
    assert checker.distances(feet, feet, 1).max() < 0.002
    assert checker.distances(middles, middles, 1).min() > 0.05
    assert not cKDTree(feet).query_pairs(0.65)


@pytest.mark.parametrize("at", [(0, 0, 0), (5e6, -3e6, 900)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_ridge_is_a_row_in_order_whatever_the_winding_or_welding(order, at):
    feet, kinds = found(teem.Mesh(HOUSE[FACES[:, ::order]], at=at))
    ridge = np.flatnonzero(kinds == "ridge")
    assert len(ridge) == 11 and (np.diff(ridge) == 1).all()
    assert np.allclose(feet[ridge, 1:] - at[1:], (0, 5), atol=0.002)
    assert abs(np.diff(feet[ridge, 0]).sum()) == pytest.approx(80 / 11)


def test_each_shape_has_its_kinds():
    feet, kinds = found(teem.Box((6, 0.1, 1)))
    assert set(kinds) == {"rail"} and np.allclose(feet[:, 1:], (0, 0.5), atol=0.02)
    assert set(found(teem.Box((6, 0, 1)))[1]) == set(found(teem.Capsule((0, 0), (9, 0), 0.02))[1]) == {"rail"}
    for post in (teem.Cylinder(0.15, 4), teem.Sphere(2), teem.Capsule((0, 0, 0), (0, 0, 1.5), 0.5)):
        feet, kinds = found(post)
        assert list(kinds) == ["top"] and np.allclose(feet, (0, 0, 2), atol=0.002)
    assert set(found(teem.Box(3))[1]) == {"ledge", "top"}
    feet, kinds = found(teem.Cylinder(3, 1))
    assert np.linalg.norm(np.diff(feet[kinds == "ledge"], axis=0), axis=1).max() < 0.8
    assert 50 < (found(teem.Box((40, 40, 1)))[1] == "plaza").sum() < 400


def test_none_is_buried_drowned_or_sealed_in():
    floor, block = teem.Box((14, 12, 0)), teem.Box(4, at=(20, 0, 2), perches=False)
    hidden = teem.Box(1, at=(20, 0, 1)), teem.Box(1, at=(0, 0, 0.5)), teem.Box(1, at=(30, 0, -1))
    feet, _ = found(floor, teem.Mesh(HOUSE, FACES), block, *hidden, terrain=teem.Terrain.flat(size=99))
    assert feet[:, 0].max() < 7
    assert not ((np.abs(feet[:, :2]) < (3.9, 2.9)).all(axis=1) & (feet[:, 2] < 2.9)).any()
    assert not len(found(teem.Box(2), water=teem.Water(level=3))[0])
    indoors, _ = found(teem.Box((9, 9, 4), hollow=True), teem.Box(1, at=(0, 0, -1.5)))
    assert np.isclose(indoors[:, 2], -1).any()


def test_a_prop_s_perches_and_sitters_move_with_it_and_go_with_it():
    world = yard()
    cart = world.add_solid(teem.Box((4, 2, 1), at=(0, 0, 1)), name="cart")
    birds = world.add("pigeon", count=4, seated={"on": "cart"}, routine={"rest": 1e6, "still": True})
    before, sitters = world.habitat.perches.positions, birds.positions
    for step in np.arange(1, 91):
        cart.move((step / 9, 0, 1 + step / 90), rotation=step)
        world.step(1 / 60)
    turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    assert np.allclose(world.habitat.perches.positions, before @ turn + (10, 0, 1))
    assert is_in(birds, "rest").all() and np.allclose(birds.positions, sitters @ turn + (10, 0, 1), atol=0.01)
    cart.remove()
    world.run(0.5)
    assert not len(world.habitat.perches) and not is_in(birds, "rest").any()


def test_a_chunk_s_shapes_have_perches_while_it_is_there():
    world = teem.World(teem.Habitat(teem.Tiles.pushed(tile_size=64, samples=2)))
    chunk = world.add_chunk((0, 0), 5, solids=[teem.Box(2, at=(9, 9, 6)), teem.Box(2, at=(20, 9, 2))])
    twin = restored(world)
    assert len(world.habitat.perches) > 4 and np.allclose(world.habitat.perches.positions[:, 2], 7)
    assert np.array_equal(twin.habitat.perches.ids, world.habitat.perches.ids)
    chunk.remove()
    assert not len(world.habitat.perches)


def test_perches_are_removed_by_ids_region_or_kind():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=99), solids=[teem.Box(8, at=(0, 0, 4))]))
    birds = world.add("pigeon", count=20, seated="ledge", routine={"rest": 1e6, "still": True})
    perches = world.habitat.perches
    held, sitter = perches.ids[perches.holders >= 0][0], perches.holders[perches.holders >= 0][0]
    assert world.remove_perches([held, held, -5]) == 1
    world.step(1 / 60)
    assert list(birds.ids[~is_in(birds, "rest")]) == [sitter]
    assert world.remove_perches(at=(4, 4), radius=3) > 3 and world.remove_perches(kinds="plaza") > 0
    assert "plaza" not in perches.kinds and np.linalg.norm(perches.positions[:, :2] - 4, axis=1).min() > 3
    world.run(20)
    assert np.array_equal(restored(world).habitat.perches.holders, perches.holders)
    for wrong in ({}, {"at": (0, 0)}, {"ids": "all"}, {"kinds": "legde"}):
        with pytest.raises(teem.TeemError):
            world.remove_perches(**wrong)


def test_found_perches_give_way_to_the_user_s_own():
    world = yard()
    world.add_solid(teem.Box((0.3, 0.3, 4), at=(0, 0, 2)))
    world.add_perch([(0, 0, 4), (5, 0, 4)], kind="post")
    for x in (5, 10):
        world.add_solid(teem.Box((0.3, 0.3, 4), at=(x, 0, 2)))
    assert list(world.habitat.perches.kinds) == ["post", "post", "top"]


def test_results_depend_neither_on_when_they_are_found_nor_on_saving():
    def played(between):
        world = teem.World(teem.Habitat(teem.Terrain.flat(size=99), solids=[teem.Mesh(HOUSE, FACES)]), seed=3)
        edits = [
            lambda: world.add_solid(teem.Box(3, at=(12, 0, 2), rotation=(10, 0, 30)), name="crate"),
            lambda: world.add_perch((0, 12, 3)),
            lambda: world.solids["crate"].move((14, 3, 2), rotation=70),
            lambda: world.add("pigeon", count=12, seated=True, routine={"rest": 1}),
            lambda: world.remove_perches(at=(0, 0), radius=3),
            lambda: world.run(2),
            lambda: world.solids["crate"].move((14.1, 3, 2)),
            lambda: world.run(4),
        ]
        for edit in edits:
            edit()
            world = between(world)
        return world.state_hash(), world.habitat.perches.positions.tobytes()

    assert played(lambda world: world) == played(restored) == played(lambda w: len(w.habitat.perches) and w)


def two_tables(folder, suffix):
    """Level squares 3 m wide at a height of 2 m: "west", and "east", which is part of "pair"."""
    square = np.array([(0, 2, 0), (0, 2, 3), (3, 2, 3), (0, 2, 0), (3, 2, 3), (3, 2, 0)], "<f4")
    if suffix == "obj":
        points = "".join(f"v {x + shift} {y} {z}\n" for shift in (-9, 6) for x, y, z in square)
        content = f"{points}o west\nf 1 2 3 6\no pair\ng east\nf 7 8 9\nf 10 11 12\n".encode()
    else:
        nodes = [{"name": "west", "mesh": 0, "translation": [-9, 0, 0]}, {"name": "pair", "children": [2]}]
        document = {
            "asset": {"version": "2.0"},
            "nodes": [*nodes, {"name": "east", "mesh": 0, "translation": [6, 0, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 72}],
            "buffers": [{"byteLength": 72}],
        }
        text = json.dumps(document).encode().ljust(1000)
        content = struct.pack("<4sIII4s1000sI4s", b"glTF", 2, 1100, 1000, b"JSON", text, 72, b"BIN\0")
        content += square.tobytes()
    (folder / f"tables.{suffix}").write_bytes(content)
    return folder / f"tables.{suffix}"


@pytest.mark.parametrize("suffix", ["obj", "glb"])
def test_birds_are_seated_on_an_object_within_a_mesh(tmp_path, suffix):
    world = yard()
    world.add_solid(teem.Mesh.from_file(two_tables(tmp_path, suffix), at=(1, 0, 0)))
    world = restored(world)
    for name, side in (("west", -1), ("east", 1), ("pair", 1)):
        birds = world.add("sparrow", count=5, name=name, seated={"on": name})
        assert (birds.positions[:, 0] * side > 4).all()
    with pytest.raises(teem.TeemError, match=r"known ones are east, pair, solid 1, tables\.\w+, west"):
        world.add("sparrow", count=1, seated={"on": "xyz"})


def test_a_scene_can_turn_them_off(tmp_path):
    mesh = two_tables(tmp_path, "obj").name
    for switch, has_any in (("true", True), ("false", False)):
        (tmp_path / "scene.toml").write_text(f'[[mesh]]\nfile = "{mesh}"\nperches = {switch}\n')
        assert bool(len(teem.load(tmp_path / "scene.toml").habitat.perches)) == has_any
