"""A stage's meshes and perches move as they are keyed, and so does any solid on the timeline."""

import io

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.gltf_rigs import KITE, Gltf

import teem

SLAB = np.array([(x, y, z) for x in (-4, 4) for y in (-0.5, 0) for z in (-2, 2)], float)
SLAB_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])[
    :, [0, 1, 2, 0, 2, 3]
].ravel()


def about_up(*degrees):
    return Rotation.from_euler("y", np.array(degrees)[:, None], degrees=True).as_quat()


def z_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * (1, -1, 1)


def loaded(folder, gltf, text=""):
    gltf.save(folder / "set.gltf")
    (folder / "shot.toml").write_text(f'stage.file = "set.gltf"\n{text}', encoding="utf-8")
    return teem.load(folder / "shot.toml")


def has_corners(triangles, points):
    gaps = np.linalg.norm(triangles.reshape(-1, 1, 3) - points, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 2e-3


def ferry():
    gltf = Gltf(SLAB, SLAB_FACES)
    gltf.root["nodes"] = [
        {"name": "quay", "mesh": 0, "translation": [0, 0, 30]},
        {"name": "ferry", "translation": [99, 99, 99], "children": [2, 3]},
        {"name": "deck", "mesh": 0, "translation": [3, 0, 0], "scale": [-1, 1, 2]},
        {"name": "perch mast", "translation": [2, 3, 0]},
    ]
    return gltf.animate("sail", [0, 8], node=1, translation=[(0, 5, 0), (8, 5, 0)], rotation=about_up(0, 80))


def on_the_ferry(points, time):
    return z_up(Rotation.from_quat(about_up(10 * time)).apply(points) + np.array([time, 5, 0]))


@pytest.mark.parametrize("turn", [0, (20, 0, 70)])
def test_meshes_and_perches_are_where_the_file_has_them_also_after_a_restore(tmp_path, turn):
    stage = teem.Stage.from_file(
        ferry().save(tmp_path / "set.gltf"), start=1.01, at=(5, 0, 1), rotation=turn, scale=2
    )
    world = teem.World(teem.Habitat(solids=stage.solid))
    stage.add_to(world)
    placing = Rotation.from_euler("xyz", turn or (0, 0, 0), degrees=True)
    assert stage.solid.object_names == ("set.gltf", "quay") and list(world.solids) == ["ferry"]
    for time in (1.01, 3.01, 5.01, 7.01, 8):
        deck, mast = (
            placing.apply(2 * on_the_ferry(each, time)) + np.array([5, 0, 1])
            for each in (SLAB * (1, 1, 2) + (3, 0, 0), [(2, 3, 0)])
        )
        assert has_corners(world.solids["ferry"].shape.triangles(), deck)
        assert np.allclose(world.perches["perch mast"].at, mast, atol=2e-3)
        world.save(snapshot := io.BytesIO())
        world = teem.restore(io.BytesIO(snapshot.getvalue()))
        world.run(2)


def test_birds_ride_a_moving_mesh_and_meet_a_cue_on_it(tmp_path):
    world = loaded(
        tmp_path,
        ferry(),
        """terrain.generate = "flat"
        group = [
            {name = "riders", species = "pigeon", count = 4, seated = {on = "deck"}},
            {name = "guest", species = "pigeon", count = 1, at = [-15, -10, 12]},
        ]
        timeline = [{time = 99, do = "release", group = "riders"}]
        cue = [{group = "guest", time = 6, perch = "perch mast", stay = 5}]""",
    )
    before = world.groups["riders"].positions.copy()
    world.run(7)
    aboard = (before - (0, 0, 5))[:, [0, 2, 1]] * (1, 1, -1)
    assert np.allclose(world.groups["riders"].positions, on_the_ferry(aboard, 7), atol=0.02)
    assert not any(cue.is_missed for cue in world.cues.values())
    assert np.allclose(world.groups["guest"].positions, on_the_ferry([(2, 3, 0)], 7), atol=0.2)


def test_what_does_not_move_in_the_shot_stands_as_it_is_at_the_start(tmp_path):
    for text, time in (("stage.start = 9", 8), ("stage.start = 2\nstage.animate = false", 2)):
        world = loaded(tmp_path, ferry(), text)
        corners = np.vstack(
            [on_the_ferry(SLAB * (1, 1, 2) + (3, 0, 0), time), z_up(SLAB + np.array([0, 0, 30]))]
        )
        assert has_corners(world.habitat.triangles(), corners) and not world.solids and not world.timeline


def test_the_bounds_take_in_where_a_mesh_goes(tmp_path):
    assert loaded(tmp_path, ferry()).bounds.max[0] > 8 + 4


def test_a_stage_may_have_only_meshes_that_move(tmp_path):
    gltf = ferry()
    del gltf.root["nodes"][0]["mesh"]
    assert loaded(tmp_path, gltf).bounds.max[0] > 8 + 4
    stage = teem.Stage.from_file(tmp_path / "set.gltf")
    stage.add_to(world := teem.World(teem.Habitat(solids=stage.solid)))
    assert len(world.habitat.triangles()) == 12


def skinned(weights):
    """Two kites, of which the second joint swings."""
    gltf = Gltf(np.vstack([KITE, KITE + np.array([0, 5, 0])]), [0, 2, 1, 0, 1, 3, 4, 6, 5, 4, 5, 7])
    gltf.primitive["attributes"] |= {
        "JOINTS_0": gltf.add([(0, 1, 0, 0)] * 8, "<u2"),
        "WEIGHTS_0": gltf.add([(1 - each, each, 0, 0) for each in weights]),
    }
    gltf.root["nodes"] = [{"name": "mill", "mesh": 0, "skin": 0}, {"children": [2]}, {"name": "sails"}]
    gltf.root["skins"] = [{"joints": [1, 2]}]
    return gltf.animate("turn", [0, 1], node=2, rotation=about_up(0, 90))


def test_a_rigid_part_of_a_skin_follows_its_bone(tmp_path):
    world = loaded(tmp_path, skinned([0] * 4 + [1] * 4))
    world.run(1)
    sails = Rotation.from_quat(about_up(90)).apply(KITE + np.array([0, 5, 0]))
    assert has_corners(world.habitat.triangles(), z_up(np.vstack([KITE, sails])))


@pytest.mark.parametrize("way", ["skin", "morph", "scale", "appearing", "vanishing"])
def test_a_mesh_that_changes_shape_is_named(tmp_path, way):
    gltf = Gltf().with_morph()
    gltf.root["nodes"][0]["name"] = "mill"
    sizes = {"scale": (1, 2), "appearing": (0, 1), "vanishing": (1, 0)}
    if way in sizes:
        gltf.root["nodes"].append({"name": "gate"})
        gltf.animate("grow", [0, 1], scale=[[each] * 3 for each in sizes[way]])
    else:
        gltf = skinned([0.3] * 8) if way == "skin" else gltf.animate("flex", [0, 1], weights=[0, 1])
    with pytest.warns(teem.TeemWarning, match=r"changes size \('mill'\)"):
        world = loaded(tmp_path, gltf)
    world.run(1.5)
    assert way not in ("scale", "vanishing") or has_corners(world.habitat.triangles(), z_up(KITE))


def test_in_2d_a_mesh_keeps_its_depth(tmp_path):
    world = loaded(tmp_path, ferry(), "dimensions = 2")
    world.run(2)
    assert np.allclose(world.solids["ferry"].at, (2, 0, 5))


@pytest.mark.parametrize(
    ("rotations", "degrees"),
    [([0, 720], 180), ([(0, 0, 0), (0, 0, 80), (0, 0, 0)], 40), ([(0, 0, 0, 2), (0, 0, -1, -1)], 22.5)],
)
def test_the_timeline_turns_a_solid(rotations, degrees):
    world = teem.World()
    door = world.add_solid(teem.Box((4, 1, 1)), name="door")
    world.schedule(0, "move", thing="door", path=[(1, 2, 3)], rotations=rotations, seconds=4)
    world.run(1 + 1 / 60)
    assert np.allclose(
        door.shape.triangles(), teem.Box((4, 1, 1), at=(1, 2, 3), rotation=degrees).triangles()
    )


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"rotations": [0, 90]}, "seconds: is required"),
        ({"rotations": [0, (0, 0, 9)], "seconds": 1}, "all have one number"),
        ({"rotations": [0, 90], "times": [1]}, "one for each"),
        ({"rotations": [0], "kind": "perch"}, "several places"),
        ({"rotations": [0], "thing": "lure"}, "are for solids"),
        ({"kind": "marker"}, "unknown marker 'door'"),
    ],
)
def test_a_move_that_cannot_be_made_is_refused(settings, fault):
    world = teem.World()
    world.add_solid(teem.Box(1), name="door")
    world.add_perch([(0, 0, 5), (1, 0, 5)], name="door")
    world.add_marker((0, 0, 0), name="lure")
    with pytest.raises(teem.TeemError, match=fault):
        world.schedule(0, "move", **{"thing": "door", "path": [(0, 0, 0)]} | settings)
