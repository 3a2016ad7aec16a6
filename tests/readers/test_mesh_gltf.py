import base64
import io
import json
import math
import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from teem.errors import TeemError, TeemWarning
from teem.habitat.shapes import Mesh, local_pieces, shape_to_stored

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], np.float32)
PIXELS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8)


class Gltf:
    """A file of one mesh in one node, for a test to alter."""

    def __init__(self, folder, positions=TRIANGLE, **accessor):
        self.folder, self.data = folder, b""
        self.primitive = {"attributes": {}}
        self.json = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [self.primitive]}],
            "bufferViews": [],
            "accessors": [],
        }
        self.attribute("POSITION", positions, **accessor)

    def view(self, data):
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, array, **more):
        kind = "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"
        table = {"componentType": COMPONENTS[array.dtype.name], "count": len(array), "type": kind}
        self.json["accessors"].append({"bufferView": self.view(array.tobytes()), **table, **more})
        return len(self.json["accessors"]) - 1

    def attribute(self, name, array, **more):
        self.primitive["attributes"][name] = self.accessor(array, **more)

    def texture(self, image, **use):
        self.attribute("TEXCOORD_0", TRIANGLE[:, :2])
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **use}}}
        self.json.update(images=[image], textures=[{"source": 0}], materials=[material])
        self.primitive["material"] = 0

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}], **self.json}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
        path = self.folder / "level.glb"
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path

    def gltf(self, uri, encoding="utf-8"):
        path = self.folder / "level.gltf"
        path.write_text(
            json.dumps({"buffers": [{"byteLength": len(self.data), "uri": uri}], **self.json}), encoding
        )
        return path

    def read(self):
        return Mesh.from_file(self.glb(), up="z")


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def png():
    file = io.BytesIO()
    Image.fromarray(PIXELS).save(file, "PNG")
    return file.getvalue()


def test_nested_scaled_and_mirrored_nodes_agree_with_trimesh(tmp_path):
    ball = trimesh.creation.icosphere(1)
    file = Gltf(tmp_path, ball.vertices.astype(np.float32))
    file.attribute("NORMAL", ball.vertices.astype(np.float32))
    file.primitive["indices"] = file.accessor(ball.faces.astype(np.uint16).ravel())
    turn = Rotation.from_euler("xyz", (10, 50, 80), degrees=True).as_quat().tolist()
    file.json["nodes"] = [
        {"children": [1, 2], "rotation": turn, "scale": [1, 2, 3], "translation": [5, 6, 7]},
        {"mesh": 0, "scale": [-1, 1, 1], "translation": [9, 0, 0], "children": [3]},
        {"mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 2, 0, 0, -9, 0, 1]},
        {"mesh": 0, "scale": [1, 1, -1], "rotation": turn, "translation": [0, 0, 9]},
        {"mesh": 0, "name": "in no scene"},
    ]
    mesh, judge = file.read(), trimesh.load_mesh(file.glb())
    ours = trimesh.Trimesh(**trimesh.triangles.to_kwargs(mesh.triangles()))
    assert len(ours.faces) == 3 * len(ball.faces) and local_pieces(mesh).encloses.all()
    assert ours.volume == pytest.approx(judge.volume)
    assert np.sort(ours.triangles_center, axis=0) == pytest.approx(np.sort(judge.triangles_center, axis=0))
    (surface,) = mesh._surfaces
    scene, misses = trimesh.load_scene(file.glb()), []
    for node in scene.graph.nodes_geometry:
        matrix = scene.graph[node][0]
        normals = trimesh.util.unitize(ball.vertices @ np.linalg.inv(matrix[:3, :3]))
        wanted = np.hstack([trimesh.transform_points(ball.vertices, matrix), normals])
        misses.append(cdist(np.hstack([surface.positions, surface.normals]), wanted).min(axis=1))
    assert np.min(misses, axis=0).max() < 1e-4


def test_instances_are_placed_within_their_node_and_those_of_no_size_are_hidden(tmp_path):
    file = Gltf(tmp_path)
    attributes = {
        "TRANSLATION": file.accessor(np.array([(1, 0, 0), (0, 0, 5), (7, 7, 7)], np.float32)),
        "SCALE": file.accessor(np.array([(1, 1, 1), (3, 3, 3), (0, 0, 0)], np.float32)),
    }
    file.json["nodes"][0].update(
        scale=[2] * 3, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    )
    assert file.read().triangles()[:, 1].tolist() == [[4, 0, 0], [6, 0, 10]]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2, 4]), (6, [0, 1, 2, 4, 3])])
