"""The triangles of a glTF scene, at rest and in place."""

from pathlib import Path

import numpy as np

from teem.readers.gltf.document import Document, Table, damaged, opened, refuse_compressed
from teem.readers.gltf.materials import Look, Looks
from teem.readers.gltf.nodes import instance_matrices, world_matrices
from teem.readers.model import (
    Model,
    Part,
    check_positions,
    check_triangle_count,
    compacted,
    merged,
    placed,
    srgb_from_linear,
)

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path) -> Model:
    omissions: list[str] = []
    parts, triangles = [], 0
    with opened(path) as document:
        looks = Looks(document, omissions)
        for mesh, matrices in _placements(document).items():
            for primitive in filter(has_faces, document.item("meshes", mesh)["primitives"]):
                part = compacted(read_primitive(document, primitive, looks.of(primitive)))
                triangles += len(part.faces) * len(matrices)
                check_triangle_count(triangles)
                if len(part.faces):
                    parts.append(placed(part, matrices))
                    check_positions(parts[-1].positions)
    return Model(merged(parts), omissions)


def has_faces(primitive: Table) -> bool:
    """Points and lines have none."""
    is_surface = primitive.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)
    return is_surface and "POSITION" in primitive["attributes"]


def read_primitive(document: Document, primitive: Table, look: Look) -> Part:
    """In the mesh's own frame, with a vertex for each row of its accessors."""
    attributes = primitive["attributes"]
    if "bufferView" not in document.item("accessors", attributes["POSITION"]):
        refuse_compressed(primitive.get("extensions") or ())
    positions = document.floats(attributes["POSITION"], 3)

    def column(name: str, *widths: int) -> np.ndarray | None:
        if name not in attributes:
            return None
        values = document.floats(attributes[name], *widths)
        if len(values) != len(positions):
            raise damaged(f"a mesh has {len(positions):,} positions but {len(values):,} of {name}")
        return np.nan_to_num(values, posinf=0, neginf=0)

    uvs, colors = column(look.uv_attribute, 2), column("COLOR_0", 3, 4)
    return Part(
        positions=positions,
        faces=_faces(document, primitive, len(positions)),
        normals=column("NORMAL", 3),
        uvs=None if uvs is None else uvs @ look.uv_transform[:2] + look.uv_transform[2],
        colors=None if colors is None else srgb_from_linear(colors),
        material=look.material,
    )


def _placements(document: Document) -> dict[int, np.ndarray]:
    """For each mesh, the (k, 4, 4) matrices of its copies."""
    if not document.all("nodes"):
        return {mesh: np.eye(4)[None] for mesh in range(len(document.all("meshes")))}
    found: dict[int, list[np.ndarray]] = {}
    copies = 0
    for index, matrix in world_matrices(document).items():
        node = document.item("nodes", index)
        if node.get("mesh") is not None:
            with np.errstate(all="ignore"):
                matrices = matrix @ instance_matrices(document, node)
            copies += len(matrices)
            check_triangle_count(copies)
            # Scaling to nothing is how exporters hide an object.
            found.setdefault(node["mesh"], []).append(matrices[matrices[:, :3, :3].any(axis=(1, 2))])
    joined = {mesh: np.concatenate(matrices) for mesh, matrices in found.items()}
    return {mesh: matrices for mesh, matrices in joined.items() if len(matrices)}


def _faces(document: Document, primitive: Table, vertex_count: int) -> np.ndarray:
    if primitive.get("indices") is None:
        order = np.arange(vertex_count, dtype=np.int32)
    else:
        indices = document.array(primitive["indices"]).ravel()
        if indices.dtype.kind not in "iu" or ((indices < 0) | (indices >= vertex_count)).any():
            raise damaged(f"a face uses a vertex that is not among its mesh's {vertex_count:,}")
        order = indices.astype(np.int32)
    mode = primitive.get("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.stack([order[1:-1], order[2:], order[:1].repeat(len(order[2:]))], axis=1)
    faces = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
    faces[1::2] = faces[1::2][:, [0, 2, 1]]
    # Repeated vertices only join one strip to the next.
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
