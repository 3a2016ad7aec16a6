"""Small animated glTF files for tests, and a slow, obvious way to pose any glTF."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation, Slerp

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# A flat bird that faces +Z with +Y up: nose, tail, left tip and right tip.
KITE = np.array([(0, 0, 1), (0, 0, -0.5), (2, 0, 0), (-2, 0, 0)], float)
KITE_FACES = [0, 2, 1, 0, 1, 3]
RAISED_TIPS = np.array([(0, 0, 0), (0, 0, 0), (0, 1, 0), (0, 1, 0)], float)


class Gltf:
    def __init__(self, positions=KITE, faces=KITE_FACES):
        self.root = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "buffers": []}
        self.primitive = {"attributes": {"POSITION": self.add(positions)}, "indices": self.add(faces, "<u4")}
        self.root |= {"meshes": [{"primitives": [self.primitive]}], "nodes": [{"mesh": 0}], "animations": []}

    def add(self, values, kind="<f4"):
        values = np.asarray(values, kind).reshape(len(values), -1)
        index, uri = len(self.root["accessors"]), data_uri(values.tobytes())
        self.root["buffers"].append({"uri": uri, "byteLength": values.nbytes})
        self.root["bufferViews"].append({"buffer": index, "byteLength": values.nbytes})
        component = {"<f4": 5126, "<u4": 5125, "<u2": 5123}[kind]
        self.root["accessors"].append(
            {
                "bufferView": index,
                "componentType": component,
                "count": len(values),
                "type": TYPES[values.shape[1]],
            }
        )
        return index

    def animate(self, name, times, interpolation="LINEAR", node=0, **paths):
        samplers = [
            {"input": self.add(times), "output": self.add(values), "interpolation": interpolation}
            for values in paths.values()
        ]
        channels = [
            {"sampler": index, "target": {"node": node, "path": path}} for index, path in enumerate(paths)
        ]
        self.root["animations"].append({"name": name, "samplers": samplers, "channels": channels})
        return self

    def with_morph(self):
        self.primitive["targets"] = [{"POSITION": self.add(RAISED_TIPS)}]
        return self

    def with_texture(self, pixels, uvs=((0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5)), **material):
        png = io.BytesIO()
        Image.fromarray(np.asarray(pixels, np.uint8)).save(png, "PNG")
        self.root |= {"images": [{"uri": data_uri(png.getvalue())}], "textures": [{"source": 0}]}
        self.root["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, **material}]
        self.primitive["material"] = 0
        self.primitive["attributes"]["TEXCOORD_0"] = self.add(uvs)
        return self

    def with_draco(self, positions=KITE, faces=KITE_FACES, **attributes):
        """In place of the mesh. `attributes` are bytes that stand for fractions, or floats."""
        import DracoPy

        columns = dict(enumerate(attributes.values(), start=7))
        faces = np.reshape(faces, (-1, 3))
        data = DracoPy.encode(positions, faces, quantization_bits=24, generic_attributes=columns or None)
        (own,) = (
            each["unique_id"] for each in DracoPy.decode(data).attributes if each["attribute_type"] == 0
        )
        ids = {"POSITION": own, **dict(zip(attributes, columns, strict=True))}
        for name, values in attributes.items():
            self.primitive["attributes"][name] = self.add(values)
            self.root["accessors"][-1]["normalized"] = values.dtype == np.uint8
        for index in (self.primitive["indices"], *self.primitive["attributes"].values()):
            del self.root["accessors"][index]["bufferView"]
        view = self.add(np.frombuffer(data + bytes(-len(data) % 4), "<u4"), "<u4")
        self.primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": ids}}
        self.root["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        return self

    def with_meshopt(self, name="EXT_meshopt_compression"):
        """Packs every array so far."""
        import meshopt

        for index, (view, buffer) in enumerate(
            zip(self.root["bufferViews"], self.root["buffers"], strict=True)
        ):
            count, is_faces = self.root["accessors"][index]["count"], index == self.primitive["indices"]
            rows = np.frombuffer(base64.b64decode(buffer["uri"].partition(",")[2]), "<u4").reshape(count, -1)
            mode = "TRIANGLES" if is_faces else "ATTRIBUTES"
            data = meshopt.encode_gltf_buffer(rows, mode)
            buffer |= {"uri": data_uri(data), "byteLength": len(data)}
            packed = {"buffer": index, "byteLength": len(data), "byteStride": rows[0].nbytes, "count": count}
            view |= {"buffer": len(self.root["buffers"]), "extensions": {name: packed | {"mode": mode}}}
        self.root["buffers"].append({"byteLength": 4096, "extensions": {name: {"fallback": True}}})
        self.root["extensionsRequired"] = [name]
        return self

    def save(self, path):
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(self.root), encoding="utf-8")
        return path


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def slowly_skinned(path, animation_name, seconds):
    """Every vertex of a skinned glTF with linear keys and plain arrays, by the specification's formula."""
    data = path.read_bytes()
    if path.suffix == ".glb":
        (length,) = struct.unpack_from("<I", data, 12)
        root, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    else:
        root = json.loads(data)
        binary = path.with_name(root["buffers"][0]["uri"]).read_bytes()

    def read(index):
        accessor = root["accessors"][index]
        view = root["bufferViews"][accessor["bufferView"]]
        width = next(width for width, name in TYPES.items() if name == accessor["type"])
        layout = struct.Struct("<" + {5121: "B", 5123: "H", 5126: "f"}[accessor["componentType"]] * width)
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        stride = view.get("byteStride", layout.size)
        return np.array(
            [layout.unpack_from(binary, start + row * stride) for row in range(accessor["count"])]
        )

    nodes = [dict(node) for node in root["nodes"]]
    at_rest = {"samplers": [], "channels": []}
    animation = {None: at_rest, **{each["name"]: each for each in root["animations"]}}[animation_name]
    start = min((read(sampler["input"]).min() for sampler in animation["samplers"]), default=0)
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        times, values = read(sampler["input"])[:, 0], read(sampler["output"])
        time = np.clip(start + seconds, times[0], times[-1])
        if target["path"] == "rotation" and len(times) > 1:
            value = Slerp(times, Rotation.from_quat(values))(time).as_quat()
        else:
            value = [np.interp(time, times, column) for column in values.T]
        nodes[target["node"]][target["path"]] = value

    def world(index):
        node, local = nodes[index], np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        local[:3, :3], local[:3, 3] = turn @ np.diag(node.get("scale", (1, 1, 1))), node.get("translation", 0)
        if "matrix" in node:
            local = np.reshape(node["matrix"], (4, 4)).T
        parents = [parent for parent, other in enumerate(nodes) if index in other.get("children", ())]
        return world(parents[0]) @ local if parents else local

    skin, vertices = root["skins"][0], []
    binds = read(skin["inverseBindMatrices"])
    matrices = [
        world(joint) @ bind.reshape(4, 4).T for joint, bind in zip(skin["joints"], binds, strict=True)
    ]
    for primitive in root["meshes"][0]["primitives"]:
        columns = (read(primitive["attributes"][name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
        for position, joints, weights in zip(*columns, strict=True):
            moved = sum(
                weight * matrices[joint] @ (*position, 1)
                for joint, weight in zip(joints, weights, strict=True)
            )
            vertices.append(moved[:3] / moved[3])
    return np.array(vertices)