def test_strips_and_fans_face_one_way(tmp_path, mode, order):
    house = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (1, 3, 0)], np.float32)
    file = Gltf(tmp_path, house[order])
    file.primitive["mode"] = mode
    areas = trimesh.triangles.cross(file.read().triangles())[:, 2] / 2
    assert len(areas) == 3 and areas.min() > 0 and areas.sum() == 5


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(tmp_path, has_base):
    file = Gltf(tmp_path, TRIANGLE * 0)
    indices = {"bufferView": file.view(bytes([1, 2])), "componentType": 5121}
    values = {"bufferView": file.view(TRIANGLE[1:].tobytes())}
    file.json["accessors"][0]["sparse"] = {"count": 2, "indices": indices, "values": values}
    if not has_base:
        del file.json["accessors"][0]["bufferView"]
    assert np.array_equal(file.read().triangles(), [TRIANGLE])


def test_quantized_and_interleaved_positions(tmp_path):
    rows = np.array([(7, 0, 0, 0), (7, 32767, 0, 0), (7, 0, -32768, 0)], np.int16)
    file = Gltf(tmp_path, rows, type="VEC3", byteOffset=2, normalized=True)
    file.json["bufferViews"][0]["byteStride"] = 8
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert file.read().triangles().tolist() == [[[0, 0, 0], [1, 0, 0], [0, -1, 0]]]


@pytest.mark.parametrize("uri", ["my%20caf%C3%A9.bin", "my café.bin", ".\\MY café.bin", None])
def test_buffers_beside_and_within_the_file(tmp_path, uri):
    file = Gltf(tmp_path)
    (tmp_path / "my café.bin").write_bytes(file.data)
    mesh = Mesh.from_file(file.gltf(uri or data_uri(file.data), "utf-8-sig"))
    assert mesh.triangles().tolist() == [[[0, 0, 0], [1, 0, 0], [0, 0, 1]]]


def test_linear_colors_become_srgb(tmp_path):
    file = Gltf(tmp_path)
    file.attribute("COLOR_0", np.array([(55, 0, 255, 51)] * 3, np.uint8), normalized=True)
    base = {"baseColorFactor": [0.2158605, 0, 1, 0.5]}
    file.json["materials"] = [{"pbrMetallicRoughness": base, "doubleSided": True, "alphaMode": "BLEND"}]
    file.primitive["material"] = 0
    (surface,) = file.read()._surfaces
    assert surface.color == pytest.approx((128 / 255, 0, 1, 0.5))
    assert surface.colors[0] == pytest.approx((128 / 255, 0, 1, 0.2), abs=1e-3)
    assert surface.double_sided and surface.alpha_mode == "blend"


@pytest.mark.parametrize("where", ["view", "data", "file"])
def test_textures(tmp_path, where):
    file = Gltf(tmp_path)
    (tmp_path / "a b.png").write_bytes(png())
    images = {
        "view": {"bufferView": file.view(png())},
        "data": {"uri": data_uri(png())},
        "file": {"uri": "a%20b.png"},
    }
    file.texture(images[where])
    file.json.update(samplers=[{"wrapS": 33071}], textures=[{"source": 0, "sampler": 0}])
    (surface,) = file.read()._surfaces
    assert np.array_equal(surface.texture, PIXELS) and surface.wrap == ("clamp", "repeat")
    assert np.array_equal(surface.uvs[surface.faces[0]], TRIANGLE[:, :2])


def test_a_texture_transform_scales_turns_and_moves_its_own_coordinates(tmp_path):
    file = Gltf(tmp_path)
    transform = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    file.texture({"uri": data_uri(png())}, extensions={"KHR_texture_transform": transform})
    file.attribute("TEXCOORD_1", 2 * TRIANGLE[:, :2])
    (surface,) = file.read()._surfaces
    assert surface.uvs[surface.faces[0]] == pytest.approx(np.array([(0, 1), (0, 0), (0.5, 1)]))


@pytest.mark.parametrize(
    ("uri", "message"), [("gone.png", "is missing"), (data_uri(b"no"), "not a readable")]
)
def test_a_texture_that_cannot_be_had_is_a_warning(tmp_path, uri, message):
    file = Gltf(tmp_path)
    file.texture({"uri": uri})
    with pytest.warns(TeemWarning, match=f"level.glb: the texture .* {message}"):
        assert file.read()._surfaces[0].texture is None


