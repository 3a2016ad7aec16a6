"""A glTF file as a stage, and the add-on's zip. tests/engines tries both with Blender itself."""

import ast
import io
import re
import subprocess
import sys
import tomllib
import zipfile

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.filmed_worlds import MAGENTA, is_magenta
from support.gltf_rigs import Gltf

import teem
from teem.cli.summaries import summary
from teem.render import Renderer

QUARTER = np.sqrt(0.5)


def staged(*nodes, with_mesh=True):
    gltf = Gltf()
    gltf.root["nodes"] += nodes
    gltf.root["cameras"] = [
        {"type": "perspective", "perspective": {"yfov": np.radians(30), "znear": 0.1}},
        {"type": "orthographic", "orthographic": {}},
    ]
    if not with_mesh:
        del gltf.root["meshes"], gltf.root["nodes"][0]["mesh"]
    return gltf


def loaded(folder, gltf, text=""):
    gltf.save(folder / "set.gltf")
    (folder / "shot.toml").write_text(f'stage.file = "set.gltf"\n{text}', encoding="utf-8")
    return teem.load(folder / "shot.toml")


def test_one_file_gives_solids_a_camera_markers_and_perches(tmp_path):
    gltf = staged(
        {"name": "house", "translation": [10, 0, 0], "rotation": [0, QUARTER, 0, QUARTER], "children": [2]},
        {"name": "Perch.001", "translation": [2, 5, 0]},
        {"name": "sill", "translation": [0, 9, -4]},
        {"name": "eye", "camera": 0, "translation": [0, 2, 30]},
        {"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "mine"},
    )
    world = loaded(
        tmp_path,
        gltf,
        """marker = [{name = "mine", at = [7, 7, 7]}]
        group = [{species = "pigeon", count = 1, at = [20, 0, 12]}]
        cue = [{group = "pigeon", time = 8, perch = "sill"}]""",
    )
    assert len(world.habitat.triangles()) == 2 and sorted(world.perches) == ["Perch.001", "sill"]
    places = {"mine": (7, 7, 7), "house": (10, 0, 0), "Perch.001": (10, 2, 5), "sill": (0, 4, 9)}
    assert {name: tuple(np.round(each.at, 6)) for name, each in world.markers.items()} == places
    assert np.allclose([world.camera.position, world.camera.target], [(0, -30, 2), (0, -10, 2)])
    assert np.allclose([world.bounds.min, world.bounds.max], [(-2, -1, 0), (30, 24, 20)]), (
        "the empties are within"
    )
    assert world.camera.field_of_view == pytest.approx(30)
    said = " ".join(summary(world).split())
    assert "markers mine, house, Perch.001, sill" in said and "named perches Perch.001, sill" in said
    assert "camera fixed" in said and "cue at 8 s, by animal 0" in said
    assert loaded(tmp_path, gltf, 'camera.kind = "orbit"').camera.kind == "orbit"


def test_its_placing_moves_all_its_parts_together(tmp_path):
    gltf = staged({"name": "tip", "translation": [2, 0, 0]}, {"camera": 0, "translation": [0, 0, 1]})
    stage = teem.Stage.from_file(
        gltf.save(tmp_path / "set.gltf"), at=(5, 0, 1), rotation=90, scale=3, perch_names="T*"
    )
    for point in (stage.points["tip"], stage.camera.position):
        assert np.linalg.norm(stage.solid.triangles() - point, axis=2).min() < 1e-6
    assert np.allclose(stage.points["tip"], (5, 6, 1)) and stage.perch_names == ("tip",)


def test_cameras_and_empties_move_as_they_are_keyed(tmp_path):
    gltf = staged(
        {"name": "crane", "children": [2]},
        {"camera": 0, "translation": [0, 0, 10]},
        {"name": "lure"},
        with_mesh=False,
    )
    gltf.animate("swing", [1, 3], node=1, rotation=[(0, 0, 0, 1), (0, QUARTER, 0, QUARTER)])
    gltf.animate("hop", [0, 2, 2.5], "STEP", node=3, translation=[(1, 0, 0), (2, 0, 0), (3, 0, 0)])
    gltf.animate("zoom", [1, 3], pointer=np.radians([30, 10]))
    pointer = {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}
    gltf.root["animations"][-1]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    chaser = 'group = [{species = "starling", count = 0, behaviors.seek.target = "lure"}]'
    world, lures = loaded(tmp_path, gltf, f"stage.start = 1\nwarmup = 0.5\n{chaser}"), []
    assert len(world.timeline) == 1 and not loaded(tmp_path, gltf).timeline, "only what is named moves"
    world.save(snapshot := io.BytesIO())
    world = teem.restore(io.BytesIO(snapshot.getvalue()))
    teem.bake(
        world,
        tmp_path / "shot.npz",
        seconds=3,
        fps=10,
        each_frame=lambda world: lures.append(world.markers["lure"].at[0]),
    )
    assert [lures[frame] for frame in (0, 9, 11, 14, 16, 29)] == [1, 1, 2, 2, 3, 3]
    shots = np.load(tmp_path / "shot.npz")["camera"][[0, 10, 29]]
    assert np.allclose(shots[:, :3], [(0, -10, 0), (10 * QUARTER, -10 * QUARTER, 0), (10, 0, 0)], atol=0.01)
    assert np.allclose(shots[:, 3:6], -shots[:, :3], atol=0.01) and np.allclose(
        shots[:, 6], (30, 20, 10), atol=0.01
    )


@pytest.mark.parametrize(
    "rotation", [(0.6, 0.2, 0.1, 0.77), (-QUARTER, 0, 0, QUARTER), (-0.5, 0.5, 0.5, 0.5)]
)
def test_a_cameras_roll_and_lens_shift_reach_pictures_labels_and_bakes(rotation, tmp_path):
    gltf = staged({"name": "dutch", "camera": 0, "rotation": rotation}, with_mesh=False)
    gltf.root["scenes"] = [
        {
            "extras": {"teem": {"shifts": {"dutch": [[0, 0.4, -0.2]]}}},
            "nodes": [0, len(gltf.root["nodes"]) - 1],
        }
    ]
    world, (width, height) = loaded(tmp_path, gltf), (160, 90)
    # It is outside the frame of a camera with no shift.
    x, y, z = Rotation.from_quat(rotation).apply(local := np.array([3.0, -1, -5]))
    world.add("starling", positions=[(x, -z, y)], body=MAGENTA)
    focal = height / 2 / np.tan(np.radians(15))
    pixel = np.array([width / 2 - 0.4 * height, height / 2 - 0.2 * height]) + focal * local[:2] / (5, -5)
    with Renderer(world, (width, height)) as renderer:
        picture, labels = renderer.draw(), renderer.labels()
    for shown in (is_magenta(picture), labels.mask == 0):
        assert np.argwhere(shown).mean(axis=0)[::-1] + 0.5 == pytest.approx(pixel, abs=2.5)
    projected = labels.intrinsics @ labels.extrinsics @ (x, -z, y, 1)
    assert projected[:2] / projected[2] == pytest.approx(pixel, abs=0.01)
    teem.bake(world, tmp_path / "shot.npz", seconds=0)
    baked = np.load(tmp_path / "shot.npz")
    assert (baked["camera_shift"].tolist(), baked["camera_roll"][0]) == ([[0.4, -0.2]], world.camera.roll)
    assert teem.play(tmp_path / "shot.npz").camera == world.camera


@pytest.mark.parametrize(
    ("node", "text", "fault"),
    [
        ({"name": "wide", "camera": 0}, 'stage.camera = "wid"', "unknown camera 'wid'; did you mean 'wide'?"),
        ({"name": "gate"}, 'stage.camera = "wide"', "tick Include > Cameras"),
        ({"name": "plan", "camera": 1}, 'stage.camera = "plan"', "'plan' is orthographic"),
        ({"name": "gate"}, "stage.perch_name = 1", "did you mean 'perch_names'"),
        ({"name": "gate", "translation": [1e300, 0, 0]}, "", "empty 'gate'"),
        ({"name": "gate", "translation": "far"}, "", "is damaged"),
        ({"camera": 7}, "", "refers to cameras[7]"),
        ({}, "", "has no meshes, cameras or empties"),
    ],
)
def test_a_fault_names_its_place(node, text, fault, tmp_path):
    with pytest.raises(teem.TeemError, match=rf"shot.toml: \[stage\]: .*{re.escape(fault)}"):
        loaded(tmp_path, staged(node, with_mesh=False), text)


@pytest.mark.parametrize("settings", [{"times": [0]}, {"times": [1, 1]}, {"times": [0, 1], "seconds": 2}])
def test_a_paths_times_must_fit_it(settings):
    world = teem.World()
    world.add_marker((0, 0, 0), name="lure")
    with pytest.raises(teem.TeemError, match="times"):
        world.schedule(0, "move", thing="lure", path=[(0, 0, 0), (1, 0, 0)], **settings)


def test_the_addon_needs_nothing_that_blender_lacks(tmp_path):
    subprocess.run([sys.executable, "-m", "teem", "addon"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "teem_blender.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    manifest = tomllib.loads(files.pop("teem_blender/blender_manifest.toml"))
    assert teem.__version__.startswith(manifest["version"]) and "teem_blender/__init__.py" in files
    needed = set()
    for node in (node for text in files.values() for node in ast.walk(ast.parse(text))):
        if isinstance(node, ast.Import):
            needed |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            needed.add(node.module)
    outside = {name.partition(".")[0] for name in needed} - sys.stdlib_module_names
    assert outside == {"bpy", "bpy_extras", "mathutils", "numpy"}


def test_a_bake_has_its_habitats_meshes_only_on_request(tmp_path):
    world = teem.World(teem.Habitat(solids=teem.Box((2, 4, 6), at=(10, 20, 3))))
    teem.bake(world, tmp_path / "plain.npz", seconds=0.1)
    teem.bake(tmp_path / "plain.npz", tmp_path / "full.npz", habitat=True)
    assert not {"habitat_glb", "camera"} & set(np.load(tmp_path / "plain.npz"))
    (tmp_path / "habitat.glb").write_bytes(np.load(tmp_path / "full.npz")["habitat_glb"].tobytes())
    assert np.allclose(
        teem.Mesh.from_file(tmp_path / "habitat.glb").triangles().max(axis=(0, 1)), (11, 22, 6)
    )
