"""Compressed, skinned, morphed and hidden meshes, as levels."""

import numpy as np
import pytest
import trimesh
from support.gltf_rigs import Gltf

import teem

CUBE = trimesh.creation.box(bounds=[(0, 0, 0), (1, 1, 1)])


def cube():
    return Gltf(CUBE.vertices, CUBE.faces.ravel())


def solid(gltf, folder):
    triangles = teem.Mesh.from_file(gltf.save(folder / "a.gltf"), up="z").triangles()
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt(tmp_path, name):
    mesh = solid(cube().with_meshopt(name), tmp_path)
    assert (len(mesh.faces), mesh.volume, mesh.bounds.tolist()) == (12, 1, [[0, 0, 0], [1, 1, 1]])


def test_draco_keeps_each_vertexs_attributes(tmp_path):
    gltf = cube().with_draco(CUBE.vertices, CUBE.faces, COLOR_0=np.uint8(255 * CUBE.vertices))
    assert solid(gltf, tmp_path).volume == pytest.approx(1)
    (surface,) = teem.Mesh.from_file(tmp_path / "a.gltf", up="z")._surfaces
    assert surface.colors == pytest.approx(surface.positions, abs=1e-6)


@pytest.mark.parametrize("scene", [[0, 1], [0]], ids=["joints in the scene", "joints left out"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_only_its_joints_place_a_skinned_mesh(tmp_path, scene, mirror):
    gltf, is_top = cube(), CUBE.vertices[:, 2:]
    gltf.primitive["attributes"] |= {
        "JOINTS_0": gltf.add(is_top * (1, 0, 0, 0), "<u2"),
        "WEIGHTS_0": gltf.add([(1, 0, 0, 0)] * 8),
    }
    root = {"translation": [0, 5, 0], "scale": [mirror, 1, 1], "children": [2]}
    gltf.root["nodes"] = [{"mesh": 0, "skin": 0, "translation": [10, 0, 0]}, root, {"translation": [0, 0, 2]}]
    gltf.root |= {"skins": [{"joints": [1, 2]}], "scenes": [{"nodes": scene}]}
    mesh = solid(gltf, tmp_path)
    assert mesh.bounds.tolist() == [[min(mirror, 0), 5, 0], [max(mirror, 0), 6, 3]]
    assert mesh.volume == pytest.approx(3), "it faces outward"


def test_each_node_has_its_own_morph_weights_or_else_the_meshs(tmp_path):
    gltf = cube()
    gltf.primitive["targets"] = [{"POSITION": gltf.add(CUBE.vertices * (0, 0, 2))}]
    gltf.root["meshes"][0]["weights"] = [1]
    weights = {}, {"weights": [0]}, {"weights": [0.5]}
    gltf.root["nodes"] = [{"mesh": 0, "translation": [2 * x, 0, 0], **own} for x, own in enumerate(weights)]
    x, _, z = solid(gltf, tmp_path).vertices.T
    assert [z[x // 2 == copy].max() for copy in range(3)] == [3, 1, 2]


def test_a_hidden_node_hides_its_children_in_levels_stages_and_models(tmp_path):
    def node(x, is_visible, **more):
        visibility = {"KHR_node_visibility": {"visible": is_visible}}
        return {"mesh": 0, "translation": [x, 0, 0], "extensions": visibility, **more}

    gltf = cube()
    gltf.root["nodes"] = [node(0, True), node(10, False, children=[2]), node(10, True), {"name": "flag"}]
    gltf.root["extensionsRequired"] = ["KHR_node_visibility", "KHR_materials_unlit", "KHR_lights_punctual"]
    assert solid(gltf, tmp_path).bounds.tolist() == [[0, 0, 0], [1, 1, 1]]
    body = teem.Species.load("pigeon", model=tmp_path / "a.gltf").body
    assert len(teem.bodies.pose_table(body).levels[0].triangles) == 12
    gltf.root["nodes"][0] = node(0, False)
    assert teem.Stage.from_file(gltf.save(tmp_path / "b.gltf")).solid is None


@pytest.mark.parametrize("stray", [(0, 0, 1), (0, 0, 0), (0, 7, 0), (0, 1, 8)])
def test_a_face_with_no_area_leaves_a_block_closed(tmp_path, stray):
    vertices = np.vstack([CUBE.vertices, CUBE.vertices[:2].mean(axis=0)])
    level = teem.Mesh.from_file(
        Gltf(vertices, np.append(CUBE.faces, stray)).save(tmp_path / "a.gltf"), up="z"
    )
    assert teem.Habitat(solids=[level]).inside([(0.5, 0.5, 0.5), (2, 0.5, 0.5)]).tolist() == [True, False]