def test_a_url_is_never_opened(tmp_path):
    file = Gltf(tmp_path)
    (tmp_path / "server").mkdir()
    (tmp_path / "server" / "far.bin").write_bytes(file.data)
    (tmp_path / "client").mkdir()
    file.folder = tmp_path / "client"
    with pytest.raises(TeemError, match="downloads nothing"):
        Mesh.from_file(file.gltf((tmp_path / "server" / "far.bin").as_uri()))


def bad_draco(file):
    del file.json["accessors"][0]["bufferView"]
    file.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}
    }


def bad_meshopt(file):
    view = file.json["bufferViews"][0]
    view["extensions"] = {
        "EXT_meshopt_compression": view | {"byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}
    }


def forest_of_millions(file):
    file.primitive["indices"] = file.accessor(np.tile(np.arange(3, dtype=np.uint8), 3000))
    file.json.update(nodes=[{"mesh": 0}] * 2000, scenes=[])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda file: file.json.update(extensionsRequired=["EXT_made_up"]),
            "requires the extension EXT_made_up",
        ),
        (bad_draco, r"Draco data of bufferViews\[0\] can't be unpacked"),
        (bad_meshopt, r"meshopt data of bufferViews\[0\] can't be unpacked"),
        (lambda file: file.json.update(nodes=[{}]), "is empty"),
        (lambda file: file.primitive.update(mode=0), "is empty"),
        (lambda file: file.attribute("POSITION", TRIANGLE * np.float32("nan")), "NaN"),
        (lambda file: file.json["nodes"][0].update(scale=[1, math.inf, 1]), "NaN"),
        (lambda file: file.json["nodes"][0].update(children=[0]), "its own ancestor"),
        (lambda file: file.json["nodes"][0].update(mesh=-1), "-1 stands where"),
        (lambda file: file.json["accessors"][0].update(count=4), "doesn't fit"),
        (lambda file: file.json["accessors"][0].update(count=10**10), "more than 5,000,000 triangles"),
        (lambda file: file.primitive.update(indices=file.accessor(np.uint8([0, 1, 3]))), "not among"),
        (lambda file: file.attribute("NORMAL", TRIANGLE[:2]), "3 positions but 2 of NORMAL"),
        (
            lambda file: file.json.update(buffers=[{"uri": "gone.bin", "byteLength": 9}]),
            "'gone.bin' is missing",
        ),
        (lambda file: file.json.update(buffers=[{"byteLength": 99}]), "cut short, with 36 of 99"),
        (lambda file: file.json.update(asset={"version": "1.0"}), "glTF 1.0"),
        (forest_of_millions, "more than 5,000,000 triangles"),
    ],
)
def test_broken_files_are_named(tmp_path, damage, message):
    file = Gltf(tmp_path)
    damage(file)
    with pytest.raises(TeemError, match=f"level.glb: .*{message}"):
        file.read()


def test_a_file_cut_off_anywhere_is_refused(tmp_path):
    file = Gltf(tmp_path)
    for path in (file.glb(), file.gltf(data_uri(file.data))):
        whole = path.read_bytes()
        for length in range(0, len(whole), 7):
            path.write_bytes(whole[:length])
            with pytest.raises(TeemError, match=r"cut short|is empty"):
                Mesh.from_file(path)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.filterwarnings("ignore::teem.errors.TeemWarning")
@given(junk=st.sampled_from([None, -1, 1.5, 10**30, "x", [], [[]], {}, True, math.nan]))
def test_junk_anywhere_gives_a_sound_mesh_or_a_teem_error(tmp_path_factory, junk):
    file = Gltf(tmp_path_factory.mktemp("junk"))
    file.texture({"bufferView": file.view(png())}, extensions={"KHR_texture_transform": {"scale": [1, 1]}})
    file.json["nodes"][0].update(rotation=[0, 0, 0, 1])
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 1, 1, 1]
    for table, key in list(places_in(file.json)):
        sound, table[key] = table[key], junk
        try:
            mesh = file.read()
        except TeemError as error:
            assert "level.glb" in str(error)
        else:
            assert np.isfinite(mesh.triangles()).all() and mesh._surfaces and shape_to_stored(mesh)
        table[key] = sound
