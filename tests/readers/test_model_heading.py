"""Which way a model faces when nothing but its shape says so, and animations that belong together."""

import numpy as np
import pytest
import trimesh
from support.gltf_rigs import Gltf

import teem
from teem.bodies import pose_table
from teem.species.body_model import check_model

# From forward, left and up to a file with Y up.
FACINGS = {
    "+z": [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
    "-z": [(0, 0, -1), (-1, 0, 0), (0, 1, 0)],
    "+x": [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
    "-x": [(-1, 0, 0), (0, 0, 1), (0, 1, 0)],
}


def lump(size, x=0, z=0):
    ball = trimesh.creation.icosphere(1)
    return trimesh.Trimesh(ball.vertices * size + (x, 0, z), ball.faces)


def sheets(*corners, mirrored=True):
    fan = [(0, corner, corner + 1) for corner in range(1, len(corners) - 1)]
    sides = [(1, 1, 1), (1, -1, 1)][: 1 + mirrored]
    return trimesh.util.concatenate([trimesh.Trimesh(np.multiply(corners, side), fan) for side in sides])


ANIMALS = {
    "pigeon": lump((0.5, 0.15, 0.15))
    + lump(0.13, 0.52, 0.08)
    + sheets((0.25, 0.1, 0), (0.3, 0.6, 0.1), (-0.05, 1.2, 0), (-0.2, 0.1, 0))
    + sheets((-0.4, 0, 0), (-0.9, 0.22, 0), (-0.9, 0, 0)),
    "koi": lump((0.5, 0.1, 0.2)) + sheets((-0.45, 0, 0), (-0.8, 0, 0.22), (-0.8, 0, -0.22), mirrored=False),
    "monarch": sheets((0.1, 0, 0), (0.6, 0.7, 0), (0.5, 1, 0), (0, 0.7, 0), (-0.45, 0.6, 0), (-0.55, 0.2, 0)),
}


def normalized(points):
    points = np.unique(np.round((points - points.min(axis=0)) / np.ptp(points, axis=0).max(), 3), axis=0)
    return np.quantile(points, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0)


@pytest.mark.parametrize("facing", FACINGS)
@pytest.mark.parametrize("species", ANIMALS)
def test_a_static_model_flies_head_first(tmp_path, species, facing):
    animal = ANIMALS[species]
    file = Gltf(animal.vertices @ FACINGS[facing], animal.faces.ravel()).save(tmp_path / "a.gltf")
    body = teem.Species.load(species, model={"file": file, "animate": "still"}).body
    check_model(body.model, body.shape)  # which would warn of any doubt
    assert normalized(pose_table(body).pose("glide", 0)) == pytest.approx(
        normalized(animal.vertices), abs=0.02
    )


def test_a_shape_that_leaves_doubt_names_the_setting(tmp_path):
    cone = trimesh.creation.cone(0.3, 1, 8)
    file = Gltf(cone.vertices * (-1, 1, -1), cone.faces.ravel()).save(tmp_path / "a.gltf")
    with pytest.warns(teem.TeemWarning, match='assumed forward = "-z".*model.forward'):
        teem.World(threads=1).add("starling", count=1, model=file)
    group = teem.World(threads=1).add("starling", count=1, model={"file": file, "forward": "+z"})
    pose = pose_table(group.species.body).pose("glide", 0)
    assert abs(pose[pose[:, 0].argmin(), 1]) < 1e-6, "its point is behind, as the setting says"


def test_ends_that_differ_only_in_paint_are_in_doubt(tmp_path):
    def add(faces):
        (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nv 0 0 1\nv 2 0 0\nv -2 0 0\nv 0 0 -1\n{faces}")
        (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
        return teem.World(threads=1).add("starling", count=1, model=tmp_path / "a.obj")

    assert len(add("usemtl red\nf 1 2 4\nusemtl blue\nf 1 4 3\n")) == 1
    with pytest.warns(teem.TeemWarning, match="where its head is"):
        add("usemtl red\nf 1 2 3\nusemtl blue\nf 2 4 3\n")


def test_a_stroke_that_the_files_own_beat_overrules_is_named(tmp_path):
    file = two_winged(("Fly", [0, 1], 1)).save(tmp_path / "a.gltf")
    with pytest.warns(teem.TeemWarning, match="stroke can't apply without animate"):
        pose_table(teem.Species.load("pigeon", model={"file": file, "stroke": 20}).body)


def two_winged(*animations):
    """Each animation is a name, the wings that it swings, and its seconds. It holds any other still."""
    gltf = Gltf([(0, 0, 0.3), (0, 0, -0.3), (1, 0, 0)], [0, 1, 2])
    gltf.root["nodes"] = [{"mesh": 0}, {"mesh": 0, "scale": [-1, 1, 1]}]
    for name, swung, seconds in animations:
        times = np.linspace(0, seconds, 17)
        for node, side in enumerate((1, -1)):
            half_angles = side * 0.25 * np.cos(2 * np.pi * times / seconds) * (node in swung)
            turns = np.column_stack([0 * times, 0 * times, np.sin(half_angles), np.cos(half_angles)])
            gltf.animate(name, times, node=node, rotation=turns)
        right, left = gltf.root["animations"].pop(), gltf.root["animations"][-1]
        left["samplers"] += right["samplers"]
        left["channels"].append(right["channels"][0] | {"sampler": 1})
    return gltf


@pytest.mark.parametrize(
    ("names", "model", "both_beat"),
    [
        (("Wing.LAction", "Wing.RAction"), {}, True),
        (("flap_left", "flap_right"), {}, True),
        (("Fly", "KeyAction"), {}, True),
        (("wing_l", "wing_r", "Idle"), {}, True),
        (("Wing.LAction", "Wing.RAction"), {"clips": {"flap": "Wing.LAction"}}, True),
        (("Fly", "Attack"), {}, False),
        (("Fly", "KeyAction"), {"clips": {"flap": "Fly"}}, False),
    ],
)
def test_an_animation_for_each_wing_plays_as_one(tmp_path, names, model, both_beat):
    gltf = two_winged(*((name, [node], 1) for node, name in enumerate(names)))
    table = pose_table(
        teem.Species.load("pigeon", model={"file": gltf.save(tmp_path / "a.gltf"), **model}).body
    )
    poses = np.array([table.pose("flap", phase) for phase in np.arange(8) / 8])
    left, right = (np.ptp(poses[:, tip, 2]) for tip in (poses[0, :, 1].argmax(), poses[0, :, 1].argmin()))
    assert left > 0.2 and right == pytest.approx(left * both_beat, abs=0.01)
