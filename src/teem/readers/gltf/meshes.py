"""The triangles of a glTF scene, at rest and in place."""

from pathlib import Path

import numpy as np

from teem.readers.gltf.document import Document, Table, damaged, opened, refuse_compressed
from teem.readers.gltf.materials import Look, Looks
from teem.readers.gltf.nodes import check_copy_count, instance_matrices, world_matrices
from teem.readers.model import (
    Model,
    NamedObject,
    Part,
    check_positions,
    check_triangle_count,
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
        placements, objects = _placements(document)
        for mesh, (matrices, owners) in placements.items():
            for primitive in filter(has_faces, document.item("meshes", mesh)["primitives"]):
                part = read_primitive(document, primitive, looks.of(primitive), only_used=True)
                triangles += len(part.faces) * len(matrices)
                check_triangle_count(triangles)
                if len(part.faces):
                    parts.append(
                        placed(part, matrices)._replace(objects=owners.repeat(len(part.faces))[:, None])
                    )
                    check_positions(parts[-1].positions)
    return Model(merged(parts), omissions, tuple(objects))


def has_faces(primitive: Table) -> bool:
    """Points and lines have none."""
    is_surface = primitive.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)
    return is_surface and "POSITION" in primitive["attributes"]


def read_primitive(document: Document, primitive: Table, look: Look, *, only_used: bool = False) -> Part:
    """In the mesh's own frame, with a vertex for each row of its accessors, which many may share."""
    attributes = primitive["attributes"]
    if "bufferView" not in document.item("accessors", attributes["POSITION"]):
        refuse_compressed(primitive.get("extensions") or ())
    count = document.count(attributes["POSITION"])
    rows: np.ndarray | slice = slice(None)
    faces = _faces(document, primitive, count)
    if only_used:
        rows, places = np.unique(faces, return_inverse=True)
        faces = places.reshape(-1, 3).astype(np.int32)
    positions = document.floats(attributes["POSITION"], 3, rows=rows)

    def column(name: str, *widths: int) -> np.ndarray | None:
        if name not in attributes:
            return None
        if (own := document.count(attributes[name])) != count:
            raise damaged(f"a mesh has {count:,} positions but {own:,} of {name}")
        return np.nan_to_num(document.floats(attributes[name], *widths, rows=rows), posinf=0, neginf=0)

    uvs, colors = column(look.uv_attribute, 2), column("COLOR_0", 3, 4)
    return Part(
        positions=positions,
        faces=faces,
        normals=column("NORMAL", 3),
        uvs=None if uvs is None else uvs @ look.uv_transform[:2] + look.uv_transform[2],
        colors=None if colors is None else srgb_from_linear(colors),
        material=look.material,
    )


def _placements(document: Document) -> tuple[dict[int, tuple[np.ndarray, np.ndarray]], list[NamedObject]]:
    """For each mesh, the (k, 4, 4) matrices of its copies and the object that each is; and the objects."""
    if not document.all("nodes"):
        meshes = range(len(document.all("meshes")))
        objects = [NamedObject(str(document.item("meshes", mesh).get("name") or ""), -1) for mesh in meshes]
        return {mesh: (np.eye(4)[None], np.array([mesh], np.int32)) for mesh in meshes}, objects
    found: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {}
    parents: dict[int, int] = {}
    copies, objects = 0, []
    for row, (index, matrix) in enumerate(world_matrices(document).items()):
        node = document.item("nodes", index)
        objects.append(NamedObject(str(node.get("name") or ""), parents.get(index, -1)))
        parents |= dict.fromkeys(node.get("children") or (), row)
        if node.get("mesh") is not None:
            with np.errstate(all="ignore"):
                matrices = matrix @ instance_matrices(document, node)
            copies += len(matrices)
            check_copy_count(copies)
            # Scaling to nothing is how exporters hide an object.
            if len(matrices := matrices[matrices[:, :3, :3].any(axis=(1, 2))]):
                found.setdefault(node["mesh"], []).append((matrices, np.full(len(matrices), row, np.int32)))
    return {
        mesh: (np.concatenate([each[0] for each in placed]), np.concatenate([each[1] for each in placed]))
        for mesh, placed in found.items()
    }, objects


def _faces(document: Document, primitive: Table, vertex_count: int) -> np.ndarray:
    corners = vertex_count if primitive.get("indices") is None else document.count(primitive["indices"])
    check_triangle_count(corners // 3)
    document.spend(corners)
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
