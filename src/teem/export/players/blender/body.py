"""A body as a Blender mesh, and the table of its poses."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from .bake import Arrays
from .player import VERTEX_ATTRIBUTE
from .tables import put

COAT_UVS = ("teem_front", "teem_back")

_WELD_STEPS = 1e5  # across the body
_CREASE_STEPS = 50  # in each component of a normal
_SAMPLED_POSES = slice(None, None, 7)


class Shape(NamedTuple):
    poses: np.ndarray
    """The vertices' positions, as (clips, poses, vertices, 3)."""
    faces: np.ndarray
    corners: Arrays
    """Attributes, with a row for each corner of each face."""
    materials: np.ndarray
    """Each face's index into the body's `material_names`."""

    def digest(self) -> str:
        """A digest of all that goes into the mesh."""
        arrays = (self.poses[0, 0], self.faces, self.materials, *self.corners.values())
        return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).hexdigest()


def shape_of(body: Arrays) -> Shape:
    """Blender works out the normals, so vertices that only a seam in the paint parts are joined."""
    positions, normals = body["positions"], body["normals"]
    places = positions[:, _SAMPLED_POSES] * (_WELD_STEPS / max(np.abs(positions).max(), 1e-9))
    traits = np.concatenate([places.reshape(-1, *positions.shape[2:]), normals[:, 0] * _CREASE_STEPS])
    keys = np.rint(traits).astype(np.int32).transpose(1, 0, 2).reshape(positions.shape[2], -1)
    _, kept, joined = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    faces = joined.ravel()[body["triangles"]]
    is_whole = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    sources = body["triangles"][is_whole].ravel()

    def from_bottom(uvs: np.ndarray) -> np.ndarray:
        return uvs[sources] * (1, -1) + (0, 1)

    corners = {
        "UVMap": from_bottom(body.get("source_uvs", body["uvs"])),
        COAT_UVS[0]: from_bottom(body["uvs"]),
        COAT_UVS[1]: from_bottom(body["back_uvs"]),
        "teem_translucency": body["translucency"][sources],
    }
    if "coat_colors" not in body:
        corners |= {"teem_colors": body["colors"][sources], "teem_dye": body["dye"][sources]}
    materials = body["material"][sources[::3]] if "material" in body else np.zeros(len(sources) // 3)
    return Shape(positions[:, :, kept], faces[is_whole], corners, materials.astype(np.int32))


def fill(mesh: Any, shape: Shape) -> None:
    mesh.clear_geometry()
    mesh.from_pydata(shape.poses[0, 0].tolist(), [], shape.faces.tolist(), shade_flat=False)
    put(mesh, VERTEX_ATTRIBUTE, np.arange(len(mesh.vertices), dtype=np.int32))
    put(mesh, "material_index", shape.materials, "FACE")
    for name, values in shape.corners.items():
        put(mesh, name, values, "CORNER")
    mesh.uv_layers.active = mesh.uv_layers["UVMap"]
    mesh.uv_layers["UVMap"].active_render = True
    mesh.update()
